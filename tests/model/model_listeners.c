/* The model's listeners, and delivering to them. */
#include "model.h"

static bool runs_before(const listener *a, const listener *b) {
    return a->order != b->order ? a->order < b->order : a->id < b->id;
}

static void sort_listeners(world *w) {
    for (listener *next = w->listeners; next < w->listeners + w->listener_count; next++) {
        for (listener *l = next; l > w->listeners && runs_before(l, l - 1); l--) {
            const listener kept = l[-1];
            l[-1] = *l;
            *l = kept;
        }
    }
}

static listener *find_listener(world *w, evq_listener id) {
    for (listener *l = w->listeners; l < w->listeners + w->listener_count; l++) {
        if (l->id == id.id) return l;
    }
    return NULL;
}

static void remove_listener(world *w, listener *l) {
    if (l->release) {
        w->unreleased = resize(w->unreleased, (w->unreleased_count + 1) * sizeof *l);
        w->unreleased[w->unreleased_count++] = *l;
    }
    memmove(l, l + 1, (size_t)(w->listeners + --w->listener_count - l) * sizeof *l);
}

/* Does what has waited for the outermost delivery to end. */
static void settle(world *w) {
    if (w->depth) return;
    if (w->has_new_orders) {
        for (size_t i = 0; i < w->listener_count; i++) w->listeners[i].order = w->listeners[i].wanted_order;
        sort_listeners(w);
        w->has_new_orders = false;
    }
    while (w->unreleased_count) {
        const listener gone = w->unreleased[--w->unreleased_count];
        gone.release(gone.user);
    }
}

evq_listener model_on(evq_bus *bus, evq_type type, evq_target target, evq_handler handler, void *user) {
    world *w = WORLD(bus);
    if (w->listener_count == MOST_LISTENERS) abort();
    w->listeners[w->listener_count++] =
        (listener){++w->next_listener, w->deliveries, type, target, target, handler, user, NULL, 0, 0, false};
    sort_listeners(w);
    return (evq_listener){w->next_listener};
}

evq_listener model_on_any(evq_bus *bus, evq_target target, evq_handler handler, void *user) {
    return model_on(bus, EVQ_NO_TYPE, target, handler, user);
}

bool model_unlisten(evq_bus *bus, evq_listener id) {
    listener *l = find_listener(WORLD(bus), id);
    if (!l) return false;
    remove_listener(WORLD(bus), l);
    settle(WORLD(bus));
    return true;
}

bool model_is_listening(evq_bus *bus, evq_listener id) {
    return find_listener(WORLD(bus), id) != NULL;
}

evq_status model_set_listener_order(evq_bus *bus, evq_listener id, int32_t order) {
    world *w = WORLD(bus);
    listener *l = find_listener(w, id);
    if (!l) return EVQ_STALE;
    l->wanted_order = order;
    if (w->depth && l->deaf_through != w->deliveries) {
        w->has_new_orders = true;
    } else {
        l->order = order;
        sort_listeners(w);
    }
    return EVQ_OK;
}

evq_status model_set_listener_owner(evq_bus *bus, evq_listener id, evq_target owner) {
    listener *l = find_listener(WORLD(bus), id);
    if (l) l->owner = owner;
    return l ? EVQ_OK : EVQ_STALE;
}

evq_status model_set_listener_once(evq_bus *bus, evq_listener id) {
    listener *l = find_listener(WORLD(bus), id);
    if (l) l->is_once = true;
    return l ? EVQ_OK : EVQ_STALE;
}

evq_status model_set_listener_release(evq_bus *bus, evq_listener id, void (*release)(void *user)) {
    listener *l = find_listener(WORLD(bus), id);
    if (l) l->release = release;
    return l ? EVQ_OK : EVQ_STALE;
}

void model_forget(evq_bus *bus, evq_target target) {
    world *w = WORLD(bus);
    if (target == EVQ_ALL) return;
    model_cancel_target(bus, target);
    for (size_t i = w->listener_count; i-- > 0;) {
        listener *l = &w->listeners[i];
        if (l->target == target || l->owner == target) remove_listener(w, l);
    }
    settle(w);
}

void remove_listeners(world *w, uint32_t module) {
    for (size_t i = w->listener_count; i-- > 0;) {
        listener *l = &w->listeners[i];
        if (module == MODULES || (l->type != EVQ_NO_TYPE && kinds[l->type].module == module))
            remove_listener(w, l);
    }
    settle(w);
}

/* ---- Delivering ---- */

bool derives(evq_type type, evq_type ancestor) {
    while (type != ancestor && type != EVQ_NO_TYPE) type = kinds[type].base;
    return type == ancestor;
}

evq_flow deliver(world *w, const evq_event *event, bool counts_unheard) {
    evq_listener hearers[MOST_LISTENERS];
    size_t count = 0;
    for (const listener *l = w->listeners; l < w->listeners + w->listener_count; l++) {
        if (l->target != event->target && l->target != EVQ_ALL && event->target != EVQ_ALL) continue;
        if (derives(event->type, l->type)) hearers[count++].id = l->id;
    }
    w->stats.unheard += counts_unheard && !count;
    w->deliveries++;
    w->depth++;
    evq_flow flow = EVQ_PASS;
    for (size_t i = 0; i < count && flow == EVQ_PASS; i++) {
        listener *l = find_listener(w, hearers[i]);
        if (!l) continue;
        const listener called = *l;
        if (called.is_once) remove_listener(w, l);
        flow = called.handler(event, called.user);
    }
    w->depth--;
    settle(w);
    return flow;
}

static evq_flow deliver_now(world *w, const evq_event *event) {
    if (w->depth >= w->config.nesting_limit) return EVQ_FAILED;
    w->stats.sent++;
    return deliver(w, event, true);
}

evq_flow model_send(evq_bus *bus, evq_type type, evq_target target, const void *args) {
    if (!has_type(WORLD(bus), type)) return EVQ_FAILED;
    sim_price_args copy;
    if (is_query(type)) args = memcpy(&copy, args, sizeof copy);
    const evq_event event = new_event(bus, type, target, args);
    return deliver_now(WORLD(bus), &event);
}

evq_flow model_ask(evq_bus *bus, evq_type type, evq_target target, void *args) {
    if (!has_type(WORLD(bus), type) || !is_query(type)) return EVQ_FAILED;
    const evq_event event = new_event(bus, type, target, args);
    return deliver_now(WORLD(bus), &event);
}

evq_flow model_forward(evq_bus *bus, const evq_event *event, evq_target target) {
    evq_event forwarded = *event;
    forwarded.target = target;
    forwarded.hops++;
    return deliver_now(WORLD(bus), &forwarded);
}
