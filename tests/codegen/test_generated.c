/* The generated functions and tables at work on a bus. */
#include "support/testing.h"

#include "editor_events.h"
#include "everything_events.h"

static evq_flow add_damage(const evq_event *event, const game_damage_args *args, void *user) {
    (void)event;
    *(float *)user += args->amount;
    return EVQ_PASS;
}

static evq_flow add_critical(const evq_event *event, const game_critical_args *args, void *user) {
    (void)event;
    *(float *)user += args->base.amount * args->factor;
    return EVQ_CONSUME;
}

static evq_flow count_input(const evq_event *event, const game_input_args *args, void *user) {
    assert_ptr_equal(&game_as_jump(event)->base, args);
    ++*(int *)user;
    return EVQ_PASS;
}

static evq_flow answer(const evq_event *event, const game_query_args *args, void *user) {
    (void)event, (void)user;
    *(int *)args->result = 42;
    return EVQ_CONSUME;
}

static void listeners_hear_derived_events(void **state) {
    (void)state;
    evq_bus *bus = evq_create(&game_schema, NULL);
    float total = 0;
    int inputs = 0;
    game_on_damage(bus, 1, add_damage, &total);
    game_on_input(bus, EVQ_ALL, count_input, &inputs);
    game_post_critical(bus, 1, game_make_critical(9, 5, "axe"), evq_asap());
    game_post_jump(bus, 1, game_make_jump(), evq_asap());

    assert_int_equal(evq_dispatch_phase(bus, GAME_PHASE_GAMEPLAY, 0), EVQ_OK);
    assert_true(inputs == 1 && total == 0);
    assert_int_equal(evq_dispatch_phase(bus, GAME_PHASE_PHYSICS, 0), EVQ_OK);
    assert_true(inputs == 1 && total == 5);
    evq_destroy(bus);
}

static void the_switch_takes_the_nearest_handled_ancestor(void **state) {
    (void)state;
    const game_critical_args args = game_make_critical(9, 5, "axe");
    const evq_event event = {.type = GAME_EVENT_CRITICAL, .args = &args, .schema = &game_schema};
    game_handlers handlers = {0};
    float total = 0;
    assert_int_equal(game_dispatch(&event, &handlers, &total), EVQ_PASS);
    handlers.on_damage = add_damage;
    assert_int_equal(game_dispatch(&event, &handlers, &total), EVQ_PASS);
    assert_true(total == 5);
    handlers.on_critical = add_critical;
    assert_int_equal(game_dispatch(&event, &handlers, &total), EVQ_CONSUME);
    assert_true(total == 15);

    assert_ptr_equal(game_as_damage(&event), &args.base);
    assert_null(game_as_jump(&event));
    assert_int_equal(game_dispatch(NULL, &handlers, NULL), EVQ_PASS);
    assert_int_equal(game_dispatch(&event, NULL, NULL), EVQ_PASS);
}

static void a_local_event_carries_a_pointer(void **state) {
    (void)state;
    evq_bus *bus = evq_create(&game_schema, NULL);
    int result = 0;
    game_on_query(bus, 1, answer, NULL);
    assert_int_equal(game_send_query(bus, 1, game_make_query(&result)), EVQ_CONSUME);
    assert_int_equal(result, 42);
    evq_destroy(bus);
}

static void two_schemas_do_not_mix(void **state) {
    (void)state;
    int errors = 0;
    evq_bus *bus = evq_create(&editor_schema, &(evq_config){.on_error = count_errors, .error_user = &errors});
    const editor_damage_args args = editor_make_damage(9, 5, "axe");
    assert_true(editor_post_damage(bus, 1, args, evq_asap()).id);
    assert_false(game_post_damage(bus, 1, game_make_damage(9, 5, "axe"), evq_asap()).id);
    assert_int_equal(game_send_damage(bus, 1, game_make_damage(9, 5, "axe")), EVQ_FAILED);
    assert_false(game_on_damage(bus, 1, add_damage, NULL).id);
    assert_int_equal(errors, 3);
    evq_destroy(bus);

    const evq_event event = {.type = EDITOR_EVENT_DAMAGE, .args = &args, .schema = &editor_schema};
    float total = 0;
    game_dispatch(&event, &(game_handlers){GAME_HANDLER(damage, add_damage)}, &total);
    assert_true(total == 0);
    assert_null(game_as_damage(&event));
}

static void a_null_array_reads_as_zeros(void **state) {
    (void)state;
    const game_chest_opened_args args = game_make_chest_opened((game_loot_array){NULL, 0}, NULL);
    assert_memory_equal(args.code, "\0\0\0", 4);
}

static void the_tables_describe_the_structs(void **state) {
    (void)state;
    const evq_type_info *critical = &game_schema.types[GAME_EVENT_CRITICAL];
    assert_int_equal(game_schema.type_count, GAME_NUM_EVENTS);
    assert_string_equal(critical->base->former_names[0], "Hurt");
    assert_int_equal(critical->priority, 10);
    assert_int_equal(critical->args.size, sizeof(game_critical_args));
    assert_int_equal(critical->args.field_count, 5);

    const evq_field *fields = critical->args.fields;
    assert_string_equal(fields[1].former_names[0], "hp");
    assert_null(fields[1].former_names[1]);
    assert_null(fields[1].default_value);
    assert_int_equal(fields[3].enum_info->members[2].value, 7);
    assert_string_equal(fields[3].enum_info->members[1].former_names[0], "flame");
    assert_int_equal(fields[4].offset, offsetof(game_critical_args, factor));
    assert_true(*(const float *)fields[4].default_value == 2);

    const game_loot_array *bonus = game_schema.types[GAME_EVENT_CHEST_OPENED].args.fields[3].default_value;
    assert_true(bonus->count == 2 && bonus->items[0].count == 1 && bonus->items[1].item == 8);
    assert_string_equal(game_schema.types[GAME_EVENT_SCRIPT_CALL].args.fields[3].name, "class");
    assert_string_equal(game_schema.phases[GAME_PHASE_UI].former_names[0], "hud");
    assert_true(game_schema.types[GAME_EVENT_INPUT].is_abstract);
    assert_true(game_schema.types[GAME_EVENT_QUERY].is_local);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(listeners_hear_derived_events),
        cmocka_unit_test(the_switch_takes_the_nearest_handled_ancestor),
        cmocka_unit_test(a_local_event_carries_a_pointer),
        cmocka_unit_test(two_schemas_do_not_mix),
        cmocka_unit_test(a_null_array_reads_as_zeros),
        cmocka_unit_test(the_tables_describe_the_structs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
