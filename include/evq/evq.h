/* evq: typed, timed, cancellable events. This header is the core.
 *
 * Engine code includes its generated header, which includes this one, and posts, sends and listens through
 * the typed functions there. What is declared here works on events of any type.
 *
 * Rules for every function:
 *   - A call that fails changes nothing. It returns an error status, a null handle, EVQ_FAILED or NULL, and
 *     gives the bus's error hook a message that names the cause. A NULL bus fails without a message.
 *   - A stale or null handle is harmless, and is not an error.
 *   - evq keeps no pointer that it is given, except schemas, `user` pointers, `ptr` arguments and the
 *     fixed block.
 *   - One thread uses a bus at a time. Other threads post through <evq/worker.h>.
 *   - A handler may do anything but dispatch, poll, run, load, restore or destroy its own bus, add or
 *     remove a schema, or start or stop a recording, a replay or a profiler on it, which is refused. It must
 *     return normally: no longjmp, no exception.
 *
 * Source code keeps working with later versions, but structs may gain fields: start them from zero, fill them
 * in by name, and rebuild for each minor version. */
#ifndef EVQ_EVQ_H
#define EVQ_EVQ_H

#include "schema.h"
#include "status.h"
#include "variant.h"
#include "when.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

#define EVQ_VERSION_MAJOR 1
#define EVQ_VERSION_MINOR 1
#define EVQ_VERSION_PATCH 0

typedef struct evq_bus evq_bus;

/* A pending event. An id of 0 is none. Handles survive saving and loading, so a game may store them. */
typedef struct evq_handle {
    uint64_t id;
} evq_handle;

/* A listener. An id of 0 is none. Other ids mean something only to the bus that gave them, in this run. */
typedef struct evq_listener {
    uint64_t id;
} evq_listener;

/* A handler's verdict. */
typedef enum evq_flow {
    EVQ_PASS,    /* go on to the next listener */
    EVQ_CONSUME, /* stop here */
    EVQ_FAILED   /* a send or forward was refused; a handler that returns it ends that one delivery */
} evq_flow;

/* What a handler is given. It and its arguments stay valid until the handler returns. */
typedef struct evq_event {
    evq_type type;
    int32_t priority;
    evq_phase phase;
    uint32_t hops;            /* how many times it has been forwarded */
    evq_handle handle;        /* none if it was sent rather than posted */
    evq_target target;        /* or EVQ_ALL */
    evq_time time;            /* when it was due, which is what its phase's clock reads meanwhile */
    const void *args;         /* the type's argument struct; never NULL, nor is any string in it */
    evq_target sender;        /* or EVQ_NO_SENDER */
    uint64_t missed;          /* repeats skipped; see evq_with_skipping */
    evq_bus *bus;             /* NULL for an event that has not come from a bus */
    const evq_schema *schema; /* what `type` indexes; to look up other types, use evq_get_schema(bus) */
} evq_event;

typedef evq_flow (*evq_handler)(const evq_event *event, void *user);

/* ---- Buses ---- */

/* Give both functions or neither. `allocate` returns memory aligned as malloc's is, or NULL. */
typedef struct evq_allocator {
    void *(*allocate)(size_t size, void *user);
    void (*release)(void *memory, size_t size, void *user);
    void *user;
} evq_allocator;

/* Any zero field means the default. */
typedef struct evq_config {
    evq_time start_time; /* what every phase's clock reads at first */

    evq_allocator allocator; /* default: malloc and free */
    void *block;             /* instead of an allocator: the bus lives in these `block_size` bytes */
    size_t block_size;
    size_t memory_cap; /* the most bytes the bus may hold; default: no limit */

    /* Hears of every failure, and must not call the bus. Default: one line on stderr. */
    void (*on_error)(const evq_error *error, void *user);
    void *error_user;

    /* How many events posted during one dispatch it may deliver. Default: a million, or 16 times what was
     * pending if that is more. */
    uint64_t runaway_limit;
    uint32_t nesting_limit; /* how many deliveries may be under way at once; default 64 */
} evq_config;

/* Makes a bus, or returns NULL. `config` may be NULL. The schema must outlive the bus. */
EVQ_API evq_bus *evq_create(const evq_schema *schema, const evq_config *config);

