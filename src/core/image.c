#include "core/image.h"

#include <string.h>

/* Up to so much for each event, an image is still quicker than relinking. */
enum { MOST_CHUNKS_AN_EVENT = 16, MOST_TABLE_BYTES_AN_EVENT = 256 };

/* The tables begin with this. Then come the index's, each type, and each phase with its
 * wheel and the levels that are in use. */
typedef struct image_head {
    uintptr_t queue;
    uint64_t history, serial;
    evq_type type_count;
    evqi_index index;
} image_head;

/* What the index keeps in a type's slot. */
typedef struct image_type {
    evqi_record *broadcasts;
    uint32_t indexed, may_be_sifted;
} image_type;

static size_t index_bytes(const evqi_index *index) {
    return ((size_t)index->handle_mask + 1 + index->target_lists) * sizeof(evqi_record *);
}

static size_t mark_bytes(const evqi_wheel *wheel) {
    return ((size_t)wheel->ring_mask + 1) / 8;
}

static bool is_heap_small(const evqi_heap *heap, size_t events) {
    return (heap->chunks + heap->empty_regions) / MOST_CHUNKS_AN_EVENT < events;
}

/* ---- Writing ---- */

size_t evqi_image_measure(const evqi_queue *queue) {
    if (!is_heap_small(queue->pool.heap, queue->pending)) return 0;
    size_t size = sizeof(image_head) + index_bytes(&queue->index) + queue->types->count * sizeof(image_type) +
                  queue->phase_count * sizeof(evqi_phase);
    for (const evqi_phase *phase = queue->phases; phase < queue->phases + queue->phase_count; phase++) {
        const evqi_wheel *wheel = phase->timeline.wheel;
        if (!wheel) continue;
        size += sizeof *wheel;
        for (uint64_t rest = wheel->in_use; rest; rest &= rest - 1) size += evqi_wheel_ring_size(wheel);
    }
    return size / MOST_TABLE_BYTES_AN_EVENT < queue->pending ? size : 0;
}

/* What was posted since the last snapshot is counted, or a game would lose the records that each frame needs.
 */
void evqi_image_shed_spares(evqi_queue *queue) {
    enum { MOST_AN_EVENT = MOST_CHUNKS_AN_EVENT / 2, FEW = 1024 };
    evqi_pool *pool = &queue->pool;
    const uint64_t owned = evqi_pool_count(pool);
    const uint64_t posted = queue->serial > pool->snapshot_serial ? queue->serial - pool->snapshot_serial : 0;
    pool->snapshot_serial = queue->serial;
    if (owned > FEW && (owned - FEW) / MOST_AN_EVENT > queue->pending + posted) evqi_pool_flush(pool);
}

static void put_part(char **at, const void *part, size_t size) {
    memcpy(*at, part, size);
    *at += size;
}

static void write_tables(const evqi_queue *queue, char *at) {
    const image_head head = {(uintptr_t)queue, queue->pool.heap->history, queue->serial, queue->types->count,
                             queue->index};
    put_part(&at, &head, sizeof head);
    put_part(&at, queue->index.by_handle, index_bytes(&queue->index));
    for (const evqi_type *type = queue->types->slots; type < queue->types->slots + head.type_count; type++) {
        const image_type noted = {type->broadcasts, type->indexed, type->is_listed[EVQI_WITH_SIFTED]};
        put_part(&at, &noted, sizeof noted);
    }
    for (const evqi_phase *phase = queue->phases; phase < queue->phases + queue->phase_count; phase++) {
        put_part(&at, phase, sizeof *phase);
        evqi_wheel *wheel = phase->timeline.wheel;
        if (!wheel) continue;
        put_part(&at, wheel, sizeof *wheel);
        for (uint64_t rest = wheel->in_use; rest; rest &= rest - 1)
            put_part(&at, evqi_wheel_level(wheel, evqi_lowest_bit(rest))->marks, evqi_wheel_ring_size(wheel));
    }
}

size_t evqi_image_write(const evqi_queue *queue, char *records, char *extents, char *tables) {
    enum { LONGEST = 16 << 10 }; /* so that what has been looked at is still in the cache when it is copied */
    size_t count = 0;
    for (char *first = NULL; (first = evqi_heap_next_region(queue->pool.heap, first)) != NULL;) {
        for (char *chunk = first; evqi_chunk_size(chunk);) {
            const char *start = chunk;
            while (evqi_is_pending(chunk) && chunk - start < LONGEST) chunk = evqi_chunk_next(chunk);
            if (chunk == start) {
                chunk = evqi_chunk_next(chunk);
                continue;
            }
            const evqi_image_extent extent = {(uintptr_t)start, (size_t)(chunk - start)};
            put_part(&extents, &extent, sizeof extent);
            put_part(&records, start, extent.size);
            count++;
        }
    }
    write_tables(queue, tables);
    return count;
}

