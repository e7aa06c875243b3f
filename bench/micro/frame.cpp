// frame: post 10,000 events for the present, dispatch them, and repeat. Each type has one listener. There is
// one type, or there are 16 in runs of 64.
//
// mixed: the same with 16 types in random order, which every contender posts through the same switch. EnTT
// keeps a queue for each type, so it alone gives up the order across types.
#include "all.hpp"
#include "common.hpp"

#include <entt/signal/dispatcher.hpp>

// clang-format off
#define EACH_KIND(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
// clang-format on

namespace {

constexpr uint32_t kinds = 16;

template <uint32_t kind>
struct Kind {};

// Calls `action(Kind<kind>)`. The empty statements differ, which stops the compiler from folding the cases
// into one, as it could not in a game where each event is posted from code of its own.
template <typename Action>
[[gnu::always_inline]] inline void switch_on(uint32_t kind, Action action) {
    switch (kind) {
#define X(n)                                                                                                 \
    case n:                                                                                                  \
        action(Kind<n>{});                                                                                   \
        __asm__ volatile("" : : "i"(n));                                                                     \
        break;
        EACH_KIND(X)
#undef X
    default: break;
    }
}

// Out of line, as a game's handlers are: every contender pays for one call.
template <uint32_t kind>
[[gnu::noinline]] void handle(Kind<kind>, Tally &tally, const Payload &payload) {
    tally.add(payload, kind);
}

class EvqQueue {
public:
    explicit EvqQueue(Tally &tally) {
#define X(n) game_on_kind##n(bus, EVQ_ALL, on_event<n, game_kind##n##_args>, &tally);
        EACH_KIND(X)
#undef X
    }

#define X(n)                                                                                                 \
    [[gnu::always_inline]] void post(Kind<n>, const Payload &payload) {                                      \
        game_post_kind##n(bus, EVQ_ALL, game_make_kind##n(payload), evq_asap());                             \
    }
    EACH_KIND(X)
#undef X

    void dispatch() {
        evq_dispatch(bus, now += frame_ticks);
    }

private:
    template <uint32_t kind, typename Args>
    static evq_flow on_event(const evq_event *, const Args *args, void *user) {
        static_cast<Tally *>(user)->add(args->payload, kind);
        return EVQ_PASS;
    }

    Bus bus{game_schema};
    evq_time now = 0;
};

class EnttQueue {
public:
    explicit EnttQueue(Tally &tally) {
#define X(n) dispatcher.sink<Event<(n)>>().connect<&on_event<(n)>>(tally);
        EACH_KIND(X)
#undef X
    }

    template <uint32_t kind>
    [[gnu::always_inline]] void post(Kind<kind>, const Payload &payload) {
        dispatcher.enqueue<Event<kind>>(payload);
    }

    void dispatch() {
        dispatcher.update();
    }

private:
    template <uint32_t kind>
    struct Event {
        Payload payload;
    };

    template <uint32_t kind>
    static void on_event(Tally &tally, const Event<kind> &event) {
        tally.add(event.payload, kind);
    }

    entt::dispatcher dispatcher;
};

class ArrayQueue {
public:
    explicit ArrayQueue(Tally &listener) : tally(listener) {}

    template <uint32_t kind>
    [[gnu::always_inline]] void post(Kind<kind>, const Payload &payload) {
        if (count < events_a_frame) events[count++] = {kind, payload};
    }

    void dispatch() {
        for (size_t i = 0; i < count; i++)
            switch_on(events[i].kind, [&](auto kind) { handle(kind, tally, events[i].payload); });
        count = 0;
    }

private:
    struct Event {
        uint32_t kind;
        Payload payload;
    };

    Tally &tally;
    size_t count = 0;
    Event events[events_a_frame] = {};
};

enum class Mix { one_type, runs, random };

template <typename Queue, Mix mix>
class Frames : public Contender {
    uint64_t run_round() override {
        for (uint32_t frame = 0; frame < frames_a_round; frame++) {
            for (uint32_t i = 0; i < events_a_frame; i++) post(i, make_payload(i, frame));
            queue.dispatch();
        }
        return frames_a_round * events_a_frame;
    }

    [[gnu::always_inline]] void post(uint32_t i, const Payload &payload) {
        if constexpr (mix == Mix::one_type) {
            queue.post(Kind<0>{}, payload);
        } else {
            const auto next = static_cast<uint32_t>(mix == Mix::runs ? i / 64 % kinds : random.below(kinds));
            switch_on(next, [&](auto kind) { queue.post(kind, payload); });
        }
    }

    uint64_t checksum() override {
        return tally.sum;
    }

    Random random;
    Tally tally;
    Queue queue{tally};
};

template <Mix mix>
std::vector<Entry> entries() {
    return {entry<Frames<EvqQueue, mix>>("evq"), entry<Frames<EnttQueue, mix>>("EnTT"),
            entry<Frames<ArrayQueue, mix>>("an array and switch")};
}

} // namespace

void add_frame(Workloads &workloads) {
    workloads.push_back({"frame/1-type", "event", entries<Mix::one_type>(), {"EnTT"}, at_least(1)});
    workloads.push_back({"frame/16-types", "event", entries<Mix::runs>(), {"EnTT"}, at_least(1)});
    workloads.push_back({"mixed", "event", entries<Mix::random>(), {"an array and switch"}, at_least(0.8)});
}
