#include "log/events.h"

#include "base/args.h"

static evq_status fail_for_memory(evq_error *error) {
    return evqi_error_set(error, EVQ_ERROR_MEMORY, "no memory to follow the log's events");
}

evq_status evqi_events_make(evqi_events *events, const evq_pending *pending, evqi_tables *tables,
                            bool borrows, evqi_logged **made, evq_error *error) {
    const evq_event *event = &pending->event;
    const evq_struct_info *info = &event->schema->types[event->type].args;
    const bool copies = event->args && !borrows;
    EVQI_ASSERT(tables || !copies); /* a stored schema needs no more alignment than malloc gives */
    size_t args_size = 0;
    const evq_status status = copies ? evqi_args_measure(info, event->args, &args_size, error) : EVQ_OK;
    if (status != EVQ_OK) return status;
    const size_t note_offset = evqi_round_up(sizeof(evqi_logged), EVQ_ALIGNOF(evqi_max_align));
    const size_t args_offset = evqi_round_up(note_offset + events->note_size, EVQ_ALIGNOF(evqi_max_align));
    evqi_logged *logged = evqi_memory_allocate(events->memory, args_offset + args_size);
    if (!logged) return fail_for_memory(error);
    *logged = (evqi_logged){
        .by_handle = {.handle = event->handle.id},
        .now = *pending,
        .tables = evqi_tables_retain(tables),
        .fate = EVQ_FATE_PENDING,
        .posted_at = (evq_time)((uint64_t)event->time - (uint64_t)pending->time_left),
        .due = event->time,
        .note = memset((char *)logged + note_offset, 0, events->note_size),
        .size = args_offset + args_size,
        .references = 1,
    };
    if (copies) {
        evqi_args_copy(info, event->args, (char *)logged + args_offset);
        logged->now.event.args = (char *)logged + args_offset;
    }
    *made = logged;
    return EVQ_OK;
}

void evqi_events_release(evqi_events *events, evqi_logged *logged) {
    if (!logged || --logged->references) return;
    evqi_events_release(events, logged->answer);
    evqi_tables_release(logged->tables);
    evqi_memory_release(events->memory, logged, logged->size);
}

evq_status evqi_events_add(evqi_events *events, evqi_logged *logged, evq_error *error) {
    if (evqi_events_find(events, logged->by_handle.handle))
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "the log gives two pending events one handle");
    if (!evqi_handles_add(&events->pending, events->memory, &logged->by_handle))
        return fail_for_memory(error);
    evqi_logged_retain(logged)->is_pending = true;
    logged->older = events->newest;
    *(logged->older ? &logged->older->newer : &events->oldest) = logged;
    events->newest = logged;
    return EVQ_OK;
}

void evqi_events_remove(evqi_events *events, evqi_logged *logged) {
    evqi_handles_remove(&events->pending, &logged->by_handle);
    *(logged->older ? &logged->older->newer : &events->oldest) = logged->newer;
    *(logged->newer ? &logged->newer->older : &events->newest) = logged->older;
    logged->is_pending = false;
    evqi_events_release(events, logged);
}

void evqi_events_clear(evqi_events *events) {
    while (events->oldest) evqi_events_remove(events, events->oldest);
    evqi_handles_clear(&events->pending, events->memory);
}
