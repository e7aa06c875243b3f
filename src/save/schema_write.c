/* Writing a schema: first listing the enums and structs that its types use, then putting it all out. */
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/schema.h"
#include "save/save_format.h"
#include "save/stored_schema.h"

/* An enum or a struct. */
typedef struct definition {
    const void *info;
    evqi_extent extent;
    bool is_enum;
} definition;

enum { DEFINITIONS_ON_STACK = 64, SLOTS_PER_DEFINITION = 2 };

/* Each definition once, after those that it uses. */
typedef struct catalogue {
    definition *definitions;
    uint32_t *slots; /* a hash table, by address, of their numbers, which count from 1 */
    uint32_t count, capacity;
    uint32_t type_count, member_count, field_count;
    evqi_buffer storage;
    evq_error *error;
} catalogue;

/* ---- Listing ---- */

static uint32_t *slot_of(const catalogue *c, const void *info) {
    const uint32_t size = c->capacity * SLOTS_PER_DEFINITION;
    uint32_t at = evqi_hash((uintptr_t)info, size);
    while (c->slots[at] && c->definitions[c->slots[at] - 1].info != info) at = (at + 1) % size;
    return &c->slots[at];
}

static evq_status grow(catalogue *c) {
    evqi_buffer larger = {.memory = c->storage.memory};
    const size_t size_each = sizeof(definition) + SLOTS_PER_DEFINITION * sizeof(uint32_t);
    const evq_status status =
        evqi_buffer_reserve(&larger, 2 * (uint64_t)c->capacity * size_each, 0, c->error);
    if (status != EVQ_OK) return status;
    memset(larger.data, 0, larger.size);
    c->definitions = memcpy(larger.data, c->definitions, c->count * sizeof(definition));
    c->capacity *= 2;
    c->slots = (uint32_t *)(void *)(c->definitions + c->capacity);
    for (uint32_t i = 0; i < c->count; i++) *slot_of(c, c->definitions[i].info) = i + 1;
    evqi_buffer_release(&c->storage);
    c->storage = larger;
    return EVQ_OK;
}

static const void *definition_of(const evq_field *field) {
    if (field->kind == EVQ_KIND_ENUM) return field->enum_info;
    return field->kind == EVQ_KIND_STRUCT ? field->struct_info : NULL;
}

static evq_status refuse_field(const catalogue *c, const evq_field *field) {
    return evqi_error_set(c->error, EVQ_ERROR_SCHEMA, "`%s` is too large or too deeply nested to store",
                          field->name);
}

static evq_status list_fields(catalogue *c, const evq_struct_info *info, unsigned depth, evqi_extent *extent);

/* Lists the field's enum or struct, if it has one, and gives its extent. */
static evq_status list_definition(catalogue *c, const evq_field *field, unsigned depth, evqi_extent *extent) {
    definition found = {definition_of(field), {0, 0}, field->kind == EVQ_KIND_ENUM};
    const uint32_t number = found.info ? *slot_of(c, found.info) : 0;
    if (number) *extent = c->definitions[number - 1].extent;
    if (number || !found.info) return EVQ_OK;
    if (depth > EVQI_MAX_DEPTH) return refuse_field(c, field);

    evq_status status = found.is_enum ? EVQ_OK : list_fields(c, field->struct_info, depth + 1, &found.extent);
    if (status == EVQ_OK && c->count == c->capacity) status = grow(c);
    if (status != EVQ_OK) return status;
    if (found.is_enum) c->member_count += field->enum_info->member_count;
    c->definitions[c->count++] = found;
    *slot_of(c, found.info) = c->count;
    *extent = found.extent;
    return EVQ_OK;
}

static evq_status list_fields(catalogue *c, const evq_struct_info *info, unsigned depth,
                              evqi_extent *extent) {
    c->field_count += info->field_count;
    for (uint32_t i = 0; i < info->field_count; i++) {
        evqi_extent inner = {0, 0};
        const evq_status status = list_definition(c, &info->fields[i], depth, &inner);
        if (status != EVQ_OK) return status;
        if (!evqi_extent_add(extent, &info->fields[i], inner)) return refuse_field(c, &info->fields[i]);
    }
    return EVQ_OK;
}

/* ---- Writing ---- */

typedef struct output {
    evqi_sink *sink;
    const catalogue *catalogue;
    const char *bad_name;
    uint32_t version;
} output;

static void put_name(output *out, const char *name) {
    if (!name) name = "";
    if (!evqi_name_is_storable(name)) out->bad_name = name;
    const size_t length = strlen(name);
    if (length > EVQI_LONGEST_NAME) out->version = 2;
    evqi_sink_bytes(out->sink, name, length + 1);
}

static void put_fields(output *out, const evq_struct_info *info) {
    static const uint8_t shapes[] = {
        [EVQ_SHAPE_SINGLE] = EVQI_SAVED_SINGLE,
        [EVQ_SHAPE_FIXED_ARRAY] = EVQI_SAVED_FIXED_ARRAY,
        [EVQ_SHAPE_VARIABLE_ARRAY] = EVQI_SAVED_VARIABLE_ARRAY,
    };
    evqi_sink_number(out->sink, info->field_count, 4);
    for (uint32_t i = 0; i < info->field_count; i++) {
        const evq_field *field = &info->fields[i];
        put_name(out, field->name);
        evqi_sink_number(out->sink, evqi_code_of_kind(field->kind), 1);
        evqi_sink_number(out->sink, shapes[field->shape], 1);
        if (field->shape == EVQ_SHAPE_FIXED_ARRAY) evqi_sink_number(out->sink, field->length, 4);
        const void *used = definition_of(field);
        if (used) evqi_sink_number(out->sink, *slot_of(out->catalogue, used) - 1, 4);
    }
}

