/* The library, built so that every block of code that it runs adds to `steps`. So does every 64 bytes that it
 * copies, moves or clears, which libc would do unseen. */
#define _GNU_SOURCE

#include <stdint.h>
#include <string.h>

extern uint64_t steps;

static void *counted_memcpy(void *to, const void *from, size_t size) {
    steps += size / 64;
    return memcpy(to, from, size);
}

static void *counted_memmove(void *to, const void *from, size_t size) {
    steps += size / 64;
    return memmove(to, from, size);
}

static void *counted_memset(void *to, int byte, size_t size) {
    steps += size / 64;
    return memset(to, byte, size);
}

#undef memcpy
#undef memmove
#undef memset
#define memcpy counted_memcpy
#define memmove counted_memmove
#define memset counted_memset

#include "counted_sources.inc"
