/* What generated code and evq.hpp call. Engine code must not: it changes with EVQ_ABI_VERSION. */
#ifndef EVQ_GLUE_H
#define EVQ_GLUE_H

#include "evq.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A typed handler in storage. It is only ever called after a thunk has cast it back to its own type. */
typedef void (*evq_glue_function)(void);
typedef evq_flow (*evq_glue_thunk)(const evq_event *event, evq_glue_function handler, void *user);

/* Like evq_post, evq_send and evq_on, but they refuse a bus whose schema is not `schema`. */
EVQ_API evq_handle evq_glue_post(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                                 const void *args, const evq_when *when);
EVQ_API evq_flow evq_glue_send(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                               const void *args);
EVQ_API evq_listener evq_glue_on(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                                 evq_glue_thunk thunk, evq_glue_function handler, void *user);

/* Memory for a C++ listener's captures, from the bus's allocator. Reports a failure, and returns NULL. */
EVQ_API void *evq_glue_allocate(evq_bus *bus, size_t size);
EVQ_API void evq_glue_release(evq_bus *bus, void *memory, size_t size);

/* The event's arguments if it is of `type` or derives from it, or NULL. */
static inline const void *evq_glue_as(const evq_event *event, const evq_schema *schema, evq_type type) {
    if (!event || event->schema != schema) return NULL;
    if (event->type == type) return event->args;
    return schema->types[event->type].base && evq_type_is(schema, event->type, type) ? event->args : NULL;
}

#ifdef __cplusplus
}
#endif

#endif
