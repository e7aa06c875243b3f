#include "object/object.h"

#include "base/args.h"
#include "base/error.h"
#include "base/event.h"
#include "base/fields.h"
#include "base/names.h"
#include "base/schema.h"

evq_status evqi_memory_from(evqi_memory *memory, const evq_allocator *allocator, evq_error *error) {
    if (!allocator) return evqi_memory_init(memory, NULL, error);
    return evqi_memory_init(memory, &(evq_config){.allocator = *allocator}, error);
}

static void *allocate_for(evqi_memory *memory, size_t size, const evq_type_info *type, evq_error *error) {
    void *place = evqi_memory_allocate(memory, size);
    if (!place)
        evqi_error_set(error, EVQ_ERROR_MEMORY, "out of memory: `%s` needs %zu bytes", type->name, size);
    return place;
}

evq_status evqi_block_allocate(evqi_block *block, evqi_memory *memory, size_t capacity,
                               const evq_type_info *type, evq_error *error) {
    const size_t alignment = evqi_args_alignment(&type->args);
    const size_t size = capacity + (alignment > _Alignof(uint64_t) ? alignment - 1 : 0);
    void *allocation = allocate_for(memory, size, type, error);
    if (!allocation) return EVQ_ERROR_MEMORY;
    *block = (evqi_block){evqi_align(allocation, alignment), 0, capacity, allocation, size};
    return EVQ_OK;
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
    if (evqi_block_allocate(&object->block, &object->memory, capacity, type, error)) return EVQ_ERROR_MEMORY;
    char *bytes = object->block.bytes;
    if (type->args.field_count) {
        evqi_args_copy(&type->args, object->event.args, bytes);
    } else {
        evqi_init_struct(&type->args, bytes);
    }
    object->block.used = used;
    object->event.args = bytes;
    return EVQ_OK;
}

/* A bus's view ends with the bus, so an object does without it if its type is the first schema's. */
static const evq_schema *lasting_schema(const evq_event *event) {
    const evq_schema *first = evqi_first_module(event->schema).schema;
    return event->type < first->type_count ? first : event->schema;
}

evq_object *evq_object_copy(const evq_event *event, const evq_allocator *allocator, evq_error *error) {
    evq_object copy;
    if (evqi_event_check(event, error) || evqi_memory_from(&copy.memory, allocator, error)) return NULL;
    copy.event = *event;
    copy.event.bus = NULL;
    copy.event.schema = lasting_schema(event);
    copy.key = event->schema->types[event->type].key;
    if (evqi_object_move(&copy, 0, error)) return NULL;
    evq_object *object =
        allocate_for(&copy.memory, sizeof *object, &event->schema->types[event->type], error);
    if (object) {
        *object = copy;
    } else {
        evqi_block_release(&copy.block, &copy.memory);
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
    evqi_block defaults;
    if (evqi_block_allocate(&defaults, &memory, type->args.size, type, error)) return NULL;
    evqi_init_struct(&type->args, defaults.bytes);
    const evq_event event = evqi_plain_event(schema, (evq_type)(type - schema->types), defaults.bytes);
    evq_object *object = evq_object_copy(&event, allocator, error);
    evqi_block_release(&defaults, &memory);
    return object;
}

void evq_object_destroy(evq_object *object) {
    if (!object) return;
    evqi_memory memory = object->memory;
    evqi_block_release(&object->block, &memory);
    evqi_memory_release(&memory, object, sizeof *object);
}

/* Once a module is removed, its numbers may go to another, and it may come back under new ones. */
static evq_type current_number(const evq_object *object) {
    const evq_schema *schema = object->event.schema;
    const evq_type number = object->event.type;
    if (!object->key || (number < schema->type_count && schema->types[number].key == object->key))
        return number;
    for (evq_type type = 0; type < schema->type_count; type++) {
        if (schema->types[type].key == object->key) return type;
    }
    return EVQ_NO_TYPE;
}

evq_event *evq_object_event(evq_object *object) {
    if (!object) return NULL;
    object->event.type = current_number(object);
    return &object->event;
}
