/* The last ten seconds of play, for rewinding. */
#ifndef ARCADE_HISTORY_H
#define ARCADE_HISTORY_H

#include "arcade_events.h"

enum { MAX_MOMENTS = 600 };

typedef struct moment {
    evq_time time;
    arcade_world world;
    void *snapshot;
    size_t capacity;
} moment;

/* A ring. All zero is empty. */
typedef struct history {
    moment moments[MAX_MOMENTS];
    size_t newest, count;
} history;

/* Keeps the present, unless the last moment kept is less than a sixtieth of a second old. */
void history_record(history *past, evq_bus *bus, const arcade_world *world);

/* Goes back by at least `span`, or as far as it can. */
void history_rewind(history *past, evq_bus *bus, arcade_world *world, evq_time span);

/* Frees its memory and leaves it empty. */
void history_clear(history *past);

#endif
