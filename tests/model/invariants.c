#include "invariants.h"

#include "core/bus.h"

void check_invariants(evq_bus *bus) {
    evqi_validate(bus);
}
