/* Dispatching: taking due events from the queue, in order, and delivering them. */
#include <inttypes.h>

#include "core/deliver.h"
#include "core/fetch.h"
#include "core/runaway.h"

#define NO_BUDGET UINT64_MAX

/* ---- One event ---- */

/* Gives a repeating event, which is in no structure, its next time. False if that would overflow. */
EVQ_NOINLINE static bool repeat(evq_bus *bus, evqi_phase *phase, evqi_record *record) {
    const uint64_t period = (uint64_t)evqi_record_tail(record)->period;
    const uint64_t late = (uint64_t)bus->running.now - (uint64_t)phase->clock;
    if (record->flags & EVQI_IS_SKIPPING) bus->event.missed = late / period;
    const evqi_tick last_firing = evqi_tick_of(phase->clock) + bus->event.missed * period;
    if (last_firing > UINT64_MAX - period) {
        evqi_fail(bus, EVQ_ERROR_TIME, "%s stops repeating: its next time overflows",
                  evqi_info_of(bus, record->type)->name);
        return false;
    }
    evqi_type *type = &bus->types.slots[record->type];
    if (record->place == EVQI_FRESH) evqi_index_add(&bus->queue.index, type, record);
    record->flags &= (uint8_t)~EVQI_IS_NEXT_FRAME;
    record->time = evqi_time_of(last_firing + period);
    record->order = bus->queue.serial++;
    evqi_timeline_add(&phase->timeline, record, phase->clock);
    if (bus->is_watching) type->cause = record->type;
    return true;
}

/* Counts an event that was posted during the dispatch. False, after reporting, if that is one too many. */
EVQ_ALWAYS_INLINE bool spend_allowance(evq_bus *bus, const evqi_record *record) {
    evqi_progress *progress = &bus->running;
    if (EVQ_UNLIKELY(progress->allowance <= progress->watch_from)) {
        if (!progress->allowance) return evqi_runaway_report(bus, record->type) == EVQ_OK;
        evqi_runaway_watch(bus, true);
    }
    progress->allowance--;
    return true;
}

/* Takes the event that has just been peeked at, and delivers it. Its record stays current. */
EVQ_ALWAYS_INLINE evqi_outcome deliver_record(evq_bus *bus, evqi_phase *phase, evqi_record *record,
                                              evq_time now, bool is_poll) {
    evqi_queue *queue = &bus->queue;
    if (record->place <= EVQI_IN_FIFO) {
        evqi_fifo_remove(&phase->present, record);
    } else {
        phase->clock = record->time;
        evqi_timeline_pop(&phase->timeline);
        if (phase->timeline.count > EVQI_CACHED_TIMERS) evqi_fetch_timers(bus, &phase->timeline, now);
    }
    const evqi_type *type = &bus->types.slots[record->type];
    evq_event *event = &bus->event;
    event->type = record->type;
    event->priority = record->priority;
    event->phase = record->phase;
    event->handle.id = record->handle;
    event->target = record->target;
    event->time = phase->clock;
    event->args = evqi_record_args(record);
    event->sender = EVQ_NO_SENDER;
    event->missed = 0;
    event->schema = type->schema;
    bool repeats = false;
    if (record->flags & EVQI_HAS_TAIL) {
        event->sender = evqi_record_tail(record)->sender;
        repeats = evqi_record_tail(record)->period && repeat(bus, phase, record);
    }
    if (!repeats) {
        if (record->place != EVQI_FRESH) evqi_index_remove(&queue->index, record);
        record->place = EVQI_GONE;
        queue->pending--;
    }
    queue->current = record;
    bus->delivered++;
    return evqi_deliver(bus, type, event, is_poll);
}

/* ---- What every dispatch does ---- */

