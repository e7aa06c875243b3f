/* Logs of buses with modules, and of what only version 2 can hold. */
#include <evq/trace.h>

#include "annex.h"
#include "log_dlc_events.h"
#include "tape.h"

static uint8_t version_of(const tape *t) {
    return t->bytes[8];
}

static evq_bus *annex_bus(void) {
    evq_bus *bus = quiet_bus(&every_schema, NULL);
    tour_listen(bus);
    return bus;
}

static tape record_annex_tour(const annex modules[2], bool begins_with_module) {
    tape t = {0};
    evq_bus *bus = annex_bus();
    if (begins_with_module) annex_prepare(bus, modules[0].schema);
    record_to(&t, bus, NULL);
    annex_play(bus, modules[0].schema, modules[1].schema);
    evq_destroy(bus);
    return t;
}

static int make_modules(void **state) {
    static annex modules[2];
    modules[0] = make_annex("annex", false);
    modules[1] = make_annex("extra", false);
    *state = modules;
    return 0;
}

static int free_modules(void **state) {
    const annex *modules = *state;
    evq_builder_destroy(modules[0].builder);
    evq_builder_destroy(modules[1].builder);
    return 0;
}

static void the_golden_logs_of_version_2_still_replay(void **state) {
    const annex *modules = *state;
    for (int begins_with_module = 0; begins_with_module < 2; begins_with_module++) {
        evq_bus *bus = annex_bus();
        if (begins_with_module) annex_add(bus, modules[0].schema);
        const char *path = begins_with_module ? EVQ_TEST_DIR "/golden/annex-v2.evqlog"
                                              : EVQ_TEST_DIR "/golden/annex-v1-then-v2.evqlog";
        evq_replay_info info;
        assert_int_equal(evq_replay_file(bus, path), EVQ_OK);
        assert_int_equal(annex_replay(bus, modules, &info), EVQ_OK);
        assert_int_equal(info.deliveries, begins_with_module ? 15 : 12);
        assert_int_equal(info.skipped, 2 * begins_with_module);
        assert_int_equal(info.now, 200);
        evq_destroy(bus);
    }
}

static void a_log_is_in_version_1_while_that_can_hold_it(void **state) {
    tape plain = record_tour(NULL), late = record_annex_tour(*state, false),
         early = record_annex_tour(*state, true);
    assert_int_equal(version_of(&plain), 1);
    assert_int_equal(version_of(&late), 1);
    assert_int_equal(version_of(&early), 2);
    tape asking = {0};
    evq_type_info type = every_schema.types[EVERY_EVENT_PLAIN];
    type.is_query = true;
    evq_schema schema = every_schema;
    schema.types = &type;
    schema.type_count = 1;
    evq_bus *bus = evq_create(&schema, NULL);
    record_to(&asking, bus, NULL);
    evq_destroy(bus);
    assert_int_equal(version_of(&asking), 2);
    free(asking.bytes);
    free(plain.bytes);
    free(late.bytes);
    free(early.bytes);
}

/* In a recording, the second module takes the numbers that the first has left. */
static void modules_may_be_added_beforehand_in_any_order_and_stay(void **state) {
    const annex *modules = *state;
    tape t = record_annex_tour(modules, true);
    for (int first = 0; first < 2; first++) {
        evq_bus *bus = annex_bus();
        annex_add(bus, modules[first].schema);
        annex_add(bus, modules[!first].schema);
        assert_replays(&t, bus, NULL);
        assert_int_equal(evq_pending_count(bus), 0);
        evq_destroy(bus);
    }
    free(t.bytes);
}

static evq_flow slam_back(const evq_event *event, const every_hit_args *hit, void *user) {
    (void)user;
    if (!hit->fatal) dlc_post_slam(event->bus, 1, (dlc_slam_args){.base = {.fatal = true}}, evq_after(2));
    return EVQ_PASS;
}

static void another_schema_may_be_the_first(void **state) {
    (void)state;
    const evq_schema *const schemas[] = {&every_schema, &dlc_schema};
    for (int first = 0; first < 2; first++) {
        tape t = {0};
        evq_bus *buses[2];
        for (int i = 0; i < 2; i++) {
            buses[i] = evq_create(schemas[i ^ first], NULL);
            assert_int_equal(evq_add_schema(buses[i], &dlc_schema), EVQ_OK);
            every_on_hit(buses[i], EVQ_ALL, slam_back, NULL);
        }
        every_post_hit(buses[0], 1, (every_hit_args){0}, evq_after(1));
        record_to(&t, buses[0], NULL);
        dlc_post_slam(buses[0], 2, (dlc_slam_args){0}, evq_after(1));
        evq_dispatch(buses[0], 10);
        evq_destroy(buses[0]);
        evq_replay_info info;
        assert_replays(&t, buses[1], &info);
        assert_int_equal(info.deliveries, 4);
        evq_destroy(buses[1]);
        free(t.bytes);
    }
}

