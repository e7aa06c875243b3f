#include "base/format.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/utf8.h"

typedef struct formatter {
    char *text;
    size_t capacity, length;
    const char *format;
    va_list values;
} formatter;

typedef enum integer_size { PLAIN_INTEGER, LONG_INTEGER, LONG_LONG_INTEGER, SIZE_INTEGER } integer_size;

static void put(formatter *f, char character) {
    if (f->length + 1 < f->capacity) f->text[f->length] = character;
    f->length++;
}

static void put_digits(formatter *f, unsigned long long value, unsigned base, int width) {
    char digits[3 * sizeof value];
    int count = 0;
    do digits[count++] = "0123456789abcdef"[value % base];
    while (value /= base);
    for (; width > count; width--) put(f, '0');
    while (count) put(f, digits[--count]);
}

/* A `precision` below 0 is none. */
static void put_text(formatter *f, const char *text, int precision) {
    if (!text) text = "(null)";
    const size_t limit = precision < 0 ? SIZE_MAX : (size_t)precision;
    for (size_t i = 0; i < limit && text[i];) {
        const size_t end = i + evqi_printable_length(text + i, limit - i);
        if (end == i) {
            put(f, '\\');
            put(f, 'x');
            put_digits(f, (unsigned char)text[i++], 16, 2);
        }
        while (i < end) put(f, text[i++]);
    }
}

static void put_signed(formatter *f, long long value, int width) {
    const unsigned long long bits = (unsigned long long)value;
    if (value < 0) put(f, '-');
    put_digits(f, value < 0 ? 0 - bits : bits, 10, width - (value < 0));
}

static void put_real(formatter *f, double value, int precision) {
    char text[32] = "";
    snprintf(text, sizeof text, "%.*g", precision, value);
    put_text(f, text, -1);
}

static bool accept_in_format(formatter *f, char character) {
    if (*f->format != character) return false;
    f->format++;
    return true;
}

static int read_count(formatter *f) {
    if (accept_in_format(f, '*')) return va_arg(f->values, int);
    int count = 0;
    while (*f->format >= '0' && *f->format <= '9') count = count * 10 + (*f->format++ - '0');
    return count;
}

static integer_size read_size(formatter *f) {
    if (accept_in_format(f, 'l')) return accept_in_format(f, 'l') ? LONG_LONG_INTEGER : LONG_INTEGER;
    return accept_in_format(f, 'z') ? SIZE_INTEGER : PLAIN_INTEGER;
}

static unsigned long long take_unsigned(formatter *f, integer_size size) {
    if (size == LONG_LONG_INTEGER) return va_arg(f->values, unsigned long long);
    if (size == LONG_INTEGER) return va_arg(f->values, unsigned long);
    if (size == SIZE_INTEGER) return va_arg(f->values, size_t);
    return va_arg(f->values, unsigned);
}

static long long take_signed(formatter *f, integer_size size) {
    if (size == LONG_LONG_INTEGER) return va_arg(f->values, long long);
    if (size == LONG_INTEGER) return va_arg(f->values, long);
    if (size == SIZE_INTEGER) return va_arg(f->values, ptrdiff_t);
    return va_arg(f->values, int);
}

/* Handles what follows a `%`. False if it is unknown, since later values could then not be found. */
static bool put_conversion(formatter *f) {
    const int width = read_count(f);
    const int precision = accept_in_format(f, '.') ? read_count(f) : -1;
    const integer_size size = read_size(f);
    switch (*f->format++) {
    case '%': put(f, '%'); return true;
    case 'c': put(f, (char)va_arg(f->values, int)); return true;
    case 's': put_text(f, va_arg(f->values, const char *), precision); return true;
    case 'd': put_signed(f, take_signed(f, size), width); return true;
    case 'u': put_digits(f, take_unsigned(f, size), 10, width); return true;
    case 'x': put_digits(f, take_unsigned(f, size), 16, width); return true;
    case 'g': put_real(f, va_arg(f->values, double), precision); return true;
    default: return false;
    }
}

size_t evqi_format(char *text, size_t capacity, const char *format, va_list values) {
    formatter f = {.text = text, .capacity = capacity, .format = format};
    va_copy(f.values, values);
    while (*f.format) {
        if (!accept_in_format(&f, '%')) {
            put(&f, *f.format++);
        } else if (!put_conversion(&f)) {
            break;
        }
    }
    va_end(f.values);
    text[f.length < capacity ? f.length : capacity - 1] = '\0';
    return f.length;
}
