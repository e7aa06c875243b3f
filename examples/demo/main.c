/* evq-demo: runs a scene for seven seconds of game time, and prints what happens. */
#include <stdlib.h>

#include "scene.h"
#include "timeline.h"

static evq_status play(evq_bus *bus) {
    const evq_time frame = evq_seconds(1.0 / 60);
    evq_status status = EVQ_OK;
    scene_start(bus);
    for (evq_time now = 0; status == EVQ_OK && now <= evq_seconds(7); now += frame)
        status = evq_dispatch(bus, now);
    return status;
}

int main(void) {
    evq_bus *bus = evq_create(&game_schema, NULL);
    if (!bus) return EXIT_FAILURE;
    scene world = {0};
    timeline_listen(bus);
    scene_listen(&world, bus);
    const evq_status status = play(bus);
    evq_destroy(bus);
    return status == EVQ_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
