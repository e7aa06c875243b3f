/* What generated code and evq.hpp call. Engine code must not: it changes with EVQ_ABI_VERSION. */
#ifndef EVQ_GLUE_H
#define EVQ_GLUE_H

#include <string.h>

#include "evq.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

/* A typed handler in storage. It is only ever called after a thunk has cast it back to its own type. */
typedef void (*evq_glue_function)(void);
typedef evq_flow (*evq_glue_thunk)(const evq_event *event, evq_glue_function handler, void *user);

/* Runs a streak, and returns the record that it stopped at. See evq_glue_run_streak. */
typedef struct evq_glue_streak evq_glue_streak;
typedef char *(*evq_glue_streaker)(evq_glue_streak *streak, char *record, evq_glue_function handler,
                                   void *user);

/* Like evq_post, evq_send and evq_on, but they refuse a bus whose schema is not `schema`. A `streaker`, which
 * may be NULL, also says that the handler has the generated type. */
EVQ_API evq_handle evq_glue_post(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                                 const void *args, const evq_when *when);
EVQ_API evq_flow evq_glue_send(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                               const void *args);
EVQ_API evq_listener evq_glue_on(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                                 evq_glue_thunk thunk, evq_glue_streaker streaker, evq_glue_function handler,
                                 void *user);

/* ---- What the quick ways see of a bus ----
 *
 * They serve small arguments that hold no strings or arrays. */

enum {
    EVQ_GLUE_LARGEST_QUICK = 256,
    EVQ_GLUE_HANDLE_OFFSET = 8,
    EVQ_GLUE_TARGET_OFFSET = 16,
    EVQ_GLUE_HEADER_SIZE = 56,
    EVQ_GLUE_ROLL_DEPTH = 6
};

/* Where a phase's events for the present are appended, if they have this priority. */
typedef struct evq_glue_lane {
    char *tail, *end;
    int32_t priority;
} evq_glue_lane;

/* One for each type. */
typedef struct evq_glue_route {
    evq_type type; /* these four are how its evq_event begins */
    int32_t priority;
    evq_phase phase_number;
    uint32_t hops;
    uint64_t first_word;      /* of its record in the timeline */
    struct evqi_phase *phase; /* which begins with its clock */
    uint8_t size_class;       /* 0, which is never stocked, if the type cannot take the quick way */
    bool can_send_as_is, can_use_lane;
} evq_glue_route;

/* How a queue begins. */
typedef struct evq_glue_queue {
    uint64_t serial; /* the next handle, and the next place in the order of posting */
    size_t peak_pending;
    ptrdiff_t below_peak; /* how many fewer than that are pending, so that one count keeps both */
    evq_glue_route *routes;
    bool is_disturbed; /* set by whatever should make a dispatch look up from a run of events */
    evq_glue_lane lanes[EVQ_MAX_PHASES];
} evq_glue_queue;

/* How a listener begins. */
typedef struct evq_glue_listener {
    evq_glue_function handler;
    void *user;
    struct evqi_listener *next;
} evq_glue_listener;

/* The deliveries to a bus's listeners. */
typedef struct evq_glue_calls {
    struct evqi_listener *unsettled;
    /* The event of a roll call at each depth, with what never changes filled in. */
    evq_event events[EVQ_GLUE_ROLL_DEPTH];
    /* Each type's first listener, if all are on EVQ_ALL, have the generated type and are not once-only. */
    struct evqi_listener **rolls;
    uint64_t age;         /* rises with every change to the listeners; a new one takes it as its own */
    uint64_t walked_ages; /* a delivery that is walking the lists may be looking at those of lower ages */
    uint32_t depth, roll_limit; /* how many are under way, and may be for a roll call to begin */
    uint64_t sent, delivered;   /* how many have begun, at once and from the queue */
} evq_glue_calls;

/* How a bus begins. Each pointer that a quick way had to follow would cost it about a tenth. */
typedef struct evq_glue_bus {
    evq_bus_head head;
    evq_glue_calls calls;
    evq_glue_queue queue;
} evq_glue_bus;

EVQ_ALWAYS_INLINE evq_glue_calls *evq_glue_calls_of(evq_bus *bus) {
    return (evq_glue_calls *)(void *)((char *)bus + offsetof(evq_glue_bus, calls));
}

EVQ_ALWAYS_INLINE evq_glue_queue *evq_glue_queue_of(evq_bus *bus) {
    return (evq_glue_queue *)(void *)((char *)bus + offsetof(evq_glue_bus, queue));
}

EVQ_ALWAYS_INLINE bool evq_glue_has_shortcuts(const evq_bus *bus, const evq_schema *schema) {
    return EVQ_LIKELY(((const evq_bus_head *)(const void *)bus)->shortcut_schema == schema);
}

