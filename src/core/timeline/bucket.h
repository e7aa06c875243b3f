/* A bucket is a first-in, first-out list of keys, kept in chunks so that it streams through the cache.
 *
 * Chunks come from a reserve that posting fills in advance. Moving keys between buckets therefore never
 * allocates, and dispatching cannot fail for memory. */
#ifndef EVQI_BUCKET_H
#define EVQI_BUCKET_H

#include "core/timeline/key.h"

enum { EVQI_KEY_WORDS = sizeof(evqi_key) / EVQI_WORD };

/* A chunk is a block: one word that links it to the next, then keys up to its very end. */
typedef struct evqi_chunks {
    evqi_pool *pool;
    evqi_ref idle;
    uint32_t mask;  /* a chunk's size in words, less one */
    uint32_t owned; /* idle or not */
} evqi_chunks;

typedef struct evqi_bucket {
    evqi_ref tail; /* just past the last key; beside `count`, gcc would update the two slowly, as a vector */
    evqi_ref head; /* the first key */
    uint32_t count;
} evqi_bucket;

/* How many keys the reserve can hold, however they are spread over at most `buckets` buckets. */
size_t evqi_chunks_capacity(const evqi_chunks *chunks, uint32_t buckets);

/* Adds one chunk to the reserve, or takes one out. */
bool evqi_chunks_grow(evqi_chunks *chunks);
void evqi_chunks_shrink(evqi_chunks *chunks);

void evqi_bucket_extend(evqi_chunks *chunks, evqi_bucket *bucket);

/* Whether it needs another chunk, as an empty one does. */
static inline bool evqi_bucket_is_full(const evqi_chunks *chunks, const evqi_bucket *bucket) {
    return !(bucket->tail & chunks->mask);
}

static inline void evqi_bucket_append(const evqi_pool *pool, evqi_bucket *bucket, evqi_key key) {
    const evqi_ref tail = bucket->tail;
    bucket->tail = tail + EVQI_KEY_WORDS;
    bucket->count++;
    *(evqi_key *)evqi_pool_at(pool, tail) = key;
}

static inline void evqi_bucket_push(evqi_chunks *chunks, evqi_bucket *bucket, evqi_key key) {
    if (EVQ_UNLIKELY(evqi_bucket_is_full(chunks, bucket))) evqi_bucket_extend(chunks, bucket);
    evqi_bucket_append(chunks->pool, bucket, key);
}

/* Keys that lie side by side. */
typedef struct evqi_span {
    const evqi_key *keys;
    uint32_t count;
} evqi_span;

/* The keys in the first chunk of a bucket that is not empty. */
evqi_span evqi_bucket_span(const evqi_chunks *chunks, const evqi_bucket *bucket);

/* Drops those keys. */
void evqi_bucket_drop(evqi_chunks *chunks, evqi_bucket *bucket, evqi_span span);

/* Steps a copy of a bucket past them, for reading it without changing it. */
void evqi_bucket_skip(const evqi_chunks *chunks, evqi_bucket *copy, evqi_span span);

/* Empties `from` onto the end of `to`. */
void evqi_bucket_pour(evqi_chunks *chunks, evqi_bucket *from, evqi_bucket *to);

/* Removes the stale keys, and returns how many there were. */
uint32_t evqi_bucket_sweep(evqi_chunks *chunks, evqi_bucket *bucket);

#endif
