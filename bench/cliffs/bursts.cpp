// Many events posted together, then dispatched together.
//
// one-tick: all are due on the same tick, the present or a later one, with 1,000 priorities in random order.
//
// 1KiB-strings: 1,000 events each carry a string of 1 KiB, for the present or with the delays of `timers`.
#include "micro/all.hpp"
#include "micro/queues.hpp"

namespace {

template <template <typename> class Queue>
class OneTick : public Contender {
public:
    OneTick(uint32_t events, evq_time due_after) : size(events), delay(due_after) {}

    void on_event(evq_time time, const Payload &payload) {
        tally.add_in_order(time, payload);
    }

private:
    uint64_t run_round() override {
        uint64_t posted = 0;
        for (; posted < 500'000; posted += size) {
            for (uint32_t i = 0; i < size; i++)
                queue.post(EVQ_ALL, make_payload(i, i), delay, static_cast<int16_t>(random.below(1000)));
            queue.dispatch(now += delay + 1);
        }
        return posted;
    }

    uint64_t checksum() override {
        return tally.sum;
    }

    uint32_t size;
    evq_time delay, now = 0;
    Random random;
    Tally tally;
    Queue<OneTick> queue{*this};
};

Workload one_tick(const std::string &name, uint32_t events, evq_time delay) {
    return cliff("one-tick/" + name, "event", entry<OneTick<EvqTimers>>("evq", events, delay),
                 entry<OneTick<StdTimers>>(std_heap, events, delay));
}

constexpr size_t text_length = 1024;

void read_text(Tally &tally, evq_time time, const char *text) {
    tally.add_in_order(
        time, make_payload(static_cast<uint8_t>(text[0]), static_cast<uint8_t>(text[text_length - 1])));
}

class EvqChat {
public:
    explicit EvqChat(Tally &tally) {
        game_on_chat(bus, EVQ_ALL, on_chat, &tally);
    }

    void post(const char *text, evq_time delay) {
        game_post_chat(bus, EVQ_ALL, game_make_chat(text), evq_after(delay));
    }

    void dispatch(evq_time now) {
        evq_dispatch(bus, now);
    }

private:
    static evq_flow on_chat(const evq_event *event, const game_chat_args *args, void *user) {
        read_text(*static_cast<Tally *>(user), event->time, args->text);
        return EVQ_PASS;
    }

    Bus bus{game_schema};
};

class StdChat {
public:
    explicit StdChat(Tally &listener) : tally(listener) {}

    void post(const char *text, evq_time delay) {
        heap.push({clock + delay, posts++, text});
    }

    void dispatch(evq_time now) {
        for (; !heap.empty() && heap.top().time <= now; heap.pop())
            read_text(tally, heap.top().time, heap.top().args.c_str());
        clock = now;
    }

private:
    Tally &tally;
    std::priority_queue<Timed<std::string>> heap;
    evq_time clock = 0;
    uint64_t posts = 0;
};

template <typename Queue>
class Strings : public Contender {
public:
    explicit Strings(bool has_delays) : is_delayed(has_delays) {}

private:
    uint64_t run_round() override {
        constexpr size_t bursts = 100, events = 1'000;
        for (size_t burst = 0; burst < bursts; burst++) {
            for (size_t i = 0; i < events; i++)
                queue.post(texts[random.below(texts.size())].c_str(), is_delayed ? random.delay() : 0);
            queue.dispatch(now += longest_delay);
        }
        return bursts * events;
    }

    uint64_t checksum() override {
        return tally.sum;
    }

    bool is_delayed;
    std::vector<std::string> texts{std::string(text_length, 'a'), std::string(text_length, 'b')};
    evq_time now = 0;
    Random random;
    Tally tally;
    Queue queue{tally};
};

Workload strings(const std::string &name, bool is_delayed) {
    return cliff("1KiB-strings/" + name, "event", entry<Strings<EvqChat>>("evq", is_delayed),
                 entry<Strings<StdChat>>(std_heap, is_delayed));
}

} // namespace

void add_bursts(Workloads &workloads) {
    workloads.push_back(one_tick("present/1e4", 10'000, 0));
    workloads.push_back(one_tick("present/1e6", 1'000'000, 0));
    workloads.push_back(one_tick("future/1e4", 10'000, 1'000'000));
    workloads.push_back(one_tick("future/1e6", 1'000'000, 1'000'000));
    workloads.push_back(strings("present", false));
    workloads.push_back(strings("delayed", true));
}
