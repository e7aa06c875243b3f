/* Adding and removing schemas. */
#include <evq/builder.h>
#include <evq/glue.h>
#include <evq/save.h>
#include <evq/snapshot.h>
#include <evq/worker.h>

#include "core_dlc_events.h"
#include "fixture.h"
#include "tables.h"

#define assert_refused(call, part)                                                                           \
    do {                                                                                                     \
        assert_int_equal(call, EVQ_ERROR_SCHEMA);                                                            \
        assert_failed(bus, EVQ_ERROR_SCHEMA, part);                                                          \
    } while (0)

static evq_type named(const char *name) {
    return evq_find_type(evq_get_schema(bus), name);
}

static evq_handle post_named(const char *name, uint32_t n, evq_when when) {
    return evq_post(bus, named(name), 1, &n, when);
}

static void add(const tables *module) {
    assert_ok(evq_add_schema(bus, &module->schema));
}

static void added_types_get_new_numbers_and_full_names(void **state) {
    (void)state;
    assert_int_equal(evq_bus_type(bus, &dlc_schema, DLC_EVENT_BURN), EVQ_NO_TYPE);
    assert_ok(evq_add_schema(bus, &dlc_schema));
    assert_ok(evq_add_schema(bus, &dlc_schema));
    assert_int_equal(evq_get_schema(bus)->type_count, GAME_NUM_EVENTS + DLC_NUM_EVENTS);
    assert_int_equal(evq_bus_type(bus, &dlc_schema, DLC_EVENT_BURN), GAME_NUM_EVENTS);
    assert_int_equal(named("dlc.Burn"), GAME_NUM_EVENTS);
    assert_int_equal(named("Burn"), EVQ_NO_TYPE);
    assert_int_equal(named("Damage"), GAME_EVENT_DAMAGE);
    assert_int_equal(named("game.Damage"), GAME_EVENT_DAMAGE);
    assert_true(evq_type_is(evq_get_schema(bus), named("dlc.Burn"), GAME_EVENT_DAMAGE));

    evq_on(bus, GAME_EVENT_DAMAGE, EVQ_ALL, note_event, NULL);
    dlc_post_burn(bus, 1, dlc_make_burn(7), evq_after(2));
    const evq_handle toast = dlc_post_toast(bus, 1, dlc_make_toast("hi"), evq_after(2));
    assert_ok(evq_dispatch_phase(bus, GAME_PHASE_GAMEPLAY, 2));
    assert_heard("dlc.Burn7@2");
    assert_true(evq_is_pending(bus, toast));
    assert_int_equal(evq_cancel_type(bus, named("dlc.Toast")), 1);
}

static void a_moved_type_is_found_by_its_former_name_whoever_else_claims_it(void **state) {
    (void)state;
    tables *rival = make_tables("rival", 1);
    rival->types[0].former_names = (const char *const[]){"game.Notice", "old.Thing", NULL};
    for (int is_rival_first = 0; is_rival_first < 2; is_rival_first++) {
        remake_bus((evq_config){0});
        assert_ok(evq_add_schema(bus, is_rival_first ? &rival->schema : &dlc_schema));
        assert_ok(evq_add_schema(bus, is_rival_first ? &dlc_schema : &rival->schema));
        assert_string_equal(evq_type_name(evq_get_schema(bus), named("game.Notice")), "dlc.Toast");
        assert_ok(evq_remove_schema(bus, &dlc_schema));
        assert_string_equal(evq_type_name(evq_get_schema(bus), named("game.Notice")), "rival.E00");
        assert_int_equal(named("old.Thing"), named("rival.E00"));
        assert_int_equal(named("old.Other"), EVQ_NO_TYPE);
        assert_ok(evq_remove_schema(bus, &rival->schema));
    }
    unload(rival);
}

static void a_first_schema_brings_its_imports(void **state) {
    (void)state;
    evq_destroy(bus);
    bus = evq_create(&dlc_schema, &(evq_config){.on_error = count_errors});
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    dlc_send_burn(bus, 1, dlc_make_burn(1));
    game_send_move(bus, 1, game_make_move(2));
    assert_heard("Burn1@0 game.Move2@0");
    assert_refused(evq_remove_schema(bus, &game_schema), "`dlc` needs it");
}

