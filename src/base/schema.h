/* Checking a schema's tables before trusting them, and finding things in them. */
#ifndef EVQI_SCHEMA_H
#define EVQI_SCHEMA_H

#include <evq/schema.h>
#include <evq/status.h>

/* How many events a chain of inheritance may hold, counting the last. */
#define EVQI_MAX_LINEAGE 16

/* Checks the version, the phases and each type's own entry. Its fields are taken on trust. */
evq_status evqi_schema_check(const evq_schema *schema, evq_error *error);

/* The number of a type in a schema's own table, or EVQ_NO_TYPE if it is elsewhere. */
evq_type evqi_type_position(const evq_schema *schema, const evq_type_info *info);

/* Where the module with a name of `length` bytes is, or would be, among a schema's `modules`. */
uint32_t evqi_module_position(const evq_schema *schema, const char *name, size_t length);

/* That module, with a NULL schema if there is none. A schema without `modules` is its own only one. */
evq_module evqi_find_module(const evq_schema *schema, const char *name, size_t length);

/* The phase of `first` that a phase of another schema stands for, or EVQ_NO_PHASE. */
evq_phase evqi_matching_phase(const evq_schema *first, const evq_schema *other, evq_phase phase);

#endif
