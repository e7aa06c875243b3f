#include "core/queue.h"

#include <string.h>

#include "core/tree.h"

static void empty_fifo(evqi_fifo *fifo) {
    evqi_list_init(&fifo->list);
    fifo->unvisited = NULL;
    fifo->priority = INT32_MAX;
}

static void empty_phase(evqi_phase *phase, evq_time clock) {
    phase->clock = clock;
    empty_fifo(&phase->present);
    empty_fifo(&phase->next_frame);
    phase->released = 0;
    phase->held = phase->paused = (evqi_bag){NULL, NULL};
    evqi_timeline_clear(&phase->timeline);
}

void evqi_queue_init(evqi_queue *queue, evqi_heap *heap, const evqi_types *types, evqi_phase *phases,
                     uint32_t phase_count, evq_time start) {
    *queue = (evqi_queue){.serial = 1,
                          .first_fresh = 1,
                          .phases = phases,
                          .phase_count = phase_count,
                          .types = types,
                          .pool.heap = heap};
    evqi_index_init(&queue->index);
    for (evqi_phase *phase = phases; phase < phases + phase_count; phase++) {
        evqi_timeline_init(&phase->timeline, heap);
        empty_phase(phase, start);
    }
}

static inline void discard_record(evqi_record *record, void *user) {
    evqi_queue *queue = user;
    evqi_type *type = &queue->types->slots[record->type];
    type->broadcasts = NULL;
    type->indexed = 0;
    record->place = EVQI_GONE;
    evqi_pool_give(&queue->pool, record);
}

void evqi_queue_reset(evqi_queue *queue, uint64_t serial, const evq_time *clocks) {
    evqi_queue_finish_current(queue);
    evqi_queue_prepare_walk(queue);
    evqi_index_visit(&queue->index, discard_record, queue);
    evqi_index_clear(&queue->index);
    for (evq_phase number = 0; number < queue->phase_count; number++)
        empty_phase(&queue->phases[number], clocks[number]);
    queue->serial = queue->first_fresh = serial;
    queue->pending = 0;
}

/* ---- The index ---- */

void evqi_queue_review(evqi_queue *queue, size_t count) {
    if (count > queue->peak_pending) queue->peak_pending = count;
    evqi_index_reserve(&queue->index, queue->pool.heap, count);
    const size_t chains = (size_t)queue->index.handle_mask + 1;
    queue->review_at = chains < queue->peak_pending ? chains : queue->peak_pending;
}

static void index_fifo(evqi_queue *queue, evqi_list *list) {
    for (evqi_record **link = list->end; link != &list->first;) {
        evqi_record *record = evqi_record_before(link);
        if (record->place != EVQI_FRESH) return;
        record->place = EVQI_IN_FIFO;
        evqi_index_add(&queue->index, &queue->types->slots[record->type], record);
        link = record->link;
    }
}

void evqi_queue_index_fresh(evqi_queue *queue) {
    if (queue->first_fresh == queue->serial) return;
    queue->first_fresh = queue->serial;
    for (evqi_phase *phase = queue->phases; phase < queue->phases + queue->phase_count; phase++) {
        index_fifo(queue, &phase->present.list);
        index_fifo(queue, &phase->next_frame.list);
    }
}

void evqi_queue_prepare_walk(evqi_queue *queue) {
    evqi_index_fit(&queue->index, queue->pending);
    queue->review_at = 0;
    evqi_queue_index_fresh(queue);
}

size_t evqi_queue_bytes(const evqi_queue *queue) {
    size_t bytes = queue->pool.large_bytes + evqi_index_bytes(&queue->index);
    for (size_t grains = 0; grains < EVQI_POOL_SIZES; grains++)
        bytes += queue->pool.owned[grains] * grains * EVQI_GRAIN;
    for (const evqi_phase *phase = queue->phases; phase < queue->phases + queue->phase_count; phase++) {
        if (phase->timeline.wheel) bytes += evqi_wheel_bytes(phase->timeline.wheel);
    }
    return bytes;
}

