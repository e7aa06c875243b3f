/* Spreading targets over a table. */
#ifndef EVQI_HASH_H
#define EVQI_HASH_H

#include <evq/when.h>

#define EVQI_GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* A position below `size`. Fibonacci hashing spreads runs of ids, and aligned pointers, almost evenly. */
static inline uint32_t evqi_hash_target(evq_target target, uint32_t size) {
    return (uint32_t)((target * EVQI_GOLDEN_RATIO >> 32) * size >> 32);
}

#endif
