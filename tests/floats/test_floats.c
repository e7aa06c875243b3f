/* NaNs, infinities, -0 and subnormal numbers, wherever the runtime looks at a float. */
#include <stdio.h>

#include <evq/json.h>

#include "base/floats.h"
#include "floats_events.h"
#include "log/compare.h"
#include "save/convert.h"
#include "support/testing.h"

/* One value, in every form. */
static const struct {
    uint32_t single;
    uint64_t bits;
    const char *single_text, *text;
} values[] = {
    {0x7fc00000, 0x7ff8000000000000, "\"NaN\"", "\"NaN\""},
    {0x7f800000, 0x7ff0000000000000, "\"Infinity\"", "\"Infinity\""},
    {0xff800000, 0xfff0000000000000, "\"-Infinity\"", "\"-Infinity\""},
    {0x00000000, 0x0000000000000000, "0.0", "0.0"},
    {0x80000000, 0x8000000000000000, "-0.0", "-0.0"},
    {0x00000001, 0x36a0000000000000, "1e-45", "1.401298464324817e-45"},
    {0x807fffff, 0xb80fffffc0000000, "-1.1754942e-38", "-1.1754942106924411e-38"},
    {0x7f7fffff, 0x47efffffe0000000, "3.4028235e38", "3.4028234663852886e38"},
};

enum { VALUE_COUNT = sizeof values / sizeof *values, SMALLEST_F64 = 1 };

static evq_error error;

static evq_event event_of(evq_type type, const void *args) {
    return (evq_event){.type = type, .args = args, .schema = &floats_schema};
}

static evq_object *read_value(evq_type type, const char *value) {
    char text[200];
    snprintf(text, sizeof text, "{\"event\":\"%s\",\"args\":{\"value\":%s}}",
             evq_type_name(&floats_schema, type), value);
    return evq_json_read(&floats_schema, text, strlen(text), NULL, NULL, &error);
}

static void check_json(evq_type type, const char *value, const void *args, size_t size) {
    evq_object *object = read_value(type, value);
    assert_non_null(object);
    if (size) assert_memory_equal(evq_object_event(object)->args, args, size);
    char text[200], expected[100];
    assert_int_equal(evq_json_write(evq_object_event(object), text, sizeof text, NULL, &error), EVQ_OK);
    snprintf(expected, sizeof expected, "{\"value\":%s}", value);
    assert_contains(text, expected);
    evq_object_destroy(object);
}

static void json_keeps_every_value(void **state) {
    (void)state;
    for (size_t i = 0; i < VALUE_COUNT; i++) {
        check_json(FLOATS_EVENT_SINGLE, values[i].single_text, &values[i].single, sizeof(float));
        check_json(FLOATS_EVENT_DOUBLE, values[i].text, &values[i].bits, sizeof(double));
    }
    check_json(FLOATS_EVENT_DOUBLE, "5e-324", &(uint64_t){SMALLEST_F64}, sizeof(double));
    check_json(FLOATS_EVENT_ANY, "{\"float\":\"NaN\"}", NULL, 0);
    check_json(FLOATS_EVENT_ANY, "{\"float\":\"-Infinity\"}", NULL, 0);
    assert_null(read_value(FLOATS_EVENT_SINGLE, "3.5e38"));
    assert_null(read_value(FLOATS_EVENT_DOUBLE, "-1.8e308"));
    assert_null(read_value(FLOATS_EVENT_ANY, "1e999"));
}

/* Sets an argument, and then gets it back as `*bits`, unless it is refused. */
static evq_status set_and_get(evq_type type, uint64_t *bits) {
    evq_object *object = read_value(type, "0");
    evq_variant value = {.kind = EVQ_VARIANT_FLOAT};
    memcpy(&value.as, bits, sizeof *bits);
    const evq_status status = evq_set_arg(object, "value", value, &error);
    assert_int_equal(evq_get_arg(evq_object_event(object), "value", &value, &error), EVQ_OK);
    memcpy(bits, &value.as, sizeof *bits);
    evq_object_destroy(object);
    return status;
}

static void objects_keep_every_value(void **state) {
    (void)state;
    for (size_t i = 0; i < VALUE_COUNT; i++) {
        uint64_t bits = values[i].bits;
        assert_int_equal(set_and_get(FLOATS_EVENT_SINGLE, &bits), EVQ_OK);
        assert_true(bits == values[i].bits);
        assert_int_equal(set_and_get(FLOATS_EVENT_WHOLE, &bits),
                         evqi_float_magnitude(values[i].bits) ? EVQ_ERROR_VALUE : EVQ_OK);
    }
    assert_int_equal(set_and_get(FLOATS_EVENT_WHOLE, &(uint64_t){SMALLEST_F64}), EVQ_ERROR_VALUE);
    assert_int_equal(set_and_get(FLOATS_EVENT_SINGLE, &(uint64_t){0x47efffffefffffff}), EVQ_OK);
    assert_int_equal(set_and_get(FLOATS_EVENT_SINGLE, &(uint64_t){0x47effffff0000000}), EVQ_ERROR_VALUE);
}

