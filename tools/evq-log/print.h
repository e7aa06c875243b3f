/* Output that several commands share. */
#ifndef EVQ_LOG_PRINT_H
#define EVQ_LOG_PRINT_H

#include "log/item.h"
#include "json/json_write.h"

/* One line on stderr. The format is evqi_format's, which escapes control characters. */
void complain(const char *format, ...) EVQ_PRINTF(1, 2);

/* A user's text, without the control characters that a terminal would obey. Valid until the next call. */
const char *printable(const char *text);

/* An event's arguments as a JSON object, or null if the log lacks them. */
void print_args(evqi_text *out, const evq_event *event);

/* "event 12, Damage for 7 at 500" */
void print_event(const evqi_logged *logged, evq_time time);

/* "posted at scene.c:40" */
void print_origin(const evqi_logged *logged);

/* The origin, and the arguments and any answer on lines of their own. */
void print_origin_and_args(const evqi_logged *logged);

/* "posted", "sent", "forwarded" or "loaded". */
const char *origin_name(const evqi_logged *logged);

#endif
