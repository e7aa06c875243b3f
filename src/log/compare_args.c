/* Comparing arguments, value by value. */
#include "base/fields.h"
#include "base/floats.h"
#include "base/path.h"
#include "base/utf8.h"
#include "log/compare.h"
#include "json/json_write.h"

enum { SHOWN_SIZE = 44 };

/* One value, or the struct that holds a field. */
typedef struct operand {
    const evq_field *field;
    const void *place;
    const evq_field *recorded; /* the field as the log has it, which only the first of two values needs */
} operand;

bool evqi_tell_values(const evqi_comparison *comparison, const char *a, const char *b) {
    evqi_error_append(comparison->difference, " is %s %s and %s %s", a, comparison->first, b,
                      comparison->second);
    return true;
}

/* ---- Single values ---- */

static uint64_t as_float(operand v) {
    const evq_kind kind = (evq_kind)v.field->kind;
    if (evqi_kind_is_float(kind)) return evqi_load_float(kind, v.place);
    const uint64_t bits = evqi_load_integer(kind, v.place);
    return evqi_float_bits(evqi_kind_is_signed(kind) ? (double)(int64_t)bits : (double)bits);
}

/* Bit for bit, except that processors make different NaNs. */
static bool are_same_float(uint64_t a, uint64_t b) {
    return a == b || (evqi_float_is_nan(a) && evqi_float_is_nan(b));
}

static bool are_same_number(operand a, operand b) {
    const evq_kind a_kind = (evq_kind)a.field->kind, b_kind = (evq_kind)b.field->kind;
    if (evqi_kind_is_float(a_kind) || evqi_kind_is_float(b_kind)) {
        if (are_same_float(as_float(a), as_float(b))) return true;
        /* An argument that was widened now keeps digits that the log never had. */
        return a.recorded->kind == EVQ_KIND_F32 && b_kind == EVQ_KIND_F64 &&
               are_same_float(evqi_round_float(EVQ_KIND_F32, as_float(a)),
                              evqi_round_float(EVQ_KIND_F32, as_float(b)));
    }
    const uint64_t bits = evqi_load_integer(a_kind, a.place);
    if (bits != evqi_load_integer(b_kind, b.place)) return false;
    return bits <= INT64_MAX || evqi_kind_is_signed(a_kind) == evqi_kind_is_signed(b_kind);
}

/* A stored enum may give two members one name, so the one at the same position goes first. */
static const evq_enum_member *counterpart(const evq_enum_info *from, const evq_enum_member *member,
                                          const evq_enum_info *to) {
    const size_t position = (size_t)(member - from->members);
    return position < to->member_count && !strcmp(to->members[position].name, member->name)
               ? &to->members[position]
               : evqi_find_member(to, member->name);
}

/* Member by member, by name, since their values may have changed. */
static bool are_same_member(operand a, operand b) {
    const evq_enum_info *a_info = a.field->enum_info, *b_info = b.field->enum_info;
    const uint64_t bits = evqi_load_integer((evq_kind)a_info->kind, a.place);
    uint64_t expected = 0;
    for (uint64_t rest = a_info->is_flags ? bits : 1; rest;) {
        const evq_enum_member *recorded =
            a_info->is_flags ? evqi_take_flag(a_info, bits, &rest) : evqi_member_with_value(a_info, bits);
        const evq_enum_member *member = recorded ? counterpart(a_info, recorded, b_info) : NULL;
        if (!member) return false;
        expected |= member->value;
        if (!a_info->is_flags) break;
    }
    return expected == evqi_load_integer((evq_kind)b_info->kind, b.place);
}

/* A query's handler may leave a NULL. */
static bool are_same_string(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "") == 0;
}

static bool are_same_variant(const evq_variant *a, const evq_variant *b) {
    if (a->kind != b->kind) return false;
    switch (a->kind) {
    case EVQ_VARIANT_BOOL: return a->as.boolean == b->as.boolean;
    case EVQ_VARIANT_INT: return a->as.integer == b->as.integer;
    case EVQ_VARIANT_FLOAT:
        return are_same_float(evqi_load_float(EVQ_KIND_F64, &a->as), evqi_load_float(EVQ_KIND_F64, &b->as));
    case EVQ_VARIANT_STRING: return are_same_string(a->as.string, b->as.string);
    default: return true;
    }
}

static bool are_same(operand a, operand b) {
    if (evqi_kind_is_number((evq_kind)a.field->kind) && evqi_kind_is_number((evq_kind)b.field->kind))
        return are_same_number(a, b);
    switch (a.field->kind == b.field->kind ? a.field->kind : 0) {
    case EVQ_KIND_BOOL: return *(const bool *)a.place == *(const bool *)b.place;
    case EVQ_KIND_STRING:
        return are_same_string(*(const char *const *)a.place, *(const char *const *)b.place);
    case EVQ_KIND_VARIANT: return are_same_variant(a.place, b.place);
    case EVQ_KIND_ENUM: return are_same_member(a, b);
    default: return false;
    }
}

