/* Writing error messages, without allocating. */
#ifndef EVQI_ERROR_H
#define EVQI_ERROR_H

#include <stdarg.h>

#include <evq/status.h>

/* Fills in `error`, which may be NULL, and returns `status`. A message that does not fit ends in "...". */
evq_status evqi_error_set(evq_error *error, evq_status status, const char *format, ...) EVQ_PRINTF(3, 4);
evq_status evqi_error_set_list(evq_error *error, evq_status status, const char *format, va_list values)
    EVQ_PRINTF(3, 0);

/* Adds to the message. */
void evqi_error_append(evq_error *error, const char *format, ...) EVQ_PRINTF(2, 3);

#endif
