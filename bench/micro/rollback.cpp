// rollback: take a snapshot of 10^4 pending events and restore it. The baseline is two memcpys of 96 bytes an
// event. The events are those of `timers`, which runs untimed between rounds, so the bus is a used one.
#include "all.hpp"
#include "timers.hpp"

#include <evq/snapshot.h>

#include <cstring>

namespace {

constexpr TimerScene scene{10'000};
constexpr uint32_t rollbacks_a_round = 200;

class Snapshots : public Contender {
    uint64_t run_round() override {
        buffer.resize(evq_snapshot_size(bus));
        for (uint32_t i = 0; i < rollbacks_a_round; i++) {
            require(evq_snapshot(bus, buffer.data(), buffer.size()) == EVQ_OK, "could not take a snapshot");
            restore();
        }
        return rollbacks_a_round;
    }

    void restore() {
        require(evq_restore(bus, buffer.data(), buffer.size()) == EVQ_OK, "could not restore a snapshot");
    }

    // The game can go on only if the snapshot held all of it.
    uint64_t checksum() override {
        evq_cancel_all(bus);
        restore();
        game.run_round();
        return game.checksum();
    }

    std::vector<Figure> figures() override {
        return {{"snapshot bytes a pending event", static_cast<double>(buffer.size()) / scene.pending, {}}};
    }

    Timers<EvqTimers> game{scene};
    evq_bus *bus = game.queue.bus;
    std::vector<char> buffer;
};

class Copies : public Contender {
    uint64_t run_round() override {
        for (uint32_t i = 0; i < rollbacks_a_round; i++) {
            keep(std::memcpy(buffer.data(), state.data(), state.size()));
            keep(std::memcpy(state.data(), buffer.data(), state.size()));
        }
        return rollbacks_a_round;
    }

    uint64_t checksum() override {
        game.run_round();
        return game.checksum();
    }

    Timers<StdTimers> game{scene};
    std::vector<char> state = std::vector<char>(96 * scene.pending, 1);
    std::vector<char> buffer = state;
};

} // namespace

void add_rollback(Workloads &workloads) {
    workloads.push_back(
        {"rollback", "rollback", {entry<Snapshots>("evq"), entry<Copies>("memcpy")}, {"memcpy"}, at_most(3)});
}
