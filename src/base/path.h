/* Where a value is within an event, for messages: `ChestOpened.drops[2].count`. */
#ifndef EVQI_PATH_H
#define EVQI_PATH_H

#include <evq/schema.h>
#include <evq/status.h>

#define EVQI_NO_INDEX SIZE_MAX

/* The last step of a path. Each lives on the stack of the function that took it. */
typedef struct evqi_path {
    const struct evqi_path *parent;
    const char *name;
    size_t index;
} evqi_path;

/* Like evqi_error_set, for a message that begins with the path. */
evq_status evqi_error_at_path(evq_error *error, evq_status status, const evqi_path *path, const char *format,
                              ...) EVQ_PRINTF(4, 5);

/* Adds the path, in backquotes, to the message. */
void evqi_error_append_path(evq_error *error, const evqi_path *path);

/* Adds that `value`, as evqi_load_integer gives it, is none of the enum's members. */
void evqi_error_append_stranger(evq_error *error, const evq_enum_info *info, uint64_t value);

#endif
