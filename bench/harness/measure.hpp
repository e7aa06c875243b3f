#pragma once

#include "workload.hpp"

// Runs the contenders in turn, round by round, and prints their median times and the figures as one line of
// JSON. Throws if two contenders' checksums differ.
void measure(const Workload &workload, int rounds);
