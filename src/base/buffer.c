#include "base/buffer.h"

#include <inttypes.h>
#include <string.h>

#include "base/args.h"
#include "base/error.h"

evq_status evqi_buffer_reserve(evqi_buffer *buffer, uint64_t size, size_t kept, evq_error *error) {
    if (size <= buffer->size) return EVQ_OK;
    if (!kept) evqi_buffer_release(buffer);
    uint8_t *data = size <= SIZE_MAX / 2 ? evqi_memory_allocate(buffer->memory, (size_t)size) : NULL;
    if (!data)
        return evqi_error_set(error, EVQ_ERROR_MEMORY, "no memory for a buffer of %" PRIu64 " bytes", size);
    if (kept) memcpy(data, buffer->data, kept);
    evqi_buffer_release(buffer);
    buffer->data = data;
    buffer->size = (size_t)size;
    return EVQ_OK;
}

evqi_room evqi_buffer_room(const evqi_buffer *buffer) {
    if (buffer->size < EVQ_MAX_ALIGNMENT) return (evqi_room){NULL, 0};
    return (evqi_room){evqi_align(buffer->data, EVQ_MAX_ALIGNMENT), buffer->size - (EVQ_MAX_ALIGNMENT - 1)};
}

void evqi_buffer_release(evqi_buffer *buffer) {
    evqi_memory_release(buffer->memory, buffer->data, buffer->size);
    buffer->data = NULL;
    buffer->size = 0;
}
