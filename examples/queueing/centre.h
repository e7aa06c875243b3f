/* A call centre: calls arrive at random, agents take them for a random time, and a caller who finds every
 * agent busy waits in line. Queueing theory calls it M/M/c. */
#ifndef QUEUEING_CENTRE_H
#define QUEUEING_CENTRE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct centre_plan {
    uint32_t agents;
    double seconds_between_calls, seconds_per_call; /* the means */
    uint64_t calls;
    uint64_t seed;
} centre_plan;

typedef struct centre_result {
    double share_who_wait;
    double mean_wait; /* in seconds, over all callers */
} centre_result;

/* False if evq failed, which has printed why. */
bool centre_simulate(const centre_plan *plan, centre_result *result);

#endif
