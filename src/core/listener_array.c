#include "core/listener_array.h"

#include <string.h>

#include "base/check.h"
#include "base/sort.h"

enum { HINTED_POSITIONS = 16 };

static size_t capacity_of(const evqi_listener_array *array) {
    const size_t room = evqi_chunk_size(array) - sizeof *array;
    return evqi_array_is_large(array) ? room / (sizeof(evqi_listener) + 4) : room / sizeof(evqi_listener);
}

static uint32_t *positions_by_id(evqi_listener_array *array) {
    return (uint32_t *)(void *)(array->listeners + capacity_of(array));
}

static bool is_before_place(const evqi_listener *listener, evq_type type, evqi_turn turn) {
    return listener->type != type ? listener->type < type : evqi_turn_is_before(evqi_turn_of(listener), turn);
}

/* Call it for each position in turn. */
static inline void note_hint(evqi_listener_array *array, uint32_t position) {
    evqi_listener *listener = &array->listeners[position];
    const evq_type type = listener->type;
    evqi_listener *hinted = evqi_array_hint(array, type);
    if (position < HINTED_POSITIONS && (!position || hinted->type % 16U != type % 16)) {
        array->hints |= (uint64_t)position << type % 16 * 4;
        listener->flags &= EVQI_IS_ONCE | EVQI_IS_REMOVED;
        return;
    }
    listener->flags |= EVQI_IS_CROWDED;
    if (hinted->type == type) hinted->flags |= EVQI_IS_CROWDED;
}

/* ---- Sorting ---- */

static bool listener_is_less(void *items, size_t a, size_t b) {
    const evqi_listener *listeners = items;
    return is_before_place(&listeners[a], listeners[b].type, evqi_turn_of(&listeners[b]));
}

static void swap_listeners(void *items, size_t a, size_t b) {
    evqi_listener *listeners = items;
    const evqi_listener kept = listeners[a];
    listeners[a] = listeners[b];
    listeners[b] = kept;
}

typedef struct id_order {
    const evqi_listener *listeners;
    uint32_t *positions;
} id_order;

static bool id_is_less(void *items, size_t a, size_t b) {
    const id_order *ids = items;
    return ids->listeners[ids->positions[a]].id < ids->listeners[ids->positions[b]].id;
}

static void swap_positions(void *items, size_t a, size_t b) {
    uint32_t *positions = ((id_order *)items)->positions;
    const uint32_t kept = positions[a];
    positions[a] = positions[b];
    positions[b] = kept;
}

/* After listeners have moved. */
static void review_positions(evqi_listener_array *array) {
    array->hints = 0;
    for (uint32_t at = 0; at < array->node.count; at++) note_hint(array, at);
    if (!evqi_array_is_large(array)) return;
    id_order ids = {array->listeners, positions_by_id(array)};
    for (uint32_t at = 0; at < array->node.count; at++) ids.positions[at] = at;
    evqi_sort((evqi_sequence){&ids, id_is_less, swap_positions}, array->node.count);
}

void evqi_array_sort(evqi_listener_array *array) {
    evqi_sort((evqi_sequence){array->listeners, listener_is_less, swap_listeners}, array->node.count);
    array->sorted = array->node.count;
    review_positions(array);
}

/* ---- Changing ---- */

static void compact(evqi_listener_array *array, evqi_heap *heap) {
    uint32_t count = 0, sorted = 0;
    for (uint32_t at = 0; at < array->node.count; at++) {
        if (array->listeners[at].flags & EVQI_IS_REMOVED) continue;
        array->listeners[count++] = array->listeners[at];
        sorted += at < array->sorted;
    }
    array->node.count = count;
    array->sorted = sorted;
    array->removed = 0;
    if (count < capacity_of(array) / 4) evqi_heap_shrink(heap, array, evqi_array_size(2 * (size_t)count));
    review_positions(array);
}

evqi_listener_array *evqi_array_create(evqi_heap *heap, evq_target target, size_t wanted) {
    evqi_listener_array *array =
        wanted > 1 ? evqi_heap_take(heap, evqi_array_size(wanted), EVQI_FOR_SPEED) : NULL;
    if (!array) array = evqi_heap_take(heap, evqi_array_size(1), EVQI_FOR_BUS);
    if (array) *array = (evqi_listener_array){.node = {.tag = array->node.tag, .key = target}};
    return array;
}

