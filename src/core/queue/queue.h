/* The queue: every pending event of a bus, and the clocks. It stores; it calls no handler and reports no
 * error. This is exactly the state that a save or a snapshot replaces. */
#ifndef EVQI_QUEUE_H
#define EVQI_QUEUE_H

#include "core/queue/index.h"
#include "core/queue/lane.h"
#include "core/timeline/timeline.h"

typedef struct evqi_phase {
    evq_time clock; /* first, for inline code */
    evqi_lane lane;
    size_t held_count; /* events waiting for the next frame */
    evqi_timeline timeline;
} evqi_phase;

/* How far a dispatch has got. It outlives the call if a budget or a poll leaves it open. */
typedef struct evqi_progress {
    bool is_open;     /* if not, the rest is zero between dispatches */
    evq_phase phases; /* what was asked for: one phase, or EVQ_ALL_PHASES */
    evq_phase phase;  /* the one it is in */
    evq_time now;
    uint64_t first_new;  /* events from this order on were posted during it, */
    uint64_t allowance;  /* and it may deliver so many more of those */
    uint64_t watch_from; /* the allowance at which it starts to watch for a runaway */
} evqi_progress;

typedef struct evqi_queue {
    evq_glue_queue head; /* first, for inline code */
    evqi_phase *phases;
    const evq_schema *schema;
    evqi_ref current; /* the pooled record being delivered, whose slot must outlast its handlers */
    uint32_t pins;    /* while above 0, someone holds a pointer to a pending record, so none may move */
    size_t most_since_recycling; /* pending events */
    bool has_held_pointers;      /* some event has had a string or an array */
    evqi_progress progress;
    evqi_index index;
    evqi_pool pool;
} evqi_queue;

/* Everything about a pending event. */
typedef struct evqi_entry {
    evq_type type;
    evqi_state state; /* EVQI_TIMED, EVQI_HELD, EVQI_PAUSED or EVQI_PAUSED_HELD */
    evq_phase phase;
    int32_t priority;
    evq_time time;   /* when it is due if timed, what it has left if paused, and otherwise 0 */
    evq_time period; /* 0 unless it repeats */
    evq_target target, sender;
    uint64_t handle, order;
    const void *args;
    bool is_skipping;
} evqi_entry;

/* `clocks` has one for each phase, or is NULL for all to read `start`. Destroy it even if this fails. */
bool evqi_queue_init(evqi_queue *queue, const evq_schema *schema, evqi_memory *memory, const evq_time *clocks,
                     evq_time start);
void evqi_queue_destroy(evqi_queue *queue);

/* Mends the pointers after the queue's parts have been copied into place. */
void evqi_queue_relink(evqi_queue *queue);

static inline size_t evqi_queue_pending(const evqi_queue *queue) {
    return queue->head.peak_pending - (size_t)queue->head.below_peak;
}

/* It never goes below what is pending. */
static inline void evqi_queue_set_peak(evqi_queue *queue, size_t peak) {
    const size_t pending = evqi_queue_pending(queue);
    queue->head.peak_pending = peak > pending ? peak : pending;
    queue->head.below_peak = (ptrdiff_t)(queue->head.peak_pending - pending);
}

/* Stores an event whose arguments measure `args_size`, or returns NULL for want of memory. Only a new post
 * may `use_lane`: the lane counts on handles that rise, and that equal the order. */
evqi_record *evqi_queue_add(evqi_queue *queue, const evqi_entry *entry, size_t args_size, bool use_lane);

/* Indexes what is fresh in the lanes. Call it before using the index. */
void evqi_queue_index_lanes(evqi_queue *queue);

/* The pending record with this handle, or 0. */
evqi_ref evqi_queue_find(evqi_queue *queue, uint64_t handle);

/* Describes an indexed record. */
evqi_entry evqi_queue_entry(const evqi_queue *queue, evqi_ref ref);

static inline bool evqi_entry_is_paused(const evqi_entry *entry) {
    return entry->state == EVQI_PAUSED || entry->state == EVQI_PAUSED_HELD;
}

static inline evq_time evqi_queue_time_left(const evqi_queue *queue, const evqi_entry *entry) {
    if (entry->state != EVQI_TIMED) return entry->time;
    /* Only a skipping repeat, on a clock that is below 0, can be too far off. */
    const uint64_t left = (uint64_t)entry->time - (uint64_t)queue->phases[entry->phase].clock;
    return left > INT64_MAX ? INT64_MAX : (evq_time)left;
}

/* Gives an indexed record all but the type, target, handle and arguments of `entry`, which describes it.
 * It may move. Fails for memory, and then changes nothing. */
bool evqi_queue_change(evqi_queue *queue, evqi_ref ref, const evqi_entry *entry);

/* Cancels an indexed record. */
void evqi_queue_remove(evqi_queue *queue, evqi_ref ref);

/* Cancels an indexed record that is already counted as gone. */
void evqi_queue_remove_handle(evqi_queue *queue, uint64_t handle);

/* Cancels the indexed records for `target` whose handles are below `serial`, and returns how many. */
size_t evqi_queue_remove_target(evqi_queue *queue, evq_target target, uint64_t serial);

/* Frees the slot of the record that was being delivered, unless it repeats. */
static inline void evqi_queue_finish_current(evqi_queue *queue) {
    if (!queue->current) return;
    evqi_record *record = evqi_record_at(&queue->pool, queue->current);
    if (record->state == EVQI_GONE) evqi_pool_give(&queue->pool, record->room, queue->current, record);
    queue->current = 0;
}

/* Empties the queue and sets its clocks. It cannot fail. Nothing may be in delivery. */
void evqi_queue_reset(evqi_queue *queue, const evq_time *clocks);

/* Gives the allocator whatever the queue can do without. */
void evqi_queue_release_spare_memory(evqi_queue *queue);

/* Packs the queue into fewer pages, if it once held far more events than now. */
void evqi_queue_shrink(evqi_queue *queue);

#endif
