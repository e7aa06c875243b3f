/* Damaged saves, and saves whose CRCs are right but whose contents are not. */
#include "scene.h"
#include "seal.h"

static void every_truncation_and_flipped_bit_is_refused(void **state) {
    (void)state;
    const golden save = saved_scene();
    evq_bus *bus = make_scene();
    evq_dispatch(bus, 300);
    const golden before = save_of(bus);
    const uint64_t checksum = evq_checksum(bus);
    golden damaged = save;
    for (damaged.size = 0; damaged.size < save.size; damaged.size++) {
        assert_int_equal(load(bus, &damaged), EVQ_ERROR_TRUNCATED);
        assert_int_equal(load_as_stream(bus, &damaged), EVQ_ERROR_TRUNCATED);
    }
    for (size_t bit = 0; bit < 8 * save.size; bit++) {
        uint8_t *byte = (uint8_t *)damaged.bytes + bit / 8;
        *byte ^= (uint8_t)(1U << bit % 8);
        assert_int_equal((bit % 3 ? load(bus, &damaged) : load_as_stream(bus, &damaged)),
                         EVQ_ERROR_MALFORMED);
        assert_contains(evq_last_error(bus)->message, bit < 8 * VERSION_AT ? "not an evq save" : "damaged");
        assert_int_equal(evq_checksum(bus), checksum);
        *byte ^= (uint8_t)(1U << bit % 8);
    }
    assert_saves_as(bus, &before);
    evq_destroy(bus);
}

/* ---- Saves put together as docs/save-format.md says ---- */

enum { U8 = 6, ENUM = 15, STRUCT = 16, FIXED = 1, SCHEMA_AT = HEADER_SIZE + 4 };

static size_t put(golden *save, uint64_t number, size_t size) {
    poke(save->bytes, save->size, number, size);
    save->size += size;
    return save->size - size;
}

static size_t put_name(golden *save, const char *name) {
    const size_t at = save->size;
    do put(save, (uint8_t)*name, 1);
    while (*name++);
    return at;
}

/* A save of one repeating `Empty`, with an argument that is `depth` structs deep, each an array of `length`.
 */
typedef struct forgery {
    golden save;
    size_t definition_at, type_at, field_at, state_at, event_at;
} forgery;

static size_t put_field(golden *save, uint32_t depth, uint32_t length) {
    put(save, 1, 4);
    put_name(save, "f");
    const size_t at = put(save, depth ? STRUCT : U8, 1);
    put(save, FIXED, 1);
    put(save, length, 4);
    if (depth) put(save, depth - 1, 4);
    return at;
}

static void put_schema(forgery *f, uint32_t depth, uint32_t length) {
    golden *save = &f->save;
    const uint32_t counts[] = {1, depth, 1, 0, depth + 1};
    for (int i = 0; i < 5; i++) put(save, counts[i], 4);
    put(save, 0, 8);
    put_name(save, "forged");
    put_name(save, "main");
    for (uint32_t i = 0; i < depth; i++) {
        put_name(save, "S");
        f->definition_at = put(save, STRUCT, 1);
        put_field(save, i, length);
    }
    put_name(save, "Empty");
    f->type_at = put(save, 0, 8); /* id and priority */
    put(save, 0, 6);              /* phase, flags and base */
    f->field_at = put_field(save, depth, length);
    poke(save->bytes, HEADER_SIZE, save->size - SCHEMA_AT, 4);
}

static forgery forge(uint32_t depth, uint32_t length) {
    forgery f = {.save = {"\211EVQSAV\n\1", SCHEMA_AT}};
    golden *save = &f.save;
    put_schema(&f, depth, length);
    f.state_at = put(save, 2, 8); /* the next handle */
    put(save, 1, 8);              /* one event */
    save->size += 34;             /* no dispatch */
    put(save, 10, 8);             /* the clock */
    f.event_at = put(save, 0, 5); /* type and phase */
    put(save, 4, 1);              /* it repeats */
    put(save, 0, 4);
    const uint64_t handle_order_target_time[] = {1, 1, 5, 15};
    for (int i = 0; i < 4; i++) put(save, handle_order_target_time[i], 8);
    put(save, 1, 4);
    put(save, 20, 8); /* the period */
    put(save, 0, 1);  /* the argument */
    save->size += 4;
    seal(save->bytes, save->size);
    return f;
}

