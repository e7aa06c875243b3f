#include "siege.h"

#include <inttypes.h>
#include <stdio.h>

#include <evq/save.h>

enum { HARVEST_TURNS = 10, TRAINING_TURNS = 8, MARCH_TURNS = 25, HARVEST_GOLD = 30, SOLDIER_GOLD = 5 };

static castle *castle_of(const evq_event *event, void *user) {
    return &((siege *)user)->castles[event->target];
}

static uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static evq_flow on_recruit(const evq_event *event, const siege_recruit_args *order, void *user) {
    castle *home = castle_of(event, user);
    const uint8_t soldiers = (uint8_t)least(order->soldiers, home->gold / SOLDIER_GOLD);
    home->gold -= (uint32_t)soldiers * SOLDIER_GOLD;
    siege_post_trained(event->bus, event->target, siege_make_trained(soldiers), evq_after(TRAINING_TURNS));
    return EVQ_PASS;
}

static evq_flow on_raid(const evq_event *event, const siege_raid_args *order, void *user) {
    castle *home = castle_of(event, user);
    const uint8_t soldiers = (uint8_t)least(order->soldiers, home->soldiers);
    const evq_target enemy = 1 - event->target;
    home->soldiers -= soldiers;
    siege_post_raid_arrives(event->bus, enemy, siege_make_raid_arrives(soldiers), evq_after(MARCH_TURNS));
    return EVQ_PASS;
}

static evq_flow on_taunt(const evq_event *event, const siege_taunt_args *taunt, void *user) {
    (void)user;
    printf("turn %" PRId64 ": player %" PRIu64 " says \"%s\"\n", event->time, event->target, taunt->text);
    return EVQ_PASS;
}

static evq_flow on_harvest(const evq_event *event, const siege_harvest_args *args, void *user) {
    (void)args;
    castle_of(event, user)->gold += HARVEST_GOLD;
    return EVQ_PASS;
}

static evq_flow on_trained(const evq_event *event, const siege_trained_args *trained, void *user) {
    castle_of(event, user)->soldiers += trained->soldiers;
    return EVQ_PASS;
}

static evq_flow on_raid_arrives(const evq_event *event, const siege_raid_arrives_args *raid, void *user) {
    castle *home = castle_of(event, user);
    const uint32_t fallen = least(home->soldiers, raid->soldiers);
    home->soldiers -= fallen;
    home->gold -= least(home->gold, (raid->soldiers - fallen) * SOLDIER_GOLD);
    return EVQ_PASS;
}

bool siege_start(siege *game) {
    *game = (siege){.bus = evq_create(&siege_schema, NULL)};
    if (!game->bus) return false;
    siege_on_recruit(game->bus, EVQ_ALL, on_recruit, game);
    siege_on_raid(game->bus, EVQ_ALL, on_raid, game);
    siege_on_taunt(game->bus, EVQ_ALL, on_taunt, game);
    siege_on_harvest(game->bus, EVQ_ALL, on_harvest, game);
    siege_on_trained(game->bus, EVQ_ALL, on_trained, game);
    siege_on_raid_arrives(game->bus, EVQ_ALL, on_raid_arrives, game);
    for (evq_target player = 0; player < PLAYERS; player++) {
        siege_post_harvest(game->bus, player, evq_every(HARVEST_TURNS));
    }
    return true;
}

uint64_t siege_checksum(const siege *game) {
    uint64_t checksum = evq_checksum(game->bus);
    for (const castle *home = game->castles; home < game->castles + PLAYERS; home++) {
        checksum = (checksum ^ ((uint64_t)home->gold << 32 | home->soldiers)) * 0x9e3779b97f4a7c15U;
        checksum ^= checksum >> 32;
    }
    return checksum;
}
