/* A seeded random game. It is played on a real bus, which writes down everything that it observes, and then
 * on the model, which must observe the same. */
#ifndef MODEL_SCRIPT_H
#define MODEL_SCRIPT_H

#include "subject.h"

typedef struct script_result {
    uint64_t operations;
    uint64_t failures_for_memory;
    uint64_t digest; /* of what only a real bus has: handles and checksums */
} script_result;

/* The seed also picks the kind of game: its size, time scale and memory. If `is_interrupted`, the bus is
 * saved, loaded, snapshotted and restored at random points. Fails the test on a difference. */
script_result script_run(uint64_t seed, bool is_interrupted);

#endif
