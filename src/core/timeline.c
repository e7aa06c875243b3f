#include "core/timeline.h"

#include <string.h>

#include "core/tree.h"

/* A bucket with more timers than this is spread over lower levels, rather than sorted. */
enum { MOST_TO_SORT = 20, MOST_TIES_TO_SORT = 4 };

static void empty_soon(evqi_timeline *timeline, evqi_timer *at) {
    timeline->head = timeline->end = at;
    *at = (evqi_timer){INT64_MAX, NULL};
}

void evqi_timeline_init(evqi_timeline *timeline, evqi_heap *heap) {
    *timeline = (evqi_timeline){.heap = heap};
    evqi_timeline_clear(timeline);
}

void evqi_timeline_clear(evqi_timeline *timeline) {
    empty_soon(timeline, timeline->soon + EVQI_SOON_SIZE);
    evqi_list_init(&timeline->run);
    timeline->tree = NULL;
    timeline->has_overflow = timeline->is_first_exact = false;
    timeline->wheel_first = INT64_MAX;
    timeline->count = 0;
    if (timeline->wheel) evqi_wheel_clear(timeline->wheel);
}

/* ---- The overflow ---- */

static void add_to_tree(evqi_timeline *timeline, evqi_record *record) {
    record->place = EVQI_IN_TREE;
    evqi_tree_add(&timeline->tree, record);
}

static void overflow(evqi_timeline *timeline, evqi_record *record) {
    evqi_list *run = &timeline->run;
    timeline->has_overflow = true;
    record->place = EVQI_IN_RUN;
    if (!run->first || evqi_goes_before(evqi_record_before(run->end), record)) {
        evqi_list_append(run, record);
    } else if (evqi_goes_before(record, run->first)) {
        evqi_link(&run->first, record);
    } else {
        add_to_tree(timeline, record);
    }
}

static bool goes_before_overflow(evqi_timeline *timeline, const evqi_record *record) {
    if (!timeline->has_overflow) return true;
    if (timeline->run.first && !evqi_goes_before(record, timeline->run.first)) return false;
    return !timeline->tree || evqi_goes_before(record, *evqi_tree_first(&timeline->tree));
}

/* Moves the first of the overflow to the array, which is empty, and leaves room there. */
void evqi_timeline_refill(evqi_timeline *timeline) {
    evqi_timer *at = timeline->soon + EVQI_SOON_SIZE / 4;
    timeline->head = at;
    for (; at < timeline->soon + EVQI_SOON_SIZE * 3 / 4; at++) {
        evqi_record **in_tree = evqi_tree_first(&timeline->tree);
        evqi_record *record = timeline->run.first;
        if (*in_tree && (!record || evqi_goes_before(*in_tree, record))) {
            record = *in_tree;
            *in_tree = record->children[1];
        } else if (record) {
            evqi_list_remove(&timeline->run, record);
        } else {
            break;
        }
        record->place = EVQI_IN_SOON;
        *at = (evqi_timer){record->time, record};
    }
    timeline->end = at;
    *at = (evqi_timer){INT64_MAX, NULL};
    timeline->has_overflow = timeline->run.first || timeline->tree;
}

/* ---- The array ---- */

static void slide_soon(evqi_timeline *timeline, evqi_timer *head) {
    const ptrdiff_t count = timeline->end - timeline->head;
    memmove(head, timeline->head, (size_t)(count + 1) * sizeof *head);
    timeline->head = head;
    timeline->end = head + count;
}

static bool is_soon_full(const evqi_timeline *timeline) {
    return timeline->end - timeline->head == EVQI_SOON_SIZE;
}

/* Takes the last timer out of the array. It goes back to the wheel if it is due after `last`. */
static void evict(evqi_timeline *timeline, evq_time last) {
    evqi_record *record = (--timeline->end)->record;
    *timeline->end = (evqi_timer){INT64_MAX, NULL};
    if (record->time <= last || !timeline->wheel || !evqi_timeline_add_to_wheel(timeline, record, last))
        overflow(timeline, record);
}

