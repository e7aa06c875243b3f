#include "core/view.h"

#include <string.h>

#include "base/schema.h"

static evq_type_info vacant_type(const evqi_modules *m) {
    return (evq_type_info){.name = m->no_name,
                           .args = {.name = m->no_name, .size = 1, .alignment = 1},
                           .is_abstract = true,
                           .is_local = true};
}

uint64_t evqi_schema_identity(const evq_schema *schema) {
    uint64_t hash = evqi_scramble(schema->fingerprint + schema->type_count);
    for (const evq_type_info *info = schema->types; info && info < schema->types + schema->type_count; info++)
        hash = evqi_scramble(hash + (info->key ? info->key : (uintptr_t)info + info->args.size));
    return hash;
}

uint32_t evqi_view_position(const evqi_modules *m, const evq_schema *schema) {
    const uint32_t at = evqi_module_position(&m->view, schema->name, strlen(schema->name));
    return at < m->view.module_count && !strcmp(m->list[at].schema->name, schema->name)
               ? at
               : m->view.module_count;
}

/* Returns a larger array with a copy of `size` bytes of the old, which it frees, or NULL. */
static void *enlarge(evq_bus *bus, void *old, size_t size, size_t new_size) {
    void *larger = evqi_heap_allocate(&bus->heap, new_size, EVQI_FOR_BUS);
    if (larger && old) memcpy(larger, old, size);
    if (larger) evqi_heap_release(&bus->heap, old);
    return larger;
}

void evqi_view_link_base(const evq_bus *bus, evq_type type) {
    const evq_type base = bus->types.slots[type].base;
    bus->modules->types[type].base = base == EVQ_NO_TYPE ? NULL : &bus->modules->types[base];
}

/* ---- The index of names ---- */

/* A type's name, and then its former ones, up to NULL. */
static const char *nth_name(const evq_type_info *info, size_t n) {
    return n == 0 ? info->name : info->former_names ? info->former_names[n - 1] : NULL;
}

/* Returns how many of a schema's names belong in the index, and adds their bytes to `*size`. */
static uint32_t count_dotted_names(const evq_schema *schema, size_t *size) {
    uint32_t count = 0;
    for (evq_type own = 0; own < schema->type_count; own++) {
        const char *name;
        for (size_t n = 0; (name = nth_name(&schema->types[own], n)) != NULL; n++) {
            if (!strchr(name, '.')) continue;
            count++;
            *size += strlen(name) + 1;
        }
    }
    return count;
}

/* Types that claim one name go by their own names, so that the order of adding does not matter. */
static void index_name(evqi_modules *m, evq_type_name_entry entry) {
    uint32_t at = evqi_name_position(&m->view, entry.name);
    while (at < m->view.name_count && !strcmp(m->names[at].name, entry.name) &&
           strcmp(m->types[m->names[at].type].name, m->types[entry.type].name) < 0)
        at++;
    memmove(&m->names[at + 1], &m->names[at], (m->view.name_count++ - at) * sizeof entry);
    m->names[at] = entry;
}

/* The names are copied to `room`, since the module may move to other tables. */
static void index_dotted_names(evqi_modules *m, evq_module module, char *room) {
    for (evq_type own = 0; own < module.schema->type_count; own++) {
        const char *name;
        for (size_t n = 0; (name = nth_name(&module.schema->types[own], n)) != NULL; n++) {
            if (!strchr(name, '.')) continue;
            const size_t size = strlen(name) + 1;
            index_name(m, (evq_type_name_entry){memcpy(room, name, size), module.first_type + own});
            room += size;
        }
    }
}

static void unindex_names(evqi_modules *m, evq_module module) {
    uint32_t kept = 0;
    for (uint32_t at = 0; at < m->view.name_count; at++) {
        if (m->names[at].type - module.first_type >= module.schema->type_count)
            m->names[kept++] = m->names[at];
    }
    m->view.name_count = kept;
}

/* ---- The list ---- */

/* Makes room for one more module, and for so many types and indexed names in all. */
static bool reserve_module(evq_bus *bus, uint32_t type_count, uint32_t name_count) {
    evqi_modules *m = bus->modules;
    const size_t count = m->view.module_count;
    if (count == m->capacity) {
        const size_t capacity = 2 * count + 2;
        evqi_module_state *states =
            enlarge(bus, m->states, count * sizeof *states, capacity * sizeof *states);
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
        m->view.named_types = m->view.types = m->types = types;
        m->type_capacity = capacity;
        for (evq_type type = 0; type < m->view.type_count; type++) evqi_view_link_base(bus, type);
    }
    if (name_count > m->name_capacity) {
        evq_type_name_entry *names = enlarge(bus, m->names, m->view.name_count * sizeof *names,
                                             2 * (size_t)name_count * sizeof *names);
        if (!names) return false;
        m->view.names = m->names = names;
        m->name_capacity = 2 * name_count;
    }
    return evqi_types_reserve(&bus->types, &bus->heap, type_count);
}

static void review_view(evq_bus *bus) {
    evqi_modules *m = bus->modules;
    m->view.type_count = bus->types.count;
    bus->schema = m->view.module_count > 1 ? &m->view : bus->first_schema;
    bus->census.serial = 0;
}

/* Copies a module's types to the view. Returns the end of the names that it has written. */
static char *show_types(const evq_bus *bus, evq_module module, char *names) {
    for (evq_type own = 0; own < module.schema->type_count; own++) {
        const evq_type type = module.first_type + own;
        evq_type_info *info = &bus->modules->types[type];
        *info = module.schema->types[own];
        info->phase = bus->types.slots[type].phase;
        evqi_view_link_base(bus, type);
        if (module.schema == bus->first_schema) continue;
        const size_t prefix = strlen(module.schema->name), size = strlen(info->name) + 1;
        memcpy(names, module.schema->name, prefix);
        names[prefix] = '.';
        memcpy(names + prefix + 1, info->name, size);
        info->name = names;
        names += prefix + 1 + size;
    }
    return names;
}

