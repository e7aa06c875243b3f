/* Modules, flags, queries and over-aligned arguments in objects. */
#include <evq/object.h>

#include "packet/mods.h"

static evq_object *create(const evq_schema *schema, const char *name) {
    evq_object *object = evq_object_create(schema, name, NULL, &error);
    assert_ok(status_of(object));
    return object;
}

static void an_added_type_goes_by_its_full_name(void **state) {
    (void)state;
    evq_bus *bus = BUS_WITH(&realm_schema, mod_with("art", "Tick"), &saga_schema);
    evq_object *objects[] = {create(evq_get_schema(bus), "saga.Tick"), create(&saga_schema, "Tick")};
    for (size_t i = 0; i < 2; i++) {
        assert_ok(evq_set_arg(objects[i], "n", evq_int(7), &error));
        evq_pending pending;
        assert_true(evq_get_pending(
            bus, evq_repost(bus, evq_object_event(objects[i]), 1, evq_with_replacing(evq_asap())), &pending));
        assert_true(saga_as_tick(&pending.event)->n == 7 && evq_pending_count(bus) == 1);
        evq_object_destroy(objects[i]);
    }
    assert_refused(status_of(evq_object_create(evq_get_schema(bus), "Burn", NULL, &error)), EVQ_ERROR_NAME,
                   "did you mean `saga.Burn`?");
    assert_refused(status_of(evq_object_create(evq_get_schema(bus), "zoo.Tick", NULL, &error)),
                   EVQ_ERROR_NAME, "lacks the module of the event `zoo.Tick`");

    evq_object *first = create(evq_get_schema(bus), "Tick");
    evq_destroy(bus);
    assert_ptr_equal(evq_object_event(first)->schema, &realm_schema);
    evq_object_destroy(first);
}

static void an_object_outlives_a_bus_whose_first_schema_has_imports(void **state) {
    (void)state;
    evq_bus *bus = evq_create(&saga_schema, NULL);
    evq_object *object = create(evq_get_schema(bus), "Burn");
    evq_destroy(bus);
    assert_non_null(saga_as_burn(evq_object_event(object)));
    bus = evq_create(&saga_schema, NULL);
    assert_true(evq_repost(bus, evq_object_event(object), 1, evq_asap()).id);
    evq_object_destroy(object);
    evq_destroy(bus);
}

static void an_object_is_never_taken_for_the_module_that_replaced_its_own(void **state) {
    (void)state;
    const evq_schema *art = mod_with("art", "Tick");
    evq_bus *bus = BUS_WITH(&realm_schema, art);
    evq_object *object = create(evq_get_schema(bus), "art.Tick");
    assert_true(!evq_remove_schema(bus, art) && !evq_add_schema(bus, mod_with("zoo", "Tock")));
    assert_refused(evq_set_arg(object, "n", evq_int(1), &error), EVQ_ERROR_ARGUMENT,
                   "its module has been removed");
    assert_false(evq_repost(bus, evq_object_event(object), 1, evq_asap()).id);
    assert_int_equal(evq_add_schema(bus, art), EVQ_OK);
    assert_string_equal(name_of(evq_object_event(object)), "art.Tick");
    evq_object_destroy(object);
    evq_destroy(bus);
}

static void flags_are_written_and_read_as_names(void **state) {
    (void)state;
    evq_object *object = create(&realm_schema, "Damage");
    const evq_event *event = evq_object_event(object);
    const char *const names[] = {"",       "fire",        "ice",        "fire|ice",
                                 "poison", "fire|poison", "ice|poison", "fire|ice|poison"};
    char text[16];
    for (int harm = 0; harm < 8; harm++) {
        assert_ok(evq_set_arg(object, "harm", evq_string(names[harm]), &error));
        assert_int_equal(realm_as_damage(event)->harm, harm);
        assert_ok(evq_set_arg(object, "harm", evq_int(7 - harm), &error));
        assert_ok(evq_get_arg_flags(event, "harm", text, strlen(names[7 - harm]) + 1, &error));
        assert_string_equal(text, names[7 - harm]);
    }
    assert_ok(evq_set_arg(object, "harm", evq_string(" poison | elemental "), &error));
    assert_refused(evq_set_arg(object, "harm", evq_string("fire|poisin"), &error), EVQ_ERROR_NAME,
                   "did you mean `poison`?");
    assert_refused(evq_set_arg(object, "harm", evq_string("fire|"), &error), EVQ_ERROR_NAME, "not ``");
    assert_refused(evq_set_arg(object, "harm", evq_int(8), &error), EVQ_ERROR_VALUE,
                   "a union of members of `Harm`, not 8");
    assert_int_equal(realm_as_damage(event)->harm, 7);
    assert_refused(evq_get_arg_flags(event, "harm", text, 15, &error), EVQ_ERROR_SPACE, "needs 16 bytes");
    assert_refused(evq_get_arg_flags(event, "attacker", text, 16, &error), EVQ_ERROR_VALUE, "is not @flags");
    evq_event stray = *event;
    stray.args = &(realm_damage_args){0, 9};
    assert_refused(evq_get_arg_flags(&stray, "harm", text, 16, &error), EVQ_ERROR_VALUE,
                   "has a bit with no name");
    evq_object_destroy(object);
}

