#include "rules.h"

#include <math.h>

#define STEP_SECONDS 0.008f
#define SHIP_SPEED 380.0f
#define SMALL_ROCK 20.0f

enum { ROUND_SECONDS = 60, WAVE_MS = 5000, LIVES = 3 };

/* The generator's state is in the world, so the same rocks fall again after a load or a rewind. */
static float random_between(arcade_world *world, float low, float high) {
    world->random = world->random * 1664525U + 1013904223U;
    return low + (high - low) * (float)(world->random >> 8) / (1 << 24);
}

static bool is_within(const arcade_body *a, const arcade_body *b, float distance) {
    return hypotf(a->at.x - b->at.x, a->at.y - b->at.y) < distance;
}

/* ---- Bodies coming and going ---- */

static arcade_body make_body(arcade_kind kind, arcade_vec at, arcade_vec velocity, float radius) {
    const int8_t health = kind == ARCADE_KIND_ROCK && radius > SMALL_ROCK ? 2 : 1;
    return (arcade_body){.kind = kind, .at = at, .velocity = velocity, .radius = radius, .health = health};
}

static void spawn_now(evq_bus *bus, arcade_kind kind, arcade_vec at, arcade_vec velocity, float radius) {
    arcade_post_spawn(bus, EVQ_ALL, arcade_make_spawn(make_body(kind, at, velocity, radius)), evq_asap());
}

/* Returns the body's index, or 0 if there is no room. */
static uint8_t add_body(evq_bus *bus, arcade_world *world, const arcade_body *body) {
    uint8_t id = SHIP + 1;
    while (id < MAX_BODIES && world->bodies[id].kind != ARCADE_KIND_NONE) id++;
    if (id == MAX_BODIES) return 0;
    world->bodies[id] = *body;
    if (body->kind == ARCADE_KIND_MINE) {
        arcade_post_detonate(bus, id, evq_after(evq_seconds(FUSE_SECONDS)));
    } else if (body->kind == ARCADE_KIND_BLAST) {
        arcade_post_vanish(bus, id, evq_after(evq_seconds(BLAST_SECONDS)));
    }
    return id;
}

static evq_flow on_spawn(const evq_event *event, const arcade_spawn_args *args, void *user) {
    add_body(event->bus, user, &args->body);
    return EVQ_PASS;
}

/* Nothing stays pending for the body, so the next one to take its index inherits no fuse and no damage. */
static void remove_body(evq_bus *bus, arcade_world *world, evq_target id) {
    world->bodies[id].kind = ARCADE_KIND_NONE;
    evq_cancel_target(bus, id);
}

static evq_flow on_vanish(const evq_event *event, const arcade_vanish_args *args, void *user) {
    (void)args;
    remove_body(event->bus, user, event->target);
    return EVQ_PASS;
}

/* ---- The round ---- */

/* A wave posts all its arrivals ahead of time, and then the next wave. */
static evq_flow on_wave(const evq_event *event, const arcade_wave_args *wave, void *user) {
    arcade_world *world = user;
    const int count = 6 + wave->number;
    for (int i = 0; i < count; i++) {
        const arcade_vec at = {random_between(world, 40, FIELD_WIDTH - 40), -40};
        arcade_vec velocity = {random_between(world, -30, 30), random_between(world, 80, 140)};
        velocity.y += 8 * (float)wave->number;
        arcade_body body = make_body(ARCADE_KIND_ROCK, at, velocity, random_between(world, 14, 38));
        if (i % 5 == 4) body = make_body(ARCADE_KIND_MINE, at, (arcade_vec){0, 180}, 14);
        if (i == 2 && wave->number % 2) body = make_body(ARCADE_KIND_GIFT, at, (arcade_vec){0, 150}, 14);
        arcade_post_spawn(event->bus, EVQ_ALL, arcade_make_spawn(body),
                          evq_after(evq_ms(WAVE_MS) * i / count));
    }
    const arcade_wave_args next = arcade_make_wave((uint8_t)(wave->number + 1));
    arcade_post_wave(event->bus, EVQ_ALL, next, evq_after(evq_ms(WAVE_MS)));
    return EVQ_PASS;
}