/* Flags raise the version of the saves in it, and not the log's own. */
static void a_log_of_version_1_can_hold_flags(void **state) {
    evq_schema schema = *((const annex *)*state)->schema;
    evq_type_info burn = schema.types[ANNEX_BURN];
    burn.base = NULL;
    schema.types = &burn;
    schema.type_count = 1;
    schema.import_count = 0;
    char save[2048];
    tape t = {0};
    evq_bus *bus = evq_create(&schema, NULL);
    record_to(&t, bus, NULL);
    evq_post(bus, 0, 1, &(burn_args){.harm = HARM_FIRE | HARM_ICE}, evq_after(1));
    assert_int_equal(evq_save(bus, save, sizeof save, NULL), EVQ_OK);
    assert_int_equal(evq_load(bus, save, sizeof save, NULL, NULL), EVQ_OK);
    evq_record_stop(bus);
    assert_int_equal(version_of(&t), 1);
    assert_replays(&t, bus, NULL);
    assert_int_equal(evq_pending_count(bus), 1);
    evq_destroy(bus);
    free(t.bytes);
}

static void a_missing_module_is_named(void **state) {
    const annex *modules = *state;
    tape late = record_annex_tour(modules, false), early = record_annex_tour(modules, true);
    evq_bus *bus = annex_bus();
    assert_int_equal(start_replay(&early, bus), EVQ_ERROR_INCOMPATIBLE);
    assert_failed(bus, EVQ_ERROR_INCOMPATIBLE, "the bus has no module `annex`");
    assert_int_equal(replay(&late, bus, NULL), EVQ_ERROR_INCOMPATIBLE);
    assert_failed(bus, EVQ_ERROR_INCOMPATIBLE, "the bus has no module `annex`");
    evq_destroy(bus);
    free(late.bytes);
    free(early.bytes);
}

static evq_flow post_tick(const evq_event *event, void *user) {
    evq_post(event->bus, evq_bus_type(event->bus, user, ANNEX_TICK), 0, &(uint32_t){1}, evq_after(9));
    return EVQ_PASS;
}

static void a_difference_tells_of_a_module_that_is_missed(void **state) {
    const evq_schema *schema = ((const annex *)*state)->schema;
    tape t = {0};
    evq_bus *bus = quiet_bus(&every_schema, NULL);
    evq_add_schema(bus, schema);
    const evq_listener listener = evq_on(bus, EVERY_EVENT_EMPTY, EVQ_ALL, post_tick, (void *)schema);
    record_to(&t, bus, NULL);
    every_send_empty(bus, 1);
    evq_dispatch(bus, 1);
    evq_dispatch(bus, 10);
    evq_record_stop(bus);

    start_replay(&t, bus);
    assert_int_equal(evq_replay_step(bus, NULL), EVQ_MORE);
    evq_remove_schema(bus, schema);
    assert_int_equal(finish_replay(bus, NULL), EVQ_ERROR_DIVERGED);
    assert_failed(bus, EVQ_ERROR_DIVERGED,
                  "without the module `annex`, the replay differs: the event with handle 1");
    evq_replay_stop(bus);
    evq_unlisten(bus, listener);
    replay(&t, bus, NULL);
    assert_failed(bus, EVQ_ERROR_DIVERGED,
                  "without the module `annex`, the replay differs: in the log comes a post");
    evq_destroy(bus);
    free(t.bytes);
}

static evq_flow burn_on(const evq_event *event, void *user) {
    const burn_args burn = {.harm = *(uint8_t *)user};
    evq_post(event->bus, evq_find_type(evq_get_schema(event->bus), "annex.Burn"), 0, &burn, evq_after(1));
    return EVQ_PASS;
}

