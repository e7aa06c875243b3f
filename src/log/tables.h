/* The schemas that a log carries, and what its records' type numbers stand for. */
#ifndef EVQI_LOG_TABLES_H
#define EVQI_LOG_TABLES_H

#include "save/migration.h"

/* One stored schema: a save's, or a module's. An event can outlast its module, so each event holds a
 * reference to the tables that describe it. Two of them may describe one type, which is then known by its
 * name. */
typedef struct evqi_tables {
    const evq_schema *schema;
    evqi_buffer storage;      /* of `schema` */
    evqi_migration migration; /* for a replay to fill in */
    uint64_t migrated_at;     /* likewise */
    size_t references;
    size_t size;
    char module[]; /* "" for a save's */
} evqi_tables;

/* Takes over `storage`, unless it fails. The caller has the one reference. */
evq_status evqi_tables_make(const evq_schema *schema, evqi_buffer *storage, const char *module,
                            evqi_tables **made, evq_error *error);

/* Both take NULL. */
evqi_tables *evqi_tables_retain(evqi_tables *tables);
void evqi_tables_release(evqi_tables *tables);

typedef struct evqi_log_type {
    evqi_tables *tables; /* NULL if the number is vacant */
    evq_type type;       /* in those */
    evq_type number;
    evq_site site; /* of its posts and sends */
} evqi_log_type;

/* By the numbers that the recorded bus gave them. Set `storage.memory`, and leave the rest zero. */
typedef struct evqi_log_types {
    evqi_buffer storage;
    uint32_t count;
} evqi_log_types;

/* Gives the first `count` types in `tables` the numbers from `first` on, or with NULL vacates those. */
evq_status evqi_log_types_set(evqi_log_types *types, evq_type first, uint32_t count, evqi_tables *tables,
                              evq_error *error);
void evqi_log_types_destroy(evqi_log_types *types);

/* NULL if no type has that number. */
static inline evqi_log_type *evqi_log_type_at(const evqi_log_types *types, evq_type number) {
    evqi_log_type *all = (evqi_log_type *)(void *)types->storage.data;
    return number < types->count && all[number].tables ? &all[number] : NULL;
}

#endif
