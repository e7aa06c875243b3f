/* How tracing and recording watch a bus without the core depending on them. A bus with no observer pays one
 * branch in a post and one in a delivery. */
#ifndef EVQI_OBSERVER_H
#define EVQI_OBSERVER_H

#include <evq/evq.h>

/* Which pending events a bulk cancel takes. */
typedef struct evqi_filter {
    evq_type type; /* or EVQ_NO_TYPE for any */
    bool has_target, has_sender;
    evq_target target, sender;
} evqi_filter;

/* The calls that change what is pending or that run handlers. Calls that fail, or that find only a stale
 * handle, are not reported. The others are reported as the calls that they amount to: a replacing post as
 * cancels and a post, pausing a target as a pause for each event, and a query as a send. */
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
    EVQI_CALL_RUN,             /* `now` is `until`, and `budget` is 1 for a step; likewise */
    EVQI_CALL_DISPATCH_END,    /* the dispatch, poll or run is returning */
    EVQI_CALL_REPLACE,         /* a load or restore; afterwards */
    EVQI_CALL_ADD_MODULE,      /* `module`; once all that it brings is there too */
    EVQI_CALL_REMOVE_MODULE    /* `module`; before its events are cancelled */
} evqi_call_kind;

typedef struct evqi_call {
    evqi_call_kind kind;
    const evq_event *event;
    evq_when when;
    evq_site site; /* of a post or send; `file` is NULL if it is unknown */
    evq_handle handle;
    evqi_filter filter;
    evq_phase phase;
    evq_time now;
    uint64_t budget; /* UINT64_MAX for none */
    evq_module module;
} evqi_call;

/* A post that has no options and is not a worker's, as most are. `clock` is its phase's. */
typedef struct evqi_plain_post {
    evq_type type;
    evq_target target;
    uint64_t handle;
    evq_time clock, time;
    const void *args;
    evq_site site;
} evqi_plain_post;

/* How a delivery ended. The first three equal the evq_flow that ended it. */
typedef enum evqi_outcome { EVQI_HANDLED, EVQI_CONSUMED, EVQI_FAILED, EVQI_UNHEARD } evqi_outcome;

/* A bus has at most one of each. A plug-in can have its own copy of evq, so their functions' addresses do not
 * tell them apart. */
typedef enum evqi_observer_kind {
    EVQI_TRACER = 1,
    EVQI_PROFILER,
    EVQI_RECORDER,
    EVQI_REPLAYER
} evqi_observer_kind;

/* Any function may be NULL. None may change the queue, the listeners or the observers, but they may use
 * evqi_allocate. An observer attached or detached inside a handler sees only one end of that delivery. */
typedef struct evqi_observer evqi_observer;
struct evqi_observer {
    void (*call)(evqi_observer *observer, const evqi_call *call);
    /* A bus's only observer is offered such a post this way first, which is cheaper. False leaves it to
     * `call`. */
    bool (*plain_post)(evqi_observer *observer, const evqi_plain_post *post);
    void (*cancelled)(evqi_observer *observer, const evq_event *event);
    void (*begin)(evqi_observer *observer, const evq_event *event);
    void (*end)(evqi_observer *observer, const evq_event *event, evqi_outcome outcome);
    void (*destroy)(evqi_observer *observer); /* the bus is being destroyed; it has been detached */
    evqi_observer *next;
    evqi_observer_kind kind;
};

#endif