static void flags_are_compared_and_shown_by_name(void **state) {
    const annex swapped = make_annex("annex", true);
    const evq_schema *schema = ((const annex *)*state)->schema;
    uint8_t harm = HARM_FIRE | HARM_ACID;
    tape t = {0};
    evq_bus *bus = quiet_bus(&every_schema, NULL);
    evq_add_schema(bus, schema);
    evq_on(bus, EVERY_EVENT_EMPTY, EVQ_ALL, burn_on, &harm);
    record_to(&t, bus, NULL);
    every_send_empty(bus, 0);
    evq_record_stop(bus);
    evq_remove_schema(bus, schema);
    evq_add_schema(bus, swapped.schema);
    assert_int_equal(replay(&t, bus, NULL), EVQ_ERROR_DIVERGED);
    assert_failed(bus, EVQ_ERROR_DIVERGED, "is [\"fire\",\"acid\"] in the log and [\"ice\",\"acid\"] now");
    harm = HARM_ICE | HARM_ACID;
    assert_replays(&t, bus, NULL);
    evq_destroy(bus);
    evq_builder_destroy(swapped.builder);
    free(t.bytes);
}

static void another_answer_or_another_run_is_a_difference(void **state) {
    const evq_schema *schema = ((const annex *)*state)->schema;
    tape t = {0};
    evq_bus *bus = quiet_bus(&every_schema, NULL);
    annex_add(bus, schema);
    const evq_type resist = evq_bus_type(bus, schema, ANNEX_RESIST);
    record_to(&t, bus, NULL);
    evq_run(bus, 5);
    evq_ask(bus, resist, 1, &(resist_args){.amount = 8});
    evq_record_stop(bus);
    evq_on(bus, resist, 1, halve, NULL);
    assert_int_equal(replay(&t, bus, NULL), EVQ_ERROR_DIVERGED);
    assert_failed(bus, EVQ_ERROR_DIVERGED,
                  "in the answer to annex.Resist for 1 at 5 (event 1), `annex.Resist.amount` is 4.0 in the "
                  "log and 2.0 now");
    start_replay(&t, bus);
    evq_step(bus);
    assert_failed(bus, EVQ_ERROR_DIVERGED, "in a run until 5, stepping is off in the log and on now");
    evq_destroy(bus);
    free(t.bytes);
}

/* A library that is loaded in another's place can have a file's name at the same address. */
static void a_removal_frees_the_addresses_of_file_names(void **state) {
    const evq_schema *schema = ((const annex *)*state)->schema;
    char file[] = "old.c", why[256];
    tape t = {0};
    evq_bus *bus = quiet_bus(&every_schema, NULL);
    evq_add_schema(bus, schema);
    record_to(&t, bus, NULL);
    (evq_post)(evq_called_from(bus, file, 7), EVERY_EVENT_EMPTY, 0, NULL, evq_after(1));
    evq_remove_schema(bus, schema);
    memcpy(file, "new.c", sizeof file);
    const evq_handle handle =
        (evq_post)(evq_called_from(bus, file, 7), EVERY_EVENT_EMPTY, 0, NULL, evq_after(1));
    evq_record_stop(bus);
    evq_trace_start(bus, NULL);
    assert_replays(&t, bus, NULL);
    evq_trace_format(bus, handle, why, sizeof why);
    assert_contains(why, "new.c:7");
    evq_destroy(bus);
    free(t.bytes);
}

static void each_module_is_written_once(void **state) {
    (void)state;
    enum { MODULES = 100, BYTES_EACH = 600 };
    annex modules[MODULES];
    tape t = {0};
    evq_bus *bus = evq_create(&every_schema, NULL);
    record_to(&t, bus, NULL);
    const size_t size = t.size;
    for (size_t i = 0; i < MODULES; i++) {
        modules[i] = make_annex((char[]){(char)('a' + i % 10), (char)('0' + i / 10), 0}, false);
        annex_add(bus, modules[i].schema);
        evq_post(bus, evq_bus_type(bus, modules[i].schema, ANNEX_TICK), 5, &(uint32_t){1}, evq_asap());
    }
    evq_dispatch(bus, 1);
    evq_record_stop(bus);
    assert_in_range(t.size - size, MODULES, MODULES * BYTES_EACH);
    assert_replays(&t, bus, NULL);
    evq_destroy(bus);
    for (size_t i = 0; i < MODULES; i++) evq_builder_destroy(modules[i].builder);
    free(t.bytes);
}

