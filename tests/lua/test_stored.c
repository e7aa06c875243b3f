/* Mods in saves, logs and packets. */
#include <evq/log.h>
#include <evq/packet.h>
#include <evq/save.h>

#include "host.h"

static void a_cutscene_goes_on_in_another_sitting(void **state) {
    (void)state;
    host game;
    char save[4096];
    host_start(&game);
    host_run(&game, cutscene);
    host_run(&game, "evq.post('film.Scene', 1, {who = 'imp'}); evq.spawn(evq.wait, 70); host.dispatch(50)");
    assert_int_equal(evq_save(game.bus, save, sizeof save, NULL), EVQ_OK);
    host_end(&game);

    host_start(&game);
    assert_int_equal(evq_load(game.bus, save, sizeof save, NULL, NULL), EVQ_ERROR_INCOMPATIBLE);
    host_run(&game, "contains(host.errors(), 'film'); evq.define('earlier', {A = {}})");
    host_run(&game, cutscene);
    assert_int_equal(evq_load(game.bus, save, sizeof save, NULL, NULL), EVQ_OK);
    game_post_door_opened(game.bus, 1, evq_at(300));
    host_run(&game, "host.dispatch(1000); same(heard, {'imp100', 'imp300'})");
    host_end(&game);
}

typedef struct tape {
    char bytes[16384];
    size_t size, position;
} tape;

static bool write_tape(const void *data, size_t size, void *user) {
    tape *log = user;
    assert_true(size <= sizeof log->bytes - log->size);
    memcpy(log->bytes + log->size, data, size);
    log->size += size;
    return true;
}

static size_t read_tape(void *buffer, size_t size, void *user) {
    tape *log = user;
    if (size > log->size - log->position) size = log->size - log->position;
    memcpy(buffer, log->bytes + log->position, size);
    log->position += size;
    return size;
}

static bool tape_holds(const tape *log, const char *text) {
    for (size_t at = 0; at + strlen(text) <= log->size; at++) {
        if (memcmp(log->bytes + at, text, strlen(text)) == 0) return true;
    }
    return false;
}

static void a_modded_game_replays(void **state) {
    (void)state;
    static const char task[] = "evq.on('Damage', 1, function()\n"
                               "  evq.spawn(function() evq.wait_for('Say', 2, 5); evq.post('Say', 3) end)\n"
                               "end)";
    static tape log;
    host game;
    host_start(&game);
    host_run(&game, cutscene);
    host_run(&game, task);
    host_run(&game, "evq.spawn(evq.wait, 0); host.dispatch(0)"); /* which the replay's game never does */
    assert_int_equal(evq_record_stream(game.bus, (evq_output){write_tape, &log}, NULL), EVQ_OK);
    host_run(&game, "evq.post('film.Scene', 1, {who = 'imp'}); evq.post('DoorOpened', 1, {}, {at = 200})\n"
                    "evq.post('Damage', 1); host.dispatch(50); host.dispatch(500)");
    host_end(&game);
    assert_true(tape_holds(&log, "mod.lua"));

    host_start(&game);
    host_run(&game, cutscene);
    host_run(&game, task);
    assert_int_equal(evq_replay_stream(game.bus, (evq_input){read_tape, &log}), EVQ_OK);
    evq_status status = EVQ_MORE;
    while (status == EVQ_MORE) status = evq_replay_step(game.bus, NULL);
    host_run(&game, "same(host.errors(), ''); same(heard, {'imp0', 'imp100', 'imp200'})");
    assert_int_equal(status, EVQ_OK);
    host_end(&game);
}

