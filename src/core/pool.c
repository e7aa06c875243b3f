#include "core/pool.h"

enum { RECORDS_TO_FLUSH = 1024 };

evqi_record *evqi_pool_take_new(evqi_pool *pool, size_t size) {
    evqi_record *record = evqi_heap_take(pool->heap, size, EVQI_FOR_EVENT);
    if (record && size <= EVQI_LARGEST_POOLED) pool->owned[size / EVQI_GRAIN]++;
    return record;
}

bool evqi_pool_flush(evqi_pool *pool) {
    size_t flushed = 0;
    for (size_t grains = 0; grains < EVQI_POOL_SIZES; grains++) {
        for (; pool->spare[grains] && flushed < RECORDS_TO_FLUSH; flushed++) {
            evqi_heap_give(pool->heap, evqi_pool_take_spare(pool, grains * EVQI_GRAIN));
            pool->owned[grains]--;
        }
    }
    return flushed > 0;
}
