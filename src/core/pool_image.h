/* A pool copied to bytes and back, page by page. Refs mean the same afterwards; addresses may not. */
#ifndef EVQI_POOL_IMAGE_H
#define EVQI_POOL_IMAGE_H

#include "core/pool.h"

size_t evqi_pool_image_size(const evqi_pool *pool);
void evqi_pool_write_image(const evqi_pool *pool, char *image);

/* Replaces the contents of a pool with the same page size, or fails for memory and changes nothing. Sets
 * `*moved` if any page is now at another address than it was. */
bool evqi_pool_read_image(evqi_pool *pool, const char *image, bool *moved);

/* The address that `ref` had when the image was written. */
uintptr_t evqi_pool_image_address(const char *image, evqi_ref ref);

#endif
