/* The out-of-line half of glue.h's quick way to post. It must give what post.c would. */
#include "base/args.h"
#include "core/bus.h"

evq_glue_place evq_glue_stage(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                              const evq_when *when) {
    evqi_staged_post *staged = &bus->staged;
    staged->schema = schema;
    staged->when = *when;
    staged->type = type;
    staged->target = target;
    return (evq_glue_place){staged->args, {0}};
}

/* The rare endings of a timed post, kept apart so that the usual one calls nothing. */
EVQ_NOINLINE static evq_glue_place finish_slowly(evqi_queue *queue, evqi_record *record, evqi_ref ref) {
    evqi_phase *phase = &queue->phases[record->phase];
    if (evqi_index_is_crowded(&queue->index)) evqi_index_fit(&queue->index, &queue->pool, false);
    evqi_timeline_push(&phase->timeline,
                       (evqi_key){evqi_tick_of(record->time), record->order, ref, record->priority},
                       phase->clock);
    return (evq_glue_place){record + 1, {record->handle}};
}

/* When a post is due, or no later than its phase's clock if that is not in the future or overflows. */
static inline evq_time future_time(evq_time clock, evq_time time, bool is_absolute) {
    if (is_absolute) time = time > clock ? (evq_time)((uint64_t)time - (uint64_t)clock) : 0;
    const evq_time due = (evq_time)((uint64_t)clock + (uint64_t)time);
    return EVQ_LIKELY(time > 0) ? due : clock;
}

static inline bool has_room(const evqi_queue *queue, const evq_glue_route *route) {
    return queue->pool.classes[route->size_class].idle && evqi_timeline_has_room(&route->phase->timeline);
}

/* Makes an indexed record, and sets its key. Returns whether the index should now be fitted. */
EVQ_ALWAYS_INLINE bool make_record(evqi_queue *queue, const evq_glue_route *route, evq_target target,
                                   evq_time due, evqi_key *key, evqi_record **made) {
    evqi_size_class *slots = &queue->pool.classes[route->size_class];
    const uint64_t handle = key->order = queue->head.serial++;
    evq_glue_count_one_more(&queue->head);
    key->tick = evqi_tick_of(due);
    key->record = slots->idle;
    evqi_record *record = *made = evqi_record_at(&queue->pool, key->record);
    evqi_pool_take_at(&queue->pool, slots, record);
    memcpy(record, &route->first_word, sizeof route->first_word);
    record->handle = handle;
    record->target = target;
    record->order = handle;
    record->time = due;
    record->priority = key->priority;
    return evqi_index_link(&queue->index, &queue->pool, key->record, record, true);
}

/* Queues an event, and returns where its arguments go. */
EVQ_ALWAYS_INLINE evq_glue_place add_timed(evqi_queue *queue, const evq_glue_route *route, evq_target target,
                                           evq_time due, int32_t priority) {
    evqi_key key = {.priority = priority};
    evqi_record *record;
    const bool is_crowded = make_record(queue, route, target, due, &key, &record);
    if (EVQ_UNLIKELY(is_crowded || !evqi_timeline_try_push(&route->phase->timeline, &queue->pool, key)))
        return finish_slowly(queue, record, key.record);
    return (evq_glue_place){record + 1, {key.order}};
}

static evq_glue_place add_held(evqi_queue *queue, const evq_glue_route *route, evq_target target,
                               int32_t priority) {
    evqi_key key = {.priority = priority};
    evqi_record *record;
    if (make_record(queue, route, target, 0, &key, &record))
        evqi_index_fit(&queue->index, &queue->pool, false);
    record->state = EVQI_HELD;
    evqi_timeline_hold(&route->phase->timeline, key);
    route->phase->held_count++;
    return (evq_glue_place){record + 1, {key.order}};
}

/* Begins a post for the present on its lane's next page. Returns no place if it takes the general way. */
static evq_glue_place turn_page(evq_bus *bus, evq_type type, evq_target target) {
    evqi_queue *queue = &bus->queue;
    const evq_glue_route *route = &queue->head.routes[type];
    evqi_lane *lane = &route->phase->lane;
    const size_t size = sizeof(evqi_record) + evqi_round_up(bus->schema->types[type].args.size, EVQI_WORD);
    if (!route->size_class || lane->open->priority != route->priority || lane->gone_size ||
        !queue->pool.spares || !evqi_lane_extend(lane, &queue->pool)) {
        return (evq_glue_place){0};
    }
    evqi_record *record = evqi_lane_append(lane, size);
    record->type = type;
    record->flags = record->phase = 0;
    record->handle = queue->head.serial++;
    record->target = target;
    evq_glue_count_one_more(&queue->head);
    return (evq_glue_place){record + 1, {record->handle}};
}