static const char *value_as_text(operand v, char text[SHOWN_SIZE]) {
    evqi_text out = {.data = text, .capacity = SHOWN_SIZE};
    evqi_json_item(&out, v.field, v.place);
    if (out.length >= SHOWN_SIZE) evqi_end_with_dots(text, SHOWN_SIZE);
    return text;
}

/* ---- Structs and arrays ---- */

static bool structs_differ(const evqi_comparison *comparison, operand a, operand b, const evqi_path *parent);

static bool values_differ(const evqi_comparison *comparison, operand a, operand b, const evqi_path *path) {
    if (a.field->kind == EVQ_KIND_STRUCT && b.field->kind == EVQ_KIND_STRUCT)
        return structs_differ(comparison, a, b, path);
    if (are_same(a, b)) return false;
    char a_text[SHOWN_SIZE], b_text[SHOWN_SIZE];
    evqi_error_append_path(comparison->difference, path);
    return evqi_tell_values(comparison, value_as_text(a, a_text), value_as_text(b, b_text));
}

static bool field_differs(const evqi_comparison *comparison, operand a, operand b, const evqi_path *parent) {
    evqi_path path = {parent, b.field->name, EVQI_NO_INDEX};
    evq_array a_items = evqi_field_items(a.field, a.place);
    const evq_array b_items = evqi_field_items(b.field, b.place);
    if (a.recorded->shape == EVQ_SHAPE_FIXED_ARRAY && a.recorded->length < a_items.count)
        a_items.count = a.recorded->length;
    const bool has_grown = b.field->shape == EVQ_SHAPE_FIXED_ARRAY && b_items.count > a_items.count;
    if (a_items.count != b_items.count && !has_grown) {
        char a_text[SHOWN_SIZE], b_text[SHOWN_SIZE];
        evqi_json_integer(&(evqi_text){.data = a_text, .capacity = SHOWN_SIZE}, a_items.count, false);
        evqi_json_integer(&(evqi_text){.data = b_text, .capacity = SHOWN_SIZE}, b_items.count, false);
        evqi_error_append(comparison->difference, "the length of ");
        evqi_error_append_path(comparison->difference, &path);
        return evqi_tell_values(comparison, a_text, b_text);
    }
    const size_t a_size = evqi_item_size(a.field), b_size = evqi_item_size(b.field);
    for (size_t i = 0; i < a_items.count; i++) {
        if (b.field->shape != EVQ_SHAPE_SINGLE) path.index = i;
        a.place = (const char *)a_items.items + i * a_size;
        b.place = (const char *)b_items.items + i * b_size;
        if (values_differ(comparison, a, b, &path)) return true;
    }
    return false;
}

static bool structs_differ(const evqi_comparison *comparison, operand a, operand b, const evqi_path *parent) {
    const evq_struct_info *a_info = a.field->struct_info, *b_info = b.field->struct_info;
    const bool is_as_recorded = a.recorded == a.field || a.recorded->kind != EVQ_KIND_STRUCT;
    for (uint32_t i = 0; i < b_info->field_count; i++) {
        const evq_field *b_field = &b_info->fields[i], *a_field = evqi_find_stored_field(a_info, b_field, i);
        const evq_field *recorded =
            is_as_recorded ? a_field : evqi_find_stored_field(a.recorded->struct_info, b_field, i);
        if (a_field && recorded &&
            field_differs(comparison, (operand){a_field, a.place, recorded},
                          (operand){b_field, b.place, NULL}, parent))
            return true;
    }
    return false;
}

static evq_field field_holding(const evq_type_info *type) {
    return (evq_field){.kind = EVQ_KIND_STRUCT, .struct_info = &type->args};
}

bool evqi_args_differ(const evqi_comparison *comparison, const evq_event *a, const evq_type_info *recorded_as,
                      const evq_event *b) {
    if (!a->args || !b->args) return false;
    const evq_type_info *a_type = &a->schema->types[a->type], *b_type = &b->schema->types[b->type];
    const evq_field a_field = field_holding(a_type), b_field = field_holding(b_type),
                    recorded = field_holding(recorded_as ? recorded_as : a_type);
    return structs_differ(comparison, (operand){&a_field, a->args, recorded_as ? &recorded : &a_field},
                          (operand){&b_field, b->args, NULL},
                          &(evqi_path){NULL, b_type->name, EVQI_NO_INDEX});
}
