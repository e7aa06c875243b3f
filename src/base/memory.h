/* Where a bus's bytes come from: the caller's allocator or one fixed block, under an optional cap. */
#ifndef EVQI_MEMORY_H
#define EVQI_MEMORY_H

#include <evq/evq.h>

#include "base/huge_pages.h"

typedef struct evqi_gap evqi_gap;

typedef struct evqi_memory {
    evq_allocator allocator; /* without functions for a fixed block, */
    evqi_gap *gaps;          /* whose free parts are these, by address */
    size_t cap;              /* SIZE_MAX for none */
    size_t bytes, peak_bytes;
    evqi_slabs slabs; /* only with malloc and no cap */
} evqi_memory;

/* Reads the allocator, block and cap of a config, which may be NULL. */
evq_status evqi_memory_init(evqi_memory *memory, const evq_config *config, evq_error *error);

/* Returns memory aligned as malloc's is, or NULL. */
void *evqi_memory_allocate(evqi_memory *memory, size_t size);

/* `size` is what was asked for. NULL is ignored. */
void evqi_memory_release(evqi_memory *memory, void *place, size_t size);

#endif
