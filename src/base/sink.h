/* Writing bytes and little-endian numbers to memory, to a stream, or only to a count. */
#ifndef EVQI_SINK_H
#define EVQI_SINK_H

#include <evq/packet.h>
#include <evq/save.h>

/* All zero only counts. With a buffer it writes there, and with an output too it passes the bytes on. */
typedef struct evqi_sink {
    evq_writer buffer;
    evq_output output;
    uint64_t flushed; /* the bytes that have left the buffer */
    uint32_t crc;     /* of those */
    bool has_failed;  /* for want of room, or because the output did; later writes are ignored */
} evqi_sink;

void evqi_sink_bytes(evqi_sink *sink, const void *data, size_t size);

/* The low `size` bytes of `number`. */
void evqi_sink_number(evqi_sink *sink, uint64_t number, size_t size);

/* Empties the buffer into the output, if there is one. False if anything has failed. */
bool evqi_sink_flush(evqi_sink *sink);

static inline uint64_t evqi_sink_size(const evqi_sink *sink) {
    return sink->flushed + sink->buffer.size;
}

/* The CRC of everything written. */
uint32_t evqi_sink_crc(const evqi_sink *sink);

/* Stores the low `size` bytes of `number` at `*at`, and moves past them. */
static inline void evqi_put_number(uint8_t **at, uint64_t number, size_t size) {
    for (size_t i = 0; i < size; i++) (*at)[i] = (uint8_t)(number >> 8 * i);
    *at += size;
}

#endif