/* NULL is expected of a conversion that is refused. */
static void check_conversion(evq_type from, const void *args, evq_type to, const void *expected) {
    evqi_memory memory;
    evqi_memory_init(&memory, NULL, NULL);
    evqi_buffer storage = {.memory = &memory};
    const evq_type_info *types = floats_schema.types;
    assert_int_equal(evqi_convert_args(&types[from], args, &types[to], NULL, &storage, &error),
                     expected ? EVQ_OK : EVQ_ERROR_INCOMPATIBLE);
    if (expected) assert_memory_equal(evqi_buffer_room(&storage).data, expected, types[to].args.size);
    evqi_buffer_release(&storage);
}

static void a_changed_type_keeps_every_value_or_refuses(void **state) {
    (void)state;
    for (size_t i = 0; i < VALUE_COUNT; i++) {
        check_conversion(FLOATS_EVENT_SINGLE, &values[i].single, FLOATS_EVENT_DOUBLE, &values[i].bits);
        check_conversion(FLOATS_EVENT_DOUBLE, &values[i].bits, FLOATS_EVENT_SINGLE, &values[i].single);
    }
    check_conversion(FLOATS_EVENT_WHOLE, &(int64_t){-3}, FLOATS_EVENT_SINGLE, &(float){-3});
    check_conversion(FLOATS_EVENT_DOUBLE, &(uint64_t){SMALLEST_F64}, FLOATS_EVENT_SINGLE, NULL);
    check_conversion(FLOATS_EVENT_DOUBLE, &(double){0.1}, FLOATS_EVENT_SINGLE, NULL);
    check_conversion(FLOATS_EVENT_DOUBLE, &(double){1e39}, FLOATS_EVENT_SINGLE, NULL);
}

static bool differ(evq_event a, evq_event b) {
    evq_error difference = {EVQ_ERROR_DIVERGED, ""};
    return evqi_args_differ(&(evqi_comparison){"in A", "in B", &difference}, &a, NULL, &b);
}

static void only_nans_compare_alike(void **state) {
    (void)state;
    for (size_t i = 0; i < VALUE_COUNT; i++) {
        const evq_event single = event_of(FLOATS_EVENT_SINGLE, &values[i].single);
        for (size_t j = 0; j < VALUE_COUNT; j++) {
            assert_int_equal(differ(single, event_of(FLOATS_EVENT_SINGLE, &values[j].single)), i != j);
            assert_int_equal(differ(single, event_of(FLOATS_EVENT_DOUBLE, &values[j].bits)), i != j);
        }
        assert_int_equal(differ(single, event_of(FLOATS_EVENT_SINGLE, &(uint32_t){0xffc00123})), i != 0);
    }
}

/* Around a random f32 of each exponent: at it, just short of halfway to the next, halfway, and just past. */
static void rounding_to_f32_goes_to_the_nearest_and_then_to_even(void **state) {
    (void)state;
    uint64_t random = 1;
    for (uint32_t i = 0; i < 255 * 40; i++) {
        const uint32_t fraction =
            i < 255 ? 0x7fffff : random_below(&random, 1 << 23) >> random_below(&random, 23);
        const uint32_t low = i % 255 << 23 | fraction, high = low + 1;
        if (high == 0x7f800000) continue;
        const uint64_t below = evqi_load_float(EVQ_KIND_F32, &low),
                       above = evqi_load_float(EVQ_KIND_F32, &high);
        const uint64_t halfway = evqi_float_bits((evqi_float_number(below) + evqi_float_number(above)) / 2);
        uint32_t stored;
        evqi_store_float(EVQ_KIND_F32, &stored, below);
        assert_int_equal(stored, low);
        assert_true(evqi_round_float(EVQ_KIND_F32, halfway - 1) == below);
        assert_true(evqi_round_float(EVQ_KIND_F32, halfway) == (low % 2 ? above : below));
        assert_true(evqi_round_float(EVQ_KIND_F32, halfway + 1) == above);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_keeps_every_value),
        cmocka_unit_test(objects_keep_every_value),
        cmocka_unit_test(a_changed_type_keeps_every_value_or_refuses),
        cmocka_unit_test(only_nans_compare_alike),
        cmocka_unit_test(rounding_to_f32_goes_to_the_nearest_and_then_to_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
