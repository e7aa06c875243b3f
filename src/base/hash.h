/* Spreading numbers over a table. */
#ifndef EVQI_HASH_H
#define EVQI_HASH_H

#include <evq/when.h>

#define EVQI_GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* Use its top bits. Fibonacci hashing spreads runs of ids, and aligned pointers, almost evenly. */
static inline uint64_t evqi_hash_bits(uint64_t number) {
    return number * EVQI_GOLDEN_RATIO;
}

/* A position below `size`. */
static inline uint32_t evqi_hash(uint64_t number, uint32_t size) {
    return (uint32_t)((evqi_hash_bits(number) >> 32) * size >> 32);
}

/* A position up to `mask`, a power of two less one, for numbers that come in sequence. Neighbours get places
 * side by side, so adding them stays in the cache. They are stretched by about a fiftieth, or those that
 * survive at a regular stride would collide. When the size doubles, places split and never join. */
static inline uint32_t evqi_hash_serial(uint64_t serial, uint32_t mask) {
    return (uint32_t)(serial * 0x414d2dab >> 30) & mask;
}

/* Every bit of the result depends on every bit of `number`, and no two numbers give the same. */
static inline uint64_t evqi_scramble(uint64_t number) {
    number = (number ^ number >> 32) * EVQI_GOLDEN_RATIO;
    number = (number ^ number >> 32) * EVQI_GOLDEN_RATIO;
    return number ^ number >> 32;
}

#endif
