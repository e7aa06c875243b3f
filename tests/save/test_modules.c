/* Modules, flags and over-aligned arguments in saves, checksums and snapshots. */
#include <evq/snapshot.h>

#include "every_events.h"
#include "packet/mods.h"
#include "scene.h"
#include "seal.h"

#define GOLDEN_MODULES EVQ_TEST_DIR "/golden/modules-v1.save"
#define GOLDEN_FLAGS EVQ_TEST_DIR "/golden/flags-v2.save"

#define FORMERLY(...)                                                                                        \
    (const char *const[]) {                                                                                  \
        __VA_ARGS__, NULL                                                                                    \
    }

static void assert_pending_is(evq_bus *bus, uint64_t id, const char *name, uint32_t n) {
    const evq_event event = pending(bus, id).event;
    assert_string_equal(name_of(&event), name);
    assert_int_equal(*(const uint32_t *)event.args, n);
}

static evq_bus *post_ticks(evq_bus *bus) {
    post_named(bus, "zoo.Tick", 1);
    post_named(bus, "Tick", 2);
    post_named(bus, "art.Tick", 3);
    return bus;
}

static void assert_has_ticks(evq_bus *bus) {
    assert_pending_is(bus, 1, "zoo.Tick", 1);
    assert_pending_is(bus, 2, "Tick", 2);
    assert_pending_is(bus, 3, "art.Tick", 3);
}

static void nothing_depends_on_the_order_of_adding_or_on_local_modules(void **state) {
    (void)state;
    const evq_schema *game = mod_with("game", "Tick"), *art = mod_with("art", "Tick"),
                     *zoo = mod_with("zoo", "Tick");
    const evq_schema *gone = mod_with("gone", "Tick"), *script = local_mod("script", "Tick");
    evq_bus *one = post_ticks(BUS_WITH(game, art, zoo)), *other = BUS_WITH(game, script, zoo, gone, art);
    assert_done(other, evq_remove_schema(other, gone));
    const golden save = read_golden(GOLDEN_MODULES);
    assert_int_equal(save.bytes[VERSION_AT], 1);
    assert_saves_as(one, &save);
    assert_saves_as(post_ticks(other), &save);
    assert_true(evq_checksum(one) == evq_checksum(other));

    for (int has_more = 0; has_more < 2; has_more++) {
        evq_cancel_all(other);
        if (has_more) assert_done(other, evq_add_schema(other, gone));
        assert_done(other, load(other, &save));
        assert_has_ticks(other);
        assert_true(evq_checksum(one) == evq_checksum(other));
    }

    uint8_t snapshot[4096];
    assert_done(one, evq_snapshot(one, snapshot, sizeof snapshot));
    evq_cancel_all(other);
    assert_done(other, evq_restore(other, snapshot, sizeof snapshot));
    assert_has_ticks(other);
    evq_destroy(one);
    evq_destroy(other);
}

static void a_local_module_changes_no_save_of_one_schema(void **state) {
    (void)state;
    evq_bus *alone = make_scene();
    const evq_event_spec timer = {.name = "Timer", .is_local = true};
    evq_bus *bus = post_scene(BUS_WITH(&every_schema, make_mod("a_script", timer)));
    const golden save = read_golden(EVQ_TEST_DIR "/golden/scene-v1.save");
    assert_saves_as(bus, &save);
    assert_true(evq_checksum(bus) == evq_checksum(alone));
    assert_true(evq_get_schema(bus)->fingerprint == every_schema.fingerprint);
    evq_destroy(bus);
    evq_destroy(alone);
}

static void the_checksum_tells_apart_types_that_share_an_id(void **state) {
    (void)state;
    const evq_event_spec tick = {.name = "Tick"};
    evq_bus *bus = BUS_WITH(&realm_schema, make_mod("art", tick), make_mod("zoo", tick));
    const golden empty = save_of(bus);
    const char *const names[] = {"Tick", "art.Tick", "zoo.Tick"};
    uint64_t sums[3];
    for (size_t i = 0; i < 3; i++) {
        assert_done(bus, load(bus, &empty));
        post_named(bus, names[i], 1);
        sums[i] = evq_checksum(bus);
    }
    assert_true(sums[0] != sums[1] && sums[1] != sums[2] && sums[2] != sums[0]);
    evq_destroy(bus);
}

