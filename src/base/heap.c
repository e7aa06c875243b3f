#include "base/heap.h"

#include "base/check.h"
#include "base/error.h"
#include "base/huge_pages.h"

/* The low bits of a tag. A region ends with a tag of size 0. */
enum { TAG_FREE = 1, TAG_AFTER_FREE = 2, TAG_FIRST = 4, TAG_EVENT = EVQI_TAG_EVENT };

/* A free chunk ends with its size again. One of a single grain has no room for these, and is in no bin. */
typedef struct evqi_free_chunk {
    uint32_t tag, unused;
    struct evqi_free_chunk *next, *previous;
} evqi_free_chunk;

/* It lies just before the region's first chunk. */
typedef struct evqi_region {
    struct evqi_region *older, *newer;
    void *memory;
    uint32_t size;
    bool is_slab;
} evqi_region;

enum { REGION_OVERHEAD = sizeof(evqi_region) + 2 * EVQI_GRAIN, EXACT_BINS = 16, CHUNKS_TO_TRY = 16 };

/* ---- Chunks ---- */

static uint32_t *tag_of(const void *chunk) {
    return (uint32_t *)chunk;
}

static char *chunk_after(const void *chunk) {
    return (char *)chunk + evqi_chunk_size(chunk);
}

static bool fills_region(const void *chunk) {
    return *tag_of(chunk) & TAG_FIRST && !evqi_chunk_size(chunk_after(chunk));
}

/* Small sizes have a bin each, and the others two for each power of two. */
static unsigned bin_of(size_t size) {
    if (size < (size_t)EXACT_BINS * EVQI_GRAIN) return (unsigned)(size / EVQI_GRAIN);
    const unsigned power = evqi_highest_bit(size);
    return 2 * power + (unsigned)(size >> (power - 1) & 1);
}

/* Makes a free chunk, whose neighbours are not. */
static void add_free(evqi_heap *heap, void *place, size_t size, uint32_t first) {
    *tag_of(place) = (uint32_t)size | TAG_FREE | first;
    tag_of((char *)place + size)[-1] = (uint32_t)size;
    *tag_of((char *)place + size) |= TAG_AFTER_FREE;
    heap->empty_regions += fills_region(place);
    if (size == EVQI_GRAIN) return;
    const unsigned bin = bin_of(size);
    evqi_free_chunk *chunk = place;
    chunk->previous = NULL;
    chunk->next = heap->bins[bin];
    if (chunk->next) chunk->next->previous = chunk;
    heap->bins[bin] = chunk;
    heap->filled_bins |= UINT64_C(1) << bin;
}

static void remove_free(evqi_heap *heap, void *place) {
    const size_t size = evqi_chunk_size(place);
    EVQI_ASSERT(*tag_of(place) & TAG_FREE);
    heap->empty_regions -= fills_region(place);
    if (size == EVQI_GRAIN) return;
    const evqi_free_chunk *chunk = place;
    if (chunk->next) chunk->next->previous = chunk->previous;
    if (chunk->previous) {
        chunk->previous->next = chunk->next;
        return;
    }
    const unsigned bin = bin_of(size);
    heap->bins[bin] = chunk->next;
    if (!chunk->next) heap->filled_bins &= ~(UINT64_C(1) << bin);
}

/* It may miss a chunk in the bin of `size` itself, but none that is half as large again. */
static void *find_free(const evqi_heap *heap, size_t size) {
    const unsigned bin = bin_of(size);
    evqi_free_chunk *chunk = heap->bins[bin];
    for (int tried = 0; chunk && tried < CHUNKS_TO_TRY; tried++, chunk = chunk->next) {
        if (evqi_chunk_size(chunk) >= size) return chunk;
    }
    const uint64_t larger = heap->filled_bins >> bin >> 1;
    return larger ? heap->bins[bin + 1 + evqi_lowest_bit(larger)] : NULL;
}

/* Returns the free chunk that it has become part of. */
static void *free_chunk(evqi_heap *heap, char *chunk) {
    size_t size = evqi_chunk_size(chunk);
    EVQI_ASSERT(size && !(*tag_of(chunk) & TAG_FREE));
    heap->used -= size;
    heap->chunks--;
    if (*tag_of(chunk + size) & TAG_FREE) {
        remove_free(heap, chunk + size);
        size += evqi_chunk_size(chunk + size);
    }
    if (*tag_of(chunk) & TAG_AFTER_FREE) {
        chunk -= tag_of(chunk)[-1];
        remove_free(heap, chunk);
        size += evqi_chunk_size(chunk);
    }
    add_free(heap, chunk, size, *tag_of(chunk) & TAG_FIRST);
    return chunk;
}

