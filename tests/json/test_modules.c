/* Modules, flags, coalescing and over-aligned arguments in JSON. */
#include <evq/json.h>

#include "packet/mods.h"

static evq_object *read_line(const evq_schema *schema, const char *line) {
    return evq_json_read(schema, line, strlen(line), NULL, NULL, &error);
}

static evq_handle post_line(evq_bus *bus, const char *line) {
    return evq_json_post(bus, line, strlen(line));
}

static void assert_written_as(const evq_event *event, const char *part) {
    char text[256];
    assert_ok(evq_json_write(event, text, sizeof text, NULL, &error));
    assert_contains(text, part);
}

static void the_golden_lines_are_read_and_written_again(void **state) {
    (void)state;
    evq_bus *bus = BUS_WITH(&realm_schema, mod_with("art", "Tick"), &saga_schema);
    golden file = read_golden(EVQ_TEST_DIR "/golden/modules-v1.jsonl");
    size_t count = 0;
    for (char *line = strtok(file.bytes, "\n"); line; line = strtok(NULL, "\n"), count++) {
        evq_object *object = read_line(evq_get_schema(bus), line);
        assert_ok(status_of(object));
        const evq_event *event = evq_object_event(object);
        assert_written_as(event, line);
        if (realm_as_weigh(event)) assert_cell(&realm_as_weigh(event)->cell, 1);
        if (realm_as_stack(event)) assert_cell(realm_as_stack(event)->cells.items, 2);
        evq_object_destroy(object);
    }
    assert_int_equal(count, 6);
    evq_destroy(bus);
}

static void a_module_names_itself_without_a_bus(void **state) {
    (void)state;
    evq_object *object = read_line(&saga_schema, "{\"event\":\"saga.Tick\"}");
    assert_written_as(evq_object_event(object), "\"event\":\"saga.Tick\"");
    evq_object_destroy(object);
}

static evq_status check_harm(const char *value, realm_harm expected) {
    char line[128];
    snprintf(line, sizeof line, "{\"event\":\"Damage\",\"args\":{\"harm\":%s}}", value);
    evq_object *object = read_line(&realm_schema, line);
    if (!object) return error.status;
    assert_int_equal(realm_as_damage(evq_object_event(object))->harm, expected);
    evq_object_destroy(object);
    return EVQ_OK;
}

static void flags_are_names_or_a_number(void **state) {
    (void)state;
    assert_ok(check_harm("[ ]", 0));
    assert_ok(check_harm("[\"poison\", \"elemental\", \"ice\"]", 7));
    assert_ok(check_harm("\"ice|poison\"", 6));
    assert_ok(check_harm("6", 6));
    assert_refused(check_harm("[\"fire\",\"ise\"]", 0), EVQ_ERROR_NAME,
                   "column 42: `Damage.harm` takes a member of `Harm`, not `ise`");
    assert_refused(check_harm("[1]", 0), EVQ_ERROR_VALUE, "takes names of members of `Harm`, not `1`");
    assert_refused(check_harm("8", 0), EVQ_ERROR_VALUE, "takes a union of members of `Harm`, not `8`");
    assert_written_as(
        &(evq_event){.type = REALM_EVENT_DAMAGE, .args = &(realm_damage_args){0, 9}, .schema = &realm_schema},
        "\"harm\":9");
}

static void a_line_can_ask_to_be_coalesced(void **state) {
    (void)state;
    evq_bus *bus = BUS_WITH(&realm_schema, &saga_schema);
    const evq_handle first = post_line(bus, "{\"event\":\"saga.Tick\",\"unique\":true}");
    assert_int_equal(post_line(bus, "{\"event\":\"saga.Tick\",\"unique\":true,\"replacing\":false}").id,
                     first.id);
    post_line(bus, "{\"event\":\"saga.Tick\",\"unique\":false}");
    assert_int_equal(evq_pending_count(bus), 2);
    assert_true(evq_is_pending(bus, post_line(bus, "{\"event\":\"saga.Tick\",\"replacing\":true}")));
    assert_int_equal(evq_pending_count(bus), 1);
    assert_false(post_line(bus, "{\"event\":\"Tick\",\"replacing\":true,\"unique\":true}").id);
    assert_failed(bus, EVQ_ERROR_VALUE, "only one of `replacing` and `unique`");
    assert_false(post_line(bus, "{\"event\":\"Resist\"}").id);
    assert_contains(evq_last_error(bus)->message, "query");
    evq_destroy(bus);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_golden_lines_are_read_and_written_again),
        cmocka_unit_test(a_module_names_itself_without_a_bus),
        cmocka_unit_test(flags_are_names_or_a_number),
        cmocka_unit_test(a_line_can_ask_to_be_coalesced),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_mods);
}
