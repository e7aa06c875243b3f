/* Calling an event's listeners, in one order however many lists they are in.
 *
 * A handler may change the listeners in any way, and move them. So a walk remembers only the turn that it has
 * reached, and when the listeners' version changes, it looks for what comes after that. */
#ifndef EVQI_DELIVER_H
#define EVQI_DELIVER_H

#include "base/exceptions.h"
#include "core/bus.h"

/* Begins a function that finds the listeners to call. WebAssembly passes structs through its small stack, and
 * once inlined they would stay there while handlers nest. */
#ifdef __wasm__
#define EVQI_BEFORE_HANDLERS static inline EVQ_NOINLINE
#else
#define EVQI_BEFORE_HANDLERS EVQ_ALWAYS_INLINE
#endif

/* A place in one of the lists that an event's listeners are in. */
typedef struct evqi_cursor {
    evqi_turn turn;
    evqi_span span;                  /* in an array, */
    const evqi_directory *directory; /* or else in this, */
    uint32_t at;                     /* here */
} evqi_cursor;

/* Makes room to deliver a type with so many ancestors. */
bool evqi_reserve_cursors(evq_bus *bus, uint32_t ancestors);

/* Calls those whose turn is after `after`, and whose id is below `first_new`. With EVQI_FIRST_TURN it begins
 * a walk, and otherwise `outcome` is that of the walk so far. */
evqi_outcome evqi_call_merged(evq_bus *bus, const evq_event *event, evqi_turn after, uint64_t first_new,
                              evqi_outcome outcome);

/* Removes a once-only listener, and then calls it. */
evq_flow evqi_call_once(evq_bus *bus, const evq_event *event, const evqi_listener *listener);

/* evqi_call_listeners, between the observers' `begin` and `end`. A poll hears what no listener does. */
evqi_outcome evqi_call_observed(evq_bus *bus, const evq_event *event, bool is_polled);

/* Calls a listener that has not been removed. */
EVQ_ALWAYS_INLINE evqi_outcome evqi_call_listener(evq_bus *bus, const evq_event *event,
                                                  const evqi_listener *at) {
    EVQI_STOP_EXCEPTIONS();
    const evq_flow flow =
        EVQ_LIKELY(!at->flags) ? at->thunk(event, at->handler, at->user) : evqi_call_once(bus, event, at);
    if (EVQ_LIKELY(flow == EVQ_PASS)) return EVQI_HANDLED;
    return flow == EVQ_CONSUME ? EVQI_CONSUMED : EVQI_FAILED;
}

/* Sets `*span` to all of an event's listeners, if they are side by side and sorted, and says whether they
 * are. */
EVQI_BEFORE_HANDLERS bool evqi_find_sole_span(const evqi_listeners *listeners, const evqi_type *type,
                                              evq_target target, evqi_span *span) {
    evqi_listener_array *array = type->audience.general;
    if (type->base != EVQ_NO_TYPE || ((uintptr_t)listeners->any.general | (uintptr_t)listeners->any.targeted))
        return false;
    if (!type->audience.targeted) {
        *span = array ? (evqi_span){array->listeners, array->listeners + array->node.count} : (evqi_span){0};
    } else if (array || target == EVQ_ALL) {
        return false;
    } else {
        array = evqi_listeners_on(listeners, target);
        *span = array && evqi_array_is_sorted(array) ? evqi_array_span(array, type->number) : (evqi_span){0};
    }
    return !array || evqi_array_is_sorted(array);
}

/* The caller has counted the delivery in the bus's depth, and is never inlined: see base/exceptions.h. */
EVQ_ALWAYS_INLINE evqi_outcome evqi_call_listeners(evq_bus *bus, const evqi_type *type,
                                                   const evq_event *event) {
    const evqi_listeners *listeners = &bus->listeners;
    evqi_span span;
    if (!evqi_find_sole_span(listeners, type, event->target, &span))
        return evqi_call_merged(bus, event, EVQI_FIRST_TURN, listeners->next_id, EVQI_UNHEARD);
    evqi_outcome outcome = EVQI_UNHEARD;
    for (const uint64_t version = listeners->version, first_new = listeners->next_id; span.at != span.end;
         span.at++) {
        if (EVQ_UNLIKELY(span.at->flags & EVQI_IS_REMOVED)) continue;
        if (span.at + 1 == span.end) return evqi_call_listener(bus, event, span.at);
        const evqi_turn turn = evqi_turn_of(span.at);
        outcome = evqi_call_listener(bus, event, span.at);
        if (EVQ_UNLIKELY(outcome != EVQI_HANDLED)) break;
        if (EVQ_UNLIKELY(listeners->version != version))
            return evqi_call_merged(bus, event, turn, first_new, outcome);
    }
    return outcome;
}

/* One whole delivery. */
EVQ_ALWAYS_INLINE evqi_outcome evqi_deliver(evq_bus *bus, const evqi_type *type, const evq_event *event,
                                            bool is_polled) {
    bus->depth++;
    evqi_outcome outcome = evqi_is_observed(bus) ? evqi_call_observed(bus, event, is_polled)
                                                 : evqi_call_listeners(bus, type, event);
    bus->depth--;
    if (EVQ_UNLIKELY(outcome == EVQI_UNHEARD)) {
        bus->unheard += !is_polled;
        outcome = EVQI_HANDLED;
    }
    evqi_settle(bus);
    return outcome;
}

#endif
