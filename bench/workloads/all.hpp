#pragma once

#include "harness/workload.hpp"

// Each is defined in the file of its name.
void add_frame(Workloads &workloads);
void add_send(Workloads &workloads);
void add_timers(Workloads &workloads);
void add_cancel(Workloads &workloads);
void add_world(Workloads &workloads);
void add_rollback(Workloads &workloads);

inline Workloads all_workloads() {
    Workloads workloads;
    for (const auto add : {add_frame, add_send, add_timers, add_cancel, add_world, add_rollback})
        add(workloads);
    return workloads;
}
