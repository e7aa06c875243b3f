#include "tables.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/testing.h"

tables *make_tables(const char *name, uint32_t type_count) {
    static const evq_field field = {.name = "n", .kind = EVQ_KIND_U32};
    tables *t = calloc(1, sizeof *t);
    if (!t) abort();
    uint64_t hash = 0;
    for (const char *at = name; *at; at++) hash = hash * 131 + (uint64_t)*at;
    snprintf(t->name, sizeof t->name, "%s", name);
    t->phase.name = "main";
    t->schema = (evq_schema){.abi_version = EVQ_ABI_VERSION,
                             .name = t->name,
                             .types = t->types,
                             .type_count = type_count,
                             .phases = &t->phase,
                             .phase_count = 1,
                             .fingerprint = hash,
                             .names = t->entries,
                             .named_types = t->types,
                             .name_count = type_count,
                             .imports = t->imports};
    for (uint32_t i = 0; i < type_count; i++) {
        char *own = t->type_names[i];
        snprintf(own, sizeof t->type_names[i], "E%02u", (unsigned)i % 100);
        const uint64_t key = random_bits(&hash);
        t->entries[i] = (evq_type_name_entry){own, i};
        t->types[i] = (evq_type_info){
            .name = own,
            .args = {.name = own, .fields = &field, .field_count = 1, .size = 4, .alignment = 4},
            .id = (uint32_t)key,
            .key = key};
    }
    return t;
}

void add_import(tables *module, const tables *import) {
    module->imports[module->schema.import_count++] = &import->schema;
}

void set_base(tables *module, const tables *other) {
    snprintf(module->base_name, sizeof module->base_name, "%s.E00", other->name);
    module->base = (evq_type_info){.name = module->base_name, .key = other->types[0].key};
    module->types[0].base = &module->base;
}

void unload(tables *module) {
    for (volatile char *at = (char *)module; at < (char *)(module + 1); at++) *at = 0x5a;
    free(module);
}
