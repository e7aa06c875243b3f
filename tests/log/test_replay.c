/* Replays that match, and replays that differ. */
#include <math.h>
#include <stdio.h>

#include <evq/trace.h>
#include <evq/worker.h>

#include "later_log_events.h"
#include "tape.h"

enum { DIARY_SIZE = 256 };

static evq_flow write_diary(const evq_event *event, void *user) {
    char *diary = user;
    snprintf(diary + strlen(diary), 32, "%s@%d ", evq_type_name(event->schema, event->type),
             (int)event->time);
    if (event->type == EVERY_EVENT_EMPTY)
        every_post_plain(event->bus, 0, (every_plain_args){0}, evq_after(7));
    return EVQ_PASS;
}

static evq_bus *record_diary(tape *t, char *diary) {
    evq_bus *bus = evq_create(&every_schema, NULL);
    evq_on_any(bus, EVQ_ALL, write_diary, diary);
    record_to(t, bus, NULL);
    return bus;
}

static void an_event_and_its_effect_each_come_once_at_their_times(void **state) {
    (void)state;
    char diary[DIARY_SIZE] = "";
    tape t = {0};
    evq_bus *bus = record_diary(&t, diary);
    every_post_empty(bus, 0, evq_at(10));
    evq_dispatch(bus, 16);
    evq_dispatch(bus, 32);
    evq_record_stop(bus);

    diary[0] = '\0';
    evq_replay_info info;
    assert_int_equal(start_replay(&t, bus), EVQ_OK);
    assert_int_equal(evq_replay_step(bus, &info), EVQ_MORE);
    assert_int_equal(info.now, 16);
    assert_string_equal(diary, "Empty@10 ");
    assert_int_equal(evq_replay_step(bus, &info), EVQ_MORE);
    assert_int_equal(evq_replay_step(bus, &info), EVQ_OK);
    assert_int_equal(evq_replay_step(bus, &info), EVQ_OK);
    assert_string_equal(diary, "Empty@10 Plain@17 ");
    evq_destroy(bus);
    free(t.bytes);
}

static void random_games_replay_exactly(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 40; seed++) {
        random_game game = {.random = seed, .has_locals = seed % 2};
        evq_bus *bus = evq_create(&every_schema, NULL);
        random_game_play(&game, bus, ~seed, 30);
        random_game_listen(&game, bus);
        random_game again = game;
        tape t = {0};
        if (seed % 4 < 2) evq_trace_start(bus, &(evq_trace_options){.depth = 2, .history = 9});
        record_to(&t, bus, &(evq_record_options){.block_size = (uint32_t)seed * 40});
        random_game_play(&game, bus, seed, 500);
        const uint64_t checksum = evq_checksum(bus);
        evq_destroy(bus);

        bus = evq_create(&every_schema, NULL);
        random_game_listen(&again, bus);
        evq_replay_info info;
        evq_trace_start(bus, &(evq_trace_options){.memory = 4096});
        assert_replays(&t, bus, &info);
        assert_true(info.deliveries > 100);
        assert_int_equal(info.skipped > 0, game.has_locals);
        assert_int_equal(again.heard, game.heard);
        assert_int_equal(evq_checksum(bus), checksum);
        evq_destroy(bus);
        free(t.bytes);
    }
}

static void numbers_of_every_length_survive(void **state) {
    (void)state;
    tape t = {0};
    evq_bus *bus = evq_create(&every_schema, &(evq_config){.start_time = INT64_MIN + 1});
    record_to(&t, bus, NULL);
    for (int bit = 0; bit < 63; bit++) {
        const evq_time power = (evq_time)1 << bit;
        every_post_empty(bus, (evq_target)power - 1, evq_with_priority(evq_after(power), INT32_MIN));
        every_post_empty(bus, (evq_target)power * 2 - 2,
                         evq_with_sender(evq_every(power / 3 + 1), 0 - (evq_target)power));
    }
    evq_cancel_target(bus, 0);
    evq_dispatch_some(bus, EVQ_ALL_PHASES, INT64_MAX, 200);
    evq_record_stop(bus);
    const uint64_t checksum = evq_checksum(bus);
    assert_replays(&t, bus, NULL);
    assert_int_equal(evq_checksum(bus), checksum);
    evq_destroy(bus);
    free(t.bytes);
}

static void a_recorded_replay_replays_and_tells_of_loads(void **state) {
    (void)state;
    tape first = record_tour(NULL), second = {0};
    evq_bus *bus = evq_create(&every_schema, NULL);
    tour_listen(bus);
    start_replay(&first, bus);
    record_to(&second, bus, NULL);
    int loads = 0, polled = 0;
    for (evq_replay_info info; evq_replay_step(bus, &info) == EVQ_MORE;) {
        loads += info.has_loaded;
        polled += info.polled != NULL;
        /* The game may repeat the body of its poll loop. */
        if (info.polled) every_post_empty(bus, 9, evq_after(1000));
    }
    assert_int_equal(evq_replay_step(bus, NULL), EVQ_OK);
    assert_int_equal(loads, 1);
    assert_int_equal(polled, 1);
    evq_record_stop(bus);
    evq_replay_stop(bus);
    assert_replays(&second, bus, NULL);
    evq_destroy(bus);
    free(first.bytes);
    free(second.bytes);
}

