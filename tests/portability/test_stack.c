/* Prints the stack that sends take when they are nested as deeply as a bus allows by default. Given a number
 * of bytes, it fails unless they take less. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include <evq/trace.h>

#include "firmware_events.h"

enum { DEPTH = 64 };

static uintptr_t deepest;

/* Where the stack ends. In WebAssembly this is the one in linear memory, which is the one that is small. */
static EVQ_NOINLINE void note_stack(uintptr_t *position) {
    volatile char local = 0;
    *position = (uintptr_t)&local; /* NOLINT(clang-analyzer-core.StackAddressEscape): never followed */
}

static evq_flow send_another(const evq_event *event, const firmware_reading_args *reading, void *user) {
    (void)user;
    if (reading->value < DEPTH) {
        firmware_send_reading(event->bus, event->target, firmware_make_reading(0, reading->value + 1));
    } else {
        note_stack(&deepest);
    }
    return EVQ_PASS;
}

static evq_flow ignore(const evq_event *event, void *user) {
    (void)event, (void)user;
    return EVQ_PASS;
}

static bool fits(evq_bus *bus, const char *what, unsigned long limit) {
    uintptr_t start;
    note_stack(&start);
    deepest = start;
    firmware_send_reading(bus, 1, firmware_make_reading(0, 1));
    const unsigned long bytes = (unsigned long)(start - deepest);
    printf("stack for %d nested sends, %s: %lu bytes\n", DEPTH, what, bytes);
    return bytes > 0 && bytes < limit;
}

int main(int argc, char **argv) {
    const unsigned long limit = argc > 1 ? strtoul(argv[1], NULL, 10) : ULONG_MAX;
    evq_bus *bus = evq_create(&firmware_schema, NULL);
    firmware_on_reading(bus, 1, send_another, NULL);
    bool is_right = fits(bus, "one listener", limit);

    evq_on(bus, FIRMWARE_EVENT_READING, EVQ_ALL, ignore, NULL);
    evq_on_any(bus, 1, ignore, NULL);
    evq_on_any(bus, EVQ_ALL, ignore, NULL);
    is_right &= evq_trace_start(bus, NULL) == EVQ_OK && fits(bus, "every kind of listener, traced", limit);
    evq_destroy(bus);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
