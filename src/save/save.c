/* Writing a save. One pass checks and measures it, so that the pass that writes can fail only in its output.
 */
#include <inttypes.h>

#include "core/visit.h"
#include "packet/values.h"
#include "save/save.h"
#include "save/save_format.h"
#include "save/stored_schema.h"

enum { STREAM_BUFFER_SIZE = 4096 };

typedef struct saving {
    evq_bus *bus;
    evq_save_info info;
    uint64_t schema_size;
    size_t largest_event;
    evqi_sink sink;
    evq_status status;
    evq_error *error;
} saving;

/* ---- The parts ---- */

static void put_header(evqi_sink *sink, uint64_t size) {
    evqi_sink_bytes(sink, EVQI_SAVE_MAGIC, EVQI_SAVE_MAGIC_SIZE);
    evqi_sink_number(sink, EVQ_SAVE_VERSION, 4);
    evqi_sink_number(sink, size, 8);
    evqi_sink_number(sink, evqi_sink_crc(sink), EVQI_SAVE_CRC_SIZE);
}

static void put_dispatch(evqi_sink *sink, const evqi_progress *progress) {
    const unsigned scope = progress->phases == EVQ_ALL_PHASES ? EVQI_SAVED_ALL_PHASES : EVQI_SAVED_ONE_PHASE;
    evqi_sink_number(sink, progress->is_open ? scope : EVQI_SAVED_NO_DISPATCH, 1);
    evqi_sink_number(sink, progress->phase, 1);
    evqi_sink_number(sink, (uint64_t)progress->now, 8);
    evqi_sink_number(sink, progress->first_new, 8);
    evqi_sink_number(sink, progress->allowance, 8);
    evqi_sink_number(sink, progress->watch_from, 8);
}

static void put_state(saving *s) {
    const evqi_progress progress = evqi_open_dispatch(s->bus);
    evqi_sink_number(&s->sink, evqi_next_serial(s->bus), 8);
    evqi_sink_number(&s->sink, s->info.events, 8);
    put_dispatch(&s->sink, &progress);
    for (evq_phase phase = 0; phase < s->bus->schema->phase_count; phase++) {
        evqi_sink_number(&s->sink, (uint64_t)evqi_clock(s->bus, phase), 8);
    }
}

static unsigned flags_of(const evqi_entry *entry) {
    unsigned flags = 0;
    if (entry->state == EVQI_HELD || entry->state == EVQI_PAUSED_HELD) flags |= EVQI_SAVED_NEXT_FRAME;
    if (evqi_entry_is_paused(entry)) flags |= EVQI_SAVED_PAUSED;
    if (entry->period) flags |= EVQI_SAVED_PERIOD;
    if (entry->is_skipping) flags |= EVQI_SAVED_SKIPPING;
    if (entry->sender != EVQ_NO_SENDER) flags |= EVQI_SAVED_SENDER;
    return flags;
}

/* Appends an event whole, or only adds its size if the writer has no buffer. */
static evq_status put_event(evq_writer *writer, const evq_type_info *info, const evqi_entry *entry,
                            evq_error *error) {
    const unsigned flags = flags_of(entry);
    const size_t start = writer->size;
    const size_t gap = EVQI_SAVE_EVENT_SIZE + evqi_optional_size(flags);
    const evq_status status = evqi_values_write(writer, gap, info, entry->args, error);
    if (status != EVQ_OK || !writer->data) return status;
    uint8_t *at = writer->data + start;
    evqi_put_number(&at, entry->type, 4);
    evqi_put_number(&at, entry->phase, 1);
    evqi_put_number(&at, flags, 1);
    evqi_put_number(&at, (uint32_t)entry->priority, 4);
    evqi_put_number(&at, entry->handle, 8);
    evqi_put_number(&at, entry->order, 8);
    evqi_put_number(&at, entry->target, 8);
    evqi_put_number(&at, (uint64_t)entry->time, 8);
    evqi_put_number(&at, writer->size - start - gap, 4);
    if (flags & EVQI_SAVED_PERIOD) evqi_put_number(&at, (uint64_t)entry->period, 8);
    if (flags & EVQI_SAVED_SENDER) evqi_put_number(&at, entry->sender, 8);
    return EVQ_OK;
}

/* ---- The two passes ---- */

static bool measure_event(const evqi_entry *entry, void *user) {
    saving *s = user;
    const evq_type_info *info = &s->bus->schema->types[entry->type];
    if (info->is_local) {
        s->info.left_out++;
        return true;
    }
    evq_writer sizer = evq_make_sizer();
    s->status = put_event(&sizer, info, entry, s->error);
    if (s->status != EVQ_OK) evqi_error_append(s->error, " (handle %" PRIu64 ")", entry->handle);
    if (sizer.size > s->largest_event) s->largest_event = sizer.size;
    s->info.size += sizer.size;
    s->info.events++;
    return s->status == EVQ_OK;
}

