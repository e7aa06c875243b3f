/* Any bytes, as a save, loaded or merged into a bus of one schema and into one of modules. A failure must
 * change nothing; a success must leave a bus that saves, loads again to the same checksum, and runs. Most
 * inputs are given true CRCs, to reach what lies behind them.
 *
 * Schema: tests/save/patched.def tests/packet/realm.def tests/packet/saga.def
 * Seeds: tests/save/golden
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <evq/save.h>

#include "base/crc.h"
#include "patched_events.h"
#include "saga_events.h"
#include "save/seal.h"

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), abort()))

typedef struct stream {
    const uint8_t *next;
    size_t left;
} stream;

static size_t read_some(void *buffer, size_t size, void *user) {
    stream *s = user;
    if (size > s->left) size = s->left;
    memcpy(buffer, s->next, size);
    s->next += size;
    s->left -= size;
    return size;
}

static void ignore(const evq_error *error, void *user) {
    (void)error, (void)user;
}

static void check_loaded(evq_bus *bus) {
    evq_save_info info;
    REQUIRE(evq_measure_save(bus, &info) == EVQ_OK);
    void *bytes = malloc((size_t)info.size);
    const uint64_t checksum = evq_checksum(bus);
    REQUIRE(evq_save(bus, bytes, (size_t)info.size, NULL) == EVQ_OK);
    REQUIRE(evq_load(bus, bytes, (size_t)info.size, NULL, NULL) == EVQ_OK);
    REQUIRE(evq_checksum(bus) == checksum);
    free(bytes);
    for (uint64_t id = 1; id < 16; id++) evq_resume(bus, (evq_handle){id});
    evq_dispatch_some(bus, EVQ_ALL_PHASES, 300, 100);
    evq_dispatch_some(bus, EVQ_ALL_PHASES, INT64_MAX, 100);
}

static bool is_wanted(const evq_pending *pending, void *user) {
    (void)user;
    return pending->time_left != 7;
}

static evq_target next_id(evq_target saved, void *user) {
    (void)user;
    return saved + 1;
}

enum { SEALS = 7, DROPS = 8, FROM_MEMORY = 16, MERGES = 32, MAPS = 64, HAS_OTHER_FIRST = 128 };

static evq_status take_in(evq_bus *bus, const uint8_t *bytes, size_t size, unsigned choices) {
    const evq_input input = {read_some, &(stream){bytes, size}};
    if (choices & MERGES) {
        const evq_merge_options options = {
            .drop_unloadable = choices & DROPS, .filter = is_wanted, .map = choices & MAPS ? next_id : NULL};
        return choices & FROM_MEMORY ? evq_merge(bus, bytes, size, &options, NULL)
                                     : evq_merge_stream(bus, input, &options, NULL);
    }
    const evq_load_options options = {.drop_unloadable = choices & DROPS};
    return choices & FROM_MEMORY ? evq_load(bus, bytes, size, &options, NULL)
                                 : evq_load_stream(bus, input, &options, NULL);
}

static void check_with(const evq_schema *first, const evq_schema *added, const uint8_t *bytes, size_t size,
                       unsigned choices) {
    evq_bus *bus = evq_create(first, &(evq_config){.on_error = ignore});
    REQUIRE(evq_add_schema(bus, added) == EVQ_OK);
    REQUIRE((first == added ? patched_post_fresh(bus, 0, patched_make_fresh(1), evq_after(5))
                            : saga_post_tick(bus, 0, saga_make_tick(1), evq_after(5)))
                .id);
    const uint64_t before = evq_checksum(bus);
    const evq_status status = take_in(bus, bytes, size, choices);
    REQUIRE(evq_get_stats(bus).peak_bytes < (4 << 20) + 100 * size);
    if (status == EVQ_OK) {
        check_loaded(bus);
    } else {
        REQUIRE(evq_checksum(bus) == before);
    }
    evq_destroy(bus);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < LEAST_SIZE) return 0;
    uint8_t *bytes = memcpy(malloc(size), data, size);
    const unsigned choices = data[size - 1];
    if (choices & SEALS) {
        seal_header(bytes, size);
        poke(bytes, size - 4, evqi_crc(0, bytes, size - 4), 4);
    }
    check_with(&patched_schema, &patched_schema, bytes, size, choices);
    const bool is_swapped = choices & HAS_OTHER_FIRST;
    check_with(is_swapped ? &saga_schema : &realm_schema, is_swapped ? &realm_schema : &saga_schema, bytes,
               size, choices);
    free(bytes);
    return 0;
}
