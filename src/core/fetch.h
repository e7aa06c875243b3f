/* Loading, ahead of time, what the coming deliveries from a timeline will touch.
 *
 * Fetches that start together wait together for their addresses to be translated, but a processor drops them
 * when about twenty are under way. So a large queue's records are fetched four at a time. */
#ifndef EVQI_FETCH_H
#define EVQI_FETCH_H

#include "core/bus.h"

enum {
    EVQI_NEAREST_CACHE_KEYS = 256, /* with no more than this, nothing needs fetching */
    EVQI_TRANSLATED_KEYS = 1 << 15 /* nor do addresses take long to translate */
};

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

EVQ_ALWAYS_INLINE void evqi_fetch_upcoming(const evqi_queue *queue, const evqi_timeline *timeline,
                                           uint32_t distance) {
    const evqi_key *key = evqi_timeline_upcoming(timeline, distance);
    if (EVQ_UNLIKELY(!key)) return;
    evqi_record_fetch(&queue->pool, key->record);
    EVQ_PREFETCH(evqi_handle_chain(&queue->index, key->order));
}

EVQ_ALWAYS_INLINE void evqi_fetch_ahead(const evq_bus *bus, const evqi_timeline *timeline) {
    const evqi_queue *queue = &bus->queue;
    if (timeline->count <= EVQI_TRANSLATED_KEYS) {
        evqi_fetch_upcoming(queue, timeline, EVQI_FETCH_DISTANCE - 4);
    } else if (timeline->front_next % 4 == 0) {
        for (uint32_t i = 4; i > 0; i--) evqi_fetch_upcoming(queue, timeline, EVQI_FETCH_DISTANCE - i);
    }
    if (queue->index.targets.count) evqi_fetch_for_targets(bus, timeline);
}

#endif
