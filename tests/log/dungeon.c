/* The game of docs/debugging.md. It has a bug on purpose: the merchant dies, though nobody attacks her.
 *
 *     dungeon record|replay FILE [--fixed] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <evq/log.h>
#include <evq/trace.h>

#include "dungeon_events.h"

typedef struct creature {
    char name[16];
    int32_t health;
} creature;

typedef struct world {
    creature creatures[4]; /* by target; a dead one's place goes to the next that spawns */
    bool is_fixed, is_tracing;
} world;

static evq_flow spawn(const evq_event *event, const dungeon_spawned_args *args, void *user) {
    creature *self = &((world *)user)->creatures[event->target];
    snprintf(self->name, sizeof self->name, "%s", args->name);
    self->health = args->health;
    return EVQ_PASS;
}

static evq_flow take_blow(const evq_event *event, const dungeon_attacked_args *blow, void *user) {
    (void)user;
    evq_bus *bus = event->bus;
    dungeon_post_damage(bus, event->target, dungeon_make_damage(blow->power, "dagger"), evq_asap());
    if (blow->is_venomous)
        dungeon_post_poisoned(bus, event->target, dungeon_make_poisoned(4), evq_every(100));
    return EVQ_PASS;
}

static evq_flow suffer(const evq_event *event, const dungeon_poisoned_args *poison, void *user) {
    (void)user;
    return dungeon_send_damage(event->bus, event->target, dungeon_make_damage(poison->strength, "poison"));
}

static evq_flow take_damage(const evq_event *event, const dungeon_damage_args *damage, void *user) {
    creature *self = &((world *)user)->creatures[event->target];
    if (self->health <= 0) return EVQ_PASS;
    self->health -= damage->amount;
    if (self->health <= 0)
        dungeon_post_died(event->bus, event->target, dungeon_make_died(self->name), evq_asap());
    return EVQ_PASS;
}

static evq_flow die(const evq_event *event, const dungeon_died_args *death, void *user) {
    printf("%d: the %s dies\n", (int)event->time, death->name);

    if (((world *)user)->is_tracing && strcmp(death->name, "merchant") == 0) evq_why(event->bus);
    if (((world *)user)->is_fixed) evq_cancel_target(event->bus, event->target);
    dungeon_post_loot_dropped(event->bus, EVQ_ALL, dungeon_make_loot_dropped(5), evq_asap());
    return EVQ_PASS;
}

static void play(evq_bus *bus) {
    dungeon_post_spawned(bus, 1, dungeon_make_spawned("rat", 5), evq_asap());
    dungeon_post_spawned(bus, 2, dungeon_make_spawned("goblin", 12), evq_asap());
    for (evq_time now = 0; now <= 2000; now += 20) {
        if (now == 100) dungeon_post_attacked(bus, 2, dungeon_make_attacked(6, true), evq_at(now));
        if (now == 500) dungeon_post_attacked(bus, 1, dungeon_make_attacked(6, false), evq_at(now));
        if (now == 1240) dungeon_post_spawned(bus, 2, dungeon_make_spawned("merchant", 20), evq_at(now));
        evq_dispatch(bus, now);
    }
}

static bool replay(evq_bus *bus, const char *path) {
    if (evq_replay_file(bus, path) != EVQ_OK) return false;
    evq_status status = EVQ_MORE;
    while (status == EVQ_MORE) status = evq_replay_step(bus, NULL);
    return status == EVQ_OK;
}

int main(int argc, char **argv) {
    if (argc < 3) return EXIT_FAILURE;
    setvbuf(stdout, NULL, _IONBF, 0);
    world w = {.is_fixed = argc > 3 && strcmp(argv[3], "--fixed") == 0};
    evq_bus *bus = evq_create(&dungeon_schema, NULL);
    dungeon_on_spawned(bus, EVQ_ALL, spawn, &w);
    dungeon_on_attacked(bus, EVQ_ALL, take_blow, &w);
    dungeon_on_poisoned(bus, EVQ_ALL, suffer, &w);
    dungeon_on_damage(bus, EVQ_ALL, take_damage, &w);
    dungeon_on_died(bus, EVQ_ALL, die, &w);
    bool has_succeeded;
    if (strcmp(argv[1], "record") == 0) {
        has_succeeded = evq_record_file(bus, argv[2], NULL) == EVQ_OK;
        play(bus);
    } else {
        w.is_tracing = evq_trace_start(bus, NULL) == EVQ_OK;
        has_succeeded = replay(bus, argv[2]);
    }
    evq_destroy(bus);
    return has_succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
