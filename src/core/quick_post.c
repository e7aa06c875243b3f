/* The out-of-line half of glue.h's quick way to post. It must give what post.c would. */
#include "core/bus.h"

void *evq_glue_stage(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                     const evq_when *when) {
    evqi_staged_post *staged = &bus->staged;
    staged->schema = schema;
    staged->when = *when;
    staged->record.type = type;
    staged->record.target = target;
    return staged->args;
}

EVQ_NOINLINE static void *stage(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                                evq_time time, bool is_absolute) {
    const evq_when when = is_absolute ? evq_at(time) : evq_after(time);
    return evq_glue_stage(bus, schema, type, target, &when);
}

/* The rare endings of a timed post, kept apart so that the usual one calls nothing and saves no registers. */
EVQ_NOINLINE static void *finish_slowly(evqi_queue *queue, evqi_record *record, evqi_ref ref) {
    evqi_phase *phase = &queue->phases[record->phase];
    if (evqi_index_is_crowded(&queue->index)) evqi_index_fit(&queue->index, &queue->pool, false);
    evqi_timeline_push(&phase->timeline,
                       (evqi_key){evqi_tick_of(record->time), record->order, ref, record->priority},
                       phase->clock);
    return record + 1;
}

/* When a post is due, or its phase's clock if that is not in the future or overflows. */
static inline evq_time future_time(evq_time clock, evq_time time, bool is_absolute) {
    if (is_absolute) time = time > clock ? (evq_time)((uint64_t)time - (uint64_t)clock) : 0;
    const evq_time due = (evq_time)((uint64_t)clock + (uint64_t)time);
    return time > 0 && due > clock ? due : clock;
}

static inline bool can_add_timed(const evqi_queue *queue, const evq_glue_route *route, evq_time due) {
    return due != route->phase->clock && queue->pool.classes[route->size_class].idle &&
           evqi_timeline_has_room(&route->phase->timeline);
}

/* Queues an event, and returns where its arguments go. */
EVQ_ALWAYS_INLINE void *add_timed(evqi_queue *queue, const evq_glue_route *route, evq_type type,
                                  evq_target target, evq_time due) {
    evqi_size_class *slots = &queue->pool.classes[route->size_class];
    const evqi_ref ref = slots->idle;
    evqi_record *record = evqi_record_at(&queue->pool, ref);
    evqi_pool_take_at(&queue->pool, slots, record);
    evqi_queue_tally(queue, type, slots->size);
    evq_glue_count_one_more(&queue->counts);
    record->target = target;
    record->time = due;
    record->priority = route->priority;
    record->handle = record->order = queue->counts.serial++;
    const bool is_crowded = evqi_index_link(&queue->index, &queue->pool, ref, record);
    memcpy(record, &route->first_timed_word, sizeof route->first_timed_word);
    const evqi_key key = {evqi_tick_of(due), record->order, ref, record->priority};
    if (EVQ_UNLIKELY(is_crowded || !evqi_timeline_try_push(&route->phase->timeline, key)))
        return finish_slowly(queue, record, ref);
    return record + 1;
}

void *evq_glue_reserve_timed(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                             evq_time time, bool is_absolute) {
    if (EVQ_LIKELY(bus->head.shortcut_schema == schema)) {
        const evq_glue_route *route = &bus->queue.routes[type];
        const evq_time due = future_time(route->phase->clock, time, is_absolute);
        if (EVQ_LIKELY(can_add_timed(&bus->queue, route, due)))
            return add_timed(&bus->queue, route, type, target, due);
    }
    return stage(bus, schema, type, target, time, is_absolute);
}

evq_handle evq_glue_post_staged(evq_bus *bus) {
    const evqi_staged_post *staged = &bus->staged;
    const evq_type type = staged->record.type;
    const evq_target target = staged->record.target;
    const evq_when *when = &staged->when;
    evqi_observer *observer = bus->quick_observer;
    const bool is_quick = observer && when->flags <= EVQ_WHEN_AT && staged->schema == bus->schema;
    const evq_glue_route *route = is_quick ? &bus->queue.routes[type] : NULL;
    const evq_time due = route ? future_time(route->phase->clock, when->time, when->flags) : 0;
    if (!route || !can_add_timed(&bus->queue, route, due))
        return evq_glue_post(bus, staged->schema, type, target, staged->args, when);
    evqi_record *record = (evqi_record *)add_timed(&bus->queue, route, type, target, due) - 1;
    const size_t size = bus->schema->types[type].args.size;
    for (size_t at = 0; at < size; at += EVQI_WORD)
        memcpy((char *)(record + 1) + at, staged->args + at, EVQI_WORD);
    observer->timed_post(observer, record);
    bus->head.site = (evq_site){0};
    return (evq_handle){record->handle};
}
