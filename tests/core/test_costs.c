/* No call's cost grows with what it does not touch. Costs are steps, which counted.c counts. */
#include <stdio.h>
#include <stdlib.h>

#include <evq/glue.h>
#include <evq/save.h>

#include "fixture.h"
#include "tables.h"

enum { SMALL = 1000, LARGE = 8 * SMALL, TOUCHED = 100 };

uint64_t steps;

void __sanitizer_cov_trace_pc(void) {
    steps++;
}

/* It sets `steps` to 0 when it has set up, and returns how many things it then did. */
typedef size_t (*workload)(size_t size);

static int variant;
static uint64_t seed;

/* Twice the steps leaves room for a logarithm, and none for the factor of eight. */
static void assert_no_growth(workload run, int variants) {
    for (variant = 0; variant < variants; variant++) {
        double costs[2];
        for (int is_large = 0; is_large < 2; is_large++) {
            seed = 1;
            remake_bus((evq_config){0});
            const size_t count = run(is_large ? LARGE : SMALL);
            assert_true(count > 0 && steps > 0);
            costs[is_large] = (double)steps / (double)count;
        }
        if (costs[1] > 2 * costs[0])
            fail_msg("variant %d: %.0f steps each grew to %.0f", variant, costs[0], costs[1]);
    }
}

enum { TIMINGS = 4 };

static evq_when some_time(void) {
    switch (variant % TIMINGS) {
    case 0: return evq_asap();
    case 1: return evq_next_frame();
    case 2: return evq_with_priority(evq_after(9), (int32_t)random_below(&seed, 50));
    default: return evq_after(1 + random_below(&seed, 10000000));
    }
}

static size_t fill(size_t size) {
    remake_bus((evq_config){.memory_cap = size * 128});
    size_t count = 0;
    while (game_post_move(bus, count, game_make_move(0), some_time()).id) count++;
    steps = 0;
    return count;
}

static evq_flow pass(const evq_event *event, void *user) {
    (void)event, (void)user;
    return EVQ_PASS;
}

static bool go_on(const evq_pending *pending, void *user) {
    (void)pending, (void)user;
    return true;
}

static bool discard(const void *data, size_t size, void *user) {
    (void)data, (void)size, (void)user;
    return true;
}

/* ---- A full bus ---- */

static size_t dispatch_full(size_t size) {
    const size_t count = fill(size);
    assert_ok(evq_dispatch(bus, 10000000));
    return count;
}

static void a_refused_post_does_not_slow_the_next_dispatch(void **state) {
    (void)state;
    assert_no_growth(dispatch_full, TIMINGS);
}

static size_t save_full(size_t size) {
    const size_t count = fill(size);
    assert_ok(evq_save_stream(bus, (evq_output){discard, NULL}, NULL));
    evq_visit_pending(bus, go_on, NULL);
    evq_checksum(bus);
    return count;
}

static void a_full_bus_is_saved_and_visited_in_one_pass(void **state) {
    (void)state;
    assert_no_growth(save_full, TIMINGS);
}

static void a_full_bus_sorts_a_cluster_as_cheaply_as_a_roomy_one(void **state) {
    (void)state;
    uint64_t costs[2];
    for (size_t is_full = 0; is_full < 2; is_full++) {
        remake_bus((evq_config){.memory_cap = is_full * LARGE * 128});
        seed = 1;
        size_t count = 0;
        while ((is_full || count < LARGE) &&
               post_move(0, evq_after(evq_seconds(3600) + random_below(&seed, 1000))).id)
            count++;
        steps = 0;
        assert_int_equal(evq_step(bus), EVQ_MORE);
        costs[is_full] = steps / count;
    }
    assert_in_range(costs[1], 1, 2 * costs[0]);
}

static size_t stay_full(size_t size) {
    const size_t count = fill(size);
    for (evq_target target = 0; target < count; target++) {
        evq_cancel_target(bus, target);
        while (game_post_move(bus, count + target, game_make_move(0), some_time()).id) continue;
    }
    return count;
}

static void a_bus_that_stays_full_refuses_cheaply(void **state) {
    (void)state;
    assert_no_growth(stay_full, TIMINGS);
}

