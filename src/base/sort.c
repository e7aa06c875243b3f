#include "base/sort.h"

static void sift_down(evqi_sequence sequence, size_t at, size_t count) {
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && sequence.is_less(sequence.items, child, child + 1)) child++;
        if (!sequence.is_less(sequence.items, at, child)) return;
        sequence.swap(sequence.items, at, child);
    }
}

void evqi_heapsort(evqi_sequence sequence, size_t count) {
    for (size_t at = count / 2; at-- > 0;) sift_down(sequence, at, count);
    while (count-- > 1) {
        sequence.swap(sequence.items, 0, count);
        sift_down(sequence, 0, count);
    }
}
