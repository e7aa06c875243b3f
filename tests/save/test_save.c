/* Saving and loading under one schema. */
#include <evq/snapshot.h>

#include "scene.h"

typedef struct journal {
    uint64_t hash;
    int count;
} journal;

static evq_flow note_delivery(const evq_event *event, void *user) {
    journal *j = user;
    const uint64_t parts[] = {event->type,   event->handle.id, (uint64_t)event->time,
                              event->target, event->sender,    event->missed};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        j->hash ^= parts[i];
        j->hash = random_bits(&j->hash);
    }
    j->count++;
    return EVQ_PASS;
}

/* Runs both on from `now`, and destroys them. */
static void assert_same_future(evq_bus *a, evq_bus *b, evq_time now) {
    evq_bus *buses[] = {a, b};
    journal journals[2] = {0};
    for (int i = 0; i < 2; i++) {
        evq_on_any(buses[i], EVQ_ALL, note_delivery, &journals[i]);
        assert_done(buses[i], evq_dispatch(buses[i], now));
        evq_resume(buses[i], handle(CHEST));
        evq_resume(buses[i], handle(SCRIPT));
        every_post_empty(buses[i], 0, evq_after(10));
        assert_done(buses[i], evq_dispatch(buses[i], now + 200));
    }
    assert_true(journals[0].count > 5);
    assert_int_equal(journals[0].count, journals[1].count);
    assert_int_equal(journals[0].hash, journals[1].hash);
    const golden end = save_of(a);
    assert_saves_as(b, &end);
    evq_destroy(a);
    evq_destroy(b);
}

static void the_golden_file_is_what_is_written_and_it_loads(void **state) {
    (void)state;
    const golden file = read_golden(EVQ_TEST_DIR "/golden/scene-v1.save");
    evq_bus *scene = make_scene();
    assert_saves_as(scene, &file);
    evq_bus *bus = make_bus(&every_schema);
    assert_done(bus, load(bus, &file));
    assert_saves_as(bus, &file);
    assert_same_future(scene, bus, 300);
}

static void clocks_handles_repeats_pauses_and_strings_come_back(void **state) {
    (void)state;
    const golden save = saved_scene();
    evq_bus *bus = make_bus(&every_schema);
    evq_save_info info;
    assert_done(bus, evq_load(bus, save.bytes, sizeof save.bytes, NULL, &info));
    assert_true(info.size == save.size && info.events == SCENE_EVENTS && info.left_out == 0);
    assert_int_equal(evq_now(bus, EVERY_PHASE_GAMEPLAY), 100);
    assert_int_equal(evq_now(bus, EVERY_PHASE_UI), 250);

    const evq_pending hit = pending(bus, HIT);
    assert_true(hit.time_left == 50 && hit.event.sender == 3 && hit.event.target == 7);
    assert_string_equal(every_as_hit(&hit.event)->weapon, "axe");
    assert_int_equal(every_as_hit(&hit.event)->kind, 134);
    assert_true(pending(bus, CRITICAL).period == 30 && pending(bus, CRITICAL).is_skipping);
    assert_true(pending(bus, JUMP).is_next_frame);
    assert_true(pending(bus, CHEST).is_paused && pending(bus, CHEST).time_left == 10);
    assert_true(pending(bus, SCRIPT).is_paused && pending(bus, SCRIPT).is_next_frame);
    assert_false(evq_is_pending(bus, handle(DELIVERED)));
    assert_true(evq_cancel(bus, handle(PLAIN)));
    evq_destroy(bus);
}

static void loading_replaces_events_and_keeps_listeners(void **state) {
    (void)state;
    const golden save = saved_scene();
    evq_bus *bus = make_bus(&every_schema);
    journal j = {0};
    evq_on_any(bus, 99, note_delivery, &j);
    evq_dispatch(bus, 5000);
    for (int i = 0; i < 50; i++) every_post_empty(bus, 99, evq_asap());
    assert_done(bus, load(bus, &save));
    assert_saves_as(bus, &save);
    assert_done(bus, evq_dispatch(bus, 250));
    assert_int_equal(j.count, 1); /* the broadcast */
    evq_destroy(bus);
}

static void local_events_are_left_out_and_counted(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    const evq_handle query = every_post_query(bus, 0, (every_query_args){bus, 1}, evq_after(1));
    evq_save_info info;
    assert_done(bus, evq_measure_save(bus, &info));
    assert_true(info.events == SCENE_EVENTS && info.left_out == 1);
    const uint64_t checksum = evq_checksum(bus);
    const golden save = save_of(bus);
    assert_int_equal(info.size, save.size);
    assert_true(evq_is_pending(bus, query));
    assert_done(bus, load(bus, &save));
    assert_false(evq_is_pending(bus, query));
    assert_saves_as(bus, &save);
    assert_int_equal(evq_checksum(bus), checksum);
    evq_destroy(bus);
}

