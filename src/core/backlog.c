#include "core/bus.h"

enum {
    LARGE_BUS = 1024, /* events and listeners; a smaller bus stays in the cache */
    /* A forget may hold on to any amount of memory. The bus grows by no more than this while one waits. */
    SPARE_PAGES = 2,
    SPARE_LISTENERS = 64
};

static inline bool may_wait(const evq_bus *bus) {
    return bus->head.shortcut_schema && !bus->is_dispatching && !bus->calls.depth && !bus->queue.pins &&
           evqi_queue_pending(&bus->queue) + bus->listeners.count >= LARGE_BUS;
}

/* ---- Cancels ---- */

/* `back` is 1 for the latest. */
static inline uint64_t *cancel_at(evqi_backlog *backlog, uint32_t back) {
    return &backlog->handles[(backlog->next - back) % EVQI_BACKLOG_CANCELS];
}

static inline void finish_cancel(evq_bus *bus) {
    evqi_queue_remove_handle(&bus->queue, *cancel_at(&bus->backlog, bus->backlog.count--));
    bus->cancelled++;
}

/* The stages are a handle's chain, that chain's first record, and its second. */
EVQ_ALWAYS_INLINE void fetch_for_cancels(evqi_backlog *backlog, const evqi_queue *queue) {
    enum { SECOND_STAGE = 6, THIRD_STAGE = 12 };
    EVQ_PREFETCH(evqi_handle_chain(&queue->index, *cancel_at(backlog, 1)));
    if (backlog->count < SECOND_STAGE) return;
    evqi_record_fetch(&queue->pool, *evqi_handle_chain(&queue->index, *cancel_at(backlog, SECOND_STAGE)));
    if (backlog->count < THIRD_STAGE) return;
    const uint64_t handle = *cancel_at(backlog, THIRD_STAGE);
    const evqi_record *first = evqi_record_at(&queue->pool, *evqi_handle_chain(&queue->index, handle));
    if (first->handle != handle) evqi_record_fetch(&queue->pool, first->next_by_handle);
}

static bool begin_cancels(evq_bus *bus) {
    if (!may_wait(bus)) return false;
    evqi_catch_up(bus);
    bus->backlog.is_of_forgets = false;
    return bus->queue.index.marks.words || evqi_index_start_marks(&bus->queue.index, &bus->queue.pool);
}

bool evqi_backlog_cancel(evq_bus *bus, uint64_t handle) {
    evqi_backlog *backlog = &bus->backlog;
    evqi_queue *queue = &bus->queue;
    const bool is_under_way = backlog->count && !backlog->is_of_forgets && queue->index.marks.words;
    if (EVQ_UNLIKELY(!is_under_way) && !begin_cancels(bus)) return false;
    if (!evqi_is_marked(&queue->index.marks, handle)) return false;
    evqi_unmark(&queue->index.marks, handle);
    queue->head.below_peak++;
    if (backlog->count == EVQI_BACKLOG_CANCELS) finish_cancel(bus);
    *cancel_at(backlog, 0) = handle;
    backlog->next++;
    backlog->count++;
    fetch_for_cancels(backlog, queue);
    return true;
}

/* ---- Forgets ---- */

static inline evqi_forget *forget_at(evqi_backlog *backlog, uint32_t back) {
    return &backlog->forgets[(backlog->next - back) % EVQI_BACKLOG_FORGETS];
}

/* Posts meanwhile have counted events that were as good as gone, so the peak is worked out here. */
static void finish_forget(evq_bus *bus) {
    evqi_backlog *backlog = &bus->backlog;
    const evqi_forget *forget = forget_at(backlog, backlog->count--);
    const size_t pending = forget->pending - backlog->removed;
    if (pending > backlog->peak_pending) backlog->peak_pending = pending;
    const size_t removed = evqi_queue_remove_target(&bus->queue, forget->target, forget->serial);
    backlog->removed += removed;
    bus->cancelled += removed;
    evqi_listeners_forget_target(&bus->listeners, forget->target, forget->age);
}

