/* Decoding arguments from the reflection tables. */
#include <inttypes.h>

#include "base/error.h"
#include "base/path.h"
#include "packet/items.h"
#include "packet/values.h"

/* Every function here takes NULL for the place of its result, and then only checks. That is also how it goes
 * on when the scratch runs out, so that bad input is reported as such whatever the size of the scratch. */
typedef struct decoder {
    evq_reader reader;
    uint64_t scratch_needed;
    bool is_out_of_scratch;
    evq_status status;
    evq_error *error;
} decoder;

static size_t bytes_left(const decoder *in) {
    return in->reader.size - in->reader.position;
}

/* Starts the message, for a fault in the last `taken` bytes or after them. The caller adds the cause. */
static evq_error *refuse_to_decode(decoder *in, evq_status status, const evqi_path *path, size_t taken) {
    in->status = evqi_error_set(in->error, status, "cannot decode ");
    evqi_error_append_path(in->error, path);
    evqi_error_append(in->error, " at byte %zu", in->reader.position - taken);
    return in->error;
}

EVQ_NOINLINE static bool refuse_short(decoder *in, size_t size, const evqi_path *path) {
    evqi_error_append(refuse_to_decode(in, EVQ_ERROR_TRUNCATED, path, 0),
                      ": the input ends after %zu of its %zu bytes", bytes_left(in), size);
    return false;
}

EVQ_ALWAYS_INLINE bool decode_number(decoder *in, void *number, size_t size, const evqi_path *path) {
    const size_t position = in->reader.position;
    if (size > bytes_left(in)) return refuse_short(in, size, path);
    if (number) evqi_copy_number(number, in->reader.data + position, size);
    in->reader.position = position + size;
    return true;
}

static bool decode_numbers(decoder *in, void *numbers, size_t size, size_t count, const evqi_path *path) {
    if (size * count > bytes_left(in)) return refuse_short(in, size * count, path);
    if (numbers) evq_wire_copy_numbers(numbers, in->reader.data + in->reader.position, size, count);
    in->reader.position += size * count;
    return true;
}

static bool decode_byte(decoder *in, uint8_t *byte, uint8_t most, const char *what, const evqi_path *path) {
    if (!decode_number(in, byte, 1, path)) return false;
    if (*byte <= most) return true;
    evqi_error_append(refuse_to_decode(in, EVQ_ERROR_MALFORMED, path, 1), ": %u is not %s", *byte, what);
    return false;
}

static bool decode_bool(decoder *in, bool *value, const evqi_path *path) {
    uint8_t byte = 0;
    if (!decode_byte(in, &byte, 1, "a bool", path)) return false;
    if (value) *value = byte;
    return true;
}

static bool decode_string(decoder *in, const char **string, const evqi_path *path) {
    const char *start = bytes_left(in) ? (const char *)in->reader.data + in->reader.position : NULL;
    const char *end = start ? memchr(start, 0, bytes_left(in)) : NULL;
    if (!end) {
        evqi_error_append(refuse_to_decode(in, EVQ_ERROR_TRUNCATED, path, 0),
                          ": the input ends before the string does");
        return false;
    }
    if (string) *string = start;
    in->reader.position += (size_t)(end - start) + 1;
    return true;
}

static bool decode_variant(decoder *in, evq_variant *place, const evqi_path *path) {
    evq_variant unused;
    evq_variant *variant = place ? place : &unused;
    uint8_t kind = 0;
    if (!decode_byte(in, &kind, EVQ_VARIANT_STRING, "a kind of variant", path)) return false;
    *variant = (evq_variant){.kind = kind};
    switch (kind) {
    case EVQ_VARIANT_NOTHING: return true;
    case EVQ_VARIANT_BOOL: return decode_bool(in, &variant->as.boolean, path);
    case EVQ_VARIANT_STRING: return decode_string(in, &variant->as.string, path);
    default: return decode_number(in, &variant->as, sizeof(int64_t), path);
    }
}

static bool decode_enum(decoder *in, const evq_enum_info *info, void *place, const evqi_path *path) {
    evqi_scalar unused = {0};
    if (!place) place = &unused;
    const size_t size = evqi_number_size(info->kind);
    if (!decode_number(in, place, size, path)) return false;
    const uint64_t value = evqi_load_integer((evq_kind)info->kind, place);
    if (evqi_enum_has(info, value)) return true;
    evqi_error_append_stranger(refuse_to_decode(in, EVQ_ERROR_MALFORMED, path, size), info, value);
    return false;
}

static bool decode_fields(decoder *in, const evq_struct_info *info, char *place, const evqi_path *parent);

EVQ_ALWAYS_INLINE bool decode_item(decoder *in, const evq_field *field, void *place, const evqi_path *path) {
    uint8_t zero = 0;
    switch (field->kind) {
    case EVQ_KIND_BOOL: return decode_bool(in, place, path);
    case EVQ_KIND_STRING: return decode_string(in, place, path);
    case EVQ_KIND_VARIANT: return decode_variant(in, place, path);
    case EVQ_KIND_ENUM: return decode_enum(in, field->enum_info, place, path);
    case EVQ_KIND_STRUCT:
        if (field->struct_info->field_count) return decode_fields(in, field->struct_info, place, path);
        if (place) evqi_init_item(field, place);
        return decode_byte(in, &zero, 0, "an empty struct", path);
    default:
        evqi_error_append(refuse_to_decode(in, EVQ_ERROR_MALFORMED, path, 0), ": a ptr is never serialized");
        return false;
    }
}

