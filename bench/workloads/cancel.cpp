// cancel: 10^5 events are pending; cancel a random one and post another, with a delay uniform in
// 1..10,000,000. The clock stands still. Memory must stay bounded: the timed rounds may raise the peak of the
// warm-up by a tenth at most.
#include "all.hpp"
#include "game.hpp"

#include <ev.h>
#include <uv.h>

#include <cmath>

namespace {

constexpr size_t pending = 100'000;
constexpr uint32_t cancels_a_round = 500'000;

class EvqTimers {
public:
    void post(size_t i, const Payload &payload, evq_time delay) {
        handles[i] = game_post_kind0(bus, EVQ_ALL, game_make_kind0(payload), evq_after(delay));
    }

    void cancel(size_t i) {
        evq_cancel(bus, handles[i]);
    }

    evq_time time_left(size_t i) {
        require(evq_pending_count(bus) == pending, "evq did not cancel an event");
        return evq_time_left(bus, handles[i]);
    }

    Bus bus;

private:
    std::vector<evq_handle> handles{pending};
};

// The caller of libev or libuv owns the timers. Here they are in one array and are reused, arguments and all.
template <typename Watcher>
struct Slot {
    Watcher watcher;
    Payload payload;
};

class LibevTimers {
public:
    LibevTimers() {
        require(loop != nullptr, "could not start libev");
        for (auto &slot : slots) ev_init(&slot.watcher, on_timeout);
    }

    ~LibevTimers() {
        ev_loop_destroy(loop);
    }

    void post(size_t i, const Payload &payload, evq_time delay) {
        slots[i].payload = payload;
        ev_timer_set(&slots[i].watcher, static_cast<double>(delay) * 1e-6, 0.);
        ev_timer_start(loop, &slots[i].watcher);
    }

    void cancel(size_t i) {
        ev_timer_stop(loop, &slots[i].watcher);
    }

    evq_time time_left(size_t i) {
        return std::llround(ev_timer_remaining(loop, &slots[i].watcher) * 1e6);
    }

private:
    static void on_timeout(struct ev_loop *, ev_timer *, int) {}

    struct ev_loop *loop = ev_loop_new(EVFLAG_AUTO);
    std::vector<Slot<ev_timer>> slots{pending};
};

// A tick is given to libuv as a millisecond, its smallest unit.
class LibuvTimers {
public:
    LibuvTimers() {
        require(uv_loop_init(&loop) == 0, "could not start libuv");
        for (auto &slot : slots) uv_timer_init(&loop, &slot.watcher);
    }

    ~LibuvTimers() {
        for (auto &slot : slots) uv_close(reinterpret_cast<uv_handle_t *>(&slot.watcher), nullptr);
        uv_run(&loop, UV_RUN_DEFAULT);
        uv_loop_close(&loop);
    }

    void post(size_t i, const Payload &payload, evq_time delay) {
        slots[i].payload = payload;
        uv_timer_start(&slots[i].watcher, on_timeout, static_cast<uint64_t>(delay), 0);
    }

    void cancel(size_t i) {
        uv_timer_stop(&slots[i].watcher);
    }

    evq_time time_left(size_t i) {
        return static_cast<evq_time>(uv_timer_get_due_in(&slots[i].watcher));
    }

private:
    static void on_timeout(uv_timer_t *) {}

    uv_loop_t loop{};
    std::vector<Slot<uv_timer_t>> slots{pending};
};

template <typename Queue>
class Cancels : public Contender {
public:
    Cancels() {
        for (size_t i = 0; i < pending; i++) queue.post(i, make_payload(i, 0), random.delay());
    }

protected:
    Queue queue;

private:
    uint64_t run_round() override {
        for (uint32_t count = 0; count < cancels_a_round; count++) {
            const size_t i = random.below(pending);
            queue.cancel(i);
            queue.post(i, make_payload(i, count), random.delay());
        }
        return cancels_a_round;
    }

    uint64_t checksum() override {
        Tally tally;
        for (size_t i = 0; i < pending; i++) tally.add_in_order(queue.time_left(i), {});
        return tally.sum;
    }

    Random random;
};

class EvqCancels : public Cancels<EvqTimers> {
    void warmed_up() override {
        warm_bytes = queue.bus.peak_bytes();
    }

    std::vector<Figure> figures() override {
        return {{"peak memory against the warm-up's", queue.bus.peak_bytes() / warm_bytes, at_most(1.1)},
                {"peak bytes a pending event", queue.bus.peak_bytes_an_event(), {}}};
    }

    double warm_bytes = 0;
};

} // namespace

void add_cancel(Workloads &workloads) {
    workloads.push_back({"cancel",
                         "cancel and post",
                         {entry<EvqCancels>("evq"), entry<Cancels<LibevTimers>>("libev"),
                          entry<Cancels<LibuvTimers>>("libuv")},
                         {"libev"},
                         at_least(1.5)});
}
