/* The events that a reader has seen and still needs: counted, and found by handle while they are pending. */
#ifndef EVQI_LOG_EVENTS_H
#define EVQI_LOG_EVENTS_H

#include "log/item.h"

/* Set `memory` and `note_size`, and leave the rest zero. */
typedef struct evqi_events {
    evqi_memory *memory;
    size_t note_size;
    uint64_t numbered;
    evqi_logged *oldest, *newest; /* of those that are pending; `newer` leads from one to the next */
    evqi_handles pending;
} evqi_events;

/* Makes an event without a number. It has a deep copy of its arguments, unless it `borrows` them. `tables`
 * hold its schema, or are NULL if a bus does. The caller has its one reference. */
evq_status evqi_events_make(evqi_events *events, const evq_pending *pending, evqi_tables *tables,
                            bool borrows, evqi_logged **made, evq_error *error);

static inline evqi_logged *evqi_logged_retain(evqi_logged *logged) {
    logged->references++;
    return logged;
}

/* NULL is ignored. */
void evqi_events_release(evqi_events *events, evqi_logged *logged);

/* These make an event pending, under a handle that no other has, and end that. */
evq_status evqi_events_add(evqi_events *events, evqi_logged *logged, evq_error *error);
void evqi_events_remove(evqi_events *events, evqi_logged *logged);

static inline evqi_logged *evqi_events_find(const evqi_events *events, uint64_t handle) {
    return (evqi_logged *)evqi_handles_find(&events->pending, handle);
}

/* Removes every pending event, and frees the table. */
void evqi_events_clear(evqi_events *events);

#endif
