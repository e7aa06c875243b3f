#include "core/wheel.h"

#include <string.h>

#define LONGEST_SPAN (UINT64_MAX >> EVQI_LEVEL_STEP)

static size_t mark_words(const evqi_wheel *wheel) {
    return wheel->ring_mask / 64 + 1;
}

static void set_home(evqi_wheel *wheel, unsigned shift) {
    wheel->home = shift;
    wheel->home_span = (UINT64_C(1) << (shift + wheel->ring_bits)) - 1;
    wheel->takes = wheel->taken = 0;
}

evqi_wheel *evqi_wheel_create(evqi_heap *heap, size_t count, uint64_t delay) {
    evqi_wheel *wheel = evqi_heap_allocate(heap, sizeof *wheel, EVQI_FOR_SPEED);
    if (!wheel) return NULL;
    unsigned bits = EVQI_LEAST_RING_BITS;
    while (bits < EVQI_MOST_RING_BITS && count >> bits) bits += EVQI_LEVEL_STEP;
    *wheel = (evqi_wheel){.ring_bits = bits, .ring_mask = (1U << bits) - 1};
    set_home(wheel,
             evqi_wheel_shift_for(wheel, delay < LONGEST_SPAN ? delay : LONGEST_SPAN, wheel->ring_mask));
    evqi_wheel_clear(wheel);
    return wheel;
}

/* Takes the ring of a level that is not in use, or returns NULL. */
static uint64_t *take_idle_ring(evqi_wheel *wheel) {
    for (unsigned shift = 0; shift < EVQI_LEVELS * EVQI_LEVEL_STEP; shift += EVQI_LEVEL_STEP) {
        evqi_level *level = evqi_wheel_level(wheel, shift);
        uint64_t *marks = level->marks;
        if (!marks || wheel->in_use >> shift & 1) continue;
        level->marks = NULL;
        return marks;
    }
    return NULL;
}

bool evqi_wheel_open(evqi_wheel *wheel, evqi_heap *heap, unsigned shift, evq_time time) {
    evqi_level *level = evqi_wheel_level(wheel, shift);
    EVQI_ASSERT(shift / EVQI_LEVEL_STEP < EVQI_LEVELS && time <= level->first);
    if (!level->marks) {
        const size_t size = evqi_wheel_ring_size(wheel);
        level->marks = evqi_heap_allocate(heap, size, EVQI_FOR_SPEED);
        if (!level->marks) level->marks = take_idle_ring(wheel);
        if (!level->marks) return false;
        memset(level->marks, 0, size);
        level->buckets = (evqi_record **)(void *)(level->marks + mark_words(wheel));
    }
    if (time <= evqi_wheel_first(wheel)) wheel->earliest = shift;
    level->first = time;
    wheel->in_use |= UINT64_C(1) << shift;
    return true;
}

/* It unmarks the empty buckets that it passes, so that none is passed twice. */
static bool has_timers(const evqi_wheel *wheel, evqi_level *level) {
    for (size_t word = 0; word < mark_words(wheel); word++) {
        for (; level->marks[word]; level->marks[word] &= level->marks[word] - 1) {
            if (level->buckets[word * 64 + evqi_lowest_bit(level->marks[word])]) return true;
        }
    }
    return false;
}

size_t evqi_wheel_bytes(const evqi_wheel *wheel) {
    size_t bytes = sizeof *wheel;
    for (unsigned number = 0; number < EVQI_LEVELS; number++)
        bytes += wheel->levels[number].marks ? evqi_wheel_ring_size(wheel) : 0;
    return bytes;
}

bool evqi_wheel_trim(evqi_wheel *wheel, evqi_heap *heap) {
    for (uint64_t rest = wheel->in_use; rest; rest &= rest - 1) {
        const unsigned shift = evqi_lowest_bit(rest);
        if (has_timers(wheel, evqi_wheel_level(wheel, shift))) continue;
        evqi_wheel_level(wheel, shift)->first = INT64_MAX;
        wheel->in_use &= ~(UINT64_C(1) << shift);
    }
    evqi_wheel_find_earliest(wheel, wheel->earliest);
    bool has_trimmed = false;
    for (uint64_t *ring; (ring = take_idle_ring(wheel)) != NULL; has_trimmed = true)
        evqi_heap_release(heap, ring);
    return has_trimmed;
}

