/* A hierarchical timing wheel: many timers, in no order but that of their buckets.
 *
 * Each level is a ring of buckets, four times as wide as those of the level below; level 0's are one tick
 * wide. One level is home: its buckets have lately held a handful of timers each, which is the cheapest to
 * sort. A new timer goes there, or if its delay is longer than that ring, to the lowest level that spans it.
 *
 * Only one thing is always true: no timer in a level is due before that level's `first`. A bucket may be
 * marked and empty, or hold timers for a later turn of its ring. So removing a timer only unlinks it, delays
 * may be counted from any time at all, and home may move at any moment. */
#ifndef EVQI_WHEEL_H
#define EVQI_WHEEL_H

#include "core/record.h"

enum { EVQI_LEVELS = 30, EVQI_LEVEL_STEP = 2, EVQI_LEAST_RING_BITS = 6, EVQI_MOST_RING_BITS = 12 };

/* So many buckets span no more than the smallest ring of the level below. */
enum { EVQI_LISTS_TO_FETCH = 1 << (EVQI_LEAST_RING_BITS - EVQI_LEVEL_STEP) };

typedef struct evqi_level {
    evq_time first;        /* INT64_MAX while the level is not in use */
    evqi_record **buckets; /* lists, the newest first */
    uint64_t *marks;       /* a bit for each that may hold something; NULL until the level is needed */
    evq_time fetched;      /* the buckets that begin before this have been brought into the cache */
} evqi_level;

/* A level is named by its shift: its buckets are 2^shift ticks wide. */
typedef struct evqi_wheel {
    uint64_t home_span; /* the longest delay that goes home */
    uint32_t ring_mask;
    uint32_t ring_bits;
    uint32_t home, earliest; /* shifts; no level in use has a lower `first` than the earliest */
    uint32_t takes, taken;   /* buckets taken from home lately, and the timers sorted meanwhile */
    uint64_t in_use;         /* a bit for each level's shift */
    evqi_level levels[EVQI_LEVELS];
} evqi_wheel;

/* What was in a wheel's earliest bucket. */
typedef struct evqi_bucket {
    evqi_record *records; /* through `next` */
    evq_time first;       /* none is due before it */
    unsigned shift;
} evqi_bucket;

/* A wheel that suits so many timers, with a home that spans `delay`, or NULL. */
evqi_wheel *evqi_wheel_create(evqi_heap *heap, size_t count, uint64_t delay);

/* Returns its timers, as a list through `next`. */
evqi_record *evqi_wheel_destroy(evqi_wheel *wheel, evqi_heap *heap);

/* Drops every timer, without touching any. */
void evqi_wheel_clear(evqi_wheel *wheel);

/* Readies a level for a timer that is due at its `first` or before. False if there is no memory for it. */
bool evqi_wheel_open(evqi_wheel *wheel, evqi_heap *heap, unsigned shift, evq_time time);

/* Frees the levels that have no timers, and says whether there were any. */
bool evqi_wheel_trim(evqi_wheel *wheel, evqi_heap *heap);

/* What it holds of the heap, at least. */
size_t evqi_wheel_bytes(const evqi_wheel *wheel);

/* Brings the timers of a level's next few buckets into the cache. */
void evqi_wheel_fetch(const evqi_wheel *wheel, evqi_level *level, unsigned shift);

/* Empties the EVQI_LISTS_TO_FETCH - 1 buckets after one that has been taken. Returns how many had timers. */
size_t evqi_wheel_take_following(evqi_wheel *wheel, evqi_bucket taken, evqi_record **lists);

/* Moves home toward buckets of at least `least` timers. */
void evqi_wheel_move_home(evqi_wheel *wheel, unsigned least);

/* Returns how many timers there are. */
size_t evqi_wheel_validate(const evqi_wheel *wheel);

static inline evqi_level *evqi_wheel_level(evqi_wheel *wheel, unsigned shift) {
    return (evqi_level *)(void *)((char *)wheel->levels + shift * (sizeof(evqi_level) / EVQI_LEVEL_STEP));
}

/* The bytes of a level's marks and of its buckets, which follow them. */
static inline size_t evqi_wheel_ring_size(const evqi_wheel *wheel) {
    const size_t buckets = (size_t)wheel->ring_mask + 1;
    return buckets / 8 + buckets * sizeof(evqi_record *);
}

/* The lowest level whose ring spans both `delay` and `least_span`, which is at least the ring's mask. */
static inline unsigned evqi_wheel_shift_for(const evqi_wheel *wheel, uint64_t delay, uint64_t least_span) {
    return (evqi_highest_bit(delay | least_span) + EVQI_LEVEL_STEP - wheel->ring_bits) &
           ~(EVQI_LEVEL_STEP - 1U);
}

