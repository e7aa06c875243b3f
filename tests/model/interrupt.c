#include "interrupt.h"

#include <stdlib.h>

#include <evq/save.h>
#include <evq/snapshot.h>

#include "catalog.h"
#include "invariants.h"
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

static bytes save(evq_bus *bus) {
    evq_save_info info;
    assert_int_equal(evq_measure_save(bus, &info), EVQ_OK);
    const bytes saved = {malloc((size_t)info.size), (size_t)info.size};
    assert_int_equal(evq_save(bus, saved.data, saved.size, NULL), EVQ_OK);
    return saved;
}

static void save_and_load(evq_bus *bus, const evq_config *config) {
    const bytes saved = save(bus);
    assert_done_or_full(evq_load(bus, saved.data, saved.size, NULL, NULL), config);
    free(saved.data);
}

/* By way of another bus, where every event is at another address, and most added types have other numbers. */
static void pass_through_twin(const evq_config *config, bytes *image) {
    evq_bus *twin = evq_create(&sim_schema, config);
    evq_status status = evq_add_schema(twin, schema_of(MOD));
    if (status == EVQ_OK) status = evq_add_schema(twin, schema_of(DLC));
    if (status == EVQ_OK) status = evq_restore(twin, image->data, image->size);
    assert_done_or_full(status, config);
    if (status == EVQ_OK) {
        free(image->data);
        *image = snapshot(twin);
    }
    evq_destroy(twin);
}

/* A future that is to be undone, in which the tables may grow and events of any size come and go. */
static void stray(evq_bus *bus) {
    uint64_t random = evq_get_stats(bus).posted;
    char text[600] = "";
    memset(text, 'x', sizeof text - 1);
    for (uint64_t left = random_bits(&random) % (3 * evq_pending_count(bus) + 1); left; left--) {
        const uint64_t bits = random_bits(&random);
        const evq_when when = bits % 4 ? evq_after((evq_time)(bits >> 44 >> bits % 19)) : evq_next_frame();
        const char *end = text + (bits % 7 ? sizeof text - 1 : bits % sizeof text);
        const evq_handle handle =
            sim_post_grandchild(bus, bits % 61, (sim_grandchild_args){.label = end}, when);
        evq_cancel(bus, (evq_handle){1 + bits % handle.id});
        if (bits % 101 == 0) evq_cancel_target(bus, bits % 61);
    }
}

void interrupt(evq_bus *bus, const evq_config *config, uint32_t how) {
    if (how % 4 == 0) {
        save_and_load(bus, config);
        return;
    }
    bytes image = snapshot(bus);
    if (how % 4 == 1) pass_through_twin(config, &image);
    if (how % 4 == 2) save_and_load(bus, config); /* so that restoring finds other records */
    const evq_stats stats = evq_get_stats(bus);
    if (how > INTERRUPTIONS / 2 && !config->memory_cap) stray(bus);
    assert_done_or_full(evq_restore(bus, image.data, image.size), config);
    set_stats(bus, &stats);
    free(image.data);
}

uint64_t state_digest(evq_bus *bus, uint32_t how) {
    if (how >= 4) return 0;
    const bytes saved = save(bus);
    uint64_t digest = evq_checksum(bus);
    for (size_t i = 0; i < saved.size; i++) digest = digest * 31 + ((const unsigned char *)saved.data)[i];
    free(saved.data);
    return digest;
}
