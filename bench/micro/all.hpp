#pragma once

#include "harness/workload.hpp"

// Each is defined in the file of its name, here or in cliffs/.
void add_frame(Workloads &workloads);
void add_extras(Workloads &workloads);
void add_send(Workloads &workloads);
void add_timers(Workloads &workloads);
void add_cancel(Workloads &workloads);
void add_world(Workloads &workloads);
void add_packets(Workloads &workloads);
void add_rollback(Workloads &workloads);
void add_record(Workloads &workloads);
void add_memory(Workloads &workloads);
void add_modules(Workloads &workloads);

void add_bursts(Workloads &workloads);
void add_clocks(Workloads &workloads);

// A check that evq does not collapse on an unusual load. It has a plain baseline and no target.
inline Workload cliff(const std::string &name, const char *unit, const Entry &evq, const Entry &baseline) {
    return {"cliffs/" + name, unit, {evq, baseline}, {baseline.name}};
}
