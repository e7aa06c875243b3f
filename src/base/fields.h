/* Reading and writing single fields through the reflection tables. */
#ifndef EVQI_FIELDS_H
#define EVQI_FIELDS_H

#include <evq/schema.h>

/* The schema's spelling of a kind, such as "u32". */
const char *evqi_kind_name(evq_kind kind);

static inline bool evqi_kind_is_signed(evq_kind kind) {
    return kind >= EVQ_KIND_I8 && kind <= EVQ_KIND_I64;
}

static inline bool evqi_kind_is_integer(evq_kind kind) {
    return kind >= EVQ_KIND_I8 && kind <= EVQ_KIND_U64;
}

/* The size in memory of any kind but an enum or a struct. */
size_t evqi_kind_size(evq_kind kind);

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

/* The first member with this value, or NULL. */
const evq_enum_member *evqi_member_with_value(const evq_enum_info *info, uint64_t value);

/* Gives a struct its defaults. Strings and arrays in it then point into the tables. */
void evqi_init_struct(const evq_struct_info *info, void *place);

/* Gives one value of a field, such as a new array item, what its type starts as. */
void evqi_init_item(const evq_field *field, void *place);

#endif
