/* Writes files for the tests of evq-log: log_scenes SCENE FILE [FAULTY_HIT] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <evq/log.h>

#include "annex.h"
#include "games.h"

static evq_status record_tour(evq_bus *bus, const char *path) {
    tour_listen(bus);
    tour_prepare(bus);
    const evq_status status = evq_record_file(bus, path, NULL);
    tour_play(bus);
    return status;
}

/* With `has_spare`, another module comes first and moves the numbers. */
static evq_status record_annex(const char *path, bool begins_with_module, bool has_spare) {
    const annex modules[] = {make_annex("annex", false), make_annex("extra", false),
                             make_annex("spare", false)};
    evq_bus *bus = evq_create(&every_schema, NULL);
    tour_listen(bus);
    if (has_spare) evq_add_schema(bus, modules[2].schema);
    if (begins_with_module) annex_prepare(bus, modules[0].schema);
    const evq_status status = evq_record_file(bus, path, NULL);
    annex_play(bus, modules[0].schema, modules[1].schema);
    evq_destroy(bus);
    for (size_t i = 0; i < 3; i++) evq_builder_destroy(modules[i].builder);
    return status;
}

/* The first schema derives from a module that has nothing to save. */
static evq_status record_heir(const char *path) {
    evq_builder *builders[2] = {evq_builder_create("engine", NULL, NULL, NULL)};
    evq_builder_add_event(builders[0], &(evq_event_spec){.name = "Input", .is_abstract = true}, NULL);
    const evq_schema *engine = evq_builder_finish(builders[0], NULL);
    builders[1] = evq_builder_create("game", engine, NULL, NULL);
    evq_builder_add_event(builders[1], &(evq_event_spec){.name = "Jump", .base = "engine.Input"}, NULL);
    evq_schema game = *evq_builder_finish(builders[1], NULL);
    game.imports = &engine;
    game.import_count = 1;
    evq_bus *bus = evq_create(&game, NULL);
    evq_post(bus, 0, 1, NULL, evq_asap());
    const evq_status status = evq_record_file(bus, path, NULL);
    evq_post(bus, 0, 2, NULL, evq_asap());
    evq_destroy(bus);
    evq_builder_destroy(builders[1]);
    evq_builder_destroy(builders[0]);
    return status;
}

static evq_status record_brawl(evq_bus *bus, const char *path, brawl *game, evq_time end) {
    brawl_listen(game, bus);
    evq_status status = evq_record_file(bus, path, NULL);
    brawl_start(bus);
    for (evq_time now = 0; status == EVQ_OK && now <= end; now += 50) status = evq_dispatch(bus, now);
    return status;
}

enum { CROWD = 100000 };

/* Two deliveries, one inside the other, that send very many events. */
static evq_flow stir_crowd(const evq_event *event, void *user) {
    (void)user;
    if (event->target == 1) every_send_jump(event->bus, CROWD, (every_jump_args){0});
    for (evq_target i = 0; i < CROWD / 2; i++)
        every_send_empty(event->bus, event->target == 1 ? i + CROWD / 2 : i);
    return event->target == 1 ? EVQ_CONSUME : EVQ_FAILED;
}

static evq_status record_crowd(evq_bus *bus, const char *path) {
    evq_on(bus, EVERY_EVENT_JUMP, EVQ_ALL, stir_crowd, NULL);
    const evq_status status = evq_record_file(bus, path, NULL);
    every_post_jump(bus, 1, (every_jump_args){0}, evq_asap());
    evq_dispatch(bus, 1);
    return status;
}

/* Very many events are pending at once, and then all are delivered. */
static evq_status record_backlog(evq_bus *bus, const char *path) {
    const evq_status status = evq_record_file(bus, path, NULL);
    for (evq_target i = 0; i < CROWD; i++) every_post_empty(bus, i, evq_asap());
    evq_dispatch(bus, 1);
    return status;
}

static evq_status record_poll_loop(evq_bus *bus, const char *path) {
    const evq_status status = evq_record_file(bus, path, NULL);
    every_post_jump(bus, 1, (every_jump_args){0}, evq_asap());
    while (evq_poll(bus, EVQ_ALL_PHASES, 1)) {
        evq_send(bus, EVERY_EVENT_EMPTY, 1, NULL);
        every_post_plain(bus, 1, (every_plain_args){0}, evq_after(5));
    }
    every_post_empty(bus, 1, evq_after(5));
    evq_dispatch(bus, 10);
    return status;
}

/* Awkward text in every place that takes text, and numbers at their limits. */
static evq_status record_extremes(const char *path) {
    static const char name[] = "caf\303\251\302\233\233", text[] = "\033[2J\a\177\302\233\377";
    evq_field fields[] = {{.name = name, .kind = EVQ_KIND_STRING}};
    evq_type_info types[] = {every_schema.types[EVERY_EVENT_NUMBERS], every_schema.types[EVERY_EVENT_EMPTY]};
    types[1].name = name;
    types[1].args = (evq_struct_info){.name = name,
                                      .size = sizeof(char *),
                                      .alignment = EVQ_ALIGNOF(char *),
                                      .field_count = 1,
                                      .fields = fields};
    evq_schema schema = every_schema;
    schema.name = name;
    schema.types = types;
    schema.type_count = 2;
    schema.phases = &(evq_phase_info){.name = name};
    schema.phase_count = 1;

    evq_bus *bus = evq_create(&schema, NULL);
    const evq_status status = evq_record_file(bus, path, NULL);
    const every_numbers_args numbers = {
        .d = INT64_MAX, .h = (uint64_t)INT64_MAX + 1, .single = 0.5F, .real = 0.00012345678901234567};
    post_from(bus, 1, 0, 1, &numbers, evq_at(INT64_MAX - 1));
    (evq_post)(evq_called_from(bus, text, 1), 1, 1, &(const char *){text}, evq_at(INT64_MAX - 1));
    evq_dispatch(bus, INT64_MAX - 1);
    evq_destroy(bus);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 3) return EXIT_FAILURE;
    evq_bus *bus = evq_create(&every_schema, NULL);
    brawl game = {.faulty_hit = argc > 3 ? strtoull(argv[3], NULL, 10) : 0};
    evq_status status = EVQ_ERROR_ARGUMENT;
    if (strcmp(argv[1], "tour") == 0) status = record_tour(bus, argv[2]);
    if (strcmp(argv[1], "annex") == 0) status = record_annex(argv[2], true, false);
    if (strcmp(argv[1], "late-annex") == 0) status = record_annex(argv[2], false, false);
    if (strcmp(argv[1], "moved-annex") == 0) status = record_annex(argv[2], true, true);
    if (strcmp(argv[1], "heir") == 0) status = record_heir(argv[2]);
    if (strcmp(argv[1], "brawl") == 0) status = record_brawl(bus, argv[2], &game, 100000);
    if (strcmp(argv[1], "endless") == 0) status = record_brawl(bus, argv[2], &game, 10000000);
    if (strcmp(argv[1], "crowd") == 0) status = record_crowd(bus, argv[2]);
    if (strcmp(argv[1], "backlog") == 0) status = record_backlog(bus, argv[2]);
    if (strcmp(argv[1], "poll") == 0) status = record_poll_loop(bus, argv[2]);
    if (strcmp(argv[1], "extremes") == 0) status = record_extremes(argv[2]);
    if (strcmp(argv[1], "save") == 0) {
        tour_prepare(bus);
        status = evq_save_file(bus, argv[2]);
    }
    evq_destroy(bus);
    return status == EVQ_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
