/* A bus whose errors are counted, and a transcript of what it delivers. */
#ifndef CORE_FIXTURE_H
#define CORE_FIXTURE_H

#include "core_events.h"
#include "other_events.h"
#include "support/testing.h"

extern evq_bus *bus;
extern int errors;

/* Replaces `bus`. The error hook is filled in. */
void remake_bus(evq_config config);

int set_up(void **state);
int tear_down(void **state);
#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

/* Adds a word to the transcript. */
void note(const char *format, ...) EVQ_PRINTF(1, 2);

/* Handlers: the first notes "Move1@10" (type, number, time), the second its `user` string. */
evq_flow note_event(const evq_event *event, void *user);
evq_flow note_user(const evq_event *event, void *user);

/* Checks the transcript, and clears it. */
const char *take_transcript(void);
#define assert_heard(expected) assert_string_equal(take_transcript(), expected)

evq_handle post_move(uint32_t n, evq_when when);

#define assert_ok(status) assert_int_equal(status, EVQ_OK)

#endif
