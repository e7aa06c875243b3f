#include "core/fetch.h"

/* `record` may be NULL. */
EVQ_ALWAYS_INLINE void fetch_field(const evqi_record *record, size_t offset) {
    EVQ_PREFETCH((const void *)((uintptr_t)record + offset)); /* NOLINT(performance-no-int-to-ptr) */
}

void evqi_fetch_timers(const evq_bus *bus, const evqi_timeline *timeline) {
    const evqi_index *index = &bus->queue.index;
    const evqi_table *targets = &bus->listeners.targets;
    const bool has_many_targets = targets->count > EVQI_CACHED_TIMERS / 4;
    evqi_keyed **chains[EVQI_SOON_SIZE];
    size_t count = 0;
    for (; timeline->head[count].record; count++) {
        const evqi_record *record = timeline->head[count].record;
        EVQ_PREFETCH(evqi_index_chain(index, record->handle));
        EVQ_PREFETCH(record->link_by_target);
        fetch_field(record->next_by_target, offsetof(evqi_record, link_by_target));
        if (!has_many_targets) continue;
        chains[count] = evqi_table_chain(targets, record->target);
        EVQ_PREFETCH(chains[count]);
        EVQ_PREFETCH(evqi_index_target_list(index, record->target));
    }
    for (size_t i = 0; i < count; i++) {
        fetch_field(*evqi_index_chain(index, timeline->head[i].record->handle),
                    offsetof(evqi_record, handle));
        if (has_many_targets) EVQ_PREFETCH(*chains[i]);
    }
    if (!has_many_targets) return;

    const evqi_listener *listeners[EVQI_SOON_SIZE];
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const evqi_record *record = timeline->head[i].record;
        evqi_listener_array *array = (evqi_listener_array *)evqi_table_seek(*chains[i], record->target);
        if (!array) continue;
        listeners[found] = evqi_array_hint(array, record->type);
        EVQ_PREFETCH(listeners[found]);
        EVQ_PREFETCH((const char *)(listeners[found++] + 1) - 1);
    }
    while (found) EVQ_PREFETCH(listeners[--found]->user);
}
