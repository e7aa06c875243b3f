/* Puts a bus in states for gdb to look at. After each stop it prints what the bus itself says is pending. */
#include <inttypes.h>
#include <stdio.h>

#include "gdb_dlc_events.h"

static volatile int stops;

static void stop(evq_bus *bus, const evq_event *event) {
    stops += bus || event;
}

static bool print_pending(const evq_pending *pending, void *user) {
    (void)user;
    printf("visited: %s", pending->is_paused ? "paused, " : "");
    if (pending->is_next_frame)
        printf("next frame");
    else
        printf("in %" PRId64, pending->time_left);
    printf(" %" PRIu64 "\n", pending->event.handle.id);
    return true;
}

static evq_flow on_any(const evq_event *event, void *user) {
    (void)user;
    stop(event->bus, event);
    return EVQ_PASS;
}

static evq_flow on_crowded(const evq_event *event, void *user) {
    game_post_tick(event->bus, 1, game_make_tick(0), evq_next_frame());
    on_any(event, user);
    evq_visit_pending(event->bus, print_pending, NULL);
    (void)fflush(stdout);
    return EVQ_PASS;
}

static void add_run_time_type(evq_bus *bus) {
    static const evq_field field = {.name = "mana", .kind = EVQ_KIND_I32};
    static const evq_type_info type = {.name = "Cast", .args = {"Cast", &field, 1, 4, 4, false}};
    static const evq_phase_info phase = {.name = "ui"};
    static const evq_schema schema = {.abi_version = EVQ_ABI_VERSION,
                                      .name = "mod",
                                      .types = &type,
                                      .type_count = 1,
                                      .phases = &phase,
                                      .phase_count = 1};
    evq_add_schema(bus, &schema);
}

static void show_events(evq_bus *bus) {
    const evq_listener listener = evq_on_any(bus, EVQ_ALL, on_any, NULL);
    const evq_when when = evq_with_sender(evq_with_priority(evq_after(5), 2), 9);
    game_post_everything(bus, 7, game_make_everything(0.1F), when);
    evq_dispatch(bus, 10);
    dlc_send_burn(bus, EVQ_ALL, dlc_make_burn(2.5F, 3));
    evq_unlisten(bus, listener);
}

static void show_a_few_pending(evq_bus *bus) {
    const int32_t mana = -4;
    evq_post(bus, evq_find_type(evq_get_schema(bus), "mod.Cast"), 1, &mana, evq_next_frame());
    evq_pause(bus, game_post_tick(bus, 2, game_make_tick(1), evq_after(3)));
    dlc_post_burn(bus, 3, dlc_make_burn(1, 2), evq_with_sender(evq_with_skipping(evq_every(20)), 8));
    game_post_tick(bus, EVQ_ALL, game_make_tick(2), evq_with_priority(evq_asap(), -1));
    stop(bus, NULL);
    evq_cancel_all(bus);
}

/* Enough events, of every sort, to reach each of the queue's structures. It stops within a dispatch. */
static void show_a_crowd(evq_bus *bus) {
    evq_on(bus, GAME_EVENT_DAMAGE, EVQ_ALL, on_crowded, NULL);
    game_post_damage(bus, 1, game_make_damage(1), evq_with_priority(evq_every(50), 1));
    game_post_damage(bus, 1, game_make_damage(1), evq_with_priority(evq_next_frame(), 1));
    uint32_t chance = 1;
    for (uint32_t i = 0; i < 600; i++) {
        chance = chance * 1664525 + 1013904223;
        const evq_time delay = 1 + ((chance >> 8) & ((1U << (i % 20)) - 1));
        const evq_when whens[] = {evq_asap(), evq_next_frame(), evq_after(delay), evq_every(40 + delay)};
        const evq_when when = evq_with_priority(whens[chance >> 30], (int32_t)(chance >> 16) % 3 - 1);
        const evq_handle handle = game_post_tick(bus, i, game_make_tick(i), evq_with_phase(when, i % 2));
        if (i < 400 && i % 7 == 0) evq_pause(bus, handle);
        if (i < 400 && i % 11 == 0) evq_cancel(bus, handle);
    }
    evq_dispatch_phase(bus, GAME_PHASE_PLAY, 60);
}

int main(void) {
    evq_bus *bus = evq_create(&game_schema, NULL);
    evq_add_schema(bus, &dlc_schema);
    add_run_time_type(bus);
    show_events(bus);
    show_a_few_pending(bus);
    show_a_crowd(bus);
    evq_destroy(bus);
    return 0;
}
