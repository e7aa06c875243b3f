#include "core/timeline.h"

#include <string.h>

#include "core/tree.h"

/* How many timers a bucket at home should have at least. On a large bus they are fetched together. */
enum { LEAST_TO_SORT = 3, LEAST_TO_FETCH = 6 };

static bool has_overflow(const evqi_timeline *timeline) {
    return timeline->lowest_head != timeline->soon;
}

static bool is_soon_empty(const evqi_timeline *timeline) {
    return !timeline->head->record;
}

void evqi_timeline_init(evqi_timeline *timeline, evqi_heap *heap) {
    *timeline = (evqi_timeline){.heap = heap};
    evqi_timeline_end(timeline)->time = INT64_MAX;
    evqi_timeline_clear(timeline);
}

void evqi_timeline_clear(evqi_timeline *timeline) {
    timeline->head = evqi_timeline_end(timeline);
    timeline->lowest_head = timeline->soon;
    evqi_list_init(&timeline->run);
    timeline->tree = NULL;
    timeline->is_first_exact = false;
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
    timeline->lowest_head = evqi_timeline_end(timeline);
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
    if (timeline->run.first && !evqi_goes_before(record, timeline->run.first)) return false;
    return !timeline->tree || evqi_goes_before(record, *evqi_tree_first(&timeline->tree));
}

/* Takes the first of the overflow, or returns NULL. */
static inline evqi_record *pop_overflow(evqi_timeline *timeline) {
    evqi_record **in_tree = evqi_tree_first(&timeline->tree);
    evqi_record *record = timeline->run.first;
    if (*in_tree && (!record || evqi_goes_before(*in_tree, record))) {
        record = *in_tree;
        *in_tree = record->children[1];
    } else if (record) {
        evqi_list_remove(&timeline->run, record);
    }
    return record;
}

/* Moves the first `count` timers of the array to its end. */
static void keep_first(evqi_timeline *timeline, ptrdiff_t count) {
    evqi_timer *head = evqi_timeline_end(timeline) - count;
    timeline->head = memmove(head, timeline->head, (size_t)count * sizeof *head);
}

/* Moves the first of the overflow to the array, which is empty, and leaves room there. */
void evqi_timeline_refill(evqi_timeline *timeline) {
    evqi_timer *at = timeline->head = timeline->soon + EVQI_SOON_SIZE / 2;
    for (evqi_record *record; at < evqi_timeline_end(timeline) && (record = pop_overflow(timeline)) != NULL;
         at++) {
        record->place = EVQI_IN_SOON;
        *at = (evqi_timer){record->time, record};
    }
    if (timeline->run.first || timeline->tree) return;
    timeline->lowest_head = timeline->soon;
    keep_first(timeline, at - timeline->head);
}

/* ---- Adding ---- */

/* Adds a timer that is due at `from` or later, to a level that spans `least_span` at least. */
EVQ_ALWAYS_INLINE bool add_to_wheel(evqi_timeline *timeline, evqi_record *record, evq_time from,
                                    uint64_t least_span) {
    evqi_wheel *wheel = timeline->wheel;
    const evq_time time = record->time;
    const unsigned shift = evqi_wheel_shift_for(wheel, (uint64_t)time - (uint64_t)from, least_span);
    if (EVQ_UNLIKELY(time <= evqi_wheel_level(wheel, shift)->first)) {
        if (!evqi_wheel_open(wheel, timeline->heap, shift, time)) return false;
        timeline->is_first_exact |= time <= timeline->wheel_first;
        timeline->wheel_first = evqi_wheel_first(wheel);
    }
    evqi_wheel_link(wheel, shift, record);
    return true;
}

/* Puts a timer that the wheel cannot take in the array or the overflow. */
EVQ_NOINLINE static void sort_in(evqi_timeline *timeline, evqi_record *record) {
    evqi_record *last = is_soon_empty(timeline) ? NULL : evqi_timeline_end(timeline)[-1].record;
    const bool is_full = timeline->head == timeline->soon;
    if ((!last || evqi_goes_before(last, record)) && (is_full || !goes_before_overflow(timeline, record))) {
        overflow(timeline, record);
        return;
    }
    if (is_full) {
        keep_first(timeline, EVQI_SOON_SIZE - 1);
        overflow(timeline, last);
    }
    timeline->head = evqi_timeline_add_to_soon(timeline->head, record);
}

static void sort_all_in(evqi_timeline *timeline, evqi_record *record) {
    for (evqi_record *next; record; record = next) {
        next = record->next;
        sort_in(timeline, record);
    }
}

