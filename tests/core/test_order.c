/* The order of delivery, budgets, polling and runaways. */
#include "fixture.h"

static void types_keep_their_order_of_posting(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    post_move(1, evq_asap());
    game_post_release(bus, EVQ_ALL, game_make_release(2), evq_asap());
    post_move(3, (evq_when){0});
    assert_ok(evq_dispatch(bus, 0));
    assert_heard("Move1@0 Release2@0 Move3@0");
}

static void ties_survive_unrelated_posts_and_cancels(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 30; seed++) {
        uint64_t random = seed;
        remake_bus((evq_config){0});
        evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, note_event, NULL);
        for (uint32_t n = 1; n <= 3; n++) {
            for (uint32_t i = random_below(&random, 300); i > 0; i--) {
                const evq_handle other = game_post_blink(bus, i, evq_at(4990 + random_below(&random, 20)));
                if (random_below(&random, 2)) assert_true(evq_cancel(bus, other));
            }
            post_move(n, evq_at(5000));
            assert_ok(evq_dispatch(bus, 1660 * n));
        }
        assert_ok(evq_dispatch(bus, 6000));
        assert_heard("Move1@5000 Move2@5000 Move3@5000");
    }
}

static void time_goes_first_and_then_priority(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    post_move(1, evq_with_priority(evq_after(1), INT32_MAX));
    post_move(2, evq_with_priority(evq_asap(), INT32_MIN));
    post_move(3, evq_asap());
    game_post_damage(bus, 7, game_make_damage(4), evq_asap());
    game_post_damage(bus, 7, game_make_damage(5), evq_with_priority(evq_asap(), 0));
    assert_ok(evq_dispatch(bus, 1));
    assert_heard("Damage4@0 Move3@0 Damage5@0 Move2@0 Move1@1");
}

static evq_flow note_and_post_once(const evq_event *event, const game_move_args *args, void *user) {
    const uint32_t who = *(const uint32_t *)user;
    note("%u:%u", (unsigned)who, (unsigned)args->n);
    if (args->n == 0) game_post_move(event->bus, EVQ_ALL, game_make_move(who), evq_asap());
    return EVQ_PASS;
}

static void two_listeners_that_post_each_hear_everything_once(void **state) {
    (void)state;
    uint32_t names[] = {1, 2};
    game_on_move(bus, EVQ_ALL, note_and_post_once, &names[0]);
    game_on_move(bus, EVQ_ALL, note_and_post_once, &names[1]);
    post_move(0, evq_asap());
    assert_ok(evq_dispatch(bus, 0));
    assert_heard("1:0 2:0 1:1 2:1 1:2 2:2");
}

static evq_flow post_for_next_frame(const evq_event *event, void *user) {
    evq_repost(event->bus, event, event->target, evq_next_frame());
    return note_event(event, user);
}

static void next_frame_waits_for_the_next_dispatch(void **state) {
    (void)state;
    evq_on(bus, GAME_EVENT_BLINK, EVQ_ALL, post_for_next_frame, NULL);
    evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, note_event, NULL);
    game_post_blink(bus, EVQ_ALL, evq_after(3));
    assert_ok(evq_dispatch(bus, 10));
    assert_heard("Blink@3");
    post_move(1, evq_asap());
    assert_ok(evq_dispatch(bus, 20));
    assert_heard("Blink@10 Move1@10");
}

static void a_budget_leaves_the_rest_in_order(void **state) {
    (void)state;
    evq_on(bus, GAME_EVENT_BLINK, EVQ_ALL, post_for_next_frame, NULL);
    evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, note_event, NULL);
    game_post_blink(bus, EVQ_ALL, evq_asap());
    for (uint32_t n = 1; n <= 3; n++) post_move(n, evq_after(n));
    assert_int_equal(evq_dispatch_some(bus, EVQ_ALL_PHASES, 10, 2), EVQ_MORE);
    assert_int_equal(evq_now(bus, GAME_PHASE_GAMEPLAY), 1);
    assert_ok(evq_dispatch_some(bus, EVQ_ALL_PHASES, 10, 2)); /* the same dispatch, so no second Blink */
    assert_heard("Blink@0 Move1@1 Move2@2 Move3@3");
    assert_int_equal(evq_now(bus, GAME_PHASE_GAMEPLAY), 10);
    assert_int_equal(errors, 0);
}

static evq_flow consume(const evq_event *event, void *user) {
    (void)event, (void)user;
    return EVQ_CONSUME;
}

static evq_flow note_say(const evq_event *event, const game_say_args *args, void *user) {
    (void)event, (void)user;
    note("%s", args->text);
    return EVQ_PASS;
}

