/* Listeners side by side: all those on one target, or those on EVQ_ALL for one type.
 *
 * The first `sorted` are in order of type, and within a type in calling order. The rest have been added or
 * reordered since, and the first delivery that has several to call sorts them in. Removing a listener only
 * marks it, until half are marked. An array moves when it grows, and its listeners when it is sorted or
 * compacted, so nothing may point to them while a handler runs. */
#ifndef EVQI_LISTENER_ARRAY_H
#define EVQI_LISTENER_ARRAY_H

#include <evq/glue.h>

#include "core/table.h"

/* Short of memory, what has been removed from a list is reclaimed as soon as it is one part in so many. */
enum { EVQI_URGENT_SHARE = 1024 };

/* Only a listener that a hint leads to, and that is its array's only one of its type, is not crowded. */
enum { EVQI_IS_ONCE = 1, EVQI_IS_REMOVED = 2, EVQI_IS_CROWDED = 4 };

typedef struct evqi_listener {
    evq_glue_thunk thunk;
    evq_glue_function handler;
    void *user;
    uint64_t id; /* a later listener has a higher one */
    int32_t order;
    unsigned type : 24;
    unsigned flags : 8;
} evqi_listener;

/* A place in the order of calling. */
typedef struct evqi_turn {
    uint64_t id;
    int32_t order;
} evqi_turn;

static inline evqi_turn evqi_turn_of(const evqi_listener *listener) {
    return (evqi_turn){listener->id, listener->order};
}

static inline bool evqi_turn_is_before(evqi_turn a, evqi_turn b) {
    return a.order != b.order ? a.order < b.order : a.id < b.id;
}

/* A large one ends with its listeners' positions in order of id. */
typedef struct evqi_listener_array {
    evqi_keyed node; /* its count is the listeners', and its key the target */
    /* Four bits for each value of a type's low four: where the first listener with those may be. */
    uint64_t hints;
    uint32_t sorted, removed;
    evqi_listener listeners[];
} evqi_listener_array;

/* Listeners that are next to each other, in calling order. */
typedef struct evqi_span {
    evqi_listener *at, *end;
} evqi_span;

/* Up to so many, a listener is found by looking at each. */
enum { EVQI_MOST_TO_SCAN = 16 };

/* An empty array with room for `wanted` listeners, or at least for one, or NULL. */
evqi_listener_array *evqi_array_create(evqi_heap *heap, evq_target target, size_t wanted);

/* An array with room for one more than `old`, which is full, and a copy of all that is in it. It returns
 * `old` if only that can be given the room, and NULL if there is no memory. */
evqi_listener_array *evqi_array_enlarge(evqi_listener_array *old, evqi_heap *heap);

/* There must be room, and it must be the newest. */
void evqi_array_append(evqi_listener_array *array, const evqi_listener *listener);

/* Marks a listener, and returns false if that was the last. */
bool evqi_array_remove(evqi_listener_array *array, evqi_heap *heap, evqi_listener *listener);

/* Returns whether that has left an older listener unsorted too. */
bool evqi_array_set_order(evqi_listener_array *array, evqi_listener *listener, int32_t order);

/* The listener with this id, unless it has been removed, or NULL. */
evqi_listener *evqi_array_find(evqi_listener_array *array, uint64_t id);

void evqi_array_sort(evqi_listener_array *array);

/* The sorted listeners of one type whose turn is after `after`. */
evqi_span evqi_array_search(evqi_listener_array *array, evq_type type, evqi_turn after);

/* Returns how many have not been removed. */
size_t evqi_array_validate(evqi_listener_array *array);

/* The turn before every listener's. */
#define EVQI_FIRST_TURN ((evqi_turn){0, INT32_MIN})

static inline size_t evqi_array_size(size_t capacity) {
    return sizeof(evqi_listener_array) +
           capacity * (sizeof(evqi_listener) + (capacity > EVQI_MOST_TO_SCAN ? 4 : 0));
}

static inline bool evqi_array_is_large(const evqi_listener_array *array) {
    return evqi_chunk_size(array) > evqi_round_up(evqi_array_size(EVQI_MOST_TO_SCAN), EVQI_GRAIN);
}

static inline bool evqi_array_is_full(const evqi_listener_array *array) {
    return evqi_array_size((size_t)array->node.count + 1) > evqi_chunk_size(array);
}

/* Brings the start of an array into the cache, all at once. It may be NULL. */
static inline void evqi_array_fetch(const evqi_keyed *array) {
    enum { LINE = 64 };
    for (uintptr_t line = 0; line < 4; line++)
        EVQ_PREFETCH((const void *)((uintptr_t)array + line * LINE)); /* NOLINT(performance-no-int-to-ptr) */
}

static inline bool evqi_array_is_sorted(const evqi_listener_array *array) {
    return array->sorted == array->node.count;
}

static inline evqi_listener *evqi_array_hint(evqi_listener_array *array, evq_type type) {
    return &array->listeners[array->hints >> type % 16 * 4 & 15];
}

#endif
