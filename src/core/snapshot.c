/* Snapshots: a copy of every pending record, and where it pays the rest of an image of the queue. Restoring
 * copies the image back if it still fits, and otherwise puts the records in the queue one by one. */
#include <evq/snapshot.h>

#include <string.h>

#include "core/batch.h"
#include "core/image.h"
#include "core/modules.h"

#define SNAPSHOT_MAGIC UINT64_C(0x70616e7371766502)

/* After this come the phases, the modules, the records that are too large for the pool, the others, an
 * image's tables if there is one, and room for as many extents as records, which say where they all were. */
typedef struct snapshot_header {
    uint64_t magic;
    size_t size;
    uint64_t first_identity, serial;
    evqi_progress progress;
    uint32_t phase_count, module_count;
    size_t count, large_count, extent_count;
    size_t record_bytes, large_bytes, table_bytes;
    uint32_t pooled[EVQI_POOL_SIZES]; /* how many records there are of each size */
} snapshot_header;

/* What tells when a record that was in a FIFO is due. */
typedef struct snapshot_phase {
    evq_time clock;
    uint64_t released;
} snapshot_phase;

typedef struct snapshot_module {
    uint64_t identity;
    evq_type first_type;
    uint32_t type_count;
    char name[32]; /* for messages */
} snapshot_module;

static size_t modules_offset(const snapshot_header *header) {
    return sizeof *header + header->phase_count * sizeof(snapshot_phase);
}

static size_t records_offset(const snapshot_header *header) {
    return modules_offset(header) + header->module_count * sizeof(snapshot_module);
}

static size_t extents_offset(const snapshot_header *header) {
    return records_offset(header) + header->record_bytes + header->table_bytes;
}

/* Gives a record what evqi_queue_insert needs, in place of what its FIFO and its list by target implied. */
static inline void loosen_record(const evqi_queue *queue, evqi_record *record) {
    record->flags &= (uint8_t)~EVQI_IS_SIFTED;
    if (record->place != EVQI_IN_FIFO) return;
    const evqi_entry entry = evqi_queue_entry(queue, record);
    record->time = entry.time;
    if (entry.state == EVQI_TIMED) record->flags &= (uint8_t)~EVQI_IS_NEXT_FRAME;
}

/* Takes a record out of the queue without freeing it. */
static void withdraw_record(evqi_queue *queue, evqi_record *record, evqi_list *list) {
    evqi_record *current = queue->current;
    queue->current = record;
    evqi_queue_remove(queue, record);
    queue->current = current;
    evqi_list_append(list, record);
}

/* ---- Taking one ---- */

static inline void count_record(evqi_record *record, void *user) {
    snapshot_header *header = user;
    const size_t size = evqi_chunk_size(record);
    if (EVQ_LIKELY(size <= EVQI_LARGEST_POOLED)) {
        header->pooled[size / EVQI_GRAIN]++;
        return;
    }
    header->large_count++;
    header->large_bytes += size;
}

/* Counts the records as the pool's less its spare ones, if those are the fewer and nothing else holds any. */
static bool count_by_spares(const evqi_queue *queue, snapshot_header *header) {
    const evqi_pool *pool = &queue->pool;
    size_t count = evqi_pool_count(pool) + pool->large_count;
    if (count / 2 > queue->pending) return false;
    uint32_t pooled[EVQI_POOL_SIZES];
    for (size_t grains = 0; grains < EVQI_POOL_SIZES; grains++) {
        pooled[grains] = pool->owned[grains];
        for (const evqi_record *spare = pool->spare[grains]; spare; spare = spare->next, count--)
            pooled[grains]--;
    }
    if (count != queue->pending) return false;
    memcpy(header->pooled, pooled, sizeof pooled);
    header->large_count = pool->large_count;
    header->large_bytes = pool->large_bytes;
    return true;
}

