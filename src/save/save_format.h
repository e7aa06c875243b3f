/* The sizes, codes and limits of the save format, which docs/save-format.md describes. None may change. */
#ifndef EVQI_SAVE_FORMAT_H
#define EVQI_SAVE_FORMAT_H

#include <evq/schema.h>

/* The bytes that every save begins with. */
#define EVQI_SAVE_MAGIC "\211EVQSAV\n"

enum {
    EVQI_SAVE_MAGIC_SIZE = 8,
    EVQI_SAVE_HEADER_SIZE = 24,
    EVQI_SAVE_CRC_SIZE = 4,
    EVQI_SAVE_STATE_SIZE = 50, /* without the clocks */
    EVQI_SAVE_EVENT_SIZE = 46  /* without a period, a sender or arguments */
};

/* What an unfinished dispatch was asked to run. */
enum { EVQI_SAVED_NO_DISPATCH = 0, EVQI_SAVED_ONE_PHASE = 1, EVQI_SAVED_ALL_PHASES = 2 };

/* An event's flags. */
enum {
    EVQI_SAVED_NEXT_FRAME = 1,
    EVQI_SAVED_PAUSED = 2,
    EVQI_SAVED_PERIOD = 4,
    EVQI_SAVED_SKIPPING = 8,
    EVQI_SAVED_SENDER = 16,
    EVQI_SAVED_EVENT_FLAGS = 31
};

/* The size of the parts of an event that its flags announce. */
static inline size_t evqi_optional_size(unsigned flags) {
    return (flags & EVQI_SAVED_PERIOD ? 8U : 0U) + (flags & EVQI_SAVED_SENDER ? 8U : 0U);
}

/* A type's flags. */
enum { EVQI_SAVED_ABSTRACT = 1, EVQI_SAVED_LOCAL = 2, EVQI_SAVED_TYPE_FLAGS = 3 };

/* Added to an enum's kind if it is @flags, which takes version 2. */
enum { EVQI_SAVED_FLAGS = 128 };

/* A field's shape. */
enum { EVQI_SAVED_SINGLE = 0, EVQI_SAVED_FIXED_ARRAY = 1, EVQI_SAVED_VARIABLE_ARRAY = 2 };

/* Each gives 0 for what it does not know. */
uint8_t evqi_code_of_kind(unsigned kind);
uint8_t evqi_kind_of_code(uint64_t code);

/* Names end up in messages, so they are short and hold no control characters. A namespace in
 * front counts separately, though a name that it takes past the limit needs version 2. */
enum { EVQI_LONGEST_NAME = 255 };
bool evqi_name_is_storable(const char *name);

/* How much a struct holds in place. Limiting it bounds the recursion, time and memory that tables can cost.
 */
typedef struct evqi_extent {
    uint32_t depth; /* of the structs within it */
    uint32_t values;
} evqi_extent;

/* Whatever evqc accepts is within both. */
enum { EVQI_MAX_DEPTH = 40, EVQI_MAX_VALUES = 1 << 20 };

/* Adds a field. `inner` is that of its struct, if it has one. False past a limit. */
bool evqi_extent_add(evqi_extent *extent, const evq_field *field, evqi_extent inner);

#endif
