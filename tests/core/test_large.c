/* A large bus fetches ahead, and moves timers several buckets at a time. No caller may be able to tell. */
#include <evq/save.h>
#include <evq/snapshot.h>

#include "fixture.h"

enum { ENTITIES = 3000 };

static evq_handle handles[ENTITIES];

static evq_flow count(const evq_event *event, void *user) {
    (void)event;
    ++*(int *)user;
    return EVQ_PASS;
}

static evq_handle post_for(evq_target target) {
    return game_post_move(bus, target, game_make_move(0), evq_after(100));
}

static void populate(void) {
    for (evq_target target = 0; target < ENTITIES; target++) post_for(target + ENTITIES);
    for (evq_target target = 0; target < ENTITIES; target++) handles[target] = post_for(target);
}

static void a_cancel_takes_effect_at_once(void **state) {
    (void)state;
    populate();
    for (size_t i = 0; i < 100; i++) {
        assert_true(evq_cancel(bus, handles[i]));
        assert_true(i % 30 || !evq_cancel(bus, handles[i]));
    }
    assert_false(evq_is_pending(bus, handles[99]));
    assert_true(evq_cancel(bus, handles[100]));
    assert_int_equal(evq_pending_count(bus), 2 * ENTITIES - 101);
    assert_true(evq_cancel(bus, handles[101]));
    assert_int_equal(evq_get_stats(bus).cancelled, 102);
    assert_true(evq_cancel(bus, handles[102]));
    assert_ok(evq_dispatch(bus, 100));
    assert_int_equal(evq_get_stats(bus).delivered, 2 * ENTITIES - 103);
    assert_false(evq_cancel(bus, handles[200]));
}

static void a_number_that_was_never_a_handle_cancels_nothing(void **state) {
    (void)state;
    populate();
    for (unsigned bit = 13; bit < 64; bit++)
        assert_false(evq_cancel(bus, (evq_handle){handles[5].id ^ UINT64_C(1) << bit}));
    assert_ok(evq_reschedule(bus, handles[5], evq_after(7)));
    assert_false(evq_cancel(bus, (evq_handle){handles[ENTITIES - 1].id + 1}));
    assert_int_equal(evq_pending_count(bus), 2 * ENTITIES);
}

static void a_forget_spares_what_comes_after_it(void **state) {
    (void)state;
    int old_calls = 0;
    int new_calls = 0;
    populate();
    const evq_listener old = evq_on(bus, GAME_EVENT_MOVE, 7, count, &old_calls);
    game_post_move(bus, 7, game_make_move(0), evq_asap());
    evq_forget(bus, 7);
    evq_on(bus, GAME_EVENT_MOVE, 7, count, &new_calls);
    post_for(7);
    game_post_move(bus, 7, game_make_move(0), evq_asap());
    game_send_move(bus, 7, game_make_move(0));
    assert_false(evq_is_listening(bus, old));
    evq_forget(bus, 8);
    assert_false(evq_cancel(bus, handles[8]));
    assert_ok(evq_dispatch(bus, 100));
    assert_int_equal(old_calls, 0);
    assert_int_equal(new_calls, 3);
}

static evq_flow note_move(const evq_event *event, const game_move_args *args, void *user) {
    (void)args;
    return note_user(event, user);
}

static void a_forgotten_owner_s_listener_misses_the_next_send(void **state) {
    (void)state;
    populate();
    game_on_move(bus, EVQ_ALL, note_move, "stays");
    assert_ok(evq_set_listener_owner(bus, game_on_move(bus, EVQ_ALL, note_move, "goes"), 7));
    evq_forget(bus, 7);
    game_send_move(bus, 1, game_make_move(0));
    assert_heard("stays");
}

static void the_peak_does_not_count_what_was_forgotten(void **state) {
    (void)state;
    populate();
    for (evq_target target = 0; target < 100; target++) {
        evq_forget(bus, target);
        post_for(target);
        if (target == 50) post_for(51); /* for a moment, there is one more */
    }
    const evq_stats stats = evq_get_stats(bus);
    assert_int_equal(stats.peak_pending, 2 * ENTITIES + 1);
    assert_int_equal(stats.cancelled, 101);
}

static void snapshots_and_checksums_see_what_was_just_removed(void **state) {
    (void)state;
    populate();
    for (size_t i = 0; i < 5; i++) evq_cancel_target(bus, i);
    const uint64_t expected = evq_checksum(bus);
    remake_bus((evq_config){0});
    populate();
    for (size_t i = 0; i < 5; i++) evq_cancel(bus, handles[i]);
    assert_int_equal(evq_checksum(bus), expected);

    const size_t size = evq_snapshot_size(bus);
    void *snapshot = test_malloc(size);
    assert_ok(evq_snapshot(bus, snapshot, size));
    evq_forget(bus, 9);
    assert_ok(evq_restore(bus, snapshot, size));
    test_free(snapshot);
    assert_int_equal(evq_checksum(bus), expected);
    assert_true(evq_cancel(bus, handles[9]));
}

