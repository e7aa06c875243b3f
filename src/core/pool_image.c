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

/* Memory got in advance for a page larger than usual. */
typedef struct large_page {
    struct large_page *next;
    size_t size;
} large_page;

/* Gets all the memory that reading needs: usual pages as spares, and the others in `*large`, in order. */
static bool obtain_pages(evqi_pool *pool, const evqi_pool *stored, const char *image, large_page **large) {
    size_t wanted = 0;
    size_t in_use = 0;
    for (uint32_t number = 1; number < pool->page_count; number++) {
        in_use += size_of_page(pool, number) == pool->page_size;
    }
    for (uint32_t number = stored->page_count; number-- > 1;) {
        const size_t size = size_of_stored_page(stored, image, number);
        wanted += size == pool->page_size;
        if (size <= pool->page_size || size == size_of_page(pool, number)) continue;
        large_page *page = evqi_memory_allocate(pool->memory, size);
        if (!page) return false;
        *page = (large_page){*large, size};
        *large = page;
    }
    while (in_use + pool->spare_count < wanted) {
        char *base = evqi_memory_allocate(pool->memory, pool->page_size);
        if (!base) return false;
        evqi_pool_return_memory(pool, base, pool->page_size);
    }
    return evqi_pool_reserve_numbers(pool, stored->page_count);
}

static char *take_large(large_page **list) {
    large_page *page = *list;
    *list = page->next;
    return (char *)page;
}

bool evqi_pool_read_image(evqi_pool *pool, const char *image, bool *moved) {
    evqi_pool stored;
    memcpy(&stored, image, sizeof stored);
    large_page *large = NULL;
    if (!obtain_pages(pool, &stored, image, &large)) {
        while (large) {
            const size_t size = large->size;
            evqi_memory_release(pool->memory, take_large(&large), size);
        }
        return false;
    }

    /* A page that keeps its number and size keeps its address, which is the usual case in a rollback. */
    for (uint32_t number = 1; number < pool->page_count; number++) {
        const size_t size = size_of_page(pool, number);
        if (!size || size == size_of_stored_page(&stored, image, number)) continue;
        evqi_pool_return_memory(pool, pool->pages[number].base, size);
        pool->pages[number].base = NULL;
    }
    const char *contents = image + sizeof stored + stored.page_count * sizeof(evqi_page);
    for (uint32_t number = 1; number < stored.page_count; number++) {
        evqi_page page = stored_page(image, number);
        if (page.base) {
            const size_t size = evqi_pool_page_size(&stored, page.size_class);
            char *base = number < pool->page_count ? pool->pages[number].base : NULL;
            if (!base)
                base = size > pool->page_size && large ? take_large(&large)
                                                       : evqi_pool_obtain_memory(pool, size);
            *moved |= base != page.base;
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
