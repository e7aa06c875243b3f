/* Output that several commands share. */
#ifndef EVQ_LOG_PRINT_H
#define EVQ_LOG_PRINT_H

#include "log/item.h"

/* One line on stderr. */
void complain(const char *format, ...) EVQ_PRINTF(1, 2);

/* Text from a log, without the control characters that a terminal would obey. */
void print_text(const char *text);

void print_json_string(const char *text);

/* An event's arguments as a JSON object, or null if the log lacks them. */
void print_args(const evq_event *event);

/* "event 12, Damage for 7 at 500" */
void print_event(const evqi_logged *logged, evq_time time);

/* "posted at scene.c:40" */
void print_origin(const evqi_logged *logged);

/* "posted", "sent", "forwarded" or "loaded". */
const char *origin_name(const evqi_logged *logged);

#endif