/* ---- Listeners ---- */

static size_t order_listeners(size_t size) {
    steps = 0;
    for (size_t i = 0; i < size; i++) {
        const evq_listener listener = evq_on(bus, GAME_EVENT_BLINK,
                                             variant % 3 == 0   ? 7
                                             : variant % 3 == 1 ? EVQ_ALL
                                                                : i,
                                             pass, NULL);
        evq_set_listener_order(bus, listener, variant < 3 ? (int32_t)i % 8 : -(int32_t)i);
    }
    game_send_blink(bus, EVQ_ALL);
    return size;
}

static void ordered_listeners_are_cheap_to_add_anywhere(void **state) {
    (void)state;
    assert_no_growth(order_listeners, 6);
}

/* As C++ connections do, each has captures in the bus's memory. */
static size_t end_connections(size_t size) {
    static char block[4 << 20];
    static struct connection {
        evq_listener listener;
        void *captures;
    } all[LARGE];
    remake_bus((evq_config){.block = block, .block_size = sizeof block});
    for (size_t i = 0; i < size; i++) {
        all[i].captures = evq_glue_allocate(bus, 24);
        all[i].listener = evq_on(bus, GAME_EVENT_BLINK,
                                 variant == 0   ? i
                                 : variant == 1 ? 7
                                                : EVQ_ALL,
                                 pass, NULL);
    }
    steps = 0;
    for (size_t left = size; left; left--) {
        struct connection *chosen = &all[random_below(&seed, (uint32_t)left)];
        assert_true(evq_unlisten(bus, chosen->listener));
        evq_glue_release(bus, chosen->captures, 24);
        *chosen = all[left - 1];
    }
    return size;
}

static void a_fixed_block_takes_memory_back_in_any_order(void **state) {
    (void)state;
    assert_no_growth(end_connections, 3);
}

/* ---- Verbs ---- */

static void coalesce_once(evq_target target) {
    game_post_blink(bus, target, evq_with_replacing(some_time()));
    game_post_release(bus, target, game_make_release(0), evq_with_unique(some_time()));
}

/* The other events are for other targets, for the same one, or broadcasts as these are. */
static size_t coalesce(size_t size) {
    const evq_target target = variant / TIMINGS == 2 ? EVQ_ALL : size;
    for (size_t i = 0; i < size; i++)
        game_post_move(bus, variant < TIMINGS ? i : target, game_make_move(0), some_time());
    coalesce_once(target);
    steps = 0;
    for (int i = 0; i < TOUCHED; i++) coalesce_once(target);
    return TOUCHED;
}

static void coalescing_passes_over_no_other_events(void **state) {
    (void)state;
    assert_no_growth(coalesce, 3 * TIMINGS);
}

static size_t move_targets(size_t size) {
    for (size_t i = 0; i < size; i++) game_post_move(bus, i / 4, game_make_move(0), some_time());
    evq_cancel_target(bus, size);
    steps = 0;
    for (evq_target target = 0; target < TOUCHED; target++) {
        assert_int_equal(evq_pause_target(bus, target), 4);
        evq_visit_target(bus, target, go_on, NULL);
        assert_int_equal(evq_resume_target(bus, target), 4);
        evq_forget(bus, target);
    }
    return TOUCHED;
}

static void one_targets_events_cost_only_their_own_number(void **state) {
    (void)state;
    assert_no_growth(move_targets, TIMINGS);
}

static size_t take_steps(size_t size) {
    for (size_t i = 0; i < size; i++) post_move(0, evq_with_phase(some_time(), i % 2));
    steps = 0;
    while (evq_step(bus) == EVQ_MORE) evq_next_time(bus, EVQ_ALL_PHASES, NULL);
    return size;
}

static void a_step_costs_the_same_however_much_is_left(void **state) {
    (void)state;
    assert_no_growth(take_steps, TIMINGS);
}

static size_t cancel_rare_type(size_t size) {
    for (size_t i = 0; i < size; i++) game_post_move(bus, i, game_make_move(0), some_time());
    evq_cancel_target(bus, size);
    steps = 0;
    assert_int_equal(evq_cancel_type(bus, GAME_EVENT_DAMAGE), 0);
    game_post_critical(bus, 1, game_make_critical(0), some_time());
    assert_int_equal(evq_cancel_type(bus, GAME_EVENT_DAMAGE), 1);
    return 1;
}