static void a_plugins_copy_never_replaces_what_the_first_schema_brought(void **state) {
    (void)state;
    tables *first = make_tables("first", 1), *engine = make_tables("engine", 1),
           *base = make_tables("base", 1);
    tables *copy = make_tables("base", 1);
    add_import(first, engine);
    add_import(engine, base);
    evq_destroy(bus);
    bus = evq_create(&first->schema, &(evq_config){.on_error = count_errors});
    add(copy);
    unload(copy);
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    post_named("base.E00", 1, evq_asap());
    assert_ok(evq_dispatch(bus, 0));
    assert_heard("base.E001@0");
    remake_bus((evq_config){0});
    unload(first), unload(engine), unload(base);
}

static void what_cannot_be_added_is_refused_and_changes_nothing(void **state) {
    (void)state;
    tables *engine = make_tables("engine", 2), *mod = make_tables("mod", 2),
           *stranger = make_tables("stranger", 1);
    add_import(mod, engine);
    assert_refused(evq_add_schema(bus, NULL), "the schema is NULL");
    mod->schema.abi_version++;
    assert_refused(evq_add_schema(bus, &mod->schema), "run evqc again");
    mod->schema.abi_version--;
    engine->phase.name = "audio";
    assert_refused(evq_add_schema(bus, &mod->schema),
                   "cannot add schema `mod`: `engine` has a phase `audio`, and the bus's first schema, "
                   "`game`, does not");
    engine->phase.name = "ui";
    mod->imports[0] = NULL;
    assert_refused(evq_add_schema(bus, &mod->schema), "cannot add schema `mod`: the schema is NULL");
    mod->imports[0] = &engine->schema;
    set_base(mod, stranger);
    assert_refused(evq_add_schema(bus, &mod->schema),
                   "mod.E00 derives from stranger.E00, and on this bus there is no such event");
    set_base(mod, engine);
    mod->base.key++;
    assert_refused(evq_add_schema(bus, &mod->schema), "and on this bus that has another layout");
    mod->base.key--;
    add_import(engine, mod);
    set_base(engine, mod);
    assert_refused(evq_add_schema(bus, &mod->schema), "has too many ancestors");
    assert_ptr_equal(evq_get_schema(bus), &game_schema);
    assert_int_equal(errors, 7);

    engine->types[0].base = NULL;
    add(mod);
    assert_int_equal(named("mod.E00"), GAME_NUM_EVENTS);
    assert_refused(evq_add_schema(bus, evq_get_schema(bus)), "give each of its `modules` in turn");
    assert_ok(evq_remove_schema(bus, &mod->schema)); /* though each imports the other */
    assert_ptr_equal(evq_get_schema(bus), &game_schema);
    unload(engine), unload(mod), unload(stranger);
}

static void a_lineage_across_modules_has_the_usual_limit(void **state) {
    (void)state;
    enum { LONGEST = 16 };
    tables *chain[LONGEST + 1];
    for (int i = 0; i <= LONGEST; i++) {
        chain[i] = make_tables((const char[]){(char)('a' + i), 0}, 1);
        if (i) set_base(chain[i], chain[i - 1]);
        if (i == LONGEST) break;
        add(chain[i]);
        const evq_type type = evq_bus_type(bus, &chain[i]->schema, 0);
        evq_on(bus, type, EVQ_ALL, note_user, chain[i]->name);
        evq_on(bus, type, 1, note_user, chain[i]->name);
    }
    assert_refused(evq_add_schema(bus, &chain[LONGEST]->schema), "q.E00 has too many ancestors");
    evq_send(bus, named("p.E00"), EVQ_ALL, &(uint32_t){0});
    assert_heard("a a b b c c d d e e f f g g h h i i j j k k l l m m n n o o p p");
    assert_refused(evq_remove_schema(bus, &chain[3]->schema), "`e` needs it");
    remake_bus((evq_config){0});
    for (int i = 0; i <= LONGEST; i++) unload(chain[i]);
}

