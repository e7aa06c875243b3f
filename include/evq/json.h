/* Events as JSON, for consoles, scripts and tools. docs/json.md gives the format:
 *
 *     {"event":"Damage","target":7,"delay":500,"args":{"amount":12.5,"weapon":"axe"}}
 *
 * Text is UTF-8, and the C locale makes no difference. `error` may be NULL. */
#ifndef EVQ_JSON_H
#define EVQ_JSON_H

#include "object.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

#define EVQ_JSON_VERSION 1

/* Writes an event as one line, with a terminator and no newline. Sets `*length`, unless that is NULL, to the
 * length of the whole line, which `capacity` must exceed: otherwise it returns EVQ_ERROR_SPACE and leaves
 * `text` empty. To ask for the length alone, pass NULL and 0. EVQ_ERROR_VALUE for an @local event. */
EVQ_API evq_status evq_json_write(const evq_event *event, char *text, size_t capacity, size_t *length,
                                  evq_error *error);

/* Reads one event from `length` bytes, which need no terminator, and returns it for the caller to destroy.
 * Sets `*when`, unless that is NULL, to when and how the text asks for it to be posted. `allocator` is as for
 * evq_object_create. Returns NULL on failure, with the line and column of the fault in the message. */
EVQ_API evq_object *evq_json_read(const evq_schema *schema, const char *text, size_t length, evq_when *when,
                                  const evq_allocator *allocator, evq_error *error);

/* A console in one call: reads an event with the bus's schema and memory, and posts it as the text says.
 * Returns a null handle on failure, and tells the bus's error hook. */
EVQ_API evq_handle evq_json_post(evq_bus *bus, const char *text, size_t length);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#ifndef EVQ_BUILDING
#define evq_json_post(bus, ...) evq_json_post(EVQ_HERE(bus), __VA_ARGS__)
#endif

#endif
