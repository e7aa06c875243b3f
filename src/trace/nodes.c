#include "trace/nodes.h"

#include "base/hash.h"

#include "base/args.h"

enum { SLAB_SIZE = 16 << 10, FEWEST_CHAINS = 16, GRAIN = 8 };

typedef struct evqi_slab {
    struct evqi_slab *next;
    size_t size;
} evqi_slab;

/* ---- Memory ---- */

static bool add_slab(evqi_nodes *nodes, size_t size) {
    evqi_slab *slab = evqi_allocate(nodes->bus, size);
    if (!slab) return false;
    *slab = (evqi_slab){nodes->slabs, size};
    nodes->slabs = slab;
    nodes->unused = (char *)(slab + 1);
    nodes->unused_size = size - sizeof *slab;
    return true;
}

static void *take_budgeted(size_t size, void *user) {
    evqi_nodes *nodes = user;
    size = evqi_round_up(size, GRAIN);
    if (size > nodes->unused_size && !(nodes->can_grow && add_slab(nodes, SLAB_SIZE + size))) return NULL;
    nodes->unused_size -= size;
    nodes->unused += size;
    return nodes->unused - size;
}

static evqi_node **chain_of(const evqi_nodes *nodes, evq_handle handle) {
    return &nodes->chains[evqi_hash(handle.id, (uint32_t)nodes->chain_count)];
}

static void add_to_chain(const evqi_nodes *nodes, evqi_node *node) {
    evqi_node **chain = chain_of(nodes, node->cause.handle);
    node->next = *chain;
    *chain = node;
}

static bool set_chain_count(evqi_nodes *nodes, size_t count) {
    evqi_node **old = nodes->chains;
    const size_t old_count = nodes->chain_count;
    evqi_node **chains = count <= UINT32_MAX ? evqi_allocate(nodes->bus, count * sizeof(evqi_node *)) : NULL;
    if (!chains) return false;
    for (size_t i = 0; i < count; i++) chains[i] = NULL;
    nodes->chains = chains;
    nodes->chain_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (evqi_node *node = old[i], *next; node; node = next) {
            next = node->next;
            add_to_chain(nodes, node);
        }
    }
    evqi_release(nodes->bus, old, old_count * sizeof(evqi_node *));
    return true;
}

bool evqi_nodes_init(evqi_nodes *nodes, evq_bus *bus, size_t memory, uint32_t history_limit) {
    *nodes = (evqi_nodes){.bus = bus, .can_grow = !memory, .history_limit = history_limit};
    if (!memory) return set_chain_count(nodes, FEWEST_CHAINS);
    const size_t count = memory / sizeof(evqi_node) / 2;
    return count && set_chain_count(nodes, count) && add_slab(nodes, memory - count * sizeof(evqi_node *));
}

void evqi_nodes_destroy(evqi_nodes *nodes) {
    evqi_release(nodes->bus, nodes->chains, nodes->chain_count * sizeof(evqi_node *));
    for (evqi_slab *slab = nodes->slabs, *next; slab; slab = next) {
        next = slab->next;
        evqi_release(nodes->bus, slab, slab->size);
    }
}

/* ---- Finding by handle ---- */

void evqi_nodes_list(evqi_nodes *nodes, evqi_node *node) {
    if (++nodes->listed > nodes->chain_count && nodes->can_grow) set_chain_count(nodes, 2 * nodes->listed);
    add_to_chain(nodes, node);
}

evqi_node *evqi_nodes_find(const evqi_nodes *nodes, evq_handle handle) {
    evqi_node *node = *chain_of(nodes, handle);
    while (node && node->cause.handle.id != handle.id) node = node->next;
    return node;
}

static void unlist(evqi_nodes *nodes, evqi_node *node) {
    evqi_node **link = chain_of(nodes, node->cause.handle);
    while (*link != node) link = &(*link)->next;
    *link = node->next;
    nodes->listed--;
    evqi_node_release(nodes, node);
}

static void forget_oldest(evqi_nodes *nodes) {
    evqi_node *node = nodes->oldest;
    nodes->oldest = node->link;
    nodes->history_count--;
    unlist(nodes, node);
}

void evqi_nodes_retire(evqi_nodes *nodes, evqi_node *node) {
    node->link = NULL;
    *(nodes->oldest ? &nodes->newest->link : &nodes->oldest) = node;
    nodes->newest = node;
    if (++nodes->history_count > nodes->history_limit) forget_oldest(nodes);
}

void evqi_nodes_clear(evqi_nodes *nodes) {
    for (size_t i = 0; nodes->listed; i++) {
        while (nodes->chains[i]) unlist(nodes, nodes->chains[i]);
    }
    nodes->oldest = NULL;
    nodes->history_count = 0;
}

/* ---- Nodes ---- */

static evqi_node *take_node(evqi_nodes *nodes) {
    evqi_node *node = nodes->free ? NULL : take_budgeted(sizeof *node, nodes);
    if (node) return node;
    while (!nodes->free && nodes->oldest) forget_oldest(nodes);
    node = nodes->free;
    if (node) nodes->free = node->next;
    return node;
}

evqi_node *evqi_node_make(evqi_nodes *nodes, const evq_cause *cause, evqi_node *parent) {
    evqi_node *node = take_node(nodes);
    if (!node) return NULL;
    *node = (evqi_node){.cause = *cause, .generation = parent ? parent->generation + 1 : 0, .references = 1};
    evqi_node_set_parent(nodes, node, parent);
    return node;
}

void evqi_node_set_parent(evqi_nodes *nodes, evqi_node *node, evqi_node *parent) {
    if (parent) parent->references++;
    evqi_node_release(nodes, node->parent);
    node->parent = parent;
    node->kept = parent ? parent->kept + 1 : 0;
}

void evqi_node_release(evqi_nodes *nodes, evqi_node *node) {
    for (; node && --node->references == 0; node = node->parent) {
        node->next = nodes->free;
        nodes->free = node;
    }
}

/* ---- Names ---- */

const char *evqi_nodes_keep_name(evqi_nodes *nodes, const char *name) {
    return name ? evqi_keep_file_name(&nodes->names, name, take_budgeted, nodes) : NULL;
}

void evqi_node_leave_module(evqi_nodes *nodes, evqi_node *node, evq_module module) {
    for (; node; node = node->parent) {
        evq_cause *cause = &node->cause;
        if (cause->type - module.first_type >= module.schema->type_count) continue;
        cause->type_name =
            evqi_nodes_keep_name(nodes, evq_type_name(evq_get_schema(nodes->bus), cause->type));
        cause->type = EVQ_NO_TYPE;
    }
}

void evqi_nodes_leave_module(evqi_nodes *nodes, evq_module module) {
    for (size_t i = 0; i < nodes->chain_count; i++) {
        for (evqi_node *node = nodes->chains[i]; node; node = node->next)
            evqi_node_leave_module(nodes, node, module);
    }
}
