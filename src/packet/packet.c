/* Whole packets, from the reflection tables: an id and then the arguments. */
#include <inttypes.h>

#include "base/error.h"
#include "base/event.h"
#include "packet/values.h"

enum { ID_SIZE = 4, HELLO_VERSION_AT = 4, HELLO_FINGERPRINT_AT = 8 };
static const uint8_t hello_magic[] = {'E', 'V', 'Q', 'P'};

static evq_status check_writer(const evq_writer *writer, evq_error *error) {
    if (!writer) return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the writer is NULL");
    if (writer->data ? writer->size <= writer->capacity : !writer->capacity) return EVQ_OK;
    return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the writer's %s",
                          writer->data ? "size is past its capacity" : "buffer is NULL");
}

/* Also checks that there are `size` bytes left for `what`. */
static evq_status check_reader(const evq_reader *reader, size_t size, const char *what, evq_error *error) {
    if (!reader) return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the reader is NULL");
    if (!reader->data && reader->size)
        return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the reader's data is NULL");
    if (reader->position > reader->size) {
        return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the reader's position is past its size");
    }
    if (size <= reader->size - reader->position) return EVQ_OK;
    return evqi_error_set(error, EVQ_ERROR_TRUNCATED,
                          "cannot decode %s at byte %zu: the input ends after %zu of its %zu bytes", what,
                          reader->position, reader->size - reader->position, size);
}

evq_status evq_encode(evq_writer *writer, const evq_event *event, evq_error *error) {
    evq_status status = check_writer(writer, error);
    if (!status) status = evqi_event_check(event, error);
    if (status) return status;
    const evq_type_info *type = &event->schema->types[event->type];
    const size_t start = writer->size;
    status = evqi_check_serializable(type, EVQ_ERROR_VALUE, error);
    if (!status) status = evqi_values_write(writer, ID_SIZE, type, event->args, error);
    if (!status && writer->data) EVQ_PUT(writer->data + start, type->id);
    return status;
}

evq_status evq_wire_encode(evq_writer *writer, const evq_schema *schema, evq_type type, const void *args,
                           evq_error *error) {
    const evq_event event = evqi_plain_event(schema, type, args);
    return evq_encode(writer, &event, error);
}

evq_status evq_wire_encode_event(evq_writer *writer, const evq_schema *schema, const evq_event *event,
                                 evq_error *error) {
    const evq_status status = evqi_event_check(event, error);
    if (status) return status;
    if (event->schema == schema) return evq_encode(writer, event, error);
    return evqi_error_set(error, EVQ_ERROR_SCHEMA, "the event is of schema `%s`, not `%s`",
                          event->schema->name, schema->name);
}

static evq_type type_with_id(const evq_schema *schema, const evq_type *by_id, uint32_t id) {
    uint32_t low = 0, high = schema->type_count;
    while (low < high) {
        const uint32_t next = by_id ? low + (high - low) / 2 : low;
        const evq_type type = by_id ? by_id[next] : next;
        if (schema->types[type].id == id) return type;
        if (by_id && schema->types[type].id > id) {
            high = next;
        } else {
            low = next + 1;
        }
    }
    return EVQ_NO_TYPE;
}

/* Finds the type of the next packet. */
static evq_status peek(const evq_reader *reader, const evq_schema *schema, const evq_type *by_id,
                       evq_type *type, evq_error *error) {
    evq_status status = evqi_schema_check_version(schema, error);
    if (!status) status = check_reader(reader, ID_SIZE, "a packet's id", error);
    if (status) return status;
    uint32_t id = 0;
    EVQ_GET(reader->data + reader->position, id);
    *type = type_with_id(schema, by_id, id);
    if (*type != EVQ_NO_TYPE)
        return evqi_check_serializable(&schema->types[*type], EVQ_ERROR_MALFORMED, error);
    return evqi_error_set(
        error, EVQ_ERROR_INCOMPATIBLE,
        "cannot decode the packet at byte %zu: schema `%s` has no event with id 0x%08" PRIx32,
        reader->position, schema->name, id);
}

evq_type evq_wire_peek(const evq_reader *reader, const evq_schema *schema, const evq_type *by_id) {
    evq_type type = EVQ_NO_TYPE;
    return peek(reader, schema, by_id, &type, NULL) ? EVQ_NO_TYPE : type;
}

