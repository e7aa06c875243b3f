/* The observer that follows causes. */
#ifndef EVQI_TRACER_H
#define EVQI_TRACER_H

#include "trace/nodes.h"

typedef struct evqi_tracer {
    evqi_observer observer;
    evqi_nodes nodes;
    uint32_t depth;
    evqi_node *running; /* the innermost delivery that has a node */
    uint32_t untraced;  /* deliveries inside that one, which had no memory for theirs */
    evqi_node *polled;
    bool is_polling;
    bool is_sending; /* the next delivery is a send or forward, from this site: */
    evq_site send_site;
    evq_module leaving;        /* while its events are cancelled; otherwise it has no schema */
    void (*why)(evq_bus *bus); /* keeps evq_why from being discarded by the linker */
} evqi_tracer;

/* The bus's tracer, or NULL. */
evqi_tracer *evqi_tracer_of(evq_bus *bus);

/* The event being handled or polled, or NULL. */
static inline evqi_node *evqi_tracer_current(const evqi_tracer *tracer) {
    if (tracer->untraced) return NULL;
    return tracer->running ? tracer->running : tracer->polled;
}

/* An event of unknown origin. */
static inline evq_cause evqi_cause_of(const evq_event *event, evq_fate fate) {
    return (evq_cause){.type = event->type,
                       .fate = fate,
                       .target = event->target,
                       .handle = event->handle,
                       .time = event->time};
}

#endif