static void a_missing_module_is_named_or_its_events_are_dropped(void **state) {
    (void)state;
    evq_bus *bus = BUS_WITH(mod_with("game", "Tick"), mod_with("art", "Tick"), mod_with("other", "Tick"));
    const golden save = read_golden(GOLDEN_MODULES);
    assert_bus_refused(bus, load(bus, &save), EVQ_ERROR_INCOMPATIBLE,
                       "no module `zoo`, and the event `zoo.Tick` needs it");
    evq_save_info info;
    assert_done(bus,
                evq_load(bus, save.bytes, save.size, &(evq_load_options){.drop_unloadable = true}, &info));
    assert_true(info.events == 2 && info.left_out == 1);
    assert_pending_is(bus, 3, "art.Tick", 3);
    evq_destroy(bus);
}

static void another_module_may_come_first(void **state) {
    (void)state;
    evq_bus *bus = BUS_WITH(mod_with("zoo", "Tick"), mod_with("game", "Tick"), mod_with("art", "Tick"));
    const golden save = read_golden(GOLDEN_MODULES);
    assert_done(bus, load(bus, &save));
    assert_pending_is(bus, 1, "Tick", 1);
    assert_pending_is(bus, 2, "game.Tick", 2);
    evq_destroy(bus);
}

/* Loads `from`'s one event, and expects it under a name, or else a failure. */
static void check_move(evq_bus *from, evq_bus *to, const char *name, const char *fault) {
    if (name) {
        assert_done(to, transfer(from, to, NULL));
        assert_pending_is(to, 1, name, 7);
    } else {
        assert_bus_refused(to, transfer(from, to, NULL), EVQ_ERROR_INCOMPATIBLE, fault);
    }
    evq_destroy(to);
}

static void a_save_from_before_a_split_loads(void **state) {
    (void)state;
    evq_bus *old = BUS_WITH(mod_with("game", "Jump"));
    post_named(old, "Jump", 7);
    const evq_schema *game = mod_with("game", "Rest"), *art = mod_with("art", "Jump"),
                     *zoo = mod_with("zoo", "Jump");
    const evq_schema *marked =
        make_mod("zoo", (evq_event_spec){.name = "Leap", .former_names = FORMERLY("game.Jump")});
    const evq_schema *renamed =
        make_mod("zoo", (evq_event_spec){.name = "Leap", .former_names = FORMERLY("Jump")});
    check_move(old, BUS_WITH(game, art), "art.Jump", NULL);
    check_move(old, BUS_WITH(game, renamed), "zoo.Leap", NULL);
    check_move(old, BUS_WITH(game, local_mod("script", "Jump"), art), "art.Jump", NULL);
    check_move(old, BUS_WITH(mod_with("sequel", "Jump"), art), "Jump", NULL);
    check_move(old, BUS_WITH(game, zoo, art), NULL,
               "could now be `art.Jump` or `zoo.Jump`: put `@was(game.Jump)`");
    check_move(old, BUS_WITH(game, art, marked), "zoo.Leap", NULL);
    check_move(old, BUS_WITH(make_mod("game", (evq_event_spec){.name = "Jump", .is_query = true})), NULL,
               "`Jump` is now a query");

    /* A namesake that was there already is another event. */
    assert_done(old, evq_add_schema(old, art));
    check_move(old, BUS_WITH(game, art), NULL, "`Jump` is no longer in the schema");
    check_move(old, BUS_WITH(game, art, zoo), "zoo.Jump", NULL);
    evq_destroy(old);
}

static void the_first_releases_save_loads_whole_after_its_events_have_all_moved(void **state) {
    (void)state;
    evq_schema engine = every_schema;
    engine.name = "engine";
    evq_schema game = *mod_with("every", "Rest");
    game.phases = engine.phases;
    game.phase_count = engine.phase_count;
    evq_bus *split = BUS_WITH(&game, &engine), *whole = make_bus(&every_schema);
    const golden save = read_golden(EVQ_TEST_DIR "/golden/scene-v1.save");
    assert_done(split, load(split, &save));
    const evq_event hit = pending(split, HIT).event;
    assert_string_equal(name_of(&hit), "engine.Hit");
    evq_bus *renamed = make_bus(&engine);
    assert_done(renamed, transfer(split, renamed, NULL));
    assert_done(whole, transfer(renamed, whole, NULL));
    assert_saves_as(whole, &save);
    evq_destroy(split);
    evq_destroy(renamed);
    evq_destroy(whole);
}

