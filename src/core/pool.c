#include "core/pool.h"

enum { RECORDS_TO_FLUSH = 1024 };

evqi_record *evqi_pool_take_new(evqi_pool *pool, size_t size) {
    evqi_record *record = evqi_heap_take(pool->heap, size, EVQI_FOR_EVENT);
    if (!record) return NULL;
    record->place = EVQI_GONE;
    if (size > EVQI_LARGEST_POOLED) {
        pool->large_count++;
        pool->large_bytes += evqi_chunk_size(record);
    } else {
        pool->owned[size / EVQI_GRAIN]++;
        evqi_heap_note(pool->heap, record);
    }
    return record;
}

size_t evqi_pool_count(const evqi_pool *pool) {
    size_t count = 0;
    for (size_t grains = 0; grains < EVQI_POOL_SIZES; grains++) count += pool->owned[grains];
    return count;
}

void evqi_pool_give_large(evqi_pool *pool, evqi_record *record) {
    pool->large_count--;
    pool->large_bytes -= evqi_chunk_size(record);
    evqi_heap_give(pool->heap, record);
}

void evqi_pool_give_all(evqi_pool *pool, evqi_list *list) {
    for (evqi_record *record = list->first, *next; record; record = next) {
        next = record->next;
        record->place = EVQI_GONE;
        evqi_pool_give(pool, record);
    }
    evqi_list_init(list);
}

bool evqi_pool_flush(evqi_pool *pool) {
    size_t flushed = 0;
    for (size_t grains = 0; grains < EVQI_POOL_SIZES; grains++) {
        for (; pool->spare[grains] && flushed < RECORDS_TO_FLUSH; flushed++) {
            evqi_record *record = evqi_pool_take_spare(pool, grains * EVQI_GRAIN);
            evqi_heap_note(pool->heap, record);
            evqi_heap_give(pool->heap, record);
            pool->owned[grains]--;
        }
    }
    return flushed > 0;
}
