#include "core/bus.h"

#include <stdio.h>

#include "base/schema.h"

enum { DEFAULT_NESTING_LIMIT = 64 };

/* ---- Errors ---- */

static void print_error(const evq_error *error, void *user) {
    (void)user;
    fprintf(stderr, "evq: %s\n", error->message);
}

evq_status evqi_report(evq_bus *bus) {
    bus->on_error(&bus->error, bus->error_user);
    return bus->error.status;
}

evq_status evqi_fail(evq_bus *bus, evq_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    evqi_error_set_list(&bus->error, status, format, values);
    va_end(values);
    evqi_report(bus);
    return status;
}

evq_status evqi_fail_for_memory(evq_bus *bus, const char *verb, const char *noun) {
    evqi_error_set(&bus->error, EVQ_ERROR_MEMORY, "no memory to %s %s: the bus holds %zu bytes", verb, noun,
                   bus->memory.bytes);
    if (bus->memory.cap != SIZE_MAX) evqi_error_append(&bus->error, " of its %zu", bus->memory.cap);
    evqi_census_describe(&bus->census, &bus->queue, &bus->error);
    return evqi_report(bus);
}

const evq_error *evq_last_error(const evq_bus *bus) {
    static const evq_error no_bus = {EVQ_ERROR_ARGUMENT, "the bus is NULL"};
    return bus ? &bus->error : &no_bus;
}

void evq_clear_error(evq_bus *bus) {
    if (bus) bus->error = (evq_error){EVQ_OK, ""};
}

/* ---- Checks ---- */

bool evqi_refuse_worker(evq_bus *bus, const char *function) {
    evqi_fail(bus, EVQ_ERROR_ARGUMENT, "%s was given a worker, which can only post", function);
    return false;
}

void evqi_refuse_busy(evq_bus *bus, const char *function) {
    evqi_fail(bus, EVQ_ERROR_BUSY, "%s cannot be called from a %s of the same bus", function,
              bus->queue.pins ? "visitor" : "handler");
}

bool evqi_refuse_type(evq_bus *bus, evq_type type, const char *function) {
    evqi_fail(bus, EVQ_ERROR_ARGUMENT, "%s: schema `%s` has no type %lu", function, bus->schema->name,
              (unsigned long)type);
    return false;
}

bool evqi_refuse_phase(evq_bus *bus, const char *function) {
    evqi_fail(bus, EVQ_ERROR_ARGUMENT, "%s: no such phase; schema `%s` has %lu", function, bus->schema->name,
              (unsigned long)bus->schema->phase_count);
    return false;
}

bool evqi_refuse_schema(evq_bus *bus, const evq_schema *schema, evq_type type) {
    evqi_fail(bus, EVQ_ERROR_SCHEMA, "%s belongs to schema `%s`, and this bus has another, `%s`",
              evq_type_name(schema, type), schema ? schema->name : "?", bus->schema->name);
    return false;
}

/* ---- Memory ---- */

void evqi_release_spare_memory(evq_bus *bus) {
    evqi_catch_up(bus);
    evqi_release(bus, bus->scratch, bus->scratch_size);
    bus->scratch = NULL;
    bus->scratch_size = 0;
    evqi_queue_release_spare_memory(&bus->queue);
}

void *evqi_allocate(evq_bus *bus, size_t size) {
    void *place = evqi_memory_allocate(&bus->memory, size);
    if (place) return place;
    /* The caller may be an observer, holding an event that is still in a lane. */
    bus->queue.pins++;
    evqi_release_spare_memory(bus);
    bus->queue.pins--;
    return evqi_memory_allocate(&bus->memory, size);
}

void evqi_release(evq_bus *bus, void *place, size_t size) {
    evqi_memory_release(&bus->memory, place, size);
}

/* ---- Life cycle ---- */

void evqi_review_shortcuts(evq_bus *bus) {
    bus->head.shortcut_schema = bus->observers || bus->is_watching ? NULL : bus->schema;
    evqi_observer *first = bus->observers;
    bus->quick_observer = first && !first->next && first->timed_post && !bus->is_watching ? first : NULL;
    bus->queue.head.is_disturbed = true;
}

static size_t size_for_each_type(const evq_schema *schema, size_t size) {
    return ((size_t)schema->type_count + 1) * size; /* never 0 */
}

