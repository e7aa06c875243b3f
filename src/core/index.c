#include "core/index.h"

#include <string.h>

enum { LEAST_CHAINS = 2 * EVQI_HANDLES_A_TARGET_LIST, MOST_CHAINS = 1 << 27, MOST_TO_PASS_OVER = 32 };

static size_t tables_size(size_t chains) {
    return (chains + chains / EVQI_HANDLES_A_TARGET_LIST) * sizeof(evqi_record *);
}

static void set_tables(evqi_index *index, evqi_record **tables, uint32_t chains) {
    index->by_handle = tables;
    index->by_target = tables + chains;
    index->handle_mask = chains - 1;
    index->target_lists = chains / EVQI_HANDLES_A_TARGET_LIST;
    index->target_shift = 64 - evqi_highest_bit(index->target_lists);
}

void evqi_index_init(evqi_index *index) {
    *index = (evqi_index){.capacity = LEAST_CHAINS, .first_listed = {EVQ_NO_TYPE, EVQ_NO_TYPE}};
    set_tables(index, index->smallest, index->capacity);
}

void evqi_index_destroy(evqi_index *index, evqi_heap *heap) {
    if (index->by_handle != index->smallest) evqi_heap_release(heap, index->by_handle);
}

void evqi_index_clear(evqi_index *index) {
    memset(index->by_handle, 0, tables_size((size_t)index->handle_mask + 1));
    index->sifted_targets = 0;
}

/* ---- Resizing ---- */

static evqi_record **sifted_list(const evqi_index *index, evq_target target, evq_type type) {
    return evqi_index_target_list(index, evqi_scramble(target) + type);
}

static evqi_record **list_of(const evqi_index *index, const evqi_record *record) {
    return record->flags & EVQI_IS_SIFTED ? sifted_list(index, record->target, record->type)
                                          : evqi_index_target_list(index, record->target);
}

static void relink_by_target(evqi_record *record, void *index) {
    if (record->target != EVQ_ALL) evqi_link_by_target(list_of(index, record), record);
}

/* `tables` may be those in use, because a record only ever moves to a chain that has been done, or is new. */
static void rehash(evqi_index *index, evqi_record **tables, uint32_t chains) {
    evqi_record **old = index->by_handle;
    const size_t old_chains = (size_t)index->handle_mask + 1;
    const size_t kept = tables == old ? old_chains : 0;
    if (chains > kept) memset(tables + kept, 0, (chains - kept) * sizeof(evqi_record *));
    set_tables(index, tables, chains);
    for (size_t at = 0; at < old_chains; at++) {
        evqi_record *record = old[at];
        old[at] = NULL;
        for (evqi_record *next; record; record = next) {
            next = record->next_by_handle;
            evqi_index_add_handle(index, record);
        }
    }
    memset(index->by_target, 0, index->target_lists * sizeof(evqi_record *));
    evqi_index_visit(index, relink_by_target, index);
}

static uint32_t chains_for(size_t count) {
    uint32_t chains = 4 * EVQI_HANDLES_A_TARGET_LIST;
    while (chains < count && chains < MOST_CHAINS) chains *= 2;
    return chains;
}

void evqi_index_reserve(evqi_index *index, evqi_heap *heap, size_t count) {
    if (count <= (size_t)index->handle_mask + 1 || index->walks) return;
    const uint32_t chains = chains_for(count);
    evqi_record **larger =
        chains > index->capacity ? evqi_heap_allocate(heap, tables_size(chains), EVQI_FOR_SPEED) : NULL;
    if (larger) {
        evqi_record **old = index->by_handle;
        rehash(index, larger, chains);
        if (old != index->smallest) evqi_heap_release(heap, old);
        index->capacity = chains;
    } else if (index->capacity > index->handle_mask + 1) {
        rehash(index, index->by_handle, chains < index->capacity ? chains : index->capacity);
    }
}

void evqi_index_fit(evqi_index *index, size_t count) {
    if (!index->walks && chains_for(count) <= index->handle_mask / 4)
        rehash(index, index->by_handle, chains_for(count));
}

bool evqi_index_trim(evqi_index *index, evqi_heap *heap, size_t count) {
    evqi_record **old = index->by_handle;
    if (old != index->smallest && count <= LEAST_CHAINS && !index->walks) {
        /* Even a small piece that stayed would cut an empty block in two. */
        rehash(index, index->smallest, index->capacity = LEAST_CHAINS);
        evqi_heap_release(heap, old);
        return true;
    }
    evqi_index_fit(index, count);
    if (index->capacity == index->handle_mask + 1) return false;
    index->capacity = index->handle_mask + 1;
    evqi_heap_shrink(heap, (char *)index->by_handle - EVQI_CHUNK_HEADER,
                     EVQI_CHUNK_HEADER + tables_size(index->capacity));
    return true;
}

size_t evqi_index_bytes(const evqi_index *index) {
    return index->by_handle == index->smallest ? 0 : tables_size(index->capacity);
}

/* ---- Some types' records ---- */

void evqi_index_visit_back(evqi_index *index, uint64_t newest, const size_t *wanted,
                           evqi_record_visitor visitor, void *user) {
    enum { AHEAD = 16 };
    const uint32_t mask = index->handle_mask, first = evqi_hash_serial(newest, mask);
    index->walks++;
    for (uint32_t back = 0; *wanted && back <= mask; back++) {
        EVQ_PREFETCH(index->by_handle[(first - back - AHEAD) & mask]);
        for (evqi_record *record = index->by_handle[(first - back) & mask], *next; record; record = next) {
            next = record->next_by_handle;
            visitor(record, user);
        }
    }
    index->walks--;
}

