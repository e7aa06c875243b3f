#include "core/deliver.h"

#include "base/schema.h"

static inline evq_flow call(evqi_listeners *listeners, evqi_listener *listener, const evq_event *event) {
    if (EVQ_UNLIKELY(listener->is_once)) evqi_listeners_remove(listeners, listener);
    return listener->thunk(event, listener->handler, listener->user);
}

/* A place in one of the sorted lists that an event's listeners are in. */
typedef struct cursor {
    evqi_listener *at;
    evqi_link link;
} cursor;

/* Two lists for each type in the lineage, and two for any type. */
enum { MOST_CURSORS = 2 * EVQI_MAX_LINEAGE + 2 };

/* A target's list also holds its listeners of other types, and those of targets with the same hash. */
static inline bool is_for(const evqi_listener *listener, const evq_event *event, bool is_derived) {
    if (listener->target != event->target) return false;
    if (listener->type == event->type || listener->type == EVQ_NO_TYPE) return true;
    return is_derived && evq_type_is(event->schema, event->type, listener->type);
}

/* The first listener from `at` on that hears this delivery. */
static inline evqi_listener *seek(evqi_listener *at, evqi_link link, const evq_event *event,
                                  uint64_t delivery, bool is_derived) {
    while (at &&
           (at->deaf_through >= delivery || (link == EVQI_BY_TARGET && !is_for(at, event, is_derived)))) {
        at = at->next[link];
    }
    return at;
}

static inline size_t open_audience(evqi_listeners *listeners, evqi_audience *audience, bool is_broadcast,
                                   cursor *cursors, size_t count) {
    if (audience->is_general_unsorted ||
        (is_broadcast && (audience->is_targeted_unsorted || evqi_audience_lacks_targeted_list(audience)))) {
        evqi_audience_prepare(listeners, audience, is_broadcast);
    }
    if (audience->general) cursors[count++] = (cursor){audience->general, EVQI_BY_TYPE};
    if (is_broadcast && audience->targeted) cursors[count++] = (cursor){audience->targeted, EVQI_BY_TYPE};
    return count;
}

static size_t open_cursors(evq_bus *bus, const evq_event *event, cursor *cursors) {
    evqi_listeners *listeners = &bus->listeners;
    const evq_type_info *types = bus->schema->types;
    const bool is_broadcast = event->target == EVQ_ALL;
    bool has_targeted = listeners->any.targeted_count > 0;
    size_t count = open_audience(listeners, &listeners->any, is_broadcast, cursors, 0);
    for (evq_type type = event->type;; type = (evq_type)(types[type].base - types)) {
        evqi_audience *audience = &listeners->audiences[type];
        has_targeted |= audience->targeted_count > 0;
        count = open_audience(listeners, audience, is_broadcast, cursors, count);
        if (!audience->is_derived) break;
    }
    if (has_targeted && !is_broadcast) {
        cursors[count++] = (cursor){*evqi_roster_list(&listeners->targets, event->target), EVQI_BY_TARGET};
    }
    return count;
}

EVQ_NOINLINE static evqi_outcome call_merged(evq_bus *bus, const evq_event *event, uint64_t delivery) {
    cursor cursors[MOST_CURSORS];
    const size_t count = open_cursors(bus, event, cursors);
    const bool is_derived = bus->listeners.audiences[event->type].is_derived;
    evqi_outcome outcome = EVQI_UNHEARD;
    for (;;) {
        /* Handlers may free a listener that is deaf to this delivery, so no cursor may rest on one. */
        cursor *first = NULL;
        for (cursor *c = cursors; c < cursors + count; c++) {
            c->at = seek(c->at, c->link, event, delivery, is_derived);
            if (c->at && (!first || evqi_listener_precedes(c->at, first->at))) first = c;
        }
        if (!first) return outcome;
        const evq_flow flow = call(&bus->listeners, first->at, event);
        if (flow != EVQ_PASS) return flow == EVQ_CONSUME ? EVQI_CONSUMED : EVQI_FAILED;
        outcome = EVQI_HANDLED;
        first->at = first->at->next[first->link];
    }
}

