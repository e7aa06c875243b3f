/* Runs the test_*.lua files, and tests what only a game can do. */
#include <stdio.h>

#include "host.h"

/* Each test of the file has a bus and a state of its own. */
static void run_file(void **file) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", EVQ_TEST_DIR, (const char *)*file);
    for (int position = 1, count = 1; position <= count; position++) {
        host game;
        host_start(&game);
        host_call(&game, luaL_loadfile(game.lua, path));
        lua_pushinteger(game.lua, position);
        lua_setglobal(game.lua, "position");
        host_run(
            &game,
            "count = #tests; io.stderr:write('  ', tests[position].name, '\\n'); tests[position].body()");
        lua_getglobal(game.lua, "count");
        count = (int)lua_tointeger(game.lua, -1);
        host_end(&game);
    }
}

static void an_answer_outlives_its_listener_and_keeps_what_was_not_changed(void **state) {
    (void)state;
    host game;
    host_start(&game);
    host_run(&game, "evq.on('Describe', 1, function(args) args.note = ('n'):rep(50) .. args.title end)\n"
                    "evq.on('Describe', 1, function(args) args.drops[2] = {name = 'g' .. args.title} end)\n"
                    "evq.on('Describe', 1, function() evq.ask('Describe', 2); collectgarbage() end)\n"
                    "evq.on('Describe', 2, function(args) args.note = 'inner' end)");
    const char *title = "em";
    const game_loot loot = {.count = 4, .name = "first"};
    game_describe_args args = {.title = title, .note = "", .drops = {&loot, 1}, .any = evq_float(2)};
    assert_int_equal(game_ask_describe(game.bus, 1, &args), EVQ_PASS);
    host_run(&game, "collectgarbage()");
    assert_ptr_equal(args.title, title);
    assert_int_equal(args.any.kind, EVQ_VARIANT_FLOAT);
    assert_string_equal(args.note + 49, "nem");
    assert_int_equal(args.drops.count, 2);
    assert_string_equal(args.drops.items[0].name, "first");
    assert_string_equal(args.drops.items[1].name, "gem");
    host_end(&game);
}

static const char busy_mod[] = "evq.define('ritual', {Summon = {{'who', 'string'}}})\n"
                               "evq.on('ritual.Summon', 1, function(args, event) kept = event end)\n"
                               "evq.send('ritual.Summon', 1)\n"
                               "evq.post('ritual.Summon', 1, {who = 'imp'}, {after = 5})\n"
                               "evq.spawn(evq.wait_for, 'Say', 1, 9)\n"
                               "local function late() pcall(evq.on, 'Say', 1, print); pcall(evq.now) end\n"
                               "last = jit and newproxy(true) or setmetatable({}, {__gc = late})\n"
                               "getmetatable(last).__gc = late";

static evq_flow note_title(const evq_event *event, game_describe_args *args, void *user) {
    (void)event, (void)user;
    args->note = args->title;
    return EVQ_PASS;
}

static void an_answer_lasts_for_the_whole_ask_though_it_is_replaced(void **state) {
    (void)state;
    host game;
    host_start(&game);
    host_run(&game, "evq.on('Describe', 1, function(args) args.title = ('old'):rep(20) end)");
    const evq_listener copier = game_on_describe(game.bus, 1, note_title, NULL);
    host_run(&game, "evq.on('Describe', 1, function(args) args.title = ('new'):rep(20) end)\n"
                    "evq.on('Describe', 1, function() collectgarbage(); collectgarbage() end)");
    game_describe_args args = {0};
    int sizes[2];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 100; i++) {
            args.title = args.note = "";
            game_ask_describe(game.bus, 1, &args);
            assert_memory_equal(args.note, "oldold", 6);
        }
        sizes[round] = lua_gc(game.lua, LUA_GCCOUNT, 0);
    }
    assert_in_range(sizes[1], 0, sizes[0] + 2);
    evq_unlisten(game.bus, copier);
    host_end(&game);
}

static void an_edited_mod_replaces_what_derived_from_it_in_an_earlier_state(void **state) {
    (void)state;
    host game;
    host_start(&game);
    host_run(&game, "evq.define('a', {X = {}}); evq.define('b', {Y = {base = 'a.X'}})\n"
                    "evq.define('c', {Z = {base = 'b.Y'}}); evq.define('d', {W = {}}); evq.post('d.W', 1)");
    host_close_lua(&game);
    host_open_lua(&game);
    host_run(&game, "refused('`b` needs it', evq.define, 'a', {X = {}, V = {base = 'b.Y'}})\n"
                    "evq.cancel(evq.post('c.Z', 1))");
    host_run(&game, "evq.define('a', {X = {{'n', 'u8'}}}); evq.define('b', {Y = {base = 'a.X'}})\n"
                    "evq.post('b.Y', 1, {n = 3}); same(#evq.pending(), 2)");
    assert_int_equal(evq_find_type(evq_get_schema(game.bus), "c.Z"), EVQ_NO_TYPE);
    host_end(&game);
}

