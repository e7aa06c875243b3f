/* A typed send walks its listeners inline, when they are all typed too. Their handlers may still do anything.
 */
#include "fixture.h"

static evq_listener first, second;
static void (*deed)(void); /* what the first listener does, once */

static evq_flow note_move(const evq_event *event, const game_move_args *args, void *user) {
    note("%s%u", (const char *)user, (unsigned)args->n);
    assert_int_equal(event->target, args->n);
    void (*todo)(void) = deed;
    deed = NULL;
    if (todo) todo();
    assert_int_equal(event->target, args->n); /* an inner send has an event of its own */
    return EVQ_PASS;
}

static void send_move(uint32_t n) {
    assert_int_equal(game_send_move(bus, n, game_make_move(n)), EVQ_PASS);
}

static void send_to_three(void (*first_deed)(void)) {
    first = game_on_move(bus, EVQ_ALL, note_move, "a");
    second = game_on_move(bus, EVQ_ALL, note_move, "b");
    game_on_move(bus, EVQ_ALL, note_move, "c");
    deed = first_deed;
    send_move(1);
}

static void remove_the_second_and_send(void) {
    assert_true(evq_unlisten(bus, second));
    send_move(2);
}

static void a_removed_listener_misses_the_rest_and_any_inner_send(void **state) {
    (void)state;
    send_to_three(remove_the_second_and_send);
    assert_heard("a1 a2 c2 c1");
}

static void replace_the_first(void) {
    assert_true(evq_unlisten(bus, first));
    game_on_move(bus, EVQ_ALL, note_move, "d");
}

static void a_listener_may_replace_itself(void **state) {
    (void)state;
    send_to_three(replace_the_first);
    send_move(2);
    assert_heard("a1 b1 c1 b2 c2 d2");
}

static void make_the_second_once_only(void) {
    assert_ok(evq_set_listener_once(bus, second));
}

static void a_listener_made_once_only_on_the_way_is_called_once(void **state) {
    (void)state;
    send_to_three(make_the_second_once_only);
    send_move(2);
    assert_heard("a1 b1 c1 a2 c2");
}

static evq_flow send_deeper(const evq_event *event, const game_move_args *args, void *user) {
    *(uint32_t *)user = args->n;
    const evq_flow flow = game_send_move(bus, args->n + 1, game_make_move(args->n + 1));
    assert_int_equal(event->target, args->n);
    return flow;
}

static void typed_sends_nest_up_to_the_limit(void **state) {
    (void)state;
    for (uint32_t limit = 1; limit < 10; limit++) {
        remake_bus((evq_config){.nesting_limit = limit});
        uint32_t deepest = 0;
        game_on_move(bus, EVQ_ALL, send_deeper, &deepest);
        assert_int_equal(game_send_move(bus, 1, game_make_move(1)), EVQ_FAILED);
        assert_int_equal(deepest, limit);
        assert_int_equal(evq_get_stats(bus).sent, limit);
    }
}

static evq_flow swap_listeners(const evq_event *event, void *user) {
    (void)event, (void)user;
    send_move(1);
    assert_true(evq_unlisten(bus, second));
    second = evq_on(bus, GAME_EVENT_SAY, EVQ_ALL, note_user, NULL);
    return EVQ_PASS;
}

static void after_a_send_a_listener_s_room_is_free_at_once(void **state) {
    (void)state;
    remake_bus((evq_config){.memory_cap = 64 << 10});
    game_on_move(bus, EVQ_ALL, note_move, "a");
    evq_on(bus, GAME_EVENT_BLINK, EVQ_ALL, swap_listeners, NULL);
    second = evq_on(bus, GAME_EVENT_SAY, EVQ_ALL, note_user, NULL);
    while (evq_on(bus, GAME_EVENT_SAY, EVQ_ALL, note_user, NULL).id) continue;
    game_send_blink(bus, 1);
    assert_true(evq_is_listening(bus, second));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_removed_listener_misses_the_rest_and_any_inner_send), TEST(a_listener_may_replace_itself),
        TEST(a_listener_made_once_only_on_the_way_is_called_once),   TEST(typed_sends_nest_up_to_the_limit),
        TEST(after_a_send_a_listener_s_room_is_free_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
