/* Giving a bus its schemas: the first, those that are added, and what they import. */
#include "core/modules.h"

#include "base/schema.h"
#include "core/deliver.h"
#include "core/view.h"

uint32_t evqi_module_count(const evq_bus *bus) {
    return bus->modules ? bus->modules->view.module_count : 1;
}

evq_module evqi_module_at(const evq_bus *bus, uint32_t position) {
    return bus->modules ? bus->modules->list[position] : (evq_module){bus->first_schema, 0};
}

uint64_t evqi_module_identity(const evq_bus *bus, uint32_t position) {
    return bus->modules ? bus->modules->states[position].identity : bus->first_identity;
}

static evq_status refuse_for_memory(evq_error *error) {
    return evqi_error_set(error, EVQ_ERROR_MEMORY, "no memory");
}

static evq_status check_addition(const evq_bus *bus, const evq_schema *schema, evq_error *error) {
    for (evq_phase phase = 0; phase < schema->phase_count; phase++) {
        if (evqi_matching_phase(bus->first_schema, schema, phase) != EVQ_NO_PHASE) continue;
        return evqi_error_set(error, EVQ_ERROR_SCHEMA,
                              "`%s` has a phase `%s`, and the bus's first schema, `%s`, does not",
                              schema->name, schema->phases[phase].name, bus->first_schema->name);
    }
    if (schema->type_count <= EVQI_MOST_TYPES - bus->types.count) return EVQ_OK;
    return evqi_error_set(error, EVQ_ERROR_SCHEMA, "a bus can have %lu types at most",
                          (unsigned long)EVQI_MOST_TYPES);
}

static evq_status enter_module(evq_bus *bus, const evq_schema *schema, const evq_schema *importer,
                               evq_error *error) {
    const evq_status status = check_addition(bus, schema, error);
    if (status != EVQ_OK) return status;
    return evqi_view_add(bus, schema, importer) ? EVQ_OK : refuse_for_memory(error);
}

/* The number on the bus of the type that a module's `info` derives from. */
static evq_status find_base(const evq_bus *bus, evq_module module, const evq_type_info *info, evq_type *base,
                            evq_error *error) {
    const evq_type own = evqi_type_position(module.schema, info->base);
    *base = own != EVQ_NO_TYPE ? module.first_type + own : evq_find_type(bus->schema, info->base->name);
    if (own != EVQ_NO_TYPE) return EVQ_OK;
    const evq_type_info *found = *base == EVQ_NO_TYPE ? NULL : evqi_info_of(bus, *base);
    if (found && found->key == info->base->key && found->args.size <= info->args.size) return EVQ_OK;
    return evqi_error_set(error, EVQ_ERROR_SCHEMA, "%s.%s derives from %s, and on this bus %s",
                          module.schema->name, info->name, info->base->name,
                          found ? "that has another layout" : "there is no such event");
}

static evq_status link_bases(evq_bus *bus, evq_module module, evq_error *error) {
    evqi_type *slots = bus->types.slots;
    const evq_type end = module.first_type + module.schema->type_count;
    for (evq_type type = module.first_type; type < end; type++) {
        const evq_type_info *info = &module.schema->types[type - module.first_type];
        evq_type base;
        if (!info->base) continue;
        if (find_base(bus, module, info, &base, error) != EVQ_OK) return EVQ_ERROR_SCHEMA;
        slots[type].base = base;
        slots[type].audience.lists |= EVQI_HAS_OTHERS;
        slots[base].is_base = true;
        if (bus->modules) evqi_view_link_base(bus, type);
    }
    uint32_t most_ancestors = 0;
    for (evq_type type = module.first_type; type < end; type++) {
        uint32_t ancestors = 0;
        for (evq_type at = slots[type].base; at != EVQ_NO_TYPE && ancestors < EVQI_MAX_LINEAGE;
             at = slots[at].base)
            ancestors++;
        if (ancestors == EVQI_MAX_LINEAGE)
            return evqi_error_set(error, EVQ_ERROR_SCHEMA, "%s has too many ancestors",
                                  evqi_info_of(bus, type)->name);
        if (ancestors > most_ancestors) most_ancestors = ancestors;
    }
    return evqi_reserve_cursors(bus, most_ancestors) ? EVQ_OK : refuse_for_memory(error);
}

/* Enters what a module imports, unless a schema of that name is there, and then links its bases. A module is
 * entered before its imports, so a cycle of them ends. */
