#include "save/load.h"

#include <inttypes.h>

#include "core/batch.h"
#include "save/save.h"

/* ---- Clocks ---- */

/* A clock can jump forward but never go back. So phases that were merged take the earliest of their clocks,
 * and a new phase the earliest of all: whatever time the game gives it next will be accepted. */
static evq_time clock_for(const evqi_load *load, evq_phase today) {
    enum { ITS_OWN, ANOTHER, REMOVED };
    unsigned best = REMOVED;
    evq_time earliest = INT64_MAX;
    for (evq_phase stored = 0; stored < load->reader.schema->phase_count; stored++) {
        const evq_phase phase = load->migration.phases[stored];
        const evq_time clock = load->reader.clocks[stored];
        const unsigned rank = phase == today ? ITS_OWN : phase == EVQ_NO_PHASE ? REMOVED : ANOTHER;
        if (rank > best || (rank == best && clock > earliest)) continue;
        best = rank;
        earliest = clock;
    }
    return earliest;
}

static bool phases_are_unchanged(const evqi_migration *migration) {
    for (evq_phase phase = 0; phase < migration->stored->phase_count; phase++) {
        if (migration->phases[phase] != phase) return false;
    }
    return migration->stored->phase_count == migration->today->phase_count;
}

static evq_status begin(const evqi_load *load, evq_bus *bus, evqi_batch *batch, evq_error *error) {
    evq_time clocks[EVQ_MAX_PHASES] = {0};
    for (evq_phase phase = 0; phase < bus->schema->phase_count; phase++)
        clocks[phase] = clock_for(load, phase);
    /* Going on with a dispatch among other phases could skip some. A new one loses nothing. */
    const evqi_progress progress =
        phases_are_unchanged(&load->migration) ? load->reader.progress : (evqi_progress){0};
    return evqi_batch_begin_replacing(batch, bus, load->reader.serial, clocks, &progress, error);
}

/* ---- Events ---- */

evq_status evqi_load_migrate(evqi_load *load, evqi_entry *entry, const evqi_target_map *map,
                             evq_error *error) {
    evq_status status = evqi_migrate_mapping(&load->migration, &entry->type, &entry->args, map, error);
    if (status != EVQ_OK) return status;
    const evq_type_info *info = &load->migration.today->types[entry->type];
    if (info->is_query)
        return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE, "the event `%s` is now a query", info->name);
    status = evqi_migrate_phase(&load->migration, &entry->phase, error);
    if (status != EVQ_OK) evqi_error_append(error, ", and `%s` is pending in it", info->name);
    return status;
}

evq_status evqi_load_drop(evqi_load *load, const evqi_entry *entry, evq_status status, evq_error *error) {
    evqi_error_append(error, " (handle %" PRIu64 ")", entry->handle);
    if (status != EVQ_ERROR_INCOMPATIBLE || !load->options.drop_unloadable) return status;
    load->info.left_out++;
    if (load->options.on_drop) load->options.on_drop(error, load->options.user);
    return EVQ_OK;
}

static evq_status load_event(evqi_load *load, evqi_batch *batch, evq_error *error) {
    evqi_entry entry;
    evq_status status = evqi_save_next(&load->reader, &entry, error);
    if (status != EVQ_OK) return status;
    status = evqi_load_migrate(load, &entry, NULL, error);
    if (status != EVQ_OK) return evqi_load_drop(load, &entry, status, error);
    load->info.events++;
    return evqi_batch_add(batch, &entry, error);
}

/* ---- The whole ---- */

static evq_status finish_load(evqi_load *load, evq_status status, evq_error *error) {
    const uint8_t *extra;
    status = evqi_save_finish(&load->reader, status, error);
    if (status != EVQ_OK || !load->must_end ||
        evqi_source_take(load->reader.source, 1, &extra, NULL) != EVQ_OK) {
        return status;
    }
    return evqi_error_set(error, EVQ_ERROR_MALFORMED, "more follows the save's %" PRIu64 " bytes",
                          load->reader.size);
}

static evq_status match_schemas(evqi_load *load, evq_bus *bus, evq_error *error) {
    load->info.size = load->reader.size;
    return evqi_migration_init(&load->migration, load->reader.schema, bus->schema, &bus->memory, error);
}

evq_status evqi_load_open(evqi_load *load, evq_bus *bus, evqi_source *source, evq_error *error) {
    const evq_status status = evqi_save_open(&load->reader, source, &bus->memory, bus->schema, error);
    return status == EVQ_OK ? match_schemas(load, bus, error) : status;
}

/* `status` is that of opening. */
static evq_status load_events(evqi_load *load, evq_bus *bus, evq_status status, evq_error *error) {
    evqi_lock(bus);
    evqi_batch batch;
    if (status == EVQ_OK) status = begin(load, bus, &batch, error);
    const bool has_begun = status == EVQ_OK;
    while (status == EVQ_OK && load->reader.events_left) status = load_event(load, &batch, error);
    status = finish_load(load, status, error);
    evqi_unlock(bus);
    if (has_begun) (status == EVQ_OK ? evqi_batch_replace : evqi_batch_abandon)(&batch);
    return status;
}

evq_status evqi_load_run(evqi_load *load, evq_bus *bus, evqi_source *source, evq_error *error) {
    *load = (evqi_load){.options = load->options, .must_end = load->must_end};
    evqi_lock(bus);
    const evq_status status = evqi_load_open(load, bus, source, error);
    evqi_unlock(bus);
    return load_events(load, bus, status, error);
}

evq_status evqi_load_opened(evqi_load *load, evq_bus *bus, evq_error *error) {
    return load_events(load, bus, match_schemas(load, bus, error), error);
}

void evqi_load_close(evqi_load *load) {
    evqi_migration_destroy(&load->migration);
    evqi_save_close(&load->reader);
}

evq_status evqi_load_once(evq_bus *bus, evqi_source source, bool must_end, const evq_load_options *options,
                          evq_save_info *info, evq_error *error) {
    evqi_load load = {.must_end = must_end};
    if (options) load.options = *options;
    const evq_status status = evqi_load_run(&load, bus, &source, error);
    if (status == EVQ_OK && info) *info = load.info;
    evqi_load_close(&load);
    evqi_source_close(&source);
    return status;
}

static evq_status load_and_report(evq_bus *bus, evqi_source source, const evq_load_options *options,
                                  evq_save_info *info) {
    evq_error error;
    const evq_status status = evqi_load_once(bus, source, false, options, info, &error);
    return status == EVQ_OK ? EVQ_OK : evqi_fail(bus, status, "cannot load the save: %s", error.message);
}

evq_status evq_load(evq_bus *bus, const void *data, size_t size, const evq_load_options *options,
                    evq_save_info *info) {
    evqi_clear_info(info);
    const evq_status status = evqi_check_idle(bus, __func__);
    if (status != EVQ_OK) return status;
    if (!data && size) return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_load: the data is NULL");
    return load_and_report(bus, evqi_memory_source(data, size), options, info);
}

evq_status evq_load_stream(evq_bus *bus, evq_input input, const evq_load_options *options,
                           evq_save_info *info) {
    evqi_clear_info(info);
    const evq_status status = evqi_check_idle(bus, __func__);
    if (status != EVQ_OK) return status;
    if (!input.read) return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_load_stream: `read` is NULL");
    return load_and_report(bus, evqi_stream_source(input, &bus->memory), options, info);
}
