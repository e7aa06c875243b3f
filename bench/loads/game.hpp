// The rules of `game`, written once over any queue.
#pragma once

#include "all.hpp"
#include "harness/xorshift.hpp"

#include <evq/evq.h>

Entry game_on_evq(std::string name, uint32_t entities);
Entry game_on_modules(std::string name, uint32_t entities);
Entry game_by_hand(std::string name, uint32_t entities);

template <typename Queue>
class World final : public Contender {
public:
    // The low half of an id is the entity's index, and the high half counts its lives.
    struct Entity {
        World *world;
        uint64_t id;
        float health;
        typename Queue::Handle animation, sight;
    };

    explicit World(uint32_t count) : entities(count) {
        for (uint32_t i = 0; i < count; i++) {
            entities[i].world = this;
            entities[i].id = i;
            spawn(entities[i]);
        }
        play(uint64_t{100} * count); // until timers of every kind are pending
    }

    void think(Entity &self) {
        static const char *const sounds[] = {"step", "weapons/rifle_fire", "npc/guard/alert_02",
                                             "impact_metal"};
        witness.see(self.id);
        queue.post_think(self.id, 50'000 + random.below(150'000));
        const uint32_t roll = random.below(100);
        const Entity &other = entities[random.below(static_cast<uint32_t>(entities.size()))];
        const typename Queue::Vec3 at = {static_cast<float>(roll), 1, 2};
        if (roll < 40) {
            queue.post_moved(self.id, at);
        } else if (roll < 60) {
            queue.post_damage(other.id, self.id, {roll, 9, at});
            queue.post_sound(self.id, sounds[roll & 3], at);
        } else if (roll < 80) {
            queue.send_can_see(other.id, self.id);
            queue.put_off_lost_sight(self.sight, self.id, 3'000'000);
        } else {
            queue.cancel(self.animation);
            self.animation = queue.post_anim_done(self.id, roll, 300'000 + random.below(900'000));
        }
    }

    void take_damage(Entity &self, uint64_t sender, const typename Queue::Damage &damage) {
        witness.see(sender + damage.weapon);
        if (self.health <= 0) return;
        self.health -= damage.amount;
        if (self.health <= 0) queue.post_died(self.id, sender);
    }

    void die(Entity &self, uint64_t killer) {
        witness.see(killer);
        queue.forget(self.id);
        spawn(self);
    }

    Witness witness;
    std::vector<Entity> entities;

private:
    void spawn(Entity &self) {
        self.id += uint64_t{1} << 32;
        self.health = 100;
        self.animation = self.sight = {};
        queue.listen(self);
        queue.post_think(self.id, 1 + random.below(200'000));
    }

    uint64_t play(uint64_t events) {
        const uint64_t before = witness.count;
        while (witness.count - before < events) queue.dispatch(now += 16'667);
        return witness.count - before;
    }

    uint64_t run_round() override {
        return play(400'000);
    }

    uint64_t checksum() override {
        return witness.sum;
    }

    Queue queue{*this};
    Xorshift random;
    evq_time now = 0;
};
