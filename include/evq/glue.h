/* What generated code and evq.hpp call. Engine code must not: it changes with EVQ_ABI_VERSION. */
#ifndef EVQ_GLUE_H
#define EVQ_GLUE_H

#include <string.h>

#include "evq.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A typed handler in storage. It is only ever called after a thunk has cast it back to its own type. */
typedef void (*evq_glue_function)(void);
typedef evq_flow (*evq_glue_thunk)(const evq_event *event, evq_glue_function handler, void *user);

/* Like evq_post, evq_send and evq_on, but they refuse a bus whose schema is not `schema`. */
EVQ_API evq_handle evq_glue_post(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                                 const void *args, const evq_when *when);
EVQ_API evq_flow evq_glue_send(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                               const void *args);
EVQ_API evq_listener evq_glue_on(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                                 evq_glue_thunk thunk, evq_glue_function handler, void *user);

/* ---- The quick way to post small arguments that hold no strings or arrays ----
 *
 * It is inline so that arguments go from registers straight into the queue. */

enum {
    EVQ_GLUE_LARGEST_QUICK = 256,
    EVQ_GLUE_HANDLE_OFFSET = 8,
    EVQ_GLUE_TARGET_OFFSET = 16,
    EVQ_GLUE_HEADER_SIZE = 56
};

typedef struct evq_glue_counts {
    uint64_t serial; /* the next handle, and the next place in the order of posting */
    size_t peak_pending;
    ptrdiff_t below_peak; /* how many fewer than that are pending, so that one count keeps both */
} evq_glue_counts;

/* Where a phase's events for the present are appended, if they have this priority. */
typedef struct evq_glue_lane {
    char *tail, *end;
    int32_t priority;
} evq_glue_lane;

/* One for each type. */
typedef struct evq_glue_route {
    evq_glue_lane *lane;       /* one that is always full, if the type cannot take the quick way */
    uint64_t first_word;       /* of its record in a lane */
    uint64_t first_timed_word; /* and in the timeline */
    struct evqi_phase *phase;
    int32_t priority;
    uint8_t phase_number;
    uint8_t size_class; /* 0, which is never stocked, if the type cannot take the quick way */
    bool can_send_as_is, can_use_lane;
} evq_glue_route;

static inline void evq_glue_count_one_more(evq_glue_counts *counts) {
    if (EVQ_UNLIKELY(--counts->below_peak < 0)) {
        counts->below_peak = 0;
        counts->peak_pending++;
    }
}

/* What evq_glue_reserve and evq_glue_commit fall back on. */
EVQ_API void *evq_glue_reserve_timed(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                                     evq_time time, bool is_absolute);
EVQ_API void *evq_glue_stage(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                             const evq_when *when);
EVQ_API evq_handle evq_glue_post_staged(evq_bus *bus);

/* Begins a post, and returns where its `size` bytes of arguments go. The bus is not NULL. */
EVQ_ALWAYS_INLINE void *evq_glue_reserve(evq_bus *bus, const evq_schema *schema, evq_type type,
                                         evq_target target, size_t size, evq_when when) {
    if (when.flags > EVQ_WHEN_AT) {
        const evq_when copy = when; /* so that `when` itself can stay in registers */
        return evq_glue_stage(bus, schema, type, target, &copy);
    }
    const evq_bus_head *head = (const evq_bus_head *)(void *)bus;
    if (!when.flags && when.time <= 0 && EVQ_LIKELY(head->shortcut_schema == schema)) {
        const evq_glue_route *route = &head->routes[type];
        evq_glue_lane *lane = route->lane;
        char *record = lane->tail;
        const size_t room = EVQ_GLUE_HEADER_SIZE + (size + 7) / 8 * 8;
        if (EVQ_LIKELY(lane->priority == route->priority &&
                       (uintptr_t)record + room <= (uintptr_t)lane->end)) {
            const uint64_t handle = head->counts->serial++;
            EVQ_ASSUME(handle != 0);
            evq_glue_count_one_more(head->counts);
            lane->tail = record + room;
            memcpy(record + EVQ_GLUE_TARGET_OFFSET, &target, 8);
            memcpy(record + EVQ_GLUE_HANDLE_OFFSET, &handle, 8);
            memcpy(record, &route->first_word, 8);
            return record + EVQ_GLUE_HEADER_SIZE;
        }
    }
    return evq_glue_reserve_timed(bus, schema, type, target, when.time, when.flags);
}

static inline evq_handle evq_glue_no_handle(void) {
    const evq_handle none = {0};
    return none;
}

/* Ends a post. A place with no handle before it is not in the queue, but staged for the general way. */
EVQ_ALWAYS_INLINE evq_handle evq_glue_commit(evq_bus *bus, const void *place) {
    evq_handle handle;
    memcpy(&handle.id, (const char *)place - EVQ_GLUE_HEADER_SIZE + EVQ_GLUE_HANDLE_OFFSET, 8);
    return EVQ_LIKELY(handle.id) ? handle : evq_glue_post_staged(bus);
}

/* ---- The quick way to deliver a streak of one type to its only listener ----
 *
 * Each type has its own copy of this loop, so the processor sees one handler at each call, not many. */

typedef struct evq_glue_streak {
    evq_event event;
    const char *end;
    uint32_t *lane_head; /* in words */
    ptrdiff_t *below_peak;
    uint64_t *deliveries;
    const bool *is_disturbed;
} evq_glue_streak;

/* Returns the record that it stopped at. */
typedef char *(*evq_glue_streaker)(evq_glue_streak *streak, char *record, evq_glue_function handler,
                                   void *user);

EVQ_ALWAYS_INLINE char *evq_glue_run_streak(evq_glue_streak *streak, char *record, evq_glue_function handler,
                                            void *user, evq_glue_thunk thunk, size_t size) {
    const size_t room = EVQ_GLUE_HEADER_SIZE + (size + 7) / 8 * 8;
    uint64_t first_word;
    memcpy(&first_word, record, 8);
    do {
        *streak->lane_head += (uint32_t)(room / 8);
        ++*streak->below_peak;
        ++*streak->deliveries;
        memcpy(&streak->event.target, record + EVQ_GLUE_TARGET_OFFSET, 8);
        memcpy(&streak->event.handle.id, record + EVQ_GLUE_HANDLE_OFFSET, 8);
        streak->event.args = record + EVQ_GLUE_HEADER_SIZE;
        record += room;
        thunk(&streak->event, handler, user);
    } while (!*streak->is_disturbed && record != streak->end && memcmp(record, &first_word, 8) == 0);
    return record;
}

/* Gives a listener its type's copy, and returns the listener. */
EVQ_API evq_listener evq_glue_with_streaker(evq_bus *bus, evq_listener listener, evq_glue_streaker streaker);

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

#endif