/* Sets the range that `phases`, one phase or EVQ_ALL_PHASES, stands for. */
EVQ_ALWAYS_INLINE bool select_phases(evq_bus *bus, evq_phase phases, const char *function, evq_phase *first,
                                     evq_phase *end) {
    *first = phases == EVQ_ALL_PHASES ? 0 : phases;
    *end = phases == EVQ_ALL_PHASES ? bus->queue.phase_count : phases + 1;
    return EVQ_LIKELY(*first < bus->queue.phase_count) || evqi_refuse_phase(bus, function);
}

EVQ_ALWAYS_INLINE evq_status check_clocks(evq_bus *bus, evq_phase first, evq_phase end, evq_time now) {
    evq_phase phase = first;
    do {
        const evq_time clock = bus->phases[phase].clock;
        if (EVQ_LIKELY(now >= clock)) continue;
        evqi_fail(bus, EVQ_ERROR_TIME,
                  "cannot dispatch at %" PRId64 ": the clock of phase `%s` is at %" PRId64
                  " and cannot go back",
                  now, bus->schema->phases[phase].name, clock);
        return EVQ_ERROR_TIME;
    } while (++phase < end);
    return EVQ_OK;
}

/* Starts the count of events that the dispatch itself has caused. */
EVQ_ALWAYS_INLINE void renew_allowance(evq_bus *bus) {
    const uint64_t allowance = evqi_runaway_allowance(bus);
    evqi_runaway_watch(bus, false);
    bus->running.first_new = bus->queue.serial;
    bus->running.allowance = allowance;
    bus->running.watch_from = allowance - evqi_runaway_grace(allowance);
}

EVQ_ALWAYS_INLINE void begin_dispatch(evq_bus *bus) {
    evqi_lock(bus);
    bus->is_dispatching = true;
    bus->is_stopping = false;
    evqi_queue_finish_current(&bus->queue);
}

EVQ_NOINLINE static void observe_dispatch(evq_bus *bus, evqi_call_kind kind, evq_phase phases, evq_time now,
                                          uint64_t budget) {
    evqi_observe_call(bus, &(evqi_call){.kind = kind, .phase = phases, .now = now, .budget = budget});
}

EVQ_ALWAYS_INLINE evq_status end_dispatch(evq_bus *bus, evq_status status) {
    bus->is_dispatching = false;
    evqi_unlock(bus);
    if (evqi_is_observed(bus)) {
        if (status != EVQ_MORE) evqi_runaway_watch(bus, false);
        observe_dispatch(bus, EVQI_CALL_DISPATCH_END, 0, 0, 0);
    }
    return status;
}

/* ---- Phase by phase ---- */

/* Returns EVQ_MORE if the budget has run out, a handler has stopped it, or a poll has an event to return. */
EVQ_ALWAYS_INLINE evq_status deliver_due(evq_bus *bus, evqi_phase *phase, evq_time now, uint64_t *budget,
                                         bool is_poll) {
    for (evqi_record *record; (record = evqi_phase_peek(phase, now)) != NULL;) {
        if (EVQ_UNLIKELY(!(*budget)--)) return EVQ_MORE;
        if (record->order >= bus->running.first_new && !spend_allowance(bus, record))
            return EVQ_ERROR_RUNAWAY;
        if (deliver_record(bus, phase, record, now, is_poll) == EVQI_HANDLED && is_poll) {
            bus->delivered_type = bus->event.type; /* what the caller posts next counts as its effect */
            return EVQ_MORE;
        }
        evqi_queue_finish_current(&bus->queue);
        if (EVQ_UNLIKELY(bus->is_stopping)) return EVQ_MORE;
    }
    phase->clock = now;
    return EVQ_OK;
}

/* Takes up the dispatch that was left open if this call continues it, and closes it unless it is of another
 * phase, whose poll loop may be running this one in its body. */
EVQ_NOINLINE static bool resume_kept(evq_bus *bus, evq_phase phases, evq_time now, bool may_resume) {
    const evqi_progress kept = bus->kept;
    if (phases == kept.phases || phases == EVQ_ALL_PHASES || kept.phases == EVQ_ALL_PHASES)
        bus->kept = (evqi_progress){0};
    bus->running = kept;
    const bool resumes = may_resume && kept.phases == phases && kept.now == now;
    if (resumes && bus->workers) bus->port.worker_calls->remind(bus);
    return resumes;
}

