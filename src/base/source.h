/* Taking runs of bytes from memory or from a stream, with a running CRC. */
#ifndef EVQI_SOURCE_H
#define EVQI_SOURCE_H

#include <evq/save.h>

#include "base/buffer.h"

typedef struct evqi_source {
    evq_input input; /* without a function for memory */
    evqi_buffer buffer;
    const uint8_t *next, *end; /* at hand, and not yet taken */
    uint64_t position;         /* the bytes taken */
    uint64_t limit;            /* the position that a stream may be read ahead to; 0 for never */
    uint32_t crc;              /* of the bytes taken since the caller last zeroed it */
} evqi_source;

evqi_source evqi_memory_source(const void *data, size_t size);

/* Its buffer grows only as bytes arrive, so a false size in the input cannot exhaust `memory`. */
evqi_source evqi_stream_source(evq_input input, evqi_memory *memory);

void evqi_source_close(evqi_source *source);

/* Points `*bytes` at the next `size`, until the next call. EVQ_ERROR_TRUNCATED or EVQ_ERROR_MEMORY, and then
 * nothing is taken. */
evq_status evqi_source_take(evqi_source *source, size_t size, const uint8_t **bytes, evq_error *error);

/* Loads a little-endian number of `size` bytes from `*at`, and moves past it. */
static inline uint64_t evqi_get_number(const uint8_t **at, size_t size) {
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++) number |= (uint64_t)(*at)[i] << 8 * i;
    *at += size;
    return number;
}

#endif
