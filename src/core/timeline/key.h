/* A key stands for a record in a timeline, so that sorting never has to touch the record itself. */
#ifndef EVQI_KEY_H
#define EVQI_KEY_H

#include "core/record.h"

/* A time with its sign bit flipped, so that its digits sort as an unsigned number's do. */
typedef uint64_t evqi_tick;

static inline evqi_tick evqi_tick_of(evq_time time) {
    return (uint64_t)time ^ UINT64_C(1) << 63;
}

static inline evq_time evqi_time_of(evqi_tick tick) {
    return (evq_time)(tick ^ UINT64_C(1) << 63);
}

typedef struct evqi_key {
    evqi_tick tick;
    uint64_t order;
    evqi_ref record;
    int32_t priority;
} evqi_key;

/* The order of delivery. */
static inline bool evqi_key_precedes(const evqi_key *a, const evqi_key *b) {
    if (a->tick != b->tick) return a->tick < b->tick;
    return a->priority != b->priority ? a->priority > b->priority : a->order < b->order;
}

/* Cancelling, pausing or rescheduling a record changes its order and leaves its old key behind, stale. */
static inline bool evqi_key_is_live(const evqi_pool *pool, const evqi_key *key) {
    return evqi_record_at(pool, key->record)->order == key->order;
}

#endif
