/* Memory backed by huge pages, where the system has them.
 *
 * A million events in 4 KiB pages miss the processor's address cache on nearly every delivery, which costs
 * more than the rest of the work. A slab is a mapping of its own, so the advice ends with it. */
#ifndef EVQI_HUGE_PAGES_H
#define EVQI_HUGE_PAGES_H

#include <stddef.h>

#define EVQI_SLAB_SIZE ((size_t)2 << 20)

/* `size` is a multiple of EVQI_SLAB_SIZE. NULL if there is no memory, or no such pages. */
void *evqi_slab_map(size_t size);
void evqi_slab_unmap(void *slab, size_t size);

#endif