static void another_version_works_for_the_types_that_match(void **state) {
    (void)state;
    tables *mod = make_tables("mod", 2), *older = make_tables("mod", 1), *newer = make_tables("mod", 3);
    add(mod);
    add(older);
    assert_refused(evq_add_schema(bus, &newer->schema),
                   "another schema of that name, without this one's E02");
    newer->types[1].key++;
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    evq_event event = {.schema = &newer->schema, .args = &(uint32_t){5}};
    assert_int_equal(evq_forward(bus, &event, 1), EVQ_PASS);
    event.type = 1;
    assert_int_equal(evq_forward(bus, &event, 1), EVQ_FAILED);
    assert_failed(
        bus, EVQ_ERROR_SCHEMA,
        "mod.E01 is from another version of its schema: on this bus, it has another name or layout");
    event.type = 2;
    assert_int_equal(evq_repost(bus, &event, 1, evq_asap()).id, 0);
    assert_failed(bus, EVQ_ERROR_SCHEMA, "on this bus, there is no such event");
    assert_heard("mod.E005@0");
    assert_refused(evq_remove_schema(bus, &older->schema), "the bus has another copy of it");
    assert_ok(evq_remove_schema(bus, &mod->schema));
    unload(mod), unload(older), unload(newer);
}

static evq_flow change_modules(const evq_event *event, void *user) {
    (void)user;
    note("%d", evq_add_schema(event->bus, &other_schema) == EVQ_ERROR_BUSY);
    note("%d", evq_remove_schema(event->bus, &dlc_schema) == EVQ_ERROR_BUSY);
    return EVQ_PASS;
}

static void what_cannot_be_removed_is_refused(void **state) {
    (void)state;
    assert_refused(evq_remove_schema(bus, &dlc_schema), "cannot remove schema `dlc`: it is not on the bus");
    assert_refused(evq_remove_schema(bus, &game_schema), "it is the bus's first");
    assert_int_equal(evq_remove_schema(bus, NULL), EVQ_ERROR_ARGUMENT);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "the schema is NULL");
    assert_ok(evq_add_schema(bus, &dlc_schema));
    evq_on_any(bus, EVQ_ALL, change_modules, NULL);
    game_send_blink(bus, 1);
    assert_heard("1 1");
    assert_failed(bus, EVQ_ERROR_BUSY, "evq_remove_schema cannot be called from a handler");
}

static void note_release(void *user) {
    note("-%s", (const char *)user);
}

static void removal_takes_events_and_listeners_and_frees_the_numbers(void **state) {
    (void)state;
    assert_ok(evq_add_schema(bus, &dlc_schema));
    assert_ok(evq_add_schema(bus, &other_schema));
    const evq_type burn = named("dlc.Burn");
    const evq_listener general = evq_on(bus, burn, EVQ_ALL, note_user, "burn");
    evq_set_listener_release(bus, evq_on(bus, burn, 1, note_user, "targeted"), note_release);
    evq_on_any(bus, 1, note_event, NULL);
    dlc_post_burn(bus, 1, dlc_make_burn(1), evq_asap());
    dlc_post_burn(bus, EVQ_ALL, dlc_make_burn(2), evq_every(1));
    dlc_post_toast(bus, 1, dlc_make_toast("soon"), evq_next_frame());
    evq_pause(bus, dlc_post_burn(bus, 1, dlc_make_burn(3), evq_after(1)));
    other_post_ping(bus, 1, other_make_ping(4), evq_after(1));

    assert_ok(evq_remove_schema(bus, &dlc_schema));
    assert_heard("-targeted");
    assert_false(evq_is_listening(bus, general));
    assert_int_equal(evq_pending_count(bus), 1);
    assert_int_equal(named("dlc.Burn"), EVQ_NO_TYPE);
    assert_int_equal(dlc_post_burn(bus, 1, dlc_make_burn(5), evq_asap()).id, 0);
    assert_failed(bus, EVQ_ERROR_SCHEMA, "Burn belongs to schema `dlc`");
    assert_int_equal(evq_on(bus, burn, 1, note_event, NULL).id, 0);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "has no type");

    tables *successor = make_tables("next", 2);
    add(successor);
    assert_int_equal(named("next.E00"), burn);
    evq_on(bus, burn, EVQ_ALL, note_user, "next");
    assert_false(evq_unlisten(bus, general));
    post_named("next.E00", 6, evq_asap());
    assert_ok(evq_dispatch(bus, 1));
    assert_heard("next.E006@0 next other.Ping4@1");
    assert_ok(evq_remove_schema(bus, &successor->schema));
    unload(successor);
}

