/* Encoding arguments from the reflection tables. */
#include <inttypes.h>

#include "base/error.h"
#include "base/path.h"
#include "packet/items.h"
#include "packet/values.h"

/* Past the capacity it goes on counting, so one pass writes, sizes and checks. */
typedef struct encoder {
    uint8_t *data;
    uint64_t capacity;
    uint64_t size;
    evq_error *error;
} encoder;

/* Where the next `size` bytes go, or NULL if they do not fit. `size` is at least 1. */
static uint8_t *take_space(encoder *out, uint64_t size) {
    out->size += size;
    return out->size <= out->capacity ? out->data + (out->size - size) : NULL;
}

static void encode_byte(encoder *out, uint8_t byte) {
    uint8_t *at = take_space(out, 1);
    if (at) *at = byte;
}

static inline void encode_number(encoder *out, const void *number, size_t size) {
    uint8_t *at = take_space(out, size);
    if (at) evqi_copy_number(at, number, size);
}

static void encode_numbers(encoder *out, const void *numbers, size_t size, size_t count) {
    uint8_t *at = count ? take_space(out, (uint64_t)size * count) : NULL;
    if (at) evq_wire_copy_numbers(at, numbers, size, count);
}

static void encode_string(encoder *out, const char *string) {
    if (!string) string = "";
    encode_numbers(out, string, 1, strlen(string) + 1);
}

/* Starts the message; the caller adds the cause. */
static evq_error *refuse_to_encode(encoder *out, const evqi_path *path) {
    evqi_error_set(out->error, EVQ_ERROR_VALUE, "cannot encode ");
    evqi_error_append_path(out->error, path);
    return out->error;
}

static bool encode_variant(encoder *out, const evq_variant *variant, const evqi_path *path) {
    encode_byte(out, (uint8_t)variant->kind);
    switch (variant->kind) {
    case EVQ_VARIANT_NOTHING: return true;
    case EVQ_VARIANT_BOOL: encode_byte(out, variant->as.boolean); return true;
    case EVQ_VARIANT_INT:
    case EVQ_VARIANT_FLOAT: encode_number(out, &variant->as, sizeof(int64_t)); return true;
    case EVQ_VARIANT_STRING: encode_string(out, variant->as.string); return true;
    default:
        evqi_error_append(refuse_to_encode(out, path), ": %" PRIu32 " is not a kind of variant",
                          variant->kind);
        return false;
    }
}

static bool encode_enum(encoder *out, const evq_enum_info *info, const void *item, const evqi_path *path) {
    const uint64_t value = evqi_load_integer((evq_kind)info->kind, item);
    encode_number(out, item, evqi_number_size(info->kind));
    if (evqi_enum_has(info, value)) return true;
    evqi_error_append_stranger(refuse_to_encode(out, path), info, value);
    return false;
}

static bool encode_fields(encoder *out, const evq_struct_info *info, const void *place,
                          const evqi_path *parent);

EVQ_ALWAYS_INLINE bool encode_item(encoder *out, const evq_field *field, const void *item,
                                   const evqi_path *path) {
    switch (field->kind) {
    case EVQ_KIND_BOOL: encode_byte(out, *(const bool *)item); return true;
    case EVQ_KIND_STRING: encode_string(out, *(const char *const *)item); return true;
    case EVQ_KIND_VARIANT: return encode_variant(out, item, path);
    case EVQ_KIND_ENUM: return encode_enum(out, field->enum_info, item, path);
    case EVQ_KIND_STRUCT:
        if (!field->struct_info->field_count) encode_byte(out, 0);
        return encode_fields(out, field->struct_info, item, path);
    default: evqi_error_append(refuse_to_encode(out, path), ": a ptr is never serialized"); return false;
    }
}

