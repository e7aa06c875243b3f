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
    const evq_time last_firing = (evq_time)((uint64_t)phase->clock + bus->event.missed * period);
    if (last_firing > INT64_MAX - (evq_time)period) {
        evqi_fail(bus, EVQ_ERROR_TIME, "%s stops repeating: its next time overflows",
                  evqi_info_of(bus, record->type)->name);
        return false;
    }
    evqi_type *type = &bus->types.slots[record->type];
    if (record->place == EVQI_FRESH) evqi_index_add(&bus->queue.index, type, record);
    record->flags &= (uint8_t)~EVQI_IS_NEXT_FRAME;
    record->time = last_firing + (evq_time)period;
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

/* An event that is due, and where it waits. */
typedef struct due_event {
    evqi_record *record; /* NULL if there is none */
    bool is_timer;
} due_event;

/* The next event of a phase, if it is due by `now`. */
EVQ_ALWAYS_INLINE due_event peek_phase(evq_bus *bus, evqi_phase *phase, evq_time now) {
    evqi_timeline *timeline = &phase->timeline;
    evqi_record *present = phase->present.list.first;
    if (!present) {
        if (evqi_timeline_must_turn(timeline, now)) evqi_turn_and_fetch(bus, timeline, now);
        return (due_event){evqi_timeline_peek(timeline, now), true};
    }
    if (EVQ_UNLIKELY(timeline->wheel_first <= phase->clock)) evqi_turn_and_fetch(bus, timeline, phase->clock);
    evqi_record *timer = evqi_timeline_peek(timeline, phase->clock);
    if (EVQ_UNLIKELY(timer) && evqi_ranks_before(timer, present)) return (due_event){timer, true};
    return (due_event){present, false};
}

/* Takes the event that has just been peeked at, and delivers it. Its record stays current. */
EVQ_ALWAYS_INLINE evqi_outcome deliver_record(evq_bus *bus, evqi_phase *phase, due_event due, bool is_poll) {
    evqi_queue *queue = &bus->queue;
    evqi_record *record = due.record;
    if (due.is_timer) {
        phase->clock = record->time;
        if (evqi_timeline_pop(&phase->timeline)) evqi_fetch_timers(bus, &phase->timeline);
    } else {
        if (EVQ_UNLIKELY(evqi_has_many_targets(bus)) && bus->delivered % EVQI_EVENTS_TO_FETCH == 0)
            evqi_fetch_fifo(bus, record);
        evqi_fifo_pop(&phase->present, record);
    }
    evqi_type *type = &bus->types.slots[record->type];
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
        if (record->place != EVQI_FRESH) evqi_index_remove(&queue->index, type, record);
        record->place = EVQI_GONE;
        queue->pending--;
    }
    queue->current = record;
    bus->delivered++;
    return evqi_deliver(bus, type, event, 0, is_poll);
}

/* ---- What every dispatch does ---- */

/* Sets the range that `phases`, one phase or EVQ_ALL_PHASES, stands for. */
EVQ_ALWAYS_INLINE bool select_phases(evq_bus *bus, evq_phase phases, evq_phase *first, evq_phase *end) {
    EVQ_ASSUME(bus->queue.phase_count > 0);
    *first = phases == EVQ_ALL_PHASES ? 0 : phases;
    *end = phases == EVQ_ALL_PHASES ? bus->queue.phase_count : phases + 1;
    return EVQ_LIKELY(*first < bus->queue.phase_count);
}

EVQ_NOINLINE static evq_status refuse_clock(evq_bus *bus, const evqi_phase *phase, evq_time now) {
    return evqi_fail(bus, EVQ_ERROR_TIME,
                     "cannot dispatch at %" PRId64 ": the clock of phase `%s` is at %" PRId64
                     " and cannot go back",
                     now, bus->schema->phases[phase - bus->phases].name, phase->clock);
}

