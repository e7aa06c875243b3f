/* Finding records by handle and by target.
 *
 * Both are hash tables chained through the records, so adding to them cannot fail: a table that cannot grow
 * only gets slower. Broadcasts are left out of the second. */
#ifndef EVQI_INDEX_H
#define EVQI_INDEX_H

#include "base/hash.h"
#include "core/queue/marks.h"
#include "core/record.h"

typedef struct evqi_table {
    evqi_ref *chains;
    size_t count, crowded_at;
    uint32_t mask; /* its size, a power of two, less one */
    evqi_ref block;
} evqi_table;

typedef struct evqi_index {
    evqi_table handles, targets;
    evqi_marks marks;
} evqi_index;

/* Its memory is the pool's to free. */
bool evqi_index_init(evqi_index *index, evqi_pool *pool);

/* Mends the pointers after the pool's pages have moved. */
void evqi_index_relink(evqi_index *index, const evqi_pool *pool);

static inline evqi_ref *evqi_handle_chain(const evqi_index *index, uint64_t handle) {
    return &index->handles.chains[evqi_hash_serial(handle, index->handles.mask)];
}

static inline evqi_ref *evqi_target_chain(const evqi_index *index, evq_target target) {
    return &index->targets.chains[evqi_hash_target(target, index->targets.mask)];
}

static inline evqi_ref evqi_index_find(const evqi_index *index, const evqi_pool *pool, uint64_t handle) {
    evqi_ref ref = *evqi_handle_chain(index, handle);
    while (ref && evqi_record_at(pool, ref)->handle != handle)
        ref = evqi_record_at(pool, ref)->next_by_handle;
    return ref;
}

static inline void evqi_index_link_handle(evqi_index *index, evqi_ref ref, evqi_record *record) {
    evqi_ref *chain = evqi_handle_chain(index, record->handle);
    record->next_by_handle = *chain;
    *chain = ref;
}

static inline void evqi_index_link_target(evqi_index *index, const evqi_pool *pool, evqi_ref ref,
                                          evqi_record *record) {
    evqi_ref *chain = evqi_target_chain(index, record->target);
    record->previous_by_target = 0;
    record->next_by_target = *chain;
    if (*chain) evqi_record_at(pool, *chain)->previous_by_target = ref;
    *chain = ref;
}

/* Resizes the tables to suit what they hold, if there is memory. They shrink only if `may_shrink`. */
void evqi_index_fit(evqi_index *index, evqi_pool *pool, bool may_shrink);

/* Marks the handles that are added from now until the table is resized. False if memory is short. */
bool evqi_index_start_marks(evqi_index *index, evqi_pool *pool);

static inline bool evqi_index_is_crowded(const evqi_index *index) {
    return index->handles.count > index->handles.crowded_at ||
           index->targets.count > index->targets.crowded_at;
}

/* Adds a record. Returns whether the index should now be fitted. */
static inline bool evqi_index_link(evqi_index *index, const evqi_pool *pool, evqi_ref ref,
                                   evqi_record *record, bool is_pooled) {
    evqi_index_link_handle(index, ref, record);
    index->handles.count++;
    if (EVQ_UNLIKELY(index->marks.words) && is_pooled) evqi_mark(&index->marks, record->handle);
    if (record->target != EVQ_ALL) {
        evqi_index_link_target(index, pool, ref, record);
        if (++index->targets.count > index->targets.crowded_at) return true;
    }
    return index->handles.count > index->handles.crowded_at;
}

static inline void evqi_index_remove(evqi_index *index, const evqi_pool *pool, evqi_ref ref,
                                     const evqi_record *record) {
    evqi_ref *link = evqi_handle_chain(index, record->handle);
    while (EVQ_UNLIKELY(*link != ref)) link = &evqi_record_at(pool, *link)->next_by_handle;
    *link = record->next_by_handle;
    index->handles.count--;
    if (index->marks.words) evqi_unmark(&index->marks, record->handle);
    if (record->target == EVQ_ALL) return;

    const evqi_ref previous = record->previous_by_target;
    const evqi_ref next = record->next_by_target;
    *(previous ? &evqi_record_at(pool, previous)->next_by_target : evqi_target_chain(index, record->target)) =
        next;
    if (next) evqi_record_at(pool, next)->previous_by_target = previous;
    index->targets.count--;
}

/* Starts to load what removing a targeted record, and adding another for its target, will touch. */
EVQ_ALWAYS_INLINE void evqi_index_fetch_neighbours(const evqi_index *index, const evqi_pool *pool,
                                                   const evqi_record *record) {
    EVQ_PREFETCH(evqi_target_chain(index, record->target));
    if (record->previous_by_target)
        EVQ_PREFETCH(&evqi_record_at(pool, record->previous_by_target)->next_by_target);
    if (record->next_by_target)
        EVQ_PREFETCH(&evqi_record_at(pool, record->next_by_target)->previous_by_target);
}

/* A walk over every indexed record, in no useful order. Start it at zero. */
typedef struct evqi_index_walk {
    uint32_t chain;
    evqi_ref next;
} evqi_index_walk;

/* The next record, or 0. The caller may remove that record, but must add none. */
static inline evqi_ref evqi_index_next(const evqi_index *index, const evqi_pool *pool,
                                       evqi_index_walk *walk) {
    const evqi_table *table = &index->handles;
    while (!walk->next && walk->chain <= table->mask) {
        const evqi_ref ahead = table->chains[(walk->chain + 32) & table->mask];
        if (ahead) evqi_record_fetch(pool, ahead);
        walk->next = table->chains[walk->chain++];
    }
    const evqi_ref ref = walk->next;
    if (ref) walk->next = evqi_record_at(pool, ref)->next_by_handle;
    return ref;
}

#endif
