#include "json/json_values.h"

#include <string.h>

#include "base/args.h"
#include "base/error.h"
#include "base/fields.h"
#include "base/names.h"
#include "json/number.h"

static size_t length_of(evqi_json value) {
    return (size_t)(value.end - value.start);
}

bool evqi_json_blame_value(evqi_json_reader *reader, evqi_json value) {
    if (*value.start == '{' || *value.start == '[') {
        evqi_error_append(&reader->error, *value.start == '{' ? "an object" : "an array");
    } else {
        evqi_error_append_text(&reader->error, value.start, length_of(value));
    }
    return evqi_json_blame(reader, value);
}

static bool refuse_json_value(evqi_json_reader *reader, const evq_field *field, evqi_json value,
                              const evqi_path *path) {
    evqi_refuse_value(field, path, &reader->error);
    return evqi_json_blame_value(reader, value);
}

/* Sets `*room` to the next part of the block, or to NULL while there is no block. */
static bool take_block_room(evqi_json_reader *reader, uint64_t size, size_t alignment, char **room,
                            const evqi_path *path) {
    const size_t start = evqi_round_up(reader->used, alignment);
    if (start + size > EVQI_MAX_ARGS_SIZE) {
        evqi_error_at_path(&reader->error, EVQ_ERROR_VALUE, path,
                           " takes the arguments past the limit of %u MiB",
                           (unsigned)(EVQI_MAX_ARGS_SIZE >> 20));
        return false;
    }
    reader->used = start + (size_t)size;
    *room = reader->block ? reader->block + start : NULL;
    return true;
}

static bool read_special_float(evqi_json value, evqi_value *result) {
    if (evqi_json_is(value, "NaN")) {
        *result = evqi_float_value(EVQI_FLOAT_NAN);
    } else if (evqi_json_is(value, "Infinity")) {
        *result = evqi_float_value(EVQI_FLOAT_INFINITY);
    } else if (evqi_json_is(value, "-Infinity")) {
        *result = evqi_float_value(EVQI_FLOAT_SIGN | EVQI_FLOAT_INFINITY);
    }
    return result->variant.kind == EVQ_VARIANT_FLOAT;
}

/* Reads {"float":"NaN"} and its kin. */
static bool read_wrapped_float(evqi_json object, evqi_value *result) {
    evqi_json key, value;
    return evqi_json_next(&object, &key) && evqi_json_is(key, "float") && evqi_json_next(&object, &value) &&
           read_special_float(value, result) && !evqi_json_next(&object, &key);
}

static bool is_written_as_float(evqi_json number) {
    for (const char *at = number.start; at < number.end; at++) {
        if (*at == '.' || *at == 'e' || *at == 'E') return true;
    }
    return false;
}

static bool read_number(evq_kind kind, evqi_json number, evqi_value *result) {
    if (kind == EVQ_KIND_VARIANT && is_written_as_float(number)) kind = EVQ_KIND_F64;
    if (!evqi_kind_is_float(kind)) return evqi_parse_integer(number.start, length_of(number), result);
    const uint64_t bits = evqi_parse_float(number.start, length_of(number), kind);
    *result = evqi_float_value(bits);
    return evqi_float_is_finite(bits);
}

/* Reads anything but text that is to be kept. `name` is room for the name of an enum's member. */
static bool read_scalar(evq_kind kind, evqi_json value, char name[EVQI_NAME_SIZE], evqi_value *result) {
    switch (*value.start) {
    case 'n': return true;
    case 't':
    case 'f': result->variant = evq_bool(*value.start == 't'); return true;
    case '[': return false;
    case '{': return kind == EVQ_KIND_VARIANT && read_wrapped_float(value, result);
    case '"':
        if (evqi_kind_is_float(kind)) return read_special_float(value, result);
        result->variant = evq_string(name);
        return evqi_json_unescape(value, name, EVQI_NAME_SIZE) < EVQI_NAME_SIZE;
    default: return read_number(kind, value, result);
    }
}

/* Reads ["fire","poison"]. */
static bool read_flags(evqi_json_reader *reader, const evq_field *field, evqi_json names, void *place,
                       const evqi_path *path) {
    uint64_t value = 0;
    for (evqi_json each; evqi_json_next(&names, &each);) {
        if (*each.start != '"') {
            evqi_error_at_path(&reader->error, EVQ_ERROR_VALUE, path, " takes names of members of `%s`, not ",
                               field->enum_info->name);
            return evqi_json_blame_value(reader, each);
        }
        char name[EVQI_NAME_SIZE + 1];
        evqi_json_unescape(each, name, sizeof name);
        const evq_enum_member *member = evqi_member_named(field->enum_info, name, path, &reader->error);
        if (!member) return evqi_json_blame(reader, each);
        value |= member->value;
    }
    if (place) evqi_store_integer(evqi_stored_kind(field), place, value);
    return true;
}