static void end_round(evq_bus *bus, arcade_world *world, arcade_outcome outcome) {
    world->outcome = outcome;
    evq_cancel(bus, world->time_up);
    evq_cancel_type(bus, ARCADE_EVENT_WAVE);
}

static evq_flow on_time_up(const evq_event *event, const arcade_time_up_args *args, void *user) {
    (void)args;
    arcade_world *world = user;
    world->score += 500 * (uint32_t)world->bodies[SHIP].health;
    end_round(event->bus, world, ARCADE_OUTCOME_WON);
    return EVQ_PASS;
}

/* ---- The ship ---- */

static evq_flow on_steer(const evq_event *event, const arcade_steer_args *args, void *user) {
    (void)event;
    arcade_world *world = user;
    world->steering = args->direction;
    return EVQ_PASS;
}

static void fire_if_ready(evq_bus *bus, arcade_world *world) {
    if (!world->is_firing || world->outcome != ARCADE_OUTCOME_PLAYING) return;
    if (evq_is_pending(bus, world->gun_ready)) return;
    const bool is_boosted = evq_is_pending(bus, world->boost_ends);
    const arcade_vec nose = {world->bodies[SHIP].at.x, world->bodies[SHIP].at.y - 20};
    for (int side = -is_boosted; side <= is_boosted; side++) {
        spawn_now(bus, ARCADE_KIND_SHOT, nose, (arcade_vec){110 * (float)side, -720}, 4);
    }
    world->gun_ready = arcade_post_gun_ready(bus, SHIP, evq_after(evq_ms(is_boosted ? 150 : 220)));
}

static evq_flow on_trigger(const evq_event *event, const arcade_trigger_args *args, void *user) {
    arcade_world *world = user;
    world->is_firing = args->is_held;
    fire_if_ready(event->bus, world);
    return EVQ_PASS;
}

static evq_flow on_gun_ready(const evq_event *event, const arcade_gun_ready_args *args, void *user) {
    (void)args;
    fire_if_ready(event->bus, user);
    return EVQ_PASS;
}

/* A second gift adds to the time that the first has left. */
static void boost(evq_bus *bus, arcade_world *world) {
    const evq_time length = evq_seconds(6);
    if (evq_is_pending(bus, world->boost_ends)) {
        evq_reschedule(bus, world->boost_ends, evq_after(evq_time_left(bus, world->boost_ends) + length));
    } else {
        world->boost_ends = arcade_post_boost_ends(bus, SHIP, evq_after(length));
    }
    arcade_post_notice(bus, EVQ_ALL, arcade_make_notice("Triple shot!"), evq_asap());
}

/* ---- Damage ---- */

/* Hears the ship's damage before on_damage does. A hit that gets through raises the shield. */
static evq_flow shield(const evq_event *event, const arcade_damage_args *args, void *user) {
    (void)args;
    arcade_world *world = user;
    if (world->outcome != ARCADE_OUTCOME_PLAYING) return EVQ_CONSUME;
    if (evq_is_pending(event->bus, world->shield_ends)) return EVQ_CONSUME;
    world->shield_ends = arcade_post_shield_ends(event->bus, SHIP, evq_after(evq_seconds(2)));
    return EVQ_PASS;
}

static void shatter(evq_bus *bus, arcade_world *world, const arcade_body *body) {
    spawn_now(bus, ARCADE_KIND_BLAST, body->at, (arcade_vec){0, 0}, body->radius * 2);
    if (body->kind != ARCADE_KIND_ROCK || body->radius <= SMALL_ROCK) return;
    for (int side = -1; side <= 1; side += 2) {
        const arcade_vec velocity = {(float)side * random_between(world, 30, 90), body->velocity.y};
        spawn_now(bus, ARCADE_KIND_ROCK, body->at, velocity, body->radius / 2);
    }
}