/* Frees a bus with its pending events, listeners and workers. */
EVQ_API void evq_destroy(evq_bus *bus);

/* Describes every type on the bus. It is the schema that the bus was made with, its first, unless it has
 * others too. Then it is a combined one that the bus owns, whose `types` move when a schema is added. */
EVQ_API const evq_schema *evq_get_schema(const evq_bus *bus);

/* Adds a schema's types, and those of what it imports. The first schema's keep their numbers and names; these
 * get new numbers, and names such as "dlc.Burn". Its phases must be among the first schema's. It must stay
 * valid until it is removed. Adding one whose types are all there already does nothing. */
EVQ_API evq_status evq_add_schema(evq_bus *bus, const evq_schema *schema);

/* Removes an added schema with its types' events and listeners, so that its library can be unloaded. Imports
 * that only it needed go too, unless they were added themselves. Refused if another schema needs it. */
EVQ_API evq_status evq_remove_schema(evq_bus *bus, const evq_schema *schema);

/* The number that an added schema's type has on this bus, or EVQ_NO_TYPE. The functions here take that, and
 * not its enum's value: evq_bus_type(bus, &dlc_schema, DLC_EVENT_BURN). */
EVQ_API evq_type evq_bus_type(const evq_bus *bus, const evq_schema *schema, evq_type type);

/* The bus's latest failure, owned by the bus. Its status is EVQ_OK until there is one. */
EVQ_API const evq_error *evq_last_error(const evq_bus *bus);

/* Sets that status back to EVQ_OK, to tell afterwards whether a call such as evq_poll has failed. */
EVQ_API void evq_clear_error(evq_bus *bus);

/* Counts run from evq_create; loading and restoring do not wind them back. */
typedef struct evq_stats {
    uint64_t posted;    /* a repeating event counts once */
    uint64_t delivered; /* taken from the queue, heard or not; a repeating event counts each time */
    uint64_t sent;      /* sent, asked or forwarded */
    uint64_t cancelled;
    uint64_t unheard; /* delivered, sent or forwarded with no listener to hear it, and not polled */
    size_t peak_pending;
    size_t listeners;
    size_t bytes; /* held now, whether in use or kept for reuse */
    size_t peak_bytes;
} evq_stats;

EVQ_API evq_stats evq_get_stats(const evq_bus *bus);

/* ---- Posting and sending ---- */

/* Queues a deep copy of `args`, which must be the type's argument struct, or NULL for a type without
 * arguments. Returns a null handle on failure. Prefer the generated functions, which check the type. */
EVQ_API evq_handle evq_post(evq_bus *bus, evq_type type, evq_target target, const void *args, evq_when when);

/* Delivers at once, inside this call, and returns the verdict. `args` is as for evq_post. The event has
 * no sender, and its time is the clock of its type's phase. */
EVQ_API evq_flow evq_send(evq_bus *bus, evq_type type, evq_target target, const void *args);

/* Delivers a query at once. Its handlers may write to `args`: each sees the last one's changes, and the
 * caller sees the result. The caller's NULL strings become "", and a handler must not write one. evq_send
 * would give them a copy instead. */
EVQ_API evq_flow evq_ask(evq_bus *bus, evq_type type, evq_target target, void *args);

/* Delivers `event` to `target` at once, with one more hop, and returns the verdict. A forwarded query's
 * answer reaches its asker. */
EVQ_API evq_flow evq_forward(evq_bus *bus, const evq_event *event, evq_target target);

/* Queues a deep copy of `event`. It keeps its priority, phase and sender unless `when` sets them. */
EVQ_API evq_handle evq_repost(evq_bus *bus, const evq_event *event, evq_target target, evq_when when);

/* ---- Listening ----
 *
 * An event for a target reaches that target's listeners and those on EVQ_ALL; an event for EVQ_ALL reaches
 * every listener of its type. They run by order value and then by age, until one does not return EVQ_PASS.
 * A new listener hears from the next event on. */

/* Listens to `type` and the types derived from it. Returns a null listener on failure. */
EVQ_API evq_listener evq_on(evq_bus *bus, evq_type type, evq_target target, evq_handler handler, void *user);

