#include "log/tables.h"

#include <string.h>

#include "base/check.h"
#include "base/error.h"

evq_status evqi_tables_make(const evq_schema *schema, evqi_buffer *storage, const char *module,
                            evqi_tables **made, evq_error *error) {
    const size_t name_size = strlen(module) + 1, size = sizeof(evqi_tables) + name_size;
    evqi_tables *tables = evqi_memory_allocate(storage->memory, size);
    if (!tables) return evqi_error_set(error, EVQ_ERROR_MEMORY, "no memory for the log's schema");
    *tables = (evqi_tables){.schema = schema, .storage = *storage, .references = 1, .size = size};
    memcpy(tables->module, module, name_size);
    *storage = (evqi_buffer){.memory = storage->memory};
    *made = tables;
    return EVQ_OK;
}

evqi_tables *evqi_tables_retain(evqi_tables *tables) {
    if (tables) tables->references++;
    return tables;
}

void evqi_tables_release(evqi_tables *tables) {
    if (!tables || --tables->references) return;
    evqi_migration_destroy(&tables->migration);
    evqi_buffer_release(&tables->storage);
    evqi_memory_release(tables->storage.memory, tables, tables->size);
}

evq_status evqi_log_types_set(evqi_log_types *types, evq_type first, uint32_t count, evqi_tables *tables,
                              evq_error *error) {
    EVQI_ASSERT(!tables || count <= tables->schema->type_count);
    const uint64_t end = (uint64_t)first + count, needed = end * sizeof(evqi_log_type);
    if (needed > types->storage.size) {
        const size_t kept = types->count * sizeof(evqi_log_type);
        const evq_status status = evqi_buffer_reserve(&types->storage, needed + kept / 2, kept, error);
        if (status != EVQ_OK) return status;
    }
    evqi_log_type *all = (evqi_log_type *)(void *)types->storage.data;
    while (types->count < end) all[types->count++] = (evqi_log_type){0};
    for (evq_type type = 0; type < count; type++) {
        evqi_tables_release(all[first + type].tables);
        all[first + type] =
            (evqi_log_type){.tables = evqi_tables_retain(tables), .type = type, .number = first + type};
    }
    return EVQ_OK;
}

void evqi_log_types_destroy(evqi_log_types *types) {
    evqi_log_types_set(types, 0, types->count, NULL, NULL);
    evqi_buffer_release(&types->storage);
}
