#ifndef MODEL_INVARIANTS_H
#define MODEL_INVARIANTS_H

#include <evq/evq.h>

/* Checks the inside of an idle bus, without changing it. */
void check_invariants(const evq_bus *bus);

#endif
