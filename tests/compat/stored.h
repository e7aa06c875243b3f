/* What the game stores, made the same way for the golden files and for comparing with them. */
#ifndef EVQ_TESTS_COMPAT_STORED_H
#define EVQ_TESTS_COMPAT_STORED_H

#include <evq/save.h>

#include "game.h"

/* Every seed in this range has its hashes in golden/hashes.txt. The other files come from STORED_SEED. */
enum { FIRST_SEED = 1, STORED_SEED = 6, LAST_SEED = 12 };

typedef struct bytes {
    size_t size;
    char data[1 << 17]; /* a zero follows the last */
} bytes;

/* An evq_output's `write`, for a `bytes`. */
bool append(const void *data, size_t size, void *to);

/* Plays a whole act, and appends its line of golden/hashes.txt. */
void play(evq_bus *bus, uint32_t seed, int act, FILE *transcript, bytes *hashes);
void append_hashes(const game_state *game, uint32_t seed, int act, bytes *hashes);

/* These append every pending event: as packets after a hello, and as lines of JSON. */
void append_packets(evq_bus *bus, bytes *packets);
void append_json(evq_bus *bus, bytes *lines);

#endif
