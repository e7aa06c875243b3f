// `frame` with one type and one thing more, which must not put an event on a slower path: a sender, a wait
// for the next frame, or a second listener that hears every type. Each is compared with evq's plain frame.
//
// frame/string: the argument is a string of 20 bytes, which EnTT carries as a std::string.
#include "all.hpp"
#include "common.hpp"

#include <entt/signal/dispatcher.hpp>

namespace {

enum class Extra { none, sender, next_frame, any_listener };

template <Extra extra>
class EvqQueue {
public:
    explicit EvqQueue(Tally &tally) {
        game_on_kind0(bus, EVQ_ALL, tally_kind0, &tally);
        if (extra == Extra::any_listener) evq_on_any(bus, EVQ_ALL, count, &heard);
    }

    void post(uint32_t i, uint32_t frame) {
        const evq_when when = extra == Extra::sender       ? evq_with_sender(evq_asap(), i)
                              : extra == Extra::next_frame ? evq_next_frame()
                                                           : evq_asap();
        game_post_kind0(bus, EVQ_ALL, game_make_kind0(make_payload(i, frame)), when);
    }

    void dispatch() {
        evq_dispatch(bus, now += frame_ticks);
    }

private:
    static evq_flow count(const evq_event *, void *heard) {
        ++*static_cast<uint64_t *>(heard);
        return EVQ_PASS;
    }

    Bus bus{game_schema};
    evq_time now = 0;
    uint64_t heard = 0;
};

const char *const texts[] = {"weapons/rifle_fire_1", "npc/guard/alert_0002"};

class EvqChat {
public:
    explicit EvqChat(Tally &tally) {
        game_on_chat(bus, EVQ_ALL, on_chat, &tally);
    }

    void post(uint32_t i, uint32_t) {
        game_post_chat(bus, EVQ_ALL, game_make_chat(texts[i % 2]), evq_asap());
    }

    void dispatch() {
        evq_dispatch(bus, now += frame_ticks);
    }

private:
    static evq_flow on_chat(const evq_event *, const game_chat_args *chat, void *tally) {
        static_cast<Tally *>(tally)->sum += static_cast<uint8_t>(chat->text[19]);
        return EVQ_PASS;
    }

    Bus bus{game_schema};
    evq_time now = 0;
};

class EnttChat {
public:
    explicit EnttChat(Tally &tally) {
        dispatcher.sink<Chat>().connect<&on_chat>(tally);
    }

    void post(uint32_t i, uint32_t) {
        dispatcher.enqueue<Chat>(texts[i % 2]);
    }

    void dispatch() {
        dispatcher.update();
    }

private:
    struct Chat {
        std::string text;
    };

    static void on_chat(Tally &tally, const Chat &chat) {
        tally.sum += static_cast<uint8_t>(chat.text[19]);
    }

    entt::dispatcher dispatcher;
};

template <typename Queue>
class Frames : public Contender {
    uint64_t run_round() override {
        for (uint32_t frame = 0; frame < frames_a_round; frame++) {
            for (uint32_t i = 0; i < events_a_frame; i++) queue.post(i, frame);
            queue.dispatch();
        }
        return frames_a_round * events_a_frame;
    }

    uint64_t checksum() override {
        return tally.sum;
    }

    Tally tally;
    Queue queue{tally};
};

template <Extra extra>
Workload frame_with(const char *name) {
    const Entry plain = entry<Frames<EvqQueue<Extra::none>>>("evq's plain frame");
    return {name, "event", {entry<Frames<EvqQueue<extra>>>("evq"), plain}, {plain.name}, at_least(0.7)};
}

} // namespace

void add_extras(Workloads &workloads) {
    workloads.push_back(frame_with<Extra::sender>("frame/sender"));
    workloads.push_back(frame_with<Extra::next_frame>("frame/next-frame"));
    workloads.push_back(frame_with<Extra::any_listener>("frame/any-listener"));
    workloads.push_back({"frame/string",
                         "event",
                         {entry<Frames<EvqChat>>("evq"), entry<Frames<EnttChat>>("EnTT")},
                         {"EnTT"},
                         at_least(1)});
}
