/* Adding and removing schemas.
 *
 * A bus with one schema uses that schema's tables as they are. With more, it keeps a view: a schema of its
 * own whose types are a copy of them all, numbered as the slots are. Each module has a range of numbers, and
 * the first schema's begins at 0. */
#include "core/modules.h"

#include <string.h>

#include "base/schema.h"
#include "core/cancel.h"
#include "core/deliver.h"
#include "core/runaway.h"

/* What the bus knows of a module beyond its evq_module. */
typedef struct module_state {
    char *names; /* its types', with the namespace in front; NULL for the first schema */
    uint64_t identity;
    /* NULL if it was added itself. Otherwise the module that brought it, whose library may hold its tables.
     */
    const evq_schema *importer;
    bool is_new, is_leaving; /* in the call under way */
} module_state;

typedef struct evqi_modules {
    evq_schema view;
    evq_type_info *types;
    uint32_t type_capacity, vacant_types;
    evq_module *list; /* the view's */
    module_state *states;
    uint32_t capacity;
} evqi_modules;

static const evq_type_info vacant_type = {
    .name = "", .args = {.name = "", .size = 1, .alignment = 1}, .is_abstract = true, .is_local = true};

static uint64_t identity_of(const evq_schema *schema) {
    uint64_t hash = evqi_scramble(schema->fingerprint + schema->type_count);
    for (const evq_type_info *info = schema->types; info && info < schema->types + schema->type_count; info++)
        hash = evqi_scramble(hash + (info->key ? info->key : (uintptr_t)info + info->args.size));
    return hash;
}

uint32_t evqi_module_count(const evq_bus *bus) {
    return bus->modules ? bus->modules->view.module_count : 1;
}

evq_module evqi_module_at(const evq_bus *bus, uint32_t position) {
    return bus->modules ? bus->modules->list[position] : (evq_module){bus->first_schema, 0};
}

uint64_t evqi_module_identity(const evq_bus *bus, uint32_t position) {
    return bus->modules ? bus->modules->states[position].identity : bus->first_identity;
}

/* The position of the module with a schema's name, or the count if there is none. */
static uint32_t position_of(const evqi_modules *m, const evq_schema *schema) {
    const uint32_t at = evqi_module_position(&m->view, schema->name, strlen(schema->name));
    return at < m->view.module_count && !strcmp(m->list[at].schema->name, schema->name)
               ? at
               : m->view.module_count;
}

static evq_status refuse_for_memory(evq_error *error) {
    return evqi_error_set(error, EVQ_ERROR_MEMORY, "no memory");
}

/* ---- The view ---- */

/* Returns a larger array with a copy of `size` bytes of the old, which it frees, or NULL. */
static void *enlarge(evq_bus *bus, void *old, size_t size, size_t new_size) {
    void *larger = evqi_heap_allocate(&bus->heap, new_size, EVQI_FOR_BUS);
    if (larger && old) memcpy(larger, old, size);
    if (larger) evqi_heap_release(&bus->heap, old);
    return larger;
}

static void point_to_base(const evq_bus *bus, evq_type type) {
    const evq_type base = bus->types.slots[type].base;
    bus->modules->types[type].base = base == EVQ_NO_TYPE ? NULL : &bus->modules->types[base];
}

/* Makes room for one more module, and for `type_count` types in all. */
static bool reserve_module(evq_bus *bus, uint32_t type_count) {
    evqi_modules *m = bus->modules;
    const size_t count = m->view.module_count;
    if (count == m->capacity) {
        const size_t capacity = 2 * count + 2;
        module_state *states = enlarge(bus, m->states, count * sizeof *states, capacity * sizeof *states);
        if (states) m->states = states;
        evq_module *list =
            states ? enlarge(bus, m->list, count * sizeof *list, capacity * sizeof *list) : NULL;
        if (!list) return false;
        m->view.modules = m->list = list;
        m->capacity = (uint32_t)capacity;
    }
    if (type_count > m->type_capacity) {
        const uint32_t capacity = type_count > 2 * m->type_capacity ? type_count : 2 * m->type_capacity;
        evq_type_info *types =
            enlarge(bus, m->types, m->view.type_count * sizeof *types, capacity * sizeof *types);
        if (!types) return false;
        m->view.types = m->types = types;
        m->type_capacity = capacity;
        for (evq_type type = 0; type < m->view.type_count; type++) point_to_base(bus, type);
    }
    return evqi_types_reserve(&bus->types, &bus->heap, type_count);
}

