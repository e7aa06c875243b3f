/* What the tracer, the profiler, the recorder and the replayer share as observers of a bus. */
#ifndef EVQI_WATCH_H
#define EVQI_WATCH_H

#include <evq/trace.h>

#include "core/bus.h"

/* Detaches and destroys an observer. NULL is ignored. */
void evqi_observer_end(evq_bus *bus, evqi_observer *observer);

evq_fate evqi_fate_of(evqi_outcome outcome);

#endif
