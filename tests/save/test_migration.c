/* Loading under another schema. test_evolution.py tries random changes too. */
#include <math.h>

#include "patched_events.h"
#include "scene.h"

static evq_bus *load_patched(void) {
    evq_bus *bus = make_bus(&patched_schema);
    assert_done(bus, evq_load_file(bus, EVQ_TEST_DIR "/golden/scene-v1.save"));
    assert_int_equal(evq_pending_count(bus), SCENE_EVENTS);
    return bus;
}

static void arguments_are_reordered_renamed_widened_added_and_dropped(void **state) {
    (void)state;
    evq_bus *bus = load_patched();
    const evq_event hit = pending(bus, HIT).event;
    const patched_damage_args *damage = patched_as_damage(&hit);
    assert_true(hit.priority == 10 && hit.phase == PATCHED_PHASE_GAMEPLAY && hit.time == 150);
    assert_true(damage->points == 12.5 && damage->attacker == 3 && damage->kind == PATCHED_ELEMENT_VENOM);
    assert_true(damage->position.x == 1 && damage->position.z == 3 && damage->position.w == 1);
    assert_string_equal(damage->weapon, "axe");
    const patched_critical_args *critical = pending(bus, CRITICAL).event.args;
    assert_true(critical->victim == 4 && critical->factor == 2.5F &&
                critical->base.kind == PATCHED_ELEMENT_FIRE);
    const patched_jump_args *jump = pending(bus, JUMP).event.args;
    assert_true(jump->class_ && jump->height == 1.25F);
    const patched_numbers_args *n = pending(bus, NUMBERS).event.args;
    assert_true(n->a == INT8_MIN && n->b == INT16_MIN && n->c == INT32_MIN && n->d == INT64_MIN);
    assert_true(n->e == UINT8_MAX && n->f == UINT16_MAX && n->g == UINT32_MAX && n->single == 0.5);
    assert_null(((const patched_empty_args *)pending(bus, EMPTY).event.args)->context);
    evq_destroy(bus);
}

static void arrays_grow_and_their_items_change(void **state) {
    (void)state;
    evq_bus *bus = load_patched();
    const patched_chest_args *chest = pending(bus, CHEST).event.args;
    assert_memory_equal(chest->code, ((uint16_t[]){1, 2, 3, 4, 9, 9}), sizeof chest->code);
    assert_true(chest->pair.count == 2 && chest->pair.items[1].item == 7 && chest->pair.items[1].count == 8);
    const patched_nested_args *nested = pending(bus, NESTED).event.args;
    const patched_loot *loot = &nested->bags.items[0].contents.items[1];
    assert_true(loot->item == 12 && loot->count == 3 && loot->element == PATCHED_ELEMENT_VENOM);
    assert_string_equal(nested->marks.items[1].note, "none");
    assert_true(nested->pair[0] == PATCHED_MOOD_SAD && nested->wide == PATCHED_WIDE_HIGH);
    const patched_script_args *script = pending(bus, SCRIPT).event.args;
    assert_string_equal(script->function, "open");
    assert_string_equal(script->args.items[4].as.string, "hi");

    const golden file = read_golden(EVQ_TEST_DIR "/golden/patched-v1.save");
    assert_saves_as(bus, &file);
    evq_destroy(bus);
}

/* ---- Phases ---- */

static evq_schema with_phases(const evq_phase_info *phases, uint32_t count) {
    static const evq_type_info tick = {.name = "Tick", .args = {.size = 1, .alignment = 1}};
    return (evq_schema){.abi_version = EVQ_ABI_VERSION,
                        .name = "phased",
                        .types = &tick,
                        .type_count = 1,
                        .phases = phases,
                        .phase_count = count};
}

static void a_new_phase_accepts_any_time_that_an_old_one_would(void **state) {
    (void)state;
    evq_bus *bus = load_patched();
    assert_int_equal(evq_now(bus, PATCHED_PHASE_MENUS), 250);
    assert_int_equal(evq_now(bus, PATCHED_PHASE_PHYSICS), 100);
    assert_int_equal(pending(bus, EMPTY).event.phase, PATCHED_PHASE_MENUS);
    assert_done(bus, evq_dispatch_phase(bus, PATCHED_PHASE_PHYSICS, 101));
    assert_done(bus, evq_dispatch(bus, 250));
    evq_destroy(bus);
}