/* ---- Regions ---- */

static char *first_chunk(const evqi_region *region) {
    return (char *)(region + 1);
}

static char *last_tag(const evqi_region *region) {
    const size_t room = (size_t)((char *)region->memory + region->size - first_chunk(region));
    return first_chunk(region) + (room - sizeof(uint32_t)) / EVQI_GRAIN * EVQI_GRAIN;
}

char *evqi_heap_next_region(const evqi_heap *heap, const char *first) {
    const evqi_region *region = first ? ((const evqi_region *)(const void *)first)[-1].older : heap->regions;
    return region ? first_chunk(region) : NULL;
}

static void add_region(evqi_heap *heap, void *memory, size_t size, bool is_slab) {
    char *data = evqi_align((char *)memory + sizeof(evqi_region) + EVQI_CHUNK_HEADER, EVQI_GRAIN);
    char *first = data - EVQI_CHUNK_HEADER;
    evqi_region *region = (evqi_region *)(void *)first - 1;
    *region = (evqi_region){heap->regions, NULL, memory, (uint32_t)size, is_slab};
    if (region->older) region->older->newer = region;
    heap->regions = region;
    if (is_slab) heap->newest_slab = region;
    heap->held += size;
    *tag_of(last_tag(region)) = 0;
    add_free(heap, first, (size_t)(last_tag(region) - first), TAG_FIRST);
    evqi_heap_note(heap, first);
}

static void return_memory(evqi_heap *heap, const evqi_region *region) {
    if (region->is_slab) {
        evqi_slab_unmap(region->memory, region->size);
    } else {
        evqi_memory_release(&heap->source, region->memory, region->size);
    }
}

static void release_if_empty(evqi_heap *heap, evqi_region *region) {
    char *first = first_chunk(region);
    if (heap->is_fixed || !(*tag_of(first) & TAG_FREE) || !fills_region(first)) return;
    remove_free(heap, first);
    *(region->newer ? &region->newer->older : &heap->regions) = region->older;
    if (region->older) region->older->newer = region->newer;
    if (region == heap->newest_slab) heap->newest_slab = NULL;
    heap->held -= region->size;
    return_memory(heap, region);
}

static bool release_empty_regions(evqi_heap *heap) {
    if (heap->is_fixed || !heap->empty_regions) return false;
    for (evqi_region *region = heap->regions, *older; region; region = older) {
        older = region->older;
        release_if_empty(heap, region);
    }
    return true;
}

/* Small beside both what is held and the cap, since one chunk in use keeps a whole region. */
static size_t usual_region_size(const evqi_heap *heap) {
    enum { SHARE = 32, LEAST = 1 << 10, LEAST_WITH_ROOM = 16 << 10, MOST = 1 << 20 };
    const size_t least = heap->cap / SHARE < LEAST_WITH_ROOM ? heap->cap / SHARE : LEAST_WITH_ROOM;
    const size_t size = heap->held / SHARE > least ? heap->held / SHARE : least;
    return size < LEAST ? LEAST : size > MOST ? MOST : size;
}

/* Adds a region with room for a chunk of `size`. */
static bool grow_heap(evqi_heap *heap, size_t size, evqi_use use) {
    size += REGION_OVERHEAD;
    if (heap->is_fixed || size > heap->cap - heap->held) return false;
    if (use != EVQI_FOR_LOAN && heap->may_use_slabs && heap->held >= 2 * EVQI_SLAB_SIZE) {
        void *slab = evqi_slab_map(evqi_round_up(size, EVQI_SLAB_SIZE));
        if (slab) add_region(heap, slab, evqi_round_up(size, EVQI_SLAB_SIZE), true);
        if (slab) return true;
    }
    if (use != EVQI_FOR_LOAN && size < usual_region_size(heap)) size = usual_region_size(heap);
    if (size > heap->cap - heap->held) size = heap->cap - heap->held;
    void *memory = evqi_memory_allocate(&heap->source, size);
    if (memory) add_region(heap, memory, size, false);
    return memory != NULL;
}

/* ---- Taking and giving ---- */

/* Up to twice what was ever needed, growing is better than taking apart what is kept for reuse. */
static bool is_oversized(const evqi_heap *heap, size_t size) {
    enum { SLACK = 128 << 10 };
    return (heap->held + size) / 2 > heap->most_needed + SLACK;
}

