/* A bus, and the checks and reports that every public function shares. */
#ifndef EVQI_BUS_H
#define EVQI_BUS_H

#include "base/error.h"
#include "core/listeners.h"
#include "core/observer.h"
#include "core/queue.h"

/* How a bus begins, and a worker too. Through a pointer that may be a worker's, only this can be used. */
typedef struct evqi_port {
    evq_bus_head head;
    bool is_worker;
    /* Set by the first worker, so that a program without workers does not link them. */
    const struct evqi_worker_calls *worker_calls;
    evq_bus *bus; /* itself, or the worker's */
    void (*on_error)(const evq_error *error, void *user);
    void *error_user;
    evq_error error;
} evqi_port;

/* A worker reads its bus's types only between `enter` and `leave`, and they change only between `hold` and
 * `let_go`. */
typedef struct evqi_worker_calls {
    void (*enter)(evq_bus *worker);
    void (*leave)(evq_bus *worker);
    /* Where arguments of `size` bytes go, or NULL after reporting. */
    void *(*reserve)(evq_bus *worker, const evqi_type *type, evq_target target, size_t size,
                     const evq_when *when);
    evq_handle (*commit)(evq_bus *worker);

    void (*hold)(evq_bus *bus);
    void (*let_go)(evq_bus *bus);
    void (*drop_types)(evq_bus *bus, evq_type first, uint32_t count); /* while they are held */
    /* As a dispatch of `phases` begins, which may be EVQ_NO_PHASE for a run. */
    void (*admit)(evq_bus *bus, evq_phase phases, evq_time now);
    void (*remind)(evq_bus *bus); /* as a dispatch goes on that leaves what is in the rings there */
} evqi_worker_calls;

/* The types that fill a bus, as last counted. */
typedef struct evqi_census {
    uint64_t serial; /* 0 if it must be taken again */
    size_t pending;
    evq_type largest[3]; /* or EVQ_NO_TYPE */
} evqi_census;

struct evq_bus {
    evqi_port port;
    evqi_types types;
    evqi_queue queue;
    evqi_listeners listeners;
    const evq_schema *schema; /* the first, or while there are others, the view of them all */
    const evq_schema *first_schema;
    uint64_t first_identity;
    struct evqi_modules *modules; /* NULL until a second schema is added */

    uint32_t depth, nesting_limit; /* of deliveries */
    uint32_t locks; /* dispatches, loads, saves and visits under way, which refuse a dispatch */
    uint32_t visits;
    uint64_t posted, delivered, sent, cancelled, unheard;
    uint64_t asks, ask; /* how many there have been, and which is the innermost under way */

    /* The dispatch under way, and the one left open. */
    evqi_progress running, kept;
    bool is_dispatching, is_admitting;
    bool is_stopping;
    uint64_t full_allowance; /* in a run: what the allowance was when it was last renewed */
    evq_event event;         /* the one from the queue; here, so that it outlives a poll */

    struct evqi_cursor *cursors; /* for the innermost delivery that has several lists to merge */
    uint32_t cursor_capacity;
    uint64_t first_unheard_id;  /* the listeners from here on were added since a delivery last began, */
    uint64_t deliveries_before; /* if this is still how many have */

    /* A post that is waiting for its arguments to be written. */
    evqi_record *unfinished;
    evq_when unfinished_when;

    evqi_observer *observers;
    struct evqi_worker *workers;
    bool has_left_posts;                    /* in their rings, for lack of memory, */
    uint64_t removals_then;                 /* when evqi_removals was this */
    struct evq_glue_attachment *attachment; /* a script binding's, or NULL */
    uint64_t runaway_limit;
    bool is_watching;        /* for a runaway */
    evq_type delivered_type; /* while watching: that of the innermost delivery */
    evqi_census census;

    evqi_memory memory; /* the heap, for buffers */
    evqi_heap heap;
    evqi_phase phases[];
};

/* ---- Reports ---- */

/* Tells the error hook, and returns the status. evqi_report does so for what is in the port already. `bus`
 * may be a worker. */
evq_status evqi_fail(evq_bus *bus, evq_status status, const char *format, ...) EVQ_PRINTF(3, 4);
evq_status evqi_report(evq_bus *bus);

/* Reports that there is no memory to `verb` `noun`, and names the types that fill the bus. */
evq_status evqi_fail_for_memory(evq_bus *bus, const char *verb, const char *noun);

/* `bus` may be a worker that has entered. */
static inline const evq_type_info *evqi_info_of(const evq_bus *bus, evq_type type) {
    return &bus->port.bus->schema->types[type];
}

/* ---- Checks, which report what they refuse. `function` names the caller. ---- */

bool evqi_refuse_worker(evq_bus *bus, const char *function);
evq_status evqi_refuse_busy(evq_bus *bus, const char *function);
bool evqi_refuse_phase(evq_bus *bus, const char *function);
bool evqi_refuse_abstract(evq_bus *bus, const evqi_type *type, const char *verb);

/* For a type that generated code knows by this name and by a key that the bus does not have. */
void evqi_refuse_key(evq_bus *bus, const char *name);

/* Whether `bus` is a bus: not NULL, and not a worker. If not, the status is EVQ_ERROR_ARGUMENT. */
static inline bool evqi_check_bus(evq_bus *bus, const char *function) {
    return EVQ_LIKELY(bus) && (EVQ_LIKELY(!bus->port.is_worker) || evqi_refuse_worker(bus, function));
}

