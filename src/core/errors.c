/* Refusing calls, and saying why. */
#include <string.h>

#include "base/schema.h"
#include "core/bus.h"

evq_status evqi_report(evq_bus *bus) {
    /* The next call without a site must not be traced to the refused one's. */
    bus->port.head.site = (evq_site){0};
    bus->port.on_error(&bus->port.error, bus->port.error_user);
    return bus->port.error.status;
}

evq_status evqi_fail(evq_bus *bus, evq_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    evqi_error_set_list(&bus->port.error, status, format, values);
    va_end(values);
    evqi_report(bus);
    return status;
}

const evq_error *evq_last_error(const evq_bus *bus) {
    static const evq_error no_bus = {EVQ_ERROR_ARGUMENT, "the bus is NULL"};
    return bus ? &bus->port.error : &no_bus;
}

void evq_clear_error(evq_bus *bus) {
    if (bus) bus->port.error = (evq_error){EVQ_OK, ""};
}

/* ---- A full bus ---- */

enum { TYPES_TO_NAME = sizeof((evqi_census *)0)->largest / sizeof(evq_type) };

static void tally_record(evqi_record *record, void *slots) {
    evqi_type *type = (evqi_type *)slots + record->type;
    type->tally++;
    type->tally_grains += (uint32_t)(evqi_chunk_size(record) / EVQI_GRAIN);
}

/* A bus that stays full fails often, so it is counted again only once a sixteenth of it has changed. Returns
 * whether the tallies are exact. */
static bool take_census(evq_bus *bus) {
    evqi_census *census = &bus->census;
    evqi_type *slots = bus->types.slots;
    const size_t pending = bus->queue.pending;
    const uint64_t changes =
        bus->queue.serial - census->serial +
        (pending > census->pending ? pending - census->pending : census->pending - pending);
    if (census->serial && changes <= pending / 16) return changes == 0;

    for (evq_type type = 0; type < bus->types.count; type++) slots[type].tally = slots[type].tally_grains = 0;
    evqi_queue_prepare_walk(&bus->queue);
    evqi_index_visit(&bus->queue.index, tally_record, slots);
    *census = (evqi_census){bus->queue.serial, pending, {EVQ_NO_TYPE, EVQ_NO_TYPE, EVQ_NO_TYPE}};
    for (evq_type type = 0; type < bus->types.count; type++) {
        evq_type moving = slots[type].tally ? type : EVQ_NO_TYPE;
        for (evq_type *at = census->largest; moving != EVQ_NO_TYPE && at < census->largest + TYPES_TO_NAME;
             at++) {
            if (*at != EVQ_NO_TYPE && slots[*at].tally_grains >= slots[moving].tally_grains) continue;
            const evq_type displaced = *at;
            *at = moving;
            moving = displaced;
        }
    }
    return true;
}

evq_status evqi_fail_for_memory(evq_bus *bus, const char *verb, const char *noun) {
    evq_error *error = &bus->port.error;
    evqi_error_set(error, EVQ_ERROR_MEMORY, "no memory to %s %s: the bus holds %zu bytes", verb, noun,
                   evqi_heap_bytes(&bus->heap));
    if (bus->heap.cap != SIZE_MAX) evqi_error_append(error, " of its %zu", bus->heap.cap);
    const char *opening = take_census(bus) ? "; most of it is" : "; most of it is about";
    for (size_t i = 0; i < TYPES_TO_NAME && bus->census.largest[i] != EVQ_NO_TYPE; i++) {
        const evqi_type *type = &bus->types.slots[bus->census.largest[i]];
        evqi_error_append(error, "%s %zu %s (%zu bytes)", i ? "," : opening, (size_t)type->tally,
                          evqi_info_of(bus, type->number)->name, (size_t)type->tally_grains * EVQI_GRAIN);
    }
    return evqi_report(bus);
}

/* ---- Checks ---- */

bool evqi_refuse_worker(evq_bus *bus, const char *function) {
    evqi_fail(bus, EVQ_ERROR_ARGUMENT, "%s was given a worker, which can only post", function);
    return false;
}

evq_status evqi_refuse_busy(evq_bus *bus, const char *function) {
    return evqi_fail(bus, EVQ_ERROR_BUSY,
                     "%s cannot be called from a %s of the same bus, nor after a longjmp or an exception has "
                     "left one without returning",
                     function,
                     bus->visits  ? "visitor"
                     : bus->depth ? "handler"
                                  : "callback");
}

bool evqi_refuse_phase(evq_bus *bus, const char *function) {
    const evq_schema *schema = bus->port.bus->first_schema;
    evqi_fail(bus, EVQ_ERROR_ARGUMENT, "%s: no such phase; schema `%s` has %lu", function, schema->name,
              (unsigned long)schema->phase_count);
    return false;
}

