/* One thing that happened on a bus, whether it was read from a log or is happening now. */
#ifndef EVQI_LOG_ITEM_H
#define EVQI_LOG_ITEM_H

#include "log/log_format.h"
#include "trace/watch.h"

/* An event, with what a log knows of its past. */
typedef struct evqi_logged {
    evq_pending now; /* as of its latest post, move or delivery; `event.args` is NULL if not stored */
    uint64_t number; /* counts a log's events from 1 */
    uint64_t cause;  /* the number of its cause, or 0 */
    evq_origin origin;
    evq_site site;
    evq_fate fate;
    evq_time posted_at;
    evq_time due;        /* differs from the time in `now` once a repeating event has fired */
    size_t encoded_size; /* of its arguments */
    void *note;          /* zeroed bytes for whoever is reading */

    /* For events.c and the reader. */
    struct evqi_logged *next_by_handle, *older, *newer, *outer;
    size_t size, references;
    bool is_pending;
} evqi_logged;

typedef struct evqi_item {
    evqi_item_kind kind;
    evqi_logged *subject; /* the event it is about, if any */
    evqi_logged
        *cause;     /* the event being handled or polled, if any; never the subject of a send or delivery */
    bool is_inside; /* a delivery around it is under way */
    evqi_outcome outcome;   /* END */
    evqi_filter filter;     /* CANCEL_MATCHING and FORGET */
    evq_phase phase;        /* DISPATCH and POLL, */
    evq_time now;           /* likewise, */
    uint64_t budget;        /* and DISPATCH */
    const evq_time *clocks; /* SAVE */
    const evq_schema *schema;
} evqi_item;

/* Describes a call as a reader would. `subject` is room for the item's event. */
evqi_item evqi_item_of_call(evq_bus *bus, const evqi_call *call, evqi_logged *subject);

/* An entry of a queue or a save, whose phase's clock reads `clock`. */
evq_pending evqi_pending_of(const evqi_entry *entry, evq_time clock, const evq_schema *schema);

/* These add words such as "Damage for 7 at 500" and "a post of Damage for 7 at 500" to the message. */
void evqi_error_append_event(evq_error *error, const evqi_logged *logged);
void evqi_error_append_item(evq_error *error, const evqi_item *item);

#endif