static evq_flow on_damage(const evq_event *event, const arcade_damage_args *hit, void *user) {
    arcade_world *world = user;
    arcade_body *body = &world->bodies[event->target];
    body->health = (int8_t)(body->health - hit->amount);
    if (body->health > 0) return EVQ_PASS;
    if (event->sender == SHIP) world->score += body->kind == ARCADE_KIND_MINE ? 50 : 10;
    if (event->target == SHIP) end_round(event->bus, world, ARCADE_OUTCOME_LOST);
    shatter(event->bus, world, body);
    remove_body(event->bus, world, event->target);
    return EVQ_PASS;
}

static bool is_solid(const arcade_body *body) {
    return body->kind == ARCADE_KIND_ROCK || body->kind == ARCADE_KIND_MINE ||
           body->kind == ARCADE_KIND_CUSTOM;
}

static evq_flow on_detonate(const evq_event *event, const arcade_detonate_args *args, void *user) {
    (void)args;
    arcade_world *world = user;
    const arcade_body mine = world->bodies[event->target];
    remove_body(event->bus, world, event->target);
    spawn_now(event->bus, ARCADE_KIND_BLAST, mine.at, (arcade_vec){0, 0}, MINE_REACH);
    for (evq_target id = 0; id < MAX_BODIES; id++) {
        const arcade_body *body = &world->bodies[id];
        if ((is_solid(body) || body->kind == ARCADE_KIND_SHIP) && is_within(body, &mine, MINE_REACH)) {
            arcade_post_damage(event->bus, id, arcade_make_damage(), evq_asap());
        }
    }
    return EVQ_PASS;
}

/* ---- Motion ---- */

static void collide(evq_bus *bus, arcade_world *world, evq_target ours, evq_target theirs) {
    const arcade_body *other = &world->bodies[theirs];
    if (ours == SHIP && other->kind == ARCADE_KIND_GIFT) {
        boost(bus, world);
        arcade_post_vanish(bus, theirs, evq_asap());
    } else if (ours == SHIP && is_solid(other)) {
        arcade_post_damage(bus, SHIP, arcade_make_damage(), evq_asap());
        arcade_post_damage(bus, theirs, (arcade_damage_args){.amount = other->health}, evq_asap());
    } else if (is_solid(other)) {
        arcade_post_damage(bus, theirs, arcade_make_damage(), evq_with_sender(evq_asap(), SHIP));
        arcade_post_vanish(bus, ours, evq_asap());
    }
}

static void find_collisions(evq_bus *bus, arcade_world *world, evq_target ours) {
    const arcade_body *body = &world->bodies[ours];
    for (evq_target theirs = SHIP + 1; theirs < MAX_BODIES; theirs++) {
        const arcade_body *other = &world->bodies[theirs];
        if (other->kind != ARCADE_KIND_NONE && is_within(body, other, body->radius + other->radius)) {
            collide(bus, world, ours, theirs);
        }
    }
}

static evq_flow on_step(const evq_event *event, const arcade_step_args *args, void *user) {
    (void)args;
    arcade_world *world = user;
    arcade_body *ship = &world->bodies[SHIP];
    ship->velocity.x += (SHIP_SPEED * (float)world->steering - ship->velocity.x) * 0.12f;
    ship->at.x = fminf(fmaxf(ship->at.x, 24), FIELD_WIDTH - 24);
    for (evq_target id = 0; id < MAX_BODIES; id++) {
        arcade_body *body = &world->bodies[id];
        if (body->kind == ARCADE_KIND_NONE) continue;
        body->at.x += body->velocity.x * STEP_SECONDS;
        body->at.y += body->velocity.y * STEP_SECONDS;
        body->age += STEP_SECONDS;
        const float ceiling = body->kind == ARCADE_KIND_SHOT ? 0 : -60;
        if (body->at.y < ceiling || body->at.y > FIELD_HEIGHT + 60) {
            arcade_post_vanish(event->bus, id, evq_asap());
        } else if (body->kind == ARCADE_KIND_SHIP || body->kind == ARCADE_KIND_SHOT) {
            find_collisions(event->bus, world, id);
        }
    }
    return EVQ_PASS;
}

