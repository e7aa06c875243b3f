#include "core/batch.h"

#include <inttypes.h>

#include "core/runaway.h"
#include "core/schedule.h"

static bool is_possible(const evqi_progress *progress, const evq_bus *bus, uint64_t serial) {
    if (!progress->is_open) return true;
    return progress->phase < bus->queue.phase_count &&
           (progress->phases == EVQ_ALL_PHASES || progress->phases == progress->phase) &&
           progress->first_new <= serial;
}

void evqi_batch_begin_posting(evqi_batch *batch, evq_bus *bus) {
    *batch = (evqi_batch){.bus = bus};
    evqi_list_init(&batch->records);
    evqi_index_init(&batch->handles);
    for (evq_phase phase = 0; phase < bus->queue.phase_count; phase++)
        batch->clocks[phase] = bus->phases[phase].clock;
}

evq_status evqi_batch_begin_replacing(evqi_batch *batch, evq_bus *bus, uint64_t serial,
                                      const evq_time *clocks, const evqi_progress *progress,
                                      evq_error *error) {
    /* Half the range is left, so that handles cannot wrap around afterwards. */
    if (!serial || serial > INT64_MAX || !is_possible(progress, bus, serial))
        return evqi_error_set(error, EVQ_ERROR_MALFORMED,
                              "the next handle or the unfinished dispatch is impossible");
    evqi_batch_begin_posting(batch, bus);
    for (evq_phase phase = 0; phase < bus->queue.phase_count; phase++) {
        if (clocks[phase] == INT64_MIN)
            return evqi_error_set(error, EVQ_ERROR_TIME, "a clock reads INT64_MIN");
        batch->clocks[phase] = clocks[phase];
    }
    batch->replaces = true;
    batch->serial = serial;
    if (progress->is_open) batch->progress = *progress;
    evqi_queue_finish_current(&bus->queue);
    return EVQ_OK;
}

/* What is wrong with an entry, or NULL. */
static const char *entry_fault(const evqi_batch *batch, const evqi_entry *entry) {
    const evq_type_info *info = evqi_info_of(batch->bus, entry->type);
    if (info->is_abstract || info->is_query) return info->is_query ? "it is a query" : "its type is abstract";
    if (entry->phase >= batch->bus->queue.phase_count) return "its phase does not exist";
    if (batch->replaces && (!entry->handle || entry->handle > entry->order || entry->order >= batch->serial))
        return "its handle is impossible";
    if (batch->replaces && evqi_index_find(&batch->handles, entry->handle))
        return "another event has its handle";
    if (entry->period < 0 || (entry->is_skipping && !entry->period)) return "its period must be above 0";
    const evq_time clock = batch->clocks[entry->phase];
    switch (entry->state) {
    case EVQI_TIMED: return entry->time < clock ? "it is due before its clock" : NULL;
    case EVQI_PAUSED:
        if (entry->time < 0) return "its time left is below 0";
        return !batch->replaces && clock > INT64_MAX - entry->time ? "its time left overflows" : NULL;
    default: return entry->time ? "it has a time, and waits for the next frame" : NULL;
    }
}

evq_status evqi_batch_add(evqi_batch *batch, const evqi_entry *entry, evq_error *error) {
    evq_bus *bus = batch->bus;
    const evq_type_info *info = evqi_info_of(bus, entry->type);
    const char *fault = entry_fault(batch, entry);
    if (fault)
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "%s (handle %" PRIu64 "): %s", info->name,
                              entry->handle, fault);
    size_t args_size;
    const evq_status status = evqi_args_measure(&info->args, entry->args, &args_size, error);
    if (status != EVQ_OK) return status;
    const evqi_type *type = &bus->types.slots[entry->type];
    evqi_record *record =
        evqi_pool_take(&bus->queue.pool, evqi_queue_record_size(type, evqi_entry_needs_tail(entry),
                                                                args_size - info->args.size));
    if (!record) {
        return evqi_error_set(error, EVQ_ERROR_MEMORY,
                              "no memory for %s after %zu events, beside the %zu that are pending now",
                              info->name, batch->count, bus->queue.pending);
    }
    evqi_queue_fill(record, type, entry);
    evqi_args_copy(&info->args, entry->args, evqi_record_args(record));
    evqi_list_append(&batch->records, record);
    record->place = EVQI_GONE;
    batch->count++;
    if (batch->replaces) {
        evqi_index_reserve(&batch->handles, &bus->heap, batch->count);
        evqi_index_add_handle(&batch->handles, record);
    }
    return EVQ_OK;
}

