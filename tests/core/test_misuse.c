/* A caller's mistakes are refused with a message, and change nothing. */
#include <stdlib.h>

#include <evq/snapshot.h>

#include "fixture.h"

static void try_what_is_forbidden(const char *place) {
    const size_t size = evq_snapshot_size(bus);
    void *image = malloc(size);
    assert_ok(evq_snapshot(bus, image, size));
    assert_int_equal(evq_dispatch(bus, 50), EVQ_ERROR_BUSY);
    assert_failed(bus, EVQ_ERROR_BUSY, place);
    assert_null(evq_poll(bus, EVQ_ALL_PHASES, 50));
    assert_int_equal(evq_restore(bus, image, size), EVQ_ERROR_BUSY);
    evq_destroy(bus);
    assert_failed(bus, EVQ_ERROR_BUSY, "evq_destroy");
    free(image);
}

static evq_flow forbidden_handler(const evq_event *event, void *user) {
    try_what_is_forbidden("evq_dispatch cannot be called from a handler");
    return note_event(event, user);
}

static bool forbidden_visitor(const evq_pending *pending, void *user) {
    (void)pending, (void)user;
    try_what_is_forbidden("from a visitor");
    return false;
}

static void a_handler_cannot_dispatch_restore_or_destroy(void **state) {
    (void)state;
    evq_on_any(bus, EVQ_ALL, forbidden_handler, NULL);
    post_move(1, evq_asap());
    post_move(2, evq_after(1));
    post_move(3, evq_after(20));
    evq_visit_pending(bus, forbidden_visitor, NULL);
    game_send_blink(bus, 1);
    assert_ok(evq_dispatch(bus, 10));
    assert_heard("Blink@0 Move1@0 Move2@1");
    assert_int_equal(errors, 4 * 4);
}

static evq_flow on_ping(const evq_event *event, const other_ping_args *args, void *user) {
    (void)args;
    return note_event(event, user);
}

static void another_schemas_wrappers_are_refused(void **state) {
    (void)state;
    const other_ping_args ping = other_make_ping(1);
    const evq_event foreign = {.type = OTHER_EVENT_PING, .args = &ping, .schema = &other_schema};
    assert_int_equal(other_post_ping(bus, 1, ping, evq_asap()).id, 0);
    assert_int_equal(other_post_ping(bus, 1, ping, evq_after(1)).id, 0);
    assert_int_equal(other_send_ping(bus, 1, ping), EVQ_FAILED);
    assert_int_equal(other_on_ping(bus, 1, on_ping, NULL).id, 0);
    assert_int_equal(evq_forward(bus, &foreign, 1), EVQ_FAILED);
    assert_int_equal(evq_repost(bus, &foreign, 1, evq_asap()).id, 0);
    assert_failed(bus, EVQ_ERROR_SCHEMA, "Ping belongs to schema `other`");
    assert_null(game_as_move(&foreign));
    assert_int_equal(errors, 6);
}

static void impossible_events_are_refused(void **state) {
    (void)state;
    assert_int_equal(evq_post(bus, GAME_NUM_EVENTS, 1, "", evq_asap()).id, 0);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "has no type");
    assert_int_equal(evq_cancel_type(bus, evq_find_type(&game_schema, "Absent")), 0);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "evq_cancel_type was given EVQ_NO_TYPE");
    assert_int_equal(evq_post(bus, GAME_EVENT_INPUT, 1, NULL, evq_asap()).id, 0);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "cannot post Input: it is abstract");
    assert_int_equal(evq_send(bus, GAME_EVENT_INPUT, 1, ""), EVQ_FAILED);
    assert_int_equal(evq_send(bus, GAME_EVENT_MOVE, 1, NULL), EVQ_FAILED);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "cannot send Move: its arguments are NULL");
    assert_int_equal(post_move(1, evq_with_phase(evq_asap(), 65536)).id, 0);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "no such phase");

    game_chest_args chest = game_make_chest((game_loot_array){NULL, 2}, evq_nothing());
    assert_int_equal(game_post_chest(bus, 1, chest, evq_asap()).id, 0);
    assert_int_equal(game_send_chest(bus, 1, chest), EVQ_FAILED);
    assert_failed(bus, EVQ_ERROR_VALUE, "`drops` has a count of 2 but no items");
    chest.drops = (game_loot_array){&(game_loot){"gold", 1}, SIZE_MAX / 2};
    assert_int_equal(game_post_chest(bus, 1, chest, evq_asap()).id, 0);
    assert_failed(bus, EVQ_ERROR_VALUE, "past the limit");
    chest.drops.count = 1;
    chest.note.kind = 9;
    assert_int_equal(game_post_chest(bus, 1, chest, evq_asap()).id, 0);
    assert_failed(bus, EVQ_ERROR_VALUE, "`note` is a variant of unknown kind 9");
    assert_int_equal(evq_get_stats(bus).posted + evq_get_stats(bus).sent, 0);
}

