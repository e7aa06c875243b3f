#include "scene.hpp"

#include <map>

namespace {

constexpr size_t few = 64;

evq_flow on_item(const evq_event *event, const crowd_item_args *item, void *user) {
    Scene &scene = *static_cast<Scene *>(user);
    scene.delivered.push_back(item->index);
    if (scene.stops) evq_stop(event->bus);
    return EVQ_PASS;
}

// Does from a handler what other calls do from outside.
evq_flow on_errand(const evq_event *event, void *user) {
    Scene &scene = *static_cast<Scene *>(user);
    const uint32_t item = scene.any_event(), listener = scene.any_listener();
    evq_cancel(event->bus, scene.events[item]);
    scene.post(item);
    evq_unlisten(event->bus, scene.listeners[listener]);
    scene.listen(listener);
    return EVQ_PASS;
}

size_t bytes_when_roomy(Crowd crowd, uint32_t size) {
    static std::map<std::pair<Crowd, uint32_t>, size_t> known;
    size_t &bytes = known[{crowd, size}];
    if (!bytes) bytes = evq_get_stats(Scene(crowd, Room::roomy, size).bus).bytes;
    return bytes;
}

} // namespace

evq_flow pass(const evq_event *, void *) {
    return EVQ_PASS;
}

Scene::Scene(Crowd kind, Room room, uint32_t size) : crowd(kind), bus(crowd_schema, configure(room, size)) {
    crowd_on_item(bus, EVQ_ALL, on_item, this);
    evq_on(bus, CROWD_EVENT_PING, loner, pass, nullptr);
    evq_on(bus, CROWD_EVENT_ERRAND, loner, on_errand, this);
    const size_t many = room == Room::roomy ? size : SIZE_MAX;
    if (crowd < Crowd::listeners) {
        add_listeners(few);
        add_events(many);
    } else {
        add_events(few);
        add_listeners(many);
    }
    require(std::max(events.size(), listeners.size()) > size / 4, "the bus took too few of the crowd");
    delivered.reserve(events.size());
}

evq_config Scene::configure(Room room, uint32_t size) {
    evq_config config = {};
    config.on_error = [](const evq_error *, void *count) { ++*static_cast<uint64_t *>(count); };
    config.error_user = &errors;
    if (room == Room::full_block) {
        block.resize(bytes_when_roomy(crowd, size));
        config.block = block.data();
        config.block_size = block.size();
        return config;
    }
    if (room == Room::full) config.memory_cap = bytes_when_roomy(crowd, size);
    return config;
}

void Scene::add_events(size_t count) {
    for (uint32_t i = 0; i < count; i++) {
        events.emplace_back();
        if (!post(i)) return events.pop_back();
    }
}

void Scene::add_listeners(size_t count) {
    for (uint32_t i = 0; i < count; i++) {
        listeners.emplace_back();
        if (!listen(i)) return listeners.pop_back();
    }
}

bool Scene::post(uint32_t index) {
    events[index] = crowd_post_item(bus, crowd == Crowd::broadcasts ? EVQ_ALL : index, {index}, when());
    return events[index].id != 0;
}

bool Scene::listen(uint32_t index) {
    const evq_listener listener = evq_on(bus, CROWD_EVENT_ROAR, listener_target(index), pass, nullptr);
    listeners[index] = listener;
    evq_set_listener_order(bus, listener, static_cast<int32_t>(index % 8));
    evq_set_listener_owner(bus, listener, owner(index));
    return listener.id != 0;
}

void Scene::refill_target(uint32_t index) {
    if (crowd != Crowd::broadcasts) post(index);
}

void Scene::refill_delivered() {
    for (const uint32_t index : delivered) post(index);
    delivered.clear();
}

void Scene::look_up() {
    evq_cancel_target(bus, loner + 2);
}

uint32_t Scene::any_event() {
    return random.below(static_cast<uint32_t>(events.size()));
}

uint32_t Scene::any_listener() {
    return random.below(static_cast<uint32_t>(listeners.size()));
}

evq_when Scene::when() {
    switch (crowd) {
    case Crowd::present: return evq_asap();
    case Crowd::prioritised: return evq_with_priority(evq_asap(), static_cast<int32_t>(random.below(1000)));
    case Crowd::next_frame: return evq_next_frame();
    case Crowd::clustered: return evq_after(evq_seconds(3600) + random.below(1000));
    default: return evq_after(1 + random.below(10'000'000));
    }
}

evq_target Scene::listener_target(uint32_t index) const {
    if (crowd == Crowd::listeners_on_all) return EVQ_ALL;
    return crowd == Crowd::listeners_on_one ? loner + 1 : owner(index);
}

evq_target Scene::owner(uint32_t index) {
    return (uint64_t{1} << 32) + index;
}

evq_time Scene::clock() const {
    return evq_now(bus, CROWD_PHASE_BUSY);
}
