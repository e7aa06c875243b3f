/* Making and ending a bus. */
#include <stdio.h>
#include <string.h>

#include <evq/binding.h>

#include "base/schema.h"
#include "core/modules.h"

enum { DEFAULT_NESTING_LIMIT = 64 };

static void print_error(const evq_error *error, void *user) {
    (void)user;
    fprintf(stderr, "evq: %s\n", error->message);
}

/* Any allocation may come here, so it must leave alone whatever a caller may be pointing to. */
static bool reclaim_from_bus(void *owner, bool is_urgent) {
    evq_bus *bus = owner;
    return evqi_pool_flush(&bus->queue.pool) || (is_urgent && evqi_queue_trim(&bus->queue));
}

static void init_bus(evq_bus *bus, const evq_schema *schema, const evq_config *config,
                     const evqi_heap *heap) {
    *bus = (evq_bus){
        .port = {.bus = bus, .on_error = config->on_error, .error_user = config->error_user},
        .schema = schema,
        .first_schema = schema,
        .nesting_limit = config->nesting_limit ? config->nesting_limit : DEFAULT_NESTING_LIMIT,
        .event = {.bus = bus},
        .runaway_limit = config->runaway_limit,
        .memory = evqi_heap_memory(&bus->heap),
        .heap = *heap,
    };
    evqi_queue_init(&bus->queue, &bus->heap, &bus->types, bus->phases, schema->phase_count,
                    config->start_time);
    evqi_listeners_init(&bus->listeners, &bus->types, &bus->heap);
    bus->heap.reclaim = reclaim_from_bus;
    bus->heap.owner = bus;
}

static evq_bus *try_create(const evq_schema *schema, const evq_config *config, evq_error *error) {
    evqi_heap heap;
    if (evqi_schema_check(schema, error) || evqi_heap_init(&heap, config, error)) return NULL;
    EVQI_ASSERT(schema);
    if (config->start_time == INT64_MIN) {
        evqi_error_set(error, EVQ_ERROR_TIME, "the start time must be above INT64_MIN");
        return NULL;
    }
    evq_bus *bus =
        evqi_heap_allocate(&heap, sizeof *bus + schema->phase_count * sizeof(evqi_phase), EVQI_FOR_BUS);
    error->status = EVQ_ERROR_MEMORY;
    if (bus) {
        init_bus(bus, schema, config, &heap);
        if (evqi_modules_init(bus, error) == EVQ_OK) return bus;
        evqi_heap_destroy(bus->heap);
    }
    if (error->status != EVQ_ERROR_MEMORY) return NULL;
    evqi_error_set(error, EVQ_ERROR_MEMORY, "no memory to create a bus");
    if (heap.cap != SIZE_MAX) evqi_error_append(error, " within %zu bytes", heap.cap);
    return NULL;
}

/* For another bus's view of its schemas: the first of them, and then the others by their numbers there. */
static evq_bus *create_like(const evq_schema *view, const evq_config *config) {
    const evq_module *last = view->modules + view->module_count - 1;
    const evq_module *added = view->modules + evqi_module_position(view, view->name, strlen(view->name));
    evq_bus *bus = evq_create(added->schema, config);
    for (uint32_t count = 1; bus && count < view->module_count; count++) {
        const evq_module *next = NULL;
        for (const evq_module *each = view->modules; each <= last; each++) {
            const bool is_there =
                evqi_find_module(bus->schema, each->schema->name, strlen(each->schema->name)).schema;
            if (!is_there && (!next || each->first_type < next->first_type)) next = each;
        }
        if (!next || evq_add_schema(bus, next->schema) == EVQ_OK) continue;
        evq_destroy(bus);
        bus = NULL;
    }
    return bus;
}

evq_bus *evq_create(const evq_schema *schema, const evq_config *config) {
    if (schema && schema->abi_version == EVQ_ABI_VERSION && schema->module_count)
        return create_like(schema, config);
    evq_config settings = config ? *config : (evq_config){0};
    if (!settings.on_error) settings.on_error = print_error;
    evq_error error;
    evq_bus *bus = try_create(schema, &settings, &error);
    if (!bus) settings.on_error(&error, settings.error_user);
    return bus;
}

void evq_destroy(evq_bus *bus) {
    if (evqi_check_idle(bus, __func__) != EVQ_OK) return;
    /* No replay could repeat what release functions do from here on, so a recording ends first. */
    while (bus->observers) {
        evqi_observer *observer = bus->observers;
        evqi_observer_detach(bus, observer);
        if (observer->destroy) observer->destroy(observer);
    }
    while (evqi_listeners_release_all(&bus->listeners)) evqi_settle(bus);
    if (bus->attachment) bus->attachment->release(bus->attachment);
    evqi_heap_destroy(bus->heap);
}

const evq_schema *evq_get_schema(const evq_bus *bus) {
    if (!bus || !bus->port.is_worker) return bus ? bus->schema : NULL;
    evq_bus *worker = (evq_bus *)bus;
    worker->port.worker_calls->enter(worker);
    const evq_schema *schema = worker->port.bus->schema;
    worker->port.worker_calls->leave(worker);
    return schema;
}

evq_stats evq_get_stats(const evq_bus *bus) {
    if (!bus || bus->port.is_worker) return (evq_stats){0};
    const size_t bytes = evqi_heap_bytes(&bus->heap);
    return (evq_stats){
        .posted = bus->posted,
        .delivered = bus->delivered,
        .sent = bus->sent,
        .cancelled = bus->cancelled,
        .unheard = bus->unheard,
        .peak_pending = bus->queue.peak_pending,
        .listeners = bus->listeners.count,
        .bytes = bytes,
        .peak_bytes = bytes > bus->heap.peak_bytes ? bytes : bus->heap.peak_bytes,
    };
}
