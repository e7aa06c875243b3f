#pragma once

#include "harness/workload.hpp"

// Each is defined in the file of its name, here or in cliffs/.
void add_frame(Workloads &workloads);
void add_send(Workloads &workloads);
void add_timers(Workloads &workloads);
void add_cancel(Workloads &workloads);
void add_world(Workloads &workloads);
void add_packets(Workloads &workloads);
void add_rollback(Workloads &workloads);
void add_record(Workloads &workloads);

void add_bursts(Workloads &workloads);
void add_clocks(Workloads &workloads);
void add_next_time(Workloads &workloads);
void add_recurring(Workloads &workloads);
void add_routing(Workloads &workloads);

inline Workloads all_workloads() {
    Workloads workloads;
    for (const auto add : {add_frame, add_send, add_timers, add_cancel, add_world, add_packets, add_rollback,
                           add_record, add_bursts, add_clocks, add_next_time, add_recurring, add_routing})
        add(workloads);
    return workloads;
}

// A check that evq does not collapse on an unusual load. It has a plain baseline and no target.
inline Workload cliff(const std::string &name, const char *unit, const Entry &evq, const Entry &baseline) {
    return {"cliffs/" + name, unit, {evq, baseline}, {baseline.name}};
}
