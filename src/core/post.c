/* Posting: find the type, reserve a record, write the arguments, commit.
 *
 * Nothing looks at a record's arguments between those steps, so reserving makes it pending at once. Only if
 * observers must see the arguments, or the post replaces events that they may be copied from, does that wait
 * for the commit. */
#include "core/schedule.h"
#include "core/visit.h"

static const evq_glue_place nowhere = {NULL, {0}};

/* ---- Coalescing ---- */

static void note_oldest(evqi_record *record, void *user) {
    evq_handle *oldest = user;
    if (!oldest->id || record->handle < oldest->id) oldest->id = record->handle;
}

static evq_handle find_twin(evq_bus *bus, evq_type type, evq_target target) {
    evq_handle oldest = {0};
    evqi_queue_index_fresh(&bus->queue);
    evqi_index_visit_target(&bus->queue.index, &bus->types, target, type, note_oldest, &oldest);
    return oldest;
}

static bool cancel_twin(const evqi_entry *entry, void *bus) {
    return evq_cancel(bus, (evq_handle){entry->handle});
}

/* ---- Reserving and committing ---- */

EVQ_NOINLINE static evqi_record *take_new_record(evq_bus *bus, const evqi_type *type, size_t size,
                                                 size_t extra) {
    const evq_type_info *info = evqi_info_of(bus, type->number);
    if (extra > EVQI_MAX_ARGS_SIZE - info->args.size) {
        evqi_fail(bus, EVQ_ERROR_VALUE,
                  "cannot post %s: its strings take the arguments past the limit of %u MiB", info->name,
                  (unsigned)(EVQI_MAX_ARGS_SIZE >> 20));
        return NULL;
    }
    evqi_record *record = evqi_pool_take_new(&bus->queue.pool, size);
    if (!record) evqi_fail_for_memory(bus, "post", info->name);
    return record;
}

EVQ_ALWAYS_INLINE evqi_entry new_entry(const evqi_type *type, evq_target target) {
    return (evqi_entry){.type = type->number,
                        .phase = type->phase,
                        .priority = type->priority,
                        .target = target,
                        .sender = EVQ_NO_SENDER};
}

/* `extra` is the room for strings and arrays. */
EVQ_ALWAYS_INLINE evq_glue_place reserve_record(evq_bus *bus, evqi_type *type, evq_target target,
                                                size_t extra, const evq_when *when) {
    evqi_queue *queue = &bus->queue;
    evqi_entry entry = new_entry(type, target);
    if (evqi_apply_when(bus, when, "post", &entry) != EVQ_OK) return nowhere;
    if (EVQ_UNLIKELY(when->flags & EVQ_WHEN_UNIQUE)) {
        const evq_handle twin = find_twin(bus, type->number, target);
        if (twin.id) return (evq_glue_place){NULL, twin};
    }
    const size_t size = evqi_queue_record_size(type, &entry, extra);
    evqi_record *record = evqi_pool_take_spare(&queue->pool, size);
    if (EVQ_UNLIKELY(!record) && !(record = take_new_record(bus, type, size, extra))) return nowhere;
    entry.handle = entry.order = queue->serial;
    evqi_queue_fill(record, type, &entry);
    void *args = evqi_record_args(record);
    bus->posted++;
    if (EVQ_UNLIKELY(when->flags & EVQ_WHEN_REPLACING) || evqi_is_observed(bus)) {
        bus->unfinished = record;
        bus->unfinished_when = *when;
        return (evq_glue_place){args, {0}};
    }
    evqi_queue_post(queue, type, record, entry.phase, entry.state == EVQI_HELD);
    return (evq_glue_place){args, {entry.handle}};
}

evq_handle evq_glue_finish(evq_bus *bus) {
    if (bus->port.is_worker) return bus->port.worker_calls->commit(bus);
    evqi_record *record = bus->unfinished;
    const evq_handle handle = {record->handle};
    if (bus->unfinished_when.flags & EVQ_WHEN_REPLACING) {
        const evq_site site = bus->port.head.site;
        evqi_visit_targets(bus, &record->target, 1, record->type, cancel_twin, bus);
        bus->port.head.site = site;
    }
    evqi_queue_post(&bus->queue, &bus->types.slots[record->type], record, record->phase,
                    record->flags & EVQI_IS_NEXT_FRAME);
    if (evqi_is_observed(bus)) evqi_observe_post(bus, record, &bus->unfinished_when);
    return handle;
}

