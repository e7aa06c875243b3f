/* What is pending on a bus, as plain values. Saves, logs and traces see the queue only through these. */
#ifndef EVQI_ENTRY_H
#define EVQI_ENTRY_H

#include <evq/evq.h>

typedef enum evqi_state {
    EVQI_TIMED,
    EVQI_HELD, /* until the next frame */
    EVQI_PAUSED,
    EVQI_PAUSED_HELD
} evqi_state;

/* Everything about a pending event. */
typedef struct evqi_entry {
    evq_type type;
    evqi_state state;
    evq_phase phase;
    int32_t priority;
    evq_time time;   /* when it is due if timed, what it has left if paused, and otherwise 0 */
    evq_time period; /* 0 unless it repeats */
    evq_target target, sender;
    uint64_t handle, order;
    const void *args;
    bool is_skipping;
} evqi_entry;

static inline bool evqi_entry_is_paused(const evqi_entry *entry) {
    return entry->state == EVQI_PAUSED || entry->state == EVQI_PAUSED_HELD;
}

static inline bool evqi_entry_is_held(const evqi_entry *entry) {
    return entry->state == EVQI_HELD || entry->state == EVQI_PAUSED_HELD;
}

/* `clock` is that of its phase. */
static inline evq_time evqi_entry_time_left(const evqi_entry *entry, evq_time clock) {
    if (entry->state != EVQI_TIMED) return entry->time;
    /* Only a skipping repeat, on a clock that is below 0, can be too far off. */
    const uint64_t left = (uint64_t)entry->time - (uint64_t)clock;
    return left > INT64_MAX ? INT64_MAX : (evq_time)left;
}

/* How far a dispatch has got. It outlives the call if a budget, a poll or evq_stop leaves it open. */
typedef struct evqi_progress {
    bool is_open;     /* if not, the rest is zero between dispatches */
    evq_phase phases; /* what was asked for: one phase, or EVQ_ALL_PHASES */
    evq_phase phase;  /* the one it is in */
    evq_time now;
    uint64_t first_new;  /* events from this order on were posted during it, */
    uint64_t allowance;  /* and it may deliver so many more of those */
    uint64_t watch_from; /* the allowance at which it starts to watch for a runaway */
} evqi_progress;

#endif
