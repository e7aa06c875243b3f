#define _POSIX_C_SOURCE 200809L

#include <pthread.h>
#include <sched.h>
#include <stdio.h>

#include <evq/worker.h>

#include "core_dlc_events.h"
#include "fixture.h"
#include "tables.h"

enum { THREADS = 3, POSTS = 5000 };

typedef struct job {
    pthread_t thread;
    evq_bus *worker;
    evq_target number;
    uint32_t heard;
} job;

static void *post_numbers(void *user) {
    const job *j = user;
    for (uint32_t n = 0; n < POSTS; n++) {
        char text[64];
        snprintf(text, sizeof text, "%*u", (int)(n % 50), (unsigned)n);
        while (!game_post_say(j->worker, j->number, game_make_say(text), evq_asap()).id) sched_yield();
    }
    return NULL;
}

static evq_flow check_number(const evq_event *event, const game_say_args *args, void *user) {
    job *j = &((job *)user)[event->target];
    char expected[64];
    snprintf(expected, sizeof expected, "%*u", (int)(j->heard % 50), (unsigned)j->heard);
    assert_string_equal(args->text, expected);
    if (j->heard++ == 0) note("%u:%u", (unsigned)event->target, (unsigned)event->handle.id);
    return EVQ_PASS;
}

static void start(job *jobs, size_t ring_size) {
    evq_destroy(bus);
    bus =
        evq_create(&game_schema, &(evq_config){.on_error = count_errors}); /* a hook that threads can share */
    game_on_say(bus, EVQ_ALL, check_number, jobs);
    for (evq_target i = 0; i < THREADS; i++)
        jobs[i] = (job){.worker = evq_worker_create(bus, ring_size), .number = i};
    for (int i = THREADS; i-- > 0;)
        assert_int_equal(pthread_create(&jobs[i].thread, NULL, post_numbers, &jobs[i]), 0);
}

static void finished_workers_enter_in_order_of_creation(void **state) {
    (void)state;
    job jobs[THREADS];
    start(jobs, 0);
    for (int i = 0; i < THREADS; i++) pthread_join(jobs[i].thread, NULL);
    assert_int_equal(evq_pending_count(bus), 0);
    assert_ok(evq_dispatch(bus, 0));
    assert_heard("0:1 1:5001 2:10001");
}

static void workers_post_while_the_bus_dispatches(void **state) {
    (void)state;
    job jobs[THREADS];
    start(jobs, 20001);
    for (evq_time now = 0; evq_get_stats(bus).delivered < THREADS * POSTS; now++) {
        assert_ok(evq_dispatch(bus, now));
        sched_yield();
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(jobs[i].thread, NULL);
        assert_int_equal(jobs[i].heard, POSTS);
    }
}

static void a_worker_can_only_post(void **state) {
    (void)state;
    evq_bus *worker = evq_worker_create(bus, 512);
    assert_int_equal(game_send_blink(worker, 1), EVQ_FAILED);
    assert_int_equal(evq_dispatch(worker, 0), EVQ_ERROR_ARGUMENT);
    assert_failed(worker, EVQ_ERROR_ARGUMENT, "evq_dispatch was given a worker");
    assert_null(evq_worker_create(worker, 0));
    assert_int_equal(game_post_blink(worker, 1, evq_every(0)).id, 0);
    assert_false(evq_is_pending(bus, game_post_blink(worker, 1, evq_asap())));
    while (game_post_blink(worker, 1, evq_asap()).id) continue;
    assert_failed(worker, EVQ_ERROR_MEMORY, "do not fit in the worker's ring of 512");
    evq_worker_destroy(bus);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "use evq_destroy");
}

static void an_ended_workers_events_still_enter(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    evq_bus *worker = evq_worker_create(bus, 0);
    assert_ok(evq_dispatch(bus, 5));
    game_post_move(worker, 1, game_make_move(1), evq_after(3));
    game_post_move(worker, 1, game_make_move(2), evq_after(INT64_MAX));
    game_post_move(worker, 1, game_make_move(3), evq_next_frame());
    evq_worker_destroy(worker);
    assert_ok(evq_dispatch(bus, 10));
    assert_heard("Move3@5 Move1@8");
    assert_failed(bus, EVQ_ERROR_TIME, "overflows");
    assert_true(evq_get_stats(bus).bytes < 1 << 20);
}

static void a_ring_filled_from_any_offset_loses_nothing(void **state) {
    (void)state;
    uint32_t posted = 0, heard = 0;
    for (uint32_t head_start = 0; head_start < 40; head_start++) {
        evq_bus *worker = evq_worker_create(bus, 1024);
        for (uint32_t step = 0; step <= head_start; step++) {
            while (game_post_move(worker, 1, game_make_move(posted), evq_asap()).id) {
                posted++;
                if (step < head_start) break;
            }
            for (const evq_event *event; (event = evq_poll(bus, EVQ_ALL_PHASES, 0));)
                assert_int_equal(game_as_move(event)->n, heard++);
            assert_int_equal(heard, posted);
        }
        assert_failed(worker, EVQ_ERROR_MEMORY, "do not fit");
        evq_worker_destroy(worker);
    }
}

