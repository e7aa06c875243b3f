#include "core/queue/index.h"

#include <string.h>

enum { FEWEST_BITS = 5, MOST_BITS = 28 };

static uint32_t bits_of(const evqi_table *table) {
    return evqi_highest_bit(table->mask) + 1;
}

/* Gives `table` new, empty chains. */
static bool renew(evqi_table *table, evqi_pool *pool, uint32_t bits) {
    const size_t bytes = sizeof(evqi_ref) << bits;
    const evqi_ref block = evqi_pool_take_block(pool, bytes);
    if (!block) return false;
    table->chains = memset(evqi_pool_at(pool, block), 0, bytes);
    table->mask = (UINT32_C(1) << bits) - 1;
    table->block = block;
    return true;
}

bool evqi_index_init(evqi_index *index, evqi_pool *pool) {
    *index = (evqi_index){0};
    return renew(&index->handles, pool, FEWEST_BITS) && renew(&index->targets, pool, FEWEST_BITS);
}

void evqi_index_relink(evqi_index *index, const evqi_pool *pool) {
    index->handles.chains = evqi_pool_at(pool, index->handles.block);
    index->targets.chains = evqi_pool_at(pool, index->targets.block);
    if (index->marks.words) index->marks.words = evqi_pool_at(pool, index->marks.block);
}

bool evqi_index_start_marks(evqi_index *index, evqi_pool *pool) {
    /* Twice as many handles as the table has chains. Under a cap, events may need the room more. */
    uint32_t words = (index->handles.mask + 1) >> (EVQI_MARK_BITS - 1);
    if (words >> EVQI_FEWEST_MARK_WORD_BITS == 0) words = 1 << EVQI_FEWEST_MARK_WORD_BITS;
    const size_t bytes = words * sizeof(uint64_t);
    const evqi_ref block =
        pool->memory->bytes < pool->memory->cap / 4 ? evqi_pool_take_block(pool, bytes) : 0;
    if (block) index->marks = (evqi_marks){memset(evqi_pool_at(pool, block), 0, bytes), words - 1, block};
    return block != 0;
}

static void rehash(evqi_index *index, evqi_table *table, evqi_pool *pool, uint32_t bits) {
    const evqi_table old = *table;
    if (bits == bits_of(&old) || !renew(table, pool, bits)) return;
    const bool by_handle = table == &index->handles;
    for (uint32_t chain = 0; chain <= old.mask; chain++) {
        if (chain + 16 <= old.mask && old.chains[chain + 16]) {
            EVQ_PREFETCH(&evqi_record_at(pool, old.chains[chain + 16])->order);
        }
        for (evqi_ref ref = old.chains[chain], next; ref; ref = next) {
            evqi_record *record = evqi_record_at(pool, ref);
            if (by_handle) {
                next = record->next_by_handle;
                evqi_index_link_handle(index, ref, record);
            } else {
                next = record->next_by_target;
                evqi_index_link_target(index, pool, ref, record);
            }
        }
    }
    evqi_pool_give_block(pool, old.block);
    if (!by_handle || !index->marks.words) return;
    evqi_pool_give_block(pool, index->marks.block);
    index->marks = (evqi_marks){0};
}

static void fit_table(evqi_index *index, evqi_table *table, evqi_pool *pool, size_t chains_each,
                      bool may_shrink) {
    /* Under a cap, events need the room more. Chains still average two records at most. */
    const size_t most = pool->memory->cap / 32 / sizeof(evqi_ref);
    uint32_t bits = may_shrink ? FEWEST_BITS : bits_of(table);
    while (bits < MOST_BITS && (size_t)1 << bits < table->count * chains_each && (size_t)2 << bits <= most)
        bits++;
    rehash(index, table, pool, bits);
    table->crowded_at = (table->mask + 1) / chains_each;
    if (table->crowded_at < table->count) table->crowded_at = table->count + table->count / 4;
}

void evqi_index_fit(evqi_index *index, evqi_pool *pool, bool may_shrink) {
    fit_table(index, &index->handles, pool, 2, may_shrink);
    fit_table(index, &index->targets, pool, 1, may_shrink);
}
