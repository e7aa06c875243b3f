#include <math.h>
#include <string.h>

#include "view.h"

#define TURN 6.2831853f

/* From 0 to 1, and always the same for one key. */
static float noise(Uint32 key) {
    key = (key ^ key >> 15) * 0x2c1b3c6dU + 1;
    key = (key ^ key >> 12) * 0x297a2d39U;
    return (float)(key >> 8) / (1 << 24);
}

static SDL_FPoint around(const arcade_body *body, float distance, float turns) {
    return (SDL_FPoint){body->at.x + distance * cosf(turns * TURN),
                        body->at.y + distance * sinf(turns * TURN)};
}

static void draw_ring(SDL_Renderer *renderer, const arcade_body *body, float radius, Uint32 colour) {
    SDL_FPoint corners[MAX_CORNERS];
    for (int i = 0; i < MAX_CORNERS; i++) corners[i] = around(body, radius, (float)i / MAX_CORNERS);
    paint_outline(renderer, corners, MAX_CORNERS, colour);
}

/* A spinning star whose odd corners are drawn in by `dent`, and all of them at random by `roughness`. */
static void draw_star(SDL_Renderer *renderer, const arcade_body *body, int count, float dent, float roughness,
                      Uint32 fill, Uint32 edge) {
    SDL_FPoint corners[MAX_CORNERS];
    for (int i = 0; i < count; i++) {
        const float inset =
            dent * (float)(i % 2) + roughness * noise((Uint32)(body->radius * 999) + (Uint32)i);
        corners[i] = around(body, body->radius * (1.2f - inset), (float)i / (float)count + body->age / 6);
    }
    paint_polygon(renderer, around(body, 0, 0), corners, count, fill);
    paint_outline(renderer, corners, count, edge);
}

static void draw_hull(SDL_Renderer *renderer, float x, float y, float size, Uint32 colour) {
    const SDL_FPoint corners[] = {
        {x, y - 1.2f * size}, {x + size, y + 0.8f * size}, {x, y + 0.4f * size}, {x - size, y + 0.8f * size}};
    paint_polygon(renderer, (SDL_FPoint){x, y}, corners, 4, colour);
}

static void draw_ship(SDL_Renderer *renderer, const arcade_game *game, const arcade_body *ship) {
    draw_hull(renderer, ship->at.x, ship->at.y + 15, -7 - 3 * noise((Uint32)(ship->age * 30)), ORANGE);
    draw_hull(renderer, ship->at.x, ship->at.y, 18, CYAN);
    draw_hull(renderer, ship->at.x, ship->at.y - 2, 6, WHITE);
    const double shield = to_seconds(evq_time_left(game->bus, game->world.shield_ends));
    for (int i = 0; i < shield * 2; i++) draw_ring(renderer, ship, 28 + 3 * (float)i, i % 2 ? RED : WHITE);
}

static void draw_blast(SDL_Renderer *renderer, const arcade_body *blast) {
    const float progress = blast->age / BLAST_SECONDS;
    const float radius = blast->radius * sqrtf(progress);
    const Uint32 colour = progress < 0.4f ? YELLOW : ORANGE;
    const int size = 7 - (int)(progress * 5);
    draw_ring(renderer, blast, radius, colour);
    for (Uint32 i = 0; i < 16; i++) {
        const SDL_FPoint spark =
            around(blast, radius * (0.3f + noise(i + (Uint32)blast->at.x)), (float)i / 16);
        paint_box(renderer, (int)spark.x, (int)spark.y, size, size, i % 3 ? colour : RED);
    }
}

/* Its mod says what it looks like. The picture is as wide as the body. */
static void draw_custom(SDL_Renderer *renderer, const arcade_game *game, const arcade_body *body) {
    arcade_look_args look = arcade_make_look();
    arcade_ask_look(game->bus, (evq_target)(body - game->world.bodies), &look);
    int width = 1, height = 0;
    for (const char *line = look.picture; *line; height++) {
        const int length = (int)strcspn(line, "\n");
        width = SDL_max(width, length);
        line += length + (line[length] != 0);
    }
    const int dot = (int)(2 * body->radius) / width;
    const int left = (int)body->at.x - width * dot / 2;
    int x = left, y = (int)body->at.y - height * dot / 2;
    for (const char *at = look.picture; *at; at++) {
        if (*at == '#' || *at == 'o') paint_box(renderer, x, y, dot, dot, *at == 'o' ? YELLOW : look.colour);
        x = *at == '\n' ? left : x + dot;
        if (*at == '\n') y += dot;
    }
}

