/* A game that uses every schema type, repeats, pauses and phases.
 *
 * Its choices come from the frame number and from the events themselves, so the bus holds all of its state.
 */
#ifndef PLAY_H
#define PLAY_H

#include <evq/evq.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

/* FNV-1a. */
uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);

/* Makes the game's bus. Each delivery is added to `*heard`, both as a packet and as JSON. */
evq_bus *start_game(uint64_t *heard);

void play_frames(evq_bus *bus, unsigned first, unsigned end);

#endif
