/* Finding and naming a difference between two runs. Their schemas are matched by name, and the second may
 * have former names. An argument that only one schema has is no difference, nor is a call's site. */
#ifndef EVQI_LOG_COMPARE_H
#define EVQI_LOG_COMPARE_H

#include "base/fields.h"
#include "log/item.h"

typedef struct evqi_comparison {
    const char *first, *second; /* how the message says where, such as "in the log" */
    evq_error *difference;      /* a difference is added to this message */
} evqi_comparison;

/* Only the caller can tell whether their evqi_item_types match, since that depends on the other types too. */
bool evqi_items_differ(const evqi_comparison *comparison, const evqi_item *a, const evqi_item *b,
                       bool has_same_type);

/* For two events of matching types. It is false if either lacks its arguments. `recorded_as` is NULL, or
 * an older type for `a`, and then only as much is compared as that would hold. */
bool evqi_args_differ(const evqi_comparison *comparison, const evq_event *a, const evq_type_info *recorded_as,
                      const evq_event *b);

/* Adds " is `a` in the first and `b` in the second", and returns true. */
bool evqi_tell_values(const evqi_comparison *comparison, const char *a, const char *b);

/* A type's name without its namespace. */
static inline const char *evqi_plain_name(const char *name) {
    const char *dot = strchr(name, '.');
    return dot ? dot + 1 : name;
}

#endif