static void phases_merge_and_go(void **state) {
    (void)state;
    const evq_schema before = with_phases((evq_phase_info[]){{"idle", NULL}, {"a", NULL}, {"b", NULL}}, 3);
    const evq_schema after =
        with_phases((evq_phase_info[]){{"new", NULL}, {"b", (const char *[]){"a", NULL}}}, 2);
    evq_bus *old = make_bus(&before);
    evq_bus *bus = make_bus(&after);
    evq_dispatch_phase(old, 1, 40);
    evq_dispatch_phase(old, 2, 70);
    const evq_handle early = evq_post(old, 0, 0, NULL, evq_with_phase(evq_asap(), 1));
    const evq_handle late = evq_post(old, 0, 0, NULL, evq_with_phase(evq_after(5), 2));
    assert_int_equal(evq_dispatch_some(old, 1, 50, 0), EVQ_MORE);
    assert_done(bus, transfer(old, bus, NULL));
    assert_true(evq_now(bus, 0) == 40 && evq_now(bus, 1) == 40);
    assert_true(pending(bus, early.id).event.time == 40 && pending(bus, late.id).event.time == 75);

    evq_post(old, 0, 0, NULL, evq_asap());
    assert_bus_refused(bus, transfer(old, bus, NULL), EVQ_ERROR_INCOMPATIBLE,
                       "the phase `idle` is no longer in the schema, and `Tick` is pending in it");
    evq_destroy(old);
    evq_destroy(bus);
}

static void a_schema_gains_its_first_phases(void **state) {
    (void)state;
    const evq_phase_info phases[] = {{"first", NULL}, {"main", NULL}};
    const evq_schema before = with_phases(phases + 1, 1);
    evq_bus *old = make_bus(&before);
    const evq_handle tick = evq_post(old, 0, 0, NULL, evq_asap());
    for (uint32_t count = 1; count <= 2; count++) {
        const evq_schema after = with_phases(phases, count);
        evq_bus *bus = make_bus(&after);
        assert_done(bus, transfer(old, bus, NULL));
        assert_int_equal(pending(bus, tick.id).event.phase, count - 1);
        evq_destroy(bus);
    }
    evq_destroy(old);
}

/* ---- What no longer fits ---- */

typedef struct drops {
    int count;
    evq_error first;
} drops;

static void note_drop(const evq_error *reason, void *user) {
    drops *d = user;
    if (!d->count++) d->first = *reason;
}

static void what_no_longer_fits_is_refused_by_name_or_dropped(void **state) {
    (void)state;
    evq_bus *newer = make_bus(&patched_schema);
    evq_bus *bus = make_scene();
    const golden before = save_of(bus);
    const evq_when soon = evq_with_phase(evq_after(1), PATCHED_PHASE_GAMEPLAY);
    patched_post_fresh(newer, 0, (patched_fresh_args){1}, soon);
    patched_post_plain(newer, 0, (patched_plain_args){{NULL, 0}}, soon);
    patched_post_nested(newer, 0, (patched_nested_args){0}, soon);
    const evq_handle kept = patched_post_jump(newer, 0, patched_make_jump(true), soon);
    const golden save = save_of(newer);
    assert_bus_refused(bus, load(bus, &save), EVQ_ERROR_INCOMPATIBLE,
                       "the event `Fresh` is no longer in the schema (handle 1)");
    evq_cancel(newer, handle(1));
    assert_bus_refused(bus, transfer(newer, bus, NULL), EVQ_ERROR_INCOMPATIBLE,
                       "`Plain.corners` has changed from Point[] to Vec3[2]");
    evq_cancel(newer, handle(2));
    assert_bus_refused(bus, transfer(newer, bus, NULL), EVQ_ERROR_INCOMPATIBLE,
                       "`Nested.pair` has changed from Mood[3] to Mood[2]");
    assert_saves_as(bus, &before);

    drops d = {0};
    evq_save_info info;
    assert_done(bus, evq_load(bus, save.bytes, save.size, &(evq_load_options){true, note_drop, &d}, &info));
    assert_true(info.events == 1 && info.left_out == 3 && d.count == 3);
    assert_contains(d.first.message, "`Fresh`");
    assert_true(evq_pending_count(bus) == 1 && evq_is_pending(bus, kept));
    evq_destroy(newer);
    evq_destroy(bus);
}