EVQ_ALWAYS_INLINE evq_status check_clocks(evq_bus *bus, evq_phase first, evq_phase end, evq_time now) {
    const evqi_phase *phase = &bus->phases[first];
    for (evq_phase left = end - first; EVQ_LIKELY(now >= phase->clock); phase++) {
        if (EVQ_LIKELY(!--left)) return EVQ_OK;
    }
    return refuse_clock(bus, phase, now);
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
    for (due_event due; (due = peek_phase(bus, phase, now)).record;) {
        if (*budget != NO_BUDGET && EVQ_UNLIKELY(!(*budget)--)) return EVQ_MORE;
        if (due.record->order >= bus->running.first_new && !spend_allowance(bus, due.record))
            return EVQ_ERROR_RUNAWAY;
        if (deliver_record(bus, phase, due, is_poll) == EVQI_HANDLED && is_poll) {
            bus->delivered_type = bus->event.type; /* what the caller posts next counts as its effect */
            return EVQ_MORE;
        }
        evqi_queue_finish(&bus->queue, due.record);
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
    if (!select_phases(bus, phases, &first, &end) && !evqi_refuse_phase(bus, function))
        return EVQ_ERROR_ARGUMENT;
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
        evqi_phase *phase = &bus->queue.phases[progress->phase];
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

EVQ_NOINLINE evq_status evq_dispatch(evq_bus *bus, evq_time now) {
    return dispatch_phases(bus, EVQ_ALL_PHASES, now, NO_BUDGET, false, __func__);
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

static evq_time due_time(const evqi_phase *phase, due_event due) {
    return due.is_timer ? due.record->time : phase->clock;
}

/* The next event of any phase, if it is due by `until`. Of those due together, it is the first phase's. */
EVQ_ALWAYS_INLINE due_event peek_every_phase(evq_bus *bus, evq_time until, evqi_phase **found) {
    due_event first = peek_phase(bus, bus->phases, until);
    *found = bus->phases;
    for (evq_phase number = 1; EVQ_UNLIKELY(number < bus->queue.phase_count); number++) {
        evqi_phase *phase = &bus->queue.phases[number];
        const evq_time limit = first.record ? due_time(*found, first) : until;
        if (phase->clock > limit) continue;
        const due_event due = peek_phase(bus, phase, limit);
        if (!due.record || (first.record && due_time(phase, due) == limit)) continue;
        first = due;
        *found = phase;
    }
    return first;
}

EVQ_ALWAYS_INLINE void advance_clocks(evq_bus *bus, evq_time time) {
    evq_phase number = 0;
    do {
        if (bus->phases[number].clock < time) bus->phases[number].clock = time;
    } while (EVQ_UNLIKELY(++number < bus->queue.phase_count));
}

EVQ_ALWAYS_INLINE evq_status run_events(evq_bus *bus, evq_time until, bool is_step) {
    evqi_progress *progress = &bus->running;
    evqi_phase *phase = NULL;
    for (due_event due; (due = peek_every_phase(bus, until, &phase)).record;) {
        const evq_time time = due_time(phase, due);
        if (time != progress->now) {
            /* Nothing falls behind in a run, and it is no runaway while time passes. */
            progress->now = time;
            progress->first_new = bus->queue.serial;
            if (EVQ_UNLIKELY(progress->allowance != bus->full_allowance)) {
                renew_allowance(bus);
                bus->full_allowance = progress->allowance;
            }
            advance_clocks(bus, time);
        } else if (due.record->order >= progress->first_new && !spend_allowance(bus, due.record)) {
            return EVQ_ERROR_RUNAWAY;
        }
        deliver_record(bus, phase, due, false);
        evqi_queue_finish(&bus->queue, due.record);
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

/* Turning the wheels and looking again keeps this function free of calls until it needs one. */
EVQ_NOINLINE static bool turn_for_next_time(evq_bus *bus, evq_phase phases, evq_time *time,
                                            evqi_timeline *timeline) {
    evqi_turn_and_fetch(bus, timeline, INT64_MAX);
    return evq_next_time(bus, phases, time);
}

bool evq_next_time(evq_bus *bus, evq_phase phase, evq_time *time) {
    evq_phase at;
    evq_phase end;
    if (EVQ_UNLIKELY(!bus || bus->port.is_worker)) return bus && evqi_refuse_worker(bus, __func__);
    if (!select_phases(bus, phase, &at, &end)) return evqi_refuse_phase(bus, __func__);
    bool is_found = false;
    evq_time earliest = INT64_MAX;
    do {
        evqi_phase *each = &bus->queue.phases[at];
        evqi_timeline *timeline = &each->timeline;
        evq_time due = each->clock;
        if (!each->present.list.first && !evqi_phase_has_held(each) &&
            !(EVQ_UNLIKELY(bus->has_left_posts) && bus->removals_then != evqi_removals(bus))) {
            if (!timeline->count) continue;
            due = timeline->head->time;
            if (due > timeline->wheel_first) {
                if (!timeline->is_first_exact) return turn_for_next_time(bus, phase, time, timeline);
                due = timeline->wheel_first;
            }
        }
        if (due < earliest) earliest = due;
        is_found = true;
    } while (EVQ_UNLIKELY(++at < end));
    if (is_found && time) *time = earliest;
    return is_found;
}
