#include "log/recall.h"

#include <inttypes.h>

#include "base/event.h"

/* Smaller than the record that it had on the recorded bus. */
typedef struct skipped_event {
    evqi_by_handle by_handle;
    evqi_tables *tables;
    uint64_t number;
    evq_target target;
    evq_time time;
    evq_type type;
    bool repeats;
} skipped_event;

static skipped_event *find_skipped(const evqi_recall *recall, uint64_t handle) {
    return (skipped_event *)evqi_handles_find(&recall->skipped, handle);
}

static void release_skipped(const evqi_recall *recall, skipped_event *skipped) {
    evqi_tables_release(skipped->tables);
    evqi_release(recall->bus, skipped, sizeof *skipped);
}

evq_status evqi_recall_event(const evqi_recall *recall, evqi_events *events, uint64_t handle,
                             evqi_logged **made, evq_error *error) {
    const skipped_event *skipped = find_skipped(recall, handle);
    const size_t slot = (size_t)(handle % EVQI_RECENT_POSTS);
    uint64_t number = recall->recent[slot].handle == handle ? recall->recent[slot].number : 0;
    evq_pending pending;
    if (skipped) {
        pending = (evq_pending){.event = evqi_plain_event(skipped->tables->schema, skipped->type, NULL),
                                .period = skipped->repeats};
        pending.event.handle.id = handle;
        pending.event.target = skipped->target;
        pending.event.time = skipped->time;
        number = skipped->number;
    } else if (!evq_get_pending(recall->bus, (evq_handle){handle}, &pending)) {
        return evqi_error_set(error, EVQ_ERROR_DIVERGED,
                              "the replay differs: the event with handle %" PRIu64
                              " is pending in the log, but not now",
                              handle);
    }
    const evq_status status =
        evqi_events_make(events, &pending, skipped ? skipped->tables : NULL, true, made, error);
    if (status == EVQ_OK) (*made)->number = number;
    return status;
}

void evqi_recall_note_post(evqi_recall *recall, const evqi_logged *logged) {
    const size_t slot = (size_t)(logged->by_handle.handle % EVQI_RECENT_POSTS);
    recall->recent[slot].handle = logged->by_handle.handle;
    recall->recent[slot].number = logged->number;
}

evq_status evqi_recall_skip(evqi_recall *recall, const evqi_logged *logged, evq_error *error) {
    const evq_event *event = &logged->now.event;
    skipped_event *skipped = find_skipped(recall, event->handle.id);
    if (!skipped) {
        EVQI_ASSERT(logged->tables);
        skipped = evqi_allocate(recall->bus, sizeof *skipped);
        if (skipped) {
            *skipped = (skipped_event){.by_handle = {.handle = event->handle.id},
                                       .number = logged->number,
                                       .target = event->target,
                                       .type = event->type};
        }
        if (!skipped || !evqi_handles_add(&recall->skipped, &recall->bus->memory, &skipped->by_handle)) {
            evqi_release(recall->bus, skipped, sizeof *skipped);
            return evqi_error_set(error, EVQ_ERROR_MEMORY, "no memory to follow the skipped events");
        }
        skipped->tables = evqi_tables_retain(logged->tables);
    }
    skipped->time = event->time;
    skipped->repeats = logged->now.period != 0;
    return EVQ_OK;
}

void evqi_recall_drop(evqi_recall *recall, const evqi_logged *logged) {
    skipped_event *skipped = find_skipped(recall, logged->by_handle.handle);
    evqi_handles_remove(&recall->skipped, &skipped->by_handle);
    release_skipped(recall, skipped);
}

void evqi_recall_clear(evqi_recall *recall) {
    for (evqi_by_handle *entry = evqi_handles_clear(&recall->skipped, &recall->bus->memory), *next; entry;
         entry = next) {
        next = entry->next;
        release_skipped(recall, (skipped_event *)entry);
    }
    memset(recall->recent, 0, sizeof recall->recent);
}
