#include "base/memory.h"

#include <stdlib.h>

#include "base/error.h"

static void *call_malloc(size_t size, void *user) {
    (void)user;
    return malloc(size);
}

static void call_free(void *place, size_t size, void *user) {
    (void)size, (void)user;
    free(place);
}

evq_status evqi_memory_init(evqi_memory *memory, const evq_config *config, evq_error *error) {
    *memory = (evqi_memory){{call_malloc, call_free, NULL}};
    if (!config) return EVQ_OK;
    if (!config->allocator.allocate != !config->allocator.release) {
        return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "an allocator needs both `allocate` and `release`");
    }
    if (config->allocator.allocate) memory->allocator = config->allocator;
    return EVQ_OK;
}

void *evqi_memory_allocate(evqi_memory *memory, size_t size) {
    return size ? memory->allocator.allocate(size, memory->allocator.user) : NULL;
}

void evqi_memory_release(evqi_memory *memory, void *place, size_t size) {
    if (place) memory->allocator.release(place, size, memory->allocator.user);
}
