/* The model's pending events: cancelling, moving and visiting them. */
#include "model.h"

bool model_cancel(evq_bus *bus, evq_handle handle) {
    item *it = find(bus, handle);
    if (it) erase(WORLD(bus), it);
    WORLD(bus)->stats.cancelled += it != NULL;
    return it != NULL;
}

static size_t cancel_if(evq_bus *bus, evq_type type, const evq_target *target, const evq_target *sender) {
    size_t count = 0;
    FOR_EACH_ITEM(WORLD(bus)) {
        const evq_event *event = &it->pending.event;
        if ((target && event->target != *target) || (sender && event->sender != *sender)) continue;
        if (derives(event->type, type)) count += model_cancel(bus, event->handle);
    }
    return count;
}

size_t model_cancel_type(evq_bus *bus, evq_type type) {
    return cancel_if(bus, type, NULL, NULL);
}

size_t model_cancel_type_target(evq_bus *bus, evq_type type, evq_target target) {
    return cancel_if(bus, type, &target, NULL);
}

size_t model_cancel_target(evq_bus *bus, evq_target target) {
    return cancel_if(bus, EVQ_NO_TYPE, &target, NULL);
}

size_t model_cancel_sender(evq_bus *bus, evq_target sender) {
    return cancel_if(bus, EVQ_NO_TYPE, NULL, &sender);
}

size_t model_cancel_all(evq_bus *bus) {
    return cancel_if(bus, EVQ_NO_TYPE, NULL, NULL);
}

evq_status model_reschedule(evq_bus *bus, evq_handle handle, evq_when when) {
    item *it = find(bus, handle);
    if (when.flags & (EVQ_WHEN_UNIQUE | EVQ_WHEN_REPLACING)) return EVQ_ERROR_ARGUMENT;
    if (!it) return EVQ_STALE;
    if (!is_valid(when)) return EVQ_ERROR_TIME;
    erase(WORLD(bus), it);
    schedule(WORLD(bus), it, when);
    return EVQ_OK;
}

/* The time of a paused or next-frame event is what it has left. */
evq_time model_time_left(evq_bus *bus, evq_handle handle) {
    const item *it = find(bus, handle);
    if (!it) return -1;
    const evq_pending *p = &it->pending;
    return p->is_paused || p->is_next_frame ? p->event.time : p->event.time - model_now(bus, p->event.phase);
}

evq_status model_pause(evq_bus *bus, evq_handle handle) {
    item *it = find(bus, handle);
    if (!it || it->pending.is_paused) return it ? EVQ_OK : EVQ_STALE;
    const evq_time left = model_time_left(bus, handle);
    erase(WORLD(bus), it);
    it->pending.event.time = left;
    it->pending.is_paused = true;
    it->order = WORLD(bus)->next_order++;
    insert(WORLD(bus), it);
    return EVQ_OK;
}

evq_status model_resume(evq_bus *bus, evq_handle handle) {
    const item *it = find(bus, handle);
    if (!it || !it->pending.is_paused) return it ? EVQ_OK : EVQ_STALE;
    evq_when when = it->pending.is_next_frame ? evq_next_frame() : evq_after(it->pending.event.time);
    if (it->pending.period) when = evq_with_period(when, it->pending.period);
    return model_reschedule(bus, handle, it->pending.is_skipping ? evq_with_skipping(when) : when);
}

size_t model_pending_count(const evq_bus *bus) {
    return ((const world *)(const void *)bus)->count;
}

bool model_is_pending(evq_bus *bus, evq_handle handle) {
    return find(bus, handle) != NULL;
}

bool model_get_pending(evq_bus *bus, evq_handle handle, evq_pending *pending) {
    const item *it = find(bus, handle);
    if (!it) return false;
    *pending = it->pending;
    pending->time_left = model_time_left(bus, handle);
    pending->event.time = model_now(bus, pending->event.phase) + pending->time_left;
    return true;
}

/* ---- Visits ---- */

static int compare_views(const void *first, const void *second) {
    item a = *(const item *)first;
    item b = *(const item *)second;
    a.pending.is_next_frame = b.pending.is_next_frame = false;
    return precedes(&a, &b) ? -1 : precedes(&b, &a);
}

/* `target` is NULL for every event. */
static void visit(evq_bus *bus, const evq_target *target, evq_visitor visitor, void *user) {
    world *w = WORLD(bus);
    size_t count = 0;
    item *views = resize(NULL, (w->count + 1) * sizeof *views);
    FOR_EACH_ITEM(w) {
        if (target && it->pending.event.target != *target) continue;
        views[count] = *it;
        model_get_pending(bus, it->pending.event.handle, &views[count++].pending);
    }
    qsort(views, count, sizeof *views, compare_views);
    w->visitors++;
    for (size_t i = 0; i < count; i++) {
        const item *it = find(bus, views[i].pending.event.handle);
        if (it && it->order == views[i].order && !visitor(&views[i].pending, user)) break;
    }
    w->visitors--;
    free(views);
}

void model_visit_pending(evq_bus *bus, evq_visitor visitor, void *user) {
    visit(bus, NULL, visitor, user);
}

void model_visit_target(evq_bus *bus, evq_target target, evq_visitor visitor, void *user) {
    visit(bus, &target, visitor, user);
}

static bool pause_one(const evq_pending *pending, void *count) {
    *(size_t *)count += !pending->is_paused;
    return model_pause(pending->event.bus, pending->event.handle) == EVQ_OK;
}

static bool resume_one(const evq_pending *pending, void *count) {
    *(size_t *)count += pending->is_paused;
    return model_resume(pending->event.bus, pending->event.handle) == EVQ_OK;
}

size_t model_pause_target(evq_bus *bus, evq_target target) {
    size_t count = 0;
    visit(bus, &target, pause_one, &count);
    return count;
}

size_t model_resume_target(evq_bus *bus, evq_target target) {
    size_t count = 0;
    visit(bus, &target, resume_one, &count);
    return count;
}

evq_stats model_get_stats(const evq_bus *bus) {
    const world *w = (const world *)(const void *)bus;
    evq_stats stats = w->stats;
    stats.listeners = w->listener_count;
    return stats;
}
