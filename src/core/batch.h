/* Events that enter a bus all together or not at all: how a save gets into one.
 *
 * A batch holds its events beside those that are pending, so both must fit in memory. Once they are in it,
 * nothing can fail. These functions check what they are given, and describe a failure in `error` without
 * reporting it. */
#ifndef EVQI_BATCH_H
#define EVQI_BATCH_H

#include "core/bus.h"

/* It points into itself, so it cannot be moved. */
typedef struct evqi_batch {
    evq_bus *bus;
    evqi_list records;
    size_t count;
    /* Only for replacing. */
    bool replaces;
    uint64_t serial;
    evqi_progress progress;
    evq_time clocks[EVQ_MAX_PHASES];
    evqi_index handles;
} evqi_batch;

/* Begins a batch that will take the place of all that is pending, with these clocks, one for each phase. The
 * bus must be idle. If this succeeds, either commit or abandon. */
evq_status evqi_batch_begin_replacing(evqi_batch *batch, evq_bus *bus, uint64_t serial,
                                      const evq_time *clocks, const evqi_progress *progress,
                                      evq_error *error);

/* Begins a batch that will be posted, as a handler may. Its entries' times are by the bus's clocks, which
 * must stand still meanwhile. */
void evqi_batch_begin_posting(evqi_batch *batch, evq_bus *bus);

/* Adds a deep copy of an event. They may come in any order, but delivery order is quickest. */
evq_status evqi_batch_add(evqi_batch *batch, const evqi_entry *entry, evq_error *error);

void evqi_batch_replace(evqi_batch *batch);

/* Posts the events by their entries' `order`, and pauses those that were paused. `on_posted` may be NULL, and
 * is told the handle in each entry and the one that the event has now. */
void evqi_batch_post(evqi_batch *batch, void (*on_posted)(evq_handle old, evq_handle now, void *user),
                     void *user);

void evqi_batch_abandon(evqi_batch *batch);

/* Brings the rest of a bus up to date with a queue whose events have all been replaced. */
void evqi_note_replacement(evq_bus *bus, const evqi_progress *progress);

#endif
