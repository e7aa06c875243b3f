/* Working memory that grows on demand. */
#ifndef EVQI_BUFFER_H
#define EVQI_BUFFER_H

#include "base/memory.h"

/* Set `memory` and leave the rest zero. `data` is aligned as malloc's is. */
typedef struct evqi_buffer {
    evqi_memory *memory;
    uint8_t *data;
    size_t size;
} evqi_buffer;

/* Makes it at least `size` bytes, keeping the first `kept`. EVQ_ERROR_MEMORY. */
evq_status evqi_buffer_reserve(evqi_buffer *buffer, uint64_t size, size_t kept, evq_error *error);

/* It can be used again afterwards. */
void evqi_buffer_release(evqi_buffer *buffer);

#endif