static void polling_feeds_the_generated_switch(void **state) {
    (void)state;
    const game_handlers handlers = {.on_say = note_say};
    evq_on_any(bus, 7, consume, NULL);
    game_post_say(bus, 1, game_make_say("late"), evq_after(5));
    game_post_say(bus, 7, game_make_say("consumed"), evq_asap());
    game_post_say(bus, 1, game_make_say("early"), evq_asap());
    game_post_say(bus, 1, game_make_say("future"), evq_after(11));
    for (const evq_event *event; (event = evq_poll(bus, EVQ_ALL_PHASES, 10));) {
        if (event->time == 0) game_post_blink(bus, 1, evq_asap());
        game_dispatch(event, &handlers, NULL);
        if (event->type == GAME_EVENT_BLINK) evq_cancel_type(bus, GAME_EVENT_BLINK);
    }
    assert_heard("early late");
    assert_int_equal(evq_pending_count(bus), 1);
    assert_int_equal(evq_get_stats(bus).unheard, 0);
}

static evq_flow explode(const evq_event *event, void *user) {
    game_post_blink(event->bus, EVQ_ALL, evq_asap()); /* a side effect, and no part of the cycle */
    for (int i = 0; i < *(int *)user; i++)
        game_post_explosion(event->bus, 1, game_make_explosion(0), evq_asap());
    game_post_say(event->bus, EVQ_ALL, game_make_say("boom"), evq_asap());
    return EVQ_PASS;
}

static evq_flow hurt(const evq_event *event, void *user) {
    (void)user;
    game_post_damage(event->bus, 1, game_make_damage(0), evq_with_priority(evq_asap(), 0));
    return EVQ_PASS;
}

static void a_runaway_names_its_cycle_and_loses_nothing(void **state) {
    (void)state;
    for (int fan_out = 1; fan_out <= 2; fan_out++) {
        remake_bus((evq_config){.runaway_limit = fan_out == 1 ? 0 : 20000});
        const evq_listener culprit = evq_on(bus, GAME_EVENT_DAMAGE, EVQ_ALL, explode, &fan_out);
        evq_on(bus, GAME_EVENT_EXPLOSION, EVQ_ALL, hurt, NULL);
        game_post_damage(bus, 1, game_make_damage(0), evq_at(4));
        assert_int_equal(evq_dispatch(bus, 10), EVQ_ERROR_RUNAWAY);
        assert_failed(bus, EVQ_ERROR_RUNAWAY, "Damage -> Explosion -> Damage");
        assert_int_equal(evq_now(bus, GAME_PHASE_GAMEPLAY), 4);
        assert_int_equal(evq_get_stats(bus).delivered, 1 + (fan_out == 1 ? 1000000 : 20000));

        evq_unlisten(bus, culprit);
        assert_ok(evq_dispatch(bus, 10));
        assert_int_equal(evq_get_stats(bus).delivered, evq_get_stats(bus).posted);
        assert_int_equal(errors, 1);
    }
}

static evq_flow send_explosion(const evq_event *event, void *user) {
    (void)user;
    return game_send_explosion(event->bus, 1, game_make_explosion(0));
}

static void a_runaway_through_sends_polls_or_repeats_is_named_too(void **state) {
    (void)state;
    remake_bus((evq_config){.runaway_limit = 100});
    evq_on(bus, GAME_EVENT_DAMAGE, EVQ_ALL, send_explosion, NULL);
    evq_on(bus, GAME_EVENT_EXPLOSION, EVQ_ALL, hurt, NULL);
    game_post_damage(bus, 1, game_make_damage(0), evq_asap());
    assert_int_equal(evq_dispatch(bus, 0), EVQ_ERROR_RUNAWAY);
    assert_failed(bus, EVQ_ERROR_RUNAWAY, "Damage -> Explosion -> Damage");

    evq_cancel_all(bus);
    int polled = 0;
    for (post_move(0, evq_asap()); evq_poll(bus, EVQ_ALL_PHASES, 0); post_move(0, evq_asap())) polled++;
    assert_int_equal(polled, 101);
    assert_failed(bus, EVQ_ERROR_RUNAWAY, "Move -> Move");

    evq_cancel_all(bus);
    game_post_blink(bus, 1, evq_every(1));
    assert_int_equal(evq_dispatch(bus, 1000), EVQ_ERROR_RUNAWAY);
    assert_failed(bus, EVQ_ERROR_RUNAWAY, "Blink -> Blink");
}

static evq_flow post_many(const evq_event *event, void *user) {
    (void)event, (void)user;
    for (uint32_t n = 0; n < 20; n++) post_move(n, evq_asap());
    return EVQ_PASS;
}

static void only_what_the_dispatch_posted_counts_towards_its_limit(void **state) {
    (void)state;
    remake_bus((evq_config){.runaway_limit = 10});
    for (uint32_t n = 0; n < 100; n++) post_move(n, evq_after(n % 2));
    assert_ok(evq_dispatch(bus, 1));
    evq_on(bus, GAME_EVENT_BLINK, EVQ_ALL, post_many, NULL);
    game_post_blink(bus, 1, evq_asap());
    assert_int_equal(evq_dispatch(bus, 1), EVQ_ERROR_RUNAWAY);
    assert_failed(bus, EVQ_ERROR_RUNAWAY, "10 still queued; the next is Move");
}

typedef struct sequence {
    evq_event last;
    uint32_t count;
} sequence;

