/* Dispatching: taking due events from a phase's lane and timeline, in one order, and delivering them. */
#include "core/dispatch.h"

#include <inttypes.h>

#include "core/deliver.h"
#include "core/runaway.h"

#define NO_BUDGET UINT64_MAX

/* ---- The timeline ---- */

/* Posts a repeating event again. Its old key has just made room for the new one, so this cannot fail for
 * memory. False if its time would overflow. */
static bool repeat(const evqi_run *r, evqi_ref ref, evqi_record *record, uint64_t period, evq_event *event) {
    evq_bus *bus = r->bus;
    const uint64_t late = (uint64_t)r->progress.now - (uint64_t)record->time;
    if (record->flags & EVQI_IS_SKIPPING) event->missed = late / period;
    const evqi_tick last_firing = evqi_tick_of(record->time) + event->missed * period;
    if (last_firing > UINT64_MAX - period) {
        evqi_fail(bus, EVQ_ERROR_TIME, "%s stops repeating: its next time overflows",
                  evq_type_name(bus->schema, record->type));
        return false;
    }
    const evqi_key key = {last_firing + period, bus->queue.head.serial++, ref, record->priority};
    record->time = evqi_time_of(key.tick);
    record->order = key.order;
    evqi_timeline_push(&r->phase->timeline, key, r->phase->clock);
    bus->posted_bias--;
    if (bus->is_watching) bus->causes[record->type] = record->type;
    return true;
}

static void take_from_timeline(const evqi_run *r, evqi_record *record, const evqi_key *key,
                               evq_event *event) {
    const evqi_ref ref = key->record;
    evqi_pop_key(r->bus, &r->phase->timeline, key);
    r->phase->clock = record->time;
    r->bus->queue.current = ref;
    evqi_describe(r, record, record->priority, event);
    const uint64_t period = (uint64_t)evqi_record_extras(record).period;
    if (!period || !repeat(r, ref, record, period, event)) evqi_retire(&r->bus->queue, ref, record);
}

/* ---- The lane ---- */

static void take_from_lane(const evqi_run *r, evqi_record *record, evq_event *event) {
    evqi_queue *queue = &r->bus->queue;
    evqi_lane *lane = &r->phase->lane;
    if (record->state == EVQI_IN_LANE) evqi_index_remove(&queue->index, &queue->pool, lane->head, record);
    evqi_lane_pop(lane, record);
    queue->head.below_peak++;
    evqi_describe(r, record, lane->open->priority, event);
}

/* ---- One phase ---- */

static bool lane_goes_first(const evqi_lane *lane, const evqi_record *record, const evqi_key *key) {
    return lane->open->priority != key->priority ? lane->open->priority > key->priority
                                                 : record->handle < key->order;
}

static inline bool may_drain_timeline(const evqi_run *r, const evqi_record *record) {
    return (r->bus->head.shortcut_schema || r->bus->quick_observer) && !r->is_poll && !record->flags &&
           r->budget && r->progress.allowance > r->progress.watch_from;
}

/* Delivers the earlier of the lane's first record and the timeline's first key, and perhaps some more.
 * Returns EVQ_MORE if the budget has run out, or a poll has an event to return. */
EVQ_NOINLINE static evq_status deliver_next(evqi_run *r, evqi_record *record, const evqi_key *key) {
    evq_bus *bus = r->bus;
    evqi_progress *progress = &r->progress;
    if (!r->budget) return EVQ_MORE;
    const bool from_lane = record && (!key || lane_goes_first(&r->phase->lane, record, key));
    if (!from_lane) record = evqi_record_at(&bus->queue.pool, key->record);
    const bool is_new = (from_lane ? record->handle : key->order) >= progress->first_new;
    if (is_new && EVQ_UNLIKELY(progress->allowance <= progress->watch_from)) {
        if (!progress->allowance) return evqi_runaway_report(bus, record->type);
        evqi_runaway_watch(bus, true);
    }
    if (from_lane && !r->is_poll && bus->head.shortcut_schema && evqi_drain_lane(r, record, key))
        return EVQ_OK;

    r->budget--;
    bus->calls.delivered++;
    progress->allowance -= is_new;
    evq_event *event = &bus->current_event;
    if (from_lane) {
        take_from_lane(r, record, event);
    } else {
        take_from_timeline(r, record, key, event);
    }
    if (evqi_deliver(bus, event, r->is_poll) == EVQI_HANDLED && r->is_poll) {
        bus->delivered_type = event->type; /* what the caller posts next counts as its effect */
        return EVQ_MORE;
    }
    evqi_queue_finish_current(&bus->queue);
    return EVQ_OK;
}

static inline evq_status deliver_due(evqi_run *r) {
    evqi_pool *pool = &r->bus->queue.pool;
    evqi_phase *phase = r->phase;
    for (;;) {
        evqi_record *record =
            evqi_lane_is_reset(&phase->lane, pool) ? NULL : evqi_lane_peek(&phase->lane, pool);
        const evqi_key *key =
            evqi_timeline_peek(&phase->timeline, pool, record ? phase->clock : r->progress.now);
        if (!record && !key) return EVQ_OK;
        if (!record && may_drain_timeline(r, evqi_record_at(pool, key->record))) {
            if (evqi_drain_timeline(r, key)) return EVQ_OK;
        } else {
            const evq_status status = deliver_next(r, record, key);
            if (status != EVQ_OK) return status;
        }
    }
}

static evq_status run_phase(evqi_run *r, bool is_resumed) {
    evqi_phase *phase = r->phase = &r->bus->queue.phases[r->progress.phase];
    const evq_time began = phase->clock;
    if (!is_resumed && phase->timeline.held.count) {
        evqi_timeline_release_held(&phase->timeline, phase->clock);
        phase->held_count = 0;
    }
    const evq_status status = deliver_due(r);
    if (status != EVQ_OK) return status;
    phase->clock = r->progress.now;
    evqi_timeline_advance(&phase->timeline, began, phase->clock);
    return EVQ_OK;
}

