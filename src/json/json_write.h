/* The pieces of the JSON writer, for tools that print events inside JSON of their own. */
#ifndef EVQI_JSON_WRITE_H
#define EVQI_JSON_WRITE_H

#include <stdio.h>

#include <evq/evq.h>

/* Where text goes: to `file` if that is set, and otherwise to `data`, which is kept terminated and cut short
 * at `capacity`. `length` counts all of it either way. */
typedef struct evqi_text {
    FILE *file;
    char *data;
    size_t capacity;
    size_t length;
    /* Perfetto misreads integers past INT64_MAX, numbers of more than 19 digits and lone surrogates. This
     * writes such numbers as strings, and a byte that is not UTF-8 as the text `\xff`. */
    bool is_for_perfetto;
} evqi_text;

/* Adds text as it is. */
void evqi_text_add(evqi_text *out, const char *text);

/* A string in quotes, whatever bytes it holds. NULL is "". */
void evqi_json_string(evqi_text *out, const char *string);

/* An integer from its bits, as evqi_load_integer gives them. */
void evqi_json_integer(evqi_text *out, uint64_t bits, bool is_signed);

/* The rest take values that evqi_args_measure accepts. They write a ptr as null, and an enum that holds none
 * of its members as a number. */

/* One of a field's values. */
void evqi_json_item(evqi_text *out, const evq_field *field, const void *item);

/* A struct, or an event's arguments, as an object. */
void evqi_json_args(evqi_text *out, const evq_struct_info *info, const void *args);

/* What stands between the braces of an event, so that a tool can add `,"meta":{...}`. */
void evqi_json_members(evqi_text *out, const evq_event *event);

#endif
