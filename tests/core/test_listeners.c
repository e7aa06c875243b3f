/* Who hears an event, in what order, and what handlers may do. */
#include "fixture.h"

static evq_flow send_move(evq_target target) {
    return game_send_move(bus, target, game_make_move(0));
}

static void targets_hear_their_own_events_and_broadcasts(void **state) {
    (void)state;
    evq_on(bus, GAME_EVENT_MOVE, 0, note_user, "zero");
    evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, note_user, "all");
    evq_on_any(bus, 1, note_user, "one");
    evq_on(bus, GAME_EVENT_BLINK, 0, note_user, "blink");
    send_move(0);
    assert_heard("zero all");
    send_move(1);
    assert_heard("all one");
    send_move(EVQ_ALL);
    assert_heard("zero all one");
}

static void order_values_come_before_age_across_every_kind_of_listener(void **state) {
    (void)state;
    evq_set_listener_order(bus, evq_on(bus, GAME_EVENT_CRITICAL, 1, note_user, "last"), INT32_MAX);
    evq_on_any(bus, EVQ_ALL, note_user, "any");
    evq_on(bus, GAME_EVENT_DAMAGE, 1, note_user, "base");
    evq_on(bus, GAME_EVENT_CRITICAL, EVQ_ALL, note_user, "own");
    evq_set_listener_order(bus, evq_on(bus, GAME_EVENT_DAMAGE, EVQ_ALL, note_user, "first"), INT32_MIN);
    game_send_critical(bus, 1, game_make_critical(0));
    assert_heard("first any base own last");
    game_send_damage(bus, EVQ_ALL, game_make_damage(0));
    assert_heard("first any base");
}

static evq_flow resend(const evq_event *event, void *user) {
    send_move(event->target);
    return note_user(event, user);
}

static void a_listen_once_handler_that_sends_its_own_type_runs_once(void **state) {
    (void)state;
    const evq_listener once = evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, resend, "once");
    assert_ok(evq_set_listener_once(bus, once));
    assert_true(evq_is_listening(bus, once));
    send_move(1);
    send_move(1);
    assert_heard("once");
    assert_false(evq_is_listening(bus, once));
}

static evq_flow replace_listener(const evq_event *event, void *user) {
    if (evq_unlisten(event->bus, *(evq_listener *)user)) evq_on_any(event->bus, EVQ_ALL, note_user, "new");
    return EVQ_PASS;
}

static void removal_is_immediate_and_a_newcomer_waits_for_the_next_event(void **state) {
    (void)state;
    evq_listener doomed;
    evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, replace_listener, &doomed);
    doomed = evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, note_user, "doomed");
    evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, note_user, "old");
    post_move(1, evq_asap());
    post_move(2, evq_asap());
    assert_ok(evq_dispatch(bus, 0));
    assert_heard("old old new");
}

static void a_stale_listener_does_not_touch_its_successor(void **state) {
    (void)state;
    const evq_listener stale = evq_on_any(bus, EVQ_ALL, note_user, "stale");
    assert_true(evq_unlisten(bus, stale));
    evq_on_any(bus, EVQ_ALL, note_user, "successor");
    assert_false(evq_unlisten(bus, stale));
    assert_false(evq_unlisten(bus, (evq_listener){0}));
    assert_false(evq_unlisten(bus, (evq_listener){UINT64_MAX}));
    assert_int_equal(evq_set_listener_once(bus, stale), EVQ_STALE);
    send_move(1);
    assert_heard("successor");
    assert_int_equal(errors, 0);
}

static evq_flow die(const evq_event *event, const game_say_args *args, void *user) {
    (void)user;
    evq_forget(event->bus, event->target);
    game_post_say(event->bus, 99, game_make_say("overwrite!"), evq_after(1000));
    note("%s", args->text);
    return EVQ_PASS;
}

static void forgetting_inside_a_handler_removes_everything(void **state) {
    (void)state;
    game_on_say(bus, 7, die, NULL);
    evq_on_any(bus, 7, note_user, "seven");
    evq_set_listener_owner(bus, evq_on_any(bus, EVQ_ALL, note_user, "owned"), 7);
    evq_on_any(bus, 8, note_user, "eight");
    game_post_say(bus, 7, game_make_say("last words"), evq_every(1));
    game_post_blink(bus, 7, evq_after(1));
    game_post_blink(bus, 7, evq_with_phase(evq_asap(), GAME_PHASE_UI));
    evq_pause(bus, game_post_blink(bus, 7, evq_after(5)));
    game_post_blink(bus, 8, evq_after(2));
    assert_ok(evq_dispatch(bus, 10));
    assert_heard("last words eight");
    assert_int_equal(evq_pending_count(bus), 1);
    assert_int_equal(evq_get_stats(bus).listeners, 1);

    evq_forget(bus, EVQ_ALL);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "refuses EVQ_ALL");
}

