/* Gives edited bytes a true size and CRCs, so that they reach the checks behind those. */
#ifndef EVQ_TESTS_SEAL_H
#define EVQ_TESTS_SEAL_H

#include <stddef.h>
#include <stdint.h>

enum { VERSION_AT = 8, SIZE_AT = 12, HEADER_CRC_AT = 20, HEADER_SIZE = 24, LEAST_SIZE = 28 };

static inline void poke(void *bytes, size_t at, uint64_t number, size_t size) {
    for (size_t i = 0; i < size; i++) ((uint8_t *)bytes)[at + i] = (uint8_t)(number >> 8 * i);
}

/* The textbook CRC-32, a bit at a time. */
static inline uint32_t slow_crc(const uint8_t *bytes, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1) * 0xedb88320U;
    }
    return ~crc;
}

static inline void seal_header(void *bytes, uint64_t size) {
    poke(bytes, SIZE_AT, size, 8);
    poke(bytes, HEADER_CRC_AT, slow_crc(bytes, HEADER_CRC_AT), 4);
}

static inline void seal(void *bytes, size_t size) {
    seal_header(bytes, size);
    poke(bytes, size - 4, slow_crc(bytes, size - 4), 4);
}

#endif
