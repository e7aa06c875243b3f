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
    const evqi_numbering *numbering;
    bool is_partial; /* only the events of `targets`, and no unfinished dispatch */
    const evq_target *targets;
    size_t target_count;
    evq_writer buffer; /* the caller's; with neither this nor an output, it only measures */
    evq_output output;

    evq_save_info info;
    evqi_schema_summary schema;
    uint64_t schema_size;
    size_t largest_event;
    evqi_sink sink;
    evq_status status;
    evq_error *error;
} saving;

/* ---- The parts ---- */

static void put_header(evqi_sink *sink, uint32_t version, uint64_t size) {
    evqi_sink_bytes(sink, EVQI_SAVE_MAGIC, EVQI_SAVE_MAGIC_SIZE);
    evqi_sink_number(sink, version, 4);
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
    const evqi_progress progress = s->is_partial ? (evqi_progress){0} : evqi_open_dispatch(s->bus);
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
static evq_status put_event(const saving *s, evq_writer *writer, const evqi_entry *entry, evq_error *error) {
    const evq_type_info *info = &s->bus->schema->types[entry->type];
    const unsigned flags = flags_of(entry);
    const size_t start = writer->size;
    const size_t gap = EVQI_SAVE_EVENT_SIZE + evqi_optional_size(flags);
    const evq_status status = evqi_values_write(writer, gap, info, entry->args, error);
    if (status != EVQ_OK || !writer->data) return status;
    uint8_t *at = writer->data + start;
    evqi_put_number(&at, evqi_renumber(s->numbering, entry->type), 4);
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

static void visit_saved(saving *s, bool is_in_order, evqi_entry_visitor visitor) {
    if (s->is_partial) {
        evqi_visit_targets(s->bus, s->targets, s->target_count, EVQ_NO_TYPE, visitor, s);
    } else {
        (is_in_order ? evqi_visit_in_order : evqi_visit_unordered)(s->bus, visitor, s);
    }
}

static bool measure_event(const evqi_entry *entry, void *user) {
    saving *s = user;
    if (s->bus->schema->types[entry->type].is_local) {
        s->info.left_out++;
        return true;
    }
    evq_writer sizer = evq_make_sizer();
    s->status = put_event(s, &sizer, entry, s->error);
    if (s->status != EVQ_OK) evqi_error_append(s->error, " (handle %" PRIu64 ")", entry->handle);
    if (sizer.size > s->largest_event) s->largest_event = sizer.size;
    s->info.size += sizer.size;
    s->info.events++;
    return s->status == EVQ_OK;
}

static evq_status put_bus_schema(saving *s) {
    return evqi_schema_write(s->numbering, &s->sink, &s->bus->memory, &s->schema, s->error);
}

static evq_status measure(saving *s) {
    s->status = put_bus_schema(s);
    if (s->status != EVQ_OK) return s->status;
    s->schema_size = evqi_sink_size(&s->sink);
    put_state(s);
    s->info.size = EVQI_SAVE_HEADER_SIZE + 4 + evqi_sink_size(&s->sink) + EVQI_SAVE_CRC_SIZE;
    visit_saved(s, false, measure_event);
    return s->status;
}

static bool write_event(const evqi_entry *entry, void *user) {
    saving *s = user;
    if (s->bus->schema->types[entry->type].is_local) return true;
    if (put_event(s, &s->sink.buffer, entry, NULL) == EVQ_OK) return true;
    return evqi_sink_flush(&s->sink) && put_event(s, &s->sink.buffer, entry, NULL) == EVQ_OK;
}

/* The buffer has room for the largest event, or for everything if there is no output. */
static evq_status write_measured(saving *s, evq_writer buffer) {
    s->sink = (evqi_sink){.buffer = buffer, .output = s->output};
    put_header(&s->sink, s->schema.version, s->info.size);
    evqi_sink_number(&s->sink, s->schema_size, 4);
    const evq_status status = put_bus_schema(s);
    if (status != EVQ_OK) return status;
    put_state(s);
    visit_saved(s, true, write_event);
    evqi_sink_number(&s->sink, evqi_sink_crc(&s->sink), EVQI_SAVE_CRC_SIZE);
    if (!evqi_sink_flush(&s->sink)) return evqi_error_set(s->error, EVQ_ERROR_IO, "the stream failed");
    if (evqi_sink_size(&s->sink) == s->info.size) return EVQ_OK;
    return evqi_error_set(s->error, EVQ_ERROR_BUSY, "the stream's function changed the bus");
}

/* ---- Where to ---- */

static evq_status write_to_stream(saving *s) {
    uint8_t on_stack[STREAM_BUFFER_SIZE];
    evq_writer buffer = evq_make_writer(on_stack, sizeof on_stack);
    if (s->largest_event > sizeof on_stack)
        buffer = evq_make_writer(evqi_allocate(s->bus, s->largest_event), s->largest_event);
    if (!buffer.data) {
        return evqi_error_set(s->error, EVQ_ERROR_MEMORY, "no memory to encode an event of %zu bytes",
                              s->largest_event);
    }
    evqi_lock(s->bus);
    const evq_status status = write_measured(s, buffer);
    evqi_unlock(s->bus);
    if (buffer.data != on_stack) evqi_release(s->bus, buffer.data, buffer.capacity);
    return status;
}

static evq_status measure_and_write(saving *s) {
    const evq_status status = measure(s);
    if (status != EVQ_OK) return status;
    if (s->output.write) return write_to_stream(s);
    if (!s->buffer.data) return EVQ_OK;
    if (s->info.size <= s->buffer.capacity) return write_measured(s, s->buffer);
    return evqi_error_set(s->error, EVQ_ERROR_SPACE, "it needs %" PRIu64 " bytes and the buffer has %zu",
                          s->info.size, s->buffer.capacity);
}

static evq_status run_save(saving s, evq_save_info *info, evq_error *error) {
    evqi_numbering numbering = {0};
    evq_status status = EVQ_OK;
    s.error = error;
    if (!s.numbering) {
        s.numbering = &numbering;
        status = evqi_numbering_init(&numbering, s.bus->schema, &s.bus->memory, error);
    }
    if (status == EVQ_OK) status = measure_and_write(&s);
    if (status == EVQ_OK && info) *info = s.info;
    evqi_numbering_destroy(&numbering);
    return status;
}

evq_status evqi_save_run(evq_bus *bus, evq_output output, evq_save_info *info, evq_error *error) {
    return run_save((saving){.bus = bus, .output = output}, info, error);
}

evq_status evqi_save_run_numbered(evq_bus *bus, const evqi_numbering *numbering, evq_output output,
                                  evq_save_info *info, evq_error *error) {
    return run_save((saving){.bus = bus, .numbering = numbering, .output = output}, info, error);
}

/* ---- The public calls ---- */

/* `fault` is what is wrong with the arguments of `function`, or NULL. */
static evq_status save_and_report(saving s, const char *function, const char *fault, evq_save_info *info) {
    evqi_clear_info(info);
    if (!evqi_check_bus(s.bus, function)) return EVQ_ERROR_ARGUMENT;
    if (s.target_count && !s.targets) fault = "the targets are NULL";
    if (fault) return evqi_fail(s.bus, EVQ_ERROR_ARGUMENT, "%s: %s", function, fault);
    evq_error error;
    const evq_status status = run_save(s, info, &error);
    return status == EVQ_OK ? EVQ_OK : evqi_fail(s.bus, status, "cannot save: %s", error.message);
}

evq_status evq_measure_save(evq_bus *bus, evq_save_info *info) {
    return save_and_report((saving){.bus = bus}, __func__, NULL, info);
}

evq_status evq_save(evq_bus *bus, void *buffer, size_t capacity, evq_save_info *info) {
    const saving s = {.bus = bus, .buffer = evq_make_writer(buffer, capacity)};
    return save_and_report(s, __func__, buffer ? NULL : "the buffer is NULL", info);
}

evq_status evq_save_stream(evq_bus *bus, evq_output output, evq_save_info *info) {
    const saving s = {.bus = bus, .output = output};
    return save_and_report(s, __func__, output.write ? NULL : "`write` is NULL", info);
}

evq_status evq_save_targets(evq_bus *bus, const evq_target *targets, size_t count, void *buffer,
                            size_t capacity, evq_save_info *info) {
    const saving s = {.bus = bus,
                      .is_partial = true,
                      .targets = targets,
                      .target_count = count,
                      .buffer = evq_make_writer(buffer, capacity)};
    return save_and_report(s, __func__, buffer || !capacity ? NULL : "the buffer is NULL", info);
}

evq_status evq_save_targets_stream(evq_bus *bus, const evq_target *targets, size_t count, evq_output output,
                                   evq_save_info *info) {
    const saving s = {
        .bus = bus, .is_partial = true, .targets = targets, .target_count = count, .output = output};
    return save_and_report(s, __func__, output.write ? NULL : "`write` is NULL", info);
}