static void an_unfinished_dispatch_goes_on_after_loading(void **state) {
    (void)state;
    const evq_phase scopes[] = {EVQ_ALL_PHASES, EVERY_PHASE_GAMEPLAY};
    for (int i = 0; i < 2; i++) {
        evq_bus *scene = make_scene();
        assert_int_equal(evq_dispatch_some(scene, scopes[i], 300, 2), EVQ_MORE);
        const evq_handle held = every_post_empty(scene, 0, evq_next_frame());
        evq_bus *bus = make_bus(&every_schema);
        assert_done(bus, transfer(scene, bus, NULL));
        assert_done(scene, evq_dispatch_some(scene, scopes[i], 300, 100));
        assert_done(bus, evq_dispatch_some(bus, scopes[i], 300, 100));
        assert_true(evq_is_pending(bus, held)); /* a new dispatch would have released it */
        assert_same_future(scene, bus, 300);
    }
}

static evq_flow autosave(const evq_event *event, void *user) {
    golden *save = user;
    *save = save_of(event->bus);
    assert_bus_refused(event->bus, load(event->bus, save), EVQ_ERROR_BUSY,
                       "evq_load cannot be called from a handler");
    assert_bus_refused(event->bus, load_as_stream(event->bus, save), EVQ_ERROR_BUSY, "evq_load_stream");
    assert_bus_refused(event->bus, evq_load_file(event->bus, "any"), EVQ_ERROR_BUSY, "evq_load_file");
    assert_saves_as(event->bus, save);
    assert_string_equal(every_as_hit(event)->weapon, "bow");
    return EVQ_PASS;
}

static void a_handler_may_save_but_not_load(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    golden save = {{0}, 0};
    const evq_handle trigger = every_post_hit(bus, 50, (every_hit_args){.weapon = "bow"}, evq_after(20));
    evq_on(bus, EVERY_EVENT_HIT, 50, autosave, &save);
    assert_done(bus, evq_dispatch(bus, 300));
    assert_done(bus, load(bus, &save));
    assert_int_equal(evq_now(bus, EVERY_PHASE_GAMEPLAY), 120);
    assert_false(evq_is_pending(bus, trigger));
    assert_int_equal(evq_time_left(bus, handle(HIT)), 30);
    evq_destroy(bus);
}

typedef struct checkpoint {
    int countdown; /* the delivery in which to save */
    golden save;
    evq_handle held;
    uint64_t heard; /* a hash of the deliveries since */
} checkpoint;

static evq_flow reach_checkpoint(const evq_event *event, void *user) {
    checkpoint *c = user;
    c->heard = random_bits(&(uint64_t){c->heard + (event->handle.id << 32) + (uint64_t)event->time});
    if (--c->countdown) return EVQ_PASS;
    c->held = every_post_empty(event->bus, 0, evq_with_phase(evq_next_frame(), event->phase));
    c->save = save_of(event->bus);
    c->heard = 0;
    return EVQ_PASS;
}

static void a_handlers_save_goes_on_from_any_delivery(void **state) {
    (void)state;
    for (int trial = 0; trial < 16; trial++) {
        const evq_phase scope = trial % 2 ? EVQ_ALL_PHASES : EVERY_PHASE_GAMEPLAY;
        checkpoint first = {.countdown = 1 + trial / 2}, second = {0};
        evq_bus *scene = make_scene(), *bus = make_bus(&every_schema);
        every_post_empty(scene, 1, evq_with_phase(evq_every(40), EVERY_PHASE_GAMEPLAY));
        evq_on_any(scene, EVQ_ALL, reach_checkpoint, &first);
        evq_on_any(bus, EVQ_ALL, reach_checkpoint, &second);
        assert_done(scene, evq_dispatch_phase(scene, scope, 300));
        assert_done(bus, load(bus, &first.save));
        assert_done(bus, evq_dispatch_some(bus, scope, 300, SIZE_MAX - 1));
        assert_true(evq_is_pending(bus, first.held));
        assert_true(first.heard == second.heard && evq_checksum(bus) == evq_checksum(scene));
        evq_destroy(scene);
        evq_destroy(bus);
    }
}

static void a_stream_is_read_to_the_end_of_the_save_and_no_further(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    const golden save = save_of(bus);
    char bytes[2 * sizeof save.bytes] = "";
    tape t = {bytes, sizeof bytes, 0, 3};
    evq_save_info info;
    assert_done(bus, evq_save_stream(bus, (evq_output){write_tape, &t}, &info));
    assert_true(info.size == save.size && t.position == 3 + save.size);
    assert_memory_equal(bytes + 3, save.bytes, save.size);
    for (t.step = 1; t.step < 10000; t.step *= 7) {
        t.position = 3;
        evq_cancel_all(bus);
        assert_done(bus, evq_load_stream(bus, (evq_input){read_tape, &t}, NULL, NULL));
        assert_int_equal(t.position, 3 + save.size);
        assert_saves_as(bus, &save);
    }
    evq_destroy(bus);
}

