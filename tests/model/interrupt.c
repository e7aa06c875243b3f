#include "interrupt.h"

#include <stdlib.h>

#include <evq/snapshot.h>

#include "support/testing.h"

typedef struct bytes {
    void *data;
    size_t size;
} bytes;

static bytes snapshot(evq_bus *bus) {
    bytes image = {NULL, evq_snapshot_size(bus)};
    image.data = malloc(image.size);
    assert_int_equal(evq_snapshot(bus, image.data, image.size), EVQ_OK);
    return image;
}

/* A capped bus may refuse, which must change nothing. */
static void assert_done_or_full(evq_status status, const evq_config *config) {
    if (status != EVQ_ERROR_MEMORY || !config->memory_cap) assert_int_equal(status, EVQ_OK);
}

void interrupt(evq_bus *bus, const evq_config *config, uint32_t how) {
    bytes image = snapshot(bus);
    if (how % 2) {
        /* By way of another bus, where every page is at another address. */
        evq_bus *twin = evq_create(evq_get_schema(bus), config);
        const evq_status status = evq_restore(twin, image.data, image.size);
        assert_done_or_full(status, config);
        if (status == EVQ_OK) {
            free(image.data);
            image = snapshot(twin);
        }
        evq_destroy(twin);
    }
    assert_done_or_full(evq_restore(bus, image.data, image.size), config);
    free(image.data);
}

uint64_t state_digest(evq_bus *bus, uint32_t how) {
    return how < 2 ? evq_pending_count(bus) : 0;
}
