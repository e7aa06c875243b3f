/* Cancelling events in bulk. */
#ifndef EVQI_CANCEL_H
#define EVQI_CANCEL_H

#include "core/bus.h"

/* The filter's type, if it has one, is the bus's. Returns how many it cancelled. */
size_t evqi_cancel_matching(evq_bus *bus, evqi_filter filter);

/* Cancels the events of exactly these types, as part of a call that the observers have been told of. */
void evqi_cancel_types(evq_bus *bus, evq_type first, uint32_t count);

#endif