static void the_bus_may_close_first(void **state) {
    (void)state;
    host game;
    host_start(&game);
    host_run(&game, busy_mod);
    evq_destroy(game.bus);
    game.bus = NULL;
    host_run(&game, "same(kept.name, 'ritual.Summon')\n"
                    "for name, call in pairs(evq) do\n"
                    "  if type(call) == 'function' then assert(not pcall(call, 'Say', 1, print), name) end\n"
                    "end\n"
                    "refused('the bus has been destroyed', evq.post, 'Say', 1)");
    game.bus = evq_create(&game_schema, NULL);
    assert_int_equal(evq_lua_open(game.lua, game.bus), EVQ_OK);
    host_run(&game, busy_mod);
    host_end(&game);
}

static evq_flow close_state(const evq_event *event, void *game) {
    (void)event;
    host_close_lua(game);
    return EVQ_PASS;
}

static void the_state_may_close_first_even_in_a_handler(void **state) {
    (void)state;
    host game;
    host_start(&game);
    host_run(&game, busy_mod);
    host_run(&game,
             "evq.on('Damage', 1, function() end, {once = true}); evq.on('Damage', 1, error, {order = 1})");
    evq_set_listener_once(game.bus, evq_on(game.bus, GAME_EVENT_DAMAGE, 1, close_state, &game));
    game_send_damage(game.bus, 1, game_make_damage(1));
    assert_int_equal(evq_get_stats(game.bus).listeners, 0);
    assert_int_equal(evq_pending_count(game.bus), 1);

    host_open_lua(&game);
    host_run(
        &game,
        "evq.define('ritual', {Summon = {{'who', 'string'}}}); same(evq.pending()[1].args, {who = 'imp'})");
    host_close_lua(&game);
    host_open_lua(&game);
    host_run(&game, "evq.define('ritual', {Summon = {{'power', 'u8'}}}); same(#evq.pending(), 0)");
    host_end(&game);
}

static void two_states_share_a_bus(void **state) {
    (void)state;
    host game;
    host_start(&game);
    host other = game;
    host_open_lua(&other);
    host_run(&game,
             "evq.define('a', {Ping = {}}); evq.spawn(function() evq.wait(5); evq.send('a.Ping', 1) end)");
    host_run(&other,
             "evq.spawn(function() evq.wait(1); evq.wait_for('a.Ping', 1); woke = evq.now() end)\n"
             "refused('already defined', evq.define, 'a', {Pong = {}}); host.dispatch(9); same(woke, 5)");
    host_close_lua(&other);
    host_end(&game);
}

static evq_flow count_delivery(const evq_event *event, void *count) {
    (void)event;
    ++*(int *)count;
    return EVQ_PASS;
}

/* Lua runs out of memory at each of its allocations in turn, until there is enough for everything. */
static void lack_of_memory_never_unwinds_through_the_bus(void **state) {
    (void)state;
    static const char mod[] =
        "evq.on('Everything', 1, function(args, event)\n"
        "  evq.post('film.Scene', 1, {who = args.text .. event.name})\n"
        "  evq.spawn(function() evq.wait(1); evq.wait_for('Say', 1, 200); evq.ask('Describe', 1) end)\n"
        "  evq.on('Describe', 1, function(args) args.drops = {{name = #evq.pending() .. ''}} end)\n"
        "end)\n"
        "function more() evq.load('more', evq.define, 'more', {A = {{'x', 'Loot[]', default = {{}}}}}) end";
    bool has_failed = true;
    for (long budget = 0; has_failed; budget++) {
        host game;
        int count = 0;
        host_start(&game);
        host_run(&game, cutscene);
        host_run(&game, mod);
        lua_getglobal(game.lua, "more");
        evq_set_listener_once(game.bus, evq_on(game.bus, GAME_EVENT_EVERYTHING, 1, count_delivery, &count));
        game_post_everything(game.bus, 1, (game_everything_args){.h = UINT64_MAX - 1}, evq_asap());
        game_post_door_opened(game.bus, 1, evq_at(150));
        game.allocations_left = budget;
        assert_int_equal(evq_dispatch(game.bus, 1000), EVQ_OK);
        has_failed = lua_pcall(game.lua, 0, 0, 0) != 0 || *game.errors;
        game.allocations_left = -1;
        assert_int_equal(count, 1);
        if (*game.errors) assert_failed(game.bus, EVQ_ERROR_MEMORY, "memory");
        host_run(&game, has_failed ? "host.errors(); more()" : "same(#heard, 3)");
        assert_true(has_failed || budget > 50);
        host_end(&game);
    }
}

