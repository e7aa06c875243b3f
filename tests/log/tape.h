/* What the log tests share: a log in memory, and buses to record and replay on. */
#ifndef EVQ_TESTS_TAPE_H
#define EVQ_TESTS_TAPE_H

#include <stdlib.h>

#include <evq/log.h>

#include "games.h"
#include "support/testing.h"

typedef struct tape {
    uint8_t *bytes;
    size_t size, position;
    size_t limit; /* the size at which the disk is full, or 0 */
    int writes;
} tape;

bool tape_write(const void *data, size_t size, void *user);
size_t tape_read(void *buffer, size_t size, void *user);

/* A bus that keeps its errors off stderr, and counts them unless `errors` is NULL. */
evq_bus *quiet_bus(const evq_schema *schema, int *errors);

void record_to(tape *t, evq_bus *bus, const evq_record_options *options);
tape record_tour(const evq_record_options *options);

/* Starts a replay from the tape's beginning. */
evq_status start_replay(tape *t, evq_bus *bus);

/* These step to the end, and the second starts and stops too. `info` may be NULL. */
evq_status finish_replay(evq_bus *bus, evq_replay_info *info);
evq_status replay(tape *t, evq_bus *bus, evq_replay_info *info);

#define assert_replays(t, bus, info)                                                                         \
    do {                                                                                                     \
        if (replay(t, bus, info) != EVQ_OK) fail_msg("%s", evq_last_error(bus)->message);                    \
    } while (0)

int run_record_tests(void);
int run_replay_tests(void);
int run_module_tests(void);
int run_verb_tests(void);
int run_memory_tests(void);

#endif