evq_type evqi_index_listed(evqi_index *index, const evqi_types *types, evqi_type_list list) {
    for (evq_type *link = &index->first_listed[list]; *link != EVQ_NO_TYPE;) {
        evqi_type *type = &types->slots[*link];
        type->is_listed[list] = list == EVQI_WITH_BROADCASTS ? type->broadcasts != NULL : type->indexed > 0;
        if (type->is_listed[list]) {
            link = &type->next_listed[list];
        } else {
            *link = type->next_listed[list];
        }
    }
    return index->first_listed[list];
}

void evqi_index_prune(evqi_index *index, const evqi_types *types) {
    evqi_index_listed(index, types, EVQI_WITH_BROADCASTS);
    evqi_index_listed(index, types, EVQI_WITH_SIFTED);
}

/* ---- One target's records ---- */

static uint64_t target_bit(evq_target target) {
    return UINT64_C(1) << evqi_scramble(target) % 64;
}

static void sift(evqi_index *index, const evqi_types *types, evq_target target) {
    for (evqi_record *record = *evqi_index_target_list(index, target), *next; record; record = next) {
        next = record->next_by_target;
        if (record->flags & EVQI_IS_SIFTED) continue;
        record->flags |= EVQI_IS_SIFTED;
        index->sifted_targets |= target_bit(record->target);
        evqi_index_list_type(index, &types->slots[record->type], EVQI_WITH_SIFTED);
        evqi_unlink_by_target(record);
        relink_by_target(record, index);
    }
}

typedef struct target_search {
    evq_target target;
    evqi_record_visitor visitor;
    void *user;
} target_search;

/* Returns how many records it passed over. */
static size_t visit_list(const target_search *search, evqi_record *record, evq_type type, unsigned sifted) {
    size_t passed = 0;
    for (evqi_record *next; record; record = next) {
        next = record->next_by_target;
        if (next) {
            EVQ_PREFETCH(next);
            EVQ_PREFETCH(&next->link_by_target);
        }
        if (record->target == search->target && (type == EVQ_NO_TYPE || record->type == type) &&
            (record->flags & EVQI_IS_SIFTED) == sifted) {
            search->visitor(record, search->user);
        } else {
            passed++;
        }
    }
    return passed;
}

/* Visits the target's records that are kept by type: broadcasts, or those that have been sifted. */
static void visit_by_type(const target_search *search, evqi_index *index, const evqi_types *types,
                          evq_type type) {
    if (type == EVQ_NO_TYPE) {
        const evqi_type_list list = search->target == EVQ_ALL ? EVQI_WITH_BROADCASTS : EVQI_WITH_SIFTED;
        for (type = evqi_index_listed(index, types, list); type != EVQ_NO_TYPE;
             type = types->slots[type].next_listed[list])
            visit_by_type(search, index, types, type);
    } else if (search->target == EVQ_ALL) {
        visit_list(search, types->slots[type].broadcasts, type, 0);
    } else if (types->slots[type].is_listed[EVQI_WITH_SIFTED]) {
        visit_list(search, *sifted_list(index, search->target, type), type, EVQI_IS_SIFTED);
    }
}

void evqi_index_visit_target(evqi_index *index, const evqi_types *types, evq_target target, evq_type type,
                             evqi_record_visitor visitor, void *user) {
    const target_search search = {target, visitor, user};
    index->walks++;
    if (target == EVQ_ALL) {
        visit_by_type(&search, index, types, type);
    } else {
        const size_t passed = visit_list(&search, *evqi_index_target_list(index, target), type, 0);
        if (index->sifted_targets && index->sifted_targets & target_bit(target))
            visit_by_type(&search, index, types, type);
        if (passed > MOST_TO_PASS_OVER && type != EVQ_NO_TYPE) sift(index, types, target);
    }
    index->walks--;
}

size_t evqi_index_validate(const evqi_index *index, const evqi_types *types) {
    size_t count = 0, listed = 0, counted = 0;
    for (evqi_record **chain = index->by_handle; chain <= index->by_handle + index->handle_mask; chain++) {
        for (const evqi_record *record = *chain; record; record = record->next_by_handle, count++) {
            EVQI_ASSERT(record->place != EVQI_FRESH && record->place != EVQI_GONE);
            EVQI_ASSERT(evqi_index_find(index, record->handle) == record &&
                        *record->link_by_target == record);
        }
    }
    for (evqi_record **list = index->by_target; list < index->by_target + index->target_lists; list++) {
        for (const evqi_record *record = *list; record; record = record->next_by_target, listed++) {
            EVQI_ASSERT(record->target != EVQ_ALL && list_of(index, record) == list);
            EVQI_ASSERT(!(record->flags & EVQI_IS_SIFTED) ||
                        (index->sifted_targets & target_bit(record->target) &&
                         types->slots[record->type].is_listed[EVQI_WITH_SIFTED]));
        }
    }
    for (const evqi_type *type = types->slots; type < types->slots + types->count; type++) {
        for (const evqi_record *record = type->broadcasts; record; record = record->next_by_target, listed++)
            EVQI_ASSERT(record->target == EVQ_ALL && record->type == type->number);
        EVQI_ASSERT(!type->broadcasts || type->is_listed[EVQI_WITH_BROADCASTS]);
        counted += type->indexed;
    }
    EVQI_ASSERT(listed == count && counted == count);
    return count;
}
