/* The C library does the rounding. It is only ever given digits and an exponent, and only those are taken
 * from it, so the locale's decimal point never matters. */
#include "json/number.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No halfway point between two doubles has more digits than 768. Past them, only "not zero" matters. */
enum { MAX_DIGITS = 770, EXPONENT_TEXT_SIZE = 24 };

/* digits * 10^exponent, with no zero at either end of the digits. */
typedef struct decimal {
    char digits[MAX_DIGITS + EXPONENT_TEXT_SIZE];
    size_t count;
    int64_t exponent;
    bool is_negative;
} decimal;

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

/* It stops growing far beyond anything that the length of the text could offset. */
static int64_t parse_exponent(const char *at, const char *end) {
    const bool is_negative = *at == '-';
    int64_t exponent = 0;
    for (; at < end; at++) {
        if (is_digit(*at) && exponent < INT64_MAX / 100) exponent = exponent * 10 + (*at - '0');
    }
    return is_negative ? -exponent : exponent;
}

/* Takes whatever stands between the digits as the decimal point. */
static void parse_decimal(const char *at, const char *end, decimal *number) {
    number->count = 0;
    number->exponent = 0;
    number->is_negative = *at == '-';
    bool is_fraction = false;
    for (at += number->is_negative; at < end && *at != 'e' && *at != 'E'; at++) {
        if (!is_digit(*at)) {
            is_fraction = true;
            continue;
        }
        number->exponent -= is_fraction;
        if (number->count == MAX_DIGITS) {
            number->exponent++;
            if (*at != '0') number->digits[MAX_DIGITS - 1] = '1';
        } else if (number->count || *at != '0') {
            number->digits[number->count++] = *at;
        }
    }
    if (at < end) number->exponent += parse_exponent(at + 1, end);
    for (; number->count && number->digits[number->count - 1] == '0'; number->count--) number->exponent++;
}

static uint64_t magnitude_of(decimal *number, evq_kind kind) {
    if (!number->count || number->exponent < -2 * MAX_DIGITS) return 0;
    if (number->exponent > DBL_MAX_10_EXP) return EVQI_FLOAT_INFINITY;
    snprintf(number->digits + number->count, EXPONENT_TEXT_SIZE, "e%d", (int)number->exponent);
    /* Volatile, or under -ffast-math the compiler would know that the result is not an infinity. */
    volatile evqi_scalar parsed;
    if (kind == EVQ_KIND_F64) {
        parsed.f64 = strtod(number->digits, NULL);
        return parsed.u64;
    }
    parsed.f32 = strtof(number->digits, NULL);
    return evqi_load_float(EVQ_KIND_F32, &(uint32_t){parsed.u32});
}

uint64_t evqi_parse_float(const char *text, size_t length, evq_kind kind) {
    decimal number;
    parse_decimal(text, text + length, &number);
    return (number.is_negative ? EVQI_FLOAT_SIGN : 0) | magnitude_of(&number, kind);
}

bool evqi_parse_integer(const char *text, size_t length, evqi_value *value) {
    decimal number;
    parse_decimal(text, text + length, &number);
    if (!number.count) number.exponent = 0;
    if (number.exponent < 0) return false;
    uint64_t magnitude = 0;
    for (uint64_t i = 0; i < number.count + (uint64_t)number.exponent; i++) {
        const unsigned digit = i < number.count ? (unsigned)(number.digits[i] - '0') : 0;
        if (magnitude > (UINT64_MAX - digit) / 10) return false;
        magnitude = magnitude * 10 + digit;
    }
    if (number.is_negative && magnitude > (uint64_t)INT64_MAX + 1) return false;
    *value = evqi_integer_value(number.is_negative ? 0 - magnitude : magnitude, number.is_negative);
    return true;
}

/* Whether some number of `precision` digits reads back as `magnitude`, and if so the nearest. */
static bool try_precision(uint64_t magnitude, evq_kind kind, int precision, decimal *number) {
    char text[64];
    snprintf(text, sizeof text, "%.*e", precision - 1, evqi_float_number(magnitude));
    parse_decimal(text, text + strlen(text), number);
    const uint64_t nearest = magnitude_of(number, kind);
    if (nearest >= magnitude) return nearest == magnitude;

    /* A power of two has twice the room above it, so the next number up may do where the nearest does not. */
    uint64_t digits = 0;
    for (size_t i = 0; i < (size_t)precision; i++) {
        digits = digits * 10 + (i < number->count ? (unsigned)(number->digits[i] - '0') : 0);
    }
    snprintf(text, sizeof text, "%" PRIu64 "e%d", digits + 1,
             (int)number->exponent + (int)number->count - precision);
    parse_decimal(text, text + strlen(text), number);
    return magnitude_of(number, kind) == magnitude;
}

static void find_shortest(uint64_t magnitude, evq_kind kind, decimal *number) {
    const bool is_f32 = kind == EVQ_KIND_F32;
    /* Up to *_DIG digits survive in a normal number, so a shorter form would show as trailing zeros. */
    int precision = is_f32 ? FLT_DIG : DBL_DIG;
    if (magnitude < evqi_float_bits(is_f32 ? FLT_MIN : DBL_MIN)) precision = 1;
    while (!try_precision(magnitude, kind, precision, number) && precision < 17) precision++;
}

void evqi_format_float(uint64_t bits, evq_kind kind, char text[EVQI_FLOAT_TEXT_SIZE]) {
    static const char zeros[] = "0000000000000000";
    const size_t size = EVQI_FLOAT_TEXT_SIZE;
    const char *sign = bits & EVQI_FLOAT_SIGN ? "-" : "";
    decimal number;
    find_shortest(evqi_float_magnitude(bits), kind, &number);
    const char *digits = number.digits;
    const int count = (int)number.count;
    const int point = count + (int)number.exponent; /* how many digits stand before the point */
    if (!count) {
        snprintf(text, size, "%s0.0", sign);
    } else if (point < -3 || point > 16) {
        snprintf(text, size, "%s%c%s%.*se%d", sign, digits[0], count > 1 ? "." : "", count - 1, digits + 1,
                 point - 1);
    } else if (point <= 0) {
        snprintf(text, size, "%s0.%.*s%.*s", sign, -point, zeros, count, digits);
    } else if (point < count) {
        snprintf(text, size, "%s%.*s.%.*s", sign, point, digits, count - point, digits + point);
    } else {
        snprintf(text, size, "%s%.*s%.*s.0", sign, count, digits, point - count, zeros);
    }
}
