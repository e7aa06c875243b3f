#include "save/migration.h"

#include <string.h>

#include "base/error.h"
#include "base/names.h"
#include "base/schema.h"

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

#define UNMATCHED (EVQ_NO_TYPE - 1)

/* Today's types that a stored one could be. Two are enough to tell that its name is ambiguous. */
typedef struct candidates {
    evq_type types[2];
    size_t count;
} candidates;

static void add_candidate(candidates *found, evq_type type) {
    if (type != EVQ_NO_TYPE && found->count < 2) found->types[found->count++] = type;
}

/* By its namespace and name: in that module, or else wherever a @was says that it has moved. */
static void match_full_name(const evq_schema *today, const char *name, size_t namespace_length,
                            candidates *found) {
    const evq_module home = evqi_find_module(today, name, namespace_length);
    if (home.schema) add_candidate(found, evqi_find_in_module(home, name + namespace_length + 1));
    if (found->count) return;
    for (uint32_t at = 0; at < evqi_count_modules(today); at++)
        add_candidate(found, evqi_find_in_module(evqi_nth_module(today, at), name));
}

/* The first schema may have been renamed, or split into modules. A type that the save has under its own name
 * was there all along, so it is not the one that moved. */
static void match_plain_name(const evqi_migration *migration, const char *name, candidates *found) {
    const evq_schema *today = migration->today;
    const evq_module first = evqi_first_module(today);
    char full_name[EVQI_FULL_NAME_SIZE];
    for (uint32_t at = 0; at < evqi_count_modules(today); at++) {
        const evq_module module = evqi_nth_module(today, at);
        const evq_type type = evqi_find_in_module(module, name);
        if (type == EVQ_NO_TYPE) continue;
        evqi_join_names(full_name, module.schema->name, module.schema->types[type - module.first_type].name);
        if (evqi_find_in_module((evq_module){migration->stored, 0}, full_name) != EVQ_NO_TYPE) continue;
        if (module.schema == first.schema) {
            *found = (candidates){{type}, 1};
            return;
        }
        if (evqi_schema_is_serialized(module.schema)) add_candidate(found, type);
    }
}

static candidates match_type(const evqi_migration *migration, const char *name) {
    candidates found = {0};
    const char *dot = strchr(name, '.');
    if (dot) {
        match_full_name(migration->today, name, (size_t)(dot - name), &found);
        return found;
    }
    char full_name[EVQI_FULL_NAME_SIZE];
    if (evqi_join_names(full_name, migration->stored->name, name))
        match_full_name(migration->today, full_name, strlen(migration->stored->name), &found);
    if (!found.count) match_plain_name(migration, name, &found);
    return found;
}

static evq_status refuse_ambiguous(const evqi_migration *migration, const char *name, const candidates *found,
                                   evq_error *error) {
    const bool is_plain = !strchr(name, '.');
    return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE,
                          "the event `%s` could now be `%s` or `%s`: put `@was(%s%s%s)` on the right one",
                          name, evq_type_name(migration->today, found->types[0]),
                          evq_type_name(migration->today, found->types[1]),
                          is_plain ? migration->stored->name : "", is_plain ? "." : "", name);
}

static evq_status refuse_lost(const evqi_migration *migration, const char *name, evq_error *error) {
    const char *dot = strchr(name, '.');
    const char *module = dot ? name : migration->stored->name;
    const size_t length = dot ? (size_t)(dot - name) : strlen(module);
    const bool has_module = evqi_find_module(migration->today, module, length).schema != NULL;
    evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE, "%s", "");
    if (!has_module) evqi_error_append(error, "the bus has no module `%.*s`, and ", (int)length, module);
    evqi_error_append(error, "the event `%s` %s", name,
                      dot && !has_module ? "needs it" : "is no longer in the schema");
    return EVQ_ERROR_INCOMPATIBLE;
}

static evq_type *types_in(const evqi_migration *migration) {
    return (evq_type *)(void *)migration->types.data;
}

/* ---- Migrating ---- */

evq_status evqi_migration_init(evqi_migration *migration, const evq_schema *stored, const evq_schema *today,
                               evqi_memory *memory, evq_error *error) {
    *migration = (evqi_migration){stored, today, .types = {.memory = memory}, .args = {.memory = memory}};
    match_phases(migration);
    if (stored == today) return EVQ_OK;
    const evq_status status =
        evqi_buffer_reserve(&migration->types, (uint64_t)stored->type_count * sizeof(evq_type), 0, error);
    for (evq_type type = 0; status == EVQ_OK && type < stored->type_count; type++)
        types_in(migration)[type] = UNMATCHED;
    return status;
}

void evqi_migration_destroy(evqi_migration *migration) {
    evqi_buffer_release(&migration->types);
    evqi_buffer_release(&migration->args);
}

evq_status evqi_migrate_type(const evqi_migration *migration, evq_type *type, evq_error *error) {
    if (migration->stored == migration->today) return EVQ_OK;
    const char *name = migration->stored->types[*type].name;
    evq_type *known = &types_in(migration)[*type];
    if (*known == UNMATCHED) {
        const candidates found = match_type(migration, name);
        if (found.count > 1) return refuse_ambiguous(migration, name, &found, error);
        *known = found.count ? found.types[0] : EVQ_NO_TYPE;
    }
    if (*known == EVQ_NO_TYPE) return refuse_lost(migration, name, error);
    *type = *known;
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

evq_status evqi_migrate_mapping(evqi_migration *migration, evq_type *type, const void **args,
                                const evqi_target_map *map, evq_error *error) {
    evq_type found = *type;
    evq_status status = evqi_migrate_type(migration, &found, error);
    if (status != EVQ_OK) return status;
    const evq_type_info *info = &migration->today->types[found];
    if (info->is_abstract)
        return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE, "the event `%s` is now abstract", info->name);
    if (migration->stored == migration->today && !map) return EVQ_OK;
    status = evqi_convert_args(&migration->stored->types[*type], *args, info, map, &migration->args, error);
    if (status != EVQ_OK) return status;
    *type = found;
    *args = evqi_buffer_room(&migration->args).data;
    return EVQ_OK;
}

evq_status evqi_migrate_event(evqi_migration *migration, evq_type *type, const void **args,
                              evq_error *error) {
    return evqi_migrate_mapping(migration, type, args, NULL, error);
}