bool evqi_json_read_item(evqi_json_reader *reader, const evq_field *field, evqi_json value, void *place,
                         const evqi_path *path) {
    const evq_kind kind = (evq_kind)field->kind;
    if (kind == EVQ_KIND_STRUCT && *value.start == '{') {
        return evqi_json_read_struct(reader, field->struct_info, value, place, path);
    }
    if (evqi_is_flags(field) && *value.start == '[') return read_flags(reader, field, value, place, path);
    char name[EVQI_NAME_SIZE];
    evqi_value scalar = {.variant = evq_nothing()};
    if (*value.start == '"' && (kind == EVQ_KIND_STRING || kind == EVQ_KIND_VARIANT)) {
        const size_t size = evqi_json_unescape(value, NULL, 0) + 1;
        char *text = NULL;
        if (!take_block_room(reader, size, 1, &text, path)) return evqi_json_blame(reader, value);
        if (text) evqi_json_unescape(value, text, size);
        scalar.variant = evq_string(text);
    } else if (!read_scalar(kind, value, name, &scalar)) {
        return refuse_json_value(reader, field, value, path);
    }
    evqi_scalar item = {0};
    const evq_status status = evqi_assign(field, scalar, &item, path, &reader->error);
    if (status)
        return status == EVQ_ERROR_NAME ? evqi_json_blame(reader, value)
                                        : refuse_json_value(reader, field, value, path);
    if (place) memcpy(place, &item, evqi_item_size(field));
    return true;
}

/* Checks how many items an array has, and sets `*items` to where they go. */
static bool place_items(evqi_json_reader *reader, const evq_field *field, size_t count, char *place,
                        char **items, const evqi_path *path) {
    if (field->shape == EVQ_SHAPE_FIXED_ARRAY) {
        *items = place;
        if (count == field->length) return true;
        evqi_error_at_path(&reader->error, EVQ_ERROR_VALUE, path, " takes %lu items, not %zu",
                           (unsigned long)field->length, count);
        return false;
    }
    const size_t size = evqi_item_size(field);
    if (!take_block_room(reader, (uint64_t)count * size, evqi_item_alignment(field), items, path))
        return false;
    for (size_t i = 0; *items && i < count; i++) evqi_init_item(field, *items + i * size);
    if (place) memcpy(place, &(evq_array){*items, count}, sizeof(evq_array));
    return true;
}

static bool read_field(evqi_json_reader *reader, const evq_field *field, evqi_json value, char *place,
                       const evqi_path *parent) {
    evqi_path path = {parent, field->name, EVQI_NO_INDEX};
    if (field->shape == EVQ_SHAPE_SINGLE) return evqi_json_read_item(reader, field, value, place, &path);
    if (*value.start != '[') {
        evqi_error_at_path(&reader->error, EVQ_ERROR_VALUE, &path, " takes an array, not ");
        return evqi_json_blame_value(reader, value);
    }
    evqi_json item;
    size_t count = 0;
    for (evqi_json rest = value; evqi_json_next(&rest, &item);) count++;
    char *items = NULL;
    if (!place_items(reader, field, count, place, &items, &path)) return evqi_json_blame(reader, value);
    for (path.index = 0; evqi_json_next(&value, &item); path.index++) {
        char *item_place = items ? items + path.index * evqi_item_size(field) : NULL;
        if (!evqi_json_read_item(reader, field, item, item_place, &path)) return false;
    }
    return true;
}

static const evq_field *field_for(const evq_struct_info *info, evqi_json key, const evqi_path *path,
                                  evq_error *error) {
    char name[EVQI_NAME_SIZE + 1]; /* one more, so that a key cut short is no name */
    evqi_json_unescape(key, name, sizeof name);
    return evqi_field_named(info, name, path, error);
}

/* Whether a key of `object` before `key` names the same field. */
static bool is_repeated(const evq_struct_info *info, const evq_field *field, evqi_json object, evqi_json key,
                        const evqi_path *path) {
    evqi_json earlier;
    while (evqi_json_next(&object, &earlier) && earlier.start != key.start) {
        if (field_for(info, earlier, path, NULL) == field) return true;
        evqi_json_next(&object, &earlier);
    }
    return false;
}

bool evqi_json_read_struct(evqi_json_reader *reader, const evq_struct_info *info, evqi_json object,
                           char *place, const evqi_path *path) {
    uint64_t seen = 0; /* fields share these bits, so one that is set only calls for a closer look */
    evqi_json key, value;
    for (evqi_json rest = object; evqi_json_next(&rest, &key) && evqi_json_next(&rest, &value);) {
        const evq_field *field = field_for(info, key, path, &reader->error);
        if (!field) return evqi_json_blame(reader, key);
        const uint64_t bit = (uint64_t)1 << ((size_t)(field - info->fields) % 64);
        if (seen & bit && is_repeated(info, field, object, key, path)) {
            evqi_error_at_path(&reader->error, EVQ_ERROR_MALFORMED, path, " is given `%s` twice",
                               field->name);
            return evqi_json_blame(reader, key);
        }
        seen |= bit;
        if (!read_field(reader, field, value, place ? place + field->offset : NULL, path)) return false;
    }
    return true;
}