static void reloading_again_and_again_takes_no_more_memory(void **state) {
    (void)state;
    size_t bytes = 0;
    for (uint32_t round = 0; round < 400; round++) {
        tables *mod = make_tables("mod", 1 + round % MOST_TABLE_TYPES);
        add(mod);
        assert_ok(evq_add_schema(bus, round % 2 ? &dlc_schema : &other_schema));
        evq_on(bus, named("mod.E00"), round, note_event, NULL);
        post_named("mod.E00", round, evq_every(1));
        assert_ok(evq_remove_schema(bus, &mod->schema));
        if (round) assert_ok(evq_remove_schema(bus, round % 2 ? &other_schema : &dlc_schema));
        unload(mod);
        if (round == 150) bytes = evq_get_stats(bus).peak_bytes;
    }
    assert_int_equal(evq_get_stats(bus).peak_bytes, bytes);
}

/* Each plug-in links its own copy of the library's tables, and of what that imports. */
static void an_import_outlives_the_plugin_that_brought_it(void **state) {
    (void)state;
    tables *plugins[2], *libraries[2], *bases[2];
    for (int i = 0; i < 2; i++) {
        plugins[i] = make_tables(i ? "second" : "first", 1);
        libraries[i] = make_tables("library", 2);
        bases[i] = make_tables("base", 1);
        add_import(libraries[i], bases[i]);
        set_base(libraries[i], bases[i]);
        add_import(plugins[i], libraries[i]);
        add(plugins[i]);
    }
    evq_on(bus, named("base.E00"), EVQ_ALL, note_event, NULL);
    post_named("library.E00", 1, evq_after(1));
    assert_ok(evq_remove_schema(bus, &plugins[0]->schema));
    unload(plugins[0]), unload(libraries[0]), unload(bases[0]);
    assert_int_not_equal(evq_checksum(bus), 0);
    assert_ok(evq_dispatch(bus, 1));
    assert_heard("library.E001@1");

    add(bases[1]); /* so that it stays */
    assert_ok(evq_remove_schema(bus, &plugins[1]->schema));
    unload(plugins[1]), unload(libraries[1]);
    assert_int_equal(named("library.E00"), EVQ_NO_TYPE);
    assert_int_equal(evq_get_stats(bus).listeners, 1);
    assert_ok(evq_remove_schema(bus, &bases[1]->schema));
    unload(bases[1]);
}

static void an_import_with_no_other_copy_keeps_its_importer(void **state) {
    (void)state;
    tables *first = make_tables("first", 1), *library = make_tables("library", 2);
    tables *second = make_tables("second", 1), *older = make_tables("library", 1);
    add_import(first, library);
    add_import(second, older);
    add(first);
    add(second);
    assert_refused(evq_remove_schema(bus, &first->schema), "it brought `library`, which `second` needs");
    assert_ok(evq_remove_schema(bus, &second->schema));
    assert_int_not_equal(named("library.E01"), EVQ_NO_TYPE);
    assert_ok(evq_remove_schema(bus, &first->schema));
    assert_ptr_equal(evq_get_schema(bus), &game_schema);
    unload(first), unload(library), unload(second), unload(older);
}