/* evq_called_from, behind the same test as the call that follows, so that a compiler makes only one. */
EVQ_ALWAYS_INLINE evq_bus *evq_glue_here(evq_bus *bus, const evq_schema *schema, const char *file, int line) {
    if (EVQ_LIKELY(bus) && !evq_glue_has_shortcuts(bus, schema)) evq_called_from(bus, file, line);
    return bus;
}
#define EVQ_GLUE_HERE(bus, schema) evq_glue_here(bus, &(schema), __FILE__, __LINE__)

/* ---- The quick way to post ----
 *
 * It is inline so that arguments go from registers straight into the queue. */

static inline void evq_glue_count_one_more(evq_glue_queue *queue) {
    if (EVQ_UNLIKELY(--queue->below_peak < 0)) {
        queue->below_peak = 0;
        queue->peak_pending++;
    }
}

/* Where a post's arguments go. With no handle, evq_glue_post_staged has to finish the post. */
typedef struct evq_glue_place {
    void *args;
    evq_handle handle;
} evq_glue_place;

/* What evq_glue_reserve and evq_glue_commit fall back on. */
EVQ_API evq_glue_place evq_glue_reserve_after(evq_bus *bus, const evq_schema *schema, evq_type type,
                                              evq_target target, evq_time delay);
EVQ_API evq_glue_place evq_glue_reserve_at(evq_bus *bus, const evq_schema *schema, evq_type type,
                                           evq_target target, evq_time time);
EVQ_API evq_glue_place evq_glue_stage(evq_bus *bus, const evq_schema *schema, evq_type type,
                                      evq_target target, const evq_when *when);
EVQ_API evq_handle evq_glue_post_staged(evq_bus *bus);

/* Begins a post. What follows `when` describes the type and its arguments. The bus is not NULL. */
EVQ_ALWAYS_INLINE evq_glue_place evq_glue_reserve(evq_bus *bus, const evq_schema *schema, evq_type type,
                                                  evq_target target, evq_when when, evq_phase phase,
                                                  int32_t priority, size_t size, size_t alignment) {
    if (when.flags > EVQ_WHEN_AT) {
        const evq_when copy = when; /* so that `when` itself can stay in registers */
        return evq_glue_stage(bus, schema, type, target, &copy);
    }
    if (when.flags) return evq_glue_reserve_at(bus, schema, type, target, when.time);
    if (when.time <= 0 && alignment <= 8 && evq_glue_has_shortcuts(bus, schema)) {
        evq_glue_queue *queue = evq_glue_queue_of(bus);
        evq_glue_lane *lane = &queue->lanes[phase];
        char *record = lane->tail;
        const size_t room = EVQ_GLUE_HEADER_SIZE + (size + 7) / 8 * 8;
        if (EVQ_LIKELY(lane->priority == priority && (uintptr_t)record + room <= (uintptr_t)lane->end)) {
            const uint64_t handle = queue->serial++;
            EVQ_ASSUME(handle != 0);
            evq_glue_count_one_more(queue);
            lane->tail = record + room;
            const uint8_t fresh[] = {0, 0, 0, (uint8_t)(room / 8)};
            memcpy(record, &type, 4);
            memcpy(record + 4, fresh, 4);
            memcpy(record + EVQ_GLUE_HANDLE_OFFSET, &handle, 8);
            memcpy(record + EVQ_GLUE_TARGET_OFFSET, &target, 8);
            const evq_glue_place place = {record + EVQ_GLUE_HEADER_SIZE, {handle}};
            return place;
        }
    }
    return evq_glue_reserve_after(bus, schema, type, target, when.time);
}

static inline evq_handle evq_glue_no_handle(void) {
    const evq_handle none = {0};
    return none;
}

EVQ_ALWAYS_INLINE evq_handle evq_glue_commit(evq_bus *bus, evq_glue_place place) {
    return EVQ_LIKELY(place.handle.id) ? place.handle : evq_glue_post_staged(bus);
}

/* ---- The quick way to send: a roll call of a type's listeners ----
 *
 * It is inline so that the thunk is too, and each handler costs one call. */

/* Ends a roll call, from `next` on, after a handler has changed the listeners or given a verdict. */
EVQ_API evq_flow evq_glue_finish_roll(const evq_event *event, struct evqi_listener *next, evq_flow flow,
                                      uint64_t outer_ages);

EVQ_ALWAYS_INLINE evq_flow evq_glue_call(const evq_event *event, const struct evqi_listener *at,
                                         evq_glue_thunk thunk) {
    evq_glue_listener listener;
    memcpy(&listener, at, offsetof(evq_glue_listener, next));
    return thunk(event, listener.handler, listener.user);
}

EVQ_ALWAYS_INLINE struct evqi_listener *evq_glue_next(const struct evqi_listener *at) {
    struct evqi_listener *next;
    memcpy(&next, (const char *)at + offsetof(evq_glue_listener, next), sizeof(void *));
    return next;
}

