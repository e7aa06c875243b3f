/* What an evq_when means for an event. Posting, rescheduling and resuming share it. */
#ifndef EVQI_SCHEDULE_H
#define EVQI_SCHEDULE_H

#include "core/bus.h"

/* Reports why `when` could not be applied to an event of `type` in `phase`, and returns the status. `verb` is
 * what is being done, such as "post". */
evq_status evqi_refuse_when(evq_bus *bus, evq_type type, evq_phase phase, const evq_when *when,
                            const char *verb);

/* Applies all of `when` but its time to an entry that has its type, phase, priority and sender. False if it
 * is invalid. `bus` is not a worker, but this may run on a worker's thread. */
EVQ_ALWAYS_INLINE bool evqi_apply_options(const evq_bus *bus, const evq_when *when, evqi_entry *entry) {
    const unsigned flags = when->flags;
    entry->period = 0;
    entry->is_skipping = false;
    if (flags & EVQ_WHEN_PRIORITY) entry->priority = when->priority;
    if (flags & EVQ_WHEN_SENDER) entry->sender = when->sender;
    if (flags & EVQ_WHEN_PHASE) {
        if (EVQ_UNLIKELY(when->phase >= bus->queue.phase_count)) return false;
        entry->phase = when->phase;
    }
    if (!(flags & EVQ_WHEN_PERIOD)) return true;
    entry->period = when->period;
    entry->is_skipping = flags & EVQ_WHEN_SKIPPING;
    return when->period > 0;
}

/* All of `when`. */
EVQ_ALWAYS_INLINE bool evqi_apply_when(const evq_bus *bus, const evq_when *when, evqi_entry *entry) {
    if (!evqi_apply_options(bus, when, entry)) return false;
    const evq_time clock = bus->queue.phases[entry->phase].clock;
    entry->state = EVQI_TIMED;
    entry->time = clock;
    if (when->flags & EVQ_WHEN_NEXT_FRAME) {
        entry->state = EVQI_HELD;
        entry->time = 0;
    } else if (when->flags & EVQ_WHEN_AT) {
        if (when->time > clock) entry->time = when->time;
        return EVQ_LIKELY(clock >= 0) || when->time <= INT64_MAX + clock; /* or the time left overflows */
    } else if (when->time > 0) {
        entry->time = (evq_time)((uint64_t)clock + (uint64_t)when->time);
        return EVQ_LIKELY(entry->time > clock);
    }
    return true;
}

/* What would post an entry, as it would be if it were running, with `time_left`. */
evq_when evqi_when_of(const evqi_entry *entry, evq_time time_left);

void evqi_observe_any_post(evq_bus *bus, const evqi_record *record, const evq_when *when);

/* Tells the observers of a post that is pending now. */
EVQ_ALWAYS_INLINE void evqi_observe_post(evq_bus *bus, const evqi_record *record, const evq_when *when) {
    evqi_observer *sole = bus->observers;
    if (when->flags <= EVQ_WHEN_AT && !(bus->is_watching | bus->is_admitting) && sole->plain_post &&
        !sole->next) {
        const evqi_plain_post post = {
            record->type, record->target,           record->handle,     bus->phases[record->phase].clock,
            record->time, evqi_record_args(record), bus->port.head.site};
        if (sole->plain_post(sole, &post)) {
            bus->port.head.site = (evq_site){0};
            return;
        }
    }
    evqi_observe_any_post(bus, record, when);
}

#endif
