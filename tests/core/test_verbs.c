/* Queries, coalescing, one target's events, and release functions. */
#include "fixture.h"

static evq_handle post_for(evq_target target, uint32_t n, evq_when when) {
    return game_post_move(bus, target, game_make_move(n), when);
}

/* ---- Queries ---- */

static evq_flow append_digit(const evq_event *event, game_modify_args *args, void *user) {
    (void)event;
    assert_non_null(args->note);
    args->n = args->n * 10 + (uint32_t)(*(const char *)user - '0');
    args->note = user;
    return args->n % 10 == 9 ? EVQ_CONSUME : EVQ_PASS;
}

static void each_handler_sees_the_last_ones_answer(void **state) {
    (void)state;
    game_on_modify(bus, EVQ_ALL, append_digit, "2");
    evq_set_listener_order(bus, game_on_modify(bus, 1, append_digit, "3"), -1);
    game_on_modify(bus, 1, append_digit, "9");
    game_on_modify(bus, EVQ_ALL, append_digit, "4");
    game_modify_args args = {.n = 1};
    assert_int_equal(game_ask_modify(bus, 1, &args), EVQ_CONSUME);
    assert_int_equal(args.n, 1329);
    assert_string_equal(args.note, "9");
    args.n = 1;
    assert_int_equal(evq_ask(bus, GAME_EVENT_MODIFY, 2, &args), EVQ_PASS);
    assert_int_equal(args.n, 124);
}

static evq_flow pass_to_owner(const evq_event *event, void *user) {
    (void)user;
    assert_int_equal(evq_repost(bus, event, 2, evq_asap()).id, 0);
    return evq_forward(bus, event, 2);
}

static void a_forwarded_query_answers_its_asker_and_a_sent_one_does_not(void **state) {
    (void)state;
    evq_on(bus, GAME_EVENT_MODIFY, 1, pass_to_owner, NULL);
    game_on_modify(bus, 2, append_digit, "9");
    game_modify_args args = {.n = 1};
    game_ask_modify(bus, 1, &args);
    assert_int_equal(args.n, 19);
    static const game_modify_args constant = {1, "constant"};
    assert_int_equal(evq_send(bus, GAME_EVENT_MODIFY, 1, &constant), EVQ_CONSUME);
    const evq_event from_elsewhere = {.type = GAME_EVENT_MODIFY, .args = &constant, .schema = &game_schema};
    assert_int_equal(evq_forward(bus, &from_elsewhere, 2), EVQ_CONSUME);
    assert_int_equal(*(const volatile uint32_t *)&constant.n, 1);
}

static void only_a_query_is_asked_and_it_is_never_posted(void **state) {
    (void)state;
    game_modify_args args = {0};
    assert_int_equal(evq_post(bus, GAME_EVENT_MODIFY, 1, &args, evq_asap()).id, 0);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "cannot post Modify: it is a query, which can only be asked");
    assert_int_equal(evq_ask(bus, GAME_EVENT_MOVE, 1, &args), EVQ_FAILED);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "cannot ask Move: it is an event, not a query");
    assert_int_equal(game_ask_modify(bus, 1, (game_modify_args *)NULL), EVQ_FAILED);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "cannot ask Modify: its arguments are NULL");
    assert_int_equal(evq_ask(bus, GAME_NUM_EVENTS, 1, &args), EVQ_FAILED);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "has no type");
    evq_on_any(bus, 1, note_event, NULL);
    assert_int_equal(evq_ask(bus, GAME_EVENT_READY, 1, NULL), EVQ_PASS);
    assert_heard("Ready@0");
}

static evq_flow ask_again(const evq_event *event, game_modify_args *args, void *user) {
    (void)user;
    args->n++;
    return game_ask_modify(event->bus, event->target, args);
}

static void asking_nests_up_to_the_limit(void **state) {
    (void)state;
    remake_bus((evq_config){.nesting_limit = 5});
    game_on_modify(bus, 1, ask_again, NULL);
    game_modify_args args = {0};
    assert_int_equal(game_ask_modify(bus, 1, &args), EVQ_FAILED);
    assert_failed(bus, EVQ_ERROR_NESTING, "cannot ask Modify");
    assert_int_equal(args.n, 5);
}

/* ---- Coalescing ---- */

static void replacing_cancels_exactly_that_type_for_that_target(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    const evq_when whens[] = {evq_asap(), evq_next_frame(), evq_after(1), evq_every(2)};
    for (uint32_t i = 0; i < 4; i++) game_post_damage(bus, 1, game_make_damage(i), whens[i]);
    evq_pause(bus, game_post_damage(bus, 1, game_make_damage(4), evq_with_phase(evq_asap(), GAME_PHASE_UI)));
    game_post_critical(bus, 1, game_make_critical(5), evq_after(1));
    game_post_damage(bus, 2, game_make_damage(6), evq_after(2));
    game_post_damage(bus, EVQ_ALL, game_make_damage(7), evq_after(3));
    game_post_damage(bus, 1, game_make_damage(8), evq_with_replacing(evq_after(4)));
    assert_int_equal(evq_get_stats(bus).cancelled, 5);
    game_post_damage(bus, EVQ_ALL, game_make_damage(9), evq_with_replacing(evq_after(5)));
    assert_ok(evq_dispatch(bus, 9));
    assert_heard("Critical5@1 Damage6@2 Damage8@4 Damage9@5");
}

