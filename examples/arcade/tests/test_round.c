/* Plays whole rounds without a window. */
#include <stdio.h>
#include <stdlib.h>

#include "game.h"
#include "mods.h"
#include "rules.h"

#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(bool holds, const char *condition, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: false: %s\n", __FILE__, line, condition);
    exit(EXIT_FAILURE);
}

static evq_time play_clock(const arcade_game *game) {
    return evq_now(game->bus, ARCADE_PHASE_PLAY);
}

/* Keeps firing, and steers under the lowest thing that it still has time to hit. */
static controls autopilot(const arcade_world *world) {
    arcade_vec aim = {FIELD_WIDTH / 2.0f, 0};
    for (int id = SHIP + 1; id < MAX_BODIES; id++) {
        const arcade_body *body = &world->bodies[id];
        const bool is_falling = body->kind != ARCADE_KIND_NONE && body->velocity.y > 0;
        if (is_falling && body->at.y > aim.y && body->at.y < 380) aim = body->at;
    }
    const float gap = aim.x - world->bodies[SHIP].at.x;
    return (controls){.steering = (int8_t)((gap > 14) - (gap < -14)), .is_firing = true};
}

static void fly_until(arcade_game *game, evq_time end) {
    while (play_clock(game) < end) game_advance(game, autopilot(&game->world), evq_ms(20));
}

static void check_same_ending(arcade_game *game, const arcade_world *expected) {
    fly_until(game, evq_seconds(61));
    CHECK(game->world.outcome == expected->outcome);
    CHECK(game->world.score == expected->score && game->world.random == expected->random);
    CHECK(game->world.bodies[SHIP].at.x == expected->bodies[SHIP].at.x);
}

static void a_round_ends_alike_after_a_rewind_or_a_load(arcade_game *game) {
    game->world.bodies[SHIP].health = 100; /* the autopilot does not dodge */
    fly_until(game, evq_seconds(40));
    game_save(game, "round.save");
    fly_until(game, evq_seconds(61));
    const arcade_world ending = game->world;
    CHECK(ending.outcome == ARCADE_OUTCOME_WON);

    for (int i = 0; i < MAX_MOMENTS; i++) game_advance(game, (controls){.is_rewinding = true}, evq_ms(20));
    CHECK(play_clock(game) == evq_seconds(61) - (MAX_MOMENTS - 1) * evq_ms(20));
    CHECK(game->world.outcome == ARCADE_OUTCOME_PLAYING);
    check_same_ending(game, &ending);

    game_restart(game, 0);
    game_load(game, "round.save");
    CHECK(play_clock(game) == evq_seconds(40));
    check_same_ending(game, &ending);
    CHECK(evq_last_error(game->bus)->status == EVQ_OK);
}

static void start_with_an_empty_sky(arcade_game *game) {
    game_restart(game, 1);
    evq_cancel_type(game->bus, ARCADE_EVENT_WAVE);
}

static void place_above_ship(arcade_game *game, arcade_kind kind, float height) {
    const arcade_vec at = {game->world.bodies[SHIP].at.x, game->world.bodies[SHIP].at.y - height};
    const arcade_body body = {.kind = kind, .at = at, .radius = 14, .health = 1};
    arcade_send_spawn(game->bus, EVQ_ALL, arcade_make_spawn(body));
}

static void a_mine_hurts_unless_it_is_shot(arcade_game *game, bool is_shot) {
    start_with_an_empty_sky(game);
    place_above_ship(game, ARCADE_KIND_MINE, 100);
    game_advance(game, (controls){.is_firing = is_shot}, evq_seconds(4));
    CHECK(game->world.bodies[SHIP].health == (is_shot ? 3 : 2));
    CHECK(game->world.score == (is_shot ? 50 : 0));
}

static void gifts_add_up(arcade_game *game) {
    start_with_an_empty_sky(game);
    for (int i = 0; i < 2; i++) {
        place_above_ship(game, ARCADE_KIND_GIFT, 0);
        game_advance(game, (controls){0}, evq_seconds(1));
    }
    CHECK(evq_time_left(game->bus, game->world.boost_ends) == evq_ms(10008)); /* the first Step is at 8 ms */
}

static void hit_ship(arcade_game *game) {
    arcade_send_damage(game->bus, SHIP, arcade_make_damage());
}

static void the_shield_lasts_two_seconds_and_the_third_hit_wrecks(arcade_game *game) {
    start_with_an_empty_sky(game);
    for (int lives = 2; lives >= 0; lives--) {
        hit_ship(game);
        game_advance(game, (controls){0}, evq_ms(1999));
        hit_ship(game);
        CHECK(game->world.bodies[SHIP].health == lives);
        game_advance(game, (controls){0}, evq_ms(1));
    }
    CHECK(game->world.outcome == ARCADE_OUTCOME_LOST);
}

#ifdef ARCADE_HAS_LUA
static const arcade_body *find_boss(const arcade_game *game) {
    for (int id = 0; id < MAX_BODIES; id++) {
        if (game->world.bodies[id].kind == ARCADE_KIND_CUSTOM) return &game->world.bodies[id];
    }
    return NULL;
}

static void idle_until(arcade_game *game, evq_time end) {
    while (play_clock(game) < end) game_advance(game, (controls){0}, evq_ms(20));
}

static void check_same_boss(arcade_game *game, const arcade_body *expected) {
    idle_until(game, evq_seconds(18));
    const arcade_body *boss = find_boss(game);
    CHECK(boss && boss->at.x == expected->at.x && boss->at.y == expected->at.y &&
          boss->health == expected->health);
    CHECK(evq_last_error(game->bus)->status == EVQ_OK);
}

static void the_boss_enters_alike_after_a_rewind_or_in_another_sitting(void) {
    arcade_game *game = game_create(1);
    struct lua_State *mods = mods_open(game->bus, ARCADE_MODS);
    game->world.bodies[SHIP].health = 100;
    idle_until(game, evq_ms(12500));
    CHECK(find_boss(game) && find_boss(game)->velocity.y > 0);
    const evq_target id = (evq_target)(find_boss(game) - game->world.bodies);
    CHECK(arcade_send_damage(game->bus, id, arcade_make_damage()) == EVQ_CONSUME);
    game_save(game, "boss.save");
    idle_until(game, evq_seconds(18));
    const arcade_body later = *find_boss(game);
    CHECK(later.velocity.y == 0 && later.velocity.x != 0);

    while (find_boss(game)->at.y > 0) game_advance(game, (controls){.is_rewinding = true}, evq_ms(20));
    check_same_boss(game, &later);
    game_destroy(game);
    mods_close(mods);

    game = game_create(2);
    mods = mods_open(game->bus, ARCADE_MODS);
    game_load(game, "boss.save");
    check_same_boss(game, &later);
    arcade_send_damage(game->bus, id, (arcade_damage_args){.amount = later.health});
    idle_until(game, evq_ms(18100));
    CHECK(!find_boss(game) && game->world.score == 1000);
    mods_close(mods);
    game_destroy(game);
}
#endif

int main(void) {
    arcade_game *game = game_create(1);
    CHECK(game != NULL);
    a_round_ends_alike_after_a_rewind_or_a_load(game);
    a_mine_hurts_unless_it_is_shot(game, false);
    a_mine_hurts_unless_it_is_shot(game, true);
    gifts_add_up(game);
    the_shield_lasts_two_seconds_and_the_third_hit_wrecks(game);
    game_destroy(game);
#ifdef ARCADE_HAS_LUA
    the_boss_enters_alike_after_a_rewind_or_in_another_sitting();
#endif
    return EXIT_SUCCESS;
}
