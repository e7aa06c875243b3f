/* Whole packets, from the reflection tables: an id and then the arguments. */
#include "packet/packet.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/event.h"
#include "base/schema.h"
#include "packet/values.h"

enum { ID_SIZE = 4 };

evq_status evqi_check_writer(const evq_writer *writer, evq_error *error) {
    if (!writer) return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the writer is NULL");
    if (writer->data ? writer->size <= writer->capacity : !writer->capacity) return EVQ_OK;
    return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the writer's %s",
                          writer->data ? "size is past its capacity" : "buffer is NULL");
}

evq_status evqi_check_reader(const evq_reader *reader, size_t size, const char *what, evq_error *error) {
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

static evq_status check_has_packets(const evq_type_info *type, evq_status status, evq_error *error) {
    if (!type->is_query) return evqi_check_serializable(type, status, error);
    return evqi_error_set(error, status, "`%s` is a query, so it has no packets", type->name);
}

evq_status evq_encode(evq_writer *writer, const evq_event *event, evq_error *error) {
    evq_status status = evqi_check_writer(writer, error);
    if (!status) status = evqi_event_check(event, error);
    if (status) return status;
    const evq_type_info *type = &event->schema->types[event->type];
    const size_t start = writer->size;
    status = check_has_packets(type, EVQ_ERROR_VALUE, error);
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

/* Modules are generated apart, so two can have one id. Such a packet is refused, rather than guessed at. */
static evq_status find_among_modules(const evq_reader *reader, const evq_schema *schema, uint32_t id,
                                     evq_type *type, evq_error *error) {
    *type = EVQ_NO_TYPE;
    for (evq_type each = 0; each < schema->type_count; each++) {
        if (schema->types[each].id != id || !evqi_type_is_serialized(&schema->types[each])) continue;
        if (*type != EVQ_NO_TYPE) {
            return evqi_error_set(
                error, EVQ_ERROR_INCOMPATIBLE,
                "the packet at byte %zu could be `%s` or `%s`: decode it with its own module's schema",
                reader->position, schema->types[*type].name, schema->types[each].name);
        }
        *type = each;
    }
    return EVQ_OK;
}

/* Finds the type of the next packet. */
static evq_status peek(const evq_reader *reader, const evq_schema *schema, const evq_type *by_id,
                       evq_type *type, evq_error *error) {
    evq_status status = evqi_schema_check_version(schema, error);
    if (!status) status = evqi_check_reader(reader, ID_SIZE, "a packet's id", error);
    if (status) return status;
    uint32_t id = 0;
    EVQ_GET(reader->data + reader->position, id);
    if (!schema->module_count) {
        *type = type_with_id(schema, by_id, id);
    } else if (find_among_modules(reader, schema, id, type, error)) {
        return EVQ_ERROR_INCOMPATIBLE;
    }
    if (*type != EVQ_NO_TYPE) return check_has_packets(&schema->types[*type], EVQ_ERROR_MALFORMED, error);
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
