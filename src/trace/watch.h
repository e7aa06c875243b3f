/* What the tracer, the profiler, the recorder and the replayer share as observers of a bus. */
#ifndef EVQI_WATCH_H
#define EVQI_WATCH_H

#include <evq/trace.h>

#include "core/bus.h"

/* The bus's observer of one sort, told by its `destroy`, or NULL. */
evqi_observer *evqi_observer_find(evq_bus *bus, void (*destroy)(evqi_observer *observer));

/* Detaches and destroys an observer. NULL is ignored. */
void evqi_observer_end(evq_bus *bus, evqi_observer *observer);

evq_fate evqi_fate_of(evqi_outcome outcome);

/* Whether a post comes from a worker, whose events enter as a dispatch begins. */
static inline bool evqi_is_from_worker(const evq_bus *bus) {
    return bus->is_admitting;
}

#endif