enum { MODEST = 1 << 20 };

static void assert_never_loads(golden save, evq_status status, const char *cause) {
    evq_bus *bus = make_bus_with(&every_schema, (evq_config){.start_time = 3});
    const size_t bytes = evq_get_stats(bus).bytes;
    assert_bus_refused(bus, load(bus, &save), status, cause);
    assert_bus_refused(bus, load_as_stream(bus, &save), status, cause);
    assert_true(evq_now(bus, 0) == 3 && evq_pending_count(bus) == 0);
    assert_true(evq_get_stats(bus).bytes == bytes && evq_get_stats(bus).peak_bytes < bytes + MODEST);
    evq_destroy(bus);
}

static golden edited(golden save, size_t at, uint64_t number, size_t size) {
    poke(save.bytes, at, number, size);
    seal(save.bytes, save.size);
    return save;
}

static void assert_malformed(const forgery *f, size_t at, uint64_t number, size_t size, const char *cause) {
    assert_never_loads(edited(f->save, at, number, size), EVQ_ERROR_MALFORMED, cause);
}

static void a_save_written_from_the_description_loads(void **state) {
    (void)state;
    const forgery f = forge(40, 1);
    evq_bus *bus = make_bus(&every_schema);
    assert_done(bus, load(bus, &f.save));
    const evq_pending event = pending(bus, 1);
    assert_true(event.event.type == EVERY_EVENT_EMPTY && event.time_left == 5 && event.period == 20);
    evq_destroy(bus);
}

static void a_newer_version_is_refused_by_name(void **state) {
    (void)state;
    assert_never_loads(edited(saved_scene(), VERSION_AT, 3, 4), EVQ_ERROR_INCOMPATIBLE,
                       "format version 3, and this evq reads up to version 2");
}

static void a_period_of_zero_is_refused(void **state) {
    (void)state;
    const forgery f = forge(0, 1);
    assert_never_loads(edited(f.save, f.event_at + 46, 0, 8), EVQ_ERROR_TIME, "the period of Empty is 0");
    assert_never_loads(edited(f.save, f.event_at + 46, UINT64_MAX, 8), EVQ_ERROR_TIME, "is -1");
}

static void impossible_events_are_refused(void **state) {
    (void)state;
    const forgery f = forge(0, 1);
    assert_malformed(&f, f.state_at, 0, 8, "next handle");
    assert_malformed(&f, f.state_at + 8, 0, 8, "bytes after its last event");
    assert_malformed(&f, f.state_at + 8, UINT64_MAX, 8, "more than its size allows");
    assert_malformed(&f, f.state_at + 16, 3, 1, "unfinished dispatch");
    assert_malformed(&f, f.event_at, 1, 4, "unknown type");
    assert_malformed(&f, f.event_at + 4, 1, 1, "unknown type, phase");
    assert_malformed(&f, f.event_at + 5, 36, 1, "or flag");
    assert_malformed(&f, f.event_at + 10, 2, 8, "its handle is impossible");
    assert_malformed(&f, f.event_at + 34, 9, 8, "due before its clock");
    assert_malformed(&f, f.event_at + 42, 0, 4, "the arguments of Empty have the wrong size");
    assert_malformed(&f, f.type_at + 9, 2, 1, "@local");
}

