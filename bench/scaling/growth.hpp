// Telling a cost that grows with a crowd from one that does not.
//
// A cost is the steps that the library takes: the blocks of code that it runs, and each 64 bytes that it
// copies or clears. Unlike a time, that does not depend on caches or on noise. It is taken at one size and at
// ten times that. One that is proportional to the crowd grows tenfold, while a logarithm or the luck of a
// hash may double any other, so growth above threefold is flagged.
#pragma once

#include "harness/workload.hpp"

#include <algorithm>
#include <cstdint>

extern "C" uint64_t steps;

constexpr double most_growth = 3;

template <typename Action>
double steps_of(Action action) {
    const uint64_t start = steps;
    action();
    return static_cast<double>(steps - start);
}

// One of the costs that a trial takes. The smaller size's counts as `floor` at least.
struct Cost {
    std::string label;
    double floor;
};

class Growths {
public:
    // `trial(is_large)` returns the steps for each of `costs`. False if any is flagged.
    template <typename Trial>
    bool take(const std::vector<Cost> &costs, Trial trial) {
        const std::vector<double> small = trial(false), large = trial(true);
        const size_t before = flagged.size();
        for (size_t i = 0; i < costs.size(); i++) {
            const double growth = large.at(i) / std::max(small.at(i), costs[i].floor);
            if (growth > most_growth) flagged.push_back({describe(costs[i], small[i], large[i]), growth, {}});
        }
        taken += costs.size();
        return flagged.size() == before;
    }

    std::vector<Figure> figures() const {
        std::vector<Figure> all = {{"costs that grow", static_cast<double>(flagged.size()), at_most(0)},
                                   {"costs taken", static_cast<double>(taken), {}}};
        all.insert(all.end(), flagged.begin(), flagged.end());
        return all;
    }

private:
    static std::string describe(const Cost &cost, double small, double large) {
        const auto whole = [](double count) { return std::to_string(static_cast<uint64_t>(count)); };
        return "growth of " + cost.label + " (" + whole(small) + " to " + whole(large) + " steps)";
    }

    size_t taken = 0;
    std::vector<Figure> flagged;
};

// Defined in special.cpp: the costs that need a bus of another kind than a Scene's.
void add_special(Workloads &workloads);
