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

/* Brings the peak and the index's size up to date, for `count` events. */
void evqi_queue_review(evqi_queue *queue, size_t count);

/* Makes a record that has been filled in pending. Unlike a new post, it may have any handle and order. */
void evqi_queue_insert(evqi_queue *queue, evqi_record *record);

/* Cancels an indexed record. */
void evqi_queue_remove(evqi_queue *queue, evqi_record *record);

/* Gives an indexed record the state, phase, priority, time, period, sender and order of `entry`. It fails
 * only if the record needs a tail that it lacks, and there is no memory to move it. */
bool evqi_queue_change(evqi_queue *queue, evqi_record *record, const evqi_entry *entry);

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

static inline size_t evqi_queue_record_size(const evqi_type *type, const evqi_entry *entry, size_t extra) {
    const bool has_tail = entry->period || entry->sender != EVQ_NO_SENDER;
    return evqi_round_up(type->record_size + extra + (has_tail ? sizeof(evqi_tail) : 0), EVQI_GRAIN);
}

static inline uint8_t evqi_queue_padding(const evqi_type *type, const evqi_record *record) {
    return (uint8_t)((0 - ((uintptr_t)record + EVQI_RECORD_SIZE)) & type->alignment_mask);
}

/* Writes what a reschedule can change. `flags` has EVQI_HAS_TAIL if the record does. */
EVQ_ALWAYS_INLINE void evqi_queue_write(evqi_record *record, const evqi_entry *entry, unsigned flags) {
    if (flags & EVQI_HAS_TAIL) *evqi_record_tail(record) = (evqi_tail){entry->period, entry->sender};
    record->flags = (uint8_t)(flags | (entry->is_skipping ? EVQI_IS_SKIPPING : 0U) |
                              (evqi_entry_is_held(entry) ? EVQI_IS_NEXT_FRAME : 0U) |
                              (evqi_entry_is_paused(entry) ? EVQI_IS_PAUSED : 0U));
    record->phase = (uint8_t)entry->phase;
    record->priority = entry->priority;
    record->order = entry->order;
    record->time = entry->time;
}

/* Fills in all of a new record but its arguments and links. */
EVQ_ALWAYS_INLINE void evqi_queue_fill(evqi_record *record, const evqi_type *type, const evqi_entry *entry) {
    record->padding = evqi_queue_padding(type, record);
    record->type = entry->type;
    record->handle = entry->handle;
    record->target = entry->target;
    evqi_queue_write(record, entry, entry->period || entry->sender != EVQ_NO_SENDER ? EVQI_HAS_TAIL : 0U);
}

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

/* Makes a new post pending, if it belongs at the end of a FIFO. */
EVQ_ALWAYS_INLINE bool evqi_phase_try_append(evqi_phase *phase, evqi_record *record, bool is_held,
                                             bool is_due, int32_t priority) {
    evqi_fifo *fifo = is_held ? &phase->next_frame : &phase->present;
    if (!(is_held || is_due) || EVQ_UNLIKELY(priority > fifo->priority)) return false;
    fifo->priority = priority;
    evqi_list_append(&fifo->list, record);
    record->place = EVQI_FRESH;
    return true;
}

/* Counts a new post, whose handle and order are the serial. */
EVQ_ALWAYS_INLINE void evqi_queue_count_post(evqi_queue *queue) {
    queue->serial++;
    queue->pending++;
}

/* Makes a new post pending, wherever it belongs. */
void evqi_queue_post(evqi_queue *queue, evqi_record *record);

static inline void evqi_bag_add(evqi_bag *bag, evqi_record *record) {
    evqi_link(&bag->list, record);
    record->place = EVQI_IN_BAG;
}

static inline void evqi_fifo_remove(evqi_fifo *fifo, const evqi_record *record) {
    if (fifo->unvisited == &record->next) fifo->unvisited = record->link;
    evqi_list_remove(&fifo->list, record);
    if (!record->next && !fifo->list.first) fifo->priority = INT32_MAX;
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
