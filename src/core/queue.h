/* Every pending event of a bus, and the clocks. It stores; it calls no handler and reports no error.
 *
 * An event waits in its phase's present FIFO, next-frame FIFO or timeline. A FIFO is in delivery order: it
 * takes a new post only if that has no higher a priority than its last. Any other event for the present is a
 * timer, and any other for the next frame is held in a bag until then. Paused events have a bag too.
 *
 * Most events in a FIFO are delivered before anything asks about them, so they enter the index only when
 * something does. Until then they are fresh, and the fresh ones are always the last of their FIFO. */
#ifndef EVQI_QUEUE_H
#define EVQI_QUEUE_H

#include "core/entry.h"
#include "core/index.h"
#include "core/pool.h"
#include "core/timeline.h"

typedef struct evqi_fifo {
    evqi_list list;
    int32_t priority;        /* no higher than its last event's; INT32_MAX while it is empty */
    evqi_record **unvisited; /* in a visit: the link to the first event that it has not passed */
} evqi_fifo;

/* Records whose order matters only to a visit, which moves them from the list to the tree. */
typedef struct evqi_bag {
    evqi_record *list, *tree;
} evqi_bag;

typedef struct evqi_phase {
    evq_time clock;
    evqi_fifo present, next_frame;
    uint64_t
        released; /* in a FIFO, what was posted for the next frame before this order is for the present */
    evqi_bag held, paused;
    evqi_timeline timeline;
} evqi_phase;

typedef struct evqi_queue {
    uint64_t serial;      /* the next handle, and the next turn in the order of posting */
    uint64_t first_fresh; /* no fresh record has a lower handle */
    size_t pending, peak_pending;
    size_t review_at;     /* above so many pending, the peak or the index's size may be out of date */
    evqi_record *current; /* the one being delivered, which must outlast its handlers */
    evqi_phase *phases;
    uint32_t phase_count;
    const evqi_types *types;
    evqi_index index;
    evqi_pool pool;
} evqi_queue;

/* `phases` has room for `phase_count`. Neither it nor the queue can be moved afterwards. */
void evqi_queue_init(evqi_queue *queue, evqi_heap *heap, const evqi_types *types, evqi_phase *phases,
                     uint32_t phase_count, evq_time start);

/* Frees every record, and sets the serial and the clocks. It allocates nothing. */
void evqi_queue_reset(evqi_queue *queue, uint64_t serial, const evq_time *clocks);

/* Gives the heap what is much too large for the events there are now, and says whether there was any. */
bool evqi_queue_trim(evqi_queue *queue);

/* The bytes of its records, spare ones too, and of the tables that go when they do. */
size_t evqi_queue_bytes(const evqi_queue *queue);

/* Brings the peak and the index's size up to date, for `count` events. */
void evqi_queue_review(evqi_queue *queue, size_t count);

/* Makes a record that has been filled in pending. Unlike a new post, it may have any handle and order. */
void evqi_queue_insert(evqi_queue *queue, evqi_record *record);

/* Take an indexed record out of the structure that it waits in, and put it where its fields then say. */
void evqi_queue_detach(evqi_queue *queue, evqi_record *record);
void evqi_queue_attach(evqi_queue *queue, evqi_record *record);

/* Cancels an indexed record. */
void evqi_queue_remove(evqi_queue *queue, evqi_record *record);

/* Moves an indexed record to a new one with a tail, or returns NULL if there is no memory. The record being
 * delivered is pending only if it repeats, so it has a tail and never moves. */
evqi_record *evqi_queue_add_tail(evqi_queue *queue, evqi_record *old);

/* Makes what waits for a phase's next frame due at its clock. */
void evqi_queue_release(evqi_queue *queue, evqi_phase *phase);

/* Of a phase's running events, or else of its paused ones, the first that `probe` goes before, or NULL. A
 * running event's time is when it is due, which is the clock if it is for the next frame. A visit's
 * first probe is before the clock. */
evqi_record *evqi_queue_after(evqi_phase *phase, bool is_paused, const evqi_record *probe);

void evqi_queue_index_fresh(evqi_queue *queue);

/* Readies the index for a walk through all of it. */
void evqi_queue_prepare_walk(evqi_queue *queue);

void evqi_queue_validate(const evqi_queue *queue);

/* ---- Records ---- */

static inline bool evqi_entry_needs_tail(const evqi_entry *entry) {
    return entry->period || entry->sender != EVQ_NO_SENDER;
}

static inline size_t evqi_queue_record_size(const evqi_type *type, bool has_tail, size_t extra) {
    return evqi_round_up(type->record_size + extra + (has_tail ? sizeof(evqi_tail) : 0), EVQI_GRAIN);
}

static inline uint8_t evqi_queue_padding(const evqi_type *type, const evqi_record *record) {
    return (uint8_t)((0 - ((uintptr_t)record + EVQI_RECORD_SIZE)) & type->alignment_mask);
}

/* Fills in all of a new record but its arguments and links. */
void evqi_queue_fill(evqi_record *record, const evqi_type *type, const evqi_entry *entry);

