// scaling: no call's cost may grow with what it does not touch. Every call is counted among a crowd of 5,000
// and one of 50,000, of each kind in scene.hpp, on a roomy bus, under a cap and in a block that the crowd
// fills.
//
// A small call is counted alone on a new bus, for its mean and its worst, which finds work that was put off.
// Then it alternates with each other small call, which finds two that undo each other's preparations. A call
// on the whole crowd is counted for each member, and followed by every small call.
#include "calls.hpp"
#include "growth.hpp"

uint64_t steps;

extern "C" void __sanitizer_cov_trace_pc() {
    steps++;
}

namespace {

// The floors. A single call may come upon a piece of work of a fixed size, such as sorting a bucket of timers
// or starting a recording. Of two full buses, one may refuse what the other takes, and a refusal's message
// takes about 1,400 steps to write.
constexpr double mean_floor = 50, full_mean_floor = 1'000, single_floor = 20'000, member_floor = 1;

// A run of calls ends early after this many steps, so that a slow call does not hold everything up.
constexpr double patience = 5e7;

class Survey {
public:
    Survey(Crowd crowd_kind, Room room_kind) : crowd(crowd_kind), room(room_kind) {}

    std::vector<Figure> run() {
        for (const Call &call : small_calls()) take_alone(call);
        take_pairs();
        for (const Call &call : calls_on_all_events()) take_whole(call, crowd < Crowd::listeners);
        for (const Call &call : calls_on_all_listeners()) take_whole(call, crowd >= Crowd::listeners);
        return growths.figures();
    }

private:
    static uint32_t size(bool is_large) {
        return is_large ? 50'000 : 5'000;
    }

    // In proportion to the crowd, so that work which is put off for a share of it counts the same in both.
    static uint32_t many_calls(bool is_large) {
        return size(is_large) / 25;
    }

    double floor() const {
        return room == Room::roomy ? mean_floor : full_mean_floor;
    }

    // A call that is refused by mistake would measure nothing.
    void check(const Scene &scene, const Call &call) const {
        if (room == Room::roomy && scene.errors) throw std::runtime_error(call.name + std::string(" failed"));
    }

    struct Series {
        double mean, worst;
    };

    // The first call counts only toward the worst.
    template <typename Action>
    static Series repeat(uint32_t times, Action action) {
        double worst = steps_of(action), total = 0, count = 0;
        for (; count < times && total < patience; count++) {
            const double cost = steps_of(action);
            worst = std::max(worst, cost);
            total += cost;
        }
        return {total / count, worst};
    }

    void take_alone(const Call &call) {
        const auto trial = [&](bool is_large) {
            Scene scene(crowd, room, size(is_large));
            scene.look_up();
            const Series series = repeat(many_calls(is_large), [&] { call.make(scene); });
            check(scene, call);
            return series;
        };
        const Series small = trial(false), large = trial(true);
        growths.add_mean(call.name, {small.mean, large.mean, floor()});
        growths.add_single(call.name, {small.worst, large.worst, single_floor});
    }

    void take_pairs() {
        Scene small(crowd, room, size(false)), large(crowd, room, size(true));
        const std::vector<Call> &calls = small_calls();
        for (auto first = calls.begin(); first != calls.end(); ++first) {
            for (auto second = first + 1; second != calls.end(); ++second) {
                const auto in_turn = [&](bool is_large, uint32_t times) {
                    const auto both = [&] {
                        first->make(is_large ? large : small);
                        second->make(is_large ? large : small);
                    };
                    return repeat(times, both).mean;
                };
                // A few turns clear most pairs.
                Cost cost = cost_of(2 * floor(), [&](bool is_large) { return in_turn(is_large, 16); });
                if (cost.grows())
                    cost = cost_of(cost.floor,
                                   [&](bool is_large) { return in_turn(is_large, many_calls(is_large)); });
                growths.add_mean(first->name + std::string(" in turn with ") + second->name, cost);
            }
        }
    }

    void take_whole(const Call &call, bool touches_crowd) {
        const auto trial = [&](bool is_large) {
            Scene scene(crowd, room, size(is_large));
            scene.look_up();
            const size_t members = touches_crowd ? std::max(scene.events.size(), scene.listeners.size()) : 1;
            const double own = steps_of([&] { call.make(scene); }) + steps_of([&] { scene.look_up(); });
            const double after = steps_of([&] {
                for (const Call &small : small_calls()) small.make(scene);
            });
            check(scene, call);
            return std::pair{own / static_cast<double>(members), after};
        };
        const auto small = trial(false), large = trial(true);
        const std::string name = call.name;
        growths.add_mean(touches_crowd ? name + ", a member" : name,
                         {small.first, large.first, touches_crowd ? member_floor : single_floor});
        growths.add_single("the small calls after " + name, {small.second, large.second, single_floor});
    }

    Crowd crowd;
    Room room;
    Growths growths;
};

} // namespace

Workloads all_workloads() {
    const std::pair<const char *, Room> rooms[] = {
        {"roomy", Room::roomy}, {"full", Room::full}, {"block", Room::full_block}};
    const std::pair<const char *, Crowd> crowds[] = {{"present", Crowd::present},
                                                     {"prioritised", Crowd::prioritised},
                                                     {"next-frame", Crowd::next_frame},
                                                     {"timed", Crowd::timed},
                                                     {"clustered", Crowd::clustered},
                                                     {"broadcasts", Crowd::broadcasts},
                                                     {"listeners", Crowd::listeners},
                                                     {"listeners-on-one", Crowd::listeners_on_one},
                                                     {"listeners-on-all", Crowd::listeners_on_all}};
    Workloads workloads;
    for (const auto &room : rooms) {
        for (const auto &crowd : crowds) {
            const std::string name = std::string("scaling/") + room.first + "/" + crowd.first;
            workloads.push_back(survey(name, [=] { return Survey(crowd.second, room.second).run(); }));
        }
    }
    add_special(workloads);
    return workloads;
}
