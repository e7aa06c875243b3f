// scaling/connections: end 4,000 or 40,000 C++ connections in random order, whose handlers are in a fixed
// block.
#include "growth.hpp"
#include "harness/bus.hpp"

#include "crowd_events.h"

#include <evq/evq.hpp>

#include <random>

namespace {

double time_a_disconnection(uint32_t count) {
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
    return time_of([&] { connections.clear(); }) / count;
}

std::vector<Figure> measure_connections() {
    Growths growths;
    growths.take({{"ending a connection", 100}},
                 [](bool is_large) { return std::vector{time_a_disconnection(is_large ? 40'000 : 4'000)}; });
    return growths.figures();
}

} // namespace

void add_special(Workloads &workloads) {
    workloads.push_back(survey("scaling/connections", measure_connections));
}
