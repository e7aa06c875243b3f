/* A bus, and the checks and reports that every public function shares. */
#ifndef EVQI_BUS_H
#define EVQI_BUS_H

#include "base/error.h"
#include "core/backlog.h"
#include "core/census.h"
#include "core/listeners.h"
#include "core/observer.h"
#include "core/queue/queue.h"

/* Set by the first worker, so that a program without workers does not link them. */
typedef struct evqi_worker_calls {
    evq_handle (*post)(evq_bus *worker, evq_type type, evq_target target, const void *args, size_t args_size,
                       const evq_when *when);
    void (*admit)(evq_bus *bus);
    void (*destroy_all)(evq_bus *bus);
} evqi_worker_calls;

/* A post that began the quick way and could not go on. */
typedef struct evqi_staged_post {
    _Alignas(evqi_max_align) char args[EVQ_GLUE_LARGEST_QUICK];
    evq_type type;
    evq_target target;
    const evqi_record *queued; /* if set, the post is in the queue, and only the observer has to be told */
    evq_when when;
    const evq_schema *schema;
} evqi_staged_post;

struct evq_bus {
    evq_bus_head head; /* it begins as an evq_glue_bus does */
    evq_glue_calls calls;
    evqi_queue queue;
    const evq_schema *schema;
    evqi_observer *observers;
    evqi_observer
        *quick_observer; /* the only one, if it has `timed_post` and no runaway is being watched for */
    uint32_t nesting_limit;
    bool is_worker; /* then only the site, `staged`, the schema, the worker calls and the errors are in use */
    bool is_dispatching;
    uint64_t cancelled, unheard;
    uint64_t posted_bias; /* see evq_get_stats */
    evqi_listeners listeners;
    evqi_backlog backlog;

    evq_event current_event; /* here, so that it outlives a poll */
    evq_event drained_event; /* for a run from a timeline, with what never changes filled in */
    evqi_staged_post staged;
    uint64_t runaway_limit;
    bool is_watching;        /* for a runaway */
    evq_type delivered_type; /* while watching: that of the innermost delivery */
    evq_type *causes;        /* while watching: for each type, the last one whose handler posted or sent it */

    const evqi_worker_calls *worker_calls;
    struct evqi_worker *workers;
    void *scratch; /* for evq_visit_pending, kept for the next call */
    size_t scratch_size;
    evqi_memory memory;
    evqi_census census;

    void (*on_error)(const evq_error *error, void *user);
    void *error_user;
    evq_error error;
};

_Static_assert(offsetof(evq_bus, queue) == offsetof(evq_glue_bus, queue), "glue.h reads a bus too");

/* Tells the error hook, and returns the status. evqi_report does so for what is in `bus->error` already. */
evq_status evqi_fail(evq_bus *bus, evq_status status, const char *format, ...) EVQ_PRINTF(3, 4);
evq_status evqi_report(evq_bus *bus);

/* Reports that there is no memory to `verb` `noun`, and names the types that fill the bus. */
evq_status evqi_fail_for_memory(evq_bus *bus, const char *verb, const char *noun);

/* The checks below report what they refuse. `function` names the caller. */

bool evqi_refuse_worker(evq_bus *bus, const char *function);

/* Whether `bus` is a bus: not NULL, and not a worker. If not, the status is EVQ_ERROR_ARGUMENT. */
static inline bool evqi_is_bus(evq_bus *bus, const char *function) {
    return bus && (!bus->is_worker || evqi_refuse_worker(bus, function));
}

static inline void evqi_catch_up(evq_bus *bus) {
    if (EVQ_UNLIKELY(bus->backlog.count)) evqi_backlog_clear(bus);
}

/* evqi_is_bus, and then clears the backlog. Nearly every public function begins with it. */
static inline bool evqi_check_bus(evq_bus *bus, const char *function) {
    if (!evqi_is_bus(bus, function)) return false;
    evqi_catch_up(bus);
    return true;
}

void evqi_refuse_busy(evq_bus *bus, const char *function);
bool evqi_refuse_type(evq_bus *bus, evq_type type, const char *function);
bool evqi_refuse_phase(evq_bus *bus, const char *function);
bool evqi_refuse_schema(evq_bus *bus, const evq_schema *schema, evq_type type);

/* That, and that no handler or visitor is running. */
static inline evq_status evqi_check_idle(evq_bus *bus, const char *function) {
    if (!evqi_check_bus(bus, function)) return EVQ_ERROR_ARGUMENT;
    if (!bus->calls.depth && !bus->is_dispatching && !bus->queue.pins) return EVQ_OK;
    evqi_refuse_busy(bus, function);
    return EVQ_ERROR_BUSY;
}

static inline bool evqi_check_type(evq_bus *bus, evq_type type, const char *function) {
    return EVQ_LIKELY(type < bus->schema->type_count) || evqi_refuse_type(bus, type, function);
}

static inline bool evqi_check_phase(evq_bus *bus, evq_phase phase, const char *function) {
    return EVQ_LIKELY(phase < bus->schema->phase_count) || evqi_refuse_phase(bus, function);
}

/* That `schema` is the bus's. `bus` may be a worker, or NULL. */
static inline bool evqi_check_schema(evq_bus *bus, const evq_schema *schema, evq_type type) {
    return bus && (EVQ_LIKELY(schema == bus->schema) || evqi_refuse_schema(bus, schema, type));
}

/* Memory from the bus's allocator, under its cap. It reports nothing, and may clear the backlog. */
void *evqi_allocate(evq_bus *bus, size_t size);
void evqi_release(evq_bus *bus, void *place, size_t size);

/* Clears the backlog, and gives the allocator whatever the bus can do without. */
void evqi_release_spare_memory(evq_bus *bus);

/* Call it after changing the observers, `is_watching` or the whole queue. */
void evqi_review_shortcuts(evq_bus *bus);

#endif
