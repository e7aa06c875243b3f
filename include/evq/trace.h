/* Tracing: which event caused this one, where it was posted, and what became of it. docs/debugging.md shows
 * it at work. A bus that is not being traced or profiled pays nothing for either.
 *
 * An event's cause is the event whose handler posted, sent or forwarded it. In an evq_poll loop it is the
 * event just polled, until the next poll, dispatch or run. Rescheduling does not change it. A query counts as
 * sent.
 *
 * A load or restore empties the trace, so the events that it brings have no known cause. */
#ifndef EVQ_TRACE_H
#define EVQ_TRACE_H

#include "evq.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

typedef enum evq_fate {
    EVQ_FATE_UNKNOWN,  /* there is no such event, or it has left the history */
    EVQ_FATE_PENDING,  /* a repeating event stays so until it is cancelled */
    EVQ_FATE_RUNNING,  /* its handlers have begun and not finished */
    EVQ_FATE_HANDLED,  /* every listener passed it on, or evq_poll returned it */
    EVQ_FATE_CONSUMED, /* a listener returned EVQ_CONSUME */
    EVQ_FATE_FAILED,   /* a listener returned EVQ_FAILED */
    EVQ_FATE_UNHEARD,  /* it had no listener */
    EVQ_FATE_CANCELLED,
    EVQ_FATE_FORCE_32_BITS = 0x7fffffff
} evq_fate;

/* A constant word for a fate, such as "unheard". */
EVQ_API const char *evq_fate_name(evq_fate fate);

/* Any zero field means the default. */
typedef struct evq_trace_options {
    /* How many of an event's nearest causes are sure to be kept, beside the first of all; default 16. Of
     * events that repost themselves from one line, only the latest two are sure to be. */
    uint32_t depth;
    uint32_t history; /* how many finished events can still be asked about by handle; default 4096 */
    /* Bytes taken from the bus at the start, after which the trace takes no more. Default: an eighth of the
     * bus's cap or block, and without either the trace grows as it needs. */
    size_t memory;
} evq_trace_options;

/* Starts tracing. `options` may be NULL. A trace that runs out of memory later loses causes, and nothing else
 * fails. A handler may start it, and is then not known as a cause. EVQ_ERROR_BUSY if the bus is being traced
 * already. */
EVQ_API evq_status evq_trace_start(evq_bus *bus, const evq_trace_options *options);

/* Frees the trace, if there is one, as evq_destroy does too. A handler may call it. */
EVQ_API evq_status evq_trace_stop(evq_bus *bus);

typedef enum evq_origin {
    EVQ_ORIGIN_UNKNOWN, /* it was posted before tracing began, or was loaded, or the trace had no memory */
    EVQ_ORIGIN_POSTED,
    EVQ_ORIGIN_SENT,
    EVQ_ORIGIN_FORWARDED,
    EVQ_ORIGIN_FORCE_32_BITS = 0x7fffffff
} evq_origin;

/* One event in a chain of causes. */
typedef struct evq_cause {
    evq_type type; /* the bus's number, or EVQ_NO_TYPE if its schema has been removed */
    evq_fate fate;
    evq_origin origin;
    int line;
    const char *file; /* the trace's own copy, valid until it stops; NULL if it is unknown */
    evq_target target;
    evq_handle handle;     /* none if it was sent or forwarded */
    evq_time time;         /* when it was or is due */
    uint64_t omitted;      /* how many events between this one and the next in the chain were not kept */
    const char *type_name; /* valid until a schema is next removed, or the trace stops */
} evq_cause;

/* Asks about the event with this handle or, given a null handle, about the one being handled or polled. Calls
 * `visitor` with it, then its cause, and so on, until that returns false; the visitor must not call the bus.
 * Returns how many calls it made: 0 if nothing is known. */
EVQ_API size_t evq_trace_visit(evq_bus *bus, evq_handle handle,
                               bool (*visitor)(const evq_cause *cause, void *user), void *user);

/* What became of the event with this handle. */
EVQ_API evq_fate evq_trace_fate(evq_bus *bus, evq_handle handle);

/* The chain that evq_trace_visit gives, as lines of text. Like snprintf, it cuts the text to fit, always
 * terminates it, and returns the whole length. */
EVQ_API size_t evq_trace_format(evq_bus *bus, evq_handle handle, char *text, size_t capacity);

/* Prints the chain of the event being handled or polled on stderr. It is in every program that starts a
 * trace, for use from a debugger: `call evq_why(event->bus)`. */
EVQ_API void evq_why(evq_bus *bus);

/* ---- Profiling, with or without tracing ---- */

/* Called around every delivery, in pairs that nest. Either may be NULL. They must not change the bus. */
typedef struct evq_profiler {
    void (*begin)(const evq_event *event, void *user);
    void (*end)(const evq_event *event, evq_fate fate, void *user);
    void *user;
} evq_profiler;

/* Replaces the bus's profiler with a copy of this one, or with none for NULL. EVQ_ERROR_BUSY from a
 * handler. */
EVQ_API evq_status evq_set_profiler(evq_bus *bus, const evq_profiler *profiler);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#endif
