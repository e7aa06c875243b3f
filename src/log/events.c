#include "log/events.h"

#include "base/hash.h"

#include "base/args.h"

enum { FEWEST_HANDLE_CHAINS = 32 };

static evq_status fail_for_memory(const evqi_events *events, evq_error *error) {
    return evqi_error_set(error, EVQ_ERROR_MEMORY, "no memory to follow the log's %zu pending events",
                          events->pending);
}

evq_status evqi_events_make(evqi_events *events, const evq_pending *pending, evqi_logged **made,
                            evq_error *error) {
    const evq_event *event = &pending->event;
    const evq_struct_info *info = &event->schema->types[event->type].args;
    size_t args_size = 0;
    const evq_status status = event->args ? evqi_args_measure(info, event->args, &args_size, error) : EVQ_OK;
    if (status != EVQ_OK) return status;
    const size_t note_offset = evqi_round_up(sizeof(evqi_logged), EVQ_ALIGNOF(evqi_max_align));
    const size_t args_offset = evqi_round_up(note_offset + events->note_size, EVQ_ALIGNOF(evqi_max_align));
    evqi_logged *logged = evqi_memory_allocate(events->memory, args_offset + args_size);
    if (!logged) return fail_for_memory(events, error);
    *logged = (evqi_logged){
        .now = *pending,
        .number = ++events->made,
        .fate = EVQ_FATE_PENDING,
        .posted_at = (evq_time)((uint64_t)event->time - (uint64_t)pending->time_left),
        .due = event->time,
        .note = memset((char *)logged + note_offset, 0, events->note_size),
        .size = args_offset + args_size,
        .references = 1,
    };
    if (event->args) {
        evqi_args_copy(info, event->args, (char *)logged + args_offset);
        logged->now.event.args = (char *)logged + args_offset;
    }
    *made = logged;
    return EVQ_OK;
}

void evqi_events_release(evqi_events *events, evqi_logged *logged) {
    if (logged && --logged->references == 0) evqi_memory_release(events->memory, logged, logged->size);
}

static evqi_logged **chain_of_handle(const evqi_events *events, uint64_t handle) {
    return &events->chains[evqi_hash(handle, (uint32_t)events->chain_count)];
}

static void chain_by_handle(const evqi_events *events, evqi_logged *logged) {
    evqi_logged **chain = chain_of_handle(events, logged->now.event.handle.id);
    logged->next_by_handle = *chain;
    *chain = logged;
}

static void release_chains(evqi_events *events) {
    evqi_memory_release(events->memory, events->chains, events->chain_count * sizeof(evqi_logged *));
    events->chains = NULL;
    events->chain_count = 0;
}

static bool add_chains(evqi_events *events) {
    const size_t count = 2 * events->chain_count + FEWEST_HANDLE_CHAINS;
    evqi_logged **chains = evqi_memory_allocate(events->memory, count * sizeof(evqi_logged *));
    if (!chains) return false;
    release_chains(events);
    for (size_t i = 0; i < count; i++) chains[i] = NULL;
    events->chains = chains;
    events->chain_count = count;
    for (evqi_logged *logged = events->oldest; logged; logged = logged->newer)
        chain_by_handle(events, logged);
    return true;
}

evqi_logged *evqi_events_find(const evqi_events *events, uint64_t handle) {
    evqi_logged *logged = events->chains ? *chain_of_handle(events, handle) : NULL;
    while (logged && logged->now.event.handle.id != handle) logged = logged->next_by_handle;
    return logged;
}

evq_status evqi_events_add(evqi_events *events, evqi_logged *logged, evq_error *error) {
    if (evqi_events_find(events, logged->now.event.handle.id))
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "the log gives two pending events one handle");
    if (events->pending >= events->chain_count && !add_chains(events)) return fail_for_memory(events, error);
    chain_by_handle(events, evqi_logged_retain(logged));
    logged->is_pending = true;
    logged->older = events->newest;
    *(logged->older ? &logged->older->newer : &events->oldest) = logged;
    events->newest = logged;
    events->pending++;
    return EVQ_OK;
}

void evqi_events_remove(evqi_events *events, evqi_logged *logged) {
    evqi_logged **link = chain_of_handle(events, logged->now.event.handle.id);
    while (*link != logged) link = &(*link)->next_by_handle;
    *link = logged->next_by_handle;
    *(logged->older ? &logged->older->newer : &events->oldest) = logged->newer;
    *(logged->newer ? &logged->newer->older : &events->newest) = logged->older;
    logged->is_pending = false;
    events->pending--;
    evqi_events_release(events, logged);
}

void evqi_events_clear(evqi_events *events) {
    while (events->oldest) evqi_events_remove(events, events->oldest);
    release_chains(events);
}
