// Events that come back.
//
// next-frame: 10,000 events, each of which its handler posts again for the next frame.
//
// repeats: 10^5 repeating events, with periods from one frame to 10,000,000 ticks more.
#include "workloads/all.hpp"
#include "workloads/queues.hpp"

namespace {

class Frames : public Contender {
public:
    void on_event(evq_time time, const Payload &payload) {
        delivered++;
        tally.add_in_order(time, payload);
    }

protected:
    explicit Frames(uint32_t frames) : frames_a_round(frames) {}
    virtual void dispatch(evq_time now) = 0;

private:
    uint64_t run_round() override {
        delivered = 0;
        for (uint32_t frame = 0; frame < frames_a_round; frame++) dispatch(clock += frame_ticks);
        return delivered;
    }

    uint64_t checksum() override {
        return tally.sum;
    }

    uint32_t frames_a_round;
    evq_time clock = 0;
    uint64_t delivered = 0;
    Tally tally;
};

constexpr uint32_t next_frame_events = 10'000, next_frame_frames = 100;

class EvqNextFrame : public Frames {
public:
    EvqNextFrame() : Frames(next_frame_frames) {
        game_on_kind0(bus, EVQ_ALL, on_kind0, this);
        for (uint32_t i = 0; i < next_frame_events; i++)
            game_post_kind0(bus, EVQ_ALL, game_make_kind0(make_payload(i, i)), evq_next_frame());
    }

private:
    static evq_flow on_kind0(const evq_event *event, const game_kind0_args *args, void *user) {
        static_cast<EvqNextFrame *>(user)->on_event(0, args->payload);
        game_post_kind0(event->bus, EVQ_ALL, *args, evq_next_frame());
        return EVQ_PASS;
    }

    void dispatch(evq_time now) override {
        evq_dispatch(bus, now);
    }

    Bus bus;
};

class SwappedVectors : public Frames {
public:
    SwappedVectors() : Frames(next_frame_frames) {
        for (uint32_t i = 0; i < next_frame_events; i++) next.push_back(make_payload(i, i));
    }

private:
    [[gnu::noinline]] void handle(const Payload &payload) {
        on_event(0, payload);
        next.push_back(payload);
    }

    void dispatch(evq_time) override {
        current.swap(next);
        for (const Payload &payload : current) handle(payload);
        current.clear();
    }

    std::vector<Payload> current, next;
};

constexpr uint32_t repeat_frames = 512;

// Each payload's `amount` is its period.
std::vector<Payload> make_repeats() {
    Random random;
    std::vector<Payload> repeats(100'000);
    uint64_t entity = 0;
    for (Payload &repeat : repeats)
        repeat = make_payload(entity++, static_cast<uint32_t>(frame_ticks + random.delay()));
    return repeats;
}

class EvqRepeats : public Frames {
public:
    EvqRepeats() : Frames(repeat_frames) {
        for (const Payload &repeat : make_repeats())
            game_post_kind0(queue.bus, EVQ_ALL, game_make_kind0(repeat), evq_every(repeat.amount));
    }

private:
    void dispatch(evq_time now) override {
        queue.dispatch(now);
    }

    EvqTimers<Frames> queue{*this};
};

class StdRepeats : public Frames {
public:
    StdRepeats() : Frames(repeat_frames) {
        for (const Payload &repeat : make_repeats()) queue.post(EVQ_ALL, repeat, repeat.amount);
    }

    void on_event(evq_time time, const Payload &payload) {
        queue.post(EVQ_ALL, payload, payload.amount);
        Frames::on_event(time, payload);
    }

private:
    void dispatch(evq_time now) override {
        queue.dispatch(now);
    }

    StdTimers<StdRepeats> queue{*this};
};

} // namespace

void add_recurring(Workloads &workloads) {
    workloads.push_back(
        cliff("next-frame", "event", entry<EvqNextFrame>("evq"), entry<SwappedVectors>("two std::vectors")));
    workloads.push_back(cliff("repeats", "event", entry<EvqRepeats>("evq"), entry<StdRepeats>(std_heap)));
}
