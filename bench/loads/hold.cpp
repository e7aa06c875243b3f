// hold: the classic measure of a simulation's event list. So many entities each have one event pending, and
// each posts it again an exponentially distributed time on. The clock moves from one event to the next.
//
// hold/dispatch drives evq by evq_next_time and evq_dispatch, and hold/run by evq_run.
#include "all.hpp"
#include "harness/bus.hpp"
#include "harness/xorshift.hpp"

#include "simulation_events.h"

#include <array>
#include <cmath>

namespace {

constexpr evq_time mean_delay = 1'000'000'000;
constexpr evq_time events_a_round = 500'000;

class Hold : public Contender {
protected:
    explicit Hold(uint32_t entities) : round_length(events_a_round * mean_delay / entities) {
        Xorshift uniform(1234567);
        for (evq_time &delay : delays) {
            const double fraction = std::ldexp(static_cast<double>((uniform.bits() >> 11) + 1), -53);
            delay = 1 + static_cast<evq_time>(-mean_delay * std::log(fraction));
        }
    }

    evq_time next_delay() {
        const uint64_t bits = random.bits();
        return delays[bits % delays.size()] + static_cast<evq_time>(bits >> 48);
    }

    virtual void run_until(evq_time until) = 0;

    Witness witness;

private:
    uint64_t run_round() override {
        witness.count = 0;
        run_until(end += round_length);
        return witness.count;
    }

    uint64_t checksum() override {
        return witness.sum;
    }

    Xorshift random;
    evq_time round_length, end = 0;
    std::array<evq_time, 4096> delays{}; // drawn beforehand, so that logarithms are not timed
};

class HoldByDispatch : public Hold {
public:
    explicit HoldByDispatch(uint32_t entities) : Hold(entities) {
        simulation_on_hold(bus, EVQ_ALL, on_hold, this);
        for (uint32_t i = 0; i < entities; i++)
            simulation_post_hold(bus, EVQ_ALL, {i}, evq_after(next_delay()));
    }

protected:
    Bus bus{simulation_schema};

private:
    static evq_flow on_hold(const evq_event *event, const simulation_hold_args *args, void *user) {
        auto &self = *static_cast<HoldByDispatch *>(user);
        self.witness.see(static_cast<uint64_t>(event->time) + args->entity);
        simulation_post_hold(event->bus, EVQ_ALL, *args, evq_after(self.next_delay()));
        return EVQ_PASS;
    }

    void run_until(evq_time until) override {
        for (evq_time next; evq_next_time(bus, 0, &next) && next <= until;) evq_dispatch(bus, next);
    }
};

class HoldByRun : public HoldByDispatch {
public:
    using HoldByDispatch::HoldByDispatch;

private:
    void run_until(evq_time until) override {
        require(evq_run(bus, until) == EVQ_OK, "the run failed");
    }
};

// A binary heap of callbacks, first in first out among equal times.
class HoldOnHeap : public Hold {
public:
    explicit HoldOnHeap(uint32_t entities) : Hold(entities), heap(entities) {
        for (uint32_t i = 0; i < entities; i++) push(next_delay(), on_hold, i);
    }

private:
    using Callback = void (*)(HoldOnHeap &self, evq_time now, uint64_t data);

    struct Item {
        evq_time time;
        uint64_t order;
        Callback call;
        uint64_t data;

        bool operator<(const Item &other) const {
            return time != other.time ? time < other.time : order < other.order;
        }
    };

    static void on_hold(HoldOnHeap &self, evq_time now, uint64_t entity) {
        self.witness.see(static_cast<uint64_t>(now) + entity);
        self.push(now + self.next_delay(), on_hold, entity);
    }

    void push(evq_time time, Callback call, uint64_t data) {
        const Item item = {time, next_order++, call, data};
        size_t hole = count++;
        for (; hole && item < heap[(hole - 1) / 2]; hole = (hole - 1) / 2) heap[hole] = heap[(hole - 1) / 2];
        heap[hole] = item;
    }

    void run_until(evq_time until) override {
        while (count && heap[0].time <= until) {
            const size_t left = --count;
            const Item first = heap[0], last = heap[left];
            size_t hole = 0;
            for (size_t child; (child = 2 * hole + 1) < left; hole = child) {
                child += child + 1 < left && heap[child + 1] < heap[child];
                if (!(heap[child] < last)) break;
                heap[hole] = heap[child];
            }
            heap[hole] = last;
            first.call(*this, first.time, first.data);
        }
    }

    std::vector<Item> heap;
    size_t count = 0;
    uint64_t next_order = 0;
};

template <typename OnEvq>
Workload hold(const std::string &group, uint32_t entities, double speed) {
    const Entry peer = entry<HoldOnHeap>("a binary heap", entities);
    return {group + std::to_string(entities),
            "event",
            {entry<OnEvq>("evq", entities), peer},
            {peer.name},
            at_least(speed)};
}

} // namespace

void add_hold(Workloads &workloads) {
    for (const uint32_t entities : {10u, 100u, 1'000u})
        workloads.push_back(hold<HoldByDispatch>("hold/dispatch/", entities, 0.6));
    workloads.push_back(hold<HoldByDispatch>("hold/dispatch/", 100'000, 2));
    for (const uint32_t entities : {10u, 100u, 1'000u})
        workloads.push_back(hold<HoldByRun>("hold/run/", entities, 0.9));
}
