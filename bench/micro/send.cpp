// send: deliver an event at once, to 1 listener and to 8.
#include "all.hpp"
#include "common.hpp"

#include <entt/signal/dispatcher.hpp>

namespace {

constexpr uint32_t sends_a_round = 2'000'000;

class EvqSender {
public:
    void listen(Tally &tally) {
        game_on_kind0(bus, EVQ_ALL, tally_kind0, &tally);
    }

    void send(const Payload &payload) {
        game_send_kind0(bus, EVQ_ALL, game_make_kind0(payload));
    }

private:
    Bus bus{game_schema};
};

class EnttSender {
public:
    void listen(Tally &tally) {
        dispatcher.sink<Payload>().connect<&on_event>(tally);
    }

    void send(const Payload &payload) {
        dispatcher.trigger(Payload{payload});
    }

private:
    static void on_event(Tally &tally, const Payload &payload) {
        tally.add(payload);
    }

    entt::dispatcher dispatcher;
};

template <typename Sender>
class Sends : public Contender {
public:
    explicit Sends(size_t listeners) : tallies(listeners) {
        for (Tally &tally : tallies) sender.listen(tally);
    }

private:
    uint64_t run_round() override {
        for (uint32_t i = 0; i < sends_a_round; i++) sender.send(make_payload(i, i));
        return sends_a_round;
    }

    uint64_t checksum() override {
        uint64_t sum = 0;
        for (const Tally &tally : tallies) sum += tally.sum;
        return sum;
    }

    std::vector<Tally> tallies;
    Sender sender;
};

Workload send(const char *name, size_t listeners, double speed) {
    return {name,
            "event",
            {entry<Sends<EvqSender>>("evq", listeners), entry<Sends<EnttSender>>("EnTT", listeners)},
            {"EnTT"},
            at_least(speed)};
}

} // namespace

void add_send(Workloads &workloads) {
    workloads.push_back(send("send/1-listener", 1, 0.7));
    workloads.push_back(send("send/8-listeners", 8, 0.8));
}
