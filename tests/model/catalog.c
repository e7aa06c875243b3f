#include "catalog.h"

#include <stdio.h>

const kind_info kinds[KINDS] = {
    [PLAIN] = {SIM, SIM_EVENT_PLAIN, EVQ_NO_TYPE, 0, 0},
    [TEXT] = {SIM, SIM_EVENT_TEXT, EVQ_NO_TYPE, 0, 0},
    [WIDE] = {SIM, SIM_EVENT_WIDE, EVQ_NO_TYPE, 0, 0},
    [PARENT] = {SIM, SIM_EVENT_PARENT, EVQ_NO_TYPE, 0, 0},
    [CHILD] = {SIM, SIM_EVENT_CHILD, PARENT, 0, 0},
    [GRANDCHILD] = {SIM, SIM_EVENT_GRANDCHILD, CHILD, 0, 5},
    [CLICK] = {SIM, SIM_EVENT_CLICK, EVQ_NO_TYPE, 2, 0},
    [PRICE] = {SIM, SIM_EVENT_PRICE, EVQ_NO_TYPE, 0, 0},
    [SPARK] = {GEAR, GEAR_EVENT_SPARK, PARENT, 0, 0},
    [BOLT] = {GEAR, GEAR_EVENT_BOLT, EVQ_NO_TYPE, 1, -1},
    [BLAZE] = {DLC, DLC_EVENT_BLAZE, SPARK, 0, 0},
    [TOLL] = {DLC, DLC_EVENT_TOLL, PRICE, 0, 0},
    [ALIGNED] = {MOD, MOD_TYPES - 1, EVQ_NO_TYPE, 2, 0},
};

/* It has enough types to move the bus's slots, and numbers its phases in its own way. */
static const evq_schema *mod_schema(void) {
    static const evq_field id = {.name = "id", .kind = EVQ_KIND_U64};
    static const evq_phase_info phase = {.name = "ui"};
    static const evq_schema *const imports[] = {&gear_schema};
    static char names[MOD_TYPES][16];
    static evq_type_info types[MOD_TYPES];
    static const evq_schema schema = {.abi_version = EVQ_ABI_VERSION,
                                      .name = "mod",
                                      .types = types,
                                      .type_count = MOD_TYPES,
                                      .phases = &phase,
                                      .phase_count = 1,
                                      .imports = imports,
                                      .import_count = 1};
    for (uint32_t i = 0; i < MOD_TYPES && !types[MOD_TYPES - 1].name; i++) {
        snprintf(names[i], sizeof names[i], "Aligned%u", (unsigned)i);
        types[i] = (evq_type_info){
            .name = names[i],
            .id = i + 1,
            .args = {.name = names[i], .fields = &id, .field_count = 1, .size = 64, .alignment = 64}};
    }
    return &schema;
}

const evq_schema *schema_of(uint32_t module) {
    static const evq_schema *const generated[] = {&sim_schema, &gear_schema, &dlc_schema};
    return module == MOD ? mod_schema() : generated[module];
}

bool module_imports(uint32_t module, uint32_t other) {
    return other < module && other <= GEAR;
}
