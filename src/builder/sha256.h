/* SHA-256 (FIPS 180-4), of which evqc makes keys and fingerprints. */
#ifndef EVQI_SHA256_H
#define EVQI_SHA256_H

#include <stdint.h>

typedef struct evqi_sha256 {
    uint32_t state[8];
    uint32_t block[16];
    uint64_t length; /* in bytes */
} evqi_sha256;

evqi_sha256 evqi_sha256_start(void);
void evqi_sha256_add(evqi_sha256 *hash, const char *text);

/* The first 64 bits of the digest. */
uint64_t evqi_sha256_finish(evqi_sha256 *hash);

#endif