static void measure_snapshot(evq_bus *bus, snapshot_header *header) {
    memset(header, 0, sizeof *header);
    header->magic = SNAPSHOT_MAGIC;
    header->first_identity = bus->first_identity;
    header->serial = bus->queue.serial;
    header->progress = evqi_open_dispatch(bus);
    header->phase_count = bus->queue.phase_count;
    header->module_count = evqi_module_count(bus);
    header->count = bus->queue.pending;
    evqi_queue_prepare_walk(&bus->queue);
    /* Writing an image moves large records within the queue, which a walk that is under way could not follow.
     */
    if (!bus->visits && !bus->queue.index.walks) header->table_bytes = evqi_image_measure(&bus->queue);
    if (!count_by_spares(&bus->queue, header)) evqi_index_visit(&bus->queue.index, count_record, header);
    header->record_bytes = header->large_bytes;
    for (size_t grains = 0; grains < EVQI_POOL_SIZES; grains++)
        header->record_bytes += header->pooled[grains] * grains * EVQI_GRAIN;
    header->size = extents_offset(header) + header->count * sizeof(evqi_image_extent);
}

size_t evq_snapshot_size(evq_bus *bus) {
    if (!evqi_check_bus(bus, __func__)) return 0;
    snapshot_header header;
    measure_snapshot(bus, &header);
    return header.size;
}

/* A record is a whole number of grains, and usually too few for a call to pay. */
EVQ_ALWAYS_INLINE void copy_grains(char *to, const char *from, size_t start, size_t size) {
    enum { LEAST = (EVQI_RECORD_SIZE + EVQI_GRAIN) / EVQI_GRAIN * EVQI_GRAIN };
    memcpy(to + start, from + start, LEAST - start);
    if (size > EVQI_LARGEST_POOLED) {
        memcpy(to + LEAST, from + LEAST, size - LEAST);
    } else if (size > LEAST) {
        memcpy(to + size - EVQI_GRAIN, from + size - EVQI_GRAIN, EVQI_GRAIN);
        for (size_t at = LEAST; at < size - EVQI_GRAIN; at += EVQI_GRAIN)
            memcpy(to + at, from + at, EVQI_GRAIN);
    }
}

/* Where the next of some records goes, and its extent. */
typedef struct snapshot_cursor {
    char *record, *extent;
} snapshot_cursor;

typedef struct snapshot_writer {
    evqi_queue *queue;
    snapshot_cursor large, pooled;
    evqi_list withdrawn;
} snapshot_writer;

static inline void write_record(evqi_record *record, void *user) {
    snapshot_writer *writer = user;
    const evqi_image_extent extent = {(uintptr_t)record, evqi_chunk_size(record)};
    snapshot_cursor *cursor =
        EVQ_LIKELY(extent.size <= EVQI_LARGEST_POOLED) ? &writer->pooled : &writer->large;
    copy_grains(cursor->record, (const char *)record, 0, extent.size);
    memcpy(cursor->extent, &extent, sizeof extent);
    cursor->record += extent.size;
    cursor->extent += sizeof extent;
}

static inline void withdraw_if_large(evqi_record *record, void *user) {
    snapshot_writer *writer = user;
    if (EVQ_LIKELY(evqi_chunk_size(record) <= EVQI_LARGEST_POOLED)) return;
    write_record(record, writer);
    loosen_record(writer->queue, record);
    withdraw_record(writer->queue, record, &writer->withdrawn);
}

/* Returns the number of extents. */
static size_t write_records(evqi_queue *queue, const snapshot_header *header, char *buffer) {
    char *records = buffer + records_offset(header), *extents = buffer + extents_offset(header);
    snapshot_writer writer = {
        .queue = queue,
        .large = {records, extents},
        .pooled = {records + header->large_bytes, extents + header->large_count * sizeof(evqi_image_extent)},
    };
    if (!header->table_bytes) {
        evqi_index_visit(&queue->index, write_record, &writer);
        return header->count;
    }
    /* Nothing in the image may point to a large record, so those leave the queue while it is written. */
    evqi_list_init(&writer.withdrawn);
    if (header->large_count) evqi_image_visit(queue, withdraw_if_large, &writer);
    const size_t extent_count =
        evqi_image_write(queue, writer.pooled.record, writer.pooled.extent, records + header->record_bytes);
    for (evqi_record *record = writer.withdrawn.first, *next; record; record = next) {
        next = record->next;
        evqi_queue_insert(queue, record);
    }
    return header->large_count + extent_count;
}

