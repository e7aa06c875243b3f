/* What generated code and evq.hpp call. Engine code must not: it changes with EVQ_ABI_VERSION.
 *
 * A type is named by two constants in the caller's own code: its key, and for messages its name with the
 * namespace in front. A bus refuses a key that it does not have. */
#ifndef EVQ_GLUE_H
#define EVQ_GLUE_H

#include <string.h>

#include "evq.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

/* A typed handler in storage. It is only ever called after a thunk has cast it back to its own type. */
typedef void (*evq_glue_function)(void);
typedef evq_flow evq_glue_thunk_function(const evq_event *event, evq_glue_function handler, void *user);
typedef evq_glue_thunk_function *evq_glue_thunk;

/* Like evq_post, evq_send, evq_ask and evq_on. */
EVQ_API evq_handle evq_glue_post(evq_bus *bus, uint64_t key, const char *name, evq_target target,
                                 const void *args, const evq_when *when);
EVQ_API evq_flow evq_glue_send(evq_bus *bus, uint64_t key, const char *name, evq_target target,
                               const void *args);
EVQ_API evq_flow evq_glue_ask(evq_bus *bus, uint64_t key, const char *name, evq_target target, void *args);
EVQ_API evq_listener evq_glue_on(evq_bus *bus, uint64_t key, const char *name, evq_target target,
                                 evq_glue_thunk thunk, evq_glue_function handler, void *user);

/* ---- Posting in steps, so that arguments go from registers straight into the queue ---- */

/* Returns where a post's arguments go, or NULL if there is nothing to write. `extra` is the room that strings
 * need after them. If the bus's head then has no `posted` handle, evq_glue_finish has to follow. */
EVQ_API void *evq_glue_begin(evq_bus *bus, uint64_t key, evq_target target, size_t extra,
                             const evq_when *when, const char *name);

/* The same for a plain evq_after. */
EVQ_API void *evq_glue_begin_after(evq_bus *bus, uint64_t key, evq_target target, size_t extra,
                                   evq_time delay, const char *name);

/* `args` is what those returned. */
EVQ_API evq_handle evq_glue_finish(evq_bus *bus, const void *args);

typedef struct evq_glue_place {
    void *args;
} evq_glue_place;

/* A `when` is nearly always a constant, so only one call is compiled. It is copied by members, or a compiler
 * builds it in memory and then waits to read it back. */
EVQ_ALWAYS_INLINE evq_glue_place evq_glue_reserve(evq_bus *bus, uint64_t key, const char *name,
                                                  evq_target target, size_t extra, evq_when when) {
    evq_glue_place place;
    if (when.flags) {
        const evq_when copy = {when.time, when.period, when.sender, when.priority, when.phase, when.flags};
        place.args = evq_glue_begin(bus, key, target, extra, &copy, name);
    } else {
        place.args = evq_glue_begin_after(bus, key, target, extra, when.time, name);
    }
    return place;
}

EVQ_ALWAYS_INLINE evq_handle evq_glue_commit(evq_bus *bus, evq_glue_place place) {
    const evq_bus_head *head = (const evq_bus_head *)(void *)bus;
    return EVQ_LIKELY(place.args && head->posted.id) ? head->posted : evq_glue_finish(bus, place.args);
}

EVQ_ALWAYS_INLINE size_t evq_glue_string_size(const char **string) {
    if (string && !*string) *string = "";
    return string ? strlen(*string) + 1 : 0;
}

EVQ_ALWAYS_INLINE char *evq_glue_keep_string(char *room, const char **string, size_t size) {
    if (string) *string = (const char *)memcpy(room, *string, size);
    return room + size;
}

/* All the steps, for `size` bytes of arguments with up to three strings. `a`, `b` and `c` are those members
 * of `*args`, or NULL. It copies the strings after the arguments, and points the members at them. */
EVQ_ALWAYS_INLINE evq_handle evq_glue_put_strings(evq_bus *bus, uint64_t key, const char *name,
                                                  evq_target target, const evq_when *when, const void *args,
                                                  size_t size, const char **a, const char **b,
                                                  const char **c) {
    const size_t a_size = evq_glue_string_size(a), b_size = evq_glue_string_size(b),
                 c_size = evq_glue_string_size(c);
    const evq_glue_place place = evq_glue_reserve(bus, key, name, target, a_size + b_size + c_size, *when);
    if (place.args) {
        char *room = evq_glue_keep_string((char *)place.args + size, a, a_size);
        evq_glue_keep_string(evq_glue_keep_string(room, b, b_size), c, c_size);
        memcpy(place.args, args, size);
    }
    return evq_glue_commit(bus, place);
}

/* The same with one string, and with no arguments. A header has a call for each event, so each word counts.
 */
EVQ_ALWAYS_INLINE evq_handle evq_glue_put_string(evq_bus *bus, uint64_t key, const char *name,
                                                 evq_target target, const evq_when *when, const void *args,
                                                 size_t size, const char **string) {
    return evq_glue_put_strings(bus, key, name, target, when, args, size, string, NULL, NULL);
}

EVQ_ALWAYS_INLINE evq_handle evq_glue_put_empty(evq_bus *bus, uint64_t key, const char *name,
                                                evq_target target, const evq_when *when) {
    const evq_glue_place place = evq_glue_reserve(bus, key, name, target, 0, *when);
    if (place.args) *(char *)place.args = 0;
    return evq_glue_commit(bus, place);
}

/* ---- The rest ---- */

/* Memory for a C++ listener's captures, from the bus's allocator. Reports a failure, and returns NULL. */
EVQ_API void *evq_glue_allocate(evq_bus *bus, size_t size);
EVQ_API void evq_glue_release(evq_bus *bus, void *memory, size_t size);

/* A query's arguments are the asker's own, so they may be written though evq_event calls them const. */
EVQ_INLINE void *evq_glue_writable(const void *args) {
    return (void *)(uintptr_t)args; /* NOLINT(performance-no-int-to-ptr): a plain cast fails -Wcast-qual */
}

/* The event's arguments if its type has this key or derives from one that has, or NULL. */
EVQ_INLINE const void *evq_glue_as(const evq_event *event, uint64_t key) {
    if (!event || !event->schema || event->type >= event->schema->type_count) return NULL;
    const evq_type_info *type = &event->schema->types[event->type];
    while (type && type->key != key) type = type->base;
    return type ? event->args : NULL;
}

#ifdef __cplusplus
}
#endif

/* A generated header says that each argument struct `is` an event, with its key and its functions. evq.hpp
 * defines the second template, so only the events that it is used with cost anything. */
#if EVQ_HAS_CPP17
extern "C++" {
template <typename Args>
struct evq_glue_traits;
template <uint64_t, auto...>
struct evq_glue_event;
}
#endif
EVQ_END_HEADER

#endif