/* Reports bad arguments if they are. If not, the scratch was too small for them and `extra` bytes. */
static evq_status refuse_args(evq_reader reader, const evq_type_info *type, size_t extra, evq_error *error) {
    size_t needed = 0;
    reader.position += ID_SIZE;
    const evq_status status = evqi_values_skip(&reader, type, &needed, error);
    return status ? status : evqi_scratch_refuse(&reader, type, (uint64_t)needed + extra, error);
}

evq_status evq_wire_explain(const evq_reader *reader, const evq_schema *schema, evq_type type,
                            bool has_result, evq_error *error) {
    if (!has_result) return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the place for the arguments is NULL");
    evq_type found = 0;
    const evq_status status = peek(reader, schema, NULL, &found, error);
    if (status) return status;
    if (found == type) return refuse_args(*reader, &schema->types[type], 0, error);
    return evqi_error_set(error, EVQ_ERROR_VALUE, "the packet at byte %zu holds `%s`, not `%s`",
                          reader->position, schema->types[found].name, schema->types[type].name);
}

evq_status evq_wire_decode(evq_reader *reader, const evq_schema *schema, const evq_type *by_id,
                           evq_event *event, evq_error *error) {
    if (!event) return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the event is NULL");
    evq_type type = 0;
    const evq_status status = peek(reader, schema, by_id, &type, error);
    if (status) return status;
    const evq_type_info *info = &schema->types[type];
    evq_reader next = *reader;
    next.position += ID_SIZE;
    void *args = evq_wire_scratch(&next, &next.scratch_used, info->args.size, info->args.alignment);
    if (!args || evqi_values_read(&next, info, args, NULL)) {
        return refuse_args(*reader, info, (size_t)info->args.size + info->args.alignment - 1, error);
    }
    *reader = next;
    *event = evqi_plain_event(schema, type, args);
    return EVQ_OK;
}

evq_status evq_decode(evq_reader *reader, const evq_schema *schema, evq_event *event, evq_error *error) {
    return evq_wire_decode(reader, schema, NULL, event, error);
}

evq_status evq_encode_hello(evq_writer *writer, const evq_schema *schema, evq_error *error) {
    evq_status status = check_writer(writer, error);
    if (!status) status = evqi_schema_check_version(schema, error);
    if (status) return status;
    if (writer->data) {
        if (writer->capacity - writer->size < EVQ_HELLO_SIZE) {
            return evqi_error_set(error, EVQ_ERROR_SPACE,
                                  "a hello needs %d bytes and the buffer has %zu left", EVQ_HELLO_SIZE,
                                  writer->capacity - writer->size);
        }
        uint8_t *at = writer->data + writer->size;
        const uint32_t version = EVQ_PACKET_VERSION;
        memcpy(at, hello_magic, sizeof hello_magic);
        EVQ_PUT(at + HELLO_VERSION_AT, version);
        EVQ_PUT(at + HELLO_FINGERPRINT_AT, schema->fingerprint);
    }
    writer->size += EVQ_HELLO_SIZE;
    return EVQ_OK;
}

evq_status evq_decode_hello(evq_reader *reader, const evq_schema *schema, evq_error *error) {
    evq_status status = evqi_schema_check_version(schema, error);
    if (!status) status = check_reader(reader, EVQ_HELLO_SIZE, "a hello", error);
    if (status) return status;
    const uint8_t *at = reader->data + reader->position;
    uint32_t version = 0;
    uint64_t fingerprint = 0;
    EVQ_GET(at + HELLO_VERSION_AT, version);
    EVQ_GET(at + HELLO_FINGERPRINT_AT, fingerprint);
    if (memcmp(at, hello_magic, sizeof hello_magic) != 0) {
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "there is no evq hello at byte %zu",
                              reader->position);
    }
    if (version != EVQ_PACKET_VERSION) {
        return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE,
                              "the peer's packets are version %" PRIu32 " and this library's are version %d",
                              version, EVQ_PACKET_VERSION);
    }
    if (fingerprint != schema->fingerprint) {
        return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE,
                              "the peer's schema has fingerprint %016" PRIx64 " and `%s` has %016" PRIx64,
                              fingerprint, schema->name, schema->fingerprint);
    }
    reader->position += EVQ_HELLO_SIZE;
    return EVQ_OK;
}
