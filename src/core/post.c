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

EVQ_ALWAYS_INLINE evqi_entry new_entry(const evqi_type *type, evq_target target) {
    return (evqi_entry){.type = type->number,
                        .phase = type->phase,
                        .priority = type->priority,
                        .target = target,
                        .sender = EVQ_NO_SENDER};
}

EVQ_ALWAYS_INLINE void fill_post(evq_bus *bus, const evqi_type *type, evqi_record *record,
                                 evqi_entry *entry) {
    bus->port.head.posted.id = entry->handle = entry->order = bus->queue.serial;
    evqi_queue_fill(record, type, entry);
    bus->posted++;
}

/* `extra` is the room for strings and arrays. */
EVQ_NOINLINE static void *reserve_record(evq_bus *bus, const evqi_type *type, evq_target target, size_t extra,
                                         const evq_when *when) {
    evqi_entry entry = new_entry(type, target);
    if (!evqi_apply_when(bus, when, &entry)) {
        evqi_refuse_when(bus, entry.type, entry.phase, when, "post");
        return nowhere(bus, 0);
    }
    if (when->flags & EVQ_WHEN_UNIQUE) {
        const evq_handle twin = find_twin(bus, type->number, target);
        if (twin.id) return nowhere(bus, twin.id);
    }
    const size_t size = evqi_queue_record_size(type, &entry, extra);
    evqi_record *record = evqi_pool_take_spare(&bus->queue.pool, size);
    if (!record && !(record = take_new_record(bus, type, size, extra))) return nowhere(bus, 0);
    fill_post(bus, type, record, &entry);
    if (when->flags & EVQ_WHEN_REPLACING || evqi_is_observed(bus)) {
        bus->unfinished = record;
        bus->unfinished_when = *when;
        bus->port.head.posted.id = 0;
    } else {
        evqi_queue_post(&bus->queue, record);
    }
    return evqi_record_args(record);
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

/* ---- The same steps, while none of them has to call out ----
 *
 * Every call here is a tail call, so that no register is saved. */

EVQ_NOINLINE static void *place_timer(evqi_phase *phase, evqi_record *record) {
    evqi_timeline_place(&phase->timeline, record, phase->clock);
    return evqi_record_args(record);
}

EVQ_NOINLINE static void *add_timer(evq_bus *bus, evqi_type *type, evqi_phase *phase, evqi_record *record) {
    evqi_index_add(&bus->queue.index, type, record);
    if (EVQ_UNLIKELY(record->flags & EVQI_IS_NEXT_FRAME)) {
        evqi_bag_add(&phase->held, record);
    } else if (!evqi_timeline_try_add(&phase->timeline, record, phase->clock)) {
        return place_timer(phase, record);
    }
    return evqi_record_args(record);
}

/* Applies `when`, and takes a spare record. NULL, with nothing changed, if reserve_record has more to do. */
EVQ_ALWAYS_INLINE evqi_record *try_take(evq_bus *bus, const evqi_type *type, size_t extra, evq_when when,
                                        evqi_entry *entry) {
    if (EVQ_UNLIKELY(when.flags & (EVQ_WHEN_UNIQUE | EVQ_WHEN_REPLACING)) || evqi_is_observed(bus) ||
        EVQ_UNLIKELY(bus->queue.pending >= bus->queue.review_at) || !evqi_apply_when(bus, &when, entry))
        return NULL;
    return evqi_pool_take_spare(&bus->queue.pool, evqi_queue_record_size(type, entry, extra));
}

EVQ_ALWAYS_INLINE void *enqueue(evq_bus *bus, evqi_type *type, evqi_record *record, evqi_entry *entry) {
    evqi_phase *phase = &bus->queue.phases[entry->phase];
    const bool is_held = entry->state == EVQI_HELD, is_due = entry->time == phase->clock;
    fill_post(bus, type, record, entry);
    evqi_queue_count_post(&bus->queue);
    if (evqi_phase_try_append(phase, record, is_held, is_due, entry->priority))
        return evqi_record_args(record);
    return add_timer(bus, type, phase, record);
}

/* `flags` are those of `when`. The more a compiler knows of them, the less of this it keeps. */
EVQ_ALWAYS_INLINE void *reserve_as(evq_bus *bus, evqi_type *type, evq_target target, size_t extra,
                                   const evq_when *when, unsigned flags) {
    evqi_entry entry = new_entry(type, target);
    evq_when known = *when;
    known.flags = (uint16_t)flags;
    evqi_record *record = try_take(bus, type, extra, known, &entry);
    return EVQ_LIKELY(record) ? enqueue(bus, type, record, &entry)
                              : reserve_record(bus, type, target, extra, when);
}

/* The options that need no tail and no check. */
enum { SIMPLE_OPTIONS = EVQ_WHEN_AT | EVQ_WHEN_NEXT_FRAME | EVQ_WHEN_PRIORITY };

EVQ_NOINLINE static void *reserve_simply(evq_bus *bus, evqi_type *type, evq_target target, size_t extra,
                                         const evq_when *when) {
    return reserve_as(bus, type, target, extra, when, when->flags & SIMPLE_OPTIONS);
}

EVQ_NOINLINE static void *reserve_with_options(evq_bus *bus, evqi_type *type, evq_target target, size_t extra,
                                               const evq_when *when) {
    return reserve_as(bus, type, target, extra, when, when->flags);
}

EVQ_ALWAYS_INLINE void *reserve_on_bus(evq_bus *bus, evqi_type *type, evq_target target, size_t extra,
                                       const evq_when *when) {
    return when->flags & ~SIMPLE_OPTIONS ? reserve_with_options(bus, type, target, extra, when)
                                         : reserve_simply(bus, type, target, extra, when);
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
    if (type && !bus->port.is_worker) return reserve_on_bus(bus, type, target, extra, when);
    void *args = nowhere(bus, 0);
    if (type) {
        evqi_entry entry = new_entry(type, target);
        const size_t size = evqi_info_of(bus, type->number)->args.size + extra;
        if (evqi_apply_options(bus->port.bus, when, &entry)) {
            args = bus->port.worker_calls->reserve(bus, type, target, size, when);
        } else {
            evqi_refuse_when(bus, entry.type, entry.phase, when, "post");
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

EVQ_NOINLINE static void *reserve_by_key(evq_bus *bus, uint64_t key, const char *name, evq_target target,
                                         size_t extra, const evq_when *when) {
    return bus ? reserve_anywhere(bus, enter_by_key(bus, key, name), target, extra, when) : NULL;
}

/* NULL for anything but a bus that has the key. */
EVQ_ALWAYS_INLINE evqi_type *type_on_bus(const evq_bus *bus, uint64_t key) {
    if (EVQ_UNLIKELY(!bus || bus->port.is_worker)) return NULL;
    return evqi_types_find(&bus->types, key);
}

void *evq_glue_begin(evq_bus *bus, uint64_t key, const char *name, evq_target target, size_t extra,
                     const evq_when *when) {
    evqi_type *type = type_on_bus(bus, key);
    return EVQ_LIKELY(type) ? reserve_on_bus(bus, type, target, extra, when)
                            : reserve_by_key(bus, key, name, target, extra, when);
}

EVQ_NOINLINE static void *reserve_by_key_after(evq_bus *bus, uint64_t key, const char *name,
                                               evq_target target, size_t extra, evq_time delay) {
    const evq_when when = evq_after(delay);
    return reserve_by_key(bus, key, name, target, extra, &when);
}

EVQ_NOINLINE static void *reserve_record_after(evq_bus *bus, const evqi_type *type, evq_target target,
                                               size_t extra, evq_time delay) {
    const evq_when when = evq_after(delay);
    return reserve_record(bus, type, target, extra, &when);
}

EVQ_ALWAYS_INLINE void *reserve_after(evq_bus *bus, evqi_type *type, evq_target target, size_t extra,
                                      evq_time delay) {
    evqi_entry entry = new_entry(type, target);
    evqi_record *record = try_take(bus, type, extra, evq_after(delay), &entry);
    return EVQ_LIKELY(record) ? enqueue(bus, type, record, &entry)
                              : reserve_record_after(bus, type, target, extra, delay);
}

EVQ_NOINLINE static void *reserve_now(evq_bus *bus, evqi_type *type, evq_target target, size_t extra) {
    return reserve_after(bus, type, target, extra, 0);
}

EVQ_NOINLINE static void *reserve_later(evq_bus *bus, evqi_type *type, evq_target target, size_t extra,
                                        evq_time delay) {
    EVQ_ASSUME(delay > 0);
    return reserve_after(bus, type, target, extra, delay);
}

void *evq_glue_begin_after(evq_bus *bus, uint64_t key, const char *name, evq_target target, size_t extra,
                           evq_time delay) {
    evqi_type *type = type_on_bus(bus, key);
    if (EVQ_UNLIKELY(!type)) return reserve_by_key_after(bus, key, name, target, extra, delay);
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
