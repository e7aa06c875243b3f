#include <evq/snapshot.h>

#include <string.h>

#include "base/args.h"
#include "core/pool_image.h"
#include "core/replace.h"

#define MAGIC UINT64_C(0x70616e7371766501)

/* After this come the phases and the pool's image. */
typedef struct header {
    uint64_t magic;
    size_t size;
    uint64_t fingerprint; /* a reloaded schema may be at its predecessor's address */
    evqi_queue queue;
} header;

static size_t phases_size(const evqi_queue *queue) {
    return queue->schema->phase_count * sizeof *queue->phases;
}

static size_t image_offset(const evqi_queue *queue) {
    return sizeof(header) + phases_size(queue);
}

size_t evq_snapshot_size(evq_bus *bus) {
    if (!evqi_check_bus(bus, __func__)) return 0;
    evqi_queue_shrink(&bus->queue);
    return image_offset(&bus->queue) + evqi_pool_image_size(&bus->queue.pool);
}

evq_status evq_snapshot(evq_bus *bus, void *buffer, size_t capacity) {
    if (!evqi_check_bus(bus, __func__)) return EVQ_ERROR_ARGUMENT;
    const evqi_queue *queue = &bus->queue;
    const size_t size = evq_snapshot_size(bus);
    if (!buffer || capacity < size) {
        return evqi_fail(bus, EVQ_ERROR_SPACE, "the snapshot needs %zu bytes and the buffer has %zu", size,
                         buffer ? capacity : 0);
    }
    const header head = {MAGIC, size, bus->schema->fingerprint, *queue};
    char *bytes = memcpy(buffer, &head, sizeof head);
    memcpy(bytes + sizeof head, queue->phases, phases_size(queue));
    evqi_pool_write_image(&queue->pool, bytes + image_offset(queue));
    return EVQ_OK;
}

static evq_status read_header(evq_bus *bus, const void *buffer, size_t size, header *head) {
    if (buffer && size >= sizeof *head) memcpy(head, buffer, sizeof *head);
    if (!buffer || size < sizeof *head || head->magic != MAGIC) {
        return evqi_fail(bus, EVQ_ERROR_MALFORMED, "cannot restore: the buffer does not hold a snapshot");
    }
    if (size < head->size) {
        return evqi_fail(bus, EVQ_ERROR_TRUNCATED,
                         "cannot restore: the snapshot has %zu bytes and the buffer %zu", head->size, size);
    }
    if (head->queue.schema != bus->schema || head->fingerprint != bus->schema->fingerprint) {
        return evqi_fail(bus, EVQ_ERROR_SCHEMA,
                         "cannot restore: the snapshot is of a bus with another schema");
    }
    if (head->queue.pool.page_size != bus->queue.pool.page_size) {
        return evqi_fail(bus, EVQ_ERROR_INCOMPATIBLE,
                         "cannot restore: the snapshot is of a bus with another memory cap");
    }
    return EVQ_OK;
}

/* Strings and arrays in a record point into that record, wherever its page was. */
static void rebase_records(evqi_queue *queue, const char *image) {
    evqi_queue_index_lanes(queue);
    evqi_index_walk walk = {0};
    for (evqi_ref ref; (ref = evqi_index_next(&queue->index, &queue->pool, &walk));) {
        evqi_record *record = evqi_record_at(&queue->pool, ref);
        char *args = evqi_record_args(record);
        const uintptr_t old_args = evqi_pool_image_address(image, ref) + (uintptr_t)(args - (char *)record);
        evqi_args_rebase(&queue->schema->types[record->type].args, args, old_args);
    }
}

evq_status evq_restore(evq_bus *bus, const void *buffer, size_t size) {
    header head = {0};
    evq_status status = evqi_check_idle(bus, __func__);
    if (status == EVQ_OK) status = read_header(bus, buffer, size, &head);
    if (status != EVQ_OK) return status;

    evqi_queue *queue = &bus->queue;
    const char *bytes = buffer;
    const char *image = bytes + image_offset(queue);
    bool moved = false;
    if (!evqi_pool_read_image(&queue->pool, image, &moved)) {
        evqi_release_spare_memory(bus);
        if (!evqi_pool_read_image(&queue->pool, image, &moved))
            return evqi_fail_for_memory(bus, "restore", "a snapshot");
    }
    const size_t old_pending = evqi_queue_pending(queue);
    const size_t old_peak_pending = queue->head.peak_pending;
    head.queue.phases = memcpy(queue->phases, bytes + sizeof head, phases_size(queue));
    head.queue.head.routes = queue->head.routes;
    head.queue.pool = queue->pool;
    head.queue.pins = 0;
    *queue = head.queue;
    evqi_queue_relink(queue);
    evqi_queue_finish_current(queue);
    if (moved && queue->has_held_pointers) rebase_records(queue, image);
    evqi_note_replacement(bus, old_pending, old_peak_pending);
    return EVQ_OK;
}
