/* Reading and writing single fields through the reflection tables. */
#ifndef EVQI_FIELDS_H
#define EVQI_FIELDS_H

#include <evq/schema.h>
#include <evq/variant.h>

/* Room for one value of any kind but a struct. */
typedef union evqi_scalar {
    evq_variant variant;
    const char *string;
    void *pointer;
    bool boolean;
    float f32;
    double f64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
} evqi_scalar;

/* The size and alignment are those in memory, and 0 for an enum or a struct. */
typedef struct evqi_kind_info {
    const char *name;
    uint8_t size, alignment;
} evqi_kind_info;

extern const evqi_kind_info evqi_kinds[EVQ_KIND_STRUCT + 1];

/* The schema's spelling of a kind, such as "u32". */
static inline const char *evqi_kind_name(evq_kind kind) {
    return evqi_kinds[kind].name;
}

static inline bool evqi_kind_is_signed(evq_kind kind) {
    return kind >= EVQ_KIND_I8 && kind <= EVQ_KIND_I64;
}

static inline bool evqi_kind_is_integer(evq_kind kind) {
    return kind >= EVQ_KIND_I8 && kind <= EVQ_KIND_U64;
}

static inline bool evqi_kind_is_float(evq_kind kind) {
    return kind == EVQ_KIND_F32 || kind == EVQ_KIND_F64;
}

static inline bool evqi_kind_is_number(evq_kind kind) {
    return evqi_kind_is_integer(kind) || evqi_kind_is_float(kind);
}

/* The size in memory of any kind but an enum or a struct. */
static inline size_t evqi_kind_size(evq_kind kind) {
    return evqi_kinds[kind].size;
}

/* The kind of integer that holds an enum, or else the field's own kind. */
static inline evq_kind evqi_stored_kind(const evq_field *field) {
    return (evq_kind)(field->kind == EVQ_KIND_ENUM ? field->enum_info->kind : field->kind);
}

static inline bool evqi_is_flags(const evq_field *field) {
    return field->kind == EVQ_KIND_ENUM && field->enum_info->is_flags;
}

/* The range of a kind of integer, and whether an integer, as evqi_load_integer gives it, is within it. */
int64_t evqi_kind_min(evq_kind kind);
uint64_t evqi_kind_max(evq_kind kind);
bool evqi_kind_holds(evq_kind kind, uint64_t bits, bool is_negative);

/* The size and alignment in memory of one of a field's values. */
size_t evqi_item_size(const evq_field *field);
size_t evqi_item_alignment(const evq_field *field);

/* The size of the whole field within its struct. */
size_t evqi_field_size(const evq_field *field);

/* A field's values within the struct at `parent`, whatever its shape. */
evq_array evqi_field_items(const evq_field *field, const void *parent);

/* Integers of any width, as 64 bits. Loading extends the sign of a signed kind; storing truncates. */
uint64_t evqi_load_integer(evq_kind kind, const void *place);
void evqi_store_integer(evq_kind kind, void *place, uint64_t bits);

/* Whether `name` is in a table's `former_names`. */
bool evqi_was_named(const char *const *former_names, const char *name);

/* These prefer a present name to a former one, and return NULL if there is neither. */
const evq_field *evqi_find_field(const evq_struct_info *info, const char *name);
const evq_enum_member *evqi_find_member(const evq_enum_info *info, const char *name);

/* The field of a stored struct that today's `field`, at `index` in its own struct, takes its value from: its
 * namesake, or else the first of its former names that was stored. NULL if there is none. */
const evq_field *evqi_find_stored_field(const evq_struct_info *stored, const evq_field *field,
                                        uint32_t index);

/* The first member with this value, or NULL. */
const evq_enum_member *evqi_member_with_value(const evq_enum_info *info, uint64_t value);

/* Whether `value` is a union of members, which 0 is too. */
bool evqi_is_union_of_members(const evq_enum_info *info, uint64_t value);

/* Whether an enum can hold `value`. Most count up from 0, which spares them the search. */
static inline bool evqi_enum_has(const evq_enum_info *info, uint64_t value) {
    if (value < info->member_count && info->members[value].value == value) return true;
    return info->is_flags ? evqi_is_union_of_members(info, value)
                          : evqi_member_with_value(info, value) != NULL;
}

/* Names the bits of flags, from the lowest. `*rest` starts as `value`; each call takes a member out of it,
 * and returns that: one of a single bit wherever there is one. NULL when no more can be named. */
const evq_enum_member *evqi_take_flag(const evq_enum_info *info, uint64_t value, uint64_t *rest);

/* Gives a struct its defaults. Strings and arrays in it then point into the tables. */
void evqi_init_struct(const evq_struct_info *info, void *place);

/* Gives one value of a field, such as a new array item, what its type starts as. */
void evqi_init_item(const evq_field *field, void *place);

#endif
