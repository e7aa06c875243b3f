/* Telling the characters of a user's text that may be shown from the bytes that must be escaped. */
#ifndef EVQI_UTF8_H
#define EVQI_UTF8_H

#include <stdbool.h>
#include <stddef.h>

/* Whether a byte continues a character, so that text must not be cut before it. */
static inline bool evqi_utf8_continues(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* The length of the valid character at `at`, or 0. It reads at most `limit` bytes, which is 1 or more, and
 * never past a terminator. */
size_t evqi_utf8_length(const char *at, size_t limit);

/* The same, but 0 for a control character too: C0, DEL or C1. A terminal would obey those. */
size_t evqi_printable_length(const char *at, size_t limit);

/* Ends text that fills its `size` bytes with "...", in place of whole characters. */
void evqi_end_with_dots(char *text, size_t size);

#endif
