#include "invariants.h"

#include "core/bus.h"
#include "support/testing.h"

/* What walking a phase's keys has found. */
typedef struct census {
    const evqi_pool *pool;
    const evqi_phase *phase;
    size_t keys, live, held, chunks;
} census;

static void count_key(census *c, const evqi_key *key, evqi_tick first, evqi_tick last) {
    c->keys++;
    assert_true(key->tick >= first && key->tick <= last);
    if (!evqi_key_is_live(c->pool, key)) return;
    const evqi_record *record = evqi_record_at(c->pool, key->record);
    c->live++;
    c->held += record->state == EVQI_HELD;
    assert_true(record->state == EVQI_HELD ||
                (record->state == EVQI_TIMED && record->time >= c->phase->clock));
    assert_true(key->tick == evqi_tick_of(record->time) && key->priority == record->priority);
}

static void count_bucket(census *c, evqi_bucket bucket, evqi_tick first, evqi_tick last) {
    const uint32_t mask = c->phase->timeline.wheel.chunks.mask;
    c->chunks += bucket.count > 0;
    for (; bucket.count; bucket.count--, bucket.head += EVQI_KEY_WORDS) {
        if (!(bucket.head & mask)) {
            bucket.head = *(evqi_ref *)evqi_pool_at(c->pool, bucket.head - mask - 1) + 1;
            c->chunks++;
        }
        count_key(c, evqi_pool_at(c->pool, bucket.head), first, last);
    }
    assert_int_equal(bucket.head, bucket.tail);
}

/* `base` is a tick that shares the level's higher digits. */
static void count_level(census *c, const evqi_level *level, unsigned number, evqi_tick base) {
    const unsigned shift = number * EVQI_DIGIT_BITS;
    for (unsigned digit = 0; digit < EVQI_DIGITS; digit++) {
        const evqi_tick start = ((base >> shift & ~(evqi_tick)(EVQI_DIGITS - 1)) | digit) << shift;
        if (level->occupied >> digit & 1) {
            assert_true(start > c->phase->timeline.horizon && start >= c->phase->timeline.wheel.cursor);
            count_bucket(c, level->buckets[digit], start, start + ((UINT64_C(1) << shift) - 1));
        } else {
            assert_int_equal(level->buckets[digit].count, 0);
        }
    }
}

/* Returns how many live keys there are. */
static size_t check_timeline(const evqi_pool *pool, const evqi_phase *phase) {
    const evqi_timeline *t = &phase->timeline;
    census c = {.pool = pool, .phase = phase};
    for (unsigned i = 0; i < EVQI_LEVELS; i++) {
        assert_int_equal(t->wheel.levels_in_use >> i & 1, t->wheel.levels[i].occupied != 0);
        count_level(&c, &t->wheel.levels[i], i, t->wheel.cursor);
    }
    for (const evqi_preview *p = t->wheel.previews; p < t->wheel.previews + EVQI_PREVIEWS; p++) {
        if (p->level) count_level(&c, &p->below, p->level - 1, p->start);
    }
    for (uint32_t i = t->front_next; i < t->front.count; i++) {
        count_key(&c, &t->front.keys[i], 0, t->horizon);
        assert_true(i == t->front_next || evqi_key_precedes(&t->front.keys[i - 1], &t->front.keys[i]));
    }
    for (uint32_t i = 0; i < t->heap.count; i++) {
        count_key(&c, &t->heap.keys[i], 0, t->horizon);
        assert_true(i == 0 || evqi_key_precedes(&t->heap.keys[(i - 1) / 2], &t->heap.keys[i]));
    }
    count_bucket(&c, t->crowd, t->horizon, t->horizon);
    count_bucket(&c, t->held, 0, UINT64_MAX);
    for (evqi_ref chunk = t->wheel.chunks.idle; chunk; chunk = *(evqi_ref *)evqi_pool_at(pool, chunk))
        c.chunks++;

    assert_int_equal(c.keys, t->count);
    assert_int_equal(c.keys - c.live, t->stale);
    assert_int_equal(c.held, phase->held_count);
    assert_int_equal(c.chunks, t->wheel.chunks.owned);
    assert_true(t->count <= t->capacity);
    return c.live;
}