EVQ_NOINLINE static void *make_free(evqi_heap *heap, size_t size, evqi_use use) {
    /* A new region's chunk is the first of its bin, so it is found. */
    if (!is_oversized(heap, size) && grow_heap(heap, size, use)) return find_free(heap, size);
    for (bool is_urgent = false;; is_urgent = true) {
        while (heap->reclaim && heap->reclaim(heap->owner, is_urgent)) {
            void *chunk = find_free(heap, size);
            if (chunk) return chunk;
        }
        if (heap->used + size > heap->most_needed) heap->most_needed = heap->used + size;
        if (is_oversized(heap, size)) release_empty_regions(heap);
        if (grow_heap(heap, size, use) || (release_empty_regions(heap) && grow_heap(heap, size, use)))
            return find_free(heap, size);
        if (is_urgent || use == EVQI_FOR_SPEED) return NULL;
    }
}

/* Takes the first `size` bytes of a free chunk. */
static void *use_chunk(evqi_heap *heap, char *chunk, size_t size, evqi_use use) {
    remove_free(heap, chunk);
    const size_t rest = evqi_chunk_size(chunk) - size;
    *tag_of(chunk) = (uint32_t)size | (*tag_of(chunk) & TAG_FIRST) | (use == EVQI_FOR_EVENT ? TAG_EVENT : 0U);
    if (rest) {
        add_free(heap, chunk + size, rest, 0);
    } else {
        *tag_of(chunk + size) &= ~(uint32_t)TAG_AFTER_FREE;
    }
    heap->used += size;
    heap->chunks++;
    if (heap->peak_bytes < heap->held && heap->peak_bytes < evqi_heap_bytes(heap))
        heap->peak_bytes = evqi_heap_bytes(heap);
    return chunk;
}

void *evqi_heap_take(evqi_heap *heap, size_t size, evqi_use use) {
    if (size > EVQI_LARGEST_CHUNK) return NULL;
    size = size > EVQI_GRAIN ? evqi_round_up(size, EVQI_GRAIN) : (size_t)2 * EVQI_GRAIN;
    char *chunk = find_free(heap, size);
    if (!chunk) chunk = make_free(heap, size, use);
    return chunk ? use_chunk(heap, chunk, size, use) : NULL;
}

void evqi_heap_give(evqi_heap *heap, void *chunk) {
    if (chunk) free_chunk(heap, chunk);
}

void evqi_heap_shrink(evqi_heap *heap, void *chunk, size_t size) {
    size = evqi_round_up(size, EVQI_GRAIN);
    EVQI_ASSERT(size <= evqi_chunk_size(chunk));
    const uint32_t rest = (uint32_t)(evqi_chunk_size(chunk) - size);
    if (!rest) return;
    *tag_of(chunk) -= rest;
    *tag_of((char *)chunk + size) = rest;
    heap->chunks++;
    free_chunk(heap, (char *)chunk + size);
}

void *evqi_heap_allocate(evqi_heap *heap, size_t size, evqi_use use) {
    void *chunk = size < EVQI_LARGEST_CHUNK ? evqi_heap_take(heap, size + EVQI_CHUNK_HEADER, use) : NULL;
    return chunk ? evqi_chunk_data(chunk) : NULL;
}

void evqi_heap_release(evqi_heap *heap, void *data) {
    if (data) free_chunk(heap, (char *)data - EVQI_CHUNK_HEADER);
}

/* A loan has a region of its own if the cap allows, so that it splits no free chunk and leaves none behind.
 */
static void *lend(size_t size, void *user) {
    evqi_heap *heap = user;
    if (size > EVQI_LARGEST_CHUNK - EVQI_GRAIN) return NULL;
    const size_t chunk_size = evqi_round_up(size + EVQI_CHUNK_HEADER, EVQI_GRAIN);
    if (heap->is_fixed || chunk_size + REGION_OVERHEAD > heap->cap - heap->held)
        return evqi_heap_allocate(heap, size, EVQI_FOR_LOAN);
    if (!grow_heap(heap, chunk_size, EVQI_FOR_LOAN)) {
        while (heap->reclaim && heap->reclaim(heap->owner, true)) {
        }
        if (!release_empty_regions(heap) || !grow_heap(heap, chunk_size, EVQI_FOR_LOAN)) return NULL;
    }
    char *chunk = first_chunk(heap->regions);
    return evqi_chunk_data(use_chunk(heap, chunk, evqi_chunk_size(chunk), EVQI_FOR_LOAN));
}

static void end_loan(void *data, size_t size, void *heap) {
    (void)size;
    void *chunk = free_chunk(heap, (char *)data - EVQI_CHUNK_HEADER);
    if (*tag_of(chunk) & TAG_FIRST) release_if_empty(heap, (evqi_region *)chunk - 1);
}

evqi_memory evqi_heap_memory(evqi_heap *heap) {
    return (evqi_memory){{lend, end_loan, heap}};
}

