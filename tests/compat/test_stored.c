/* Today's code against what 1.0 did and stored. When a hash differs, play.c shows where. */
#include <stdio.h>
#include <stdlib.h>

#include <evq/json.h>
#include <evq/log.h>
#include <evq/snapshot.h>
#include <evq/trace.h>

#include "stored.h"
#include "support/testing.h"

#define GOLDEN(name) EVQ_TEST_DIR "/golden/" name

static bytes golden, made;

static void read_golden(const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    golden.size = fread(golden.data, 1, sizeof golden.data - 1, file);
    golden.data[golden.size] = 0;
    assert_true(feof(file));
    fclose(file);
}

static void assert_made(const char *path) {
    read_golden(path);
    assert_int_equal(made.size, golden.size);
    assert_memory_equal(made.data, golden.data, golden.size);
    made.size = 0;
}

static void assert_plays_as_before(evq_bus *bus, uint32_t seed, int first_act, int end_act) {
    read_golden(GOLDEN("hashes.txt"));
    for (int act = first_act; act < end_act; act++) {
        made.size = 0;
        play(bus, seed, act, NULL, &made);
        if (!strstr(golden.data, made.data)) fail_msg("1.0 gave other hashes than %s", made.data);
    }
    made.size = 0;
}

static void assert_saves_as(evq_bus *bus, const char *path) {
    assert_int_equal(evq_save_stream(bus, (evq_output){append, &made}, NULL), EVQ_OK);
    assert_made(path);
}

static evq_bus *loaded_from(const char *path) {
    evq_bus *bus = evq_create(&town_schema, NULL);
    assert_int_equal(evq_load_file(bus, path), EVQ_OK);
    return bus;
}

static void plays_from_the_start(void **state) {
    (void)state;
    for (uint32_t seed = FIRST_SEED; seed <= LAST_SEED; seed++) {
        evq_bus *bus = evq_create(&town_schema, NULL);
        assert_plays_as_before(bus, seed, 0, ACTS);
        evq_destroy(bus);
    }
}

static void plays_in_a_block_while_traced(void **state) {
    (void)state;
    static char block[2 << 20];
    evq_bus *bus = evq_create(&town_schema, &(evq_config){.block = block, .block_size = sizeof block});
    assert_int_equal(evq_trace_start(bus, NULL), EVQ_OK);
    assert_plays_as_before(bus, STORED_SEED, 0, ACTS);
    evq_destroy(bus);
}

static void plays_again_after_a_rollback(void **state) {
    (void)state;
    evq_bus *bus = loaded_from(GOLDEN("open-v1.save"));
    const size_t size = evq_snapshot_size(bus);
    void *snapshot = malloc(size);
    assert_int_equal(evq_snapshot(bus, snapshot, size), EVQ_OK);
    assert_plays_as_before(bus, STORED_SEED, OPEN_ACT, ACTS);
    assert_int_equal(evq_restore(bus, snapshot, size), EVQ_OK);
    assert_plays_as_before(bus, STORED_SEED, OPEN_ACT, ACTS);
    free(snapshot);
    evq_destroy(bus);
}

static void plays_on_from_a_save(void **state) {
    (void)state;
    evq_bus *bus = loaded_from(GOLDEN("town-v1.save"));
    assert_saves_as(bus, GOLDEN("town-v1.save"));
    assert_plays_as_before(bus, STORED_SEED, 1, ACTS);
    evq_destroy(bus);
}

static void plays_on_from_inside_a_dispatch(void **state) {
    (void)state;
    evq_bus *bus = loaded_from(GOLDEN("open-v1.save"));
    assert_saves_as(bus, GOLDEN("open-v1.save"));
    assert_plays_as_before(bus, STORED_SEED, OPEN_ACT, ACTS);
    evq_destroy(bus);
}

