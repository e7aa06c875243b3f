/* Draining: the quick ways through a run of simple events. They must give what dispatch.c would. */
#include "core/deliver.h"
#include "core/dispatch.h"

static inline bool is_simple(const evqi_record *record) {
    return record->state == EVQI_FRESH && !record->flags;
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* Delivers simple records from `record` on, unless something disturbs the order or the listeners. It ends at
 * the lane's present tail, or at the handle `stop` if `has_stop`. */
EVQ_ALWAYS_INLINE void drain_lane_until(const evqi_run *r, evqi_record *record, bool has_stop,
                                        uint64_t stop) {
    evq_bus *bus = r->bus;
    evqi_lane *lane = &r->phase->lane;
    evq_event event;
    evqi_describe(r, record, lane->open->priority, &event);
    const char *const end = lane->open->tail;
    /* With types in any order the call is mispredicted, so each thunk is loaded a turn ahead, and the mistake
     * is found at once. */
    const evqi_audience *const audiences = bus->listeners.audiences;
    const evqi_audience *next = &audiences[record->type];
    evq_glue_thunk next_thunk = next->thunk;
    do {
        const evqi_audience *audience = next;
        const evq_glue_thunk thunk = next_thunk;
        event.type = record->type;
        evq_glue_copy_address(&event, record);
        event.args = record + 1;
        lane->head += record->room;
        bus->queue.head.below_peak++;
        bus->calls.delivered++;
        record = evqi_lane_next(record);
        if (EVQ_UNLIKELY((char *)record == end || !is_simple(record) ||
                         (has_stop && record->handle >= stop))) {
            thunk(&event, audience->handler, audience->user);
            return;
        }
        next = &audiences[record->type];
        next_thunk = next->thunk;
        thunk(&event, audience->handler, audience->user);
    } while (EVQ_LIKELY(!bus->queue.head.is_disturbed));
}

/* Delivers streaks of one type while they are long. Returns the record to go on from, or NULL to stop. */
static evqi_record *drain_streaks(const evqi_run *r, evqi_record *record) {
    enum { LONG_STREAK = 1024 }; /* bytes */
    evq_bus *bus = r->bus;
    evqi_lane *lane = &r->phase->lane;
    evq_glue_streak streak = {.end = lane->open->tail, .lane_head = &lane->head};
    const uint64_t first_new = bus->queue.head.serial; /* those lie past the end */
    evqi_describe(r, record, lane->open->priority, &streak.event);
    for (int short_ones = 0; short_ones < 2;) {
        const evqi_audience *audience = &bus->listeners.audiences[record->type];
        if (!audience->streaker) break;
        char *next = audience->streaker(&streak, (char *)record, audience->handler, audience->user);
        short_ones += next - (char *)record < LONG_STREAK;
        record = (evqi_record *)(void *)next;
        if (bus->queue.head.is_disturbed || next == streak.end) return NULL;
        if (record->state == EVQI_PAGE_END) {
            record = evqi_lane_peek(lane, &bus->queue.pool);
            if (!record || record->handle >= first_new) return NULL;
            short_ones = 0;
        }
        if (!is_simple(record)) return NULL;
    }
    return record;
}

EVQ_NOINLINE static void drain_lane(const evqi_run *r, evqi_record *record, uint64_t stop) {
    r->phase->lane.first_fresh = 0;
    if (stop >= r->bus->queue.head.serial) record = drain_streaks(r, record);
    if (!record) return;
    if (stop < r->bus->queue.head.serial) {
        if (record->handle < stop) drain_lane_until(r, record, true, stop);
    } else {
        drain_lane_until(r, record, false, 0);
    }
}

/* Drains the lane as far as the budget, the runaway limit and `key`, the timeline's first, allow. */
static void drain_some_of_lane(evqi_run *r, evqi_record *record, const evqi_key *key) {
    evq_bus *bus = r->bus;
    evqi_progress *progress = &r->progress;
    const bool is_new = record->handle >= progress->first_new;
    /* Handles rise, so a limit on them is a limit on the count too. */
    uint64_t span = least(r->budget, is_new ? progress->allowance - progress->watch_from
                                            : progress->first_new - record->handle);
    if (key && key->priority == r->phase->lane.open->priority)
        span = least(span, key->order - record->handle);
    const uint64_t before = bus->calls.delivered;
    drain_lane(r, record, record->handle + least(span, UINT32_MAX));
    const uint64_t delivered = bus->calls.delivered - before;
    r->budget -= delivered;
    if (is_new) progress->allowance -= delivered;
}

/* Delivers records with no flags from the timeline, starting with `key`'s, while the lane stays empty. */
EVQ_ALWAYS_INLINE bool drain_timeline_for(evqi_run *r, const evqi_key *key, evqi_observer *observer) {
    evq_bus *bus = r->bus;
    evqi_queue *queue = &bus->queue;
    evqi_phase *phase = r->phase;
    const char *const lane_tail = phase->lane.open->tail;
    const uint64_t most = least(r->budget, r->progress.allowance - r->progress.watch_from);
    uint64_t left = most;
    evqi_record *record = evqi_record_at(&queue->pool, key->record);
    evq_event *event = &bus->drained_event;
    event->phase = r->progress.phase;
    do {
        const evqi_ref ref = key->record;
        const evq_type type = event->type = record->type;
        event->priority = record->priority;
        event->time = record->time;
        evq_glue_copy_address(event, record);
        event->args = record + 1;
        phase->clock = record->time;
        r->progress.allowance -= key->order >= r->progress.first_new;
        evqi_pop_key(bus, &phase->timeline, key);
        evqi_retire(queue, ref, record);
        bus->calls.delivered++;
        if (observer) observer->begin(observer, event);
        const unsigned result = evqi_call_listeners(bus, event, type);
        if (observer)
            evqi_observe_end(bus, event, evqi_outcome_of(result)); /* the observers may have changed */
        evqi_pool_give(&queue->pool, record->room, ref, record);
        if (EVQ_UNLIKELY(!--left || queue->head.is_disturbed || phase->lane.open->tail != lane_tail)) break;
        key = evqi_timeline_peek(&phase->timeline, &queue->pool, r->progress.now);
    } while (key && !(record = evqi_record_at(&queue->pool, key->record))->flags);
    queue->current = 0;
    r->budget -= most - left;
    return !key;
}

/* A second copy of the loop, so that a bus with no observer never looks for one. */
EVQ_NOINLINE static bool drain_observed_timeline(evqi_run *r, const evqi_key *key) {
    return drain_timeline_for(r, key, r->bus->quick_observer);
}

static inline void begin_drain(evq_bus *bus) {
    bus->queue.head.is_disturbed = false;
    bus->calls.depth++;
}

bool evqi_drain_timeline(evqi_run *r, const evqi_key *key) {
    evq_bus *bus = r->bus;
    begin_drain(bus);
    const bool is_done =
        bus->quick_observer ? drain_observed_timeline(r, key) : drain_timeline_for(r, key, NULL);
    evqi_end_delivery(bus);
    return is_done;
}

bool evqi_drain_lane(evqi_run *r, evqi_record *record, const evqi_key *key) {
    if (!is_simple(record)) return false;
    begin_drain(r->bus);
    drain_some_of_lane(r, record, key);
    evqi_end_delivery(r->bus);
    return true;
}