/* The bytes of a region that are sure to serve, if each run of chunks may be left with `waste`. */
static size_t room_without_events(const evqi_region *region, size_t waste) {
    size_t room = 0;
    size_t run = 0;
    for (const char *chunk = first_chunk(region);; chunk = chunk_after(chunk)) {
        if (*tag_of(chunk) & (TAG_FREE | TAG_EVENT)) {
            run += evqi_chunk_size(chunk);
            continue;
        }
        if (run > waste) room += run - waste;
        run = 0;
        if (!evqi_chunk_size(chunk)) return room;
    }
}

bool evqi_heap_can_replace_events(evqi_heap *heap, size_t total, size_t largest) {
    const size_t waste = bin_of(largest) < EXACT_BINS ? largest - EVQI_GRAIN : largest + largest / 2;
    size_t room = 0;
    for (const evqi_region *region = heap->regions; region; region = region->older)
        room += room_without_events(region, waste);
    while (room < total && grow_heap(heap, waste + largest, EVQI_FOR_EVENT))
        room += room_without_events(heap->regions, waste);
    return room >= total;
}

/* ---- The whole ---- */

evq_status evqi_heap_init(evqi_heap *heap, const evq_config *config, evq_error *error) {
    *heap = (evqi_heap){.cap = config->memory_cap ? config->memory_cap : SIZE_MAX};
    const evq_status status = evqi_memory_init(&heap->source, config, error);
    if (status != EVQ_OK) return status;
    if (!config->block != !config->block_size)
        return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "a fixed block needs both `block` and `block_size`");
    if (config->block && config->allocator.allocate)
        return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "give an allocator or a fixed block, not both");
    heap->may_use_slabs = !config->memory_cap && !config->allocator.allocate;
    heap->is_fixed = config->block != NULL;
    if (!heap->is_fixed) return EVQ_OK;
    if (config->block_size < heap->cap) heap->cap = config->block_size;
    for (size_t left; (left = heap->cap - heap->held) >= (size_t)2 * REGION_OVERHEAD;) {
        const size_t size = left < EVQI_LARGEST_CHUNK ? left : EVQI_LARGEST_CHUNK;
        add_region(heap, (char *)config->block + heap->held, size, false);
    }
    return EVQ_OK;
}

void evqi_heap_destroy(evqi_heap heap) {
    for (evqi_region *region = heap.regions, *older; region && !heap.is_fixed; region = older) {
        older = region->older;
        return_memory(&heap, region);
    }
}

size_t evqi_heap_bytes(const evqi_heap *heap) {
    if (heap->is_fixed) return heap->used;
    if (!heap->newest_slab) return heap->held;
    const uint32_t *end = tag_of(last_tag(heap->newest_slab));
    return heap->held - (*end & TAG_AFTER_FREE ? end[-1] : 0);
}

void evqi_heap_validate(const evqi_heap *heap) {
    size_t held = 0, used = 0, chunks = 0, binned = 0, empty = 0;
    for (const evqi_region *region = heap->regions; region; region = region->older) {
        held += region->size;
        bool was_free = false;
        for (const char *chunk = first_chunk(region);; chunk = chunk_after(chunk)) {
            const bool is_free = *tag_of(chunk) & TAG_FREE;
            EVQI_ASSERT(was_free == !!(*tag_of(chunk) & TAG_AFTER_FREE) && !(was_free && is_free));
            EVQI_ASSERT((chunk == first_chunk(region)) == !!(*tag_of(chunk) & TAG_FIRST));
            EVQI_ASSERT(!evqi_chunk_size(chunk) == (chunk == last_tag(region)));
            if (!evqi_chunk_size(chunk)) break;
            EVQI_ASSERT(!is_free || tag_of(chunk_after(chunk))[-1] == evqi_chunk_size(chunk));
            used += is_free ? 0 : evqi_chunk_size(chunk);
            chunks += !is_free;
            binned += is_free && evqi_chunk_size(chunk) > EVQI_GRAIN;
            empty += is_free && fills_region(chunk);
            was_free = is_free;
        }
    }
    for (unsigned bin = 0; bin < EVQI_BINS; bin++) {
        EVQI_ASSERT(!heap->bins[bin] == !(heap->filled_bins >> bin & 1));
        for (const evqi_free_chunk *chunk = heap->bins[bin]; chunk; chunk = chunk->next, binned--)
            EVQI_ASSERT(*tag_of(chunk) & TAG_FREE && bin_of(evqi_chunk_size(chunk)) == bin);
    }
    EVQI_ASSERT(held == heap->held && held <= heap->cap && used == heap->used);
    EVQI_ASSERT(!binned && chunks == heap->chunks && empty == heap->empty_regions);
}
