/* A program for gdb to stop in on_hit. It never mentions evq_why itself. */
#include <evq/trace.h>

#include "story_events.h"

static evq_flow on_shot(const evq_event *event, void *user) {
    (void)user;
    story_post_hit(event->bus, 7, evq_after(5));
    return EVQ_PASS;
}

static evq_flow on_hit(const evq_event *event, void *user) {
    (void)user;
    return event->target == 7 ? EVQ_CONSUME : EVQ_PASS;
}

int main(void) {
    evq_bus *bus = evq_create(&story_schema, NULL);
    evq_trace_start(bus, NULL);
    evq_on(bus, STORY_EVENT_SHOT, EVQ_ALL, on_shot, NULL);
    evq_on(bus, STORY_EVENT_HIT, EVQ_ALL, on_hit, NULL);
    story_post_shot(bus, EVQ_ALL, story_make_shot(1), evq_at(10));
    evq_dispatch(bus, 100);
    evq_destroy(bus);
    return 0;
}