/* Puts a timer in the array or the overflow, from behind. Nothing due by `last` may go back to the wheel. */
EVQ_ALWAYS_INLINE void sort_in(evqi_timeline *timeline, evqi_record *record, evq_time last) {
    if (EVQ_UNLIKELY(timeline->has_overflow || timeline->end == timeline->soon + EVQI_SOON_SIZE)) {
        const bool is_last =
            timeline->head == timeline->end || evqi_goes_before(timeline->end[-1].record, record);
        if (is_last && (is_soon_full(timeline) || !goes_before_overflow(timeline, record))) {
            overflow(timeline, record);
            return;
        }
        if (is_soon_full(timeline)) evict(timeline, last);
        if (timeline->end == timeline->soon + EVQI_SOON_SIZE) slide_soon(timeline, timeline->soon);
    }
    const evq_time time = record->time;
    evqi_timer *at = timeline->end++;
    at[1] = at[0];
    for (; at != timeline->head && !evqi_timer_goes_before(at - 1, time, record); at--) *at = at[-1];
    *at = (evqi_timer){time, record};
    record->place = EVQI_IN_SOON;
}

/* ---- The wheel ---- */

/* Spreads a list of timers, all due at `from` or later, over the wheel. */
static void spread(evqi_timeline *timeline, evqi_record *record, evq_time from) {
    for (evqi_record *next; record; record = next) {
        next = record->next;
        if (!timeline->wheel || !evqi_timeline_add_to_wheel(timeline, record, from))
            sort_in(timeline, record, INT64_MAX);
    }
}

/* Replaces the wheel. Either may be NULL. */
static void change_wheel(evqi_timeline *timeline, evqi_wheel *wheel) {
    enum { TIMERS_A_BUCKET = 2 };
    const evq_time from = timeline->wheel_first;
    evqi_record *records = timeline->wheel ? evqi_wheel_destroy(timeline->wheel, timeline->heap) : NULL;
    timeline->wheel = wheel;
    timeline->wheel_first = INT64_MAX;
    timeline->is_first_exact = false;
    timeline->wheel_limit = !wheel ? 0
                            : wheel->ring_bits == EVQI_MOST_RING_BITS
                                ? SIZE_MAX
                                : (size_t)TIMERS_A_BUCKET << wheel->ring_bits;
    spread(timeline, records, from);
}

void evqi_timeline_place(evqi_timeline *timeline, evqi_record *record, evq_time clock) {
    if (record->time < timeline->wheel_first && !timeline->has_overflow && !is_soon_full(timeline)) {
        slide_soon(timeline, timeline->soon + EVQI_SOON_SIZE - (timeline->end - timeline->head));
        evqi_timeline_add_to_soon(timeline, record);
        return;
    }
    if (timeline->count >= timeline->wheel_limit) {
        evqi_wheel *larger = evqi_wheel_create(timeline->heap, timeline->count);
        if (larger) change_wheel(timeline, larger);
    }
    if (!timeline->wheel || !evqi_timeline_add_to_wheel(timeline, record, clock))
        sort_in(timeline, record, INT64_MAX);
}

bool evqi_timeline_trim(evqi_timeline *timeline) {
    if (!timeline->wheel || timeline->count > timeline->wheel->ring_mask / 8) return false;
    change_wheel(timeline, NULL);
    return true;
}

/* Many timers of one tick are nearly always in the order of posting or its reverse, so they make one run. */
static void take_ties(evqi_timeline *timeline, evqi_bucket bucket) {
    while (timeline->head != timeline->end && timeline->end[-1].time >= bucket.first)
        evict(timeline, bucket.last);
    for (evqi_record *record = bucket.records, *next; record; record = next) {
        next = record->next;
        if (record->time == bucket.first) {
            overflow(timeline, record);
        } else {
            record->next = NULL;
            spread(timeline, record, bucket.first);
        }
    }
}

static void take_bucket(evqi_timeline *timeline) {
    const evqi_bucket bucket = evqi_wheel_take(timeline->wheel, timeline->count > EVQI_CACHED_TIMERS);
    timeline->wheel_first = evqi_wheel_first(timeline->wheel);
    timeline->is_first_exact = false;

    evqi_record *records[MOST_TO_SORT];
    const size_t most = bucket.first == bucket.last ? MOST_TIES_TO_SORT : MOST_TO_SORT;
    size_t count = 0;
    evqi_record *rest = bucket.records;
    for (; rest && count < most; rest = rest->next) records[count++] = rest;
    if (!rest) {
        if (timeline->head == timeline->end) empty_soon(timeline, timeline->soon + 2);
        while (count) sort_in(timeline, records[--count], bucket.last);
    } else if (bucket.first != bucket.last) {
        spread(timeline, bucket.records, bucket.first);
    } else {
        take_ties(timeline, bucket);
    }
    if (EVQ_UNLIKELY(timeline->has_overflow) && timeline->head == timeline->end)
        evqi_timeline_refill(timeline);
}

