// The `frame` workload where there are many listeners to choose from.
//
// 1000-types: the events are of 1,000 types in random order, with one listener each.
//
// one-target: all are for one target, while 10 or 10^6 others listen to the same type.
#include "workloads/all.hpp"
#include "workloads/game.hpp"

#include <unordered_map>

// Posting by type number needs only the tables, not the thousand types in their header.
extern "C" const evq_schema many_schema;

namespace {

constexpr uint32_t events_a_frame = 10'000, frames_a_round = 100;

void count(const Payload &payload, Tally &tally) {
    tally.add(payload);
}

// In each router a key is a type or a target, and has a Tally as its listener.

class EvqTypes {
public:
    void listen(uint64_t key, Tally &tally) {
        evq_on(bus, static_cast<evq_type>(key), EVQ_ALL, on_event, &tally);
    }

    void post(uint64_t key, const Payload &payload) {
        evq_post(bus, static_cast<evq_type>(key), EVQ_ALL, &payload, evq_asap());
    }

    void dispatch() {
        evq_dispatch(bus, 0);
    }

private:
    static evq_flow on_event(const evq_event *event, void *user) {
        count(*static_cast<const Payload *>(event->args), *static_cast<Tally *>(user));
        return EVQ_PASS;
    }

    Bus bus{many_schema};
};

class EvqTargets {
public:
    void listen(uint64_t key, Tally &tally) {
        game_on_kind0(bus, key, tally_kind0, &tally);
    }

    void post(uint64_t key, const Payload &payload) {
        game_post_kind0(bus, key, game_make_kind0(payload), evq_asap());
    }

    void dispatch() {
        evq_dispatch(bus, 0);
    }

private:
    Bus bus;
};

class StdRouter {
public:
    void listen(uint64_t key, Tally &tally) {
        listeners[key] = {count, &tally};
    }

    void post(uint64_t key, const Payload &payload) {
        events.emplace_back(key, payload);
    }

    void dispatch() {
        for (const auto &[key, payload] : events) {
            const Listener &listener = listeners.at(key);
            listener.handler(payload, *listener.tally);
        }
        events.clear();
    }

private:
    struct Listener {
        void (*handler)(const Payload &, Tally &);
        Tally *tally;
    };

    std::unordered_map<uint64_t, Listener> listeners;
    std::vector<std::pair<uint64_t, Payload>> events;
};

template <typename Router>
class Routes : public Contender {
public:
    Routes(size_t keys, size_t keys_in_use) : tallies(keys), used(keys_in_use) {
        for (size_t key = 0; key < keys; key++) router.listen(key, tallies[key]);
    }

private:
    uint64_t run_round() override {
        for (uint32_t frame = 0; frame < frames_a_round; frame++) {
            for (uint32_t i = 0; i < events_a_frame; i++)
                router.post(random.below(used), make_payload(i, frame));
            router.dispatch();
        }
        return frames_a_round * events_a_frame;
    }

    uint64_t checksum() override {
        uint64_t sum = 0;
        for (const Tally &tally : tallies) sum = sum * 31 + tally.sum;
        return sum;
    }

    std::vector<Tally> tallies;
    size_t used;
    Random random;
    Router router;
};

template <typename Router>
Workload routes(const char *name, size_t keys, size_t used) {
    return cliff(name, "event", entry<Routes<Router>>("evq", keys, used),
                 entry<Routes<StdRouter>>("std::vector and std::unordered_map", keys, used));
}

} // namespace

void add_routing(Workloads &workloads) {
    workloads.push_back(routes<EvqTypes>("1000-types", 1'000, 1'000));
    workloads.push_back(routes<EvqTargets>("one-target/among-10", 1 + 10, 1));
    workloads.push_back(routes<EvqTargets>("one-target/among-1e6", 1 + 1'000'000, 1));
}
