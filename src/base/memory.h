/* An allocator that is known to be whole: the caller's, or else malloc and free. */
#ifndef EVQI_MEMORY_H
#define EVQI_MEMORY_H

#include <evq/evq.h>

typedef struct evqi_memory {
    evq_allocator allocator;
} evqi_memory;

/* Reads the allocator of a config, which may be NULL. */
evq_status evqi_memory_init(evqi_memory *memory, const evq_config *config, evq_error *error);

/* Returns memory aligned as malloc's is, or NULL. */
void *evqi_memory_allocate(evqi_memory *memory, size_t size);

/* `size` is what was asked for. NULL is ignored. */
void evqi_memory_release(evqi_memory *memory, void *place, size_t size);

#endif
