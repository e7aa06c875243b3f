#include "core/queue/queue.h"

#include <string.h>

#include "base/args.h"

/* A bus with little memory gets small pages and chunks: slower, but they waste less. */
static uint32_t page_size_for(size_t cap) {
    uint32_t size = 1024;
    while (size < EVQI_WORD << EVQI_OFFSET_BITS && size < cap / 128) size *= 2;
    return size;
}

static uint32_t chunk_size_for(size_t cap_per_phase) {
    if (cap_per_phase >= 8 << 20) return 512;
    return cap_per_phase >= 1 << 20 ? 128 : 32;
}

static size_t phases_size(const evq_schema *schema) {
    return schema->phase_count * sizeof(evqi_phase);
}

static size_t routes_size(const evq_schema *schema) {
    return ((size_t)schema->type_count + 1) * sizeof(evq_glue_route);
}

/* A lane moves its records by whole words, so nothing in them may need more. Deep nesting is assumed to. */
static bool is_word_aligned(const evq_struct_info *info, int depth) {
    if (info->alignment > EVQI_WORD || (info->has_indirect && depth > 2)) return false;
    for (uint32_t i = 0; info->has_indirect && i < info->field_count; i++) {
        const evq_field *field = &info->fields[i];
        if (field->kind == EVQ_KIND_STRUCT && !is_word_aligned(field->struct_info, depth + 1)) return false;
    }
    return true;
}

static evq_glue_route route_for(evqi_queue *queue, evq_type type) {
    _Static_assert(sizeof(evqi_record) == EVQ_GLUE_HEADER_SIZE &&
                       offsetof(evqi_record, handle) == EVQ_GLUE_HANDLE_OFFSET &&
                       offsetof(evqi_record, target) == EVQ_GLUE_TARGET_OFFSET &&
                       offsetof(evqi_record, room) == 7 && EVQI_FRESH == 0,
                   "glue.h writes records too");
    _Static_assert(offsetof(evq_glue_route, first_word) == offsetof(evq_event, handle) &&
                       offsetof(evq_glue_route, priority) == offsetof(evq_event, priority) &&
                       offsetof(evq_glue_route, phase_number) == offsetof(evq_event, phase),
                   "glue.h copies a route into an event");
    _Static_assert(offsetof(evq_event, target) == offsetof(evq_event, handle) + 8,
                   "glue.h copies both at once");
    const evq_type_info *info = &queue->schema->types[type];
    evq_glue_route route = {.type = type,
                            .phase = &queue->phases[info->phase],
                            .priority = info->priority,
                            .phase_number = info->phase,
                            .can_send_as_is = !info->is_abstract && !info->args.has_indirect};
    route.can_use_lane = is_word_aligned(&info->args, 0);
    if (!route.can_send_as_is || !route.can_use_lane || info->args.size > EVQ_GLUE_LARGEST_QUICK)
        return route;
    const size_t size = sizeof(evqi_record) + evqi_round_up(info->args.size, EVQI_WORD);
    route.size_class = (uint8_t)evqi_pool_record_class(&queue->pool, size);
    const evqi_record timed = {
        .type = type, .state = EVQI_TIMED, .phase = (uint8_t)info->phase, .room = route.size_class};
    memcpy(&route.first_word, &timed, sizeof route.first_word);
    return route;
}

bool evqi_queue_init(evqi_queue *queue, const evq_schema *schema, evqi_memory *memory, const evq_time *clocks,
                     evq_time start) {
    *queue = (evqi_queue){.head.serial = 1, .schema = schema};
    evqi_pool *pool = &queue->pool;
    evqi_pool_init(pool, memory, page_size_for(memory->cap));
    queue->phases = evqi_memory_allocate(memory, phases_size(schema));
    queue->head.routes = evqi_memory_allocate(memory, routes_size(schema));
    if (!queue->phases || !queue->head.routes || !evqi_index_init(&queue->index, pool)) return false;
    for (evq_type type = 0; type < schema->type_count; type++)
        queue->head.routes[type] = route_for(queue, type);

    const uint32_t chunk_size = chunk_size_for(memory->cap / schema->phase_count);
    for (evq_phase i = 0; i < schema->phase_count; i++) {
        evqi_phase *phase = &queue->phases[i];
        phase->clock = clocks ? clocks[i] : start;
        phase->held_count = 0;
        if (!evqi_lane_init(&phase->lane, &queue->head.lanes[i], pool)) return false;
        if (!evqi_timeline_init(&phase->timeline, pool, chunk_size, phase->clock)) return false;
    }
    return true;
}

