/* A pending event as the queue stores it: this header, then any extras, then its arguments. */
#ifndef EVQI_RECORD_H
#define EVQI_RECORD_H

#include "core/pool.h"

typedef enum evqi_state {
    EVQI_FRESH,       /* in a lane, and not yet indexed: only the fields up to `target` are set */
    EVQI_IN_LANE,     /* in a lane */
    EVQI_TIMED,       /* its key is in a timeline; `time` is when it is due */
    EVQI_HELD,        /* its key waits for the next frame */
    EVQI_PAUSED,      /* it has no key; `time` is what it has left */
    EVQI_PAUSED_HELD, /* paused while waiting for the next frame */
    EVQI_GONE,        /* no longer pending */
    EVQI_PAGE_END     /* not a record: the lane goes on at the ref in `type` */
} evqi_state;

enum { EVQI_HAS_EXTRAS = 1, EVQI_IS_PADDED = 2, EVQI_IS_SKIPPING = 4 };

typedef struct evqi_record {
    evq_type type;
    uint8_t state; /* an evqi_state */
    uint8_t flags;
    uint8_t phase;
    uint8_t room; /* in a lane, its size in words; in the pool, its size class */
    uint64_t handle;
    evq_target target;
    uint64_t order; /* its place in the order of posting; 0 once it is gone */
    evq_time time;
    int32_t priority;
    evqi_ref next_by_handle;
    evqi_ref previous_by_target, next_by_target;
} evqi_record;

/* What most events do without. */
typedef struct evqi_extras {
    evq_time period;
    evq_target sender;
} evqi_extras;

static inline evqi_record *evqi_record_at(const evqi_pool *pool, evqi_ref ref) {
    return evqi_pool_at(pool, ref);
}

/* How many deliveries ahead a record is fetched, to cover a trip to main memory. */
enum { EVQI_FETCH_DISTANCE = 16 };

/* Starts to load a record's header and first arguments. */
EVQ_ALWAYS_INLINE void evqi_record_fetch(const evqi_pool *pool, evqi_ref ref) {
    const evqi_record *record = evqi_record_at(pool, ref);
    EVQ_PREFETCH(record);
    EVQ_PREFETCH((const char *)(record + 1) + EVQI_WORD);
}

static inline evqi_extras evqi_record_extras(const evqi_record *record) {
    if (record->flags & EVQI_HAS_EXTRAS) return *(const evqi_extras *)(record + 1);
    return (evqi_extras){0, EVQ_NO_SENDER};
}

static inline void *evqi_record_args(evqi_record *record) {
    char *args = (char *)(record + 1);
    if (record->flags & EVQI_HAS_EXTRAS) args += sizeof(evqi_extras);
    return record->flags & EVQI_IS_PADDED ? args + EVQI_WORD : args;
}

#endif
