// Telling a cost that grows with a crowd from one that does not.
//
// A cost is taken at one size and at ten times that. One that is proportional to the crowd grows tenfold,
// while caches alone can double or treble any other, so growth above fourfold is flagged. Noise only ever
// adds time, so a flagged cost is taken again, and the least at each size counts.
#pragma once

#include "harness/clock.hpp"
#include "harness/workload.hpp"

#include <algorithm>
#include <limits>

constexpr double most_growth = 4;

template <typename Action>
double time_of(Action action) {
    const double start = nanoseconds(CLOCK_MONOTONIC); // the processor's clock takes a system call to read
    action();
    return nanoseconds(CLOCK_MONOTONIC) - start;
}

// One of the costs that a trial takes, in nanoseconds. The smaller size's counts as `floor` at least, since a
// few cache misses or page faults would multiply anything less.
struct Cost {
    std::string label;
    double floor;
};

class Growths {
public:
    // `trial(is_large)` returns a time for each of `costs`. False if any is flagged.
    template <typename Trial>
    bool take(const std::vector<Cost> &costs, Trial trial) {
        std::vector<double> small(costs.size(), std::numeric_limits<double>::max()), large = small;
        std::vector<Figure> over;
        for (int attempt = 0; attempt == 0 || (attempt < attempts && !over.empty()); attempt++) {
            keep_least(small, trial(false));
            keep_least(large, trial(true));
            over.clear();
            for (size_t i = 0; i < costs.size(); i++) {
                const double growth = large[i] / std::max(small[i], costs[i].floor);
                if (growth > most_growth)
                    over.push_back({describe(costs[i], small[i], large[i]), growth, {}});
            }
        }
        taken += costs.size();
        flagged.insert(flagged.end(), over.begin(), over.end());
        return over.empty();
    }

    std::vector<Figure> figures() const {
        std::vector<Figure> all = {{"costs that grow", static_cast<double>(flagged.size()), at_most(0)},
                                   {"costs taken", static_cast<double>(taken), {}}};
        all.insert(all.end(), flagged.begin(), flagged.end());
        return all;
    }

private:
    static constexpr int attempts = 4;

    static void keep_least(std::vector<double> &least, const std::vector<double> &times) {
        for (size_t i = 0; i < least.size(); i++) least[i] = std::min(least[i], times.at(i));
    }

    static std::string describe(const Cost &cost, double small, double large) {
        const auto whole = [](double time) { return std::to_string(static_cast<uint64_t>(time)); };
        return "growth of " + cost.label + " (" + whole(small) + " to " + whole(large) + " ns)";
    }

    size_t taken = 0;
    std::vector<Figure> flagged;
};

// Defined in special.cpp: the costs that need a bus of another kind than a Scene's.
void add_special(Workloads &workloads);
