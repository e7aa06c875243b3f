#include "invariants.h"

#include "core/bus.h"

void set_stats(evq_bus *bus, const evq_stats *stats) {
    bus->posted = stats->posted;
    bus->cancelled = stats->cancelled;
    bus->queue.peak_pending = stats->peak_pending;
    bus->queue.review_at = 0;
}

void check_invariants(evq_bus *bus) {
    evqi_validate(bus);
}