static evq_flow check_sequence(const evq_event *event, void *user) {
    sequence *s = user;
    const bool ties = event->time == s->last.time;
    assert_true(event->time >= s->last.time);
    assert_true(!ties || event->priority <= s->last.priority);
    assert_true(!ties || event->priority < s->last.priority || event->handle.id > s->last.handle.id);
    s->last = *event;
    s->count++;
    return EVQ_PASS;
}

/* Enough events that buckets are split ahead of time, at every scale of time. */
static void large_crowds_keep_strict_order(void **state) {
    (void)state;
    enum { COUNT = 60000, FRAMES = 700 };
    for (unsigned bits = 0; bits <= 60; bits += 10) {
        uint64_t random = bits;
        sequence s = {.last = {.time = INT64_MIN}};
        const evq_time span = (evq_time)1 << bits;
        remake_bus((evq_config){.start_time = -span / 3});
        evq_on_any(bus, EVQ_ALL, check_sequence, &s);
        uint32_t cancelled = 0;
        evq_handle handles[64] = {{0}};
        for (uint32_t n = 0; n < COUNT; n++) {
            const evq_when when = evq_after((evq_time)(random_bits(&random) % (uint64_t)span));
            handles[n / 64 % 64] = post_move(n, evq_with_priority(when, (int32_t)random_below(&random, 200)));
        }
        for (evq_time frame = 0; frame <= FRAMES; frame++) {
            assert_ok(evq_dispatch(bus, -span / 3 + (span / FRAMES + 1) * frame));
            cancelled += evq_cancel(bus, handles[frame % 64]);
        }
        assert_int_equal(s.count + cancelled, COUNT);
    }
}

static void a_poll_loop_may_run_another_phase(void **state) {
    (void)state;
    int polled = 0;
    post_move(1, evq_asap());
    for (const evq_event *event; polled < 9 && (event = evq_poll(bus, GAME_PHASE_GAMEPLAY, 5)); polled++) {
        evq_repost(bus, event, EVQ_ALL, evq_next_frame());
        assert_ok(evq_dispatch_phase(bus, evq_find_phase(&game_schema, "ui"), 5));
    }
    assert_int_equal(polled, 1);
    assert_int_equal(evq_dispatch_phase(bus, evq_find_phase(&game_schema, "sound"), 5), EVQ_ERROR_ARGUMENT);
}

static void a_plain_dispatch_runs_every_phase_after_an_unfinished_poll(void **state) {
    (void)state;
    game_post_click(bus, 1, game_make_click(1), evq_asap());
    assert_non_null(evq_poll(bus, EVQ_ALL_PHASES, 5));
    post_move(2, evq_asap());
    assert_ok(evq_dispatch(bus, 5));
    assert_int_equal(evq_pending_count(bus), 0);
}

typedef struct streak {
    uint32_t next, interrupt_at;
    evq_listener listener;
} streak;

static evq_flow count_moves(const evq_event *event, const game_move_args *args, void *user) {
    streak *s = user;
    assert_int_equal(args->n, s->next++);
    assert_int_equal(event->target, args->n);
    assert_int_equal(evq_pending_count(bus), 1000 - s->next);
    if (s->next == s->interrupt_at) game_post_damage(bus, 1, game_make_damage(s->next), evq_asap());
    if (s->next == 2 * s->interrupt_at) evq_unlisten(bus, s->listener);
    return EVQ_PASS;
}

static evq_flow note_progress(const evq_event *event, void *user) {
    (void)event;
    note("%u", (unsigned)((const streak *)user)->next);
    return EVQ_PASS;
}

static void a_streak_of_one_type_stops_for_whatever_its_handler_does(void **state) {
    (void)state;
    streak s = {.interrupt_at = 300};
    s.listener = game_on_move(bus, EVQ_ALL, count_moves, &s);
    evq_on(bus, GAME_EVENT_DAMAGE, EVQ_ALL, note_progress, &s);
    for (uint32_t n = 0; n < 1000; n++) game_post_move(bus, n, game_make_move(n), evq_asap());
    assert_ok(evq_dispatch(bus, 0));
    assert_heard("300");
    assert_int_equal(s.next, 600);
    assert_int_equal(evq_get_stats(bus).unheard, 400);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(types_keep_their_order_of_posting),
        TEST(ties_survive_unrelated_posts_and_cancels),
        TEST(time_goes_first_and_then_priority),
        TEST(two_listeners_that_post_each_hear_everything_once),
        TEST(next_frame_waits_for_the_next_dispatch),
        TEST(a_budget_leaves_the_rest_in_order),
        TEST(polling_feeds_the_generated_switch),
        TEST(a_runaway_names_its_cycle_and_loses_nothing),
        TEST(a_runaway_through_sends_polls_or_repeats_is_named_too),
        TEST(only_what_the_dispatch_posted_counts_towards_its_limit),
        TEST(large_crowds_keep_strict_order),
        TEST(a_poll_loop_may_run_another_phase),
        TEST(a_plain_dispatch_runs_every_phase_after_an_unfinished_poll),
        TEST(a_streak_of_one_type_stops_for_whatever_its_handler_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
