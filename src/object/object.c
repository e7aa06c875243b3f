#include "object/object.h"

#include "base/args.h"
#include "base/error.h"
#include "base/event.h"
#include "base/fields.h"
#include "base/names.h"

evq_status evqi_memory_from(evqi_memory *memory, const evq_allocator *allocator, evq_error *error) {
    if (!allocator) return evqi_memory_init(memory, NULL, error);
    return evqi_memory_init(memory, &(evq_config){.allocator = *allocator}, error);
}

void *evqi_allocate_for(evqi_memory *memory, size_t size, const evq_type_info *type, evq_error *error) {
    void *place = evqi_memory_allocate(memory, size);
    if (!place)
        evqi_error_set(error, EVQ_ERROR_MEMORY, "out of memory: `%s` needs %zu bytes", type->name, size);
    return place;
}

evq_status evqi_object_move(evq_object *object, size_t spare, evq_error *error) {
    const evq_type_info *type = &object->event.schema->types[object->event.type];
    size_t used = 0;
    const evq_status status = evqi_args_measure(&type->args, object->event.args, &used, error);
    if (status) return status;
    if (spare > EVQI_MAX_ARGS_SIZE - used) {
        return evqi_error_set(error, EVQ_ERROR_VALUE,
                              "that takes the arguments of `%s` past the limit of %u MiB", type->name,
                              (unsigned)(EVQI_MAX_ARGS_SIZE >> 20));
    }
    /* Growing by half again keeps a long run of edits linear. */
    size_t capacity = used + spare + (spare ? used / 2 : 0);
    if (capacity > EVQI_MAX_ARGS_SIZE) capacity = EVQI_MAX_ARGS_SIZE;
    char *bytes = evqi_allocate_for(&object->memory, capacity, type, error);
    if (!bytes) return EVQ_ERROR_MEMORY;
    if (type->args.field_count) {
        evqi_args_copy(&type->args, object->event.args, bytes);
    } else {
        evqi_init_struct(&type->args, bytes);
    }
    object->block = (evqi_block){bytes, used, capacity};
    object->event.args = bytes;
    return EVQ_OK;
}

evq_object *evq_object_copy(const evq_event *event, const evq_allocator *allocator, evq_error *error) {
    evq_object copy;
    if (evqi_event_check(event, error) || evqi_memory_from(&copy.memory, allocator, error)) return NULL;
    copy.event = *event;
    copy.event.bus = NULL;
    if (evqi_object_move(&copy, 0, error)) return NULL;
    evq_object *object =
        evqi_allocate_for(&copy.memory, sizeof *object, &event->schema->types[event->type], error);
    if (object) {
        *object = copy;
    } else {
        evqi_memory_release(&copy.memory, copy.block.bytes, copy.block.capacity);
    }
    return object;
}

evq_object *evq_object_create(const evq_schema *schema, const char *type_name, const evq_allocator *allocator,
                              evq_error *error) {
    evqi_memory memory;
    if (evqi_schema_check_version(schema, error) || evqi_memory_from(&memory, allocator, error)) return NULL;
    if (!type_name) {
        evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the type's name is NULL");
        return NULL;
    }
    const evq_type_info *type = evqi_type_named(schema, type_name, error);
    if (!type) return NULL;
    if (type->is_abstract) {
        evqi_error_set(error, EVQ_ERROR_VALUE, "`%s` is abstract: make an event that derives from it",
                       type->name);
        return NULL;
    }
    void *defaults = evqi_allocate_for(&memory, type->args.size, type, error);
    if (!defaults) return NULL;
    evqi_init_struct(&type->args, defaults);
    const evq_event event = evqi_plain_event(schema, (evq_type)(type - schema->types), defaults);
    evq_object *object = evq_object_copy(&event, allocator, error);
    evqi_memory_release(&memory, defaults, type->args.size);
    return object;
}

void evq_object_destroy(evq_object *object) {
    if (!object) return;
    evqi_memory memory = object->memory;
    evqi_memory_release(&memory, object->block.bytes, object->block.capacity);
    evqi_memory_release(&memory, object, sizeof *object);
}

evq_event *evq_object_event(evq_object *object) {
    return object ? &object->event : NULL;
}
