#include "base/sink.h"

#include <string.h>

#include "base/crc.h"

static void pass_on(evqi_sink *sink, const void *data, size_t size) {
    if (sink->has_failed || !size) return;
    sink->crc = evqi_crc(sink->crc, data, size);
    sink->flushed += size;
    sink->has_failed = !sink->output.write(data, size, sink->output.user);
}

bool evqi_sink_flush(evqi_sink *sink) {
    if (sink->output.write) {
        pass_on(sink, sink->buffer.data, sink->buffer.size);
        sink->buffer.size = 0;
    }
    return !sink->has_failed;
}

void evqi_sink_bytes(evqi_sink *sink, const void *data, size_t size) {
    evq_writer *buffer = &sink->buffer;
    if (size > buffer->capacity - buffer->size) evqi_sink_flush(sink);
    if (size <= buffer->capacity - buffer->size) {
        if (size) memcpy(buffer->data + buffer->size, data, size);
        buffer->size += size;
    } else if (sink->output.write) {
        pass_on(sink, data, size);
    } else if (buffer->data) {
        sink->has_failed = true;
    } else {
        sink->flushed += size;
    }
}

void evqi_sink_number(evqi_sink *sink, uint64_t number, size_t size) {
    uint8_t bytes[sizeof number];
    uint8_t *at = bytes;
    evqi_put_number(&at, number, sizeof number);
    evqi_sink_bytes(sink, bytes, size);
}

uint32_t evqi_sink_crc(const evqi_sink *sink) {
    return evqi_crc(sink->crc, sink->buffer.data, sink->buffer.size);
}
