#include "core/timeline/bucket.h"

/* While a span is being copied, its keys are in two places. */
enum { CHUNKS_IN_TRANSIT = 2 };

static evqi_ref *link_of(const evqi_chunks *chunks, evqi_ref chunk) {
    return evqi_pool_at(chunks->pool, chunk);
}

size_t evqi_chunks_capacity(const evqi_chunks *chunks, uint32_t buckets) {
    if (chunks->owned <= CHUNKS_IN_TRANSIT) return 0;
    const size_t usable = chunks->owned - CHUNKS_IN_TRANSIT;
    /* At worst, every bucket ends in a chunk that holds one key. */
    return usable <= buckets ? usable : buckets + (usable - buckets) * (chunks->mask / EVQI_KEY_WORDS);
}

static void give_chunk(evqi_chunks *chunks, evqi_ref chunk) {
    *link_of(chunks, chunk) = chunks->idle;
    chunks->idle = chunk;
}

static evqi_ref take_chunk(evqi_chunks *chunks) {
    const evqi_ref chunk = chunks->idle;
    chunks->idle = *link_of(chunks, chunk);
    return chunk;
}

bool evqi_chunks_grow(evqi_chunks *chunks) {
    const evqi_ref chunk = evqi_pool_take_block(chunks->pool, (size_t)(chunks->mask + 1) * EVQI_WORD);
    if (!chunk) return false;
    give_chunk(chunks, chunk);
    chunks->owned++;
    return true;
}

void evqi_chunks_shrink(evqi_chunks *chunks) {
    evqi_pool_give_block(chunks->pool, take_chunk(chunks));
    chunks->owned--;
}

void evqi_bucket_extend(evqi_chunks *chunks, evqi_bucket *bucket) {
    const evqi_ref chunk = take_chunk(chunks);
    if (bucket->count) {
        *link_of(chunks, bucket->tail - chunks->mask - 1) = chunk;
    } else {
        bucket->head = chunk + 1;
    }
    bucket->tail = chunk + 1;
}

evqi_span evqi_bucket_span(const evqi_chunks *chunks, const evqi_bucket *bucket) {
    const uint32_t to_end = (chunks->mask + 1 - (bucket->head & chunks->mask)) / EVQI_KEY_WORDS;
    if (bucket->count > to_end) {
        /* Chunks are scattered, so the hardware cannot guess the next one. */
        const char *next = evqi_pool_at(chunks->pool, *link_of(chunks, bucket->head & ~chunks->mask));
        for (uint32_t word = 0; word < chunks->mask; word += 8) EVQ_PREFETCH(next + (size_t)word * EVQI_WORD);
    }
    return (evqi_span){evqi_pool_at(chunks->pool, bucket->head),
                       bucket->count < to_end ? bucket->count : to_end};
}

void evqi_bucket_skip(const evqi_chunks *chunks, evqi_bucket *copy, evqi_span span) {
    copy->count -= span.count;
    if (copy->count) {
        copy->head = *link_of(chunks, copy->head & ~chunks->mask) + 1;
    } else {
        copy->head = copy->tail = 0;
    }
}

void evqi_bucket_drop(evqi_chunks *chunks, evqi_bucket *bucket, evqi_span span) {
    const evqi_ref chunk = bucket->head & ~chunks->mask;
    evqi_bucket_skip(chunks, bucket, span);
    give_chunk(chunks, chunk);
}

void evqi_bucket_pour(evqi_chunks *chunks, evqi_bucket *from, evqi_bucket *to) {
    while (from->count) {
        const evqi_span span = evqi_bucket_span(chunks, from);
        for (uint32_t i = 0; i < span.count; i++) evqi_bucket_push(chunks, to, span.keys[i]);
        evqi_bucket_drop(chunks, from, span);
    }
}

uint32_t evqi_bucket_sweep(evqi_chunks *chunks, evqi_bucket *bucket) {
    const uint32_t before = bucket->count;
    evqi_bucket kept = {0};
    while (bucket->count) {
        const evqi_span span = evqi_bucket_span(chunks, bucket);
        /* Testing first, without branching, lets the cache misses on the records overlap. */
        uint32_t live = 0;
        for (uint32_t i = 0; i < span.count; i++) {
            live |= (uint32_t)evqi_key_is_live(chunks->pool, &span.keys[i]) << i;
        }
        for (; live; live &= live - 1) evqi_bucket_push(chunks, &kept, span.keys[evqi_lowest_bit(live)]);
        evqi_bucket_drop(chunks, bucket, span);
    }
    *bucket = kept;
    return before - kept.count;
}
