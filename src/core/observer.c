#include "core/bus.h"

static evqi_observer **link_to(evq_bus *bus, const evqi_observer *observer) {
    evqi_observer **link = &bus->observers;
    while (*link != observer) link = &(*link)->next;
    return link;
}

void evqi_observer_attach(evq_bus *bus, evqi_observer *observer) {
    observer->next = NULL;
    *link_to(bus, NULL) = observer;
    bus->head.site = (evq_site){0};
    evqi_review_shortcuts(bus);
}

void evqi_observer_detach(evq_bus *bus, evqi_observer *observer) {
    *link_to(bus, observer) = observer->next;
    evqi_review_shortcuts(bus);
}

void evqi_observe_call(evq_bus *bus, evqi_call call) {
    call.is_from_handler = bus->calls.depth > 0;
    call.site = bus->head.site;
    bus->head.site = (evq_site){0};
    for (evqi_observer *observer = bus->observers; observer; observer = observer->next) {
        if (observer->call) observer->call(observer, &call);
    }
}
