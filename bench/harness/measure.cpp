#include "measure.hpp"

#include "clock.hpp"
#include "statistics.hpp"

#include <cstdio>
#include <optional>
#include <stdexcept>

namespace {

struct Runner {
    std::string name;
    std::unique_ptr<Contender> contender;
    std::vector<double> times; // nanoseconds a unit, for each round
    uint64_t units;            // done in those rounds
};

uint64_t warm_up_round(Runner &runner, clockid_t) {
    return runner.contender->run_round();
}

// Not inlined, so that a profiler can tell these rounds from the set-up and the warm-up.
[[gnu::noinline]] uint64_t timed_round(Runner &runner, clockid_t clock) {
    const double start = nanoseconds(clock);
    const uint64_t units = runner.contender->run_round();
    runner.times.push_back((nanoseconds(clock) - start) / static_cast<double>(units));
    runner.units += units;
    return units;
}

// Each round has another contender go first, so that none always inherits the same one's cache.
void run_round(const Workload &workload, std::vector<Runner> &runners, size_t first,
               uint64_t (*run)(Runner &, clockid_t)) {
    const clockid_t clock = workload.uses_wall_clock ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
    std::pair<uint64_t, uint64_t> expected;
    for (size_t i = 0; i < runners.size(); i++) {
        Runner &runner = runners[(first + i) % runners.size()];
        const uint64_t units = run(runner, clock);
        const std::pair outcome{units, runner.contender->checksum()};
        if (i == 0) expected = outcome;
        if (outcome == expected && units > 0) continue;
        throw std::runtime_error(workload.name + ": the checksums of " + runner.name + " and " +
                                 runners[first % runners.size()].name + " differ, or they did nothing");
    }
}

// None unless evq and a rival both ran.
std::optional<Figure> ratio(const Workload &workload, const std::vector<Runner> &runners) {
    const Runner *rival = nullptr;
    for (const Runner &runner : runners) {
        if (std::count(workload.rivals.begin(), workload.rivals.end(), runner.name) == 0) continue;
        if (!rival || median(runner.times) < median(rival->times)) rival = &runner;
    }
    if (!rival || rival == &runners.front()) return std::nullopt;
    const double speed = median(rival->times) / median(runners.front().times);
    if (workload.target.bound == Bound::at_most)
        return Figure{"time against " + rival->name, 1 / speed, workload.target};
    return Figure{"speed against " + rival->name, speed, workload.target};
}

void print(const Figure &figure) {
    std::printf(R"({"label": "%s", "value": %g)", figure.label.c_str(), figure.value);
    if (figure.target.bound == Bound::at_least) std::printf(R"(, "at_least": %g)", figure.target.value);
    if (figure.target.bound == Bound::at_most) std::printf(R"(, "at_most": %g)", figure.target.value);
    std::printf("}");
}

void print(const Workload &workload, const std::vector<Runner> &runners, const std::vector<Figure> &figures) {
    std::printf(R"({"name": "%s", "unit": "%s", "count": %llu, "nanoseconds": {)", workload.name.c_str(),
                workload.unit.c_str(), runners.empty() ? 0ull : runners[0].units);
    for (size_t i = 0; i < runners.size(); i++)
        std::printf(R"(%s"%s": %g)", i ? ", " : "", runners[i].name.c_str(), median(runners[i].times));
    std::printf(R"(}, "figures": [)");
    for (size_t i = 0; i < figures.size(); i++) {
        if (i) std::printf(", ");
        print(figures[i]);
    }
    std::printf("]}\n");
    std::fflush(stdout);
}

} // namespace

void measure(const Workload &workload, int rounds) {
    if (workload.take_figures) return print(workload, {}, workload.take_figures());

    std::vector<Runner> runners;
    runners.reserve(workload.entries.size());
    for (const Entry &entry : workload.entries) runners.push_back({entry.name, entry.make(), {}, 0});

    run_round(workload, runners, 0, warm_up_round);
    for (Runner &runner : runners) runner.contender->warmed_up();
    for (int round = 0; round < rounds; round++)
        run_round(workload, runners, static_cast<size_t>(round), timed_round);

    std::vector<Figure> figures;
    if (const auto figure = ratio(workload, runners)) figures.push_back(*figure);
    for (const Runner &runner : runners)
        for (const Figure &figure : runner.contender->figures()) figures.push_back(figure);
    print(workload, runners, figures);
}
