/* The rules by which a script's value becomes a field's, for objects and JSON alike. */
#ifndef EVQI_ASSIGN_H
#define EVQI_ASSIGN_H

#include <evq/variant.h>

#include "base/fields.h"
#include "base/floats.h"
#include "base/path.h"

/* A variant that can also hold the upper half of u64. */
typedef struct evqi_value {
    evq_variant variant;
    bool is_huge; /* the integer's bits are a u64 above INT64_MAX */
} evqi_value;

/* An integer from its bits, as evqi_load_integer gives them. */
static inline evqi_value evqi_integer_value(uint64_t bits, bool is_signed) {
    return (evqi_value){evq_int((int64_t)bits), !is_signed && bits > INT64_MAX};
}

/* A float from its bits, as evqi_load_float gives them. */
static inline evqi_value evqi_float_value(uint64_t bits) {
    evqi_value value = {.variant = {.kind = EVQ_VARIANT_FLOAT}};
    evqi_store_float(EVQ_KIND_F64, &value.variant.as, bits);
    return value;
}

/* Converts `value` to one of the field's values, if it fits. A string stays borrowed. */
evq_status evqi_assign(const evq_field *field, evqi_value value, evqi_scalar *item, const evqi_path *path,
                       evq_error *error);

/* Starts a message that says what the field takes, and ends in "not ". Returns EVQ_ERROR_VALUE. */
evq_status evqi_refuse_value(const evq_field *field, const evqi_path *path, evq_error *error);

#endif
