/* A hash table of whatever has an event's handle, chained through its entries. */
#ifndef EVQI_LOG_HANDLES_H
#define EVQI_LOG_HANDLES_H

#include "base/memory.h"

/* The first member of an entry. */
typedef struct evqi_by_handle {
    struct evqi_by_handle *next;
    uint64_t handle;
} evqi_by_handle;

/* Start it at zero. There are never more entries than chains. */
typedef struct evqi_handles {
    evqi_by_handle **chains;
    size_t chain_count, count;
} evqi_handles;

/* False for want of memory. */
bool evqi_handles_add(evqi_handles *handles, evqi_memory *memory, evqi_by_handle *entry);
void evqi_handles_remove(evqi_handles *handles, const evqi_by_handle *entry);
evqi_by_handle *evqi_handles_find(const evqi_handles *handles, uint64_t handle);

/* Frees the chains, and returns the entries as one list. */
evqi_by_handle *evqi_handles_clear(evqi_handles *handles, evqi_memory *memory);

#endif
