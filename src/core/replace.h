/* Replacing everything that is pending, or nothing: how a load gets its events into a bus.
 *
 * The old queue is set aside while the new one is built, so the two must fit in memory together, unless the
 * old one is empty and can be reused. These functions check what they are given, and describe a failure in
 * `error` without reporting it. */
#ifndef EVQI_REPLACE_H
#define EVQI_REPLACE_H

#include "core/bus.h"

typedef struct evqi_replacement {
    evq_bus *bus;
    evqi_queue old;
    bool is_in_place;
    evq_time old_clocks[EVQ_MAX_PHASES];
    evq_phase last_phase; /* of the last event offered to a lane */
    uint64_t last_handle;
} evqi_replacement;

/* The bus must be idle. `clocks` has one for each phase. If this succeeds, either commit or abandon. */
evq_status evqi_replace_begin(evqi_replacement *replacement, evq_bus *bus, uint64_t serial,
                              const evq_time *clocks, const evqi_progress *progress, evq_error *error);

/* Adds a deep copy of an event. They may come in any order, but delivery order is quickest. */
evq_status evqi_replace_add(evqi_replacement *replacement, const evqi_entry *entry, evq_error *error);

void evqi_replace_commit(evqi_replacement *replacement);
void evqi_replace_abandon(evqi_replacement *replacement);

/* Brings the rest of a bus up to date with a queue that has replaced one with these counts. */
void evqi_note_replacement(evq_bus *bus, size_t old_pending, size_t old_peak_pending);

#endif
