/* Recording, and logs that come to harm. */
#include <stdio.h>

#include <evq/trace.h>

#include "tape.h"

static evq_bus *tour_bus(void) {
    evq_bus *bus = quiet_bus(&every_schema, NULL);
    tour_listen(bus);
    return bus;
}

static void the_golden_log_still_replays(void **state) {
    (void)state;
    evq_bus *bus = tour_bus();
    evq_replay_info info;
    assert_int_equal(evq_replay_file(bus, EVQ_TEST_DIR "/golden/tour-v1.evqlog"), EVQ_OK);
    assert_int_equal(finish_replay(bus, &info), EVQ_OK);
    assert_int_equal(info.deliveries, 14);
    assert_int_equal(info.skipped, 1);
    assert_int_equal(info.now, 150);
    evq_destroy(bus);
}

static void every_cut_is_told_and_replays_its_whole_blocks(void **state) {
    (void)state;
    tape t = record_tour(&(evq_record_options){.flush_interval = 1});
    evq_bus *bus = tour_bus();
    const size_t size = t.size;
    uint64_t deliveries = 0;
    for (t.size = 0; t.size < size; t.size++) {
        evq_replay_info info = {0};
        assert_int_equal(replay(&t, bus, &info), EVQ_ERROR_TRUNCATED);
        assert_true(info.deliveries >= deliveries);
        deliveries = info.deliveries;
    }
    assert_int_equal(deliveries, 14);
    evq_destroy(bus);
    free(t.bytes);
}

static void a_flipped_bit_in_any_byte_is_refused(void **state) {
    (void)state;
    tape t = record_tour(NULL);
    evq_bus *bus = tour_bus();
    for (size_t i = 0; i < t.size; i++) {
        t.bytes[i] ^= (uint8_t)(1 << i % 8);
        const evq_status status = replay(&t, bus, NULL);
        const bool is_version = i >= 8 && i < 12;
        if (is_version) assert_int_equal(status, EVQ_ERROR_INCOMPATIBLE);
        if (!is_version) assert_in_range(status, EVQ_ERROR_TRUNCATED, EVQ_ERROR_MALFORMED);
        t.bytes[i] ^= (uint8_t)(1 << i % 8);
    }
    evq_destroy(bus);
    free(t.bytes);
}

static void blocks_are_written_every_few_dispatches_and_on_request(void **state) {
    (void)state;
    evq_bus *bus = evq_create(&every_schema, NULL);
    tape t = {0};
    record_to(&t, bus, &(evq_record_options){.flush_interval = 3});
    const int writes = t.writes;
    for (int i = 0; i < 5; i++) every_post_empty(bus, 0, evq_asap());
    while (evq_poll(bus, EVQ_ALL_PHASES, 0)) continue;
    evq_dispatch(bus, 1);
    assert_int_equal(t.writes, writes);
    evq_dispatch(bus, 2);
    assert_int_equal(t.writes, writes + 1);
    every_post_empty(bus, 0, evq_asap());
    assert_int_equal(evq_record_flush(bus), EVQ_OK);
    assert_int_equal(evq_record_flush(bus), EVQ_OK);
    assert_int_equal(t.writes, writes + 2);
    evq_destroy(bus);
    free(t.bytes);
}

static evq_flow count_call(const evq_event *event, void *user) {
    (void)event;
    ++*(int *)user;
    return EVQ_PASS;
}

static void a_replay_reaches_the_dispatch_that_crashed(void **state) {
    (void)state;
    evq_bus *bus = quiet_bus(&every_schema, NULL);
    tape t = {0};
    int calls = 0;
    evq_on_any(bus, EVQ_ALL, count_call, &calls);
    record_to(&t, bus, &(evq_record_options){.flush_interval = 1});
    every_post_empty(bus, 0, evq_asap());
    evq_dispatch(bus, 0);
    const size_t size_at_crash = t.size;
    evq_record_stop(bus);
    t.size = size_at_crash;
    assert_int_equal(replay(&t, bus, NULL), EVQ_ERROR_TRUNCATED);
    assert_int_equal(calls, 2);
    evq_destroy(bus);
    free(t.bytes);
}

