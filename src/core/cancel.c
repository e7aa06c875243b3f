#include "core/cancel.h"

EVQ_NOINLINE static void observe_cancelled(evq_bus *bus, const evqi_record *record) {
    const evqi_entry entry = evqi_queue_entry(&bus->queue, record);
    const evq_event event = evqi_event_of(bus, &entry);
    for (evqi_observer *observer = bus->observers; observer; observer = observer->next) {
        if (observer->cancelled) observer->cancelled(observer, &event);
    }
}

static inline void cancel_record(evqi_record *record, void *user) {
    evq_bus *bus = user;
    if (evqi_is_observed(bus)) observe_cancelled(bus, record);
    bus->cancelled++;
    evqi_queue_remove(&bus->queue, record);
}

EVQ_NOINLINE static void observe_cancel(evq_bus *bus, evq_handle handle) {
    evqi_observe_call(bus, &(evqi_call){.kind = EVQI_CALL_CANCEL, .handle = handle});
}

bool evq_cancel(evq_bus *bus, evq_handle handle) {
    evqi_record *record = evqi_check_bus(bus, __func__) ? evqi_queue_find(&bus->queue, handle.id) : NULL;
    if (!record) return false;
    if (evqi_is_observed(bus)) observe_cancel(bus, handle);
    cancel_record(record, bus);
    return true;
}

/* ---- In bulk ---- */

typedef struct sweep {
    evq_bus *bus;
    evqi_filter filter;
    evq_type first_type;
    uint32_t type_count;
    size_t wanted; /* at least as many as are left to cancel */
} sweep;

static void cancel_if_matching(evqi_record *record, void *user) {
    sweep *s = user;
    if (record->type - s->first_type >= s->type_count) return;
    if (s->filter.has_sender && evqi_record_sender(record) != s->filter.sender) return;
    if (s->filter.type != EVQ_NO_TYPE && !evqi_types_derives(&s->bus->types, record->type, s->filter.type))
        return;
    cancel_record(record, s->bus);
    s->wanted--;
}

/* Types count their events, so the search can end at the oldest that matches. */
static void sweep_all_targets(sweep *s) {
    evqi_queue *queue = &s->bus->queue;
    const evqi_types *types = &s->bus->types;
    evqi_queue_prepare_walk(queue);
    s->wanted = queue->pending;
    /* Counting is not worth more than the search that it may save. */
    if (s->type_count <= s->wanted) {
        s->wanted = 0;
        for (evq_type type = s->first_type; type < s->first_type + s->type_count; type++) {
            if (s->filter.type == EVQ_NO_TYPE || evqi_types_derives(types, type, s->filter.type))
                s->wanted += types->slots[type].indexed;
        }
    }
    evqi_index_visit_back(&queue->index, queue->serial, &s->wanted, cancel_if_matching, s);
}

/* Broadcasts are listed by type, and so are a busy target's events, once it has been searched for one. */
static void sweep_target(sweep *s) {
    evqi_index *index = &s->bus->queue.index;
    const evqi_types *types = &s->bus->types;
    const evq_type exact = s->type_count == 1 ? s->first_type : EVQ_NO_TYPE;
    evqi_queue_index_fresh(&s->bus->queue);
    if (s->filter.target != EVQ_ALL || s->filter.type == EVQ_NO_TYPE || exact != EVQ_NO_TYPE) {
        evqi_index_visit_target(index, types, s->filter.target, exact, cancel_if_matching, s);
        return;
    }
    for (evq_type each = evqi_index_listed(index, types, EVQI_WITH_BROADCASTS); each != EVQ_NO_TYPE;
         each = types->slots[each].next_listed[EVQI_WITH_BROADCASTS]) {
        if (evqi_types_derives(types, each, s->filter.type))
            evqi_index_visit_target(index, types, EVQ_ALL, each, cancel_if_matching, s);
    }
}

size_t evqi_cancel_matching(evq_bus *bus, evqi_filter filter) {
    if (evqi_is_observed(bus))
        evqi_observe_call(bus, &(evqi_call){.kind = EVQI_CALL_CANCEL_MATCHING, .filter = filter});
    const size_t before = bus->queue.pending;
    const bool is_exact = filter.type != EVQ_NO_TYPE && !bus->types.slots[filter.type].is_base;
    sweep s = {bus, filter, is_exact ? filter.type : 0, is_exact ? 1 : bus->types.count, before};
    (filter.has_target ? sweep_target : sweep_all_targets)(&s);
    return before - bus->queue.pending;
}

void evqi_cancel_types(evq_bus *bus, evq_type first, uint32_t count) {
    sweep_all_targets(&(sweep){bus, {.type = EVQ_NO_TYPE}, first, count, 0});
    evqi_index_prune(&bus->queue.index, &bus->types);
}

size_t evq_cancel_type(evq_bus *bus, evq_type type) {
    if (!evqi_check_bus(bus, __func__) || !evqi_check_type(bus, type, __func__)) return 0;
    return evqi_cancel_matching(bus, (evqi_filter){.type = type});
}

size_t evq_cancel_target(evq_bus *bus, evq_target target) {
    if (!evqi_check_bus(bus, __func__)) return 0;
    return evqi_cancel_matching(bus,
                                (evqi_filter){.type = EVQ_NO_TYPE, .has_target = true, .target = target});
}

size_t evq_cancel_type_target(evq_bus *bus, evq_type type, evq_target target) {
    if (!evqi_check_bus(bus, __func__) || !evqi_check_type(bus, type, __func__)) return 0;
    return evqi_cancel_matching(bus, (evqi_filter){.type = type, .has_target = true, .target = target});
}

size_t evq_cancel_sender(evq_bus *bus, evq_target sender) {
    if (!evqi_check_bus(bus, __func__)) return 0;
    if (sender == EVQ_NO_SENDER) {
        evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_cancel_sender refuses EVQ_NO_SENDER, which most events have");
        return 0;
    }
    return evqi_cancel_matching(bus,
                                (evqi_filter){.type = EVQ_NO_TYPE, .has_sender = true, .sender = sender});
}

size_t evq_cancel_all(evq_bus *bus) {
    return evqi_check_bus(bus, __func__) ? evqi_cancel_matching(bus, (evqi_filter){.type = EVQ_NO_TYPE}) : 0;
}

void evq_forget(evq_bus *bus, evq_target target) {
    if (!evqi_check_bus(bus, __func__)) return;
    if (target == EVQ_ALL) {
        evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_forget refuses EVQ_ALL; evq_cancel_all cancels every event");
        return;
    }
    if (evqi_is_observed(bus)) {
        const evqi_filter filter = {.type = EVQ_NO_TYPE, .has_target = true, .target = target};
        evqi_observe_call(bus, &(evqi_call){.kind = EVQI_CALL_FORGET, .filter = filter});
    }
    evqi_array_fetch(*evqi_table_chain(&bus->listeners.targets, target));
    evqi_queue_index_fresh(&bus->queue);
    evqi_index_visit_target(&bus->queue.index, &bus->types, target, EVQ_NO_TYPE, cancel_record, bus);
    evqi_listeners_forget(&bus->listeners, target);
    evqi_settle(bus);
}