static evq_status put_bus_schema(saving *s) {
    return evqi_schema_write(s->bus->schema, &s->sink, &s->bus->memory, s->error);
}

static evq_status measure(saving *s) {
    s->status = put_bus_schema(s);
    if (s->status != EVQ_OK) return s->status;
    s->schema_size = evqi_sink_size(&s->sink);
    put_state(s);
    s->info.size = EVQI_SAVE_HEADER_SIZE + 4 + evqi_sink_size(&s->sink) + EVQI_SAVE_CRC_SIZE;
    evqi_visit_unordered(s->bus, measure_event, s);
    return s->status;
}

static bool write_event(const evqi_entry *entry, void *user) {
    saving *s = user;
    const evq_type_info *info = &s->bus->schema->types[entry->type];
    if (info->is_local || put_event(&s->sink.buffer, info, entry, NULL) == EVQ_OK) return true;
    return evqi_sink_flush(&s->sink) && put_event(&s->sink.buffer, info, entry, NULL) == EVQ_OK;
}

/* The buffer has room for the largest event, or for everything if there is no output. */
static evq_status write_measured(saving *s, evq_writer buffer, evq_output output) {
    s->sink = (evqi_sink){.buffer = buffer, .output = output};
    put_header(&s->sink, s->info.size);
    evqi_sink_number(&s->sink, s->schema_size, 4);
    const evq_status status = put_bus_schema(s);
    if (status != EVQ_OK) return status;
    put_state(s);
    evqi_visit_in_order(s->bus, write_event, s);
    evqi_sink_number(&s->sink, evqi_sink_crc(&s->sink), EVQI_SAVE_CRC_SIZE);
    if (!evqi_sink_flush(&s->sink)) return evqi_error_set(s->error, EVQ_ERROR_IO, "the stream failed");
    if (evqi_sink_size(&s->sink) == s->info.size) return EVQ_OK;
    return evqi_error_set(s->error, EVQ_ERROR_BUSY, "the stream's function changed the bus");
}

/* ---- Where to ---- */

evq_status evqi_save_run(evq_bus *bus, evq_output output, evq_save_info *info, evq_error *error) {
    saving s = {.bus = bus, .error = error};
    evq_status status = measure(&s);
    if (status != EVQ_OK) return status;
    uint8_t on_stack[STREAM_BUFFER_SIZE];
    evq_writer buffer = evq_make_writer(on_stack, sizeof on_stack);
    if (s.largest_event > sizeof on_stack)
        buffer = evq_make_writer(evqi_allocate(bus, s.largest_event), s.largest_event);
    if (!buffer.data) {
        return evqi_error_set(error, EVQ_ERROR_MEMORY, "no memory to encode an event of %zu bytes",
                              s.largest_event);
    }
    evqi_lock(bus);
    status = write_measured(&s, buffer, output);
    evqi_unlock(bus);
    if (buffer.data != on_stack) evqi_release(bus, buffer.data, buffer.capacity);
    *info = s.info;
    return status;
}

static evq_status conclude(evq_bus *bus, evq_status status, const evq_error *error,
                           const evq_save_info *result, evq_save_info *info) {
    if (status != EVQ_OK) return evqi_fail(bus, status, "cannot save: %s", error->message);
    if (info) *info = *result;
    return EVQ_OK;
}

evq_status evq_measure_save(evq_bus *bus, evq_save_info *info) {
    evqi_clear_info(info);
    if (!evqi_check_bus(bus, __func__)) return EVQ_ERROR_ARGUMENT;
    evq_error error;
    saving s = {.bus = bus, .error = &error};
    return conclude(bus, measure(&s), &error, &s.info, info);
}

evq_status evq_save(evq_bus *bus, void *buffer, size_t capacity, evq_save_info *info) {
    evqi_clear_info(info);
    if (!evqi_check_bus(bus, __func__)) return EVQ_ERROR_ARGUMENT;
    if (!buffer) return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_save: the buffer is NULL");
    evq_error error;
    saving s = {.bus = bus, .error = &error};
    evq_status status = measure(&s);
    if (status == EVQ_OK && s.info.size > capacity) {
        status = evqi_error_set(&error, EVQ_ERROR_SPACE, "it needs %" PRIu64 " bytes and the buffer has %zu",
                                s.info.size, capacity);
    }
    if (status == EVQ_OK) status = write_measured(&s, evq_make_writer(buffer, capacity), (evq_output){0});
    return conclude(bus, status, &error, &s.info, info);
}

evq_status evq_save_stream(evq_bus *bus, evq_output output, evq_save_info *info) {
    evqi_clear_info(info);
    if (!evqi_check_bus(bus, __func__)) return EVQ_ERROR_ARGUMENT;
    if (!output.write) return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_save_stream: `write` is NULL");
    evq_error error;
    evq_save_info result = {0};
    return conclude(bus, evqi_save_run(bus, output, &result, &error), &error, &result, info);
}