static void very_many_modules_and_the_longest_names_are_saved(void **state) {
    (void)state;
    enum { COUNT = 100 };
    const evq_schema *mods[COUNT], *game = mod_with("game", "Tick");
    char name[201] = "", event[201] = "", full_name[402];
    memset(name, 'm', 197);
    memset(event, 'E', 200);
    for (unsigned i = 0; i < COUNT; i++) {
        snprintf(name + 197, 4, "%03u", i * 37 % COUNT);
        mods[i] = mod_with(name, event);
    }
    evq_bus *one = BUS_WITH(game), *other = BUS_WITH(game);
    for (size_t i = 0; i < COUNT; i++) {
        assert_done(one, evq_add_schema(one, mods[i]));
        assert_done(other, evq_add_schema(other, mods[COUNT - 1 - i]));
    }
    for (uint32_t i = 0; i < COUNT; i++) evq_post(one, evq_bus_type(one, mods[i], 0), 1, &i, evq_asap());
    for (int has_more = 0; has_more < 2; has_more++) {
        if (has_more) assert_done(other, evq_add_schema(other, mod_with("more", "Tick")));
        assert_done(other, transfer(one, other, NULL));
        for (uint32_t i = 0; i < COUNT; i++) {
            snprintf(full_name, sizeof full_name, "%s.%s", mods[i]->name, event);
            assert_pending_is(other, i + 1, full_name, i);
        }
    }
    evq_destroy(one);
    evq_destroy(other);
}

static void every_union_of_flags_is_saved_in_version_2(void **state) {
    (void)state;
    evq_bus *bus = BUS_WITH(&realm_schema, &saga_schema);
    for (realm_harm harm = 0; harm < 8; harm++)
        realm_post_damage(bus, 1, (realm_damage_args){2, harm}, evq_after(5));
    saga_post_burn(bus, 2, (saga_burn_args){{3, 5}, {(const realm_harm[]){0, 7}, 2}}, evq_next_frame());
    const realm_squad squad = {4, {(const uint32_t[]){5, 6}, 2}, {-1, 7}};
    realm_post_rally(bus, 3, (realm_rally_args){"onward", {&squad, 1}}, evq_every(9));
    padded_cell cells[2];
    fill_cells(cells, 0);
    realm_post_stack(bus, 4, (realm_stack_args){2, {cells, 2}}, evq_asap());
    const golden save = read_golden(GOLDEN_FLAGS);
    assert_int_equal(save.bytes[VERSION_AT], 2);
    assert_saves_as(bus, &save);

    evq_bus *other = BUS_WITH(&saga_schema);
    assert_done(other, load(other, &save));
    for (uint64_t harm = 0; harm < 8; harm++)
        assert_int_equal(((const realm_damage_args *)pending(other, harm + 1).event.args)->harm, harm);
    assert_int_equal(((const saga_burn_args *)pending(other, 9).event.args)->spreads.items[1], 7);
    realm_post_damage(bus, 1, (realm_damage_args){2, 9}, evq_asap());
    assert_bus_refused(bus, evq_measure_save(bus, NULL), EVQ_ERROR_VALUE,
                       "9 is not a union of members of `Harm`");
    evq_destroy(bus);
    evq_destroy(other);
}

static evq_bus *bus_with_enum(const evq_enum_member members[3], bool is_flags) {
    evq_builder *builder = begin_mod("game");
    const evq_enum_info info = {"Harm", members, 3, EVQ_KIND_U32, is_flags};
    const evq_field field = {
        .name = "harm", .kind = EVQ_KIND_ENUM, .enum_info = evq_builder_add_enum(builder, &info, &error)};
    return BUS_WITH(
        finish_mod(builder, (evq_event_spec){.name = "Hurt", .fields = &field, .field_count = 1}));
}

