/* Modules, flags and over-aligned arguments in hellos and packets. */
#include "packet/mods.h"

#define GOLDEN EVQ_TEST_DIR "/golden/v2.bin"

static golden hello_within(const evq_schema *schema, size_t capacity) {
    golden hello = {{0}, 0};
    evq_writer writer = evq_make_writer(hello.bytes, capacity);
    assert_ok(evq_encode_hello(&writer, schema, &error));
    hello.size = writer.size;
    return hello;
}

/* These two destroy the bus. */
static golden hello_of(evq_bus *bus) {
    const golden hello = hello_within(evq_get_schema(bus), sizeof hello.bytes);
    evq_writer sizer = evq_make_sizer();
    assert_ok(evq_encode_hello(&sizer, evq_get_schema(bus), &error));
    assert_int_equal(sizer.size, hello.size);
    evq_destroy(bus);
    return hello;
}

static evq_status greet(golden hello, evq_bus *bus) {
    evq_reader reader = evq_make_reader(hello.bytes, hello.size, NULL, 0);
    const evq_status status = evq_decode_hello(&reader, evq_get_schema(bus), &error);
    assert_int_equal(reader.position, status ? 0 : hello.size);
    evq_destroy(bus);
    return status;
}

static void assert_same(golden a, golden b) {
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.bytes, b.bytes, a.size);
}

static void a_hello_depends_only_on_the_modules_with_packets(void **state) {
    (void)state;
    const evq_schema *art = mod_with("art", "Paint"), *script = local_mod("script", "Timer");
    assert_same(hello_of(BUS_WITH(&realm_schema, art, &saga_schema)),
                hello_of(BUS_WITH(&saga_schema, script, art)));
    assert_same(hello_of(BUS_WITH(&realm_schema, &saga_schema)), hello_within(&saga_schema, 100));
    const golden alone = hello_of(BUS_WITH(&realm_schema, script));
    assert_same(alone, hello_within(&realm_schema, 100));
    assert_true(alone.size == EVQ_HELLO_SIZE && alone.bytes[4] == 1);
    assert_ok(greet(alone, BUS_WITH(&realm_schema, script)));
}

static void a_mismatch_names_the_module(void **state) {
    (void)state;
    const evq_schema *realm = &realm_schema, *art = mod_with("art", "Paint"), *zoo = mod_with("zoo", "Roar");
    const golden both = hello_of(BUS_WITH(realm, art, zoo));
    assert_ok(greet(both, BUS_WITH(realm, zoo, art)));
    assert_refused(greet(both, BUS_WITH(realm)), EVQ_ERROR_INCOMPATIBLE,
                   "this side lacks the peer's module `art`");
    assert_refused(greet(both, BUS_WITH(realm, art)), EVQ_ERROR_INCOMPATIBLE,
                   "this side lacks the peer's module `zoo`");
    assert_refused(greet(both, BUS_WITH(realm, art, zoo, &saga_schema)), EVQ_ERROR_INCOMPATIBLE,
                   "the peer lacks the module `saga`");
    assert_refused(greet(both, BUS_WITH(realm, art, mod_with("zoo", "Tock"))), EVQ_ERROR_INCOMPATIBLE,
                   "the module `zoo` has fingerprint");
    assert_refused(greet(hello_of(BUS_WITH(realm, art)), BUS_WITH(realm, art, zoo)), EVQ_ERROR_INCOMPATIBLE,
                   "the peer lacks the module `zoo`");
    assert_refused(greet(hello_of(BUS_WITH(realm)), BUS_WITH(realm, zoo)), EVQ_ERROR_INCOMPATIBLE,
                   "the peer lacks the module `zoo`");
}

static void a_buffer_sized_for_one_schema_still_serves(void **state) {
    (void)state;
    const golden brief = hello_within(&saga_schema, EVQ_HELLO_SIZE);
    assert_ok(greet(brief, BUS_WITH(&realm_schema, &saga_schema)));
    assert_refused(greet(brief, BUS_WITH(&realm_schema)), EVQ_ERROR_INCOMPATIBLE, "fingerprint");
    assert_refused(greet(brief, BUS_WITH(&saga_schema, mod_with("art", "Tick"))), EVQ_ERROR_INCOMPATIBLE,
                   "`saga` with `art` with `realm` has");
    uint8_t bytes[46];
    evq_writer writer = evq_make_writer(bytes, sizeof bytes);
    assert_refused(evq_encode_hello(&writer, &saga_schema, &error), EVQ_ERROR_SPACE,
                   "a hello needs 47 bytes");
}

static void a_damaged_list_is_refused(void **state) {
    (void)state;
    const golden whole = hello_within(&saga_schema, 100);
    for (size_t at = 0; at < whole.size; at++) {
        golden hello = whole;
        hello.size = at;
        assert_refused(greet(hello, BUS_WITH(&saga_schema)), EVQ_ERROR_TRUNCATED, "a hello");
        hello = whole;
        hello.bytes[at] ^= 2;
        assert_int_not_equal(greet(hello, BUS_WITH(&saga_schema)), EVQ_OK);
    }
}

