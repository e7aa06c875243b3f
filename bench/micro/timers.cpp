// timers: 10^3, 10^5 or 10^6 events are pending. Frames are 16,667 ticks long, and each delivery posts its
// event again with a delay uniform in 1..10,000,000.
#include "timers.hpp"

#include "all.hpp"

namespace {

Workload timers(const char *name, const TimerScene &scene, const Entry &evq, double speed) {
    const Entry peer = entry<Timers<FourAryTimers>>("a 4-ary heap", scene);
    return {name, "event", {evq, peer}, {peer.name}, at_least(speed)};
}

Entry watched(const TimerScene &scene) {
    return entry<WatchedTimers>("evq", scene, at_most(3), at_most(128));
}

} // namespace

void add_timers(Workloads &workloads) {
    const TimerScene small{1'000, 100 * 1024}, medium{100'000}, large{1'000'000};
    workloads.push_back(timers("timers/1e3", small, entry<Timers<EvqTimers>>("evq", small), 1));
    workloads.push_back(timers("timers/1e5", medium, watched(medium), 3));
    workloads.push_back(timers("timers/1e6", large, watched(large), 7));
}
