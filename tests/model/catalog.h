/* The modules and event types that games use. A type's number on a bus depends on the order of adding, so
 * scripts and the model use these numbers instead. */
#ifndef MODEL_CATALOG_H
#define MODEL_CATALOG_H

#include "sim_dlc_events.h"

/* A module imports only earlier ones. MOD's tables are filled in by hand, and have no keys. */
enum { SIM, GEAR, DLC, MOD, MODULES };

enum { PLAIN, TEXT, WIDE, PARENT, CHILD, GRANDCHILD, CLICK, PRICE, SPARK, BOLT, BLAZE, TOLL, ALIGNED, KINDS };

enum { PHASES = 3, MOD_TYPES = 70 };

typedef struct kind_info {
    uint32_t module;
    evq_type own; /* its number in that module's schema */
    evq_type base;
    evq_phase phase;
    int32_t priority;
} kind_info;

extern const kind_info kinds[KINDS];

const evq_schema *schema_of(uint32_t module);
bool module_imports(uint32_t module, uint32_t other);

static inline bool is_query(evq_type kind) {
    return kind == PRICE || kind == TOLL;
}

#endif