/* Brings up to date what depends on the whole set of modules, and not on their order. */
static void review_view(evq_bus *bus) {
    evqi_modules *m = bus->modules;
    m->view.type_count = bus->types.count;
    m->view.fingerprint = 0;
    for (uint32_t at = 0; at < m->view.module_count; at++)
        m->view.fingerprint += evqi_scramble(m->list[at].schema->fingerprint);
    bus->schema = m->view.module_count > 1 ? &m->view : bus->first_schema;
    bus->census.serial = 0;
}

static void list_module(evqi_modules *m, evq_module module, module_state state) {
    const uint32_t at = evqi_module_position(&m->view, module.schema->name, strlen(module.schema->name));
    const size_t later = m->view.module_count++ - at;
    memmove(&m->list[at + 1], &m->list[at], later * sizeof *m->list);
    memmove(&m->states[at + 1], &m->states[at], later * sizeof *m->states);
    m->list[at] = module;
    m->states[at] = state;
}

/* Copies a module's types to the view. */
static void show_types(const evq_bus *bus, evq_module module, char *names) {
    for (evq_type own = 0; own < module.schema->type_count; own++) {
        const evq_type type = module.first_type + own;
        evq_type_info *info = &bus->modules->types[type];
        *info = module.schema->types[own];
        info->phase = bus->types.slots[type].phase;
        point_to_base(bus, type);
        if (!names) continue;
        const size_t prefix = strlen(module.schema->name), size = strlen(info->name) + 1;
        memcpy(names, module.schema->name, prefix);
        names[prefix] = '.';
        memcpy(names + prefix + 1, info->name, size);
        info->name = names;
        names += prefix + 1 + size;
    }
}

static bool make_view(evq_bus *bus) {
    const evq_schema *first = bus->first_schema;
    evqi_modules *m = evqi_heap_allocate(&bus->heap, sizeof *m, EVQI_FOR_BUS);
    if (!m) return false;
    *m = (evqi_modules){.view = {.abi_version = EVQ_ABI_VERSION,
                                 .name = first->name,
                                 .phases = first->phases,
                                 .phase_count = first->phase_count}};
    bus->modules = m;
    if (!reserve_module(bus, first->type_count)) {
        evqi_heap_release(&bus->heap, m->states);
        evqi_heap_release(&bus->heap, m->list);
        evqi_heap_release(&bus->heap, m);
        bus->modules = NULL;
        return false;
    }
    list_module(m, (evq_module){first, 0}, (module_state){.identity = bus->first_identity});
    show_types(bus, (evq_module){first, 0}, NULL);
    review_view(bus);
    return true;
}

/* Takes out a module that has no events and no listeners, and that nothing derives from. */
static void unlist_module(evq_bus *bus, uint32_t at) {
    evqi_modules *m = bus->modules;
    const evq_module module = m->list[at];
    const uint32_t count_before = bus->types.count;
    evqi_types_vacate(&bus->types, module.first_type, module.schema->type_count);
    for (evq_type own = 0; own < module.schema->type_count; own++)
        m->types[module.first_type + own] = vacant_type;
    m->vacant_types += module.schema->type_count - (count_before - bus->types.count);
    evqi_heap_release(&bus->heap, m->states[at].names);
    const size_t later = --m->view.module_count - at;
    memmove(&m->list[at], &m->list[at + 1], later * sizeof *m->list);
    memmove(&m->states[at], &m->states[at + 1], later * sizeof *m->states);
    review_view(bus);
}

/* ---- Adding ---- */