typedef union number {
    uint64_t u64;
    int64_t i64;
    double f64;
    float f32;
    int8_t i8;
    uint8_t u8;
} number;

/* Loads `value` from one kind into another. `refusal` is NULL if it should become `expected`. */
static void check_number(evq_kind from, number value, evq_kind to, number expected, const char *refusal) {
    const evq_field fields[] = {{.name = "n", .kind = (uint8_t)from}, {.name = "n", .kind = (uint8_t)to}};
    evq_type_info types[2];
    evq_schema schemas[2];
    evq_bus *buses[2];
    for (int i = 0; i < 2; i++) {
        types[i] =
            (evq_type_info){.name = "E", .args = {"E", &fields[i], 1, sizeof value, _Alignof(number), false}};
        schemas[i] = with_phases(every_schema.phases, 1);
        schemas[i].types = &types[i];
        buses[i] = make_bus(&schemas[i]);
    }
    evq_post(buses[0], 0, 0, &value, evq_asap());
    const evq_status status = transfer(buses[0], buses[1], NULL);
    if (refusal) {
        assert_bus_refused(buses[1], status, EVQ_ERROR_INCOMPATIBLE, refusal);
    } else {
        assert_done(buses[1], status);
        const size_t size = to == EVQ_KIND_I8 || to == EVQ_KIND_U8 ? 1 : to == EVQ_KIND_F32 ? 4 : 8;
        assert_memory_equal(pending(buses[1], 1).event.args, &expected, size);
    }
    for (int i = 0; i < 2; i++) evq_destroy(buses[i]);
}

