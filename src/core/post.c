/* Posting: find the type, reserve a record, write the arguments, commit.
 *
 * Nothing looks at a record's arguments between those steps, so reserving makes it pending at once. Only if
 * observers must see the arguments, or the post replaces events that they may be copied from, does that wait
 * for the commit. */
#include "core/schedule.h"
#include "core/visit.h"

/* For a post that has nothing to write. `handle` is that of its twin, or 0 if it has failed. */
static void *nowhere(evq_bus *bus, uint64_t handle) {
    bus->port.head.posted.id = handle;
    return NULL;
}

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

EVQ_ALWAYS_INLINE void fill_record(evq_bus *bus, const evqi_type *type, evqi_record *record,
                                   evq_target target, uint8_t padding) {
    record->type = type->number;
    record->priority = type->priority;
    record->target = target;
    record->padding = padding;
    bus->port.head.posted.id = record->handle = record->order = bus->queue.serial;
    bus->posted++;
}

/* `extra` is the room for strings and arrays. */
EVQ_NOINLINE static void *reserve_record(evq_bus *bus, const evqi_type *type, evq_target target, size_t extra,
                                         const evq_when *when) {
    evq_phase phase = type->phase;
    evq_time time;
    if (!evqi_check_concrete(bus, type, "post")) return nowhere(bus, 0);
    if (EVQ_UNLIKELY(!evqi_when_resolve(bus, when, &phase, &time))) {
        evqi_refuse_when(bus, type->number, phase, when, "post");
        return nowhere(bus, 0);
    }
    if (EVQ_UNLIKELY(when->flags & EVQ_WHEN_UNIQUE)) {
        const evq_handle twin = find_twin(bus, type->number, target);
        if (twin.id) {
            bus->port.head.site = (evq_site){0};
            return nowhere(bus, twin.id);
        }
    }
    const bool has_tail = evqi_when_needs_tail(when);
    const size_t size = evqi_queue_record_size(type, has_tail, extra);
    evqi_record *record = evqi_pool_take_spare(&bus->queue.pool, size);
    if (EVQ_UNLIKELY(!record) && !(record = take_new_record(bus, type, size, extra))) return nowhere(bus, 0);
    fill_record(bus, type, record, target, evqi_queue_padding(type, record));
    if (has_tail) evqi_record_tail(record)->sender = EVQ_NO_SENDER;
    evqi_when_apply(when, record, has_tail ? EVQI_HAS_TAIL : 0U, phase, time);
    if (EVQ_UNLIKELY(when->flags & EVQ_WHEN_REPLACING) || evqi_is_observed(bus)) {
        bus->unfinished = record;
        bus->unfinished_when = *when;
        bus->port.head.posted.id = 0;
    } else {
        evqi_queue_post(&bus->queue, record);
    }
    return evqi_record_args(record);
}

EVQ_NOINLINE static void *place_timer(evqi_phase *phase, evqi_record *record) {
    evqi_timeline_place(&phase->timeline, record, phase->clock);
    return evqi_record_args(record);
}

/* Makes `when` out of its parts, which can stay in registers until now. */
EVQ_NOINLINE static void *reserve_plain_record(evq_bus *bus, const evqi_type *type, evq_target target,
                                               size_t extra, evq_time time, uint64_t options) {
    const evq_when when = {.time = time, .priority = (int32_t)(options >> 32), .flags = (uint16_t)options};
    return reserve_record(bus, type, target, extra, &when);
}

/* The same steps, for a post with none but the PLAIN_OPTIONS that finds a spare record. Each call here is a
 * tail call, so that few registers have to be saved. */
enum { PLAIN_OPTIONS = EVQ_WHEN_AT | EVQ_WHEN_NEXT_FRAME | EVQ_WHEN_PRIORITY };

EVQ_ALWAYS_INLINE void *reserve_spare(evq_bus *bus, evqi_type *type, evq_target target, size_t extra,
                                      evq_when when) {
    evqi_queue *queue = &bus->queue;
    evqi_phase *phase = &queue->phases[type->phase];
    evq_time time;
    evqi_record *record;
    if (EVQ_UNLIKELY(bus->port.head.is_observed | type->is_unusual) ||
        EVQ_UNLIKELY(queue->pending >= queue->review_at) || !evqi_when_time(&when, phase->clock, &time) ||
        EVQ_UNLIKELY(
            !(record = evqi_pool_take_spare(&queue->pool, evqi_queue_record_size(type, false, extra)))))
        return reserve_plain_record(bus, type, target, extra, when.time,
                                    (uint64_t)when.priority << 32 | when.flags);
    fill_record(bus, type, record, target, 0);
    evqi_when_apply(&when, record, 0, type->phase, time);
    if (EVQ_UNLIKELY(!evqi_queue_try_post(queue, type, phase, record))) return place_timer(phase, record);
    return (char *)record + EVQI_RECORD_SIZE;
}