/* Where `count` types can go: the first vacant slots that will do, or the end. */
static evq_type find_numbers(const evq_bus *bus, uint32_t count) {
    uint32_t vacant = 0;
    for (evq_type type = 0; count && count <= bus->modules->vacant_types && type < bus->types.count; type++) {
        vacant = bus->types.slots[type].schema ? 0 : vacant + 1;
        if (vacant == count) return type + 1 - count;
    }
    return bus->types.count;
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
    evqi_modules *m = bus->modules;
    const evq_module module = {schema, find_numbers(bus, schema->type_count)};
    size_t names_size = 1;
    for (evq_type own = 0; own < schema->type_count; own++)
        names_size += strlen(schema->name) + strlen(schema->types[own].name) + 2;
    char *names = reserve_module(bus, module.first_type + schema->type_count)
                      ? evqi_heap_allocate(&bus->heap, names_size, EVQI_FOR_BUS)
                      : NULL;
    if (!names) return refuse_for_memory(error);
    if (module.first_type < bus->types.count) m->vacant_types -= schema->type_count;
    for (evq_type own = 0; own < schema->type_count; own++) {
        const evq_type_info *info = &schema->types[own];
        evqi_types_fill(&bus->types, module.first_type + own, info,
                        evqi_matching_phase(bus->first_schema, schema, info->phase), &m->view);
    }
    list_module(m, module, (module_state){names, identity_of(schema), importer, true, false});
    show_types(bus, module, names);
    review_view(bus);
    return EVQ_OK;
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
        slots[base].is_base = true;
        if (bus->modules) point_to_base(bus, type);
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
        if (status == EVQ_OK && position_of(bus->modules, import) == bus->modules->view.module_count) {
            status = enter_module(bus, import, module.schema, error);
            if (status == EVQ_OK)
                status = complete_module(bus, bus->modules->list[position_of(bus->modules, import)], error);
        }
        if (status != EVQ_OK) return status;
    }
    return link_bases(bus, module, error);
}

/* Keeps or drops the modules that are new. */
static void conclude_addition(evq_bus *bus, bool is_kept) {
    for (uint32_t at = bus->modules ? bus->modules->view.module_count : 0; at-- > 0;) {
        module_state *state = &bus->modules->states[at];
        if (!state->is_new) continue;
        state->is_new = false;
        if (!is_kept) {
            unlist_module(bus, at);
        } else if (bus->observers) {
            evqi_observe_call(bus,
                              &(evqi_call){.kind = EVQI_CALL_ADD_MODULE, .module = bus->modules->list[at]});
        }
    }
}

evq_status evqi_modules_init(evq_bus *bus, evq_error *error) {
    const evq_schema *schema = bus->first_schema;
    evq_status status = check_addition(bus, schema, error);
    if (status != EVQ_OK) return status;
    if (!evqi_types_reserve(&bus->types, &bus->heap, schema->type_count)) return refuse_for_memory(error);
    bus->first_identity = identity_of(schema);
    for (evq_type type = 0; type < schema->type_count; type++)
        evqi_types_fill(&bus->types, type, &schema->types[type], schema->types[type].phase, schema);
    if (schema->import_count) {
        if (!make_view(bus)) return refuse_for_memory(error);
        /* Their ancestors may have numbers that only the view knows. */
        for (evq_type type = 0; type < schema->type_count; type++)
            bus->types.slots[type].schema = &bus->modules->view;
    }
    status = complete_module(bus, (evq_module){schema, 0}, error);
    if (status == EVQ_OK) conclude_addition(bus, true);
    return status;
}

/* Lets a module use another copy of its tables, which has the same identity. */
static void rebind_module(evq_bus *bus, uint32_t at, const evq_schema *copy, const evq_schema *importer) {
    evqi_modules *m = bus->modules;
    const evq_schema *old = m->list[at].schema;
    m->list[at].schema = copy;
    m->states[at].importer = importer;
    show_types(bus, m->list[at], m->states[at].names);
    for (uint32_t other = 0; other < m->view.module_count; other++) {
        if (m->states[other].importer == old) m->states[other].importer = copy;
    }
}

