// scaling/connections: end 4,000 or 40,000 C++ connections in random order, whose handlers are in a fixed
// block.
// scaling/streaming: save, forget and merge under new ids 100 entities of five events each, among 10^4 or
// 10^5 other events.
#include "growth.hpp"
#include "harness/bus.hpp"

#include "crowd_events.h"

#include <evq/evq.hpp>
#include <evq/save.h>

#include <numeric>
#include <random>
#include <utility>

namespace {

double cost_of_disconnecting(uint32_t count) {
    std::vector<char> block(32 << 20);
    evq_config config = {};
    config.block = block.data();
    config.block_size = block.size();
    evq::bus bus(crowd_schema, config);
    std::vector<evq::connection> connections;
    uint64_t heard = 0;
    for (uint32_t i = 0; i < count; i++) {
        connections.push_back(bus.on<crowd_roar_args>(i, [&heard, i] { heard += i; }));
        require(static_cast<bool>(connections.back()), "could not connect");
    }
    std::shuffle(connections.begin(), connections.end(), std::mt19937(1));
    return steps_of([&] { connections.clear(); }) / count;
}

std::vector<Figure> measure_connections() {
    Growths growths;
    const auto trial = [](bool is_large) { return cost_of_disconnecting(is_large ? 40'000 : 4'000); };
    growths.add_mean("ending a connection", cost_of(1, trial));
    return growths.figures();
}

double cost_of_streaming(uint32_t others) {
    constexpr uint32_t entities = 100, rounds = 20;
    const evq::bus bus(crowd_schema);
    std::mt19937 random(1);
    for (uint32_t i = 0; i < others + 5 * entities; i++) {
        const evq_target target = i < others ? i : others + i % entities;
        crowd_post_item(bus, target, {i}, evq_after(1 + static_cast<evq_time>(random() % 10'000'000)));
    }
    std::vector<evq_target> targets(entities);
    std::iota(targets.begin(), targets.end(), others);
    std::vector<char> save(64 << 10);
    evq_merge_options options = {};
    options.map = [](evq_target saved, void *) { return saved + entities; };
    const auto stream = [&] {
        evq_save_info info;
        evq_save_targets(bus, targets.data(), entities, save.data(), save.size(), &info);
        for (evq_target &target : targets) evq_forget(bus, std::exchange(target, target + entities));
        evq_merge(bus, save.data(), static_cast<size_t>(info.size), &options, &info);
        require(info.events == 5 * entities, "could not stream");
    };
    return steps_of([&] {
               for (uint32_t round = 0; round < rounds; round++) stream();
           }) /
           rounds;
}

std::vector<Figure> measure_streaming() {
    Growths growths;
    const auto trial = [](bool is_large) { return cost_of_streaming(is_large ? 100'000 : 10'000); };
    growths.add_mean("streaming 100 entities", cost_of(1, trial));
    return growths.figures();
}

} // namespace

void add_special(Workloads &workloads) {
    workloads.push_back(survey("scaling/connections", measure_connections));
    workloads.push_back(survey("scaling/streaming", measure_streaming));
}
