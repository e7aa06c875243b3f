/* A binary heap of keys, in an array with room for them. The first key to be delivered is at the top. */
#ifndef EVQI_HEAP_H
#define EVQI_HEAP_H

#include "core/timeline/key.h"

/* `count` is how many keys there are before the call. */
static inline void evqi_heap_push(evqi_key *heap, size_t count, evqi_key key) {
    size_t at = count;
    for (; at && evqi_key_precedes(&key, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = key;
}

static inline void evqi_heap_pop(evqi_key *heap, size_t count) {
    const evqi_key key = heap[--count];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && evqi_key_precedes(&heap[child + 1], &heap[child])) child++;
        if (!evqi_key_precedes(&heap[child], &key)) break;
        heap[at] = heap[child];
    }
    heap[at] = key;
}

#endif