/* Adding a schema whose name is on the bus already. */
static evq_status add_again(evq_bus *bus, uint32_t at, const evq_schema *schema, evq_error *error) {
    for (evq_type type = 0; type < schema->type_count; type++) {
        if (evq_bus_type(bus, schema, type) != EVQ_NO_TYPE) continue;
        return evqi_error_set(error, EVQ_ERROR_SCHEMA,
                              "the bus has another schema of that name, without this one's %s",
                              schema->types[type].name);
    }
    module_state *state = &bus->modules->states[at];
    if (state->importer && state->identity == identity_of(schema)) rebind_module(bus, at, schema, NULL);
    return EVQ_OK;
}

static evq_status add_module(evq_bus *bus, const evq_schema *schema, evq_error *error) {
    if (!bus->modules && !make_view(bus)) return refuse_for_memory(error);
    const uint32_t at = position_of(bus->modules, schema);
    if (at < bus->modules->view.module_count) return add_again(bus, at, schema, error);
    const evq_status status = enter_module(bus, schema, NULL, error);
    return status == EVQ_OK
               ? complete_module(bus, bus->modules->list[position_of(bus->modules, schema)], error)
               : status;
}

static void hold_workers(evq_bus *bus, bool is_held) {
    if (bus->workers) (is_held ? bus->port.worker_calls->hold : bus->port.worker_calls->let_go)(bus);
}

evq_status evq_add_schema(evq_bus *bus, const evq_schema *schema) {
    evq_status status = evqi_check_idle(bus, __func__);
    if (status != EVQ_OK) return status;
    evq_error error;
    if (evqi_schema_check(schema, &error) != EVQ_OK)
        return evqi_fail(bus, error.status, "cannot add a schema: %s", error.message);
    hold_workers(bus, true);
    status = add_module(bus, schema, &error);
    conclude_addition(bus, status == EVQ_OK);
    hold_workers(bus, false);
    if (status == EVQ_ERROR_MEMORY) return evqi_fail_for_memory(bus, "add schema", schema->name);
    return status == EVQ_OK
               ? EVQ_OK
               : evqi_fail(bus, status, "cannot add schema `%s`: %s", schema->name, error.message);
}

/* ---- Removing ---- */

/* The copy of a module's tables that `user` imports, or NULL. */
static const evq_schema *import_named(const evq_schema *user, const char *name) {
    for (uint32_t i = 0; i < user->import_count; i++) {
        if (!strcmp(user->imports[i]->name, name)) return user->imports[i];
    }
    return NULL;
}

static bool derives_from_module(const evq_bus *bus, evq_module user, evq_module module) {
    for (evq_type own = 0; own < user.schema->type_count; own++) {
        if (bus->types.slots[user.first_type + own].base - module.first_type < module.schema->type_count)
            return true;
    }
    return false;
}

/* The position of a module that stays and needs the one at `at`, or the count. With `must_have_copy`, it must
 * also import a copy that could take that one's place. */
static uint32_t find_user(const evq_bus *bus, uint32_t at, bool must_have_copy) {
    const evqi_modules *m = bus->modules;
    uint32_t user = 0;
    for (; user < m->view.module_count; user++) {
        if (user == at || m->states[user].is_leaving) continue;
        const evq_schema *copy = import_named(m->list[user].schema, m->list[at].schema->name);
        if (must_have_copy ? copy && identity_of(copy) == m->states[at].identity
                           : copy || derives_from_module(bus, m->list[user], m->list[at]))
            break;
    }
    return user;
}

static bool has_leaving_importer(const evqi_modules *m, uint32_t at) {
    return m->states[at].importer && m->states[position_of(m, m->states[at].importer)].is_leaving;
}