/* Listens to every type. */
EVQ_API evq_listener evq_on_any(evq_bus *bus, evq_target target, evq_handler handler, void *user);

/* Removes a listener, which is never called again. False if it was already gone. */
EVQ_API bool evq_unlisten(evq_bus *bus, evq_listener listener);

/* False once a listener has been removed, forgotten, or called its one time. */
EVQ_API bool evq_is_listening(evq_bus *bus, evq_listener listener);

/* The next four return EVQ_STALE if the listener is gone. On a full bus, an owner, a release function or an
 * order that has to wait can fail for memory, though never for the listener that has just been added. */

/* Lower values run first; the default is 0. From a handler, the change waits until the outermost delivery
 * ends, unless no delivery has begun since the listener was added. */
EVQ_API evq_status evq_set_listener_order(evq_bus *bus, evq_listener listener, int32_t order);

/* Lets evq_forget(owner) remove the listener. The default owner is its target. */
EVQ_API evq_status evq_set_listener_owner(evq_bus *bus, evq_listener listener, evq_target owner);

/* Removes the listener just before its next call. */
EVQ_API evq_status evq_set_listener_once(evq_bus *bus, evq_listener listener);

/* Has `release` called with the listener's `user`, exactly once, however the listener ends, evq_destroy
 * included. The call waits until no delivery is under way, and may do what a handler may. */
EVQ_API evq_status evq_set_listener_release(evq_bus *bus, evq_listener listener, void (*release)(void *user));

/* Cancels the events pending for `target` and removes the listeners whose target or owner it is, in time
 * proportional to what it removes. Refuses EVQ_ALL. */
EVQ_API void evq_forget(evq_bus *bus, evq_target target);

/* ---- Dispatching ----
 *
 * Within a phase, events are delivered by time, then higher priority, then order of posting. */

#define EVQ_ALL_PHASES UINT32_MAX

/* Runs every phase, in declared order: delivers what is due by `now`, then sets its clock to `now`.
 * EVQ_ERROR_TIME if `now` is before a clock. EVQ_ERROR_RUNAWAY leaves the rest queued, and the clock at the
 * last delivery. */
EVQ_API evq_status evq_dispatch(evq_bus *bus, evq_time now);

/* The same for one phase, while the others' clocks stand still, or for EVQ_ALL_PHASES. */
EVQ_API evq_status evq_dispatch_phase(evq_bus *bus, evq_phase phase, evq_time now);

/* The same, delivering at most `budget` events; SIZE_MAX means no budget. If more are due it returns
 * EVQ_MORE, with the clock at the last delivery, and the dispatch stays open: a call with a budget and the
 * same `phase` and `now` continues it, without releasing next-frame events again. Any other call begins a new
 * dispatch, and the rest keep their order. A bus keeps one dispatch open, across whole dispatches of other
 * phases. */
EVQ_API evq_status evq_dispatch_some(evq_bus *bus, evq_phase phase, evq_time now, size_t budget);

/* The pull form of evq_dispatch_some: listeners hear each due event first, and it returns the next one that
 * they all pass. It returns NULL when there is none, or on failure. Give one loop the same `now` throughout.
 * The event is valid until the next poll, dispatch, run, load or restore, or until its schema is removed. */
EVQ_API const evq_event *evq_poll(evq_bus *bus, evq_phase phase, evq_time now);

#define EVQ_FOREVER INT64_MAX

/* For simulations: delivers every phase's events in one order of time, with ties by phase, and with all
 * clocks moving together. They end at `until`, or for EVQ_FOREVER at the last event. Next-frame events are
 * released as it begins. No repeat is skipped, and only a cycle in which time stands still is a runaway. It
 * fails as evq_dispatch does. */
EVQ_API evq_status evq_run(evq_bus *bus, evq_time until);

/* One event of such a run: EVQ_MORE if it delivered one, and EVQ_OK if none was left. */
EVQ_API evq_status evq_step(evq_bus *bus);

/* From a handler: when this delivery from the queue ends, the dispatch or run returns EVQ_MORE, as if its
 * budget were spent, and a poll returns. With none under way it does nothing. */
EVQ_API void evq_stop(evq_bus *bus);

