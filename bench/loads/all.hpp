#pragma once

#include "harness/workload.hpp"

// Each is defined in the file of its name.
void add_game(Workloads &workloads);
void add_battle(Workloads &workloads);
void add_hold(Workloads &workloads);
void add_emulator(Workloads &workloads);

// What handlers have seen, in order, and how many times.
struct Witness {
    uint64_t sum = 0, count = 0;

    void see(uint64_t value) {
        sum = sum * 31 + value;
        count++;
    }
};
