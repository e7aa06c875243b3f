/* A small scene with no graphics: two players, a truck, a light and a grenade. */
#ifndef DEMO_SCENE_H
#define DEMO_SCENE_H

#include "game_events.h"

enum { ADA = 1, BROM, TRUCK, LIGHT, ENTITY_COUNT };

typedef struct player {
    char name[16];
    float health;
} player;

typedef struct scene {
    player players[ENTITY_COUNT];
    bool is_light_on;
    evq_handle explosion;
} scene;

/* Adds the scene's listeners. */
void scene_listen(scene *world, evq_bus *bus);

/* Posts the events that set the scene going. */
void scene_start(evq_bus *bus);

#endif