/* Makes all the room that a module needs, and returns that for its names, or NULL. */
static char *prepare_module(evq_bus *bus, evq_module module) {
    const evq_schema *schema = module.schema;
    size_t size = 1;
    for (evq_type own = 0; schema != bus->first_schema && own < schema->type_count; own++)
        size += strlen(schema->name) + strlen(schema->types[own].name) + 2;
    const uint32_t name_count = bus->modules->view.name_count + count_dotted_names(schema, &size);
    return reserve_module(bus, module.first_type + schema->type_count, name_count)
               ? evqi_heap_allocate(&bus->heap, size, EVQI_FOR_BUS)
               : NULL;
}

/* The view's fingerprint is a sum, which has no order. Modules without packets leave it the first schema's.
 */
static uint64_t share_of_fingerprint(const evq_bus *bus, evq_module module) {
    if (module.schema == bus->first_schema) return module.schema->fingerprint;
    return evqi_schema_is_serialized(module.schema) ? evqi_scramble(module.schema->fingerprint) : 0;
}

/* Its slots have been filled. */
static void list_module(evq_bus *bus, evq_module module, evqi_module_state state) {
    evqi_modules *m = bus->modules;
    const uint32_t at = evqi_module_position(&m->view, module.schema->name, strlen(module.schema->name));
    const size_t later = m->view.module_count++ - at;
    memmove(&m->list[at + 1], &m->list[at], later * sizeof *m->list);
    memmove(&m->states[at + 1], &m->states[at], later * sizeof *m->states);
    m->list[at] = module;
    m->states[at] = state;
    m->view.fingerprint += share_of_fingerprint(bus, module);
    index_dotted_names(m, module, show_types(bus, module, state.names));
    review_view(bus);
}

bool evqi_view_create(evq_bus *bus) {
    const evq_schema *first = bus->first_schema;
    evqi_modules *m = evqi_heap_allocate(&bus->heap, sizeof *m, EVQI_FOR_BUS);
    if (!m) return false;
    *m = (evqi_modules){.view = {.abi_version = EVQ_ABI_VERSION,
                                 .name = first->name,
                                 .phases = first->phases,
                                 .phase_count = first->phase_count}};
    bus->modules = m;
    char *names = prepare_module(bus, (evq_module){first, 0});
    if (names) {
        list_module(bus, (evq_module){first, 0},
                    (evqi_module_state){.names = names, .identity = bus->first_identity});
        return true;
    }
    void *const parts[] = {m->states, m->list, m->types, m->names, m};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) evqi_heap_release(&bus->heap, parts[i]);
    bus->modules = NULL;
    return false;
}

/* Where `count` types can go: the first vacant slots that will do, or the end. */
static evq_type find_numbers(const evq_bus *bus, uint32_t count) {
    uint32_t vacant = 0;
    for (evq_type type = 0; count && count <= bus->modules->vacant_types && type < bus->types.count; type++) {
        vacant = bus->types.slots[type].schema ? 0 : vacant + 1;
        if (vacant == count) return type + 1 - count;
    }
    return bus->types.count;
}

bool evqi_view_add(evq_bus *bus, const evq_schema *schema, const evq_schema *importer) {
    evqi_modules *m = bus->modules;
    const evq_module module = {schema, find_numbers(bus, schema->type_count)};
    char *names = prepare_module(bus, module);
    if (!names) return false;
    if (module.first_type < bus->types.count) m->vacant_types -= schema->type_count;
    for (evq_type own = 0; own < schema->type_count; own++) {
        const evq_type_info *info = &schema->types[own];
        evqi_types_fill(&bus->types, module.first_type + own, info,
                        evqi_matching_phase(bus->first_schema, schema, info->phase), &m->view);
    }
    list_module(bus, module,
                (evqi_module_state){names, evqi_schema_identity(schema), importer, m->last_added, false});
    m->last_added = schema;
    return true;
}

void evqi_view_remove(evq_bus *bus, uint32_t at) {
    evqi_modules *m = bus->modules;
    const evq_module module = m->list[at];
    const uint32_t count_before = bus->types.count;
    evqi_types_vacate(&bus->types, module.first_type, module.schema->type_count);
    for (evq_type own = 0; own < module.schema->type_count; own++)
        m->types[module.first_type + own] = vacant_type(m);
    m->vacant_types += module.schema->type_count - (count_before - bus->types.count);
    m->view.fingerprint -= share_of_fingerprint(bus, module);
    unindex_names(m, module);
    evqi_heap_release(&bus->heap, m->states[at].names);
    const size_t later = --m->view.module_count - at;
    memmove(&m->list[at], &m->list[at + 1], later * sizeof *m->list);
    memmove(&m->states[at], &m->states[at + 1], later * sizeof *m->states);
    review_view(bus);
}

void evqi_view_rebind(evq_bus *bus, uint32_t at, const evq_schema *copy, const evq_schema *importer) {
    evqi_modules *m = bus->modules;
    const evq_schema *old = m->list[at].schema;
    m->list[at].schema = copy;
    m->states[at].importer = importer;
    show_types(bus, m->list[at], m->states[at].names);
    for (uint32_t other = 0; other < m->view.module_count; other++) {
        if (m->states[other].importer == old) m->states[other].importer = copy;
    }
}