static evq_status complete_module(evq_bus *bus, evq_module module, evq_error *error) {
    for (uint32_t i = 0; i < module.schema->import_count; i++) {
        const evq_schema *import = module.schema->imports[i];
        evq_status status = evqi_schema_check(import, error);
        if (status == EVQ_OK && evqi_view_position(bus->modules, import) == bus->modules->view.module_count) {
            status = enter_module(bus, import, module.schema, error);
            if (status == EVQ_OK)
                status =
                    complete_module(bus, bus->modules->list[evqi_view_position(bus->modules, import)], error);
        }
        if (status != EVQ_OK) return status;
    }
    return link_bases(bus, module, error);
}

/* Keeps or drops the modules that are new. */
static void conclude_addition(evq_bus *bus, bool is_kept) {
    evqi_modules *m = bus->modules;
    while (m && m->last_added) {
        const uint32_t at = evqi_view_position(m, m->last_added);
        m->last_added = m->states[at].added_before;
        if (!is_kept) {
            evqi_view_remove(bus, at);
        } else if (bus->observers) {
            evqi_observe_call(bus, &(evqi_call){.kind = EVQI_CALL_ADD_MODULE, .module = m->list[at]});
        }
    }
}

evq_status evqi_modules_init(evq_bus *bus, evq_error *error) {
    const evq_schema *schema = bus->first_schema;
    evq_status status = check_addition(bus, schema, error);
    if (status != EVQ_OK) return status;
    if (!evqi_types_reserve(&bus->types, &bus->heap, schema->type_count)) return refuse_for_memory(error);
    bus->first_identity = evqi_schema_identity(schema);
    for (evq_type type = 0; type < schema->type_count; type++)
        evqi_types_fill(&bus->types, type, &schema->types[type], schema->types[type].phase, schema);
    if (schema->import_count) {
        if (!evqi_view_create(bus)) return refuse_for_memory(error);
        /* Their ancestors may have numbers that only the view knows. */
        for (evq_type type = 0; type < schema->type_count; type++)
            bus->types.slots[type].schema = &bus->modules->view;
    }
    status = complete_module(bus, (evq_module){schema, 0}, error);
    if (status == EVQ_OK) conclude_addition(bus, true);
    return status;
}

/* Whether the first schema brought it. Then it can never be removed, so it must keep those tables. */
static bool is_permanent(const evq_bus *bus, uint32_t at) {
    const evqi_modules *m = bus->modules;
    for (uint32_t steps = 0; m->states[at].importer && steps < m->view.module_count; steps++)
        at = evqi_view_position(m, m->states[at].importer);
    return m->list[at].schema == bus->first_schema;
}

/* Adding a schema whose name is on the bus already. */
static evq_status add_again(evq_bus *bus, uint32_t at, const evq_schema *schema, evq_error *error) {
    for (evq_type type = 0; type < schema->type_count; type++) {
        if (evq_bus_type(bus, schema, type) != EVQ_NO_TYPE) continue;
        return evqi_error_set(error, EVQ_ERROR_SCHEMA,
                              "the bus has another schema of that name, without this one's %s",
                              schema->types[type].name);
    }
    evqi_module_state *state = &bus->modules->states[at];
    if (state->importer && state->identity == evqi_schema_identity(schema) && !is_permanent(bus, at))
        evqi_view_rebind(bus, at, schema, NULL);
    return EVQ_OK;
}

static evq_status add_module(evq_bus *bus, const evq_schema *schema, evq_error *error) {
    if (!bus->modules && !evqi_view_create(bus)) return refuse_for_memory(error);
    const uint32_t at = evqi_view_position(bus->modules, schema);
    if (at < bus->modules->view.module_count) return add_again(bus, at, schema, error);
    const evq_status status = enter_module(bus, schema, NULL, error);
    return status == EVQ_OK
               ? complete_module(bus, bus->modules->list[evqi_view_position(bus->modules, schema)], error)
               : status;
}

evq_status evq_add_schema(evq_bus *bus, const evq_schema *schema) {
    evq_status status = evqi_check_idle(bus, __func__);
    if (status != EVQ_OK) return status;
    evq_error error;
    if (evqi_schema_check(schema, &error) != EVQ_OK)
        return evqi_fail(bus, error.status, "cannot add a schema: %s", error.message);
    evqi_hold_workers(bus, true);
    status = add_module(bus, schema, &error);
    conclude_addition(bus, status == EVQ_OK);
    evqi_hold_workers(bus, false);
    if (status == EVQ_ERROR_MEMORY) return evqi_fail_for_memory(bus, "add schema", schema->name);
    return status == EVQ_OK
               ? EVQ_OK
               : evqi_fail(bus, status, "cannot add schema `%s`: %s", schema->name, error.message);
}