/* The first listener from `at` on that hears the delivery, when no other list has any. */
EVQ_ALWAYS_INLINE evqi_listener *seek_alone(evqi_listener *at, evqi_link link, const evq_event *event,
                                            uint64_t delivery) {
    while (at && ((link == EVQI_BY_TARGET && !is_for(at, event, false)) ||
                  EVQ_UNLIKELY(at->deaf_through >= delivery))) {
        at = at->next[link];
    }
    return at;
}

EVQ_ALWAYS_INLINE evqi_outcome call_list(evqi_listeners *listeners, evqi_listener *listener, evqi_link link,
                                         const evq_event *event, uint64_t delivery) {
    listener = seek_alone(listener, link, event, delivery);
    if (!listener) return EVQI_UNHEARD;
    do {
        const evq_flow flow = call(listeners, listener, event);
        if (EVQ_UNLIKELY(flow != EVQ_PASS)) return flow == EVQ_CONSUME ? EVQI_CONSUMED : EVQI_FAILED;
    } while ((listener = seek_alone(listener->next[link], link, event, delivery)));
    return EVQI_HANDLED;
}

evq_flow evqi_call_audience(const evq_event *event, evq_glue_function unused, void *audience) {
    (void)unused;
    const evqi_audience *own = audience;
    evq_bus *bus = event->bus;
    evqi_listeners *listeners = &bus->listeners;
    const uint64_t delivery = evqi_deliveries_begun(&bus->calls);
    const uint64_t outer_ages = bus->calls.walked_ages;
    const evqi_listener *unsettled = bus->calls.unsettled;
    bus->calls.walked_ages = bus->calls.age;
    evqi_outcome outcome;
    if (!own->needs_merging) {
        outcome = call_list(listeners, own->general, EVQI_BY_TYPE, event, delivery);
    } else if (event->target != EVQ_ALL && !own->general && !own->is_derived && !listeners->any.general) {
        outcome = call_list(listeners, *evqi_roster_list(&listeners->targets, event->target), EVQI_BY_TARGET,
                            event, delivery);
    } else {
        outcome = call_merged(bus, event, delivery);
    }
    bus->calls.walked_ages = outer_ages;
    if (EVQ_UNLIKELY(bus->calls.unsettled != unsettled)) evqi_listeners_reap(listeners, unsettled);
    if (EVQ_UNLIKELY(outcome == EVQI_UNHEARD)) bus->unheard++;
    return (evq_flow)outcome;
}

evq_flow evq_glue_finish_roll(const evq_event *event, evqi_listener *next, evq_flow flow,
                              uint64_t outer_ages) {
    evqi_listeners *listeners = &event->bus->listeners;
    const uint64_t age = listeners->calls->walked_ages;
    for (evqi_listener *at = next; at && flow == EVQ_PASS; at = at->next[EVQI_BY_TYPE]) {
        if (at->age < age && at->deaf_through != EVQI_REMOVED) flow = call(listeners, at, event);
    }
    listeners->calls->walked_ages = outer_ages;
    evqi_listeners_reap(listeners, NULL);
    evqi_end_delivery(event->bus);
    return flow == EVQ_PASS || flow == EVQ_CONSUME ? flow : EVQ_FAILED;
}

evqi_outcome evqi_deliver(evq_bus *bus, const evq_event *event, bool is_polled) {
    const evq_type outer_type = bus->delivered_type;
    bus->delivered_type = event->type;
    bus->calls.depth++;
    for (evqi_observer *observer = bus->observers; observer; observer = observer->next) {
        if (observer->begin) observer->begin(observer, event);
    }
    evqi_outcome outcome = evqi_outcome_of(evqi_call_listeners(bus, event, event->type));
    if (is_polled && outcome == EVQI_UNHEARD) {
        outcome = EVQI_HANDLED;
        bus->unheard--;
    }
    evqi_observe_end(bus, event, outcome);
    bus->delivered_type = outer_type;
    evqi_end_delivery(bus);
    return outcome;
}
