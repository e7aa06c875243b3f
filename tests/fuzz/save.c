/* Any bytes, as a save. A load that fails must change nothing; one that succeeds must leave a bus that saves,
 * loads again to the same checksum, and runs. Most inputs are given true CRCs, to reach what lies behind
 * them.
 *
 * Schema: tests/save/patched.def
 * Seeds: tests/save/golden
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <evq/save.h>

#include "base/crc.h"
#include "patched_events.h"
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < LEAST_SIZE) return 0;
    uint8_t *bytes = memcpy(malloc(size), data, size);
    const unsigned choices = data[size - 1];
    if (choices % 8) {
        seal_header(bytes, size);
        poke(bytes, size - 4, evqi_crc(0, bytes, size - 4), 4);
    }
    const evq_load_options options = {.drop_unloadable = choices & 8};
    evq_bus *bus = evq_create(&patched_schema, &(evq_config){.on_error = ignore});
    patched_post_fresh(bus, 0, patched_make_fresh(1), evq_after(5));
    const uint64_t before = evq_checksum(bus);
    const evq_status status =
        choices & 16 ? evq_load(bus, bytes, size, &options, NULL)
                     : evq_load_stream(bus, (evq_input){read_some, &(stream){bytes, size}}, &options, NULL);
    free(bytes);
    REQUIRE(evq_get_stats(bus).peak_bytes < (4 << 20) + 100 * size);
    if (status == EVQ_OK) {
        check_loaded(bus);
    } else {
        REQUIRE(evq_checksum(bus) == before);
    }
    evq_destroy(bus);
    return 0;
}
