/* The schemas on a bus. */
#ifndef EVQI_MODULES_H
#define EVQI_MODULES_H

#include "core/bus.h"

/* Gives a new bus the types of its first schema, and of what that imports. It reports nothing. */
evq_status evqi_modules_init(evq_bus *bus, evq_error *error);

/* A bus has at least one. They are in order of name. */
uint32_t evqi_module_count(const evq_bus *bus);
evq_module evqi_module_at(const evq_bus *bus, uint32_t position);

/* Equal for two schemas only if one's events are the other's, byte for byte and number for number. */
uint64_t evqi_module_identity(const evq_bus *bus, uint32_t position);

#endif
