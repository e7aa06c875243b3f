/* Sorting in place, for callers that may have no memory. The C library's qsort may allocate. */
#ifndef EVQI_SORT_H
#define EVQI_SORT_H

#include <stdbool.h>
#include <stddef.h>

#include <evq/compiler.h>

/* A sequence, seen through the positions of its items. */
typedef struct evqi_sequence {
    void *items;
    bool (*is_less)(void *items, size_t a, size_t b);
    void (*swap)(void *items, size_t a, size_t b);
} evqi_sequence;

void evqi_heapsort(evqi_sequence sequence, size_t count);

/* Linear for a short or nearly sorted sequence, and never worse than n log n. It is not stable. */
EVQ_ALWAYS_INLINE void evqi_sort(evqi_sequence sequence, size_t count) {
    size_t swaps_left = 4 * count + 64;
    for (size_t next = 1; next < count; next++) {
        for (size_t at = next; at && sequence.is_less(sequence.items, at, at - 1); at--) {
            sequence.swap(sequence.items, at, at - 1);
            if (--swaps_left) continue;
            evqi_heapsort(sequence, count);
            return;
        }
    }
}

#endif
