#include "json/json_write.h"

#include <inttypes.h>
#include <string.h>

#include <evq/json.h>

#include "base/args.h"
#include "base/error.h"
#include "base/event.h"
#include "base/fields.h"
#include "base/floats.h"
#include "base/names.h"
#include "base/utf8.h"
#include "json/number.h"
#include "json/syntax.h"

enum { PERFETTO_MOST_DIGITS = 19 };

static void add_bytes(evqi_text *out, const char *bytes, size_t count) {
    if (out->file) {
        fwrite(bytes, 1, count, out->file);
    } else if (out->length < out->capacity) {
        const size_t room = out->capacity - out->length - 1;
        const size_t kept = count < room ? count : room;
        memcpy(out->data + out->length, bytes, kept);
        out->data[out->length + kept] = '\0';
    }
    out->length += count;
}

void evqi_text_add(evqi_text *out, const char *text) {
    add_bytes(out, text, strlen(text));
}

/* Escapes the quote, backslash, control character or stray byte at `at`, and returns its length. */
static size_t add_escape(evqi_text *out, const char *at) {
    static const char meanings[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *meaning = strchr(meanings, *at);
    const size_t length = evqi_utf8_length(at, SIZE_MAX);
    const unsigned byte = (unsigned char)at[length == 2]; /* a C1 character's second byte is its code */
    char escape[8];
    if (meaning) {
        snprintf(escape, sizeof escape, "\\%c", letters[meaning - meanings]);
    } else if (!length && out->is_for_perfetto) {
        snprintf(escape, sizeof escape, "\\\\x%02x", byte);
    } else {
        snprintf(escape, sizeof escape, "\\u%04x", length ? byte : EVQI_ESCAPED_BYTE + byte);
    }
    evqi_text_add(out, escape);
    return length ? length : 1;
}

void evqi_json_string(evqi_text *out, const char *string) {
    if (!string) string = "";
    evqi_text_add(out, "\"");
    for (const char *at = string; *at;) {
        const size_t length = evqi_printable_length(at, SIZE_MAX);
        if (length && *at != '"' && *at != '\\') {
            at += length;
            continue;
        }
        add_bytes(out, string, (size_t)(at - string));
        at += add_escape(out, at);
        string = at;
    }
    evqi_text_add(out, string);
    evqi_text_add(out, "\"");
}

void evqi_json_integer(evqi_text *out, uint64_t bits, bool is_signed) {
    const bool is_negative = is_signed && bits > INT64_MAX;
    const uint64_t magnitude = is_negative ? 0 - bits : bits;
    char text[24];
    snprintf(text, sizeof text, "%s%" PRIu64, is_negative ? "-" : "", magnitude);
    (out->is_for_perfetto && magnitude > INT64_MAX ? evqi_json_string : evqi_text_add)(out, text);
}

static void add_bool(evqi_text *out, bool value) {
    evqi_text_add(out, value ? "true" : "false");
}

static size_t count_digits(const char *text) {
    size_t count = 0;
    for (; *text; text++) count += *text >= '0' && *text <= '9';
    return count;
}

static void add_float(evqi_text *out, evq_kind kind, const void *place) {
    const uint64_t bits = evqi_load_float(kind, place);
    if (!evqi_float_is_finite(bits)) {
        evqi_json_string(out, evqi_float_is_nan(bits)  ? "NaN"
                              : bits & EVQI_FLOAT_SIGN ? "-Infinity"
                                                       : "Infinity");
        return;
    }
    char text[EVQI_FLOAT_TEXT_SIZE];
    evqi_format_float(bits, kind, text);
    const bool is_quoted = out->is_for_perfetto && count_digits(text) > PERFETTO_MOST_DIGITS;
    (is_quoted ? evqi_json_string : evqi_text_add)(out, text);
}

/* On its own, "NaN" would read back as a string. */
static void add_variant_float(evqi_text *out, const void *place) {
    const bool is_wrapped = !evqi_float_is_finite(evqi_load_float(EVQ_KIND_F64, place));
    if (is_wrapped) evqi_text_add(out, "{\"float\":");
    add_float(out, EVQ_KIND_F64, place);
    if (is_wrapped) evqi_text_add(out, "}");
}

static void add_variant(evqi_text *out, const evq_variant *variant) {
    switch (variant->kind) {
    case EVQ_VARIANT_BOOL: add_bool(out, variant->as.boolean); break;
    case EVQ_VARIANT_INT: evqi_json_integer(out, (uint64_t)variant->as.integer, true); break;
    case EVQ_VARIANT_STRING: evqi_json_string(out, variant->as.string); break;
    case EVQ_VARIANT_FLOAT: add_variant_float(out, &variant->as); break;
    default: evqi_text_add(out, "null"); break;
    }
}

static void add_flags(evqi_text *out, const evq_enum_info *info, uint64_t value) {
    evqi_text_add(out, "[");
    uint64_t rest = value;
    for (const evq_enum_member *member; (member = evqi_take_flag(info, value, &rest)) != NULL;) {
        evqi_json_string(out, member->name);
        if (rest) evqi_text_add(out, ",");
    }
    evqi_text_add(out, "]");
}

static void add_integer_or_enum(evqi_text *out, const evq_field *field, const void *item) {
    const evq_kind kind = evqi_stored_kind(field);
    const uint64_t bits = evqi_load_integer(kind, item);
    const evq_enum_member *member =
        field->kind == EVQ_KIND_ENUM ? evqi_member_with_value(field->enum_info, bits) : NULL;
    if (evqi_is_flags(field) && evqi_enum_has(field->enum_info, bits)) {
        add_flags(out, field->enum_info, bits);
    } else if (member) {
        evqi_json_string(out, member->name);
    } else {
        evqi_json_integer(out, bits, evqi_kind_is_signed(kind));
    }
}

void evqi_json_item(evqi_text *out, const evq_field *field, const void *item) {
    switch (field->kind) {
    case EVQ_KIND_BOOL: add_bool(out, *(const bool *)item); break;
    case EVQ_KIND_F32:
    case EVQ_KIND_F64: add_float(out, (evq_kind)field->kind, item); break;
    case EVQ_KIND_STRING: evqi_json_string(out, *(const char *const *)item); break;
    case EVQ_KIND_VARIANT: add_variant(out, item); break;
    case EVQ_KIND_PTR: evqi_text_add(out, "null"); break;
    case EVQ_KIND_STRUCT: evqi_json_args(out, field->struct_info, item); break;
    default: add_integer_or_enum(out, field, item); break;
    }
}

static void add_field(evqi_text *out, const evq_field *field, const void *parent) {
    const evq_array array = evqi_field_items(field, parent);
    if (field->shape != EVQ_SHAPE_SINGLE) evqi_text_add(out, "[");
    for (size_t i = 0; i < array.count; i++) {
        if (i) evqi_text_add(out, ",");
        evqi_json_item(out, field, (const char *)array.items + i * evqi_item_size(field));
    }
    if (field->shape != EVQ_SHAPE_SINGLE) evqi_text_add(out, "]");
}

static void add_key(evqi_text *out, const char *before, const char *key) {
    evqi_text_add(out, before);
    evqi_json_string(out, key);
    evqi_text_add(out, ":");
}

void evqi_json_args(evqi_text *out, const evq_struct_info *info, const void *args) {
    evqi_text_add(out, "{");
    for (uint32_t i = 0; i < info->field_count; i++) {
        add_key(out, i ? "," : "", info->fields[i].name);
        add_field(out, &info->fields[i], args);
    }
    evqi_text_add(out, "}");
}

static void add_number_member(evqi_text *out, const char *key, uint64_t bits, bool is_signed) {
    add_key(out, ",", key);
    evqi_json_integer(out, bits, is_signed);
}

void evqi_json_members(evqi_text *out, const evq_event *event) {
    const evq_type_info *type = &event->schema->types[event->type];
    add_key(out, "", "event");
    /* A schema with imports is one of several, and with no bus there is no telling whether it is the first.
     */
    char full_name[EVQI_FULL_NAME_SIZE];
    const bool is_qualified =
        event->schema->import_count && evqi_join_names(full_name, event->schema->name, type->name);
    evqi_json_string(out, is_qualified ? full_name : type->name);
    add_number_member(out, "time", (uint64_t)event->time, true);
    if (event->target == EVQ_ALL) {
        evqi_text_add(out, ",\"target\":\"all\"");
    } else {
        add_number_member(out, "target", event->target, false);
    }
    if (event->sender != EVQ_NO_SENDER) add_number_member(out, "sender", event->sender, false);
    if (event->priority != type->priority)
        add_number_member(out, "priority", (uint64_t)event->priority, true);
    if (event->phase != type->phase) {
        add_key(out, ",", "phase");
        evqi_json_string(out, event->schema->phases[event->phase].name);
    }
    if (event->hops) add_number_member(out, "hops", event->hops, false);
    if (event->missed) add_number_member(out, "missed", event->missed, false);
    add_key(out, ",", "args");
    evqi_json_args(out, &type->args, event->args);
}

static evq_status check_writable(const evq_event *event, evq_error *error) {
    evq_status status = evqi_event_check(event, error);
    if (status) return status;
    if (event->phase >= event->schema->phase_count) {
        return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "schema `%s` has no phase %" PRIu32,
                              event->schema->name, event->phase);
    }
    const evq_type_info *type = &event->schema->types[event->type];
    size_t size = 0;
    status = evqi_check_serializable(type, EVQ_ERROR_VALUE, error);
    return status ? status : evqi_args_measure(&type->args, event->args, &size, error);
}

evq_status evq_json_write(const evq_event *event, char *text, size_t capacity, size_t *length,
                          evq_error *error) {
    if (!text && capacity) return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the buffer is NULL");
    if (capacity) text[0] = '\0';
    const evq_status status = check_writable(event, error);
    if (status) return status;
    evqi_text out = {.data = text, .capacity = capacity};
    evqi_text_add(&out, "{");
    evqi_json_members(&out, event);
    evqi_text_add(&out, "}");
    if (length) *length = out.length;
    if (!text || out.length < capacity) return EVQ_OK;
    if (capacity) text[0] = '\0';
    return evqi_error_set(error, EVQ_ERROR_SPACE, "`%s` needs %zu bytes as JSON and the buffer has %zu",
                          evq_type_name(event->schema, event->type), out.length + 1, capacity);
}
