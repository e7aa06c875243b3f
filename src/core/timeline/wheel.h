/* A radix wheel: keys roughly sorted by time, at constant cost.
 *
 * A tick is read as 6-bit digits, with a level for each. A key goes to the level of the highest digit in
 * which it differs from the cursor, and to that digit's bucket. So the first bucket of the lowest level in
 * use holds the earliest keys. When the cursor reaches a bucket, the bucket is split over the levels below.
 */
#ifndef EVQI_WHEEL_H
#define EVQI_WHEEL_H

#include "core/timeline/bucket.h"

enum { EVQI_DIGIT_BITS = 6, EVQI_DIGITS = 64, EVQI_LEVELS = 11, EVQI_PREVIEWS = 2 };

typedef struct evqi_level {
    uint64_t occupied; /* a bit for each bucket that may hold keys */
    evqi_bucket buckets[EVQI_DIGITS];
} evqi_level;

/* Splitting a million keys at once would stall a frame. So a large bucket is split ahead of time, a little
 * in each dispatch, into a preview of the level below. */
typedef struct evqi_preview {
    evqi_tick start; /* which bucket it is of */
    unsigned level;  /* 0 if it is not in use */
    evqi_level below;
} evqi_preview;

typedef struct evqi_wheel {
    evqi_tick cursor; /* no key is earlier */
    evqi_chunks chunks;
    uint32_t levels_in_use;
    evqi_level levels[EVQI_LEVELS];
    evqi_preview previews[EVQI_PREVIEWS];
    uint32_t sweep_position;
} evqi_wheel;

/* How many buckets a wheel has, counting twice those that a preview has begun to drain. */
enum { EVQI_WHEEL_BUCKETS = (EVQI_LEVELS + EVQI_PREVIEWS) * EVQI_DIGITS + EVQI_PREVIEWS };

/* One bucket of a wheel. */
typedef struct evqi_spoke {
    evqi_bucket *bucket;
    evqi_tick start;
    unsigned level;
} evqi_spoke;

/* For each bit of a tick, where its level is in `levels`, and where that level's digit begins. */
typedef struct evqi_level_place {
    uint16_t offset, shift;
} evqi_level_place;
extern const evqi_level_place evqi_level_places[64];

static inline unsigned evqi_level_between(evqi_tick a, evqi_tick b) {
    return evqi_highest_bit((a ^ b) | 1) * 43 >> 8; /* divides by 6 */
}

static inline unsigned evqi_digit(evqi_tick tick, unsigned level) {
    return (unsigned)(tick >> level * EVQI_DIGIT_BITS) % EVQI_DIGITS;
}

/* The bucket for a tick, which must not be before the cursor. Posting waits on this, hence the table. */
static inline evqi_bucket *evqi_wheel_bucket(evqi_wheel *wheel, evqi_tick tick) {
    const evqi_level_place place = evqi_level_places[evqi_highest_bit((tick ^ wheel->cursor) | 1)];
    evqi_level *level = (evqi_level *)(void *)((char *)wheel->levels + place.offset);
    return &level->buckets[(tick >> place.shift) % EVQI_DIGITS];
}

/* Gives that bucket another chunk, and marks it as occupied. */
void evqi_wheel_extend(evqi_wheel *wheel, evqi_tick tick);

static inline void evqi_wheel_push(evqi_wheel *wheel, evqi_key key) {
    evqi_bucket *bucket = evqi_wheel_bucket(wheel, key.tick);
    if (EVQ_UNLIKELY(evqi_bucket_is_full(&wheel->chunks, bucket))) evqi_wheel_extend(wheel, key.tick);
    evqi_bucket_append(wheel->chunks.pool, bucket, key);
}

/* Finds the earliest bucket, if it starts by `limit`. */
static inline bool evqi_wheel_first(evqi_wheel *wheel, evqi_tick limit, evqi_spoke *spoke) {
    if (!wheel->levels_in_use) return false;
    const unsigned level = evqi_lowest_bit(wheel->levels_in_use);
    const unsigned digit = evqi_lowest_bit(wheel->levels[level].occupied);
    const unsigned shift = level * EVQI_DIGIT_BITS;
    const evqi_tick start = ((wheel->cursor >> shift & ~(evqi_tick)(EVQI_DIGITS - 1)) | digit) << shift;
    *spoke = (evqi_spoke){&wheel->levels[level].buckets[digit], start, level};
    return start <= limit;
}

/* Whether some of a bucket's keys are in a preview, so that it can only be split. */
bool evqi_wheel_has_preview(evqi_wheel *wheel, evqi_spoke spoke);

/* Moves the cursor to the earliest bucket, which the caller has emptied. */
void evqi_wheel_pass(evqi_wheel *wheel, evqi_spoke spoke);

/* Moves the cursor into the earliest bucket, no further than `limit`, and splits that bucket. */
void evqi_wheel_split(evqi_wheel *wheel, evqi_spoke spoke, evqi_tick limit);

/* Empties a bucket from outside the wheel into it. */
void evqi_wheel_absorb(evqi_wheel *wheel, evqi_bucket *bucket);

/* Does a share of the coming splits, for a dispatch that moved the cursor by `elapsed`. */
void evqi_wheel_work_ahead(evqi_wheel *wheel, uint64_t elapsed);

/* Moves the cursor back, and says in advance how many keys that would move. */
void evqi_wheel_rewind(evqi_wheel *wheel, evqi_tick cursor);
size_t evqi_wheel_rewind_cost(const evqi_wheel *wheel, evqi_tick cursor);

/* Sweeps the next bucket in turn and adds what it removed to `*removed`. False when a round has ended. */
bool evqi_wheel_sweep_step(evqi_wheel *wheel, size_t *removed);

#endif
