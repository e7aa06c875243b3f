/* The public side of listening: checks and reports around listeners.c. */
#include "core/bus.h"

EVQ_NOINLINE static evq_listener add_or_report(evq_bus *bus, const evqi_hearing *hearing) {
    const char *name = hearing->type == EVQ_NO_TYPE ? "any event" : evq_type_name(bus->schema, hearing->type);
    if (!hearing->handler) {
        evqi_fail(bus, EVQ_ERROR_ARGUMENT, "cannot listen to %s: the handler is NULL", name);
        return (evq_listener){0};
    }
    evqi_release_spare_memory(bus);
    const evq_listener listener = evqi_listeners_add(&bus->listeners, hearing);
    if (!listener.id) evqi_fail_for_memory(bus, "listen to", name);
    return listener;
}

static inline evq_listener add_listener(evq_bus *bus, const evqi_hearing *hearing) {
    if (EVQ_UNLIKELY(!bus->listeners.free)) evqi_backlog_before_listen(bus);
    const evq_listener listener =
        hearing->handler ? evqi_listeners_add(&bus->listeners, hearing) : (evq_listener){0};
    return listener.id ? listener : add_or_report(bus, hearing);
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
    return add_listener(bus, &(evqi_hearing){type, target, thunk, streaker, handler, user});
}

evq_listener evq_on(evq_bus *bus, evq_type type, evq_target target, evq_handler handler, void *user) {
    return evq_glue_on(bus, evq_get_schema(bus), type, target, call_untyped, NULL, (evq_glue_function)handler,
                       user);
}

evq_listener evq_on_any(evq_bus *bus, evq_target target, evq_handler handler, void *user) {
    if (!evqi_check_bus(bus, __func__)) return (evq_listener){0};
    return add_listener(
        bus, &(evqi_hearing){EVQ_NO_TYPE, target, call_untyped, NULL, (evq_glue_function)handler, user});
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
