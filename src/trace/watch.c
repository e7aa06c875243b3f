#include "trace/watch.h"

void evqi_observer_end(evq_bus *bus, evqi_observer *observer) {
    if (!observer) return;
    evqi_observer_detach(bus, observer);
    observer->destroy(observer);
}

evq_fate evqi_fate_of(evqi_outcome outcome) {
    switch (outcome) {
    case EVQI_HANDLED: return EVQ_FATE_HANDLED;
    case EVQI_CONSUMED: return EVQ_FATE_CONSUMED;
    case EVQI_FAILED: return EVQ_FATE_FAILED;
    default: return EVQ_FATE_UNHEARD;
    }
}

const char *evq_fate_name(evq_fate fate) {
    static const char *const names[] = {"unknown",  "pending", "running", "handled",
                                        "consumed", "failed",  "unheard", "cancelled"};
    return names[(size_t)fate < sizeof names / sizeof *names ? fate : EVQ_FATE_UNKNOWN];
}