void evqi_queue_destroy(evqi_queue *queue) {
    evqi_pool_destroy(&queue->pool);
    evqi_memory_release(queue->pool.memory, queue->phases, phases_size(queue->schema));
    evqi_memory_release(queue->pool.memory, queue->head.routes, routes_size(queue->schema));
}

void evqi_queue_relink(evqi_queue *queue) {
    evqi_index_relink(&queue->index, &queue->pool);
    for (evq_phase i = 0; i < queue->schema->phase_count; i++) {
        evqi_lane_relink(&queue->phases[i].lane, &queue->head.lanes[i], &queue->pool);
        evqi_timeline_relink(&queue->phases[i].timeline, &queue->pool);
    }
}

/* ---- The index ---- */

static inline void index_record(evqi_queue *queue, evqi_ref ref, evqi_record *record) {
    if (evqi_index_link(&queue->index, &queue->pool, ref, record, record->state != EVQI_IN_LANE))
        evqi_index_fit(&queue->index, &queue->pool, false);
}

void evqi_queue_index_lanes(evqi_queue *queue) {
    for (evq_phase i = 0; queue->index.handles.count < evqi_queue_pending(queue); i++) {
        evqi_lane *lane = &queue->phases[i].lane;
        evqi_ref place = lane->first_fresh ? lane->first_fresh : lane->head;
        for (evqi_record *record; (record = evqi_lane_seek(lane, &queue->pool, &place));
             place += record->room) {
            if (record->state != EVQI_FRESH) continue;
            record->state = EVQI_IN_LANE;
            record->phase = (uint8_t)i;
            record->priority = lane->open->priority;
            record->time = queue->phases[i].clock;
            record->order = record->handle;
            index_record(queue, place, record);
        }
        lane->first_fresh = place;
        queue->head.is_disturbed = true;
    }
}

evqi_ref evqi_queue_find(evqi_queue *queue, uint64_t handle) {
    const evqi_ref ref = evqi_index_find(&queue->index, &queue->pool, handle);
    if (ref || !handle || queue->index.handles.count == evqi_queue_pending(queue)) return ref;
    evqi_queue_index_lanes(queue);
    return evqi_index_find(&queue->index, &queue->pool, handle);
}

evqi_entry evqi_queue_entry(const evqi_queue *queue, evqi_ref ref) {
    evqi_record *record = evqi_record_at(&queue->pool, ref);
    const evqi_extras extras = evqi_record_extras(record);
    return (evqi_entry){
        .type = record->type,
        .state = record->state == EVQI_IN_LANE ? EVQI_TIMED : (evqi_state)record->state,
        .phase = record->phase,
        .priority = record->priority,
        .time = record->time,
        .period = extras.period,
        .target = record->target,
        .sender = extras.sender,
        .handle = record->handle,
        .order = record->order,
        .args = evqi_record_args(record),
        .is_skipping = record->flags & EVQI_IS_SKIPPING,
    };
}

/* ---- Reusing memory ---- */

static void compact_lane(evqi_queue *queue, evqi_lane *lane) {
    if (queue->pins || !lane->gone_size) return;
    evqi_ref place = lane->head;
    for (evqi_record *record; (record = evqi_lane_seek(lane, &queue->pool, &place)); place += record->room) {
        if (record->state == EVQI_IN_LANE) evqi_index_remove(&queue->index, &queue->pool, place, record);
        record->state = EVQI_FRESH;
    }
    queue->head.is_disturbed = true;
    evqi_lane_compact(lane, &queue->pool, queue->schema);
}

