/* A pending event in memory: this header, its arguments with their strings and arrays, and perhaps a tail.
 *
 * A record is one chunk of the heap. It holds every link that it will ever need, so moving it from one place
 * in the queue to another takes no memory and cannot fail. */
#ifndef EVQI_RECORD_H
#define EVQI_RECORD_H

#include "base/check.h"
#include "base/heap.h"

/* Which structure of its phase a record is in. */
typedef enum evqi_place {
    EVQI_FRESH,   /* a FIFO, and not yet in the index, as every other pending record is */
    EVQI_IN_FIFO, /* the present or the next-frame FIFO */
    EVQI_IN_SOON, /* these four are the timeline's */
    EVQI_IN_RUN,
    EVQI_IN_TREE,
    EVQI_IN_WHEEL,
    EVQI_IN_BAG, /* paused, or held out of the FIFO's order: the bag's list, */
    EVQI_IN_BAG_TREE,
    EVQI_GONE /* none: it is no longer pending, or not yet */
} evqi_place;

enum {
    EVQI_HAS_TAIL = 1,
    EVQI_IS_SKIPPING = 2,
    EVQI_IS_NEXT_FRAME = 4,
    EVQI_IS_PAUSED = 8,
    EVQI_IS_SIFTED = 16
};

typedef struct evqi_record evqi_record;
struct evqi_record {
    uint32_t tag;  /* the heap's */
    uint8_t place; /* an evqi_place */
    uint8_t flags;
    uint8_t phase;
    uint8_t padding; /* before the arguments, to align them */
    evq_type type;
    int32_t priority;
    uint64_t order;              /* its turn in the order of posting */
    evqi_record *next_by_handle; /* beside the handle, so that passing over a record reads one cache line */
    uint64_t handle;
    evq_target target;
    evq_time time; /* in a timeline, when it is due; in a bag, what it has left; in a FIFO, nothing */
    union {
        struct { /* in a list */
            evqi_record *next;
            evqi_record **link; /* what points to it */
        };
        evqi_record *children[2]; /* in a tree */
    };
    evqi_record *next_by_target, **link_by_target;
};

/* It ends the chunk of an event that repeats or has a sender. */
typedef struct evqi_tail {
    evq_time period;
    evq_target sender;
} evqi_tail;

/* So that what follows is aligned to a grain. */
#define EVQI_RECORD_SIZE                                                                                     \
    ((sizeof(evqi_record) + EVQI_CHUNK_HEADER - 1) / EVQI_GRAIN * EVQI_GRAIN + EVQI_CHUNK_HEADER)

static inline void *evqi_record_args(const evqi_record *record) {
    return (char *)record + EVQI_RECORD_SIZE + record->padding;
}

static inline evqi_tail *evqi_record_tail(const evqi_record *record) {
    return (evqi_tail *)(void *)((char *)record + evqi_chunk_size(record)) - 1;
}

static inline evq_target evqi_record_sender(const evqi_record *record) {
    return record->flags & EVQI_HAS_TAIL ? evqi_record_tail(record)->sender : EVQ_NO_SENDER;
}

/* The order of delivery among events that are due together. Only a hand-made save has equal orders. */
static inline bool evqi_ranks_before(const evqi_record *a, const evqi_record *b) {
    if (a->priority != b->priority) return a->priority > b->priority;
    return a->order != b->order ? a->order < b->order : a->handle < b->handle;
}

static inline bool evqi_goes_before(const evqi_record *a, const evqi_record *b) {
    return a->time != b->time ? a->time < b->time : evqi_ranks_before(a, b);
}

/* ---- Lists ---- */

/* `record`, or if that is NULL `spare`. Whether a list goes on is unpredictable, so a write that only the
 * next record needs goes to one where it does no harm, without a branch. */
static inline evqi_record *evqi_either(evqi_record *record, evqi_record *spare) {
    return record ? record : spare;
}

/* Puts a record where `link` points. */
static inline void evqi_link(evqi_record **link, evqi_record *record) {
    evqi_record *next = *link;
    evqi_either(next, record)->link = &record->next;
    record->next = next;
    record->link = link;
    *link = record;
}

static inline void evqi_unlink(const evqi_record *record) {
    evqi_record *next = record->next;
    EVQI_ASSERT(*record->link == record);
    *record->link = next;
    if (next) next->link = record->link;
}

/* The record whose `next` is at `link`. */
static inline evqi_record *evqi_record_before(evqi_record **link) {
    return (evqi_record *)(void *)((char *)link - offsetof(evqi_record, next));
}

/* A list that knows its end. It points into itself, so it cannot be copied. */
typedef struct evqi_list {
    evqi_record *first, **end;
} evqi_list;

static inline void evqi_list_init(evqi_list *list) {
    *list = (evqi_list){NULL, &list->first};
}

static inline void evqi_list_append(evqi_list *list, evqi_record *record) {
    record->next = NULL;
    record->link = list->end;
    *list->end = record;
    list->end = &record->next;
}

static inline void evqi_list_remove(evqi_list *list, const evqi_record *record) {
    evqi_unlink(record);
    if (!record->next) list->end = record->link;
}

#endif
