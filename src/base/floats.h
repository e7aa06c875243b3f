/* Floats, handled as the bits of an f64.
 *
 * A game may build evq with -ffast-math. The compiler then assumes that no `double` is a NaN, an infinity or
 * -0, and the processor may take subnormal numbers for 0. So a user's float is loaded, classified, compared,
 * converted and stored as an integer. Of two magnitudes, the larger has the larger bits. */
#ifndef EVQI_FLOATS_H
#define EVQI_FLOATS_H

#include <string.h>

#include <evq/schema.h>

#define EVQI_FLOAT_SIGN UINT64_C(0x8000000000000000)
#define EVQI_FLOAT_INFINITY UINT64_C(0x7ff0000000000000)
#define EVQI_FLOAT_NAN UINT64_C(0x7ff8000000000000)

/* An f32 or an f64 in memory. Loading is exact. Storing rounds to the nearest, which may be an infinity. */
uint64_t evqi_load_float(evq_kind kind, const void *place);
void evqi_store_float(evq_kind kind, void *place, uint64_t bits);

/* What loading would give after storing. */
uint64_t evqi_round_float(evq_kind kind, uint64_t bits);

static inline uint64_t evqi_float_magnitude(uint64_t bits) {
    return bits & ~EVQI_FLOAT_SIGN;
}

static inline bool evqi_float_is_finite(uint64_t bits) {
    return evqi_float_magnitude(bits) < EVQI_FLOAT_INFINITY;
}

static inline bool evqi_float_is_nan(uint64_t bits) {
    return evqi_float_magnitude(bits) > EVQI_FLOAT_INFINITY;
}

/* To and from a `double`, for a number that is known to be finite. */
static inline double evqi_float_number(uint64_t bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static inline uint64_t evqi_float_bits(double number) {
    return evqi_load_float(EVQ_KIND_F64, &number);
}

#endif
