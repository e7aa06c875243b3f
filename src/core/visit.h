/* Going through every pending event. */
#ifndef EVQI_VISIT_H
#define EVQI_VISIT_H

#include "core/bus.h"

/* Returns false to stop. */
typedef bool (*evqi_entry_visitor)(const evqi_entry *entry, void *user);

/* In evq_visit_pending's order, which depends only on the entries and the clocks. It cannot fail. */
void evqi_visit_in_order(evq_bus *bus, evqi_entry_visitor visitor, void *user);

/* In no useful order, but faster. The visitor must not change the bus. */
void evqi_visit_unordered(evq_bus *bus, evqi_entry_visitor visitor, void *user);

#endif
