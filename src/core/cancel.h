/* Cancelling in bulk. */
#ifndef EVQI_CANCEL_H
#define EVQI_CANCEL_H

#include "core/bus.h"

/* What every evq_cancel_* function calls, once it has checked the bus and the type. */
size_t evqi_cancel_matching(evq_bus *bus, evqi_filter filter);

#endif
