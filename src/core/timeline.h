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

enum { EVQI_SOON_SIZE = 36 };

/* Above so many timers, they are not expected to be in the cache. */
#define EVQI_CACHED_TIMERS 4096

typedef struct evqi_timer {
    evq_time time;
    evqi_record *record;
} evqi_timer;

typedef struct evqi_timeline {
    evqi_timer *head, *end; /* of what is in `soon`. At `end` is a timer with no record, due at INT64_MAX. */
    evq_time wheel_first;
    bool is_first_exact; /* some timer in the wheel is due at `wheel_first` */
    bool has_overflow;   /* if not, there is none */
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

/* Gives up a wheel that is much too large, and says whether it did. */
bool evqi_timeline_trim(evqi_timeline *timeline);

void evqi_timeline_validate(const evqi_timeline *timeline, evq_time clock);

/* What the functions below fall back on. */
void evqi_timeline_place(evqi_timeline *timeline, evqi_record *record, evq_time clock);
void evqi_timeline_turn(evqi_timeline *timeline, evq_time limit, ptrdiff_t wanted);
void evqi_timeline_refill(evqi_timeline *timeline);

static inline bool evqi_timer_goes_before(const evqi_timer *timer, evq_time time, const evqi_record *record) {
    return timer->time < time ||
           (timer->time == time && timer->record && evqi_ranks_before(timer->record, record));
}

/* There must be room before `head`. A new timer is more often among the first than the last. */
EVQ_ALWAYS_INLINE void evqi_timeline_add_to_soon(evqi_timeline *timeline, evqi_record *record) {
    const evq_time time = record->time;
    evqi_timer *at = timeline->head--;
    for (; at->time < time; at++) at[-1] = *at;
    for (; EVQ_UNLIKELY(evqi_timer_goes_before(at, time, record)); at++) at[-1] = *at;
    at[-1] = (evqi_timer){time, record};
    record->place = EVQI_IN_SOON;
}

EVQ_ALWAYS_INLINE bool evqi_timeline_add_to_wheel(evqi_timeline *timeline, evqi_record *record,
                                                  evq_time from) {
    if (!evqi_wheel_add(timeline->wheel, timeline->heap, record, from)) return false;
    if (record->time <= timeline->wheel_first) {
        timeline->wheel_first = record->time;
        timeline->is_first_exact = true;
    }
    return true;
}

/* The record is due at `clock` or later. */
EVQ_ALWAYS_INLINE void evqi_timeline_add(evqi_timeline *timeline, evqi_record *record, evq_time clock) {
    EVQI_ASSERT(record->time >= clock);
    timeline->count++;
    if (record->time >= timeline->wheel_first) {
        if (timeline->count < timeline->wheel_limit && evqi_timeline_add_to_wheel(timeline, record, clock))
            return;
    } else if (timeline->head != timeline->soon && !timeline->has_overflow) {
        evqi_timeline_add_to_soon(timeline, record);
        return;
    }
    evqi_timeline_place(timeline, record, clock);
}

/* The first timer, if it is due by `limit`, or else NULL. */
EVQ_ALWAYS_INLINE evqi_record *evqi_timeline_peek(evqi_timeline *timeline, evq_time limit) {
    if (timeline->wheel_first <= limit && timeline->wheel_first <= timeline->head->time)
        evqi_timeline_turn(timeline, limit, 1);
    return timeline->head->time <= limit ? timeline->head->record : NULL;
}

/* Removes the timer that has just been peeked at. */
EVQ_ALWAYS_INLINE void evqi_timeline_pop(evqi_timeline *timeline) {
    EVQI_ASSERT(timeline->head != timeline->end);
    timeline->count--;
    timeline->head++;
    if (EVQ_UNLIKELY(timeline->has_overflow) && timeline->head == timeline->end)
        evqi_timeline_refill(timeline);
}

/* When the first timer is due. There must be one. Unlike peeking, it sorts nothing if it already knows. */
EVQ_ALWAYS_INLINE evq_time evqi_timeline_next_time(evqi_timeline *timeline) {
    if (timeline->head->time <= timeline->wheel_first) return timeline->head->time;
    if (timeline->is_first_exact) return timeline->wheel_first;
    evqi_timeline_turn(timeline, INT64_MAX, 1);
    return timeline->head->time;
}

#endif
