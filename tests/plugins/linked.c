/* A game that has listener.c linked into it, as an engine's library is. */
#include <stdio.h>

#include "game_events.h"
#include "plugin.h"

static evq_flow print_name(const evq_event *event, void *user) {
    (void)user;
    puts(evq_type_name(event->schema, event->type));
    return EVQ_PASS;
}

int main(void) {
    evq_bus *bus = evq_create(&game_schema, NULL);
    evq_on_any(bus, 2, print_name, NULL);
    plugin_start(bus);
    game_post_hit(bus, 1, game_make_hit(7, "axe"), evq_asap());
    evq_dispatch(bus, 0);
    evq_destroy(bus);
    return 0;
}