EVQ_ALWAYS_INLINE evq_status dispatch_phases(evq_bus *bus, evq_phase phases, evq_time now, uint64_t budget,
                                             bool is_poll, const char *function) {
    evq_phase first;
    evq_phase end;
    evq_status status = evqi_check_idle(bus, function);
    if (status != EVQ_OK) return status;
    if (!select_phases(bus, phases, function, &first, &end)) return EVQ_ERROR_ARGUMENT;
    if (check_clocks(bus, first, end, now) != EVQ_OK) return EVQ_ERROR_TIME;

    evqi_progress *progress = &bus->running;
    begin_dispatch(bus);
    bool is_resumed =
        EVQ_UNLIKELY(bus->kept.is_open) && resume_kept(bus, phases, now, is_poll || budget != NO_BUDGET);
    if (!is_resumed) {
        if (EVQ_UNLIKELY(bus->workers)) bus->port.worker_calls->admit(bus, phases, now);
        progress->is_open = true;
        progress->phases = phases;
        progress->phase = first;
        progress->now = now;
        renew_allowance(bus);
    }
    if (evqi_is_observed(bus))
        observe_dispatch(bus, is_poll ? EVQI_CALL_POLL : EVQI_CALL_DISPATCH, phases, now, budget);
    do {
        evqi_phase *phase = &bus->phases[progress->phase];
        if (evqi_phase_has_held(phase) && !is_resumed) evqi_queue_release(&bus->queue, phase);
        is_resumed = false;
        status = deliver_due(bus, phase, now, &budget, is_poll);
    } while (status == EVQ_OK && ++progress->phase < end);
    if (status == EVQ_MORE) bus->kept = *progress;
    return end_dispatch(bus, status);
}

EVQ_NOINLINE static evq_status dispatch_within(evq_bus *bus, evq_phase phases, evq_time now, uint64_t budget,
                                               const char *function) {
    return dispatch_phases(bus, phases, now, budget, false, function);
}

evq_status evq_dispatch(evq_bus *bus, evq_time now) {
    return dispatch_within(bus, EVQ_ALL_PHASES, now, NO_BUDGET, __func__);
}

evq_status evq_dispatch_phase(evq_bus *bus, evq_phase phase, evq_time now) {
    return dispatch_within(bus, phase, now, NO_BUDGET, __func__);
}

evq_status evq_dispatch_some(evq_bus *bus, evq_phase phase, evq_time now, size_t budget) {
    return dispatch_within(bus, phase, now, budget == SIZE_MAX ? NO_BUDGET : budget, __func__);
}

EVQ_NOINLINE const evq_event *evq_poll(evq_bus *bus, evq_phase phase, evq_time now) {
    return dispatch_phases(bus, phase, now, NO_BUDGET, true, __func__) == EVQ_MORE && bus->queue.current
               ? &bus->event
               : NULL;
}

void evq_stop(evq_bus *bus) {
    if (evqi_check_bus(bus, __func__)) bus->is_stopping = true;
}

/* ---- All phases in one order ---- */

static evq_time due_time(const evqi_phase *phase, const evqi_record *record) {
    return record->place <= EVQI_IN_FIFO ? phase->clock : record->time;
}

/* The next event of any phase, if it is due by `until`, or NULL. Of those due together, it is the first
 * phase's. */
EVQ_ALWAYS_INLINE evqi_record *peek_every_phase(evq_bus *bus, evq_time until, evqi_phase **found) {
    evqi_record *first = NULL;
    for (evqi_phase *phase = bus->phases + bus->queue.phase_count; phase-- != bus->phases;) {
        evqi_record *record = phase->clock <= until ? evqi_phase_peek(phase, until) : NULL;
        if (!record) continue;
        until = due_time(phase, record);
        first = record;
        *found = phase;
    }
    return first;
}