static void a_built_schema_holds_on_to_no_plugins_tables(void **state) {
    (void)state;
    tables *plugins[2], *libraries[2];
    for (int i = 0; i < 2; i++) {
        plugins[i] = make_tables(i ? "second" : "first", 1);
        libraries[i] = make_tables("library", 1);
        add_import(plugins[i], libraries[i]);
    }
    add(plugins[0]);
    evq_builder *builder = evq_builder_create("mod", evq_get_schema(bus), NULL, NULL);
    assert_ok(
        evq_builder_add_event(builder, &(evq_event_spec){.name = "Curse", .base = "library.E00"}, NULL));
    const evq_schema *built = evq_builder_finish(builder, NULL);
    assert_ok(evq_add_schema(bus, built));
    assert_refused(evq_remove_schema(bus, &plugins[0]->schema), "it brought `library`, which `mod` needs");

    add(plugins[1]);
    assert_ok(evq_remove_schema(bus, &plugins[0]->schema));
    unload(plugins[0]), unload(libraries[0]);
    assert_true(post_named("mod.Curse", 1, evq_asap()).id);
    assert_refused(evq_remove_schema(bus, &plugins[1]->schema), "which `mod` needs");
    assert_ok(evq_remove_schema(bus, built));
    assert_ok(evq_remove_schema(bus, &plugins[1]->schema));
    unload(plugins[1]), unload(libraries[1]);
    evq_builder_destroy(builder);
}

/* The calls are those of generated code from before the type was made abstract. */
static void assert_posts_refused(evq_bus *port, uint64_t key) {
    const evq_when whens[] = {evq_asap(), evq_after(5), evq_next_frame(), evq_at(5), evq_every(5)};
    for (size_t i = 0; i < sizeof whens / sizeof *whens; i++) {
        assert_null(evq_glue_reserve(port, key, "mod.E00", 1, 0, whens[i]).args);
        assert_failed(port, EVQ_ERROR_ARGUMENT, "cannot post mod.E00: it is abstract");
    }
}

static void an_older_build_cannot_post_or_send_what_is_now_abstract(void **state) {
    (void)state;
    tables *mod = make_tables("mod", 2);
    mod->types[0].is_abstract = true;
    add(mod);
    evq_cancel(bus, post_named("mod.E01", 1, evq_asap())); /* leaves a spare record */
    assert_posts_refused(bus, mod->types[0].key);
#ifndef EVQ_NO_THREADS
    evq_bus *worker = evq_worker_create(bus, 1024);
    assert_int_equal(evq_bus_type(worker, &mod->schema, 1), named("mod.E01"));
    assert_posts_refused(worker, mod->types[0].key);
    evq_worker_destroy(worker);
#endif
    assert_int_equal(evq_glue_send(bus, mod->types[0].key, "mod.E00", 1, &(uint32_t){1}), EVQ_FAILED);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "cannot send mod.E00: it is abstract");
    assert_ok(evq_remove_schema(bus, &mod->schema));
    unload(mod);
}

static void an_open_dispatch_and_a_polled_event_outlast_a_change(void **state) {
    (void)state;
    assert_ok(evq_add_schema(bus, &dlc_schema));
    game_post_say(bus, 1, game_make_say("polled"), evq_asap());
    dlc_post_toast(bus, 1, dlc_make_toast("gone"), evq_asap());
    post_move(1, evq_after(1));
    const evq_event *event = evq_poll(bus, EVQ_ALL_PHASES, 1);
    post_move(2, evq_next_frame());
    assert_ok(evq_remove_schema(bus, &dlc_schema));
    assert_ok(evq_add_schema(bus, &other_schema));
    evq_cancel(bus, game_post_say(bus, 1, game_make_say("reused"), evq_asap()));
    assert_string_equal(game_as_say(event)->text, "polled");
    while ((event = evq_poll(bus, EVQ_ALL_PHASES, 1))) note_event(event, NULL);
    assert_heard("Move1@1");
}

static void a_snapshot_needs_only_the_modules_of_its_events(void **state) {
    (void)state;
    static char image[4096];
    evq_on_any(bus, EVQ_ALL, note_event, NULL);
    assert_ok(evq_add_schema(bus, &other_schema));
    assert_ok(evq_add_schema(bus, &dlc_schema));
    const evq_type before = named("dlc.Burn");
    dlc_post_burn(bus, 1, dlc_make_burn(1), evq_after(1));
    assert_ok(evq_snapshot(bus, image, sizeof image));
    assert_ok(evq_remove_schema(bus, &other_schema));
    assert_ok(evq_remove_schema(bus, &dlc_schema));
    post_move(2, evq_after(1));
    assert_refused(evq_restore(bus, image, sizeof image), "events of a schema `dlc` that this bus lacks");
    assert_int_equal(evq_pending_count(bus), 1);
    assert_ok(evq_add_schema(bus, &dlc_schema));
    assert_int_not_equal(named("dlc.Burn"), before);
    assert_ok(evq_restore(bus, image, sizeof image));
    assert_ok(evq_dispatch(bus, 1));
    assert_heard("dlc.Burn1@1");
}

