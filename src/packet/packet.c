/* Whole packets, from the reflection tables: an id and then the arguments. */
#include <inttypes.h>

#include "base/error.h"
#include "object/event.h"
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

/* Finds the type of the next packet. */
static evq_status peek_type(const evq_reader *reader, const evq_schema *schema, evq_type *type,
                            evq_error *error) {
    evq_status status = evqi_schema_check_version(schema, error);
    if (!status) status = check_reader(reader, ID_SIZE, "a packet's id", error);
    if (status) return status;
    uint32_t id = 0;
    EVQ_GET(reader->data + reader->position, id);
    for (*type = 0; *type < schema->type_count; ++*type) {
        const evq_type_info *info = &schema->types[*type];
        if (info->id == id) return evqi_check_serializable(info, EVQ_ERROR_MALFORMED, error);
    }
    return evqi_error_set(
        error, EVQ_ERROR_INCOMPATIBLE,
        "cannot decode the packet at byte %zu: schema `%s` has no event with id 0x%08" PRIx32,
        reader->position, schema->name, id);
}

/* Reports bad arguments if they are, and otherwise how much scratch they need with their struct. */
static evq_status refuse_for_scratch(evq_reader reader, const evq_type_info *type, evq_error *error) {
    size_t needed = 0;
    reader.position += ID_SIZE;
    const evq_status status = evqi_values_skip(&reader, type, &needed, error);
    if (status) return status;
    return evqi_scratch_refuse(&reader, type, (uint64_t)needed + type->args.size + type->args.alignment - 1,
                               error);
}

evq_status evq_decode(evq_reader *reader, const evq_schema *schema, evq_event *event, evq_error *error) {
    if (!event) return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the event is NULL");
    evq_type type = 0;
    const evq_status status = peek_type(reader, schema, &type, error);
    if (status) return status;
    const evq_type_info *info = &schema->types[type];
    evq_reader next = *reader;
    next.position += ID_SIZE;
    void *args = evqi_scratch_take(&next, info->args.size, info->args.alignment);
    if (!args || evqi_values_read(&next, info, args, NULL)) return refuse_for_scratch(*reader, info, error);
    *reader = next;
    *event = evqi_plain_event(schema, type, args);
    return EVQ_OK;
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
