/* What is pending, as a replay knows it.
 *
 * While a replay matches, its bus holds the events that the log has pending. So the reader keeps no copy of
 * them, and a replay needs little more memory than its game did. Only two things are kept beside the bus: the
 * events that were skipped, and for messages, the numbers of the latest posts. */
#ifndef EVQI_LOG_RECALL_H
#define EVQI_LOG_RECALL_H

#include "log/events.h"

enum { EVQI_RECENT_POSTS = 128 };

/* Set `bus`, and leave the rest zero. */
typedef struct evqi_recall {
    evq_bus *bus;
    evqi_handles skipped;
    struct {
        uint64_t handle, number;
    } recent[EVQI_RECENT_POSTS];
} evqi_recall;

/* Makes an event for one that is pending. It borrows the bus's schema and arguments, unless it was skipped.
 * EVQ_ERROR_DIVERGED if there is none. */
evq_status evqi_recall_event(const evqi_recall *recall, evqi_events *events, uint64_t handle,
                             evqi_logged **made, evq_error *error);

void evqi_recall_note_post(evqi_recall *recall, const evqi_logged *logged);

/* Notes that an event is pending in the log and not on the bus, or brings that note up to date. */
evq_status evqi_recall_skip(evqi_recall *recall, const evqi_logged *logged, evq_error *error);

static inline bool evqi_recall_is_skipped(const evqi_recall *recall, const evqi_logged *logged) {
    return evqi_handles_find(&recall->skipped, logged->by_handle.handle) != NULL;
}

/* For a skipped event that is no longer pending. */
void evqi_recall_drop(evqi_recall *recall, const evqi_logged *logged);

/* Forgets everything, and frees it. */
void evqi_recall_clear(evqi_recall *recall);

#endif