static size_t play_after_a_burst(size_t size) {
    enum { FRAMES = 20 };
    for (size_t i = 0; i < size; i++) post_move(0, evq_asap());
    assert_ok(evq_dispatch(bus, 0));
    evq_cancel_type(bus, GAME_EVENT_BLINK);
    steps = 0;
    for (evq_time frame = 1; frame <= FRAMES; frame++) {
        for (size_t i = 0; i < TOUCHED; i++) post_move(0, evq_asap());
        assert_ok(evq_dispatch(bus, frame));
        evq_cancel_type(bus, GAME_EVENT_BLINK);
    }
    return FRAMES;
}

static void a_past_burst_does_not_slow_later_frames(void **state) {
    (void)state;
    assert_no_growth(play_after_a_burst, 1);
}

static void cancelling_a_type_stops_at_its_oldest_event(void **state) {
    (void)state;
    assert_no_growth(cancel_rare_type, TIMINGS);
}

/* ---- Work that must not be put off ---- */

static bool stop(const evq_pending *pending, void *user) {
    (void)pending, (void)user;
    return false;
}

/* Variant 2 is for the present, with many priorities. */
static void post_crowd(size_t size) {
    for (size_t i = 0; i < size; i++) {
        const evq_when when = some_time();
        post_move(0, variant % TIMINGS == 2 ? evq_with_priority(evq_asap(), when.priority) : when);
    }
}

static size_t visit_one(size_t size) {
    post_crowd(size);
    steps = 0;
    for (int i = 0; i < TOUCHED; i++) evq_visit_pending(bus, stop, NULL);
    return TOUCHED;
}

static void a_visit_that_stops_at_once_sorts_nothing(void **state) {
    (void)state;
    assert_no_growth(visit_one, TIMINGS);
}

static size_t deliver_one_after_save(size_t size) {
    static char save[LARGE * 64];
    evq_save_info info;
    post_crowd(size);
    assert_ok(evq_save(bus, save, sizeof save, &info));
    if (variant >= TIMINGS) assert_ok(evq_load(bus, save, (size_t)info.size, NULL, NULL));
    steps = 0;
    for (int i = 0; i < TOUCHED; i++) assert_int_equal(evq_step(bus), EVQ_MORE);
    return TOUCHED;
}

static void saving_and_loading_leave_no_sorting_to_the_next_dispatch(void **state) {
    (void)state;
    assert_no_growth(deliver_one_after_save, 2 * TIMINGS);
}

static size_t ask_next_time(size_t size) {
    for (size_t i = 0; i < size; i++) post_move(0, evq_after(evq_seconds(3600) + random_below(&seed, 1000)));
    steps = 0;
    assert_true(evq_next_time(bus, EVQ_ALL_PHASES, NULL));
    return 1;
}

static void the_next_time_of_a_cluster_is_known_without_sorting_it(void **state) {
    (void)state;
    assert_no_growth(ask_next_time, 1);
}

/* ---- Modules ---- */

/* It has had an event since before the others. In the second half of the variants, it has a new one. */
static size_t remove_module(size_t size) {
    tables *module = make_tables("guest", 2);
    const uint32_t args = 0;
    assert_ok(evq_add_schema(bus, &module->schema));
    const evq_type type = evq_bus_type(bus, &module->schema, 1);
    const evq_handle early = evq_post(bus, type, 7, &args, some_time());
    for (size_t i = 0; i < size; i++) game_post_move(bus, i, game_make_move(0), some_time());
    assert_true(evq_cancel(bus, early));
    if (variant >= TIMINGS) evq_post(bus, type, EVQ_ALL, &args, some_time());
    steps = 0;
    assert_ok(evq_remove_schema(bus, &module->schema));
    assert_int_equal(evq_pending_count(bus), size);
    unload(module);
    return 1;
}

static void removing_a_module_passes_over_no_older_events(void **state) {
    (void)state;
    assert_no_growth(remove_module, 2 * TIMINGS);
}

