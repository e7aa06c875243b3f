/* Naming the cycle behind a runaway.
 *
 * Once a dispatch has delivered many events that it caused itself, it starts to watch which type's handlers
 * post which. Ordinary dispatches never get that far, and pay nothing. */
#ifndef EVQI_RUNAWAY_H
#define EVQI_RUNAWAY_H

#include "core/bus.h"

/* How many of its own events a dispatch that begins now may deliver. */
static inline uint64_t evqi_runaway_allowance(const evq_bus *bus) {
    enum { LEAST = 1000000, PER_PENDING = 16 };
    if (bus->runaway_limit) return bus->runaway_limit;
    const uint64_t scaled = (uint64_t)bus->queue.pending * PER_PENDING;
    return scaled > LEAST ? scaled : LEAST;
}

/* How many of those it may deliver before it has to watch. */
static inline uint64_t evqi_runaway_grace(uint64_t allowance) {
    return allowance / 8;
}

void evqi_runaway_toggle_watch(evq_bus *bus);

static inline void evqi_runaway_watch(evq_bus *bus, bool is_on) {
    if (EVQ_UNLIKELY(is_on != bus->is_watching)) evqi_runaway_toggle_watch(bus);
}

/* Notes that the event being delivered led to one of `type`. */
static inline void evqi_runaway_note(evq_bus *bus, evq_type type) {
    if (bus->is_watching) bus->types.slots[type].cause = bus->delivered_type;
}

/* Reports a runaway that stopped before delivering an event of `type`. */
evq_status evqi_runaway_report(evq_bus *bus, evq_type type);

#endif
