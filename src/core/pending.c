/* Asking about one pending event, and moving it in time. */
#include "core/post.h"
#include "core/runaway.h"

static evq_status find(evq_bus *bus, evq_handle handle, const char *function, evqi_ref *ref,
                       evqi_entry *entry) {
    if (!evqi_check_bus(bus, function)) return EVQ_ERROR_ARGUMENT;
    *ref = evqi_queue_find(&bus->queue, handle.id);
    if (!*ref) return EVQ_STALE;
    *entry = evqi_queue_entry(&bus->queue, *ref);
    return EVQ_OK;
}

size_t evq_pending_count(const evq_bus *bus) {
    if (!bus) return 0;
    evqi_catch_up((evq_bus *)bus);
    return evqi_queue_pending(&bus->queue);
}

bool evq_is_pending(evq_bus *bus, evq_handle handle) {
    return evqi_check_bus(bus, __func__) && evqi_queue_find(&bus->queue, handle.id);
}

evq_time evq_time_left(evq_bus *bus, evq_handle handle) {
    evqi_ref ref;
    evqi_entry entry;
    return find(bus, handle, __func__, &ref, &entry) == EVQ_OK ? evqi_queue_time_left(&bus->queue, &entry)
                                                               : -1;
}

/* Stores the changed entry, behind everything else in the order of posting. */
static evq_status change(evq_bus *bus, evqi_ref ref, evqi_entry *entry, const char *verb, evqi_call_kind kind,
                         evq_when when) {
    entry->order = bus->queue.head.serial;
    if (!evqi_queue_change(&bus->queue, ref, entry)) {
        return evqi_fail_for_memory(bus, verb, evq_type_name(bus->schema, entry->type));
    }
    bus->queue.head.serial++;
    if (bus->observers)
        evqi_observe_call(bus, (evqi_call){.kind = kind, .handle = {entry->handle}, .when = when});
    return EVQ_OK;
}

evq_status evq_reschedule(evq_bus *bus, evq_handle handle, evq_when when) {
    evqi_ref ref;
    evqi_entry entry;
    evq_status status = find(bus, handle, __func__, &ref, &entry);
    if (status == EVQ_OK) status = evqi_apply_when(bus, &when, "reschedule", &entry);
    if (status != EVQ_OK) return status;
    evqi_runaway_note(bus, entry.type);
    return change(bus, ref, &entry, "reschedule", EVQI_CALL_RESCHEDULE, when);
}

evq_status evq_pause(evq_bus *bus, evq_handle handle) {
    evqi_ref ref;
    evqi_entry entry;
    const evq_status status = find(bus, handle, __func__, &ref, &entry);
    if (status != EVQ_OK || evqi_entry_is_paused(&entry)) return status;
    entry.time = evqi_queue_time_left(&bus->queue, &entry);
    entry.state = entry.state == EVQI_HELD ? EVQI_PAUSED_HELD : EVQI_PAUSED;
    return change(bus, ref, &entry, "pause", EVQI_CALL_PAUSE, evq_asap());
}

evq_status evq_resume(evq_bus *bus, evq_handle handle) {
    evqi_ref ref;
    evqi_entry entry;
    evq_status status = find(bus, handle, __func__, &ref, &entry);
    if (status != EVQ_OK || !evqi_entry_is_paused(&entry)) return status;
    evq_when when = entry.state == EVQI_PAUSED_HELD ? evq_next_frame() : evq_after(entry.time);
    if (entry.period) when = evq_with_period(when, entry.period);
    if (entry.is_skipping) when = evq_with_skipping(when);
    status = evqi_apply_when(bus, &when, "resume", &entry);
    return status == EVQ_OK ? change(bus, ref, &entry, "resume", EVQI_CALL_RESUME, when) : status;
}
