#include "base/utf8.h"

#include <stdint.h>
#include <string.h>

size_t evqi_utf8_length(const char *at, size_t limit) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char first = (unsigned char)*at;
    if (first < 0x80) return 1;
    const size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
    if (first < 0xc0 || first > 0xf4 || length > limit) return 0;
    uint32_t code = first & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!evqi_utf8_continues(at[i])) return 0;
        code = code << 6 | (uint32_t)(at[i] & 0x3f);
    }
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= smallest[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

size_t evqi_printable_length(const char *at, size_t limit) {
    const unsigned char first = (unsigned char)*at;
    if (first < 0x80) return first >= ' ' && first != 0x7f;
    const size_t length = evqi_utf8_length(at, limit);
    const bool is_c1 = length && first == 0xc2 && (unsigned char)at[1] < 0xa0;
    return is_c1 ? 0 : length;
}

void evqi_end_with_dots(char *text, size_t size) {
    char *dots = text + size - sizeof "...";
    char *cut = dots;
    while (cut > text && evqi_utf8_continues(*cut)) cut--;
    /* The text stays full, so that nothing can be added after the dots. */
    memset(cut, '.', (size_t)(dots - cut));
    memcpy(dots, "...", sizeof "...");
}