/* Marks what leaves with the module at `at`: whatever it brought that nothing else needs. */
static evq_status plan_removal(evq_bus *bus, uint32_t at, evq_error *error) {
    evqi_modules *m = bus->modules;
    const uint32_t count = m->view.module_count;
    m->states[at].is_leaving = true;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t other = 0; other < count; other++) {
            if (m->states[other].is_leaving || !m->states[other].importer ||
                find_user(bus, other, false) < count)
                continue;
            has_grown = m->states[other].is_leaving = true;
        }
    }
    for (uint32_t other = 0; other < count; other++) {
        if (other != at && (m->states[other].is_leaving || !has_leaving_importer(m, other))) continue;
        const uint32_t user = find_user(bus, other, false);
        if (user == count || (other != at && find_user(bus, other, true) < count)) continue;
        if (other == at)
            return evqi_error_set(error, EVQ_ERROR_SCHEMA, "`%s` needs it", m->list[user].schema->name);
        return evqi_error_set(error, EVQ_ERROR_SCHEMA, "it brought `%s`, which `%s` needs",
                              m->list[other].schema->name, m->list[user].schema->name);
    }
    return EVQ_OK;
}

/* Moves a module that stays to tables that will too, and then whatever it brought. */
static void hand_over(evq_bus *bus, uint32_t at, const evq_schema *importer) {
    evqi_modules *m = bus->modules;
    const evq_schema *copy = import_named(importer, m->list[at].schema->name);
    if (!copy || copy == m->list[at].schema || identity_of(copy) != m->states[at].identity) {
        m->states[at].importer = importer;
        return;
    }
    rebind_module(bus, at, copy, importer);
    for (uint32_t other = 0; other < m->view.module_count; other++) {
        if (m->states[other].importer == copy) hand_over(bus, other, copy);
    }
}

static void empty_module(evq_bus *bus, evq_module module) {
    const uint32_t count = module.schema->type_count;
    if (bus->observers)
        evqi_observe_call(bus, &(evqi_call){.kind = EVQI_CALL_REMOVE_MODULE, .module = module});
    const evqi_record *polled = bus->queue.current;
    if (polled && polled->type - module.first_type < count) evqi_queue_finish_current(&bus->queue);
    evqi_cancel_types(bus, module.first_type, count);
    if (bus->workers) bus->port.worker_calls->drop_types(bus, module.first_type, count);
    for (evq_type own = 0; own < count; own++)
        evqi_listeners_remove_type(&bus->listeners, module.first_type + own);
}

static void remove_leaving(evq_bus *bus) {
    evqi_modules *m = bus->modules;
    evqi_runaway_watch(bus, false);
    hold_workers(bus, true);
    for (uint32_t at = 0; at < m->view.module_count; at++) {
        if (m->states[at].is_leaving) {
            empty_module(bus, m->list[at]);
        } else if (has_leaving_importer(m, at)) {
            hand_over(bus, at, m->list[find_user(bus, at, true)].schema);
        }
    }
    for (uint32_t at = m->view.module_count; at-- > 0;) {
        if (m->states[at].is_leaving) unlist_module(bus, at);
    }
    hold_workers(bus, false);
    evqi_settle(bus);
}

evq_status evq_remove_schema(evq_bus *bus, const evq_schema *schema) {
    const evq_status status = evqi_check_idle(bus, __func__);
    if (status != EVQ_OK) return status;
    if (!schema || !schema->name)
        return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_remove_schema: the schema is NULL");
    const evq_module module = evqi_find_module(bus->schema, schema->name, strlen(schema->name));
    evq_error error;
    if (module.schema == bus->first_schema) {
        evqi_error_set(&error, EVQ_ERROR_SCHEMA, "it is the bus's first");
    } else if (module.schema != schema) {
        evqi_error_set(&error, EVQ_ERROR_SCHEMA,
                       module.schema ? "the bus has another copy of it" : "it is not on the bus");
    } else if (plan_removal(bus, position_of(bus->modules, schema), &error) == EVQ_OK) {
        remove_leaving(bus);
        return EVQ_OK;
    } else {
        for (uint32_t at = 0; at < bus->modules->view.module_count; at++)
            bus->modules->states[at].is_leaving = false;
    }
    return evqi_fail(bus, error.status, "cannot remove schema `%s`: %s", schema->name, error.message);
}
