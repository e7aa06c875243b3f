/* Reading checked JSON into fields, through the reflection tables. */
#ifndef EVQI_JSON_VALUES_H
#define EVQI_JSON_VALUES_H

#include "object/assign.h"
#include "json/syntax.h"

/* Arguments are read twice: first with no block, to check them and measure one, and then into it. */
typedef struct evqi_json_reader {
    char *block;
    size_t used;
    const char *fault; /* where in the text the failure in `error` is */
    evq_error error;
} evqi_json_reader;

/* Places the failure at `value`, and returns false. */
static inline bool evqi_json_blame(evqi_json_reader *reader, evqi_json value) {
    reader->fault = value.start;
    return false;
}

/* Like evqi_json_blame, for a message that ends in "not ": it adds what the value is. */
bool evqi_json_blame_value(evqi_json_reader *reader, evqi_json value);

/* Reads one of a field's values into `place`, or only checks it if that is NULL. */
bool evqi_json_read_item(evqi_json_reader *reader, const evq_field *field, evqi_json value, void *place,
                         const evqi_path *path);

/* Likewise reads an object into a struct that already holds its defaults. */
bool evqi_json_read_struct(evqi_json_reader *reader, const evq_struct_info *info, evqi_json object,
                           char *place, const evqi_path *path);

#endif
