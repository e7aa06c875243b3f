#include "base/schema.h"

#include <string.h>

#include "base/args.h"
#include "base/error.h"
#include "base/fields.h"

const char *evq_type_name(const evq_schema *schema, evq_type type) {
    return schema && type < schema->type_count ? schema->types[type].name : "?";
}

evq_type evq_find_type(const evq_schema *schema, const char *name) {
    evq_type renamed = EVQ_NO_TYPE;
    for (evq_type type = 0; schema && name && type < schema->type_count; type++) {
        if (strcmp(schema->types[type].name, name) == 0) return type;
        if (evqi_was_named(schema->types[type].former_names, name)) renamed = type;
    }
    return renamed;
}

evq_phase evq_find_phase(const evq_schema *schema, const char *name) {
    evq_phase renamed = EVQ_NO_PHASE;
    for (evq_phase phase = 0; schema && name && phase < schema->phase_count; phase++) {
        if (strcmp(schema->phases[phase].name, name) == 0) return phase;
        if (evqi_was_named(schema->phases[phase].former_names, name)) renamed = phase;
    }
    return renamed;
}

bool evq_type_is(const evq_schema *schema, evq_type type, evq_type ancestor) {
    if (!schema || type >= schema->type_count || ancestor >= schema->type_count) return false;
    for (const evq_type_info *info = &schema->types[type]; info; info = info->base) {
        if (info == &schema->types[ancestor]) return true;
    }
    return false;
}

/* What is wrong with a type, or NULL. */
static const char *type_fault(const evq_schema *schema, const evq_type_info *info) {
    const uint32_t alignment = info->args.alignment;
    if (!info->name) return "has no name";
    if (info->phase >= schema->phase_count) return "is in a phase that does not exist";
    if (!info->args.size || info->args.size > EVQI_MAX_ARGS_SIZE) return "has an impossible size";
    if (!alignment || alignment & (alignment - 1)) return "has an alignment that is not a power of two";
    if (alignment > _Alignof(evqi_max_align)) return "needs more alignment than malloc gives";
    for (int lineage = 1; info->base; info = info->base) {
        const uintptr_t position = ((uintptr_t)info->base - (uintptr_t)schema->types) / sizeof *info;
        if (position >= schema->type_count) return "derives from a type outside the schema";
        if (++lineage > EVQI_MAX_LINEAGE) return "has too many ancestors";
    }
    return NULL;
}

evq_status evqi_schema_check(const evq_schema *schema, evq_error *error) {
    if (!schema) return evqi_error_set(error, EVQ_ERROR_SCHEMA, "the schema is NULL");
    if (schema->abi_version != EVQ_ABI_VERSION) {
        return evqi_error_set(error, EVQ_ERROR_SCHEMA,
                              "the schema is for ABI version %lu and this library has %d: run evqc again",
                              (unsigned long)schema->abi_version, EVQ_ABI_VERSION);
    }
    if (!schema->name || (schema->type_count && !schema->types)) {
        return evqi_error_set(error, EVQ_ERROR_SCHEMA, "the schema lacks its name or its types");
    }
    if (!schema->phases || !schema->phase_count || schema->phase_count > EVQ_MAX_PHASES) {
        return evqi_error_set(error, EVQ_ERROR_SCHEMA, "schema `%s` must have 1 to %d phases", schema->name,
                              EVQ_MAX_PHASES);
    }
    for (evq_type type = 0; type < schema->type_count; type++) {
        const evq_type_info *info = &schema->types[type];
        const char *fault = type_fault(schema, info);
        if (!fault) continue;
        return evqi_error_set(error, EVQ_ERROR_SCHEMA, "type %lu (%s) of schema `%s` %s", (unsigned long)type,
                              info->name ? info->name : "?", schema->name, fault);
    }
    return EVQ_OK;
}
