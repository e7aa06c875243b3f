#ifndef MODEL_INVARIANTS_H
#define MODEL_INVARIANTS_H

#include <evq/evq.h>

/* Checks the inside of a bus, in a build with EVQ_CHECKS. */
void check_invariants(evq_bus *bus);

/* Hides the posts and cancels that have been rolled back, which the model knows nothing of. */
void set_stats(evq_bus *bus, const evq_stats *stats);

#endif
