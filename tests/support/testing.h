/* What every cmocka test includes: cmocka, a seeded generator, and checks on errors. */
#ifndef EVQ_TESTS_TESTING_H
#define EVQ_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <evq/evq.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <cmocka.h>
#ifdef __cplusplus
}
#endif

#define assert_contains(text, part)                                                                          \
    do {                                                                                                     \
        if (!strstr(text, part)) fail_msg("\"%s\" does not contain \"%s\"", text, part);                     \
    } while (0)

/* Checks the bus's latest failure. */
#define assert_failed(bus, expected_status, part)                                                            \
    do {                                                                                                     \
        assert_contains(evq_last_error(bus)->message, part);                                                 \
        assert_int_equal(evq_last_error(bus)->status, expected_status);                                      \
    } while (0)

/* An error hook for tests that expect failures. `user` is an int that counts them, or NULL. */
static inline void count_errors(const evq_error *error, void *user) {
    (void)error;
    if (user) ++*(int *)user;
}

/* SplitMix64: the same sequence from a seed on every platform. */
static inline uint64_t random_bits(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline uint32_t random_below(uint64_t *state, uint32_t limit) {
    return (uint32_t)(random_bits(state) % limit);
}

#endif