bool evqi_refuse_abstract(evq_bus *bus, const evqi_type *type, const char *verb) {
    evqi_fail(bus, EVQ_ERROR_ARGUMENT, "cannot %s %s: it is abstract", verb,
              evqi_info_of(bus, type->number)->name);
    return false;
}

/* `length` is that of the namespace, which need not be terminated. */
static void refuse_stranger(evq_bus *bus, const char *space, size_t length, const char *name) {
    const evq_schema *schema = bus->port.bus->schema;
    const evq_module module = evqi_find_module(schema, space, length);
    if (!module.schema) {
        evqi_fail(bus, EVQ_ERROR_SCHEMA,
                  "%s belongs to schema `%.*s`, and this bus has another, `%s`; see evq_add_schema", name,
                  (int)length, space, schema->name);
    } else {
        const bool is_known = evq_find_type(module.schema, name) != EVQ_NO_TYPE;
        evqi_fail(bus, EVQ_ERROR_SCHEMA, "%s.%s is from another version of its schema: on this bus, %s",
                  module.schema->name, name,
                  is_known ? "it has another name or layout" : "there is no such event");
    }
}

void evqi_refuse_key(evq_bus *bus, const char *name) {
    const char *dot = strchr(name, '.');
    EVQI_ASSERT(dot);
    refuse_stranger(bus, name, (size_t)(dot - name), dot + 1);
}

evqi_type *evqi_check_type(evq_bus *bus, evq_type type, const char *function) {
    const evq_bus *home = bus->port.bus;
    if (type < home->types.count && home->types.slots[type].schema) return &home->types.slots[type];
    if (type == EVQ_NO_TYPE) {
        evqi_fail(bus, EVQ_ERROR_ARGUMENT,
                  "%s was given EVQ_NO_TYPE: the bus has no type of the name or schema that was looked up",
                  function);
    } else {
        evqi_fail(bus, EVQ_ERROR_ARGUMENT, "%s: schema `%s` has no type %lu", function, home->schema->name,
                  (unsigned long)type);
    }
    return NULL;
}

evq_type evq_bus_type(const evq_bus *bus, const evq_schema *schema, evq_type type) {
    if (!bus || !schema || type >= schema->type_count) return EVQ_NO_TYPE;
    if (bus->port.is_worker) {
        evq_bus *worker = evq_glue_writable(bus);
        worker->port.worker_calls->enter(worker);
        const evq_type number = evq_bus_type(worker->port.bus, schema, type);
        worker->port.worker_calls->leave(worker);
        return number;
    }
    if (schema == bus->schema || schema == bus->first_schema)
        return bus->types.slots[type].schema ? type : EVQ_NO_TYPE;
    if (schema->types[type].key) {
        const evqi_type *slot = evqi_types_find(&bus->types, schema->types[type].key);
        return slot ? slot->number : EVQ_NO_TYPE;
    }
    const evq_module module = evqi_find_module(bus->schema, schema->name, strlen(schema->name));
    return module.schema == schema ? module.first_type + type : EVQ_NO_TYPE;
}

evqi_type *evqi_check_event_type(evq_bus *bus, const evq_event *event, evq_phase *phase,
                                 const char *function) {
    const evq_bus *home = bus->port.bus;
    const evq_schema *schema = event->schema;
    *phase = event->phase;
    if (schema == home->schema || schema == home->first_schema)
        return evqi_check_type(bus, event->type, function);
    const evq_type number = evq_bus_type(home, schema, event->type);
    if (number != EVQ_NO_TYPE) {
        *phase = evqi_matching_phase(home->schema, schema, event->phase);
        return &home->types.slots[number];
    }
    const char *name = evq_type_name(schema, event->type);
    if (strchr(name, '.')) {
        evqi_refuse_key(bus, name);
    } else {
        refuse_stranger(bus, schema ? schema->name : "?", schema ? strlen(schema->name) : 1, name);
    }
    return NULL;
}

const void *evqi_check_args(evq_bus *bus, const evqi_type *type, const void *args, const char *verb) {
    static const evqi_max_align no_args;
    const evq_type_info *info = evqi_info_of(bus, type->number);
    if (!args && !info->args.field_count && info->args.size <= sizeof no_args) args = &no_args;
    if (!evqi_check_concrete(bus, type, verb)) return NULL;
    if (!args) evqi_fail(bus, EVQ_ERROR_ARGUMENT, "cannot %s %s: its arguments are NULL", verb, info->name);
    return args;
}

bool evqi_check_size(evq_bus *bus, const evqi_type *type, const void *args, const char *verb, size_t *size) {
    const evq_type_info *info = evqi_info_of(bus, type->number);
    evq_error error;
    if (evqi_args_measure(&info->args, args, size, &error) == EVQ_OK) return true;
    evqi_fail(bus, error.status, "cannot %s %s: %s", verb, info->name, error.message);
    return false;
}
