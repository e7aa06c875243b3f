#include "scene.h"

#include <stdio.h>

#include "timeline.h"

void scene_start(evq_bus *bus) {
    game_send_level_started(bus, EVQ_ALL, game_make_level_started("harbour"));
    game_post_alarm_rang(bus, EVQ_ALL, game_make_alarm_rang("docks"), evq_after(evq_seconds(1.5)));
    game_post_grenade_thrown(bus, BROM, game_make_grenade_thrown(ADA, 3), evq_at(evq_seconds(2.5)));
    game_post_grenade_defused(bus, BROM, game_make_grenade_defused(BROM), evq_at(evq_seconds(3.5)));

    /* Due together, but Damage has the higher priority and overtakes. */
    game_post_dismount(bus, TRUCK, evq_at(evq_seconds(5)));
    game_post_damage(bus, ADA, game_make_damage(BROM, 12.5F, "wrench"), evq_at(evq_seconds(5)));
}

static evq_flow start_level(const evq_event *event, const game_level_started_args *args, void *user) {
    (void)args, (void)user;
    evq_bus *bus = event->bus;
    game_post_player_spawned(bus, ADA, game_make_player_spawned(ADA, "Ada", (game_vec3){1, 0, 2}),
                             evq_asap());
    game_post_player_spawned(bus, BROM, game_make_player_spawned(BROM, "Brom", (game_vec3){4, 0, 2}),
                             evq_after(evq_ms(250)));
    game_post_blink(bus, LIGHT, evq_every(evq_seconds(2)));
    return EVQ_PASS;
}

static evq_flow get_off(const evq_event *event, const game_dismount_args *args, void *user) {
    (void)event, (void)args;
    const player *self = user;
    timeline_note("%s gets off the truck", self->name);
    return EVQ_PASS;
}

static evq_flow take_damage(const evq_event *event, const game_damage_args *hit, void *user) {
    (void)event;
    player *self = user;
    self->health -= hit->amount;
    timeline_note("%s is hit by a %s and has %.1f health left", self->name, hit->weapon,
                  (double)self->health);
    return EVQ_PASS;
}

/* Each player listens on its own id, and hears only what is meant for it. */
static evq_flow spawn_player(const evq_event *event, const game_player_spawned_args *spawn, void *user) {
    scene *world = user;
    if (spawn->player >= ENTITY_COUNT) return EVQ_PASS;
    player *self = &world->players[spawn->player];
    snprintf(self->name, sizeof self->name, "%s", spawn->name);
    self->health = 100;
    game_on_dismount(event->bus, spawn->player, get_off, self);
    game_on_damage(event->bus, spawn->player, take_damage, self);
    return EVQ_PASS;
}

static evq_flow blink(const evq_event *event, const game_blink_args *args, void *user) {
    (void)event, (void)args;
    scene *world = user;
    world->is_light_on = !world->is_light_on;
    timeline_note("the light goes %s", world->is_light_on ? "on" : "off");
    return EVQ_PASS;
}

static evq_flow light_fuse(const evq_event *event, const game_grenade_thrown_args *grenade, void *user) {
    scene *world = user;
    game_damage_args blast = game_make_damage(grenade->thrower, 80, "grenade");
    blast.kind = GAME_DAMAGE_KIND_EXPLOSIVE;
    world->explosion =
        game_post_damage(event->bus, event->target, blast, evq_after(evq_seconds(grenade->fuse_seconds)));
    return EVQ_PASS;
}

static evq_flow defuse(const evq_event *event, const game_grenade_defused_args *args, void *user) {
    (void)args;
    const scene *world = user;
    const double seconds_left = (double)evq_time_left(event->bus, world->explosion) / (double)evq_seconds(1);
    if (evq_cancel(event->bus, world->explosion))
        timeline_note("%.1f s to spare: it never goes off", seconds_left);
    return EVQ_PASS;
}

/* The truck passes on whatever it hears, without knowing what it is. */
static evq_flow tell_passengers(const evq_event *event, void *user) {
    (void)user;
    if (event->target != TRUCK) return EVQ_PASS; /* they hear broadcasts themselves */
    evq_forward(event->bus, event, ADA);
    return evq_forward(event->bus, event, BROM);
}

void scene_listen(scene *world, evq_bus *bus) {
    game_on_level_started(bus, EVQ_ALL, start_level, world);
    game_on_player_spawned(bus, EVQ_ALL, spawn_player, world);
    game_on_blink(bus, LIGHT, blink, world);
    game_on_grenade_thrown(bus, EVQ_ALL, light_fuse, world);
    game_on_grenade_defused(bus, EVQ_ALL, defuse, world);
    evq_on_any(bus, TRUCK, tell_passengers, world);
}