/* ---- The whole dispatch ---- */

/* Sets the range that `phases`, one phase or EVQ_ALL_PHASES, stands for. */
static bool select_phases(evq_bus *bus, evq_phase phases, const char *function, evq_phase *first,
                          evq_phase *end) {
    *first = phases == EVQ_ALL_PHASES ? 0 : phases;
    *end = phases == EVQ_ALL_PHASES ? bus->schema->phase_count : phases + 1;
    return evqi_check_phase(bus, *first, function);
}

static evq_status check_clocks(evq_bus *bus, evq_phase first, evq_phase end, evq_time now) {
    for (evq_phase phase = first; phase < end; phase++) {
        const evq_time clock = bus->queue.phases[phase].clock;
        if (now >= clock) continue;
        return evqi_fail(bus, EVQ_ERROR_TIME,
                         "cannot dispatch at %" PRId64 ": the clock of phase `%s` is at %" PRId64
                         " and cannot go back",
                         now, bus->schema->phases[phase].name, clock);
    }
    return EVQ_OK;
}

static evqi_progress begin_dispatch(evq_bus *bus, evq_phase phases, evq_phase first, evq_time now) {
    evqi_runaway_watch(bus, false);
    if (bus->workers) bus->worker_calls->admit(bus);
    const uint64_t allowance = evqi_runaway_allowance(bus);
    return (evqi_progress){
        .is_open = true,
        .phases = phases,
        .phase = first,
        .now = now,
        .first_new = bus->queue.head.serial,
        .allowance = allowance,
        .watch_from = allowance - evqi_runaway_grace(allowance),
    };
}

static evq_status dispatch(evq_bus *bus, evq_phase phases, evq_time now, uint64_t budget, bool is_poll,
                           const char *function) {
    evq_phase first;
    evq_phase end;
    evq_status status = evqi_check_idle(bus, function);
    if (status != EVQ_OK) return status;
    if (!select_phases(bus, phases, function, &first, &end)) return EVQ_ERROR_ARGUMENT;
    if (check_clocks(bus, first, end, now) != EVQ_OK) return EVQ_ERROR_TIME;

    evqi_progress *kept = &bus->queue.progress;
    bool is_resumed =
        kept->is_open && kept->phases == phases && kept->now == now && (is_poll || budget != NO_BUDGET);
    bus->is_dispatching = true;
    evqi_queue_finish_current(&bus->queue);
    evqi_run r = {bus, is_resumed ? *kept : begin_dispatch(bus, phases, first, now), NULL, budget, is_poll};
    /* A poll loop may run another phase in its body. */
    const bool is_apart =
        phases != kept->phases && phases != EVQ_ALL_PHASES && kept->phases != EVQ_ALL_PHASES;
    if (kept->is_open && !is_apart) *kept = (evqi_progress){0};
    if (bus->observers) {
        const evqi_call_kind kind = is_poll ? EVQI_CALL_POLL : EVQI_CALL_DISPATCH;
        evqi_observe_call(bus, (evqi_call){.kind = kind, .phase = phases, .now = now, .budget = budget});
    }
    while ((status = run_phase(&r, is_resumed)) == EVQ_OK && ++r.progress.phase < end) is_resumed = false;
    if (status == EVQ_MORE) {
        *kept = r.progress;
    } else {
        evqi_runaway_watch(bus, false);
    }
    bus->is_dispatching = false;
    if (bus->observers) evqi_observe_call(bus, (evqi_call){.kind = EVQI_CALL_DISPATCH_END});
    return status;
}

evq_status evq_dispatch(evq_bus *bus, evq_time now) {
    return dispatch(bus, EVQ_ALL_PHASES, now, NO_BUDGET, false, __func__);
}

evq_status evq_dispatch_phase(evq_bus *bus, evq_phase phase, evq_time now) {
    return dispatch(bus, phase, now, NO_BUDGET, false, __func__);
}

evq_status evq_dispatch_some(evq_bus *bus, evq_phase phase, evq_time now, size_t budget) {
    return dispatch(bus, phase, now, budget == SIZE_MAX ? NO_BUDGET : budget, false, __func__);
}

const evq_event *evq_poll(evq_bus *bus, evq_phase phase, evq_time now) {
    return dispatch(bus, phase, now, NO_BUDGET, true, __func__) == EVQ_MORE ? &bus->current_event : NULL;
}

/* ---- Clocks ---- */

evq_time evq_now(const evq_bus *bus, evq_phase phase) {
    return bus && !bus->is_worker && phase < bus->schema->phase_count ? bus->queue.phases[phase].clock : 0;
}

bool evq_next_time(evq_bus *bus, evq_phase phase, evq_time *time) {
    evq_phase first;
    evq_phase end;
    if (!evqi_check_bus(bus, __func__) || !select_phases(bus, phase, __func__, &first, &end)) return false;
    bool is_found = false;
    evq_time earliest = INT64_MAX;
    for (evqi_phase *p = &bus->queue.phases[first]; p < &bus->queue.phases[end]; p++) {
        evq_time due = p->clock;
        if (!p->held_count && !evqi_lane_has_pending(&p->lane, &bus->queue.pool)) {
            const evqi_key *key = evqi_timeline_peek(&p->timeline, &bus->queue.pool, earliest);
            if (!key) continue;
            due = evqi_time_of(key->tick);
        }
        if (due < earliest) earliest = due;
        is_found = true;
    }
    if (is_found && time) *time = earliest;
    return is_found;
}
