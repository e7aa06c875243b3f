/* Clocks, phases, repeats, and moving events in time. */
#include <math.h>

#include "fixture.h"

static void units_round_to_microseconds(void **state) {
    (void)state;
    assert_int_equal(evq_seconds(2.4), 2400000);
    assert_int_equal(evq_ms(0.0016), 2);
    assert_int_equal(evq_ms(-0.0016), -2);
    assert_int_equal(evq_seconds(1e300), INT64_MAX);
    assert_int_equal(evq_seconds(-1e300), INT64_MIN);
    assert_int_equal(evq_seconds((double)NAN), 0);
}

static void a_period_does_not_drift_with_the_step(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    const evq_handle blink = game_post_blink(bus, EVQ_ALL, evq_every(10));
    for (evq_time now = 0; now <= 35; now += 7) assert_ok(evq_dispatch(bus, now));
    assert_heard("Blink@10 Blink@20 Blink@30");
    assert_int_equal(evq_time_left(bus, blink), 5);
}

static evq_flow note_missed(const evq_event *event, void *user) {
    (void)user;
    note("%ld+%lu", (long)event->time, (unsigned long)event->missed);
    return EVQ_PASS;
}

static void a_repeat_catches_up_or_skips(void **state) {
    (void)state;
    game_post_blink(bus, 1, evq_every(10));
    game_post_blink(bus, 2, evq_with_skipping(evq_every(10)));
    evq_on_any(bus, 2, note_missed, NULL);
    assert_ok(evq_dispatch(bus, 1000));
    assert_int_equal(evq_get_stats(bus).delivered, 100 + 1);
    assert_ok(evq_dispatch(bus, 1019));
    assert_heard("10+99 1010+0");
}

static void a_period_must_be_positive(void **state) {
    (void)state;
    const evq_handle move = post_move(1, evq_after(5));
    for (evq_time period = -1; period <= 0; period++) {
        assert_int_equal(post_move(2, evq_every(period)).id, 0);
        assert_failed(bus, EVQ_ERROR_TIME, "cannot post Move: its period is");
        assert_int_equal(evq_reschedule(bus, move, evq_every(period)), EVQ_ERROR_TIME);
    }
    assert_int_equal(evq_time_left(bus, move), 5);
    assert_int_equal(evq_pending_count(bus), 1);
}

static void a_paused_phase_stands_still(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    const evq_handle move = post_move(1, evq_after(10));
    assert_ok(evq_dispatch(bus, 4));
    game_post_click(bus, EVQ_ALL, game_make_click(2), evq_after(50));
    post_move(3, evq_with_phase(evq_after(60), GAME_PHASE_UI));
    assert_ok(evq_dispatch_phase(bus, GAME_PHASE_UI, 500));
    assert_heard("Click2@54 Move3@64");
    assert_int_equal(evq_time_left(bus, move), 6);
    assert_ok(evq_dispatch_phase(bus, GAME_PHASE_GAMEPLAY, 10));
    assert_heard("Move1@10");
}

static void phases_run_in_declared_order(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    game_post_click(bus, EVQ_ALL, game_make_click(1), evq_asap());
    post_move(2, evq_after(9));
    assert_ok(evq_dispatch(bus, 9));
    assert_heard("Move2@9 Click1@0");
}

static void a_clock_cannot_go_back(void **state) {
    (void)state;
    assert_ok(evq_dispatch(bus, 100));
    assert_int_equal(evq_dispatch(bus, 90), EVQ_ERROR_TIME);
    assert_int_equal(evq_now(bus, GAME_PHASE_GAMEPLAY), 100);

    post_move(1, evq_asap());
    assert_ok(evq_dispatch_phase(bus, GAME_PHASE_UI, 200));
    assert_int_equal(evq_dispatch(bus, 150), EVQ_ERROR_TIME);
    assert_failed(bus, EVQ_ERROR_TIME, "phase `ui` is at 200");
    assert_int_equal(evq_pending_count(bus), 1); /* not even the earlier phase ran */
}

static void the_past_means_the_present(void **state) {
    (void)state;
    remake_bus((evq_config){.start_time = 50});
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    post_move(1, evq_asap());
    post_move(2, evq_at(INT64_MIN));
    post_move(3, evq_after(INT64_MIN));
    assert_ok(evq_dispatch(bus, 50));
    assert_heard("Move1@50 Move2@50 Move3@50");
}

static void times_that_overflow_are_refused(void **state) {
    (void)state;
    remake_bus((evq_config){.start_time = -5});
    assert_int_equal(post_move(1, evq_at(INT64_MAX)).id, 0);
    assert_ok(evq_dispatch(bus, 1));
    assert_int_equal(post_move(1, evq_after(INT64_MAX)).id, 0);
    assert_failed(bus, EVQ_ERROR_TIME, "overflows");

    const evq_handle far = post_move(2, evq_at(INT64_MAX));
    assert_ok(evq_pause(bus, far));
    assert_ok(evq_dispatch(bus, 2));
    assert_int_equal(evq_resume(bus, far), EVQ_ERROR_TIME);
    assert_ok(evq_reschedule(bus, far, evq_at(INT64_MAX)));

    game_post_blink(bus, 1, evq_every(INT64_MAX / 2));
    assert_ok(evq_dispatch(bus, INT64_MAX));
    assert_failed(bus, EVQ_ERROR_TIME, "Blink stops repeating");
    assert_int_equal(evq_get_stats(bus).delivered, 2);
    assert_int_equal(evq_pending_count(bus), 0);
}

