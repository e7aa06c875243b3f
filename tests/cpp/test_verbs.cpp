/* Queries, modules, detached listeners and the other verbs, through evq.hpp. */
#include <memory>
#include <string>

#include <evq/evq.hpp>
#include <evq/worker.h>

#include "cpp_dlc_events.h"
#include "fixture.hpp"

namespace {

/* ---- Queries ---- */

struct armour {
    void absorb(game_modify_damage_args &damage) const {
        damage.amount -= strength;
    }
    int strength;
};

void handlers_answer_a_query_in_turn(void **) {
    evq::bus bus = make_bus();
    const armour plate = {10};
    int seen = 0;
    const evq::connection connections[] = {
        bus.on(HERO, &armour::absorb, &plate),
        bus.on(HERO, [&](const game_modify_damage_args &damage) { seen = damage.amount; }),
        bus.on<game_modify_damage_args>(HERO, [](auto &damage) { damage.amount /= 2; }),
        bus.on(EVQ_ALL,
               [](const evq_event &event, game_modify_damage_args &damage) {
                   damage.amount += static_cast<int>(event.target);
                   return EVQ_CONSUME;
               }),
    };
    game_modify_damage_args damage = game_make_modify_damage(50);
    assert_int_equal(bus.ask(HERO, damage), EVQ_CONSUME);
    assert_int_equal(seen, 40);
    assert_int_equal(damage.amount, 21);
}

void a_query_needs_no_arguments(void **) {
    evq::bus bus = make_bus();
    const evq::connection veto = bus.on(TROLL, [](game_rule_args &) { return EVQ_CONSUME; });
    game_may_jump_args question = game_make_may_jump();
    assert_int_equal(bus.ask(HERO, question), EVQ_PASS);
    assert_int_equal(bus.ask(TROLL, question), EVQ_CONSUME);
}

/* ---- Modules ---- */

void a_module_comes_and_goes(void **) {
    evq::bus bus = make_bus();
    std::string heard;
    const evq::connection damage = bus.on(HERO, [&](const evq_event &event, const game_damage_args &hit) {
        heard += hit.weapon;
        heard += evq::as<dlc_burn_args>(event) ? " burns " : " hurts ";
    });
    assert_int_equal(bus.post(HERO, dlc_make_burn(1, "torch", 9)).id, 0);
    assert_failed(bus, EVQ_ERROR_SCHEMA, "Burn belongs to schema `dlc`");

    assert_int_equal(evq_add_schema(bus, &dlc_schema), EVQ_OK);
    const evq::connection burn =
        bus.on(HERO, [&](const dlc_burn_args &hit) { heard += std::to_string(hit.heat); });
    const evq::connection blinks = bus.on<dlc_blink_args>(HERO, [&] { heard += " dlc blink"; });
    bus.post(HERO, game_make_damage(1, "axe"));
    bus.post(HERO, dlc_make_burn(1, "torch", 9));
    bus.post(HERO, game_make_blink());
    bus.post(HERO, dlc_make_blink());
    bus.post(HERO, dlc_make_blink(), evq_after(5));
    evq_dispatch(bus, 0);
    assert_string_equal(heard.c_str(), "axe hurts torch burns 9 dlc blink");

    assert_int_equal(evq_remove_schema(bus, &dlc_schema), EVQ_OK);
    assert_true(damage && !burn && !blinks);
    assert_int_equal(evq_pending_count(bus), 0);
}

/* ---- Detached listeners ---- */

void a_detached_handler_lasts_as_long_as_its_listener(void **) {
    const auto calls = std::make_shared<int>();
    {
        evq::bus bus = make_bus();
        evq_add_schema(bus, &dlc_schema);
        const evq_listener removed = count_blinks(bus, calls).detach();
        evq_set_listener_once(bus, count_blinks(bus, calls).detach());
        bus.on<game_blink_args>(TROLL, [calls] {}).detach();
        bus.on<dlc_blink_args>(HERO, [calls] {}).detach();
        bus.on_any(EVQ_ALL, [calls] {}).detach();
        assert_int_equal(calls.use_count(), 6);

        blink(bus);
        assert_int_equal(*calls, 2);
        assert_int_equal(calls.use_count(), 5);
        evq_unlisten(bus, removed);
        assert_int_equal(calls.use_count(), 4);
        evq_forget(bus, TROLL);
        assert_int_equal(calls.use_count(), 3);
        evq_remove_schema(bus, &dlc_schema);
        assert_int_equal(calls.use_count(), 2);
    }
    assert_int_equal(calls.use_count(), 1);
}

void a_detached_handler_outlives_a_borrowed_bus(void **) {
    const evq::bus owner = make_bus();
    const auto calls = std::make_shared<int>();
    {
        evq::bus borrowed = evq::bus::borrow(owner);
        evq::connection connection = count_blinks(borrowed, calls);
        connection.detach();
        assert_true(!connection);
    }
    blink(owner);
    assert_int_equal(*calls, 1);
}

void a_detached_handler_may_remove_itself(void **) {
    evq::bus bus = make_bus();
    const auto calls = std::make_shared<int>();
    bus.on_any(HERO,
               [calls](const evq_event &event) {
                   evq_forget(event.bus, HERO);
                   ++*calls;
               })
        .detach();
    blink(bus);
    blink(bus);
    assert_int_equal(*calls, 1);
    assert_int_equal(calls.use_count(), 1);
}

void a_capture_cannot_connect_to_a_bus_that_is_ending(void **) {
    evq::connection successor;
    bool was_connected = true;
    {
        evq::bus bus = make_bus();
        const auto hand_over = [&](void *) {
            successor = bus.on(HERO, [](const game_blink_args &) {});
            was_connected = static_cast<bool>(successor);
        };
        bus.on(HERO, [last = std::shared_ptr<void>(nullptr, hand_over)](const game_blink_args &) {}).detach();
    }
    assert_false(was_connected);
}

void detaching_what_has_ended_gives_no_listener(void **) {
    evq::bus bus = make_bus();
    const auto calls = std::make_shared<int>();
    evq::connection connection = count_blinks(bus, calls);
    evq_forget(bus, HERO);
    assert_int_equal(connection.detach().id, 0);
    assert_int_equal(connection.detach().id, 0);
    assert_int_equal(calls.use_count(), 1);
    assert_int_equal(evq_last_error(bus)->status, EVQ_OK);
}

/* ---- Pending events ---- */

void posts_coalesce(void **) {
    evq::bus bus = make_bus();
    std::string heard;
    const evq::connection log = bus.on(EVQ_ALL, [&](const game_damage_args &hit) { heard += hit.weapon; });
    for (const char *weapon : {"axe ", "bow "}) {
        bus.post(HERO, game_make_damage(1, weapon), evq_with_replacing(evq_asap()));
        bus.post(TROLL, game_make_damage(1, weapon), evq_with_unique(evq_asap()));
    }
    evq_dispatch(bus, 0);
    assert_string_equal(heard.c_str(), "axe bow ");
}

void visits_pending_events(void **) {
    const evq::bus bus = make_bus();
    bus.post(HERO, game_make_damage(1, "axe"), evq_after(5));
    bus.post(HERO, game_make_blink(), evq_after(6));
    bus.post(TROLL, game_make_damage(1, "club"), evq_after(7));
    assert_int_equal(evq_pause_target(bus, HERO), 2);

    evq_time time_left = 0;
    bus.visit_target(HERO, [&](const evq_pending &pending) { time_left += pending.time_left; });
    assert_int_equal(time_left, 11);
    int visits = 0;
    bus.visit_pending([&](const evq_pending &) { visits++; });
    assert_int_equal(visits, 3);
    bus.visit_pending([&](const evq_pending &) { return ++visits < 5; });
    assert_int_equal(visits, 5);
}

void a_handler_stops_a_run(void **) {
    evq::bus bus = make_bus();
    int blinks = 0;
    const evq::connection counter = bus.on<game_blink_args>(HERO, [&] {
        if (++blinks == 4) evq_stop(bus);
    });
    bus.post(HERO, game_make_blink(), evq_every(10));
    assert_int_equal(evq_step(bus), EVQ_MORE);
    assert_int_equal(blinks, 1);
    assert_int_equal(evq_run(bus, EVQ_FOREVER), EVQ_MORE);
    assert_int_equal(evq_now(bus, 0), 40);
}

/* ---- Workers ---- */

#ifndef EVQ_NO_THREADS
void a_borrowed_worker_posts_with_its_options(void **) {
    const evq::bus bus = make_bus();
    int wakes = 0;
    evq_worker_options options = {};
    options.wake = [](void *count) { ++*static_cast<int *>(count); };
    options.user = &wakes;
    options.counts_from_dispatch = true;
    const evq::bus worker = evq::bus::borrow(evq_worker_create_with(bus, &options));
    worker.post(HERO, game_make_damage(1, "axe"), evq_after(5));
    assert_int_equal(wakes, 1);

    evq_time due = 0;
    evq_dispatch(bus, 100);
    assert_true(evq_next_time(bus, EVQ_ALL_PHASES, &due));
    assert_int_equal(due, 105);
}
#endif

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(handlers_answer_a_query_in_turn),
        cmocka_unit_test(a_query_needs_no_arguments),
        cmocka_unit_test(a_module_comes_and_goes),
        cmocka_unit_test(a_detached_handler_lasts_as_long_as_its_listener),
        cmocka_unit_test(a_detached_handler_outlives_a_borrowed_bus),
        cmocka_unit_test(a_detached_handler_may_remove_itself),
        cmocka_unit_test(a_capture_cannot_connect_to_a_bus_that_is_ending),
        cmocka_unit_test(detaching_what_has_ended_gives_no_listener),
        cmocka_unit_test(posts_coalesce),
        cmocka_unit_test(visits_pending_events),
        cmocka_unit_test(a_handler_stops_a_run),
#ifndef EVQ_NO_THREADS
        cmocka_unit_test(a_borrowed_worker_posts_with_its_options),
#endif
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
