#include "core/fetch.h"

/* `record` may be NULL. */
EVQ_ALWAYS_INLINE void fetch_field(const evqi_record *record, size_t offset) {
    EVQ_PREFETCH((const void *)((uintptr_t)record + offset)); /* NOLINT(performance-no-int-to-ptr) */
}

_Static_assert((int)EVQI_EVENTS_TO_FETCH <= EVQI_SOON_SIZE, "the arrays below hold either");

/* A record whose target's chain is on its way. */
typedef struct target_fetch {
    const evqi_record *record;
    evqi_keyed **chain;
} target_fetch;

EVQ_ALWAYS_INLINE target_fetch fetch_target(const evq_bus *bus, const evqi_record *record) {
    evqi_keyed **chain = evqi_table_chain(&bus->listeners.targets, record->target);
    EVQ_PREFETCH(chain);
    return (target_fetch){record, chain};
}

EVQ_ALWAYS_INLINE void fetch_listeners(const target_fetch *fetches, size_t count) {
    const evqi_listener *listeners[EVQI_SOON_SIZE];
    size_t found = 0;
    for (size_t i = 0; i < count; i++) EVQ_PREFETCH(*fetches[i].chain);
    for (size_t i = 0; i < count; i++) {
        const evqi_record *record = fetches[i].record;
        evqi_listener_array *array =
            (evqi_listener_array *)evqi_table_seek(*fetches[i].chain, record->target);
        if (!array) continue;
        listeners[found] = evqi_array_hint(array, record->type);
        EVQ_PREFETCH(listeners[found]);
        EVQ_PREFETCH((const char *)(listeners[found++] + 1) - 1);
    }
    while (found) EVQ_PREFETCH(listeners[--found]->user);
}

void evqi_fetch_timers(const evq_bus *bus, const evqi_timeline *timeline) {
    const evqi_index *index = &bus->queue.index;
    const bool has_many_targets = evqi_has_many_targets(bus);
    target_fetch fetches[EVQI_SOON_SIZE];
    size_t count = 0;
    for (; timeline->head[count].record; count++) {
        const evqi_record *record = timeline->head[count].record;
        EVQ_PREFETCH(evqi_index_chain(index, record->handle));
        EVQ_PREFETCH(record->link_by_target);
        fetch_field(record->next_by_target, offsetof(evqi_record, link_by_target));
        if (!has_many_targets) continue;
        fetches[count] = fetch_target(bus, record);
        EVQ_PREFETCH(evqi_index_target_list(index, record->target));
    }
    for (size_t i = 0; i < count; i++) {
        fetch_field(*evqi_index_chain(index, timeline->head[i].record->handle),
                    offsetof(evqi_record, handle));
    }
    if (has_many_targets) fetch_listeners(fetches, count);
}

void evqi_fetch_fifo(const evq_bus *bus, const evqi_record *record) {
    target_fetch fetches[EVQI_EVENTS_TO_FETCH];
    size_t count = 0;
    for (; record && count < EVQI_EVENTS_TO_FETCH; record = record->next)
        fetches[count++] = fetch_target(bus, record);
    fetch_listeners(fetches, count);
}