/* Spreads lists of timers over the wheel, as add_to_wheel does. Following one list waits for main memory at
 * every step, so it follows them by turns. None is empty. */
static void spread_lists(evqi_timeline *timeline, evqi_record **lists, size_t count, evq_time from,
                         uint64_t least_span) {
    while (count) {
        for (size_t i = count; i-- > 0;) {
            evqi_record *record = lists[i], *next = record->next;
            lists[i] = next ? next : lists[--count];
            if (next) {
                EVQ_PREFETCH(next);
                EVQ_PREFETCH(&next->link);
            }
            if (!add_to_wheel(timeline, record, from, least_span)) sort_in(timeline, record);
        }
    }
}

static void spread(evqi_timeline *timeline, evqi_record *list, evq_time from, uint64_t least_span) {
    spread_lists(timeline, &list, list != NULL, from, least_span);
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
    if (wheel) {
        spread(timeline, records, from, wheel->home_span);
    } else {
        sort_all_in(timeline, records);
    }
}

/* A delay that most timers have been within. */
static uint64_t usual_span(const evqi_timeline *timeline, evq_time clock) {
    if (timeline->wheel) return timeline->wheel->home_span;
    const ptrdiff_t count = timeline->soon + EVQI_SOON_SIZE - timeline->head;
    return count ? (uint64_t)timeline->head[count / 2].time - (uint64_t)clock : 0;
}

void evqi_timeline_place(evqi_timeline *timeline, evqi_record *record, evq_time clock) {
    if (timeline->count >= timeline->wheel_limit && timeline->count > EVQI_SOON_SIZE) {
        evqi_wheel *larger = evqi_wheel_create(timeline->heap, timeline->count, usual_span(timeline, clock));
        if (larger) change_wheel(timeline, larger);
    }
    /* The wheel would only leave the sorting of what is due already to the next dispatch, all at once. */
    if (!timeline->wheel || record->time == clock ||
        !add_to_wheel(timeline, record, clock, timeline->wheel->home_span))
        sort_in(timeline, record);
}

bool evqi_timeline_trim(evqi_timeline *timeline) {
    if (!timeline->wheel) return false;
    if (timeline->count <= timeline->wheel->ring_mask / 8) {
        change_wheel(timeline, NULL);
        return true;
    }
    const bool has_trimmed = evqi_wheel_trim(timeline->wheel, timeline->heap);
    timeline->is_first_exact &= timeline->wheel_first == evqi_wheel_first(timeline->wheel);
    timeline->wheel_first = evqi_wheel_first(timeline->wheel);
    return has_trimmed;
}

/* ---- Turning the wheel ---- */

/* For a bucket that the array has had no room for, of which `rest` is left. What is in the array from its
 * time on goes back with it, so a few far timers cannot keep their places there from all the others. */
EVQ_NOINLINE static void split_bucket(evqi_timeline *timeline, evqi_bucket bucket, evqi_record *rest) {
    evqi_timer *kept = timeline->head;
    while (kept->time < bucket.first) kept++;
    for (const evqi_timer *at = kept; at->record; at++) {
        at->record->next = rest;
        rest = at->record;
    }
    keep_first(timeline, kept - timeline->head);

    /* The timers of one tick are nearly always in the order of posting or its reverse, so they make one run.
     */
    evqi_record *later = NULL;
    for (evqi_record *next; !bucket.shift && rest; rest = next) {
        next = rest->next;
        if (rest->time == bucket.first) {
            overflow(timeline, rest);
        } else {
            rest->next = later;
            later = rest;
        }
    }
    spread(timeline, bucket.shift ? rest : later, bucket.first, timeline->wheel->ring_mask);
}

/* For a bucket from above home. On a large bus the next few go with it, to be fetched together. */
static void lower_bucket(evqi_timeline *timeline, evqi_bucket bucket, bool is_large) {
    evqi_record *lists[EVQI_LISTS_TO_FETCH];
    size_t count = 0;
    if (bucket.records) lists[count++] = bucket.records;
    if (count && is_large) count += evqi_wheel_take_following(timeline->wheel, bucket, lists + 1);
    spread_lists(timeline, lists, count, bucket.first, timeline->wheel->home_span);
}

static bool is_short(const evqi_record *list) {
    for (int count = 0; list && count < EVQI_SOON_SIZE; count++) list = list->next;
    return !list;
}

/* Moves the earliest bucket's timers to the array, or if they are above home or too many, to lower levels. A
 * visit leaves the array full, so for that they may overflow. */
