/* What generated serializers call. Engine code must not: it changes with EVQ_ABI_VERSION. */
#ifndef EVQ_WIRE_H
#define EVQ_WIRE_H

#include <string.h>

#include "packet.h"

#ifdef __cplusplus
extern "C" {
#endif

static inline bool evq_wire_is_native(void) {
    const uint16_t one = 1;
    return *(const uint8_t *)&one == 1;
}

/* Copies one number between memory and the wire, in either direction. */
static inline void evq_wire_copy(void *to, const void *from, size_t size) {
    if (evq_wire_is_native()) {
        memcpy(to, from, size);
    } else {
        for (size_t i = 0; i < size; i++) ((uint8_t *)to)[i] = ((const uint8_t *)from)[size - 1 - i];
    }
}

/* The same for `count` numbers of `size` bytes each. */
EVQ_API void evq_wire_copy_numbers(void *to, const void *from, size_t size, size_t count);

/* The most memory that the items of one `[]` field may take. */
#define EVQ_MAX_ARRAY_SIZE ((size_t)1 << 29)

/* Store and load a number of any type, which must be an lvalue. */
#define EVQ_PUT(at, number) evq_wire_copy(at, &(number), sizeof(number))
#define EVQ_GET(at, number) evq_wire_copy(&(number), at, sizeof(number))

#ifdef __cplusplus
}
#endif

#endif
