#include "builder/sha256.h"

#include <string.h>

static const uint32_t sha256_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

evqi_sha256 evqi_sha256_start(void) {
    return (evqi_sha256){.state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c,
                                   0x1f83d9ab, 0x5be0cd19}};
}

static uint32_t sha256_rotate(uint32_t word, int bits) {
    return word >> bits | word << (32 - bits);
}

static void sha256_compress(evqi_sha256 *hash) {
    uint32_t w[64], v[8];
    memcpy(w, hash->block, sizeof hash->block);
    for (int i = 16; i < 64; i++) {
        const uint32_t x = w[i - 15], y = w[i - 2];
        w[i] = w[i - 16] + (sha256_rotate(x, 7) ^ sha256_rotate(x, 18) ^ x >> 3) + w[i - 7] +
               (sha256_rotate(y, 17) ^ sha256_rotate(y, 19) ^ y >> 10);
    }
    memcpy(v, hash->state, sizeof v);
    for (int i = 0; i < 64; i++) {
        const uint32_t a = v[0], e = v[4];
        const uint32_t choice = (e & v[5]) ^ (~e & v[6]);
        const uint32_t majority = (a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2]);
        const uint32_t sum = v[7] + (sha256_rotate(e, 6) ^ sha256_rotate(e, 11) ^ sha256_rotate(e, 25)) +
                             choice + sha256_constants[i] + w[i];
        memmove(v + 1, v, 7 * sizeof *v);
        v[4] += sum;
        v[0] = sum + (sha256_rotate(a, 2) ^ sha256_rotate(a, 13) ^ sha256_rotate(a, 22)) + majority;
    }
    for (int i = 0; i < 8; i++) hash->state[i] += v[i];
}

static void sha256_add_byte(evqi_sha256 *hash, uint8_t byte) {
    uint32_t *word = &hash->block[hash->length / 4 % 16];
    *word = *word << 8 | byte;
    if (++hash->length % 64 == 0) sha256_compress(hash);
}

void evqi_sha256_add(evqi_sha256 *hash, const char *text) {
    while (*text) sha256_add_byte(hash, (uint8_t)*text++);
}

uint64_t evqi_sha256_finish(evqi_sha256 *hash) {
    const uint64_t bits = hash->length * 8;
    sha256_add_byte(hash, 0x80);
    while (hash->length % 64 != 56) sha256_add_byte(hash, 0);
    for (int shift = 56; shift >= 0; shift -= 8) sha256_add_byte(hash, (uint8_t)(bits >> shift));
    return (uint64_t)hash->state[0] << 32 | hash->state[1];
}
