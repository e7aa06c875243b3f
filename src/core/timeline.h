/* A phase's timers, in order of delivery. Nothing here can fail.
 *
 * A few dozen sit in `soon`, a sorted array. When there are more, they go to a wheel, whose earliest bucket
 * is emptied into the array whenever it might hold the next timer. What the array has no room for and the
 * wheel cannot tell apart, or what there is no memory for a wheel for, overflows: to `run`, a sorted list, if
 * it belongs at either end of that, and otherwise to `tree`.
 *
 * Always: everything in the array goes before everything in the overflow; the array is empty only if the
 * overflow is; and nothing in the wheel is due before `wheel_first`. */
#ifndef EVQI_TIMELINE_H
#define EVQI_TIMELINE_H

#include "core/wheel.h"

enum { EVQI_SOON_SIZE = 46 };

/* Above so many timers, they are not expected to be in the cache. */
#define EVQI_CACHED_TIMERS 4096

typedef struct evqi_timer {
    evq_time time;
    evqi_record *record;
} evqi_timer;

typedef struct evqi_timeline {
    evqi_timer *head;        /* `soon` is filled from here on, and ends with a timer that has no record */
    evqi_timer *lowest_head; /* for a new timer to go straight in: the start, or while it overflows the end */
    evq_time wheel_first;
    bool is_first_exact; /* some timer in the wheel is due at `wheel_first` */
    size_t count;
    size_t wheel_limit; /* the count that calls for a larger wheel */
    evqi_wheel *wheel;
    evqi_heap *heap;
    evqi_list run;
    evqi_record *tree;
    evqi_timer soon[EVQI_SOON_SIZE + 1];
} evqi_timeline;

/* It points into itself, so it cannot be moved. */
void evqi_timeline_init(evqi_timeline *timeline, evqi_heap *heap);

/* Drops every timer, without touching any. */
void evqi_timeline_clear(evqi_timeline *timeline);

void evqi_timeline_remove(evqi_timeline *timeline, evqi_record *record);

/* The first timer that `probe` goes before, or NULL. Going through them all costs log n for each. */
evqi_record *evqi_timeline_after(evqi_timeline *timeline, const evqi_record *probe);

/* After going through `visited` events. If they were many, the timers that were sorted for that go back to
 * the wheel, from which they are cheaper to deliver. */
void evqi_timeline_end_visit(evqi_timeline *timeline, evq_time clock, size_t visited);

/* Gives up a wheel that is much too large, or else its idle levels, and says whether it did. */
bool evqi_timeline_trim(evqi_timeline *timeline);

void evqi_timeline_validate(const evqi_timeline *timeline, evq_time clock);

/* Takes the buckets that begin by `limit`, until the first timer is sure to be in the array. Says whether
 * that now has timers that are not expected to be in the cache. */
bool evqi_timeline_turn(evqi_timeline *timeline, evq_time limit);

/* What the functions below fall back on. */
void evqi_timeline_place(evqi_timeline *timeline, evqi_record *record, evq_time clock);
void evqi_timeline_refill(evqi_timeline *timeline);

static inline evqi_timer *evqi_timeline_end(evqi_timeline *timeline) {
    return timeline->soon + EVQI_SOON_SIZE;
}

/* There must be room before `head`, whose new value is returned. */
EVQ_ALWAYS_INLINE evqi_timer *evqi_timeline_add_to_soon(evqi_timer *head, evqi_record *record) {
    const evq_time time = record->time;
    evqi_timer *at = head;
    for (; at->time < time; at++) at[-1] = *at;
    for (; EVQ_UNLIKELY(at->time == time) && at->record && evqi_ranks_before(at->record, record); at++)
        at[-1] = *at;
    at[-1].time = time;
    at[-1].record = record;
    record->place = EVQI_IN_SOON;
    return head - 1;
}

/* Adds a record that is due at `clock` or later, unless that takes more than linking it in. Then it returns
 * false, and evqi_timeline_place must follow. */
EVQ_ALWAYS_INLINE bool evqi_timeline_try_add(evqi_timeline *timeline, evqi_record *record, evq_time clock) {
    EVQI_ASSERT(record->time >= clock);
    timeline->count++;
    if (record->time < timeline->wheel_first) {
        if (EVQ_UNLIKELY(timeline->head <= timeline->lowest_head)) return false;
        timeline->head = evqi_timeline_add_to_soon(timeline->head, record);
        return true;
    }
    if (EVQ_UNLIKELY(timeline->count >= timeline->wheel_limit)) return false;
    evqi_wheel *wheel = timeline->wheel;
    const unsigned shift =
        evqi_wheel_shift_for(wheel, (uint64_t)record->time - (uint64_t)clock, wheel->home_span);
    if (EVQ_UNLIKELY(record->time <= evqi_wheel_level(wheel, shift)->first)) return false;
    evqi_wheel_link(wheel, shift, record);
    return true;
}

EVQ_ALWAYS_INLINE void evqi_timeline_add(evqi_timeline *timeline, evqi_record *record, evq_time clock) {
    if (!evqi_timeline_try_add(timeline, record, clock)) evqi_timeline_place(timeline, record, clock);
}

/* Whether the first timer may be due by `limit` and still in the wheel, which must then be turned. */
EVQ_ALWAYS_INLINE bool evqi_timeline_must_turn(const evqi_timeline *timeline, evq_time limit) {
    return timeline->wheel_first <= timeline->head->time && timeline->wheel_first <= limit;
}

/* The first timer, if it is due by `limit`, or else NULL. The wheel must have been turned. */
EVQ_ALWAYS_INLINE evqi_record *evqi_timeline_peek(const evqi_timeline *timeline, evq_time limit) {
    return timeline->head->time <= limit ? timeline->head->record : NULL;
}

/* Removes the timer that has just been peeked at. Returns the same as evqi_timeline_turn. */
EVQ_ALWAYS_INLINE bool evqi_timeline_pop(evqi_timeline *timeline) {
    EVQI_ASSERT(timeline->head->record);
    timeline->count--;
    if (EVQ_LIKELY(++timeline->head != timeline->lowest_head)) return false;
    evqi_timeline_refill(timeline);
    return timeline->count > EVQI_CACHED_TIMERS;
}

#endif
