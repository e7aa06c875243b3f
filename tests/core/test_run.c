/* Runs, steps and stops. */
#include "fixture.h"

static void post_click(uint32_t n, evq_when when) {
    game_post_click(bus, EVQ_ALL, game_make_click(n), when);
}

static evq_flow cause_move(const evq_event *event, void *user) {
    (void)user;
    assert_int_equal(evq_now(bus, GAME_PHASE_GAMEPLAY), event->time);
    post_move(9, evq_asap());
    return EVQ_PASS;
}

static void post_to_both_phases(void) {
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    evq_on(bus, GAME_EVENT_CLICK, EVQ_ALL, cause_move, NULL);
    post_click(1, evq_at(5));
    post_click(3, evq_with_priority(evq_at(10), 100));
    post_move(2, evq_at(10));
}

static void a_run_has_one_order_and_one_time(void **state) {
    (void)state;
    post_to_both_phases();
    post_move(4, evq_at(13));
    assert_ok(evq_run(bus, 12));
    assert_heard("Click1@5 Move9@5 Move2@10 Click3@10 Move9@10");
    assert_true(evq_now(bus, GAME_PHASE_GAMEPLAY) == 12 && evq_now(bus, GAME_PHASE_UI) == 12);
    assert_int_equal(evq_run(bus, 11), EVQ_ERROR_TIME);
    assert_failed(bus, EVQ_ERROR_TIME, "cannot go back");
    evq_pause(bus, post_move(5, evq_at(14)));
    assert_ok(evq_run(bus, EVQ_FOREVER));
    assert_heard("Move4@13");
    assert_true(evq_now(bus, GAME_PHASE_GAMEPLAY) == 13 && evq_now(bus, GAME_PHASE_UI) == 13);
}

static void steps_go_in_the_same_order(void **state) {
    (void)state;
    post_to_both_phases();
    while (evq_step(bus) == EVQ_MORE) note("|");
    assert_heard("Click1@5 | Move9@5 | Move2@10 | Click3@10 | Move9@10 |");
    assert_ok(evq_step(bus));
    assert_int_equal(evq_now(bus, GAME_PHASE_UI), 10);
}

static void a_phase_that_is_ahead_waits_for_the_others(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    assert_ok(evq_dispatch_phase(bus, GAME_PHASE_GAMEPLAY, 50));
    post_move(2, evq_next_frame());
    post_click(1, evq_after(5));
    post_click(3, evq_after(51));
    assert_int_equal(evq_step(bus), EVQ_MORE);
    assert_int_equal(evq_now(bus, GAME_PHASE_GAMEPLAY), 50);
    assert_ok(evq_run(bus, 60));
    assert_heard("Click1@5 Move2@50 Click3@51");
}

static evq_flow repost(const evq_event *event, void *user) {
    assert_int_equal(event->missed, 0);
    if (user) evq_repost(bus, event, event->target, *(const evq_when *)user);
    return EVQ_PASS;
}

static void only_a_cycle_in_which_time_stands_still_is_a_runaway(void **state) {
    (void)state;
    remake_bus((evq_config){.runaway_limit = 100});
    evq_when when = evq_after(1);
    evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, repost, NULL);
    evq_on(bus, GAME_EVENT_CLICK, EVQ_ALL, repost, &when);
    post_move(1, evq_with_skipping(evq_every(1)));
    for (int i = 0; i < 200; i++) post_click(1, when);
    assert_ok(evq_run(bus, 300));
    assert_int_equal(evq_get_stats(bus).delivered, 201 * 300);
    when = evq_asap();
    assert_int_equal(evq_run(bus, EVQ_FOREVER), EVQ_ERROR_RUNAWAY);
    assert_failed(bus, EVQ_ERROR_RUNAWAY, "the cycle is Click -> Click");
    assert_true(evq_now(bus, GAME_PHASE_UI) == 301 && evq_pending_count(bus) == 201);
}

static void what_a_run_posts_for_the_next_frame_waits_for_the_next(void **state) {
    (void)state;
    evq_when when = evq_next_frame();
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    evq_on_any(bus, EVQ_ALL, repost, &when);
    post_move(1, when);
    assert_ok(evq_run(bus, 5));
    assert_ok(evq_run(bus, EVQ_FOREVER));
    assert_heard("Move1@0 Move1@5");
}

static evq_flow stop(const evq_event *event, void *user) {
    (void)user;
    assert_int_equal(evq_run(bus, 9), EVQ_ERROR_BUSY);
    assert_int_equal(evq_step(bus), EVQ_ERROR_BUSY);
    evq_stop(bus);
    return event->target == 2 ? EVQ_CONSUME : EVQ_PASS;
}

static void a_stop_ends_a_run_or_dispatch_after_that_delivery(void **state) {
    (void)state;
    for (int is_run = 0; is_run < 2; is_run++) {
        remake_bus((evq_config){0});
        evq_on(bus, GAME_EVENT_BLINK, EVQ_ALL, stop, NULL);
        evq_on_any(bus, EVQ_ALL, note_event, NULL);
        game_post_blink(bus, 1, evq_at(3));
        post_move(1, evq_at(3));
        post_click(2, evq_at(4));
        assert_int_equal(is_run ? evq_run(bus, 9) : evq_dispatch(bus, 9), EVQ_MORE);
        assert_heard("Blink@3");
        assert_int_equal(evq_now(bus, GAME_PHASE_GAMEPLAY), 3);
        game_send_blink(bus, 1); /* with none under way, it does nothing */
        assert_ok(is_run ? evq_run(bus, 9) : evq_dispatch(bus, 9));
        assert_heard("Blink@3 Move1@3 Click2@4");
    }
}

static void a_stopped_poll_returns_and_the_next_goes_on(void **state) {
    (void)state;
    evq_on(bus, GAME_EVENT_BLINK, EVQ_ALL, stop, NULL);
    game_post_blink(bus, 2, evq_asap());
    game_post_blink(bus, 1, evq_asap());
    assert_null(evq_poll(bus, EVQ_ALL_PHASES, 0));
    post_move(1, evq_next_frame());
    assert_int_equal(evq_poll(bus, EVQ_ALL_PHASES, 0)->target, 1);
    assert_null(evq_poll(bus, EVQ_ALL_PHASES, 0));
}

static void a_run_reaches_the_end_of_time(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_user, "fired");
    post_move(1, evq_with_period(evq_at(INT64_MAX - 1), 1));
    assert_ok(evq_run(bus, EVQ_FOREVER));
    assert_heard("fired fired");
    assert_failed(bus, EVQ_ERROR_TIME, "Move stops repeating");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_run_has_one_order_and_one_time),
        TEST(steps_go_in_the_same_order),
        TEST(a_phase_that_is_ahead_waits_for_the_others),
        TEST(only_a_cycle_in_which_time_stands_still_is_a_runaway),
        TEST(what_a_run_posts_for_the_next_frame_waits_for_the_next),
        TEST(a_stop_ends_a_run_or_dispatch_after_that_delivery),
        TEST(a_stopped_poll_returns_and_the_next_goes_on),
        TEST(a_run_reaches_the_end_of_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
