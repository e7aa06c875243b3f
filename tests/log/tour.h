/* The listeners of the tour, which the golden log is a recording of. */
#ifndef EVQ_TESTS_TOUR_H
#define EVQ_TESTS_TOUR_H

#include "every_events.h"

/* Sites of its own keep the golden log free of paths, and let this file change. */
static inline evq_bus *from(evq_bus *bus, int line) {
    return evq_called_from(bus, "tour \"1\".c", line);
}

static inline evq_handle post_from(evq_bus *bus, int line, evq_type type, evq_target target, const void *args,
                                   evq_when when) {
    return (evq_post)(from(bus, line), type, target, args, when);
}

/* In whichever module it is, so that the tour can be replayed on a schema that has been split. */
static inline evq_type number_of(const evq_bus *bus, const char *name) {
    const evq_schema *schema = evq_get_schema(bus);
    evq_type type = evq_find_type(schema, name);
    for (uint32_t i = 0; type == EVQ_NO_TYPE && i < schema->module_count; i++) {
        const evq_schema *module = schema->modules[i].schema;
        type = evq_bus_type(bus, module, evq_find_type(module, name));
    }
    return type;
}

static inline evq_flow drop_loot(const evq_event *event, void *user) {
    (void)user;
    const every_loot drops[] = {{7, 2}, {8, (uint16_t)event->target}};
    const every_chest_args chest = {.drops = {drops, 2}, .code = {1, 2, 3, 4}};
    post_from(event->bus, 1, number_of(event->bus, "Chest"), event->target, &chest, evq_after(5));
    return EVQ_PASS;
}

static inline evq_flow pass_on(const evq_event *event, void *user) {
    (void)user;
    return event->hops ? EVQ_CONSUME : (evq_forward)(from(event->bus, 2), event, 2);
}

static inline evq_flow silence(const evq_event *event, void *user) {
    (void)user;
    evq_cancel_type(event->bus, number_of(event->bus, "Empty"));
    return EVQ_FAILED;
}

/* Twice from one line, since only the second can take the shortest record. */
static inline evq_flow echo(const evq_event *event, void *user) {
    (void)user;
    for (evq_target target = 10; event->target == 5 && target < 12; target++)
        post_from(event->bus, 3, event->type, target, event->args, evq_after(1));
    return EVQ_PASS;
}

static inline void tour_listen(evq_bus *bus) {
    evq_on(bus, number_of(bus, "Plain"), EVQ_ALL, echo, NULL);
    evq_on(bus, number_of(bus, "Hit"), EVQ_ALL, drop_loot, NULL);
    evq_on(bus, number_of(bus, "Chest"), EVQ_ALL, pass_on, NULL);
    evq_on(bus, number_of(bus, "Script"), EVQ_ALL, silence, NULL);
}

#endif
