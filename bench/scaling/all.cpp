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

// A single call may come upon a piece of work of a fixed size, such as sorting a bucket of timers.
constexpr double mean_floor = 50, worst_floor = 5'000, member_floor = 1;

// A run of calls ends early after this many steps, so that a slow call does not hold everything up.
constexpr double patience = 1e7;

class Survey {
public:
    Survey(Crowd crowd_kind, Room room_kind) : crowd(crowd_kind), room(room_kind) {}

    std::vector<Figure> run() {
        for (const Call &call : small_calls())
            if (take_alone(call)) steady.push_back(call);
        take_pairs();
        for (const Call &call : calls_on_all_events()) take_whole(call, crowd < Crowd::listeners);
        for (const Call &call : calls_on_all_listeners()) take_whole(call, crowd >= Crowd::listeners);
        return growths.figures();
    }

private:
    static uint32_t size(bool is_large) {
        return is_large ? 50'000 : 5'000;
    }

    // A call that is refused by mistake would measure nothing.
    void check(const Scene &scene, const Call &call) const {
        if (room == Room::roomy && scene.errors) throw std::runtime_error(call.name + std::string(" failed"));
    }

    bool take_alone(const Call &call) {
        const std::string name = call.name;
        return growths.take({{name, mean_floor}, {"the worst " + name, worst_floor}}, [&](bool is_large) {
            Scene scene(crowd, room, size(is_large));
            scene.look_up();
            double worst = steps_of([&] { call.make(scene); }), total = 0, count = 0;
            for (; count < 200 && total < patience; count++) {
                const double cost = steps_of([&] { call.make(scene); });
                worst = std::max(worst, cost);
                total += cost;
            }
            check(scene, call);
            return std::vector{total / count, worst};
        });
    }

    static double cost_in_turn(Scene &scene, const Call &first, const Call &second) {
        const auto both = [&] {
            first.make(scene);
            second.make(scene);
        };
        both();
        double total = 0, count = 0;
        for (; count < 16 && total < patience; count++) total += steps_of(both);
        return total / count;
    }

    void take_pairs() {
        Scene small(crowd, room, size(false)), large(crowd, room, size(true));
        for (auto first = steady.begin(); first != steady.end(); ++first) {
            for (auto second = first + 1; second != steady.end(); ++second) {
                const Cost cost = {first->name + std::string(" in turn with ") + second->name,
                                   2 * mean_floor};
                growths.take({cost}, [&](bool is_large) {
                    return std::vector{cost_in_turn(is_large ? large : small, *first, *second)};
                });
            }
        }
    }

    void make_steady_calls(Scene &scene) const {
        for (const Call &call : steady) call.make(scene);
    }

    void take_whole(const Call &call, bool touches_crowd) {
        const std::string name = call.name;
        const Cost own = touches_crowd ? Cost{name + ", a member", member_floor} : Cost{name, worst_floor};
        growths.take({own, {"the small calls after " + name, 2 * worst_floor}}, [&](bool is_large) {
            Scene scene(crowd, room, size(is_large));
            scene.look_up();
            const size_t members = touches_crowd ? std::max(scene.events.size(), scene.listeners.size()) : 1;
            const double cost = steps_of([&] { call.make(scene); }) + steps_of([&] { scene.look_up(); });
            const double after = steps_of([&] { make_steady_calls(scene); });
            check(scene, call);
            return std::vector{cost / static_cast<double>(members), after};
        });
    }

    Crowd crowd;
    Room room;
    std::vector<Call> steady; // the small calls that do not grow alone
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