static void free_bus(evq_bus *bus) {
    evqi_queue_destroy(&bus->queue);
    evqi_listeners_destroy(&bus->listeners);
    evqi_release(bus, bus->causes, size_for_each_type(bus->schema, sizeof *bus->causes));
    evqi_release(bus, bus->census.tallies, size_for_each_type(bus->schema, sizeof(evqi_tally)));
    evqi_release(bus, bus->scratch, bus->scratch_size);
    evqi_memory memory = bus->memory;
    evqi_memory_release(&memory, bus, sizeof *bus);
}

static void prepare_events(evq_bus *bus) {
    evq_glue_calls *calls = &bus->calls;
    calls->roll_limit = bus->nesting_limit < EVQ_GLUE_ROLL_DEPTH ? bus->nesting_limit : EVQ_GLUE_ROLL_DEPTH;
    bus->drained_event = (evq_event){.sender = EVQ_NO_SENDER, .bus = bus, .schema = bus->schema};
    for (size_t depth = 0; depth < EVQ_GLUE_ROLL_DEPTH; depth++) calls->events[depth] = bus->drained_event;
}

static evq_bus *make_bus(const evq_schema *schema, const evq_config *config, evqi_memory memory) {
    evq_bus *bus = evqi_memory_allocate(&memory, sizeof *bus);
    if (!bus) return NULL;
    *bus = (evq_bus){
        .schema = schema,
        .nesting_limit = config->nesting_limit ? config->nesting_limit : DEFAULT_NESTING_LIMIT,
        .runaway_limit = config->runaway_limit,
        .memory = memory,
        .on_error = config->on_error,
        .error_user = config->error_user,
    };
    bus->causes = evqi_memory_allocate(&bus->memory, size_for_each_type(schema, sizeof *bus->causes));
    bus->census.tallies = evqi_memory_allocate(&bus->memory, size_for_each_type(schema, sizeof(evqi_tally)));
    const bool has_listeners = evqi_listeners_init(&bus->listeners, schema, &bus->memory, &bus->calls,
                                                   &bus->queue.head.is_disturbed);
    const bool has_queue = evqi_queue_init(&bus->queue, schema, &bus->memory, NULL, config->start_time);
    prepare_events(bus);
    evqi_review_shortcuts(bus);
    if (bus->causes && bus->census.tallies && has_listeners && has_queue) return bus;
    free_bus(bus);
    return NULL;
}

static evq_bus *try_create(const evq_schema *schema, const evq_config *config, evq_error *error) {
    evqi_memory memory;
    if (evqi_schema_check(schema, error) || evqi_memory_init(&memory, config, error)) return NULL;
    if (config->start_time == INT64_MIN) {
        evqi_error_set(error, EVQ_ERROR_TIME, "the start time must be above INT64_MIN");
        return NULL;
    }
    evq_bus *bus = make_bus(schema, config, memory);
    if (bus) return bus;
    evqi_error_set(error, EVQ_ERROR_MEMORY, "no memory to create a bus");
    if (memory.cap != SIZE_MAX) evqi_error_append(error, " within %zu bytes", memory.cap);
    return NULL;
}

evq_bus *evq_create(const evq_schema *schema, const evq_config *config) {
    evq_config settings = config ? *config : (evq_config){0};
    if (!settings.on_error) settings.on_error = print_error;
    evq_error error;
    evq_bus *bus = try_create(schema, &settings, &error);
    if (!bus) settings.on_error(&error, settings.error_user);
    return bus;
}

void evq_destroy(evq_bus *bus) {
    if (evqi_check_idle(bus, __func__) != EVQ_OK) return;
    while (bus->observers) {
        evqi_observer *observer = bus->observers;
        evqi_observer_detach(bus, observer);
        if (observer->destroy) observer->destroy(observer);
    }
    if (bus->worker_calls) bus->worker_calls->destroy_all(bus);
    free_bus(bus);
}

const evq_schema *evq_get_schema(const evq_bus *bus) {
    return bus ? bus->schema : NULL;
}

evq_stats evq_get_stats(const evq_bus *bus) {
    if (!bus) return (evq_stats){0};
    evqi_catch_up((evq_bus *)bus);
    const uint64_t delivered = bus->calls.delivered;
    return (evq_stats){
        /* Every post is pending, delivered or cancelled, so posting need not count. The bias corrects for
         * repeats, loads and restores. */
        .posted = evqi_queue_pending(&bus->queue) + delivered + bus->cancelled + bus->posted_bias,
        .delivered = delivered,
        .sent = bus->calls.sent,
        .cancelled = bus->cancelled,
        .unheard = bus->unheard,
        .peak_pending = bus->queue.head.peak_pending,
        .listeners = bus->listeners.count,
        .bytes = bus->memory.bytes,
        .peak_bytes = bus->memory.peak_bytes,
    };
}
