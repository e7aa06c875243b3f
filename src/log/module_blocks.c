#include "log/module_blocks.h"

#include "base/schema.h"
#include "base/source.h"
#include "save/save_format.h"
#include "save/stored_schema.h"

enum { NUMBERS_SIZE = 8 };

/* ---- Writing ---- */

/* A module's types as the bus has them, and after those their ancestors in other modules, by name alone. */
typedef struct excerpt {
    const evq_schema *whole;
    evq_module module;
    evq_type_info *types;
    uint32_t count;
} excerpt;

static bool is_in_module(const excerpt *e, const evq_type_info *info) {
    return (evq_type)(info - e->whole->types) - e->module.first_type < e->module.schema->type_count;
}

/* The entry that stands for one of the bus's types, made now if it has none yet. NULL for NULL. */
static const evq_type_info *entry_for(excerpt *e, const evq_type_info *info) {
    if (!info) return NULL;
    if (is_in_module(e, info)) return &e->types[(evq_type)(info - e->whole->types) - e->module.first_type];
    evq_type_info *entry = e->types + e->module.schema->type_count;
    while (entry < e->types + e->count && entry->name != info->name) entry++;
    if (entry < e->types + e->count) return entry;
    e->count++;
    *entry = (evq_type_info){.name = info->name, .args = {.size = 1, .alignment = 1}, .is_abstract = true};
    entry->base = entry_for(e, info->base);
    return entry;
}

static size_t most_entries(const excerpt *e) {
    size_t count = e->module.schema->type_count;
    for (evq_type own = 0; own < e->module.schema->type_count; own++) {
        for (const evq_type_info *info = &e->whole->types[e->module.first_type + own]; info;
             info = info->base)
            count += !is_in_module(e, info);
    }
    return count;
}

static evq_status write_module_types(evq_bus *bus, evq_module module, evqi_sink *sink, evq_error *error) {
    excerpt e = {evq_get_schema(bus), module, NULL, module.schema->type_count};
    evqi_buffer storage = {.memory = &bus->memory};
    evq_status status = evqi_buffer_reserve(&storage, (uint64_t)most_entries(&e) * sizeof *e.types, 0, error);
    if (status != EVQ_OK) return status;
    e.types = (evq_type_info *)(void *)storage.data;
    for (evq_type own = 0; own < module.schema->type_count; own++) {
        e.types[own] = e.whole->types[module.first_type + own];
        e.types[own].base = entry_for(&e, e.types[own].base);
    }
    const evq_schema schema = {.name = e.whole->name,
                               .types = e.types,
                               .type_count = e.count,
                               .phases = e.whole->phases,
                               .phase_count = e.whole->phase_count,
                               .fingerprint = module.schema->fingerprint};
    status = evqi_schema_write(&(evqi_numbering){.schema = &schema}, sink, &bus->memory,
                               &(evqi_schema_summary){0}, error);
    evqi_buffer_release(&storage);
    return status;
}

evq_status evqi_module_block_write(evq_bus *bus, evq_module module, bool is_added, evqi_sink *sink,
                                   evq_error *error) {
    const char *name = module.schema->name;
    if (!evqi_name_is_storable(name))
        return evqi_error_set(error, EVQ_ERROR_SCHEMA, "its name is too long, or has a control character");
    evqi_sink_number(sink, module.first_type, 4);
    evqi_sink_number(sink, module.schema->type_count, 4);
    evqi_sink_bytes(sink, name, strlen(name) + 1);
    return is_added ? write_module_types(bus, module, sink, error) : EVQ_OK;
}

/* ---- Reading ---- */

static evq_status refuse_module(evq_error *error) {
    return evqi_error_set(error, EVQ_ERROR_MALFORMED, "the log has an impossible module");
}

evq_status evqi_module_block_read(evq_reader payload, evqi_log_types *types, evqi_item *item,
                                  evq_error *error) {
    const bool is_added = item->kind == EVQI_ITEM_ADD_MODULE;
    const uint8_t *at = payload.data, *end = at + payload.size;
    if (payload.size <= NUMBERS_SIZE || !memchr(at + NUMBERS_SIZE, 0, payload.size - NUMBERS_SIZE))
        return refuse_module(error);
    const evq_type first_type = (evq_type)evqi_get_number(&at, 4);
    const uint32_t count = (uint32_t)evqi_get_number(&at, 4);
    const char *name = item->module = (const char *)at;
    at += strlen(name) + 1;
    if (!evqi_name_is_storable(name) || (uint64_t)first_type + count > EVQI_MOST_TYPES ||
        (!is_added && at != end))
        return refuse_module(error);
    if (!is_added) return evqi_log_types_set(types, first_type, count, NULL, error);

    evqi_buffer storage = {.memory = types->storage.memory};
    const evq_schema *schema;
    evqi_tables *tables = NULL;
    evq_status status = evqi_schema_read(at, (size_t)(end - at), &storage, &schema, error);
    if (status == EVQ_OK && (count > schema->type_count || schema->phase_count != item->schema->phase_count))
        status = refuse_module(error);
    if (status == EVQ_OK) status = evqi_tables_make(schema, &storage, name, &tables, error);
    if (status == EVQ_OK) status = evqi_log_types_set(types, first_type, count, tables, error);
    if (status == EVQ_OK && count) item->schema = schema; /* which only `types` keeps alive */
    evqi_tables_release(tables);
    evqi_buffer_release(&storage);
    return status;
}
