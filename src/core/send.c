/* Sending, asking and forwarding: deliveries that happen inside the call.
 *
 * They nest, so what is on the stack while handlers run is kept small: the event, and little else. */
#include "core/deliver.h"
#include "core/runaway.h"

EVQ_NOINLINE static void observe_send(evq_bus *bus, const evq_event *event) {
    evqi_runaway_note(bus, event->type);
    evqi_observe_call(bus, &(evqi_call){.kind = EVQI_CALL_SEND, .event = event});
}

EVQ_NOINLINE static evq_flow refuse_nesting(evq_bus *bus, evq_type type, const char *verb) {
    evqi_fail(bus, EVQ_ERROR_NESTING,
              "cannot %s %s: %lu deliveries are under way already, which is the nesting limit", verb,
              evqi_info_of(bus, type)->name, (unsigned long)bus->depth);
    return EVQ_FAILED;
}

EVQ_ALWAYS_INLINE evq_flow deliver_now(evq_bus *bus, const evqi_type *type, const evq_event *event,
                                       const char *verb) {
    if (EVQ_UNLIKELY(bus->depth >= bus->nesting_limit)) return refuse_nesting(bus, type->number, verb);
    if (evqi_is_observed(bus)) observe_send(bus, event);
    bus->sent++;
    return (evq_flow)evqi_deliver(bus, type, event, bus->depth, false);
}

EVQ_NOINLINE static evq_flow deliver_as_it_is(evq_bus *bus, const evq_event *event, const char *verb) {
    return deliver_now(bus, &bus->types.slots[event->type], event, verb);
}

/* For arguments that no delivery under way has, so that if they are a query's, this is a new ask. */
static evq_flow deliver_anew(evq_bus *bus, const evq_event *event, const char *verb) {
    const uint64_t outer = bus->ask;
    if (evqi_info_of(bus, event->type)->is_query) bus->ask = ++bus->asks;
    const evq_flow flow = deliver_as_it_is(bus, event, verb);
    bus->ask = outer;
    return flow;
}

EVQ_NOINLINE static evq_flow deliver_copy(evq_bus *bus, evq_event *event, const char *verb) {
    enum { NEARBY_SIZE = 256 };
    const evqi_type *type = &bus->types.slots[event->type];
    const evq_type_info *info = evqi_info_of(bus, event->type);
    size_t size;
    if (!evqi_check_size(bus, type, event->args, verb, &size)) return EVQ_FAILED;
    char nearby[NEARBY_SIZE + EVQI_GRAIN];
    size += type->alignment_mask;
    char *room = size <= sizeof nearby ? nearby : evqi_heap_allocate(&bus->heap, size, EVQI_FOR_BUS);
    if (!room) {
        evqi_fail_for_memory(bus, verb, info->name);
        return EVQ_FAILED;
    }
    const void *original = event->args;
    void *copy = evqi_align(room, (size_t)type->alignment_mask + 1);
    evqi_args_copy(&info->args, original, copy);
    event->args = copy;
    const evq_flow flow = deliver_anew(bus, event, verb);
    event->args = original;
    if (room != nearby) evqi_heap_release(&bus->heap, room);
    return flow;
}

/* Handlers never see a NULL string or misaligned arguments. A visitor's may belong to a pending event that a
 * handler then cancels. */
static bool can_deliver_as_it_is(const evq_bus *bus, const evq_event *event) {
    const evq_struct_info *info = &evqi_info_of(bus, event->type)->args;
    return !bus->visits && !((uintptr_t)event->args & (info->alignment - 1)) &&
           evqi_args_are_ready(info, event->args);
}

static evq_flow deliver_safely(evq_bus *bus, evq_event *event, const char *verb) {
    return can_deliver_as_it_is(bus, event) ? deliver_as_it_is(bus, event, verb)
                                            : deliver_copy(bus, event, verb);
}

/* Makes a query's arguments fit for handlers where they are, since a copy would lose the answer. */
EVQ_NOINLINE static bool mend_query(evq_bus *bus, const evq_event *event, const char *verb) {
    const evq_type_info *info = evqi_info_of(bus, event->type);
    evq_error error;
    if (evqi_args_mend(&info->args, (void *)event->args, &error) == EVQ_OK) return true;
    evqi_fail(bus, error.status, "cannot %s %s: %s", verb, info->name, error.message);
    return false;
}

EVQ_ALWAYS_INLINE evq_event sent_event(evq_bus *bus, const evqi_type *type, evq_target target,
                                       const void *args) {
    return (evq_event){.type = type->number,
                       .priority = type->priority,
                       .phase = type->phase,
                       .target = target,
                       .time = bus->phases[type->phase].clock,
                       .args = args,
                       .sender = EVQ_NO_SENDER,
                       .bus = bus,
                       .schema = type->schema};
}

