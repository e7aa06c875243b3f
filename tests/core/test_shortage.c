/* Every call that takes memory, under every cap and with each allocation failing in turn: it works, or it
 * reports EVQ_ERROR_MEMORY and changes nothing. */
#include <stdlib.h>

#include <evq/save.h>
#include <evq/snapshot.h>
#include <evq/worker.h>

#include "core_dlc_events.h"
#include "fixture.h"
#include "tables.h"

enum { ROUNDS = 3 };

static struct { size_t calls, failing_from, failing_to, bytes; } heap;

static tables *library, *plugin;
static evq_handle timer;
static evq_listener listener;
static evq_target target;
static int unreleased;
static char text[3000], image[1 << 17], save[1 << 17], parcel[1 << 15];

static void *allocate(size_t size, void *user) {
    (void)user;
    heap.calls++;
    if (heap.calls >= heap.failing_from && heap.calls < heap.failing_to) return NULL;
    heap.bytes += size;
    return malloc(size);
}

static void release(void *memory, size_t size, void *user) {
    (void)user;
    heap.bytes -= size;
    free(memory);
}

static evq_flow pass(const evq_event *event, void *user) {
    (void)event, (void)user;
    return EVQ_PASS;
}

static evq_flow reorder(const evq_event *event, void *user) {
    (void)user;
    return evq_set_listener_order(event->bus, listener, (int32_t)target) == EVQ_ERROR_MEMORY ? EVQ_FAILED
                                                                                             : EVQ_PASS;
}

static void count_release(void *user) {
    (void)user;
    unreleased--;
}

static bool count_pending(const evq_pending *pending, void *user) {
    *(size_t *)user += pending->event.target == 0;
    return true;
}

/* ---- The calls, which say whether they worked ---- */

static bool add_plugin(void) {
    return evq_add_schema(bus, &plugin->schema) == EVQ_OK;
}

static bool add_dlc(void) {
    return evq_add_schema(bus, &dlc_schema) == EVQ_OK;
}

static bool post_timer(void) {
    const evq_handle posted = game_post_move(bus, 0, game_make_move(1), evq_after(5 + (evq_time)target++));
    if (posted.id) timer = posted;
    return posted.id;
}

static bool post_replacing(void) {
    return game_post_say(bus, 1, game_make_say(text + target * 50 % 2000),
                         evq_with_replacing(evq_next_frame()))
        .id;
}

static bool post_unique(void) {
    return evq_post(bus, GAME_EVENT_BLINK, target++, NULL, evq_with_unique(evq_asap())).id;
}

static bool give_period(void) {
    return evq_reschedule(bus, timer, evq_every(50)) != EVQ_ERROR_MEMORY;
}

/* The newest listener can always have an owner and a release function. */
static bool listen_fully(void) {
    const evq_listener added = evq_on(bus, GAME_EVENT_DAMAGE, target++ % 9, pass, NULL);
    if (!added.id) return false;
    assert_ok(evq_set_listener_owner(bus, added, 1000 + target));
    assert_ok(evq_set_listener_release(bus, added, count_release));
    unreleased++;
    return true;
}

static bool listen_plainly(void) {
    return (listener = evq_on_any(bus, target++ % 2 ? EVQ_ALL : target, pass, NULL)).id;
}

static bool listen_to_reorder(void) {
    return evq_on(bus, GAME_EVENT_EXPLOSION, EVQ_ALL, reorder, NULL).id;
}

static bool reorder_from_handler(void) {
    return game_send_explosion(bus, EVQ_ALL, game_make_explosion(0)) == EVQ_PASS;
}

static bool give_owner(void) {
    return evq_set_listener_owner(bus, listener, 999) != EVQ_ERROR_MEMORY;
}

static bool send_query(void) {
    return evq_send(bus, GAME_EVENT_MODIFY, 1, &(game_modify_args){1, text}) == EVQ_PASS;
}

static bool merge_own_events(void) {
    return evq_save_targets(bus, (const evq_target[]){1, 2, 3}, 3, parcel, sizeof parcel, NULL) == EVQ_OK &&
           evq_merge(bus, parcel, sizeof parcel, NULL, NULL) == EVQ_OK;
}

static bool save_and_load(void) {
    return evq_save(bus, save, sizeof save, NULL) == EVQ_OK &&
           evq_load(bus, save, sizeof save, NULL, NULL) == EVQ_OK;
}

static bool snapshot_and_restore(void) {
    assert_ok(evq_snapshot(bus, image, sizeof image));
    return evq_restore(bus, image, sizeof image) == EVQ_OK;
}

