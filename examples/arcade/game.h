/* A sitting at the game: its two clocks, pausing, saving, loading and rewinding. It knows nothing of SDL. */
#ifndef ARCADE_GAME_H
#define ARCADE_GAME_H

#include "history.h"

/* The keys that are held down. */
typedef struct controls {
    int8_t steering;
    bool is_firing;
    bool is_rewinding;
} controls;

typedef struct arcade_game {
    evq_bus *bus;
    arcade_world world;
    history past;
    bool is_paused;
    bool is_rewinding;
    bool is_blink_on;
    char notice[40];
} arcade_game;

/* Returns NULL for want of memory. */
arcade_game *game_create(uint32_t seed);
void game_destroy(arcade_game *game);

/* Runs one frame, which lasts `elapsed`. */
void game_advance(arcade_game *game, controls held, evq_time elapsed);

/* These replace or store the bus itself, so the main loop calls them and no handler does. */
void game_restart(arcade_game *game, uint32_t seed);
void game_save(arcade_game *game, const char *path);
void game_load(arcade_game *game, const char *path);

#endif
