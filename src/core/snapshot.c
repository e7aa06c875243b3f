/* Snapshots: a copy of every pending record, which restoring puts back in the queue. */
#include <evq/snapshot.h>

#include <string.h>

#include "core/batch.h"
#include "core/modules.h"

#define SNAPSHOT_MAGIC UINT64_C(0x70616e7371766502)

/* After this come the clocks, the modules, the records that are too large for the pool, and the others. A
 * record's copy is timed unless its flags say otherwise, and its `next` is where the record was. */
typedef struct snapshot_header {
    uint64_t magic;
    size_t size;
    uint64_t first_identity, serial;
    evqi_progress progress;
    uint32_t phase_count, module_count;
    size_t count, record_bytes, large_bytes, largest;
    uint32_t pooled[EVQI_POOL_SIZES]; /* how many records there are of each size */
} snapshot_header;

typedef struct snapshot_module {
    uint64_t identity;
    evq_type first_type;
    uint32_t type_count;
    char name[32]; /* for messages */
} snapshot_module;

static size_t modules_offset(const snapshot_header *header) {
    return sizeof *header + header->phase_count * sizeof(evq_time);
}

static size_t records_offset(const snapshot_header *header) {
    return modules_offset(header) + header->module_count * sizeof(snapshot_module);
}

/* ---- Taking one ---- */

