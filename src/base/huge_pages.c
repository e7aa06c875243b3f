#ifdef __linux__
#define _DEFAULT_SOURCE
#include <sys/mman.h>
#endif

#include "base/huge_pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *evqi_huge_allocate(size_t size) {
#ifdef MADV_HUGEPAGE
    void *memory = NULL;
    if (posix_memalign(&memory, EVQI_SLAB_SIZE, size) != 0) return NULL;
    (void)madvise(memory, size, MADV_HUGEPAGE); /* only advice: the memory is good either way */
    return memory;
#else
    (void)size;
    return NULL;
#endif
}

/* It takes the place of the slab's first page. */
struct evqi_slab {
    evqi_slab *previous, *next;
    void *free_pages; /* a list through their first bytes */
    size_t taken;
};

static void unlink_slab(evqi_slabs *slabs, const evqi_slab *slab) {
    *(slab->previous ? &slab->previous->next : &slabs->first) = slab->next;
    *(slab->next ? &slab->next->previous : &slabs->last) = slab->previous;
}

static void link_slab(evqi_slabs *slabs, evqi_slab *slab) {
    slab->previous = slab->free_pages ? NULL : slabs->last;
    slab->next = slab->free_pages ? slabs->first : NULL;
    *(slab->previous ? &slab->previous->next : &slabs->first) = slab;
    *(slab->next ? &slab->next->previous : &slabs->last) = slab;
}

static void add_free_page(evqi_slab *slab, void *page) {
    memcpy(page, &slab->free_pages, sizeof slab->free_pages);
    slab->free_pages = page;
}

static evqi_slab *make_slab(void) {
    evqi_slab *slab = evqi_huge_allocate(EVQI_SLAB_SIZE);
    if (!slab) return NULL;
    *slab = (evqi_slab){0};
    for (size_t at = EVQI_SLAB_SIZE; (at -= EVQI_SLAB_PAGE_SIZE) > 0;) add_free_page(slab, (char *)slab + at);
    return slab;
}

void *evqi_slabs_take(evqi_slabs *slabs) {
    evqi_slab *slab = slabs->first;
    if (slab && slab->free_pages) {
        unlink_slab(slabs, slab);
    } else {
        slab = make_slab();
        if (!slab) return NULL;
    }
    void *page = slab->free_pages;
    memcpy(&slab->free_pages, page, sizeof slab->free_pages);
    slab->taken++;
    link_slab(slabs, slab);
    return page;
}

bool evqi_slabs_give(evqi_slabs *slabs, void *page) {
    evqi_slab *slab = slabs->first;
    while (slab && (uintptr_t)page - (uintptr_t)slab >= EVQI_SLAB_SIZE) slab = slab->next;
    if (!slab) return false;
    unlink_slab(slabs, slab);
    if (--slab->taken) {
        add_free_page(slab, page);
        link_slab(slabs, slab);
    } else {
        free(slab);
    }
    return true;
}