/* ---- Restoring ---- */

static void get_part(const char **at, void *part, size_t size) {
    memcpy(part, *at, size);
    *at += size;
}

/* After the last, one that is nowhere. */
static evqi_image_extent extent_at(const evqi_image *image, size_t position) {
    evqi_image_extent extent = {0, 0};
    if (position < image->extent_count)
        memcpy(&extent, image->extents + position * sizeof extent, sizeof extent);
    return extent;
}

static bool is_pooled(const char *chunk) {
    return evqi_chunk_is_event(chunk) && evqi_chunk_size(chunk) <= EVQI_LARGEST_POOLED;
}

static bool has_same_places(const evqi_heap *heap, const evqi_image *image) {
    const char *copy = image->records;
    size_t found = 0;
    evqi_image_extent extent = extent_at(image, 0);
    for (char *first = NULL; (first = evqi_heap_next_region(heap, first)) != NULL;) {
        for (char *chunk = first; evqi_chunk_size(chunk);) {
            if ((uintptr_t)chunk != extent.address) {
                chunk = evqi_chunk_next(chunk);
                continue;
            }
            for (const char *end = copy + extent.size; copy < end; chunk = evqi_chunk_next(chunk)) {
                uint32_t tag;
                memcpy(&tag, copy, sizeof tag);
                if (!evqi_chunk_is_event(chunk) || evqi_chunk_size(chunk) != evqi_chunk_size(&tag))
                    return false;
                copy += evqi_chunk_size(chunk);
            }
            extent = extent_at(image, ++found);
        }
    }
    return found == image->extent_count;
}

bool evqi_image_fits(const evqi_queue *queue, const evqi_image *image) {
    const evqi_heap *heap = queue->pool.heap;
    image_head head;
    memcpy(&head, image->tables, sizeof head);
    return head.queue == (uintptr_t)queue && head.index.handle_mask < queue->index.capacity &&
           is_heap_small(heap, 2 * image->count + queue->pending) &&
           (head.history == heap->history || has_same_places(heap, image));
}

/* Every pooled record that no extent covers becomes spare, and the large ones that are pending are freed. */
static void restore_records(evqi_pool *pool, const evqi_image *image) {
    evqi_heap *heap = pool->heap;
    for (size_t grains = 0; grains < EVQI_POOL_SIZES; grains++) pool->spare[grains] = NULL;
    evqi_list large;
    evqi_list_init(&large);
    const char *copy = image->records;
    size_t done = 0;
    evqi_image_extent extent = extent_at(image, 0);
    for (char *first = NULL; (first = evqi_heap_next_region(heap, first)) != NULL;) {
        for (char *chunk = first; evqi_chunk_size(chunk);) {
            evqi_record *record = (evqi_record *)(void *)chunk;
            if ((uintptr_t)chunk == extent.address) {
                evqi_chunks_overwrite(chunk, copy, extent.size);
                chunk += extent.size;
                copy += extent.size;
                extent = extent_at(image, ++done);
                continue;
            }
            if (is_pooled(chunk)) {
                record->place = EVQI_GONE;
                evqi_pool_give(pool, record);
            } else if (evqi_is_pending(chunk)) {
                evqi_list_append(&large, record);
            }
            chunk = evqi_chunk_next(chunk);
        }
    }
    EVQI_ASSERT(done == image->extent_count);
    evqi_pool_give_all(pool, &large);
}

/* The tables may have moved since, and only the first of each target list points into them. */
static void restore_index(evqi_index *index, const evqi_index *old, const char **at) {
    const evqi_index now = *index;
    evqi_record **tables = now.by_handle;
    *index = *old;
    memcpy(index->first_listed, now.first_listed, sizeof now.first_listed);
    index->capacity = now.capacity;
    index->by_handle = tables;
    index->by_target = tables + index->handle_mask + 1;
    get_part(at, tables, index_bytes(index));
    for (uint32_t i = 0; tables != old->by_handle && i < index->target_lists; i++) {
        if (index->by_target[i]) index->by_target[i]->link_by_target = &index->by_target[i];
    }
}

