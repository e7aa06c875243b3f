#include "core/table.h"

#include "base/check.h"

enum { SMALLEST_SHIFT = 63 };

void evqi_table_init(evqi_table *table) {
    *table = (evqi_table){.chains = table->smallest, .shift = SMALLEST_SHIFT};
}

void evqi_table_relink(evqi_keyed *node) {
    *node->link = node;
    if (node->next) node->next->link = &node->next;
}

static void chain_node(evqi_table *table, evqi_keyed *node) {
    node->link = evqi_table_chain(table, node->key);
    node->next = *node->link;
    evqi_table_relink(node);
}

static void resize_table(evqi_table *table, evqi_heap *heap, unsigned shift) {
    const size_t size = (size_t)1 << (64 - shift);
    evqi_keyed **chains = shift == SMALLEST_SHIFT
                              ? table->smallest
                              : evqi_heap_allocate(heap, size * sizeof(evqi_keyed *), EVQI_FOR_SPEED);
    if (!chains) return;
    for (size_t at = 0; at < size; at++) chains[at] = NULL;
    evqi_keyed **old = table->chains;
    const size_t old_size = evqi_table_size(table);
    table->chains = chains;
    table->shift = shift;
    for (size_t at = 0; at < old_size; at++) {
        for (evqi_keyed *node = old[at], *next; node; node = next) {
            next = node->next;
            chain_node(table, node);
        }
    }
    if (old != table->smallest) evqi_heap_release(heap, old);
}

void evqi_table_add(evqi_table *table, evqi_heap *heap, evqi_keyed *node) {
    if (++table->count > evqi_table_size(table) / 4 * 3 + 2) resize_table(table, heap, table->shift - 1);
    chain_node(table, node);
}

void evqi_table_remove(evqi_table *table, evqi_heap *heap, const evqi_keyed *node) {
    *node->link = node->next;
    if (node->next) node->next->link = node->link;
    if (--table->count < evqi_table_size(table) / 16) resize_table(table, heap, table->shift + 3);
}

void evqi_table_validate(const evqi_table *table) {
    size_t count = 0;
    for (evqi_keyed **chain = table->chains; chain < table->chains + evqi_table_size(table); chain++) {
        for (const evqi_keyed *node = *chain; node; node = node->next, count++)
            EVQI_ASSERT(*node->link == node && evqi_table_chain(table, node->key) == chain);
    }
    EVQI_ASSERT(count == table->count);
}