/* The log stays, for a test of evq-log. */
static void a_mod_that_came_during_a_recording_is_loaded_again_in_the_replay(void **state) {
    (void)state;
    static const char mod[] =
        "evq.define('ritual', {Summon = {{'who', 'string'}}})\n"
        "evq.on('ritual.Summon', 1, function(args) summoned = args.who end)\n"
        "evq.spawn(function() evq.wait(5); evq.post('ritual.Summon', 1, {who = 'imp'}) end)";
    host game;
    host_start(&game);
    assert_int_equal(evq_record_file(game.bus, LOG_FILE, NULL), EVQ_OK);
    evq_dispatch(game.bus, 10);
    host_run(&game, mod);
    evq_dispatch(game.bus, 20);
    assert_int_equal(evq_record_stop(game.bus), EVQ_OK);
    host_end(&game);

    host_start(&game);
    evq_status status = evq_replay_file(game.bus, LOG_FILE) == EVQ_OK ? EVQ_MORE : EVQ_ERROR_IO;
    while (status == EVQ_MORE) {
        evq_replay_info info;
        status = evq_replay_step(game.bus, &info);
        if (info.added_module) host_run(&game, mod);
    }
    host_run(&game, "same(host.errors(), ''); same(summoned, 'imp')");
    assert_int_equal(status, EVQ_OK);
    host_end(&game);
}

static void peers_with_the_same_mod_share_its_packets(void **state) {
    (void)state;
    static const char mod[] = "evq.define('ritual', {Summon = {{'who', 'string'}}})\n"
                              "evq.on('ritual.Summon', 1, function(args) summoned = args.who end)";
    host sender, receiver;
    host_start(&sender);
    host_start(&receiver);
    host_run(&sender, mod);
    host_run(&sender, "evq.post('ritual.Summon', 1, {who = 'imp'})");
    uint8_t bytes[256], scratch[256];
    evq_writer writer = evq_make_writer(bytes, sizeof bytes);
    assert_int_equal(evq_encode_hello(&writer, evq_get_schema(sender.bus), NULL), EVQ_OK);
    assert_int_equal(evq_encode(&writer, evq_poll(sender.bus, 0, 0), NULL), EVQ_OK);

    evq_error error;
    evq_reader reader = evq_make_reader(bytes, writer.size, scratch, sizeof scratch);
    assert_int_equal(evq_decode_hello(&reader, evq_get_schema(receiver.bus), &error), EVQ_ERROR_INCOMPATIBLE);
    assert_contains(error.message, "ritual");
    host_run(&receiver, mod);
    evq_event event;
    assert_int_equal(evq_decode_hello(&reader, evq_get_schema(receiver.bus), NULL), EVQ_OK);
    assert_int_equal(evq_decode(&reader, evq_get_schema(receiver.bus), &event, NULL), EVQ_OK);
    evq_forward(receiver.bus, &event, 1);
    host_run(&receiver, "same(summoned, 'imp')");
    host_end(&sender);
    host_end(&receiver);
}

static void opening_lua_changes_no_save_checksum_or_hello(void **state) {
    (void)state;
    host game;
    host_start(&game);
    evq_bus *plain = evq_create(&game_schema, NULL);
    char with[1024] = {0}, without[1024] = {0};
    game_post_say(game.bus, 1, game_make_say("hello"), evq_at(5));
    game_post_say(plain, 1, game_make_say("hello"), evq_at(5));
    assert_int_equal(evq_save(game.bus, with, sizeof with, NULL), EVQ_OK);
    assert_int_equal(evq_save(plain, without, sizeof without, NULL), EVQ_OK);
    assert_memory_equal(with, without, sizeof with);
    assert_int_equal(evq_checksum(game.bus), evq_checksum(plain));
    evq_writer writer = evq_make_writer(with, sizeof with);
    assert_int_equal(evq_encode_hello(&writer, evq_get_schema(game.bus), NULL), EVQ_OK);
    evq_reader reader = evq_make_reader(with, writer.size, NULL, 0);
    assert_int_equal(evq_decode_hello(&reader, &game_schema, NULL), EVQ_OK);
    evq_destroy(plain);
    host_end(&game);
}

int run_stored_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cutscene_goes_on_in_another_sitting),
        cmocka_unit_test(a_modded_game_replays),
        cmocka_unit_test(a_mod_that_came_during_a_recording_is_loaded_again_in_the_replay),
        cmocka_unit_test(peers_with_the_same_mod_share_its_packets),
        cmocka_unit_test(opening_lua_changes_no_save_checksum_or_hello),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
