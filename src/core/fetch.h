/* Fetching what the next deliveries will need, on a bus too large for the cache.
 *
 * A delivery follows pointers, each to a line that may be in main memory. So each step is taken for all of a
 * bucket's timers, or of a FIFO's next few, together, which then wait once rather than one after another. */
#ifndef EVQI_FETCH_H
#define EVQI_FETCH_H

#include "core/bus.h"

/* For the timers that are in a timeline's array. */
void evqi_fetch_timers(const evq_bus *bus, const evqi_timeline *timeline);

enum { EVQI_EVENTS_TO_FETCH = 16 };

/* For so many events of a FIFO, from this one on. */
void evqi_fetch_fifo(const evq_bus *bus, const evqi_record *record);

static inline bool evqi_has_many_targets(const evq_bus *bus) {
    return bus->listeners.targets.count > EVQI_CACHED_TIMERS / 4;
}

static inline void evqi_turn_and_fetch(const evq_bus *bus, evqi_timeline *timeline, evq_time limit) {
    if (evqi_timeline_turn(timeline, limit)) evqi_fetch_timers(bus, timeline);
}

#endif
