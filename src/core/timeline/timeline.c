#include "core/timeline/timeline.h"

#include <string.h>

#include "core/timeline/heap.h"
#include "core/timeline/sort.h"

enum {
    /* The others are `held`, `crowd`, and the two that a sweep or a sort reads and writes. Some count twice,
     * because they are being drained. */
    BUCKETS = EVQI_WHEEL_BUCKETS + EVQI_SORT_BUCKETS + 8,
    SMALLEST_ARRAY = 512, /* bytes; holds any one chunk's keys */
    LARGEST_FRONT = 1024, /* keys, at least; with more it would not stay in the nearest cache */
    GOOD_BATCH = 512,     /* keys in the front, so that their records can be fetched ahead */
    SMALL_HEAP = 16
};

static evqi_pool *pool_of(const evqi_timeline *timeline) {
    return timeline->wheel.chunks.pool;
}

static bool grow_array(evqi_pool *pool, evqi_key_array *array) {
    const size_t size =
        array->block ? (size_t)4 << evqi_highest_bit(array->capacity * sizeof(evqi_key)) : SMALLEST_ARRAY;
    const evqi_ref block = evqi_pool_take_block(pool, size);
    if (!block) return false;
    evqi_key *keys = evqi_pool_at(pool, block);
    if (array->block) {
        memcpy(keys, array->keys, array->count * sizeof *keys);
        evqi_pool_give_block(pool, array->block);
    }
    *array = (evqi_key_array){keys, array->count, (uint32_t)(size / sizeof *keys), block};
    return true;
}

void evqi_timeline_reset(evqi_timeline *timeline, evq_time clock) {
    while (timeline->stale) evqi_timeline_sweep_step(timeline);
    const evqi_chunks chunks = timeline->wheel.chunks;
    memset(&timeline->wheel, 0, sizeof timeline->wheel);
    timeline->wheel.chunks = chunks;
    timeline->wheel.cursor = evqi_tick_of(clock);
    timeline->horizon = timeline->wheel.cursor - 1;
    timeline->front_next = timeline->front.count = 0;
    timeline->heap_limit = SMALL_HEAP;
}

bool evqi_timeline_init(evqi_timeline *timeline, evqi_pool *pool, uint32_t chunk_size, evq_time clock) {
    memset(timeline, 0, sizeof *timeline);
    timeline->wheel.chunks = (evqi_chunks){.pool = pool, .mask = chunk_size / EVQI_WORD - 1};
    evqi_timeline_reset(timeline, clock);
    return grow_array(pool, &timeline->front) && grow_array(pool, &timeline->heap);
}

void evqi_timeline_relink(evqi_timeline *timeline, evqi_pool *pool) {
    timeline->wheel.chunks.pool = pool;
    timeline->front.keys = evqi_pool_at(pool, timeline->front.block);
    timeline->heap.keys = evqi_pool_at(pool, timeline->heap.block);
}

/* ---- Stale keys and room ---- */

static void drop_stale(evqi_timeline *timeline, size_t count) {
    timeline->count -= count;
    timeline->stale -= count;
}

static size_t sweep_near(evqi_timeline *timeline) {
    const evqi_pool *pool = pool_of(timeline);
    evqi_key_array *front = &timeline->front;
    evqi_key_array *heap = &timeline->heap;
    const uint32_t front_count = front->count;
    const uint32_t heap_count = heap->count;
    front->count = timeline->front_next;
    for (uint32_t i = timeline->front_next; i < front_count; i++) {
        if (evqi_key_is_live(pool, &front->keys[i])) front->keys[front->count++] = front->keys[i];
    }
    heap->count = 0;
    for (uint32_t i = 0; i < heap_count; i++) {
        if (evqi_key_is_live(pool, &heap->keys[i])) evqi_heap_push(heap->keys, heap->count++, heap->keys[i]);
    }
    size_t removed = (size_t)(front_count - front->count) + (heap_count - heap->count);
    removed += evqi_bucket_sweep(&timeline->wheel.chunks, &timeline->crowd);
    return removed + evqi_bucket_sweep(&timeline->wheel.chunks, &timeline->held);
}

