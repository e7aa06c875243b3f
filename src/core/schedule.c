#include "core/schedule.h"

#include <inttypes.h>

#include "core/runaway.h"

evq_status evqi_refuse_when(evq_bus *bus, evq_type type, evq_phase phase, const evq_when *when,
                            const char *verb) {
    const char *name = evqi_info_of(bus, type)->name;
    if (when->flags & EVQ_WHEN_PHASE && !evqi_check_phase(bus, when->phase, verb)) return EVQ_ERROR_ARGUMENT;
    if (when->flags & EVQ_WHEN_PERIOD && when->period <= 0) {
        return evqi_fail(bus, EVQ_ERROR_TIME, "cannot %s %s: its period is %" PRId64 ", and must be above 0",
                         verb, name, when->period);
    }
    return evqi_fail(bus, EVQ_ERROR_TIME,
                     "cannot %s %s: its time of %" PRId64 " overflows, with the clock at %" PRId64, verb,
                     name, when->time, bus->phases[phase].clock);
}

evq_when evqi_when_of(const evqi_entry *entry, evq_time time_left) {
    evq_when when = evqi_entry_is_held(entry) ? evq_next_frame() : evq_after(time_left);
    if (entry->period) when = evq_with_period(when, entry->period);
    return entry->is_skipping ? evq_with_skipping(when) : when;
}

EVQ_NOINLINE void evqi_observe_any_post(evq_bus *bus, const evqi_record *record, const evq_when *when) {
    evqi_runaway_note(bus, record->type);
    const evq_event event = {
        .type = record->type,
        .priority = record->priority,
        .phase = record->phase,
        .handle = {record->handle},
        .target = record->target,
        .time = record->flags & EVQI_IS_NEXT_FRAME ? bus->phases[record->phase].clock : record->time,
        .args = evqi_record_args(record),
        .sender = evqi_record_sender(record),
        .bus = bus,
        .schema = bus->types.slots[record->type].schema,
    };
    evqi_call call; /* the rest is never read, and clearing it would slow every recorded post */
    call.kind = EVQI_CALL_POST;
    call.event = &event;
    call.when = *when;
    evqi_observe_call(bus, &call);
}
