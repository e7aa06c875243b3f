/* What an evq_when means for an event. Posting, rescheduling and resuming share it. */
#ifndef EVQI_SCHEDULE_H
#define EVQI_SCHEDULE_H

#include "core/bus.h"

/* `bus` is not a worker, but this may run on a worker's thread. */
EVQ_ALWAYS_INLINE bool evqi_when_has_valid_options(const evq_bus *bus, const evq_when *when) {
    return (!(when->flags & EVQ_WHEN_PHASE) || when->phase < bus->queue.phase_count) &&
           (!(when->flags & EVQ_WHEN_PERIOD) || when->period > 0);
}

EVQ_ALWAYS_INLINE bool evqi_when_needs_tail(const evq_when *when) {
    return when->flags & EVQ_WHEN_PERIOD || (when->flags & EVQ_WHEN_SENDER && when->sender != EVQ_NO_SENDER);
}

/* Sets `*time` to a record's, or returns false if that or the time left would overflow. */
EVQ_ALWAYS_INLINE bool evqi_when_time(const evq_when *when, evq_time clock, evq_time *time) {
    if (!(when->flags & (EVQ_WHEN_AT | EVQ_WHEN_NEXT_FRAME))) {
        *time = when->time > 0 ? (evq_time)((uint64_t)clock + (uint64_t)when->time) : clock;
        return when->time <= 0 || EVQ_LIKELY(*time > clock);
    }
    *time = when->flags & EVQ_WHEN_NEXT_FRAME ? 0 : when->time > clock ? when->time : clock;
    return EVQ_LIKELY(clock >= 0) || when->flags & EVQ_WHEN_NEXT_FRAME || when->time <= INT64_MAX + clock;
}

/* Checks all of `when` for an event of `*phase`, and sets that and `*time` to what it asks for. */
EVQ_ALWAYS_INLINE bool evqi_when_resolve(const evq_bus *bus, const evq_when *when, evq_phase *phase,
                                         evq_time *time) {
    if (EVQ_UNLIKELY(when->flags & (EVQ_WHEN_PHASE | EVQ_WHEN_PERIOD))) {
        if (!evqi_when_has_valid_options(bus, when)) return false;
        if (when->flags & EVQ_WHEN_PHASE) *phase = when->phase;
    }
    return evqi_when_time(when, bus->queue.phases[*phase].clock, time);
}

/* Gives a record, which is in no structure and has a tail if it needs one, all that `when` says. */
EVQ_ALWAYS_INLINE void evqi_when_apply(const evq_when *when, evqi_record *record, unsigned kept_flags,
                                       evq_phase phase, evq_time time) {
    unsigned flags = kept_flags | (when->flags & EVQ_WHEN_NEXT_FRAME ? EVQI_IS_NEXT_FRAME : 0U);
    if (kept_flags & EVQI_HAS_TAIL) {
        evqi_tail *tail = evqi_record_tail(record);
        tail->period = when->flags & EVQ_WHEN_PERIOD ? when->period : 0;
        if (when->flags & EVQ_WHEN_SENDER) tail->sender = when->sender;
        if (tail->period && when->flags & EVQ_WHEN_SKIPPING) flags |= EVQI_IS_SKIPPING;
    }
    if (when->flags & EVQ_WHEN_PRIORITY) record->priority = when->priority;
    record->flags = (uint8_t)flags;
    record->phase = (uint8_t)phase;
    record->time = time;
}

/* Reports why `when` will not do for an event of `type` in `phase`, and returns the status. `verb` is what is
 * being done, such as "post". */
evq_status evqi_refuse_when(evq_bus *bus, evq_type type, evq_phase phase, const evq_when *when,
                            const char *verb);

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