bool evqi_queue_trim(evqi_queue *queue) {
    bool has_trimmed = evqi_index_trim(&queue->index, queue->pool.heap, queue->pending);
    queue->review_at = 0;
    for (evqi_phase *phase = queue->phases; phase < queue->phases + queue->phase_count; phase++)
        has_trimmed |= evqi_timeline_trim(&phase->timeline);
    return has_trimmed;
}

/* ---- Moving indexed records ---- */

static evqi_bag *bag_of(evqi_phase *phase, const evqi_record *record) {
    return record->flags & EVQI_IS_PAUSED ? &phase->paused : &phase->held;
}

void evqi_queue_attach(evqi_queue *queue, evqi_record *record) {
    evqi_phase *phase = &queue->phases[record->phase];
    if (record->flags & (EVQI_IS_PAUSED | EVQI_IS_NEXT_FRAME)) {
        evqi_bag_add(bag_of(phase, record), record);
    } else {
        evqi_timeline_add(&phase->timeline, record, phase->clock);
    }
}

void evqi_queue_detach(evqi_queue *queue, evqi_record *record) {
    evqi_phase *phase = &queue->phases[record->phase];
    EVQI_ASSERT(record->place != EVQI_FRESH && record->place != EVQI_GONE);
    if (record->place == EVQI_IN_FIFO) {
        const bool is_held = record->flags & EVQI_IS_NEXT_FRAME && record->order >= phase->released;
        evqi_fifo_remove(is_held ? &phase->next_frame : &phase->present, record);
    } else if (record->place < EVQI_IN_BAG) {
        evqi_timeline_remove(&phase->timeline, record);
    } else if (record->place == EVQI_IN_BAG) {
        evqi_unlink(record);
    } else {
        evqi_tree_remove(&bag_of(phase, record)->tree, record);
    }
}

/* So that a save, whose events come in order, is loaded into the FIFOs that they were in. */
static bool try_append_indexed(evqi_phase *phase, evqi_record *record) {
    const bool is_held = record->flags & EVQI_IS_NEXT_FRAME;
    if (!(is_held || record->time == phase->clock) || record->flags & EVQI_IS_PAUSED) return false;
    if (is_held && record->order < phase->released) return false;
    evqi_fifo *fifo = is_held ? &phase->next_frame : &phase->present;
    const evqi_record *last = fifo->list.first ? evqi_record_before(fifo->list.end) : NULL;
    if (last && (last->place == EVQI_FRESH || !evqi_ranks_before(last, record))) return false;
    fifo->priority = record->priority;
    evqi_list_append(&fifo->list, record);
    record->place = EVQI_IN_FIFO;
    return true;
}

void evqi_queue_insert(evqi_queue *queue, evqi_record *record) {
    evqi_index_add(&queue->index, &queue->types->slots[record->type], record);
    if (!try_append_indexed(&queue->phases[record->phase], record)) evqi_queue_attach(queue, record);
    if (++queue->pending > queue->review_at) evqi_queue_review(queue, queue->pending);
}

void evqi_queue_remove(evqi_queue *queue, evqi_record *record) {
    evqi_queue_detach(queue, record);
    evqi_index_remove(&queue->index, &queue->types->slots[record->type], record);
    queue->pending--;
    record->place = EVQI_GONE;
    if (record != queue->current) evqi_pool_give(&queue->pool, record);
}