#if !defined(__STDC_NO_ATOMICS__) && !defined(EVQ_NO_THREADS)
static void a_workers_posts_are_replayed_without_it(void **state) {
    (void)state;
    char diary[DIARY_SIZE] = "";
    tape t = {0};
    evq_bus *bus = record_diary(&t, diary);
    every_post_empty(evq_worker_create(bus, 1024), 0, evq_after(2));
    evq_dispatch(bus, 10);
    evq_record_stop(bus);
    assert_replays(&t, bus, NULL);
    assert_string_equal(diary, "Empty@2 Plain@9 Empty@2 Plain@9 ");
    evq_destroy(bus);
    free(t.bytes);
}
#endif

/* ---- Differences ---- */

/* Each case is one way for a handler to go wrong. Case 0 is the recorded behaviour. */
static evq_flow go_wrong(const evq_event *event, void *user) {
    const size_t fault = *(size_t *)user;
    evq_bus *bus = event->bus;
    const evq_variant values[] = {fault == 1 ? evq_float(1) : evq_int(1), evq_string(fault == 2 ? "b" : "a"),
                                  evq_float(fault == 3 ? -0.0 : 0.0), evq_float(fault ? -NAN : NAN),
                                  evq_bool(fault == 4)};
    const every_script_args script = {
        .name = fault == 5 ? "0123456789012345678901234567890123456789012345" : "",
        .args = {values, fault == 6 ? 4 : 5},
        .last = fault == 7 ? -1 : 0,
    };
    evq_when when = evq_after(fault == 8 ? 2 : 1);
    if (fault == 9) when = evq_with_priority(when, 3);
    if (fault == 10) when = evq_with_phase(evq_at(11), EVERY_PHASE_UI);
    if (fault == 11) when = evq_with_sender(when, 4);
    if (fault == 12) when = evq_with_period(when, 500);
    if (fault == 13) when = evq_next_frame();
    if (fault == 14) every_post_empty(bus, 1, when);
    const evq_handle handle = every_post_script(bus, fault == 15 ? EVQ_ALL : 1, script, when);
    evq_reschedule(bus, handle, evq_after(fault == 16 ? 6 : 5));
    every_send_hit(
        bus, 2,
        (every_hit_args){.kind = fault == 17 ? EVERY_KIND_POISON : EVERY_KIND_FIRE, .fatal = fault == 18});
    evq_cancel_type_target(bus, fault == 19 ? EVERY_EVENT_HIT : EVERY_EVENT_CHEST, fault == 20 ? 4 : 3);
    if (fault != 21) evq_cancel(bus, handle);
    return fault == 22 ? EVQ_CONSUME : EVQ_PASS;
}

static void the_first_difference_is_named(void **state) {
    (void)state;
    static const char *const messages[] = {
        NULL,
        "differs: in a post of Script for 1 at 11 (event 2), `Script.args[0]` is 1 in the log and 1.0 now",
        "`Script.args[1]` is \"a\" in the log and \"b\" now",
        "`Script.args[2]` is 0.0 in the log and -0.0 now",
        "`Script.args[4]` is false in the log and true now",
        "`Script.name` is \"\" in the log and \"012345678901234567890123456789012345678... now",
        "the length of `Script.args` is 5 in the log and 4 now",
        "`Script.last` is 0 in the log and -1 now",
        "the time is 11 in the log and 12 now",
        "the priority is 0 in the log and 3 now",
        "the phase is gameplay in the log and ui now",
        "the sender is none in the log and 4 now",
        "the period is 0 in the log and 500 now",
        "waiting for the next frame is off in the log and on now",
        "in the log comes a post of Script for 1 at 11 (event 2), but now a post of Empty for 1 at 11",
        "the target is 1 in the log and all now",
        "in a reschedule of Script for 1 at 15 (event 2), the time is 15 in the log and 16 now",
        "in a send of Hit for 2 at 10 (event 3), `Hit.kind` is \"fire\" in the log and \"poison\" now",
        "`Hit.fatal` is false in the log and true now",
        "in a bulk cancel, the type is Chest in the log and Hit now",
        "in a bulk cancel, the target is 3 in the log and 4 now",
        "comes a cancel of Script for 1 at 15 (event 2), but now the end of Empty for 0 at 10",
        "in the end of Empty for 0 at 10 (event 1), its fate is handled in the log and consumed now",
    };
    size_t fault = 0;
    int errors = 0;
    tape t = {0};
    evq_bus *bus = quiet_bus(&every_schema, &errors);
    evq_on(bus, EVERY_EVENT_EMPTY, 0, go_wrong, &fault);
    record_to(&t, bus, NULL);
    every_post_empty(bus, 0, evq_at(10));
    evq_dispatch(bus, 10);
    evq_record_stop(bus);
    assert_replays(&t, bus, NULL);
    for (fault = 1; fault < sizeof messages / sizeof *messages; fault++) {
        assert_int_equal(replay(&t, bus, NULL), EVQ_ERROR_DIVERGED);
        assert_failed(bus, EVQ_ERROR_DIVERGED, messages[fault]);
        assert_int_equal(errors, fault);
    }
    evq_destroy(bus);
    free(t.bytes);
}