#define FITS(from, value, to, expected)                                                                      \
    check_number(EVQ_KIND_##from, (number){value}, EVQ_KIND_##to, (number){expected}, NULL)
#define FAILS(from, value, to, refusal)                                                                      \
    check_number(EVQ_KIND_##from, (number){value}, EVQ_KIND_##to, (number){0}, refusal)

static void narrowing_takes_the_values_that_fit_exactly(void **state) {
    (void)state;
    FITS(I64, .i64 = -128, I8, .i8 = -128);
    FITS(I64, .i64 = 127, I8, .i8 = 127);
    FITS(I64, .i64 = 255, U8, .u8 = 255);
    FITS(U64, .u64 = INT64_MAX, I64, .i64 = INT64_MAX);
    FAILS(I64, .i64 = -129, I8, "`E.n` is -129, which i8 cannot hold");
    FAILS(I64, .i64 = 128, I8, "is 128");
    FAILS(U64, .u64 = 256, U8, "is 256");
    FAILS(I8, .i8 = -1, U64, "is -1");
    FAILS(U64, .u64 = UINT64_MAX, I64, "is 18446744073709551615");
    FITS(I64, .i64 = -16777215, F32, .f32 = -16777215.0F);
    FITS(I64, .i64 = INT64_MIN, F64, .f64 = -0x1p63);
    FAILS(I64, .i64 = 16777217, F32, "which f32 cannot hold");
    FAILS(U64, .u64 = (UINT64_C(1) << 53) + 1, F64, "which f64 cannot hold");
    FITS(F64, .f64 = -0.75, F32, .f32 = -0.75F);
    FITS(F64, .f64 = INFINITY, F32, .f32 = INFINITY);
    FAILS(F64, .f64 = 0.1, F32, "which f32 cannot hold");
    FAILS(F64, .f64 = 1e300, F32, "which f32 cannot hold");
    FAILS(F32, .f32 = 1, I64, "`E.n` has changed from f32 to i64");
    FAILS(U8, .u8 = 1, BOOL, "from u8 to bool");
}

/* ---- Memory and scale ---- */

static void each_allocation_may_fail(void **state) {
    (void)state;
    golden save = saved_scene();
    evq_status status = EVQ_ERROR_MEMORY;
    size_t failures = 0;
    for (; status != EVQ_OK; failures++) {
        budget b = {SIZE_MAX, 0, 0};
        evq_bus *bus =
            make_bus_with(&patched_schema, (evq_config){.allocator = {budget_allocate, budget_release, &b}});
        patched_post_fresh(bus, 0, (patched_fresh_args){1}, evq_after(5));
        const uint64_t before = evq_checksum(bus);
        b.allowed = b.calls + failures;
        status = load_as_stream(bus, &save);
        if (status != EVQ_OK) {
            assert_bus_refused(bus, status, EVQ_ERROR_MEMORY, "no memory");
            assert_int_equal(evq_checksum(bus), before);
        }
        evq_destroy(bus);
        assert_int_equal(b.bytes, 0);
    }
    assert_true(failures > 8);
}

static void migration_works_in_a_fixed_block(void **state) {
    (void)state;
    static char block[1 << 17];
    golden save = saved_scene();
    evq_bus *bus = make_bus_with(&patched_schema, (evq_config){.block = block, .block_size = sizeof block});
    for (int i = 0; i < 100; i++) assert_done(bus, load_as_stream(bus, &save));
    assert_int_equal(evq_pending_count(bus), SCENE_EVENTS);
    evq_destroy(bus);
}

static void ten_thousand_types_each_with_an_enum_are_reversed(void **state) {
    (void)state;
    enum { COUNT = 10000 };
    static char names[COUNT][8];
    static evq_enum_info enums[COUNT];
    static evq_field fields[COUNT];
    static evq_type_info types[2][COUNT];
    static const evq_enum_member only = {.name = "only"};
    for (unsigned i = 0; i < COUNT; i++) {
        snprintf(names[i], sizeof names[i], "E%u", i);
        enums[i] = (evq_enum_info){names[i], &only, 1, .kind = EVQ_KIND_U8};
        fields[i] = (evq_field){.name = "e", .enum_info = &enums[i], .kind = EVQ_KIND_ENUM};
        types[0][i] =
            (evq_type_info){.name = names[i], .args = {names[i], &fields[i], 1, 1, 1, false}, .id = i + 1};
        types[1][COUNT - 1 - i] = types[0][i];
    }
    evq_schema schemas[2];
    evq_bus *buses[2];
    for (int i = 0; i < 2; i++) {
        schemas[i] = with_phases(every_schema.phases, 1);
        schemas[i].types = types[i];
        schemas[i].type_count = COUNT;
        buses[i] = make_bus(&schemas[i]);
    }
    for (evq_type type = 0; type < COUNT; type++) evq_post(buses[0], type, 0, "", evq_after(type));
    assert_done(buses[1], transfer(buses[0], buses[1], NULL));
    assert_int_equal(pending(buses[1], 1).event.type, COUNT - 1);
    assert_int_equal(evq_checksum(buses[1]), evq_checksum(buses[0]));
    for (int i = 0; i < 2; i++) evq_destroy(buses[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_are_reordered_renamed_widened_added_and_dropped),
        cmocka_unit_test(arrays_grow_and_their_items_change),
        cmocka_unit_test(a_new_phase_accepts_any_time_that_an_old_one_would),
        cmocka_unit_test(phases_merge_and_go),
        cmocka_unit_test(a_schema_gains_its_first_phases),
        cmocka_unit_test(what_no_longer_fits_is_refused_by_name_or_dropped),
        cmocka_unit_test(narrowing_takes_the_values_that_fit_exactly),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(migration_works_in_a_fixed_block),
        cmocka_unit_test(ten_thousand_types_each_with_an_enum_are_reversed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
