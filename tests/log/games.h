/* Games to record and replay, on the packet tests' schema. */
#ifndef EVQ_TESTS_GAMES_H
#define EVQ_TESTS_GAMES_H

#include "tour.h"

/* ---- A fixed tour of every kind of record. The golden log is a recording of it. ---- */

void tour_prepare(evq_bus *bus); /* before recording starts */
void tour_play(evq_bus *bus);

/* ---- The second tour, which annex.h has the modules and listeners of ---- */

void annex_prepare(evq_bus *bus, const evq_schema *first); /* before recording starts, or not at all */
void annex_play(evq_bus *bus, const evq_schema *first, const evq_schema *second);

/* ---- Random calls, from handlers too ---- */

typedef struct random_game {
    uint64_t random; /* the handlers' */
    uint64_t heard;  /* a hash of all that they have heard */
    bool has_locals; /* then there are no budgets or polls, which skipped events would upset */
} random_game;

void random_game_listen(random_game *game, evq_bus *bus);
void random_game_play(const random_game *game, evq_bus *bus, uint64_t seed, int calls);

/* ---- 100 entities that each post themselves a Hit after another ---- */

typedef struct brawl {
    uint64_t hits;
    uint64_t faulty_hit; /* the one whose position is a little off, or 0 */
} brawl;

void brawl_listen(brawl *game, evq_bus *bus);
void brawl_start(evq_bus *bus);

#endif
