/* Exports the few internals that a script binding needs, so that it has the same rules as objects and JSON.
 */
#include <evq/binding.h>

#include "base/args.h"
#include "base/names.h"
#include "core/bus.h"
#include "object/assign.h"

uint64_t evq_glue_next_handle(const evq_bus *bus) {
    return evqi_next_serial(bus);
}

uint64_t evq_glue_current_ask(const evq_bus *bus) {
    return evqi_current_ask(bus);
}

evq_glue_attachment **evq_glue_attachment_place(evq_bus *bus, const char *function) {
    return evqi_check_idle(bus, function) == EVQ_OK ? &bus->attachment : NULL;
}

void *evq_glue_allocate_for(evq_bus *bus, size_t size, const char *noun) {
    void *memory = evqi_heap_allocate(&bus->heap, size, EVQI_FOR_BUS);
    if (!memory) evqi_fail_for_memory(bus, "keep", noun);
    return memory;
}

evq_status evq_glue_report(evq_bus *bus, evq_status status, const char *message) {
    return evqi_fail(bus, status, "%s", message);
}

size_t evq_glue_item_size(const evq_field *field) {
    return evqi_item_size(field);
}

size_t evq_glue_field_size(const evq_field *field) {
    return evqi_field_size(field);
}

evq_array evq_glue_field_items(const evq_field *field, const void *parent) {
    return evqi_field_items(field, parent);
}

void evq_glue_init_struct(const evq_struct_info *info, void *place) {
    evqi_init_struct(info, place);
}

void evq_glue_init_item(const evq_field *field, void *place) {
    evqi_init_item(field, place);
}

uint64_t evq_glue_load_integer(evq_kind kind, const void *place) {
    return evqi_load_integer(kind, place);
}

evq_status evq_glue_assign(const evq_field *field, evq_variant value, bool is_huge, void *place,
                           const char *path, evq_error *error) {
    const evqi_path whole = {NULL, path, EVQI_NO_INDEX};
    evqi_scalar item = {0};
    const evq_status status = evqi_assign(field, (evqi_value){value, is_huge}, &item, &whole, error);
    if (!status) memcpy(place, &item, evqi_item_size(field));
    return status;
}

void evq_glue_refuse_value(const evq_field *field, const char *path, evq_error *error) {
    evqi_refuse_value(field, &(evqi_path){NULL, path, EVQI_NO_INDEX}, error);
}

size_t evq_glue_copy_args(const evq_struct_info *info, const void *args, void *place, size_t capacity) {
    size_t size = 0;
    if (!evqi_args_measure(info, args, &size, NULL) && size <= capacity) evqi_args_copy(info, args, place);
    return size;
}

const evq_field *evq_glue_find_field(const evq_struct_info *info, const char *name) {
    return evqi_find_field(info, name);
}

void evq_glue_append_unknown(evq_error *error, const char *name, const void *table, size_t count,
                             size_t entry_size) {
    evqi_error_append_unknown(error, name, table, count, entry_size);
}
