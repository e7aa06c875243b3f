/* Events as objects, for scripts, consoles and tools: keep an event of any type, make one by name, and read
 * and write arguments by name. docs/scripting.md has examples.
 *
 * A path names one value: `amount`, `position.x`, `drops[2].count`. Names are the schema's, or former ones.
 *
 * A call that fails changes nothing, returns the reason or NULL, and describes it in `error` unless that is
 * NULL: EVQ_ERROR_NAME if a name or path leads nowhere, EVQ_ERROR_VALUE for the wrong type or range. */
#ifndef EVQ_OBJECT_H
#define EVQ_OBJECT_H

#include "evq.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

/* An event that owns its arguments. It needs its schema, but no bus. One of an added module, made with
 * evq_get_schema(bus), needs that bus too, and has no type while the module is removed. */
typedef struct evq_object evq_object;

/* Makes an event of the named type with its defaults, for EVQ_ALL and with no sender. `allocator` is copied;
 * NULL means malloc. */
EVQ_API evq_object *evq_object_create(const evq_schema *schema, const char *type_name,
                                      const evq_allocator *allocator, evq_error *error);

/* Makes a deep copy of any event, with `bus` set to NULL. */
EVQ_API evq_object *evq_object_copy(const evq_event *event, const evq_allocator *allocator, evq_error *error);

/* NULL is ignored. */
EVQ_API void evq_object_destroy(evq_object *object);

/* The object as an event, for evq_repost, evq_forward or anything else that takes one; NULL for NULL. You may
 * change any of its fields but `type`, `args` and `schema`. The pointer lasts as long as the object, while
 * `args` and all it points to last until the object's next evq_set_arg* or evq_object_ask. */
EVQ_API evq_event *evq_object_event(evq_object *object);

/* Asks the query that the object holds, as evq_ask does, and leaves the answer in it. On EVQ_FAILED the
 * object is as it was, and the bus's error hook has the cause. An edit of it by a handler is lost. */
EVQ_API evq_flow evq_object_ask(evq_bus *bus, evq_object *object, evq_target target);

/* ---- Reading, from any event ---- */

/* Reads a value as a script would see it. An enum gives its member's name, and a string is borrowed from the
 * event. A ptr, and a u64 above INT64_MAX, need the functions below. */
EVQ_API evq_status evq_get_arg(const evq_event *event, const char *path, evq_variant *value,
                               evq_error *error);

/* These read an integer or an enum's value, if it fits. */
EVQ_API evq_status evq_get_arg_int(const evq_event *event, const char *path, int64_t *value,
                                   evq_error *error);
EVQ_API evq_status evq_get_arg_uint(const evq_event *event, const char *path, uint64_t *value,
                                    evq_error *error);

/* Writes the names of the flags that are set, as in "fire|poison", or "" for none. EVQ_ERROR_SPACE if they do
 * not fit with a terminator. For flags that are not exactly one member, evq_get_arg gives the number. */
EVQ_API evq_status evq_get_arg_flags(const evq_event *event, const char *path, char *text, size_t capacity,
                                     evq_error *error);

EVQ_API evq_status evq_get_arg_ptr(const evq_event *event, const char *path, void **value, evq_error *error);

/* How many items an array has. */
EVQ_API evq_status evq_get_arg_count(const evq_event *event, const char *path, size_t *count,
                                     evq_error *error);

/* ---- Writing, to an object. Any of these can fail for memory. ---- */

/* An integer takes an integer or a whole float in its range; a float takes either, rounded; an enum takes a
 * member's name or value, and flags also a union, such as "fire|poison" or ""; a bool takes a bool; a string
 * takes a string, and copies it; a variant takes all. */
EVQ_API evq_status evq_set_arg(evq_object *object, const char *path, evq_variant value, evq_error *error);

/* The same for an integer that may be above INT64_MAX. */
EVQ_API evq_status evq_set_arg_uint(evq_object *object, const char *path, uint64_t value, evq_error *error);

EVQ_API evq_status evq_set_arg_ptr(evq_object *object, const char *path, void *value, evq_error *error);

/* Resizes a `[]` field. Items that stay keep their values, and new ones take their type's defaults. */
EVQ_API evq_status evq_set_arg_count(evq_object *object, const char *path, size_t count, evq_error *error);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#ifndef EVQ_BUILDING
#define evq_object_ask(bus, ...) evq_object_ask(EVQ_HERE(bus), __VA_ARGS__)
#endif

#endif
