/* The events that a reader has seen and still needs: counted, and found by handle while they are pending. */
#ifndef EVQI_LOG_EVENTS_H
#define EVQI_LOG_EVENTS_H

#include "log/item.h"

/* Set `memory` and `note_size`, and leave the rest zero. */
typedef struct evqi_events {
    evqi_memory *memory;
    size_t note_size;
    uint64_t made;
    evqi_logged *oldest, *newest; /* of those that are pending; `newer` leads from one to the next */
    evqi_logged **chains;
    size_t chain_count, pending;
} evqi_events;

/* Gives the next number to a deep copy of `pending`. The caller has its one reference. */
evq_status evqi_events_make(evqi_events *events, const evq_pending *pending, evqi_logged **made,
                            evq_error *error);

static inline evqi_logged *evqi_logged_retain(evqi_logged *logged) {
    logged->references++;
    return logged;
}

/* NULL is ignored. */
void evqi_events_release(evqi_events *events, evqi_logged *logged);

/* These make an event pending, under a handle that no other has, and end that. */
evq_status evqi_events_add(evqi_events *events, evqi_logged *logged, evq_error *error);
void evqi_events_remove(evqi_events *events, evqi_logged *logged);

evqi_logged *evqi_events_find(const evqi_events *events, uint64_t handle);

/* Removes every pending event, and frees the table. */
void evqi_events_clear(evqi_events *events);

#endif
