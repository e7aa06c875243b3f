/* Checking, copying and laying out enums, structs and fields. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/args.h"
#include "base/error.h"
#include "base/fields.h"
#include "builder/builder.h"
#include "builder/identity.h"

static bool refuse_type(evq_builder *builder, const char *name, const char *fault, uint32_t limit) {
    return evqi_builder_fail(builder, EVQ_ERROR_SCHEMA, "`%s` is past the limit of %" PRIu32 " %s", name,
                             limit, fault);
}

static bool refuse_part(evq_builder *builder, const char *owner, const char *name, const char *fault) {
    return evqi_builder_fail(builder, EVQ_ERROR_SCHEMA, "`%s.%s` %s", owner, name, fault);
}

/* Claims a name, and those in `former_names`, among the fields or members of one type. */
static bool claim_part_names(evq_builder *builder, const evqi_built_type *owner, const char *owner_name,
                             const char *name, const char *const *former_names) {
    for (; name; name = former_names ? *former_names++ : NULL) {
        if (evqi_builder_find(builder, EVQI_PART_BY_NAME, name, (uintptr_t)owner))
            return refuse_part(builder, owner_name, name, "is declared twice");
        if (!evqi_builder_index(builder, EVQI_PART_BY_NAME, name, (uintptr_t)owner, builder)) return false;
    }
    return true;
}

static bool index_type(evq_builder *builder, evqi_built_type *type) {
    return evqi_builder_index(builder, EVQI_TYPE_BY_ADDRESS, NULL, (uintptr_t)type, type);
}

/* ---- Enums ---- */

static int compare_member_values(const void *a, const void *b) {
    const uint64_t x = ((const evq_enum_member *)a)->value, y = ((const evq_enum_member *)b)->value;
    return (x > y) - (x < y);
}

/* Saves and JSON store a value by names, so each value needs exactly one spelling. It reorders `members`. */
static bool check_member_values(evq_builder *builder, const evq_enum_info *info, evq_enum_member *members) {
    const evq_kind kind = (evq_kind)info->kind;
    uint64_t named_bits = 0;
    qsort(members, info->member_count, sizeof *members, compare_member_values);
    for (uint32_t i = 0; i < info->member_count; i++) {
        const uint64_t value = members[i].value;
        if (!evqi_kind_holds(kind, value, evqi_kind_is_signed(kind) && value > INT64_MAX)) {
            return evqi_builder_fail(builder, EVQ_ERROR_SCHEMA, "`%s.%s` is out of range for `%s`",
                                     info->name, members[i].name, evqi_kind_name(kind));
        }
        if (i && members[i - 1].value == value) {
            return evqi_builder_fail(builder, EVQ_ERROR_SCHEMA, "`%s.%s` and `%s` have the same value",
                                     info->name, members[i - 1].name, members[i].name);
        }
        if (!(value & (value - 1))) named_bits |= value;
        if (info->is_flags && value & ~named_bits)
            return refuse_part(builder, info->name, members[i].name,
                               "holds a bit that has no name of its own");
    }
    return !info->is_flags || named_bits ||
           evqi_builder_fail(builder, EVQ_ERROR_SCHEMA, "`%s` has no flags: add a member that is not 0",
                             info->name);
}

