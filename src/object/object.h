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
    void
        *allocation; /* `bytes` is the first place in it that is aligned for the arguments and their arrays */
    size_t allocated;
} evqi_block;

struct evq_object {
    evq_event event;
    uint64_t key; /* of its type */
    evqi_block block;
    evqi_memory memory;
};

/* `allocator` may be NULL. */
evq_status evqi_memory_from(evqi_memory *memory, const evq_allocator *allocator, evq_error *error);

/* Makes an empty block for an event of `type`. EVQ_ERROR_MEMORY. */
evq_status evqi_block_allocate(evqi_block *block, evqi_memory *memory, size_t capacity,
                               const evq_type_info *type, evq_error *error);

static inline void evqi_block_release(const evqi_block *block, evqi_memory *memory) {
    evqi_memory_release(memory, block->allocation, block->allocated);
}

/* Copies the arguments of the object's event to a new block, with at least `spare` bytes free. The block that
 * it had before is the caller's to release. */
evq_status evqi_object_move(evq_object *object, size_t spare, evq_error *error);

#endif
