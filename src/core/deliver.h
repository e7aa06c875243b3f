/* Calling an event's listeners, in one order however many lists they are in.
 *
 * A handler may change the listeners in any way, and move them. So a walk remembers only the turn that it has
 * reached, and when the listeners' version changes, it looks for what comes after that. */
#ifndef EVQI_DELIVER_H
#define EVQI_DELIVER_H

#include "base/exceptions.h"
#include "core/bus.h"

/* Makes room to deliver a type with so many ancestors. */
bool evqi_reserve_cursors(evq_bus *bus, uint32_t ancestors);

/* Calls them all, however many they are. */
evqi_outcome evqi_walk_listeners(evq_bus *bus, const evqi_type *type, const evq_event *event);

/* evqi_call_listeners, between the observers' `begin` and `end`. A poll hears what no listener does. */
evqi_outcome evqi_call_observed(evq_bus *bus, const evq_event *event, bool is_polled);

EVQ_ALWAYS_INLINE evqi_outcome evqi_outcome_of(evq_flow flow) {
    if (EVQ_LIKELY(flow == EVQ_PASS)) return EVQI_HANDLED;
    return flow == EVQ_CONSUME ? EVQI_CONSUMED : EVQI_FAILED;
}

/* The listener of an event that plainly has just one, or else NULL. */
EVQ_ALWAYS_INLINE const evqi_listener *evqi_sole_listener(const evqi_listeners *listeners,
                                                          const evqi_type *type, evq_target target) {
    const unsigned lists = type->audience.lists | listeners->any.lists;
    if (lists == EVQI_HAS_GENERAL) {
        const evqi_listener *listener = type->audience.general->listeners;
        return EVQ_LIKELY(!listener->flags) ? listener : NULL;
    }
    evqi_listener_array *array =
        EVQ_LIKELY(lists == EVQI_HAS_TARGETED) ? evqi_listeners_on(listeners, target) : NULL;
    if (EVQ_UNLIKELY(!array)) return NULL;
    const evqi_listener *listener = evqi_array_hint(array, type->number);
    return EVQ_LIKELY((listener->type | (uint32_t)listener->flags << 24) == type->number) ? listener : NULL;
}

/* The caller has counted the delivery in the bus's depth, and is never inlined: see base/exceptions.h. */
EVQ_ALWAYS_INLINE evqi_outcome evqi_call_listeners(evq_bus *bus, const evqi_type *type,
                                                   const evq_event *event) {
    const evqi_listener *sole = evqi_sole_listener(&bus->listeners, type, event->target);
    if (!sole) return evqi_walk_listeners(bus, type, event);
    EVQI_STOP_EXCEPTIONS();
    return evqi_outcome_of(sole->thunk(event, sole->handler, sole->user));
}

/* One whole delivery, inside `depth` others. */
EVQ_ALWAYS_INLINE evqi_outcome evqi_deliver(evq_bus *bus, const evqi_type *type, const evq_event *event,
                                            uint32_t depth, bool is_polled) {
    EVQI_ASSERT(depth == bus->depth);
    bus->depth = depth + 1;
    evqi_outcome outcome = evqi_is_observed(bus) ? evqi_call_observed(bus, event, is_polled)
                                                 : evqi_call_listeners(bus, type, event);
    bus->depth = depth;
    if (EVQ_UNLIKELY(outcome == EVQI_UNHEARD)) {
        bus->unheard += !is_polled;
        outcome = EVQI_HANDLED;
    }
    evqi_settle(bus);
    return outcome;
}

#endif
