#include "trace/tracer.h"

enum { DEFAULT_DEPTH = 16, DEFAULT_HISTORY = 4096, SHARE_OF_CAP = 8 };

/* ---- Keeping chains short ---- */

static bool are_alike(const evqi_node *a, const evqi_node *b) {
    return a->cause.type == b->cause.type && a->cause.type_name == b->cause.type_name &&
           a->cause.target == b->cause.target && a->cause.file == b->cause.file &&
           a->cause.line == b->cause.line && a->cause.origin == b->cause.origin;
}

/* Gives `node` copies of its nearest causes and then the first of all. Other events may share the originals,
 * and still need what lies beyond them. */
static void cut_chain(evqi_tracer *tracer, evqi_node *node) {
    evqi_nodes *nodes = &tracer->nodes;
    evqi_node *old_parent = node->parent;
    evqi_node *first = old_parent;
    while (first->parent) first = first->parent;
    evqi_node *last = node;
    uint32_t copies = 0;
    for (evqi_node *source = old_parent; source != first && copies < tracer->depth; source = source->parent) {
        evqi_node *copy = evqi_node_make(nodes, &source->cause, NULL);
        if (!copy) break;
        copy->generation = source->generation;
        last = last->parent = copy;
        copies++;
    }
    first->references++;
    last->parent = first;
    for (evqi_node *at = node; at != first; at = at->parent) at->kept = 1 + copies--;
    evqi_node_release(nodes, old_parent);
}

/* For a node whose causes have all finished, so that copies of them cannot go out of date. Letting a chain
 * reach twice the depth makes the copying cost one node an event. */
static void shorten_chain(evqi_tracer *tracer, evqi_node *node) {
    evqi_node *parent = node->parent;
    if (!parent) return;
    const evqi_node *earlier = parent->parent;
    if (earlier && earlier->parent && are_alike(parent, earlier) && are_alike(node, parent)) {
        evqi_node_set_parent(&tracer->nodes, parent, earlier->parent);
    }
    node->kept = parent->kept + 1;
    if (node->kept / 2 > tracer->depth) cut_chain(tracer, node);
}

/* ---- Following the bus ---- */

static evqi_node *make_effect(evqi_tracer *tracer, const evq_event *event, evq_origin origin, evq_site site) {
    evq_cause cause = evqi_cause_of(event, EVQ_FATE_PENDING);
    cause.origin = origin;
    cause.file = evqi_nodes_keep_name(&tracer->nodes, site.file);
    cause.line = cause.file ? site.line : 0;
    if (origin != EVQ_ORIGIN_POSTED) cause.handle = (evq_handle){0};
    return evqi_node_make(&tracer->nodes, &cause, evqi_tracer_current(tracer));
}

static void end_poll(evqi_tracer *tracer) {
    evqi_node_release(&tracer->nodes, tracer->polled);
    tracer->polled = NULL;
}

static void on_post(evqi_tracer *tracer, const evqi_call *call) {
    if (tracer->untraced) return; /* with a node it would seem to have had no cause */
    if (evqi_is_admitting(tracer->nodes.bus)) end_poll(tracer);
    evqi_node *node = make_effect(tracer, call->event, EVQ_ORIGIN_POSTED, call->site);
    if (node) evqi_nodes_list(&tracer->nodes, node);
}

static void on_call(evqi_observer *observer, const evqi_call *call) {
    evqi_tracer *tracer = (evqi_tracer *)observer;
    tracer->leaving.schema = NULL;
    switch (call->kind) {
    case EVQI_CALL_POST: on_post(tracer, call); break;
    case EVQI_CALL_SEND:
        tracer->is_sending = true;
        tracer->send_site = call->site;
        break;
    case EVQI_CALL_DISPATCH:
    case EVQI_CALL_RUN:
    case EVQI_CALL_POLL:
        end_poll(tracer);
        tracer->is_polling = call->kind == EVQI_CALL_POLL;
        break;
    case EVQI_CALL_DISPATCH_END: tracer->is_polling = false; break;
    case EVQI_CALL_REPLACE:
        end_poll(tracer);
        evqi_nodes_clear(&tracer->nodes);
        break;
    case EVQI_CALL_REMOVE_MODULE:
        tracer->leaving = call->module;
        evqi_node_leave_module(&tracer->nodes, tracer->polled, call->module);
        evqi_nodes_leave_module(&tracer->nodes, call->module);
        break;
    default: break;
    }
}

/* The listed node of a queued event, made now if its post was missed. */
static evqi_node *listed_node(evqi_tracer *tracer, const evq_event *event) {
    evqi_node *node = evqi_nodes_find(&tracer->nodes, event->handle);
    if (node) return node;
    const evq_cause cause = evqi_cause_of(event, EVQ_FATE_PENDING);
    node = evqi_node_make(&tracer->nodes, &cause, NULL);
    if (node) evqi_nodes_list(&tracer->nodes, node);
    return node;
}