static void draw_body(SDL_Renderer *renderer, const arcade_game *game, const arcade_body *body) {
    const int x = (int)body->at.x, y = (int)body->at.y;
    switch (body->kind) {
    case ARCADE_KIND_SHIP: draw_ship(renderer, game, body); break;
    case ARCADE_KIND_SHOT: paint_box(renderer, x - 2, y - 6, 4, 14, YELLOW); break;
    case ARCADE_KIND_ROCK:
        draw_star(renderer, body, 10, 0, 0.4f, body->health > 1 ? GREY : STEEL, WHITE);
        break;
    case ARCADE_KIND_GIFT: draw_star(renderer, body, 10, 0.6f, 0, GREEN, WHITE); break;
    case ARCADE_KIND_BLAST: draw_blast(renderer, body); break;
    case ARCADE_KIND_CUSTOM: draw_custom(renderer, game, body); break;
    case ARCADE_KIND_MINE:
        draw_ring(renderer, body, MINE_REACH * body->age / FUSE_SECONDS, RED);
        draw_star(renderer, body, 16, 0.45f, 0, RED, RED);
        paint_text(renderer, (pen){x, y - 7, 2, WHITE, CENTRE}, "%d", (int)ceilf(FUSE_SECONDS - body->age));
        break;
    default: break;
    }
}

static void draw_sky(SDL_Renderer *renderer, double seconds) {
    paint_box(renderer, 0, 0, FIELD_WIDTH, FIELD_HEIGHT, BLACK);
    for (Uint32 i = 0; i < 90; i++) {
        const int depth = (int)(i % 3) + 1;
        const int y = (int)fmod(noise(i) * FIELD_HEIGHT + seconds * 18 * depth, FIELD_HEIGHT);
        paint_box(renderer, (int)(noise(i + 100) * FIELD_WIDTH), y, 2, depth, depth == 3 ? GREY : STEEL);
    }
}

static void draw_status(SDL_Renderer *renderer, const arcade_game *game) {
    const arcade_world *world = &game->world;
    const double left = to_seconds(evq_time_left(game->bus, world->time_up));
    paint_text(renderer, (pen){16, 16, 3, WHITE, LEFT}, "%05u", (unsigned)world->score);
    if (left > 0) paint_text(renderer, (pen){FIELD_WIDTH / 2, 16, 3, YELLOW, CENTRE}, "%.0f", ceil(left));
    for (int i = 0; i < world->bodies[SHIP].health; i++) {
        draw_hull(renderer, (float)(FIELD_WIDTH - 26 - 26 * i), 28, 10, CYAN);
    }
    paint_text(renderer, (pen){FIELD_WIDTH / 2, 64, 2, GREEN, CENTRE}, "%s", game->notice);
}

static void draw_banner(SDL_Renderer *renderer, const arcade_game *game) {
    const pen title = {FIELD_WIDTH / 2, 240, 6, WHITE, CENTRE};
    const pen hint = {FIELD_WIDTH / 2, 310, 2, game->is_blink_on ? YELLOW : GREY, CENTRE};
    if (game->is_rewinding) {
        paint_text(renderer, title, "<< REWIND");
        paint_box(renderer, 170, 300, (int)(300 * game->past.count / MAX_MOMENTS), 6, CYAN);
    } else if (game->is_paused) {
        paint_text(renderer, title, "PAUSED");
        paint_text(renderer, hint, "P to go on");
    } else if (game->world.outcome != ARCADE_OUTCOME_PLAYING) {
        paint_text(renderer, title, game->world.outcome == ARCADE_OUTCOME_WON ? "YOU MADE IT" : "WRECKED");
        paint_text(renderer, hint, "Enter to play again or hold R to rewind");
    }
}

void view_field(SDL_Renderer *renderer, const arcade_game *game) {
    draw_sky(renderer, to_seconds(evq_now(game->bus, ARCADE_PHASE_PLAY)));
    for (int id = MAX_BODIES; id-- > 0;) draw_body(renderer, game, &game->world.bodies[id]);
    draw_status(renderer, game);
    draw_banner(renderer, game);
}