/* The slots may have moved too, and there may be more of them. */
static void restore_types(evqi_index *index, const evqi_types *types, evq_type old_count, const char **at) {
    EVQI_ASSERT(old_count <= types->count);
    for (evqi_type *type = types->slots; type < types->slots + types->count; type++) {
        image_type old = {NULL, 0, false};
        if (type->number < old_count) get_part(at, &old, sizeof old);
        type->broadcasts = old.broadcasts;
        type->indexed = old.indexed;
        if (old.may_be_sifted) evqi_index_list_type(index, type, EVQI_WITH_SIFTED);
        if (!old.broadcasts) continue;
        old.broadcasts->link_by_target = &type->broadcasts;
        evqi_index_list_type(index, type, EVQI_WITH_BROADCASTS);
    }
}

static bool has_same_levels(evqi_wheel *wheel, evqi_wheel *old) {
    if (!wheel || wheel->ring_bits != old->ring_bits) return false;
    for (uint64_t rest = old->in_use; rest; rest &= rest - 1) {
        const unsigned shift = evqi_lowest_bit(rest);
        if (evqi_wheel_level(wheel, shift)->marks != evqi_wheel_level(old, shift)->marks) return false;
    }
    return true;
}

static void restore_wheel(evqi_wheel *wheel, evqi_wheel *old, const char **at) {
    for (unsigned shift = 0; shift < EVQI_LEVELS * EVQI_LEVEL_STEP; shift += EVQI_LEVEL_STEP) {
        const evqi_level *level = evqi_wheel_level(wheel, shift);
        if (old->in_use >> shift & 1) {
            get_part(at, level->marks, evqi_wheel_ring_size(wheel));
        } else if (wheel->in_use >> shift & 1) {
            memset(level->marks, 0, evqi_wheel_ring_size(wheel));
        }
        evqi_wheel_level(old, shift)->marks = level->marks;
        evqi_wheel_level(old, shift)->buckets = level->buckets;
    }
    *wheel = *old;
}

/* Moves the timers of a wheel that is no more from their timeline to a list. */
static void list_timers(evqi_timeline *timeline, const evqi_wheel *old, const char **at, evqi_list *timers) {
    for (uint64_t rest = old->in_use; rest; rest &= rest - 1) {
        *at += mark_bytes(old);
        for (uint32_t bucket = 0; bucket <= old->ring_mask; bucket++) {
            evqi_record *record;
            get_part(at, &record, sizeof(evqi_record *));
            for (evqi_record *next; record; record = next, timeline->count--) {
                next = record->next;
                evqi_list_append(timers, record);
            }
        }
    }
}

/* It keeps the wheel that it has now. If that is another one, the timers for it go to `timers`. */
static void restore_phase(evqi_phase *phase, const char **at, evqi_list *timers) {
    evqi_timeline *timeline = &phase->timeline;
    evqi_wheel *wheel = timeline->wheel;
    const size_t wheel_limit = timeline->wheel_limit;
    get_part(at, phase, sizeof *phase);
    const bool had_wheel = timeline->wheel != NULL;
    timeline->wheel = wheel;
    timeline->wheel_limit = wheel_limit;
    if (had_wheel) {
        evqi_wheel old;
        get_part(at, &old, sizeof old);
        if (has_same_levels(wheel, &old)) {
            restore_wheel(wheel, &old, at);
            return;
        }
        list_timers(timeline, &old, at, timers);
    }
    if (wheel) evqi_wheel_clear(wheel);
    timeline->wheel_first = INT64_MAX;
    timeline->is_first_exact = false;
}

void evqi_image_restore(evqi_queue *queue, const evqi_image *image) {
    EVQI_ASSERT(!queue->current);
    const char *at = image->tables;
    image_head head;
    get_part(&at, &head, sizeof head);
    restore_records(&queue->pool, image);
    restore_index(&queue->index, &head.index, &at);
    restore_types(&queue->index, queue->types, head.type_count, &at);
    evqi_list timers;
    evqi_list_init(&timers);
    for (evq_phase phase = 0; phase < queue->phase_count; phase++)
        restore_phase(&queue->phases[phase], &at, &timers);
    queue->serial = queue->first_fresh = head.serial;
    queue->pending = image->count;

    /* These may allocate, and so trim any table, which must all be sound by then. */
    for (evqi_record *record = timers.first, *next; record; record = next) {
        next = record->next;
        evqi_phase *phase = &queue->phases[record->phase];
        evqi_timeline_add(&phase->timeline, record, phase->clock);
    }
    evqi_queue_review(queue, queue->pending);
}
