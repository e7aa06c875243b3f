/* Putting a bucket's keys into delivery order, in linear time and without allocating. */
#ifndef EVQI_SORT_H
#define EVQI_SORT_H

#include "core/timeline/bucket.h"

enum { EVQI_SORT_BUCKETS = 64 }; /* how many more buckets evqi_sort_tick uses */

/* Empties a bucket of at most 65,535 keys into `sorted`. Its ticks differ only in their low `bits` bits.
 * Returns false, having changed nothing, if they are too crowded for this to be quick. */
bool evqi_sort_out(evqi_chunks *chunks, evqi_bucket *bucket, unsigned bits, evqi_key *sorted);

/* Sorts a bucket of any size whose keys share one tick. */
void evqi_sort_tick(evqi_chunks *chunks, evqi_bucket *bucket);

#endif
