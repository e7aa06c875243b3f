/* evq.hpp. The lifetime tests count on AddressSanitizer too, to see what an assertion cannot. */
#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cpp_events.h" /* one generated header before evq.hpp, and one after */

#include <evq/evq.hpp>
#include <evq/trace.h>

#include "cpp_other_events.h"
#include "fixture.hpp"

namespace {

/* ---- Posting ---- */

void posts_by_argument_type(void **) {
    evq::bus bus = make_bus();
    std::string heard;
    const evq::connection log = bus.on_any(EVQ_ALL, [&](const evq_event &event) {
        heard += evq_type_name(event.schema, event.type) + ("@" + std::to_string(event.time));
        if (const auto *hit = evq::as<game_damage_args>(event)) heard += hit->weapon;
        heard += ' ';
    });
    bus.post(HERO, game_make_critical(3, std::string(20, 'x').c_str()), evq_after(5));
    bus.post(HERO, game_make_blink());
    assert_true(evq_cancel(bus, bus.post(HERO, game_make_jump(), evq_after(1))));
    game_post_jump(bus, HERO, evq_after(7));
    assert_int_equal(bus.send(HERO, game_make_damage(1, "axe")), EVQ_PASS);
    assert_int_equal(evq_dispatch(bus, 10), EVQ_OK);
    assert_string_equal(heard.c_str(), "Damage@0axe Blink@0 Critical@5xxxxxxxxxxxxxxxxxxxx Jump@7 ");
}

evq_flow note_origin(const evq_event *event, void *text) {
    std::array<char, 1024> chain{};
    evq_trace_format(event->bus, evq_handle{}, chain.data(), chain.size());
    *static_cast<std::string *>(text) += chain.data();
    return EVQ_PASS;
}

void names_the_caller(void **) {
    const evq::bus bus = make_bus();
    std::string origins;
    evq_trace_start(bus, nullptr);
    evq_on_any(bus, EVQ_ALL, note_origin, &origins);
    bus.post(HERO, game_make_blink());
    const std::string posted = "posted at " __FILE__ ":" + std::to_string(__LINE__ - 1);
    bus.send(HERO, game_make_blink());
    const std::string sent = "sent at " __FILE__ ":" + std::to_string(__LINE__ - 1);
    evq_dispatch(bus, 0);
    assert_contains(origins.c_str(), posted.c_str());
    assert_contains(origins.c_str(), sent.c_str());
}

/* ---- Handlers ---- */

evq_flow stop_axes(const game_damage_args &hit) noexcept {
    return strcmp(hit.weapon, "axe") == 0 ? EVQ_CONSUME : EVQ_PASS;
}

void takes_every_form_of_handler(void **) {
    evq::bus bus = make_bus();
    std::string heard;
    const std::function<void(const game_damage_args &)> function = [&](const auto &) {
        heard += "function ";
    };
    auto move_only = [&, n = 6, unique = std::unique_ptr<int>()](game_damage_args) mutable noexcept {
        heard += std::to_string(++n);
    };
    const evq::connection connections[] = {
        bus.on(HERO, stop_axes),
        bus.on(HERO, [&](const game_damage_args &hit) { heard += hit.weapon; }),
        bus.on(HERO, [&](const evq_event &e, game_damage_args) { heard += std::to_string(e.target); }),
        bus.on<game_damage_args>(HERO, [&](const evq_event &e) { heard += std::to_string(e.hops); }),
        bus.on<game_damage_args>(HERO, [&](const auto &hit) { heard += hit.weapon; }),
        bus.on<game_damage_args>(HERO, [&] { heard += " nothing "; }),
        bus.on(HERO, function),
        bus.on(HERO, std::move(move_only)),
        bus.on_any(HERO, [&](const auto &e) { return e.target == HERO ? EVQ_CONSUME : EVQ_PASS; }),
        bus.on_any(HERO, [&] { heard += "too late"; }),
    };
    assert_int_equal(bus.send(HERO, game_make_damage(1, "axe")), EVQ_CONSUME);
    assert_int_equal(bus.send(TROLL, game_make_damage(1, "bow")), EVQ_PASS);
    assert_string_equal(heard.c_str(), "");
    assert_int_equal(bus.send(HERO, game_make_critical(1, "bow")), EVQ_CONSUME);
    assert_string_equal(heard.c_str(), "bow10bow nothing function 7");
}

struct creature {
    virtual ~creature() = default;
    virtual void hurt(const game_damage_args &hit) = 0;
};

struct hero final : creature {
    void hurt(const game_damage_args &hit) override {
        health -= hit.amount;
    }
    evq_flow guard(const evq_event &, const game_damage_args &hit) const noexcept {
        return hit.amount >= health ? EVQ_CONSUME : EVQ_PASS;
    }
    void count() {
        calls++;
    }
    float health = 10;
    int calls = 0;
};

void takes_member_functions(void **) {
    evq::bus bus = make_bus();
    hero player;
    const evq::connection hurt = bus.on(HERO, &creature::hurt, &player);
    const evq::connection guard = bus.on(HERO, &hero::guard, &std::as_const(player));
    const evq::connection input = bus.on<game_input_args>(HERO, &hero::count, &player);
    const evq::connection any = bus.on_any(TROLL, &hero::count, &player);
    assert_int_equal(evq_set_listener_order(bus, guard, -1), EVQ_OK);
    assert_int_equal(bus.send(HERO, game_make_damage(4, "axe")), EVQ_PASS);
    assert_int_equal(bus.send(HERO, game_make_damage(6, "axe")), EVQ_CONSUME);
    bus.send(HERO, game_make_jump());
    bus.send(TROLL, game_make_blink());
    assert_int_equal(static_cast<int>(player.health), 6);
    assert_int_equal(player.calls, 2);
}

struct diary {
    void plain(const game_blink_args &) {
        text += "plain ";
    }
    void lvalue(const game_blink_args &) & {
        text += "& ";
    }
    void constant(const evq_event &, const game_blink_args &) const &noexcept {
        text += "const& ";
    }
    void rvalue(const game_blink_args &) && {
        text += "&& ";
    }
    evq_flow changeable(const game_blink_args &) const volatile {
        return EVQ_CONSUME;
    }
    void operator()(const game_blink_args &) & {}
    mutable std::string text;
};

struct keeper : std::string, virtual diary {};

void takes_qualified_and_inherited_member_functions(void **) {
    evq::bus bus = make_bus();
    keeper owner;
    const evq::connection connections[] = {
        bus.on(HERO, &keeper::plain, &owner),
        bus.on(HERO, &keeper::lvalue, &owner),
        bus.on(HERO, &keeper::constant, &std::as_const(owner)),
        bus.on(HERO, &keeper::rvalue, &owner),
        bus.on(HERO, diary()),
        bus.on(HERO, &keeper::changeable, &owner),
    };
    assert_int_equal(bus.send(HERO, game_make_blink()), EVQ_CONSUME);
    assert_string_equal(owner.text.c_str(), "plain & const& && ");
    assert_int_equal(listeners(bus), 6);
}

/* ---- Failures ---- */

void refuses_null_handlers(void **) {
    evq::bus bus = make_bus();
    assert_true(!bus.on(HERO, static_cast<void (*)(const game_blink_args &)>(nullptr)));
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "Blink: the handler is NULL");
    assert_true(!bus.on(HERO, &hero::hurt, static_cast<hero *>(nullptr)));
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "Damage: the handler is NULL");
    assert_true(!bus.on_any(HERO, std::function<void()>()));
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "any event: the handler is NULL");
    assert_int_equal(listeners(bus), 0);
}

