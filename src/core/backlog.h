/* The backlog: the last few cancels or forgets, which a large bus has accepted and not yet carried out.
 *
 * A removal is a chain of cache misses, each waiting for the last. So each call fetches one more link for the
 * calls before it, and carries out the oldest. Posting, listening and the inline send go on meanwhile, as
 * none of them can meet what is waiting to go. Every other call clears the backlog first. */
#ifndef EVQI_BACKLOG_H
#define EVQI_BACKLOG_H

#include "core/listeners.h"
#include "core/pool.h"

enum { EVQI_BACKLOG_CANCELS = 16, EVQI_BACKLOG_FORGETS = 8 };

/* A forget spares what came after it. */
typedef struct evqi_forget {
    evq_target target;
    uint64_t serial, age; /* the next handle and the next listener's age, at the call */
    size_t pending;       /* at the call, with `removed` added and no allowance for the backlog */
    /* How far fetching has got. These may have been removed since, but their memory is still the bus's. */
    evqi_ref record;
    const evqi_listener *listener;
} evqi_forget;

/* A ring of cancels or of forgets, never both. */
typedef struct evqi_backlog {
    uint32_t count;
    uint32_t next; /* where the next goes, modulo the ring's size */
    bool is_of_forgets;
    size_t removed;      /* events, by the forgets carried out so far */
    size_t peak_pending; /* the true one, up to those forgets */
    size_t first_held;   /* by the pool, at the first of them */
    union {
        uint64_t handles[EVQI_BACKLOG_CANCELS];
        evqi_forget forgets[EVQI_BACKLOG_FORGETS];
    };
} evqi_backlog;

/* These return false if the caller must do the work itself. */
bool evqi_backlog_cancel(evq_bus *bus, uint64_t handle);
bool evqi_backlog_forget(evq_bus *bus, evq_target target);

/* Carries it all out. It must not be empty. */
void evqi_backlog_clear(evq_bus *bus);

/* Call the first before a post of `size` bytes that may make the pool grow, move or free anything, and the
 * second before a listener that needs new memory. They clear the backlog if that would save much. */
void evqi_backlog_before_post(evq_bus *bus, size_t size);
void evqi_backlog_before_listen(evq_bus *bus);

#endif
