/* The records that events have left, kept by size so that the next post takes one without asking the heap.
 *
 * The heap counts them as used. It has them back, through evqi_pool_flush, when it is short or has grown to
 * twice what it needs.
 *
 * Whatever record is not pending, spare or not, has a place of EVQI_GONE or above. Each pooled record that
 * is taken from the heap or given back is noted in its history. */
#ifndef EVQI_POOL_H
#define EVQI_POOL_H

#include "core/record.h"

enum { EVQI_LARGEST_POOLED = 512, EVQI_POOL_SIZES = EVQI_LARGEST_POOLED / EVQI_GRAIN + 1 };

typedef struct evqi_pool {
    evqi_record *spare[EVQI_POOL_SIZES]; /* by grains; each is a list through `next` */
    uint32_t owned[EVQI_POOL_SIZES];     /* how many of each size there are, spare or not */
    size_t large_count, large_bytes;     /* of those that are too large to be kept */
    uint64_t snapshot_serial;            /* the queue's, at the last snapshot */
    evqi_heap *heap;
} evqi_pool;

/* A record from the heap, or NULL. */
evqi_record *evqi_pool_take_new(evqi_pool *pool, size_t size);

/* Gives the heap some spare records, few enough that no call stalls. False if there were none. */
bool evqi_pool_flush(evqi_pool *pool);

/* How many pooled records there are, spare or not. */
size_t evqi_pool_count(const evqi_pool *pool);

/* What evqi_pool_give falls back on. */
void evqi_pool_give_large(evqi_pool *pool, evqi_record *record);

/* Gives back every record of a list, and empties it. */
void evqi_pool_give_all(evqi_pool *pool, evqi_list *list);

/* A spare record, or NULL. `size` is a multiple of a grain. */
static inline evqi_record *evqi_pool_take_spare(evqi_pool *pool, size_t size) {
    const size_t grains = size / EVQI_GRAIN;
    evqi_record *record = EVQ_LIKELY(size <= EVQI_LARGEST_POOLED) ? pool->spare[grains] : NULL;
    if (EVQ_LIKELY(record)) pool->spare[grains] = record->next;
    return record;
}

static inline evqi_record *evqi_pool_take(evqi_pool *pool, size_t size) {
    evqi_record *record = evqi_pool_take_spare(pool, size);
    return EVQ_LIKELY(record) ? record : evqi_pool_take_new(pool, size);
}

static inline void evqi_pool_give(evqi_pool *pool, evqi_record *record) {
    const size_t grains = record->tag / EVQI_GRAIN;
    EVQI_ASSERT(record->place >= EVQI_GONE);
#ifdef EVQ_CHECKS
    for (size_t i = sizeof record->tag; i < grains * EVQI_GRAIN && i < EVQI_LARGEST_POOLED; i++)
        ((char *)record)[i] = '!';
#endif
    if (EVQ_UNLIKELY(grains >= EVQI_POOL_SIZES)) {
        evqi_pool_give_large(pool, record);
        return;
    }
    record->next = pool->spare[grains];
    pool->spare[grains] = record;
}

#endif