/* The fewest bytes that one of a field's values takes on the wire, which is at least 1. */
static uint64_t least_item_size(const evq_field *field) {
    if (field->kind == EVQ_KIND_ENUM || evqi_number_size(field->kind)) return evqi_item_size(field);
    if (field->kind != EVQ_KIND_STRUCT || !field->struct_info->field_count) return 1;
    uint64_t size = 0;
    for (uint32_t i = 0; i < field->struct_info->field_count; i++) {
        const evq_field *member = &field->struct_info->fields[i];
        if (member->shape == EVQ_SHAPE_VARIABLE_ARRAY) {
            size += EVQI_COUNT_SIZE;
        } else {
            size += least_item_size(member) * (member->shape == EVQ_SHAPE_FIXED_ARRAY ? member->length : 1);
        }
    }
    return size;
}

static bool check_count(decoder *in, const evq_field *field, uint32_t count, const evqi_path *path) {
    if (count > EVQ_MAX_ARRAY_SIZE / evqi_item_size(field)) {
        evqi_error_append(refuse_to_decode(in, EVQ_ERROR_MALFORMED, path, EVQI_COUNT_SIZE),
                          ": a count of %" PRIu32 " is past the limit of %u MiB", count,
                          (unsigned)(EVQ_MAX_ARRAY_SIZE >> 20));
        return false;
    }
    if (count * least_item_size(field) <= bytes_left(in)) return true;
    evqi_error_append(refuse_to_decode(in, EVQ_ERROR_TRUNCATED, path, EVQI_COUNT_SIZE),
                      ": a count of %" PRIu32 " is too many for the %zu bytes left", count, bytes_left(in));
    return false;
}

/* Reads the count of a `[]` field and finds room for its items. */
static bool decode_count(decoder *in, const evq_field *field, char *place, evq_array *array,
                         const evqi_path *path) {
    uint32_t count = 0;
    if (!decode_number(in, &count, EVQI_COUNT_SIZE, path)) return false;
    *array = (evq_array){NULL, count};
    if (count) {
        if (!check_count(in, field, count, path)) return false;
        const size_t size = count * evqi_item_size(field);
        const size_t alignment = evqi_item_alignment(field);
        in->scratch_needed += size + alignment - 1;
        if (place) array->items = evq_wire_scratch(&in->reader, &in->reader.scratch_used, size, alignment);
        if (!array->items) in->is_out_of_scratch = true;
    }
    if (place) memcpy(place, array, sizeof *array);
    return true;
}

EVQ_NOINLINE static bool decode_array(decoder *in, const evq_field *field, char *place, evqi_path *path) {
    evq_array array = {place, field->length};
    if (field->shape == EVQ_SHAPE_VARIABLE_ARRAY && !decode_count(in, field, place, &array, path))
        return false;
    char *items = (char *)array.items;
    const size_t size = evqi_item_size(field);
    if (evqi_number_size(field->kind)) return decode_numbers(in, items, size, array.count, path);
    for (path->index = 0; path->index < array.count; path->index++) {
        if (!decode_item(in, field, items ? items + path->index * size : NULL, path)) return false;
    }
    return true;
}

static bool decode_fields(decoder *in, const evq_struct_info *info, char *place, const evqi_path *parent) {
    for (uint32_t i = 0; i < info->field_count; i++) {
        const evq_field *field = &info->fields[i];
        char *item = place ? place + field->offset : NULL;
        evqi_path path = {parent, field->name, EVQI_NO_INDEX};
        const size_t size = evqi_number_size(field->kind);
        if (field->shape != EVQ_SHAPE_SINGLE) {
            if (!decode_array(in, field, item, &path)) return false;
        } else if (!(size ? decode_number(in, item, size, &path) : decode_item(in, field, item, &path))) {
            return false;
        }
    }
    return true;
}

static bool decode_args(decoder *in, const evq_type_info *type, void *args) {
    const evqi_path root = {NULL, type->name, EVQI_NO_INDEX};
    return decode_fields(in, &type->args, args, &root);
}

evq_status evqi_values_skip(evq_reader *reader, const evq_type_info *type, size_t *scratch_size,
                            evq_error *error) {
    decoder in = {.reader = *reader, .error = error};
    if (!decode_args(&in, type, NULL)) return in.status;
    *scratch_size = in.scratch_needed < SIZE_MAX ? (size_t)in.scratch_needed : SIZE_MAX;
    reader->position = in.reader.position;
    return EVQ_OK;
}

evq_status evqi_values_read(evq_reader *reader, const evq_type_info *type, void *args, evq_error *error) {
    decoder in = {.reader = *reader, .error = error};
    if (!decode_args(&in, type, args)) return in.status;
    if (in.is_out_of_scratch) return evqi_scratch_refuse(reader, type, in.scratch_needed, error);
    *reader = in.reader;
    return EVQ_OK;
}

evq_status evqi_scratch_refuse(const evq_reader *reader, const evq_type_info *type, uint64_t needed,
                               evq_error *error) {
    return evqi_error_set(error, EVQ_ERROR_SPACE,
                          "`%s` needs up to %" PRIu64
                          " bytes of scratch, and the reader has used %zu of its %zu",
                          type->name, needed, reader->scratch_used, reader->scratch_size);
}
