/* An engine's type that needs more alignment than malloc gives. */
#ifndef EVQ_TESTS_LANES_H
#define EVQ_TESTS_LANES_H

typedef struct Lanes {
    _Alignas(64) float values[3];
} Lanes;

#endif
