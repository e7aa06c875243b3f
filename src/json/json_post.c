/* Posting JSON straight to a bus. */
#include <evq/json.h>

#include "core/bus.h"

static void *allocate_from_bus(size_t size, void *bus) {
    return evqi_allocate(bus, size);
}

static void release_to_bus(void *memory, size_t size, void *bus) {
    evqi_release(bus, memory, size);
}

evq_handle evq_json_post(evq_bus *bus, const char *text, size_t length) {
    if (!evqi_check_bus(bus, "evq_json_post")) return (evq_handle){0};
    const evq_allocator allocator = {allocate_from_bus, release_to_bus, bus};
    evq_when when;
    evq_object *object = evq_json_read(bus->schema, text, length, &when, &allocator, &bus->port.error);
    if (!object) {
        evqi_report(bus);
        return (evq_handle){0};
    }
    const evq_event *event = evq_object_event(object);
    const evq_handle handle = evq_repost(bus, event, event->target, when);
    evq_object_destroy(object);
    return handle;
}
