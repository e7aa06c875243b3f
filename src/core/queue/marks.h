/* Marks: a bit for each recent handle whose event is pending, and not in a lane.
 *
 * They are small enough to stay in the cache when the index and the records do not. A marked handle is
 * pending; of any other they say nothing. */
#ifndef EVQI_MARKS_H
#define EVQI_MARKS_H

#include "core/pool.h"

/* A word has the marks of 32 handles in its low half, and in its high half says which handles those are. */
enum { EVQI_MARK_BITS = 5, EVQI_FEWEST_MARK_WORD_BITS = 10 };

typedef struct evqi_marks {
    uint64_t *words; /* NULL until someone wants them */
    uint32_t mask;
    evqi_ref block;
} evqi_marks;

static inline uint64_t *evqi_mark_word(const evqi_marks *marks, uint64_t handle) {
    return &marks->words[handle >> EVQI_MARK_BITS & marks->mask];
}

static inline uint64_t evqi_mark_tag(uint64_t handle) {
    return handle >> (EVQI_MARK_BITS + EVQI_FEWEST_MARK_WORD_BITS);
}

static inline uint64_t evqi_mark_bit(uint64_t handle) {
    return UINT64_C(1) << handle % 32;
}

static inline void evqi_mark(const evqi_marks *marks, uint64_t handle) {
    uint64_t *word = evqi_mark_word(marks, handle);
    const uint64_t tag = evqi_mark_tag(handle);
    if (*word >> 32 != tag) {
        if (tag > UINT32_MAX) return;
        *word = tag << 32;
    }
    *word |= evqi_mark_bit(handle);
}

static inline bool evqi_is_marked(const evqi_marks *marks, uint64_t handle) {
    const uint64_t word = *evqi_mark_word(marks, handle);
    return word >> 32 == evqi_mark_tag(handle) && word & evqi_mark_bit(handle);
}

/* It may unmark a newer handle instead, which does no harm. */
static inline void evqi_unmark(const evqi_marks *marks, uint64_t handle) {
    *evqi_mark_word(marks, handle) &= ~evqi_mark_bit(handle);
}

#endif
