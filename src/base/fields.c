#include "base/fields.h"

#include <string.h>

#define KIND(name, type)                                                                                     \
    { name, sizeof(type), _Alignof(type) }

const evqi_kind_info evqi_kinds[EVQ_KIND_STRUCT + 1] = {
    [EVQ_KIND_BOOL] = KIND("bool", bool),
    [EVQ_KIND_I8] = KIND("i8", int8_t),
    [EVQ_KIND_I16] = KIND("i16", int16_t),
    [EVQ_KIND_I32] = KIND("i32", int32_t),
    [EVQ_KIND_I64] = KIND("i64", int64_t),
    [EVQ_KIND_U8] = KIND("u8", uint8_t),
    [EVQ_KIND_U16] = KIND("u16", uint16_t),
    [EVQ_KIND_U32] = KIND("u32", uint32_t),
    [EVQ_KIND_U64] = KIND("u64", uint64_t),
    [EVQ_KIND_F32] = KIND("f32", float),
    [EVQ_KIND_F64] = KIND("f64", double),
    [EVQ_KIND_STRING] = KIND("string", const char *),
    [EVQ_KIND_VARIANT] = KIND("variant", evq_variant),
    [EVQ_KIND_PTR] = KIND("ptr", void *),
    [EVQ_KIND_ENUM] = {"enum", 0, 0},
    [EVQ_KIND_STRUCT] = {"struct", 0, 0},
};

uint64_t evqi_kind_max(evq_kind kind) {
    return UINT64_MAX >> (64 - 8 * evqi_kind_size(kind) + evqi_kind_is_signed(kind));
}

int64_t evqi_kind_min(evq_kind kind) {
    return evqi_kind_is_signed(kind) ? -(int64_t)evqi_kind_max(kind) - 1 : 0;
}

bool evqi_kind_holds(evq_kind kind, uint64_t bits, bool is_negative) {
    return is_negative ? (int64_t)bits >= evqi_kind_min(kind) : bits <= evqi_kind_max(kind);
}

size_t evqi_item_size(const evq_field *field) {
    return field->kind == EVQ_KIND_STRUCT ? field->struct_info->size
                                          : evqi_kind_size(evqi_stored_kind(field));
}

size_t evqi_item_alignment(const evq_field *field) {
    if (field->kind == EVQ_KIND_STRUCT) return field->struct_info->alignment;
    return evqi_kinds[evqi_stored_kind(field)].alignment;
}

static size_t items_in_place(const evq_field *field) {
    return field->shape == EVQ_SHAPE_FIXED_ARRAY ? field->length : 1;
}

size_t evqi_field_size(const evq_field *field) {
    if (field->shape == EVQ_SHAPE_VARIABLE_ARRAY) return sizeof(evq_array);
    return evqi_item_size(field) * items_in_place(field);
}

evq_array evqi_field_items(const evq_field *field, const void *parent) {
    const char *place = (const char *)parent + field->offset;
    evq_array array = {place, items_in_place(field)};
    if (field->shape == EVQ_SHAPE_VARIABLE_ARRAY) memcpy(&array, place, sizeof array);
    return array;
}

uint64_t evqi_load_integer(evq_kind kind, const void *place) {
    switch (kind) {
    case EVQ_KIND_I8: return (uint64_t)(*(const int8_t *)place);
    case EVQ_KIND_I16: return (uint64_t)(*(const int16_t *)place);
    case EVQ_KIND_I32: return (uint64_t)(*(const int32_t *)place);
    case EVQ_KIND_U8: return *(const uint8_t *)place;
    case EVQ_KIND_U16: return *(const uint16_t *)place;
    case EVQ_KIND_U32: return *(const uint32_t *)place;
    default: return *(const uint64_t *)place;
    }
}

