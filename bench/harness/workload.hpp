// What a workload is made of: contenders that do the same work, and the figures that compare them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

enum class Bound { none, at_least, at_most };

struct Target {
    Bound bound = Bound::none;
    double value = 0;
};

inline Target at_least(double value) {
    return {Bound::at_least, value};
}

inline Target at_most(double value) {
    return {Bound::at_most, value};
}

struct Figure {
    std::string label;
    double value;
    Target target;
};

// Its constructor sets the scene. It then runs one round to warm up, and the timed ones.
class Contender {
public:
    Contender() = default;
    Contender(const Contender &) = delete;
    Contender &operator=(const Contender &) = delete;
    virtual ~Contender() = default;

    // Returns how many of the workload's units it did.
    virtual uint64_t run_round() = 0;

    // Called after each round, untimed. All of a workload's contenders must agree.
    virtual uint64_t checksum() = 0;

    // Called once, between the warm-up and the first timed round.
    virtual void warmed_up() {}

    // What it measured besides its time.
    virtual std::vector<Figure> figures() {
        return {};
    }
};

struct Entry {
    std::string name;
    std::function<std::unique_ptr<Contender>()> make;
};

template <typename Type, typename... Arguments>
Entry entry(std::string name, Arguments... arguments) {
    return {std::move(name), [=] { return std::make_unique<Type>(arguments...); }};
}

struct Workload {
    std::string name;
    std::string unit;
    std::vector<Entry> entries; // evq first

    // The fastest of these is what evq is compared with. An at_most target bounds evq's time over that
    // rival's; otherwise the ratio is the rival's time over evq's.
    std::vector<std::string> rivals;
    Target target = {};

    // Time on the processor leaves out other programs' turns, but would leave out waiting for a disk too.
    bool uses_wall_clock = false;

    // Takes the place of the entries in a workload that has no rival.
    std::function<std::vector<Figure>()> take_figures = nullptr;
};

inline Workload survey(std::string name, std::function<std::vector<Figure>()> take_figures) {
    Workload workload{std::move(name), "", {}, {}};
    workload.take_figures = std::move(take_figures);
    return workload;
}

using Workloads = std::vector<Workload>;

// Each program defines its own.
Workloads all_workloads();
