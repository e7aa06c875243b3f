/* Handing one event to its listeners. */
#ifndef EVQI_DELIVER_H
#define EVQI_DELIVER_H

#include "core/bus.h"

/* A handler's verdict, whatever it returned. */
static inline evqi_outcome evqi_outcome_of(evq_flow flow) {
    if (EVQ_LIKELY(flow == EVQ_PASS)) return EVQI_HANDLED;
    return flow == EVQ_CONSUME ? EVQI_CONSUMED : EVQI_FAILED;
}

evqi_outcome evqi_call_several(evq_bus *bus, const evq_event *event, const evqi_audience *audience);

/* `audience` is that of the event's type. The caller has raised `depth`. */
EVQ_ALWAYS_INLINE evqi_outcome evqi_call_audience(evq_bus *bus, const evq_event *event,
                                                  const evqi_audience *audience) {
    const evqi_listener *sole = audience->sole;
    bus->listeners.deliveries++;
    if (EVQ_UNLIKELY(!sole || bus->listeners.has_any)) return evqi_call_several(bus, event, audience);
    return evqi_outcome_of(sole->thunk(event, sole->handler, sole->user));
}

EVQ_ALWAYS_INLINE evqi_outcome evqi_call_listeners(evq_bus *bus, const evq_event *event) {
    return evqi_call_audience(bus, event, &bus->listeners.audiences[event->type]);
}

/* The same, telling observers and the runaway watch. `if_unheard` is the outcome when nobody listens. */
evqi_outcome evqi_call_listeners_observed(evq_bus *bus, const evq_event *event, evqi_outcome if_unheard);

/* A whole delivery. */
EVQ_ALWAYS_INLINE evqi_outcome evqi_deliver(evq_bus *bus, const evq_event *event, evqi_outcome if_unheard) {
    evqi_listeners *listeners = &bus->listeners;
    listeners->depth++;
    const evqi_outcome outcome = EVQ_LIKELY(bus->head.shortcut_schema)
                                     ? evqi_call_listeners(bus, event)
                                     : evqi_call_listeners_observed(bus, event, if_unheard);
    if (--listeners->depth == 0 && EVQ_UNLIKELY(listeners->unsettled)) evqi_listeners_settle(listeners);
    if (EVQ_UNLIKELY(outcome == if_unheard) && if_unheard == EVQI_UNHEARD) bus->unheard++;
    return outcome;
}

#endif