static inline void fetch_for_forgets(evq_bus *bus) {
    evqi_backlog *backlog = &bus->backlog;
    const evqi_queue *queue = &bus->queue;
    for (evqi_forget *forget = backlog->forgets; forget < backlog->forgets + EVQI_BACKLOG_FORGETS; forget++) {
        if (forget->record) {
            const evqi_record *record = evqi_record_at(&queue->pool, forget->record);
            EVQ_PREFETCH(evqi_handle_chain(&queue->index, record->handle));
            if ((forget->record = record->next_by_target)) evqi_record_fetch(&queue->pool, forget->record);
        }
        if (forget->listener && (forget->listener = forget->listener->next[EVQI_BY_TARGET]))
            evqi_listener_fetch(forget->listener);
    }
    if (!backlog->count) return;
    evqi_forget *latest = forget_at(backlog, 1);
    latest->record = *evqi_target_chain(&queue->index, latest->target);
    latest->listener = *evqi_roster_list(&bus->listeners.targets, latest->target);
    if (latest->record) evqi_record_fetch(&queue->pool, latest->record);
    if (latest->listener) evqi_listener_fetch(latest->listener);
}

static void stop_fetching(evqi_backlog *backlog) {
    for (uint32_t i = 0; i < EVQI_BACKLOG_FORGETS; i++) {
        backlog->forgets[i].record = 0;
        backlog->forgets[i].listener = NULL;
    }
}

bool evqi_backlog_forget(evq_bus *bus, evq_target target) {
    evqi_backlog *backlog = &bus->backlog;
    evqi_queue *queue = &bus->queue;
    /* What it owns may be on EVQ_ALL, where a roll call would find it. */
    if (!may_wait(bus) || evqi_listeners_has_owner(&bus->listeners, target)) return false;
    if (!backlog->is_of_forgets || !backlog->count) {
        evqi_catch_up(bus);
        backlog->is_of_forgets = true;
        backlog->peak_pending = queue->head.peak_pending;
        backlog->first_held = queue->pool.held;
        stop_fetching(backlog);
    }
    if (queue->index.handles.count < evqi_queue_pending(queue)) evqi_queue_index_lanes(queue);
    EVQ_PREFETCH(evqi_target_chain(&queue->index, target));
    EVQ_PREFETCH(evqi_roster_list(&bus->listeners.targets, target));
    fetch_for_forgets(bus);
    if (backlog->count == EVQI_BACKLOG_FORGETS) finish_forget(bus);
    const size_t pending = evqi_queue_pending(queue) + backlog->removed;
    *forget_at(backlog, 0) = (evqi_forget){target, queue->head.serial, bus->calls.age, pending, 0, NULL};
    backlog->next++;
    backlog->count++;
    return true;
}

/* ---- Both ---- */

void evqi_backlog_clear(evq_bus *bus) {
    evqi_backlog *backlog = &bus->backlog;
    if (backlog->is_of_forgets) {
        /* A lane that was compacted meanwhile has left the index. */
        evqi_queue_index_lanes(&bus->queue);
        while (backlog->count) finish_forget(bus);
        evqi_queue_set_peak(&bus->queue, backlog->peak_pending);
    } else {
        while (backlog->count) finish_cancel(bus);
    }
}

void evqi_backlog_before_post(evq_bus *bus, size_t size) {
    evqi_backlog *backlog = &bus->backlog;
    const evqi_pool *pool = &bus->queue.pool;
    if (!backlog->count || !backlog->is_of_forgets) return;
    if (pool->held + size < backlog->first_held + (size_t)SPARE_PAGES * pool->page_size) {
        stop_fetching(backlog);
    } else {
        evqi_backlog_clear(bus);
    }
}

void evqi_backlog_before_listen(evq_bus *bus) {
    evqi_backlog *backlog = &bus->backlog;
    if (!backlog->count || !backlog->is_of_forgets) return;
    if (bus->calls.age - forget_at(backlog, backlog->count)->age >= SPARE_LISTENERS) evqi_backlog_clear(bus);
}
