/* Fetching what the next deliveries will need, on a bus too large for the cache.
 *
 * A delivery follows pointers, each to a line that may be in main memory. So every step is started some
 * deliveries before the one that needs its result. */
#ifndef EVQI_FETCH_H
#define EVQI_FETCH_H

#include "core/bus.h"

enum { EVQI_FETCH_FAR = 9, EVQI_FETCH_MIDDLE = 6, EVQI_FETCH_NEAR = 3, EVQI_FETCH_NEXT = 1 };

/* Call it after taking a timer. */
EVQ_ALWAYS_INLINE void evqi_fetch_timers(const evq_bus *bus, evqi_timeline *timeline, evq_time now) {
    if (timeline->end - timeline->head <= EVQI_FETCH_FAR) {
        if (timeline->wheel_first <= now) evqi_timeline_turn(timeline, now, EVQI_FETCH_FAR + 4);
        if (timeline->end - timeline->head <= EVQI_FETCH_FAR) return;
    }
    const evqi_index *index = &bus->queue.index;
    const evqi_table *targets = &bus->listeners.targets;
    const evqi_record *far = timeline->head[EVQI_FETCH_FAR].record;
    const evqi_record *middle = timeline->head[EVQI_FETCH_MIDDLE].record;
    EVQ_PREFETCH(evqi_index_chain(index, far->handle));
    EVQ_PREFETCH(far->link_by_target);
    if (far->next_by_target) EVQ_PREFETCH(&far->next_by_target->link_by_target);
    EVQ_PREFETCH(&(*evqi_index_chain(index, middle->handle))->next_by_handle);
    if (far->target != EVQ_ALL) {
        EVQ_PREFETCH(evqi_table_chain(targets, far->target));
        EVQ_PREFETCH(evqi_index_target_list(index, far->target));
    }
    if (targets->count < EVQI_CACHED_TIMERS / 4) return;
    EVQ_PREFETCH(*evqi_table_chain(targets, middle->target));

    const evqi_record *near = timeline->head[EVQI_FETCH_NEAR].record;
    evqi_listener_array *array = (evqi_listener_array *)*evqi_table_chain(targets, near->target);
    if (array) {
        const evqi_listener *listener = evqi_array_hint(array, near->type);
        EVQ_PREFETCH(array->node.key == near->target ? (const void *)listener : array->node.next);
        EVQ_PREFETCH((const char *)(listener + 1) + sizeof *listener - 1);
    }
    const evqi_record *next = timeline->head[EVQI_FETCH_NEXT].record;
    array = evqi_listeners_on(&bus->listeners, next->target);
    if (array) EVQ_PREFETCH(evqi_array_hint(array, next->type)->user);
}

#endif