/* Every compiler's shift keeps the sign, so the buckets of a ring run on through time 0. */
static inline uint32_t evqi_wheel_position(const evqi_wheel *wheel, evq_time time, unsigned shift) {
    return (uint32_t)(time >> shift) & wheel->ring_mask;
}

/* The level must be in use, with a `first` that is no later than the timer. */
EVQ_ALWAYS_INLINE void evqi_wheel_link(evqi_wheel *wheel, unsigned shift, evqi_record *record) {
    const evqi_level *level = evqi_wheel_level(wheel, shift);
    const uint32_t at = evqi_wheel_position(wheel, record->time, shift);
    EVQI_ASSERT(wheel->in_use >> shift & 1 && level->first <= record->time);
    record->place = EVQI_IN_WHEEL;
    level->marks[at / 64] |= UINT64_C(1) << at % 64;
    evqi_link(&level->buckets[at], record);
}

/* Notes that `count` timers of a bucket at home or below have been sorted. */
static inline void evqi_wheel_note_take(evqi_wheel *wheel, unsigned shift, uint32_t count, unsigned least) {
    enum { TAKES_TO_JUDGE = 32, TIMERS_TO_JUDGE = 1024 };
    wheel->takes += shift == wheel->home;
    wheel->taken += count;
    if (wheel->takes == TAKES_TO_JUDGE || wheel->taken >= TIMERS_TO_JUDGE) evqi_wheel_move_home(wheel, least);
}

/* No timer is due before this, which is INT64_MAX if no level is in use. */
static inline evq_time evqi_wheel_first(const evqi_wheel *wheel) {
    return wheel->levels[wheel->earliest / EVQI_LEVEL_STEP].first;
}

/* How many buckets on from the unmarked one at `at` the next marked one is, or 0 if there is none. */
EVQ_ALWAYS_INLINE uint32_t evqi_wheel_distance(const evqi_wheel *wheel, const evqi_level *level,
                                               uint32_t at) {
    const uint64_t near = level->marks[at / 64] >> at % 64;
    if (EVQ_LIKELY(near)) return evqi_lowest_bit(near);
    for (uint32_t distance = 64 - at % 64; distance <= wheel->ring_mask + 1; distance += 64) {
        const uint64_t word = level->marks[((at + distance) & wheel->ring_mask) / 64];
        if (word) return distance + evqi_lowest_bit(word);
    }
    return 0;
}

/* With no level in use, it is the one at `shift`. */
EVQ_ALWAYS_INLINE void evqi_wheel_find_earliest(evqi_wheel *wheel, unsigned shift) {
    /* Of equals the highest, so that its timers are in the lower one's bucket before that is sorted. */
    evq_time first = INT64_MAX;
    unsigned earliest = shift;
    for (uint64_t rest = wheel->in_use; rest; rest &= rest - 1) {
        const unsigned other = evqi_lowest_bit(rest);
        const evq_time other_first = evqi_wheel_level(wheel, other)->first;
        earliest = other_first <= first ? other : earliest;
        first = other_first <= first ? other_first : first;
    }
    wheel->earliest = earliest;
}

/* Empties the earliest bucket. Some level must be in use. With `is_large`, it fetches home's next ones. */
EVQ_ALWAYS_INLINE evqi_bucket evqi_wheel_take(evqi_wheel *wheel, bool is_large) {
    const unsigned shift = wheel->earliest;
    evqi_level *level = evqi_wheel_level(wheel, shift);
    EVQI_ASSERT(wheel->in_use >> shift & 1);
    if (is_large && shift == wheel->home && level->first >= level->fetched)
        evqi_wheel_fetch(wheel, level, shift);
    const uint32_t at = evqi_wheel_position(wheel, level->first, shift);
    const evqi_bucket taken = {level->buckets[at], level->first, shift};
    level->buckets[at] = NULL;
    level->marks[at / 64] &= ~(UINT64_C(1) << at % 64);

    /* A mark past the end of time can only be that of an empty bucket. */
    const uint64_t bucket = (uint64_t)(taken.first >> shift);
    const uint64_t distance = evqi_wheel_distance(wheel, level, at);
    if (EVQ_LIKELY(distance - 1 < (uint64_t)(INT64_MAX >> shift) - bucket)) {
        level->first = (evq_time)((bucket + distance) << shift);
    } else {
        level->first = INT64_MAX;
        wheel->in_use &= ~(UINT64_C(1) << shift);
    }
    evqi_wheel_find_earliest(wheel, shift);
    return taken;
}

#endif