/* ---- Mods ---- */

/* A mod may name any target, so this stops an event for one that is no body before any other listener. */
static evq_flow require_body(const evq_event *event, void *user) {
    (void)user;
    return event->target < MAX_BODIES ? EVQ_PASS : EVQ_CONSUME;
}

static evq_flow on_create(const evq_event *event, arcade_create_args *args, void *user) {
    args->id = add_body(event->bus, user, &args->body);
    return EVQ_PASS;
}

static evq_flow on_inspect(const evq_event *event, arcade_inspect_args *args, void *user) {
    args->body = ((const arcade_world *)user)->bodies[event->target];
    return EVQ_PASS;
}

static evq_flow on_move(const evq_event *event, const arcade_move_args *args, void *user) {
    ((arcade_world *)user)->bodies[event->target].velocity = args->velocity;
    return EVQ_PASS;
}

static evq_flow on_score(const evq_event *event, const arcade_score_args *args, void *user) {
    (void)event;
    ((arcade_world *)user)->score += args->points;
    return EVQ_PASS;
}

/* ---- Setting up ---- */

void rules_listen(evq_bus *bus, arcade_world *world) {
    const evq_type for_bodies[] = {ARCADE_EVENT_DAMAGE, ARCADE_EVENT_DETONATE, ARCADE_EVENT_VANISH,
                                   ARCADE_EVENT_INSPECT, ARCADE_EVENT_MOVE};
    for (size_t i = 0; i < sizeof for_bodies / sizeof *for_bodies; i++) {
        evq_set_listener_order(bus, evq_on(bus, for_bodies[i], EVQ_ALL, require_body, NULL), INT32_MIN);
    }
    arcade_on_steer(bus, SHIP, on_steer, world);
    arcade_on_trigger(bus, SHIP, on_trigger, world);
    arcade_on_gun_ready(bus, SHIP, on_gun_ready, world);
    arcade_on_damage(bus, SHIP, shield, world);
    arcade_on_damage(bus, EVQ_ALL, on_damage, world);
    arcade_on_spawn(bus, EVQ_ALL, on_spawn, world);
    arcade_on_detonate(bus, EVQ_ALL, on_detonate, world);
    arcade_on_vanish(bus, EVQ_ALL, on_vanish, world);
    arcade_on_step(bus, EVQ_ALL, on_step, world);
    arcade_on_wave(bus, EVQ_ALL, on_wave, world);
    arcade_on_time_up(bus, EVQ_ALL, on_time_up, world);
    arcade_on_create(bus, EVQ_ALL, on_create, world);
    arcade_on_inspect(bus, EVQ_ALL, on_inspect, world);
    arcade_on_move(bus, EVQ_ALL, on_move, world);
    arcade_on_score(bus, EVQ_ALL, on_score, world);
}

void rules_start(evq_bus *bus, arcade_world *world, uint32_t seed) {
    evq_cancel_all(bus);
    *world = (arcade_world){.random = seed};
    world->bodies[SHIP] = (arcade_body){.kind = ARCADE_KIND_SHIP,
                                        .at = {FIELD_WIDTH / 2.0f, FIELD_HEIGHT - 50},
                                        .radius = 13,
                                        .health = LIVES};
    world->time_up = arcade_post_time_up(bus, EVQ_ALL, evq_after(evq_seconds(ROUND_SECONDS)));
    arcade_post_step(bus, EVQ_ALL, evq_every(evq_seconds(STEP_SECONDS)));
    arcade_post_wave(bus, EVQ_ALL, arcade_make_wave(1), evq_asap());
}
