// Timed queues behind one interface, so that a scene is written once. All deliver by time, then higher
// priority, then order of posting, by calling the scene's on_event(time, payload).
#pragma once

#include "common.hpp"

#include <algorithm>
#include <queue>
#include <vector>

template <typename Scene>
class EvqTimers {
public:
    explicit EvqTimers(Scene &scene) {
        game_on_kind0(bus, EVQ_ALL, on_event, &scene);
    }

    void post(evq_target target, const Payload &payload, evq_time delay) {
        game_post_kind0(bus, target, game_make_kind0(payload), evq_after(delay));
    }

    void post(evq_target target, const Payload &payload, evq_time delay, int16_t priority) {
        game_post_kind0(bus, target, game_make_kind0(payload), evq_with_priority(evq_after(delay), priority));
    }

    void dispatch(evq_time now) {
        evq_dispatch(bus, now);
    }

    Bus bus{game_schema};

private:
    static evq_flow on_event(const evq_event *event, const game_kind0_args *args, void *user) {
        static_cast<Scene *>(user)->on_event(event->time, args->payload);
        return EVQ_PASS;
    }
};

template <typename Args>
struct Timed {
    evq_time time;
    uint64_t order; // the priority, reversed, above the count of posts
    Args args;

    // Reversed, because the standard's heaps put the greatest first.
    bool operator<(const Timed &other) const {
        return time != other.time ? time > other.time : order > other.order;
    }
};

// Shallower than a binary heap, so it misses the cache less.
template <typename Item>
class FourAryHeap {
public:
    bool empty() const {
        return items.empty();
    }

    const Item &top() const {
        return items.front();
    }

    void push(const Item &item) {
        size_t hole = items.size();
        items.emplace_back();
        for (; hole > 0 && items[(hole - 1) / 4] < item; hole = (hole - 1) / 4)
            items[hole] = items[(hole - 1) / 4];
        items[hole] = item;
    }

    void pop() {
        const size_t last = items.size() - 1;
        size_t hole = 0;
        for (size_t first = 1; first < last; first = hole * 4 + 1) {
            size_t best = first;
            for (size_t child = first + 1; child < std::min(first + 4, last); child++)
                if (items[best] < items[child]) best = child;
            if (items[best] < items[last]) break;
            items[hole] = items[best];
            hole = best;
        }
        items[hole] = items[last];
        items.pop_back();
    }

private:
    std::vector<Item> items;
};

// A heap has no use for targets: its one handler finds the entity in the payload.
template <typename Scene, typename Heap>
class HeapTimers {
public:
    explicit HeapTimers(Scene &listener) : scene(listener) {}

    void post(evq_target, const Payload &payload, evq_time delay, int16_t priority = 0) {
        heap.push({clock + delay, static_cast<uint64_t>(INT16_MAX - priority) << 48 | posts++, payload});
    }

    void dispatch(evq_time now) {
        while (!heap.empty() && heap.top().time <= now) {
            const Timed<Payload> event = heap.top();
            heap.pop();
            clock = event.time;
            scene.on_event(event.time, event.args);
        }
        clock = now;
    }

private:
    Scene &scene;
    Heap heap;
    evq_time clock = 0;
    uint64_t posts = 0;
};

template <typename Scene>
using StdTimers = HeapTimers<Scene, std::priority_queue<Timed<Payload>>>;

template <typename Scene>
using FourAryTimers = HeapTimers<Scene, FourAryHeap<Timed<Payload>>>;

constexpr const char *std_heap = "std::priority_queue";
