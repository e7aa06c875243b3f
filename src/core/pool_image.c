#include "core/pool_image.h"

#include <string.h>

/* An image is the pool's struct, its page table, then the pages in use. It need not be aligned. */

size_t evqi_pool_image_size(const evqi_pool *pool) {
    return sizeof *pool + pool->page_count * sizeof *pool->pages + pool->held;
}

/* 0 for a number that is vacant or past the table. */
static size_t size_of_page(const evqi_pool *pool, uint32_t number) {
    if (number >= pool->page_count || !pool->pages[number].base) return 0;
    return evqi_pool_page_size(pool, pool->pages[number].size_class);
}

void evqi_pool_write_image(const evqi_pool *pool, char *image) {
    memcpy(image, pool, sizeof *pool);
    image += sizeof *pool;
    memcpy(image, pool->pages, pool->page_count * sizeof *pool->pages);
    image += pool->page_count * sizeof *pool->pages;
    for (uint32_t number = 1; number < pool->page_count; number++) {
        const size_t size = size_of_page(pool, number);
        if (size) memcpy(image, pool->pages[number].base, size);
        image += size;
    }
}

static evqi_page stored_page(const char *image, uint32_t number) {
    evqi_page page;
    memcpy(&page, image + sizeof(evqi_pool) + number * sizeof page, sizeof page);
    return page;
}

static size_t size_of_stored_page(const evqi_pool *stored, const char *image, uint32_t number) {
    if (number >= stored->page_count) return 0;
    const evqi_page page = stored_page(image, number);
    return page.base ? evqi_pool_page_size(stored, page.size_class) : 0;
}

uintptr_t evqi_pool_image_address(const char *image, evqi_ref ref) {
    const uintptr_t base = (uintptr_t)stored_page(image, ref >> EVQI_OFFSET_BITS).base;
    return base + (uintptr_t)(ref & EVQI_OFFSET_MASK) * EVQI_WORD;
}

/* Memory for a page larger than usual, on its way to a number. */
typedef struct large_page {
    struct large_page *next;
    uint32_t size, number;
} large_page;

static void add_large(large_page **list, void *base, size_t size, uint32_t number) {
    large_page *page = base;
    *page = (large_page){*list, (uint32_t)size, number};
    *list = page;
}

/* Marks the smallest page in use that can serve as `number`. A full bus has no other memory to turn to. */
static bool claim_large(evqi_pool *pool, const evqi_pool *stored, const char *image, uint32_t number) {
    const size_t size = size_of_stored_page(stored, image, number);
    evqi_page *best = NULL;
    for (uint32_t i = 1; i < pool->page_count; i++) {
        evqi_page *page = &pool->pages[i];
        if (!page->base || page->scratch || page->size < size || (best && best->size <= page->size)) continue;
        if (size_of_page(pool, i) != size_of_stored_page(stored, image, i)) best = page;
    }
    if (best) best->scratch = number;
    return best != NULL;
}

/* Gets all the memory that reading needs: usual pages as spares, and the others claimed or in `*large`. */
static bool obtain_pages(evqi_pool *pool, const evqi_pool *stored, const char *image, large_page **large) {
    size_t wanted = 0;
    size_t in_use = 0;
    for (uint32_t number = 1; number < pool->page_count; number++) {
        in_use += size_of_page(pool, number) == pool->page_size;
    }
    for (uint32_t number = 1; number < stored->page_count; number++) {
        const size_t size = size_of_stored_page(stored, image, number);
        wanted += size == pool->page_size;
        if (size <= pool->page_size || size == size_of_page(pool, number)) continue;
        void *base = evqi_memory_allocate(pool->memory, size);
        if (base) add_large(large, base, size, number);
        if (!base && !claim_large(pool, stored, image, number)) return false;
    }
    while (in_use + pool->spare_count < wanted) {
        char *base = evqi_memory_allocate(pool->memory, pool->page_size);
        if (!base) return false;
        evqi_pool_return_memory(pool, base, pool->page_size);
    }
    return evqi_pool_reserve_numbers(pool, stored->page_count);
}

static void undo_obtaining(evqi_pool *pool, large_page *large) {
    for (large_page *next; large; large = next) {
        next = large->next;
        evqi_memory_release(pool->memory, large, large->size);
    }
    for (uint32_t number = 1; number < pool->page_count; number++) {
        if (pool->pages[number].base) pool->pages[number].scratch = 0;
    }
}

/* Leaves each number with the memory that it will have, or with none if a spare will do. A page that keeps
 * its number and size keeps its address, which is the usual case in a rollback. */
static void assign_pages(evqi_pool *pool, const evqi_pool *stored, const char *image, large_page *large) {
    for (uint32_t number = 1; number < pool->page_count; number++) {
        evqi_page *page = &pool->pages[number];
        if (!page->base || size_of_page(pool, number) == size_of_stored_page(stored, image, number)) continue;
        if (page->scratch) {
            add_large(&large, page->base, page->size, page->scratch);
        } else {
            evqi_pool_return_memory(pool, page->base, page->size);
        }
        page->base = NULL;
    }
    for (uint32_t number = pool->page_count; number < stored->page_count; number++)
        pool->pages[number].base = NULL;
    for (; large; large = large->next)
        pool->pages[large->number] = (evqi_page){.base = (char *)large, .size = large->size};
}

bool evqi_pool_read_image(evqi_pool *pool, const char *image, bool *moved) {
    evqi_pool stored;
    memcpy(&stored, image, sizeof stored);
    large_page *large = NULL;
    if (!obtain_pages(pool, &stored, image, &large)) {
        undo_obtaining(pool, large);
        return false;
    }
    assign_pages(pool, &stored, image, large);
    const char *contents = image + sizeof stored + stored.page_count * sizeof(evqi_page);
    for (uint32_t number = 1; number < stored.page_count; number++) {
        evqi_page page = stored_page(image, number);
        if (page.base) {
            const evqi_page *own = &pool->pages[number];
            const size_t size = evqi_pool_page_size(&stored, page.size_class);
            char *base = own->base ? own->base : evqi_pool_obtain_memory(pool, size);
            *moved |= base != page.base;
            page.size = own->base ? own->size : pool->page_size;
            page.base = memcpy(base, contents, size);
            contents += size;
        }
        evqi_pool_set_page(pool, number, page);
    }

    memcpy(pool->classes, stored.classes, sizeof pool->classes);
    pool->used = stored.used;
    pool->held = stored.held;
    pool->idle_floor = stored.idle_floor;
    pool->page_count = stored.page_count;
    pool->first_vacant = stored.first_vacant;
    if (stored.peak_used > pool->peak_used) pool->peak_used = stored.peak_used;
    return true;
}
