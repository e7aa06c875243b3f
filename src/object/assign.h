/* The rules by which a script's value becomes a field's, for objects and JSON alike. */
#ifndef EVQI_ASSIGN_H
#define EVQI_ASSIGN_H

#include <evq/variant.h>

#include "object/path.h"

/* A variant that can also hold the upper half of u64. */
typedef struct evqi_value {
    evq_variant variant;
    bool is_huge; /* the integer's bits are a u64 above INT64_MAX */
} evqi_value;

/* Room for one value of any kind but a struct. */
typedef union evqi_item {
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
} evqi_item;

/* An integer from its bits, as evqi_load_integer gives them. */
static inline evqi_value evqi_integer_value(uint64_t bits, bool is_signed) {
    return (evqi_value){evq_int((int64_t)bits), !is_signed && bits > INT64_MAX};
}

/* The kind of integer that holds an enum, or else the field's own kind. */
static inline evq_kind evqi_stored_kind(const evq_field *field) {
    return (evq_kind)(field->kind == EVQ_KIND_ENUM ? field->enum_info->kind : field->kind);
}

/* Converts `value` to one of the field's values, if it fits. A string stays borrowed. */
evq_status evqi_assign(const evq_field *field, evqi_value value, evqi_item *item, const evqi_path *path,
                       evq_error *error);

/* Starts a message that says what the field takes, and ends in "not ". Returns EVQ_ERROR_VALUE. */
evq_status evqi_refuse_value(const evq_field *field, const evqi_path *path, evq_error *error);

#endif
