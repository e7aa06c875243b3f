#pragma once

#include <cstdint>

class Xorshift {
public:
    explicit Xorshift(uint64_t seed = 88172645463325252u) : state(seed) {}

    uint64_t bits() {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        return state;
    }

    uint32_t below(uint32_t limit) {
        return static_cast<uint32_t>((bits() >> 32) * limit >> 32);
    }

private:
    uint64_t state;
};