void evqi_timeline_sweep_step(evqi_timeline *timeline) {
    size_t removed = 0;
    if (!evqi_wheel_sweep_step(&timeline->wheel, &removed)) removed = sweep_near(timeline);
    drop_stale(timeline, removed);
}

static void update_capacity(evqi_timeline *timeline) {
    timeline->capacity = evqi_chunks_capacity(&timeline->wheel.chunks, BUCKETS);
    /* Live keys leave a margin, so that on a full bus each sweep makes room for many posts. */
    timeline->live_capacity = timeline->capacity - timeline->capacity / 16;
}

bool evqi_timeline_reserve(evqi_timeline *timeline) {
    while (!evqi_timeline_has_room(timeline)) {
        if (!evqi_chunks_grow(&timeline->wheel.chunks)) break;
        update_capacity(timeline);
    }
    if (timeline->count - timeline->stale >= timeline->live_capacity) return false;
    if (timeline->count >= timeline->capacity) {
        while (timeline->stale) evqi_timeline_sweep_step(timeline);
    }
    /* A larger front is faster, but any size works. */
    if (timeline->front.capacity < LARGEST_FRONT && timeline->front.capacity < timeline->count / 8) {
        grow_array(pool_of(timeline), &timeline->front);
    }
    return true;
}

void evqi_timeline_trim(evqi_timeline *timeline) {
    while (timeline->stale) evqi_timeline_sweep_step(timeline);
    for (evqi_chunks fewer = timeline->wheel.chunks; fewer.owned;) {
        fewer.owned--;
        const size_t capacity = evqi_chunks_capacity(&fewer, BUCKETS);
        if (capacity - capacity / 16 <= timeline->count) break;
        evqi_chunks_shrink(&timeline->wheel.chunks);
    }
    update_capacity(timeline);
}

/* ---- Keys within the horizon ---- */

void evqi_timeline_pop_heap(evqi_timeline *timeline) {
    evqi_heap_pop(timeline->heap.keys, timeline->heap.count--);
}

static void rewind_to(evqi_timeline *timeline, evqi_tick cursor) {
    evqi_wheel *wheel = &timeline->wheel;
    evqi_wheel_rewind(wheel, cursor);
    for (uint32_t i = timeline->front_next; i < timeline->front.count; i++) {
        evqi_wheel_push(wheel, timeline->front.keys[i]);
    }
    evqi_wheel_absorb(wheel, &timeline->crowd);
    for (; timeline->heap.count; evqi_timeline_pop_heap(timeline))
        evqi_wheel_push(wheel, timeline->heap.keys[0]);
    timeline->front_next = timeline->front.count = 0;
    timeline->heap_limit = SMALL_HEAP;
    timeline->horizon = cursor - 1;
}

/* Lets the heap grow, unless it holds enough keys by now to pay for a rewind, or there is no memory. */
static bool extend_heap(evqi_timeline *timeline, evqi_tick cursor) {
    evqi_key_array *heap = &timeline->heap;
    const size_t cost = evqi_wheel_rewind_cost(&timeline->wheel, cursor) + timeline->crowd.count +
                        (timeline->front.count - timeline->front_next);
    if (heap->count >= cost / 4) return false;
    if (heap->capacity < heap->count * 2 && !grow_array(pool_of(timeline), heap)) return false;
    timeline->heap_limit = heap->count * 2;
    return true;
}

void evqi_timeline_push_near(evqi_timeline *timeline, evqi_key key, evq_time clock) {
    const evqi_tick present = evqi_tick_of(clock);
    const evqi_tick cursor = present < timeline->wheel.cursor ? present : timeline->wheel.cursor;
    if (timeline->heap.count < timeline->heap_limit || extend_heap(timeline, cursor)) {
        evqi_heap_push(timeline->heap.keys, timeline->heap.count++, key);
    } else {
        rewind_to(timeline, cursor);
        evqi_wheel_push(&timeline->wheel, key);
    }
}

