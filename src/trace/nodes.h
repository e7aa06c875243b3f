/* A trace's storage: one counted node for each event that is pending, running, recent or a cause of those. */
#ifndef EVQI_NODES_H
#define EVQI_NODES_H

#include "base/file_names.h"
#include "trace/watch.h"

typedef struct evqi_node {
    /* Its `omitted` is not used: that follows from the generations. It points into no schema or library, so
     * it has a `type_name` only once it has lost its `type`. */
    evq_cause cause;
    struct evqi_node *parent; /* the nearest cause that was kept */
    struct evqi_node *next;   /* in its handle's chain, or among the free nodes */
    struct evqi_node *link;   /* while it runs, the delivery around it; afterwards, the next in the history */
    uint64_t generation;      /* how many causes it has, kept or not */
    uint32_t kept;            /* at most this many are reached through `parent` */
    uint32_t references;
} evqi_node;

typedef struct evqi_nodes {
    evq_bus *bus;
    bool can_grow;
    struct evqi_slab *slabs;
    char *unused; /* in the newest slab */
    size_t unused_size;
    evqi_node *free;

    evqi_node **chains; /* by handle: the events that are pending, running or in the history */
    size_t chain_count, listed;
    evqi_node *oldest, *newest; /* the history */
    uint32_t history_count, history_limit;
    evqi_file_names names;
} evqi_nodes;

/* Takes `memory` bytes for good, or grows on demand if that is 0. Destroy it even if this fails. */
bool evqi_nodes_init(evqi_nodes *nodes, evq_bus *bus, size_t memory, uint32_t history_limit);
void evqi_nodes_destroy(evqi_nodes *nodes);

/* A node with one reference, the caller's, or NULL for want of memory. It may push others out of the history.
 * `parent` may be NULL. */
evqi_node *evqi_node_make(evqi_nodes *nodes, const evq_cause *cause, evqi_node *parent);
void evqi_node_set_parent(evqi_nodes *nodes, evqi_node *node, evqi_node *parent);

/* NULL is ignored. */
void evqi_node_release(evqi_nodes *nodes, evqi_node *node);

/* Lets a node be found by its handle. The list takes over the caller's reference. */
void evqi_nodes_list(evqi_nodes *nodes, evqi_node *node);
evqi_node *evqi_nodes_find(const evqi_nodes *nodes, evq_handle handle);

/* Puts a listed node in the history, where it stays listed until it is the oldest of too many. */
void evqi_nodes_retire(evqi_nodes *nodes, evqi_node *node);

/* Gives a node and its causes names in place of those types that are a module's, whose numbers are about to
 * be free for others. The second does so for every listed node. */
void evqi_node_leave_module(evqi_nodes *nodes, evqi_node *node, evq_module module);
void evqi_nodes_leave_module(evqi_nodes *nodes, evq_module module);

/* Releases every listed node. */
void evqi_nodes_clear(evqi_nodes *nodes);

/* A lasting copy of a file's or type's name, since the caller's may be in a library that gets unloaded. Equal
 * names give one pointer. NULL for NULL, or for want of memory. */
const char *evqi_nodes_keep_name(evqi_nodes *nodes, const char *name);

#endif