static void put_enum(output *out, const evq_enum_info *info) {
    put_name(out, info->name);
    if (info->is_flags) out->version = 2;
    evqi_sink_number(out->sink, evqi_code_of_kind(info->kind) | (info->is_flags ? EVQI_SAVED_FLAGS : 0U), 1);
    evqi_sink_number(out->sink, info->member_count, 4);
    for (uint32_t i = 0; i < info->member_count; i++) {
        put_name(out, info->members[i].name);
        evqi_sink_number(out->sink, info->members[i].value, 8);
    }
}

static void put_struct(output *out, const evq_struct_info *info) {
    put_name(out, info->name);
    evqi_sink_number(out->sink, evqi_code_of_kind(EVQ_KIND_STRUCT), 1);
    put_fields(out, info);
}

/* A base that is left out counts as none. Loading needs only the fields, and a type has them all. */
static uint64_t stored_base(const evqi_numbering *numbering, const evq_type_info *info) {
    evq_type base = info->base ? evqi_type_position(numbering->schema, info->base) : EVQ_NO_TYPE;
    if (base != EVQ_NO_TYPE) base = evqi_renumber(numbering, base);
    return base == EVQ_NO_TYPE ? 0 : (uint64_t)base + 1;
}

static void put_type(output *out, const evqi_numbering *numbering, const evq_type_info *info) {
    const unsigned flags =
        (info->is_abstract ? EVQI_SAVED_ABSTRACT : 0U) | (info->is_local ? EVQI_SAVED_LOCAL : 0U);
    put_name(out, info->name);
    evqi_sink_number(out->sink, info->id, 4);
    evqi_sink_number(out->sink, (uint32_t)info->priority, 4);
    evqi_sink_number(out->sink, info->phase, 1);
    evqi_sink_number(out->sink, flags, 1);
    evqi_sink_number(out->sink, stored_base(numbering, info), 4);
    put_fields(out, &info->args);
}

static evq_status put_schema(const evqi_numbering *numbering, const catalogue *c, evqi_sink *sink,
                             evqi_schema_summary *summary) {
    const evq_schema *schema = evqi_first_module(numbering->schema).schema;
    output out = {sink, c, NULL, 1};
    const uint32_t counts[] = {schema->phase_count, c->count, c->type_count, c->member_count, c->field_count};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) evqi_sink_number(sink, counts[i], 4);
    evqi_sink_number(sink, schema->fingerprint, 8);
    put_name(&out, schema->name);
    for (evq_phase phase = 0; phase < schema->phase_count; phase++)
        put_name(&out, schema->phases[phase].name);
    for (uint32_t i = 0; i < c->count; i++) {
        if (c->definitions[i].is_enum) {
            put_enum(&out, c->definitions[i].info);
        } else {
            put_struct(&out, c->definitions[i].info);
        }
    }
    evqi_type_cursor cursor = {0};
    for (const evq_type_info *info; (info = evqi_next_stored_type(numbering, &cursor)) != NULL;)
        put_type(&out, numbering, info);
    *summary = (evqi_schema_summary){out.version, c->type_count};
    if (!out.bad_name) return EVQ_OK;
    return evqi_error_set(c->error, EVQ_ERROR_SCHEMA,
                          "the name `%.40s` is too long, or has a control character", out.bad_name);
}

evq_status evqi_schema_write(const evqi_numbering *numbering, evqi_sink *sink, evqi_memory *memory,
                             evqi_schema_summary *summary, evq_error *error) {
    definition definitions[DEFINITIONS_ON_STACK] = {0};
    uint32_t slots[DEFINITIONS_ON_STACK * SLOTS_PER_DEFINITION] = {0};
    catalogue c = {definitions, slots, .capacity = DEFINITIONS_ON_STACK, .storage = {.memory = memory},
                   .error = error};
    evq_status status = EVQ_OK;
    evqi_type_cursor cursor = {0};
    for (const evq_type_info *info;
         status == EVQ_OK && (info = evqi_next_stored_type(numbering, &cursor)) != NULL; c.type_count++) {
        status = list_fields(&c, &info->args, 0, &(evqi_extent){0, 0});
    }
    if (status == EVQ_OK) status = put_schema(numbering, &c, sink, summary);
    evqi_buffer_release(&c.storage);
    return status;
}

/* ---- Comparing ---- */

static bool compare(const void *data, size_t size, void *user) {
    evq_reader *expected = user;
    if (size > expected->size - expected->position) return false;
    expected->position += size;
    return memcmp(data, expected->data + expected->position - size, size) == 0;
}

bool evqi_schema_matches(const evqi_numbering *numbering, const uint8_t *data, size_t size,
                         evqi_memory *memory, evqi_schema_summary *summary) {
    evq_reader expected = evq_make_reader(data, size, NULL, 0);
    evqi_sink sink = {.output = {compare, &expected}};
    return evqi_schema_write(numbering, &sink, memory, summary, NULL) == EVQ_OK && !sink.has_failed &&
           expected.position == size;
}
