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

// A cost at both sizes. The smaller one's counts as `floor` at least.
struct Cost {
    double small, large, floor;

    double growth() const {
        return large / std::max(small, floor);
    }

    bool grows() const {
        return growth() > most_growth;
    }
};

// `trial(is_large)` returns a number of steps.
template <typename Trial>
Cost cost_of(double floor, Trial trial) {
    return {trial(false), trial(true), floor};
}

class Growths {
public:
    // What a call costs on average must not grow.
    void add_mean(const std::string &label, Cost cost) {
        add(means, "growth of " + label, cost);
    }

    // A single call may do the work that many before it have put off, as when a table doubles.
    void add_single(const std::string &label, Cost cost) {
        add(singles, "work put off until " + label, cost);
    }

    std::vector<Figure> figures() const {
        std::vector<Figure> all = {
            {"means that grow", static_cast<double>(means.flagged.size()), at_most(0)},
            {"means taken", means.taken, {}},
            {"single calls that grow", static_cast<double>(singles.flagged.size()), {}},
            {"single calls taken", singles.taken, {}}};
        for (const Tally *tally : {&means, &singles})
            all.insert(all.end(), tally->flagged.begin(), tally->flagged.end());
        return all;
    }

private:
    struct Tally {
        double taken = 0;
        std::vector<Figure> flagged;
    };

    static void add(Tally &tally, const std::string &label, Cost cost) {
        const auto whole = [](double count) { return std::to_string(static_cast<uint64_t>(count)); };
        tally.taken++;
        if (!cost.grows()) return;
        tally.flagged.push_back(
            {label + " (" + whole(cost.small) + " to " + whole(cost.large) + " steps)", cost.growth(), {}});
    }

    Tally means, singles;
};

// Defined in special.cpp: the costs that need a bus of another kind than a Scene's.
void add_special(Workloads &workloads);
