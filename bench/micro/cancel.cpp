// cancel: 10^5 events are pending; cancel a random one and post another, with a delay uniform in
// 1..10,000,000. The clock stands still. Memory must stay bounded: the timed rounds may raise the peak of the
// warm-up by a tenth at most.
//
// cancel/in-handler: evq makes the same calls from a handler, 100 pairs to a delivery. The peers need not.
#include "all.hpp"
#include "common.hpp"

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

    Bus bus{game_schema};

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
    void replace(uint32_t timers) {
        for (uint32_t count = 0; count < timers; count++) {
            const size_t i = random.below(pending);
            queue.cancel(i);
            queue.post(i, make_payload(i, count), random.delay());
        }
    }

    Queue queue;

private:
    uint64_t run_round() override {
        replace(cancels_a_round);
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

class EvqCancelsInHandler : public EvqCancels {
public:
    EvqCancelsInHandler() {
        evq_on(queue.bus, GAME_EVENT_KIND1, EVQ_ALL, on_event, this);
    }

private:
    static constexpr uint32_t cancels_a_delivery = 100;

    static evq_flow on_event(const evq_event *, void *user) {
        static_cast<EvqCancelsInHandler *>(user)->replace(cancels_a_delivery);
        return EVQ_PASS;
    }

    uint64_t run_round() override {
        for (uint32_t done = 0; done < cancels_a_round; done += cancels_a_delivery) {
            game_post_kind1(queue.bus, EVQ_ALL, {}, evq_asap());
            evq_dispatch(queue.bus, 0);
        }
        return cancels_a_round;
    }
};

} // namespace

void add_cancel(Workloads &workloads) {
    const Entry libev = entry<Cancels<LibevTimers>>("libev"), libuv = entry<Cancels<LibuvTimers>>("libuv");
    const char *const unit = "cancel and post";
    workloads.push_back(
        {"cancel/outside", unit, {entry<EvqCancels>("evq"), libev, libuv}, {"libev"}, at_least(1)});
    workloads.push_back(
        {"cancel/in-handler", unit, {entry<EvqCancelsInHandler>("evq"), libev}, {"libev"}, at_least(1)});
}