EVQ_NOINLINE static evq_glue_place stage_timed(evq_bus *bus, const evq_schema *schema, evq_type type,
                                               evq_target target, evq_time time, bool is_absolute) {
    if (evq_glue_has_shortcuts(bus, schema) && !is_absolute && time <= 0) {
        const evq_glue_place place = turn_page(bus, type, target);
        if (place.args) return place;
    }
    const evq_when when = is_absolute ? evq_at(time) : evq_after(time);
    return evq_glue_stage(bus, schema, type, target, &when);
}

EVQ_ALWAYS_INLINE evq_glue_place try_timed(evq_bus *bus, const evq_schema *schema, evq_type type,
                                           evq_target target, evq_time time, bool is_absolute) {
    const evq_glue_route *route = &bus->queue.head.routes[type];
    const evq_time due = future_time(route->phase->clock, time, is_absolute);
    if (EVQ_LIKELY(due > route->phase->clock && has_room(&bus->queue, route)))
        return add_timed(&bus->queue, route, target, due, route->priority);
    return stage_timed(bus, schema, type, target, time, is_absolute);
}

/* A bus that is being recorded keeps the handle back, so that it hears when the arguments are in place. */
EVQ_NOINLINE static evq_glue_place reserve_observed(evq_bus *bus, const evq_schema *schema, evq_type type,
                                                    evq_target target, evq_time time, bool is_absolute) {
    if (!bus->quick_observer || schema != bus->schema)
        return stage_timed(bus, schema, type, target, time, is_absolute);
    const evq_glue_place place = try_timed(bus, schema, type, target, time, is_absolute);
    if (EVQ_LIKELY(place.handle.id)) bus->staged.queued = (const evqi_record *)place.args - 1;
    return (evq_glue_place){place.args, {0}};
}

EVQ_ALWAYS_INLINE evq_glue_place reserve_timed(evq_bus *bus, const evq_schema *schema, evq_type type,
                                               evq_target target, evq_time time, bool is_absolute) {
    if (!evq_glue_has_shortcuts(bus, schema))
        return reserve_observed(bus, schema, type, target, time, is_absolute);
    return try_timed(bus, schema, type, target, time, is_absolute);
}

evq_glue_place evq_glue_reserve_after(evq_bus *bus, const evq_schema *schema, evq_type type,
                                      evq_target target, evq_time delay) {
    return reserve_timed(bus, schema, type, target, delay, false);
}

evq_glue_place evq_glue_reserve_at(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                                   evq_time time) {
    return reserve_timed(bus, schema, type, target, time, true);
}

/* Queues a staged post that has a priority or waits for the next frame. Returns no place if it takes the
 * general way. */
static evq_glue_place add_staged(evq_bus *bus, const evqi_staged_post *staged) {
    const evq_glue_place nowhere = {0};
    const evq_when *when = &staged->when;
    const unsigned allowed = EVQ_WHEN_AT | EVQ_WHEN_NEXT_FRAME | EVQ_WHEN_PRIORITY;
    if (!evq_glue_has_shortcuts(bus, staged->schema) || when->flags & ~allowed) return nowhere;
    evqi_queue *queue = &bus->queue;
    const evq_type type = staged->type;
    const evq_glue_route *route = &queue->head.routes[type];
    if (!has_room(queue, route)) return nowhere;
    const int32_t priority = when->flags & EVQ_WHEN_PRIORITY ? when->priority : route->priority;
    if (when->flags & EVQ_WHEN_NEXT_FRAME) return add_held(queue, route, staged->target, priority);

    const evqi_lane *lane = &route->phase->lane;
    const evq_time due = future_time(route->phase->clock, when->time, when->flags & EVQ_WHEN_AT);
    if (due <= route->phase->clock) {
        const bool is_shut_out = lane->open->priority != priority && !evqi_lane_is_empty(lane, &queue->pool);
        if (!is_shut_out || when->time || when->flags & EVQ_WHEN_AT) return nowhere;
        queue->head.is_disturbed = true;
    }
    return add_timed(queue, route, staged->target, due, priority);
}

EVQ_NOINLINE static evq_handle post_staged(evq_bus *bus) {
    const evqi_staged_post *staged = &bus->staged;
    const evq_type type = staged->type;
    const evq_glue_place place = add_staged(bus, staged);
    char *args = place.args;
    if (!args) return evq_glue_post(bus, staged->schema, type, staged->target, staged->args, &staged->when);
    const size_t size = bus->schema->types[type].args.size;
    for (size_t at = 0; at < size; at += EVQI_WORD) memcpy(args + at, staged->args + at, EVQI_WORD);
    return place.handle;
}

evq_handle evq_glue_post_staged(evq_bus *bus) {
    const evqi_record *record = bus->staged.queued;
    if (!record) return post_staged(bus);
    bus->staged.queued = NULL;
    bus->quick_observer->timed_post(bus->quick_observer, record);
    bus->head.site = (evq_site){0};
    return (evq_handle){record->handle};
}