static void version_2_is_written_and_read(void **state) {
    (void)state;
    golden file = {{0}, 0};
    evq_writer writer = evq_make_writer(file.bytes, sizeof file.bytes);
    assert_ok(evq_encode_hello(&writer, &saga_schema, &error));
    assert_ok(realm_encode_tick(&writer, realm_make_tick(1), &error));
    assert_ok(saga_encode_tick(&writer, saga_make_tick(2), &error));
    assert_ok(saga_encode_burn(&writer, (saga_burn_args){{3, 5}, {(const realm_harm[]){0, 7}, 2}}, &error));
    padded_cell cells[2];
    fill_cells(cells, 0xa5);
    assert_ok(realm_encode_weigh(&writer, (realm_weigh_args){3, cells[0]}, &error));
    assert_ok(realm_encode_stack(&writer, (realm_stack_args){2, {cells, 2}}, &error));
    file.size = writer.size;
    assert_same(file, read_golden(GOLDEN));

    evq_bus *bus = BUS_WITH(&realm_schema, mod_with("art", "Paint"), &saga_schema);
    uint8_t scratch[1024];
    evq_reader reader = evq_make_reader(file.bytes, file.size, scratch + 1, sizeof scratch - 1);
    assert_ok(evq_decode_hello(&reader, &saga_schema, &error));
    golden again = hello_within(&saga_schema, 100);
    writer = (evq_writer){(uint8_t *)again.bytes, sizeof again.bytes, again.size};
    const char *const names[] = {"Tick", "saga.Tick", "saga.Burn", "Weigh", "Stack"};
    evq_event events[5];
    for (size_t i = 0; i < 5; i++) {
        assert_ok(evq_decode(&reader, evq_get_schema(bus), &events[i], &error));
        assert_string_equal(name_of(&events[i]), names[i]);
        assert_ok(evq_encode(&writer, &events[i], &error));
    }
    again.size = writer.size;
    assert_same(again, file);
    assert_cell(&realm_as_weigh(&events[3])->cell, 1);
    assert_cell(&realm_as_stack(&events[4])->cells.items[1], 2);
    evq_destroy(bus);
}

static void an_id_that_two_modules_share_is_never_guessed_at(void **state) {
    (void)state;
    uint8_t bytes[8], scratch[64];
    evq_writer writer = evq_make_writer(bytes, sizeof bytes);
    assert_ok(realm_encode_tick(&writer, realm_make_tick(1), &error));
    evq_bus *bus =
        BUS_WITH(&realm_schema, make_mod("script", (evq_event_spec){.name = "Tick", .is_local = true}));
    evq_reader reader = evq_make_reader(bytes, sizeof bytes, scratch, sizeof scratch);
    evq_event event;
    assert_ok(evq_decode(&reader, evq_get_schema(bus), &event, &error));
    assert_int_equal(evq_add_schema(bus, make_mod("art", (evq_event_spec){.name = "Tick"})), EVQ_OK);
    reader.position = 0;
    assert_refused(evq_decode(&reader, evq_get_schema(bus), &event, &error), EVQ_ERROR_INCOMPATIBLE,
                   "could be `Tick` or `art.Tick`");
    assert_ok(realm_decode(&reader, &event, &error));
    evq_writer sizer = evq_make_sizer();
    assert_refused(evq_encode_hello(&sizer, evq_get_schema(bus), &error), EVQ_ERROR_SCHEMA,
                   "`art.Tick` and `realm.Tick` have one id");
    evq_destroy(bus);
}

static void both_decoders_take_exactly_the_unions_of_flags(void **state) {
    (void)state;
    uint8_t bytes[9], scratch[64];
    evq_writer writer = evq_make_writer(bytes, sizeof bytes);
    assert_ok(realm_encode_damage(&writer, realm_make_damage(1), &error));
    for (unsigned harm = 0; harm < 256; harm++) {
        bytes[8] = (uint8_t)harm;
        const evq_status expected = harm < 8 ? EVQ_OK : EVQ_ERROR_MALFORMED;
        evq_reader reader = evq_make_reader(bytes, sizeof bytes, scratch, sizeof scratch), other = reader;
        assert_int_equal(evq_decode(&reader, &realm_schema, &(evq_event){0}, &error), expected);
        assert_int_equal(realm_decode_damage(&other, &(realm_damage_args){0}, &error), expected);
    }
}

static void a_query_has_no_packets(void **state) {
    (void)state;
    const evq_event query = {
        .type = REALM_EVENT_RESIST, .args = &(realm_resist_args){0}, .schema = &realm_schema};
    evq_writer sizer = evq_make_sizer();
    assert_refused(evq_encode(&sizer, &query, &error), EVQ_ERROR_VALUE, "`Resist` is a query");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hello_depends_only_on_the_modules_with_packets),
        cmocka_unit_test(a_mismatch_names_the_module),
        cmocka_unit_test(a_buffer_sized_for_one_schema_still_serves),
        cmocka_unit_test(a_damaged_list_is_refused),
        cmocka_unit_test(version_2_is_written_and_read),
        cmocka_unit_test(an_id_that_two_modules_share_is_never_guessed_at),
        cmocka_unit_test(both_decoders_take_exactly_the_unions_of_flags),
        cmocka_unit_test(a_query_has_no_packets),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_mods);
}
