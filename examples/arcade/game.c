#include "game.h"

#include <stdio.h>
#include <stdlib.h>

#include <evq/save.h>

#include "rules.h"

/* ---- The interface's handlers ---- */

static evq_flow on_pause(const evq_event *event, const arcade_pause_args *args, void *user) {
    (void)event, (void)args;
    arcade_game *game = user;
    game->is_paused = !game->is_paused;
    return EVQ_PASS;
}

static evq_flow on_blink(const evq_event *event, const arcade_blink_args *args, void *user) {
    (void)event, (void)args;
    arcade_game *game = user;
    game->is_blink_on = !game->is_blink_on;
    return EVQ_PASS;
}

static evq_flow on_notice(const evq_event *event, const arcade_notice_args *notice, void *user) {
    arcade_game *game = user;
    snprintf(game->notice, sizeof game->notice, "%s", notice->text);
    evq_cancel_type(event->bus, ARCADE_EVENT_NOTICE_ENDS);
    arcade_post_notice_ends(event->bus, EVQ_ALL, evq_after(evq_seconds(2)));
    return EVQ_PASS;
}

static evq_flow on_notice_ends(const evq_event *event, const arcade_notice_ends_args *args, void *user) {
    (void)event, (void)args;
    arcade_game *game = user;
    game->notice[0] = '\0';
    return EVQ_PASS;
}

static void notify(arcade_game *game, const char *text) {
    arcade_send_notice(game->bus, EVQ_ALL, arcade_make_notice(text));
}

/* ---- Frames ---- */

/* The bus keeps the time, so there is no clock to put right after a pause, a load or a rewind. */
static void run_phase(evq_bus *bus, evq_phase phase, evq_time elapsed) {
    evq_dispatch_phase(bus, phase, evq_now(bus, phase) + elapsed);
}

/* It compares with the world, not with the last frame, so no key sticks after a load or a rewind. */
static void post_input(arcade_game *game, controls held) {
    if (held.steering != game->world.steering) {
        arcade_post_steer(game->bus, SHIP, arcade_make_steer(held.steering), evq_asap());
    }
    if (held.is_firing != game->world.is_firing) {
        arcade_post_trigger(game->bus, SHIP, arcade_make_trigger(held.is_firing), evq_asap());
    }
}

void game_advance(arcade_game *game, controls held, evq_time elapsed) {
    run_phase(game->bus, ARCADE_PHASE_UI, elapsed);
    game->is_rewinding = held.is_rewinding;
    if (game->is_rewinding) {
        history_rewind(&game->past, game->bus, &game->world, elapsed * 3 / 2);
        game->notice[0] = '\0'; /* its NoticeEnds is in the abandoned future */
    } else if (!game->is_paused) {
        post_input(game, held);
        run_phase(game->bus, ARCADE_PHASE_PLAY, elapsed);
        history_record(&game->past, game->bus, &game->world);
    }
}

/* ---- Saving and loading ---- */

void game_save(arcade_game *game, const char *path) {
    run_phase(game->bus, ARCADE_PHASE_UI, 0); /* so that a Pause from this frame is not saved */
    const evq_handle resume =
        arcade_post_resume(game->bus, EVQ_ALL, arcade_make_resume(game->world), evq_asap());
    const bool is_saved = resume.id && evq_save_file(game->bus, path) == EVQ_OK;
    evq_cancel(game->bus, resume);
    notify(game, is_saved ? "Saved" : "Could not save");
}

static evq_flow on_resume(const evq_event *event, const arcade_resume_args *args, void *user) {
    (void)event;
    arcade_game *game = user;
    game->world = args->world;
    history_clear(&game->past);
    return EVQ_PASS;
}

void game_load(arcade_game *game, const char *path) {
    const bool is_loaded = evq_load_file(game->bus, path) == EVQ_OK;
    run_phase(game->bus, ARCADE_PHASE_UI, 0); /* delivers the Resume */
    notify(game, is_loaded ? "Loaded" : "Could not load");
}

/* ---- Life cycle ---- */

void game_restart(arcade_game *game, uint32_t seed) {
    rules_start(game->bus, &game->world, seed);
    history_clear(&game->past);
    game->is_paused = false;
    arcade_post_blink(game->bus, EVQ_ALL, evq_every(evq_ms(500)));
    notify(game, "Survive for a minute");
}

arcade_game *game_create(uint32_t seed) {
    /* A bus with a small cap uses small pages, so its snapshots are small too. */
    const evq_config config = {.memory_cap = 256 * 1024};
    arcade_game *game = calloc(1, sizeof *game);
    if (game) game->bus = evq_create(&arcade_schema, &config);
    if (!game || !game->bus) {
        free(game);
        return NULL;
    }
    rules_listen(game->bus, &game->world);
    arcade_on_pause(game->bus, EVQ_ALL, on_pause, game);
    arcade_on_blink(game->bus, EVQ_ALL, on_blink, game);
    arcade_on_notice(game->bus, EVQ_ALL, on_notice, game);
    arcade_on_notice_ends(game->bus, EVQ_ALL, on_notice_ends, game);
    arcade_on_resume(game->bus, EVQ_ALL, on_resume, game);
    game_restart(game, seed);
    return game;
}

void game_destroy(arcade_game *game) {
    history_clear(&game->past);
    evq_destroy(game->bus);
    free(game);
}
