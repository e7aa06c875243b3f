/* A plug-in with a module of its own. Removing the module takes its pending events and its listener along. */
#include <stdio.h>

#include <evq/trace.h>

#include "mod_events.h"
#include "plugin.h"

static evq_flow hear_burn(const evq_event *event, const mod_burn_args *burn, void *user) {
    (void)event, (void)user;
    printf("mod hears heat %d\n", (int)burn->heat);
    return EVQ_PASS;
}

static void release(void *user) {
    (void)user;
    puts("released");
}

void plugin_start(evq_bus *bus) {
    if (evq_add_schema(bus, &mod_schema) != EVQ_OK) return;
    evq_set_listener_release(bus, mod_on_burn(bus, 2, hear_burn, NULL), release);
    mod_post_burn(bus, 2, mod_make_burn(4, "torch"), evq_every(10));
    const evq_handle ping = game_post_ping(bus, 2, game_make_ping(5), evq_after(15));
    if (evq_trace_fate(bus, ping) != EVQ_FATE_PENDING) puts("the host's trace is hidden");
}

void plugin_stop(evq_bus *bus) {
    evq_remove_schema(bus, &mod_schema);
}
