#include "core/runaway.h"

enum { LONGEST_CYCLE_TO_NAME = 32 };

void evqi_runaway_toggle_watch(evq_bus *bus) {
    bus->is_watching = !bus->is_watching;
    for (evq_type type = 0; type < bus->schema->type_count; type++)
        bus->types.slots[type].cause = EVQ_NO_TYPE;
    bus->delivered_type = EVQ_NO_TYPE;
    evqi_review_observers(bus);
}

static evq_type cause_of(const evq_bus *bus, evq_type type) {
    return bus->types.slots[type].cause;
}

/* A type on the cycle that led to `type`, or EVQ_NO_TYPE if the causes run out first. */
static evq_type find_cycle(const evq_bus *bus, evq_type type) {
    for (uint32_t step = 0; type != EVQ_NO_TYPE && step < bus->schema->type_count; step++)
        type = cause_of(bus, type);
    return type;
}

static void append_cycle(evq_bus *bus, evq_type member) {
    /* Starting at the first one declared gives the same words wherever the dispatch stopped. */
    evq_type first = member;
    for (evq_type type = cause_of(bus, member); type != member; type = cause_of(bus, type)) {
        if (type < first) first = type;
    }
    evqi_error_append(&bus->port.error, "%s", evq_type_name(bus->schema, first));
    evq_type named = first;
    for (int count = 0; count == 0 || (named != first && count < LONGEST_CYCLE_TO_NAME); count++) {
        evq_type effect = named;
        while (cause_of(bus, effect) != named) effect = cause_of(bus, effect);
        evqi_error_append(&bus->port.error, " -> %s", evq_type_name(bus->schema, effect));
        named = effect;
    }
}

evq_status evqi_runaway_report(evq_bus *bus, evq_type type) {
    evqi_error_set(
        &bus->port.error, EVQ_ERROR_RUNAWAY,
        "runaway: the dispatch reached its limit of events posted during it, with %zu still queued; ",
        bus->queue.pending);
    evq_type member = bus->is_watching ? find_cycle(bus, type) : EVQ_NO_TYPE;
    for (evq_type other = 0; bus->is_watching && member == EVQ_NO_TYPE && other < bus->schema->type_count;
         other++) {
        member = find_cycle(bus, other);
    }
    if (member == EVQ_NO_TYPE) {
        evqi_error_append(&bus->port.error, "the next is %s", evq_type_name(bus->schema, type));
    } else {
        evqi_error_append(&bus->port.error, "the cycle is ");
        append_cycle(bus, member);
    }
    return evqi_report(bus);
}
