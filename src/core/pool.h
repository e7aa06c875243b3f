/* The pool that a queue lives in: pages, cut into slots of one size each.
 *
 * Slots are named by 32-bit refs rather than pointers. That halves every link, and lets a snapshot copy
 * pages whole. */
#ifndef EVQI_POOL_H
#define EVQI_POOL_H

#include "base/memory.h"

/* A page number, then an offset in 8-byte words. 0 is none. */
typedef uint32_t evqi_ref;

enum { EVQI_WORD = 8, EVQI_OFFSET_BITS = 11, EVQI_OFFSET_MASK = (1 << EVQI_OFFSET_BITS) - 1 };

/* Records have size classes of their own: a stale key may still look at a freed record, so that slot must
 * not turn into anything else until evqi_pool_recycle. The other classes are the powers of two. */
enum { EVQI_RECORD_CLASSES = 60, EVQI_CLASSES = EVQI_RECORD_CLASSES + 32 };

typedef struct evqi_page {
    char *base;    /* NULL while this page number is vacant */
    uint32_t size; /* as allocated; a restore may leave it larger than its class needs */
    uint32_t size_class;
    uint32_t scratch; /* the next vacant number; in a page in use, 0 except while something borrows it */
} evqi_page;

typedef struct evqi_size_class {
    evqi_ref idle; /* a list through each slot's first four bytes */
    uint32_t size;
} evqi_size_class;

typedef struct evqi_pool {
    uintptr_t *origins; /* for each page, the address that ref 0 would have if all pages were next to it */
    evqi_page *pages;
    size_t used; /* bytes in slots that are taken */
    evqi_size_class classes[EVQI_CLASSES];
    size_t held;       /* bytes in numbered pages */
    size_t idle_floor; /* idle bytes that the last recycling could not free */
    size_t peak_used;
    uint32_t page_size; /* a slot larger than this has a page of its own size */
    uint32_t page_count, page_capacity, first_vacant;
    void *spares; /* pages without a number, in a list through their first bytes */
    size_t spare_count;
    evqi_memory *memory;
} evqi_pool;

void evqi_pool_init(evqi_pool *pool, evqi_memory *memory, uint32_t page_size);
void evqi_pool_destroy(evqi_pool *pool);

static inline void *evqi_pool_at(const evqi_pool *pool, evqi_ref ref) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not stray outside its page, even briefly */
    return (void *)(pool->origins[ref >> EVQI_OFFSET_BITS] + (uintptr_t)ref * EVQI_WORD);
}

unsigned evqi_pool_large_record_class(const evqi_pool *pool, size_t size);

static inline unsigned evqi_pool_record_class(const evqi_pool *pool, size_t size) {
    return size <= 128 ? (unsigned)(size + EVQI_WORD - 1) / EVQI_WORD
                       : evqi_pool_large_record_class(pool, size);
}

/* For everything but records. `size` is a power of two. */
static inline unsigned evqi_pool_block_class(size_t size) {
    return EVQI_RECORD_CLASSES + evqi_highest_bit(size);
}

/* Makes sure that a class has an idle slot. */
bool evqi_pool_stock(evqi_pool *pool, unsigned size_class);

/* Takes a class's first idle slot, which is at `slot`. */
static inline void evqi_pool_take_at(evqi_pool *pool, evqi_size_class *slots, const void *slot) {
    slots->idle = *(const evqi_ref *)slot;
    pool->used += slots->size;
}

/* Takes an idle slot, which there must be. */
static inline evqi_ref evqi_pool_take(evqi_pool *pool, unsigned size_class) {
    const evqi_ref ref = pool->classes[size_class].idle;
    evqi_pool_take_at(pool, &pool->classes[size_class], evqi_pool_at(pool, ref));
    return ref;
}

/* `slot` is where `ref` points. */
static inline void evqi_pool_give(evqi_pool *pool, unsigned size_class, evqi_ref ref, void *slot) {
    evqi_size_class *slots = &pool->classes[size_class];
    *(evqi_ref *)slot = slots->idle;
    slots->idle = ref;
    pool->used -= slots->size;
}

/* Blocks are slots whose size is a power of two, aligned to it within their page. Taking returns 0 on
 * failure. */
evqi_ref evqi_pool_take_block(evqi_pool *pool, size_t size);
void evqi_pool_give_block(evqi_pool *pool, evqi_ref ref);

/* Idle bytes beyond those that the last recycling left. */
size_t evqi_pool_newly_idle(evqi_pool *pool);

/* Frees wholly idle pages for any class to use. No stale key may remain. They go back to the allocator if
 * `must_release`, or if the pool holds far more than it ever used. */
void evqi_pool_recycle(evqi_pool *pool, bool must_release);

/* ---- For pool_image.c ---- */

/* The size of a page of this class. */
static inline size_t evqi_pool_page_size(const evqi_pool *pool, unsigned size_class) {
    const size_t size = pool->classes[size_class].size;
    return size > pool->page_size ? size : pool->page_size;
}

static inline void evqi_pool_set_page(evqi_pool *pool, uint32_t number, evqi_page page) {
    pool->pages[number] = page;
    pool->origins[number] = (uintptr_t)page.base - ((uintptr_t)number << EVQI_OFFSET_BITS) * EVQI_WORD;
}

bool evqi_pool_reserve_numbers(evqi_pool *pool, uint32_t count);

/* These move a page's memory from or to the spares if it has the usual size, and the allocator if not. */
char *evqi_pool_obtain_memory(evqi_pool *pool, size_t size);
void evqi_pool_return_memory(evqi_pool *pool, char *base, size_t size);

#endif
