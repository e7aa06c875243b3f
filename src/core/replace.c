#include "core/replace.h"

#include <inttypes.h>

#include "base/args.h"
#include "core/runaway.h"

static bool is_possible(const evqi_progress *progress, const evq_schema *schema, uint64_t serial) {
    if (!progress->is_open) return true;
    return progress->phase < schema->phase_count &&
           (progress->phases == EVQ_ALL_PHASES || progress->phases == progress->phase) &&
           progress->first_new <= serial;
}

evq_status evqi_replace_begin(evqi_replacement *replacement, evq_bus *bus, uint64_t serial,
                              const evq_time *clocks, const evqi_progress *progress, evq_error *error) {
    /* Half the range is left, so that handles cannot wrap around afterwards. */
    if (!serial || serial > INT64_MAX || !is_possible(progress, bus->schema, serial)) {
        return evqi_error_set(error, EVQ_ERROR_MALFORMED,
                              "the next handle or the unfinished dispatch is impossible");
    }
    for (evq_phase phase = 0; phase < bus->schema->phase_count; phase++) {
        if (clocks[phase] == INT64_MIN)
            return evqi_error_set(error, EVQ_ERROR_TIME, "a clock reads INT64_MIN");
    }
    evqi_queue_finish_current(&bus->queue);
    if (bus->memory.cap != SIZE_MAX) evqi_release_spare_memory(bus);
    *replacement =
        (evqi_replacement){.bus = bus, .old = bus->queue, .is_in_place = !evqi_queue_pending(&bus->queue)};
    if (replacement->is_in_place) {
        for (evq_phase i = 0; i < bus->schema->phase_count; i++)
            replacement->old_clocks[i] = bus->queue.phases[i].clock;
        evqi_queue_reset(&bus->queue, clocks);
    } else if (!evqi_queue_init(&bus->queue, bus->schema, &bus->memory, clocks, 0)) {
        evqi_replace_abandon(replacement);
        return evqi_error_set(error, EVQ_ERROR_MEMORY, "no memory for a second queue beside the one in use");
    }
    bus->queue.head.serial = serial;
    if (progress->is_open) bus->queue.progress = *progress;
    return EVQ_OK;
}

/* What is wrong with an entry, or NULL. */
static const char *entry_fault(evqi_queue *queue, const evqi_entry *entry) {
    if (queue->schema->types[entry->type].is_abstract) return "its type is abstract";
    if (entry->phase >= queue->schema->phase_count) return "its phase does not exist";
    if (!entry->handle || entry->handle > entry->order || entry->order >= queue->head.serial)
        return "its handle is impossible";
    if (evqi_queue_find(queue, entry->handle)) return "another event has its handle";
    if (entry->period < 0 || (entry->is_skipping && !entry->period)) return "its period must be above 0";
    switch (entry->state) {
    case EVQI_TIMED:
        return entry->time < queue->phases[entry->phase].clock ? "it is due before its clock" : NULL;
    case EVQI_PAUSED: return entry->time < 0 ? "its time left is below 0" : NULL;
    case EVQI_HELD:
    case EVQI_PAUSED_HELD: return entry->time ? "it has a time, and waits for the next frame" : NULL;
    default: return "its state is unknown";
    }
}

/* An event takes less room in a lane, so what came from one must go back, or a full bus's save might not fit.
 */
static bool may_use_lane(evqi_replacement *replacement, const evqi_entry *entry) {
    const bool is_due = entry->time == replacement->bus->queue.phases[entry->phase].clock;
    if (!is_due || entry->state != EVQI_TIMED || entry->handle != entry->order ||
        entry->phase < replacement->last_phase)
        return false;
    if (entry->phase == replacement->last_phase && entry->handle < replacement->last_handle) return false;
    replacement->last_phase = entry->phase;
    replacement->last_handle = entry->handle;
    return true;
}

evq_status evqi_replace_add(evqi_replacement *replacement, const evqi_entry *entry, evq_error *error) {
    evqi_queue *queue = &replacement->bus->queue;
    const evq_type_info *info = &queue->schema->types[entry->type];
    const char *fault = entry_fault(queue, entry);
    if (fault)
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "%s (handle %" PRIu64 "): %s", info->name,
                              entry->handle, fault);
    size_t args_size;
    const evq_status status = evqi_args_measure(&info->args, entry->args, &args_size, error);
    if (status != EVQ_OK || evqi_queue_add(queue, entry, args_size, may_use_lane(replacement, entry)))
        return status;
    return evqi_error_set(error, EVQ_ERROR_MEMORY,
                          "no memory for %s after %zu events, beside the %zu that are pending now",
                          info->name, evqi_queue_pending(queue), evqi_queue_pending(&replacement->old));
}

void evqi_note_replacement(evq_bus *bus, size_t old_pending, size_t old_peak_pending) {
    evqi_queue *queue = &bus->queue;
    bus->posted_bias += (uint64_t)old_pending - evqi_queue_pending(queue);
    evqi_queue_set_peak(queue, old_peak_pending);
    bus->census.serial = 0;
    evqi_runaway_watch(bus, false);
    evqi_review_shortcuts(bus);
    if (bus->observers) evqi_observe_call(bus, (evqi_call){.kind = EVQI_CALL_REPLACE});
}

void evqi_replace_commit(evqi_replacement *replacement) {
    if (!replacement->is_in_place) evqi_queue_destroy(&replacement->old);
    evqi_note_replacement(replacement->bus, evqi_queue_pending(&replacement->old),
                          replacement->old.head.peak_pending);
}

void evqi_replace_abandon(evqi_replacement *replacement) {
    evqi_queue *queue = &replacement->bus->queue;
    if (replacement->is_in_place) {
        evqi_queue_reset(queue, replacement->old_clocks);
        queue->head.serial = replacement->old.head.serial;
        evqi_queue_set_peak(queue, replacement->old.head.peak_pending);
        queue->progress = replacement->old.progress;
    } else {
        evqi_queue_destroy(queue);
        *queue = replacement->old;
    }
}