static bool make_worker(void) {
#ifndef EVQ_NO_THREADS
    evq_bus *worker = evq_worker_create_with(bus, &(evq_worker_options){.ring_size = 700});
    if (!worker) return false;
    evq_worker_destroy(worker);
#endif
    return true;
}

static const struct {
    bool (*call)(void);
    int times;
} calls[] = {{add_plugin, 1},     {post_timer, 40},          {give_period, 1},
             {listen_plainly, 5}, {listen_fully, 9},         {listen_to_reorder, 1},
             {add_dlc, 1},        {reorder_from_handler, 1}, {listen_plainly, 1},
             {post_unique, 9},    {listen_fully, 1},         {give_owner, 1},
             {post_replacing, 2}, {send_query, 1},           {merge_own_events, 1},
             {make_worker, 1},    {snapshot_and_restore, 1}, {save_and_load, 1}};

enum { CALLS = sizeof calls / sizeof *calls };
static size_t refusals[CALLS];

/* ---- The sweeps ---- */

static uint64_t digest(void) {
    const evq_stats stats = evq_get_stats(bus);
    return evq_checksum(bus) + stats.listeners * 31 + (stats.posted + stats.cancelled) * 1001 +
           evq_get_schema(bus)->type_count;
}

static void try_call(size_t which) {
    for (int i = 0; i < calls[which].times; i++) {
        const uint64_t before = digest();
        errors = 0;
        const bool has_worked = calls[which].call();
        assert_int_equal(errors, !has_worked);
        if (has_worked) continue;
        assert_failed(bus, EVQ_ERROR_MEMORY, "memory");
        assert_int_equal(digest(), before);
        refusals[which]++;
        return;
    }
}

static void use_what_cannot_fail(void) {
    size_t all = 0, own = 0;
    game_modify_args args = {1, NULL};
    errors = 0;
    evq_visit_pending(bus, count_pending, &all);
    evq_visit_target(bus, 0, count_pending, &own);
    assert_int_equal(own, all);
    assert_int_equal(evq_pause_target(bus, 0), all);
    assert_int_equal(evq_resume_target(bus, 0), all);
    assert_int_equal(game_ask_modify(bus, 1, &args), EVQ_PASS);
    const evq_status stepped = evq_next_time(bus, EVQ_ALL_PHASES, NULL) ? EVQ_MORE : EVQ_OK;
    assert_int_equal(evq_step(bus), stepped);
    assert_ok(evq_run(bus, evq_now(bus, 0) + 2));
    evq_forget(bus, 3);
    if (evq_bus_type(bus, &plugin->schema, 0) != EVQ_NO_TYPE)
        assert_ok(evq_remove_schema(bus, &plugin->schema));
    assert_int_equal(errors, 0);
}

static void play(size_t cap) {
    const evq_config config = {.allocator = {allocate, release, NULL},
                               .memory_cap = cap,
                               .on_error = count_errors,
                               .error_user = &errors};
    heap.calls = 0;
    target = 0;
    bus = evq_create(&game_schema, &config);
    for (int round = 0; bus && round < ROUNDS; round++) {
        for (size_t which = 0; which < CALLS; which++) try_call(which);
        use_what_cannot_fail();
    }
    if (cap) assert_in_range(evq_get_stats(bus).peak_bytes, 0, cap);
    evq_destroy(bus);
    bus = NULL;
    assert_int_equal(heap.bytes, 0);
    assert_int_equal(unreleased, 0);
}

static void every_call_is_refused_cleanly_under_some_cap(void **state) {
    tear_down(state);
    for (size_t cap = 1000; cap < 100000; cap += 16 + cap / 100) play(cap);
    for (size_t which = 0; which < CALLS; which++) {
        if (!refusals[which] && calls[which].call != snapshot_and_restore && calls[which].call != make_worker)
            fail_msg("call %zu was never refused", which);
    }
}

static void each_allocation_may_fail_alone_or_with_all_after_it(void **state) {
    tear_down(state);
    play(0);
    const size_t count = heap.calls;
    assert_true(count > 10);
    for (heap.failing_from = 1; heap.failing_from <= count; heap.failing_from++) {
        heap.failing_to = heap.failing_from + 1;
        play(0);
        heap.failing_to = SIZE_MAX;
        play(0);
    }
    heap.failing_to = 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_call_is_refused_cleanly_under_some_cap),
        TEST(each_allocation_may_fail_alone_or_with_all_after_it),
    };
    memset(text, 'x', sizeof text - 1);
    library = make_tables("library", 20);
    plugin = make_tables("plugin", 2);
    add_import(plugin, library);
    set_base(plugin, library);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unload(library), unload(plugin);
    return failures;
}
