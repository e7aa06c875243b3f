/* Posts that come at any moment: from a signal handler, and to a libuv loop that sleeps until the next event.
 * A lost wake-up leaves it asleep for good.
 */
#define _GNU_SOURCE

#include <signal.h>
#include <sys/time.h>

#include <evq/worker.h>
#include <uv.h>

#include "fixture.h"

enum { CLIENTS = 3, REQUESTS = 200, DELAY = 3000 };

typedef struct client {
    uv_thread_t thread;
    uv_sem_t answered;
    evq_bus *worker;
    evq_target number;
    evq_when when;
    uint32_t requests;
    evq_time posted_at; /* only the ring orders the two threads' use of this */
} client;

static struct {
    uv_loop_t loop;
    uv_async_t wake;
    uv_timer_t timer;
    client clients[CLIENTS];
    uint32_t unanswered, early;
} server;

static evq_time microseconds(void) {
    return (evq_time)(uv_hrtime() / 1000);
}

static void serve(void);

static void on_timer(uv_timer_t *timer) {
    (void)timer;
    serve();
}

static void on_wake(uv_async_t *wake) {
    (void)wake;
    serve();
}

static void serve(void) {
    const evq_time now = microseconds();
    assert_ok(evq_dispatch(bus, now));
    evq_time next;
    if (evq_next_time(bus, EVQ_ALL_PHASES, &next))
        uv_timer_start(&server.timer, on_timer, (uint64_t)(next - now + 999) / 1000, 0);
    if (!server.unanswered) uv_stop(&server.loop);
}

static void wake_loop(void *wake) {
    uv_async_send(wake);
}

/* It waits for each answer, so no later post can make up for a wake-up that was lost. */
static void run_client(void *user) {
    client *c = user;
    for (uint32_t n = 0; n < c->requests; n++) {
        c->posted_at = microseconds();
        game_post_move(c->worker, c->number, game_make_move(n), c->when);
        uv_sem_wait(&c->answered);
    }
}

static evq_flow answer(const evq_event *event, void *user) {
    client *c = &server.clients[event->target];
    server.early += event->time < c->posted_at + *(const evq_time *)user;
    server.unanswered--;
    uv_sem_post(&c->answered);
    return EVQ_PASS;
}

/* Returns how many requests were due less than `delay` after they were posted. */
static uint32_t run_server(int clients, uint32_t requests, evq_time delay, bool counts_from_dispatch) {
    remake_bus((evq_config){.start_time = microseconds() - evq_seconds(60)}); /* it has long been asleep */
    evq_on_any(bus, EVQ_ALL, answer, &delay);
    server.unanswered = (uint32_t)clients * requests;
    server.early = 0;
    assert_int_equal(uv_loop_init(&server.loop), 0);
    uv_async_init(&server.loop, &server.wake, on_wake);
    uv_timer_init(&server.loop, &server.timer);
    const evq_worker_options options = {.ring_size = 1024,
                                        .wake = wake_loop,
                                        .user = &server.wake,
                                        .counts_from_dispatch = counts_from_dispatch};
    for (int i = 0; i < clients; i++) {
        client *c = &server.clients[i];
        *c = (client){.worker = evq_worker_create_with(bus, &options),
                      .number = (evq_target)i,
                      .when = evq_after(delay),
                      .requests = requests};
        uv_sem_init(&c->answered, 0);
        assert_int_equal(uv_thread_create(&c->thread, run_client, c), 0);
    }
    uv_run(&server.loop, UV_RUN_DEFAULT);
    for (int i = 0; i < clients; i++) {
        uv_thread_join(&server.clients[i].thread);
        uv_sem_destroy(&server.clients[i].answered);
    }
    uv_close((uv_handle_t *)&server.wake, NULL);
    uv_close((uv_handle_t *)&server.timer, NULL);
    uv_run(&server.loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&server.loop), 0);
    assert_int_equal(evq_get_stats(bus).delivered, (uint32_t)clients * requests);
    return server.early;
}

static void every_post_wakes_the_loop(void **state) {
    (void)state;
    run_server(CLIENTS, REQUESTS, 0, false);
}

/* With one client, no dispatch can have read its `now` before the post. */
static void a_delay_counts_from_the_dispatch_only_if_asked(void **state) {
    (void)state;
    assert_int_equal(run_server(1, 10, DELAY, true), 0);
    assert_int_equal(run_server(1, 1, DELAY, false), 1);
}

static evq_bus *interrupts;
static volatile sig_atomic_t raised;

static void on_alarm(int number) {
    (void)number;
    if (game_post_click(interrupts, 1, game_make_click((uint32_t)raised), evq_asap()).id) raised++;
}

static void a_signal_handler_may_post_while_the_bus_is_busy(void **state) {
    (void)state;
    interrupts = evq_worker_create(bus, 1024);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    uint32_t heard = 0, misplaced = 0;
    for (evq_time now = 0; heard < 100; now++) {
        post_move(0, evq_after(now % 100));
        for (const evq_event *event; (event = evq_poll(bus, EVQ_ALL_PHASES, now));)
            misplaced += game_as_click(event) && game_as_click(event)->n != heard++;
    }
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    assert_int_equal(misplaced, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_post_wakes_the_loop),
        TEST(a_delay_counts_from_the_dispatch_only_if_asked),
        TEST(a_signal_handler_may_post_while_the_bus_is_busy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
