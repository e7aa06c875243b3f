#include "save/save_reader.h"

#include <inttypes.h>

#include "base/crc.h"
#include "base/error.h"
#include "packet/values.h"
#include "save/stored_schema.h"

enum { SKIP_SIZE = 512 };

static evq_status refuse(evq_error *error, const char *fault) {
    evqi_error_set(error, EVQ_ERROR_MALFORMED, "%s", fault);
    return EVQ_ERROR_MALFORMED;
}

/* Takes bytes from between the header and the final CRC. */
static evq_status take(evqi_save_reader *reader, uint64_t size, const uint8_t **bytes, evq_error *error) {
    if (size > reader->end - reader->source->position || size > SIZE_MAX / 2) {
        return refuse(error, "it holds more than its size allows");
    }
    return evqi_source_take(reader->source, (size_t)size, bytes, error);
}

/* ---- Up to the events ---- */

static evq_status read_header(evqi_save_reader *reader, evq_error *error) {
    evqi_source *source = reader->source;
    const uint64_t start = source->position;
    const uint8_t *at;
    source->crc = 0;
    evq_status status = evqi_source_take(source, EVQI_SAVE_MAGIC_SIZE, &at, error);
    if (status != EVQ_OK) return status;
    if (memcmp(at, EVQI_SAVE_MAGIC, EVQI_SAVE_MAGIC_SIZE) != 0) return refuse(error, "it is not an evq save");

    const uint32_t crc_of_magic = source->crc;
    status = evqi_source_take(source, EVQI_SAVE_HEADER_SIZE - EVQI_SAVE_MAGIC_SIZE, &at, error);
    if (status != EVQ_OK) return status;
    const uint32_t crc = evqi_crc(crc_of_magic, at, 4 + 8);
    const uint64_t version = evqi_get_number(&at, 4);
    reader->size = evqi_get_number(&at, 8);
    if (crc != evqi_get_number(&at, EVQI_SAVE_CRC_SIZE) || !version)
        return refuse(error, "its header is damaged");
    if (version > EVQ_SAVE_VERSION) {
        return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE,
                              "it is in format version %" PRIu64 ", and this evq reads up to version %d",
                              version, EVQ_SAVE_VERSION);
    }
    if (reader->size < EVQI_SAVE_HEADER_SIZE + EVQI_SAVE_CRC_SIZE || reader->size > INT64_MAX) {
        return refuse(error, "its size is impossible");
    }
    if (source->limit < start + reader->size) source->limit = start + reader->size;
    reader->end = start + reader->size - EVQI_SAVE_CRC_SIZE;
    return EVQ_OK;
}

static bool is_todays_schema(evqi_save_reader *reader, const evq_schema *today, const uint8_t *bytes,
                             size_t size) {
    evqi_memory *memory = reader->tables.memory;
    evqi_schema_summary summary = {0};
    const bool matches = evqi_numbering_init(&reader->numbering, today, memory, NULL) == EVQ_OK &&
                         evqi_schema_matches(&reader->numbering, bytes, size, memory, &summary);
    reader->stored_types = summary.type_count;
    return matches;
}

static evq_status read_schema(evqi_save_reader *reader, const evq_schema *today, evq_error *error) {
    const uint8_t *at;
    evq_status status = take(reader, 4, &at, error);
    if (status != EVQ_OK) return status;
    const size_t size = (size_t)evqi_get_number(&at, 4);
    status = take(reader, size, &at, error);
    if (status != EVQ_OK) return status;
    if (today && is_todays_schema(reader, today, at, size)) {
        reader->schema = today;
        evqi_numbering_reverse(&reader->numbering);
        return EVQ_OK;
    }
    reader->numbering.range_count = 0;
    status = evqi_schema_read(at, size, &reader->tables, &reader->schema, error);
    if (status == EVQ_OK) reader->stored_types = reader->schema->type_count;
    return status;
}