EVQ_ALWAYS_INLINE void advance_clocks(evq_bus *bus, evq_time time) {
    for (evqi_phase *phase = bus->phases + bus->queue.phase_count; phase-- != bus->phases;) {
        if (phase->clock < time) phase->clock = time;
    }
}

EVQ_ALWAYS_INLINE evq_status run_events(evq_bus *bus, evq_time until, bool is_step) {
    evqi_progress *progress = &bus->running;
    evqi_phase *phase = NULL;
    for (evqi_record *record; (record = peek_every_phase(bus, until, &phase)) != NULL;) {
        const evq_time time = due_time(phase, record);
        if (time != progress->now) {
            /* Nothing falls behind in a run, and it is no runaway while time passes. */
            progress->now = time;
            progress->first_new = bus->queue.serial;
            if (EVQ_UNLIKELY(progress->allowance != bus->full_allowance)) {
                renew_allowance(bus);
                bus->full_allowance = progress->allowance;
            }
            advance_clocks(bus, time);
        } else if (record->order >= progress->first_new && !spend_allowance(bus, record)) {
            return EVQ_ERROR_RUNAWAY;
        }
        deliver_record(bus, phase, record, until, false);
        evqi_queue_finish_current(&bus->queue);
        if (EVQ_UNLIKELY(bus->is_stopping || is_step)) return EVQ_MORE;
    }
    if (until != EVQ_FOREVER) advance_clocks(bus, until);
    return EVQ_OK;
}

EVQ_NOINLINE static evq_status run_until(evq_bus *bus, evq_time until, bool is_step, const char *function) {
    evq_status status = evqi_check_idle(bus, function);
    if (status == EVQ_OK) status = check_clocks(bus, 0, bus->queue.phase_count, until);
    if (status != EVQ_OK) return status;
    begin_dispatch(bus);
    if (bus->workers) bus->port.worker_calls->admit(bus, EVQ_NO_PHASE, until);
    bus->kept = (evqi_progress){0};
    bus->running = (evqi_progress){.now = INT64_MIN};
    renew_allowance(bus);
    bus->full_allowance = bus->running.allowance;
    if (evqi_is_observed(bus))
        observe_dispatch(bus, EVQI_CALL_RUN, EVQ_ALL_PHASES, until, is_step ? 1 : NO_BUDGET);
    for (evqi_phase *phase = bus->phases; phase < bus->phases + bus->queue.phase_count; phase++) {
        if (evqi_phase_has_held(phase)) evqi_queue_release(&bus->queue, phase);
    }
    status = run_events(bus, until, is_step);
    evqi_runaway_watch(bus, false);
    return end_dispatch(bus, status);
}

evq_status evq_run(evq_bus *bus, evq_time until) {
    return run_until(bus, until, false, __func__);
}

evq_status evq_step(evq_bus *bus) {
    return run_until(bus, EVQ_FOREVER, true, __func__);
}

/* ---- Clocks ---- */

evq_time evq_now(const evq_bus *bus, evq_phase phase) {
    return bus && !bus->port.is_worker && phase < bus->queue.phase_count ? bus->phases[phase].clock : 0;
}

bool evq_next_time(evq_bus *bus, evq_phase phase, evq_time *time) {
    evq_phase at;
    evq_phase end;
    if (!evqi_check_bus(bus, __func__) || !select_phases(bus, phase, __func__, &at, &end)) return false;
    bool is_found = false;
    evq_time earliest = INT64_MAX;
    do {
        evqi_phase *each = &bus->phases[at];
        const bool is_due = each->present.list.first || evqi_phase_has_held(each);
        if (!is_due && !each->timeline.count) continue;
        const evq_time due = is_due ? each->clock : evqi_timeline_next_time(&each->timeline);
        if (due < earliest) earliest = due;
        is_found = true;
    } while (++at < end);
    if (is_found && time) *time = earliest;
    return is_found;
}
