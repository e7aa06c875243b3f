#include "save/migration.h"

#include <string.h>

#include "base/crc.h"
#include "base/error.h"
#include "base/fields.h"
#include "save/convert.h"

/* ---- Phases ---- */

static void match_phases(evqi_migration *migration) {
    const evq_schema *stored = migration->stored;
    for (evq_phase phase = 0; phase < stored->phase_count; phase++) {
        migration->phases[phase] =
            stored == migration->today ? phase : evq_find_phase(migration->today, stored->phases[phase].name);
    }
    const bool had_no_phases = stored->phase_count == 1 && strcmp(stored->phases[0].name, "main") == 0;
    if (had_no_phases && migration->phases[0] == EVQ_NO_PHASE) migration->phases[0] = 0;
}

/* ---- Types ---- */

/* A hash table of today's types under each of their names, so that matching takes linear time. */
typedef struct name_index {
    const evq_schema *schema;
    evq_type *slots;
    size_t size;
} name_index;

static size_t first_slot(const name_index *index, const char *name) {
    return evqi_crc(0, name, strlen(name)) % index->size;
}

static size_t count_names(const evq_schema *schema) {
    size_t count = schema->type_count;
    for (evq_type type = 0; type < schema->type_count; type++) {
        for (const char *const *name = schema->types[type].former_names; name && *name; name++) count++;
    }
    return count;
}

static void add_name(const name_index *index, const char *name, evq_type type) {
    size_t at = first_slot(index, name);
    while (index->slots[at] != EVQ_NO_TYPE) at = (at + 1) % index->size;
    index->slots[at] = type;
}

static void add_names(const name_index *index) {
    for (size_t at = 0; at < index->size; at++) index->slots[at] = EVQ_NO_TYPE;
    for (evq_type type = 0; type < index->schema->type_count; type++) {
        const evq_type_info *info = &index->schema->types[type];
        add_name(index, info->name, type);
        for (const char *const *name = info->former_names; name && *name; name++)
            add_name(index, *name, type);
    }
}

static evq_type find_type(const name_index *index, const char *name) {
    evq_type renamed = EVQ_NO_TYPE;
    for (size_t at = first_slot(index, name); index->slots[at] != EVQ_NO_TYPE; at = (at + 1) % index->size) {
        const evq_type_info *info = &index->schema->types[index->slots[at]];
        if (strcmp(info->name, name) == 0) return index->slots[at];
        if (evqi_was_named(info->former_names, name)) renamed = index->slots[at];
    }
    return renamed;
}

static evq_type *types_in(const evqi_buffer *buffer) {
    return (evq_type *)(void *)buffer->data;
}

static evq_status match_types(evqi_migration *migration, evq_error *error) {
    const evq_schema *stored = migration->stored;
    name_index index = {migration->today, NULL, 2 * count_names(migration->today) + 1};
    evqi_buffer slots = {.memory = migration->types.memory};
    evq_status status =
        evqi_buffer_reserve(&migration->types, (uint64_t)stored->type_count * sizeof(evq_type), 0, error);
    if (status == EVQ_OK)
        status = evqi_buffer_reserve(&slots, (uint64_t)index.size * sizeof(evq_type), 0, error);
    if (status != EVQ_OK) return status;
    index.slots = types_in(&slots);
    add_names(&index);
    for (evq_type type = 0; type < stored->type_count; type++) {
        types_in(&migration->types)[type] = find_type(&index, stored->types[type].name);
    }
    evqi_buffer_release(&slots);
    return EVQ_OK;
}

/* ---- Migrating ---- */

evq_status evqi_migration_init(evqi_migration *migration, const evq_schema *stored, const evq_schema *today,
                               evqi_memory *memory, evq_error *error) {
    *migration = (evqi_migration){stored, today, .types = {.memory = memory}, .args = {.memory = memory}};
    match_phases(migration);
    return stored == today ? EVQ_OK : match_types(migration, error);
}

void evqi_migration_destroy(evqi_migration *migration) {
    evqi_buffer_release(&migration->types);
    evqi_buffer_release(&migration->args);
}

evq_status evqi_migrate_type(const evqi_migration *migration, evq_type *type, evq_error *error) {
    const evq_type found = migration->stored == migration->today ? *type : types_in(&migration->types)[*type];
    if (found == EVQ_NO_TYPE) {
        return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE, "the event `%s` is no longer in the schema",
                              migration->stored->types[*type].name);
    }
    *type = found;
    return EVQ_OK;
}

evq_status evqi_migrate_phase(const evqi_migration *migration, evq_phase *phase, evq_error *error) {
    if (migration->phases[*phase] == EVQ_NO_PHASE) {
        return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE, "the phase `%s` is no longer in the schema",
                              migration->stored->phases[*phase].name);
    }
    *phase = migration->phases[*phase];
    return EVQ_OK;
}

evq_status evqi_migrate_event(evqi_migration *migration, evq_type *type, const void **args,
                              evq_error *error) {
    evq_type found = *type;
    evq_status status = evqi_migrate_type(migration, &found, error);
    if (status != EVQ_OK) return status;
    const evq_type_info *info = &migration->today->types[found];
    if (info->is_abstract)
        return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE, "the event `%s` is now abstract", info->name);
    if (migration->stored == migration->today) return EVQ_OK;
    status = evqi_convert_args(&migration->stored->types[*type], *args, info, &migration->args, error);
    if (status != EVQ_OK) return status;
    *type = found;
    *args = migration->args.data;
    return EVQ_OK;
}
