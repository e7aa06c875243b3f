/* A longjmp out of a callback, as a script's error makes, leaves a bus that says why it will not go on. */
#include <setjmp.h>

#include <evq/save.h>
#include <evq/trace.h>

#include "firmware_events.h"
#include "support/testing.h"

static jmp_buf script_error;

static evq_flow jump_from_handler(const evq_event *event, void *user) {
    (void)event, (void)user;
    longjmp(script_error, 1);
}

static bool jump_from_visitor(const evq_pending *pending, void *user) {
    (void)pending, (void)user;
    longjmp(script_error, 1);
}

static void dispatch(evq_bus *bus) {
    evq_dispatch(bus, 1);
}

static void dispatch_traced(evq_bus *bus) {
    evq_trace_start(bus, NULL);
    evq_dispatch(bus, 1);
}

static void send_one(evq_bus *bus) {
    firmware_send_reading(bus, 1, firmware_make_reading(0, 0));
}

static void run(evq_bus *bus) {
    evq_run(bus, EVQ_FOREVER);
}

static void visit(evq_bus *bus) {
    evq_visit_pending(bus, jump_from_visitor, NULL);
}

static bool jumps(void (*call)(evq_bus *bus), evq_bus *bus) {
    if (setjmp(script_error)) return true;
    call(bus);
    return false;
}

static void the_bus_names_the_cause_and_can_be_saved(void **state) {
    (void)state;
    void (*const calls[])(evq_bus *) = {dispatch, dispatch_traced, send_one, run, visit};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        static char block[1 << 17]; /* since the bus cannot be destroyed */
        evq_bus *bus =
            evq_create(&firmware_schema,
                       &(evq_config){.block = block, .block_size = sizeof block, .on_error = count_errors});
        evq_on_any(bus, 1, jump_from_handler, NULL);
        firmware_post_reading(bus, 1, firmware_make_reading(0, 0), evq_at(1));
        const evq_handle later = firmware_post_reading(bus, 2, firmware_make_reading(0, 0), evq_at(5));
        assert_true(jumps(calls[i], bus));

        assert_int_equal(evq_dispatch(bus, 5), EVQ_ERROR_BUSY);
        assert_failed(bus, EVQ_ERROR_BUSY, "after a longjmp or an exception");

        char save[1024];
        evq_save_info info;
        assert_int_equal(evq_save(bus, save, sizeof save, &info), EVQ_OK);
        evq_bus *fresh = evq_create(&firmware_schema, NULL);
        assert_int_equal(evq_load(fresh, save, sizeof save, NULL, NULL), EVQ_OK);
        assert_true(evq_is_pending(fresh, later));
        evq_destroy(fresh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_bus_names_the_cause_and_can_be_saved)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
