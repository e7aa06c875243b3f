/* Loading, ahead of time, what the coming deliveries from a timeline will touch.
 *
 * It goes a key at a time, because a processor drops fetches when about twenty are under way. */
#ifndef EVQI_FETCH_H
#define EVQI_FETCH_H

#include "core/bus.h"

enum { EVQI_NEAREST_CACHE_KEYS = 256 }; /* with no more than this, nothing needs fetching */

static inline const evqi_record *evqi_upcoming_targeted(const evqi_queue *queue,
                                                        const evqi_timeline *timeline, uint32_t distance) {
    const evqi_key *key = evqi_timeline_upcoming(timeline, distance);
    const evqi_record *record = key ? evqi_record_at(&queue->pool, key->record) : NULL;
    return record && record->order == key->order && record->target != EVQ_ALL ? record : NULL;
}

/* Each stage reads what the one before fetched: the record, its target's lists, and then listeners. */
EVQ_ALWAYS_INLINE void evqi_fetch_for_targets(const evq_bus *bus, const evqi_timeline *timeline) {
    const evqi_queue *queue = &bus->queue;
    const evqi_roster *roster = &bus->listeners.targets;
    const evqi_record *record = evqi_upcoming_targeted(queue, timeline, 6);
    if (record) {
        evqi_index_fetch_neighbours(&queue->index, &queue->pool, record);
        EVQ_PREFETCH(evqi_roster_list(roster, record->target));
    }
    if (!roster->count) return;
    record = evqi_upcoming_targeted(queue, timeline, 3);
    if (record) evqi_listener_fetch_for_call(*evqi_roster_list(roster, record->target));
    record = evqi_upcoming_targeted(queue, timeline, 1);
    const evqi_listener *first = record ? *evqi_roster_list(roster, record->target) : NULL;
    if (first) {
        evqi_listener_fetch_for_call(first->next[EVQI_BY_TARGET]);
        evqi_listener_fetch_for_call(first->previous[EVQI_BY_TARGET]);
    }
}

EVQ_ALWAYS_INLINE void evqi_fetch_ahead(const evq_bus *bus, const evqi_timeline *timeline) {
    const evqi_queue *queue = &bus->queue;
    const evqi_key *distant = evqi_timeline_upcoming(timeline, EVQI_FETCH_DISTANCE - 1);
    if (EVQ_LIKELY(distant)) {
        evqi_record_fetch(&queue->pool, distant->record);
        EVQ_PREFETCH(evqi_handle_chain(&queue->index, distant->order));
    }
    if (queue->index.targets.count) evqi_fetch_for_targets(bus, timeline);
}

#endif
