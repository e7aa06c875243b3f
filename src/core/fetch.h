/* Loading, ahead of time, what the coming deliveries from a timeline will touch. It changes nothing. */
#ifndef EVQI_FETCH_H
#define EVQI_FETCH_H

#include "core/bus.h"

enum { EVQI_CACHED_EVENTS = 2048 }; /* a queue this small stays in the cache */

static inline const evqi_record *evqi_upcoming_targeted(const evqi_queue *queue,
                                                        const evqi_timeline *timeline, uint32_t distance) {
    const evqi_key *key = evqi_timeline_upcoming(timeline, distance);
    const evqi_record *record = key ? evqi_record_at(&queue->pool, key->record) : NULL;
    return record && record->order == key->order && record->target != EVQ_ALL ? record : NULL;
}

/* A large queue is not in the cache, so load what the coming deliveries need: first their records, and then
 * what those lead to. */
EVQ_ALWAYS_INLINE void evqi_fetch_ahead(const evq_bus *bus, const evqi_timeline *timeline) {
    const evqi_queue *queue = &bus->queue;
    const evqi_key *distant = evqi_timeline_upcoming(timeline, EVQI_FETCH_DISTANCE - 1);
    if (distant) {
        evqi_record_fetch(&queue->pool, distant->record);
        EVQ_PREFETCH(evqi_handle_chain(&queue->index, distant->order));
    }
    if (!queue->index.targets.count) return;
    const evqi_record *record = evqi_upcoming_targeted(queue, timeline, EVQI_FETCH_DISTANCE / 2);
    if (record) {
        evqi_index_fetch_neighbours(&queue->index, &queue->pool, record);
        EVQ_PREFETCH(evqi_roster_list(&bus->listeners.targets, record->target));
    }
    record = bus->listeners.targets.count ? evqi_upcoming_targeted(queue, timeline, 2) : NULL;
    if (record) EVQ_PREFETCH(*evqi_roster_list(&bus->listeners.targets, record->target));
    record = record ? evqi_upcoming_targeted(queue, timeline, 0) : NULL;
    const evqi_listener *first = record ? *evqi_roster_list(&bus->listeners.targets, record->target) : NULL;
    if (first) {
        EVQ_PREFETCH(first->next[EVQI_BY_TARGET]);
        EVQ_PREFETCH(first->previous[EVQI_BY_TARGET]);
    }
}

#endif