static bool has_buckets_by(const evqi_timeline *timeline, evq_time limit) {
    return timeline->wheel_first <= limit && timeline->wheel && timeline->wheel->in_use;
}

/* Takes the buckets that begin by `limit`, until the first `wanted` timers are sure to be in the array. */
void evqi_timeline_turn(evqi_timeline *timeline, evq_time limit, ptrdiff_t wanted) {
    while (has_buckets_by(timeline, limit)) {
        const ptrdiff_t count = timeline->end - timeline->head;
        const ptrdiff_t needed = timeline->has_overflow && count < wanted ? count : wanted;
        if (count >= needed && timeline->head[needed - 1].time < timeline->wheel_first) return;
        take_bucket(timeline);
    }
}

/* ---- The rest ---- */

void evqi_timeline_remove(evqi_timeline *timeline, evqi_record *record) {
    if (record->place == EVQI_IN_SOON) {
        evqi_timer *at = timeline->head;
        for (evqi_timer moving = *at; moving.record != record;) {
            const evqi_timer next = *++at;
            *at = moving;
            moving = next;
        }
        evqi_timeline_pop(timeline);
        return;
    }
    timeline->count--;
    if (record->place == EVQI_IN_WHEEL) {
        evqi_unlink(record);
        if (record->time == timeline->wheel_first) timeline->is_first_exact = false;
    } else if (record->place == EVQI_IN_RUN) {
        evqi_list_remove(&timeline->run, record);
    } else {
        evqi_tree_remove(&timeline->tree, record);
    }
}

/* The same as evqi_timeline_after, leaving out the wheel. */
static evqi_record *sorted_after(evqi_timeline *timeline, const evqi_record *probe) {
    if (timeline->head != timeline->end && evqi_goes_before(probe, timeline->end[-1].record)) {
        const evqi_timer *at = timeline->head;
        while (!evqi_goes_before(probe, at->record)) at++;
        return at->record;
    }
    /* A list cannot be searched, so what has been passed moves to the tree. */
    evqi_record *first;
    while ((first = timeline->run.first) != NULL && !evqi_goes_before(probe, first)) {
        evqi_list_remove(&timeline->run, first);
        add_to_tree(timeline, first);
    }
    evqi_record *in_tree = evqi_tree_after(timeline->tree, probe);
    return in_tree && (!first || evqi_goes_before(in_tree, first)) ? in_tree : first;
}

evqi_record *evqi_timeline_after(evqi_timeline *timeline, const evqi_record *probe) {
    for (;;) {
        evqi_record *record = sorted_after(timeline, probe);
        if (!has_buckets_by(timeline, record ? record->time : INT64_MAX)) return record;
        take_bucket(timeline);
    }
}

void evqi_timeline_validate(const evqi_timeline *timeline, evq_time clock) {
    EVQI_ASSERT(timeline->soon <= timeline->head && timeline->head <= timeline->end);
    EVQI_ASSERT(timeline->end <= timeline->soon + EVQI_SOON_SIZE);
    EVQI_ASSERT(timeline->end->time == INT64_MAX && !timeline->end->record && timeline->head->time >= clock);
    size_t count = evqi_tree_validate(timeline->tree, EVQI_IN_TREE);
    const evqi_record *previous = NULL;
    for (const evqi_timer *at = timeline->head; at < timeline->end; previous = at++->record, count++) {
        EVQI_ASSERT(at->record->place == EVQI_IN_SOON && at->time == at->record->time);
        EVQI_ASSERT(!previous || evqi_goes_before(previous, at->record));
    }
    evqi_record *tree = timeline->tree;
    EVQI_ASSERT(!tree ||
                (timeline->has_overflow && previous && evqi_goes_before(previous, *evqi_tree_first(&tree))));
    for (const evqi_record *at = timeline->run.first; at; previous = at, at = at->next, count++) {
        EVQI_ASSERT(at->place == EVQI_IN_RUN && *at->link == at &&
                    (at->next || timeline->run.end == &at->next));
        EVQI_ASSERT(timeline->has_overflow && previous && evqi_goes_before(previous, at));
    }
    if (timeline->wheel) count += evqi_wheel_validate(timeline->wheel);
    EVQI_ASSERT(timeline->wheel_first == (timeline->wheel ? evqi_wheel_first(timeline->wheel) : INT64_MAX));
    EVQI_ASSERT(count == timeline->count);
}