void evqi_note_replacement(evq_bus *bus, const evqi_progress *progress) {
    bus->kept = *progress;
    bus->census.serial = 0;
    evqi_runaway_watch(bus, false);
    if (bus->observers) evqi_observe_call(bus, &(evqi_call){.kind = EVQI_CALL_REPLACE});
}

void evqi_batch_replace(evqi_batch *batch) {
    evq_bus *bus = batch->bus;
    evqi_index_destroy(&batch->handles, &bus->heap);
    evqi_queue_reset(&bus->queue, batch->serial, batch->clocks);
    evqi_queue_review(&bus->queue, batch->count);
    for (evqi_record *record = batch->records.first, *next; record; record = next) {
        next = record->next;
        evqi_queue_insert(&bus->queue, record);
    }
    evqi_note_replacement(bus, &batch->progress);
}

/* Takes `count` records, at least one, from the front of a chain, and returns them in order. */
static evqi_record *take_in_order(evqi_record **chain, size_t count) {
    evqi_record *first = *chain;
    if (count == 1) {
        *chain = first->next;
        first->next = NULL;
        return first;
    }
    evqi_record *a = take_in_order(chain, count / 2), *b = take_in_order(chain, count - count / 2);
    evqi_record **end = &first;
    while (a && b) {
        evqi_record **earlier = b->order < a->order ? &b : &a;
        *end = *earlier;
        end = &(*earlier)->next;
        *earlier = *end;
    }
    *end = a ? a : b;
    return first;
}

void evqi_batch_post(evqi_batch *batch, void (*on_posted)(evq_handle old, evq_handle now, void *user),
                     void *user) {
    evq_bus *bus = batch->bus;
    const evq_site site = bus->port.head.site;
    if (!batch->count) return;
    evqi_lock(bus);
    for (evqi_record *record = take_in_order(&batch->records.first, batch->count), *next; record;
         record = next) {
        next = record->next;
        const evqi_entry entry = evqi_queue_entry(&bus->queue, record);
        const evq_time clock = bus->phases[entry.phase].clock;
        const evq_handle handle = {record->handle = record->order = bus->queue.serial};
        if (entry.state == EVQI_PAUSED) record->time += clock;
        record->flags &= (uint8_t)~EVQI_IS_PAUSED;
        bus->posted++;
        evqi_queue_post(&bus->queue, record);
        if (evqi_is_observed(bus)) {
            evq_when when = evqi_when_of(&entry, evqi_entry_time_left(&entry, clock));
            when = evq_with_sender(evq_with_phase(evq_with_priority(when, entry.priority), entry.phase),
                                   entry.sender);
            bus->port.head.site = site;
            evqi_observe_post(bus, record, &when);
        }
        if (evqi_entry_is_paused(&entry)) evq_pause(bus, handle);
        if (on_posted) on_posted((evq_handle){entry.handle}, handle, user);
    }
    evqi_unlock(bus);
}

void evqi_batch_abandon(evqi_batch *batch) {
    evqi_index_destroy(&batch->handles, &batch->bus->heap);
    for (evqi_record *record = batch->records.first, *next; record; record = next) {
        next = record->next;
        evqi_pool_give(&batch->bus->queue.pool, record);
    }
}
