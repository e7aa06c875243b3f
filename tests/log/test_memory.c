/* A log replays in about the memory that its game was recorded in. */
#include <evq/snapshot.h>

#include "tape.h"

enum { EVENTS = 20000, LONG_TEXT = 1 << 20 };

static void post_plain(evq_bus *bus) {
    for (evq_time i = 0; i < EVENTS; i++) every_post_empty(bus, (evq_target)i, evq_after(1 + i));
}

static void post_text(evq_bus *bus, size_t count, size_t length) {
    char *text = calloc(length + 1, 1);
    memset(text, 'x', length);
    for (size_t i = 0; i < count; i++) every_post_hit(bus, i, (every_hit_args){.weapon = text}, evq_after(5));
    free(text);
}

static void post_strings(evq_bus *bus) {
    post_text(bus, EVENTS / 10, 1000);
}

static void post_a_large_event(evq_bus *bus) {
    post_text(bus, 1, LONG_TEXT);
}

static void post_locals(evq_bus *bus) {
    for (evq_time i = 0; i < EVENTS; i++) every_post_query(bus, 0, (every_query_args){0}, evq_after(1 + i));
}

static void roll_back(evq_bus *bus) {
    post_plain(bus);
    const size_t size = evq_snapshot_size(bus);
    void *snapshot = malloc(size);
    evq_snapshot(bus, snapshot, size);
    evq_dispatch(bus, 10);
    assert_int_equal(evq_restore(bus, snapshot, size), EVQ_OK);
    free(snapshot);
}

static void a_log_replays_in_about_its_games_memory(void **state) {
    (void)state;
    void (*const scenes[])(evq_bus *) = {post_plain, post_strings, post_a_large_event, post_locals,
                                         roll_back};
    for (size_t i = 0; i < 2 * sizeof scenes / sizeof *scenes; i++) {
        const bool is_in_first_save = i % 2;
        tape t = {0};
        evq_bus *bus = evq_create(&every_schema, &(evq_config){.memory_cap = 64 << 20});
        if (!is_in_first_save) record_to(&t, bus, NULL);
        scenes[i / 2](bus);
        if (is_in_first_save) record_to(&t, bus, NULL);
        evq_dispatch(bus, 100);
        const size_t peak = evq_get_stats(bus).peak_bytes;
        evq_destroy(bus);

        /* Narrow pointers shrink a record more than they shrink what follows a @local event in a replay. */
        const size_t fifths = sizeof(void *) < 8 ? 2 : 1;
        bus = evq_create(&every_schema, &(evq_config){.memory_cap = peak + peak / 5 * fifths});
        if (replay(&t, bus, NULL) != EVQ_OK) fail_msg("scene %zu: %s", i, evq_last_error(bus)->message);
        evq_destroy(bus);
        free(t.bytes);
    }
}

int run_memory_tests(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_log_replays_in_about_its_games_memory)};
    return cmocka_run_group_tests_name("memory", tests, NULL, NULL);
}