static evq_flow pass_to_parent(const evq_event *event, void *user) {
    (void)user;
    note("%u/%u", (unsigned)event->target, (unsigned)event->hops);
    return event->target == 3 ? EVQ_CONSUME : evq_forward(event->bus, event, event->target + 1);
}

static void forwarding_is_a_chain_of_responsibility(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, pass_to_parent, NULL);
    evq_on_any(bus, EVQ_ALL, note_user, "unreached");
    assert_int_equal(send_move(1), EVQ_CONSUME);
    assert_heard("1/0 2/1 3/2");
}

static void nesting_past_the_limit_fails_that_one_delivery(void **state) {
    (void)state;
    remake_bus((evq_config){.nesting_limit = 3});
    evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, pass_to_parent, NULL);
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    game_post_move(bus, 10, game_make_move(1), evq_asap());
    game_post_blink(bus, 10, evq_asap());
    assert_ok(evq_dispatch(bus, 0));
    assert_heard("10/0 11/1 12/2 Blink@0");
    assert_failed(bus, EVQ_ERROR_NESTING, "cannot forward Move: 3 deliveries");

    remake_bus((evq_config){0});
    evq_on_any(bus, EVQ_ALL, resend, "");
    send_move(1);
    assert_int_equal(evq_get_stats(bus).sent, 64);
}

static evq_flow bridge(const evq_event *event, void *user) {
    evq_forward(user, event, 5);
    evq_repost(user, event, 6, evq_after(1));
    return EVQ_PASS;
}

static evq_flow note_details(const evq_event *event, void *user) {
    note_event(event, user);
    note("from%u,p%d,h%d", (unsigned)event->sender, (int)event->priority, event->handle.id != 0);
    return EVQ_PASS;
}

static void events_cross_to_another_bus_with_their_details(void **state) {
    (void)state;
    evq_bus *second = evq_create(&game_schema, &(evq_config){.start_time = 100});
    evq_on_any(second, EVQ_ALL, note_details, NULL);
    evq_on_any(bus, EVQ_ALL, bridge, second);
    post_move(1, evq_with_sender(evq_with_priority(evq_asap(), 4), 9));
    assert_ok(evq_dispatch(bus, 0));
    assert_ok(evq_dispatch(second, 200));
    assert_heard("Move1@100 from9,p4,h0 Move1@101 from9,p4,h1");
    evq_destroy(second);
}

static void bulk_cancels_take_what_they_name(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    game_post_damage(bus, 1, game_make_damage(1), evq_asap());
    game_post_critical(bus, 2, game_make_critical(2), evq_after(1));
    game_post_move(bus, 1, game_make_move(3), evq_next_frame());
    game_post_release(bus, 1, game_make_release(4), evq_asap());
    game_post_move(bus, 2, game_make_move(5), evq_with_sender(evq_asap(), 0));
    game_post_move(bus, 3, game_make_move(6), evq_every(5));
    post_move(7, evq_asap());
    assert_int_equal(evq_cancel_type(bus, GAME_EVENT_DAMAGE), 2);
    assert_int_equal(evq_cancel_type_target(bus, GAME_EVENT_MOVE, 1), 1);
    assert_int_equal(evq_cancel_sender(bus, 0), 1);
    assert_int_equal(evq_cancel_target(bus, EVQ_ALL), 1);
    assert_ok(evq_dispatch(bus, 5));
    assert_heard("Release4@0 Move6@5");
    assert_int_equal(evq_cancel_all(bus), 1);

    const evq_stats stats = evq_get_stats(bus);
    assert_true(stats.posted == 7 && stats.delivered == 2 && stats.cancelled == 6 && stats.peak_pending == 7);
}

static void unheard_events_are_counted(void **state) {
    (void)state;
    evq_on(bus, GAME_EVENT_MOVE, 1, note_event, NULL);
    for (evq_target target = 0; target < 3; target++) {
        game_post_move(bus, target, game_make_move(0), evq_after((evq_time)target));
        send_move(target);
    }
    assert_ok(evq_dispatch(bus, 9));
    assert_int_equal(evq_get_stats(bus).unheard, 4);
}

static bool fire_now(const evq_pending *pending, void *user) {
    (void)user;
    evq_forward(bus, &pending->event, pending->event.target);
    return true;
}

