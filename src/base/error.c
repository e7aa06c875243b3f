#include "base/error.h"

#include <string.h>

#include "base/format.h"
#include "base/utf8.h"

const char *evq_status_text(evq_status status) {
#define TEXT(name, text) text,
    static const char *const texts[] = {EVQ_STATUS_LIST(TEXT)};
#undef TEXT
    return (size_t)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}

EVQ_PRINTF(2, 0) static void append(evq_error *error, const char *format, va_list values) {
    const size_t used = strlen(error->message);
    const size_t room = sizeof error->message - used;
    const size_t length = evqi_format(error->message + used, room, format, values);
    if (length >= room) evqi_end_with_dots(error->message, sizeof error->message);
}

evq_status evqi_error_set_list(evq_error *error, evq_status status, const char *format, va_list values) {
    if (!error) return status;
    error->status = status;
    error->message[0] = '\0';
    append(error, format, values);
    return status;
}

evq_status evqi_error_set(evq_error *error, evq_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    evqi_error_set_list(error, status, format, values);
    va_end(values);
    return status;
}

void evqi_error_append(evq_error *error, const char *format, ...) {
    if (!error) return;
    va_list values;
    va_start(values, format);
    append(error, format, values);
    va_end(values);
}
