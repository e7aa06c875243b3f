/* The generated code of a schema that imports another, on a bus where its types have other numbers. */
#include "support/testing.h"

#include <stdio.h>

#include "expansion_events.h"

static int make_bus(void **state) {
    *state = evq_create(&game_schema, NULL);
    return evq_add_schema(*state, &dlc_schema) != EVQ_OK;
}

static int destroy_bus(void **state) {
    evq_destroy(*state);
    return 0;
}

static evq_flow note_damage(const evq_event *event, const game_damage_args *args, void *log) {
    assert_true(args->amount == 5);
    assert_ptr_equal(&dlc_as_burn(event)->base, args);
    *(int *)log = *(int *)log * 10 + 1;
    return EVQ_PASS;
}

static evq_flow note_game_jump(const evq_event *event, const game_jump_args *args, void *log) {
    (void)args;
    assert_null(dlc_as_jump(event));
    *(int *)log = *(int *)log * 10 + 2;
    return EVQ_PASS;
}

static evq_flow note_dlc_jump(const evq_event *event, const dlc_jump_args *args, void *log) {
    assert_int_equal(args->height, 7);
    assert_null(game_as_jump(event));
    *(int *)log = *(int *)log * 10 + 3;
    return EVQ_PASS;
}

static evq_flow dispatch_both(const evq_event *event, void *log) {
    game_dispatch(event, &(game_handlers){.on_damage = note_damage, .on_jump = note_game_jump}, log);
    return dlc_dispatch(event, &(dlc_handlers){.on_jump = note_dlc_jump}, log);
}

static void each_switch_takes_its_own_types_and_their_descendants(void **state) {
    int log = 0;
    evq_on_any(*state, EVQ_ALL, dispatch_both, &log);
    dlc_send_burn(*state, 1, dlc_make_burn(9, 5, "torch", 2));
    game_send_jump(*state, 1, game_make_jump());
    dlc_send_jump(*state, 1, dlc_make_jump(7));
    assert_int_equal(log, 123);
}

static evq_flow encode(const evq_event *event, void *writer) {
    assert_int_equal(game_encode(writer, event, NULL), EVQ_ERROR_SCHEMA);
    assert_int_equal(dlc_encode(writer, event, NULL), EVQ_OK);
    return EVQ_PASS;
}

static void a_packet_keeps_inherited_defaults_and_its_module(void **state) {
    uint8_t packet[256], scratch[256];
    evq_writer writer = evq_make_writer(packet, sizeof packet);
    evq_on_any(*state, EVQ_ALL, encode, &writer);
    const game_loot extra = {3, 4};
    const game_loot_array none = {NULL, 0};
    dlc_send_looted(*state, 1, dlc_make_looted(none, NULL, (dlc_game_loot_array){&extra, 1}));
    dlc_send_jump(*state, 1, dlc_make_jump(7));

    evq_reader reader = evq_make_reader(packet, writer.size, scratch, sizeof scratch);
    dlc_looted_args looted = {0};
    assert_int_equal(dlc_decode_looted(&reader, &looted, NULL), EVQ_OK);
    assert_true(looted.base.position.y == 1.5F);
    assert_int_equal(looted.base.bonus.items[1].item, 8);
    assert_int_equal(looted.extra.items[0].count, 4);
    assert_int_equal(game_peek_type(&reader), EVQ_NO_TYPE);
    assert_int_equal(dlc_peek_type(&reader), DLC_EVENT_JUMP);
}

