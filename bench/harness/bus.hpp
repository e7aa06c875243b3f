#pragma once

#include <evq/evq.h>

#include <memory>
#include <stdexcept>

inline void require(bool is_true, const char *failure) {
    if (!is_true) throw std::runtime_error(failure);
}

// A bus that frees itself. Every timed comparison uses the default configuration.
class Bus {
public:
    explicit Bus(const evq_schema &schema, const evq_config &config = {})
        : bus(evq_create(&schema, &config), evq_destroy) {
        require(bus != nullptr, "could not create a bus");
    }

    operator evq_bus *() const {
        return bus.get();
    }

    double bytes() const {
        return static_cast<double>(evq_get_stats(bus.get()).bytes);
    }

    double peak_bytes() const {
        return static_cast<double>(evq_get_stats(bus.get()).peak_bytes);
    }

    double peak_bytes_an_event() const {
        return peak_bytes() / static_cast<double>(evq_pending_count(bus.get()));
    }

private:
    std::unique_ptr<evq_bus, void (*)(evq_bus *)> bus;
};

// An error hook for a bus that is meant to refuse calls.
inline void ignore_error(const evq_error *, void *) {}
