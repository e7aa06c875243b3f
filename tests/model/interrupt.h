/* Things that must have no visible effect on a game. */
#ifndef MODEL_INTERRUPT_H
#define MODEL_INTERRUPT_H

#include <evq/evq.h>

enum { INTERRUPTIONS = 12 };

/* Saves and loads, or snapshots and restores, in the way that `how` picks. */
void interrupt(evq_bus *bus, const evq_config *config, uint32_t how);

/* For some `how`, a hash of the bus's checksum and saved bytes. For the rest 0, leaving the bus unindexed. */
uint64_t state_digest(evq_bus *bus, uint32_t how);

#endif