static void large_and_many_events_go_through_a_stream(void **state) {
    (void)state;
    static char text[20000];
    static char bytes[400000];
    memset(text, 'x', sizeof text - 1);
    evq_bus *bus = make_scene();
    for (int i = 0; i < 2000; i++) {
        const char *weapon = i % 500 == 7 ? text + i : "bow";
        every_post_hit(bus, 1, (every_hit_args){.weapon = weapon}, evq_after(i % 37));
    }
    const uint64_t checksum = evq_checksum(bus);
    tape t = {bytes, sizeof bytes, SIZE_MAX, 0};
    assert_done(bus, evq_save_stream(bus, (evq_output){write_tape, &t}, NULL));
    evq_cancel_all(bus);
    t.position = 0;
    assert_done(bus, evq_load_stream(bus, (evq_input){read_tape, &t}, NULL, NULL));
    assert_int_equal(evq_checksum(bus), checksum);

    t = (tape){bytes, 9000, 0, 0};
    assert_bus_refused(bus, evq_save_stream(bus, (evq_output){write_tape, &t}, NULL), EVQ_ERROR_IO,
                       "the stream failed");
    evq_destroy(bus);
}

static void only_a_large_event_needs_memory_to_go_to_a_stream(void **state) {
    (void)state;
    static char text[5000];
    static char bytes[20000];
    memset(text, 'x', sizeof text - 1);
    budget b = {SIZE_MAX, 0, 0};
    evq_bus *bus = post_scene(
        make_bus_with(&every_schema, (evq_config){.allocator = {budget_allocate, budget_release, &b}}));
    const evq_handle large = every_post_hit(bus, 1, (every_hit_args){.weapon = text}, evq_after(1));
    b.allowed = 0;
    assert_done(bus, evq_save(bus, bytes, sizeof bytes, NULL));
    tape t = {bytes, sizeof bytes, 0, 0};
    assert_bus_refused(bus, evq_save_stream(bus, (evq_output){write_tape, &t}, NULL), EVQ_ERROR_MEMORY,
                       "no memory to encode");
    assert_int_equal(t.position, 0);
    evq_cancel(bus, large);
    assert_done(bus, evq_save_stream(bus, (evq_output){write_tape, &t}, NULL));
    evq_destroy(bus);
}

static void a_save_that_fails_writes_nothing(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    golden save = save_of(bus);
    const golden before = save;
    evq_save_info info = {1, 1, 1};
    evq_pause(bus, handle(HIT));
    assert_bus_refused(bus, evq_save(bus, save.bytes, save.size - 1, &info), EVQ_ERROR_SPACE, "it needs");
    assert_true(!info.size && !info.events && !info.left_out);

    every_post_hit(bus, 0, (every_hit_args){.kind = 77}, evq_after(1000));
    const char *const cause = "`Hit.kind`: 77 is not a member of `Kind` (handle 15)";
    tape t = {save.bytes, sizeof save.bytes, 0, 0};
    assert_bus_refused(bus, evq_measure_save(bus, NULL), EVQ_ERROR_VALUE, cause);
    assert_bus_refused(bus, evq_save(bus, save.bytes, sizeof save.bytes, NULL), EVQ_ERROR_VALUE, cause);
    assert_bus_refused(bus, evq_save_stream(bus, (evq_output){write_tape, &t}, NULL), EVQ_ERROR_VALUE, cause);
    assert_memory_equal(save.bytes, before.bytes, sizeof save.bytes);
    evq_destroy(bus);
}

static bool meddle_while_writing(const void *data, size_t size, void *bus) {
    (void)data, (void)size;
    assert_int_equal(evq_dispatch(bus, 1000), EVQ_ERROR_BUSY);
    evq_cancel_all(bus);
    return true;
}

static size_t meddle_while_reading(void *buffer, size_t size, void *bus) {
    (void)buffer, (void)size;
    assert_int_equal(evq_dispatch(bus, 1000), EVQ_ERROR_BUSY);
    return SIZE_MAX;
}