evq_status evq_snapshot(evq_bus *bus, void *buffer, size_t capacity) {
    if (!evqi_check_bus(bus, __func__)) return EVQ_ERROR_ARGUMENT;
    snapshot_header header;
    measure_snapshot(bus, &header);
    if (!buffer || capacity < header.size) {
        return evqi_fail(bus, EVQ_ERROR_SPACE, "the snapshot needs %zu bytes and the buffer has %zu",
                         header.size, buffer ? capacity : 0);
    }
    char *at = (char *)buffer + sizeof header;
    for (evq_phase phase = 0; phase < header.phase_count; phase++, at += sizeof(snapshot_phase))
        memcpy(at, &(snapshot_phase){bus->phases[phase].clock, bus->phases[phase].released},
               sizeof(snapshot_phase));
    for (uint32_t i = 0; i < header.module_count; i++, at += sizeof(snapshot_module)) {
        const evq_module module = evqi_module_at(bus, i);
        snapshot_module noted = {evqi_module_identity(bus, i), module.first_type, module.schema->type_count,
                                 ""};
        const size_t length = strlen(module.schema->name);
        memcpy(noted.name, module.schema->name, length < sizeof noted.name ? length : sizeof noted.name - 1);
        memcpy(at, &noted, sizeof noted);
    }
    header.extent_count = write_records(&bus->queue, &header, buffer);
    memcpy(buffer, &header, sizeof header);
    evqi_image_shed_spares(&bus->queue);
    return EVQ_OK;
}

/* ---- Restoring one ---- */

typedef struct restoring {
    evq_bus *bus;
    snapshot_header header;
    const char *phases, *modules, *records, *extents;
    bool has_same_numbers;
    /* The module that the last type was in, and where the bus has it, or EVQ_NO_TYPE. */
    snapshot_module module;
    evq_type first_type;
    evqi_list large; /* set aside for the large copies that have no twin, in their order */
} restoring;

#define READ_FIELD(copy, field, into) memcpy(into, (copy) + offsetof(evqi_record, field), sizeof *(into))

static size_t size_of_copy(const char *copy) {
    uint32_t tag;
    READ_FIELD(copy, tag, &tag);
    return evqi_chunk_size(&tag);
}

static void select_module(restoring *r, uint32_t position) {
    memcpy(&r->module, r->modules + position * sizeof r->module, sizeof r->module);
    r->first_type = EVQ_NO_TYPE;
    const uint32_t count = evqi_module_count(r->bus);
    for (uint32_t i = 0; i < count && r->first_type == EVQ_NO_TYPE; i++) {
        const uint32_t at = (position + i) % count;
        if (evqi_module_identity(r->bus, at) == r->module.identity)
            r->first_type = evqi_module_at(r->bus, at).first_type;
    }
}

/* The bus's number for a type of the snapshot, or EVQ_NO_TYPE. */
static evq_type renumber(restoring *r, evq_type type) {
    for (uint32_t position = 0; type - r->module.first_type >= r->module.type_count; position++)
        select_module(r, position);
    return r->first_type == EVQ_NO_TYPE ? EVQ_NO_TYPE : r->first_type + (type - r->module.first_type);
}

static evq_status check_modules(restoring *r) {
    r->has_same_numbers = true;
    for (uint32_t position = 0; position < r->header.module_count; position++) {
        select_module(r, position);
        r->has_same_numbers &= r->first_type == r->module.first_type;
    }
    const char *end = r->records + r->header.record_bytes;
    for (const char *copy = r->records; !r->has_same_numbers && copy < end; copy += size_of_copy(copy)) {
        evq_type type;
        READ_FIELD(copy, type, &type);
        if (renumber(r, type) != EVQ_NO_TYPE) continue;
        return evqi_fail(r->bus, EVQ_ERROR_SCHEMA,
                         "cannot restore: the snapshot has events of a schema `%s` that this bus lacks",
                         r->module.name);
    }
    return EVQ_OK;
}