static void a_full_disk_is_reported_once_and_the_game_goes_on(void **state) {
    (void)state;
    int errors = 0;
    evq_bus *bus = quiet_bus(&every_schema, &errors);
    tape t = {.limit = 20000};
    brawl game = {0};
    brawl_listen(&game, bus);
    record_to(&t, bus, &(evq_record_options){.block_size = 1000});
    brawl_start(bus);
    assert_int_equal(evq_dispatch(bus, 2000), EVQ_OK);
    assert_int_equal(game.hits, 2000);
    assert_failed(bus, EVQ_ERROR_IO, "recording stops after");
    assert_int_equal(evq_record_flush(bus), EVQ_ERROR_IO);
    assert_int_equal(evq_record_stop(bus), EVQ_ERROR_IO);
    assert_int_equal(errors, 1);

    evq_replay_info info;
    assert_int_equal(replay(&t, bus, &info), EVQ_ERROR_TRUNCATED);
    assert_failed(bus, EVQ_ERROR_TRUNCATED, "cut short");
    assert_in_range(info.deliveries, 100, 1000);
#ifdef __linux__
    evq_record_file(bus, "/dev/full", NULL);
    assert_failed(bus, EVQ_ERROR_IO, "No space left");
#endif
    evq_destroy(bus);
    free(t.bytes);
}

static void large_events_and_many_files_outgrow_a_small_block(void **state) {
    (void)state;
    enum { FILES = 300, LONGEST = 6000 };
    static char text[LONGEST + 1];
    memset(text, 'x', LONGEST);
    evq_bus *bus = evq_create(&every_schema, NULL);
    tape t = {0};
    record_to(&t, bus, &(evq_record_options){.block_size = 1});
    for (size_t i = 0; i < FILES; i++) {
        const every_hit_args hit = {.weapon = text + LONGEST - i * (LONGEST / FILES)};
        (evq_post)(evq_called_from(bus, text + LONGEST - 3 * i, 1), EVERY_EVENT_HIT, 0, &hit, evq_after(1));
    }
    assert_int_equal(evq_record_stop(bus), EVQ_OK);
    const uint64_t checksum = evq_checksum(bus);
    assert_int_equal(replay(&t, bus, NULL), EVQ_OK);
    assert_int_equal(evq_checksum(bus), checksum);
    evq_destroy(bus);
    free(t.bytes);
}

static void posts_from_one_line_of_two_files_are_told_apart(void **state) {
    (void)state;
    const char *const files[] = {"door.c", "trap.c", "trap.c", "door.c"};
    evq_handle handles[4];
    evq_bus *bus = evq_create(&every_schema, NULL);
    tape t = {0};
    record_to(&t, bus, NULL);
    for (size_t i = 0; i < 4; i++)
        handles[i] = (evq_post)(evq_called_from(bus, files[i], 7), EVERY_EVENT_EMPTY, 0, NULL, evq_after(1));
    assert_int_equal(evq_record_stop(bus), EVQ_OK);

    assert_int_equal(evq_trace_start(bus, NULL), EVQ_OK);
    assert_int_equal(replay(&t, bus, NULL), EVQ_OK);
    for (size_t i = 0; i < 4; i++) {
        char why[256];
        evq_trace_format(bus, handles[i], why, sizeof why);
        assert_contains(why, files[i]);
    }
    evq_destroy(bus);
    free(t.bytes);
}

static void arguments_that_cannot_be_stored_do_not_end_the_log(void **state) {
    (void)state;
    int errors = 0;
    evq_bus *bus = quiet_bus(&every_schema, &errors);
    tape t = {0};
    record_to(&t, bus, NULL);
    for (int i = 0; i < 2; i++) every_post_hit(bus, 0, (every_hit_args){.kind = 99}, evq_asap());
    assert_failed(bus, EVQ_ERROR_VALUE, "Hit.kind");
    assert_int_equal(evq_record_stop(bus), EVQ_OK);
    assert_int_equal(errors, 1);
    tape refused = {0};
    assert_int_equal(evq_record_stream(bus, (evq_output){tape_write, &refused}, NULL), EVQ_ERROR_VALUE);
    evq_replay_info info;
    assert_int_equal(replay(&t, bus, &info), EVQ_OK);
    assert_int_equal(info.skipped, 2);
    evq_destroy(bus);
    free(refused.bytes);
    free(t.bytes);
}

static void *allocate_but_one(size_t size, void *user) {
    return --*(int *)user ? malloc(size) : NULL;
}

static void release(void *memory, size_t size, void *user) {
    (void)size, (void)user;
    free(memory);
}

