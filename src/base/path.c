#include "base/path.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/fields.h"

static void append_steps(evq_error *error, const evqi_path *path) {
    if (path->parent) append_steps(error, path->parent);
    evqi_error_append(error, "%s%s", path->parent ? "." : "", path->name);
    if (path->index != EVQI_NO_INDEX) evqi_error_append(error, "[%zu]", path->index);
}

void evqi_error_append_path(evq_error *error, const evqi_path *path) {
    evqi_error_append(error, "`");
    append_steps(error, path);
    evqi_error_append(error, "`");
}

evq_status evqi_error_at_path(evq_error *error, evq_status status, const evqi_path *path, const char *format,
                              ...) {
    evq_error rest;
    va_list values;
    va_start(values, format);
    evqi_error_set_list(&rest, status, format, values);
    va_end(values);
    evqi_error_set(error, status, "%s", "");
    evqi_error_append_path(error, path);
    evqi_error_append(error, "%s", rest.message);
    return status;
}

void evqi_error_append_stranger(evq_error *error, const evq_enum_info *info, uint64_t value) {
    const bool is_negative = evqi_kind_is_signed((evq_kind)info->kind) && value > INT64_MAX;
    evqi_error_append(error, ": %s%" PRIu64 " is not a %s of `%s`", is_negative ? "-" : "",
                      is_negative ? 0 - value : value, info->is_flags ? "union of members" : "member",
                      info->name);
}
