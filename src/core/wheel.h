/* A hierarchical timing wheel: many timers, in no order but that of their buckets.
 *
 * Each level is a ring of buckets, 16 times as wide as those of the level below; level 0's are one tick wide.
 * A timer goes to the lowest level whose ring spans its delay, so its bucket is narrow beside that delay.
 *
 * Only one thing is always true: no timer in a level is due before that level's `first`. A bucket may be
 * marked and empty, or hold timers for a later turn of its ring. So removing a timer only unlinks it, and
 * delays may be counted from any time at all. */
#ifndef EVQI_WHEEL_H
#define EVQI_WHEEL_H

#include "core/record.h"

enum { EVQI_LEVELS = 16, EVQI_LEVEL_STEP = 4, EVQI_LEAST_RING_BITS = 6, EVQI_MOST_RING_BITS = 12 };

/* A time, shifted so that the earliest is 0. */
typedef uint64_t evqi_tick;

static inline evqi_tick evqi_tick_of(evq_time time) {
    return (uint64_t)time ^ UINT64_C(1) << 63;
}

static inline evq_time evqi_time_of(evqi_tick tick) {
    return (evq_time)(tick ^ UINT64_C(1) << 63);
}

typedef struct evqi_level {
    evqi_tick first;       /* UINT64_MAX while the level is not in use */
    uint64_t *marks;       /* a bit for each bucket that may hold something; NULL until the level is needed */
    evqi_record **buckets; /* lists, the newest first */
    uint64_t fetched;      /* the buckets numbered below this have been brought into the cache */
} evqi_level;

typedef struct evqi_wheel {
    unsigned ring_bits;
    uint32_t ring_mask;
    uint32_t in_use; /* a bit for each level */
    evqi_level levels[EVQI_LEVELS];
} evqi_wheel;

/* What was in a wheel's earliest bucket. */
typedef struct evqi_bucket {
    evqi_record *records; /* through `next` */
    evq_time first, last; /* none is due before `first`; those due after `last` are for a later turn */
} evqi_bucket;

/* A wheel that suits so many timers, or NULL. */
evqi_wheel *evqi_wheel_create(evqi_heap *heap, size_t count);

/* Returns its timers, as a list through `next`. */
evqi_record *evqi_wheel_destroy(evqi_wheel *wheel, evqi_heap *heap);

/* Drops every timer, without touching any. */
void evqi_wheel_clear(evqi_wheel *wheel);

bool evqi_wheel_add_level(evqi_wheel *wheel, evqi_level *level, evqi_heap *heap);

/* Empties the earliest bucket. Some level must be in use. With `is_large`, it fetches the next ones too. */
evqi_bucket evqi_wheel_take(evqi_wheel *wheel, bool is_large);

/* No timer is due before this, which is INT64_MAX if no level is in use. */
evq_time evqi_wheel_first(const evqi_wheel *wheel);

/* Returns how many timers there are. */
size_t evqi_wheel_validate(const evqi_wheel *wheel);

/* Adds a timer that is due at `from` or later. False if there is no memory for its level. */
EVQ_ALWAYS_INLINE bool evqi_wheel_add(evqi_wheel *wheel, evqi_heap *heap, evqi_record *record,
                                      evq_time from) {
    const evqi_tick tick = evqi_tick_of(record->time);
    const uint64_t delay = (uint64_t)record->time - (uint64_t)from;
    const unsigned excess = evqi_highest_bit(delay | wheel->ring_mask) - wheel->ring_bits + EVQI_LEVEL_STEP;
    const unsigned number = excess / EVQI_LEVEL_STEP;
    evqi_level *level = &wheel->levels[number];
    if (tick <= level->first) {
        if (EVQ_UNLIKELY(!level->marks) && !evqi_wheel_add_level(wheel, level, heap)) return false;
        level->first = tick;
        wheel->in_use |= 1U << number;
    }
    const uint32_t at = (uint32_t)(tick >> number * EVQI_LEVEL_STEP) & wheel->ring_mask;
    level->marks[at / 64] |= UINT64_C(1) << at % 64;
    record->place = EVQI_IN_WHEEL;
    evqi_link(&level->buckets[at], record);
    return true;
}

#endif
