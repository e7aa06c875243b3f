/* Declaring events, and making a schema of them. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/names.h"
#include "base/schema.h"
#include "builder/builder.h"
#include "builder/identity.h"

/* ---- Bases ---- */

/* Describes an event of the host, and its ancestors, as a bus expects of a base in another schema. */
static const evq_type_info *make_stub(evq_builder *builder, const evq_schema *host,
                                      const evq_type_info *base) {
    const char *prefix = strchr(base->name, '.') ? "" : host->name;
    const size_t start = *prefix ? strlen(prefix) + 1 : 0, size = strlen(base->name) + 1;
    evq_type_info *stub = evqi_builder_allocate(builder, 1, sizeof *stub + start + size);
    if (!stub) return NULL;
    char *name = (char *)(stub + 1);
    memcpy(name, prefix, start);
    if (start) name[start - 1] = '.';
    memcpy(name + start, base->name, size);
    *stub = (evq_type_info){.name = name, .key = base->key, .is_query = base->is_query};
    if (base->base) stub->base = make_stub(builder, host, base->base);
    return !base->base || stub->base ? stub : NULL;
}

/* Links the event to its base, and returns the base's whole entry. */
static const evq_type_info *link_base(evq_builder *builder, evqi_built_event *event, const char *name) {
    const size_t length = strlen(builder->schema.name);
    const bool says_own = strncmp(name, builder->schema.name, length) == 0 && name[length] == '.';
    const evqi_built_event *own =
        evqi_builder_find(builder, EVQI_EVENT_BY_NAME, says_own ? name + length + 1 : name, 0);
    event->has_own_base = own != NULL;
    if (own) return event->info.base = &own->info;

    const evq_schema *host = builder->host && !says_own ? builder->host : &builder->schema;
    const evq_type_info *base = evqi_type_named(host, name, &builder->error);
    if (!base) return NULL;
    event->info.base = make_stub(builder, host, base);
    return event->info.base ? base : NULL;
}

static bool inherit(evq_builder *builder, evq_type_info *info, const evq_type_info *base) {
    int lineage = 1;
    for (const evq_type_info *ancestor = base; ancestor; ancestor = ancestor->base) lineage++;
    if (lineage > EVQI_MAX_LINEAGE) {
        return evqi_builder_fail(builder, EVQ_ERROR_SCHEMA, "`%s` and its ancestors are past the limit of %d",
                                 info->name, EVQI_MAX_LINEAGE);
    }
    if (info->is_query != base->is_query) {
        return evqi_builder_fail(builder, EVQ_ERROR_SCHEMA,
                                 "`%s` cannot derive from `%s`: only one is a query", info->name, base->name);
    }
    info->priority = base->priority;
    info->phase = base->phase;
    info->is_local |= base->is_local;
    return true;
}

/* ---- Events ---- */

/* Returns how many names it claimed, or 0. */
static uint32_t claim_event_names(evq_builder *builder, evqi_built_event *event) {
    const evq_type_info *info = &event->info;
    uint32_t count = 0;
    for (const char *name = info->name; name;
         name = info->former_names ? info->former_names[count - 1] : NULL) {
        if (evqi_builder_find(builder, EVQI_EVENT_BY_NAME, name, 0))
            return evqi_builder_fail(builder, EVQ_ERROR_SCHEMA, "`%s.%s` is declared twice",
                                     builder->schema.name, name);
        if (!evqi_builder_index(builder, EVQI_EVENT_BY_NAME, name, 0, event)) return 0;
        count++;
    }
    const evqi_built_event *other = evqi_builder_find(builder, EVQI_EVENT_BY_ID, NULL, info->id);
    if (other) {
        return evqi_builder_fail(builder, EVQ_ERROR_SCHEMA,
                                 "`%s` and `%s` hash to the same id: rename either", info->name,
                                 other->info.name);
    }
    return evqi_builder_index(builder, EVQI_EVENT_BY_ID, NULL, info->id, event) ? count : 0;
}

