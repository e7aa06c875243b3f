#include "centre.h"

#include <math.h>

#include "desk_events.h"

typedef struct centre {
    const centre_plan *plan;
    uint64_t random;
    uint64_t calls, calls_that_waited;
    uint32_t busy, in_line;
    evq_time line_changed;
    double ticks_waited; /* by all callers together */
} centre;

/* An exponentially distributed delay, from a linear congruential generator. */
static evq_when after_about(centre *c, double seconds) {
    c->random = c->random * 6364136223846793005U + 1442695040888963407U;
    const double uniform = (double)((c->random >> 11) + 1) / 0x1p53;
    return evq_after(evq_seconds(-seconds * log(uniform)));
}

static void resize_line(centre *c, evq_time now, uint32_t length) {
    c->ticks_waited += (double)c->in_line * (double)(now - c->line_changed);
    c->line_changed = now;
    c->in_line = length;
}

static void take_call(evq_bus *bus, centre *c) {
    c->busy++;
    desk_post_departure(bus, EVQ_ALL, after_about(c, c->plan->seconds_per_call));
}

static evq_flow on_arrival(const evq_event *event, const desk_arrival_args *args, void *user) {
    (void)args;
    centre *c = user;
    if (c->busy < c->plan->agents) {
        take_call(event->bus, c);
    } else {
        c->calls_that_waited++;
        resize_line(c, event->time, c->in_line + 1);
    }
    if (++c->calls < c->plan->calls)
        desk_post_arrival(event->bus, EVQ_ALL, after_about(c, c->plan->seconds_between_calls));
    return EVQ_PASS;
}

static evq_flow on_departure(const evq_event *event, const desk_departure_args *args, void *user) {
    (void)args;
    centre *c = user;
    c->busy--;
    if (c->in_line) {
        resize_line(c, event->time, c->in_line - 1);
        take_call(event->bus, c);
    }
    return EVQ_PASS;
}

bool centre_simulate(const centre_plan *plan, centre_result *result) {
    centre c = {.plan = plan, .random = plan->seed};
    evq_bus *bus = evq_create(&desk_schema, NULL);
    if (!bus) return false;
    desk_on_arrival(bus, EVQ_ALL, on_arrival, &c);
    desk_on_departure(bus, EVQ_ALL, on_departure, &c);
    desk_post_arrival(bus, EVQ_ALL, evq_asap());
    evq_run(bus, EVQ_FOREVER); /* until the last caller has left */
    const bool has_worked = evq_last_error(bus)->status == EVQ_OK;
    evq_destroy(bus);
    result->share_who_wait = (double)c.calls_that_waited / (double)c.calls;
    result->mean_wait = c.ticks_waited / (double)evq_seconds(1) / (double)c.calls;
    return has_worked;
}
