/* One phase's keys, in exact delivery order.
 *
 * Most wait in the wheel. As its earliest buckets come due they are sorted into the front, and `horizon`
 * moves to their end. A key that arrives later, for a time within the horizon, goes to a small heap; the
 * next key is the earlier of the front's and the heap's. If the heap grows large, everything within the
 * horizon goes back into the wheel. */
#ifndef EVQI_TIMELINE_H
#define EVQI_TIMELINE_H

#include "core/timeline/wheel.h"

/* An array of keys in a block of the pool. */
typedef struct evqi_key_array {
    evqi_key *keys;
    uint32_t count, capacity;
    evqi_ref block;
} evqi_key_array;

typedef struct evqi_timeline {
    evqi_key_array front;
    uint32_t front_next;
    evqi_key_array heap;
    uint32_t heap_limit; /* the size at which to weigh rewinding again */
    evqi_tick horizon;   /* the wheel's keys are later than this, and the others are not */
    evqi_bucket crowd;   /* the sorted rest of a tick that has too many keys for the front */
    evqi_bucket held;    /* keys for the next frame, outside the order */
    size_t count, stale; /* all keys, and how many of them are stale */
    size_t capacity, live_capacity;
    evqi_wheel wheel;
} evqi_timeline;

/* `chunk_size` is 32, 128 or 512 bytes, and `clock` is above INT64_MIN. Its memory is the pool's to free. */
bool evqi_timeline_init(evqi_timeline *timeline, evqi_pool *pool, uint32_t chunk_size, evq_time clock);

/* Mends the pointers after the timeline or the pool's pages have moved. */
void evqi_timeline_relink(evqi_timeline *timeline, evqi_pool *pool);

/* If not, there may be room all the same: reserving tells. */
static inline bool evqi_timeline_has_room(const evqi_timeline *timeline) {
    return timeline->count < timeline->live_capacity;
}

/* Makes room for one more key. */
bool evqi_timeline_reserve(evqi_timeline *timeline);

void evqi_timeline_push_near(evqi_timeline *timeline, evqi_key key, evq_time clock);

/* These need room. The key must not be before `clock`. */
static inline void evqi_timeline_push(evqi_timeline *timeline, evqi_key key, evq_time clock) {
    timeline->count++;
    if (EVQ_LIKELY(key.tick > timeline->horizon)) {
        evqi_wheel_push(&timeline->wheel, key);
    } else {
        evqi_timeline_push_near(timeline, key, clock);
    }
}

/* The same, unless it would take a call. */
EVQ_ALWAYS_INLINE bool evqi_timeline_try_push(evqi_timeline *timeline, const evqi_pool *pool, evqi_key key) {
    if (EVQ_UNLIKELY(key.tick <= timeline->horizon)) return false;
    evqi_bucket *bucket = evqi_wheel_bucket(&timeline->wheel, key.tick);
    if (EVQ_UNLIKELY(evqi_bucket_is_full(&timeline->wheel.chunks, bucket))) return false;
    timeline->count++;
    evqi_bucket_append(pool, bucket, key);
    return true;
}

static inline void evqi_timeline_hold(evqi_timeline *timeline, evqi_key key) {
    timeline->count++;
    evqi_bucket_push(&timeline->wheel.chunks, &timeline->held, key);
}

/* Makes the held keys, and their records, due at `clock`. */
void evqi_timeline_release_held(evqi_timeline *timeline, evq_time clock);

/* The first key within the horizon, live or not. It is only right if the front is not empty. */
static inline const evqi_key *evqi_timeline_nearest(const evqi_timeline *timeline) {
    const evqi_key *key = &timeline->front.keys[timeline->front_next];
    return timeline->heap.count && evqi_key_precedes(timeline->heap.keys, key) ? timeline->heap.keys : key;
}

const evqi_key *evqi_timeline_search(evqi_timeline *timeline, evqi_tick limit);

/* The first live key if it is due by `limit`, or NULL. It is valid until the timeline changes. */
EVQ_ALWAYS_INLINE const evqi_key *evqi_timeline_peek(evqi_timeline *timeline, const evqi_pool *pool,
                                                     evq_time limit) {
    if (EVQ_LIKELY(timeline->front_next < timeline->front.count)) {
        const evqi_key *key = evqi_timeline_nearest(timeline);
        if (key->tick > evqi_tick_of(limit)) return NULL;
        if (EVQ_LIKELY(evqi_key_is_live(pool, key))) return key;
    }
    return evqi_timeline_search(timeline, evqi_tick_of(limit));
}

/* The key that is about `distance` places after the next, or NULL. For fetching ahead. */
static inline const evqi_key *evqi_timeline_upcoming(const evqi_timeline *timeline, uint32_t distance) {
    const uint32_t place = timeline->front_next + distance;
    return place < timeline->front.count ? &timeline->front.keys[place] : NULL;
}

void evqi_timeline_pop_heap(evqi_timeline *timeline);

/* Removes the key that peeking has just returned. */
static inline void evqi_timeline_pop(evqi_timeline *timeline, const evqi_key *key) {
    timeline->count--;
    if (EVQ_UNLIKELY(key == timeline->heap.keys)) {
        evqi_timeline_pop_heap(timeline);
    } else {
        timeline->front_next++;
    }
}

/* Call it when a dispatch has taken every key due by `now`. `clock` is where that dispatch began. */
void evqi_timeline_advance(evqi_timeline *timeline, evq_time clock, evq_time now);

void evqi_timeline_sweep_step(evqi_timeline *timeline);

/* Notes that a key has gone stale. Sweeping a little whenever they outnumber the live ones bounds them. */
static inline void evqi_timeline_note_stale(evqi_timeline *timeline) {
    if (EVQ_UNLIKELY(++timeline->stale > timeline->count / 2 + 32)) evqi_timeline_sweep_step(timeline);
}

/* Starts again at any `clock`. No live key may remain. */
void evqi_timeline_reset(evqi_timeline *timeline, evq_time clock);

/* Removes every stale key, and gives the pool the chunks that are not needed. */
void evqi_timeline_trim(evqi_timeline *timeline);

#endif
