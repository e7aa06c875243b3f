/* Going through pending events. None of this can fail. */
#ifndef EVQI_VISIT_H
#define EVQI_VISIT_H

#include "core/bus.h"

/* Returns false to stop. */
typedef bool (*evqi_entry_visitor)(const evqi_entry *entry, void *user);

/* In evq_visit_pending's order, which depends only on the entries and the clocks. */
void evqi_visit_in_order(evq_bus *bus, evqi_entry_visitor visitor, void *user);

/* The same for the events of some targets, and of exactly `type` unless that is EVQ_NO_TYPE. A target may be
 * named twice. It looks at no others, unless these are a large share and the bus has no memory to sort them.
 */
void evqi_visit_targets(evq_bus *bus, const evq_target *targets, size_t count, evq_type type,
                        evqi_entry_visitor visitor, void *user);

/* All of them, in no useful order, but faster. The visitor must not change the bus. */
void evqi_visit_unordered(evq_bus *bus, evqi_entry_visitor visitor, void *user);

#endif
