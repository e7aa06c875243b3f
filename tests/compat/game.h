/* A busy, deterministic game that makes every kind of call, from handlers and from outside them.
 *
 * It is played in acts. An act starts from a seed and from what is pending, and from nothing else, so it can
 * begin on a bus that has just loaded a save. Handlers never read what the main loop writes, so a replay can
 * stand in for the main loop. The golden files hold what 1.0 made of it: nothing here may change what it
 * does. */
#ifndef EVQ_TESTS_COMPAT_GAME_H
#define EVQ_TESTS_COMPAT_GAME_H

#include <stdio.h>

#include "town_events.h"

enum { ACTS = 4, OPEN_ACT = 2, RECORDED_ACT = 3 }; /* OPEN_ACT begins inside a budgeted dispatch */
enum { EARS = 96, KEPT_HANDLES = 64 };

typedef struct game_state game_state;

/* A listener's `user`. */
typedef struct ear_state {
    game_state *game;
    evq_listener listener;
} ear_state;

/* The handlers' or the main loop's source of choices, and the hash of all that it has been told. */
typedef struct actor {
    game_state *game;
    uint64_t random;
    uint64_t hash;
} actor;

struct game_state {
    evq_bus *bus;
    FILE *transcript; /* where to print all that is hashed, or NULL */
    uint32_t citizens;
    actor handlers, loop;
    ear_state ears[EARS];
    evq_listener dawn;
    evq_handle handles[KEPT_HANDLES];
    uint32_t energy; /* calls that handlers may still make before the next Dawn */
};

/* Seeds the game and adds its listeners. Higher seeds make larger towns. */
void begin_act(game_state *game, evq_bus *bus, uint32_t seed, int act, FILE *transcript);

/* The main loop. */
void play_act(game_state *game, int act);

/* Removes the listeners. */
void end_act(game_state *game);

/* ---- Shared by the handlers and the main loop ---- */

uint32_t roll(actor *who, uint32_t limit);
void note(actor *who, const char *what, uint64_t value);
void note_event(actor *who, const char *what, const evq_event *event);
bool note_pending(const evq_pending *pending, void *who);

evq_target some_target(actor *who);
evq_when some_when(actor *who);

/* Posts an event of any type that can be stored, to the game's bus or to a worker. */
evq_handle post_something(actor *who, evq_bus *bus);
void send_something(actor *who);

/* Cancels, moves, pauses, resumes or asks about pending events. */
void meddle(actor *who);

#endif