/* Leaks show under the sanitizers. */
static void any_allocation_may_fail(void **state) {
    (void)state;
    tape whole = record_tour(NULL);
    int failures = 0;
    for (int victim = 1, countdown = 0; countdown <= 0; victim++) {
        countdown = -1;
        evq_bus *bus =
            evq_create(&every_schema, &(evq_config){.allocator = {allocate_but_one, release, &countdown},
                                                    .on_error = count_errors});
        tour_listen(bus);
        tape copy = {0};
        countdown = victim;
        evq_status status = start_replay(&whole, bus);
        if (status == EVQ_OK) status = evq_record_stream(bus, (evq_output){tape_write, &copy}, NULL);
        if (status == EVQ_OK) status = finish_replay(bus, NULL);
        assert_true(status == EVQ_OK || countdown <= 0);
        failures += status == EVQ_ERROR_MEMORY;
        evq_destroy(bus);
        free(copy.bytes);
    }
    assert_true(failures > 20);
    free(whole.bytes);
}

static evq_flow meddle(const evq_event *event, void *user) {
    assert_int_equal(evq_record_stop(event->bus), EVQ_ERROR_BUSY);
    assert_int_equal(evq_record_stream(event->bus, (evq_output){tape_write, user}, NULL), EVQ_ERROR_BUSY);
    assert_int_equal(start_replay(user, event->bus), EVQ_ERROR_BUSY);
    assert_int_equal(evq_replay_step(event->bus, NULL), EVQ_ERROR_BUSY);
    assert_int_equal(evq_replay_stop(event->bus), EVQ_ERROR_BUSY);
    assert_failed(event->bus, EVQ_ERROR_BUSY, "from a handler");
    return evq_record_flush(event->bus) == EVQ_OK ? EVQ_CONSUME : EVQ_FAILED;
}

static void mistakes_are_refused(void **state) {
    (void)state;
    evq_bus *bus = quiet_bus(&every_schema, NULL);
    assert_int_equal(evq_record_flush(bus), EVQ_OK);
    assert_int_equal(evq_record_stop(bus), EVQ_OK);
    assert_int_equal(evq_record_flush(NULL), EVQ_ERROR_ARGUMENT);
    assert_int_equal(evq_record_file(bus, NULL, NULL), EVQ_ERROR_ARGUMENT);
    assert_int_equal(evq_replay_stream(bus, (evq_input){0}), EVQ_ERROR_ARGUMENT);
    evq_replay_step(bus, NULL);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "no replay");
    evq_record_file(bus, "no/such/folder", NULL);
    assert_failed(bus, EVQ_ERROR_IO, "no/such/folder");
    evq_replay_file(bus, "no such file");
    assert_failed(bus, EVQ_ERROR_IO, "no such file");
    evq_replay_file(bus, EVQ_TEST_DIR "/later.def");
    assert_failed(bus, EVQ_ERROR_MALFORMED, "neither a log nor a save");
    assert_int_equal(evq_save_file(bus, "mistake"), EVQ_OK);
    evq_replay_file(bus, "mistake");
    assert_failed(bus, EVQ_ERROR_MALFORMED, "a save, not a log");

    assert_int_equal(evq_record_file(bus, "mistake", NULL), EVQ_OK);
    evq_record_file(bus, "mistake", NULL);
    assert_failed(bus, EVQ_ERROR_BUSY, "recorded already");
    evq_on_any(bus, EVQ_ALL, meddle, &(tape){0});
    assert_int_equal(every_send_empty(bus, 0), EVQ_CONSUME);
    assert_int_equal(evq_record_stop(bus), EVQ_OK);
    assert_int_equal(evq_replay_file(bus, "mistake"), EVQ_OK);
    evq_replay_file(bus, "mistake");
    assert_failed(bus, EVQ_ERROR_BUSY, "in a replay already");
    assert_int_equal(finish_replay(bus, NULL), EVQ_OK);
    evq_destroy(bus);
    remove("mistake");
}

int run_record_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_golden_log_still_replays),
        cmocka_unit_test(every_cut_is_told_and_replays_its_whole_blocks),
        cmocka_unit_test(a_flipped_bit_in_any_byte_is_refused),
        cmocka_unit_test(blocks_are_written_every_few_dispatches_and_on_request),
        cmocka_unit_test(a_replay_reaches_the_dispatch_that_crashed),
        cmocka_unit_test(a_full_disk_is_reported_once_and_the_game_goes_on),
        cmocka_unit_test(large_events_and_many_files_outgrow_a_small_block),
        cmocka_unit_test(posts_from_one_line_of_two_files_are_told_apart),
        cmocka_unit_test(arguments_that_cannot_be_stored_do_not_end_the_log),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(mistakes_are_refused),
    };
    return cmocka_run_group_tests_name("record", tests, NULL, NULL);
}