/* A phase's clock, or 0 if there is no such phase. */
EVQ_API evq_time evq_now(const evq_bus *bus, evq_phase phase);

/* Sets `*time` to when the next event of one phase or of EVQ_ALL_PHASES is due, so that a server can sleep
 * until then. False if there is none. Paused events do not count, nor do those still with a worker,
 * unless a full bus left them there and may now have room: then the time is the clock. */
EVQ_API bool evq_next_time(evq_bus *bus, evq_phase phase, evq_time *time);

/* ---- Pending events ----
 *
 * An event is pending from its post until its handlers begin; a repeating one, until it is cancelled. */

/* False if the event is no longer pending. */
EVQ_API bool evq_cancel(evq_bus *bus, evq_handle handle);

/* These return how many they cancelled. A type includes those derived from it. A target is matched exactly,
 * so EVQ_ALL means the broadcasts. Those given a target look only at its events; the rest may look at
 * every pending event. EVQ_NO_SENDER is refused. */
EVQ_API size_t evq_cancel_type(evq_bus *bus, evq_type type);
EVQ_API size_t evq_cancel_target(evq_bus *bus, evq_target target);
EVQ_API size_t evq_cancel_type_target(evq_bus *bus, evq_type type, evq_target target);
EVQ_API size_t evq_cancel_sender(evq_bus *bus, evq_target sender);
EVQ_API size_t evq_cancel_all(evq_bus *bus);

/* The next three return EVQ_STALE if the event is no longer pending. */

/* Posts the event again as `when` says, running, and repeating only if `when` repeats. It keeps its handle,
 * and its priority, phase and sender unless `when` sets them. Giving it a first sender or period takes
 * memory. A replacing or unique `when` is refused. */
EVQ_API evq_status evq_reschedule(evq_bus *bus, evq_handle handle, evq_when when);

/* Stops an event's countdown. It stays pending. Pausing twice is the same as once. */
EVQ_API evq_status evq_pause(evq_bus *bus, evq_handle handle);

/* Posts a paused event again with the time it had left. Does nothing to one that is running. */
EVQ_API evq_status evq_resume(evq_bus *bus, evq_handle handle);

/* The same for all that is pending for one target, keeping its order. They return how many they changed.
 * Events posted in between are not paused. EVQ_ALL means the broadcasts. */
EVQ_API size_t evq_pause_target(evq_bus *bus, evq_target target);
EVQ_API size_t evq_resume_target(evq_bus *bus, evq_target target);

/* How many events are pending, in every phase, paused ones included. */
EVQ_API size_t evq_pending_count(const evq_bus *bus);

EVQ_API bool evq_is_pending(evq_bus *bus, evq_handle handle);

/* Ticks until the event is due, or -1 if it is not pending. */
EVQ_API evq_time evq_time_left(evq_bus *bus, evq_handle handle);

typedef struct evq_pending {
    evq_event event;    /* for a paused event, `time` is when it would be due if resumed now */
    evq_time time_left; /* by its phase's clock */
    evq_time period;    /* 0 unless it repeats */
    bool is_skipping;
    bool is_paused;
    bool is_next_frame;
} evq_pending;

/* Describes one event, or returns false if it is not pending. Its arguments are the queue's own, valid until
 * the next call that can change the bus; that call may be evq_repost or evq_forward. */
EVQ_API bool evq_get_pending(evq_bus *bus, evq_handle handle, evq_pending *pending);

/* Returns false to stop. `pending` is valid until it returns or changes the bus. */
typedef bool (*evq_visitor)(const evq_pending *pending, void *user);

/* Visits the pending events: phase by phase, in delivery order, with each phase's paused events last. The
 * visitor may do what a handler may; events that it posts or moves are not visited afterwards. It works on a
 * full bus too, but what the visitor sends or forwards may be copied first, which can fail. */
EVQ_API void evq_visit_pending(evq_bus *bus, evq_visitor visitor, void *user);

/* The same for one target's events, looking at no others. EVQ_ALL means the broadcasts. */
EVQ_API void evq_visit_target(evq_bus *bus, evq_target target, evq_visitor visitor, void *user);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#include "site.h"

#endif