EVQ_ALWAYS_INLINE void take_bucket(evqi_timeline *timeline, bool is_visit) {
    evqi_wheel *wheel = timeline->wheel;
    const bool is_large = timeline->count > EVQI_CACHED_TIMERS;
    const evqi_bucket bucket = evqi_wheel_take(wheel, is_large);
    timeline->wheel_first = evqi_wheel_first(wheel);
    timeline->is_first_exact = false;
    if (bucket.shift > wheel->home) {
        lower_bucket(timeline, bucket, is_large);
    } else if (is_visit && is_short(bucket.records)) {
        sort_all_in(timeline, bucket.records);
    } else {
        evqi_record *rest = bucket.records;
        evqi_timer *head = timeline->head;
        for (; rest && head > timeline->lowest_head; rest = rest->next)
            head = evqi_timeline_add_to_soon(head, rest);
        if (!has_overflow(timeline))
            evqi_wheel_note_take(wheel, bucket.shift, (uint32_t)(timeline->head - head),
                                 is_large ? LEAST_TO_FETCH : LEAST_TO_SORT);
        timeline->head = head;
        if (EVQ_UNLIKELY(rest)) split_bucket(timeline, bucket, rest);
    }
    if (EVQ_UNLIKELY(has_overflow(timeline)) && is_soon_empty(timeline)) evqi_timeline_refill(timeline);
}

static bool has_buckets_by(const evqi_timeline *timeline, evq_time limit) {
    return timeline->wheel_first <= limit && timeline->wheel && timeline->wheel->in_use;
}

bool evqi_timeline_turn(evqi_timeline *timeline, evq_time limit) {
    const evqi_timer *head = timeline->head;
    while (timeline->wheel_first <= timeline->head->time && has_buckets_by(timeline, limit))
        take_bucket(timeline, false);
    return timeline->count > EVQI_CACHED_TIMERS && timeline->head < head;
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
    if (!is_soon_empty(timeline) && evqi_goes_before(probe, evqi_timeline_end(timeline)[-1].record)) {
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
        take_bucket(timeline, true);
    }
}

void evqi_timeline_end_visit(evqi_timeline *timeline, evq_time clock, size_t visited) {
    enum { SHARE = 4 };
    if (!timeline->wheel || !has_overflow(timeline) || visited < timeline->count / SHARE) return;
    for (unsigned number = 0; number < EVQI_LEVELS; number++)
        timeline->wheel->levels[number].fetched = INT64_MIN;
    evqi_list records;
    evqi_list_init(&records);
    for (evqi_record *record; (record = pop_overflow(timeline)) != NULL;) evqi_list_append(&records, record);
    timeline->lowest_head = timeline->soon;
    for (evqi_record *record; (record = records.first) != NULL && record->time == clock;) {
        evqi_list_remove(&records, record);
        sort_in(timeline, record);
    }
    spread(timeline, records.first, clock, timeline->wheel->home_span);
}

void evqi_timeline_validate(const evqi_timeline *timeline, evq_time clock) {
    const evqi_timer *end = timeline->soon + EVQI_SOON_SIZE;
    EVQI_ASSERT(timeline->soon <= timeline->head && timeline->head <= end);
    EVQI_ASSERT(end->time == INT64_MAX && !end->record && timeline->head->time >= clock);
    size_t count = evqi_tree_validate(timeline->tree, EVQI_IN_TREE);
    const evqi_record *previous = NULL;
    for (const evqi_timer *at = timeline->head; at < end; previous = at++->record, count++) {
        EVQI_ASSERT(at->record->place == EVQI_IN_SOON && at->time == at->record->time);
        EVQI_ASSERT(!previous || evqi_goes_before(previous, at->record));
    }
    evqi_record *tree = timeline->tree;
    EVQI_ASSERT(!tree ||
                (has_overflow(timeline) && previous && evqi_goes_before(previous, *evqi_tree_first(&tree))));
    for (const evqi_record *at = timeline->run.first; at; previous = at, at = at->next, count++) {
        EVQI_ASSERT(at->place == EVQI_IN_RUN && *at->link == at &&
                    (at->next || timeline->run.end == &at->next));
        EVQI_ASSERT(has_overflow(timeline) && previous && evqi_goes_before(previous, at));
    }
    if (timeline->wheel) count += evqi_wheel_validate(timeline->wheel);
    EVQI_ASSERT(timeline->wheel_first == (timeline->wheel ? evqi_wheel_first(timeline->wheel) : INT64_MAX));
    EVQI_ASSERT(count == timeline->count);
}
