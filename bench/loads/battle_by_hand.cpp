// The queue of `battle` by hand: a list of orders, a binary heap for combat, a list of notices, and a switch.
// A shield is a flag, an alert follows its cause at once, and a cured poison is dropped when it comes due.
#include "battle.hpp"

#include <algorithm>
#include <cstring>
#include <queue>

namespace {

class HandQueue {
public:
    HandQueue(Battle<HandQueue> &game, uint32_t units) : battle(game), cures(units) {}

    template <typename Unit>
    void listen(Unit &) {}

    template <typename Unit>
    void raise_shield(Unit &) {}

    void post_order(uint32_t id, const uint32_t *path, uint32_t steps) {
        Order &order = orders.emplace_back();
        order.unit = id;
        order.steps = steps;
        std::copy_n(path, steps, order.path);
    }

    void post_reloads(uint32_t id, evq_time period) {
        push(period, 1, Kind::reload, id, 0, static_cast<uint32_t>(period));
    }

    void post_paydays() {
        push(payday_period, -1, Kind::payday, 0, 0, 0);
    }

    void post_shot(uint32_t id, uint32_t amount, uint32_t shooter, evq_time delay) {
        push(delay, 0, Kind::shot, id, amount, shooter);
    }

    void post_poison(uint32_t id, uint32_t amount) {
        push(poison_period, 0, Kind::poison, id, amount, cures[id]);
    }

    void cancel_poison(uint32_t id) {
        cures[id]++;
    }

    void post_alert(uint32_t id) {
        alerts.push_back(id);
    }

    void post_notice(const char *text) {
        std::strcpy(notices.emplace_back().text, text);
    }

    void dispatch(evq_time now);

private:
    struct Order {
        uint32_t unit, steps, path[8];
    };

    struct Notice {
        char text[32];
    };

    struct Event {
        evq_time time;
        uint64_t order; // the priority, reversed, above the count of posts
        Kind kind;
        uint32_t unit, amount;
        uint32_t detail; // a reload's period, a shot's shooter, or how many cures came before a poison

        // Reversed, because the standard's heaps put the greatest first.
        bool operator<(const Event &other) const {
            return time != other.time ? time > other.time : order > other.order;
        }
    };

    void push(evq_time delay, int priority, Kind kind, uint32_t unit, uint32_t amount, uint32_t detail) {
        heap.push(
            {clock + delay, static_cast<uint64_t>(1 - priority) << 56 | posts++, kind, unit, amount, detail});
    }

    void deliver(const Event &event);

    Battle<HandQueue> &battle;
    std::vector<uint32_t> cures, alerts;
    std::vector<Order> orders;
    std::priority_queue<Event> heap;
    std::vector<Notice> notices;
    evq_time clock = 0;
    uint64_t posts = 0;
};

void HandQueue::deliver(const Event &event) {
    auto &unit = battle.units[event.unit];
    switch (event.kind) {
    case Kind::reload:
        post_reloads(event.unit, event.detail);
        battle.keep_statistics(event.kind);
        return battle.fire(unit);
    case Kind::payday:
        post_paydays();
        battle.keep_statistics(event.kind);
        for (size_t i = 0; i < battle.units.size(); i += worker_spacing)
            battle.witness.see(battle.units[i].id);
        return;
    case Kind::poison:
        if (event.detail != cures[event.unit]) return;
        post_poison(event.unit, event.amount);
        [[fallthrough]];
    default:
        if (unit.is_shielded) return battle.absorb(unit, event.amount);
        battle.keep_statistics(event.kind);
        return battle.suffer(unit, event.amount);
    }
}

void HandQueue::dispatch(evq_time now) {
    for (const Order &order : orders) {
        battle.keep_statistics(Kind::order);
        battle.follow(battle.units[order.unit], order.path, order.steps);
    }
    orders.clear();

    while (!heap.empty() && heap.top().time <= now) {
        const Event event = heap.top();
        heap.pop();
        clock = event.time;
        deliver(event);
        for (const uint32_t unit : alerts) {
            battle.keep_statistics(Kind::alert);
            for (uint32_t i = 0; i < players; i++) battle.witness.see(unit);
        }
        alerts.clear();
    }
    clock = now;

    for (const Notice &notice : notices) {
        battle.keep_statistics(Kind::notice);
        battle.witness.see(static_cast<uint8_t>(notice.text[0]));
    }
    notices.clear();
}

} // namespace

Entry battle_by_hand(std::string name, uint32_t units) {
    return entry<Battle<HandQueue>>(std::move(name), units);
}
