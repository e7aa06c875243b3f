/* A profiler's hooks, as an observer. */
#include "trace/watch.h"

typedef struct profiler_observer {
    evqi_observer observer;
    evq_bus *bus;
    evq_profiler hooks;
} profiler_observer;

static void profile_begin(evqi_observer *observer, const evq_event *event) {
    const evq_profiler *hooks = &((profiler_observer *)observer)->hooks;
    if (hooks->begin) hooks->begin(event, hooks->user);
}

static void profile_end(evqi_observer *observer, const evq_event *event, evqi_outcome outcome) {
    const evq_profiler *hooks = &((profiler_observer *)observer)->hooks;
    if (hooks->end) hooks->end(event, evqi_fate_of(outcome), hooks->user);
}

static void destroy_profiler(evqi_observer *observer) {
    evqi_release(((profiler_observer *)observer)->bus, observer, sizeof(profiler_observer));
}

evq_status evq_set_profiler(evq_bus *bus, const evq_profiler *profiler) {
    const evq_status status = evqi_check_idle(bus, __func__);
    if (status != EVQ_OK) return status;
    evqi_observer *previous = evqi_observer_find(bus, EVQI_PROFILER);
    if (profiler) {
        profiler_observer *made = evqi_allocate(bus, sizeof *made);
        if (!made) return evqi_fail_for_memory(bus, "set", "a profiler");
        *made = (profiler_observer){
            {.begin = profile_begin, .end = profile_end, .destroy = destroy_profiler, .kind = EVQI_PROFILER},
            bus,
            *profiler};
        evqi_observer_attach(bus, &made->observer);
    }
    evqi_observer_end(bus, previous);
    return EVQ_OK;
}
