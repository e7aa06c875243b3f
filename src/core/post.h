/* What posting shares with rescheduling, sending and workers. */
#ifndef EVQI_POST_H
#define EVQI_POST_H

#include "core/bus.h"

/* Checks that an event of `type` can be made from `args`. Returns its arguments, or NULL after reporting.
 * `verb` is what is being done, such as "post". `bus` may be a worker. */
const void *evqi_check_event(evq_bus *bus, evq_type type, const void *args, const char *verb);

/* Sets `*size` to what the arguments measure, or reports why they cannot be copied. */
bool evqi_measure_event(evq_bus *bus, evq_type type, const void *args, const char *verb, size_t *size);

/* Applies `when` to an entry that has its type, phase, priority and sender, or reports why it is invalid. */
evq_status evqi_apply_when(evq_bus *bus, const evq_when *when, const char *verb, evqi_entry *entry);

/* The public view of an entry. For a paused one, `time` is when it would be due if resumed now. */
evq_event evqi_event_of(evq_bus *bus, const evqi_entry *entry);

#endif