static void the_order_of_adding_changes_only_the_numbers(void **state) {
    (void)state;
    static char saves[6][4096];
    uint64_t checksums[6], fingerprints[6];
    tables *mod = make_tables("mod", 3);
    const evq_schema *schemas[] = {&dlc_schema, &other_schema, &mod->schema};
    for (size_t order = 0; order < 6; order++) {
        remake_bus((evq_config){0});
        for (size_t i = 0; i < 3; i++)
            assert_ok(evq_add_schema(bus, schemas[(order + i * (1 + order / 3)) % 3]));
        evq_on_any(bus, EVQ_ALL, note_event, NULL);
        post_named("mod.E02", 1, evq_after(1));
        post_named("other.Ping", 2, evq_after(1));
        assert_int_equal(post_named("dlc.Burn", 3, evq_with_priority(evq_after(1), 1)).id, 3);
        assert_ok(evq_save(bus, saves[order], sizeof *saves, NULL));
        assert_memory_equal(saves[order], saves[0], sizeof *saves);
        checksums[order] = evq_checksum(bus);
        fingerprints[order] = evq_get_schema(bus)->fingerprint;
        assert_true(checksums[order] == checksums[0] && fingerprints[order] == fingerprints[0]);
        assert_ok(evq_dispatch(bus, 1));
        assert_heard("dlc.Burn3@1 mod.E021@1 other.Ping2@1");
    }
    assert_ok(evq_remove_schema(bus, &mod->schema));
    unload(mod);
}

static void a_bus_made_from_anothers_view_has_its_modules(void **state) {
    (void)state;
    assert_ok(evq_add_schema(bus, &other_schema));
    assert_ok(evq_add_schema(bus, &dlc_schema));
    evq_bus *twin = evq_create(evq_get_schema(bus), NULL);
    assert_int_equal(evq_bus_type(twin, &dlc_schema, DLC_EVENT_TOAST), named("dlc.Toast"));
    dlc_post_burn(bus, 1, dlc_make_burn(1), evq_asap());
    assert_true(evq_repost(twin, evq_poll(bus, EVQ_ALL_PHASES, 0), 1, evq_asap()).id);
    remake_bus((evq_config){0});
    note_event(evq_poll(twin, EVQ_ALL_PHASES, 0), NULL);
    assert_heard("dlc.Burn1@0");
    evq_destroy(twin);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(added_types_get_new_numbers_and_full_names),
        TEST(a_moved_type_is_found_by_its_former_name_whoever_else_claims_it),
        TEST(a_first_schema_brings_its_imports),
        TEST(a_plugins_copy_never_replaces_what_the_first_schema_brought),
        TEST(what_cannot_be_added_is_refused_and_changes_nothing),
        TEST(a_lineage_across_modules_has_the_usual_limit),
        TEST(another_version_works_for_the_types_that_match),
        TEST(what_cannot_be_removed_is_refused),
        TEST(removal_takes_events_and_listeners_and_frees_the_numbers),
        TEST(reloading_again_and_again_takes_no_more_memory),
        TEST(an_import_outlives_the_plugin_that_brought_it),
        TEST(an_import_with_no_other_copy_keeps_its_importer),
        TEST(a_built_schema_holds_on_to_no_plugins_tables),
        TEST(an_older_build_cannot_post_or_send_what_is_now_abstract),
        TEST(an_open_dispatch_and_a_polled_event_outlast_a_change),
        TEST(a_snapshot_needs_only_the_modules_of_its_events),
        TEST(the_order_of_adding_changes_only_the_numbers),
        TEST(a_bus_made_from_anothers_view_has_its_modules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
