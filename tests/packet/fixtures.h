/* What the tests of packets, objects and JSON share. */
#ifndef EVQ_TESTS_FIXTURES_H
#define EVQ_TESTS_FIXTURES_H

#include <stdio.h>
#include <stdlib.h>

#include "support/testing.h"

static evq_error error;

#define assert_ok(call)                                                                                      \
    do {                                                                                                     \
        if ((call) != EVQ_OK) fail_msg("%s", error.message);                                                 \
    } while (0)

/* For a call that was given `&error`. */
#define assert_refused(call, expected_status, part)                                                          \
    do {                                                                                                     \
        error = (evq_error){0};                                                                              \
        assert_int_equal(call, expected_status);                                                             \
        assert_contains(error.message, part);                                                                \
        assert_int_equal(error.status, expected_status);                                                     \
    } while (0)

/* Lets assert_refused check a call that returns NULL on failure. */
static inline evq_status status_of(const void *result) {
    return result ? EVQ_OK : error.status;
}

typedef struct golden {
    char bytes[4096]; /* terminated */
    size_t size;
} golden;

static inline golden read_golden(const char *path) {
    golden result = {{0}, 0};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    result.size = fread(result.bytes, 1, sizeof result.bytes, file);
    fclose(file);
    assert_in_range(result.size, 1, sizeof result.bytes - 1);
    return result;
}

/* An allocator that counts what is held, and fails once `allowed` runs out. */
typedef struct budget {
    size_t allowed, calls, bytes;
} budget;

static inline void *budget_allocate(size_t size, void *user) {
    budget *b = user;
    if (b->calls++ >= b->allowed) return NULL;
    b->bytes += size;
    return malloc(size);
}

static inline void budget_release(void *memory, size_t size, void *user) {
    ((budget *)user)->bytes -= size;
    free(memory);
}

#endif
