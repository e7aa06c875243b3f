/* The lane: events for the present, of one priority, laid end to end in order of posting.
 *
 * They are due at their phase's clock, which cannot move on while they wait, so they need no sorting. Most
 * are delivered without anyone looking them up, so they are indexed only when someone does. */
#ifndef EVQI_LANE_H
#define EVQI_LANE_H

#include <evq/glue.h>

#include "core/record.h"

typedef struct evqi_lane {
    evq_glue_lane *open; /* the unused part of the last page, and the priority */
    evqi_ref head;
    evqi_ref last_page;
    evqi_ref first_fresh; /* where indexing goes on; 0 for at the head */
    size_t pages;
    size_t gone_size; /* bytes taken by cancelled records */
} evqi_lane;

/* Its memory is the pool's to free. */
bool evqi_lane_init(evqi_lane *lane, evq_glue_lane *open, evqi_pool *pool);

/* Mends the pointers after `open` or the pool's pages have moved. */
void evqi_lane_relink(evqi_lane *lane, evq_glue_lane *open, const evqi_pool *pool);

/* The largest record that a lane takes. */
static inline size_t evqi_lane_limit(const evqi_pool *pool) {
    return pool->page_size / 4 < UINT8_MAX * EVQI_WORD ? pool->page_size / 4 : UINT8_MAX * EVQI_WORD;
}

static inline bool evqi_lane_is_empty(const evqi_lane *lane, const evqi_pool *pool) {
    return evqi_pool_at(pool, lane->head) == lane->open->tail;
}

/* Whether it is empty, with nothing left for peeking to tidy. */
static inline bool evqi_lane_is_reset(const evqi_lane *lane, const evqi_pool *pool) {
    return lane->head == lane->last_page && evqi_lane_is_empty(lane, pool);
}

static inline bool evqi_lane_has_room(const evqi_lane *lane, size_t size) {
    return size <= (size_t)(lane->open->end - lane->open->tail);
}

/* Goes on to a new page. */
bool evqi_lane_extend(evqi_lane *lane, evqi_pool *pool);

/* Adds a fresh record of `size` bytes, a whole number of words, for which there must be room. */
static inline evqi_record *evqi_lane_append(evqi_lane *lane, size_t size) {
    evqi_record *record = (evqi_record *)(void *)lane->open->tail;
    lane->open->tail += size;
    record->state = EVQI_FRESH;
    record->room = (uint8_t)(size / EVQI_WORD);
    return record;
}

/* What follows a record in its page. */
static inline evqi_record *evqi_lane_next(const evqi_record *record) {
    return (evqi_record *)(void *)((char *)record + (size_t)record->room * EVQI_WORD);
}

/* The first pending record, or NULL. It frees what is before that, so none of it may be in use. */
evqi_record *evqi_lane_peek(evqi_lane *lane, evqi_pool *pool);

/* Removes the record that peeking has just returned. Its bytes stay put until the next peek. */
static inline void evqi_lane_pop(evqi_lane *lane, const evqi_record *record) {
    if (lane->first_fresh == lane->head) lane->first_fresh = 0;
    lane->head += record->room;
}

/* The first pending record at or after `*place`, which is moved to it. NULL at the tail. */
evqi_record *evqi_lane_seek(const evqi_lane *lane, const evqi_pool *pool, evqi_ref *place);

static inline bool evqi_lane_has_pending(const evqi_lane *lane, const evqi_pool *pool) {
    evqi_ref place = lane->head;
    return evqi_lane_seek(lane, pool, &place) != NULL;
}

/* Closes the gaps that cancelled records left. No record in the lane may be indexed or in use. */
void evqi_lane_compact(evqi_lane *lane, evqi_pool *pool, const evq_schema *schema);

#endif
