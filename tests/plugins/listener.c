/* A plug-in with no events of its own. It is built from game.def, and from old_game.def. */
#include <stdio.h>

#include "game_events.h"
#include "plugin.h"

static evq_listener listeners[2];

static evq_flow hear_hit(const evq_event *event, const game_hit_args *hit, void *user) {
    (void)event, (void)user;
    printf("plug-in hears a hit of %d\n", (int)hit->amount);
    return EVQ_PASS;
}

static evq_flow hear_any(const evq_event *event, void *user) {
    (void)user;
    if (game_as_ping(event)) printf("plug-in hears ping %d\n", (int)game_as_ping(event)->number);
    if (game_as_hit(event)) printf("plug-in sees %s\n", game_as_hit(event)->weapon);
    return EVQ_PASS;
}

void plugin_start(evq_bus *bus) {
    listeners[0] = game_on_hit(bus, 1, hear_hit, NULL);
    listeners[1] = evq_on_any(bus, 1, hear_any, NULL);
    game_post_hit(bus, 2, game_make_hit(2, "dart"), evq_asap());
    game_post_ping(bus, 2, game_make_ping(3), evq_asap());
}

void plugin_stop(evq_bus *bus) {
    for (int i = 0; i < 2; i++) evq_unlisten(bus, listeners[i]);
}
