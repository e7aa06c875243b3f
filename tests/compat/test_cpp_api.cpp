// A program as written for 1.0's C++ header. It must compile and pass as it stands.
#include <memory>
#include <string>

#include <evq/evq.hpp>
#include <evq/worker.h>

#include "support/testing.h"
#include "town_events.h"

namespace {

struct guard {
    void hurt(const evq_event &event, const town_damage_args &damage) {
        story += evq::as<town_critical_args>(event) ? "critical " : "damage ";
        story += damage.weapon;
    }
    evq_flow think() const {
        return EVQ_CONSUME;
    }
    void watch(const evq_event &) {
        story += ";";
    }
    std::string story;
};

evq_flow refuse(const town_harm_args &) {
    return EVQ_FAILED;
}

void listens_in_every_form(void **) {
    evq::bus bus(town_schema);
    guard ada;
    int calls = 0;
    const evq::connection connections[] = {
        bus.on(1, &guard::hurt, &ada),
        bus.on<town_think_args>(1, &guard::think, &ada),
        bus.on_any(1, &guard::watch, &ada),
        bus.on(2, refuse),
        bus.on(3, [&](const town_moved_args &moved) { calls += int(moved.steps); }),
        bus.on<town_moved_args>(3, [&](const auto &moved) { calls += int(moved.to.x); }),
        bus.on<town_moved_args>(3, [&](const evq_event &event) { calls += int(event.target); }),
        bus.on<town_moved_args>(3, [&, own = std::make_unique<int>(0)]() mutable { calls += ++*own; }),
        bus.on_any(3, [&] { calls += 1000; }),
    };
    assert_int_equal(evq_set_listener_order(bus, connections[2], -1), EVQ_OK);
    bus.post(1, town_make_damage(9, 1, "axe"));
    bus.post(1, town_make_critical(9, 1, "bow"), evq_after(1));
    bus.post(3, town_make_moved({20, 0}, 100));
    assert_int_equal(evq_dispatch(bus, 1), EVQ_OK);
    assert_int_equal(bus.send(1, town_make_think()), EVQ_CONSUME);
    assert_int_equal(bus.send(2, town_make_damage(9, 1, "axe")), EVQ_FAILED);
    assert_string_equal(ada.story.c_str(), ";damage axe;critical bow;");
    assert_int_equal(calls, 1124);
}

void connections_own_their_handlers(void **) {
    evq_config config = {};
    config.start_time = 5;
    const auto captured = std::make_shared<int>(0);
    evq::connection outliving;
    {
        evq::bus first(town_schema, config);
        evq::connection thinker = first.on<town_think_args>(1, [captured] { ++*captured; });
        outliving = first.on_any(EVQ_ALL, [captured] { *captured += 10; });
        const evq::bus bus = std::move(first);
        bus.send(1, town_make_think());
        evq_forget(bus, 1);
        assert_true(!thinker && outliving && *captured == 11);
        assert_int_equal(captured.use_count(), 3);
        thinker.disconnect();
        assert_int_equal(captured.use_count(), 2);
        assert_int_equal(evq_listener(thinker).id, 0);
    }
    assert_true(!outliving && captured.use_count() == 1);
}

void borrows_buses_and_workers(void **) {
    const evq::bus none;
    assert_true(!none);
    evq_bus *owned = evq_create(&town_schema, nullptr);
    evq_bus *worker = evq_worker_create(owned, 0);
    int calls = 0;
    {
        evq::bus borrowed = evq::bus::borrow(owned);
        const evq::connection counter = borrowed.on_any(EVQ_ALL, [&] { calls++; });
        evq::bus::borrow(worker).post(1, town_make_think());
        evq_dispatch(borrowed, 0);
    }
    assert_int_equal(calls, 1);
    assert_int_equal(evq_get_stats(owned).listeners, 0);
    evq_destroy(owned);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(listens_in_every_form),
        cmocka_unit_test(connections_own_their_handlers),
        cmocka_unit_test(borrows_buses_and_workers),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