static bool encode_count(encoder *out, evq_array array, size_t item_size, const evqi_path *path) {
    if (array.count && !array.items) {
        evqi_error_append(refuse_to_encode(out, path), ": it has a count of %zu but no items", array.count);
        return false;
    }
    if (array.count > EVQ_MAX_ARRAY_SIZE / item_size) {
        evqi_error_append(refuse_to_encode(out, path), ": its %zu items are past the limit of %u MiB",
                          array.count, (unsigned)(EVQ_MAX_ARRAY_SIZE >> 20));
        return false;
    }
    const uint32_t count = (uint32_t)array.count;
    encode_number(out, &count, EVQI_COUNT_SIZE);
    return true;
}

EVQ_NOINLINE static bool encode_array(encoder *out, const evq_field *field, const void *place,
                                      evqi_path *path) {
    const evq_array array = evqi_field_items(field, place);
    const size_t size = evqi_item_size(field);
    if (field->shape == EVQ_SHAPE_VARIABLE_ARRAY && !encode_count(out, array, size, path)) return false;
    if (evqi_number_size(field->kind)) {
        encode_numbers(out, array.items, size, array.count);
        return true;
    }
    for (path->index = 0; path->index < array.count; path->index++) {
        if (!encode_item(out, field, (const char *)array.items + path->index * size, path)) return false;
    }
    return true;
}

static bool encode_fields(encoder *out, const evq_struct_info *info, const void *place,
                          const evqi_path *parent) {
    for (uint32_t i = 0; i < info->field_count; i++) {
        const evq_field *field = &info->fields[i];
        const void *item = (const char *)place + field->offset;
        const bool is_single = field->shape == EVQ_SHAPE_SINGLE;
        if (is_single && evqi_number_size(field->kind)) {
            encode_number(out, item, evqi_number_size(field->kind));
            continue;
        }
        evqi_path path = {parent, field->name, EVQI_NO_INDEX};
        if (!(is_single ? encode_item(out, field, item, &path) : encode_array(out, field, place, &path)))
            return false;
    }
    return true;
}

evq_status evqi_values_write(evq_writer *writer, size_t gap, const evq_type_info *type, const void *args,
                             evq_error *error) {
    encoder out = {writer->data, writer->data ? writer->capacity : 0, (uint64_t)writer->size + gap, error};
    const evqi_path root = {NULL, type->name, EVQI_NO_INDEX};
    if (!encode_fields(&out, &type->args, args, &root)) return EVQ_ERROR_VALUE;
    if (out.size > (writer->data ? writer->capacity : SIZE_MAX)) {
        return evqi_error_set(error, EVQ_ERROR_SPACE,
                              "`%s` needs %" PRIu64 " bytes and the buffer has %zu left", type->name,
                              out.size - writer->size, writer->capacity - writer->size);
    }
    writer->size = (size_t)out.size;
    return EVQ_OK;
}

static bool is_stored_as_it_is(uint8_t kind, size_t size) {
    if (kind == EVQ_KIND_BOOL) return size == 1;
    return evqi_number_size(kind) && (size == 1 || evq_wire_is_native());
}

/* Whether the fields of a struct at `offset` follow on from `*end` as they do on the wire. */
static bool are_plain(const evq_struct_info *info, size_t offset, size_t *end) {
    for (uint32_t i = 0; i < info->field_count; i++) {
        const evq_field *field = &info->fields[i];
        if (field->shape == EVQ_SHAPE_VARIABLE_ARRAY || offset + field->offset != *end) return false;
        const size_t start = *end;
        const size_t size = evqi_item_size(field);
        if (field->kind == EVQ_KIND_STRUCT) {
            if (!are_plain(field->struct_info, start, end) || *end != start + size) return false;
        } else if (!is_stored_as_it_is(field->kind, size)) {
            return false;
        }
        *end = start + evqi_field_size(field);
    }
    return true;
}

bool evqi_values_are_plain(const evq_type_info *type, size_t *size) {
    *size = 0;
    return are_plain(&type->args, 0, size);
}