EVQ_ALWAYS_INLINE evqi_entry evqi_queue_entry(const evqi_queue *queue, const evqi_record *record) {
    const evqi_tail tail =
        record->flags & EVQI_HAS_TAIL ? *evqi_record_tail(record) : (evqi_tail){0, EVQ_NO_SENDER};
    bool is_held = record->flags & EVQI_IS_NEXT_FRAME;
    evq_time time = record->time;
    if (record->place <= EVQI_IN_FIFO) {
        const evqi_phase *phase = &queue->phases[record->phase];
        is_held = is_held && record->order >= phase->released;
        time = is_held ? 0 : phase->clock;
    }
    return (evqi_entry){
        .type = record->type,
        .state = record->flags & EVQI_IS_PAUSED ? (is_held ? EVQI_PAUSED_HELD : EVQI_PAUSED)
                                                : (is_held ? EVQI_HELD : EVQI_TIMED),
        .phase = record->phase,
        .priority = record->priority,
        .time = time,
        .period = tail.period,
        .target = record->target,
        .sender = tail.sender,
        .handle = record->handle,
        .order = record->order,
        .args = evqi_record_args(record),
        .is_skipping = record->flags & EVQI_IS_SKIPPING,
    };
}

/* The pending record with this handle, which is then indexed, or NULL. */
static inline evqi_record *evqi_queue_find(evqi_queue *queue, uint64_t handle) {
    evqi_record *record = evqi_index_find(&queue->index, handle);
    if (record || handle < queue->first_fresh) return record;
    evqi_queue_index_fresh(queue);
    return evqi_index_find(&queue->index, handle);
}

/* ---- An event's way through ---- */

static inline void evqi_bag_add(evqi_bag *bag, evqi_record *record) {
    evqi_link(&bag->list, record);
    record->place = EVQI_IN_BAG;
}

static inline void evqi_fifo_remove(evqi_fifo *fifo, const evqi_record *record) {
    if (fifo->unvisited == &record->next) fifo->unvisited = record->link;
    evqi_list_remove(&fifo->list, record);
    if (!record->next && !fifo->list.first) fifo->priority = INT32_MAX;
}

/* Makes a new post pending. Its handle and its order are the serial. If it returns false, the record is a
 * timer for which evqi_timeline_place must follow. */
EVQ_ALWAYS_INLINE bool evqi_queue_try_post(evqi_queue *queue, evqi_type *type, evqi_phase *phase,
                                           evqi_record *record) {
    EVQI_ASSERT(record->handle == queue->serial && record->order == queue->serial);
    const bool is_held = record->flags & EVQI_IS_NEXT_FRAME;
    evqi_fifo *fifo = is_held ? &phase->next_frame : &phase->present;
    queue->serial++;
    queue->pending++;
    if ((is_held || record->time == phase->clock) && EVQ_LIKELY(record->priority <= fifo->priority)) {
        fifo->priority = record->priority;
        evqi_list_append(&fifo->list, record);
        record->place = EVQI_FRESH;
        return true;
    }
    evqi_index_add(&queue->index, type, record);
    if (EVQ_LIKELY(!is_held)) return evqi_timeline_try_add(&phase->timeline, record, phase->clock);
    evqi_bag_add(&phase->held, record);
    return true;
}

/* All of that, and the review that may be due. */
EVQ_ALWAYS_INLINE void evqi_queue_post(evqi_queue *queue, evqi_record *record) {
    evqi_phase *phase = &queue->phases[record->phase];
    if (EVQ_UNLIKELY(!evqi_queue_try_post(queue, &queue->types->slots[record->type], phase, record)))
        evqi_timeline_place(&phase->timeline, record, phase->clock);
    if (EVQ_UNLIKELY(queue->pending > queue->review_at)) evqi_queue_review(queue, queue->pending);
}

static inline void evqi_fifo_pop(evqi_fifo *fifo, const evqi_record *first) {
    evqi_record *next = fifo->list.first = first->next;
    if (next) {
        next->link = &fifo->list.first;
    } else {
        fifo->list.end = &fifo->list.first;
        fifo->priority = INT32_MAX;
    }
}

static inline bool evqi_phase_has_held(const evqi_phase *phase) {
    return ((uintptr_t)phase->next_frame.list.first | (uintptr_t)phase->held.list |
            (uintptr_t)phase->held.tree) != 0;
}

/* Frees the record that was being delivered, unless it repeats. */
EVQ_ALWAYS_INLINE void evqi_queue_finish(evqi_queue *queue, evqi_record *record) {
    EVQI_ASSERT(record == queue->current);
    queue->current = NULL;
    if (EVQ_LIKELY(record->place == EVQI_GONE)) evqi_pool_give(&queue->pool, record);
}

/* The same for one that a poll has returned, if there is one. */
EVQ_ALWAYS_INLINE void evqi_queue_finish_current(evqi_queue *queue) {
    if (EVQ_UNLIKELY(queue->current)) evqi_queue_finish(queue, queue->current);
}

#endif
