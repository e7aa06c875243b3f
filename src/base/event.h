/* Events that do not come from a bus. */
#ifndef EVQI_EVENT_H
#define EVQI_EVENT_H

#include <evq/evq.h>

/* An event for EVQ_ALL with no sender, and its type's priority and phase. */
static inline evq_event evqi_plain_event(const evq_schema *schema, evq_type type, const void *args) {
    return (evq_event){.type = type,
                       .priority = schema->types[type].priority,
                       .phase = schema->types[type].phase,
                       .target = EVQ_ALL,
                       .args = args,
                       .sender = EVQ_NO_SENDER,
                       .schema = schema};
}

/* Checks that a caller's schema is there and has this library's ABI version, in constant time. */
evq_status evqi_schema_check_version(const evq_schema *schema, evq_error *error);

/* Checks that a caller's event has a schema, a type in it, and arguments if the type takes any. */
evq_status evqi_event_check(const evq_event *event, evq_error *error);

/* Refuses an abstract or @local type, with `status`. A query can be JSON, though never a packet. */
evq_status evqi_check_serializable(const evq_type_info *type, evq_status status, evq_error *error);

#endif