static void what_a_full_bus_cannot_admit_waits_in_the_ring(void **state) {
    (void)state;
    remake_bus((evq_config){.memory_cap = 250000});
    assert_null(evq_worker_create(bus, 0));
    evq_bus *worker = evq_worker_create(bus, 180000);
    for (uint32_t n = 0; n < 2000; n++)
        assert_true(game_post_move(worker, 1, game_make_move(n), evq_asap()).id);
    uint32_t next = 0;
    for (evq_time now = 0; now < 20; now++) {
        for (const evq_event *event; (event = evq_poll(bus, EVQ_ALL_PHASES, now));) {
            assert_int_equal(game_as_move(event)->n, next++);
        }
    }
    assert_int_equal(next, 2000);
    assert_failed(bus, EVQ_ERROR_MEMORY, "no memory to post Move");
}

static void a_stuck_worker_does_not_hold_up_the_next(void **state) {
    (void)state;
    static char text[70000];
    memset(text, 'x', sizeof text - 1);
    remake_bus((evq_config){.memory_cap = 300000});
    assert_true(game_post_say(bus, 1, game_make_say(text), evq_after(1)).id);
    assert_true(game_post_say(evq_worker_create(bus, 180000), 1, game_make_say(text), evq_asap()).id);
    assert_true(game_post_blink(evq_worker_create(bus, 1000), 1, evq_asap()).id);
    assert_int_equal(evq_poll(bus, EVQ_ALL_PHASES, 0)->type, GAME_EVENT_BLINK);
    assert_failed(bus, EVQ_ERROR_MEMORY, "no memory to post Say");
}

static void a_removed_modules_posts_leave_the_ring(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    evq_bus *worker = evq_worker_create(bus, 4096);
    assert_ok(evq_add_schema(bus, &other_schema));
    assert_true(other_post_ping(worker, 1, other_make_ping(1), evq_asap()).id);
    game_post_move(worker, 1, game_make_move(2), evq_asap());
    assert_ok(evq_remove_schema(bus, &other_schema));
    assert_ok(evq_add_schema(bus, &dlc_schema)); /* which takes its number */
    assert_int_equal(other_post_ping(worker, 1, other_make_ping(3), evq_asap()).id, 0);
    assert_failed(worker, EVQ_ERROR_SCHEMA, "Ping belongs to schema `other`");
    dlc_post_burn(worker, 1, dlc_make_burn(4), evq_after(1));
    assert_ok(evq_dispatch(bus, 1));
    assert_heard("Move2@0 dlc.Burn4@1");
}

static void modules_come_and_go_while_workers_post(void **state) {
    (void)state;
    job jobs[THREADS];
    start(jobs, 20001);
    for (uint32_t round = 0; evq_get_stats(bus).delivered < THREADS * POSTS; round++) {
        tables *mod = make_tables("mod", 1 + round % MOST_TABLE_TYPES);
        assert_ok(evq_add_schema(bus, &mod->schema));
        assert_ok(evq_dispatch(bus, round));
        assert_ok(evq_remove_schema(bus, &mod->schema));
        unload(mod);
        sched_yield();
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(jobs[i].thread, NULL);
        assert_int_equal(jobs[i].heard, POSTS);
    }
}

static void a_workers_posts_coalesce_as_they_enter(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    evq_bus *worker = evq_worker_create_with(bus, NULL);
    post_move(1, evq_after(1));
    game_post_move(worker, EVQ_ALL, game_make_move(2), evq_with_replacing(evq_after(2)));
    game_post_move(worker, EVQ_ALL, game_make_move(3), evq_with_unique(evq_after(3)));
    assert_ok(evq_run(bus, EVQ_FOREVER));
    assert_heard("Move2@2");
}

static void a_delay_can_count_from_a_dispatch_of_its_phase(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    evq_bus *worker = evq_worker_create_with(bus, &(evq_worker_options){.counts_from_dispatch = true});
    const evq_when whens[] = {evq_next_frame(), evq_at(50), evq_after(-5), evq_every(20)};
    for (uint32_t i = 0; i < 4; i++) game_post_move(worker, 1, game_make_move(i), whens[i]);
    game_post_click(worker, 1, game_make_click(4), evq_after(7));
    assert_ok(evq_dispatch_phase(bus, GAME_PHASE_GAMEPLAY, 100));
    assert_heard("Move0@0 Move1@50 Move2@100");
    assert_ok(evq_dispatch(bus, 140));
    assert_heard("Move3@120 Move3@140 Click4@7");
    evq_cancel_all(bus);
    game_post_move(worker, 1, game_make_move(5), evq_after(7));
    assert_ok(evq_run(bus, 200));
    game_post_move(worker, 1, game_make_move(6), evq_after(3));
    assert_ok(evq_run(bus, EVQ_FOREVER));
    assert_heard("Move6@203 Move5@207");
}

static void count_wake(void *wakes) {
    ++*(int *)wakes;
}

