/* The public side of listening: checks and reports around listeners.c. */
#include "core/bus.h"

static uint64_t deliveries_begun(const evq_bus *bus) {
    return bus->delivered + bus->sent;
}

EVQ_NOINLINE static evq_listener refuse_listener(evq_bus *bus, evq_type type, evq_glue_function handler) {
    const char *name = type == EVQI_ANY_TYPE ? "any event" : evqi_info_of(bus, type)->name;
    if (!handler) {
        evqi_fail(bus, EVQ_ERROR_ARGUMENT, "cannot listen to %s: the handler is NULL", name);
    } else if (bus->listeners.next_id) {
        evqi_fail_for_memory(bus, "listen to", name);
    } else {
        evqi_fail(bus, EVQ_ERROR_MEMORY,
                  "cannot listen to %s: the bus has given out all of its 2^%d listeners' ids", name,
                  64 - EVQI_AGE_SHIFT);
    }
    return (evq_listener){0};
}

static inline evq_listener add_listener(evq_bus *bus, evq_type type, evq_target target, evq_glue_thunk thunk,
                                        evq_glue_function handler, void *user) {
    if (!handler) return refuse_listener(bus, type, handler);
    if (bus->deliveries_before != deliveries_begun(bus)) {
        bus->deliveries_before = deliveries_begun(bus);
        bus->first_unheard_id = bus->listeners.next_id;
    }
    evqi_listener model = {.thunk = thunk, .handler = handler, .user = user, .type = type & EVQI_ANY_TYPE};
    const evq_listener listener = {evqi_listeners_add(&bus->listeners, target, &model)};
    return listener.id ? listener : refuse_listener(bus, type, handler);
}

static evq_flow call_untyped(const evq_event *event, evq_glue_function handler, void *user) {
    return ((evq_handler)handler)(event, user);
}

evq_listener evq_glue_on(evq_bus *bus, uint64_t key, const char *name, evq_target target,
                         evq_glue_thunk thunk, evq_glue_function handler, void *user) {
    if (!evqi_check_bus(bus, "evq_on")) return (evq_listener){0};
    const evqi_type *type = evqi_types_find(&bus->types, key);
    if (type) return add_listener(bus, type->number, target, thunk, handler, user);
    evqi_refuse_key(bus, name);
    return (evq_listener){0};
}

evq_listener evq_on(evq_bus *bus, evq_type type, evq_target target, evq_handler handler, void *user) {
    if (!evqi_check_bus(bus, __func__) || !evqi_check_type(bus, type, __func__)) return (evq_listener){0};
    return add_listener(bus, type, target, call_untyped, (evq_glue_function)handler, user);
}

evq_listener evq_on_any(evq_bus *bus, evq_target target, evq_handler handler, void *user) {
    if (!evqi_check_bus(bus, __func__)) return (evq_listener){0};
    return add_listener(bus, EVQI_ANY_TYPE, target, call_untyped, (evq_glue_function)handler, user);
}

static evq_status find_listener(evq_bus *bus, evq_listener listener, const char *function,
                                evqi_found *found) {
    if (!evqi_check_bus(bus, function)) return EVQ_ERROR_ARGUMENT;
    *found = evqi_listeners_find(&bus->listeners, listener.id);
    return found->listener ? EVQ_OK : EVQ_STALE;
}

bool evq_unlisten(evq_bus *bus, evq_listener listener) {
    evqi_found found;
    if (find_listener(bus, listener, __func__, &found) != EVQ_OK) return false;
    evqi_listeners_remove(&bus->listeners, found);
    evqi_settle(bus);
    return true;
}

bool evq_is_listening(evq_bus *bus, evq_listener listener) {
    evqi_found found;
    return find_listener(bus, listener, __func__, &found) == EVQ_OK;
}

evq_status evq_set_listener_order(evq_bus *bus, evq_listener listener, int32_t order) {
    evqi_found found;
    const evq_status status = find_listener(bus, listener, __func__, &found);
    if (status != EVQ_OK) return status;
    /* Moving a listener that a walk can reach could have it called twice, or not at all. */
    if (!bus->depth ||
        (bus->deliveries_before == deliveries_begun(bus) && listener.id >= bus->first_unheard_id)) {
        evqi_listeners_set_order(&bus->listeners, found, order, evqi_is_delivering(bus));
        return EVQ_OK;
    }
    return evqi_listeners_defer_order(&bus->listeners, found, order)
               ? EVQ_OK
               : evqi_fail_for_memory(bus, "reorder", "a listener");
}

evq_status evq_set_listener_owner(evq_bus *bus, evq_listener listener, evq_target owner) {
    evqi_found found;
    const evq_status status = find_listener(bus, listener, __func__, &found);
    if (status != EVQ_OK || evqi_listeners_set_owner(&bus->listeners, found, owner)) return status;
    return evqi_fail_for_memory(bus, "set", "a listener's owner");
}

evq_status evq_set_listener_release(evq_bus *bus, evq_listener listener, void (*release)(void *user)) {
    evqi_found found;
    const evq_status status = find_listener(bus, listener, __func__, &found);
    if (status != EVQ_OK || evqi_listeners_set_release(&bus->listeners, found, release)) return status;
    return evqi_fail_for_memory(bus, "set", "a listener's release function");
}

evq_status evq_set_listener_once(evq_bus *bus, evq_listener listener) {
    evqi_found found;
    const evq_status status = find_listener(bus, listener, __func__, &found);
    if (status == EVQ_OK) found.listener->flags |= EVQI_IS_ONCE;
    return status;
}

void *evq_glue_allocate(evq_bus *bus, size_t size) {
    if (!evqi_check_bus(bus, "evq_on")) return NULL;
    void *memory = evqi_heap_allocate(&bus->heap, size, EVQI_FOR_BUS);
    if (!memory) evqi_fail_for_memory(bus, "keep", "a listener's captures");
    return memory;
}

void evq_glue_release(evq_bus *bus, void *memory, size_t size) {
    (void)size;
    evqi_heap_release(&bus->heap, memory);
}