void evqi_queue_fill(evqi_record *record, const evqi_type *type, const evqi_entry *entry) {
    const bool has_tail = evqi_entry_needs_tail(entry);
    if (has_tail) *evqi_record_tail(record) = (evqi_tail){entry->period, entry->sender};
    record->flags = (uint8_t)((has_tail ? EVQI_HAS_TAIL : 0U) | (entry->is_skipping ? EVQI_IS_SKIPPING : 0U) |
                              (evqi_entry_is_held(entry) ? EVQI_IS_NEXT_FRAME : 0U) |
                              (evqi_entry_is_paused(entry) ? EVQI_IS_PAUSED : 0U));
    record->phase = (uint8_t)entry->phase;
    record->padding = evqi_queue_padding(type, record);
    record->type = entry->type;
    record->priority = entry->priority;
    record->order = entry->order;
    record->handle = entry->handle;
    record->target = entry->target;
    record->time = entry->time;
}

evqi_record *evqi_queue_add_tail(evqi_queue *queue, evqi_record *old) {
    const evqi_type *type = &queue->types->slots[old->type];
    const size_t extra = evqi_chunk_size(old) - type->record_size;
    evqi_record *record = evqi_pool_take(&queue->pool, evqi_queue_record_size(type, true, extra));
    if (!record) return NULL;
    const evqi_entry entry = evqi_queue_entry(queue, old);
    evqi_queue_fill(record, type, &entry);
    record->flags |= EVQI_HAS_TAIL;
    *evqi_record_tail(record) = (evqi_tail){0, EVQ_NO_SENDER};
    const evq_struct_info *info = &type->schema->types[type->number].args;
    memcpy(evqi_record_args(record), evqi_record_args(old), info->size + extra);
    evqi_args_rebase(info, evqi_record_args(record), (uintptr_t)evqi_record_args(old));
    evqi_queue_remove(queue, old);
    evqi_queue_insert(queue, record);
    return record;
}

/* ---- The next frame ---- */

/* Makes an indexed record, which is in no structure, a timer for the present. */
static void make_due(evqi_phase *phase, evqi_record *record) {
    record->flags &= (uint8_t)~EVQI_IS_NEXT_FRAME;
    record->time = phase->clock;
    evqi_timeline_add(&phase->timeline, record, phase->clock);
}

/* Moves the first of the next-frame FIFO into the present one, until the rest all go after that. */
static void merge_into_present(evqi_queue *queue, evqi_phase *phase) {
    enum { MOST_STEPS = 64 };
    evqi_list *held = &phase->next_frame.list;
    evqi_list *present = &phase->present.list;
    const evqi_record *last = evqi_record_before(present->end);
    evqi_record **link = &present->first;
    for (evqi_record *record; (record = held->first) != NULL && evqi_ranks_before(record, last);) {
        int steps = 0;
        for (; steps < MOST_STEPS && evqi_ranks_before(*link, record); steps++) link = &(*link)->next;
        /* A budget can leave any number of events here, frame after frame, and they must not be passed each
         * time. */
        if (steps == MOST_STEPS) evqi_queue_index_fresh(queue);
        evqi_list_remove(held, record);
        if (steps == MOST_STEPS) {
            make_due(phase, record);
        } else {
            evqi_link(link, record);
            link = &record->next;
        }
    }
}

void evqi_queue_release(evqi_queue *queue, evqi_phase *phase) {
    for (evqi_record *record; (record = phase->held.list ? phase->held.list : phase->held.tree) != NULL;) {
        evqi_queue_detach(queue, record);
        make_due(phase, record);
    }
    evqi_list *held = &phase->next_frame.list;
    evqi_list *present = &phase->present.list;
    if (held->first && present->first) {
        if (held->first->place != EVQI_FRESH || present->first->place != EVQI_FRESH)
            evqi_queue_index_fresh(queue);
        merge_into_present(queue, phase);
    }
    if (held->first) {
        held->first->link = present->end;
        *present->end = held->first;
        present->end = held->end;
        phase->present.priority = phase->next_frame.priority;
    }
    empty_fifo(&phase->next_frame);
    phase->released = queue->serial;
}

/* ---- Going through them in order ---- */

static evqi_record *bag_after(evqi_bag *bag, const evqi_record *probe) {
    for (evqi_record *record; (record = bag->list) != NULL;) {
        evqi_unlink(record);
        record->place = EVQI_IN_BAG_TREE;
        evqi_tree_add(&bag->tree, record);
    }
    return evqi_tree_after(bag->tree, probe);
}

