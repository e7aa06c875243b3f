#include "core/pool.h"

#include <string.h>

/* Record classes go up by a word to 128 bytes, by quarters of a doubling to 8 KiB, and then by doublings. */
enum { LAST_WORD_CLASS = 16, LAST_QUARTER_CLASS = 40, LAST_QUARTER_BITS = 13 };

/* One short of what a ref can name, so that the ref just past a page's end does not wrap to 0. */
#define MAX_PAGES ((UINT32_C(1) << (32 - EVQI_OFFSET_BITS)) - 1)

static uint32_t class_size(unsigned size_class) {
    if (size_class >= EVQI_RECORD_CLASSES) return UINT32_C(1) << (size_class - EVQI_RECORD_CLASSES);
    if (size_class <= LAST_WORD_CLASS) return size_class * EVQI_WORD;
    if (size_class > LAST_QUARTER_CLASS) {
        return (uint32_t)(UINT64_C(1) << (size_class - LAST_QUARTER_CLASS + LAST_QUARTER_BITS));
    }
    const unsigned quarters = size_class - LAST_WORD_CLASS;
    return (UINT32_C(4) + quarters % 4) << (5 + quarters / 4);
}

unsigned evqi_pool_large_record_class(const evqi_pool *pool, size_t size) {
    const unsigned bits = evqi_highest_bit(size - 1);
    if (bits >= LAST_QUARTER_BITS) return LAST_QUARTER_CLASS + bits + 1 - LAST_QUARTER_BITS;
    /* A record with a page to itself is rounded up to a doubling, so that such pages are easily reused. */
    const unsigned quarter = size > pool->page_size / 2 ? 3 : (unsigned)((size - 1) >> (bits - 2)) % 4;
    return LAST_WORD_CLASS + (bits - 7) * 4 + quarter + 1;
}

void evqi_pool_init(evqi_pool *pool, evqi_memory *memory, uint32_t page_size) {
    *pool = (evqi_pool){.memory = memory, .page_size = page_size, .page_count = 1};
    for (unsigned i = 0; i < EVQI_CLASSES; i++) pool->classes[i].size = class_size(i);
}

char *evqi_pool_obtain_memory(evqi_pool *pool, size_t size) {
    if (size != pool->page_size || !pool->spares) return evqi_memory_allocate(pool->memory, size);
    void *base = pool->spares;
    memcpy(&pool->spares, base, sizeof pool->spares);
    pool->spare_count--;
    return base;
}

void evqi_pool_return_memory(evqi_pool *pool, char *base, size_t size) {
    if (size != pool->page_size) {
        evqi_memory_release(pool->memory, base, size);
        return;
    }
    memcpy(base, &pool->spares, sizeof pool->spares);
    pool->spares = base;
    pool->spare_count++;
}

static void release_spares(evqi_pool *pool) {
    while (pool->spares) {
        evqi_memory_release(pool->memory, evqi_pool_obtain_memory(pool, pool->page_size), pool->page_size);
    }
}

static void vacate(evqi_pool *pool, uint32_t number) {
    evqi_page *page = &pool->pages[number];
    evqi_pool_return_memory(pool, page->base, page->size);
    pool->held -= evqi_pool_page_size(pool, page->size_class);
    *page = (evqi_page){.scratch = pool->first_vacant};
    pool->first_vacant = number;
}

/* `pages` and `origins` share one allocation. */
static size_t table_size(uint32_t capacity) {
    return capacity * (sizeof(evqi_page) + sizeof(uintptr_t));
}

void evqi_pool_destroy(evqi_pool *pool) {
    for (uint32_t number = 1; number < pool->page_count; number++) {
        if (pool->pages[number].base) vacate(pool, number);
    }
    release_spares(pool);
    evqi_memory_release(pool->memory, pool->pages, table_size(pool->page_capacity));
}

bool evqi_pool_reserve_numbers(evqi_pool *pool, uint32_t count) {
    if (count <= pool->page_capacity) return true;
    if (count > MAX_PAGES) return false;
    const uint32_t capacity = count + count / 2 + 14;
    evqi_page *pages = evqi_memory_allocate(pool->memory, table_size(capacity));
    if (!pages) return false;
    evqi_page *old = pool->pages;
    pool->pages = pages;
    pool->origins = (uintptr_t *)(void *)(pages + capacity);
    evqi_pool_set_page(pool, 0, (evqi_page){0});
    for (uint32_t number = 1; number < pool->page_count; number++)
        evqi_pool_set_page(pool, number, old[number]);
    evqi_memory_release(pool->memory, old, table_size(pool->page_capacity));
    pool->page_capacity = capacity;
    return true;
}

