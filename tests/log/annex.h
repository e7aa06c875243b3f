/* The second tour: modules, runs and queries. The golden logs of version 2 are recordings of it. */
#ifndef EVQ_TESTS_ANNEX_H
#define EVQ_TESTS_ANNEX_H

#include <evq/builder.h>
#include <evq/log.h>

#include "tour.h"

enum { ANNEX_BURN, ANNEX_RESIST, ANNEX_TICK, ANNEX_POKE };
enum { HARM_FIRE = 1, HARM_ICE = 2, HARM_ACID = 4 };

typedef struct burn_args {
    every_hit_args hit;
    uint8_t harm;
} burn_args;

typedef struct resist_args {
    float amount;
    const char *reason;
} resist_args;

/* Made at run time, as a mod's would be. With `swaps_flags`, fire and ice have each other's values. */
static inline evq_builder *build_annex(const char *name, bool swaps_flags) {
    evq_builder *builder = evq_builder_create(name, &every_schema, NULL, NULL);
    const evq_enum_member members[] = {{.name = swaps_flags ? "ice" : "fire", .value = 1},
                                       {.name = swaps_flags ? "fire" : "ice", .value = 2},
                                       {.name = "acid", .value = 4}};
    const evq_enum_info harm = {
        .name = "Harm", .members = members, .member_count = 3, .kind = EVQ_KIND_U8, .is_flags = true};
    const evq_field burn = {
        .name = "harm", .kind = EVQ_KIND_ENUM, .enum_info = evq_builder_add_enum(builder, &harm, NULL)};
    const evq_field resist[] = {{.name = "amount", .kind = EVQ_KIND_F32},
                                {.name = "reason", .kind = EVQ_KIND_STRING}};
    const evq_field tick = {.name = "count", .kind = EVQ_KIND_U32};
    const evq_event_spec events[] = {
        {.name = "Burn", .base = "every.Hit", .fields = &burn, .field_count = 1},
        {.name = "Resist", .fields = resist, .field_count = 2, .is_query = true},
        {.name = "Tick", .fields = &tick, .field_count = 1},
        {.name = "Poke", .is_local = true},
    };
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        evq_builder_add_event(builder, &events[i], NULL);
    return builder;
}

typedef struct annex {
    evq_builder *builder;
    const evq_schema *schema;
} annex;

static inline annex make_annex(const char *name, bool swaps_flags) {
    evq_builder *builder = build_annex(name, swaps_flags);
    return (annex){builder, evq_builder_finish(builder, NULL)};
}

static inline evq_flow halve(const evq_event *event, void *user) {
    (void)user;
    resist_args *resist = (resist_args *)event->args;
    resist->amount /= 2;
    resist->reason = event->target == 1 ? "shield" : NULL;
    return EVQ_PASS;
}

static inline evq_flow ask_resistance(const evq_event *event, void *user) {
    resist_args resist = {.amount = ((const burn_args *)event->args)->hit.amount};
    evq_stop(event->bus);
    return (evq_ask)(from(event->bus, 4), evq_bus_type(event->bus, user, ANNEX_RESIST), event->target,
                     &resist);
}

static inline void annex_add(evq_bus *bus, const evq_schema *schema) {
    evq_add_schema(bus, schema);
    evq_on(bus, evq_bus_type(bus, schema, ANNEX_BURN), EVQ_ALL, ask_resistance, (void *)schema);
    evq_on(bus, evq_bus_type(bus, schema, ANNEX_RESIST), EVQ_ALL, halve, NULL);
    evq_on(bus, evq_bus_type(bus, schema, ANNEX_TICK), EVQ_ALL, echo, NULL);
}

/* Steps to the end of a replay, adding and removing as the recorded game did. The second may be unused. */
static inline evq_status annex_replay(evq_bus *bus, const annex modules[2], evq_replay_info *info) {
    evq_status status;
    while ((status = evq_replay_step(bus, info)) == EVQ_MORE) {
        for (const annex *module = modules; module < modules + 2 && module->schema; module++) {
            const char *name = module->schema->name;
            if (info->added_module && !strcmp(info->added_module, name)) annex_add(bus, module->schema);
            if (info->removed_module && !strcmp(info->removed_module, name))
                evq_remove_schema(bus, module->schema);
        }
    }
    return status;
}

#endif
