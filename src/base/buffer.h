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

/* The part of a buffer that is aligned for any arguments. It is empty until there is some. */
typedef struct evqi_room {
    uint8_t *data;
    size_t size;
} evqi_room;

evqi_room evqi_buffer_room(const evqi_buffer *buffer);

/* Makes that at least `size` bytes, keeping nothing. */
static inline evq_status evqi_buffer_reserve_room(evqi_buffer *buffer, uint64_t size, evq_error *error) {
    return evqi_buffer_reserve(buffer, size + EVQ_MAX_ALIGNMENT - 1, 0, error);
}

/* It can be used again afterwards. */
void evqi_buffer_release(evqi_buffer *buffer);

#endif
