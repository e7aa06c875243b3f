/* What the table-driven encoder and decoder both need to know about a field's values. */
#ifndef EVQI_ITEMS_H
#define EVQI_ITEMS_H

#include "base/fields.h"

/* A count of `[]` items is stored as a u32. */
enum { EVQI_COUNT_SIZE = 4 };

/* Whether any bytes of its size are a value. */
static inline bool evqi_kind_is_number(evq_kind kind) {
    return kind >= EVQ_KIND_I8 && kind <= EVQ_KIND_F64;
}

/* Most enums count up from 0, which spares them the search. */
static inline bool evqi_enum_has(const evq_enum_info *info, uint64_t value) {
    return (value < info->member_count && info->members[value].value == value) ||
           evqi_member_with_value(info, value);
}

#endif