static bool describe_event(evq_builder *builder, evqi_built_event *event, const evq_event_spec *spec) {
    evq_type_info *info = &event->info;
    *info = (evq_type_info){.name = spec->name,
                            .former_names = spec->former_names,
                            .is_abstract = spec->is_abstract,
                            .is_local = spec->is_local,
                            .is_query = spec->is_query};
    if (!evqi_builder_keep_name(builder, &info->name, "an event")) return false;
    if (!evqi_builder_keep_former_names(builder, &info->former_names, true)) return false;
    const evq_type_info *base = spec->base ? link_base(builder, event, spec->base) : NULL;
    if (spec->base && !(base && inherit(builder, info, base))) return false;
    if (spec->priority || spec->has_priority) info->priority = spec->priority;
    if (spec->phase) {
        const evq_schema *host = builder->host ? builder->host : &builder->schema;
        const evq_phase_info *phase = evqi_phase_named(host, spec->phase, &builder->error);
        if (!phase) return false;
        info->phase = (evq_phase)(phase - host->phases);
    }

    evqi_built_type *args = evqi_builder_allocate(builder, 1, sizeof *args);
    if (!args) return false;
    if (!evqi_builder_lay_out(builder, args, info->name, base ? &base->args : NULL, spec->fields,
                              spec->field_count))
        return false;
    if (args->has_ptr && !info->is_local) {
        return evqi_builder_fail(builder, EVQ_ERROR_SCHEMA,
                                 "`%s` holds a `ptr`, which cannot be saved or sent, so it must be local",
                                 info->name);
    }
    info->args = args->as.struct_info;
    info->id = evqi_packet_id(builder->host ? builder->schema.name : NULL, info->name);
    info->key = evqi_type_key(builder->schema.name, info, base);
    return true;
}

evq_status evq_builder_add_event(evq_builder *builder, const evq_event_spec *spec, evq_error *error) {
    evqi_built_event *event =
        evqi_builder_begin(builder, spec) ? evqi_builder_allocate(builder, 1, sizeof *event) : NULL;
    const uint32_t name_count =
        event && describe_event(builder, event, spec) ? claim_event_names(builder, event) : 0;
    if (name_count) {
        event->type = builder->event_count++;
        event->previous = builder->last_event;
        builder->last_event = event;
        builder->name_count += name_count;
    }
    return evqi_builder_end(builder, error);
}

/* ---- Finishing ---- */

static int compare_name_entries(const void *a, const void *b) {
    return strcmp(((const evq_type_name_entry *)a)->name, ((const evq_type_name_entry *)b)->name);
}

static void list_type_names(evq_schema *schema, evq_type_name_entry *names) {
    for (evq_type type = 0; type < schema->type_count; type++) {
        names[schema->name_count++] = (evq_type_name_entry){schema->types[type].name, type};
        for (const char *const *name = schema->types[type].former_names; name && *name; name++)
            names[schema->name_count++] = (evq_type_name_entry){*name, type};
    }
    qsort(names, schema->name_count, sizeof *names, compare_name_entries);
    schema->names = names;
    schema->named_types = schema->types;
}

static bool finish_schema(evq_builder *builder) {
    const evq_schema *host = builder->host;
    evq_type_info *types = evqi_builder_allocate(builder, builder->event_count, sizeof *types);
    evq_type_name_entry *names = evqi_builder_allocate(builder, builder->name_count, sizeof *names);
    if (!types || !names) return false;

    evq_schema *schema = &builder->schema;
    if (host) {
        /* Any other module of a bus may be a plug-in's, whose tables can go before this schema does. */
        builder->import = evqi_first_module(host).schema;
        schema->imports = &builder->import;
        schema->import_count = 1;
        schema->phases = builder->import->phases; /* which outlast a view's */
    }
    for (const evqi_built_event *event = builder->last_event; event; event = event->previous) {
        types[event->type] = event->info;
        if (event->has_own_base)
            types[event->type].base = &types[((const evqi_built_event *)event->info.base)->type];
    }
    schema->types = types;
    schema->type_count = builder->event_count;
    schema->fingerprint = evqi_fingerprint(schema, names);
    list_type_names(schema, names);
    return true;
}

const evq_schema *evq_builder_finish(evq_builder *builder, evq_error *error) {
    if (builder && builder->is_finished) return &builder->schema;
    if (builder && evqi_builder_begin(builder, builder)) builder->is_finished = finish_schema(builder);
    return evqi_builder_end(builder, error) ? NULL : &builder->schema;
}
