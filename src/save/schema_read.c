/* Building tables from a stored schema, which is not trusted. */
#include <string.h>

#include "base/args.h"
#include "base/error.h"
#include "base/fields.h"
#include "base/schema.h"
#include "base/sort.h"
#include "base/source.h"
#include "save/save_format.h"
#include "save/stored_schema.h"

typedef struct stored_definition {
    union {
        evq_enum_info enum_info;
        evq_struct_info struct_info;
    } as;
    evqi_extent extent;
    uint8_t kind; /* 0 until it has been read, so that no struct can contain itself */
} stored_definition;

/* In the order in which their counts are stored. */
enum { PHASES, DEFINITIONS, TYPES, MEMBERS, FIELDS, TABLE_COUNT };

static const struct {
    size_t in_memory, least_stored;
} entry_sizes[TABLE_COUNT] = {
    [PHASES] = {sizeof(evq_phase_info), 1},
    [DEFINITIONS] = {sizeof(stored_definition), 6},
    [TYPES] = {sizeof(evq_type_info) + sizeof(evq_type_name_entry), 19},
    [MEMBERS] = {sizeof(evq_enum_member), 9},
    [FIELDS] = {sizeof(evq_field), 3},
};

/* After a fault there is nothing left to read: numbers are 0 and names are empty. */
typedef struct input {
    const uint8_t *next, *end;
    const char *fault;
    uint32_t counts[TABLE_COUNT], used[TABLE_COUNT];
    uint8_t *tables[TABLE_COUNT];
} input;

static bool require_of_schema(input *in, bool condition, const char *fault) {
    if (!condition && !in->fault) {
        in->fault = fault;
        in->next = in->end;
    }
    return condition;
}

static uint64_t get_stored_number(input *in, size_t size) {
    return require_of_schema(in, size <= (size_t)(in->end - in->next), "ends too soon")
               ? evqi_get_number(&in->next, size)
               : 0;
}

static const char *get_name(input *in) {
    const char *name = (const char *)in->next;
    const uint8_t *end = memchr(name, 0, (size_t)(in->end - in->next));
    if (!require_of_schema(in, end && evqi_name_is_storable(name), "has an impossible name")) return "";
    in->next = end + 1;
    return name;
}

/* Reads a count and takes that many entries of a table. */
static void *get_entries(input *in, int table, uint32_t *count) {
    *count = (uint32_t)get_stored_number(in, 4);
    if (!require_of_schema(in, *count <= in->counts[table] - in->used[table], "miscounts its parts"))
        *count = 0;
    void *entries = in->tables[table] + in->used[table] * entry_sizes[table].in_memory;
    in->used[table] += *count;
    return entries;
}

static void get_shape(input *in, evq_field *field) {
    switch (get_stored_number(in, 1)) {
    case EVQI_SAVED_SINGLE: field->shape = EVQ_SHAPE_SINGLE; break;
    case EVQI_SAVED_VARIABLE_ARRAY: field->shape = EVQ_SHAPE_VARIABLE_ARRAY; break;
    case EVQI_SAVED_FIXED_ARRAY:
        field->shape = EVQ_SHAPE_FIXED_ARRAY;
        field->length = (uint32_t)get_stored_number(in, 4);
        break;
    default: require_of_schema(in, false, "has a field of unknown shape");
    }
}

/* Points the field at its enum or struct, if it has one, and returns the extent of that. */
static evqi_extent get_reference(input *in, evq_field *field) {
    if (field->kind != EVQ_KIND_ENUM && field->kind != EVQ_KIND_STRUCT) return (evqi_extent){0, 0};
    const stored_definition *all = (const stored_definition *)(void *)in->tables[DEFINITIONS];
    const uint64_t index = get_stored_number(in, 4);
    const bool is_defined = index < in->counts[DEFINITIONS] && all[index].kind == field->kind;
    if (!require_of_schema(in, is_defined, "uses an enum or struct before defining it"))
        return (evqi_extent){0, 0};
    if (field->kind == EVQ_KIND_ENUM) field->enum_info = &all[index].as.enum_info;
    if (field->kind == EVQ_KIND_STRUCT) field->struct_info = &all[index].as.struct_info;
    return all[index].extent;
}