static void a_replacement_may_copy_what_it_replaces_and_a_refused_one_keeps_it(void **state) {
    (void)state;
    const evq_handle old = game_post_say(bus, 1, game_make_say("kept"), evq_after(9));
    assert_int_equal(game_post_say(bus, 1, game_make_say("no"), evq_with_replacing(evq_every(0))).id, 0);
    evq_pending pending;
    assert_true(evq_get_pending(bus, old, &pending));
    game_post_say(bus, 1, *game_as_say(&pending.event), evq_with_replacing(evq_asap()));
    assert_false(evq_is_pending(bus, old));
    assert_string_equal(game_as_say(evq_poll(bus, EVQ_ALL_PHASES, 0))->text, "kept");
}

static void unique_returns_the_oldest_and_posts_nothing(void **state) {
    (void)state;
    for (evq_target target = EVQ_ALL; target != 1; target++) {
        const evq_handle oldest = post_for(target, 1, evq_with_unique(evq_after(9)));
        post_for(target, 2, evq_asap());
        evq_pause(bus, oldest);
        const uint64_t posted = evq_get_stats(bus).posted;
        assert_int_equal(post_for(target, 3, evq_with_unique(evq_with_replacing(evq_asap()))).id, oldest.id);
        assert_int_equal(evq_get_stats(bus).posted, posted);
        assert_int_equal(evq_reschedule(bus, oldest, evq_with_unique(evq_asap())), EVQ_ERROR_ARGUMENT);
        assert_failed(bus, EVQ_ERROR_ARGUMENT, "only a post can be replacing or unique");
        post_for(target, 4, evq_with_replacing(evq_with_unique(evq_asap())));
        assert_false(evq_is_pending(bus, oldest));
    }
    assert_int_equal(evq_pending_count(bus), 2);
}

static evq_flow post_own_type(const evq_event *event, void *user) {
    note_event(event, NULL);
    post_for(event->target, 2, *(const evq_when *)user);
    return EVQ_PASS;
}

static void in_its_handler_an_event_is_a_twin_only_if_it_repeats(void **state) {
    (void)state;
    evq_when when = evq_with_unique(evq_after(3));
    evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, post_own_type, &when);
    post_for(1, 1, evq_asap());
    post_for(2, 1, evq_every(2));
    assert_ok(evq_dispatch(bus, 3));
    when = evq_with_replacing(evq_after(100));
    assert_ok(evq_dispatch(bus, 20));
    assert_heard("Move1@0 Move1@2 Move2@3 Move1@4 Move2@6");
}

/* ---- One target's events ---- */

static bool note_pending(const evq_pending *pending, void *user) {
    (void)user;
    note("%u%s+%d", (unsigned)*(const uint32_t *)pending->event.args, pending->is_paused ? "p" : "",
         (int)pending->time_left);
    return true;
}

static void a_paused_target_resumes_with_its_times_and_order(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    const evq_handle last = post_for(1, 3, evq_after(1));
    post_for(1, 2, evq_after(5));
    post_for(1, 1, evq_asap());
    evq_reschedule(bus, last, evq_after(5));
    post_for(1, 4, evq_every(7));
    post_for(2, 5, evq_after(5));
    post_for(EVQ_ALL, 6, evq_after(6));
    assert_int_equal(evq_pause_target(bus, 1), 4);
    assert_int_equal(evq_pause_target(bus, 1), 0);
    post_for(1, 7, evq_after(8));
    evq_visit_target(bus, 1, note_pending, NULL);
    evq_visit_target(bus, EVQ_ALL, note_pending, NULL);
    assert_heard("7+8 1p+0 2p+5 3p+5 4p+7 6+6");
    assert_ok(evq_dispatch(bus, 100));
    assert_int_equal(evq_resume_target(bus, 1), 4);
    assert_int_equal(evq_resume_target(bus, 1), 0);
    assert_ok(evq_dispatch(bus, 114));
    assert_heard("Move5@5 Move6@6 Move7@8 Move1@100 Move2@105 Move3@105 Move4@107 Move4@114");
}

static bool postpone(const evq_pending *pending, void *user) {
    note_pending(pending, user);
    evq_cancel(bus, *(const evq_handle *)user);
    evq_reschedule(bus, pending->event.handle, evq_after(pending->time_left * 10));
    post_for(1, 9, evq_after(1000));
    return true;
}