static void recycle(evqi_queue *queue, bool must_release) {
    for (evq_phase i = 0; i < queue->schema->phase_count; i++) evqi_timeline_trim(&queue->phases[i].timeline);
    evqi_pool_recycle(&queue->pool, must_release);
    queue->most_since_recycling = evqi_queue_pending(queue);
}

void evqi_queue_release_spare_memory(evqi_queue *queue) {
    for (evq_phase i = 0; i < queue->schema->phase_count; i++) compact_lane(queue, &queue->phases[i].lane);
    /* Recycling looks at every page, so a bus that stays full must not do it for each post that fails. */
    const bool has_thinned = evqi_queue_pending(queue) < queue->most_since_recycling / 2;
    if (!has_thinned && !queue->pool.spares && evqi_pool_newly_idle(&queue->pool) < queue->pool.page_size / 2)
        return;
    recycle(queue, true);
    if (has_thinned && !queue->pins) evqi_index_fit(&queue->index, &queue->pool, true);
}

void evqi_queue_shrink(evqi_queue *queue) {
    if (queue->pins || (queue->index.handles.mask + 1) / 16 <= evqi_queue_pending(queue) + 1024) return;
    evqi_index_fit(&queue->index, &queue->pool, true);
    recycle(queue, false);
}

/* Before the pool grows, pages that one size of event has left are offered to the others. */
static void recycle_if_wasteful(evqi_queue *queue, size_t wanted) {
    evqi_pool *pool = &queue->pool;
    if (evqi_queue_pending(queue) > queue->most_since_recycling)
        queue->most_since_recycling = evqi_queue_pending(queue);
    if (pool->spares && wanted <= pool->page_size) return;
    if (evqi_pool_newly_idle(pool) > pool->held / 4 + 4 * (size_t)pool->page_size) recycle(queue, false);
}

static bool reserve_lane(evqi_queue *queue, evqi_lane *lane, size_t size) {
    if (lane->gone_size > lane->pages * queue->pool.page_size / 2) compact_lane(queue, lane);
    if (evqi_lane_has_room(lane, size)) return true;
    recycle_if_wasteful(queue, size);
    if (evqi_lane_extend(lane, &queue->pool)) return true;
    evqi_queue_release_spare_memory(queue);
    return evqi_lane_has_room(lane, size) || evqi_lane_extend(lane, &queue->pool);
}

/* Makes room for a key in `timeline` unless it is NULL, and for a record of `size_class` unless it is 0. */
static bool reserve(evqi_queue *queue, evqi_timeline *timeline, unsigned size_class) {
    recycle_if_wasteful(queue, queue->pool.classes[size_class].size);
    for (int attempt = 0; attempt < 2; attempt++) {
        if (attempt) evqi_queue_release_spare_memory(queue);
        if (timeline && !evqi_timeline_reserve(timeline)) continue;
        if (!size_class || evqi_pool_stock(&queue->pool, size_class)) return true;
    }
    return false;
}

/* ---- Adding, changing and removing ---- */

static bool needs_extras(const evqi_entry *entry) {
    return entry->period || entry->sender != EVQ_NO_SENDER;
}

/* The timeline that an entry's key goes to, or NULL if it is paused. */
static evqi_timeline *timeline_for(evqi_queue *queue, const evqi_entry *entry) {
    return evqi_entry_is_paused(entry) ? NULL : &queue->phases[entry->phase].timeline;
}

static inline void write_contents(evqi_record *record, const evqi_entry *entry, const evq_struct_info *info) {
    record->type = entry->type;
    record->handle = entry->handle;
    record->target = entry->target;
    record->flags = 0;
    if (needs_extras(entry)) {
        record->flags = EVQI_HAS_EXTRAS | (entry->is_skipping ? EVQI_IS_SKIPPING : 0);
        *(evqi_extras *)(record + 1) = (evqi_extras){entry->period, entry->sender};
    }
    if ((uintptr_t)evqi_record_args(record) & (info->alignment - 1)) record->flags |= EVQI_IS_PADDED;
    evqi_args_copy(info, entry->args, evqi_record_args(record));
}

