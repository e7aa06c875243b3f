/* What an object is made of. */
#ifndef EVQI_OBJECT_H
#define EVQI_OBJECT_H

#include <evq/object.h>

#include "base/memory.h"

/* The argument struct, then its strings and arrays. Edits append to these and leave what they replace, until
 * the block is full and what is still in use is copied to a new one. */
typedef struct evqi_block {
    char *bytes;
    size_t used, capacity;
} evqi_block;

struct evq_object {
    evq_event event;
    evqi_block block;
    evqi_memory memory;
};

/* `allocator` may be NULL. */
evq_status evqi_memory_from(evqi_memory *memory, const evq_allocator *allocator, evq_error *error);

/* Allocates for an event of `type`, or reports why not and returns NULL. */
void *evqi_allocate_for(evqi_memory *memory, size_t size, const evq_type_info *type, evq_error *error);

/* Copies the arguments of the object's event to a new block, with at least `spare` bytes free. The block that
 * it had before is the caller's to release. */
evq_status evqi_object_move(evq_object *object, size_t spare, evq_error *error);

#endif
