/* A hash table of chunks, chained through them, so that adding one cannot fail. Several may have one key. */
#ifndef EVQI_TABLE_H
#define EVQI_TABLE_H

#include "base/hash.h"
#include "base/heap.h"

/* How such a chunk begins. */
typedef struct evqi_keyed {
    uint32_t tag;   /* the heap's */
    uint32_t count; /* its holder's */
    struct evqi_keyed *next, **link;
    uint64_t key;
} evqi_keyed;

typedef struct evqi_table {
    evqi_keyed **chains; /* by the top bits of a key's hash */
    unsigned shift;      /* 64, less how many bits that is */
    size_t count;
    evqi_keyed *smallest[2];
} evqi_table;

/* It points into itself, so it cannot be moved. */
void evqi_table_init(evqi_table *table);

/* These resize the table as it needs, if there is the memory. */
void evqi_table_add(evqi_table *table, evqi_heap *heap, evqi_keyed *node);
void evqi_table_remove(evqi_table *table, evqi_heap *heap, const evqi_keyed *node);

/* Mends the links to a node that has been copied to another chunk. */
void evqi_table_relink(evqi_keyed *node);

void evqi_table_validate(const evqi_table *table);

static inline size_t evqi_table_size(const evqi_table *table) {
    return (size_t)1 << (64 - table->shift);
}

static inline evqi_keyed **evqi_table_chain(const evqi_table *table, uint64_t key) {
    return &table->chains[evqi_hash_bits(key) >> table->shift];
}

/* The first node from `node` on that has this key, or NULL. */
static inline evqi_keyed *evqi_table_seek(evqi_keyed *node, uint64_t key) {
    while (node && node->key != key) node = node->next;
    return node;
}

static inline evqi_keyed *evqi_table_find(const evqi_table *table, uint64_t key) {
    return evqi_table_seek(*evqi_table_chain(table, key), key);
}

#endif
