// The queue of `game` as a good engine programmer writes it by hand: a binary heap that tracks positions, a
// queue for the present, a list for the next frame, and a switch. It finds an entity by index, and drops a
// dead one's events as they come due. It cannot save, trace or add listeners.
#include "game.hpp"

#include <cstring>

namespace {

class HandQueue {
public:
    struct Handle {
        uint32_t slot; // 0 is none
        uint64_t order;
    };

    struct Vec3 {
        float x, y, z;
    };

    struct Damage {
        uint32_t weapon;
        float amount;
        Vec3 from;
    };

    explicit HandQueue(World<HandQueue> &game) : world(game) {}

    template <typename Entity>
    void listen(Entity &) {}

    void post_think(uint64_t id, evq_time delay) {
        post_later(Type::think, id, delay);
    }

    void post_moved(uint64_t id, Vec3 to) {
        append(next_frame, Type::moved, id).to = to;
    }

    void post_damage(uint64_t id, uint64_t sender, Damage damage) {
        Event &event = append(present, Type::damage, id);
        event.damage = damage;
        event.sender = sender;
    }

    void post_sound(uint64_t id, const char *name, Vec3 at) {
        Event &event = append(present, Type::sound, id);
        event.sound.at = at;
        std::strcpy(event.sound.name, name);
    }

    void post_died(uint64_t id, uint64_t killer) {
        append(present, Type::died, id).killer = killer;
    }

    Handle post_anim_done(uint64_t id, uint32_t animation, evq_time delay) {
        const Handle handle = post_later(Type::anim_done, id, delay);
        slots[handle.slot].animation = animation;
        return handle;
    }

    [[gnu::noinline]] void send_can_see(uint64_t id, uint64_t who);

    void put_off_lost_sight(Handle &timeout, uint64_t id, evq_time delay) {
        if (!is_pending(timeout)) {
            timeout = post_later(Type::lost_sight, id, delay);
            return;
        }
        Event &event = slots[timeout.slot];
        event.time = clock + delay;
        timeout.order = event.order = next_order++;
        settle(event.position, {event.time, event.order, timeout.slot});
    }

    void cancel(Handle handle) {
        if (is_pending(handle)) remove(handle.slot);
    }

    void forget(uint64_t) {}

    // Flattened, so that the peer's speed does not hang on what a compiler chooses to inline.
    [[gnu::flatten]] void dispatch(evq_time now) {
        present.swap(next_frame);
        for (Event &event : present) event.time = clock;
        for (size_t head = 0;;) {
            const bool has_present = head < present.size();
            if (!heap.empty() && heap[0].time <= now &&
                (!has_present || heap[0] < Key{present[head].time, present[head].order, 0})) {
                const Event event = slots[heap[0].slot];
                remove(heap[0].slot);
                clock = event.time;
                deliver(event);
            } else if (has_present) {
                const Event event = present[head++];
                if (head == present.size()) {
                    present.clear();
                    head = 0;
                }
                deliver(event);
            } else {
                break;
            }
        }
        clock = now;
    }

private:
    enum class Type : uint32_t { think, damage, sound, anim_done, lost_sight, moved, died };

    struct Sound {
        Vec3 at;
        char name[28];
    };

    struct Event {
        evq_time time;
        uint64_t order, target, sender;
        Type type;
        uint32_t position; // in the heap
        union {
            Damage damage;
            Vec3 to;
            uint64_t killer;
            uint32_t animation;
            Sound sound;
        };
    };

    struct Key {
        evq_time time;
        uint64_t order;
        uint32_t slot;

        bool operator<(const Key &other) const {
            return time != other.time ? time < other.time : order < other.order;
        }
    };

    bool is_pending(Handle handle) const {
        return handle.slot && slots[handle.slot].order == handle.order;
    }

    void put(size_t at, Key key) {
        heap[at] = key;
        slots[key.slot].position = static_cast<uint32_t>(at);
    }

    // Moves the hole at `at` up or down to where `key` belongs.
    [[gnu::noinline]] void settle(size_t at, Key key) {
        for (; at && key < heap[(at - 1) / 2]; at = (at - 1) / 2) put(at, heap[(at - 1) / 2]);
        for (size_t child; (child = 2 * at + 1) < heap.size(); at = child) {
            if (child + 1 < heap.size() && heap[child + 1] < heap[child]) child++;
            if (!(heap[child] < key)) break;
            put(at, heap[child]);
        }
        put(at, key);
    }

    void remove(uint32_t slot) {
        const size_t at = slots[slot].position;
        const Key last = heap.back();
        heap.pop_back();
        slots[slot].order = 0;
        spare_slots.push_back(slot);
        if (at < heap.size()) settle(at, last);
    }

    void fill(Event &event, Type type, uint64_t id, evq_time time) {
        event.time = time;
        event.order = next_order++;
        event.type = type;
        event.target = id;
    }

    Handle post_later(Type type, uint64_t id, evq_time delay) {
        auto slot = static_cast<uint32_t>(slots.size());
        if (spare_slots.empty()) {
            slots.emplace_back();
        } else {
            slot = spare_slots.back();
            spare_slots.pop_back();
        }
        Event &event = slots[slot];
        fill(event, type, id, clock + delay);
        heap.emplace_back();
        settle(heap.size() - 1, {event.time, event.order, slot});
        return {slot, event.order};
    }

    Event &append(std::vector<Event> &events, Type type, uint64_t id) {
        Event &event = events.emplace_back();
        fill(event, type, id, clock);
        return event;
    }

    void deliver(const Event &event);

    World<HandQueue> &world;
    std::vector<Event> slots{1}, present, next_frame;
    std::vector<uint32_t> spare_slots;
    std::vector<Key> heap;
    evq_time clock = 0;
    uint64_t next_order = 1;
};

void HandQueue::send_can_see(uint64_t id, uint64_t who) {
    if (world.entities[static_cast<uint32_t>(id)].id == id) world.witness.see(who);
}

void HandQueue::deliver(const Event &event) {
    auto &entity = world.entities[static_cast<uint32_t>(event.target)];
    if (entity.id != event.target) return;
    switch (event.type) {
    case Type::think: return world.think(entity);
    case Type::damage:
        world.witness.sum += event.damage.weapon;
        return world.take_damage(entity, event.sender, event.damage);
    case Type::sound: return world.witness.see(static_cast<uint8_t>(event.sound.name[2]));
    case Type::anim_done: return world.witness.see(event.animation);
    case Type::lost_sight: return world.witness.see(1);
    case Type::moved: return world.witness.see(static_cast<uint64_t>(event.to.x));
    case Type::died: return world.die(entity, event.killer);
    }
}

} // namespace

Entry game_by_hand(std::string name, uint32_t entities) {
    return entry<World<HandQueue>>(std::move(name), entities);
}