/* It is compiled once for each place that an event can wait in, since each needs only a part of it. */

EVQ_NOINLINE static void *reserve_now(evq_bus *bus, evqi_type *type, evq_target target, size_t extra) {
    return reserve_spare(bus, type, target, extra, evq_asap());
}

EVQ_NOINLINE static void *reserve_next_frame(evq_bus *bus, evqi_type *type, evq_target target, size_t extra) {
    return reserve_spare(bus, type, target, extra, evq_next_frame());
}

EVQ_NOINLINE static void *reserve_later(evq_bus *bus, evqi_type *type, evq_target target, size_t extra,
                                        evq_time delay) {
    EVQ_ASSUME(delay > 0);
    return reserve_spare(bus, type, target, extra, evq_after(delay));
}

EVQ_NOINLINE static void *reserve_plain(evq_bus *bus, evqi_type *type, evq_target target, size_t extra,
                                        const evq_when *when) {
    const evq_when plain = {
        .time = when->time, .priority = when->priority, .flags = when->flags & PLAIN_OPTIONS};
    return reserve_spare(bus, type, target, extra, plain);
}

evq_handle evq_glue_finish(evq_bus *bus, const void *args) {
    if (!args) return bus ? bus->port.head.posted : (evq_handle){0};
    if (bus->port.is_worker) return bus->port.worker_calls->commit(bus);
    evqi_record *record = bus->unfinished;
    const evq_handle handle = {record->handle};
    if (bus->unfinished_when.flags & EVQ_WHEN_REPLACING) {
        const evq_site site = bus->port.head.site;
        evqi_visit_targets(bus, &record->target, 1, record->type, cancel_twin, bus);
        bus->port.head.site = site;
    }
    evqi_queue_post(&bus->queue, record);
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
static void *reserve_anywhere(evq_bus *bus, evqi_type *type, evq_target target, size_t extra,
                              const evq_when *when) {
    if (type && !bus->port.is_worker) return reserve_record(bus, type, target, extra, when);
    void *args = nowhere(bus, 0);
    if (type && evqi_check_concrete(bus, type, "post")) {
        const size_t size = evqi_info_of(bus, type->number)->args.size + extra;
        if (evqi_when_has_valid_options(bus->port.bus, when)) {
            args = bus->port.worker_calls->reserve(bus, type, target, size, when);
        } else {
            evqi_refuse_when(bus, type->number, type->phase, when, "post");
        }
    }
    if (!args) abandon_post(bus);
    return args;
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
    const evq_glue_place place = {reserve_anywhere(bus, type, target, size - info->args.size, when)};
    if (place.args) evqi_args_copy(&info->args, args, place.args);
    return evq_glue_commit(bus, place);
}

EVQ_NOINLINE static void *reserve_by_key(evq_bus *bus, uint64_t key, evq_target target, size_t extra,
                                         const evq_when *when, const char *name) {
    return bus ? reserve_anywhere(bus, enter_by_key(bus, key, name), target, extra, when) : NULL;
}

EVQ_NOINLINE static void *reserve_by_key_after(evq_bus *bus, uint64_t key, evq_target target, size_t extra,
                                               evq_time delay, const char *name) {
    const evq_when when = evq_after(delay);
    return reserve_by_key(bus, key, target, extra, &when, name);
}

/* NULL for anything but a bus that has the key. */
EVQ_ALWAYS_INLINE evqi_type *type_on_bus(const evq_bus *bus, uint64_t key) {
    return EVQ_UNLIKELY(!bus || bus->port.is_worker) ? NULL : evqi_types_find(&bus->types, key);
}

void *evq_glue_begin(evq_bus *bus, uint64_t key, evq_target target, size_t extra, const evq_when *when,
                     const char *name) {
    evqi_type *type = type_on_bus(bus, key);
    if (EVQ_UNLIKELY(!type)) return reserve_by_key(bus, key, target, extra, when, name);
    if (when->flags == EVQ_WHEN_NEXT_FRAME) return reserve_next_frame(bus, type, target, extra);
    return when->flags & ~PLAIN_OPTIONS ? reserve_record(bus, type, target, extra, when)
                                        : reserve_plain(bus, type, target, extra, when);
}

void *evq_glue_begin_after(evq_bus *bus, uint64_t key, evq_target target, size_t extra, evq_time delay,
                           const char *name) {
    evqi_type *type = type_on_bus(bus, key);
    if (EVQ_UNLIKELY(!type)) return reserve_by_key_after(bus, key, target, extra, delay, name);
    return delay > 0 ? reserve_later(bus, type, target, extra, delay) : reserve_now(bus, type, target, extra);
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
