/* Sending and forwarding: deliveries that happen inside the call. */
#include <string.h>

#include "base/args.h"
#include "core/deliver.h"
#include "core/post.h"
#include "core/runaway.h"

static inline evq_flow verdict(unsigned result) {
    if (EVQ_LIKELY(result <= EVQ_FAILED)) return (evq_flow)result;
    return result == EVQI_UNHEARD ? EVQ_PASS : EVQ_FAILED;
}

static evq_flow announce_and_deliver(evq_bus *bus, const evq_event *event) {
    evqi_runaway_note(bus, event->type);
    if (bus->observers) evqi_observe_call(bus, (evqi_call){.kind = EVQI_CALL_SEND, .event = event});
    bus->calls.sent++;
    return verdict(evqi_deliver(bus, event, false));
}

/* For arguments with a NULL string, which handlers never see, and for those from a visitor, which may belong
 * to a pending event that a handler then cancels. */
static evq_flow deliver_copy(evq_bus *bus, evq_event *event, const char *verb) {
    const evq_type_info *info = &bus->schema->types[event->type];
    size_t size;
    if (!evqi_measure_event(bus, event->type, event->args, verb, &size)) return EVQ_FAILED;
    evqi_max_align nearby[256 / sizeof(evqi_max_align)];
    void *copy = size <= sizeof nearby ? nearby : evqi_allocate(bus, size);
    if (!copy) {
        evqi_fail_for_memory(bus, verb, info->name);
        return EVQ_FAILED;
    }
    evqi_args_copy(&info->args, event->args, copy);
    evq_event mended = *event;
    mended.args = copy;
    const evq_flow flow = announce_and_deliver(bus, &mended);
    if (copy != nearby) evqi_release(bus, copy, size);
    return flow;
}

static evq_flow send_event(evq_bus *bus, evq_event *event, const char *verb) {
    const evq_type_info *info = &bus->schema->types[event->type];
    if (bus->calls.depth >= bus->nesting_limit) {
        evqi_fail(bus, EVQ_ERROR_NESTING,
                  "cannot %s %s: %lu deliveries are under way already, which is the nesting limit", verb,
                  info->name, (unsigned long)bus->calls.depth);
        return EVQ_FAILED;
    }
    if (bus->queue.pins || !evqi_args_are_ready(&info->args, event->args))
        return deliver_copy(bus, event, verb);
    return announce_and_deliver(bus, event);
}

static inline evq_event sent_event(evq_bus *bus, evq_type type, evq_target target, const void *args) {
    const evq_glue_route *route = &bus->queue.head.routes[type];
    evq_event event = bus->calls.events[0];
    memcpy(&event, route, offsetof(evq_event, handle));
    event.time = route->phase->clock;
    event.target = target;
    event.args = args;
    return event;
}

EVQ_NOINLINE static evq_flow send_checked(evq_bus *bus, const evq_schema *schema, evq_type type,
                                          evq_target target, const void *args) {
    if (!evqi_check_bus(bus, "evq_send") || !evqi_check_schema(bus, schema, type)) return EVQ_FAILED;
    args = evqi_check_event(bus, type, args, "send");
    if (!args) return EVQ_FAILED;
    evq_event event = sent_event(bus, type, target, args);
    return send_event(bus, &event, "send");
}

/* Generated code vouches for the type and the arguments. */
evq_flow evq_glue_send(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                       const void *args) {
    if (EVQ_UNLIKELY(!bus || bus->head.shortcut_schema != schema || bus->backlog.count ||
                     !bus->queue.head.routes[type].can_send_as_is ||
                     bus->calls.depth >= bus->nesting_limit)) {
        return send_checked(bus, schema, type, target, args);
    }
    const evq_event event = sent_event(bus, type, target, args);
    bus->calls.sent++;
    bus->calls.depth++;
    const unsigned result = evqi_call_listeners(bus, &event, type);
    evqi_end_delivery(bus);
    return verdict(result);
}

evq_flow evq_send(evq_bus *bus, evq_type type, evq_target target, const void *args) {
    return send_checked(bus, evq_get_schema(bus), type, target, args);
}

evq_flow evq_forward(evq_bus *bus, const evq_event *event, evq_target target) {
    if (!evqi_check_bus(bus, __func__)) return EVQ_FAILED;
    if (!event) {
        evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_forward: the event is NULL");
        return EVQ_FAILED;
    }
    if (!evqi_check_schema(bus, event->schema, event->type) || !evqi_check_phase(bus, event->phase, __func__))
        return EVQ_FAILED;
    evq_event forwarded = *event;
    forwarded.args = evqi_check_event(bus, event->type, event->args, "forward");
    if (!forwarded.args) return EVQ_FAILED;
    if (event->bus != bus) {
        /* Its time and its handle mean nothing here. */
        forwarded.time = bus->queue.phases[event->phase].clock;
        forwarded.handle = (evq_handle){0};
    }
    forwarded.target = target;
    forwarded.bus = bus;
    forwarded.hops++;
    return send_event(bus, &forwarded, "forward");
}