static evq_status open_snapshot(restoring *r, const char *bytes, size_t size) {
    snapshot_header *header = &r->header;
    if (bytes && size >= sizeof *header) memcpy(header, bytes, sizeof *header);
    if (!bytes || size < sizeof *header || header->magic != SNAPSHOT_MAGIC)
        return evqi_fail(r->bus, EVQ_ERROR_MALFORMED, "cannot restore: the buffer does not hold a snapshot");
    if (size < header->size) {
        return evqi_fail(r->bus, EVQ_ERROR_TRUNCATED,
                         "cannot restore: the snapshot has %zu bytes and the buffer %zu", header->size, size);
    }
    if (header->first_identity != r->bus->first_identity || header->phase_count != r->bus->queue.phase_count)
        return evqi_fail(r->bus, EVQ_ERROR_SCHEMA,
                         "cannot restore: the snapshot is of a bus with another schema");
    r->phases = bytes + sizeof *header;
    r->extents = bytes + extents_offset(header);
    r->modules = bytes + modules_offset(header);
    r->records = bytes + records_offset(header);
    return check_modules(r);
}

/* The pending record that a large copy can take the place of: usually the very one that it is a copy of. */
static evqi_record *twin_of(restoring *r, const char *copy) {
    uint64_t handle;
    READ_FIELD(copy, handle, &handle);
    evqi_record *record = evqi_queue_find(&r->bus->queue, handle);
    return record && evqi_chunk_size(record) == size_of_copy(copy) ? record : NULL;
}

/* These two take the records that those pending now will not provide. */
static bool stock_large(restoring *r) {
    evqi_pool *pool = &r->bus->queue.pool;
    const char *end = r->records + r->header.large_bytes;
    for (const char *copy = r->records; copy < end; copy += size_of_copy(copy)) {
        if (twin_of(r, copy)) continue;
        evqi_record *record = evqi_pool_take_new(pool, size_of_copy(copy));
        if (!record) return false;
        evqi_list_append(&r->large, record);
    }
    return true;
}

static bool stock_pooled(restoring *r) {
    evqi_pool *pool = &r->bus->queue.pool;
    /* Taking one size may flush the spare records of another, so those are held too, and it goes round again.
     */
    evqi_list held;
    evqi_list_init(&held);
    bool is_stocked = true;
    for (size_t grains = 0; is_stocked && grains < EVQI_POOL_SIZES; grains++) {
        if (pool->owned[grains] >= r->header.pooled[grains]) continue;
        while (is_stocked && pool->owned[grains] < r->header.pooled[grains]) {
            evqi_record *record = evqi_pool_take(pool, grains * EVQI_GRAIN);
            is_stocked = record != NULL;
            if (record) evqi_list_append(&held, record);
        }
        grains = 0;
    }
    evqi_pool_give_all(pool, &held);
    return is_stocked;
}

/* Lists a record for each large copy, in their order, once they are stocked. */
static void gather_large(restoring *r, evqi_list *records) {
    const char *end = r->records + r->header.large_bytes;
    for (const char *copy = r->records; copy < end; copy += size_of_copy(copy)) {
        evqi_record *record = twin_of(r, copy);
        if (record) {
            withdraw_record(&r->bus->queue, record, records);
        } else {
            record = r->large.first;
            evqi_list_remove(&r->large, record);
            evqi_list_append(records, record);
        }
    }
}

/* If the image fits, puts it back, and lists a record for each copy that is not in it. */
static bool restore_image(restoring *r, evqi_list *records) {
    const snapshot_header *header = &r->header;
    const evqi_image image = {
        .records = r->records + header->large_bytes,
        .extents = r->extents + header->large_count * sizeof(evqi_image_extent),
        .tables = r->records + header->record_bytes,
        .count = header->count - header->large_count,
        .extent_count = header->extent_count - header->large_count,
    };
    if (!header->table_bytes || !r->has_same_numbers || !evqi_image_fits(&r->bus->queue, &image))
        return false;
    gather_large(r, records);
    evqi_image_restore(&r->bus->queue, &image);
    return true;
}

static void reset_queue(restoring *r) {
    evq_time clocks[EVQ_MAX_PHASES];
    snapshot_phase phases[EVQ_MAX_PHASES];
    memcpy(phases, r->phases, r->header.phase_count * sizeof *phases);
    for (evq_phase phase = 0; phase < r->header.phase_count; phase++) clocks[phase] = phases[phase].clock;
    evqi_queue_reset(&r->bus->queue, r->header.serial, clocks);
    for (evq_phase phase = 0; phase < r->header.phase_count; phase++)
        r->bus->phases[phase].released = phases[phase].released;
}

