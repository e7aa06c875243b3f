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

/* An array with room for one more than `old` has, and a copy of all that is in it; `old` may be NULL. It
 * returns `old` if that has or can be given the room, and NULL if there is no memory. */
evqi_listener_array *evqi_array_enlarge(evqi_listener_array *old, evqi_heap *heap);

/* There must be room, and it must be the newest. */
void evqi_array_append(evqi_listener_array *array, const evqi_listener *listener);

/* Marks a listener, and returns false if that was the last. */
bool evqi_array_remove(evqi_listener_array *array, evqi_heap *heap, evqi_listener *listener);

void evqi_array_set_order(evqi_listener_array *array, evqi_listener *listener, int32_t order);

/* The listener with this id, unless it has been removed, or NULL. */
evqi_listener *evqi_array_find(evqi_listener_array *array, uint64_t id);

void evqi_array_sort(evqi_listener_array *array);

/* The sorted listeners of one type whose turn is after `after`. */
evqi_span evqi_array_search(evqi_listener_array *array, evq_type type, evqi_turn after);

/* Returns how many have not been removed. */
size_t evqi_array_validate(evqi_listener_array *array);

/* The turn before every listener's. */
#define EVQI_FIRST_TURN ((evqi_turn){0, INT32_MIN})

static inline bool evqi_array_is_sorted(const evqi_listener_array *array) {
    return array->sorted == array->node.count;
}

static inline evqi_listener *evqi_array_hint(evqi_listener_array *array, evq_type type) {
    return &array->listeners[array->hints >> type % 16 * 4 & 15];
}

#endif
