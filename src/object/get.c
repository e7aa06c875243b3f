/* Reading any event's arguments by path. */
#include <evq/object.h>

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/fields.h"
#include "object/assign.h"
#include "object/locate.h"

static evq_status locate(const evq_event *event, const char *path, evqi_wanted wanted, const void *result,
                         evqi_location *location, evq_error *error) {
    if (result) return evqi_locate(event, path, wanted, location, error);
    evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the place for the result is NULL");
    return EVQ_ERROR_ARGUMENT;
}

/* An enum gives its value. A ptr or a struct gives nothing. */
static evqi_value value_at(const evqi_location *location) {
    const void *place = location->place;
    const evq_kind kind = evqi_stored_kind(location->field);
    switch (kind) {
    case EVQ_KIND_BOOL: return (evqi_value){.variant = evq_bool(*(const bool *)place)};
    case EVQ_KIND_F32:
    case EVQ_KIND_F64: return evqi_float_value(evqi_load_float(kind, place));
    case EVQ_KIND_STRING: return (evqi_value){.variant = evq_string(*(const char *const *)place)};
    case EVQ_KIND_VARIANT: return (evqi_value){.variant = *(const evq_variant *)place};
    case EVQ_KIND_PTR:
    case EVQ_KIND_STRUCT: return (evqi_value){.variant = evq_nothing()};
    default: return evqi_integer_value(evqi_load_integer(kind, place), evqi_kind_is_signed(kind));
    }
}

static evq_status refuse_huge(const evqi_location *location, evqi_value value, evq_error *error) {
    return evqi_error_at_path(error, EVQ_ERROR_VALUE, &location->path,
                              " is %" PRIu64 ", which is above INT64_MAX: use evq_get_arg_uint",
                              (uint64_t)value.variant.as.integer);
}

evq_status evq_get_arg(const evq_event *event, const char *path, evq_variant *value, evq_error *error) {
    evqi_location location;
    const evq_status status = locate(event, path, EVQI_WANT_VALUE, value, &location, error);
    if (status) return status;
    const evq_field *field = location.field;
    if (field->kind == EVQ_KIND_PTR || field->kind == EVQ_KIND_STRUCT) {
        return evqi_error_at_path(error, EVQ_ERROR_VALUE, &location.path, " is a %s",
                                  field->kind == EVQ_KIND_PTR ? "ptr: use evq_get_arg_ptr"
                                                              : "struct: name one of its members");
    }
    evqi_value found = value_at(&location);
    if (field->kind == EVQ_KIND_ENUM) {
        const evq_enum_member *member =
            evqi_member_with_value(field->enum_info, (uint64_t)found.variant.as.integer);
        if (member) found = (evqi_value){.variant = evq_string(member->name)};
    }
    if (found.is_huge) return refuse_huge(&location, found, error);
    if (found.variant.kind == EVQ_VARIANT_STRING && !found.variant.as.string) found.variant.as.string = "";
    *value = found.variant;
    return EVQ_OK;
}

/* Sets `*bits` to an integer that fits i64 or u64. */
static evq_status get_integer(const evq_event *event, const char *path, bool is_signed, uint64_t *bits,
                              evq_error *error) {
    evqi_location location;
    const evq_status status = locate(event, path, EVQI_WANT_VALUE, bits, &location, error);
    if (status) return status;
    const evqi_value found = value_at(&location);
    if (found.variant.kind != EVQ_VARIANT_INT) {
        return evqi_error_at_path(error, EVQ_ERROR_VALUE, &location.path, " is not an integer");
    }
    if (is_signed && found.is_huge) return refuse_huge(&location, found, error);
    if (!is_signed && !found.is_huge && found.variant.as.integer < 0) {
        return evqi_error_at_path(error, EVQ_ERROR_VALUE, &location.path,
                                  " is %" PRId64 ": use evq_get_arg_int", found.variant.as.integer);
    }
    *bits = (uint64_t)found.variant.as.integer;
    return EVQ_OK;
}

evq_status evq_get_arg_int(const evq_event *event, const char *path, int64_t *value, evq_error *error) {
    return get_integer(event, path, true, (uint64_t *)value, error);
}

evq_status evq_get_arg_uint(const evq_event *event, const char *path, uint64_t *value, evq_error *error) {
    return get_integer(event, path, false, value, error);
}

/* Returns the size that the names need, and writes them unless `text` is NULL. */
static size_t join_flags(const evq_enum_info *info, uint64_t value, char *text) {
    size_t length = 0;
    uint64_t rest = value;
    for (const evq_enum_member *member; (member = evqi_take_flag(info, value, &rest)) != NULL;) {
        const size_t size = strlen(member->name) + 1;
        if (text) memcpy(text + length, member->name, size);
        if (text && length) text[length - 1] = '|';
        length += size;
    }
    if (text && !length) *text = 0;
    return length ? length : 1;
}

evq_status evq_get_arg_flags(const evq_event *event, const char *path, char *text, size_t capacity,
                             evq_error *error) {
    evqi_location location;
    const evq_status status = locate(event, path, EVQI_WANT_VALUE, text, &location, error);
    if (status) return status;
    if (!evqi_is_flags(location.field))
        return evqi_error_at_path(error, EVQ_ERROR_VALUE, &location.path, " is not @flags");
    const evq_enum_info *info = location.field->enum_info;
    const uint64_t value = evqi_load_integer((evq_kind)info->kind, location.place);
    if (!evqi_enum_has(info, value)) {
        evqi_error_at_path(error, EVQ_ERROR_VALUE, &location.path, " has a bit with no name");
        evqi_error_append_stranger(error, info, value);
        return EVQ_ERROR_VALUE;
    }
    const size_t size = join_flags(info, value, NULL);
    if (size > capacity) {
        return evqi_error_at_path(error, EVQ_ERROR_SPACE, &location.path,
                                  " needs %zu bytes as text and the buffer has %zu", size, capacity);
    }
    join_flags(info, value, text);
    return EVQ_OK;
}

evq_status evq_get_arg_ptr(const evq_event *event, const char *path, void **value, evq_error *error) {
    evqi_location location;
    const evq_status status = locate(event, path, EVQI_WANT_VALUE, value, &location, error);
    if (status) return status;
    if (location.field->kind != EVQ_KIND_PTR) {
        return evqi_error_at_path(error, EVQ_ERROR_VALUE, &location.path, " is not a ptr");
    }
    *value = *(void *const *)(const void *)location.place;
    return EVQ_OK;
}

evq_status evq_get_arg_count(const evq_event *event, const char *path, size_t *count, evq_error *error) {
    evqi_location location;
    const evq_status status = locate(event, path, EVQI_WANT_ARRAY, count, &location, error);
    if (!status) *count = location.items.count;
    return status;
}
