/* The public side of listening: checks and reports around listeners.c. */
#include "core/bus.h"

/* Makes sure that there is a free slot and a handler, or reports why not. */
EVQ_NOINLINE static bool prepare(evq_bus *bus, evq_type type, bool has_handler) {
    const char *name = type == EVQ_NO_TYPE ? "any event" : evq_type_name(bus->schema, type);
    if (!has_handler) {
        evqi_fail(bus, EVQ_ERROR_ARGUMENT, "cannot listen to %s: the handler is NULL", name);
        return false;
    }
    evqi_backlog_before_listen(bus);
    if (evqi_listeners_stock(&bus->listeners)) return true;
    evqi_release_spare_memory(bus);
    if (evqi_listeners_stock(&bus->listeners)) return true;
    evqi_fail_for_memory(bus, "listen to", name);
    return false;
}

EVQ_ALWAYS_INLINE evq_listener add_listener(evq_bus *bus, evq_type type, evq_target target,
                                            evq_glue_thunk thunk, evq_glue_streaker streaker,
                                            evq_glue_function handler, void *user) {
    if (EVQ_UNLIKELY(!handler || !bus->listeners.free) && !prepare(bus, type, handler != NULL))
        return (evq_listener){0};
    evqi_listener *listener = bus->listeners.free;
    listener->handler = handler;
    listener->user = user;
    listener->thunk = thunk;
    listener->streaker = streaker;
    return evqi_listeners_add(&bus->listeners, type, target);
}

static evq_flow call_untyped(const evq_event *event, evq_glue_function handler, void *user) {
    return ((evq_handler)handler)(event, user);
}

evq_listener evq_glue_on(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                         evq_glue_thunk thunk, evq_glue_streaker streaker, evq_glue_function handler,
                         void *user) {
    if (!evqi_is_bus(bus, "evq_on") || !evqi_check_schema(bus, schema, type) ||
        !evqi_check_type(bus, type, "evq_on")) {
        return (evq_listener){0};
    }
    return add_listener(bus, type, target, thunk, streaker, handler, user);
}

evq_listener evq_on(evq_bus *bus, evq_type type, evq_target target, evq_handler handler, void *user) {
    return evq_glue_on(bus, evq_get_schema(bus), type, target, call_untyped, NULL, (evq_glue_function)handler,
                       user);
}

evq_listener evq_on_any(evq_bus *bus, evq_target target, evq_handler handler, void *user) {
    if (!evqi_check_bus(bus, __func__)) return (evq_listener){0};
    return add_listener(bus, EVQ_NO_TYPE, target, call_untyped, NULL, (evq_glue_function)handler, user);
}

static evq_status find(evq_bus *bus, evq_listener id, const char *function, evqi_listener **listener) {
    if (!evqi_check_bus(bus, function)) return EVQ_ERROR_ARGUMENT;
    *listener = evqi_listeners_find(&bus->listeners, id);
    return *listener ? EVQ_OK : EVQ_STALE;
}

bool evq_unlisten(evq_bus *bus, evq_listener listener) {
    evqi_listener *found;
    if (find(bus, listener, __func__, &found) != EVQ_OK) return false;
    evqi_listeners_remove(&bus->listeners, found);
    return true;
}

bool evq_is_listening(evq_bus *bus, evq_listener listener) {
    evqi_listener *found;
    return find(bus, listener, __func__, &found) == EVQ_OK;
}

evq_status evq_set_listener_order(evq_bus *bus, evq_listener listener, int32_t order) {
    evqi_listener *found;
    const evq_status status = find(bus, listener, __func__, &found);
    if (status == EVQ_OK) evqi_listeners_set_order(&bus->listeners, found, order);
    return status;
}

evq_status evq_set_listener_owner(evq_bus *bus, evq_listener listener, evq_target owner) {
    evqi_listener *found;
    const evq_status status = find(bus, listener, __func__, &found);
    if (status == EVQ_OK) evqi_listeners_set_owner(&bus->listeners, found, owner);
    return status;
}

evq_status evq_set_listener_once(evq_bus *bus, evq_listener listener) {
    evqi_listener *found;
    const evq_status status = find(bus, listener, __func__, &found);
    if (status == EVQ_OK) evqi_listeners_set_once(&bus->listeners, found);
    return status;
}

void *evq_glue_allocate(evq_bus *bus, size_t size) {
    if (!evqi_is_bus(bus, "evq_on")) return NULL;
    void *memory = evqi_allocate(bus, size);
    if (!memory) evqi_fail_for_memory(bus, "keep", "a listener's captures");
    return memory;
}

void evq_glue_release(evq_bus *bus, void *memory, size_t size) {
    evqi_release(bus, memory, size);
}
