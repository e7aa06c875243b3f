// A server that asks how long it may sleep each time that it has cancelled the earliest of 10^5 timers.
//
// oldest: every timeout is as long, so the earliest is the oldest, and a new one takes its place.
//
// newest: a short timeout comes and goes in front of the long ones.
#include "workloads/all.hpp"
#include "workloads/game.hpp"

#include <map>

namespace {

constexpr size_t pending = 100'000;
constexpr uint32_t cancels_a_round = 100'000;

class EvqTimeouts {
public:
    using Handle = evq_handle;

    Handle post(evq_time time) {
        return game_post_kind0(bus, EVQ_ALL, game_make_kind0(make_payload(0, 0)), evq_at(time));
    }

    evq_time cancel_and_peek(Handle handle) {
        evq_cancel(bus, handle);
        evq_time time = -1;
        evq_next_time(bus, EVQ_ALL_PHASES, &time);
        return time;
    }

    void advance(evq_time now) {
        evq_dispatch(bus, now);
    }

private:
    Bus bus;
};

class StdTimeouts {
public:
    using Handle = std::multimap<evq_time, Payload>::iterator;

    Handle post(evq_time time) {
        return timers.emplace(time, make_payload(0, 0));
    }

    evq_time cancel_and_peek(Handle handle) {
        timers.erase(handle);
        return timers.empty() ? -1 : timers.begin()->first;
    }

    void advance(evq_time now) {
        require(timers.empty() || timers.begin()->first > now, "a timeout expired");
    }

private:
    std::multimap<evq_time, Payload> timers;
};

template <typename Queue>
class Timeouts : public Contender {
public:
    explicit Timeouts(bool takes_oldest) : cancels_oldest(takes_oldest) {
        for (auto &handle : handles) handle = post_long_timeout();
    }

private:
    typename Queue::Handle post_long_timeout() {
        queue.advance(now);
        now += random.delay(100);
        return queue.post(now + 3 * longest_delay);
    }

    uint64_t run_round() override {
        for (uint32_t i = 0; i < cancels_a_round; i++) {
            auto &oldest = handles[i % pending];
            const auto earliest = cancels_oldest ? oldest : queue.post(now + random.delay());
            tally.add_in_order(queue.cancel_and_peek(earliest), {});
            if (cancels_oldest) oldest = post_long_timeout();
        }
        return cancels_a_round;
    }

    uint64_t checksum() override {
        return tally.sum;
    }

    bool cancels_oldest;
    evq_time now = 0;
    Random random;
    Tally tally;
    Queue queue;
    std::vector<typename Queue::Handle> handles{pending};
};

Workload next_time(const std::string &name, bool cancels_oldest) {
    return cliff("next-time/" + name, "cancel", entry<Timeouts<EvqTimeouts>>("evq", cancels_oldest),
                 entry<Timeouts<StdTimeouts>>("std::multimap", cancels_oldest));
}

} // namespace

void add_next_time(Workloads &workloads) {
    workloads.push_back(next_time("oldest", true));
    workloads.push_back(next_time("newest", false));
}
