/* All that a bus knows of its event types: one slot for each, in an array that grows as schemas are added.
 *
 * A type's number on the bus is its slot's position. Generated code does not know that number, since its
 * schema may be one of several, or older than the bus's: it finds the slot by the type's key. */
#ifndef EVQI_TYPES_H
#define EVQI_TYPES_H

#include "core/record.h"

/* One less than a power of two. Listeners use it to mean any type. */
#define EVQI_MOST_TYPES UINT32_C(0xfffff)

/* EVQI_HAS_OTHERS is for a type with a base, and for the audience of any type while that is not empty. */
enum { EVQI_HAS_GENERAL = 1, EVQI_HAS_TARGETED = 2, EVQI_HAS_OTHERS = 4 };

/* Who listens to one type itself, rather than to an ancestor. Each is NULL while it would be empty. */
typedef struct evqi_audience {
    struct evqi_listener_array *general; /* on EVQ_ALL */
    struct evqi_directory *targeted;
    uint32_t lists; /* which of those there are, to be tested at once */
} evqi_audience;

/* The index lists the types that may have broadcasts pending, and those that may have sifted events. */
typedef enum evqi_type_list { EVQI_WITH_BROADCASTS, EVQI_WITH_SIFTED, EVQI_TYPE_LISTS } evqi_type_list;

typedef struct evqi_type {
    evq_type number;
    int32_t priority;
    uint64_t key; /* 0 if its table has none */
    evqi_audience audience;
    const evq_schema *schema; /* for its events to point to; NULL if the slot is vacant */
    evqi_record *broadcasts;  /* the index's list of those that are pending for EVQ_ALL */
    uint32_t indexed;         /* how many of its events are in the index */
    uint32_t record_size;     /* without strings, arrays, a tail or rounding */
    evq_type base;            /* or EVQ_NO_TYPE */
    uint8_t phase;
    uint8_t alignment_mask; /* of its arguments and of any array's items */
    bool is_unusual;        /* that is more than a grain's, or it is abstract */
    bool is_abstract;
    bool has_indirect;
    bool is_base; /* some type derives from it, or once did */
    bool is_listed[EVQI_TYPE_LISTS];
    evq_type next_listed[EVQI_TYPE_LISTS];
    evq_type cause; /* while a runaway is watched for: the last type whose handler led to this one */
    uint32_t tally, tally_grains; /* while the events that fill a bus are counted */
} evqi_type;

typedef struct evqi_types {
    evqi_type *slots;
    evqi_type **by_key; /* open addressing, at most half full, in the same chunk; NULL where there is none */
    uint32_t key_mask;
    uint32_t count, capacity;
} evqi_types;

/* Makes room for `count` slots in all. They may move. */
bool evqi_types_reserve(evqi_types *types, evqi_heap *heap, uint32_t count);

/* Fills a vacant slot, or the first past the end. It has no base yet. */
void evqi_types_fill(evqi_types *types, evq_type number, const evq_type_info *info, evq_phase phase,
                     const evq_schema *schema);

/* Vacates slots, which must have no events and no listeners. */
void evqi_types_vacate(evqi_types *types, evq_type first, uint32_t count);

/* The slot with this key, which is not 0, or NULL. */
static inline evqi_type *evqi_types_find(const evqi_types *types, uint64_t key) {
    evqi_type *const *at = &types->by_key[key & types->key_mask];
    while (*at && EVQ_UNLIKELY((*at)->key != key)) at++;
    return *at;
}

static inline bool evqi_types_derives(const evqi_types *types, evq_type type, evq_type ancestor) {
    while (type != ancestor && type != EVQ_NO_TYPE) type = types->slots[type].base;
    return type == ancestor;
}

#endif