static inline void schedule(evqi_queue *queue, evqi_ref ref, evqi_record *record, const evqi_entry *entry) {
    evqi_phase *phase = &queue->phases[entry->phase];
    record->state = (uint8_t)entry->state;
    record->phase = (uint8_t)entry->phase;
    record->priority = entry->priority;
    record->time = entry->time;
    record->order = entry->order;
    const evqi_key key = {evqi_tick_of(entry->time), entry->order, ref, entry->priority};
    if (entry->state == EVQI_TIMED) {
        evqi_timeline_push(&phase->timeline, key, phase->clock);
        queue->head.is_disturbed |= entry->time == phase->clock;
    } else if (entry->state == EVQI_HELD) {
        evqi_timeline_hold(&phase->timeline, key);
        phase->held_count++;
    }
}

/* Leaves a pooled record's key behind. */
static inline void unschedule(evqi_queue *queue, evqi_record *record) {
    evqi_phase *phase = &queue->phases[record->phase];
    record->order = 0;
    if (EVQ_UNLIKELY(record->state == EVQI_HELD)) phase->held_count--;
    if (EVQ_LIKELY(record->state <= EVQI_HELD)) evqi_timeline_note_stale(&phase->timeline);
}

static evqi_record *add_to_lane(evqi_queue *queue, const evqi_entry *entry, size_t size) {
    const evq_struct_info *info = &queue->schema->types[entry->type].args;
    evqi_lane *lane = &queue->phases[entry->phase].lane;
    if (entry->period || size > evqi_lane_limit(&queue->pool) ||
        !queue->head.routes[entry->type].can_use_lane)
        return NULL;
    if (lane->open->priority != entry->priority && !evqi_lane_is_empty(lane, &queue->pool)) return NULL;
    if (!evqi_lane_has_room(lane, size) && !reserve_lane(queue, lane, size)) return NULL;
    queue->head.is_disturbed |= lane->open->priority != entry->priority;
    lane->open->priority = entry->priority;
    evqi_record *record = evqi_lane_append(lane, size);
    write_contents(record, entry, info);
    evq_glue_count_one_more(&queue->head);
    return record;
}

evqi_record *evqi_queue_add(evqi_queue *queue, const evqi_entry *entry, size_t args_size, bool use_lane) {
    const evq_struct_info *info = &queue->schema->types[entry->type].args;
    size_t size = sizeof(evqi_record) + evqi_round_up(args_size, EVQI_WORD);
    queue->has_held_pointers |= info->has_indirect;
    if (needs_extras(entry)) size += sizeof(evqi_extras);
    if (info->alignment > EVQI_WORD) size += EVQI_WORD;
    if (use_lane && entry->state == EVQI_TIMED && entry->time == queue->phases[entry->phase].clock) {
        evqi_record *record = add_to_lane(queue, entry, size);
        if (record) return record;
    }

    evqi_pool *pool = &queue->pool;
    evqi_timeline *timeline = timeline_for(queue, entry);
    const unsigned size_class = evqi_pool_record_class(pool, size);
    const bool has_room = pool->classes[size_class].idle && timeline && evqi_timeline_has_room(timeline);
    if (EVQ_UNLIKELY(!has_room) && !reserve(queue, timeline, size_class)) return NULL;
    const evqi_ref ref = evqi_pool_take(pool, size_class);
    evqi_record *record = evqi_record_at(pool, ref);
    record->room = (uint8_t)size_class;
    write_contents(record, entry, info);
    schedule(queue, ref, record, entry);
    index_record(queue, ref, record);
    evq_glue_count_one_more(&queue->head);
    return record;
}