static void impossible_schemas_are_refused(void **state) {
    (void)state;
    const forgery f = forge(1, 1);
    assert_malformed(&f, HEADER_SIZE, 3, 4, "ends too soon");
    assert_malformed(&f, HEADER_SIZE, f.state_at - SCHEMA_AT + 1, 4, "bytes after its last type");
    assert_malformed(&f, SCHEMA_AT + 8, UINT32_MAX, 4, "more parts than it has room for");
    assert_malformed(&f, SCHEMA_AT + 16, 1, 4, "miscounts");
    assert_malformed(&f, f.type_at - 2, '\n', 1, "impossible name");
    assert_malformed(&f, f.definition_at, U8, 1, "miscounts");
    assert_malformed(&f, f.definition_at, U8, 5, "impossible enum");
    assert_malformed(&f, f.definition_at + 7, STRUCT, 1, "before defining it");
    assert_malformed(&f, f.type_at + 8, 1, 1, "phase that does not exist");
    assert_malformed(&f, f.type_at + 9, 4, 1, "unknown flags");
    assert_malformed(&f, f.type_at + 10, 1, 4, "too many ancestors");
    assert_malformed(&f, f.type_at + 10, 2, 4, "base does not exist");
    assert_malformed(&f, f.field_at, 17, 1, "unknown kind");
    assert_malformed(&f, f.field_at, ENUM, 1, "before defining it");
    assert_malformed(&f, f.field_at + 1, 3, 1, "unknown shape");
}

static void sizes_in_the_input_cost_no_memory(void **state) {
    (void)state;
    assert_never_loads(forge(41, 1).save, EVQ_ERROR_MALFORMED, "too deeply nested");
    assert_never_loads(forge(3, 65536).save, EVQ_ERROR_MALFORMED, "too large");
    assert_never_loads(forge(0, 0).save, EVQ_ERROR_MALFORMED, "too large");
    assert_never_loads(forge(19, 2).save, EVQ_ERROR_MALFORMED, "wrong size"); /* a struct of 1 MiB */

    const forgery f = forge(0, 1);
    const size_t sizes_at[] = {HEADER_SIZE, f.event_at + 42};
    for (int i = 0; i < 2; i++) {
        golden save = edited(f.save, sizes_at[i], 1U << 30, 4);
        seal_header(save.bytes, UINT64_C(1) << 40);
        assert_never_loads(save, EVQ_ERROR_TRUNCATED, "cut short");
    }
    golden save = f.save;
    seal_header(save.bytes, LEAST_SIZE - 1);
    assert_never_loads(save, EVQ_ERROR_MALFORMED, "its size is impossible");
}

/* ---- Tables that could not be loaded again ---- */

static void assert_never_saves(evq_field field, const char *cause) {
    const evq_type_info type = {.name = "E", .args = {"E", &field, 1, 1, 1, false}};
    evq_schema schema = every_schema;
    schema.types = &type;
    schema.type_count = 1;
    evq_bus *bus = make_bus(&schema);
    assert_bus_refused(bus, evq_measure_save(bus, NULL), EVQ_ERROR_SCHEMA, cause);
    evq_destroy(bus);
}

static void tables_past_the_limits_are_not_saved(void **state) {
    (void)state;
    assert_never_saves((evq_field){.name = "a\nb", .kind = EVQ_KIND_U8}, "control character");
    assert_never_saves(
        (evq_field){.name = "wide", .kind = EVQ_KIND_U8, .shape = EVQ_SHAPE_FIXED_ARRAY, .length = 1 << 21},
        "`wide` is too large");
    evq_struct_info tree = {"Tree", NULL, 1, 1, 1, false};
    const evq_field twigs = {
        .name = "twigs", .struct_info = &tree, .kind = EVQ_KIND_STRUCT, .shape = EVQ_SHAPE_VARIABLE_ARRAY};
    tree.fields = &twigs;
    assert_never_saves(twigs, "too deeply nested");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_and_flipped_bit_is_refused),
        cmocka_unit_test(a_save_written_from_the_description_loads),
        cmocka_unit_test(a_newer_version_is_refused_by_name),
        cmocka_unit_test(a_period_of_zero_is_refused),
        cmocka_unit_test(impossible_events_are_refused),
        cmocka_unit_test(impossible_schemas_are_refused),
        cmocka_unit_test(sizes_in_the_input_cost_no_memory),
        cmocka_unit_test(tables_past_the_limits_are_not_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
