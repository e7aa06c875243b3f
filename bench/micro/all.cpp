#include "all.hpp"

Workloads all_workloads() {
    Workloads workloads;
    for (const auto add : {add_frame, add_extras, add_send, add_timers, add_cancel, add_world, add_packets,
                           add_rollback, add_record, add_memory, add_modules, add_bursts, add_clocks})
        add(workloads);
    return workloads;
}
