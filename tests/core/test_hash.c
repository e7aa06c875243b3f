/* The hash that places targets must suit whatever an engine uses as one. */
#include "base/hash.h"
#include "support/testing.h"

/* The mean number of targets that a search passes, in a table that is half full. */
static double crowding(evq_target first, evq_target stride) {
    enum { SIZE = 1 << 11 };
    uint32_t counts[SIZE] = {0};
    double sum = 0;
    for (evq_target i = 0; i < SIZE / 2; i++) sum += ++counts[evqi_hash_target(first + i * stride, SIZE - 1)];
    return sum * 2 / SIZE;
}

static void ids_and_pointers_spread_over_a_table(void **state) {
    (void)state;
    assert_true(crowding(12345, 1) == 1);
    for (unsigned bit = 0; bit < 54; bit++) assert_true(crowding(0, UINT64_C(1) << bit) < 3);
    for (evq_target size = 16; size <= 1024; size += 16) assert_true(crowding(0x7f0012340000, size) < 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ids_and_pointers_spread_over_a_table)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
