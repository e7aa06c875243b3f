#include "report.h"

#include <inttypes.h>
#include <stdio.h>

#include "rules.h"

static bool print_pending(const evq_pending *pending, void *user) {
    (void)user;
    const evq_event *event = &pending->event;
    if (event->phase != ARCADE_PHASE_PLAY) return false;
    printf("%s@%" PRId64 " ", evq_type_name(event->schema, event->type), event->time);
    return true;
}

void report_frame(const arcade_game *game) {
    const arcade_world *world = &game->world;
    printf("{\"ui\":%" PRId64 ",\"paused\":%d,\"rewinding\":%d,\"notice\":\"%s\",",
           evq_now(game->bus, ARCADE_PHASE_UI), game->is_paused, game->is_rewinding, game->notice);
    printf("\"play\":{\"clock\":%" PRId64 ",\"score\":%" PRIu32 ",\"random\":%" PRIu32 ",\"bodies\":[",
           evq_now(game->bus, ARCADE_PHASE_PLAY), world->score, world->random);
    for (int id = 0; id < MAX_BODIES; id++) {
        const arcade_body *body = &world->bodies[id];
        if (id != SHIP && body->kind == ARCADE_KIND_NONE) continue;
        printf("%s[%.3f,%.3f]", id == SHIP ? "" : ",", body->at.x, body->at.y);
    }
    printf("],\"pending\":\"");
    evq_visit_pending(game->bus, print_pending, NULL);
    printf("\"}}\n");
    fflush(stdout);
}
