/* Posting from other threads.
 *
 * A worker stands in for a bus on one other thread: give it to the generated post functions, evq_post or
 * evq_repost. Its events wait in a lock-free ring and enter the bus when a dispatch begins, worker by worker
 * in order of creation, each in the order it posted. Delays count from the clock at that moment.
 *
 * Posting to a worker returns a receipt, a handle that is not null but is never pending. It fails if the
 * ring is full, and the error hook then runs on the worker's thread. What a full bus cannot admit is reported
 * and waits in the ring. evq_get_schema, evq_bus_type, evq_last_error and evq_clear_error accept a worker
 * too. Other calls that only look find it empty, and every other call refuses it.
 *
 * These functions are absent where the compiler has no C11 atomics, or evq is built with EVQ_NO_THREADS. */
#ifndef EVQ_WORKER_H
#define EVQ_WORKER_H

#include "evq.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

/* Makes a worker with a ring of `ring_size` bytes (0 means 1 MiB) from the bus's memory, or returns NULL.
 * An event takes 64 bytes and its arguments, and must be under half the ring. Call it on the bus's
 * thread. */
EVQ_API evq_bus *evq_worker_create(evq_bus *bus, size_t ring_size);

/* Any zero field means the default, and so does NULL for the whole. */
typedef struct evq_worker_options {
    size_t ring_size;
    /* Called on the worker's thread after each post, once a dispatch would find it. So a loop that it wakes,
     * as with uv_async_send or an eventfd, misses nothing. It is called on the bus's thread too, by a
     * dispatch that has to leave posts for the next. It must not call the bus. */
    void (*wake)(void *user);
    void *user;
    /* Delays count from the `now` of the dispatch that admits the event, if that runs its phase, or from a
     * run's finite `until`, rather than from a clock that has stood still while the loop slept. */
    bool counts_from_dispatch;
} evq_worker_options;

EVQ_API evq_bus *evq_worker_create_with(evq_bus *bus, const evq_worker_options *options);

/* Ends a worker, on the bus's thread, once its own thread has finished with it. What it posted still enters
 * at the next dispatch. */
EVQ_API void evq_worker_destroy(evq_bus *worker);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#endif
