// rollback: take a snapshot of 10^4 pending events and restore it. The baseline is two memcpys of 96 bytes an
// event. The events are those of `timers`, which runs untimed between rounds, so the bus is a used one.
#include "all.hpp"
#include "timers.hpp"

#include <evq/snapshot.h>

#include <array>
#include <cstring>
#include <string>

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

// rollback/game: a game of about 10^4 pending events keeps a ring of 8 snapshots, and every third frame goes
// back by up to 7 and plays them again. Each call is timed, and so is a memcpy of 96 bytes an event with a
// ring of its own.
class RingGame {
public:
    RingGame() {
        game_on_kind0(bus, EVQ_ALL, on_timer, this);
        for (uint32_t i = 0; i < scene.pending; i++) post_timer(i % entities, state.random.remaining_delay());
    }

    std::vector<Figure> measure() {
        for (uint32_t number = 0; number < 1200; number++) {
            run_frame(number);
            if (number < history || number % 3) continue;
            const uint64_t sum = state.tally.sum;
            const uint32_t late = number - number % history;
            go_back(ring[late % history]);
            for (uint32_t again = late; again <= number; again++) run_frame(again);
            require(state.tally.sum == sum, "the game went differently after a rollback");
        }
        return {
            {"median snapshot against memcpy", median(snapshots) / median(copies_out), {}},
            {"median restore against memcpy", median(restores) / median(copies_back), {}},
            {"99th-percentile restore against the median", quantile(restores, 0.99) / median(restores), {}}};
    }

private:
    static constexpr uint32_t entities = 2000, history = 8;

    struct State {
        Random random;
        Tally tally;
    };

    struct Frame {
        State state;
        std::vector<char> snapshot, copy = std::vector<char>(96 * scene.pending);
    };

    template <typename Work>
    static void time(std::vector<double> &times, Work work) {
        const double start = nanoseconds();
        work();
        times.push_back(nanoseconds() - start);
    }

    evq_handle post_timer(evq_target entity, evq_time delay) {
        return game_post_kind0(bus, entity, game_make_kind0(make_payload(entity, 1)), evq_after(delay));
    }

    static evq_flow on_timer(const evq_event *event, const game_kind0_args *args, void *user) {
        RingGame &game = *static_cast<RingGame *>(user);
        game.state.tally.add_in_order(event->time, args->payload);
        game.post_timer(event->target, game.state.random.delay());
        game_post_kind1(game.bus, event->target, game_make_kind1(args->payload),
                        evq_with_sender(evq_next_frame(), event->target));
        return EVQ_PASS;
    }

    void run_frame(uint32_t number) {
        Frame &frame = ring[number % history];
        frame.state = state;
        frame.snapshot.resize(std::max(frame.snapshot.size(), evq_snapshot_size(bus)));
        time(snapshots, [&] {
            require(evq_snapshot(bus, frame.snapshot.data(), frame.snapshot.size()) == EVQ_OK,
                    "could not take a snapshot");
        });
        time(copies_out, [&] { keep(std::memcpy(frame.copy.data(), plain.data(), plain.size())); });

        Random &random = state.random;
        for (uint32_t i = 0; i < 500; i++)
            game_post_kind2(bus, random.below(entities), game_make_kind2(make_payload(i, i)), evq_asap());
        for (uint32_t i = 0; i < 20; i++) evq_cancel(bus, post_timer(i, random.delay()));
        for (uint32_t i = 0; i < 5; i++) {
            const std::string text(random.below(20) ? random.below(80) : 2000, 'x');
            game_post_chat(bus, EVQ_ALL, game_make_chat(text.c_str()),
                           evq_after(random.delay(30 * frame_ticks)));
        }
        const evq_target entity = random.below(entities);
        evq_listener &listener = listeners[entity];
        evq_unlisten(bus, listener);
        listener = game_on_kind2(bus, entity, ignore, nullptr);
        evq_dispatch(bus, (number + 1) * frame_ticks);
    }

    static evq_flow ignore(const evq_event *, const game_kind2_args *, void *) {
        return EVQ_PASS;
    }

    void go_back(const Frame &frame) {
        state = frame.state;
        time(restores, [&] {
            require(evq_restore(bus, frame.snapshot.data(), frame.snapshot.size()) == EVQ_OK,
                    "could not restore a snapshot");
        });
        time(copies_back, [&] { keep(std::memcpy(plain.data(), frame.copy.data(), plain.size())); });
    }

    Bus bus{game_schema};
    State state;
    std::array<Frame, history> ring;
    std::vector<evq_listener> listeners = std::vector<evq_listener>(entities);
    std::vector<char> plain = std::vector<char>(96 * scene.pending, 1);
    std::vector<double> snapshots, restores, copies_out, copies_back;
};

} // namespace

void add_rollback(Workloads &workloads) {
    workloads.push_back(
        {"rollback", "rollback", {entry<Snapshots>("evq"), entry<Copies>("memcpy")}, {"memcpy"}, at_most(3)});
    workloads.push_back(survey("rollback/game", [] { return RingGame().measure(); }));
}
