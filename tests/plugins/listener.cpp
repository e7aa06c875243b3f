/* listener.c, in C++. */
#include <cstdio>

#include <evq/evq.hpp>

#include "game_events.h"
#include "plugin.h"

namespace {

evq::bus game;
evq::connection connections[2];

void hear_hit(const game_hit_args &hit) {
    std::printf("plug-in hears a hit of %d\n", static_cast<int>(hit.amount));
}

void hear_any(const evq_event &event) {
    if (const auto *ping = evq::as<game_ping_args>(event))
        std::printf("plug-in hears ping %u\n", ping->number);
    if (const auto *hit = evq::as<game_hit_args>(event)) std::printf("plug-in sees %s\n", hit->weapon);
}

} // namespace

void plugin_start(evq_bus *bus) {
    game = evq::bus::borrow(bus);
    connections[0] = game.on(1, hear_hit);
    connections[1] = game.on_any(1, hear_any);
    game.post(2, game_make_hit(2, "dart"));
    game.post(2, game_make_ping(3));
}

void plugin_stop(evq_bus *) {
    game = {};
}