static evqi_built_type *copy_enum(evq_builder *builder, const evq_enum_info *given) {
    evqi_built_type *type = evqi_builder_allocate(builder, 1, sizeof *type);
    if (!type) return NULL;
    evq_enum_info *info = &type->as.enum_info;
    *info = *given;
    if (!evqi_builder_keep_name(builder, &info->name, "an enum")) return NULL;
    const evq_kind kind = (evq_kind)info->kind;
    const char *fault = NULL;
    if (info->is_flags && evqi_kind_is_signed(kind)) fault = "holds flags, so its integer must be unsigned";
    if (!evqi_kind_is_integer(kind)) fault = "must be held in a kind of integer";
    if (!info->member_count || !info->members) fault = "has no members";
    if (fault) {
        evqi_builder_fail(builder, EVQ_ERROR_SCHEMA, "enum `%s` %s", info->name, fault);
        return NULL;
    }

    evq_enum_member *members = evqi_builder_allocate(builder, info->member_count, 2 * sizeof *members);
    if (!members) return NULL;
    evq_enum_member *sorted = members + info->member_count;
    for (uint32_t i = 0; i < info->member_count; i++) {
        evq_enum_member member = given->members[i];
        if (!evqi_builder_keep_name(builder, &member.name, "an enum's member") ||
            !evqi_builder_keep_former_names(builder, &member.former_names, false) ||
            !claim_part_names(builder, type, info->name, member.name, member.former_names)) {
            return NULL;
        }
        members[i] = sorted[i] = member;
    }
    info->members = members;
    if (!check_member_values(builder, info, sorted)) return NULL;
    type->digest = evqi_enum_digest(info, sorted);
    type->nesting = 1;
    return index_type(builder, type) ? type : NULL;
}

/* ---- Defaults ---- */

static bool is_value_of_enum(const evq_enum_info *info, uint64_t value) {
    if (!info->is_flags) return evqi_member_with_value(info, value) != NULL;
    for (uint32_t i = 0; i < info->member_count; i++) value &= ~info->members[i].value;
    return !value;
}

/* What is wrong with the values of a field in the struct at `parent`, or NULL. */
static const char *default_fault(const evq_field *field, const void *parent) {
    const evq_array array = evqi_field_items(field, parent);
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < array.count; i++) {
        const void *item = (const char *)array.items + i * evqi_item_size(field);
        const char *text = field->kind == EVQ_KIND_STRING ? *(const char *const *)item : NULL;
        if (field->kind == EVQ_KIND_VARIANT && ((const evq_variant *)item)->kind == EVQ_VARIANT_STRING)
            text = ((const evq_variant *)item)->as.string;
        if (text && strlen(text) > EVQI_MAX_DEFAULT_STRING)
            return "has a default past the limit of 4095 bytes";
        if (field->enum_info &&
            !is_value_of_enum(field->enum_info, evqi_load_integer(evqi_stored_kind(field), item)))
            return "has a default that is no member of its enum";
        for (uint32_t j = 0; field->struct_info && !fault && j < field->struct_info->field_count; j++)
            fault = default_fault(&field->struct_info->fields[j], item);
    }
    return fault;
}

static bool keep_default(evq_builder *builder, const char *owner, evq_field *field) {
    evq_field alone = *field;
    alone.offset = 0;
    const evq_struct_info holder = {
        .fields = &alone, .field_count = 1, .size = (uint32_t)evqi_field_size(field), .has_indirect = true};
    size_t size;
    if (evqi_args_measure(&holder, field->default_value, &size, &builder->error)) return false;
    const size_t alignment = evqi_item_alignment(field);
    void *copy = evqi_builder_allocate(builder, size + alignment - 1, 1);
    if (!copy) return false;
    copy = evqi_align(copy, alignment);
    evqi_args_copy(&holder, field->default_value, copy);
    field->default_value = copy;
    const char *fault = default_fault(&alone, copy);
    return !fault || refuse_part(builder, owner, field->name, fault);
}

/* ---- Fields ---- */

static evqi_built_type *copy_struct(evq_builder *builder, const evq_struct_info *given, int depth);

/* The builder's own version of a field's enum or struct. */
static evqi_built_type *own_type_for(evq_builder *builder, const evq_field *field, int depth) {
    const uintptr_t address = (uintptr_t)evqi_built_type_of(field);
    evqi_built_type *type = evqi_builder_find(builder, EVQI_TYPE_BY_ADDRESS, NULL, address);
    if (!type) type = evqi_builder_find(builder, EVQI_COPY_BY_ADDRESS, NULL, address);
    if (type) return type;
    type = field->enum_info ? copy_enum(builder, field->enum_info)
                            : copy_struct(builder, field->struct_info, depth + 1);
    return type && evqi_builder_index(builder, EVQI_COPY_BY_ADDRESS, NULL, address, type) ? type : NULL;
}

