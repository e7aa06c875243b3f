// world: 10^4 or 10^5 entities, each with listeners for 3 types and 4 timers of those types. A timer goes to
// its entity's listener, which posts it again with a delay uniform in 1..10,000,000. In each frame of 16,667
// ticks, 1% of the entities are forgotten and respawned under new ids.
#include "all.hpp"
#include "common.hpp"

#include <array>
#include <map>
#include <unordered_map>

namespace {

constexpr uint32_t kinds = 3;
constexpr uint32_t timers_an_entity = 4;
constexpr uint32_t respawns_a_round = 60'000;

// The game's side of a delivery. A payload's `amount` says which of its entity's timers it is.
struct Rules {
    Random random;
    Tally tally;

    evq_time handle(uint32_t kind, evq_time time, const Payload &payload) {
        tally.add_in_order(time + kind, payload);
        return random.delay();
    }
};

class EvqWorld {
public:
    explicit EvqWorld(Rules &game) : rules(game) {}

    void spawn(uint64_t id) {
        game_on_kind0(bus, id, on_event<0, game_kind0_args>, this);
        game_on_kind1(bus, id, on_event<1, game_kind1_args>, this);
        game_on_kind2(bus, id, on_event<2, game_kind2_args>, this);
        for (uint32_t i = 0; i < timers_an_entity; i++)
            post(i % kinds, id, make_payload(id, i), rules.random.delay());
    }

    void forget(uint64_t id) {
        evq_forget(bus, id);
    }

    void dispatch(evq_time now) {
        evq_dispatch(bus, now);
    }

private:
    void post(uint32_t kind, uint64_t id, const Payload &payload, evq_time delay) {
        switch (kind) {
        case 0: game_post_kind0(bus, id, game_make_kind0(payload), evq_after(delay)); break;
        case 1: game_post_kind1(bus, id, game_make_kind1(payload), evq_after(delay)); break;
        default: game_post_kind2(bus, id, game_make_kind2(payload), evq_after(delay)); break;
        }
    }

    template <uint32_t kind, typename Args>
    static evq_flow on_event(const evq_event *event, const Args *args, void *user) {
        auto &world = *static_cast<EvqWorld *>(user);
        world.post(kind, event->target, args->payload, world.rules.handle(kind, event->time, args->payload));
        return EVQ_PASS;
    }

    Rules &rules;
    Bus bus{game_schema};
};

// An entity holds its listeners and its timers' iterators in place, so spawning allocates only the nodes, and
// a delivery looks its entity up once.
class StdWorld {
public:
    explicit StdWorld(Rules &game) : rules(game) {}

    void spawn(uint64_t id) {
        Entity &entity = entities[id];
        entity.listeners = {{{on_event<0>, this}, {on_event<1>, this}, {on_event<2>, this}}};
        for (uint32_t i = 0; i < timers_an_entity; i++)
            post(entity, {i % kinds, id, make_payload(id, i)}, rules.random.delay());
    }

    void forget(uint64_t id) {
        const auto found = entities.find(id);
        if (found == entities.end()) return;
        for (const auto timer : found->second.timers)
            if (timer != timers.end()) timers.erase(timer);
        entities.erase(found);
    }

    void dispatch(evq_time now) {
        while (!timers.empty() && timers.begin()->first <= now) {
            const auto [time, timer] = *timers.begin();
            timers.erase(timers.begin());
            clock = time;
            Entity &entity = entities.at(timer.target);
            entity.timers[timer.payload.amount] = timers.end();
            const Listener &listener = entity.listeners[timer.kind];
            listener.handler(entity, timer, listener.user);
        }
        clock = now;
    }

private:
    struct Entity;

    struct Timer {
        uint32_t kind;
        uint64_t target;
        Payload payload;
    };

    struct Listener {
        void (*handler)(Entity &, const Timer &, void *user);
        void *user;
    };

    using Timers = std::multimap<evq_time, Timer>;

    struct Entity {
        std::array<Listener, kinds> listeners{};
        std::array<Timers::iterator, timers_an_entity> timers;
    };

    void post(Entity &entity, const Timer &timer, evq_time delay) {
        entity.timers[timer.payload.amount] = timers.emplace(clock + delay, timer);
    }

    template <uint32_t kind>
    static void on_event(Entity &entity, const Timer &timer, void *user) {
        auto &world = *static_cast<StdWorld *>(user);
        world.post(entity, timer, world.rules.handle(kind, world.clock, timer.payload));
    }

    Rules &rules;
    Timers timers;
    std::unordered_map<uint64_t, Entity> entities;
    evq_time clock = 0;
};

template <typename World>
class Game : public Contender {
public:
    explicit Game(size_t entities) : ids(entities) {
        for (uint64_t &id : ids) world.spawn(id = next_id++);
        // Three lifetimes, after which the first generation and its tidy layout in memory are gone.
        for (int frame = 0; frame < 300; frame++) run_frame();
    }

private:
    uint64_t run_round() override {
        const size_t frames = respawns_a_round / (ids.size() / 100);
        for (size_t frame = 0; frame < frames; frame++) run_frame();
        return frames;
    }

    void run_frame() {
        for (size_t i = 0; i < ids.size() / 100; i++) {
            uint64_t &id = ids[rules.random.below(ids.size())];
            world.forget(id);
            world.spawn(id = next_id++);
        }
        world.dispatch(now += frame_ticks);
    }

    uint64_t checksum() override {
        return rules.tally.sum;
    }

    Rules rules;
    World world{rules};
    std::vector<uint64_t> ids;
    uint64_t next_id = 0;
    evq_time now = 0;
};

Workload world(const char *name, size_t entities, double speed) {
    const char *const baseline = "std::multimap";
    return {name,
            "frame",
            {entry<Game<EvqWorld>>("evq", entities), entry<Game<StdWorld>>(baseline, entities)},
            {baseline},
            at_least(speed)};
}

} // namespace

void add_world(Workloads &workloads) {
    workloads.push_back(world("world/1e4", 10'000, 4));
    workloads.push_back(world("world/1e5", 100'000, 7));
}
