/* Times, targets, and evq_when: the part of a post that says when and how an event is delivered. */
#ifndef EVQ_WHEN_H
#define EVQ_WHEN_H

#include <string.h>

#include "schema.h"

EVQ_BEGIN_HEADER

/* Ticks of the caller's clock. Any unit works; evq_ms and evq_seconds assume microseconds. */
typedef int64_t evq_time;

/* Whom an event is for: an entity id, a pointer, anything. 0 is an ordinary target. */
typedef uint64_t evq_target;
#define EVQ_ALL UINT64_MAX
#define EVQ_NO_SENDER UINT64_MAX

/* Make one with evq_asap, evq_next_frame, evq_after, evq_at or evq_every, and adjust it with evq_with_*.
 * All zero is evq_asap(). The fields and the flags are private. */
typedef struct evq_when {
    evq_time time;
    evq_time period;
    evq_target sender;
    int32_t priority;
    uint16_t phase;
    uint16_t flags;
} evq_when;

enum {
    EVQ_WHEN_AT = 1,
    EVQ_WHEN_NEXT_FRAME = 2,
    EVQ_WHEN_PERIOD = 4,
    EVQ_WHEN_SKIPPING = 8,
    EVQ_WHEN_PRIORITY = 16,
    EVQ_WHEN_PHASE = 32,
    EVQ_WHEN_SENDER = 64,
    EVQ_WHEN_REPLACING = 128,
    EVQ_WHEN_UNIQUE = 256
};

/* Milliseconds as the nearest whole microsecond. Too large a value saturates, and NaN gives 0. */
EVQ_INLINE evq_time evq_ms(double milliseconds) {
    uint64_t bits; /* since -ffast-math assumes that there is no NaN or infinity */
    memcpy(&bits, &milliseconds, sizeof bits);
    if (bits << 1 > UINT64_C(0x7ff) << 53) return 0;
    if (bits << 1 >= UINT64_C(0x43e) << 53) return bits >> 63 ? INT64_MIN : INT64_MAX;
    const double ticks = milliseconds * 1000;
    if (ticks >= (double)INT64_MAX) return INT64_MAX;
    if (ticks <= (double)INT64_MIN) return INT64_MIN;
    const evq_time whole = (evq_time)ticks;
    const double rest = ticks - (double)whole;
    return whole + (rest >= 0.5) - (rest <= -0.5);
}

/* Seconds, likewise. */
EVQ_INLINE evq_time evq_seconds(double seconds) {
    return evq_ms(seconds * 1000);
}

/* `delay` ticks after the clock of the event's phase. A delay below 0 counts as 0. */
EVQ_INLINE evq_when evq_after(evq_time delay) {
    evq_when when = {delay, 0, 0, 0, 0, 0};
    return when;
}

/* For the present: in the dispatch under way, or else the next. */
EVQ_INLINE evq_when evq_asap(void) {
    return evq_after(0);
}

/* At `time`. A time in the past means the present. */
EVQ_INLINE evq_when evq_at(evq_time time) {
    evq_when when = {time, 0, 0, 0, 0, EVQ_WHEN_AT};
    return when;
}

/* Held until its phase's next dispatch begins, and then due at that phase's clock. */
EVQ_INLINE evq_when evq_next_frame(void) {
    evq_when when = {0, 0, 0, 0, 0, EVQ_WHEN_NEXT_FRAME};
    return when;
}

/* First as `when` says, then every `period` ticks until it is cancelled. The period must be above 0. */
EVQ_INLINE evq_when evq_with_period(evq_when when, evq_time period) {
    when.period = period;
    when.flags |= EVQ_WHEN_PERIOD;
    return when;
}

/* Every `period` ticks, starting one period on. */
EVQ_INLINE evq_when evq_every(evq_time period) {
    return evq_with_period(evq_after(period), period);
}

/* A repeat that falls behind fires once, with `missed` set, instead of catching up. */
EVQ_INLINE evq_when evq_with_skipping(evq_when when) {
    when.flags |= EVQ_WHEN_SKIPPING;
    return when;
}

/* Overrides the type's @priority. Of two events due together, the higher goes first. */
EVQ_INLINE evq_when evq_with_priority(evq_when when, int32_t priority) {
    when.priority = priority;
    when.flags |= EVQ_WHEN_PRIORITY;
    return when;
}

/* Overrides the type's @phase. */
EVQ_INLINE evq_when evq_with_phase(evq_when when, evq_phase phase) {
    when.phase = (uint16_t)(phase < EVQ_MAX_PHASES ? phase : EVQ_MAX_PHASES); /* invalid stays invalid */
    when.flags |= EVQ_WHEN_PHASE;
    return when;
}

/* Says who the event is from, for handlers and for evq_cancel_sender. */
EVQ_INLINE evq_when evq_with_sender(evq_when when, evq_target sender) {
    when.sender = sender;
    when.flags |= EVQ_WHEN_SENDER;
    return when;
}

/* Cancels what is pending of exactly this type for this target, and then posts. */
EVQ_INLINE evq_when evq_with_replacing(evq_when when) {
    when.flags = (uint16_t)((when.flags & ~EVQ_WHEN_UNIQUE) | EVQ_WHEN_REPLACING);
    return when;
}

/* If an event of exactly this type is pending for this target, posts nothing and returns its handle, or the
 * oldest one's. Of this and evq_with_replacing, the one applied last counts. */
EVQ_INLINE evq_when evq_with_unique(evq_when when) {
    when.flags = (uint16_t)((when.flags & ~EVQ_WHEN_REPLACING) | EVQ_WHEN_UNIQUE);
    return when;
}

EVQ_END_HEADER

#endif
