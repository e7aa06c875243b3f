/* Writing an object's arguments by path. */
#include <string.h>

#include "base/args.h"
#include "base/error.h"
#include "base/fields.h"
#include "object/assign.h"
#include "object/locate.h"
#include "object/object.h"

typedef struct edit {
    evq_object *object;
    evqi_wanted wanted;
    evqi_location location;
    evqi_block old_block; /* kept until the end, since the path or the new string may be in it */
    evq_error *error;
} edit;

static evq_status begin_edit(edit *e, const char *path) {
    if (e->object) return evqi_locate(evq_object_event(e->object), path, e->wanted, &e->location, e->error);
    evqi_error_set(e->error, EVQ_ERROR_ARGUMENT, "the object is NULL");
    return EVQ_ERROR_ARGUMENT;
}

/* Makes the location writable, which one in a default of the schema is not, and `size` bytes free. */
static evq_status make_writable(edit *e, size_t size) {
    const evqi_block block = e->object->block;
    const bool is_own = (uintptr_t)e->location.place - (uintptr_t)block.bytes < block.used;
    if (is_own && size <= block.capacity - block.used) return EVQ_OK;
    const evq_status status = evqi_object_move(e->object, size, e->error);
    if (status) return status;
    e->old_block = block;
    return begin_edit(e, e->location.path.name);
}

static char *take_free_bytes(edit *e, size_t size) {
    evqi_block *block = &e->object->block;
    block->used += size;
    return block->bytes + block->used - size;
}

static evq_status finish_edit(edit *e, const void *value, size_t size) {
    memcpy((char *)e->location.place, value, size);
    evqi_block_release(&e->old_block, &e->object->memory);
    return EVQ_OK;
}

/* The item's string, or NULL if it holds none. */
static const char **string_in(const evq_field *field, evqi_scalar *item) {
    if (field->kind == EVQ_KIND_STRING) return &item->string;
    const bool has_string = field->kind == EVQ_KIND_VARIANT && item->variant.kind == EVQ_VARIANT_STRING;
    return has_string ? &item->variant.as.string : NULL;
}

static evq_status store(edit *e, evqi_scalar item) {
    const char **string = string_in(e->location.field, &item);
    const size_t size = string ? strlen(*string) + 1 : 0;
    const evq_status status = make_writable(e, size);
    if (status) return status;
    if (string) *string = memcpy(take_free_bytes(e, size), *string, size);
    return finish_edit(e, &item, evqi_item_size(e->location.field));
}

static evq_status set_value(evq_object *object, const char *path, evqi_value value, evq_error *error) {
    edit e = {.object = object, .wanted = EVQI_WANT_VALUE, .error = error};
    evqi_scalar item = {0};
    evq_status status = begin_edit(&e, path);
    if (!status) status = evqi_assign(e.location.field, value, &item, &e.location.path, error);
    return status ? status : store(&e, item);
}

evq_status evq_set_arg(evq_object *object, const char *path, evq_variant value, evq_error *error) {
    return set_value(object, path, (evqi_value){.variant = value}, error);
}

evq_status evq_set_arg_uint(evq_object *object, const char *path, uint64_t value, evq_error *error) {
    return set_value(object, path, evqi_integer_value(value, false), error);
}

evq_status evq_set_arg_ptr(evq_object *object, const char *path, void *value, evq_error *error) {
    edit e = {.object = object, .wanted = EVQI_WANT_VALUE, .error = error};
    const evq_status status = begin_edit(&e, path);
    if (status) return status;
    if (e.location.field->kind == EVQ_KIND_PTR) return store(&e, (evqi_scalar){.pointer = value});
    evqi_refuse_value(e.location.field, &e.location.path, error);
    evqi_error_append(error, "a pointer");
    return EVQ_ERROR_VALUE;
}

/* The room that `count` items need at any alignment, or SIZE_MAX if that is past the limit. */
static size_t room_for(const evq_field *field, size_t count) {
    if (count > EVQI_MAX_ARGS_SIZE / evqi_item_size(field)) return SIZE_MAX;
    return count * evqi_item_size(field) + evqi_item_alignment(field) - 1;
}

static const void *grown_items(edit *e, size_t count) {
    const evq_field *field = e->location.field;
    const evq_array old = e->location.items;
    const size_t size = evqi_item_size(field);
    char *items = evqi_align(take_free_bytes(e, room_for(field, count)), evqi_item_alignment(field));
    if (old.count) memcpy(items, old.items, old.count * size);
    for (size_t i = old.count; i < count; i++) evqi_init_item(field, items + i * size);
    return items;
}

evq_status evq_set_arg_count(evq_object *object, const char *path, size_t count, evq_error *error) {
    edit e = {.object = object, .wanted = EVQI_WANT_ARRAY, .error = error};
    evq_status status = begin_edit(&e, path);
    if (status || count == e.location.items.count) return status;
    if (e.location.field->shape == EVQ_SHAPE_FIXED_ARRAY) {
        return evqi_error_at_path(error, EVQ_ERROR_VALUE, &e.location.path, " always has a count of %zu",
                                  e.location.items.count);
    }
    const bool grows = count > e.location.items.count;
    status = make_writable(&e, grows ? room_for(e.location.field, count) : 0);
    if (status) return status;
    evq_array array = {count ? e.location.items.items : NULL, count};
    if (grows) array.items = grown_items(&e, count);
    return finish_edit(&e, &array, sizeof array);
}
