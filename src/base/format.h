/* printf for messages. The printf of small C libraries lacks %zu and %llu, and having skipped such a value
 * takes it for the next %s. */
#ifndef EVQI_FORMAT_H
#define EVQI_FORMAT_H

#include <stdarg.h>
#include <stddef.h>

#include <evq/compiler.h>

/* As vsnprintf, for %s, %c, %d, %u, %x, %g and %%. Integers take `l`, `ll` or `z`, and a width of zeros as in
 * %08x; %s and %g take a precision. Anything else ends the text. `capacity` must not be 0.
 *
 * Text for %s may be a user's, so each byte of a control character or of invalid UTF-8 in it becomes `\x1b`
 * or the like. A line break belongs in the format. */
size_t evqi_format(char *text, size_t capacity, const char *format, va_list values) EVQ_PRINTF(3, 0);

#endif