/* ---- For a bus or a worker ----
 *
 * A worker enters before it looks at a type, and leaves when it commits or fails. */

static void enter_post(evq_bus *bus) {
    if (bus->port.is_worker) bus->port.worker_calls->enter(bus);
}

static evq_handle abandon_post(evq_bus *bus) {
    if (bus->port.is_worker) bus->port.worker_calls->leave(bus);
    return (evq_handle){0};
}

static evqi_type *enter_by_key(evq_bus *bus, uint64_t key, const char *name) {
    enter_post(bus);
    evqi_type *type = evqi_types_find(&bus->port.bus->types, key);
    if (!type) evqi_refuse_key(bus, name);
    return type;
}

/* `type` is NULL if it has been refused. */
static evq_glue_place reserve_anywhere(evq_bus *bus, evqi_type *type, evq_target target, size_t extra,
                                       const evq_when *when) {
    if (type && !bus->port.is_worker) return reserve_record(bus, type, target, extra, when);
    evq_glue_place place = nowhere;
    if (type) {
        evqi_entry entry = new_entry(type, target);
        const size_t size = evqi_info_of(bus, type->number)->args.size + extra;
        if (evqi_apply_options(bus, when, "post", &entry) == EVQ_OK)
            place.args = bus->port.worker_calls->reserve(bus, type, target, size, when);
    }
    if (!place.args) abandon_post(bus);
    return place;
}

/* Sizes and copies the arguments by their tables. `type` is NULL if it has been refused. */
static evq_handle post_by_tables(evq_bus *bus, evqi_type *type, evq_target target, const void *args,
                                 const evq_when *when) {
    args = type ? evqi_check_args(bus, type, args, "post") : NULL;
    if (!args) return abandon_post(bus);
    const evq_type_info *info = evqi_info_of(bus, type->number);
    if (info->is_query) {
        evqi_fail(bus, EVQ_ERROR_ARGUMENT, "cannot post %s: it is a query, which can only be asked",
                  info->name);
        return abandon_post(bus);
    }
    size_t size = info->args.size;
    if (type->has_indirect && !evqi_check_size(bus, type, args, "post", &size)) return abandon_post(bus);
    const evq_glue_place place = reserve_anywhere(bus, type, target, size - info->args.size, when);
    if (place.args) evqi_args_copy(&info->args, args, place.args);
    return evq_glue_commit(bus, place);
}

EVQ_NOINLINE static evq_glue_place reserve_by_key(evq_bus *bus, uint64_t key, const char *name,
                                                  evq_target target, size_t extra, const evq_when *when) {
    return bus ? reserve_anywhere(bus, enter_by_key(bus, key, name), target, extra, when) : nowhere;
}

evq_glue_place evq_glue_begin(evq_bus *bus, uint64_t key, const char *name, evq_target target, size_t extra,
                              const evq_when *when) {
    evqi_type *type = EVQ_LIKELY(bus && !bus->port.is_worker) ? evqi_types_find(&bus->types, key) : NULL;
    if (EVQ_UNLIKELY(!type)) return reserve_by_key(bus, key, name, target, extra, when);
    return reserve_record(bus, type, target, extra, when);
}

evq_handle evq_glue_post(evq_bus *bus, uint64_t key, const char *name, evq_target target, const void *args,
                         const evq_when *when) {
    return bus ? post_by_tables(bus, enter_by_key(bus, key, name), target, args, when) : (evq_handle){0};
}

evq_handle evq_post(evq_bus *bus, evq_type type, evq_target target, const void *args, evq_when when) {
    if (!bus) return (evq_handle){0};
    enter_post(bus);
    return post_by_tables(bus, evqi_check_type(bus, type, "post"), target, args, &when);
}

evq_handle evq_repost(evq_bus *bus, const evq_event *event, evq_target target, evq_when when) {
    if (bus && !event) evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_repost: the event is NULL");
    if (!bus || !event) return (evq_handle){0};
    enter_post(bus);
    evq_phase phase;
    evqi_type *type = evqi_check_event_type(bus, event, &phase, "post");
    if (!(when.flags & EVQ_WHEN_PRIORITY)) when = evq_with_priority(when, event->priority);
    if (!(when.flags & EVQ_WHEN_PHASE)) when = evq_with_phase(when, phase);
    if (!(when.flags & EVQ_WHEN_SENDER)) when = evq_with_sender(when, event->sender);
    return post_by_tables(bus, type, target, event->args, &when);
}