void refuses_another_schema(void **) {
    evq::bus bus = make_bus();
    const auto calls = std::make_shared<int>();
    assert_true(!bus.on<other_ping_args>(HERO, [calls] {}));
    assert_failed(bus, EVQ_ERROR_SCHEMA, "Ping");
    assert_int_equal(calls.use_count(), 1);
    assert_int_equal(bus.post(HERO, other_make_ping()).id, 0);
    assert_int_equal(bus.send(HERO, other_make_ping()), EVQ_FAILED);
}

void a_null_bus_fails_every_call(void **) {
    evq_config config = {};
    config.memory_cap = 1;
    config.on_error = count_errors;
    evq::bus bus(game_schema, config);
    assert_true(!bus);
    assert_int_equal(bus.post(HERO, game_make_blink()).id, 0);
    assert_int_equal(bus.send(HERO, game_make_blink()), EVQ_FAILED);
    assert_true(!bus.on_any(HERO, [] {}));
}

void captures_live_in_the_bus(void **) {
    static char block[64 * 1024];
    evq_config config = {};
    config.block = block;
    config.block_size = sizeof block;
    config.on_error = count_errors;
    evq::bus bus(game_schema, config);
    const char *place = nullptr;
    evq::connection small = bus.on_any(HERO, [&place, capture = 'x'] { place = &capture; });
    blink(bus);
    assert_true(place > block && place < block + sizeof block);
    const size_t bytes = evq_get_stats(bus).bytes;
    small.disconnect();
    assert_true(evq_get_stats(bus).bytes < bytes);

    assert_true(!bus.on_any(HERO, [large = std::array<char, sizeof block>()] { (void)large; }));
    assert_failed(bus, EVQ_ERROR_MEMORY, "no memory");
    assert_int_equal(listeners(bus), 0);
}

