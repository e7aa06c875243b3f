/* What the table-driven encoder and decoder both need to know about a field's values. */
#ifndef EVQI_ITEMS_H
#define EVQI_ITEMS_H

#include <evq/wire.h>

#include "base/fields.h"

/* A count of `[]` items is stored as a u32. */
enum { EVQI_COUNT_SIZE = 4 };

/* Copies one number of any kind between memory and the wire. Each size is a constant, so that no call is
 * made. */
EVQ_ALWAYS_INLINE void evqi_copy_number(void *to, const void *from, size_t size) {
    if (size == 4) {
        evq_wire_copy(to, from, 4);
    } else if (size == 8) {
        evq_wire_copy(to, from, 8);
    } else if (size == 1) {
        evq_wire_copy(to, from, 1);
    } else {
        evq_wire_copy(to, from, 2);
    }
}

/* The size of a number, and 0 for any other kind. */
static inline size_t evqi_number_size(uint8_t kind) {
    return evqi_kind_is_number((evq_kind)kind) ? evqi_kind_size((evq_kind)kind) : 0;
}

#endif
