#include "calls.hpp"

#include "guest_events.h"

#include <evq/json.h>
#include <evq/log.h>
#include <evq/snapshot.h>
#include <evq/trace.h>
#include <evq/worker.h>

#include <algorithm>
#include <cstring>
#include <string_view>

namespace {

constexpr evq_target loner = Scene::loner;
constexpr evq_time horizon = 4'000'000'000; // past every event of a crowd

evq_handle post_ping(Scene &s, evq_when when) {
    return crowd_post_ping(s.bus, loner, when);
}

void replace(Scene &s, uint32_t index) {
    evq_cancel(s.bus, s.events[index]);
    s.post(index);
}

evq_event make_ping() {
    static const crowd_ping_args args = {};
    evq_event event = {};
    event.type = CROWD_EVENT_PING;
    event.args = &args;
    event.schema = &crowd_schema;
    return event;
}

// The same time again and again, so that a budgeted dispatch is continued.
evq_time open_time(Scene &s) {
    if (s.open_until <= s.clock()) s.open_until = s.clock() + horizon;
    return s.open_until;
}

void deliver_one(Scene &s, evq_time now) {
    evq_dispatch_some(s.bus, CROWD_PHASE_BUSY, now, 1);
    s.refill_delivered();
}

void dispatch_quiet_phase(Scene &s) {
    evq_dispatch_phase(s.bus, CROWD_PHASE_QUIET, evq_now(s.bus, CROWD_PHASE_QUIET));
}

void ask_next_time(Scene &s) {
    evq_time next;
    evq_next_time(s.bus, EVQ_ALL_PHASES, &next);
}

bool stop_at_once(const evq_pending *, void *) {
    return false;
}

bool go_on(const evq_pending *, void *) {
    return true;
}

evq_output to_buffer(Scene &s) {
    s.buffer.clear();
    const auto append = [](const void *data, size_t size, void *user) {
        auto &buffer = *static_cast<std::vector<char> *>(user);
        buffer.insert(buffer.end(), static_cast<const char *>(data), static_cast<const char *>(data) + size);
        return true;
    };
    return {append, &s.buffer};
}

void record_and_replay(Scene &s) {
    if (evq_record_stream(s.bus, to_buffer(s), nullptr) != EVQ_OK) return;
    dispatch_quiet_phase(s);
    evq_record_flush(s.bus);
    evq_record_stop(s.bus);

    std::string_view rest(s.buffer.data(), s.buffer.size());
    const auto read = [](void *buffer, size_t size, void *user) {
        auto &unread = *static_cast<std::string_view *>(user);
        const size_t taken = unread.copy(static_cast<char *>(buffer), size);
        unread.remove_prefix(taken);
        return taken;
    };
    if (evq_replay_stream(s.bus, {read, &rest}) != EVQ_OK) return;
    while (evq_replay_step(s.bus, nullptr) == EVQ_MORE) {
    }
    evq_replay_stop(s.bus);
}

// Some entities leave the world and come back, with their events.
void stream_out_and_in(Scene &s) {
    constexpr uint32_t count = 8;
    evq_target targets[count];
    for (evq_target &target : targets) target = s.any_event();
    if (evq_save_targets_stream(s.bus, targets, count, to_buffer(s), nullptr) != EVQ_OK) return;
    for (const evq_target target : targets) evq_cancel_target(s.bus, target);
    evq_merge_options options = {};
    options.map = [](evq_target saved, void *) { return saved; };
    options.on_merged = [](evq_handle, evq_handle merged, void *user) {
        Scene &scene = *static_cast<Scene *>(user);
        evq_pending pending;
        if (evq_get_pending(scene.bus, merged, &pending)) scene.events[pending.event.target] = merged;
    };
    options.user = &s;
    if (evq_merge(s.bus, s.buffer.data(), s.buffer.size(), &options, nullptr) == EVQ_OK) return;
    for (const evq_target target : targets) s.refill_target(static_cast<uint32_t>(target));
}

void post_all(Scene &s) {
    for (uint32_t i = 0; i < s.events.size(); i++) s.post(i);
}

void listen_all(Scene &s) {
    for (uint32_t i = 0; i < s.listeners.size(); i++) s.listen(i);
}

// Calls `action` with each index below `count`, in an order far from that of their making.
template <typename Action>
void scattered(size_t count, Action action) {
    for (uint64_t i = 0; i < count; i++) action(static_cast<uint32_t>(i * 2'654'435'761u % count));
}

} // namespace

// clang-format off
const std::vector<Call> &small_calls() {
    static const std::vector<Call> calls = {
        {"post for the present", [](Scene &s) { evq_cancel(s.bus, post_ping(s, evq_asap())); }},
        {"post for the next frame", [](Scene &s) { evq_cancel(s.bus, post_ping(s, evq_next_frame())); }},
        {"post a repeat", [](Scene &s) { evq_cancel(s.bus, post_ping(s, evq_every(5'000'000))); }},
        {"post a string", [](Scene &s) {
            evq_cancel(s.bus, crowd_post_note(s.bus, loner, {"a text of a size that no other event has"}, s.when()));
        }},
        {"post the earliest and ask when it is", [](Scene &s) {
            const evq_handle earliest = post_ping(s, evq_with_priority(evq_after(1), 1000));
            ask_next_time(s);
            evq_cancel(s.bus, earliest);
        }},
        {"evq_repost", [](Scene &s) {
            const evq_event ping = make_ping();
            evq_cancel(s.bus, evq_repost(s.bus, &ping, loner, s.when()));
        }},
        {"evq_json_post", [](Scene &s) {
            const char *text = R"({"event": "Ping"})";
            evq_cancel(s.bus, evq_json_post(s.bus, text, std::strlen(text)));
        }},
        {"post through a worker", [](Scene &s) {
            evq_bus *worker = evq_worker_create(s.bus, 1024);
            crowd_post_ping(worker, loner, evq_with_phase(evq_asap(), CROWD_PHASE_QUIET));
            evq_worker_destroy(worker);
            dispatch_quiet_phase(s);
        }},
        {"post with evq_with_replacing", [](Scene &s) {
            const uint32_t index = s.any_event();
            if (s.crowd == Crowd::broadcasts) return;
            const evq_handle handle = crowd_post_item(s.bus, index, {index}, evq_with_replacing(s.when()));
            if (handle.id) s.events[index] = handle;
        }},
        {"post with evq_with_unique", [](Scene &s) {
            const uint32_t index = s.any_event();
            if (s.crowd == Crowd::broadcasts) return; // they would all be its twins
            crowd_post_item(s.bus, index, {index}, evq_with_unique(s.when()));
        }},
        {"coalesce broadcasts", [](Scene &s) {
            crowd_post_ping(s.bus, EVQ_ALL, evq_with_unique(s.when()));
            crowd_post_ping(s.bus, EVQ_ALL, evq_with_unique(s.when()));
            evq_cancel(s.bus, crowd_post_ping(s.bus, EVQ_ALL, evq_with_replacing(s.when())));
        }},
        {"ask", [](Scene &s) {
            crowd_tally_args tally = {};
            crowd_ask_tally(s.bus, loner, &tally);
        }},
        {"send", [](Scene &s) { crowd_send_ping(s.bus, loner); }},
        {"send a broadcast", [](Scene &s) { crowd_send_ping(s.bus, EVQ_ALL); }},
        {"evq_forward", [](Scene &s) {
            const evq_event ping = make_ping();
            evq_forward(s.bus, &ping, loner);
        }},
        {"cancel and unlisten in a handler", [](Scene &s) { crowd_send_errand(s.bus, loner); }},

        {"evq_cancel", [](Scene &s) { replace(s, s.any_event()); }},
        {"evq_cancel of the oldest", [](Scene &s) { replace(s, uint32_t(s.oldest++ % s.events.size())); }},
        {"evq_cancel_target", [](Scene &s) {
            const uint32_t index = s.any_event();
            evq_cancel_target(s.bus, index);
            s.refill_target(index);
        }},
        {"evq_cancel_type_target", [](Scene &s) {
            const uint32_t index = s.any_event();
            evq_cancel_type_target(s.bus, CROWD_EVENT_ITEM, index);
            s.refill_target(index);
        }},
        {"evq_forget of a target", [](Scene &s) {
            const uint32_t index = s.any_event();
            evq_forget(s.bus, index);
            s.refill_target(index);
        }},
        {"evq_reschedule", [](Scene &s) {
            const evq_handle handle = s.events[s.any_event()];
            evq_reschedule(s.bus, handle, s.when());
        }},
        {"evq_pause and evq_resume", [](Scene &s) {
            const evq_handle handle = s.events[s.any_event()];
            evq_pause(s.bus, handle);
            evq_resume(s.bus, handle);
        }},
        {"evq_pause_target and evq_resume_target", [](Scene &s) {
            const uint32_t index = s.any_event();
            evq_pause_target(s.bus, index);
            evq_resume_target(s.bus, index);
        }},
        {"evq_visit_target", [](Scene &s) { evq_visit_target(s.bus, s.any_event(), go_on, nullptr); }},
        {"evq_save_targets and evq_merge", stream_out_and_in},
        {"evq_get_pending", [](Scene &s) {
            evq_pending pending;
            evq_get_pending(s.bus, s.events[s.any_event()], &pending);
        }},
        {"evq_is_pending", [](Scene &s) { evq_is_pending(s.bus, s.events[s.any_event()]); }},
        {"evq_time_left", [](Scene &s) { evq_time_left(s.bus, s.events[s.any_event()]); }},
        {"evq_next_time", ask_next_time},
        {"evq_visit_pending that stops at once", [](Scene &s) { evq_visit_pending(s.bus, stop_at_once, nullptr); }},
        {"counters and errors", [](Scene &s) {
            evq_pending_count(s.bus);
            evq_get_stats(s.bus);
            evq_get_schema(s.bus);
            evq_last_error(s.bus);
            evq_clear_error(s.bus);
        }},

        {"evq_dispatch_some, continued", [](Scene &s) { deliver_one(s, open_time(s)); }},
        {"evq_dispatch_some, begun anew", [](Scene &s) { deliver_one(s, s.open_until = open_time(s) + 1); }},
        {"evq_dispatch_some to the present", [](Scene &s) { deliver_one(s, s.clock()); }},
        {"evq_dispatch_phase of another phase", dispatch_quiet_phase},
        {"evq_step", [](Scene &s) {
            evq_step(s.bus);
            s.refill_delivered();
        }},
        {"evq_run and evq_stop", [](Scene &s) {
            s.stops = true;
            evq_run(s.bus, EVQ_FOREVER);
            s.stops = false;
            s.refill_delivered();
        }},
        {"evq_poll", [](Scene &s) {
            evq_poll(s.bus, CROWD_PHASE_BUSY, open_time(s));
            s.refill_delivered();
        }},

        {"evq_on and evq_unlisten", [](Scene &s) {
            const uint32_t index = s.any_listener();
            evq_unlisten(s.bus, s.listeners[index]);
            s.listen(index);
        }},
        {"evq_on_any", [](Scene &s) { evq_unlisten(s.bus, evq_on_any(s.bus, EVQ_ALL, pass, nullptr)); }},
        {"evq_set_listener_order", [](Scene &s) {
            const evq_listener listener = s.listeners[s.any_listener()];
            evq_set_listener_order(s.bus, listener, int32_t(s.random.below(8)));
        }},
        {"evq_set_listener_once", [](Scene &s) {
            evq_set_listener_once(s.bus, evq_on(s.bus, CROWD_EVENT_PING, loner, pass, nullptr));
            crowd_send_ping(s.bus, loner);
        }},
        {"evq_set_listener_release", [](Scene &s) {
            const evq_listener listener = evq_on(s.bus, CROWD_EVENT_PING, loner, pass, nullptr);
            evq_set_listener_release(s.bus, listener, [](void *) {});
            evq_unlisten(s.bus, listener);
        }},
        {"evq_is_listening", [](Scene &s) { evq_is_listening(s.bus, s.listeners[s.any_listener()]); }},
        {"evq_forget of an owner", [](Scene &s) {
            const uint32_t index = s.any_listener();
            evq_forget(s.bus, Scene::owner(index));
            s.listen(index);
        }},

        {"add and remove a module", [](Scene &s) {
            if (evq_add_schema(s.bus, &guest_schema) != EVQ_OK) return;
            evq_on(s.bus, evq_bus_type(s.bus, &guest_schema, GUEST_EVENT_KNOCK), loner, pass, nullptr);
            guest_post_knock(s.bus, loner, s.when());
            evq_remove_schema(s.bus, &guest_schema);
        }},
        {"trace a call", [](Scene &s) {
            const evq_trace_options options = {4, 4, 16 << 10};
            if (evq_trace_start(s.bus, &options) != EVQ_OK) return;
            const evq_handle handle = post_ping(s, evq_asap());
            char text[256];
            evq_trace_fate(s.bus, handle);
            evq_trace_format(s.bus, handle, text, sizeof text);
            evq_cancel(s.bus, handle);
            evq_trace_stop(s.bus);
        }},
        {"evq_set_profiler", [](Scene &s) {
            const evq_profiler profiler = {[](const evq_event *, void *) {}, nullptr, nullptr};
            evq_set_profiler(s.bus, &profiler);
            evq_set_profiler(s.bus, nullptr);
        }},
    };
    return calls;
}

const std::vector<Call> &calls_on_all_events() {
    static const std::vector<Call> calls = {
        {"evq_dispatch of everything", [](Scene &s) {
            evq_dispatch(s.bus, std::max(s.clock(), evq_now(s.bus, CROWD_PHASE_QUIET)) + horizon);
            s.refill_delivered();
        }},
        {"evq_cancel of everything", [](Scene &s) {
            scattered(s.events.size(), [&](uint32_t index) { evq_cancel(s.bus, s.events[index]); });
            post_all(s);
        }},
        {"evq_cancel_all", [](Scene &s) {
            evq_cancel_all(s.bus);
            post_all(s);
        }},
        {"evq_cancel_type and evq_cancel_sender", [](Scene &s) {
            evq_cancel_sender(s.bus, loner);
            evq_cancel_type(s.bus, CROWD_EVENT_ITEM);
            post_all(s);
        }},
        {"evq_visit_pending", [](Scene &s) { evq_visit_pending(s.bus, go_on, nullptr); }},
        {"evq_checksum", [](Scene &s) { evq_checksum(s.bus); }},
        {"save and load", [](Scene &s) {
            evq_save_info info;
            evq_measure_save(s.bus, &info);
            evq_save_stream(s.bus, to_buffer(s), nullptr);
            evq_load(s.bus, s.buffer.data(), s.buffer.size(), nullptr, nullptr);
        }},
        {"snapshot and restore", [](Scene &s) {
            s.buffer.resize(evq_snapshot_size(s.bus));
            evq_snapshot(s.bus, s.buffer.data(), s.buffer.size());
            evq_restore(s.bus, s.buffer.data(), s.buffer.size());
        }},
        {"record and replay", record_and_replay},
    };
    return calls;
}

const std::vector<Call> &calls_on_all_listeners() {
    static const std::vector<Call> calls = {
        {"send to every listener", [](Scene &s) { crowd_send_roar(s.bus, EVQ_ALL); }},
        {"evq_unlisten of everything", [](Scene &s) {
            scattered(s.listeners.size(), [&](uint32_t index) { evq_unlisten(s.bus, s.listeners[index]); });
            listen_all(s);
            crowd_send_roar(s.bus, EVQ_ALL);
        }},
    };
    return calls;
}
// clang-format on
