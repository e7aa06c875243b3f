/* JSON's grammar. The text is checked once, as a whole, and can then be walked without further checks. */
#ifndef EVQI_SYNTAX_H
#define EVQI_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>

#include <evq/status.h>

enum { EVQI_JSON_MAX_DEPTH = 160 };

/* The text of one value. Its first character tells its type. */
typedef struct evqi_json {
    const char *start, *end;
} evqi_json;

/* Checks that `text` is one value, and trims the white space around it. On failure, which is
 * EVQ_ERROR_TRUNCATED or EVQ_ERROR_MALFORMED, `text->start` is the place of the fault.
 *
 * Escapes that a C string cannot hold are refused, but for those within the outermost object's `ignored_key`,
 * whose strings must therefore not be unescaped. */
evq_status evqi_json_check(evqi_json *text, const char *ignored_key, evq_error *error);

/* Takes the next value from the inside of a checked array or object, where keys count as values. `rest`
 * starts as the whole array or object. False at its end. */
bool evqi_json_next(evqi_json *rest, evqi_json *value);

/* Unescapes a checked string into `capacity` bytes, as snprintf would, and returns its whole length. */
size_t evqi_json_unescape(evqi_json string, char *text, size_t capacity);

/* Whether a checked value is this string, which is at most 15 bytes long. */
bool evqi_json_is(evqi_json value, const char *string);

/* A byte that is not valid UTF-8 is written as the escape for this plus its value, as Python does. */
enum { EVQI_ESCAPED_BYTE = 0xdc00 };

#endif
