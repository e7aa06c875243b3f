#include "base/floats.h"

#include <evq/compiler.h>

enum {
    F32_FRACTION_BITS = 23,
    F64_FRACTION_BITS = 52,
    EXTRA_FRACTION_BITS = F64_FRACTION_BITS - F32_FRACTION_BITS,
    EXTRA_EXPONENT_BIAS = 1023 - 127,
    F32_SPECIAL_EXPONENT = 255,
    F32_INFINITY = 0x7f800000,
    F32_NAN = 0x7fc00000
};

/* The bit that a normal f64 implies above its fraction. */
#define F64_LEADING_ONE (UINT64_C(1) << F64_FRACTION_BITS)

/* Both conversions take magnitudes. As processors do, they make a NaN quiet and keep its high bits. */

static uint64_t widen_f32(uint32_t magnitude) {
    const uint64_t shifted = (uint64_t)magnitude << EXTRA_FRACTION_BITS;
    if (magnitude >= F32_INFINITY)
        return shifted | (magnitude == F32_INFINITY ? EVQI_FLOAT_INFINITY : EVQI_FLOAT_NAN);
    if (!magnitude) return 0;
    /* A subnormal f32 is a normal f64, once its highest bit has moved up to be the leading one. */
    const unsigned steps = shifted < F64_LEADING_ONE ? F64_FRACTION_BITS - evqi_highest_bit(shifted) : 0;
    return (shifted << steps) + (EXTRA_EXPONENT_BIAS - steps) * F64_LEADING_ONE;
}

static uint32_t narrow_f64(uint64_t magnitude) {
    const uint64_t fraction = magnitude % F64_LEADING_ONE;
    if (evqi_float_is_nan(magnitude)) return F32_NAN | (uint32_t)(fraction >> EXTRA_FRACTION_BITS);
    const int exponent = (int)(magnitude >> F64_FRACTION_BITS) - EXTRA_EXPONENT_BIAS;
    if (exponent >= F32_SPECIAL_EXPONENT) return F32_INFINITY;
    if (exponent < -F32_FRACTION_BITS) return 0;
    const bool is_normal = exponent > 0;
    const uint64_t exact = fraction + (uint64_t)(is_normal ? exponent : 1) * F64_LEADING_ONE;
    const int dropped = EXTRA_FRACTION_BITS + (is_normal ? 0 : 1 - exponent);
    /* A tie goes to the even neighbour. A carry out of the fraction rightly raises the exponent. */
    const uint64_t half = UINT64_C(1) << (dropped - 1);
    return (uint32_t)((exact + half - 1 + (exact >> dropped & 1)) >> dropped);
}

uint64_t evqi_load_float(evq_kind kind, const void *place) {
    if (kind == EVQ_KIND_F32) {
        uint32_t bits;
        memcpy(&bits, place, sizeof bits);
        return ((uint64_t)bits << 32 & EVQI_FLOAT_SIGN) | widen_f32(bits & INT32_MAX);
    }
    uint64_t bits;
    memcpy(&bits, place, sizeof bits);
    return bits;
}

void evqi_store_float(evq_kind kind, void *place, uint64_t bits) {
    if (kind == EVQ_KIND_F32) {
        const uint32_t narrow =
            (uint32_t)((bits & EVQI_FLOAT_SIGN) >> 32) | narrow_f64(evqi_float_magnitude(bits));
        memcpy(place, &narrow, sizeof narrow);
    } else {
        memcpy(place, &bits, sizeof bits);
    }
}

uint64_t evqi_round_float(evq_kind kind, uint64_t bits) {
    uint64_t stored;
    evqi_store_float(kind, &stored, bits);
    return evqi_load_float(kind, &stored);
}
