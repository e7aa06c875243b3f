/* The out-of-line half of glue.h's quick way to post. It must give what post.c would. */
#include "core/bus.h"

/* Has the caller write the arguments to one side, for evq_glue_finish_post. */
EVQ_NOINLINE static char *stage(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target, evq_time time,
                                bool is_absolute) {
    evqi_staged_post *staged = &bus->staged;
    staged->schema = schema;
    staged->when = is_absolute ? evq_at(time) : evq_after(time);
    staged->record = (evqi_record){.type = type, .target = target};
    return staged->args;
}

evq_handle evq_glue_finish_post(evq_bus *bus) {
    const evqi_staged_post *staged = &bus->staged;
    return evq_glue_post(bus, staged->schema, staged->record.type, staged->record.target, staged->args, &staged->when);
}

char *evq_glue_begin_post(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target, evq_time time,
                          bool is_absolute) {
    if (EVQ_UNLIKELY(bus->head.shortcut_schema != schema)) return stage(bus, schema, type, target, time, is_absolute);
    evqi_queue *queue = &bus->queue;
    const evq_glue_route route = queue->routes[type];
    evqi_timeline *timeline = &route.phase->timeline;
    const evqi_size_class slots = queue->pool.classes[route.size_class];
    const evqi_tick present = evqi_tick_of(route.phase->clock);
    const evqi_tick tick = is_absolute ? evqi_tick_of(time) : present + (uint64_t)time;
    /* Whatever is not in the future, or overflows, fails one of the first two comparisons. */
    if (EVQ_UNLIKELY(tick <= present || tick - present > INT64_MAX || !slots.idle || !evqi_timeline_has_room(timeline))) {
        return stage(bus, schema, type, target, time, is_absolute);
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
    return (char *)(record + 1);
}
