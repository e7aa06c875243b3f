/* The schema's `variant`: a value whose kind is chosen at run time, as in a script. */
#ifndef EVQ_VARIANT_H
#define EVQ_VARIANT_H

#include <stdbool.h>
#include <stdint.h>

#include "compiler.h"

EVQ_BEGIN_HEADER

typedef enum evq_variant_kind {
    EVQ_VARIANT_NOTHING,
    EVQ_VARIANT_BOOL,
    EVQ_VARIANT_INT,
    EVQ_VARIANT_FLOAT,
    EVQ_VARIANT_STRING
} evq_variant_kind;

/* All zero is nothing. A variant borrows its string; posting copies it, like any other. */
typedef struct evq_variant {
    uint32_t kind; /* an evq_variant_kind, at a width that no compiler flag changes */
    union {
        int64_t integer;
        double real;
        const char *string;
        bool boolean;
    } as;
} evq_variant;

EVQ_INLINE evq_variant evq_nothing(void) {
    evq_variant variant = {EVQ_VARIANT_NOTHING, {0}};
    return variant;
}

EVQ_INLINE evq_variant evq_bool(bool value) {
    evq_variant variant = {EVQ_VARIANT_BOOL, {0}};
    variant.as.boolean = value;
    return variant;
}

EVQ_INLINE evq_variant evq_int(int64_t value) {
    evq_variant variant = {EVQ_VARIANT_INT, {value}};
    return variant;
}

EVQ_INLINE evq_variant evq_float(double value) {
    evq_variant variant = {EVQ_VARIANT_FLOAT, {0}};
    variant.as.real = value;
    return variant;
}

EVQ_INLINE evq_variant evq_string(const char *value) {
    evq_variant variant = {EVQ_VARIANT_STRING, {0}};
    variant.as.string = value;
    return variant;
}

EVQ_END_HEADER

#endif