static void what_was_forgotten_makes_room_at_once(void **state) {
    (void)state;
    remake_bus((evq_config){.memory_cap = 1 << 20});
    size_t capacity = 0;
    while (post_for(7).id) capacity++;
    evq_forget(bus, 7);
    for (size_t i = 0; i < capacity * 9 / 10; i++) assert_true(post_for(8).id);

    remake_bus((evq_config){0});
    for (int i = 0; i < 50000; i++) post_for(7);
    const size_t bytes = evq_get_stats(bus).peak_bytes;
    evq_forget(bus, 7);
    for (int i = 0; i < 50000; i++) post_for(8);
    assert_true(evq_get_stats(bus).peak_bytes < bytes + bytes / 4);
}

static void forgotten_listeners_and_large_events_make_room_at_once(void **state) {
    (void)state;
    static char text[30000];
    memset(text, 'x', sizeof text - 1);
    size_t bytes[2];
    for (evq_target target = 0; target < 30; target++) {
        for (int i = 0; i < 4000; i++) evq_on(bus, GAME_EVENT_MOVE, target, note_user, NULL);
        bytes[target > 0] = evq_get_stats(bus).peak_bytes;
        evq_forget(bus, target);
    }
    assert_in_range(bytes[1], bytes[0], 2 * bytes[0]); /* up to which a bus would rather grow */

    populate();
    for (evq_target target = 0; target < 2; target++) {
        for (int i = 0; i < 100; i++) game_post_say(bus, target, game_make_say(text), evq_after(1));
        bytes[target] = evq_get_stats(bus).peak_bytes;
        evq_forget(bus, target);
    }
    assert_true(bytes[1] < bytes[0] + 3 * sizeof text);
}

typedef struct crowd {
    uint64_t seed, heard, last_handle;
    evq_time last_time;
} crowd;

/* An event's argument is when it is due. Some fall due together, and some are far enough to be moved twice.
 */
static void post_in_crowd(crowd *c, evq_target target) {
    const uint32_t now = (uint32_t)evq_now(bus, 0), roll = random_below(&c->seed, 4);
    const uint32_t due = roll == 0   ? now
                         : roll == 1 ? now / 50000 * 50000 + 50000
                                     : now + random_below(&c->seed, roll == 2 ? 20000 : 20000000);
    assert_true(game_post_move(bus, target, game_make_move(due), evq_at(due)).id);
}

static evq_flow hear_in_crowd(const evq_event *event, const game_move_args *move, void *user) {
    crowd *c = user;
    assert_int_equal(event->time, move->n);
    assert_true(event->time > c->last_time ||
                (event->time == c->last_time && event->handle.id > c->last_handle));
    c->last_time = event->time;
    c->last_handle = event->handle.id;
    if (++c->heard > 40 * ENTITIES) return EVQ_PASS;
    if (c->heard % 50 == 0) {
        const evq_target other = random_below(&c->seed, ENTITIES);
        evq_forget(bus, other);
        game_on_move(bus, other, hear_in_crowd, c);
        for (int i = 0; i < 10; i++) post_in_crowd(c, other);
    }
    post_in_crowd(c, event->target);
    return EVQ_PASS;
}

static void a_crowd_of_targets_hears_each_event_once_and_in_order(void **state) {
    (void)state;
    crowd c = {.seed = 1};
    for (evq_target target = 0; target < ENTITIES; target++) game_on_move(bus, target, hear_in_crowd, &c);
    for (evq_target i = 0; i < 10 * ENTITIES; i++) post_in_crowd(&c, i % ENTITIES);
    for (evq_time now = 0; evq_pending_count(bus); now += 16667) assert_ok(evq_dispatch(bus, now));
    const evq_stats stats = evq_get_stats(bus);
    assert_true(stats.cancelled > 0);
    assert_int_equal(c.heard, stats.posted - stats.cancelled);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_cancel_takes_effect_at_once),
        TEST(a_number_that_was_never_a_handle_cancels_nothing),
        TEST(a_forget_spares_what_comes_after_it),
        TEST(a_forgotten_owner_s_listener_misses_the_next_send),
        TEST(the_peak_does_not_count_what_was_forgotten),
        TEST(snapshots_and_checksums_see_what_was_just_removed),
        TEST(what_was_forgotten_makes_room_at_once),
        TEST(forgotten_listeners_and_large_events_make_room_at_once),
        TEST(a_crowd_of_targets_hears_each_event_once_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