evqi_listener_array *evqi_array_enlarge(evqi_listener_array *old, evqi_heap *heap) {
    const size_t count = old->node.count;
    EVQI_ASSERT(count == capacity_of(old));
    if (count > EVQI_LARGEST_CHUNK / (2 * sizeof(evqi_listener))) return NULL;
    const size_t capacity = count < 4 ? 4 : count <= EVQI_MOST_TO_SCAN ? 2 * count : count + count / 2;
    evqi_listener_array *array = evqi_heap_take(heap, evqi_array_size(capacity), EVQI_FOR_BUS);
    if (!array) array = evqi_heap_take(heap, evqi_array_size(count + 1 + count / 16), EVQI_FOR_BUS);
    if (!array) {
        if (old->removed <= count / EVQI_URGENT_SHARE) return NULL;
        compact(old, heap);
        return old;
    }
    const size_t tag_size = sizeof array->node.tag;
    memcpy((char *)array + tag_size, (char *)old + tag_size,
           sizeof *old + count * sizeof(evqi_listener) - tag_size);
    if (evqi_array_is_large(old)) {
        memcpy(positions_by_id(array), positions_by_id(old), count * sizeof(uint32_t));
    } else if (evqi_array_is_large(array)) {
        review_positions(array);
    }
    return array;
}

void evqi_array_append(evqi_listener_array *array, const evqi_listener *listener) {
    const uint32_t at = array->node.count++;
    EVQI_ASSERT(at < capacity_of(array));
    array->listeners[at] = *listener;
    if (evqi_array_is_large(array)) positions_by_id(array)[at] = at;
    array->sorted += array->sorted == at && (!at || listener_is_less(array->listeners, at - 1, at));
    note_hint(array, at);
}

bool evqi_array_remove(evqi_listener_array *array, evqi_heap *heap, evqi_listener *listener) {
    EVQI_ASSERT(!(listener->flags & EVQI_IS_REMOVED));
    listener->flags |= EVQI_IS_REMOVED;
    if (++array->removed == array->node.count) return false;
    if (array->removed > array->node.count / 2) compact(array, heap);
    return true;
}

bool evqi_array_set_order(evqi_listener_array *array, evqi_listener *listener, int32_t order) {
    const uint32_t at = (uint32_t)(listener - array->listeners);
    listener->order = order;
    bool has_older = false;
    while (array->sorted > at) has_older |= array->listeners[--array->sorted].id < listener->id;
    return has_older;
}

/* ---- Finding ---- */

evqi_listener *evqi_array_find(evqi_listener_array *array, uint64_t id) {
    evqi_listener *listener = array->listeners, *end = listener + array->node.count;
    if (evqi_array_is_large(array)) {
        const uint32_t *positions = positions_by_id(array);
        for (uint32_t count = array->node.count; count > 1; count -= count / 2)
            positions += array->listeners[positions[count / 2]].id <= id ? count / 2 : 0;
        listener += *positions;
        end = listener + 1;
    }
    for (; listener != end; listener++) {
        if (listener->id == id) return listener->flags & EVQI_IS_REMOVED ? NULL : listener;
    }
    return NULL;
}

/* The first listener of a span that is not before a place. */
static evqi_listener *first_from(evqi_span span, evq_type type, evqi_turn turn) {
    while (span.at < span.end) {
        evqi_listener *middle = span.at + (span.end - span.at) / 2;
        if (is_before_place(middle, type, turn)) {
            span.at = middle + 1;
        } else {
            span.end = middle;
        }
    }
    return span.at;
}

evqi_span evqi_array_search(evqi_listener_array *array, evq_type type, evqi_turn after) {
    evqi_span span = {array->listeners, array->listeners + array->sorted};
    if (array->sorted <= EVQI_MOST_TO_SCAN && !after.id) {
        const evqi_listener *end = span.end;
        evqi_listener *hinted = evqi_array_hint(array, type);
        span.at = hinted < end ? hinted : span.end; /* none with its low bits comes before that */
        while (span.at != end && span.at->type < type) span.at++;
        for (span.end = span.at; span.end != end && span.end->type == type;) span.end++;
        return span;
    }
    span.at = first_from(span, type, (evqi_turn){after.id + 1, after.order});
    const bool has_any = span.at != span.end && span.at->type == type;
    span.end = has_any ? first_from(span, type + 1, EVQI_FIRST_TURN) : span.at;
    return span;
}

size_t evqi_array_validate(evqi_listener_array *array) {
    const uint32_t count = array->node.count;
    EVQI_ASSERT(array->sorted <= count && count <= capacity_of(array) && array->removed <= count / 2);
    size_t live = 0;
    for (evqi_listener *listener = array->listeners; listener < array->listeners + count; listener++) {
        const size_t at = (size_t)(listener - array->listeners);
        const bool is_live = !(listener->flags & EVQI_IS_REMOVED);
        EVQI_ASSERT(!at || at >= array->sorted || listener_is_less(array->listeners, at - 1, at));
        EVQI_ASSERT(evqi_array_find(array, listener->id) == (is_live ? listener : NULL));
        const evqi_listener *hinted = evqi_array_hint(array, listener->type);
        EVQI_ASSERT(hinted->type != listener->type || hinted == listener || hinted->flags & EVQI_IS_CROWDED);
        live += is_live;
    }
    EVQI_ASSERT(live && live + array->removed == count);
    return live;
}
