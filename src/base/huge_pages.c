#ifdef __linux__
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#include <sys/mman.h>
#endif

#include "base/huge_pages.h"

#include "base/args.h"

#if defined(MADV_HUGEPAGE) && defined(MAP_ANONYMOUS)

void *evqi_slab_map(size_t size) {
    char *mapping =
        mmap(NULL, size + EVQI_SLAB_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return NULL; /* NOLINT(performance-no-int-to-ptr) */
    char *slab = evqi_align(mapping, EVQI_SLAB_SIZE);
    const size_t before = (size_t)(slab - mapping);
    if (before) munmap(mapping, before);
    munmap(slab + size, EVQI_SLAB_SIZE - before);
    (void)madvise(slab, size, MADV_HUGEPAGE); /* only advice: the memory is good either way */
    return slab;
}

void evqi_slab_unmap(void *slab, size_t size) {
    munmap(slab, size);
}

#else

void *evqi_slab_map(size_t size) {
    (void)size;
    return NULL;
}

void evqi_slab_unmap(void *slab, size_t size) {
    (void)slab, (void)size;
}

#endif
