/* Bare arguments, as saves and logs store them. */
#include "packet/values.h"

#include "every_events.h"
#include "packet/fixtures.h"

static void plain_arguments_are_their_own_encoding(void **state) {
    (void)state;
    for (evq_type type = 0; type < EVERY_NUM_EVENTS; type++) {
        size_t size = 0;
        const bool is_plain = type == EVERY_EVENT_EMPTY || type == EVERY_EVENT_INPUT ||
                              (type == EVERY_EVENT_PLAIN && evq_wire_is_native());
        assert_int_equal(evqi_values_are_plain(&every_schema.types[type], &size), is_plain);
    }
    const evq_type_info *type = &every_schema.types[EVERY_EVENT_PLAIN];
    const every_plain_args args = {7, {{1, 2, 3}, {4, 5, 6}}, true};
    uint8_t bytes[64];
    evq_writer writer = evq_make_writer(bytes, sizeof bytes);
    assert_ok(evqi_values_write(&writer, 0, type, &args, &error));
    assert_int_equal(writer.size, 33);
    size_t size = 0;
    if (!evqi_values_are_plain(type, &size)) return;
    assert_int_equal(size, writer.size);
    assert_memory_equal(bytes, &args, size);
}

static void skipping_tells_how_much_scratch_reading_needs(void **state) {
    (void)state;
    const evq_type_info *type = &every_schema.types[EVERY_EVENT_CHEST];
    every_chest_args args = {.drops = {(every_loot[]){{1, 2}, {3, 4}}, 2}};
    uint8_t bytes[64], scratch[64];
    evq_writer writer = evq_make_writer(bytes, sizeof bytes);
    assert_ok(evqi_values_write(&writer, 0, type, &args, &error));
    evq_reader reader = evq_make_reader(bytes, writer.size, NULL, 0);
    size_t needed = 0;
    assert_refused(evqi_values_read(&reader, type, &args, &error), EVQ_ERROR_SPACE, "up to 19 bytes");
    assert_ok(evqi_values_skip(&reader, type, &needed, &error));
    assert_int_equal(reader.position, writer.size);
    reader = evq_make_reader(bytes, writer.size, scratch + 1, needed);
    assert_ok(evqi_values_read(&reader, type, &args, &error));
    assert_int_equal(args.drops.items[1].item, 3);
}

static void a_ptr_is_refused_both_ways(void **state) {
    (void)state;
    const evq_type_info *type = &every_schema.types[EVERY_EVENT_QUERY];
    every_query_args args = {0};
    evq_writer writer = evq_make_sizer();
    evq_reader reader = evq_make_reader(&args, sizeof args, NULL, 0);
    assert_refused(evqi_values_write(&writer, 0, type, &args, &error), EVQ_ERROR_VALUE,
                   "`Query.result`: a ptr");
    assert_refused(evqi_values_read(&reader, type, &args, &error), EVQ_ERROR_MALFORMED, "a ptr");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_arguments_are_their_own_encoding),
        cmocka_unit_test(skipping_tells_how_much_scratch_reading_needs),
        cmocka_unit_test(a_ptr_is_refused_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