static evq_flow ask_query(evq_bus *bus, const evqi_type *type, evq_target target, void *args) {
    const evq_event event = sent_event(bus, type, target, args);
    if (type->has_indirect && !mend_query(bus, &event, "ask")) return EVQ_FAILED;
    return deliver_anew(bus, &event, "ask");
}

/* ---- For generated code, which vouches for the arguments ---- */

EVQ_ALWAYS_INLINE const evqi_type *check_key(evq_bus *bus, uint64_t key, const char *name,
                                             const char *function) {
    if (!evqi_check_bus(bus, function)) return NULL;
    const evqi_type *type = evqi_types_find(&bus->types, key);
    if (EVQ_UNLIKELY(!type)) evqi_refuse_key(bus, name);
    return type;
}

EVQ_NOINLINE evq_flow evq_glue_send(evq_bus *bus, uint64_t key, const char *name, evq_target target,
                                    const void *args) {
    const evqi_type *type = check_key(bus, key, name, "evq_send");
    if (!type || !evqi_check_concrete(bus, type, "send")) return EVQ_FAILED;
    evq_event event = sent_event(bus, type, target, args);
    /* Flat arguments are the wrapper's own copy. */
    return type->has_indirect ? deliver_safely(bus, &event, "send") : deliver_now(bus, type, &event, "send");
}

evq_flow evq_glue_ask(evq_bus *bus, uint64_t key, const char *name, evq_target target, void *args) {
    const evqi_type *type = check_key(bus, key, name, "evq_ask");
    return type && (args || evqi_check_args(bus, type, args, "ask"))
               ? evq_ask(bus, type->number, target, args)
               : EVQ_FAILED;
}

/* ---- For any type ---- */

static const evqi_type *check_call(evq_bus *bus, evq_type number, const void **args, const char *function,
                                   const char *verb) {
    const evqi_type *type = evqi_check_bus(bus, function) ? evqi_check_type(bus, number, verb) : NULL;
    *args = type ? evqi_check_args(bus, type, *args, verb) : NULL;
    return *args ? type : NULL;
}

evq_flow evq_send(evq_bus *bus, evq_type type, evq_target target, const void *args) {
    const evqi_type *slot = check_call(bus, type, &args, __func__, "send");
    if (!slot) return EVQ_FAILED;
    evq_event event = sent_event(bus, slot, target, args);
    /* A query's handlers write, and these arguments are const. */
    return evqi_info_of(bus, type)->is_query ? deliver_copy(bus, &event, "send")
                                             : deliver_safely(bus, &event, "send");
}

evq_flow evq_ask(evq_bus *bus, evq_type type, evq_target target, void *args) {
    const void *checked = args;
    const evqi_type *slot = check_call(bus, type, &checked, __func__, "ask");
    if (!slot) return EVQ_FAILED;
    const evq_type_info *info = evqi_info_of(bus, type);
    if (info->is_query) return args ? ask_query(bus, slot, target, args) : evq_send(bus, type, target, NULL);
    evqi_fail(bus, EVQ_ERROR_ARGUMENT, "cannot ask %s: it is an event, not a query", info->name);
    return EVQ_FAILED;
}

evq_flow evq_forward(evq_bus *bus, const evq_event *event, evq_target target) {
    if (!evqi_check_bus(bus, __func__)) return EVQ_FAILED;
    if (!event) {
        evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_forward: the event is NULL");
        return EVQ_FAILED;
    }
    evq_event forwarded = *event;
    const evqi_type *type = evqi_check_event_type(bus, event, &forwarded.phase, "forward");
    if (!type || !evqi_check_phase(bus, forwarded.phase, __func__)) return EVQ_FAILED;
    forwarded.args = evqi_check_args(bus, type, event->args, "forward");
    if (!forwarded.args) return EVQ_FAILED;
    if (event->bus != bus) {
        /* Its time and its handle mean nothing here. */
        forwarded.time = bus->phases[forwarded.phase].clock;
        forwarded.handle = (evq_handle){0};
    }
    forwarded.type = type->number;
    forwarded.schema = type->schema;
    forwarded.target = target;
    forwarded.bus = bus;
    forwarded.hops++;
    if (evqi_info_of(bus, type->number)->is_query) {
        /* Only what a handler was given is known to be writable. */
        if (!event->bus || !event->args) return deliver_copy(bus, &forwarded, "forward");
        return mend_query(bus, &forwarded, "forward") ? deliver_as_it_is(bus, &forwarded, "forward")
                                                      : EVQ_FAILED;
    }
    /* What evq_get_pending gave could be cancelled by a handler. */
    const evqi_record *record =
        forwarded.handle.id ? evqi_index_find(&bus->queue.index, forwarded.handle.id) : NULL;
    const bool is_at_risk =
        record && record != bus->queue.current && evqi_record_args(record) == forwarded.args;
    return is_at_risk ? deliver_copy(bus, &forwarded, "forward") : deliver_safely(bus, &forwarded, "forward");
}