void evqi_store_integer(evq_kind kind, void *place, uint64_t bits) {
    switch (evqi_kind_size(kind)) {
    case 1: *(uint8_t *)place = (uint8_t)bits; break;
    case 2: *(uint16_t *)place = (uint16_t)bits; break;
    case 4: *(uint32_t *)place = (uint32_t)bits; break;
    default: *(uint64_t *)place = bits; break;
    }
}

bool evqi_was_named(const char *const *former_names, const char *name) {
    for (; former_names && *former_names; former_names++) {
        if (strcmp(*former_names, name) == 0) return true;
    }
    return false;
}

const evq_field *evqi_find_field(const evq_struct_info *info, const char *name) {
    const evq_field *renamed = NULL;
    for (uint32_t i = 0; i < info->field_count; i++) {
        if (strcmp(info->fields[i].name, name) == 0) return &info->fields[i];
        if (evqi_was_named(info->fields[i].former_names, name)) renamed = &info->fields[i];
    }
    return renamed;
}

const evq_field *evqi_find_stored_field(const evq_struct_info *stored, const evq_field *field,
                                        uint32_t index) {
    if (index < stored->field_count && strcmp(stored->fields[index].name, field->name) == 0)
        return &stored->fields[index];
    const evq_field *found = evqi_find_field(stored, field->name);
    for (const char *const *name = field->former_names; !found && name && *name; name++)
        found = evqi_find_field(stored, *name);
    return found;
}

const evq_enum_member *evqi_find_member(const evq_enum_info *info, const char *name) {
    const evq_enum_member *renamed = NULL;
    for (uint32_t i = 0; i < info->member_count; i++) {
        if (strcmp(info->members[i].name, name) == 0) return &info->members[i];
        if (evqi_was_named(info->members[i].former_names, name)) renamed = &info->members[i];
    }
    return renamed;
}

const evq_enum_member *evqi_member_with_value(const evq_enum_info *info, uint64_t value) {
    for (uint32_t i = 0; i < info->member_count; i++) {
        if (info->members[i].value == value) return &info->members[i];
    }
    return NULL;
}

bool evqi_is_union_of_members(const evq_enum_info *info, uint64_t value) {
    uint64_t named = 0;
    for (uint32_t i = 0; i < info->member_count && named != value; i++) {
        if (!(info->members[i].value & ~value)) named |= info->members[i].value;
    }
    return named == value;
}

const evq_enum_member *evqi_take_flag(const evq_enum_info *info, uint64_t value, uint64_t *rest) {
    const uint64_t bit = *rest & (0 - *rest);
    const evq_enum_member *member = bit ? evqi_member_with_value(info, bit) : NULL;
    for (uint32_t i = 0; !member && i < info->member_count; i++) {
        if (info->members[i].value & bit && !(info->members[i].value & ~value)) member = &info->members[i];
    }
    if (member) *rest &= ~member->value;
    return member;
}

void evqi_init_item(const evq_field *field, void *place) {
    if (field->kind == EVQ_KIND_STRUCT) {
        evqi_init_struct(field->struct_info, place);
    } else if (field->kind == EVQ_KIND_STRING) {
        *(const char **)place = "";
    } else if (field->kind == EVQ_KIND_ENUM && !evqi_enum_has(field->enum_info, 0)) {
        evqi_store_integer((evq_kind)field->enum_info->kind, place, field->enum_info->members[0].value);
    } else {
        memset(place, 0, evqi_item_size(field));
    }
}

void evqi_init_struct(const evq_struct_info *info, void *place) {
    memset(place, 0, info->size);
    for (uint32_t i = 0; i < info->field_count; i++) {
        const evq_field *field = &info->fields[i];
        char *items = (char *)place + field->offset;
        if (field->default_value) {
            memcpy(items, field->default_value, evqi_field_size(field));
        } else if (field->shape != EVQ_SHAPE_VARIABLE_ARRAY) {
            const size_t size = evqi_item_size(field);
            for (size_t j = 0; j < items_in_place(field); j++) evqi_init_item(field, items + j * size);
        }
    }
}
