/* Finding pending records by handle and by target.
 *
 * Both tables chain through the records, so adding one cannot fail: without memory for larger tables, the
 * chains only get longer. A record is on one target list: its type's, if it is a broadcast, and otherwise the
 * one that its target hashes to. So a post searches nothing, and makes nothing for a target.
 *
 * A search for one type on a target with very many events sifts them: each moves to the list that its target
 * and type hash to together, and a small filter remembers which targets may have been sifted.
 *
 * So broadcasts and sifted events are found type by type. Every type that has any is on a list of such types,
 * and leaves it only when a search finds that it has none. */
#ifndef EVQI_INDEX_H
#define EVQI_INDEX_H

#include "base/hash.h"
#include "core/types.h"

enum { EVQI_HANDLES_A_TARGET_LIST = 4 };

typedef struct evqi_index {
    evqi_record **by_handle, **by_target; /* one after the other, in `smallest` or in one chunk */
    uint32_t handle_mask, target_lists;
    unsigned target_shift; /* 64, less the bits of a target list's position */
    uint32_t capacity;     /* the most handle chains that there is room for */
    uint32_t walks;        /* while one is under way, the tables stay as they are */
    uint64_t sifted_targets;
    evq_type first_listed[EVQI_TYPE_LISTS]; /* each list ends with EVQ_NO_TYPE */
    evqi_record *smallest[2 * (EVQI_HANDLES_A_TARGET_LIST + 1)];
} evqi_index;

/* It points into itself, so it cannot be moved. */
void evqi_index_init(evqi_index *index);
void evqi_index_destroy(evqi_index *index, evqi_heap *heap);

/* Drops every record, without touching any. The types' broadcasts and counts are the caller's to clear. */
void evqi_index_clear(evqi_index *index);

/* Enlarges the tables to suit `count` records, if there is the memory. */
void evqi_index_reserve(evqi_index *index, evqi_heap *heap, size_t count);

/* Uses less of tables that are much too large for `count` records, so that a walk is quick. */
void evqi_index_fit(evqi_index *index, size_t count);

/* That, and gives the heap the rest. Says whether there was any. */
bool evqi_index_trim(evqi_index *index, evqi_heap *heap, size_t count);

/* What it holds of the heap, at least. */
size_t evqi_index_bytes(const evqi_index *index);

/* It may remove the record that it is given, and no other. */
typedef void (*evqi_record_visitor)(evqi_record *record, void *user);

/* Visits the records for `target`, of exactly `type` unless that is EVQ_NO_TYPE, in no useful order. */
void evqi_index_visit_target(evqi_index *index, const evqi_types *types, evq_target target, evq_type type,
                             evqi_record_visitor visitor, void *user);

/* The first of the types that have broadcasts, or else sifted events, or EVQ_NO_TYPE. */
evq_type evqi_index_listed(evqi_index *index, const evqi_types *types, evqi_type_list list);

/* Takes the types that have no events off the lists, as must be done before their slots are vacated. */
void evqi_index_prune(evqi_index *index, const evqi_types *types);

/* Visits records, from about the handle `newest` back, until `*wanted` is 0 or it has visited them all. */
void evqi_index_visit_back(evqi_index *index, uint64_t newest, const size_t *wanted,
                           evqi_record_visitor visitor, void *user);

/* Returns how many records there are. */
size_t evqi_index_validate(const evqi_index *index, const evqi_types *types);

static inline evqi_record **evqi_index_chain(const evqi_index *index, uint64_t handle) {
    return &index->by_handle[evqi_hash_serial(handle, index->handle_mask)];
}

static inline evqi_record **evqi_index_target_list(const evqi_index *index, evq_target target) {
    return &index->by_target[evqi_hash_bits(target) >> index->target_shift];
}

static inline evqi_record *evqi_index_find(const evqi_index *index, uint64_t handle) {
    evqi_record *record = *evqi_index_chain(index, handle);
    while (record && record->handle != handle) record = record->next_by_handle;
    return record;
}

static inline void evqi_index_add_handle(evqi_index *index, evqi_record *record) {
    evqi_record **chain = evqi_index_chain(index, record->handle);
    record->next_by_handle = *chain;
    *chain = record;
}

static inline void evqi_link_by_target(evqi_record **list, evqi_record *record) {
    evqi_record *next = *list;
    evqi_either(next, record)->link_by_target = &record->next_by_target;
    record->next_by_target = next;
    record->link_by_target = list;
    *list = record;
}

static inline void evqi_unlink_by_target(evqi_record *record) {
    evqi_record *next = record->next_by_target;
    *record->link_by_target = next;
    evqi_either(next, record)->link_by_target = record->link_by_target;
}

static inline void evqi_index_list_type(evqi_index *index, evqi_type *type, evqi_type_list list) {
    if (EVQ_LIKELY(type->is_listed[list])) return;
    type->is_listed[list] = true;
    type->next_listed[list] = index->first_listed[list];
    index->first_listed[list] = type->number;
}

EVQ_ALWAYS_INLINE void evqi_index_add(evqi_index *index, evqi_type *type, evqi_record *record) {
    EVQI_ASSERT(!(record->flags & EVQI_IS_SIFTED) && type->number == record->type);
    const evq_target target = record->target;
    evqi_index_add_handle(index, record);
    type->indexed++;
    if (target != EVQ_ALL) {
        evqi_link_by_target(evqi_index_target_list(index, target), record);
        return;
    }
    evqi_link_by_target(&type->broadcasts, record);
    if (!record->next_by_target) evqi_index_list_type(index, type, EVQI_WITH_BROADCASTS);
}

EVQ_ALWAYS_INLINE void evqi_index_remove(evqi_index *index, evqi_type *type, evqi_record *record) {
    EVQI_ASSERT(type->indexed && type->number == record->type);
    type->indexed--;
    evqi_record **link = evqi_index_chain(index, record->handle);
    while (*link != record) link = &(*link)->next_by_handle;
    *link = record->next_by_handle;
    evqi_unlink_by_target(record);
}

/* Visits every record, in no useful order. */
EVQ_ALWAYS_INLINE void evqi_index_visit(evqi_index *index, evqi_record_visitor visitor, void *user) {
    enum { AHEAD = 16 };
    evqi_record **chains = index->by_handle;
    const size_t count = (size_t)index->handle_mask + 1;
    index->walks++;
    for (size_t at = 0; at < count; at++) {
        if (at + AHEAD < count) EVQ_PREFETCH(chains[at + AHEAD]);
        for (evqi_record *record = chains[at], *next; record; record = next) {
            next = record->next_by_handle;
            visitor(record, user);
        }
    }
    index->walks--;
}

#endif