static const char *field_fault(const evq_field *field) {
    if (field->kind < EVQ_KIND_BOOL || field->kind > EVQ_KIND_STRUCT) return "has no valid kind";
    if (field->shape > EVQ_SHAPE_VARIABLE_ARRAY) return "has no valid shape";
    if ((field->kind == EVQ_KIND_ENUM) != (field->enum_info != NULL))
        return "needs both EVQ_KIND_ENUM and an `enum_info`, or neither";
    if ((field->kind == EVQ_KIND_STRUCT) != (field->struct_info != NULL))
        return "needs both EVQ_KIND_STRUCT and a `struct_info`, or neither";
    if (field->is_target && !evqi_kind_is_integer((evq_kind)field->kind))
        return "is a target, so it must be an integer";
    if (field->shape != EVQ_SHAPE_FIXED_ARRAY)
        return field->length ? "has a length, but is no fixed array" : NULL;
    return field->length && field->length <= EVQI_MAX_ARRAY_LENGTH ? NULL : "must have 1 to 1048576 items";
}

/* Makes a field of `owner` the builder's own, and adds to `owner` what follows from holding it. */
static bool keep_field(evq_builder *builder, evqi_built_type *owner, evq_field *field, int depth) {
    evq_struct_info *info = &owner->as.struct_info;
    if (!evqi_builder_keep_name(builder, &field->name, "a field") ||
        !evqi_builder_keep_former_names(builder, &field->former_names, false) ||
        !claim_part_names(builder, owner, info->name, field->name, field->former_names)) {
        return false;
    }
    const char *fault = field_fault(field);
    if (fault) return refuse_part(builder, info->name, field->name, fault);
    if (evqi_built_type_of(field)) {
        const evqi_built_type *type = own_type_for(builder, field, depth);
        if (!type) return false;
        if (field->enum_info) field->enum_info = &type->as.enum_info;
        if (field->struct_info) field->struct_info = &type->as.struct_info;
        if (owner->nesting <= type->nesting) owner->nesting = type->nesting + 1;
        owner->has_ptr |= type->has_ptr;
    }
    owner->has_ptr |= field->kind == EVQ_KIND_PTR;
    info->has_indirect |= field->shape == EVQ_SHAPE_VARIABLE_ARRAY || field->kind == EVQ_KIND_STRING ||
                          field->kind == EVQ_KIND_VARIANT ||
                          (field->struct_info && field->struct_info->has_indirect);
    if ((uint64_t)field->length * evqi_item_size(field) > EVQI_MAX_STRUCT_SIZE)
        return refuse_type(builder, info->name, "bytes", EVQI_MAX_STRUCT_SIZE);
    return !field->default_value || keep_default(builder, info->name, field);
}

/* ---- Structs ---- */

static bool place_field(evq_builder *builder, evq_struct_info *info, evq_field *field) {
    const size_t alignment =
        field->shape == EVQ_SHAPE_VARIABLE_ARRAY ? _Alignof(evq_array) : evqi_item_alignment(field);
    field->offset = (uint32_t)evqi_round_up(info->size, alignment);
    info->size = field->offset + (uint32_t)evqi_field_size(field);
    if (info->alignment < alignment) info->alignment = (uint32_t)alignment;
    return info->size <= EVQI_MAX_STRUCT_SIZE ||
           refuse_type(builder, info->name, "bytes", EVQI_MAX_STRUCT_SIZE);
}