void evqi_timeline_release_held(evqi_timeline *timeline, evq_time clock) {
    evqi_chunks *chunks = &timeline->wheel.chunks;
    while (timeline->held.count) {
        const evqi_span span = evqi_bucket_span(chunks, &timeline->held);
        for (uint32_t i = 0; i < span.count; i++) {
            evqi_key key = span.keys[i];
            timeline->count--;
            if (!evqi_key_is_live(chunks->pool, &key)) {
                timeline->stale--;
                continue;
            }
            evqi_record *record = evqi_record_at(chunks->pool, key.record);
            record->state = EVQI_TIMED;
            record->time = clock;
            key.tick = evqi_tick_of(clock);
            evqi_timeline_push(timeline, key, clock);
        }
        evqi_bucket_drop(chunks, &timeline->held, span);
    }
}

/* ---- Taking keys ---- */

static void refill_from_crowd(evqi_timeline *timeline) {
    evqi_key_array *front = &timeline->front;
    while (timeline->crowd.count) {
        const evqi_span span = evqi_bucket_span(&timeline->wheel.chunks, &timeline->crowd);
        if (span.count > front->capacity - front->count) break;
        memcpy(front->keys + front->count, span.keys, span.count * sizeof *span.keys);
        front->count += span.count;
        evqi_bucket_drop(&timeline->wheel.chunks, &timeline->crowd, span);
    }
}

static void refill_from_wheel(evqi_timeline *timeline, evqi_tick limit) {
    evqi_wheel *wheel = &timeline->wheel;
    evqi_key_array *front = &timeline->front;
    timeline->heap_limit = SMALL_HEAP;
    evqi_spoke spoke;
    while (front->count < GOOD_BATCH && !timeline->crowd.count && evqi_wheel_first(wheel, limit, &spoke)) {
        /* Stale keys in the front would leave gaps in the fetching ahead. */
        if (timeline->stale > timeline->count / 8 && spoke.bucket->count <= front->capacity)
            drop_stale(timeline, evqi_bucket_sweep(&wheel->chunks, spoke.bucket));
        const uint32_t count = spoke.bucket->count;
        const unsigned bits = spoke.level * EVQI_DIGIT_BITS;
        if (front->count && count > front->capacity - front->count && count <= front->capacity) break;
        if (count <= front->capacity - front->count && !evqi_wheel_has_preview(wheel, spoke) &&
            evqi_sort_out(&wheel->chunks, spoke.bucket, bits, front->keys + front->count)) {
            front->count += count;
        } else if (spoke.level == 0) {
            timeline->crowd = *spoke.bucket;
            *spoke.bucket = (evqi_bucket){0};
            evqi_sort_tick(&wheel->chunks, &timeline->crowd);
            refill_from_crowd(timeline);
        } else {
            evqi_wheel_split(wheel, spoke, limit);
            timeline->horizon = wheel->cursor - 1;
            continue;
        }
        evqi_wheel_pass(wheel, spoke);
        timeline->horizon = spoke.start + ((UINT64_C(1) << bits) - 1);
    }
}

const evqi_key *evqi_timeline_search(evqi_timeline *timeline, evqi_tick limit) {
    evqi_key_array *front = &timeline->front;
    for (;;) {
        if (timeline->front_next == front->count) {
            timeline->front_next = front->count = 0;
            if (timeline->crowd.count) {
                refill_from_crowd(timeline);
            } else if (!timeline->heap.count) {
                refill_from_wheel(timeline, limit);
            }
            for (uint32_t i = 0; i < front->count && i < EVQI_FETCH_DISTANCE; i++)
                evqi_record_fetch(pool_of(timeline), front->keys[i].record);
        }
        if (!front->count && !timeline->heap.count) return NULL;
        const evqi_key *key = front->count ? evqi_timeline_nearest(timeline) : timeline->heap.keys;
        if (key->tick > limit) return NULL;
        if (evqi_key_is_live(pool_of(timeline), key)) return key;
        evqi_timeline_pop(timeline, key);
        timeline->stale--;
    }
}

void evqi_timeline_advance(evqi_timeline *timeline, evq_time clock, evq_time now) {
    evqi_wheel *wheel = &timeline->wheel;
    if (wheel->cursor < evqi_tick_of(now)) wheel->cursor = evqi_tick_of(now);
    if (!timeline->front.count && !timeline->heap.count) timeline->horizon = wheel->cursor - 1;
    if (timeline->count > LARGEST_FRONT)
        evqi_wheel_work_ahead(wheel, evqi_tick_of(now) - evqi_tick_of(clock));
}