/* That, and that no handler or visitor is running. */
static inline evq_status evqi_check_idle(evq_bus *bus, const char *function) {
    if (!evqi_check_bus(bus, function)) return EVQ_ERROR_ARGUMENT;
    return EVQ_LIKELY(!(bus->depth | bus->locks)) ? EVQ_OK : evqi_refuse_busy(bus, function);
}

/* The rest take a worker that has entered, too. */

static inline bool evqi_check_phase(evq_bus *bus, evq_phase phase, const char *function) {
    return EVQ_LIKELY(phase < bus->port.bus->queue.phase_count) || evqi_refuse_phase(bus, function);
}

/* The slot of a type, or NULL. */
evqi_type *evqi_check_type(evq_bus *bus, evq_type type, const char *function);

/* The slot for an event of any schema, or NULL. It sets `*phase` to the event's, as the bus numbers them. */
evqi_type *evqi_check_event_type(evq_bus *bus, const evq_event *event, evq_phase *phase,
                                 const char *function);

/* A key says nothing of this, so code from before a type became abstract still finds it. */
static inline bool evqi_check_concrete(evq_bus *bus, const evqi_type *type, const char *verb) {
    return EVQ_LIKELY(!type->is_abstract) || evqi_refuse_abstract(bus, type, verb);
}

/* That an event of `type` can be made from `args`. Returns its arguments, or NULL. `verb` is such as "post".
 */
const void *evqi_check_args(evq_bus *bus, const evqi_type *type, const void *args, const char *verb);

/* Sets `*size` to what the arguments measure, unless they cannot be copied. */
bool evqi_check_size(evq_bus *bus, const evqi_type *type, const void *args, const char *verb, size_t *size);

/* ---- For the rest of the library ---- */

/* Memory from the bus's heap, aligned to a grain. It reports nothing. */
void *evqi_allocate(evq_bus *bus, size_t size);
void evqi_release(evq_bus *bus, void *place, size_t size);

/* Between these, the caller's own functions cannot dispatch, load or destroy the bus. */
static inline void evqi_lock(evq_bus *bus) {
    bus->locks++;
}

static inline void evqi_unlock(evq_bus *bus) {
    bus->locks--;
}

static inline evq_time evqi_clock(const evq_bus *bus, evq_phase phase) {
    return bus->phases[phase].clock;
}

/* SIZE_MAX for none. */
static inline size_t evqi_memory_cap(const evq_bus *bus) {
    return bus->heap.cap;
}

static inline uint64_t evqi_next_serial(const evq_bus *bus) {
    return bus->queue.serial;
}

/* Uses up a turn in the order of posting, as the post that a replay has to leave out did. */
static inline void evqi_skip_serial(evq_bus *bus) {
    bus->queue.serial++;
}

/* The dispatch that a save made now would leave open: the one under way, or else the one left open. */
static inline evqi_progress evqi_open_dispatch(const evq_bus *bus) {
    return bus->is_dispatching && bus->running.is_open ? bus->running : bus->kept;
}

/* Describes the pending event with this handle, or returns false. */
bool evqi_find_entry(evq_bus *bus, evq_handle handle, evqi_entry *entry);

/* The public views of an entry. For a paused one, `time` is when it would be due if resumed now. */
evq_event evqi_event_of(evq_bus *bus, const evqi_entry *entry);
evq_pending evqi_pending_view(evq_bus *bus, const evqi_entry *entry);

/* It changes whenever an event or a listener goes, and so may have made room. */
static inline uint64_t evqi_removals(const evq_bus *bus) {
    return bus->delivered + bus->cancelled + bus->listeners.version;
}

/* ---- Observers, who are told in order of attaching ---- */

void evqi_observer_attach(evq_bus *bus, evqi_observer *observer);
void evqi_observer_detach(evq_bus *bus, evqi_observer *observer);

/* The bus's observer of one kind, or NULL. */
evqi_observer *evqi_observer_find(evq_bus *bus, evqi_observer_kind kind);

/* Whether a call comes from a worker, whose events enter as a dispatch begins. */
static inline bool evqi_is_admitting(const evq_bus *bus) {
    return bus->is_admitting;
}

static inline uint64_t evqi_current_ask(const evq_bus *bus) {
    return bus->ask;
}

static inline bool evqi_is_delivering(const evq_bus *bus) {
    return bus->depth > 0;
}

/* For the core. Fills in `site`. */
void evqi_observe_call(evq_bus *bus, evqi_call *call);

/* Call it after changing the observers or `is_watching`. */
static inline void evqi_review_observers(evq_bus *bus) {
    bus->port.head.is_observed = bus->observers || bus->is_watching;
}

static inline bool evqi_is_observed(const evq_bus *bus) {
    return EVQ_UNLIKELY(bus->port.head.is_observed);
}

/* Call it at the end of whatever may have removed listeners or ended a delivery. */
static inline void evqi_settle(evq_bus *bus) {
    if (EVQ_LIKELY(!bus->listeners.unsettled) || bus->depth) return;
    evqi_lock(bus);
    evqi_listeners_settle(&bus->listeners);
    evqi_unlock(bus);
}

/* Checks every invariant of the bus's structures, in a build with EVQ_CHECKS. */
void evqi_validate(evq_bus *bus);

#endif
