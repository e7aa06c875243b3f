/* evq-demo: runs a scene for seven seconds of game time, and prints what happens. It can record the scene,
 * and replay a recording in place of its own script. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <evq/log.h>

#include "scene.h"
#include "timeline.h"

typedef struct options {
    const char *record, *replay;
} options;

static evq_status play(evq_bus *bus) {
    const evq_time frame = evq_seconds(1.0 / 60);
    evq_status status = EVQ_OK;
    scene_start(bus);
    for (evq_time now = 0; status == EVQ_OK && now <= evq_seconds(7); now += frame)
        status = evq_dispatch(bus, now);
    return status;
}

static evq_status replay(evq_bus *bus) {
    evq_replay_info info;
    evq_status status = EVQ_MORE;
    while (status == EVQ_MORE) status = evq_replay_step(bus, &info); /* a game would draw a frame here */
    if (status == EVQ_OK) printf("The replay matches the log: %" PRIu64 " deliveries.\n", info.deliveries);
    return status;
}

/* The bus's error hook has already printed the cause of any failure. */
static bool run(evq_bus *bus, options chosen) {
    if (chosen.replay && evq_replay_file(bus, chosen.replay) != EVQ_OK) return false;
    if (chosen.record && evq_record_file(bus, chosen.record, NULL) != EVQ_OK) return false;
    const evq_status status = chosen.replay ? replay(bus) : play(bus);
    return evq_record_stop(bus) == EVQ_OK && status == EVQ_OK;
}

static bool parse(int argc, char **argv, options *chosen) {
    for (int i = 1; i < argc; i += 2) {
        const bool is_record = strcmp(argv[i], "--record") == 0;
        if (i + 1 == argc || (!is_record && strcmp(argv[i], "--replay") != 0)) return false;
        *(is_record ? &chosen->record : &chosen->replay) = argv[i + 1];
    }
    return !chosen->record || !chosen->replay || strcmp(chosen->record, chosen->replay) != 0;
}

int main(int argc, char **argv) {
    options chosen = {0};
    if (!parse(argc, argv, &chosen)) {
        fputs("usage: evq-demo [--record FILE] [--replay ANOTHER_FILE]\n", stderr);
        return 2;
    }
    evq_bus *bus = evq_create(&game_schema, NULL);
    if (!bus) return EXIT_FAILURE;
    scene world = {0};
    timeline_listen(bus);
    scene_listen(&world, bus);
    const bool has_succeeded = run(bus, chosen);
    evq_destroy(bus);
    return has_succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
