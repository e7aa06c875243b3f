/* The queue as it lies in memory: its pooled records with their links, and the tables that they point into.
 *
 * Pooled records never move, and the pool keeps those that events have left. So an image can nearly always be
 * copied back to where it came from, which spares relinking every record. It surely can if the heap's
 * history is the same. If not, evqi_image_fits looks at each place, so it is right whatever has happened
 * since.
 *
 * An image has no record that is too large for the pool, since the heap has those back at once. */
#ifndef EVQI_IMAGE_H
#define EVQI_IMAGE_H

#include "core/queue.h"

/* Where some records lay side by side. */
typedef struct evqi_image_extent {
    uintptr_t address;
    size_t size;
} evqi_image_extent;

/* Its parts, none of which need be aligned. The records follow one another in the order of the extents. */
typedef struct evqi_image {
    const char *records, *extents, *tables;
    size_t count, extent_count;
} evqi_image;

/* The bytes that the tables need, or 0 if an image would not pay, because they or the heap are much larger
 * than what is pending. */
size_t evqi_image_measure(const evqi_queue *queue);

/* After a snapshot. Gives the heap some of what a past burst has left in the pool, so that images pay again.
 */
void evqi_image_shed_spares(evqi_queue *queue);

/* Returns the number of extents, which is at most that of records. No record may be fresh or large. */
size_t evqi_image_write(const evqi_queue *queue, char *records, char *extents, char *tables);

/* Whether the image is of a queue at this address, and each of its records has one of that size in its place
 * now. */
bool evqi_image_fits(const evqi_queue *queue, const evqi_image *image);

/* Replaces all that is pending by an image that fits, and whose types have the same numbers. */
void evqi_image_restore(evqi_queue *queue, const evqi_image *image);

/* A chunk that is a pending record. */
static inline bool evqi_is_pending(const char *chunk) {
    return evqi_chunk_is_event(chunk) && ((const evqi_record *)(const void *)chunk)->place < EVQI_GONE;
}

/* Visits every pending record in the order of memory, which is quicker than the index's if an image pays. The
 * visitor must not take from the heap or give to it. */
EVQ_ALWAYS_INLINE void evqi_image_visit(const evqi_queue *queue, evqi_record_visitor visitor, void *user) {
    const evqi_heap *heap = queue->pool.heap;
    for (char *first = NULL; (first = evqi_heap_next_region(heap, first)) != NULL;) {
        for (char *chunk = first; evqi_chunk_size(chunk); chunk = evqi_chunk_next(chunk)) {
            if (evqi_is_pending(chunk)) visitor((evqi_record *)(void *)chunk, user);
        }
    }
}

#endif
