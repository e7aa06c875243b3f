/* Numbers to and from JSON text, exactly and whatever the locale. Floats are bits, as in base/floats.h. */
#ifndef EVQI_NUMBER_H
#define EVQI_NUMBER_H

#include "object/assign.h"

enum { EVQI_FLOAT_TEXT_SIZE = 40 };

/* The shortest text that reads back as a finite float of kind f32 or f64. It always has a `.` or an `e`. */
void evqi_format_float(uint64_t bits, evq_kind kind, char text[EVQI_FLOAT_TEXT_SIZE]);

/* These take a number that JSON's grammar allows. */

/* The nearest f32 or f64, or an infinity if it is too large. */
uint64_t evqi_parse_float(const char *text, size_t length, evq_kind kind);

/* False unless the number is exactly an i64 or a u64, however it is written. */
bool evqi_parse_integer(const char *text, size_t length, evqi_value *value);

#endif