/* Places a field at the end of a struct, as a C compiler would. */
static void lay_out(evq_struct_info *info, evq_field *field) {
    const bool is_array = field->shape == EVQ_SHAPE_VARIABLE_ARRAY;
    const size_t alignment = is_array ? _Alignof(evq_array) : evqi_item_alignment(field);
    field->offset = (uint32_t)evqi_round_up(info->size, alignment);
    info->size = field->offset + (uint32_t)evqi_field_size(field);
    if (alignment > info->alignment) info->alignment = (uint32_t)alignment;
    if (is_array || field->kind == EVQ_KIND_STRING || field->kind == EVQ_KIND_VARIANT ||
        (field->struct_info && field->struct_info->has_indirect)) {
        info->has_indirect = true;
    }
}

static evqi_extent get_fields(input *in, const char *name, evq_struct_info *info) {
    evqi_extent extent = {0, 0};
    *info = (evq_struct_info){.name = name, .alignment = 1};
    evq_field *fields = get_entries(in, FIELDS, &info->field_count);
    info->fields = fields;
    for (evq_field *field = fields; field < fields + info->field_count && !in->fault; field++) {
        field->name = get_name(in);
        field->kind = evqi_kind_of_code(get_stored_number(in, 1));
        require_of_schema(in, field->kind, "has a field of unknown kind");
        get_shape(in, field);
        const evqi_extent inner = get_reference(in, field);
        require_of_schema(in, evqi_extent_add(&extent, field, inner),
                          "has a struct too large or too deeply nested");
        if (!in->fault) lay_out(info, field);
    }
    info->size = info->size ? (uint32_t)evqi_round_up(info->size, info->alignment) : 1;
    return extent;
}

static void get_definition(input *in, stored_definition *result) {
    const char *name = get_name(in);
    const uint64_t code = get_stored_number(in, 1);
    const bool is_flags = code & EVQI_SAVED_FLAGS;
    const uint8_t kind = evqi_kind_of_code(code % EVQI_SAVED_FLAGS);
    if (kind == EVQ_KIND_STRUCT && !is_flags) {
        result->extent = get_fields(in, name, &result->as.struct_info);
        result->kind = EVQ_KIND_STRUCT;
        return;
    }
    uint32_t count;
    evq_enum_member *members = get_entries(in, MEMBERS, &count);
    require_of_schema(in, count && evqi_kind_is_integer((evq_kind)kind), "has an impossible enum");
    for (uint32_t i = 0; i < count; i++) {
        members[i].name = get_name(in);
        members[i].value = get_stored_number(in, 8);
    }
    result->as.enum_info = (evq_enum_info){
        .name = name, .members = members, .member_count = count, .kind = kind, .is_flags = is_flags};
    result->kind = EVQ_KIND_ENUM;
}

static void get_stored_type(input *in, const evq_schema *schema, evq_type_info *info) {
    info->name = get_name(in);
    info->id = (uint32_t)get_stored_number(in, 4);
    info->priority = (int32_t)get_stored_number(in, 4);
    info->phase = (evq_phase)get_stored_number(in, 1);
    const uint64_t flags = get_stored_number(in, 1);
    require_of_schema(in, flags <= EVQI_SAVED_TYPE_FLAGS, "has a type with unknown flags");
    info->is_abstract = flags & EVQI_SAVED_ABSTRACT;
    info->is_local = flags & EVQI_SAVED_LOCAL;
    const uint64_t base = get_stored_number(in, 4);
    if (base && require_of_schema(in, base <= schema->type_count, "has a type whose base does not exist")) {
        info->base = &schema->types[base - 1];
    }
    get_fields(in, info->name, &info->args);
}

static bool name_is_before(void *items, size_t a, size_t b) {
    const evq_type_name_entry *names = items;
    return strcmp(names[a].name, names[b].name) < 0;
}

static void swap_names(void *items, size_t a, size_t b) {
    evq_type_name_entry *names = items;
    const evq_type_name_entry kept = names[a];
    names[a] = names[b];
    names[b] = kept;
}