static uint32_t slots_per_page(const evqi_pool *pool, unsigned size_class) {
    return (uint32_t)(evqi_pool_page_size(pool, size_class) / pool->classes[size_class].size);
}

bool evqi_pool_stock(evqi_pool *pool, unsigned size_class) {
    evqi_size_class *slots = &pool->classes[size_class];
    if (slots->idle) return true;
    if (!pool->first_vacant && !evqi_pool_reserve_numbers(pool, pool->page_count + 1)) return false;
    const size_t size = evqi_pool_page_size(pool, size_class);
    char *base = evqi_pool_obtain_memory(pool, size);
    if (!base) return false;

    const uint32_t number = pool->first_vacant ? pool->first_vacant : pool->page_count++;
    if (pool->first_vacant) pool->first_vacant = pool->pages[number].scratch;
    evqi_pool_set_page(pool, number,
                       (evqi_page){.base = base, .size = (uint32_t)size, .size_class = size_class});
    pool->held += size;
    if (pool->used + size > pool->peak_used) pool->peak_used = pool->used + size;

    for (uint32_t i = slots_per_page(pool, size_class); i-- > 0;) {
        *(evqi_ref *)(void *)(base + (size_t)i * slots->size) = slots->idle;
        slots->idle = number << EVQI_OFFSET_BITS | i * slots->size / EVQI_WORD;
    }
    return true;
}

evqi_ref evqi_pool_take_block(evqi_pool *pool, size_t size) {
    const unsigned size_class = evqi_pool_block_class(size);
    return size_class < EVQI_CLASSES && evqi_pool_stock(pool, size_class) ? evqi_pool_take(pool, size_class)
                                                                          : 0;
}

void evqi_pool_give_block(evqi_pool *pool, evqi_ref ref) {
    const uint32_t number = ref >> EVQI_OFFSET_BITS;
    const unsigned size_class = pool->pages[number].size_class;
    if (pool->classes[size_class].size < pool->page_size) {
        evqi_pool_give(pool, size_class, ref, evqi_pool_at(pool, ref));
    } else {
        pool->used -= pool->classes[size_class].size;
        vacate(pool, number);
    }
}

size_t evqi_pool_newly_idle(evqi_pool *pool) {
    const size_t idle = pool->held - pool->used;
    if (idle < pool->idle_floor) pool->idle_floor = idle;
    return idle - pool->idle_floor;
}

static void recycle_class(evqi_pool *pool, unsigned size_class) {
    evqi_ref *const list = &pool->classes[size_class].idle;
    for (evqi_ref ref = *list; ref; ref = *(evqi_ref *)evqi_pool_at(pool, ref)) {
        pool->pages[ref >> EVQI_OFFSET_BITS].scratch++;
    }
    const uint32_t slots = slots_per_page(pool, size_class);
    for (evqi_ref *link = list; *link;) {
        evqi_ref *slot = evqi_pool_at(pool, *link);
        if (pool->pages[*link >> EVQI_OFFSET_BITS].scratch == slots) {
            *link = *slot;
        } else {
            link = slot;
        }
    }
}

void evqi_pool_recycle(evqi_pool *pool, bool must_release) {
    const bool releases =
        must_release || (pool->held + pool->spare_count * pool->page_size) / 2 > pool->peak_used;
    for (unsigned size_class = 0; size_class < EVQI_CLASSES; size_class++) {
        const evqi_size_class *slots = &pool->classes[size_class];
        if (slots->idle && (releases || slots->size <= pool->page_size)) recycle_class(pool, size_class);
    }
    for (uint32_t number = pool->page_count; number-- > 1;) {
        evqi_page *page = &pool->pages[number];
        if (!page->base) continue;
        if (page->scratch == slots_per_page(pool, page->size_class)) {
            vacate(pool, number);
        } else {
            page->scratch = 0;
        }
    }
    if (releases) release_spares(pool);
    pool->idle_floor = pool->held - pool->used;
}
