/* Any bytes, as a log: read as evq-log does, compared with itself, and replayed while being traced and
 * recorded, with modules coming and going. Checksums are mended first, or hardly any change would get past
 * them. Seeds: tests/log/golden
 */
#define EVQ_BUILDING /* for the internal headers */

#include <stdlib.h>

#include <evq/log.h>

#include "base/heap.h"
#include "base/sink.h"
#include "log/annex.h"
#include "log/compare.h"
#include "log/log_reader.h"
#include "json/json_write.h"

enum { FIRST_BLOCK = EVQI_LOG_MAGIC_SIZE + 4, MEMORY_CAP = 8 << 20 };

static void mend_checksums(uint8_t *log, size_t size) {
    uint64_t checksum = 0;
    for (size_t start = FIRST_BLOCK; start + EVQI_BLOCK_HEADER_SIZE <= size;) {
        const uint8_t *header = log + start;
        const uint32_t length = (uint32_t)evqi_get_number(&header, 4);
        const evqi_block_kind kind = (evqi_block_kind)evqi_get_number(&header, 4);
        uint8_t *at = log + start + 8;
        start += EVQI_BLOCK_HEADER_SIZE;
        if (length > size - start) return;
        checksum = evqi_block_checksum(checksum, kind, log + start, length);
        evqi_put_number(&at, checksum, 8);
        start += length;
    }
}

static size_t read_bytes(void *buffer, size_t size, void *user) {
    evq_reader *bytes = user;
    if (size > bytes->size - bytes->position) size = bytes->size - bytes->position;
    memcpy(buffer, bytes->data + bytes->position, size);
    bytes->position += size;
    return size;
}

static void read_through(evq_reader bytes) {
    evqi_heap heap;
    evqi_heap_init(&heap, &(evq_config){.memory_cap = MEMORY_CAP}, NULL);
    evqi_memory memory = evqi_heap_memory(&heap);
    evqi_log_reader reader;
    evqi_log_open(&reader, (evq_input){read_bytes, &bytes}, NULL, &memory, 8);
    evq_error error;
    for (evqi_item item; evqi_log_next(&reader, &item, &error) == EVQ_OK && item.kind != EVQI_ITEM_LOG_END;) {
        error.message[0] = '\0';
        evqi_error_append_item(&error, &item);
        if (evqi_items_differ(&(evqi_comparison){"here", "there", &error}, &item, &item, true)) abort();
        if (item.subject && item.subject->now.event.args)
            evqi_json_members(&(evqi_text){0}, &item.subject->now.event);
        if (item.subject && item.subject->answer)
            evqi_json_members(&(evqi_text){0}, &item.subject->answer->now.event);
    }
    evqi_log_close(&reader);
    if (heap.used) abort();
    evqi_heap_destroy(heap);
}

static void ignore(const evq_error *error, void *user) {
    (void)error, (void)user;
}

static bool discard(const void *data, size_t size, void *user) {
    (void)data, (void)size, (void)user;
    return true;
}

static void replay(evq_reader bytes) {
    static annex modules[2];
    if (!modules[0].schema) {
        modules[0] = make_annex("annex", false);
        modules[1] = make_annex("extra", false);
    }
    evq_bus *bus = evq_create(
        &every_schema, &(evq_config){.memory_cap = MEMORY_CAP, .on_error = ignore, .runaway_limit = 1000});
    tour_listen(bus);
    if (bytes.size > EVQI_LOG_MAGIC_SIZE && bytes.data[EVQI_LOG_MAGIC_SIZE] > 1)
        annex_add(bus, modules[0].schema);
    evq_trace_start(bus, &(evq_trace_options){.depth = 2, .memory = 2048});
    if (evq_replay_stream(bus, (evq_input){read_bytes, &bytes}) == EVQ_OK) {
        evq_record_stream(bus, (evq_output){discard, NULL}, &(evq_record_options){.block_size = 1});
        annex_replay(bus, modules, &(evq_replay_info){0});
    }
    evq_destroy(bus);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *log = memcpy(malloc(size + 1), data, size);
    mend_checksums(log, size);
    read_through(evq_make_reader(log, size, NULL, 0));
    replay(evq_make_reader(log, size, NULL, 0));
    free(log);
    return 0;
}