static void check_lane(const evqi_pool *pool, const evqi_lane *lane, size_t *by_state) {
    size_t gone_size = 0;
    size_t pages = 1;
    uint64_t last_handle = 0;
    for (evqi_ref ref = lane->head; (char *)evqi_record_at(pool, ref) != lane->open->tail;) {
        const evqi_record *record = evqi_record_at(pool, ref);
        if (record->state == EVQI_PAGE_END) {
            pages++;
            ref = record->type;
            continue;
        }
        assert_true(record->handle > last_handle);
        last_handle = record->handle;
        by_state[record->state]++;
        if (record->state == EVQI_GONE) gone_size += (size_t)record->room * EVQI_WORD;
        ref += record->room;
    }
    assert_int_equal(gone_size, lane->gone_size);
    assert_int_equal(pages, lane->pages);
}

static void check_index(const evqi_queue *queue, size_t *by_state) {
    const evqi_marks *marks = &queue->index.marks;
    size_t targeted = 0;
    size_t marked = 0;
    evqi_index_walk walk = {0};
    for (evqi_ref ref; (ref = evqi_index_next(&queue->index, &queue->pool, &walk));) {
        const evqi_record *record = evqi_record_at(&queue->pool, ref);
        assert_int_equal(evqi_index_find(&queue->index, &queue->pool, record->handle), ref);
        by_state[record->state]++;
        marked += marks->words && evqi_is_marked(marks, record->handle);
        if (record->target == EVQ_ALL) continue;
        targeted++;
        const evqi_ref previous = record->previous_by_target;
        assert_int_equal(ref, previous ? evqi_record_at(&queue->pool, previous)->next_by_target
                                       : *evqi_target_chain(&queue->index, record->target));
    }
    assert_int_equal(targeted, queue->index.targets.count);
    for (uint32_t i = 0; marks->words && i <= marks->mask; i++) {
        for (uint32_t bits = (uint32_t)marks->words[i]; bits; bits &= bits - 1) marked--;
    }
    assert_int_equal(marked, 0);
}

static void check_pool(const evqi_pool *pool) {
    size_t held = 0;
    size_t unaccounted = 0;
    for (uint32_t number = 1; number < pool->page_count; number++) {
        const evqi_page *page = &pool->pages[number];
        if (!page->base) continue;
        const size_t size = evqi_pool_page_size(pool, page->size_class);
        assert_int_equal(page->scratch, 0);
        held += size;
        unaccounted += size - size % pool->classes[page->size_class].size;
    }
    for (unsigned i = 0; i < EVQI_CLASSES; i++) {
        for (evqi_ref ref = pool->classes[i].idle; ref; ref = *(evqi_ref *)evqi_pool_at(pool, ref)) {
            assert_int_equal(pool->pages[ref >> EVQI_OFFSET_BITS].size_class, i);
            unaccounted -= pool->classes[i].size;
        }
    }
    assert_int_equal(held, pool->held);
    assert_int_equal(unaccounted, pool->used);
}

void check_invariants(const evq_bus *bus) {
    (void)evq_pending_count(bus); /* clears the backlog */
    const evqi_queue *queue = &bus->queue;
    size_t in_lanes[EVQI_PAGE_END] = {0};
    size_t indexed[EVQI_PAGE_END] = {0};
    size_t keys = 0;
    for (evq_phase i = 0; i < bus->schema->phase_count; i++) {
        keys += check_timeline(&queue->pool, &queue->phases[i]);
        check_lane(&queue->pool, &queue->phases[i].lane, in_lanes);
    }
    check_index(queue, indexed);
    check_pool(&queue->pool);
    assert_int_equal(keys, indexed[EVQI_TIMED] + indexed[EVQI_HELD]);
    assert_int_equal(in_lanes[EVQI_IN_LANE], indexed[EVQI_IN_LANE]);
    assert_int_equal(queue->index.handles.count,
                     keys + indexed[EVQI_IN_LANE] + indexed[EVQI_PAUSED] + indexed[EVQI_PAUSED_HELD]);
    assert_int_equal(evqi_queue_pending(queue), queue->index.handles.count + in_lanes[EVQI_FRESH]);
    assert_true(!bus->calls.depth && !bus->calls.unsettled && !queue->pins);
    assert_true(bus->memory.bytes <= bus->memory.cap);
}
