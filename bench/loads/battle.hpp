// The rules of `battle`, written once over any queue.
#pragma once

#include "all.hpp"
#include "harness/xorshift.hpp"

#include <evq/evq.h>

Entry battle_on_evq(std::string name, uint32_t units);
Entry battle_by_hand(std::string name, uint32_t units);

// Delays are whole ticks of the simulation, so many events fall due together and priorities matter.
constexpr evq_time tick = 10'000;
constexpr evq_time poison_period = 25 * tick, payday_period = 50 * tick;
constexpr uint32_t players = 4;
constexpr uint32_t worker_spacing = 4; // every fourth unit is a worker, and hears of paydays

// The kinds of event that can be posted, numbered as the schema does.
enum class Kind : uint32_t { order, shot = 2, poison, reload, payday, alert, notice };

template <typename Queue>
class Battle final : public Contender {
public:
    struct Unit {
        Battle *battle;
        uint32_t id;
        int32_t health;
        bool is_poisoned, is_shielded;
    };

    explicit Battle(uint32_t count) : units(count), queue(*this, count) {
        for (uint32_t id = 0; id < count; id++) {
            units[id] = {this, id, 100, false, false};
            queue.listen(units[id]);
            queue.post_reloads(id, tick * (40 + random.below(80)));
        }
        queue.post_paydays();
        play(uint64_t{30} * count);
    }

    // Hears every event that a shield does not stop.
    void keep_statistics(Kind kind) {
        events++;
        witness.sum += static_cast<uint32_t>(kind);
    }

    void follow(Unit &self, const uint32_t *path, size_t steps) {
        witness.see(self.id + path[steps - 1]);
        if (self.is_poisoned) cure(self);
        if (steps % 2 || self.is_shielded) return;
        self.is_shielded = true;
        queue.raise_shield(self);
    }

    void absorb(Unit &self, uint32_t amount) {
        witness.see(amount);
        self.is_shielded = false;
    }

    void fire(const Unit &self) {
        const uint32_t roll = random.below(64);
        Unit &enemy = any_unit();
        witness.see(self.id);
        queue.post_shot(enemy.id, 5 + roll % 16, self.id, tick * (1 + roll / 4));
        if (roll >= 4 || enemy.is_poisoned) return;
        enemy.is_poisoned = true;
        queue.post_poison(enemy.id, 3);
    }

    void suffer(Unit &self, uint32_t amount) {
        witness.see(self.id + amount);
        self.health -= static_cast<int32_t>(amount);
        if (self.health > 0) return;
        self.health = 100;
        if (self.is_poisoned) cure(self);
        queue.post_alert(self.id);
        queue.post_notice(self.id % 2 ? "Unit lost" : "Our forces are under attack");
    }

    Witness witness;
    std::vector<Unit> units;

private:
    Unit &any_unit() {
        return units[random.below(static_cast<uint32_t>(units.size()))];
    }

    void cure(Unit &self) {
        self.is_poisoned = false;
        queue.cancel_poison(self.id);
    }

    uint64_t play(uint64_t least) {
        for (events = 0; events < least;) {
            for (size_t i = 0; i <= units.size() / 200; i++) {
                const uint32_t roll = random.below(1024);
                const uint32_t path[8] = {roll, 1, 2, 3, 4, 5, 6, 7};
                queue.post_order(any_unit().id, path, 1 + roll % 8);
            }
            queue.dispatch(now += 16'667);
        }
        return events;
    }

    uint64_t run_round() override {
        return play(400'000);
    }

    uint64_t checksum() override {
        return witness.sum;
    }

    Queue queue;
    Xorshift random;
    evq_time now = 0;
    uint64_t events = 0;
};
