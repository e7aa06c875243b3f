/* An engine's strictly aligned types. */
#ifndef CORE_LANES_H
#define CORE_LANES_H

#include <stddef.h>
#include <stdint.h>

typedef struct Lanes {
    _Alignas(max_align_t) float x;
    float y, z, w;
} Lanes;

/* One that has a cache line to itself. */
typedef struct Line {
    _Alignas(64) uint32_t n;
} Line;

#endif