/* ---- Lifetimes ---- */

void a_connection_ends_with_its_scope(void **) {
    evq::bus bus = make_bus();
    const auto calls = std::make_shared<int>();
    {
        const evq::connection connection = count_blinks(bus, calls);
        assert_true(!!connection);
        blink(bus);
    }
    blink(bus);
    assert_int_equal(*calls, 1);
    assert_int_equal(calls.use_count(), 1);
    assert_int_equal(listeners(bus), 0);
}

void a_connection_may_outlive_its_bus(void **) {
    const auto calls = std::make_shared<int>();
    evq::connection first, second;
    {
        evq::bus bus = make_bus();
        first = count_blinks(bus, calls);
        second = count_blinks(bus, calls);
    }
    assert_true(!first && !second);
    assert_int_equal(evq_listener(first).id, 0);
    assert_int_equal(calls.use_count(), 1);
    first.disconnect();
}

void a_borrowed_bus_ends_only_its_own_connections(void **) {
    evq::bus owner = make_bus();
    const auto calls = std::make_shared<int>();
    const evq::connection kept = count_blinks(owner, calls);
    evq::connection ended;
    {
        evq::bus borrowed = evq::bus::borrow(owner);
        ended = count_blinks(borrowed, calls);
        blink(borrowed);
    }
    assert_true(kept && !ended);
    evq::bus::borrow(owner).send(HERO, game_make_blink());
    assert_int_equal(*calls, 3);
}

void a_handler_may_destroy_its_connection(void **) {
    evq::bus bus = make_bus();
    const auto calls = std::make_shared<int>();
    auto connection = std::make_unique<evq::connection>();
    *connection = bus.on<game_blink_args>(HERO, [&, calls] {
        if (++*calls < 3) blink(bus);
        connection.reset();
        assert_int_equal(calls.use_count(), 2); /* the captures last until the outermost call returns */
    });
    blink(bus);
    blink(bus);
    assert_int_equal(*calls, 3);
    assert_int_equal(calls.use_count(), 1);
}

void a_handler_may_replace_itself_and_end_the_next(void **) {
    evq::bus bus = make_bus();
    const auto calls = std::make_shared<int>();
    evq::connection first, second;
    first = bus.on<game_blink_args>(HERO, [&, calls] {
        first = count_blinks(bus, calls);
        second.disconnect();
        *calls += 10;
    });
    second = count_blinks(bus, calls);
    blink(bus);
    blink(bus);
    assert_int_equal(*calls, 11);
    assert_int_equal(calls.use_count(), 2);
}

