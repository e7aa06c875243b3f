#include "base/memory.h"

#include <stdlib.h>

#include "base/args.h"
#include "base/error.h"

/* A bus asks for pages and tables, seldom, so first fit over a sorted list is fast enough. */
struct evqi_gap {
    evqi_gap *next;
    size_t size;
};

enum { GRAIN = 16 };
_Static_assert(GRAIN >= sizeof(evqi_gap) && GRAIN % _Alignof(evqi_max_align) == 0, "a grain must hold a gap");

static void *take_from_block(evqi_memory *memory, size_t size) {
    for (evqi_gap **link = &memory->gaps; *link; link = &(*link)->next) {
        evqi_gap *gap = *link;
        if (gap->size < size) continue;
        gap->size -= size;
        if (!gap->size) *link = gap->next;
        return (char *)gap + gap->size;
    }
    return NULL;
}

static void join_with_next(evqi_gap *gap) {
    if (!gap->next || (char *)gap + gap->size != (char *)gap->next) return;
    gap->size += gap->next->size;
    gap->next = gap->next->next;
}

static void return_to_block(evqi_memory *memory, evqi_gap *gap, size_t size) {
    evqi_gap *before = NULL;
    evqi_gap **link = &memory->gaps;
    for (; *link && *link < gap; link = &before->next) before = *link;
    *gap = (evqi_gap){*link, size};
    *link = gap;
    join_with_next(gap);
    if (before) join_with_next(before);
}

static void *call_malloc(size_t size, void *user) {
    (void)user;
    return malloc(size);
}

static void call_free(void *place, size_t size, void *user) {
    (void)size, (void)user;
    free(place);
}

evq_status evqi_memory_init(evqi_memory *memory, const evq_config *config, evq_error *error) {
    *memory = (evqi_memory){.allocator = {call_malloc, call_free, NULL}, .cap = SIZE_MAX};
    if (!config) return EVQ_OK;
    if (!config->allocator.allocate != !config->allocator.release) {
        return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "an allocator needs both `allocate` and `release`");
    }
    if (!config->block != !config->block_size) {
        return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "a fixed block needs both `block` and `block_size`");
    }
    if (config->block && config->allocator.allocate) {
        return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "give an allocator or a fixed block, not both");
    }
    if (config->memory_cap) memory->cap = config->memory_cap;
    if (config->allocator.allocate || config->block) memory->allocator = config->allocator;
    if (config->block) {
        char *start = evqi_align(config->block, GRAIN);
        const size_t skipped = (size_t)(start - (char *)config->block);
        const size_t size = config->block_size > skipped ? (config->block_size - skipped) / GRAIN * GRAIN : 0;
        if (size) return_to_block(memory, (evqi_gap *)(void *)start, size);
        if (size < memory->cap) memory->cap = size;
    }
    return EVQ_OK;
}

/* A slab is taken whole, so it must be small beside what the bus holds already. */
static void *take_huge(evqi_memory *memory, size_t size) {
    if (memory->allocator.allocate != call_malloc || memory->cap != SIZE_MAX ||
        memory->bytes < 2 * EVQI_SLAB_SIZE)
        return NULL;
    if (size == EVQI_SLAB_PAGE_SIZE) return evqi_slabs_take(&memory->slabs);
    return size % EVQI_SLAB_SIZE ? NULL : evqi_huge_allocate(size);
}

void *evqi_memory_allocate(evqi_memory *memory, size_t size) {
    if (!size || size > memory->cap - memory->bytes) return NULL;
    void *place = take_huge(memory, size);
    if (!place) {
        place = memory->allocator.allocate ? memory->allocator.allocate(size, memory->allocator.user)
                                           : take_from_block(memory, evqi_round_up(size, GRAIN));
    }
    if (!place) return NULL;
    memory->bytes += size;
    if (memory->bytes > memory->peak_bytes) memory->peak_bytes = memory->bytes;
    return place;
}

void evqi_memory_release(evqi_memory *memory, void *place, size_t size) {
    if (!place) return;
    memory->bytes -= size;
    if (size == EVQI_SLAB_PAGE_SIZE && evqi_slabs_give(&memory->slabs, place)) return;
    if (memory->allocator.release) {
        memory->allocator.release(place, size, memory->allocator.user);
    } else {
        return_to_block(memory, place, evqi_round_up(size, GRAIN));
    }
}
