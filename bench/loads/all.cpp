#include "all.hpp"

Workloads all_workloads() {
    Workloads workloads;
    for (const auto add : {add_game, add_battle, add_hold, add_emulator}) add(workloads);
    return workloads;
}
