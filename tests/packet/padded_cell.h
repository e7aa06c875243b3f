/* An engine's type with padding inside it and after it, and the largest alignment. */
#ifndef EVQ_TESTS_PADDED_CELL_H
#define EVQ_TESTS_PADDED_CELL_H

#include <stdint.h>

typedef struct padded_cell {
    _Alignas(64) uint8_t tag;
    double weight;
} padded_cell;

#endif
