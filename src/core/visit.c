#include "core/visit.h"

#include "core/post.h"

/* Where an event comes in the visit. */
typedef struct place {
    uint32_t group; /* its phase, doubled, plus one if it is paused */
    int32_t priority;
    evq_time time_left;
    uint64_t order, handle;
} place;

enum { PLACES_ON_STACK = 64 };

static bool precedes(const place *a, const place *b) {
    if (a->group != b->group) return a->group < b->group;
    if (a->time_left != b->time_left) return a->time_left < b->time_left;
    if (a->priority != b->priority) return a->priority > b->priority;
    return a->order != b->order ? a->order < b->order : a->handle < b->handle;
}

/* In a heap with the last place on top, sinks `item` from the top. */
static void sink(place *heap, size_t count, place item) {
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && precedes(&heap[child], &heap[child + 1])) child++;
        if (!precedes(&item, &heap[child])) break;
        heap[at] = heap[child];
    }
    heap[at] = item;
}

/* The first `capacity` places after `after`. With room for them all, one batch is the whole visit; a full
 * bus makes do with many small ones. */
typedef struct batch {
    const evqi_queue *queue;
    place *places;
    size_t count, capacity;
    const place *after; /* or NULL */
    uint64_t first_new; /* events from this order on were posted or moved by the visitor */
} batch;

static bool consider(const evqi_entry *entry, void *user) {
    batch *b = user;
    const place item = {entry->phase * 2 + evqi_entry_is_paused(entry), entry->priority,
                        evqi_queue_time_left(b->queue, entry), entry->order, entry->handle};
    if (item.order >= b->first_new || (b->after && !precedes(b->after, &item))) return true;
    if (b->count < b->capacity) {
        size_t at = b->count++;
        for (; at && precedes(&b->places[(at - 1) / 2], &item); at = (at - 1) / 2)
            b->places[at] = b->places[(at - 1) / 2];
        b->places[at] = item;
    } else if (precedes(&item, &b->places[0])) {
        sink(b->places, b->count, item);
    }
    return true;
}

static void fill(evq_bus *bus, batch *b) {
    b->count = 0;
    evqi_visit_unordered(bus, consider, b);
    for (size_t count = b->count; count-- > 1;) {
        const place last = b->places[count];
        b->places[count] = b->places[0];
        sink(b->places, count, last);
    }
}

/* Looking a handle up is two cache misses, one after the other. */
EVQ_ALWAYS_INLINE void fetch_ahead(const evqi_queue *queue, const place *places, size_t count) {
    if (count <= EVQI_FETCH_DISTANCE) return;
    EVQ_PREFETCH(evqi_handle_chain(&queue->index, places[EVQI_FETCH_DISTANCE].handle));
    const evqi_ref ref = *evqi_handle_chain(&queue->index, places[EVQI_FETCH_DISTANCE / 2].handle);
    if (ref) evqi_record_fetch(&queue->pool, ref);
}

static bool visit_batch(evq_bus *bus, const batch *b, evqi_entry_visitor visitor, void *user) {
    for (size_t i = 0; i < b->count; i++) {
        fetch_ahead(&bus->queue, b->places + i, b->count - i);
        const evqi_ref ref = evqi_queue_find(&bus->queue, b->places[i].handle);
        if (!ref) continue;
        const evqi_entry entry = evqi_queue_entry(&bus->queue, ref);
        if (entry.order == b->places[i].order && !visitor(&entry, user)) return false;
    }
    return true;
}

/* Takes the bus's scratch memory, enlarged if need be and if possible. Returns its size. */
static size_t take_scratch(evq_bus *bus, size_t wanted, void **scratch) {
    size_t size = bus->scratch_size;
    *scratch = bus->scratch;
    bus->scratch = NULL;
    bus->scratch_size = 0;
    for (size_t attempt = wanted + wanted / 4;
         size < wanted && attempt > size + PLACES_ON_STACK * sizeof(place); attempt /= 4) {
        void *larger = evqi_allocate(bus, attempt);
        if (!larger) continue;
        evqi_release(bus, *scratch, size);
        *scratch = larger;
        return attempt;
    }
    return size;
}

void evqi_visit_in_order(evq_bus *bus, evqi_entry_visitor visitor, void *user) {
    place on_stack[PLACES_ON_STACK];
    evqi_queue_shrink(&bus->queue);
    void *scratch;
    const size_t size = take_scratch(bus, (evqi_queue_pending(&bus->queue) + 1) * sizeof(place), &scratch);
    batch b = {&bus->queue, on_stack, 0, PLACES_ON_STACK, NULL, bus->queue.head.serial};
    if (scratch) {
        b.places = scratch;
        b.capacity = size / sizeof(place);
    }
    bus->queue.pins++;
    place last;
    for (fill(bus, &b); visit_batch(bus, &b, visitor, user) && b.count == b.capacity; fill(bus, &b)) {
        last = b.places[b.count - 1];
        b.after = &last;
    }
    bus->queue.pins--;
    evqi_release(bus, bus->scratch, bus->scratch_size); /* a nested visit's */
    bus->scratch = scratch;
    bus->scratch_size = size;
}

void evqi_visit_unordered(evq_bus *bus, evqi_entry_visitor visitor, void *user) {
    evqi_queue *queue = &bus->queue;
    evqi_queue_index_lanes(queue);
    evqi_queue_shrink(queue);
    queue->pins++;
    evqi_index_walk walk = {0};
    for (evqi_ref ref; (ref = evqi_index_next(&queue->index, &queue->pool, &walk));) {
        const evqi_entry entry = evqi_queue_entry(queue, ref);
        if (!visitor(&entry, user)) break;
    }
    queue->pins--;
}

typedef struct public_visit {
    evq_bus *bus;
    evq_visitor visitor;
    void *user;
} public_visit;

static bool show(const evqi_entry *entry, void *user) {
    const public_visit *visit = user;
    const evq_pending pending = {
        .event = evqi_event_of(visit->bus, entry),
        .time_left = evqi_queue_time_left(&visit->bus->queue, entry),
        .period = entry->period,
        .is_skipping = entry->is_skipping,
        .is_paused = evqi_entry_is_paused(entry),
        .is_next_frame = entry->state == EVQI_HELD || entry->state == EVQI_PAUSED_HELD,
    };
    return visit->visitor(&pending, visit->user);
}

void evq_visit_pending(evq_bus *bus, evq_visitor visitor, void *user) {
    if (!evqi_check_bus(bus, __func__)) return;
    if (visitor) {
        evqi_visit_in_order(bus, show, &(public_visit){bus, visitor, user});
    } else {
        evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_visit_pending: the visitor is NULL");
    }
}
