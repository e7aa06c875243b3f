/* The simulation. It uses only integers and the bus, so the same orders give the same state on any machine.
 */
#ifndef LOCKSTEP_SIEGE_H
#define LOCKSTEP_SIEGE_H

#include "siege_events.h"

enum { PLAYERS = 2 };

typedef struct castle {
    uint32_t gold, soldiers;
} castle;

/* The clock counts turns. */
typedef struct siege {
    evq_bus *bus;
    castle castles[PLAYERS];
} siege;

/* False for want of memory. `game` must not move afterwards; evq_destroy its bus to end it. */
bool siege_start(siege *game);

/* Of the castles and of everything pending. */
uint64_t siege_checksum(const siege *game);

#endif
