/* The game itself: handlers that change the world and post more events. It knows nothing of SDL. */
#ifndef ARCADE_RULES_H
#define ARCADE_RULES_H

#include "arcade_events.h"

enum { FIELD_WIDTH = 640, FIELD_HEIGHT = 600 };
enum { SHIP = 0, MAX_BODIES = sizeof((arcade_world *)0)->bodies / sizeof(arcade_body) };

#define FUSE_SECONDS 3.0f
#define BLAST_SECONDS 0.4f
#define MINE_REACH 130.0f

/* Adds the listeners, once. They last through new rounds, loads and rewinds. */
void rules_listen(evq_bus *bus, arcade_world *world);

/* Abandons the round under way and starts another. */
void rules_start(evq_bus *bus, arcade_world *world, uint32_t seed);

#endif