static evq_status read_state(evqi_save_reader *reader, evq_error *error) {
    const uint32_t phase_count = reader->schema->phase_count;
    const uint8_t *at;
    const evq_status status = take(reader, EVQI_SAVE_STATE_SIZE + 8 * phase_count, &at, error);
    if (status != EVQ_OK) return status;
    reader->serial = evqi_get_number(&at, 8);
    reader->events_left = evqi_get_number(&at, 8);

    evqi_progress *progress = &reader->progress;
    const uint64_t scope = evqi_get_number(&at, 1);
    progress->is_open = scope != EVQI_SAVED_NO_DISPATCH;
    progress->phase = (evq_phase)evqi_get_number(&at, 1);
    progress->phases = scope == EVQI_SAVED_ALL_PHASES ? EVQ_ALL_PHASES : progress->phase;
    progress->now = (evq_time)evqi_get_number(&at, 8);
    progress->first_new = evqi_get_number(&at, 8);
    progress->allowance = evqi_get_number(&at, 8);
    progress->watch_from = evqi_get_number(&at, 8);

    for (evq_phase phase = 0; phase < phase_count; phase++)
        reader->clocks[phase] = (evq_time)evqi_get_number(&at, 8);
    if (scope <= EVQI_SAVED_ALL_PHASES && progress->phase < phase_count) return EVQ_OK;
    return refuse(error, "its unfinished dispatch is impossible");
}

evq_status evqi_save_open(evqi_save_reader *reader, evqi_source *source, evqi_memory *memory,
                          const evq_schema *today, evq_error *error) {
    *reader = (evqi_save_reader){.source = source, .tables = {.memory = memory}, .args = {.memory = memory}};
    evq_status status = read_header(reader, error);
    if (status == EVQ_OK) status = read_schema(reader, today, error);
    return status == EVQ_OK ? read_state(reader, error) : status;
}

/* ---- Events ---- */

static evq_status decode_into(evq_reader *bytes, const evq_type_info *type, const evqi_buffer *storage,
                              evq_error *error) {
    const size_t size = type->args.size;
    const evqi_room room = evqi_buffer_room(storage);
    if (room.size < size) return EVQ_ERROR_SPACE;
    evq_reader reader = evq_make_reader(bytes->data, bytes->size, room.data + size, room.size - size);
    reader.position = bytes->position;
    const evq_status status = evqi_values_read(&reader, type, room.data, error);
    bytes->position = reader.position;
    return status;
}

/* Makes room for the arguments at the position, once they are known to be there. */
static evq_status make_room(evq_reader bytes, const evq_type_info *type, evqi_buffer *storage,
                            evq_error *error) {
    size_t scratch_size = 0;
    const evq_status status = evqi_values_skip(&bytes, type, &scratch_size, error);
    if (status != EVQ_OK) return status;
    const uint64_t size = (uint64_t)type->args.size + scratch_size;
    return evqi_buffer_reserve_room(storage, size, error);
}

evq_status evqi_decode_args(evq_reader *bytes, const evq_type_info *type, evqi_buffer *storage,
                            const void **args, evq_error *error) {
    evq_status status = decode_into(bytes, type, storage, error);
    if (status == EVQ_ERROR_SPACE) {
        status = make_room(*bytes, type, storage, error);
        if (status == EVQ_OK) status = decode_into(bytes, type, storage, error);
    }
    *args = evqi_buffer_room(storage).data;
    return status;
}

static evqi_state state_of(unsigned flags) {
    if (flags & EVQI_SAVED_PAUSED) return flags & EVQI_SAVED_NEXT_FRAME ? EVQI_PAUSED_HELD : EVQI_PAUSED;
    return flags & EVQI_SAVED_NEXT_FRAME ? EVQI_HELD : EVQI_TIMED;
}

