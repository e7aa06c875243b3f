/* The model's pending events: cancelling, moving, visiting and streaming them. */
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

static evq_when when_of(const evq_pending *p, evq_time time_left) {
    evq_when when = p->is_next_frame ? evq_next_frame() : evq_after(time_left);
    if (p->period) when = evq_with_period(when, p->period);
    return p->is_skipping ? evq_with_skipping(when) : when;
}

evq_status model_resume(evq_bus *bus, evq_handle handle) {
    const item *it = find(bus, handle);
    if (!it || !it->pending.is_paused) return it ? EVQ_OK : EVQ_STALE;
    return model_reschedule(bus, handle, when_of(&it->pending, it->pending.event.time));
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

/* ---- Streaming: a save is an array of items, each with its time left ---- */

static int compare_orders(const void *a, const void *b) {
    return ((const item *)a)->order < ((const item *)b)->order ? -1 : 1;
}

evq_status model_save_targets(evq_bus *bus, const evq_target *targets, size_t count, void *buffer,
                              size_t capacity, evq_save_info *info) {
    item *saved = buffer;
    *info = (evq_save_info){0};
    FOR_EACH_ITEM(WORLD(bus)) {
        size_t i = 0;
        while (i < count && targets[i] != it->pending.event.target) i++;
        if (i == count) continue;
        if (capacity) {
            saved[info->events] = *it;
            model_get_pending(bus, it->pending.event.handle, &saved[info->events].pending);
        }
        info->size = ++info->events * sizeof *saved;
    }
    if (capacity) qsort(saved, info->events, sizeof *saved, compare_orders);
    return EVQ_OK;
}

evq_status model_merge(evq_bus *bus, const void *data, size_t size, const evq_merge_options *options,
                       evq_save_info *info) {
    *info = (evq_save_info){0};
    for (const item *it = data; it < (const item *)data + size / sizeof *it; it++) {
        evq_pending p = it->pending;
        p.event.args = &it->id;
        if (!has_type(WORLD(bus), p.event.type) || !options->filter(&p, options->user)) {
            info->left_out++;
            continue;
        }
        if (p.event.target != EVQ_ALL) p.event.target = options->map(p.event.target, options->user);
        if (p.event.sender != EVQ_NO_SENDER) p.event.sender = options->map(p.event.sender, options->user);
        const evq_handle handle = model_repost(bus, &p.event, p.event.target, when_of(&p, p.time_left));
        if (p.is_paused) model_pause(bus, handle);
        options->on_merged(p.event.handle, handle, options->user);
        info->events++;
    }
    return EVQ_OK;
}

evq_stats model_get_stats(const evq_bus *bus) {
    const world *w = (const world *)(const void *)bus;
    evq_stats stats = w->stats;
    stats.listeners = w->listener_count;
    return stats;
}
