/* Counting what fills a bus, for the message when it is full. It needs no memory by then. */
#ifndef EVQI_CENSUS_H
#define EVQI_CENSUS_H

#include "core/queue/queue.h"

typedef struct evqi_tally {
    size_t count, bytes;
} evqi_tally;

typedef struct evqi_census {
    evqi_tally *tallies; /* one for each type */
    uint64_t serial;     /* the queue's when they were counted; 0 to count again */
    size_t pending;
} evqi_census;

/* Adds the largest types to a message. */
void evqi_census_describe(evqi_census *census, evqi_queue *queue, evq_error *error);

#endif