/* Among 25 or 200 modules, whose types have all had broadcasts. Variant 1 has a target that is sifted. */
static size_t search_among_types(size_t size) {
    tables *modules[LARGE / 40];
    const size_t count = size / 40;
    const evq_target target = variant ? 7 : EVQ_ALL;
    const uint32_t args = 0;
    for (size_t i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "m%u", (unsigned)i);
        modules[i] = make_tables(name, 50);
        assert_ok(evq_add_schema(bus, &modules[i]->schema));
        for (evq_type own = 0; own < 50; own++)
            evq_post(bus, evq_bus_type(bus, &modules[i]->schema, own), EVQ_ALL, &args, evq_after(1));
    }
    evq_cancel_target(bus, EVQ_ALL);
    for (int i = 0; i < 40; i++) game_post_move(bus, target, game_make_move(0), evq_after(9));
    game_post_blink(bus, target, evq_with_unique(evq_after(9)));
    assert_int_equal(evq_cancel_type_target(bus, GAME_EVENT_MOVE, target), 40);
    evq_visit_target(bus, target, go_on, NULL);
    steps = 0;
    assert_int_equal(evq_pause_target(bus, target), 1);
    assert_int_equal(evq_cancel_type_target(bus, GAME_EVENT_DAMAGE, target), 0);
    assert_int_equal(evq_cancel_target(bus, target), 1);
    const uint64_t spent = steps;
    remake_bus((evq_config){0});
    for (size_t i = 0; i < count; i++) unload(modules[i]);
    steps = spent;
    return 1;
}

static void a_targets_events_are_found_without_trying_every_type(void **state) {
    (void)state;
    assert_no_growth(search_among_types, 2);
}

/* 25 or 200 of them, each deriving from the one that it imports. Variant 0 counts adding, 1 finding the
 * types by name, and 2 looking for names that are not there. */
static size_t use_modules(size_t size) {
    tables *modules[LARGE / 40];
    const size_t count = size / 40;
    char name[32];
    steps = 0;
    for (size_t i = 0; i < count; i++) {
        snprintf(name, sizeof name, "m%u", (unsigned)(i * 37 % count));
        modules[i] = make_tables(name, 50);
        if (i) add_import(modules[i], modules[i / 2]), set_base(modules[i], modules[i / 2]);
        assert_ok(evq_add_schema(bus, &modules[i]->schema));
    }
    if (variant) steps = 0;
    for (size_t i = 0; variant && i < count; i++) {
        snprintf(name, sizeof name, "m%u.E%u", (unsigned)i, variant == 1 ? 42U : 99U);
        assert_int_equal(evq_find_type(evq_get_schema(bus), name) != EVQ_NO_TYPE, variant == 1);
    }
    const uint64_t spent = steps;
    remake_bus((evq_config){0});
    for (size_t i = 0; i < count; i++) unload(modules[i]);
    steps = spent;
    return count;
}

static void modules_are_added_in_linear_time_and_searched_by_halves(void **state) {
    (void)state;
    assert_no_growth(use_modules, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_refused_post_does_not_slow_the_next_dispatch),
        TEST(a_full_bus_is_saved_and_visited_in_one_pass),
        TEST(a_bus_that_stays_full_refuses_cheaply),
        TEST(ordered_listeners_are_cheap_to_add_anywhere),
        TEST(a_fixed_block_takes_memory_back_in_any_order),
        TEST(coalescing_passes_over_no_other_events),
        TEST(one_targets_events_cost_only_their_own_number),
        TEST(a_step_costs_the_same_however_much_is_left),
        TEST(cancelling_a_type_stops_at_its_oldest_event),
        TEST(a_full_bus_sorts_a_cluster_as_cheaply_as_a_roomy_one),
        TEST(a_past_burst_does_not_slow_later_frames),
        TEST(a_visit_that_stops_at_once_sorts_nothing),
        TEST(saving_and_loading_leave_no_sorting_to_the_next_dispatch),
        TEST(the_next_time_of_a_cluster_is_known_without_sorting_it),
        TEST(removing_a_module_passes_over_no_older_events),
        TEST(a_targets_events_are_found_without_trying_every_type),
        TEST(modules_are_added_in_linear_time_and_searched_by_halves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
