/* The list of a bus's modules, and its view of them as one schema. It stores; it reports no error.
 *
 * A bus with one schema uses that schema's tables as they are. With more, it keeps a view: a schema of its
 * own whose types are a copy of them all, numbered as the slots are. Each module has a range of numbers, and
 * the first schema's begins at 0. The list is in order of name. The view's index of names holds only those
 * that a module's own tables give with a dot, as they do for a type that has moved from another module. */
#ifndef EVQI_VIEW_H
#define EVQI_VIEW_H

#include "core/bus.h"

/* What the bus knows of a module beyond its evq_module. */
typedef struct evqi_module_state {
    char *names; /* its types', with the namespace in front, and then those in the index */
    uint64_t identity;
    /* NULL if it was added itself. Otherwise the module that brought it, whose library may hold its tables.
     */
    const evq_schema *importer;
    const evq_schema *added_before; /* in the call that added it, or NULL */
    bool is_leaving;                /* in the call under way */
} evqi_module_state;

typedef struct evqi_modules {
    evq_schema view;
    evq_type_info *types; /* these three are the view's */
    evq_module *list;
    evq_type_name_entry *names;
    evqi_module_state *states;
    uint32_t type_capacity, capacity, name_capacity;
    uint32_t vacant_types;
    const evq_schema *last_added; /* in the call under way, or NULL */
    /* A literal "" would be in the code that removes a module, which may be a plug-in's own copy of evq. */
    char no_name[1];
} evqi_modules;

/* Equal for two schemas only if one's events are the other's, byte for byte and number for number. */
uint64_t evqi_schema_identity(const evq_schema *schema);

/* Gives a bus a view with its first schema alone. */
bool evqi_view_create(evq_bus *bus);

/* The position of the module with a schema's name, or the count if there is none. */
uint32_t evqi_view_position(const evqi_modules *m, const evq_schema *schema);

/* Lists a module and fills slots for its types, which have no bases yet. False if there is no memory. */
bool evqi_view_add(evq_bus *bus, const evq_schema *schema, const evq_schema *importer);

/* Takes out a module that has no events and no listeners, and that nothing derives from. */
void evqi_view_remove(evq_bus *bus, uint32_t at);

/* Lets a module use another copy of its tables, which has the same identity. */
void evqi_view_rebind(evq_bus *bus, uint32_t at, const evq_schema *copy, const evq_schema *importer);

/* Gives a type in the view the base that its slot has. */
void evqi_view_link_base(const evq_bus *bus, evq_type type);

/* Workers read the view and the slots, so they are held while those change. */
static inline void evqi_hold_workers(evq_bus *bus, bool is_held) {
    if (bus->workers) (is_held ? bus->port.worker_calls->hold : bus->port.worker_calls->let_go)(bus);
}

#endif