/* The bus's cap rises until a mod fits. One that fits can then come and go for ever. */
static void a_full_bus_refuses_a_mod_and_keeps_none_of_it(void **state) {
    (void)state;
    bool has_fitted = false;
    int refusals = 0;
    for (size_t cap = 4096; !has_fitted; cap += 512) {
        host game = {.allocations_left = -1};
        game.bus = evq_create(&game_schema, &(evq_config){.memory_cap = cap, .on_error = count_errors});
        game.lua = host_new_state(&game);
        if (evq_lua_open(game.lua, game.bus) == EVQ_OK) {
            host_run(&game, "function mod()\n"
                            "  evq.define('film', {Scene = {{'step', 'string'}}})\n"
                            "  evq.sequence('film.Scene', {{'a', print, wait_for = 'Say'}})\n"
                            "  evq.spawn(evq.wait_for, 'Say', 1, 5)\n"
                            "  evq.post('film.Scene', 1)\n"
                            "end\n"
                            "fits, why = pcall(evq.load, 'film', mod)\n"
                            "assert(fits or why:find('memory'), why)\n"
                            "evq.unload('film')\n"
                            "assert(#evq.pending() == 0)");
            assert_int_equal(evq_get_stats(game.bus).listeners, 0);
            has_fitted = evq_last_error(game.bus)->status == EVQ_OK;
            refusals += !has_fitted;
        }
        lua_close(game.lua);
        evq_destroy(game.bus);
    }
    assert_true(refusals > 0);
}

static void a_mod_that_comes_and_goes_takes_no_more_memory(void **state) {
    (void)state;
    host game;
    host_start(&game);
    host_run(&game, "function cycle()\n"
                    "  for i = 1, 200 do\n"
                    "    evq.load('film', function()\n"
                    "      evq.define('film', {Scene = {{'step', 'string'}}})\n"
                    "      evq.sequence('film.Scene', {{'a', print, wait_for = 'Say'}})\n"
                    "      evq.spawn(evq.wait_for, 'Say', 1, 5)\n"
                    "    end)\n"
                    "    evq.unload('film')\n"
                    "  end\n"
                    "  survivors()\n"
                    "  return collectgarbage('count')\n"
                    "end\n"
                    "cycle(); kilobytes = cycle()");
    const size_t bytes = evq_get_stats(game.bus).bytes;
    host_run(&game, "cycle(); cycle(); assert(cycle() < kilobytes + 8)");
    assert_int_equal(evq_get_stats(game.bus).bytes, bytes);
    host_end(&game);
}

static void opening_can_fail_for_memory(void **state) {
    (void)state;
    host game;
    host_start(&game);
    host_close_lua(&game);
    game.lua = host_new_state(&game);
    for (long budget = 0;; budget += 3) {
        game.allocations_left = budget;
        const evq_status status = evq_lua_open(game.lua, game.bus);
        game.allocations_left = -1;
        assert_int_equal(lua_gettop(game.lua), 0);
        if (status == EVQ_OK) break;
        assert_int_equal(status, EVQ_ERROR_MEMORY);
        host_run(&game, "assert(evq == nil)");
        *game.errors = '\0';
    }
    host_run(&game, busy_mod);
    host_end(&game);
}

#define LUA_FILE(file)                                                                                       \
    { file, run_file, NULL, NULL, file }

int main(void) {
    const struct CMUnitTest tests[] = {
        LUA_FILE("test_bus.lua"),
        LUA_FILE("test_arguments.lua"),
        LUA_FILE("test_mods.lua"),
        LUA_FILE("test_waiting.lua"),
        LUA_FILE("test_docs.lua"),
        cmocka_unit_test(an_answer_outlives_its_listener_and_keeps_what_was_not_changed),
        cmocka_unit_test(an_answer_lasts_for_the_whole_ask_though_it_is_replaced),
        cmocka_unit_test(an_edited_mod_replaces_what_derived_from_it_in_an_earlier_state),
        cmocka_unit_test(the_bus_may_close_first),
        cmocka_unit_test(the_state_may_close_first_even_in_a_handler),
        cmocka_unit_test(two_states_share_a_bus),
        cmocka_unit_test(lack_of_memory_never_unwinds_through_the_bus),
        cmocka_unit_test(a_full_bus_refuses_a_mod_and_keeps_none_of_it),
        cmocka_unit_test(a_mod_that_comes_and_goes_takes_no_more_memory),
        cmocka_unit_test(opening_can_fail_for_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + run_stored_tests();
}
