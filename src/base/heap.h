/* All of a bus's memory: one budget, in which whatever is given back serves any later need.
 *
 * The heap takes regions from the allocator, under the cap, or has the fixed block as its only ones. It cuts
 * them into chunks. A chunk begins with a 32-bit tag, which is the heap's; all the rest is its holder's. Its
 * size is a multiple of EVQI_GRAIN, and its byte at EVQI_CHUNK_HEADER is aligned to that.
 *
 * Two free chunks are never neighbours, and each is in the bin for its size, so taking and giving cost the
 * same however many there are. */
#ifndef EVQI_HEAP_H
#define EVQI_HEAP_H

#include <string.h>

#include "base/args.h"
#include "base/hash.h"
#include "base/memory.h"

enum { EVQI_GRAIN = 16, EVQI_CHUNK_HEADER = 8, EVQI_BINS = 64 };

#define EVQI_LARGEST_CHUNK ((size_t)0x7fff0000)

/* The bit of a tag that marks a chunk taken for an event. */
enum { EVQI_TAG_EVENT = 8 };

/* What a chunk is for, which decides how hard the heap tries. */
typedef enum evqi_use {
    EVQI_FOR_EVENT,
    EVQI_FOR_BUS,
    EVQI_FOR_SPEED, /* the bus can do without it, so nothing in use is given up to make room */
    EVQI_FOR_LOAN   /* for a buffer or the like: if it needs a new region, that is no larger than it */
} evqi_use;

typedef struct evqi_heap {
    uint64_t filled_bins;
    struct evqi_free_chunk *bins[EVQI_BINS];
    struct evqi_region *regions;     /* the newest first */
    struct evqi_region *newest_slab; /* whose free end is not counted, since it may never have been touched */
    size_t empty_regions;

    evqi_memory source;
    bool is_fixed, may_use_slabs;
    size_t cap;              /* SIZE_MAX for none */
    size_t held, peak_bytes; /* in regions; and the most that evqi_heap_bytes has been */
    size_t used, chunks;     /* in chunks that are not free; and how many those are */
    size_t most_needed;      /* the most that was used with nothing left to reclaim */
    uint64_t history;        /* a hash of each region added, and of what evqi_heap_note was told */

    /* Gives back some chunks that are kept for reuse, or if `is_urgent` for speed, and says whether it did.
     */
    bool (*reclaim)(void *owner, bool is_urgent);
    void *owner;
} evqi_heap;

/* Reads the allocator, block and cap of a config. The struct may be moved afterwards. */
evq_status evqi_heap_init(evqi_heap *heap, const evq_config *config, evq_error *error);

/* Gives back every region, with whatever is in it. */
void evqi_heap_destroy(evqi_heap heap);

/* A chunk of `size` bytes, rounded up to a grain, or NULL. */
void *evqi_heap_take(evqi_heap *heap, size_t size, evqi_use use);

/* NULL is ignored. */
void evqi_heap_give(evqi_heap *heap, void *chunk);

/* Gives back all of a chunk but its first `size` bytes. */
void evqi_heap_shrink(evqi_heap *heap, void *chunk, size_t size);

/* The heap as a source of plain memory, for loans. It must not move while this is in use. */
evqi_memory evqi_heap_memory(evqi_heap *heap);

/* Whether chunks of `total` bytes, none above `largest`, would be sure to fit once every chunk for an event
 * had been given back. It takes more regions if that helps, and it visits every chunk. */
bool evqi_heap_can_replace_events(evqi_heap *heap, size_t total, size_t largest);

/* The first chunk of the region after the one that `first` begins, or for NULL of the first region. NULL
 * after the last. Regions keep their order, and each ends with a chunk of size 0. */
char *evqi_heap_next_region(const evqi_heap *heap, const char *first);

/* What evq_stats calls the bytes held. */
size_t evqi_heap_bytes(const evqi_heap *heap);

void evqi_heap_validate(const evqi_heap *heap);

static inline size_t evqi_chunk_size(const void *chunk) {
    return *(const uint32_t *)chunk & ~(uint32_t)(EVQI_GRAIN - 1);
}

static inline bool evqi_chunk_is_event(const void *chunk) {
    return *(const uint32_t *)chunk & EVQI_TAG_EVENT;
}

/* For a walk through a region, where each step would otherwise wait for the cache. */
static inline char *evqi_chunk_next(char *chunk) {
    enum { AHEAD = 2048 };
    EVQ_PREFETCH((const void *)((uintptr_t)chunk + AHEAD)); /* NOLINT(performance-no-int-to-ptr) */
    return chunk + evqi_chunk_size(chunk);
}

/* Replaces neighbouring chunks by an earlier copy of them. The first tag stays, as it tells of what lies
 * before. */
static inline void evqi_chunks_overwrite(char *first, const char *copy, size_t size) {
    memcpy(first + sizeof(uint32_t), copy + sizeof(uint32_t), size - sizeof(uint32_t));
}

/* Adds a chunk's place and size to the history. */
static inline void evqi_heap_note(evqi_heap *heap, const void *chunk) {
    heap->history = evqi_scramble(evqi_scramble(heap->history + (uintptr_t)chunk) + evqi_chunk_size(chunk));
}

static inline void *evqi_chunk_data(void *chunk) {
    return (char *)chunk + EVQI_CHUNK_HEADER;
}

/* For a holder that has no use for the bytes after the tag. They return and take evqi_chunk_data. */
void *evqi_heap_allocate(evqi_heap *heap, size_t size, evqi_use use);
void evqi_heap_release(evqi_heap *heap, void *data);

#endif
