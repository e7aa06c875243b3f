/* The core in a fixed block, as firmware uses it. It prints the least block that each load needs.
 *
 * It prints no size_t or 64-bit value, because the small C libraries that it runs on cannot. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "firmware_events.h"

enum { STEP = 64, SECONDS = 20 };

static _Alignas(16) unsigned char block[96 * 1024];
static evq_error last_error;

static void keep_error(const evq_error *error, void *user) {
    (void)user;
    last_error = *error;
}

/* Counts a reading, and asks for the next. */
static evq_flow on_reading(const evq_event *event, const firmware_reading_args *reading, void *user) {
    ++*(unsigned *)user;
    firmware_post_reading(event->bus, event->target, *reading, evq_after(evq_seconds(1)));
    return EVQ_PASS;
}

/* Whether `timers` timers, each with a target of its own, can keep running in `size` bytes. */
static bool runs_in(size_t size, unsigned timers) {
    const evq_config config = {.block = block, .block_size = size, .on_error = keep_error};
    unsigned readings = 0;
    last_error.status = EVQ_OK;
    evq_bus *bus = evq_create(&firmware_schema, &config);
    if (!bus) return false;

    firmware_on_reading(bus, EVQ_ALL, on_reading, &readings);
    for (unsigned i = 0; i < timers && last_error.status == EVQ_OK; i++) {
        firmware_post_reading(bus, i, firmware_make_reading(i, 0), evq_after(evq_ms(1 + i * 37 % 1000)));
    }
    for (evq_time now = 0; now <= evq_seconds(SECONDS) && last_error.status == EVQ_OK; now += evq_ms(10)) {
        evq_dispatch(bus, now);
    }
    evq_destroy(bus);
    return last_error.status == EVQ_OK && readings == timers * SECONDS;
}

static bool report_least_block(unsigned timers) {
    for (size_t size = STEP; size <= sizeof block; size += STEP) {
        if (!runs_in(size, timers)) continue;
        printf("least block for %u pending: %u bytes\n", timers, (unsigned)size);
        return true;
    }
    printf("%u pending do not fit: %s\n", timers, last_error.message);
    return false;
}

static bool said(const char *part) {
    if (strstr(last_error.message, part)) return true;
    printf("\"%s\" does not contain \"%s\"\n", last_error.message, part);
    return false;
}

/* Messages hold sizes and 64-bit times, which a small printf would garble. */
static bool explains_failures(void) {
    const evq_config config = {.start_time = INT64_C(5000000000), .on_error = keep_error};
    evq_bus *bus = evq_create(&firmware_schema, &config);
    evq_dispatch(bus, -7);
    evq_destroy(bus);
    return said("5000000000") && said("-7") && !runs_in(32768, 100000) && said("32768") && said("Reading");
}

int main(void) {
    const bool fits = report_least_block(1) && report_least_block(16) && report_least_block(256);
    return fits && explains_failures() ? EXIT_SUCCESS : EXIT_FAILURE;
}
