#include <stdlib.h>

#include <evq/save.h>
#include <evq/snapshot.h>

#include "fixture.h"

static char image[1 << 20];

static evq_flow note_text(const evq_event *event, const game_say_args *args, void *user) {
    (void)user;
    note("%s@%ld", args->text, (long)event->time);
    return EVQ_PASS;
}

static void restoring_rewinds_events_clocks_and_handles_but_not_listeners(void **state) {
    (void)state;
    const evq_handle say = game_post_say(bus, 1, game_make_say("later"), evq_every(10));
    game_post_say(bus, 1, game_make_say("now"), evq_asap());
    game_post_query(bus, 1, game_make_query(image), evq_after(11));
    assert_ok(evq_snapshot(bus, image + 1, sizeof image - 1));
    const evq_handle future = post_move(1, evq_after(50));
    assert_ok(evq_dispatch(bus, 30));
    evq_cancel(bus, say);

    game_on_say(bus, EVQ_ALL, note_text, NULL);
    assert_ok(evq_restore(bus, image + 1, sizeof image - 1));
    assert_int_equal(evq_time_left(bus, say), 10);
    assert_int_equal(post_move(1, evq_after(50)).id, future.id);
    assert_ok(evq_dispatch(bus, 10));
    assert_heard("now@0 later@10");
    assert_ptr_equal(game_as_query(evq_poll(bus, EVQ_ALL_PHASES, 11))->result, image);
}

static void a_snapshot_outlives_its_bus(void **state) {
    (void)state;
    game_post_say(bus, 1, game_make_say("lane"), evq_asap());
    game_post_say(bus, 1, game_make_say("timed"), evq_after(5));
    assert_ok(evq_snapshot(bus, image, sizeof image));
    evq_bus *old = bus;
    bus = NULL;
    remake_bus((evq_config){0});
    evq_destroy(old);
    game_on_say(bus, EVQ_ALL, note_text, NULL);
    assert_ok(evq_restore(bus, image, sizeof image));
    assert_ok(evq_dispatch(bus, 5));
    assert_heard("lane@0 timed@5");
}

static evq_flow take_snapshot(const evq_event *event, void *user) {
    (void)user;
    assert_ok(evq_snapshot(event->bus, image, sizeof image));
    return EVQ_PASS;
}

static void a_snapshot_from_a_handler_starts_after_its_event(void **state) {
    (void)state;
    for (evq_time delay = 0; delay < 2; delay++) {
        remake_bus((evq_config){0});
        evq_on(bus, GAME_EVENT_BLINK, EVQ_ALL, take_snapshot, NULL);
        game_post_blink(bus, 1, evq_after(delay));
        post_move(1, evq_after(delay));
        assert_ok(evq_dispatch(bus, 9));
        assert_ok(evq_restore(bus, image, sizeof image));
        assert_int_equal(evq_pending_count(bus), 1);
        assert_int_equal(evq_poll(bus, EVQ_ALL_PHASES, delay)->type, GAME_EVENT_MOVE);
    }
}

static void a_lone_string_moves_with_its_snapshot(void **state) {
    (void)state;
    static char blocks[2][1 << 18];
    for (evq_time delay = 0; delay < 2; delay++) {
        remake_bus((evq_config){.block = blocks[0], .block_size = sizeof blocks[0]});
        game_post_say(bus, 1, game_make_say("alone"), evq_after(delay));
        assert_ok(evq_snapshot(bus, image, sizeof image));
        remake_bus((evq_config){.block = blocks[1], .block_size = sizeof blocks[1]});
        memset(blocks[0], 0, sizeof blocks[0]);
        assert_ok(evq_restore(bus, image, sizeof image));
        assert_string_equal(game_as_say(evq_poll(bus, EVQ_ALL_PHASES, delay))->text, "alone");
    }
}

static void a_snapshot_shrinks_after_a_burst(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 100000; i++) post_move(i, evq_after(1 + i));
    assert_true(evq_snapshot_size(bus) > 4 * sizeof image);
    assert_ok(evq_dispatch(bus, 99990));
    assert_true(evq_snapshot_size(bus) < sizeof image / 2);
}

