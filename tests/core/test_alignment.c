/* Arguments that need 64 bytes have them wherever a handler or visitor sees them. */
#include <evq/save.h>
#include <evq/snapshot.h>
#include <evq/worker.h>

#include "fixture.h"

enum { COUNT = 24 };

static const char names[] = "a name whose tails are of many lengths, to shift what follows them";
static uint32_t checked;

static evq_flow check(const evq_event *event, void *user) {
    (void)user;
    const game_lay_args *args = game_as_lay(event);
    if (!args) return EVQ_PASS;
    assert_int_equal(((uintptr_t)args | (uintptr_t)args->more.items) % 64, 0);
    assert_string_equal(args->name, names + args->line.n);
    assert_true(args->more.count == 2 && args->more.items[1].n == args->line.n + 1);
    checked++;
    return EVQ_PASS;
}

/* It posts a small event too, so that records begin at every offset. */
static evq_handle post_lay(evq_bus *to, uint32_t n, evq_when when) {
    const Line more[] = {{0}, {n + 1}};
    const game_lay_args args = {{n}, names + n, {more, 2}};
    game_post_say(to, 2, game_make_say(names + n), evq_after(100));
    return n % 2 ? game_post_lay(to, 1, args, when) : evq_post(to, GAME_EVENT_LAY, 1, &args, when);
}

static void assert_all_arrive(uint32_t count) {
    checked = 0;
    evq_on_any(bus, EVQ_ALL, check, NULL);
    assert_ok(evq_dispatch(bus, 10));
    assert_int_equal(checked, count);
}

static bool pass_on(const evq_pending *pending, void *user) {
    check(&pending->event, user);
    evq_forward(bus, &pending->event, 3);
    evq_repost(bus, &pending->event, 3, evq_asap());
    return true;
}

static void through_posts_moves_and_visits(void **state) {
    (void)state;
    static char block[64 << 10];
    remake_bus((evq_config){.block = block + 3, .block_size = sizeof block - 3});
    const evq_listener listener = evq_on_any(bus, 3, check, NULL);
    for (uint32_t n = 0; n < COUNT; n++) {
        const evq_handle handle = post_lay(bus, n, evq_after(n % 3));
        if (n % 4) assert_ok(evq_reschedule(bus, handle, evq_with_sender(evq_after(1), 5)));
    }
    evq_visit_target(bus, 1, pass_on, NULL);
    evq_unlisten(bus, listener);
    assert_all_arrive(2 * COUNT);
}

static void through_snapshots_saves_and_merges(void **state) {
    (void)state;
    static char image[32 << 10], save[16 << 10];
    for (uint32_t n = 0; n < COUNT; n++)
        post_lay(bus, n, n % 3 ? evq_after(1) : evq_with_sender(evq_asap(), 5));
    assert_ok(evq_snapshot(bus, image + 1, sizeof image - 1));
    assert_ok(evq_save(bus, save + 1, sizeof save - 1, NULL));
    for (size_t shift = 0; shift < 64; shift += 16) {
        remake_bus((evq_config){0});
        game_post_say(bus, 2, game_make_say(names + shift), evq_asap());
        assert_ok(shift % 32 ? evq_restore(bus, image + 1, sizeof image - 1)
                             : evq_load(bus, save + 1, sizeof save - 1, NULL, NULL));
        assert_ok(evq_merge(bus, save + 1, sizeof save - 1, NULL, NULL));
        assert_all_arrive(2 * COUNT);
    }
}

static void through_a_ring_as_it_wraps(void **state) {
    (void)state;
#ifdef EVQ_NO_THREADS
    skip();
#else
    evq_bus *worker = evq_worker_create(bus, 1500);
    for (uint32_t n = 0; n < COUNT; n++) {
        assert_true(post_lay(worker, n, evq_after(1)).id);
        assert_ok(evq_dispatch(bus, 0));
    }
    assert_all_arrive(COUNT);
#endif
}

static evq_flow survey(const evq_event *event, game_survey_args *args, void *user) {
    (void)event, (void)user;
    note("%d:%u", (int)((uintptr_t)args % 64), (unsigned)args->line.n++);
    return EVQ_PASS;
}

static void through_a_query_and_its_copy(void **state) {
    (void)state;
    game_on_survey(bus, 1, survey, NULL);
    game_survey_args args = {{1}};
    game_ask_survey(bus, 1, &args);
    evq_send(bus, GAME_EVENT_SURVEY, 1, &args);
    evq_send(bus, GAME_EVENT_SURVEY, 1, &args);
    assert_heard("0:1 0:2 0:2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(through_posts_moves_and_visits),
        TEST(through_snapshots_saves_and_merges),
        TEST(through_a_ring_as_it_wraps),
        TEST(through_a_query_and_its_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
