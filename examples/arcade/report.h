/* The game's state as text, for a test to read. */
#ifndef ARCADE_REPORT_H
#define ARCADE_REPORT_H

#include "game.h"

/* Prints one line of JSON: the clocks, the world, and what is pending in `play`. */
void report_frame(const arcade_game *game);

#endif
