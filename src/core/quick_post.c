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

/* Queues an event but for its arguments, or returns NULL if that takes the general way. */
EVQ_ALWAYS_INLINE evqi_record *add_timed(evq_bus *bus, evq_type type, evq_target target, evq_time time,
                                         bool is_absolute) {
    evqi_queue *queue = &bus->queue;
    const evq_glue_route route = queue->routes[type];
    evqi_timeline *timeline = &route.phase->timeline;
    const evqi_size_class slots = queue->pool.classes[route.size_class];
    const evqi_tick present = evqi_tick_of(route.phase->clock);
    const evqi_tick tick = is_absolute ? evqi_tick_of(time) : present + (uint64_t)time;
    /* Whatever is not in the future, or overflows, fails one of the first two comparisons. */
    if (EVQ_UNLIKELY(tick <= present || tick - present > INT64_MAX || !slots.idle ||
                     !evqi_timeline_has_room(timeline))) {
        return NULL;
    }

    const evqi_key key = {tick, queue->counts.serial++, slots.idle, route.priority};
    evqi_record *record = evqi_record_at(&queue->pool, slots.idle);
    evqi_pool_take(&queue->pool, route.size_class);
    evq_glue_count_one_more(&queue->counts);
    record->type = type;
    record->state = EVQI_TIMED;
    record->flags = 0;
    record->phase = route.phase_number;
    record->room = route.size_class;
    record->handle = record->order = key.order;
    record->target = target;
    record->time = evqi_time_of(tick);
    record->priority = key.priority;
    evqi_queue_index(queue, key.record, record, slots.size);
    evqi_timeline_push(timeline, key, route.phase->clock);
    return record;
}

void *evq_glue_reserve_timed(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                             evq_time time, bool is_absolute) {
    evqi_record *record = EVQ_LIKELY(bus->head.shortcut_schema == schema)
                              ? add_timed(bus, type, target, time, is_absolute)
                              : NULL;
    return EVQ_LIKELY(record) ? record + 1 : stage(bus, schema, type, target, time, is_absolute);
}

evq_handle evq_glue_post_staged(evq_bus *bus) {
    const evqi_staged_post *staged = &bus->staged;
    const evq_type type = staged->record.type;
    const evq_target target = staged->record.target;
    const evq_when *when = &staged->when;
    evqi_observer *observer = bus->quick_observer;
    const bool is_quick = observer && when->flags <= EVQ_WHEN_AT && staged->schema == bus->schema;
    evqi_record *record = is_quick ? add_timed(bus, type, target, when->time, when->flags) : NULL;
    if (!record) return evq_glue_post(bus, staged->schema, type, target, staged->args, when);
    const size_t size = bus->schema->types[type].args.size;
    for (size_t at = 0; at < size; at += EVQI_WORD)
        memcpy((char *)(record + 1) + at, staged->args + at, EVQI_WORD);
    observer->timed_post(observer, record);
    bus->head.site = (evq_site){0};
    return (evq_handle){record->handle};
}
