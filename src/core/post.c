#include "core/post.h"

#include <inttypes.h>
#include <string.h>

#include "base/args.h"
#include "core/runaway.h"

const void *evqi_check_event(evq_bus *bus, evq_type type, const void *args, const char *verb) {
    static const evqi_max_align no_args;
    if (!evqi_check_type(bus, type, verb)) return NULL;
    const evq_type_info *info = &bus->schema->types[type];
    if (!args && !info->args.field_count && info->args.size <= sizeof no_args) args = &no_args;
    if (args && !info->is_abstract) return args;
    evqi_fail(bus, EVQ_ERROR_ARGUMENT, "cannot %s %s: %s", verb, info->name,
              info->is_abstract ? "it is abstract" : "its arguments are NULL");
    return NULL;
}

bool evqi_measure_event(evq_bus *bus, evq_type type, const void *args, const char *verb, size_t *size) {
    const evq_type_info *info = &bus->schema->types[type];
    *size = info->args.size;
    if (!info->args.has_indirect) return true;
    evq_error error;
    if (evqi_args_measure(&info->args, args, size, &error) == EVQ_OK) return true;
    evqi_fail(bus, error.status, "cannot %s %s: %s", verb, info->name, error.message);
    return false;
}

static evq_status apply_options(evq_bus *bus, const evq_when *when, const char *verb, evqi_entry *entry) {
    if (when->flags & EVQ_WHEN_PRIORITY) entry->priority = when->priority;
    if (when->flags & EVQ_WHEN_SENDER) entry->sender = when->sender;
    if (when->flags & EVQ_WHEN_PHASE) {
        if (!evqi_check_phase(bus, when->phase, verb)) return EVQ_ERROR_ARGUMENT;
        entry->phase = when->phase;
    }
    if (!(when->flags & EVQ_WHEN_PERIOD)) return EVQ_OK;
    entry->period = when->period;
    entry->is_skipping = when->flags & EVQ_WHEN_SKIPPING;
    if (when->period > 0) return EVQ_OK;
    return evqi_fail(bus, EVQ_ERROR_TIME, "cannot %s %s: its period is %" PRId64 ", and must be above 0",
                     verb, evq_type_name(bus->schema, entry->type), when->period);
}

static evq_status apply_time(evq_bus *bus, const evq_when *when, const char *verb, evqi_entry *entry) {
    const evq_time clock = bus->queue.phases[entry->phase].clock;
    bool overflows = false;
    entry->state = EVQI_TIMED;
    entry->time = clock;
    if (when->flags & EVQ_WHEN_NEXT_FRAME) {
        entry->state = EVQI_HELD;
        entry->time = 0;
    } else if (when->flags & EVQ_WHEN_AT) {
        overflows = clock < 0 && when->time > INT64_MAX + clock; /* the time left would */
        if (when->time > clock) entry->time = when->time;
    } else if (when->time > 0) {
        overflows = clock > INT64_MAX - when->time;
        if (!overflows) entry->time += when->time;
    }
    if (!overflows) return EVQ_OK;
    return evqi_fail(bus, EVQ_ERROR_TIME,
                     "cannot %s %s: its time of %" PRId64 " overflows, with the clock at %" PRId64, verb,
                     evq_type_name(bus->schema, entry->type), when->time, clock);
}

evq_status evqi_apply_when(evq_bus *bus, const evq_when *when, const char *verb, evqi_entry *entry) {
    entry->period = 0;
    entry->is_skipping = false;
    const evq_status status = apply_options(bus, when, verb, entry);
    return status != EVQ_OK || bus->is_worker ? status : apply_time(bus, when, verb, entry);
}

evq_event evqi_event_of(evq_bus *bus, const evqi_entry *entry) {
    evq_time time = entry->time;
    if (entry->state != EVQI_TIMED) {
        const evq_time clock = bus->queue.phases[entry->phase].clock;
        time = clock > INT64_MAX - time ? INT64_MAX : clock + time;
    }
    return (evq_event){
        .type = entry->type,
        .priority = entry->priority,
        .phase = entry->phase,
        .time = time,
        .target = entry->target,
        .args = entry->args,
        .sender = entry->sender,
        .handle = {entry->handle},
        .bus = bus,
        .schema = bus->schema,
    };
}

static evq_handle enqueue(evq_bus *bus, evqi_entry *entry, size_t args_size, const evq_when *when) {
    evqi_backlog_before_post(bus, args_size);
    entry->handle = entry->order = bus->queue.head.serial;
    evqi_record *record = evqi_queue_add(&bus->queue, entry, args_size, true);
    if (!record && (bus->scratch || bus->backlog.count)) {
        evqi_release_spare_memory(bus);
        record = evqi_queue_add(&bus->queue, entry, args_size, true);
    }
    if (!record) {
        evqi_fail_for_memory(bus, "post", evq_type_name(bus->schema, entry->type));
        return (evq_handle){0};
    }
    bus->queue.head.serial++;
    evqi_runaway_note(bus, entry->type);
    if (bus->observers) {
        entry->args = evqi_record_args(record);
        const evq_event event = evqi_event_of(bus, entry);
        evqi_observe_call(bus, (evqi_call){.kind = EVQI_CALL_POST, .event = &event, .when = *when});
    }
    return (evq_handle){entry->handle};
}

evq_handle evq_glue_post(evq_bus *bus, const evq_schema *schema, evq_type type, evq_target target,
                         const void *args, const evq_when *when) {
    if (!evqi_check_schema(bus, schema, type)) return (evq_handle){0};
    args = evqi_check_event(bus, type, args, "post");
    size_t args_size;
    if (!args || !evqi_measure_event(bus, type, args, "post", &args_size)) return (evq_handle){0};
    evqi_entry entry = {
        .type = type,
        .phase = schema->types[type].phase,
        .priority = schema->types[type].priority,
        .target = target,
        .sender = EVQ_NO_SENDER,
        .args = args,
    };
    if (evqi_apply_when(bus, when, "post", &entry) != EVQ_OK) return (evq_handle){0};
    if (bus->is_worker) return bus->worker_calls->post(bus, type, target, args, args_size, when);
    return enqueue(bus, &entry, args_size, when);
}

evq_handle evq_post(evq_bus *bus, evq_type type, evq_target target, const void *args, evq_when when) {
    const evq_schema *schema = bus ? bus->schema : NULL;
    const bool is_quick = bus && bus->head.shortcut_schema && args && type < schema->type_count &&
                          bus->queue.head.routes[type].size_class;
    if (!is_quick) return evq_glue_post(bus, schema, type, target, args, &when);
    const evq_type_info *info = &schema->types[type];
    const evq_glue_place place = evq_glue_reserve(bus, schema, type, target, when, info->phase,
                                                  info->priority, info->args.size, info->args.alignment);
    memcpy(place.args, args, info->args.size);
    return evq_glue_commit(bus, place);
}

evq_handle evq_repost(evq_bus *bus, const evq_event *event, evq_target target, evq_when when) {
    if (!event) {
        if (bus) evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_repost: the event is NULL");
        return (evq_handle){0};
    }
    if (!(when.flags & EVQ_WHEN_PRIORITY)) when = evq_with_priority(when, event->priority);
    if (!(when.flags & EVQ_WHEN_PHASE)) when = evq_with_phase(when, event->phase);
    if (!(when.flags & EVQ_WHEN_SENDER)) when = evq_with_sender(when, event->sender);
    return evq_glue_post(bus, event->schema, event->type, target, event->args, &when);
}
