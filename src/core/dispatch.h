/* What the general way of dispatching, in dispatch.c, shares with the quick ones in drain.c. */
#ifndef EVQI_DISPATCH_H
#define EVQI_DISPATCH_H

#include "core/fetch.h"

/* One call's share of a dispatch. */
typedef struct evqi_run {
    evq_bus *bus;
    evqi_progress progress;
    evqi_phase *phase;
    uint64_t budget;
    bool is_poll;
} evqi_run;

static inline void evqi_describe(const evqi_run *r, evqi_record *record, int32_t priority, evq_event *event) {
    *event = (evq_event){
        .type = record->type,
        .priority = priority,
        .phase = r->progress.phase,
        .time = r->phase->clock,
        .target = record->target,
        .args = evqi_record_args(record),
        .sender = evqi_record_extras(record).sender,
        .handle = {record->handle},
        .bus = r->bus,
        .schema = r->bus->schema,
    };
}

EVQ_ALWAYS_INLINE void evqi_pop_key(const evq_bus *bus, evqi_timeline *timeline, const evqi_key *key) {
    evqi_timeline_pop(timeline, key);
    if (timeline->count > EVQI_NEAREST_CACHE_KEYS) evqi_fetch_ahead(bus, timeline);
}

/* The record is no longer pending, but keeps its slot while its handlers run. */
EVQ_ALWAYS_INLINE void evqi_retire(evqi_queue *queue, evqi_ref ref, evqi_record *record) {
    evqi_index_remove(&queue->index, &queue->pool, ref, record);
    queue->head.below_peak++;
    queue->current = ref;
    record->order = 0;
    record->state = EVQI_GONE;
}

/* These deliver a run of events, from the phase's first on. `key` is its timeline's first. */

/* False if it could deliver none. */
bool evqi_drain_lane(evqi_run *r, evqi_record *record, const evqi_key *key);

/* The lane must be reset. True if nothing is left that is due. */
bool evqi_drain_timeline(evqi_run *r, const evqi_key *key);

#endif
