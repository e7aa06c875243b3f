// The queue of `game` as a user of evq writes it. This file is compiled twice: for one schema, and for the
// same events in four modules.
#include "game.hpp"
#include "harness/bus.hpp"

#ifdef IN_MODULES
#include "audio_events.h"
#include "combat_events.h"
#include "motion_events.h"
#define LIFE(name) life_##name
#define COMBAT(name) combat_##name
#define MOTION(name) motion_##name
#define AUDIO(name) audio_##name
#define GAME_ON_EVQ game_on_modules
#else
#include "shooter_events.h"
#define LIFE(name) shooter_##name
#define COMBAT LIFE
#define MOTION LIFE
#define AUDIO LIFE
#define GAME_ON_EVQ game_on_evq
#endif

namespace {

class EvqQueue {
public:
    using Handle = evq_handle;
    using Vec3 = LIFE(vec3);
    using Damage = COMBAT(damage_args);
    using Game = World<EvqQueue>;

    explicit EvqQueue(Game &world);

    template <typename Entity>
    void listen(Entity &self) {
        LIFE(on_think)(bus, self.id, hear<Entity>, &self);
        COMBAT(on_damage)(bus, self.id, hear<Entity>, &self);
        LIFE(on_died)(bus, self.id, hear<Entity>, &self);
        MOTION(on_anim_done)(bus, self.id, hear<Entity>, &self);
        COMBAT(on_lost_sight)(bus, self.id, hear<Entity>, &self);
        MOTION(on_moved)(bus, self.id, hear<Entity>, &self);
        COMBAT(on_can_see)(bus, self.id, hear<Entity>, &self);
        MOTION(on_use)(bus, self.id, hear<Entity>, &self);
    }

    void post_think(uint64_t id, evq_time delay) {
        LIFE(post_think)(bus, id, evq_after(delay));
    }

    void post_moved(uint64_t id, Vec3 to) {
        MOTION(post_moved)(bus, id, {to}, evq_next_frame());
    }

    void post_damage(uint64_t id, uint64_t sender, Damage damage) {
        COMBAT(post_damage)(bus, id, damage, evq_with_sender(evq_asap(), sender));
    }

    void post_sound(uint64_t id, const char *name, Vec3 at) {
        AUDIO(post_sound)(bus, id, {name, at}, evq_asap());
    }

    void post_died(uint64_t id, uint64_t killer) {
        LIFE(post_died)(bus, id, {killer}, evq_asap());
    }

    Handle post_anim_done(uint64_t id, uint32_t animation, evq_time delay) {
        return MOTION(post_anim_done)(bus, id, {animation}, evq_after(delay));
    }

    void send_can_see(uint64_t id, uint64_t who) {
        COMBAT(send_can_see)(bus, id, {who});
    }

    void put_off_lost_sight(Handle &timeout, uint64_t id, evq_time delay) {
        if (evq_reschedule(bus, timeout, evq_after(delay)) == EVQ_STALE)
            timeout = COMBAT(post_lost_sight)(bus, id, evq_after(delay));
    }

    void cancel(Handle handle) {
        evq_cancel(bus, handle);
    }

    void forget(uint64_t id) {
        evq_forget(bus, id);
    }

    void dispatch(evq_time now) {
        evq_dispatch(bus, now);
    }

private:
    template <typename Entity, typename Args>
    static evq_flow hear([[maybe_unused]] const evq_event *event, [[maybe_unused]] const Args *args,
                         void *user) {
        Entity &self = *static_cast<Entity *>(user);
        auto &world = *self.world;
        if constexpr (std::is_same_v<Args, LIFE(think_args)>) world.think(self);
        if constexpr (std::is_same_v<Args, Damage>) world.take_damage(self, event->sender, *args);
        if constexpr (std::is_same_v<Args, LIFE(died_args)>) world.die(self, args->killer);
        if constexpr (std::is_same_v<Args, MOTION(anim_done_args)>) world.witness.see(args->anim);
        if constexpr (std::is_same_v<Args, COMBAT(lost_sight_args)>) world.witness.see(1);
        if constexpr (std::is_same_v<Args, MOTION(moved_args)>)
            world.witness.see(static_cast<uint64_t>(args->to.x));
        if constexpr (std::is_same_v<Args, COMBAT(can_see_args)>) world.witness.see(args->who);
        if constexpr (std::is_same_v<Args, MOTION(use_args)>) world.witness.see(2);
        return EVQ_PASS;
    }

    Bus bus{LIFE(schema)};
};

evq_flow keep_score(const evq_event *, const COMBAT(damage_args) * damage, void *witness) {
    static_cast<Witness *>(witness)->sum += damage->weapon;
    return EVQ_PASS;
}

evq_flow play_sound(const evq_event *, const AUDIO(sound_args) * sound, void *witness) {
    static_cast<Witness *>(witness)->see(static_cast<uint8_t>(sound->name[2]));
    return EVQ_PASS;
}

EvqQueue::EvqQueue(Game &world) {
#ifdef IN_MODULES
    for (const evq_schema *schema : {&combat_schema, &motion_schema, &audio_schema})
        require(evq_add_schema(bus, schema) == EVQ_OK, "could not add a module");
#endif
    COMBAT(on_damage)(bus, EVQ_ALL, keep_score, &world.witness);
    AUDIO(on_sound)(bus, EVQ_ALL, play_sound, &world.witness);
}

} // namespace

Entry GAME_ON_EVQ(std::string name, uint32_t entities) {
    return entry<World<EvqQueue>>(std::move(name), entities);
}
