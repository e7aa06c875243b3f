/* What bus.h declares, but for errors.c's share. */
#include "core/bus.h"

void *evqi_allocate(evq_bus *bus, size_t size) {
    return evqi_memory_allocate(&bus->memory, size);
}

void evqi_release(evq_bus *bus, void *place, size_t size) {
    evqi_memory_release(&bus->memory, place, size);
}

/* ---- Pending events as values ---- */

bool evqi_find_entry(evq_bus *bus, evq_handle handle, evqi_entry *entry) {
    const evqi_record *record = evqi_queue_find(&bus->queue, handle.id);
    if (record) *entry = evqi_queue_entry(&bus->queue, record);
    return record != NULL;
}

evq_event evqi_event_of(evq_bus *bus, const evqi_entry *entry) {
    evq_time time = entry->time;
    if (entry->state != EVQI_TIMED) {
        const evq_time clock = bus->phases[entry->phase].clock;
        time = clock > INT64_MAX - time ? INT64_MAX : clock + time;
    }
    return (evq_event){
        .type = entry->type,
        .priority = entry->priority,
        .phase = entry->phase,
        .time = time,
        .target = entry->target,
        .args = entry->args,
        .sender = entry->sender,
        .handle = {entry->handle},
        .bus = bus,
        .schema = bus->types.slots[entry->type].schema,
    };
}

evq_pending evqi_pending_view(evq_bus *bus, const evqi_entry *entry) {
    return (evq_pending){
        .event = evqi_event_of(bus, entry),
        .time_left = evqi_entry_time_left(entry, bus->phases[entry->phase].clock),
        .period = entry->period,
        .is_skipping = entry->is_skipping,
        .is_paused = evqi_entry_is_paused(entry),
        .is_next_frame = evqi_entry_is_held(entry),
    };
}

/* ---- Observers ---- */

static evqi_observer **link_to_observer(evq_bus *bus, const evqi_observer *observer) {
    evqi_observer **link = &bus->observers;
    while (*link != observer) link = &(*link)->next;
    return link;
}

void evqi_observer_attach(evq_bus *bus, evqi_observer *observer) {
    observer->next = NULL;
    *link_to_observer(bus, NULL) = observer;
    bus->port.head.site = (evq_site){0};
    evqi_review_observers(bus);
}

void evqi_observer_detach(evq_bus *bus, evqi_observer *observer) {
    *link_to_observer(bus, observer) = observer->next;
    evqi_review_observers(bus);
}

evqi_observer *evqi_observer_find(evq_bus *bus, evqi_observer_kind kind) {
    evqi_observer *observer = bus->observers;
    while (observer && observer->kind != kind) observer = observer->next;
    return observer;
}

void evqi_observe_call(evq_bus *bus, evqi_call *call) {
    call->site = bus->port.head.site;
    bus->port.head.site = (evq_site){0};
    for (evqi_observer *observer = bus->observers; observer; observer = observer->next) {
        if (observer->call) observer->call(observer, call);
    }
}

void evqi_validate(evq_bus *bus) {
    evqi_heap_validate(&bus->heap);
    evqi_queue_validate(&bus->queue);
    evqi_listeners_validate(&bus->listeners);
    EVQI_ASSERT(bus->schema->type_count == bus->types.count);
    EVQI_ASSERT(bus->port.head.is_observed == (bus->observers || bus->is_watching));
}
