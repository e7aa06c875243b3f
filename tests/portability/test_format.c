/* The library's own printf, which every error message goes through. */
#include <inttypes.h>

#include "base/format.h"
#include "support/testing.h"

static char text[128];

EVQ_PRINTF(2, 3) static size_t print(size_t capacity, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const size_t length = evqi_format(text, capacity, format, values);
    va_end(values);
    return length;
}

#define assert_prints(expected, ...)                                                                         \
    do {                                                                                                     \
        assert_int_equal(print(sizeof text, __VA_ARGS__), strlen(expected));                                 \
        assert_string_equal(text, expected);                                                                 \
    } while (0)

static void integers_of_every_size(void **state) {
    (void)state;
    assert_prints("0 -1 4294967295 -2 3 4 -5 end", "%d %d %u %ld %lu %zu %zd %s", 0, -1, 4294967295U, -2L,
                  3UL, (size_t)4, (ptrdiff_t)-5, "end");
    assert_prints("-9223372036854775808 18446744073709551615 end", "%" PRId64 " %" PRIu64 " %s", INT64_MIN,
                  UINT64_MAX, "end");
    assert_prints("0a 1ff -007 000000ab00000001", "%02x %02x %04d %016" PRIx64, 10U, 511U, -7,
                  UINT64_C(0xab00000001));
}

static void text_and_reals(void **state) {
    (void)state;
    const char unended[2] = {'a', 'b'};
    assert_prints("ab||cd|%s|x 100%", "%.*s|%.0s|%.9s|%s|%c 100%%", 2, unended, "gone", "cd", "%s", 'x');
    assert_prints("0.1 0.333333 0.3333333333333333", "%.16g %g %.16g", 0.1, 1.0 / 3, 1.0 / 3);
}

static void long_text_is_cut_and_counted(void **state) {
    (void)state;
    text[5] = '!';
    assert_int_equal(print(5, "ab%u", 12345U), 7);
    assert_memory_equal(text, "ab12\0!", 6);
    assert_int_equal(print(1, "%s", "abc"), 3);
    assert_string_equal(text, "");
}

static void an_unknown_conversion_ends_the_text(void **state) {
    (void)state;
    assert_prints("at ", "at %p, %s", (void *)text, "unread");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_of_every_size),
        cmocka_unit_test(text_and_reals),
        cmocka_unit_test(long_text_is_cut_and_counted),
        cmocka_unit_test(an_unknown_conversion_ends_the_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
