#include "object/assign.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/fields.h"
#include "base/names.h"

static const char *what_it_takes(evq_kind kind) {
    switch (kind) {
    case EVQ_KIND_BOOL: return "true or false";
    case EVQ_KIND_F32: return "a number that fits f32";
    case EVQ_KIND_F64: return "a number that fits f64";
    case EVQ_KIND_STRING: return "a string";
    case EVQ_KIND_VARIANT: return "nothing, a bool, an i64, an f64 or a string";
    default: return "a pointer";
    }
}

evq_status evqi_refuse_value(const evq_field *field, const evqi_path *path, evq_error *error) {
    const evq_kind kind = (evq_kind)field->kind;
    evqi_error_at_path(error, EVQ_ERROR_VALUE, path, " takes ");
    if (evqi_kind_is_integer(kind)) {
        evqi_error_append(error, "an integer from %" PRId64 " to %" PRIu64, evqi_kind_min(kind),
                          evqi_kind_max(kind));
    } else if (kind == EVQ_KIND_ENUM) {
        evqi_error_append(error, "a %s of `%s`", evqi_is_flags(field) ? "union of members" : "member",
                          field->enum_info->name);
    } else if (kind == EVQ_KIND_STRUCT) {
        evqi_error_append(error, "the members of `%s`", field->struct_info->name);
    } else {
        evqi_error_append(error, "%s", what_it_takes(kind));
    }
    evqi_error_append(error, ", not ");
    return EVQ_ERROR_VALUE;
}

static void append_value(evq_error *error, evqi_value value) {
    const evq_variant variant = value.variant;
    switch (variant.kind) {
    case EVQ_VARIANT_NOTHING: evqi_error_append(error, "nothing"); break;
    case EVQ_VARIANT_BOOL: evqi_error_append(error, variant.as.boolean ? "true" : "false"); break;
    case EVQ_VARIANT_INT:
        evqi_error_append(error, value.is_huge ? "%" PRIu64 : "%" PRId64, variant.as.integer);
        break;
    case EVQ_VARIANT_FLOAT: evqi_error_append(error, "%.16g", variant.as.real); break;
    case EVQ_VARIANT_STRING: evqi_error_append(error, "a string"); break;
    default: evqi_error_append(error, "a variant of unknown kind %" PRIu32, variant.kind); break;
    }
}

/* Many scripting languages have only floats, so a whole one counts as an integer. */
static evqi_value whole_if_possible(evqi_value value) {
    if (value.variant.kind != EVQ_VARIANT_FLOAT) return value;
    const uint64_t bits = evqi_load_float(EVQ_KIND_F64, &value.variant.as);
    const uint64_t magnitude = evqi_float_magnitude(bits);
    if (!evqi_float_is_finite(bits) || (magnitude && magnitude < evqi_float_bits(1))) return value;
    const double real = evqi_float_number(bits);
    if (real >= 0x1p63 && real < 0x1p64) return evqi_integer_value((uint64_t)real, false);
    if (real >= -0x1p63 && real < 0x1p63 && (double)(int64_t)real == real)
        value.variant = evq_int((int64_t)real);
    return value;
}

static bool assign_integer(const evq_field *field, evqi_value value, evqi_scalar *item) {
    value = whole_if_possible(value);
    if (value.variant.kind != EVQ_VARIANT_INT) return false;
    const evq_kind kind = evqi_stored_kind(field);
    const int64_t integer = value.variant.as.integer;
    const uint64_t bits = (uint64_t)integer;
    if (!evqi_kind_holds(kind, bits, integer < 0 && !value.is_huge)) return false;
    evqi_store_integer(kind, item, bits);
    return field->kind != EVQ_KIND_ENUM || evqi_enum_has(field->enum_info, bits);
}

/* An integer goes straight to its float type: by way of a double it would be rounded twice. */
static bool assign_float(evq_kind kind, evqi_value value, evqi_scalar *item) {
    const evq_variant variant = value.variant;
    if (variant.kind == EVQ_VARIANT_INT && kind == EVQ_KIND_F32) {
        item->f32 = value.is_huge ? (float)(uint64_t)variant.as.integer : (float)variant.as.integer;
    } else if (variant.kind == EVQ_VARIANT_INT) {
        item->f64 = value.is_huge ? (double)(uint64_t)variant.as.integer : (double)variant.as.integer;
    } else if (variant.kind != EVQ_VARIANT_FLOAT) {
        return false;
    } else {
        const uint64_t bits = evqi_load_float(EVQ_KIND_F64, &variant.as);
        if (evqi_float_is_finite(bits) && !evqi_float_is_finite(evqi_round_float(kind, bits))) return false;
        evqi_store_float(kind, item, bits);
    }
    return true;
}

static bool assign_by_kind(const evq_field *field, evqi_value value, evqi_scalar *item) {
    switch (field->kind) {
    case EVQ_KIND_BOOL:
        if (value.variant.kind != EVQ_VARIANT_BOOL) return false;
        item->boolean = value.variant.as.boolean;
        return true;
    case EVQ_KIND_STRING:
        if (value.variant.kind != EVQ_VARIANT_STRING) return false;
        item->string = value.variant.as.string;
        return true;
    case EVQ_KIND_VARIANT:
        item->variant = value.variant;
        return value.variant.kind <= EVQ_VARIANT_STRING && !value.is_huge;
    case EVQ_KIND_F32:
    case EVQ_KIND_F64: return assign_float((evq_kind)field->kind, value, item);
    case EVQ_KIND_PTR:
    case EVQ_KIND_STRUCT: return false;
    default: return assign_integer(field, value, item);
    }
}

/* Reads "fire | poison". Nothing but spaces is no flags. */
static evq_status assign_flags(const evq_enum_info *info, const char *text, evqi_scalar *item,
                               const evqi_path *path, evq_error *error) {
    uint64_t value = 0;
    for (bool has_more = text[strspn(text, " ")] != 0; has_more;) {
        text += strspn(text, " ");
        const size_t span = strcspn(text, "|");
        size_t length = span;
        while (length && text[length - 1] == ' ') length--;
        char name[EVQI_NAME_SIZE + 1] = ""; /* one more, so that a name cut short is no name */
        memcpy(name, text, length < EVQI_NAME_SIZE ? length : EVQI_NAME_SIZE);
        const evq_enum_member *member = evqi_member_named(info, name, path, error);
        if (!member) return EVQ_ERROR_NAME;
        value |= member->value;
        has_more = text[span] != 0;
        text += span + has_more;
    }
    evqi_store_integer((evq_kind)info->kind, item, value);
    return EVQ_OK;
}

evq_status evqi_assign(const evq_field *field, evqi_value value, evqi_scalar *item, const evqi_path *path,
                       evq_error *error) {
    const bool is_string = value.variant.kind == EVQ_VARIANT_STRING;
    if (is_string && !value.variant.as.string) value.variant.as.string = "";
    if (is_string && evqi_is_flags(field))
        return assign_flags(field->enum_info, value.variant.as.string, item, path, error);
    if (is_string && field->kind == EVQ_KIND_ENUM) {
        const evq_enum_member *member =
            evqi_member_named(field->enum_info, value.variant.as.string, path, error);
        if (!member) return EVQ_ERROR_NAME;
        evqi_store_integer(evqi_stored_kind(field), item, member->value);
        return EVQ_OK;
    }
    if (assign_by_kind(field, value, item)) return EVQ_OK;
    evqi_refuse_value(field, path, error);
    append_value(error, value);
    return EVQ_ERROR_VALUE;
}