static inline void count_record(evqi_record *record, void *user) {
    snapshot_header *header = user;
    const size_t size = evqi_chunk_size(record);
    if (EVQ_LIKELY(size <= EVQI_LARGEST_POOLED)) {
        header->pooled[size / EVQI_GRAIN]++;
        return;
    }
    header->large_bytes += size;
    if (size > header->largest) header->largest = size;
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
    evqi_index_visit(&bus->queue.index, count_record, header);
    header->record_bytes = header->large_bytes;
    for (size_t grains = 0; grains < EVQI_POOL_SIZES; grains++) {
        header->record_bytes += header->pooled[grains] * grains * EVQI_GRAIN;
        if (header->pooled[grains] && grains * EVQI_GRAIN > header->largest)
            header->largest = grains * EVQI_GRAIN;
    }
    header->size = records_offset(header) + header->record_bytes;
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

typedef struct snapshot_writer {
    const evqi_queue *queue;
    char *large, *pooled;
} snapshot_writer;

static inline void write_record(evqi_record *record, void *user) {
    snapshot_writer *writer = user;
    const size_t size = evqi_chunk_size(record);
    char **end = EVQ_LIKELY(size <= EVQI_LARGEST_POOLED) ? &writer->pooled : &writer->large;
    char *copy = *end;
    *end += size;
    copy_grains(copy, (const char *)record, 0, size);
    memcpy(copy + offsetof(evqi_record, next), (const void *)&record, sizeof(evqi_record *));
    if (record->place != EVQI_IN_FIFO) return;
    const evqi_entry entry = evqi_queue_entry(writer->queue, record);
    memcpy(copy + offsetof(evqi_record, time), &entry.time, sizeof entry.time);
    if (entry.state == EVQI_TIMED) copy[offsetof(evqi_record, flags)] &= (char)~EVQI_IS_NEXT_FRAME;
}

evq_status evq_snapshot(evq_bus *bus, void *buffer, size_t capacity) {
    if (!evqi_check_bus(bus, __func__)) return EVQ_ERROR_ARGUMENT;
    snapshot_header header;
    measure_snapshot(bus, &header);
    if (!buffer || capacity < header.size) {
        return evqi_fail(bus, EVQ_ERROR_SPACE, "the snapshot needs %zu bytes and the buffer has %zu",
                         header.size, buffer ? capacity : 0);
    }
    char *at = (char *)memcpy(buffer, &header, sizeof header) + sizeof header;
    for (evq_phase phase = 0; phase < header.phase_count; phase++, at += sizeof(evq_time))
        memcpy(at, &bus->phases[phase].clock, sizeof(evq_time));
    for (uint32_t i = 0; i < header.module_count; i++, at += sizeof(snapshot_module)) {
        const evq_module module = evqi_module_at(bus, i);
        snapshot_module noted = {evqi_module_identity(bus, i), module.first_type, module.schema->type_count,
                                 ""};
        const size_t length = strlen(module.schema->name);
        memcpy(noted.name, module.schema->name, length < sizeof noted.name ? length : sizeof noted.name - 1);
        memcpy(at, &noted, sizeof noted);
    }
    evqi_index_visit(&bus->queue.index, write_record,
                     &(snapshot_writer){&bus->queue, at, at + header.large_bytes});
    return EVQ_OK;
}

/* ---- Restoring one ---- */

typedef struct restoring {
    evq_bus *bus;
    snapshot_header header;
    const char *modules, *records;
    bool has_same_numbers;
    /* The module that the last type was in, and where the bus has it, or EVQ_NO_TYPE. */
    snapshot_module module;
    evq_type first_type;
    evqi_list
        large; /* records that have been set aside for the large copies that need them, in their order */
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

static void release_records(evqi_pool *pool, evqi_list *list) {
    for (evqi_record *record = list->first, *next; record; record = next) {
        next = record->next;
        evqi_pool_give(pool, record);
    }
    evqi_list_init(list);
}

/* Takes the records that those pending now will not provide. It changes nothing if it fails. */
static bool stock_records(restoring *r) {
    evqi_pool *pool = &r->bus->queue.pool;
    const char *end = r->records + r->header.large_bytes;
    evqi_record *record = NULL;
    for (const char *copy = r->records; copy < end; copy += size_of_copy(copy)) {
        if (twin_of(r, copy)) continue;
        if (!(record = evqi_pool_take_new(pool, size_of_copy(copy)))) return false;
        evqi_list_append(&r->large, record);
    }
    /* Taking one size may flush the spare records of another, so those are held too, and it goes round again.
     */
    evqi_list held;
    evqi_list_init(&held);
    bool is_stocked = true;
    for (size_t grains = 0; is_stocked && grains < EVQI_POOL_SIZES; grains++) {
        if (pool->owned[grains] >= r->header.pooled[grains]) continue;
        while (is_stocked && pool->owned[grains] < r->header.pooled[grains]) {
            is_stocked = (record = evqi_pool_take(pool, grains * EVQI_GRAIN)) != NULL;
            if (record) evqi_list_append(&held, record);
        }
        grains = 0;
    }
    release_records(pool, &held);
    return is_stocked;
}

/* Lists a record for every copy, in their order, and empties the queue. Nothing can be allocated in between.
 */
static void gather_records(restoring *r, bool is_stocked, const evq_time *clocks, evqi_list *records) {
    evqi_queue *queue = &r->bus->queue;
    const char *copy = r->records;
    for (; is_stocked && copy < r->records + r->header.large_bytes; copy += size_of_copy(copy)) {
        evqi_record *record = twin_of(r, copy);
        if (record) {
            queue->current = record; /* so that it is not freed */
            evqi_queue_remove(queue, record);
            queue->current = NULL;
        } else {
            record = r->large.first;
            evqi_list_remove(&r->large, record);
        }
        evqi_list_append(records, record);
    }
    evqi_queue_reset(queue, r->header.serial, clocks);
    while (!is_stocked && evqi_pool_flush(&queue->pool)) {
    }
    for (size_t size; copy < r->records + r->header.record_bytes; copy += size) {
        size = size_of_copy(copy);
        evqi_record *record = evqi_pool_take(&queue->pool, size);
        EVQI_ASSERT(record);
        evqi_list_append(records, record);
    }
}

EVQ_NOINLINE static void move_args(const evq_bus *bus, evqi_record *record, const char *copy) {
    const evqi_type *type = &bus->types.slots[record->type];
    const evq_struct_info *info = &evqi_info_of(bus, record->type)->args;
    const size_t offset = EVQI_RECORD_SIZE + record->padding;
    uintptr_t old_place;
    READ_FIELD(copy, next, &old_place);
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
    for (const char *copy = r->records; record;) {
        evqi_record *next = record->next;
        const size_t size = evqi_chunk_size(record);
        copy_grains((char *)record, copy, sizeof record->tag, size);
        record->flags &= (uint8_t)~EVQI_IS_SIFTED;
        if (!r->has_same_numbers) record->type = renumber(r, record->type);
        const evqi_type *type = &bus->types.slots[record->type];
        if (type->has_indirect || type->alignment_mask >= EVQI_GRAIN) move_args(bus, record, copy);
        evqi_queue_insert(&bus->queue, record);
        copy += size;
        record = next;
    }
}

evq_status evq_restore(evq_bus *bus, const void *buffer, size_t size) {
    restoring r = {.bus = bus};
    evq_status status = evqi_check_idle(bus, __func__);
    if (status == EVQ_OK) status = open_snapshot(&r, buffer, size);
    if (status != EVQ_OK) return status;

    /* Usually the records that are pending will do. If not, their memory may, once it has all been freed. */
    evqi_queue_finish_current(&bus->queue);
    evqi_list_init(&r.large);
    const bool is_stocked = stock_records(&r);
    if (!is_stocked) {
        release_records(&bus->queue.pool, &r.large);
        if (!evqi_heap_can_replace_events(&bus->heap, r.header.record_bytes, r.header.largest))
            return evqi_fail_for_memory(bus, "restore", "a snapshot");
    }
    evq_time clocks[EVQ_MAX_PHASES];
    memcpy(clocks, (const char *)buffer + sizeof r.header, r.header.phase_count * sizeof *clocks);
    evqi_list records;
    evqi_list_init(&records);
    gather_records(&r, is_stocked, clocks, &records);
    insert_copies(&r, records.first);
    evqi_note_replacement(bus, &r.header.progress);
    return EVQ_OK;
}
