#include "base/schema.h"

#include <string.h>

#include "base/args.h"
#include "base/error.h"
#include "base/fields.h"

const char *evq_type_name(const evq_schema *schema, evq_type type) {
    return schema && type < schema->type_count ? schema->types[type].name : "?";
}

/* Orders a name against `length` bytes of text, as strcmp would. */
static int compare_name(const char *name, const char *text, size_t length) {
    const int order = strncmp(name, text, length);
    return order ? order : name[length] != 0;
}

uint32_t evqi_module_position(const evq_schema *schema, const char *name, size_t length) {
    uint32_t low = 0;
    for (uint32_t high = schema->module_count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (compare_name(schema->modules[middle].schema->name, name, length) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

evq_module evqi_find_module(const evq_schema *schema, const char *name, size_t length) {
    evq_module module = {schema, 0};
    if (schema->module_count) {
        const uint32_t at = evqi_module_position(schema, name, length);
        module = schema->modules[at < schema->module_count ? at : 0];
    }
    return module.schema->name && !compare_name(module.schema->name, name, length) ? module
                                                                                   : (evq_module){NULL, 0};
}

evq_module evqi_first_module(const evq_schema *schema) {
    if (!schema->module_count) return (evq_module){schema, 0};
    return schema->modules[evqi_module_position(schema, schema->name, strlen(schema->name))];
}

bool evqi_schema_is_serialized(const evq_schema *schema) {
    for (evq_type type = 0; type < schema->type_count; type++) {
        if (evqi_type_is_serialized(&schema->types[type])) return true;
    }
    return false;
}

uint32_t evqi_name_position(const evq_schema *schema, const char *name) {
    uint32_t low = 0;
    for (uint32_t high = schema->name_count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (strcmp(schema->names[middle].name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static evq_type find_in_index(evq_module module, const char *name) {
    const evq_schema *schema = module.schema;
    const uint32_t at = evqi_name_position(schema, name);
    if (at == schema->name_count || strcmp(schema->names[at].name, name) != 0) return EVQ_NO_TYPE;
    return schema->names[at].type < schema->type_count ? module.first_type + schema->names[at].type
                                                       : EVQ_NO_TYPE;
}

evq_type evqi_find_in_module(evq_module module, const char *name) {
    const evq_schema *schema = module.schema;
    if (schema->name_count && schema->named_types == schema->types) return find_in_index(module, name);
    evq_type renamed = EVQ_NO_TYPE;
    for (evq_type type = 0; type < schema->type_count; type++) {
        if (strcmp(schema->types[type].name, name) == 0) return module.first_type + type;
        if (evqi_was_named(schema->types[type].former_names, name)) renamed = module.first_type + type;
    }
    return renamed;
}

evq_type evq_find_type(const evq_schema *schema, const char *name) {
    if (!schema || !name) return EVQ_NO_TYPE;
    const char *dot = strchr(name, '.');
    const evq_module named =
        dot ? evqi_find_module(schema, name, (size_t)(dot - name)) : (evq_module){NULL, 0};
    evq_type type = named.schema ? evqi_find_in_module(named, dot + 1) : EVQ_NO_TYPE;
    if (type != EVQ_NO_TYPE) return type;
    if (!dot || !schema->module_count) return evqi_find_in_module(evqi_first_module(schema), name);
    /* A type that has moved to another module has its whole former name there, and a bus indexes those. */
    if (schema->named_types == schema->types) return find_in_index((evq_module){schema, 0}, name);
    for (uint32_t at = 0; at < schema->module_count && type == EVQ_NO_TYPE; at++)
        type = evqi_find_in_module(schema->modules[at], name);
    return type;
}

evq_type evqi_type_position(const evq_schema *schema, const evq_type_info *info) {
    const uintptr_t position = ((uintptr_t)info - (uintptr_t)schema->types) / sizeof *info;
    return position < schema->type_count ? (evq_type)position : EVQ_NO_TYPE;
}

evq_phase evqi_matching_phase(const evq_schema *first, const evq_schema *other, evq_phase phase) {
    if (phase >= other->phase_count) return EVQ_NO_PHASE;
    if (other->phases == first->phases) return phase;
    const char *name = other->phases[phase].name;
    const evq_phase namesake = evq_find_phase(first, name);
    /* A schema that declares no phases has named none. */
    return namesake == EVQ_NO_PHASE && other->phase_count == 1 && name && !strcmp(name, "main") ? 0
                                                                                                : namesake;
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
    if (alignment > EVQ_MAX_ALIGNMENT) return "needs more alignment than 64 bytes";
    for (int lineage = 1; info->base; info = info->base) {
        const bool is_imported = info->base->name && strchr(info->base->name, '.');
        if (!is_imported && evqi_type_position(schema, info->base) == EVQ_NO_TYPE)
            return "derives from a type outside the schema";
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
    if (schema->import_count && !schema->imports)
        return evqi_error_set(error, EVQ_ERROR_SCHEMA, "schema `%s` lacks its imports", schema->name);
    if (schema->module_count) {
        return evqi_error_set(
            error, EVQ_ERROR_SCHEMA,
            "this `%s` is a bus's view of several schemas: give each of its `modules` in turn", schema->name);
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
