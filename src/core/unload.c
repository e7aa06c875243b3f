/* Removing a schema, so that nothing of the bus points into the library that holds it.
 *
 * A module that was brought by an import uses its importer's copy of the tables. If it outlives that
 * importer, it is handed over to another's copy. */
#include <string.h>

#include "base/schema.h"
#include "core/cancel.h"
#include "core/runaway.h"
#include "core/view.h"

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
        if (must_have_copy ? copy && evqi_schema_identity(copy) == m->states[at].identity
                           : copy || derives_from_module(bus, m->list[user], m->list[at]))
            break;
    }
    return user;
}

static bool has_leaving_importer(const evqi_modules *m, uint32_t at) {
    return m->states[at].importer && m->states[evqi_view_position(m, m->states[at].importer)].is_leaving;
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
    if (!copy || copy == m->list[at].schema || evqi_schema_identity(copy) != m->states[at].identity) {
        m->states[at].importer = importer;
        return;
    }
    evqi_view_rebind(bus, at, copy, importer);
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
    evqi_hold_workers(bus, true);
    for (uint32_t at = 0; at < m->view.module_count; at++) {
        if (m->states[at].is_leaving) {
            empty_module(bus, m->list[at]);
        } else if (has_leaving_importer(m, at)) {
            hand_over(bus, at, m->list[find_user(bus, at, true)].schema);
        }
    }
    for (uint32_t at = m->view.module_count; at-- > 0;) {
        if (m->states[at].is_leaving) evqi_view_remove(bus, at);
    }
    evqi_hold_workers(bus, false);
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
    } else if (plan_removal(bus, evqi_view_position(bus->modules, schema), &error) == EVQ_OK) {
        remove_leaving(bus);
        return EVQ_OK;
    } else {
        for (uint32_t at = 0; at < bus->modules->view.module_count; at++)
            bus->modules->states[at].is_leaving = false;
    }
    return evqi_fail(bus, error.status, "cannot remove schema `%s`: %s", schema->name, error.message);
}