static void on_cancelled(evqi_observer *observer, const evq_event *event) {
    evqi_tracer *tracer = (evqi_tracer *)observer;
    evqi_node *node = listed_node(tracer, event);
    if (!node) return;
    if (tracer->leaving.schema) evqi_node_leave_module(&tracer->nodes, node, tracer->leaving);
    node->cause.fate = EVQ_FATE_CANCELLED;
    node->cause.time = event->time;
    evqi_nodes_retire(&tracer->nodes, node);
}

/* A new reference to the node for one delivery from the queue. Each firing of a repeat has its own. */
static evqi_node *take_queued(evqi_tracer *tracer, const evq_event *event) {
    evqi_node *node = listed_node(tracer, event);
    if (!node) return NULL;
    shorten_chain(tracer, node);
    if (!evq_is_pending(event->bus, event->handle)) {
        node->references++;
        return node;
    }
    evqi_node *firing = evqi_node_make(&tracer->nodes, &node->cause, node->parent);
    if (firing) firing->generation = node->generation;
    return firing;
}

static void on_begin(evqi_observer *observer, const evq_event *event) {
    evqi_tracer *tracer = (evqi_tracer *)observer;
    evqi_node *node = NULL;
    if (!tracer->is_sending) {
        node = take_queued(tracer, event);
    } else if (!tracer->untraced) {
        node = make_effect(tracer, event, event->hops ? EVQ_ORIGIN_FORWARDED : EVQ_ORIGIN_SENT,
                           tracer->send_site);
    }
    tracer->is_sending = false;
    if (!node) {
        tracer->untraced++;
        return;
    }
    node->cause.fate = EVQ_FATE_RUNNING;
    node->cause.time = event->time;
    node->link = tracer->running;
    tracer->running = node;
}

static void on_end(evqi_observer *observer, const evq_event *event, evqi_outcome outcome) {
    evqi_tracer *tracer = (evqi_tracer *)observer;
    if (tracer->untraced) {
        tracer->untraced--;
        return;
    }
    evqi_node *node = tracer->running;
    if (!node) return; /* its handler started the trace */
    tracer->running = node->link;
    node->cause.fate = evqi_fate_of(outcome);
    if (evqi_nodes_find(&tracer->nodes, event->handle) == node) evqi_nodes_retire(&tracer->nodes, node);
    /* A release function may send during a poll, outside any delivery. */
    const bool is_queued =
        node->cause.origin != EVQ_ORIGIN_SENT && node->cause.origin != EVQ_ORIGIN_FORWARDED;
    if (tracer->is_polling && is_queued && outcome == EVQI_HANDLED) {
        tracer->polled = node;
    } else {
        evqi_node_release(&tracer->nodes, node);
    }
}

/* ---- Starting and stopping ---- */

static void destroy(evqi_observer *observer) {
    evqi_tracer *tracer = (evqi_tracer *)observer;
    evqi_nodes_destroy(&tracer->nodes);
    evqi_release(tracer->nodes.bus, tracer, sizeof *tracer);
}

evqi_tracer *evqi_tracer_of(evq_bus *bus) {
    return (evqi_tracer *)evqi_observer_find(bus, EVQI_TRACER);
}

evq_status evq_trace_start(evq_bus *bus, const evq_trace_options *options) {
    if (!evqi_check_bus(bus, __func__)) return EVQ_ERROR_ARGUMENT;
    if (evqi_tracer_of(bus)) return evqi_fail(bus, EVQ_ERROR_BUSY, "the bus is being traced already");
    evq_trace_options settings = options ? *options : (evq_trace_options){0};
    if (!settings.history) settings.history = DEFAULT_HISTORY;
    if (!settings.memory && evqi_memory_cap(bus) != SIZE_MAX)
        settings.memory = evqi_memory_cap(bus) / SHARE_OF_CAP;

    evqi_tracer *tracer = evqi_allocate(bus, sizeof *tracer);
    if (!tracer) return evqi_fail_for_memory(bus, "start", "a trace");
    *tracer = (evqi_tracer){
        .observer = {.call = on_call,
                     .cancelled = on_cancelled,
                     .begin = on_begin,
                     .end = on_end,
                     .destroy = destroy,
                     .kind = EVQI_TRACER},
        .depth = settings.depth ? settings.depth : DEFAULT_DEPTH,
        .why = evq_why,
    };
    if (!evqi_nodes_init(&tracer->nodes, bus, settings.memory, settings.history)) {
        destroy(&tracer->observer);
        return evqi_fail_for_memory(bus, "start", "a trace");
    }
    evqi_observer_attach(bus, &tracer->observer);
    return EVQ_OK;
}

evq_status evq_trace_stop(evq_bus *bus) {
    if (!evqi_check_bus(bus, __func__)) return EVQ_ERROR_ARGUMENT;
    evqi_observer_end(bus, evqi_observer_find(bus, EVQI_TRACER));
    return EVQ_OK;
}