static evq_flow halve(const evq_event *event, realm_resist_args *resist, void *reason) {
    (void)event;
    resist->amount /= 2;
    resist->reason = reason;
    return EVQ_CONSUME;
}

static void a_query_leaves_its_answer_in_the_object(void **state) {
    (void)state;
    evq_bus *bus = BUS_WITH(&saga_schema);
    char reason[] = "a shield";
    realm_on_resist(bus, 1, halve, reason);
    budget memory = {.allowed = SIZE_MAX};
    evq_object *object = evq_object_create(
        &realm_schema, "Resist", &(evq_allocator){budget_allocate, budget_release, &memory}, &error);
    assert_ok(evq_set_arg(object, "amount", evq_int(40), &error));
    const evq_event *event = evq_object_event(object);
    for (size_t allowed = 0; allowed < 2; allowed++) {
        memory.allowed = memory.calls + allowed;
        assert_int_equal(evq_object_ask(bus, object, 1), EVQ_FAILED);
        assert_failed(bus, EVQ_ERROR_MEMORY, "cannot ask realm.Resist");
    }
    memory.allowed = SIZE_MAX;
    assert_int_equal(evq_object_ask(bus, object, 2), EVQ_PASS);
    assert_int_equal(evq_object_ask(bus, object, 1), EVQ_CONSUME);
    reason[0] = 0;
    const realm_resist_args *answer = event->args;
    assert_true(answer->amount == 20);
    assert_string_equal(answer->reason, "a shield");
    evq_object_destroy(object);
    assert_int_equal(memory.bytes, 0);

    object = create(&realm_schema, "Tick");
    assert_int_equal(evq_object_ask(bus, object, 1), EVQ_FAILED);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "not a query");
    assert_int_equal(evq_object_ask(bus, NULL, 1), EVQ_FAILED);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "the object is NULL");
    evq_object_destroy(object);
    evq_destroy(bus);
}

static void arguments_stay_aligned_through_edits(void **state) {
    (void)state;
    evq_object *stack = create(&realm_schema, "Stack"), *weighs[8];
    for (size_t i = 0; i < 8; i++) {
        weighs[i] = create(&realm_schema, "Weigh");
        assert_ok(evq_set_arg(weighs[i], "cell.weight", evq_float(2.5), &error));
        assert_cell(&realm_as_weigh(evq_object_event(weighs[i]))->cell, 0);
        assert_ok(evq_set_arg_count(stack, "cells", i + 1, &error));
        assert_ok(evq_set_arg(stack, "cells[0].weight", evq_float(2.5), &error));
        assert_cell(realm_as_stack(evq_object_event(stack))->cells.items, 0);
    }
    for (size_t i = 0; i < 8; i++) evq_object_destroy(weighs[i]);
    evq_object_destroy(stack);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_added_type_goes_by_its_full_name),
        cmocka_unit_test(an_object_outlives_a_bus_whose_first_schema_has_imports),
        cmocka_unit_test(an_object_is_never_taken_for_the_module_that_replaced_its_own),
        cmocka_unit_test(flags_are_written_and_read_as_names),
        cmocka_unit_test(a_query_leaves_its_answer_in_the_object),
        cmocka_unit_test(arguments_stay_aligned_through_edits),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_mods);
}
