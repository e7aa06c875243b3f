/* Matching a stored schema to today's by name, by the rules that `evqc check --against` predicts.
 * Whatever no longer fits is EVQ_ERROR_INCOMPATIBLE, and is named. */
#ifndef EVQI_MIGRATION_H
#define EVQI_MIGRATION_H

#include "save/convert.h"

typedef struct evqi_migration {
    const evq_schema *stored, *today;
    evq_phase phases[EVQ_MAX_PHASES]; /* today's for each stored one, or EVQ_NO_PHASE */
    evqi_buffer types;                /* likewise, each found at its first use */
    evqi_buffer args;
} evqi_migration;

/* The two may be the same schema, which costs nothing. Destroy it even if this fails for memory. */
evq_status evqi_migration_init(evqi_migration *migration, const evq_schema *stored, const evq_schema *today,
                               evqi_memory *memory, evq_error *error);
void evqi_migration_destroy(evqi_migration *migration);

/* These change a valid index in the stored schema to today's. The type may be abstract. */
evq_status evqi_migrate_type(const evqi_migration *migration, evq_type *type, evq_error *error);
evq_status evqi_migrate_phase(const evqi_migration *migration, evq_phase *phase, evq_error *error);

/* Changes a stored type and its decoded arguments to a type that can be posted today and its arguments. Those
 * borrow from the stored ones, and are valid until the next call. It can also fail for memory. */
evq_status evqi_migrate_event(evqi_migration *migration, evq_type *type, const void **args, evq_error *error);

/* The same, with every stored argument that is a target today put through `map`. */
evq_status evqi_migrate_mapping(evqi_migration *migration, evq_type *type, const void **args,
                                const evqi_target_map *map, evq_error *error);

#endif
