// The queue of `battle` as a user of evq writes it.
#include "battle.hpp"
#include "harness/bus.hpp"

#include "strategy_events.h"

namespace {

class EvqQueue {
public:
    EvqQueue(Battle<EvqQueue> &battle, uint32_t units);

    template <typename Unit>
    void listen(Unit &self) {
        strategy_on_order(bus, self.id, hear<Unit>, &self);
        strategy_on_harm(bus, self.id, hear<Unit>, &self);
        strategy_on_reload(bus, self.id, hear<Unit>, &self);
        if (self.id % worker_spacing == 0) strategy_on_payday(bus, self.id, hear<Unit>, &self);
    }

    template <typename Unit>
    void raise_shield(Unit &self) {
        const evq_listener shield = strategy_on_harm(bus, self.id, absorb<Unit>, &self);
        evq_set_listener_order(bus, shield, -1);
        evq_set_listener_once(bus, shield);
    }

    void post_order(uint32_t id, const uint32_t *path, uint32_t steps) {
        strategy_post_order(bus, id, {{path, steps}}, evq_asap());
    }

    void post_reloads(uint32_t id, evq_time period) {
        strategy_post_reload(bus, id, evq_every(period));
    }

    void post_paydays() {
        strategy_post_payday(bus, EVQ_ALL, evq_every(payday_period));
    }

    void post_shot(uint32_t id, uint32_t amount, uint32_t shooter, evq_time delay) {
        strategy_post_shot(bus, id, strategy_make_shot(amount, shooter), evq_after(delay));
    }

    void post_poison(uint32_t id, uint32_t amount) {
        strategy_post_poison(bus, id, strategy_make_poison(amount), evq_every(poison_period));
    }

    void cancel_poison(uint32_t id) {
        evq_cancel_type_target(bus, STRATEGY_EVENT_POISON, id);
    }

    void post_alert(uint32_t id) {
        strategy_post_alert(bus, EVQ_ALL, {id}, evq_asap());
    }

    void post_notice(const char *text) {
        strategy_post_notice(bus, EVQ_ALL, {text}, evq_asap());
    }

    void dispatch(evq_time now) {
        evq_dispatch(bus, now);
    }

private:
    template <typename Unit, typename Args>
    static evq_flow hear(const evq_event *, [[maybe_unused]] const Args *args, void *user) {
        Unit &self = *static_cast<Unit *>(user);
        auto &battle = *self.battle;
        if constexpr (std::is_same_v<Args, strategy_order_args>)
            battle.follow(self, args->path.items, args->path.count);
        if constexpr (std::is_same_v<Args, strategy_harm_args>) battle.suffer(self, args->amount);
        if constexpr (std::is_same_v<Args, strategy_reload_args>) battle.fire(self);
        if constexpr (std::is_same_v<Args, strategy_payday_args>) battle.witness.see(self.id);
        return EVQ_PASS;
    }

    template <typename Unit>
    static evq_flow absorb(const evq_event *, const strategy_harm_args *harm, void *user) {
        Unit &self = *static_cast<Unit *>(user);
        self.battle->absorb(self, harm->amount);
        return EVQ_CONSUME;
    }

    Bus bus{strategy_schema};
};

evq_flow keep_statistics(const evq_event *event, void *battle) {
    static_cast<Battle<EvqQueue> *>(battle)->keep_statistics(static_cast<Kind>(event->type));
    return EVQ_PASS;
}

evq_flow warn_player(const evq_event *, const strategy_alert_args *alert, void *witness) {
    static_cast<Witness *>(witness)->see(alert->unit);
    return EVQ_PASS;
}

evq_flow show_notice(const evq_event *, const strategy_notice_args *notice, void *witness) {
    static_cast<Witness *>(witness)->see(static_cast<uint8_t>(notice->text[0]));
    return EVQ_PASS;
}

EvqQueue::EvqQueue(Battle<EvqQueue> &battle, uint32_t) {
    evq_on_any(bus, EVQ_ALL, keep_statistics, &battle);
    for (uint32_t i = 0; i < players; i++) strategy_on_alert(bus, EVQ_ALL, warn_player, &battle.witness);
    strategy_on_notice(bus, EVQ_ALL, show_notice, &battle.witness);
}

} // namespace

Entry battle_on_evq(std::string name, uint32_t units) {
    return entry<Battle<EvqQueue>>(std::move(name), units);
}