static void a_visited_event_keeps_its_arguments_when_a_handler_cancels_it(void **state) {
    (void)state;
    game_on_say(bus, 7, die, NULL);
    game_post_say(bus, 7, game_make_say("last words"), evq_after(1));
    evq_visit_pending(bus, fire_now, NULL);
    assert_heard("last words");
}

static evq_flow wait_again(const evq_event *event, void *user) {
    ++*(int *)user;
    evq_set_listener_once(event->bus, evq_on(event->bus, GAME_EVENT_MOVE, EVQ_ALL, wait_again, user));
    return EVQ_PASS;
}

static evq_flow send_many(const evq_event *event, void *user) {
    (void)user;
    for (int i = 0; i < 10000; i++) send_move(event->target);
    return EVQ_PASS;
}

static void listeners_that_come_and_go_inside_one_delivery_are_reused(void **state) {
    (void)state;
    int calls = 0;
    evq_on(bus, GAME_EVENT_BLINK, 1, send_many, NULL);
    evq_set_listener_once(bus, evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, wait_again, &calls));
    const size_t bytes = evq_get_stats(bus).bytes;
    game_send_blink(bus, 1);
    assert_int_equal(calls, 10000);
    assert_int_equal(evq_get_stats(bus).bytes, bytes);
}

static evq_listener newcomer;

static evq_flow consume_event(const evq_event *event, void *user) {
    (void)event, (void)user;
    return EVQ_CONSUME;
}

static evq_flow add_newcomer(const evq_event *event, void *user) {
    (void)user;
    if (!newcomer.id) newcomer = evq_on(bus, GAME_EVENT_MOVE, event->target, note_user, "new");
    return EVQ_PASS;
}

static evq_flow reorder_newcomer(const evq_event *event, void *user) {
    (void)event;
    assert_ok(evq_set_listener_order(bus, newcomer, 5));
    evq_on(bus, GAME_EVENT_BLINK, 9, note_user, "unrelated");
    return note_user(event, user);
}

static void reordering_a_newcomer_hides_no_older_listener(void **state) {
    (void)state;
    const evq_target targets[] = {1, EVQ_ALL};
    for (size_t i = 0; i < 2; i++) {
        remake_bus((evq_config){0});
        newcomer.id = 0;
        evq_on(bus, GAME_EVENT_MOVE, targets[i], add_newcomer, NULL);
        const evq_listener second = evq_on(bus, GAME_EVENT_MOVE, targets[i], reorder_newcomer, "second");
        const evq_listener last = evq_on(bus, GAME_EVENT_MOVE, targets[i], note_user, "last");
        evq_set_listener_order(bus, second, 1);
        evq_set_listener_order(bus, last, 10);
        /* A delivery that is consumed at once leaves them sorted. */
        const evq_listener consumer = evq_on(bus, GAME_EVENT_MOVE, targets[i], consume_event, NULL);
        evq_set_listener_order(bus, consumer, -1);
        evq_set_listener_once(bus, consumer);
        send_move(targets[i]);

        send_move(targets[i]);
        assert_heard("second last");
        send_move(targets[i]);
        assert_heard("second new last");
    }
}

static void cancelling_by_no_sender_is_refused(void **state) {
    (void)state;
    post_move(1, evq_asap());
    assert_int_equal(evq_cancel_sender(bus, EVQ_NO_SENDER), 0);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "refuses EVQ_NO_SENDER");
    evq_clear_error(bus);
    assert_ok(evq_last_error(bus)->status);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(targets_hear_their_own_events_and_broadcasts),
        TEST(order_values_come_before_age_across_every_kind_of_listener),
        TEST(a_listen_once_handler_that_sends_its_own_type_runs_once),
        TEST(removal_is_immediate_and_a_newcomer_waits_for_the_next_event),
        TEST(a_stale_listener_does_not_touch_its_successor),
        TEST(forgetting_inside_a_handler_removes_everything),
        TEST(forwarding_is_a_chain_of_responsibility),
        TEST(nesting_past_the_limit_fails_that_one_delivery),
        TEST(events_cross_to_another_bus_with_their_details),
        TEST(bulk_cancels_take_what_they_name),
        TEST(unheard_events_are_counted),
        TEST(a_visited_event_keeps_its_arguments_when_a_handler_cancels_it),
        TEST(listeners_that_come_and_go_inside_one_delivery_are_reused),
        TEST(reordering_a_newcomer_hides_no_older_listener),
        TEST(cancelling_by_no_sender_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