static evq_flow blink_again(const evq_event *event, void *user) {
    if (event->time < 600000) evq_repost(event->bus, event, EVQ_ALL, evq_after(200000));
    post_move(0, evq_after(3));
    return note_event(event, user);
}

static void frame_rate_does_not_matter(void **state) {
    (void)state;
    const evq_time frames[] = {33333, 6944, 1000000};
    for (int i = 0; i < 3; i++) {
        remake_bus((evq_config){0});
        evq_on(bus, GAME_EVENT_BLINK, EVQ_ALL, blink_again, NULL);
        evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, note_event, NULL);
        game_post_blink(bus, EVQ_ALL, evq_after(200000));
        for (evq_time now = 0; now <= 1000000; now += frames[i]) assert_ok(evq_dispatch(bus, now));
        assert_heard("Blink@200000 Move0@200003 Blink@400000 Move0@400003 Blink@600000 Move0@600003");
    }
}

static void pausing_keeps_the_time_left(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    const evq_handle move = post_move(1, evq_every(10));
    assert_ok(evq_dispatch(bus, 4));
    assert_ok(evq_pause(bus, move));
    assert_ok(evq_dispatch(bus, 100));
    assert_true(evq_is_pending(bus, move));
    assert_false(evq_next_time(bus, EVQ_ALL_PHASES, NULL));
    assert_ok(evq_resume(bus, move));
    assert_ok(evq_dispatch(bus, 120));
    assert_heard("Move1@106 Move1@116");
}

static void rescheduling_keeps_the_handle(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    const evq_handle first = post_move(1, evq_asap());
    post_move(2, evq_after(5));
    assert_ok(evq_reschedule(bus, first, evq_every(5)));
    assert_ok(evq_dispatch(bus, 10));
    assert_ok(evq_reschedule(bus, first, evq_after(1)));
    assert_ok(evq_dispatch(bus, 100));
    assert_heard("Move2@5 Move1@5 Move1@10 Move1@11");
}

static void stale_handles_are_harmless(void **state) {
    (void)state;
    const evq_handle stale[] = {
        {0}, post_move(1, evq_asap()), post_move(2, evq_after(1)), {UINT64_MAX}, {99}};
    assert_ok(evq_dispatch(bus, 1));
    post_move(3, evq_asap());
    post_move(4, evq_after(1));
    for (int i = 0; i < 5; i++) {
        assert_false(evq_cancel(bus, stale[i]));
        assert_false(evq_is_pending(bus, stale[i]));
        assert_int_equal(evq_time_left(bus, stale[i]), -1);
        assert_int_equal(evq_pause(bus, stale[i]), EVQ_STALE);
        assert_int_equal(evq_resume(bus, stale[i]), EVQ_STALE);
        assert_int_equal(evq_reschedule(bus, stale[i], evq_asap()), EVQ_STALE);
    }
    assert_int_equal(evq_pending_count(bus), 2);
    assert_int_equal(errors, 0);
}

static void the_next_time_is_exact(void **state) {
    (void)state;
    evq_time next = 0;
    const evq_handle near = post_move(1, evq_after(123456789));
    post_move(2, evq_after(123456790));
    game_post_click(bus, 1, game_make_click(3), evq_after(987654321));
    assert_true(evq_next_time(bus, EVQ_ALL_PHASES, &next) && next == 123456789);
    evq_cancel(bus, near);
    assert_true(evq_next_time(bus, EVQ_ALL_PHASES, &next) && next == 123456790);
    assert_true(evq_next_time(bus, GAME_PHASE_UI, &next) && next == 987654321);
    post_move(4, evq_after(7));
    assert_true(evq_next_time(bus, EVQ_ALL_PHASES, &next) && next == 7);
    post_move(5, evq_next_frame());
    assert_true(evq_next_time(bus, EVQ_ALL_PHASES, &next) && next == 0);
}

static bool note_pending(const evq_pending *pending, void *user) {
    note_event(&pending->event, user);
    if (pending->is_paused) note("paused");
    if (pending->period) note("every%ld", (long)pending->period);
    return true;
}

static void visiting_goes_in_delivery_order(void **state) {
    (void)state;
    game_post_click(bus, 1, game_make_click(1), evq_asap());
    evq_pause(bus, post_move(2, evq_after(1)));
    post_move(3, evq_every(20));
    post_move(4, evq_next_frame());
    game_post_damage(bus, 1, game_make_damage(5), evq_after(20));
    evq_visit_pending(bus, note_pending, NULL);
    assert_heard("Move4@0 Damage5@20 Move3@20 every20 Move2@1 paused Click1@0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(units_round_to_microseconds),     TEST(a_period_does_not_drift_with_the_step),
        TEST(a_repeat_catches_up_or_skips),    TEST(a_period_must_be_positive),
        TEST(a_paused_phase_stands_still),     TEST(phases_run_in_declared_order),
        TEST(a_clock_cannot_go_back),          TEST(the_past_means_the_present),
        TEST(times_that_overflow_are_refused), TEST(frame_rate_does_not_matter),
        TEST(pausing_keeps_the_time_left),     TEST(rescheduling_keeps_the_handle),
        TEST(stale_handles_are_harmless),      TEST(the_next_time_is_exact),
        TEST(visiting_goes_in_delivery_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