static void only_named_flags_cross_the_wire(void **state) {
    (void)state;
    for (unsigned bits = 0; bits <= UINT8_MAX; bits++) {
        const bool is_valid = !(bits & 0x7cU);
        uint8_t packet[64];
        evq_writer writer = evq_make_writer(packet, sizeof packet);
        dlc_burn_args burn = dlc_make_burn(9, 5, "", 2);
        assert_int_equal(dlc_encode_burn(&writer, burn, NULL), EVQ_OK);
        packet[writer.size - sizeof burn.by - 1] = (uint8_t)bits;
        evq_reader reader = evq_make_reader(packet, writer.size, NULL, 0);
        assert_int_equal(dlc_decode_burn(&reader, &burn, NULL) == EVQ_OK, is_valid);
        if (is_valid) assert_int_equal(burn.harm, bits);
        burn.harm = (dlc_harm)bits;
        assert_int_equal(dlc_encode_burn(&writer, burn, NULL), is_valid ? EVQ_OK : EVQ_ERROR_VALUE);
    }
}

static evq_flow join_names(const evq_event *event, const dlc_named_args *args, void *text) {
    const dlc_signed_args *all = dlc_as_signed(event);
    const size_t used = strlen(text);
    snprintf((char *)text + used, 32 - used, "%s,%s,%s,%s;", args->first, args->second, args->third,
             all ? all->fourth : "-");
    return EVQ_PASS;
}

static void a_post_copies_any_number_of_strings(void **state) {
    char text[32] = "", name[] = "ab";
    dlc_on_named(*state, 1, join_names, text);
    dlc_post_named(*state, 1, dlc_make_named(name, NULL, name + 1), evq_asap());
    dlc_post_signed(*state, 1, dlc_make_signed(NULL, name, "c", name + 1), evq_asap());
    memcpy(name, "xx", sizeof name);
    assert_int_equal(evq_dispatch(*state, 0), EVQ_OK);
    assert_string_equal(text, "ab,,b,-;,ab,c,b;");
}

static evq_flow halve(const evq_event *event, dlc_modify_args *args, void *user) {
    (void)user;
    args->amount /= 2;
    dlc_as_modify_burn(event)->harm ^= DLC_HARM_ICE;
    return EVQ_PASS;
}

static evq_flow halve_by_the_switch(const evq_event *event, void *user) {
    return dlc_dispatch(event, &(dlc_handlers){DLC_HANDLER(modify, halve)}, user);
}

static void every_kind_of_handler_writes_to_a_query(void **state) {
    dlc_on_modify(*state, 1, halve, NULL);
    dlc_on_modify(*state, EVQ_ALL, halve, NULL);
    evq_on_any(*state, EVQ_ALL, halve_by_the_switch, NULL);
    dlc_modify_burn_args burn = dlc_make_modify_burn(40);
    assert_int_equal(dlc_ask_modify_burn(*state, 1, &burn), EVQ_PASS);
    assert_true(burn.base.amount == 5);
    assert_int_equal(burn.harm, DLC_HARM_FIRE | DLC_HARM_ICE);
}

static void the_tables_hold_names_and_marks(void **state) {
    (void)state;
    assert_int_equal(evq_find_type(&dlc_schema, "Scorch"), DLC_EVENT_BURN);
    for (evq_type type = 0; type < DLC_NUM_EVENTS; type++) {
        assert_int_equal(evq_find_type(&dlc_schema, dlc_schema.types[type].name), type);
    }
    const evq_type_info *burn = &dlc_schema.types[DLC_EVENT_BURN];
    const evq_field *by = &burn->args.fields[burn->args.field_count - 1], *harm = by - 1;
    assert_true(by->is_target && !harm->is_target && harm->enum_info->is_flags);
    assert_string_equal(burn->base->name, "game.Damage");
    assert_true(dlc_schema.types[DLC_EVENT_MODIFY].is_query && !burn->is_query);
}

#define ON_A_BUS(test) cmocka_unit_test_setup_teardown(test, make_bus, destroy_bus)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_A_BUS(each_switch_takes_its_own_types_and_their_descendants),
        ON_A_BUS(a_packet_keeps_inherited_defaults_and_its_module),
        cmocka_unit_test(only_named_flags_cross_the_wire),
        ON_A_BUS(a_post_copies_any_number_of_strings),
        ON_A_BUS(every_kind_of_handler_writes_to_a_query),
        cmocka_unit_test(the_tables_hold_names_and_marks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
