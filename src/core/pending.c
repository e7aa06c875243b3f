/* Asking about pending events, and moving them in time. */
#include "core/runaway.h"
#include "core/schedule.h"
#include "core/visit.h"

EVQ_ALWAYS_INLINE evq_status find_pending(evq_bus *bus, evq_handle handle, const char *function,
                                          evqi_record **record, evqi_entry *entry) {
    if (!evqi_check_bus(bus, function)) return EVQ_ERROR_ARGUMENT;
    *record = evqi_queue_find(&bus->queue, handle.id);
    if (!*record) return EVQ_STALE;
    *entry = evqi_queue_entry(&bus->queue, *record);
    return EVQ_OK;
}

size_t evq_pending_count(const evq_bus *bus) {
    return bus && !bus->port.is_worker ? bus->queue.pending : 0;
}

bool evq_is_pending(evq_bus *bus, evq_handle handle) {
    return evqi_check_bus(bus, __func__) && evqi_queue_find(&bus->queue, handle.id);
}

evq_time evq_time_left(evq_bus *bus, evq_handle handle) {
    evqi_record *record;
    evqi_entry entry;
    if (find_pending(bus, handle, __func__, &record, &entry) != EVQ_OK) return -1;
    return evqi_entry_time_left(&entry, bus->phases[entry.phase].clock);
}

bool evq_get_pending(evq_bus *bus, evq_handle handle, evq_pending *pending) {
    evqi_entry entry;
    if (!evqi_check_bus(bus, __func__) || !evqi_find_entry(bus, handle, &entry)) return false;
    if (pending) *pending = evqi_pending_view(bus, &entry);
    return true;
}

/* ---- Moving one ---- */

EVQ_NOINLINE static void observe_change(evq_bus *bus, const evqi_record *record, evqi_call_kind kind,
                                        const evq_when *when) {
    if (kind == EVQI_CALL_RESCHEDULE) evqi_runaway_note(bus, record->type);
    evqi_observe_call(bus, &(evqi_call){.kind = kind, .handle = {record->handle}, .when = *when});
}

/* Puts back a record that has been detached and changed, behind everything else in the order of posting. */
EVQ_ALWAYS_INLINE evq_status end_change(evq_bus *bus, evqi_record *record, evqi_call_kind kind,
                                        const evq_when *when) {
    record->order = bus->queue.serial++;
    evqi_queue_attach(&bus->queue, record);
    if (evqi_is_observed(bus)) observe_change(bus, record, kind, when);
    return EVQ_OK;
}

EVQ_ALWAYS_INLINE evq_status post_again(evq_bus *bus, evqi_record *record, const evq_when *when,
                                        evqi_call_kind kind, const char *verb) {
    const evq_type type = record->type;
    evq_phase phase = record->phase;
    evq_time time;
    if (!evqi_when_resolve(bus, when, &phase, &time)) return evqi_refuse_when(bus, type, phase, when, verb);
    if (EVQ_UNLIKELY(evqi_when_needs_tail(when)) && !(record->flags & EVQI_HAS_TAIL)) {
        record = evqi_queue_add_tail(&bus->queue, record);
        if (!record) return evqi_fail_for_memory(bus, verb, evqi_info_of(bus, type)->name);
    }
    evqi_queue_detach(&bus->queue, record);
    evqi_when_apply(when, record, record->flags & (EVQI_HAS_TAIL | EVQI_IS_SIFTED), phase, time);
    return end_change(bus, record, kind, when);
}

evq_status evq_reschedule(evq_bus *bus, evq_handle handle, evq_when when) {
    if (!evqi_check_bus(bus, __func__)) return EVQ_ERROR_ARGUMENT;
    if (EVQ_UNLIKELY(when.flags & (EVQ_WHEN_REPLACING | EVQ_WHEN_UNIQUE)))
        return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_reschedule: only a post can be replacing or unique");
    evqi_record *record = evqi_queue_find(&bus->queue, handle.id);
    return record ? post_again(bus, record, &when, EVQI_CALL_RESCHEDULE, "reschedule") : EVQ_STALE;
}

evq_status evq_pause(evq_bus *bus, evq_handle handle) {
    evqi_record *record;
    evqi_entry entry;
    const evq_status status = find_pending(bus, handle, __func__, &record, &entry);
    if (status != EVQ_OK || evqi_entry_is_paused(&entry)) return status;
    evqi_queue_detach(&bus->queue, record);
    record->time = evqi_entry_time_left(&entry, bus->phases[entry.phase].clock);
    record->flags |= EVQI_IS_PAUSED;
    if (entry.state != EVQI_HELD) record->flags &= (uint8_t)~EVQI_IS_NEXT_FRAME;
    return end_change(bus, record, EVQI_CALL_PAUSE, &(evq_when){0});
}

evq_status evq_resume(evq_bus *bus, evq_handle handle) {
    evqi_record *record;
    evqi_entry entry;
    const evq_status status = find_pending(bus, handle, __func__, &record, &entry);
    if (status != EVQ_OK || !evqi_entry_is_paused(&entry)) return status;
    const evq_when when = evqi_when_of(&entry, entry.time);
    return post_again(bus, record, &when, EVQI_CALL_RESUME, "resume");
}

/* ---- Moving a target's ----
 *
 * Each gets a new turn in the order of posting, so they are moved in order of delivery. */

typedef struct target_change {
    evq_bus *bus;
    bool pauses;
    size_t count;
} target_change;

static bool change_if_needed(const evqi_entry *entry, void *user) {
    target_change *change = user;
    if (evqi_entry_is_paused(entry) != change->pauses)
        change->count +=
            (change->pauses ? evq_pause : evq_resume)(change->bus, (evq_handle){entry->handle}) == EVQ_OK;
    return true;
}

static size_t change_target(evq_bus *bus, evq_target target, bool pauses, const char *function) {
    target_change change = {bus, pauses, 0};
    if (evqi_check_bus(bus, function))
        evqi_visit_targets(bus, &target, 1, EVQ_NO_TYPE, change_if_needed, &change);
    return change.count;
}

size_t evq_pause_target(evq_bus *bus, evq_target target) {
    return change_target(bus, target, true, __func__);
}

size_t evq_resume_target(evq_bus *bus, evq_target target) {
    return change_target(bus, target, false, __func__);
}
