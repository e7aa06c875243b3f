// The `timers` workload where its clock, its delays, its targets or its size are out of the ordinary.
#include "micro/all.hpp"
#include "micro/timers.hpp"

namespace {

constexpr int widest_bits = 50;

struct OwnTargets : UniformBroadcasts {
    static evq_target target(const Payload &payload) {
        return payload.entity;
    }
};

struct EveryMagnitude : UniformBroadcasts {
    static evq_time delay(Random &random, evq_time longest) {
        return random.delay(longest >> random.below(widest_bits));
    }
};

template <typename Rule = UniformBroadcasts>
Workload timers(const char *name, const TimerScene &scene) {
    return cliff(name, "event", entry<Timers<EvqTimers, Rule>>("evq", scene),
                 entry<Timers<StdTimers, Rule>>(std_heap, scene));
}

} // namespace

void add_clocks(Workloads &workloads) {
    const evq_time widest = evq_time{1} << widest_bits;
    const TimerScene wide{100'000, 1024, widest / 600, widest};
    workloads.push_back(timers("50-bit-delays/uniform", wide));
    workloads.push_back(
        timers<EveryMagnitude>("50-bit-delays/every-magnitude", {100'000, 128, wide.frame, widest}));
    workloads.push_back(timers("clock-in-frames", {100'000, 1024, 1, 600}));
    workloads.push_back(
        timers("clock-in-nanoseconds", {100'000, 1024, frame_ticks * 1000, longest_delay * 1000}));
    workloads.push_back(timers<OwnTargets>("a-target-each/1e5", {100'000}));
    workloads.push_back(timers<OwnTargets>("a-target-each/1e6", {1'000'000, 256}));

    // The clock passes a large power of two in the third round, which is the worst moment for a timer wheel.
    const TimerScene huge{10'000'000, 32, frame_ticks, longest_delay,
                          (evq_time{1} << 32) - 100 * frame_ticks};
    workloads.push_back(cliff("1e7-pending", "event", entry<WatchedTimers>("evq", huge, Target{}, Target{}),
                              entry<Timers<StdTimers>>(std_heap, huge)));
}
