#include "core/cancel.h"

#include "core/post.h"

static void tell_observers(evq_bus *bus, evqi_ref ref) {
    const evqi_entry entry = evqi_queue_entry(&bus->queue, ref);
    const evq_event event = evqi_event_of(bus, &entry);
    for (evqi_observer *observer = bus->observers; observer; observer = observer->next) {
        if (observer->cancelled) observer->cancelled(observer, &event);
    }
}

static inline void cancel_record(evq_bus *bus, evqi_ref ref) {
    if (EVQ_UNLIKELY(bus->observers)) tell_observers(bus, ref);
    evqi_queue_remove(&bus->queue, ref);
    bus->cancelled++;
}

EVQ_NOINLINE static bool cancel_now(evq_bus *bus, evq_handle handle) {
    const evqi_ref ref = evqi_check_bus(bus, "evq_cancel") ? evqi_queue_find(&bus->queue, handle.id) : 0;
    if (!ref) return false;
    if (EVQ_UNLIKELY(bus->observers))
        evqi_observe_call(bus, (evqi_call){.kind = EVQI_CALL_CANCEL, .handle = handle});
    cancel_record(bus, ref);
    return true;
}

bool evq_cancel(evq_bus *bus, evq_handle handle) {
    return (bus && evqi_backlog_cancel(bus, handle.id)) || cancel_now(bus, handle);
}

static inline bool matches(const evq_bus *bus, const evqi_filter *filter, const evqi_record *record) {
    if (filter->has_target && record->target != filter->target) return false;
    if (filter->has_sender && evqi_record_extras(record).sender != filter->sender) return false;
    return filter->type == EVQ_NO_TYPE || evq_type_is(bus->schema, record->type, filter->type);
}

EVQ_ALWAYS_INLINE size_t cancel_each(evq_bus *bus, const evqi_filter *filter) {
    evqi_queue *queue = &bus->queue;
    const size_t before = evqi_queue_pending(queue);
    if (queue->index.handles.count < before) evqi_queue_index_lanes(queue);
    if (filter->has_target && filter->target != EVQ_ALL) {
        for (evqi_ref ref = *evqi_target_chain(&queue->index, filter->target), next; ref; ref = next) {
            const evqi_record *record = evqi_record_at(&queue->pool, ref);
            next = record->next_by_target;
            if (matches(bus, filter, record)) cancel_record(bus, ref);
        }
    } else {
        evqi_queue_shrink(queue);
        evqi_index_walk walk = {0};
        for (evqi_ref ref;
             evqi_queue_pending(queue) && (ref = evqi_index_next(&queue->index, &queue->pool, &walk));) {
            if (matches(bus, filter, evqi_record_at(&queue->pool, ref))) cancel_record(bus, ref);
        }
    }
    return before - evqi_queue_pending(queue);
}

size_t evqi_cancel_matching(evq_bus *bus, evqi_filter filter) {
    if (bus->observers)
        evqi_observe_call(bus, (evqi_call){.kind = EVQI_CALL_CANCEL_MATCHING, .filter = filter});
    return cancel_each(bus, &filter);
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
    if (bus && target != EVQ_ALL && evqi_backlog_forget(bus, target)) return;
    if (!evqi_check_bus(bus, __func__)) return;
    if (target == EVQ_ALL) {
        evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_forget refuses EVQ_ALL; evq_cancel_all cancels every event");
        return;
    }
    const evqi_filter filter = {.type = EVQ_NO_TYPE, .has_target = true, .target = target};
    if (bus->observers) evqi_observe_call(bus, (evqi_call){.kind = EVQI_CALL_FORGET, .filter = filter});
    cancel_each(bus, &filter);
    evqi_listeners_forget_target(&bus->listeners, target, bus->calls.age);
    evqi_listeners_forget_owner(&bus->listeners, target);
}
