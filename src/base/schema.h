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

/* Where a name first is, or would be, among a schema's `names`. */
uint32_t evqi_name_position(const evq_schema *schema, const char *name);

/* The module with a name, with a NULL schema if there is none. A schema without `modules` is its own only
 * one. */
evq_module evqi_find_module(const evq_schema *schema, const char *name, size_t length);

/* The type with a present or former name in one module's own tables, as the bus numbers it, or EVQ_NO_TYPE.
 */
evq_type evqi_find_in_module(evq_module module, const char *name);

/* Likewise, a schema without `modules` counts as one. */
static inline uint32_t evqi_count_modules(const evq_schema *schema) {
    return schema->module_count ? schema->module_count : 1;
}

static inline evq_module evqi_nth_module(const evq_schema *schema, uint32_t position) {
    return schema->module_count ? schema->modules[position] : (evq_module){schema, 0};
}

/* The module whose types go by their plain names. */
evq_module evqi_first_module(const evq_schema *schema);

/* Whether events of a type can be in a save or a packet. */
static inline bool evqi_type_is_serialized(const evq_type_info *info) {
    return !info->is_abstract && !info->is_local && !info->is_query;
}

/* Whether those of any type can. A module of which this is false leaves no trace in saves and hellos. */
bool evqi_schema_is_serialized(const evq_schema *schema);

/* The phase of `first` that a phase of another schema stands for, or EVQ_NO_PHASE. */
evq_phase evqi_matching_phase(const evq_schema *first, const evq_schema *other, evq_phase phase);

#endif