static size_t largest_copy(const restoring *r) {
    size_t largest = 0;
    for (size_t grains = 0; grains < EVQI_POOL_SIZES; grains++) {
        if (r->header.pooled[grains]) largest = grains * EVQI_GRAIN;
    }
    for (const char *copy = r->records; copy < r->records + r->header.large_bytes;
         copy += size_of_copy(copy)) {
        if (size_of_copy(copy) > largest) largest = size_of_copy(copy);
    }
    return largest;
}

/* Empties the queue and lists a record for every copy, in their order, or else changes nothing. Usually the
 * records that are pending will do. If not, their memory may, once it has all been freed. */
static bool provide_records(restoring *r, bool has_large, evqi_list *records) {
    evqi_pool *pool = &r->bus->queue.pool;
    const bool is_stocked = has_large && stock_pooled(r);
    if (is_stocked) {
        gather_large(r, records);
    } else {
        evqi_pool_give_all(pool, &r->large);
        if (!evqi_heap_can_replace_events(pool->heap, r->header.record_bytes, largest_copy(r))) return false;
    }
    reset_queue(r);
    while (!is_stocked && evqi_pool_flush(pool)) {
    }
    const char *copy = r->records + (is_stocked ? r->header.large_bytes : 0);
    for (size_t size; copy < r->records + r->header.record_bytes; copy += size) {
        size = size_of_copy(copy);
        evqi_record *record = evqi_pool_take(pool, size);
        EVQI_ASSERT(record);
        evqi_list_append(records, record);
    }
    return true;
}

EVQ_NOINLINE static void move_args(const evq_bus *bus, evqi_record *record, const char *copy,
                                   uintptr_t old_place) {
    const evqi_type *type = &bus->types.slots[record->type];
    const evq_struct_info *info = &evqi_info_of(bus, record->type)->args;
    const size_t offset = EVQI_RECORD_SIZE + record->padding;
    record->padding = evqi_queue_padding(type, record);
    const size_t tail_size = record->flags & EVQI_HAS_TAIL ? sizeof(evqi_tail) : 0;
    const size_t extra = evqi_chunk_size(record) - type->record_size - tail_size;
    if (EVQI_RECORD_SIZE + record->padding != offset)
        memcpy(evqi_record_args(record), copy + offset, info->size + extra);
    evqi_args_rebase(info, evqi_record_args(record), old_place + offset);
}

static void insert_copies(restoring *r, evqi_record *record) {
    evq_bus *bus = r->bus;
    evqi_queue_review(&bus->queue, r->header.count);
    evqi_image_extent extent = {0, 0}; /* what is left of the one that the copy was in */
    for (const char *copy = r->records, *extents = r->extents; record;) {
        if (!extent.size) {
            memcpy(&extent, extents, sizeof extent);
            extents += sizeof extent;
        }
        evqi_record *next = record->next;
        const size_t size = evqi_chunk_size(record);
        copy_grains((char *)record, copy, sizeof record->tag, size);
        loosen_record(&bus->queue, record);
        if (!r->has_same_numbers) record->type = renumber(r, record->type);
        const evqi_type *type = &bus->types.slots[record->type];
        if (type->has_indirect || type->alignment_mask >= EVQI_GRAIN)
            move_args(bus, record, copy, extent.address);
        evqi_queue_insert(&bus->queue, record);
        extent = (evqi_image_extent){extent.address + size, extent.size - size};
        copy += size;
        record = next;
    }
}

evq_status evq_restore(evq_bus *bus, const void *buffer, size_t size) {
    restoring r = {.bus = bus};
    evq_status status = evqi_check_idle(bus, __func__);
    if (status == EVQ_OK) status = open_snapshot(&r, buffer, size);
    if (status != EVQ_OK) return status;

    evqi_queue_finish_current(&bus->queue);
    evqi_list records;
    evqi_list_init(&records);
    evqi_list_init(&r.large);
    const bool has_large = stock_large(&r);
    if (!(has_large && restore_image(&r, &records)) && !provide_records(&r, has_large, &records))
        return evqi_fail_for_memory(bus, "restore", "a snapshot");
    insert_copies(&r, records.first);
    evqi_note_replacement(bus, &r.header.progress);
    return EVQ_OK;
}