static void the_games_own_calls_and_missing_listeners_are_differences(void **state) {
    (void)state;
    tape t = record_tour(NULL);
    evq_bus *bus = quiet_bus(&every_schema, NULL);
    assert_int_equal(replay(&t, bus, NULL), EVQ_ERROR_DIVERGED);
    assert_failed(bus, EVQ_ERROR_DIVERGED, "a post of Chest for 6 at 105 (event 8), but now the end of Hit");

    tour_listen(bus);
    start_replay(&t, bus);
    evq_dispatch(bus, 101);
    assert_int_equal(evq_replay_step(bus, NULL), EVQ_ERROR_DIVERGED);
    assert_failed(bus, EVQ_ERROR_DIVERGED, "but now a dispatch at 101");
    evq_replay_stop(bus);

    start_replay(&t, bus);
    char save[4096];
    assert_int_equal(evq_save(bus, save, sizeof save, NULL), EVQ_OK);
    evq_load(bus, save, sizeof save, NULL, NULL);
    assert_failed(bus, EVQ_ERROR_DIVERGED, "loaded or restored");
    evq_destroy(bus);
    free(t.bytes);
}

/* ---- @local events ---- */

static evq_flow answer(const evq_event *event, void *user) {
    if (*(bool *)user) every_post_empty(event->bus, 5, evq_asap());
    return EVQ_PASS;
}

static void an_outside_local_event_is_skipped_unless_it_had_effects(void **state) {
    (void)state;
    for (int round = 0; round < 2; round++) {
        bool has_effect = round;
        tape t = {0};
        evq_bus *bus = quiet_bus(&every_schema, NULL);
        evq_on(bus, EVERY_EVENT_QUERY, EVQ_ALL, answer, &has_effect);
        record_to(&t, bus, NULL);
        every_post_query(bus, 1, (every_query_args){&t, 1}, evq_every(4));
        while (evq_poll(bus, EVQ_ALL_PHASES, 10)) continue;
        const evq_handle later = every_post_empty(bus, 1, evq_at(99));
        evq_record_stop(bus);

        evq_replay_info info;
        if (has_effect) {
            assert_int_equal(replay(&t, bus, NULL), EVQ_ERROR_DIVERGED);
            assert_failed(bus, EVQ_ERROR_DIVERGED,
                          "Query for 1 at 4 (event 1), which is @local, and it led to a post of Empty");
        } else {
            assert_replays(&t, bus, &info);
            assert_int_equal(info.skipped, 1);
            assert_int_equal(evq_time_left(bus, later), 89);
        }
        evq_destroy(bus);
        free(t.bytes);
    }
}

/* ---- A later schema ---- */

static evq_flow wound_again(const evq_event *event, const later_wound_args *wound, void *user) {
    later_wound_args next = *wound;
    assert_string_equal(wound->weapon, "axe");
    assert_int_equal(wound->kind, LATER_KIND_BURNING);
    next.attacker++;
    next.position.y = 1.5 + 1e-12; /* the same as an f32 */
    next.armour = 9;
    next.damage += *(double *)user;
    later_post_wound(event->bus, event->target, next, evq_after(100));
    return EVQ_PASS;
}

static void a_log_replays_under_a_later_schema(void **state) {
    (void)state;
    tape t = {0};
    brawl game = {0};
    evq_bus *bus = evq_create(&every_schema, NULL);
    brawl_listen(&game, bus);
    brawl_start(bus);
    record_to(&t, bus, NULL);
    brawl_start(bus);
    evq_dispatch_phase(bus, EVERY_PHASE_UI, 5);
    evq_dispatch_phase(bus, EVERY_PHASE_GAMEPLAY, 300);
    evq_cancel_type(bus, EVERY_EVENT_HIT);
    every_post_plain(bus, 0, (every_plain_args){0}, evq_asap());
    evq_destroy(bus);

    double drift = 0;
    evq_replay_info info;
    bus = quiet_bus(&later_schema, NULL);
    later_on_wound(bus, EVQ_ALL, wound_again, &drift);
    assert_int_equal(replay(&t, bus, &info), EVQ_ERROR_INCOMPATIBLE);
    assert_failed(bus, EVQ_ERROR_INCOMPATIBLE, "Plain");
    assert_int_equal(info.deliveries, 600);
    assert_int_equal(evq_pending_count(bus), 0);
    drift = 0.25;
    replay(&t, bus, NULL);
    assert_failed(bus, EVQ_ERROR_DIVERGED, "`Wound.damage` is 1.0 in the log and 1.25 now");
    evq_destroy(bus);
    free(t.bytes);
}

