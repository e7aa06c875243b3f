/* The game's listeners, which come and go, and what they do when they hear an event. */
#include "game.h"

static void listen_anew(ear_state *ear);

static void keep(game_state *game, evq_handle handle) {
    note(&game->handlers, "posted", handle.id);
    game->handles[roll(&game->handlers, KEPT_HANDLES)] = handle;
}

static void change_listeners(game_state *game) {
    actor *who = &game->handlers;
    ear_state *other = &game->ears[roll(who, EARS)];
    note(who, "is listening", evq_is_listening(game->bus, other->listener));
    switch (roll(who, 8)) {
    case 0: note(who, "unlisten", evq_unlisten(game->bus, other->listener)); break;
    case 1: note(who, "once", evq_set_listener_once(game->bus, other->listener)); break;
    case 2:
    case 3:
        note(who, "order", evq_set_listener_order(game->bus, other->listener, (int32_t)roll(who, 5) - 2));
        break;
    default: listen_anew(other);
    }
}

static void change_own_event(game_state *game, const evq_event *event) {
    actor *who = &game->handlers;
    switch (roll(who, 4)) {
    case 0: note(who, "cancel own", evq_cancel(game->bus, event->handle)); break;
    case 1: note(who, "pause own", evq_pause(game->bus, event->handle)); break;
    case 2: note(who, "reschedule own", evq_reschedule(game->bus, event->handle, some_when(who))); break;
    default:
        if (event->target != EVQ_ALL && roll(who, 2)) evq_forget(game->bus, event->target);
    }
    note_event(who, "  still", event);
}

static void act_on(game_state *game, const evq_event *event) {
    actor *who = &game->handlers;
    const evq_target target = some_target(who);
    const uint32_t choice = roll(who, 40);
    if (choice < 18) {
        if (evq_pending_count(game->bus) < 6 * game->citizens) keep(game, post_something(who, game->bus));
    } else if (choice < 26) {
        meddle(who);
    } else if (choice < 31) {
        change_listeners(game);
    } else if (choice < 33) {
        change_own_event(game, event);
    } else if (choice < 35) {
        send_something(who);
    } else if (choice < 37) {
        note(who, "forward", evq_forward(game->bus, event, target));
    } else if (event->type == TOWN_EVENT_QUERY || event->type == TOWN_EVENT_DAWN) {
        return;
    } else if (choice < 39) {
        keep(game, evq_repost(game->bus, event, target, some_when(who)));
    } else {
        keep(game, town_post_query(game->bus, target, town_make_query(game), evq_asap()));
    }
}

static evq_flow hear(const evq_event *event, void *user) {
    ear_state *self = user;
    game_state *game = self->game;
    note(&game->handlers, "ear", (uint64_t)(self - game->ears));
    note_event(&game->handlers, "heard", event);
    for (uint32_t calls = roll(&game->handlers, 4); calls > 0 && game->energy > 0; calls--) {
        game->energy--;
        act_on(game, event);
    }
    const uint32_t verdict = roll(&game->handlers, 32);
    return verdict == 0 ? EVQ_FAILED : verdict < 4 ? EVQ_CONSUME : EVQ_PASS;
}

static evq_flow hear_harm(const evq_event *event, const town_harm_args *harm, void *user) {
    note(&((ear_state *)user)->game->handlers, "attacker", harm->attacker);
    return hear(event, user);
}

static evq_flow hear_damage(const evq_event *event, const town_damage_args *damage, void *user) {
    note(&((ear_state *)user)->game->handlers, damage->weapon, town_as_critical(event) != NULL);
    return hear(event, user);
}

static evq_flow hear_think(const evq_event *event, const town_think_args *think, void *user) {
    (void)think;
    return hear(event, user);
}

static evq_listener listen_to_something(ear_state *ear) {
    actor *who = &ear->game->handlers;
    evq_bus *bus = ear->game->bus;
    const evq_target target = some_target(who);
    switch (roll(who, 7)) {
    case 0: return town_on_harm(bus, target, hear_harm, ear);
    case 1: return town_on_damage(bus, target, hear_damage, ear);
    case 2: return town_on_think(bus, target, hear_think, ear);
    case 3: return evq_on_any(bus, target, hear, ear);
    default: return evq_on(bus, roll(who, TOWN_NUM_EVENTS), target, hear, ear);
    }
}

static void listen_anew(ear_state *ear) {
    actor *who = &ear->game->handlers;
    evq_bus *bus = ear->game->bus;
    evq_unlisten(bus, ear->listener);
    ear->listener = listen_to_something(ear);
    if (roll(who, 3) == 0) evq_set_listener_order(bus, ear->listener, (int32_t)roll(who, 5) - 2);
    if (roll(who, 4) == 0) evq_set_listener_owner(bus, ear->listener, roll(who, ear->game->citizens));
    if (roll(who, 12) == 0) evq_set_listener_once(bus, ear->listener);
}

static evq_flow wake(const evq_event *event, const town_dawn_args *dawn, void *user) {
    (void)dawn;
    game_state *game = user;
    if (event->hops == 0) game->energy = 40;
    return EVQ_PASS;
}

static bool adopt(const evq_pending *pending, void *user) {
    game_state *game = user;
    game->handles[roll(&game->handlers, KEPT_HANDLES)] = pending->event.handle;
    return note_pending(pending, &game->handlers);
}

void begin_act(game_state *game, evq_bus *bus, uint32_t seed, int act, FILE *transcript) {
    const uint64_t random = seed * 1000 + (uint64_t)act * 2;
    *game = (game_state){.bus = bus, .transcript = transcript, .citizens = seed * seed};
    game->handlers = (actor){game, random, 0};
    game->loop = (actor){game, random + 1, 0};
    evq_visit_pending(bus, adopt, game);
    game->dawn = town_on_dawn(bus, EVQ_ALL, wake, game);
    evq_set_listener_order(bus, game->dawn, INT32_MIN);
    for (int i = 0; i < EARS; i++) {
        game->ears[i].game = game;
        listen_anew(&game->ears[i]);
    }
}

void end_act(game_state *game) {
    evq_unlisten(game->bus, game->dawn);
    for (int i = 0; i < EARS; i++) evq_unlisten(game->bus, game->ears[i].listener);
}
