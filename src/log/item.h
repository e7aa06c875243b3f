/* One thing that happened on a bus, whether it was read from a log or is happening now. */
#ifndef EVQI_LOG_ITEM_H
#define EVQI_LOG_ITEM_H

#include "log/handles.h"
#include "log/log_format.h"
#include "log/tables.h"
#include "trace/watch.h"

/* An event, with what a log knows of its past. */
typedef struct evqi_logged {
    evqi_by_handle by_handle;
    evq_pending now; /* as of its latest post, move or delivery; `event.args` is NULL if not stored */
    uint64_t number; /* counts a log's events from 1; 0 if a replay no longer knows it */
    uint64_t cause;  /* the number of its cause, or 0 */
    evq_origin origin;
    evq_site site;
    evq_fate fate;
    evq_time posted_at;
    evq_time due;               /* differs from the time in `now` once a repeating event has fired */
    size_t encoded_size;        /* of its arguments */
    struct evqi_logged *answer; /* once a query has ended: itself, as its handlers left it */
    /* NULL unless the event is in today's schema, and the log's differs: the type whose arguments count. */
    const evq_type_info *recorded_as;
    void *note; /* zeroed bytes for whoever is reading */

    /* For events.c and the reader. */
    evqi_tables *tables; /* NULL if it is as a bus has it */
    struct evqi_logged *older, *newer, *outer;
    size_t size, references;
    evq_type type_number;
    bool is_pending;
} evqi_logged;

typedef struct evqi_item {
    evqi_item_kind kind;
    evqi_logged *subject; /* the event it is about, if any */
    evqi_logged
        *cause; /* the event being handled or polled, if any; never the subject of a send or delivery */
    evqi_outcome outcome;     /* END */
    evqi_filter filter;       /* CANCEL_MATCHING and FORGET */
    evq_phase phase;          /* DISPATCH, POLL and RUN, */
    evq_time now;             /* likewise, */
    uint64_t budget;          /* likewise; 1 makes a run a step */
    const evq_time *clocks;   /* SAVE, */
    uint64_t save_size;       /* likewise */
    const char *module;       /* ADD_MODULE and REMOVE_MODULE */
    const evq_schema *schema; /* of the phase, clocks, filter or added module; the subject has its own */
    evqi_tables *tables;      /* of the subject, filter or phase; NULL if a bus holds them */
} evqi_item;

static inline bool evqi_item_begins_dispatch(const evqi_item *item) {
    return item->kind == EVQI_ITEM_DISPATCH || item->kind == EVQI_ITEM_POLL || item->kind == EVQI_ITEM_RUN;
}

/* The type of its subject or filter, or EVQ_NO_TYPE, and that type's name, or "any". */
evq_type evqi_item_type(const evqi_item *item);
const char *evqi_item_type_name(const evqi_item *item);

/* Describes a call as a reader would. `subject` is room for the item's event. */
evqi_item evqi_item_of_call(evq_bus *bus, const evqi_call *call, evqi_logged *subject);

/* An entry of a queue or a save, whose phase's clock reads `clock`. */
evq_pending evqi_pending_of(const evqi_entry *entry, evq_time clock, const evq_schema *schema);

/* These add words such as "Damage for 7 at 500" and "a post of Damage for 7 at 500" to the message. */
void evqi_error_append_event(evq_error *error, const evqi_logged *logged);
void evqi_error_append_item(evq_error *error, const evqi_item *item);

#endif
