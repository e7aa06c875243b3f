/* Handing one event to its listeners. */
#ifndef EVQI_DELIVER_H
#define EVQI_DELIVER_H

#include "core/bus.h"

/* Calls the event's listeners, and returns an evqi_outcome, or whatever a handler returned. The caller has
 * counted the delivery and raised `depth`. */
EVQ_ALWAYS_INLINE unsigned evqi_call_listeners(evq_bus *bus, const evq_event *event, evq_type type) {
    const evqi_audience *audience = &bus->listeners.audiences[type];
    return (unsigned)audience->thunk(event, audience->handler, audience->user);
}

static inline evqi_outcome evqi_outcome_of(unsigned result) {
    return result <= EVQI_UNHEARD ? (evqi_outcome)result : EVQI_FAILED;
}

static inline void evqi_observe_end(evq_bus *bus, const evq_event *event, evqi_outcome outcome) {
    for (evqi_observer *observer = bus->observers; observer; observer = observer->next) {
        if (observer->end) observer->end(observer, event, outcome);
    }
}

static inline void evqi_end_delivery(evq_bus *bus) {
    bus->calls.depth--;
    if (EVQ_UNLIKELY(bus->calls.unsettled) && !bus->calls.depth) evqi_listeners_settle(&bus->listeners);
}

/* A whole delivery, told to the observers and the runaway watch. A polled event is never unheard. */
evqi_outcome evqi_deliver(evq_bus *bus, const evq_event *event, bool is_polled);

#endif
