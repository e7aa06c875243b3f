#ifndef EVQ_TESTS_CPP_FIXTURE_HPP
#define EVQ_TESTS_CPP_FIXTURE_HPP

#include <memory>

#include <evq/evq.hpp>

#include "cpp_events.h"
#include "support/testing.h"

enum { HERO = 1, TROLL = 2 };

inline evq::bus make_bus() {
    evq_config config = {};
    config.on_error = count_errors;
    return evq::bus(game_schema, config);
}

inline size_t listeners(const evq::bus &bus) {
    return evq_get_stats(bus).listeners;
}

inline void blink(const evq::bus &bus) {
    bus.send(HERO, game_make_blink());
}

/* A handler that counts its calls. The counter's use_count tells whether the handler still exists. */
inline evq::connection count_blinks(evq::bus &bus, const std::shared_ptr<int> &calls) {
    return bus.on<game_blink_args>(HERO, [calls] { ++*calls; });
}

#endif
