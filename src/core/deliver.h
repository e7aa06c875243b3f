/* Handing one event to its listeners. */
#ifndef EVQI_DELIVER_H
#define EVQI_DELIVER_H

#include "core/bus.h"

/* Calls a listener that can hear the event. */
EVQ_ALWAYS_INLINE evq_flow evqi_call_listener(evqi_listeners *listeners, evqi_listener *listener,
                                              const evq_event *event) {
    if (EVQ_UNLIKELY(listener->is_once)) evqi_listeners_remove(listeners, listener);
    return listener->thunk(event, listener->handler, listener->user);
}

static inline evqi_outcome evqi_outcome_of(evq_flow stop) {
    return stop == EVQ_CONSUME ? EVQI_CONSUMED : EVQI_FAILED;
}

evqi_outcome evqi_call_merged(evq_bus *bus, const evq_event *event, uint64_t delivery);

/* The caller has raised `depth`. */
EVQ_ALWAYS_INLINE evqi_outcome evqi_call_listeners(evq_bus *bus, const evq_event *event) {
    evqi_listeners *listeners = &bus->listeners;
    const uint64_t delivery = ++listeners->deliveries;
    const evqi_audience *audience = &listeners->audiences[event->type];
    if (audience->needs_merging || listeners->any.general || listeners->any.targeted) {
        return evqi_call_merged(bus, event, delivery);
    }
    evqi_outcome outcome = EVQI_UNHEARD;
    for (evqi_listener *listener = audience->general; listener; listener = listener->next[EVQI_BY_TYPE]) {
        if (EVQ_UNLIKELY(listener->deaf_through >= delivery)) continue;
        const evq_flow flow = evqi_call_listener(listeners, listener, event);
        if (EVQ_UNLIKELY(flow != EVQ_PASS)) return evqi_outcome_of(flow);
        outcome = EVQI_HANDLED;
    }
    return outcome;
}

/* The same, telling observers and the runaway watch. `if_unheard` is the outcome when nobody listens. */
evqi_outcome evqi_call_listeners_observed(evq_bus *bus, const evq_event *event, evqi_outcome if_unheard);

/* A whole delivery. */
EVQ_ALWAYS_INLINE evqi_outcome evqi_deliver(evq_bus *bus, const evq_event *event, evqi_outcome if_unheard) {
    evqi_listeners *listeners = &bus->listeners;
    listeners->depth++;
    const evqi_outcome outcome = EVQ_LIKELY(bus->shortcut_schema)
                                     ? evqi_call_listeners(bus, event)
                                     : evqi_call_listeners_observed(bus, event, if_unheard);
    if (--listeners->depth == 0 && EVQ_UNLIKELY(listeners->unsettled)) evqi_listeners_settle(listeners);
    if (EVQ_UNLIKELY(outcome == if_unheard) && if_unheard == EVQI_UNHEARD) bus->unheard++;
    return outcome;
}

#endif