static void bad_arguments_are_reported(void **state) {
    (void)state;
    assert_int_equal(evq_on_any(bus, 1, (evq_handler)NULL, NULL).id, 0);
    assert_int_equal(evq_on(bus, EVQ_NO_TYPE, 1, note_event, NULL).id, 0);
    assert_int_equal(evq_forward(bus, NULL, 1), EVQ_FAILED);
    assert_int_equal(evq_repost(bus, NULL, 1, evq_asap()).id, 0);
    assert_int_equal(evq_dispatch_phase(bus, 2, 0), EVQ_ERROR_ARGUMENT);
    assert_false(evq_next_time(bus, 2, NULL));
    assert_int_equal(evq_cancel_type(bus, EVQ_NO_TYPE), 0);
    assert_int_equal(evq_cancel_type_target(bus, EVQ_NO_TYPE, 1), 0);
    evq_visit_pending(bus, NULL, NULL);
    assert_int_equal(errors, 9);
    assert_int_equal(evq_now(bus, 2), 0);
    assert_string_equal(evq_type_name(&game_schema, EVQ_NO_TYPE), "?");
    assert_string_equal(evq_status_text(EVQ_ERROR_MEMORY), "out of memory");
    assert_string_equal(evq_status_text(EVQ_STATUS_FORCE_32_BITS), "unknown status");
}

static void a_null_bus_fails_quietly(void **state) {
    (void)state;
    const evq_handle handle = {1};
    assert_int_equal(game_post_blink(NULL, 1, evq_asap()).id, 0);
    assert_int_equal(game_post_move(NULL, 1, game_make_move(1), evq_after(1)).id, 0);
    assert_int_equal(game_send_move(NULL, 1, game_make_move(1)), EVQ_FAILED);
    assert_int_equal(evq_on_any(NULL, 1, note_event, NULL).id, 0);
    assert_int_equal(evq_dispatch(NULL, 0), EVQ_ERROR_ARGUMENT);
    assert_int_equal(evq_pause(NULL, handle), EVQ_ERROR_ARGUMENT);
    assert_false(evq_cancel(NULL, handle) || evq_unlisten(NULL, (evq_listener){1}));
    assert_int_equal(evq_cancel_all(NULL) + evq_pending_count(NULL) + evq_get_stats(NULL).bytes, 0);
    assert_failed(NULL, EVQ_ERROR_ARGUMENT, "NULL");
    evq_forget(NULL, 1);
    evq_destroy(NULL);
}

static void keep_error(const evq_error *error, void *user) {
    *(evq_error *)user = *error;
}

static void assert_refused(const evq_schema *schema, evq_config config, const char *part) {
    evq_error error = {0};
    config.on_error = keep_error;
    config.error_user = &error;
    assert_null(evq_create(schema, &config));
    assert_contains(error.message, part);
}

static void *no_memory(size_t size, void *user) {
    (void)size, (void)user;
    return NULL;
}

static void release_nothing(void *memory, size_t size, void *user) {
    (void)memory, (void)size, (void)user;
}

static void bad_configs_are_refused(void **state) {
    (void)state;
    char block[100];
    assert_refused(&game_schema, (evq_config){.allocator.allocate = no_memory},
                   "both `allocate` and `release`");
    const evq_allocator allocator = {.allocate = no_memory, .release = release_nothing};
    assert_refused(&game_schema,
                   (evq_config){.allocator = allocator, .block = block, .block_size = sizeof block},
                   "not both");
    assert_refused(&game_schema, (evq_config){.block = block}, "both `block` and `block_size`");
    assert_refused(&game_schema, (evq_config){.block = block + 1, .block_size = 3},
                   "no memory to create a bus");
    assert_refused(&game_schema, (evq_config){.memory_cap = 500}, "within 500 bytes");
    assert_refused(&game_schema, (evq_config){.start_time = INT64_MIN}, "start time");
}

static void a_schema_of_tables_alone_works_and_a_bad_one_is_refused(void **state) {
    (void)state;
    const evq_field field = {.name = "n", .kind = EVQ_KIND_U32};
    const evq_type_info good = {.name = "Made",
                                .args = {.fields = &field, .field_count = 1, .size = 4, .alignment = 4}};
    evq_type_info type = good;
    evq_schema schema = {.abi_version = EVQ_ABI_VERSION,
                         .name = "hand",
                         .types = &type,
                         .type_count = 1,
                         .phases = &(evq_phase_info){.name = "main"},
                         .phase_count = 1};
    evq_bus *made = evq_create(&schema, NULL);
    evq_post(made, evq_find_type(&schema, "Made"), 1, &(uint32_t){42}, evq_after(1));
    const evq_event *event = evq_poll(made, EVQ_ALL_PHASES, 1);
    assert_true(event && *(const uint32_t *)event->args == 42);
    evq_destroy(made);

    assert_refused(NULL, (evq_config){0}, "NULL");
    type.base = &type;
    assert_refused(&schema, (evq_config){0}, "too many ancestors");
    type.base = &good;
    assert_refused(&schema, (evq_config){0}, "outside the schema");
    type.args.alignment = 4096;
    assert_refused(&schema, (evq_config){0}, "more alignment");
    type.phase = 1;
    assert_refused(&schema, (evq_config){0}, "type 0 (Made) of schema `hand` is in a phase");
    schema.phase_count = 0;
    assert_refused(&schema, (evq_config){0}, "1 to 64 phases");
    schema.abi_version++;
    assert_refused(&schema, (evq_config){0}, "run evqc again");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_handler_cannot_dispatch_restore_or_destroy),
        TEST(another_schemas_wrappers_are_refused),
        TEST(impossible_events_are_refused),
        TEST(bad_arguments_are_reported),
        TEST(a_null_bus_fails_quietly),
        TEST(bad_configs_are_refused),
        TEST(a_schema_of_tables_alone_works_and_a_bad_one_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
