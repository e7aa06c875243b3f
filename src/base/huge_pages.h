/* The default allocator's way of serving a large bus.
 *
 * A million events in 4 KiB pages miss the processor's address cache on nearly every delivery, which costs
 * more than the rest of the work. So where the system has huge pages, a large bus takes its pages from slabs
 * that are backed by them. Elsewhere these functions decline, and malloc serves. */
#ifndef EVQI_HUGE_PAGES_H
#define EVQI_HUGE_PAGES_H

#include <stdbool.h>
#include <stddef.h>

enum { EVQI_SLAB_SIZE = 2 << 20, EVQI_SLAB_PAGE_SIZE = 16 << 10 };

typedef struct evqi_slab evqi_slab;

/* Slabs that have a free page come first. */
typedef struct evqi_slabs {
    evqi_slab *first, *last;
} evqi_slabs;

/* Memory backed by huge pages, for free() to release, or NULL. `size` is a multiple of EVQI_SLAB_SIZE. */
void *evqi_huge_allocate(size_t size);

/* A page from a slab, or NULL. */
void *evqi_slabs_take(evqi_slabs *slabs);

/* False if the page is not from a slab. A slab is freed with its last page. */
bool evqi_slabs_give(evqi_slabs *slabs, void *page);

#endif