/* The index lies just after the types. */
static void index_names(evq_schema *schema, evq_type_info *types) {
    evq_type_name_entry *names = (void *)(types + schema->type_count);
    for (evq_type type = 0; type < schema->type_count; type++)
        names[type] = (evq_type_name_entry){types[type].name, type};
    evqi_sort((evqi_sequence){names, name_is_before, swap_names}, schema->type_count);
    schema->names = names;
    schema->named_types = types;
    schema->name_count = schema->type_count;
}

static void get_schema(input *in, evq_schema *schema) {
    evq_phase_info *phases = (evq_phase_info *)(void *)in->tables[PHASES];
    stored_definition *definitions = (stored_definition *)(void *)in->tables[DEFINITIONS];
    evq_type_info *types = (evq_type_info *)(void *)in->tables[TYPES];
    *schema = (evq_schema){
        .abi_version = EVQ_ABI_VERSION,
        .types = types,
        .type_count = in->counts[TYPES],
        .phases = phases,
        .phase_count = in->counts[PHASES],
        .fingerprint = get_stored_number(in, 8),
    };
    schema->name = get_name(in);
    for (uint32_t i = 0; i < in->counts[PHASES]; i++) phases[i].name = get_name(in);
    for (uint32_t i = 0; i < in->counts[DEFINITIONS]; i++) get_definition(in, &definitions[i]);
    for (uint32_t i = 0; i < in->counts[TYPES]; i++) get_stored_type(in, schema, &types[i]);
    require_of_schema(in, in->next == in->end, "has bytes after its last type");
    if (!in->fault) index_names(schema, types);
}

/* Where the next part begins, after one of `size` bytes at `offset`. */
static uint64_t after(uint64_t offset, uint64_t size) {
    const uint64_t alignment = _Alignof(evqi_max_align);
    return (offset + size + alignment - 1) / alignment * alignment;
}

/* Makes one block of the schema, its tables and a copy of the rest of the input, for the names. */
static evq_status make_tables(input *in, evqi_buffer *storage, evq_error *error) {
    uint64_t offsets[TABLE_COUNT + 1] = {after(0, sizeof(evq_schema))};
    for (int table = 0; table < TABLE_COUNT; table++) {
        offsets[table + 1] =
            after(offsets[table], (uint64_t)in->counts[table] * entry_sizes[table].in_memory);
    }
    const size_t rest = (size_t)(in->end - in->next);
    const evq_status status = evqi_buffer_reserve(storage, offsets[TABLE_COUNT] + rest, 0, error);
    if (status != EVQ_OK) return status;
    memset(storage->data, 0, storage->size);
    for (int table = 0; table < TABLE_COUNT; table++) in->tables[table] = storage->data + offsets[table];
    in->next = memcpy(storage->data + offsets[TABLE_COUNT], in->next, rest);
    in->end = in->next + rest;
    return EVQ_OK;
}

static evq_status refuse_stored_schema(const input *in, evq_error *error) {
    return evqi_error_set(error, EVQ_ERROR_MALFORMED, "its schema %s", in->fault);
}

evq_status evqi_schema_read(const uint8_t *data, size_t size, evqi_buffer *storage, const evq_schema **schema,
                            evq_error *error) {
    input in = {.next = data, .end = data + size};
    uint64_t least_size = 0;
    for (int table = 0; table < TABLE_COUNT; table++) {
        in.counts[table] = (uint32_t)get_stored_number(&in, 4);
        least_size += (uint64_t)in.counts[table] * entry_sizes[table].least_stored;
    }
    require_of_schema(&in, least_size <= size, "counts more parts than it has room for");
    if (in.fault) return refuse_stored_schema(&in, error);

    const evq_status status = make_tables(&in, storage, error);
    if (status != EVQ_OK) return status;
    evq_schema *result = (evq_schema *)(void *)storage->data;
    get_schema(&in, result);
    if (in.fault) return refuse_stored_schema(&in, error);
    evq_error cause;
    if (evqi_schema_check(result, &cause) != EVQ_OK) {
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "%s", cause.message);
    }
    *schema = result;
    return EVQ_OK;
}
