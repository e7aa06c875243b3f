#include "base/source.h"

#include <inttypes.h>
#include <string.h>

#include "base/crc.h"
#include "base/error.h"

enum { FIRST_BUFFER_SIZE = 1024 };

/* So that `next` and `end` are never NULL. */
static const uint8_t no_bytes[1];

evqi_source evqi_memory_source(const void *data, size_t size) {
    const uint8_t *bytes = size ? data : no_bytes;
    return (evqi_source){.next = bytes, .end = bytes + size};
}

evqi_source evqi_stream_source(evq_input input, evqi_memory *memory) {
    return (evqi_source){.input = input, .buffer = {.memory = memory}, .next = no_bytes, .end = no_bytes};
}

void evqi_source_close(evqi_source *source) {
    evqi_buffer_release(&source->buffer);
}

static uint64_t lesser_size(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* Reads until `size` bytes are at hand or the stream ends. */
static evq_status refill(evqi_source *source, size_t size, evq_error *error) {
    evqi_buffer *buffer = &source->buffer;
    size_t held = (size_t)(source->end - source->next);
    if (held) memmove(buffer->data, source->next, held);
    const uint64_t most = source->limit > source->position + size ? source->limit - source->position : size;
    evq_status status = EVQ_OK;
    while (held < size) {
        const uint64_t room =
            held < FIRST_BUFFER_SIZE ? FIRST_BUFFER_SIZE : lesser_size(2 * (uint64_t)held, size);
        if (held == buffer->size) status = evqi_buffer_reserve(buffer, room, held, error);
        if (status != EVQ_OK) break;
        const size_t wanted = (size_t)lesser_size(buffer->size, most) - held;
        const size_t count = source->input.read(buffer->data + held, wanted, source->input.user);
        if (!count || count > wanted) break; /* the latter is how read()'s -1 looks */
        held += count;
    }
    source->next = held ? buffer->data : no_bytes;
    source->end = source->next + held;
    return status;
}

evq_status evqi_source_take(evqi_source *source, size_t size, const uint8_t **bytes, evq_error *error) {
    if (size > (size_t)(source->end - source->next) && source->input.read) {
        const evq_status status = refill(source, size, error);
        if (status != EVQ_OK) return status;
    }
    const size_t held = (size_t)(source->end - source->next);
    if (size > held) {
        evqi_error_set(error, EVQ_ERROR_TRUNCATED, "it is cut short after %" PRIu64 " bytes",
                       source->position + held);
        return EVQ_ERROR_TRUNCATED;
    }
    *bytes = source->next;
    source->crc = evqi_crc(source->crc, source->next, size);
    source->next += size;
    source->position += size;
    return EVQ_OK;
}