static void a_continued_dispatch_wakes_the_loop_again(void **state) {
    (void)state;
    int wakes = 0;
    evq_bus *worker = evq_worker_create_with(bus, &(evq_worker_options){.wake = count_wake, .user = &wakes});
    post_move(1, evq_asap());
    assert_int_equal(evq_dispatch_some(bus, EVQ_ALL_PHASES, 0, 0), EVQ_MORE);
    game_post_blink(worker, 1, evq_every(0));
    game_post_blink(worker, 1, evq_asap());
    assert_int_equal(wakes, 1);
    while (wakes) {
        wakes = 0;
        assert_ok(evq_dispatch_some(bus, EVQ_ALL_PHASES, 0, 9));
    }
    assert_int_equal(evq_get_stats(bus).delivered, 2);
}

static void a_full_bus_wakes_the_loop_only_once_it_makes_room(void **state) {
    (void)state;
    int wakes = 0;
    remake_bus((evq_config){.memory_cap = 250000});
    evq_bus *worker = evq_worker_create_with(
        bus, &(evq_worker_options){.ring_size = 180000, .wake = count_wake, .user = &wakes});
    for (uint32_t n = 0; n < 2000; n++) game_post_move(worker, 1, game_make_move(n), evq_at(5));
    wakes = 0;
    assert_ok(evq_dispatch(bus, 4));
    assert_int_equal(wakes, 0);
    do {
        wakes = 0;
        assert_ok(evq_dispatch(bus, 5));
    } while (wakes);
    assert_int_equal(evq_get_stats(bus).delivered, 2000);
}

static void the_next_time_is_now_once_there_may_be_room_for_posts_that_were_left(void **state) {
    (void)state;
    remake_bus((evq_config){.memory_cap = 250000});
    evq_bus *worker = evq_worker_create(bus, 180000);
    for (uint32_t n = 0; n < 2000; n++) game_post_move(worker, 1, game_make_move(n), evq_asap());
    evq_worker_destroy(worker);
    while (game_post_move(bus, 9, game_make_move(0), evq_at(1000)).id) continue;
    evq_time next;
    assert_ok(evq_dispatch(bus, 1));
    assert_true(evq_next_time(bus, EVQ_ALL_PHASES, &next) && next == 1000);
    evq_forget(bus, 9);
    for (int turn = 0; evq_next_time(bus, EVQ_ALL_PHASES, &next); turn++) {
        assert_true(next == 1 && turn < 20);
        assert_ok(evq_dispatch(bus, next));
    }
    assert_int_equal(evq_get_stats(bus).delivered, 2000);
}

static void what_only_listeners_could_make_room_for_is_dropped(void **state) {
    (void)state;
    static char text[50000];
    memset(text, 'x', sizeof text - 1);
    remake_bus((evq_config){.memory_cap = 300000});
    evq_bus *worker = evq_worker_create(bus, 185000);
    for (evq_target target = 2; evq_get_stats(bus).bytes < 270000; target++)
        assert_true(evq_on_any(bus, target, note_event, NULL).id);
    assert_true(post_move(0, evq_at(1000)).id);
    assert_true(game_post_say(worker, 1, game_make_say(text), evq_asap()).id);
    game_post_blink(worker, 1, evq_asap());
    assert_ok(evq_dispatch(bus, 0));
    assert_failed(bus, EVQ_ERROR_MEMORY, "a worker's Say is dropped");
    assert_int_equal(evq_get_stats(bus).delivered, 1);
}

static void what_an_empty_bus_could_not_hold_is_dropped(void **state) {
    (void)state;
    static char text[90000];
    memset(text, 'x', sizeof text - 1);
    for (size_t cap = 200000; cap < 310000; cap += 1000) {
        remake_bus((evq_config){.memory_cap = cap});
        evq_bus *worker = evq_worker_create(bus, 185000);
        assert_true(game_post_say(worker, 1, game_make_say(text), evq_asap()).id);
        game_post_blink(worker, 1, evq_asap());
        evq_worker_destroy(worker);
        assert_ok(evq_dispatch(bus, 0));
        if (errors) assert_failed(bus, EVQ_ERROR_MEMORY, "a worker's Say is dropped");
        assert_int_equal(evq_get_stats(bus).delivered, errors ? 1 : 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(finished_workers_enter_in_order_of_creation),
        TEST(workers_post_while_the_bus_dispatches),
        TEST(a_worker_can_only_post),
        TEST(an_ended_workers_events_still_enter),
        TEST(a_ring_filled_from_any_offset_loses_nothing),
        TEST(what_a_full_bus_cannot_admit_waits_in_the_ring),
        TEST(a_stuck_worker_does_not_hold_up_the_next),
        TEST(a_removed_modules_posts_leave_the_ring),
        TEST(modules_come_and_go_while_workers_post),
        TEST(a_workers_posts_coalesce_as_they_enter),
        TEST(a_delay_can_count_from_a_dispatch_of_its_phase),
        TEST(a_continued_dispatch_wakes_the_loop_again),
        TEST(a_full_bus_wakes_the_loop_only_once_it_makes_room),
        TEST(the_next_time_is_now_once_there_may_be_room_for_posts_that_were_left),
        TEST(what_only_listeners_could_make_room_for_is_dropped),
        TEST(what_an_empty_bus_could_not_hold_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
