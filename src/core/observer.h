/* How tracing and recording watch a bus without the core depending on them. A bus with no observer takes
 * none of these paths. */
#ifndef EVQI_OBSERVER_H
#define EVQI_OBSERVER_H

#include <evq/evq.h>

struct evqi_record;

/* Which pending events a bulk cancel takes. */
typedef struct evqi_filter {
    evq_type type; /* or EVQ_NO_TYPE for any */
    bool has_target, has_sender;
    evq_target target, sender;
} evqi_filter;

/* The calls that change what is pending or that run handlers. Calls that fail, or that find only a stale
 * handle, are not reported. */
typedef enum evqi_call_kind {
    EVQI_CALL_POST,   /* `event`, `when`; afterwards. Reposts and workers' events come this way too. */
    EVQI_CALL_SEND,   /* `event`; just before `begin`. A forward is a send with hops. */
    EVQI_CALL_CANCEL, /* `handle`; beforehand */
    EVQI_CALL_CANCEL_MATCHING, /* `filter`; beforehand */
    EVQI_CALL_FORGET,          /* `filter.target`; beforehand */
    EVQI_CALL_RESCHEDULE,      /* `handle`, `when`; afterwards */
    EVQI_CALL_PAUSE,           /* `handle`; afterwards */
    EVQI_CALL_RESUME,          /* `handle`; afterwards */
    EVQI_CALL_DISPATCH,        /* `phase`, `now`, `budget`; after workers' events have entered */
    EVQI_CALL_POLL,            /* `phase`, `now`; likewise */
    EVQI_CALL_DISPATCH_END,    /* the dispatch or poll is returning */
    EVQI_CALL_REPLACE          /* a load or restore; afterwards */
} evqi_call_kind;

typedef struct evqi_call {
    evqi_call_kind kind;
    bool is_from_handler;
    const evq_event *event;
    evq_when when;
    evq_site site; /* of a post or send; `file` is NULL if it is unknown */
    evq_handle handle;
    evqi_filter filter;
    evq_phase phase;
    evq_time now;
    uint64_t budget; /* UINT64_MAX for none */
} evqi_call;

/* How a delivery ended. The first three equal the evq_flow that ended it. */
typedef enum evqi_outcome { EVQI_HANDLED, EVQI_CONSUMED, EVQI_FAILED, EVQI_UNHEARD } evqi_outcome;

/* Any function may be NULL. None may change the queue, the listeners or the observers, but they may use
 * evqi_allocate. An observer attached or detached inside a handler sees only one end of that delivery. */
typedef struct evqi_observer evqi_observer;
struct evqi_observer {
    void (*call)(evqi_observer *observer, const evqi_call *call);
    void (*cancelled)(evqi_observer *observer, const evq_event *event);
    void (*begin)(evqi_observer *observer, const evq_event *event);
    void (*end)(evqi_observer *observer, const evq_event *event, evqi_outcome outcome);
    void (*destroy)(evqi_observer *observer); /* the bus is being destroyed; it has been detached */
    /* For speed, a bus's only observer may be told of a post with no options this way instead of by `call`.
     * The site is still in the bus. An observer that has this must have `begin` and `end`. */
    void (*timed_post)(evqi_observer *observer, const struct evqi_record *record);
    evqi_observer *next;
};

/* Observers are told in order of attaching. */
void evqi_observer_attach(evq_bus *bus, evqi_observer *observer);
void evqi_observer_detach(evq_bus *bus, evqi_observer *observer);

/* For the core. Fills in `is_from_handler` and `site`. */
void evqi_observe_call(evq_bus *bus, evqi_call call);

#endif
