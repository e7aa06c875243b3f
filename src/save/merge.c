/* Adding a save's events to those that are pending. Observers see them as posts, so a merge records and
 * replays. */
#include <inttypes.h>

#include "core/batch.h"
#include "save/load.h"
#include "save/save.h"

typedef struct merging {
    evq_bus *bus;
    evq_merge_options options;
    evqi_load load;
    evqi_batch batch;
} merging;

/* Moves an entry from the save's clock to the bus's. */
static evq_status keep_time_left(const evq_bus *bus, evqi_entry *entry, evq_time saved_clock,
                                 evq_error *error) {
    const char *name = evqi_info_of(bus, entry->type)->name;
    if (entry->time < (entry->state == EVQI_TIMED ? saved_clock : 0))
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "%s is due before its clock", name);
    if (entry->state != EVQI_TIMED) return EVQ_OK;
    const uint64_t left = (uint64_t)entry->time - (uint64_t)saved_clock;
    const evq_time clock = evqi_clock(bus, entry->phase);
    if (left > INT64_MAX || clock > INT64_MAX - (evq_time)left) {
        return evqi_error_set(error, EVQ_ERROR_TIME,
                              "%s has %" PRIu64 " ticks left, which overflows a clock at %" PRId64, name,
                              left, clock);
    }
    entry->time = clock + (evq_time)left;
    return EVQ_OK;
}

/* The arguments are made again from `stored`, so that a default is never taken for a saved id. */
static evq_status map_ids(merging *m, evqi_entry stored, evqi_entry *entry, evq_error *error) {
    const evqi_target_map map = {m->options.map, m->options.user};
    if (stored.target != EVQ_ALL && (entry->target = map.function(stored.target, map.user)) == EVQ_ALL) {
        return evqi_error_set(error, EVQ_ERROR_VALUE, "the target of %s, %" PRIu64 ", is mapped to EVQ_ALL",
                              evqi_info_of(m->bus, entry->type)->name, stored.target);
    }
    if (stored.sender != EVQ_NO_SENDER) entry->sender = map.function(stored.sender, map.user);
    const evq_status status = evqi_load_migrate(&m->load, &stored, &map, error);
    entry->args = stored.args;
    return status;
}

static bool is_wanted(const merging *m, const evqi_entry *entry) {
    if (!m->options.filter) return true;
    const evq_pending pending = evqi_pending_view(m->bus, entry);
    return m->options.filter(&pending, m->options.user);
}

static evq_status merge_event(merging *m, evq_error *error) {
    evqi_entry stored;
    evq_status status = evqi_save_next(&m->load.reader, &stored, error);
    if (status != EVQ_OK) return status;
    evqi_entry entry = stored;
    status = evqi_load_migrate(&m->load, &entry, NULL, error);
    if (status == EVQ_OK) status = keep_time_left(m->bus, &entry, m->load.reader.clocks[stored.phase], error);
    if (status != EVQ_OK) return evqi_load_drop(&m->load, &stored, status, error);
    if (!is_wanted(m, &entry)) {
        m->load.info.left_out++;
        return EVQ_OK;
    }
    if (m->options.map) status = map_ids(m, stored, &entry, error);
    if (status != EVQ_OK) return evqi_load_drop(&m->load, &stored, status, error);
    m->load.info.events++;
    return evqi_batch_add(&m->batch, &entry, error);
}

static evq_status merge_and_report(evq_bus *bus, evqi_source source, const evq_merge_options *options,
                                   evq_save_info *info) {
    merging m = {.bus = bus};
    if (options) m.options = *options;
    m.load.options = (evq_load_options){
        .drop_unloadable = m.options.drop_unloadable, .on_drop = m.options.on_drop, .user = m.options.user};
    evq_error error;
    evqi_lock(bus);
    evqi_batch_begin_posting(&m.batch, bus);
    evq_status status = evqi_load_open(&m.load, bus, &source, &error);
    while (status == EVQ_OK && m.load.reader.events_left) status = merge_event(&m, &error);
    status = evqi_save_finish(&m.load.reader, status, &error);
    evqi_load_close(&m.load);
    evqi_source_close(&source);
    evqi_unlock(bus);
    if (status != EVQ_OK) {
        evqi_batch_abandon(&m.batch);
        return evqi_fail(bus, status, "cannot merge the save: %s", error.message);
    }
    evqi_batch_post(&m.batch, m.options.on_merged, m.options.user);
    if (info) *info = m.load.info;
    return EVQ_OK;
}

evq_status evq_merge(evq_bus *bus, const void *data, size_t size, const evq_merge_options *options,
                     evq_save_info *info) {
    evqi_clear_info(info);
    if (!evqi_check_bus(bus, __func__)) return EVQ_ERROR_ARGUMENT;
    if (!data && size) return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_merge: the data is NULL");
    return merge_and_report(bus, evqi_memory_source(data, size), options, info);
}

evq_status evq_merge_stream(evq_bus *bus, evq_input input, const evq_merge_options *options,
                            evq_save_info *info) {
    evqi_clear_info(info);
    if (!evqi_check_bus(bus, __func__)) return EVQ_ERROR_ARGUMENT;
    if (!input.read) return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_merge_stream: `read` is NULL");
    return merge_and_report(bus, evqi_stream_source(input, &bus->memory), options, info);
}