/* The base is as a first member would be in C, and keeps its own layout. `name` is the builder's own. */
static bool lay_out_struct(evq_builder *builder, evqi_built_type *type, const char *name,
                           const evq_struct_info *base, const evq_field *added, uint32_t added_count,
                           int depth) {
    const uint32_t inherited = base ? base->field_count : 0;
    if (added_count && !added)
        return evqi_builder_fail(builder, EVQ_ERROR_ARGUMENT, "the fields of `%s` are NULL", name);
    if ((uint64_t)inherited + added_count > EVQI_MAX_FIELDS)
        return refuse_type(builder, name, "fields", EVQI_MAX_FIELDS);
    evq_field *fields = evqi_builder_allocate(builder, inherited + added_count, sizeof *fields);
    if (!fields) return false;
    evq_struct_info *info = &type->as.struct_info;
    *info = (evq_struct_info){.name = name,
                              .fields = fields,
                              .field_count = inherited + added_count,
                              .size = base ? base->size : 0,
                              .alignment = base ? base->alignment : 1};
    type->nesting = 1;
    for (uint32_t i = 0; i < info->field_count; i++) {
        fields[i] = i < inherited ? base->fields[i] : added[i - inherited];
        if (!keep_field(builder, type, &fields[i], depth)) return false;
        if (i >= inherited && !place_field(builder, info, &fields[i])) return false;
        if ((uint64_t)fields[i].offset + evqi_field_size(&fields[i]) > info->size)
            return refuse_part(builder, name, fields[i].name, "lies outside its struct");
    }
    info->size = (uint32_t)evqi_round_up(info->size ? info->size : 1, info->alignment);
    return true;
}

bool evqi_builder_lay_out(evq_builder *builder, evqi_built_type *type, const char *name,
                          const evq_struct_info *base, const evq_field *fields, uint32_t field_count) {
    return lay_out_struct(builder, type, name, base, fields, field_count, 0);
}

static evqi_built_type *make_struct(evq_builder *builder, const char *name, const evq_struct_info *base,
                                    const evq_field *fields, uint32_t field_count, int depth) {
    evqi_built_type *type = evqi_builder_allocate(builder, 1, sizeof *type);
    if (!type || !evqi_builder_keep_name(builder, &name, "a struct")) return NULL;
    if (depth <= EVQI_MAX_NESTING && !lay_out_struct(builder, type, name, base, fields, field_count, depth))
        return NULL;
    if (depth > EVQI_MAX_NESTING || type->nesting > EVQI_MAX_NESTING) {
        refuse_type(builder, name, "types within types", EVQI_MAX_NESTING);
        return NULL;
    }
    type->digest = evqi_struct_digest(&type->as.struct_info);
    return index_type(builder, type) ? type : NULL;
}

/* Another schema's struct keeps its layout, which may be that of an engine's own type. */
static evqi_built_type *copy_struct(evq_builder *builder, const evq_struct_info *given, int depth) {
    const uint32_t alignment = given->alignment;
    if (!given->size || !alignment || alignment & (alignment - 1) || alignment > EVQ_MAX_ALIGNMENT ||
        (given->field_count && !given->fields)) {
        evqi_builder_fail(builder, EVQ_ERROR_SCHEMA,
                          "struct `%s` has no layout: make it with evq_builder_add_struct",
                          given->name ? given->name : "?");
        return NULL;
    }
    return make_struct(builder, given->name, given, NULL, 0, depth);
}

/* ---- Declaring ---- */

/* Ends the call that made `type`, or failed to. */
static const void *declare_type(evq_builder *builder, evqi_built_type *type, evq_error *error) {
    const char *name = type ? type->as.struct_info.name : NULL; /* an enum's is in the same place */
    if (type && evqi_builder_find(builder, EVQI_TYPE_BY_NAME, name, 0)) {
        refuse_part(builder, builder->schema.name, name, "is declared twice");
    } else if (type) {
        evqi_builder_index(builder, EVQI_TYPE_BY_NAME, name, 0, type);
    }
    return evqi_builder_end(builder, error) ? NULL : type;
}

const evq_enum_info *evq_builder_add_enum(evq_builder *builder, const evq_enum_info *info, evq_error *error) {
    return declare_type(builder, evqi_builder_begin(builder, info) ? copy_enum(builder, info) : NULL, error);
}

const evq_struct_info *evq_builder_add_struct(evq_builder *builder, const char *name, const evq_field *fields,
                                              uint32_t field_count, evq_error *error) {
    const bool has_begun = evqi_builder_begin(builder, name);
    return declare_type(builder, has_begun ? make_struct(builder, name, NULL, fields, field_count, 1) : NULL,
                        error);
}