static void what_does_not_fit_is_refused(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 100; i++) post_move(i, evq_after(1));
    const size_t size = evq_snapshot_size(bus);
    assert_int_equal(evq_snapshot(bus, image, size - 1), EVQ_ERROR_SPACE);
    assert_ok(evq_snapshot(bus, image, size));
    assert_int_equal(evq_restore(bus, image, size - 1), EVQ_ERROR_TRUNCATED);
    assert_int_equal(evq_restore(bus, image + 1, size), EVQ_ERROR_MALFORMED);
    assert_int_equal(evq_restore(bus, NULL, size), EVQ_ERROR_MALFORMED);

    evq_bus *other = evq_create(&other_schema, &(evq_config){.on_error = count_errors});
    assert_int_equal(evq_restore(other, image, size), EVQ_ERROR_SCHEMA);
    evq_destroy(other);
    remake_bus((evq_config){.memory_cap = 200000});
    assert_ok(evq_restore(bus, image, size));

    while (post_move(0, evq_after(1)).id) continue;
    assert_ok(evq_snapshot(bus, image, sizeof image));
    remake_bus((evq_config){.memory_cap = 200000});
    const evq_handle kept = post_move(0, evq_after(7));
    while (evq_on_any(bus, 1, note_event, NULL).id) continue;
    assert_int_equal(evq_restore(bus, image, sizeof image), EVQ_ERROR_MEMORY);
    assert_int_equal(evq_time_left(bus, kept), 7);
}

static void a_fixed_block_rolls_back_from_full(void **state) {
    (void)state;
    static char block[1 << 20];
    for (uint32_t count = 10; count < 6000; count = count * 3 / 2) {
        remake_bus((evq_config){.block = block, .block_size = sizeof block});
        for (uint32_t i = 0; i < count; i++) game_post_move(bus, i, game_make_move(i), evq_after(1 + i));
        assert_ok(evq_snapshot(bus, image, sizeof image));
        for (int round = 0; round < 2; round++) {
            for (uint32_t i = 0; game_post_move(bus, i, game_make_move(i), evq_after(1 + i)).id;) i++;
            assert_ok(evq_restore(bus, image, sizeof image));
        }
        assert_ok(evq_dispatch(bus, count));
        assert_int_equal(evq_get_stats(bus).delivered, count);
        tear_down(state);
    }
}

static void a_nearly_full_bus_loads_into_an_empty_one_of_its_size(void **state) {
    (void)state;
    for (evq_time delay = 0; delay < 2; delay++) {
        remake_bus((evq_config){.memory_cap = 256 << 10});
        evq_handle last = {0};
        for (evq_handle next; (next = post_move(0, evq_after(delay))).id;) last = next;
        for (uint64_t i = 0; i < last.id / 8; i++) evq_cancel(bus, (evq_handle){last.id - i});
        const uint64_t checksum = evq_checksum(bus);
        assert_ok(evq_save(bus, image, sizeof image, NULL));
        evq_cancel_all(bus);
        assert_ok(evq_load(bus, image, sizeof image, NULL, NULL));
        remake_bus((evq_config){.memory_cap = 256 << 10});
        assert_ok(evq_load(bus, image, sizeof image, NULL, NULL));
        assert_int_equal(evq_checksum(bus), checksum);

        /* Running out half way leaves an empty bus as it was. */
        remake_bus((evq_config){.memory_cap = 128 << 10, .start_time = 77});
        const uint64_t empty = evq_checksum(bus);
        assert_int_equal(evq_load(bus, image, sizeof image, NULL, NULL), EVQ_ERROR_MEMORY);
        assert_int_equal(evq_checksum(bus), empty);
        post_move(1, evq_after(1));
        assert_int_equal(evq_poll(bus, EVQ_ALL_PHASES, 100)->time, 78);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(restoring_rewinds_events_clocks_and_handles_but_not_listeners),
        TEST(a_snapshot_outlives_its_bus),
        TEST(a_snapshot_from_a_handler_starts_after_its_event),
        TEST(a_lone_string_moves_with_its_snapshot),
        TEST(a_snapshot_shrinks_after_a_burst),
        TEST(what_does_not_fit_is_refused),
        TEST(a_fixed_block_rolls_back_from_full),
        TEST(a_nearly_full_bus_loads_into_an_empty_one_of_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
