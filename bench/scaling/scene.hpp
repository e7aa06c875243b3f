// A bus with a crowd on it, of events or of listeners, and a few of the other.
#pragma once

#include "harness/bus.hpp"
#include "harness/xorshift.hpp"

#include "crowd_events.h"

#include <vector>

enum class Crowd {
    present,
    prioritised, // for the present, with 1,000 priorities
    next_frame,
    timed,
    clustered,  // all due within a millisecond, an hour on
    broadcasts, // timed; every other crowd's events have a target each
    listeners,  // a target each; listeners have eight order values, and an owner each
    listeners_on_one,
    listeners_on_all
};

// A full bus has just refused one more of its crowd.
enum class Room { roomy, full, full_block };

class Scene {
public:
    // No event or listener of the crowd is for this target. It has a listener for Ping and one for Errand.
    static constexpr evq_target loner = uint64_t{1} << 40;

    // A full scene's crowd is as large as fits in the memory that `size` take on a roomy bus.
    Scene(Crowd kind, Room room, uint32_t size);
    Scene(const Scene &) = delete;
    Scene &operator=(const Scene &) = delete;

    // These make or replace one member. On a full bus they may fail, and leave a null handle.
    bool post(uint32_t index);
    bool listen(uint32_t index);

    // Posts an event again after all of its target's have been removed.
    void refill_target(uint32_t index);

    // Posts again what has been delivered.
    void refill_delivered();

    // Events for the present or the next frame are indexed by the first call that looks for any event, which
    // so does a part of each one's post. This is such a call.
    void look_up();

    uint32_t any_event();
    uint32_t any_listener();
    evq_when when();
    evq_target listener_target(uint32_t index) const;
    static evq_target owner(uint32_t index);
    evq_time clock() const;

    const Crowd crowd;
    std::vector<char> block;
    uint64_t errors = 0;
    Bus bus;
    Xorshift random;
    std::vector<evq_handle> events;
    std::vector<evq_listener> listeners;
    std::vector<uint32_t> delivered;
    std::vector<char> buffer; // for a save or a snapshot
    uint32_t oldest = 0;
    evq_time open_until = 0;
    bool stops = false; // whether delivering one of the events calls evq_stop

private:
    evq_config configure(Room room, uint32_t size);
    void add_events(size_t count);
    void add_listeners(size_t count);
};

evq_flow pass(const evq_event *event, void *user);