/* Reads the period, the sender and the arguments. */
static evq_status read_contents(evqi_save_reader *reader, unsigned flags, uint64_t args_size,
                                evqi_entry *entry, evq_error *error) {
    const evq_type_info *info = &reader->schema->types[entry->type];
    if (info->is_local || info->is_abstract)
        return refuse(error, "it holds an event that is @local or abstract");
    const uint8_t *at;
    evq_status status = take(reader, evqi_optional_size(flags) + args_size, &at, error);
    if (status != EVQ_OK) return status;
    entry->period = flags & EVQI_SAVED_PERIOD ? (evq_time)evqi_get_number(&at, 8) : 0;
    entry->sender = flags & EVQI_SAVED_SENDER ? evqi_get_number(&at, 8) : EVQ_NO_SENDER;
    if (flags & (EVQI_SAVED_PERIOD | EVQI_SAVED_SKIPPING) && entry->period <= 0) {
        return evqi_error_set(error, EVQ_ERROR_TIME, "the period of %s is %" PRId64 ", and must be above 0",
                              info->name, entry->period);
    }
    evq_reader bytes = evq_make_reader(at, (size_t)args_size, NULL, 0);
    status = evqi_decode_args(&bytes, info, &reader->args, &entry->args, error);
    if (status == EVQ_ERROR_TRUNCATED || (status == EVQ_OK && bytes.position != bytes.size)) {
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "the arguments of %s have the wrong size",
                              info->name);
    }
    return status;
}

evq_status evqi_save_next(evqi_save_reader *reader, evqi_entry *entry, evq_error *error) {
    const uint8_t *at;
    const evq_status status = take(reader, EVQI_SAVE_EVENT_SIZE, &at, error);
    if (status != EVQ_OK) return status;
    reader->events_left--;
    entry->type = (evq_type)evqi_get_number(&at, 4);
    entry->phase = (evq_phase)evqi_get_number(&at, 1);
    const unsigned flags = (unsigned)evqi_get_number(&at, 1);
    entry->state = state_of(flags);
    entry->is_skipping = flags & EVQI_SAVED_SKIPPING;
    entry->priority = (int32_t)evqi_get_number(&at, 4);
    entry->handle = evqi_get_number(&at, 8);
    entry->order = evqi_get_number(&at, 8);
    entry->target = evqi_get_number(&at, 8);
    entry->time = (evq_time)evqi_get_number(&at, 8);
    if (entry->type >= reader->stored_types || entry->phase >= reader->schema->phase_count ||
        flags > EVQI_SAVED_EVENT_FLAGS) {
        return refuse(error, "it holds an event with an unknown type, phase or flag");
    }
    entry->type = evqi_renumber(&reader->numbering, entry->type);
    return read_contents(reader, flags, evqi_get_number(&at, 4), entry, error);
}

/* ---- The end ---- */

static evq_status check_crc(evqi_source *source, uint64_t end, evq_error *error) {
    const uint8_t *at;
    while (source->position < end) {
        const uint64_t left = end - source->position;
        const evq_status status =
            evqi_source_take(source, left < SKIP_SIZE ? (size_t)left : SKIP_SIZE, &at, error);
        if (status != EVQ_OK) return status;
    }
    const uint32_t crc = source->crc;
    const evq_status status = evqi_source_take(source, EVQI_SAVE_CRC_SIZE, &at, error);
    if (status != EVQ_OK || crc == evqi_get_number(&at, EVQI_SAVE_CRC_SIZE)) return status;
    return refuse(error, "it is damaged: its CRC does not match");
}

evq_status evqi_save_finish(evqi_save_reader *reader, evq_status status, evq_error *error) {
    const uint64_t end = reader->end;
    reader->end = 0;
    if (!end || status == EVQ_ERROR_TRUNCATED) return status;
    if (status == EVQ_OK && !reader->events_left && reader->source->position != end) {
        status = refuse(error, "it has bytes after its last event");
    }
    const evq_status damage = check_crc(reader->source, end, error);
    return damage != EVQ_OK ? damage : status;
}

void evqi_save_close(evqi_save_reader *reader) {
    evqi_buffer_release(&reader->tables);
    evqi_buffer_release(&reader->args);
    evqi_numbering_destroy(&reader->numbering);
}