/* Hit, Critical and Plain have moved to one module, and the @local Query to another. */
static void a_log_from_before_a_split_into_modules_replays(void **state) {
    (void)state;
    const evq_type_info *all = every_schema.types;
    evq_type_info combat[] = {all[EVERY_EVENT_HIT], all[EVERY_EVENT_CRITICAL], all[EVERY_EVENT_PLAIN]};
    combat[1].base = &combat[0];
    evq_type_info rest[] = {all[EVERY_EVENT_EMPTY], all[EVERY_EVENT_INPUT], all[EVERY_EVENT_JUMP],
                            all[EVERY_EVENT_CHEST], all[EVERY_EVENT_SCRIPT]};
    rest[2].base = &rest[1];
    evq_schema parts[3] = {{.name = "every", .types = rest, .type_count = 5},
                           {.name = "combat", .types = combat, .type_count = 3},
                           {.name = "tools", .types = &all[EVERY_EVENT_QUERY], .type_count = 1}};
    for (size_t i = 0; i < 3; i++) {
        parts[i].abi_version = EVQ_ABI_VERSION;
        parts[i].phases = every_schema.phases;
        parts[i].phase_count = every_schema.phase_count;
    }
    evq_bus *bus = quiet_bus(&parts[0], NULL);
    assert_int_equal(evq_add_schema(bus, &parts[2]), EVQ_OK);
    assert_int_equal(evq_add_schema(bus, &parts[1]), EVQ_OK);
    tour_listen(bus);
    evq_replay_info info;
    assert_int_equal(evq_replay_file(bus, EVQ_TEST_DIR "/golden/tour-v1.evqlog"), EVQ_OK);
    if (finish_replay(bus, &info) != EVQ_OK) fail_msg("%s", evq_last_error(bus)->message);
    assert_int_equal(info.deliveries, 14);
    evq_destroy(bus);
}

static void every_cut_of_a_log_with_modules_is_told(void **state) {
    const annex *modules = *state;
    tape t = record_annex_tour(modules, false);
    evq_bus *bus = annex_bus();
    annex_add(bus, modules[0].schema);
    annex_add(bus, modules[1].schema);
    for (const size_t size = t.size; t.size -= 3, t.size < size;)
        assert_int_equal(replay(&t, bus, NULL), EVQ_ERROR_TRUNCATED);
    evq_destroy(bus);
    free(t.bytes);
}

/* Leaks and overruns show under the sanitizers. */
static void a_bus_may_run_out_of_memory_at_any_point(void **state) {
    const annex *modules = *state;
    tape whole = record_annex_tour(modules, false);
    int failures = 0;
    evq_status status = EVQ_ERROR_MEMORY;
    for (size_t cap = 16 << 10; status != EVQ_OK; cap += 128, failures++) {
        evq_bus *bus = evq_create(&every_schema, &(evq_config){.memory_cap = cap, .on_error = count_errors});
        tour_listen(bus);
        tape copy = {0};
        evq_replay_info info;
        status = start_replay(&whole, bus);
        if (status == EVQ_OK)
            status = evq_record_stream(bus, (evq_output){tape_write, &copy},
                                       &(evq_record_options){.block_size = 1});
        if (status == EVQ_OK) status = annex_replay(bus, modules, &info);
        if (status == EVQ_OK) status = evq_record_stop(bus);
        assert_true(cap < 256 << 10);
        evq_destroy(bus);
        free(copy.bytes);
    }
    assert_true(failures > 20);
    free(whole.bytes);
}

int run_module_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_golden_logs_of_version_2_still_replay),
        cmocka_unit_test(a_log_is_in_version_1_while_that_can_hold_it),
        cmocka_unit_test(modules_may_be_added_beforehand_in_any_order_and_stay),
        cmocka_unit_test(another_schema_may_be_the_first),
        cmocka_unit_test(a_log_of_version_1_can_hold_flags),
        cmocka_unit_test(a_missing_module_is_named),
        cmocka_unit_test(a_difference_tells_of_a_module_that_is_missed),
        cmocka_unit_test(flags_are_compared_and_shown_by_name),
        cmocka_unit_test(another_answer_or_another_run_is_a_difference),
        cmocka_unit_test(a_removal_frees_the_addresses_of_file_names),
        cmocka_unit_test(each_module_is_written_once),
        cmocka_unit_test(a_log_from_before_a_split_into_modules_replays),
        cmocka_unit_test(every_cut_of_a_log_with_modules_is_told),
        cmocka_unit_test(a_bus_may_run_out_of_memory_at_any_point),
    };
    return cmocka_run_group_tests_name("modules", tests, make_modules, free_modules);
}