static void mistaken_calls_are_refused(void **state) {
    (void)state;
    char byte = 0;
    assert_int_equal(evq_measure_save(NULL, NULL), EVQ_ERROR_ARGUMENT);
    assert_int_equal(evq_save(NULL, &byte, 1, NULL), EVQ_ERROR_ARGUMENT);
    assert_int_equal(evq_save_stream(NULL, (evq_output){0}, NULL), EVQ_ERROR_ARGUMENT);
    assert_int_equal(evq_load(NULL, &byte, 1, NULL, NULL), EVQ_ERROR_ARGUMENT);
    evq_bus *bus = make_scene();
    assert_bus_refused(bus, evq_save(bus, NULL, 0, NULL), EVQ_ERROR_ARGUMENT, "buffer is NULL");
    assert_bus_refused(bus, evq_save_stream(bus, (evq_output){0}, NULL), EVQ_ERROR_ARGUMENT,
                       "`write` is NULL");
    assert_bus_refused(bus, evq_load(bus, NULL, 1, NULL, NULL), EVQ_ERROR_ARGUMENT, "data is NULL");
    assert_bus_refused(bus, evq_load(bus, NULL, 0, NULL, NULL), EVQ_ERROR_TRUNCATED, "after 0 bytes");
    assert_bus_refused(bus, evq_load_stream(bus, (evq_input){0}, NULL, NULL), EVQ_ERROR_ARGUMENT,
                       "`read` is NULL");
    assert_int_equal(evq_load_stream(bus, (evq_input){meddle_while_reading, bus}, NULL, NULL),
                     EVQ_ERROR_TRUNCATED);
    for (int i = 0; i < 200; i++) every_post_empty(bus, 0, evq_asap());
    assert_bus_refused(bus, evq_save_stream(bus, (evq_output){meddle_while_writing, bus}, NULL),
                       EVQ_ERROR_BUSY, "changed the bus");
    evq_destroy(bus);
}

static void a_full_fixed_block_saves_and_an_emptied_one_loads(void **state) {
    (void)state;
    static char block[1 << 17];
    static char bytes[1 << 18];
    evq_bus *bus =
        post_scene(make_bus_with(&every_schema, (evq_config){.block = block, .block_size = sizeof block}));
    const golden scene = save_of(bus);
    assert_done(bus, load(bus, &scene));
    for (evq_time delay = 0; every_post_empty(bus, 0, evq_after(delay % 50)).id;) delay++;
    const uint64_t checksum = evq_checksum(bus);
    tape t = {bytes, sizeof bytes, SIZE_MAX, 0};
    assert_done(bus, evq_save_stream(bus, (evq_output){write_tape, &t}, NULL));
    assert_bus_refused(bus, load(bus, &scene), EVQ_ERROR_MEMORY, "no memory");
    assert_int_equal(evq_checksum(bus), checksum);

    evq_bus *larger = make_bus(&every_schema);
    assert_done(larger, evq_load(larger, bytes, t.position, NULL, NULL));
    assert_int_equal(evq_checksum(larger), checksum);
    evq_destroy(larger);

    evq_cancel_all(bus);
    assert_done(bus, load(bus, &scene));
    assert_saves_as(bus, &scene);
    evq_destroy(bus);
}

static void a_snapshot_keeps_nothing_of_events_that_have_gone(void **state) {
    (void)state;
    static const every_loot loot[40000];
    evq_bus *bus = make_scene();
    const size_t usual = evq_snapshot_size(bus);
    for (size_t count = 1; count <= 40000; count *= 14) {
        for (size_t i = 0; i < 1 + 4000 / count; i++)
            every_post_chest(bus, 99, (every_chest_args){.drops = {loot, count}}, evq_after(5));
        assert_true(evq_snapshot_size(bus) > usual && evq_snapshot_size(bus) > count * sizeof *loot);
        evq_cancel_target(bus, 99);
        /* It is smaller if it no longer pays to copy the queue's tables. */
        assert_in_range(evq_snapshot_size(bus), 1, usual);
    }
    evq_destroy(bus);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_golden_file_is_what_is_written_and_it_loads),
        cmocka_unit_test(clocks_handles_repeats_pauses_and_strings_come_back),
        cmocka_unit_test(loading_replaces_events_and_keeps_listeners),
        cmocka_unit_test(local_events_are_left_out_and_counted),
        cmocka_unit_test(an_unfinished_dispatch_goes_on_after_loading),
        cmocka_unit_test(a_handler_may_save_but_not_load),
        cmocka_unit_test(a_handlers_save_goes_on_from_any_delivery),
        cmocka_unit_test(a_stream_is_read_to_the_end_of_the_save_and_no_further),
        cmocka_unit_test(large_and_many_events_go_through_a_stream),
        cmocka_unit_test(only_a_large_event_needs_memory_to_go_to_a_stream),
        cmocka_unit_test(a_save_that_fails_writes_nothing),
        cmocka_unit_test(mistaken_calls_are_refused),
        cmocka_unit_test(a_full_fixed_block_saves_and_an_emptied_one_loads),
        cmocka_unit_test(a_snapshot_keeps_nothing_of_events_that_have_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
