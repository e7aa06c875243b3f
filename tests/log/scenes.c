/* Writes files for the tests of evq-log: log_scenes tour|save|brawl|endless FILE [FAULTY_HIT] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <evq/log.h>

#include "games.h"

static evq_status record_tour(evq_bus *bus, const char *path) {
    tour_listen(bus);
    tour_prepare(bus);
    const evq_status status = evq_record_file(bus, path, NULL);
    tour_play(bus);
    return status;
}

static evq_status record_brawl(evq_bus *bus, const char *path, brawl *game, evq_time end) {
    brawl_listen(game, bus);
    evq_status status = evq_record_file(bus, path, NULL);
    brawl_start(bus);
    for (evq_time now = 0; status == EVQ_OK && now <= end; now += 50) status = evq_dispatch(bus, now);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 3) return EXIT_FAILURE;
    evq_bus *bus = evq_create(&every_schema, NULL);
    brawl game = {.faulty_hit = argc > 3 ? strtoull(argv[3], NULL, 10) : 0};
    evq_status status = EVQ_ERROR_ARGUMENT;
    if (strcmp(argv[1], "tour") == 0) status = record_tour(bus, argv[2]);
    if (strcmp(argv[1], "brawl") == 0) status = record_brawl(bus, argv[2], &game, 100000);
    if (strcmp(argv[1], "endless") == 0) status = record_brawl(bus, argv[2], &game, 10000000);
    if (strcmp(argv[1], "save") == 0) {
        tour_prepare(bus);
        status = evq_save_file(bus, argv[2]);
    }
    evq_destroy(bus);
    return status == EVQ_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
