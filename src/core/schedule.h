/* What an evq_when means for an event. Posting, rescheduling and resuming share it. */
#ifndef EVQI_SCHEDULE_H
#define EVQI_SCHEDULE_H

#include "core/bus.h"

/* These report, and return the status. `verb` is what is being done, such as "post". */
evq_status evqi_refuse_period(evq_bus *bus, evq_type type, const evq_when *when, const char *verb);
evq_status evqi_refuse_time(evq_bus *bus, evq_type type, const evq_when *when, const char *verb,
                            evq_time clock);

/* Applies all of `when` but its time to an entry that has its type, phase, priority and sender. `bus` may be
 * a worker. */
EVQ_ALWAYS_INLINE evq_status evqi_apply_options(evq_bus *bus, const evq_when *when, const char *verb,
                                                evqi_entry *entry) {
    const unsigned flags = when->flags;
    entry->period = 0;
    entry->is_skipping = false;
    if (flags < EVQ_WHEN_PERIOD) return EVQ_OK;
    if (flags & EVQ_WHEN_PRIORITY) entry->priority = when->priority;
    if (flags & EVQ_WHEN_SENDER) entry->sender = when->sender;
    if (flags & EVQ_WHEN_PHASE) {
        if (!evqi_check_phase(bus, when->phase, verb)) return EVQ_ERROR_ARGUMENT;
        entry->phase = when->phase;
    }
    if (!(flags & EVQ_WHEN_PERIOD)) return EVQ_OK;
    entry->period = when->period;
    entry->is_skipping = flags & EVQ_WHEN_SKIPPING;
    if (when->period > 0) return EVQ_OK;
    evqi_refuse_period(bus, entry->type, when, verb);
    return EVQ_ERROR_TIME;
}

/* All of `when`. */
EVQ_ALWAYS_INLINE evq_status evqi_apply_when(evq_bus *bus, const evq_when *when, const char *verb,
                                             evqi_entry *entry) {
    const evq_status status = evqi_apply_options(bus, when, verb, entry);
    if (status != EVQ_OK) return status;
    const evq_time clock = bus->phases[entry->phase].clock;
    bool overflows = false;
    entry->state = EVQI_TIMED;
    entry->time = clock;
    if (when->flags & EVQ_WHEN_NEXT_FRAME) {
        entry->state = EVQI_HELD;
        entry->time = 0;
    } else if (when->flags & EVQ_WHEN_AT) {
        overflows = clock < 0 && when->time > INT64_MAX + clock; /* the time left would */
        if (when->time > clock) entry->time = when->time;
    } else if (when->time > 0) {
        entry->time = (evq_time)((uint64_t)clock + (uint64_t)when->time);
        overflows = entry->time < clock;
    }
    if (EVQ_LIKELY(!overflows)) return EVQ_OK;
    evqi_refuse_time(bus, entry->type, when, verb, clock);
    return EVQ_ERROR_TIME;
}

/* What would post an entry, as it would be if it were running, with `time_left`. */
evq_when evqi_when_of(const evqi_entry *entry, evq_time time_left);

/* Tells the observers of a post that is pending now. */
void evqi_observe_post(evq_bus *bus, const evqi_record *record, const evq_when *when);

#endif
