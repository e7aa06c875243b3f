/* Following a path such as `drops[2].count` to a value within an event. */
#ifndef EVQI_LOCATE_H
#define EVQI_LOCATE_H

#include <evq/evq.h>

#include "base/path.h"

typedef enum evqi_wanted { EVQI_WANT_VALUE, EVQI_WANT_ARRAY } evqi_wanted;

/* It points into itself, so it must not be copied. */
typedef struct evqi_location {
    const evq_field *field;
    const char *place; /* one of the field's values, or the whole field if it is the array that was wanted */
    evq_array items;   /* all of the field's values */
    evqi_path root, path;
} evqi_location;

/* Checks the event and the path, and that it leads to what is wanted. */
evq_status evqi_locate(const evq_event *event, const char *path, evqi_wanted wanted, evqi_location *location,
                       evq_error *error);

#endif
