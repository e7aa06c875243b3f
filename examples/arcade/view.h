/* Draws the game. Nothing here changes it. */
#ifndef ARCADE_VIEW_H
#define ARCADE_VIEW_H

#include "game.h"
#include "paint.h"
#include "rules.h"

enum { WINDOW_WIDTH = FIELD_WIDTH + 320, WINDOW_HEIGHT = FIELD_HEIGHT };

/* The field, with the score and any banner. */
void view_field(SDL_Renderer *renderer, const arcade_game *game);

/* Beside it: each phase's clock and pending events, in the order of their delivery. */
void view_pending(SDL_Renderer *renderer, const arcade_game *game);

static inline double to_seconds(evq_time time) {
    return (double)time / (double)evq_seconds(1);
}

#endif
