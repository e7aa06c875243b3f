/* An engine's vector type, as strictly aligned as malloc allows. */
#ifndef CORE_LANES_H
#define CORE_LANES_H

#include <stddef.h>

typedef struct Lanes {
    _Alignas(max_align_t) float x;
    float y, z, w;
} Lanes;

#endif
