/* Comparing arguments by tables that only a stored schema can give. */
#include "log/compare.h"
#include "support/testing.h"

static bool differ(const evq_enum_info *info, uint8_t a, uint8_t b) {
    const evq_field field = {.name = "harm", .kind = EVQ_KIND_ENUM, .enum_info = info};
    const evq_type_info type = {.name = "Burn", .args = {.fields = &field, .field_count = 1}};
    const evq_schema schema = {.types = &type, .type_count = 1};
    evq_error difference = {EVQ_ERROR_DIVERGED, ""};
    return evqi_args_differ(&(evqi_comparison){"in A", "in B", &difference},
                            &(evq_event){.schema = &schema, .args = &a}, NULL,
                            &(evq_event){.schema = &schema, .args = &b});
}

static void members_with_one_name_are_told_apart(void **state) {
    (void)state;
    const evq_enum_member members[] = {{.name = "fire", .value = 1}, {.name = "fire", .value = 2}};
    for (int is_flags = 0; is_flags < 2; is_flags++) {
        const evq_enum_info info = {
            .name = "Harm", .members = members, .member_count = 2, .kind = EVQ_KIND_U8, .is_flags = is_flags};
        for (int a = 1; a <= 2 + is_flags; a++) {
            for (int b = 1; b <= 2; b++) assert_int_equal(differ(&info, (uint8_t)a, (uint8_t)b), a != b);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(members_with_one_name_are_told_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
