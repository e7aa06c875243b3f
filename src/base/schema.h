/* Checking a schema's tables before trusting them. */
#ifndef EVQI_SCHEMA_H
#define EVQI_SCHEMA_H

#include <evq/schema.h>
#include <evq/status.h>

/* How many events a chain of inheritance may hold, counting the last. */
#define EVQI_MAX_LINEAGE 16

/* Checks the version, the phases and each type's own entry. Its fields are taken on trust. */
evq_status evqi_schema_check(const evq_schema *schema, evq_error *error);

#endif