static void flags_migrate_by_name(void **state) {
    (void)state;
    const evq_enum_member before[] = {{"fire", NULL, 1}, {"ice", NULL, 2}, {"poison", NULL, 4}};
    const evq_enum_member after[] = {{"acid", NULL, 1}, {"frost", FORMERLY("ice"), 64}, {"fire", NULL, 8}};
    evq_bus *from = bus_with_enum(before, true), *to = bus_with_enum(after, true),
            *plain = bus_with_enum(before, false);
    for (uint32_t harm = 0; harm < 4; harm++) post_named(from, "Hurt", harm);
    assert_done(to, transfer(from, to, NULL));
    const uint32_t expected[] = {0, 8, 64, 72};
    for (size_t i = 0; i < 4; i++) assert_pending_is(to, i + 1, "Hurt", expected[i]);
    assert_bus_refused(plain, transfer(from, plain, NULL), EVQ_ERROR_INCOMPATIBLE,
                       "from @flags Harm to Harm");
    post_named(from, "Hurt", 5);
    assert_bus_refused(to, transfer(from, to, NULL), EVQ_ERROR_INCOMPATIBLE,
                       "`Hurt.harm` has `poison`, which is no longer");
    post_named(plain, "Hurt", 2);
    assert_done(to, transfer(plain, to, NULL));
    assert_pending_is(to, 1, "Hurt", 64);
    evq_destroy(from);
    evq_destroy(to);
    evq_destroy(plain);
}

static evq_bus *bus_with_cells(int filler) {
    evq_bus *bus = BUS_WITH(&realm_schema);
    padded_cell cells[2];
    fill_cells(cells, filler);
    realm_weigh_args weigh;
    memset(&weigh, filler, sizeof weigh);
    weigh.scale = 3;
    memcpy(&weigh.cell, cells, sizeof *cells);
    evq_post(bus, REALM_EVENT_WEIGH, 1, &weigh, evq_asap());
    realm_post_stack(bus, 1, (realm_stack_args){2, {cells, 2}}, evq_asap());
    return bus;
}

static void assert_has_cells(evq_bus *bus) {
    assert_cell(&((const realm_weigh_args *)pending(bus, 1).event.args)->cell, 1);
    assert_cell(&((const realm_stack_args *)pending(bus, 2).event.args)->cells.items[1], 2);
}

static void padding_is_never_stored_and_alignment_is_kept(void **state) {
    (void)state;
    evq_bus *clean = bus_with_cells(0), *dirty = bus_with_cells(0xa5),
            *other = BUS_WITH(&realm_schema, &saga_schema);
    const golden save = save_of(clean);
    assert_saves_as(dirty, &save);
    assert_true(evq_checksum(clean) == evq_checksum(dirty));
    assert_done(dirty, load(dirty, &save));
    assert_has_cells(dirty);
    assert_done(other, load(other, &save));
    assert_has_cells(other);
    uint8_t snapshot[4096];
    assert_done(clean, evq_snapshot(clean, snapshot + 1, sizeof snapshot - 1));
    assert_done(other, evq_restore(other, snapshot + 1, sizeof snapshot - 1));
    assert_has_cells(other);
    evq_destroy(clean);
    evq_destroy(dirty);
    evq_destroy(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_depends_on_the_order_of_adding_or_on_local_modules),
        cmocka_unit_test(a_local_module_changes_no_save_of_one_schema),
        cmocka_unit_test(the_checksum_tells_apart_types_that_share_an_id),
        cmocka_unit_test(a_missing_module_is_named_or_its_events_are_dropped),
        cmocka_unit_test(another_module_may_come_first),
        cmocka_unit_test(a_save_from_before_a_split_loads),
        cmocka_unit_test(the_first_releases_save_loads_whole_after_its_events_have_all_moved),
        cmocka_unit_test(very_many_modules_and_the_longest_names_are_saved),
        cmocka_unit_test(every_union_of_flags_is_saved_in_version_2),
        cmocka_unit_test(flags_migrate_by_name),
        cmocka_unit_test(padding_is_never_stored_and_alignment_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_mods);
}
