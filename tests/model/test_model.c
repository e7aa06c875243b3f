/* Random games must behave as the sorted-list model says.
 * Usage: test_model [OPERATIONS [FIRST_SEED]] */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "script.h"
#include "support/testing.h"

static uint64_t wanted_operations = OPERATIONS;
static uint64_t first_seed = 1;

static void random_games_match_the_model(void **state) {
    (void)state;
    uint64_t operations = 0;
    uint64_t seed = first_seed;
    while (operations < wanted_operations) operations += script_run(seed++);
    printf("%" PRIu64 " operations matched, with seeds %" PRIu64 " to %" PRIu64 "\n", operations, first_seed,
           seed - 1);
}

int main(int argc, char **argv) {
    if (argc > 1) wanted_operations = strtoull(argv[1], NULL, 10);
    if (argc > 2) first_seed = strtoull(argv[2], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_games_match_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