static evq_flow echo_plain(const evq_event *event, void *user) {
    (void)user;
    evq_post(event->bus, event->type, 0, event->args, evq_after(1));
    return EVQ_PASS;
}

static evq_flow echo_later_echo(const evq_event *event, const later_echo_args *echo, void *user) {
    later_echo_args next = *echo;
    next.id += *(uint64_t *)user;
    next.corners[0].x += 1e-12; /* the same as an f32 */
    next.corners[2].x++;
    next.round++;
    later_post_echo(event->bus, 0, next, evq_after(1));
    return EVQ_PASS;
}

/* The log has no arguments for a repost, and a replay takes them from the event being delivered. */
static void a_repost_is_compared_only_as_far_as_the_log_had_it(void **state) {
    (void)state;
    const uint16_t one = 1;
    if (*(const uint8_t *)&one != 1) skip(); /* a big-endian machine records a repost as any other post */
    tape t = {0};
    evq_bus *bus = evq_create(&every_schema, NULL);
    evq_on(bus, EVERY_EVENT_PLAIN, EVQ_ALL, echo_plain, NULL);
    every_post_plain(bus, 0, (every_plain_args){.id = 4, .corners = {{.x = 1}}}, evq_after(1));
    record_to(&t, bus, NULL);
    evq_dispatch(bus, 1);
    evq_record_flush(bus);
    const size_t size = t.size;
    evq_dispatch(bus, 300);
    evq_destroy(bus);
    assert_true(t.size - size < 300 * sizeof(every_plain_args) / 2);

    uint64_t drift = 0;
    evq_schema schema = later_schema;
    evq_type_info types[LATER_EVENT_ECHO + 1];
    memcpy(types, schema.types, sizeof types);
    types[LATER_EVENT_ECHO].name = "Plain";
    schema.types = types;
    bus = quiet_bus(&schema, NULL);
    later_on_echo(bus, EVQ_ALL, echo_later_echo, &drift);
    assert_replays(&t, bus, NULL);
    evq_replay_info info;
    start_replay(&t, bus);
    evq_replay_step(bus, &info);
    drift = 1;
    assert_int_equal(finish_replay(bus, &info), EVQ_ERROR_DIVERGED);
    assert_failed(bus, EVQ_ERROR_DIVERGED, "`Plain.id` is 4 in the log and 5 now");
    evq_destroy(bus);
    free(t.bytes);
}

/* Only recent events' numbers are kept. */
static void an_old_event_is_named_by_its_handle(void **state) {
    (void)state;
    char diary[DIARY_SIZE] = "";
    tape t = {0};
    evq_bus *bus = quiet_bus(&every_schema, NULL);
    every_post_jump(bus, 3, (every_jump_args){0}, evq_at(1));
    record_to(&t, bus, NULL);
    evq_dispatch(bus, 1);
    evq_record_stop(bus);
    evq_on_any(bus, EVQ_ALL, write_diary, diary);
    replay(&t, bus, NULL);
    assert_failed(bus, EVQ_ERROR_DIVERGED, "the end of Jump for 3 at 1 (handle 1), its fate is unheard");
    evq_destroy(bus);
    free(t.bytes);
}

int run_replay_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_and_its_effect_each_come_once_at_their_times),
        cmocka_unit_test(random_games_replay_exactly),
        cmocka_unit_test(numbers_of_every_length_survive),
        cmocka_unit_test(a_recorded_replay_replays_and_tells_of_loads),
#if !defined(__STDC_NO_ATOMICS__) && !defined(EVQ_NO_THREADS)
        cmocka_unit_test(a_workers_posts_are_replayed_without_it),
#endif
        cmocka_unit_test(the_first_difference_is_named),
        cmocka_unit_test(the_games_own_calls_and_missing_listeners_are_differences),
        cmocka_unit_test(an_outside_local_event_is_skipped_unless_it_had_effects),
        cmocka_unit_test(a_log_replays_under_a_later_schema),
        cmocka_unit_test(a_repost_is_compared_only_as_far_as_the_log_had_it),
        cmocka_unit_test(an_old_event_is_named_by_its_handle),
    };
    return cmocka_run_group_tests_name("replay", tests, NULL, NULL);
}
