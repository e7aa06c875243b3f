// A scene of timers, each of which posts itself again with a random delay when it is delivered.
#pragma once

#include "harness/clock.hpp"
#include "harness/statistics.hpp"
#include "harness/workload.hpp"
#include "queues.hpp"

struct TimerScene {
    uint32_t pending;
    // Several times the mean delay, so that every round has its share of a queue's rare chores.
    uint32_t frames = 1024;
    evq_time frame = frame_ticks;
    evq_time longest = longest_delay;
    evq_time start = 0;
};

// How a timer is posted again. Another scene hides one of these functions with its own.
struct UniformBroadcasts {
    static evq_target target(const Payload &) {
        return EVQ_ALL;
    }

    static evq_time delay(Random &random, evq_time longest) {
        return random.delay(longest);
    }
};

template <template <typename> class Queue, typename Rule = UniformBroadcasts>
class Timers : public Contender {
public:
    explicit Timers(const TimerScene &shape) : scene(shape), now(shape.start) {
        queue.dispatch(now);
        for (uint32_t i = 0; i < scene.pending; i++) {
            const Payload payload = make_payload(i, i);
            queue.post(Rule::target(payload), payload, random.remaining_delay(scene.longest));
        }
    }

    uint64_t run_round() override {
        delivered = 0;
        for (uint32_t frame = 0; frame < scene.frames; frame++) run_frame();
        return delivered;
    }

    uint64_t checksum() override {
        return tally.sum;
    }

    void on_event(evq_time time, const Payload &payload) {
        delivered++;
        tally.add_in_order(time, payload);
        queue.post(Rule::target(payload), payload, Rule::delay(random, scene.longest));
    }

    Queue<Timers> queue{*this};

protected:
    void run_frame() {
        queue.dispatch(now += scene.frame);
    }

    TimerScene scene;
    uint64_t delivered = 0;

private:
    evq_time now;
    Random random;
    Tally tally;
};

// evq with each frame timed. Reading the clock counts against it, so use this only where frames are long.
class WatchedTimers : public Timers<EvqTimers> {
public:
    WatchedTimers(const TimerScene &shape, Target slow_frame, Target bytes)
        : Timers(shape), slow_frame_target(slow_frame), bytes_target(bytes) {}

private:
    uint64_t run_round() override {
        delivered = 0;
        double start = nanoseconds();
        for (uint32_t frame = 0; frame < scene.frames; frame++) {
            run_frame();
            const double end = nanoseconds();
            times.push_back(end - start);
            start = end;
        }
        return delivered;
    }

    void warmed_up() override {
        times.clear();
    }

    std::vector<Figure> figures() override {
        const double usual = median(times);
        return {
            {"99th-percentile frame against the median", quantile(times, 0.99) / usual, slow_frame_target},
            {"worst frame against the median", quantile(times, 1) / usual, {}},
            {"peak bytes a pending event", queue.bus.peak_bytes_an_event(), bytes_target}};
    }

    Target slow_frame_target, bytes_target;
    std::vector<double> times;
};
