#include "core/wheel.h"

#include <string.h>

static size_t mark_words(const evqi_wheel *wheel) {
    return wheel->ring_mask / 64 + 1;
}

evqi_wheel *evqi_wheel_create(evqi_heap *heap, size_t count) {
    evqi_wheel *wheel = evqi_heap_allocate(heap, sizeof *wheel, EVQI_FOR_SPEED);
    if (!wheel) return NULL;
    unsigned bits = EVQI_LEAST_RING_BITS;
    while (bits < EVQI_MOST_RING_BITS && count >> bits) bits++;
    *wheel = (evqi_wheel){.ring_bits = bits, .ring_mask = (1U << bits) - 1};
    for (unsigned number = 0; number < EVQI_LEVELS; number++) wheel->levels[number].first = UINT64_MAX;
    return wheel;
}

bool evqi_wheel_add_level(evqi_wheel *wheel, evqi_level *level, evqi_heap *heap) {
    const size_t size = mark_words(wheel) * (sizeof(uint64_t) + 64 * sizeof(evqi_record *));
    level->marks = evqi_heap_allocate(heap, size, EVQI_FOR_SPEED);
    if (!level->marks) return false;
    memset(level->marks, 0, size);
    level->buckets = (evqi_record **)(void *)(level->marks + mark_words(wheel));
    return true;
}

/* Empties every bucket. Unless `all` is NULL, their timers go to that list. */
static void empty_buckets(evqi_wheel *wheel, evqi_record **all) {
    for (evqi_level *level = wheel->levels; level < wheel->levels + EVQI_LEVELS; level++) {
        for (size_t word = 0; level->marks && word < mark_words(wheel); word++) {
            for (; level->marks[word]; level->marks[word] &= level->marks[word] - 1) {
                evqi_record **bucket = &level->buckets[word * 64 + evqi_lowest_bit(level->marks[word])];
                for (evqi_record *record = *bucket, *next; all && record; record = next) {
                    next = record->next;
                    record->next = *all;
                    *all = record;
                }
                *bucket = NULL;
            }
        }
        level->first = UINT64_MAX;
        level->fetched = 0;
    }
    wheel->in_use = 0;
}

void evqi_wheel_clear(evqi_wheel *wheel) {
    empty_buckets(wheel, NULL);
}

evqi_record *evqi_wheel_destroy(evqi_wheel *wheel, evqi_heap *heap) {
    evqi_record *all = NULL;
    empty_buckets(wheel, &all);
    for (unsigned number = 0; number < EVQI_LEVELS; number++)
        evqi_heap_release(heap, wheel->levels[number].marks);
    evqi_heap_release(heap, wheel);
    return all;
}

/* ---- Taking ---- */

static unsigned earliest_level(const evqi_wheel *wheel) {
    unsigned earliest = evqi_lowest_bit(wheel->in_use);
    for (uint32_t rest = wheel->in_use; (rest &= rest - 1) != 0;) {
        const unsigned number = evqi_lowest_bit(rest);
        if (wheel->levels[number].first <= wheel->levels[earliest].first) earliest = number;
    }
    return earliest;
}

evq_time evqi_wheel_first(const evqi_wheel *wheel) {
    return wheel->in_use ? evqi_time_of(wheel->levels[earliest_level(wheel)].first) : INT64_MAX;
}

/* How many buckets on from the unmarked one at `at` the next marked one is, or 0 if there is none. */
static uint32_t distance_to_next(const evqi_wheel *wheel, const evqi_level *level, uint32_t at) {
    const uint64_t near = level->marks[at / 64] >> at % 64;
    if (near) return evqi_lowest_bit(near);
    for (uint32_t distance = 64 - at % 64; distance <= wheel->ring_mask + 1; distance += 64) {
        const uint64_t word = level->marks[((at + distance) & wheel->ring_mask) / 64];
        if (word) return distance + evqi_lowest_bit(word);
    }
    return 0;
}

/* Following one list waits for main memory at every step. Following several by turns waits for all at once.
 */
EVQ_NOINLINE static void fetch_buckets(const evqi_wheel *wheel, evqi_level *level, uint64_t bucket) {
    enum { LISTS = 16, MOST_STEPS = 2048 };
    const evqi_record *cursors[LISTS];
    size_t count = 0;
    for (uint64_t i = 0; i < LISTS; i++) {
        cursors[count] = level->buckets[(bucket + i) & wheel->ring_mask];
        count += cursors[count] != NULL;
    }
    level->fetched = bucket + LISTS;
    for (int step = 0; count > 1 && step < MOST_STEPS; step++) {
        for (size_t i = count; i-- > 0;) {
            const evqi_record *next = cursors[i]->next;
            cursors[i] = next ? next : cursors[--count];
            if (!next) continue;
            EVQ_PREFETCH(next);
            EVQ_PREFETCH(&next->next);
            EVQ_PREFETCH((const char *)next + EVQI_RECORD_SIZE + EVQI_GRAIN);
        }
    }
}

evqi_bucket evqi_wheel_take(evqi_wheel *wheel, bool is_large) {
    EVQI_ASSERT(wheel->in_use);
    const unsigned number = earliest_level(wheel);
    const unsigned shift = number * EVQI_LEVEL_STEP;
    evqi_level *level = &wheel->levels[number];
    const uint64_t bucket = level->first >> shift;
    const uint32_t at = (uint32_t)bucket & wheel->ring_mask;
    if (is_large && number && bucket >= level->fetched) fetch_buckets(wheel, level, bucket);
    const evqi_bucket taken = {level->buckets[at], evqi_time_of(level->first),
                               evqi_time_of(level->first | ((UINT64_C(1) << shift) - 1))};
    level->buckets[at] = NULL;
    level->marks[at / 64] &= ~(UINT64_C(1) << at % 64);

    /* A mark past the end of time can only be that of an empty bucket. */
    const uint32_t distance = distance_to_next(wheel, level, at);
    if (distance && distance <= (UINT64_MAX >> shift) - bucket) {
        level->first = (bucket + distance) << shift;
    } else {
        level->first = UINT64_MAX;
        wheel->in_use &= ~(1U << number);
    }
    return taken;
}

size_t evqi_wheel_validate(const evqi_wheel *wheel) {
    size_t count = 0;
    for (unsigned number = 0; number < EVQI_LEVELS; number++) {
        const evqi_level *level = &wheel->levels[number];
        EVQI_ASSERT(wheel->in_use >> number & 1 || level->first == UINT64_MAX);
        for (uint32_t at = 0; level->marks && at <= wheel->ring_mask; at++) {
            for (const evqi_record *record = level->buckets[at]; record; record = record->next, count++) {
                const evqi_tick tick = evqi_tick_of(record->time);
                EVQI_ASSERT(record->place == EVQI_IN_WHEEL && *record->link == record);
                EVQI_ASSERT(wheel->in_use >> number & 1 && level->marks[at / 64] >> at % 64 & 1);
                EVQI_ASSERT(tick >= level->first &&
                            (tick >> number * EVQI_LEVEL_STEP & wheel->ring_mask) == at);
            }
        }
    }
    return count;
}
