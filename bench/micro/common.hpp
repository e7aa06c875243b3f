// What the contenders share: the arguments, the random numbers, the handlers' work and the pace of the game.
#pragma once

#include "harness/bus.hpp"

#include "game_events.h"

#include <cstdint>

using Payload = game_payload;
static_assert(sizeof(Payload) == 24);

constexpr uint32_t events_a_frame = 10'000;
constexpr uint32_t frames_a_round = 200;
constexpr evq_time frame_ticks = 16'667;
constexpr evq_time longest_delay = 10'000'000;

inline Payload make_payload(uint64_t entity, uint32_t amount) {
    return {entity, 1, 2, 3, amount};
}

// A linear congruential generator, of which only the good, high bits count.
class Random {
public:
    uint64_t below(uint64_t limit) {
        __extension__ using Wide = unsigned __int128;
        state = state * 6364136223846793005u + 1442695040888963407u;
        return static_cast<uint64_t>(static_cast<Wide>(state) * limit >> 64);
    }

    evq_time delay(evq_time longest = longest_delay) {
        return 1 + static_cast<evq_time>(below(static_cast<uint64_t>(longest)));
    }

    // What is left of a delay in a game that has run for a long time, so that a scene starts out steady.
    evq_time remaining_delay(evq_time longest = longest_delay) {
        const evq_time first = delay(longest), second = delay(longest);
        return first < second ? first : second;
    }

private:
    uint64_t state = 1;
};

// A handler's work, which is also the checksum.
struct Tally {
    uint64_t sum = 0;

    // For contenders that may deliver in different orders.
    void add(const Payload &payload, uint64_t kind = 0) {
        sum += payload.entity + (payload.amount ^ kind);
    }

    void add_in_order(evq_time time, const Payload &payload) {
        sum = sum * 31 + static_cast<uint64_t>(time) + payload.entity + payload.amount;
    }
};

// A listener for a bus whose `user` is a Tally.
inline evq_flow tally_kind0(const evq_event *, const game_kind0_args *args, void *user) {
    static_cast<Tally *>(user)->add(args->payload);
    return EVQ_PASS;
}

// Stops the compiler from dropping or moving work on the memory at `pointer`.
inline void keep(const void *pointer) {
    __asm__ volatile("" : : "r"(pointer) : "memory");
}