void evqi_wheel_move_home(evqi_wheel *wheel, unsigned least) {
    /* More than one step apart, so that home can come to rest. */
    const unsigned most = least * ((1U << EVQI_LEVEL_STEP) + 1);
    unsigned shift = wheel->home;
    if (wheel->taken > most * wheel->takes && shift) {
        shift -= EVQI_LEVEL_STEP;
    } else if (wheel->taken < least * wheel->takes && wheel->home_span < LONGEST_SPAN) {
        shift += EVQI_LEVEL_STEP;
    }
    set_home(wheel, shift);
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
        level->first = INT64_MAX;
        level->fetched = INT64_MIN;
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

EVQ_ALWAYS_INLINE void fetch_record(const evqi_record *record) {
    EVQ_PREFETCH(record);
    EVQ_PREFETCH(&record->next);
    EVQ_PREFETCH((const char *)record + EVQI_RECORD_SIZE + EVQI_GRAIN);
}

/* Following one list waits for main memory at every step. Following several by turns waits for all at once.
 */
void evqi_wheel_fetch(const evqi_wheel *wheel, evqi_level *level, unsigned shift) {
    enum { LISTS = EVQI_LISTS_TO_FETCH, MOST_STEPS = 2048 };
    const evqi_record *cursors[LISTS];
    const uint32_t first = evqi_wheel_position(wheel, level->first, shift);
    size_t count = 0;
    for (uint32_t i = 0; i < LISTS; i++) {
        cursors[count] = level->buckets[(first + i) & wheel->ring_mask];
        if (cursors[count]) fetch_record(cursors[count++]);
    }
    level->fetched = (evq_time)(((uint64_t)(level->first >> shift) + LISTS) << shift);
    for (int step = 0; count > 1 && step < MOST_STEPS; step++) {
        for (size_t i = count; i-- > 0;) {
            const evqi_record *next = cursors[i]->next;
            cursors[i] = next ? next : cursors[--count];
            if (next) fetch_record(next);
        }
    }
}

size_t evqi_wheel_take_following(evqi_wheel *wheel, evqi_bucket taken, evqi_record **lists) {
    const evqi_level *level = evqi_wheel_level(wheel, taken.shift);
    const uint32_t first = evqi_wheel_position(wheel, taken.first, taken.shift);
    size_t count = 0;
    for (uint32_t i = 1; i < EVQI_LISTS_TO_FETCH; i++) {
        evqi_record **bucket = &level->buckets[(first + i) & wheel->ring_mask];
        lists[count] = *bucket;
        count += *bucket != NULL;
        *bucket = NULL;
    }
    return count;
}

size_t evqi_wheel_validate(const evqi_wheel *wheel) {
    size_t count = 0;
    EVQI_ASSERT(!wheel->in_use || wheel->in_use >> wheel->earliest & 1);
    for (unsigned shift = 0; shift < EVQI_LEVELS * EVQI_LEVEL_STEP; shift += EVQI_LEVEL_STEP) {
        const evqi_level *level = &wheel->levels[shift / EVQI_LEVEL_STEP];
        const bool is_in_use = wheel->in_use >> shift & 1;
        EVQI_ASSERT(is_in_use ? level->first >= evqi_wheel_first(wheel) : level->first == INT64_MAX);
        for (uint32_t at = 0; level->marks && at <= wheel->ring_mask; at++) {
            for (const evqi_record *record = level->buckets[at]; record; record = record->next, count++) {
                EVQI_ASSERT(record->place == EVQI_IN_WHEEL && *record->link == record);
                EVQI_ASSERT(is_in_use && level->marks[at / 64] >> at % 64 & 1);
                EVQI_ASSERT(record->time >= level->first &&
                            evqi_wheel_position(wheel, record->time, shift) == at);
            }
        }
    }
    return count;
}