/* A FIFO cannot be searched, so this goes on from where it was, unless a nested visit has moved past that. */
static evqi_record *fifo_after(const evqi_phase *phase, evqi_fifo *fifo, const evqi_record *probe) {
    evqi_record **first = &fifo->list.first, **link = probe->time < phase->clock ? first : fifo->unvisited;
    if (link != first && evqi_ranks_before(probe, evqi_record_before(link))) link = first;
    while (*link && probe->time == phase->clock && !evqi_ranks_before(probe, *link)) link = &(*link)->next;
    fifo->unvisited = link;
    return *link;
}

static evqi_record *first_by_rank(evqi_record *a, evqi_record *b) {
    return a && (!b || evqi_ranks_before(a, b)) ? a : b;
}

evqi_record *evqi_queue_after(evqi_phase *phase, bool is_paused, const evqi_record *probe) {
    if (is_paused) return bag_after(&phase->paused, probe);
    evqi_record *due = NULL;
    if (probe->time <= phase->clock) {
        due = first_by_rank(fifo_after(phase, &phase->present, probe),
                            fifo_after(phase, &phase->next_frame, probe));
        evqi_record among_held = *probe;
        among_held.time = probe->time == phase->clock ? 0 : -1;
        due = first_by_rank(due, bag_after(&phase->held, &among_held));
    }
    evqi_record *timer = evqi_timeline_after(&phase->timeline, probe);
    return due && timer && timer->time > phase->clock ? due : first_by_rank(due, timer);
}

/* ---- Checks ---- */

/* Returns how many records are indexed, and counts the others. */
static size_t validate_fifo(const evqi_queue *queue, const evqi_fifo *fifo, evqi_state state, size_t *fresh) {
    size_t indexed = 0;
    const evqi_record *previous = NULL;
    for (const evqi_record *record = fifo->list.first; record; previous = record, record = record->next) {
        EVQI_ASSERT(record->place <= EVQI_IN_FIFO && *record->link == record &&
                    record->priority >= fifo->priority);
        EVQI_ASSERT(!previous || (evqi_ranks_before(previous, record) && record->place <= previous->place));
        EVQI_ASSERT(record->place != EVQI_FRESH || record->handle >= queue->first_fresh);
        EVQI_ASSERT(evqi_queue_entry(queue, record).state == state);
        ++*(record->place == EVQI_FRESH ? fresh : &indexed);
    }
    EVQI_ASSERT(fifo->list.end == (previous ? &previous->next : &fifo->list.first));
    EVQI_ASSERT(previous || fifo->priority == INT32_MAX);
    return indexed;
}

static size_t validate_bag(const evqi_bag *bag) {
    size_t count = evqi_tree_validate(bag->tree, EVQI_IN_BAG_TREE);
    for (const evqi_record *record = bag->list; record; record = record->next, count++)
        EVQI_ASSERT(record->place == EVQI_IN_BAG && *record->link == record);
    return count;
}

void evqi_queue_validate(const evqi_queue *queue) {
    size_t indexed = 0, fresh = 0;
    for (const evqi_phase *phase = queue->phases; phase < queue->phases + queue->phase_count; phase++) {
        evqi_timeline_validate(&phase->timeline, phase->clock);
        indexed += phase->timeline.count + validate_bag(&phase->held) + validate_bag(&phase->paused);
        indexed += validate_fifo(queue, &phase->present, EVQI_TIMED, &fresh);
        indexed += validate_fifo(queue, &phase->next_frame, EVQI_HELD, &fresh);
    }
    const size_t in_index = evqi_index_validate(&queue->index, queue->types);
    EVQI_ASSERT(indexed == in_index && indexed + fresh == queue->pending &&
                queue->pending <= queue->peak_pending);
}