void a_handler_may_destroy_a_borrowed_bus(void **) {
    const evq::bus owner = make_bus();
    const auto calls = std::make_shared<int>();
    auto borrowed = std::make_unique<evq::bus>(evq::bus::borrow(owner));
    const evq::connection connection = borrowed->on_any(HERO, [&, calls] {
        borrowed.reset();
        ++*calls;
    });
    blink(owner);
    blink(owner);
    assert_int_equal(*calls, 1);
    assert_int_equal(calls.use_count(), 1);
}

void a_listener_may_be_removed_under_its_connection(void **) {
    evq::bus bus = make_bus();
    const auto calls = std::make_shared<int>();
    evq::connection once = count_blinks(bus, calls);
    evq::connection forgotten = count_blinks(bus, calls);
    assert_int_equal(evq_set_listener_once(bus, once), EVQ_OK);
    blink(bus);
    blink(bus);
    assert_true(!once && forgotten);
    evq_forget(bus, HERO);
    assert_true(!forgotten);
    /* These take over the two slots, and must survive the stale connections. */
    const evq::connection successors[] = {count_blinks(bus, calls), count_blinks(bus, calls)};
    once.disconnect();
    forgotten.disconnect();
    blink(bus);
    assert_int_equal(*calls, 5);
    assert_int_equal(calls.use_count(), 3);
}

void a_handler_may_own_connections(void **) {
    const auto calls = std::make_shared<int>();
    evq::bus bus = make_bus();
    evq::connection outer = bus.on_any(HERO, [inner = count_blinks(bus, calls)] {});
    assert_int_equal(listeners(bus), 2);
    outer = {};
    assert_int_equal(listeners(bus), 0);

    auto itself = std::make_shared<evq::connection>();
    *itself = bus.on_any(HERO, [itself, inner = count_blinks(bus, calls)] {});
    itself.reset();
    bus = {};
    assert_int_equal(calls.use_count(), 1);
}

/* Moves, swaps and erases connections and their bus at random, against a count of those alive. */
void buses_and_connections_can_move(void **) {
    const auto calls = std::make_shared<int>();
    std::vector<evq::connection> connections;
    auto bus = std::make_unique<evq::bus>(make_bus());
    uint64_t seed = 1;
    for (int step = 0; step < 2000; step++) {
        connections.push_back(count_blinks(*bus, calls));
        const auto pick = [&] { return random_below(&seed, static_cast<uint32_t>(connections.size())); };
        std::swap(connections[pick()], connections[pick()]);
        while (connections.size() > random_below(&seed, 40)) connections.erase(connections.begin() + pick());
        if (step % 7 == 0) bus = std::make_unique<evq::bus>(std::move(*bus));
        if (step % 11 == 0) std::swap(*bus, *bus);
        *calls = 0;
        blink(*bus);
        assert_int_equal(*calls, connections.size());
        assert_int_equal(calls.use_count(), connections.size() + 1);
    }
    connections.push_back(count_blinks(*bus, calls));
    *bus = make_bus();
    assert_int_equal(calls.use_count(), 1);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(posts_by_argument_type),
        cmocka_unit_test(names_the_caller),
        cmocka_unit_test(takes_every_form_of_handler),
        cmocka_unit_test(takes_member_functions),
        cmocka_unit_test(takes_qualified_and_inherited_member_functions),
        cmocka_unit_test(refuses_null_handlers),
        cmocka_unit_test(refuses_another_schema),
        cmocka_unit_test(a_null_bus_fails_every_call),
        cmocka_unit_test(captures_live_in_the_bus),
        cmocka_unit_test(a_connection_ends_with_its_scope),
        cmocka_unit_test(a_connection_may_outlive_its_bus),
        cmocka_unit_test(a_borrowed_bus_ends_only_its_own_connections),
        cmocka_unit_test(a_handler_may_destroy_its_connection),
        cmocka_unit_test(a_handler_may_replace_itself_and_end_the_next),
        cmocka_unit_test(a_handler_may_destroy_a_borrowed_bus),
        cmocka_unit_test(a_listener_may_be_removed_under_its_connection),
        cmocka_unit_test(a_handler_may_own_connections),
        cmocka_unit_test(buses_and_connections_can_move),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