static void stores_the_same_bytes(void **state) {
    (void)state;
    evq_bus *bus = evq_create(&town_schema, NULL);
    assert_plays_as_before(bus, STORED_SEED, 0, 1);
    assert_saves_as(bus, GOLDEN("town-v1.save"));
    append_packets(bus, &made);
    assert_made(GOLDEN("town-v1.packets"));
    append_json(bus, &made);
    assert_made(GOLDEN("town-v1.jsonl"));
    assert_plays_as_before(bus, STORED_SEED, 1, OPEN_ACT);
    assert_saves_as(bus, GOLDEN("open-v1.save"));
    evq_destroy(bus);
}

static void replays_the_log(void **state) {
    (void)state;
    evq_bus *bus = evq_create(&town_schema, NULL);
    assert_int_equal(evq_replay_file(bus, GOLDEN("town-v1.evqlog")), EVQ_OK);
    game_state game;
    begin_act(&game, bus, STORED_SEED, RECORDED_ACT, NULL);
    evq_status status;
    while ((status = evq_replay_step(bus, NULL)) == EVQ_MORE) {
    }
    assert_int_equal(status, EVQ_OK);

    made.size = 0;
    append_hashes(&game, STORED_SEED, RECORDED_ACT, &made);
    *strstr(made.data, "loop") = 0; /* the replay took its place */
    read_golden(GOLDEN("hashes.txt"));
    assert_contains(golden.data, made.data);
    made.size = 0;
    evq_destroy(bus);
}

/* The packets and the lines of JSON hold the same events, so each is checked by turning it into the other. */

static bool matches_next_packet(const evq_pending *pending, void *user) {
    evq_reader *reader = user;
    evq_event decoded, expected = pending->event;
    assert_int_equal(town_decode(reader, &decoded, NULL), EVQ_OK);
    assert_int_equal(decoded.type, expected.type);
    expected.args = decoded.args;
    char line[2048];
    assert_int_equal(evq_json_write(&expected, line, sizeof line, NULL, NULL), EVQ_OK);
    reader->scratch_used = 0;
    return append(line, strlen(line), &made) && append("\n", 1, &made);
}

static void reads_the_packets(void **state) {
    (void)state;
    evq_bus *bus = loaded_from(GOLDEN("town-v1.save"));
    read_golden(GOLDEN("town-v1.packets"));
    char scratch[1024];
    evq_reader reader = evq_make_reader(golden.data, golden.size, scratch, sizeof scratch);
    assert_int_equal(evq_decode_hello(&reader, &town_schema, NULL), EVQ_OK);
    evq_visit_pending(bus, matches_next_packet, &reader);
    assert_int_equal(reader.position, reader.size);
    assert_made(GOLDEN("town-v1.jsonl"));
    evq_destroy(bus);
}

static void reads_the_json(void **state) {
    (void)state;
    static bytes lines;
    read_golden(GOLDEN("town-v1.jsonl"));
    evq_writer writer = evq_make_writer(made.data, sizeof made.data);
    assert_int_equal(evq_encode_hello(&writer, &town_schema, NULL), EVQ_OK);
    for (const char *line = golden.data, *end; (end = strchr(line, '\n')); line = end + 1) {
        evq_object *object = evq_json_read(&town_schema, line, (size_t)(end - line), NULL, NULL, NULL);
        assert_non_null(object);
        assert_int_equal(evq_encode(&writer, evq_object_event(object), NULL), EVQ_OK);
        char again[2048];
        assert_int_equal(evq_json_write(evq_object_event(object), again, sizeof again, NULL, NULL), EVQ_OK);
        assert_true(append(again, strlen(again), &lines) && append("\n", 1, &lines));
        evq_object_destroy(object);
    }
    assert_string_equal(lines.data, golden.data);
    made.size = writer.size;
    assert_made(GOLDEN("town-v1.packets"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plays_from_the_start),
        cmocka_unit_test(plays_in_a_block_while_traced),
        cmocka_unit_test(plays_again_after_a_rollback),
        cmocka_unit_test(plays_on_from_a_save),
        cmocka_unit_test(plays_on_from_inside_a_dispatch),
        cmocka_unit_test(stores_the_same_bytes),
        cmocka_unit_test(replays_the_log),
        cmocka_unit_test(reads_the_packets),
        cmocka_unit_test(reads_the_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
