/* A seeded random game. It is played on a real bus, which writes down everything that it observes, and then
 * on the model, which must observe the same. */
#ifndef MODEL_SCRIPT_H
#define MODEL_SCRIPT_H

#include "subject.h"

/* The seed also picks the kind of game: its size, time scale and memory. It is played straight, and then on a
 * bus that is saved, loaded, snapshotted and restored at random points. Fails the test on a difference, and
 * returns how many operations the buses did. */
uint64_t script_run(uint64_t seed);

#endif
