/* The game's main loop, which runs its frames in every way that a bus can be run. */
#include <evq/worker.h>

#include "game.h"

enum { FRAME = 16000, FRAMES = 60, RECORDED_FRAMES = 16 };

/* The last act before OPEN_ACT stops inside a dispatch up to this time, by the clock of a later phase. */
static evq_time open_time(const evq_bus *bus) {
    return evq_now(bus, TOWN_PHASE_UI) + 20 * FRAME;
}

static void dispatch_in_parts(actor *who, evq_phase phase, evq_time now) {
    evq_status status;
    do {
        status = evq_dispatch_some(who->game->bus, phase, now, 1 + roll(who, 6));
        note(who, "dispatch some", status);
        if (roll(who, 4) == 0) note(who, "posted", post_something(who, who->game->bus).id);
    } while (status == EVQ_MORE && roll(who, 12) != 0);
}

static void dispatch_somehow(actor *who, evq_time now) {
    evq_bus *bus = who->game->bus;
    switch (roll(who, 6)) {
    case 0:
        for (const evq_event *event; (event = evq_poll(bus, EVQ_ALL_PHASES, now));) {
            note_event(who, "polled", event);
            if (roll(who, 8) == 0) meddle(who);
        }
        break;
    case 1: dispatch_in_parts(who, EVQ_ALL_PHASES, now); break;
    case 2:
        note(who, "dispatch phase", evq_dispatch_phase(bus, TOWN_PHASE_UI, now));
        dispatch_in_parts(who, TOWN_PHASE_PLAY, now);
        break;
    default: note(who, "dispatch", evq_dispatch(bus, now));
    }
}

static void play_frame(actor *who, evq_bus *worker, evq_time now) {
    evq_bus *bus = who->game->bus;
    note(who, "dawn", town_post_dawn(bus, EVQ_ALL, evq_asap()).id);
    for (uint32_t i = roll(who, 8); i > 0; i--) note(who, "posted", post_something(who, bus).id);
    for (uint32_t i = roll(who, 3); i > 0; i--) note(who, "receipt", post_something(who, worker).id != 0);
    if (roll(who, 2)) meddle(who);
    if (roll(who, 4) == 0) send_something(who);
    dispatch_somehow(who, now);
    for (evq_phase phase = 0; phase < TOWN_NUM_PHASES; phase++)
        note(who, "clock", (uint64_t)evq_now(bus, phase));
}

static void note_stats(actor *who, const evq_stats *before) {
    const evq_stats after = evq_get_stats(who->game->bus);
    note(who, "stats: posted", after.posted - before->posted);
    note(who, "stats: delivered", after.delivered - before->delivered);
    note(who, "stats: sent", after.sent - before->sent);
    note(who, "stats: cancelled", after.cancelled - before->cancelled);
    note(who, "stats: unheard", after.unheard - before->unheard);
    note(who, "stats: listeners", after.listeners);
}

/* The next-frame events that are posted last must stay held when the dispatch is continued. */
static void leave_dispatch_open(actor *who) {
    evq_bus *bus = who->game->bus;
    for (evq_target target = 0; target < 6; target++) town_post_think(bus, target, evq_next_frame());
    note(who, "left open", evq_dispatch_some(bus, TOWN_PHASE_PLAY, open_time(bus), 3));
    for (evq_target target = 0; target < 3; target++) town_post_think(bus, target, evq_next_frame());
}

void play_act(game_state *game, int act) {
    actor *who = &game->loop;
    evq_bus *bus = game->bus;
    const evq_stats before = evq_get_stats(bus);
    evq_time now = open_time(bus);
    if (act == OPEN_ACT) note(who, "continued", evq_dispatch_some(bus, TOWN_PHASE_PLAY, now, 100000));

    evq_bus *worker = evq_worker_create(bus, 8192);
    for (int frame = 0; frame < (act == RECORDED_ACT ? RECORDED_FRAMES : FRAMES); frame++) {
        const uint32_t pace = roll(who, 20);
        now += pace == 0 ? 0 : pace == 1 ? 12 * FRAME : FRAME;
        play_frame(who, worker, now);
    }
    evq_worker_destroy(worker);
    note(who, "dispatch", evq_dispatch(bus, now + FRAME));
    if (act + 1 == OPEN_ACT) leave_dispatch_open(who);

    note(who, "cancel local", evq_cancel_type(bus, TOWN_EVENT_QUERY)); /* a save would leave them out */
    evq_visit_pending(bus, note_pending, who);
    note_stats(who, &before);
}