EVQ_ALWAYS_INLINE void remove_record(evqi_queue *queue, evqi_ref ref, evqi_record *record) {
    evqi_index_remove(&queue->index, &queue->pool, ref, record);
    if (EVQ_UNLIKELY(record->state == EVQI_IN_LANE)) {
        queue->phases[record->phase].lane.gone_size += (size_t)record->room * EVQI_WORD;
    } else {
        unschedule(queue, record);
        if (EVQ_LIKELY(ref != queue->current)) evqi_pool_give(&queue->pool, record->room, ref, record);
    }
    record->state = EVQI_GONE;
}

void evqi_queue_remove(evqi_queue *queue, evqi_ref ref) {
    remove_record(queue, ref, evqi_record_at(&queue->pool, ref));
    queue->head.below_peak++;
}

void evqi_queue_remove_handle(evqi_queue *queue, uint64_t handle) {
    const evqi_ref ref = evqi_index_find(&queue->index, &queue->pool, handle);
    remove_record(queue, ref, evqi_record_at(&queue->pool, ref));
}

size_t evqi_queue_remove_target(evqi_queue *queue, evq_target target, uint64_t serial) {
    size_t count = 0;
    for (evqi_ref ref = *evqi_target_chain(&queue->index, target), next; ref; ref = next) {
        evqi_record *record = evqi_record_at(&queue->pool, ref);
        next = record->next_by_target;
        if (record->target != target || record->handle >= serial) continue;
        remove_record(queue, ref, record);
        count++;
    }
    queue->head.below_peak += (ptrdiff_t)count;
    return count;
}

void evqi_queue_reset(evqi_queue *queue, const evq_time *clocks) {
    const bool had_events = evqi_queue_pending(queue) > 0;
    evqi_queue_index_lanes(queue);
    evqi_index_walk walk = {0};
    while (evqi_queue_pending(queue))
        evqi_queue_remove(queue, evqi_index_next(&queue->index, &queue->pool, &walk));
    for (evq_phase i = 0; i < queue->schema->phase_count; i++) {
        evqi_phase *phase = &queue->phases[i];
        phase->clock = clocks[i];
        evqi_lane_peek(&phase->lane, &queue->pool);
        evqi_timeline_reset(&phase->timeline, phase->clock);
    }
    queue->progress = (evqi_progress){0};
    if (!had_events) return;
    evqi_index_fit(&queue->index, &queue->pool, true);
    recycle(queue, true);
}

static bool replace_record(evqi_queue *queue, evqi_ref ref, const evqi_entry *entry) {
    size_t args_size = 0;
    evqi_args_measure(&queue->schema->types[entry->type].args, entry->args, &args_size, NULL);
    const size_t peak_pending = queue->head.peak_pending;
    queue->pins++;
    const bool is_added = evqi_queue_add(queue, entry, args_size, false) != NULL;
    queue->pins--;
    if (is_added) evqi_queue_remove(queue, ref);
    evqi_queue_set_peak(queue, peak_pending);
    return is_added;
}

bool evqi_queue_change(evqi_queue *queue, evqi_ref ref, const evqi_entry *entry) {
    evqi_record *record = evqi_record_at(&queue->pool, ref);
    const bool has_extras = record->flags & EVQI_HAS_EXTRAS;
    if (record->state == EVQI_IN_LANE || (needs_extras(entry) && !has_extras))
        return replace_record(queue, ref, entry);

    evqi_timeline *timeline = &queue->phases[entry->phase].timeline;
    const bool lacks_room = !evqi_entry_is_paused(entry) && !evqi_timeline_has_room(timeline);
    if (lacks_room && !reserve(queue, timeline, 0)) return false;
    unschedule(queue, record);
    if (has_extras) *(evqi_extras *)(record + 1) = (evqi_extras){entry->period, entry->sender};
    record->flags =
        (uint8_t)((record->flags & ~EVQI_IS_SKIPPING) | (entry->is_skipping ? EVQI_IS_SKIPPING : 0));
    schedule(queue, ref, record, entry);
    return true;
}