EVQ_ALWAYS_INLINE evq_flow evq_glue_call_roll(evq_bus *bus, const evq_schema *schema, evq_type type,
                                              evq_target target, const void *args, evq_glue_thunk thunk) {
    if (EVQ_UNLIKELY(!bus) || !evq_glue_has_shortcuts(bus, schema))
        return evq_glue_send(bus, schema, type, target, args);
    evq_glue_calls *calls = evq_glue_calls_of(bus);
    struct evqi_listener *at = calls->rolls[type];
    const uint32_t depth = calls->depth;
    if (EVQ_UNLIKELY(!at || calls->unsettled || depth >= calls->roll_limit))
        return evq_glue_send(bus, schema, type, target, args);

    const evq_glue_route *route = &evq_glue_queue_of(bus)->routes[type];
    evq_event *event = &calls->events[depth];
    memcpy(event, route, offsetof(evq_event, handle));
    event->time = *(const evq_time *)(const void *)route->phase;
    event->target = target;
    event->args = args;
    calls->sent++;
    calls->depth = depth + 1;
    if (!evq_glue_next(at)) { /* there is no walk to protect */
        const evq_flow flow = evq_glue_call(event, at, thunk);
        if (EVQ_UNLIKELY(flow != EVQ_PASS || calls->unsettled))
            return evq_glue_finish_roll(event, NULL, flow, calls->walked_ages);
        calls->depth--;
        return EVQ_PASS;
    }
    const uint64_t outer_ages = calls->walked_ages;
    const uint64_t age = calls->walked_ages = calls->age;
    do {
        const evq_flow flow = evq_glue_call(event, at, thunk);
        if (EVQ_UNLIKELY(((uint64_t)flow | (calls->age ^ age)) != 0)) /* one branch for both */
            return evq_glue_finish_roll(event, evq_glue_next(at), flow, outer_ages);
    } while ((at = evq_glue_next(at)) != NULL);
    calls->walked_ages = outer_ages;
    calls->depth--;
    return EVQ_PASS;
}

/* ---- The quick way to deliver a streak of one type to its only listener ----
 *
 * Each type has its own copy of this loop, so the processor sees one handler at each call, not many. */

struct evq_glue_streak {
    evq_event event;
    const char *end;
    uint32_t *lane_head; /* in words */
};

/* A record's handle and target lie side by side, as an event's do. */
EVQ_ALWAYS_INLINE void evq_glue_copy_address(evq_event *event, const void *record) {
    memcpy((char *)event + offsetof(evq_event, handle), (const char *)record + EVQ_GLUE_HANDLE_OFFSET, 16);
}

EVQ_ALWAYS_INLINE char *evq_glue_run_streak(evq_glue_streak *streak, char *record, evq_glue_function handler,
                                            void *user, evq_type type, evq_glue_thunk thunk, size_t size) {
    const size_t room = EVQ_GLUE_HEADER_SIZE + (size + 7) / 8 * 8;
    evq_bus *bus = streak->event.bus;
    evq_glue_queue *queue = evq_glue_queue_of(bus);
    uint32_t *lane_head = streak->lane_head;
    uint64_t first_word, next_word;
    memcpy(&first_word, record, 8);
    streak->event.type = type; /* which also stops a compiler from merging the copies */
    do {
        *lane_head += (uint32_t)(room / 8);
        evq_glue_calls_of(bus)->delivered++;
        queue->below_peak++;
        evq_glue_copy_address(&streak->event, record);
        streak->event.args = record + EVQ_GLUE_HEADER_SIZE;
        record += room;
        thunk(&streak->event, handler, user);
        if (EVQ_UNLIKELY(queue->is_disturbed || record == streak->end)) break;
        memcpy(&next_word, record, 8);
    } while (EVQ_LIKELY(next_word == first_word));
    return record;
}

/* ---- The rest ---- */

/* Memory for a C++ listener's captures, from the bus's allocator. Reports a failure, and returns NULL. */
EVQ_API void *evq_glue_allocate(evq_bus *bus, size_t size);
EVQ_API void evq_glue_release(evq_bus *bus, void *memory, size_t size);

/* The event's arguments if it is of `type` or derives from it, or NULL. */
static inline const void *evq_glue_as(const evq_event *event, const evq_schema *schema, evq_type type) {
    if (!event || event->schema != schema) return NULL;
    if (event->type == type) return event->args;
    const bool is_derived = event->type < schema->type_count && schema->types[event->type].base;
    return is_derived && evq_type_is(schema, event->type, type) ? event->args : NULL;
}

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

/* A generated header says that each argument struct `is` an event, with its post and send functions unless it
 * is abstract. evq.hpp defines the second template, so only the events that it is used with cost anything. */
#if EVQ_HAS_CPP17
extern "C++" {
template <typename Args>
struct evq_glue_traits;
template <const evq_schema *, evq_type, auto...>
struct evq_glue_event;
}
#endif

#endif