static void a_targets_visitor_meets_nothing_twice(void **state) {
    (void)state;
    post_for(1, 1, evq_after(1));
    evq_handle doomed = post_for(1, 2, evq_after(2));
    post_for(1, 3, evq_after(30));
    evq_visit_target(bus, 1, postpone, &doomed);
    assert_heard("1+1 3+30");
    evq_visit_target(bus, 1, NULL, NULL);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "evq_visit_target: the visitor is NULL");
}

static void one_pending_event_is_described_whole(void **state) {
    (void)state;
    assert_ok(evq_dispatch(bus, 10));
    const evq_when when = evq_with_sender(evq_with_priority(evq_with_skipping(evq_every(4)), -3), 8);
    const evq_handle handle = post_for(7, 1, evq_with_phase(when, GAME_PHASE_UI));
    evq_pending p;
    assert_true(evq_get_pending(bus, handle, NULL) && evq_get_pending(bus, handle, &p));
    assert_true(p.event.handle.id == handle.id && p.event.target == 7 && p.event.sender == 8);
    assert_true(p.event.time == 14 && p.event.priority == -3 && p.event.phase == GAME_PHASE_UI);
    assert_true(p.time_left == 4 && p.period == 4 && p.is_skipping && !p.is_paused && !p.is_next_frame);
    evq_cancel(bus, handle);
    assert_false(evq_get_pending(bus, handle, &p));
    assert_int_equal(errors, 0);
}

/* ---- Release functions ---- */

static void note_release(void *user) {
    note("-%s", (const char *)user);
}

static evq_listener listen_with_release(evq_target target, evq_handler handler, char *name) {
    const evq_listener listener = evq_on(bus, GAME_EVENT_BLINK, target, handler, name);
    assert_ok(evq_set_listener_release(bus, listener, note_release));
    return listener;
}

static void a_listener_is_released_once_however_it_ends(void **state) {
    (void)state;
    const evq_listener first = listen_with_release(1, note_user, "unlisten");
    evq_set_listener_once(bus, listen_with_release(2, note_user, "once"));
    listen_with_release(3, note_user, "target");
    evq_set_listener_owner(bus, listen_with_release(5, note_user, "owner"), 4);
    listen_with_release(6, note_user, "destroy");
    evq_set_listener_release(bus, listen_with_release(7, note_user, "withdrawn"), NULL);
    for (int round = 0; round < 2; round++) {
        evq_unlisten(bus, first);
        game_send_blink(bus, 2);
        for (evq_target target = 3; target <= 5; target++) evq_forget(bus, target);
    }
    assert_int_equal(evq_set_listener_release(bus, first, note_release), EVQ_STALE);
    remake_bus((evq_config){0});
    assert_heard("-unlisten once -once -target -owner -destroy");
}

static evq_flow die_and_send(const evq_event *event, void *user) {
    evq_forget(bus, event->target);
    game_send_blink(bus, 2);
    return note_user(event, user);
}

static void a_release_waits_for_the_outermost_delivery(void **state) {
    (void)state;
    listen_with_release(1, die_and_send, "outer");
    evq_on_any(bus, 2, note_user, "inner");
    game_post_blink(bus, 1, evq_asap());
    game_post_blink(bus, 2, evq_asap());
    assert_ok(evq_dispatch(bus, 0));
    assert_heard("inner outer -outer inner");
}

static void use_the_bus(void *user) {
    (void)user;
    listen_with_release(2, note_user, "heir");
    game_send_blink(bus, 2);
    assert_int_equal(evq_dispatch(bus, 0), EVQ_ERROR_BUSY);
    evq_destroy(bus);
    assert_failed(bus, EVQ_ERROR_BUSY, "evq_destroy cannot be called from a callback");
}

static void a_release_may_do_what_a_handler_may_even_as_the_bus_ends(void **state) {
    (void)state;
    evq_set_listener_release(bus, evq_on_any(bus, 1, note_event, NULL), use_the_bus);
    remake_bus((evq_config){0});
    assert_heard("heir -heir");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_handler_sees_the_last_ones_answer),
        TEST(a_forwarded_query_answers_its_asker_and_a_sent_one_does_not),
        TEST(only_a_query_is_asked_and_it_is_never_posted),
        TEST(asking_nests_up_to_the_limit),
        TEST(replacing_cancels_exactly_that_type_for_that_target),
        TEST(a_replacement_may_copy_what_it_replaces_and_a_refused_one_keeps_it),
        TEST(unique_returns_the_oldest_and_posts_nothing),
        TEST(in_its_handler_an_event_is_a_twin_only_if_it_repeats),
        TEST(a_paused_target_resumes_with_its_times_and_order),
        TEST(a_targets_visitor_meets_nothing_twice),
        TEST(one_pending_event_is_described_whole),
        TEST(a_listener_is_released_once_however_it_ends),
        TEST(a_release_waits_for_the_outermost_delivery),
        TEST(a_release_may_do_what_a_handler_may_even_as_the_bus_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
