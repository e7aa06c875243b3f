/* The model's dispatches, polls and runs. */
#include "model.h"

static void take(world *w, item *it) {
    const evq_pending *p = &it->pending;
    erase(w, it);
    w->current = p->event;
    w->clocks[p->event.phase] = p->event.time;
    w->stats.delivered++;
    if (!p->period) return;
    if (p->is_skipping) w->current.missed = (uint64_t)((w->run.now - p->event.time) / p->period);
    it->pending.event.time += ((evq_time)w->current.missed + 1) * p->period;
    it->order = w->next_order++;
    insert(w, it);
}

static void release_next_frame(world *w, evq_phase phase) {
    for (item *it; (it = first_of(w, phase, true));) {
        erase(w, it);
        it->pending.is_next_frame = false;
        it->pending.event.time = w->clocks[phase];
        insert(w, it);
    }
}

static void admit(evq_bus *bus, evq_phase phases, evq_time now) {
    world *w = WORLD(bus);
    for (worker *each = w->workers; each < w->workers + w->worker_count; each++) {
        for (waiting *m = each->inbox; m < each->inbox + each->count; m++) {
            if (m->type == EVQ_NO_TYPE) continue;
            const evq_phase phase = m->when.flags & EVQ_WHEN_PHASE ? m->when.phase : kinds[m->type].phase;
            const bool is_delay = !(m->when.flags & (EVQ_WHEN_AT | EVQ_WHEN_NEXT_FRAME));
            if (each->options.counts_from_dispatch && is_delay &&
                (phases == phase || phases == EVQ_ALL_PHASES))
                m->when.time += now - w->clocks[phase];
            model_post(bus, m->type, m->target, &m->id, m->when);
        }
        each->count = 0;
    }
}

static evq_status check_dispatch(const world *w, evq_phase phases, evq_time now) {
    if (w->depth || w->visitors) return EVQ_ERROR_BUSY;
    for (evq_phase i = 0; i < PHASES; i++) {
        if ((phases == i || phases == EVQ_ALL_PHASES) && now < w->clocks[i]) return EVQ_ERROR_TIME;
    }
    return EVQ_OK;
}

/* ---- Phase by phase ---- */

static void begin(evq_bus *bus, evq_phase phases, evq_time now) {
    world *w = WORLD(bus);
    admit(bus, phases, now);
    w->run.phases = phases;
    w->run.phase = phases == EVQ_ALL_PHASES ? 0 : phases;
    w->run.now = now;
    w->run.first_new = w->next_order;
    w->run.allowance = w->config.runaway_limit;
    release_next_frame(w, w->run.phase);
}

static evq_status dispatch(evq_bus *bus, evq_phase phases, evq_time now, size_t budget, bool is_poll) {
    world *w = WORLD(bus);
    const evq_status status = check_dispatch(w, phases, now);
    if (status != EVQ_OK) return status;
    w->is_stopping = false;
    if (w->kept.is_open && w->kept.phases == phases && w->kept.now == now &&
        (is_poll || budget != SIZE_MAX)) {
        w->run = w->kept;
        for (const worker *each = w->workers; each < w->workers + w->worker_count; each++) {
            if (each->count) each->options.wake(each->options.user);
        }
    } else {
        begin(bus, phases, now);
    }
    if (phases == w->kept.phases || phases == EVQ_ALL_PHASES || w->kept.phases == EVQ_ALL_PHASES)
        w->kept.is_open = false;
    for (;;) {
        item *it = first_of(w, w->run.phase, false);
        if (!it || it->pending.event.time > now) {
            w->clocks[w->run.phase] = now;
            if (phases != EVQ_ALL_PHASES || ++w->run.phase == PHASES) return EVQ_OK;
            release_next_frame(w, w->run.phase);
            continue;
        }
        if (!budget--) break;
        if (it->order >= w->run.first_new && !w->run.allowance--) return EVQ_ERROR_RUNAWAY;
        take(w, it);
        if (deliver(w, &w->current, !is_poll) == EVQ_PASS && is_poll) break;
        if (is_poll) w->current.bus = NULL;
        if (w->is_stopping) break;
    }
    w->kept = w->run;
    w->kept.is_open = true;
    return EVQ_MORE;
}

evq_status model_dispatch_some(evq_bus *bus, evq_phase phases, evq_time now, size_t budget) {
    return dispatch(bus, phases, now, budget, false);
}

const evq_event *model_poll(evq_bus *bus, evq_phase phases, evq_time now) {
    return dispatch(bus, phases, now, SIZE_MAX, true) == EVQ_MORE && WORLD(bus)->current.bus
               ? &WORLD(bus)->current
               : NULL;
}

void model_stop(evq_bus *bus) {
    WORLD(bus)->is_stopping = true;
}

/* ---- All phases in one order ---- */

static item *first_of_all(const world *w) {
    item *first = NULL;
    for (evq_phase phase = 0; phase < PHASES; phase++) {
        item *it = first_of(w, phase, false);
        if (it && (!first || it->pending.event.time < first->pending.event.time)) first = it;
    }
    return first;
}

static void advance(world *w, evq_time now) {
    w->run = (progress){.now = now, .first_new = w->next_order, .allowance = w->config.runaway_limit};
    for (evq_phase phase = 0; phase < PHASES; phase++) {
        if (w->clocks[phase] < now) w->clocks[phase] = now;
    }
}

static evq_status simulate(evq_bus *bus, evq_time until, bool is_step) {
    world *w = WORLD(bus);
    const evq_status status = check_dispatch(w, EVQ_ALL_PHASES, until);
    if (status != EVQ_OK) return status;
    admit(bus, until == EVQ_FOREVER ? EVQ_NO_PHASE : EVQ_ALL_PHASES, until);
    for (evq_phase phase = 0; phase < PHASES; phase++) release_next_frame(w, phase);
    w->kept.is_open = false;
    w->is_stopping = is_step;
    w->run.now = INT64_MIN;
    for (item *it; (it = first_of_all(w)) && it->pending.event.time <= until;) {
        if (it->pending.event.time != w->run.now) advance(w, it->pending.event.time);
        if (it->order >= w->run.first_new && !w->run.allowance--) return EVQ_ERROR_RUNAWAY;
        take(w, it);
        deliver(w, &w->current, true);
        if (w->is_stopping) return EVQ_MORE;
    }
    if (until != EVQ_FOREVER) advance(w, until);
    return EVQ_OK;
}

evq_status model_run(evq_bus *bus, evq_time until) {
    return simulate(bus, until, false);
}

evq_status model_step(evq_bus *bus) {
    return simulate(bus, EVQ_FOREVER, true);
}

/* ---- Clocks ---- */

evq_time model_now(const evq_bus *bus, evq_phase phase) {
    return ((const world *)(const void *)bus)->clocks[phase];
}

bool model_next_time(evq_bus *bus, evq_phase phases, evq_time *time) {
    const world *w = WORLD(bus);
    bool is_found = false;
    for (evq_phase i = 0; i < PHASES; i++) {
        const item *held = first_of(w, i, true);
        const item *first = held ? held : first_of(w, i, false);
        if (!first || (phases != i && phases != EVQ_ALL_PHASES)) continue;
        const evq_time due = held ? w->clocks[i] : first->pending.event.time;
        if (!is_found || due < *time) *time = due;
        is_found = true;
    }
    return is_found;
}
