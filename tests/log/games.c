#include "games.h"

#include <stdlib.h>

#include <evq/snapshot.h>
#include <evq/trace.h>

#include "annex.h"
#include "support/testing.h"

typedef struct snapshot {
    void *bytes;
    size_t size;
} snapshot;

static void take_snapshot(evq_bus *bus, snapshot *s) {
    free(s->bytes);
    s->size = evq_snapshot_size(bus);
    s->bytes = malloc(s->size);
    evq_snapshot(bus, s->bytes, s->size);
}

static every_hit_args hit_of(uint32_t attacker, float amount) {
    return (every_hit_args){.attacker = attacker, .amount = amount, .kind = EVERY_KIND_FIRE, .weapon = "axe"};
}

/* ---- The tour ---- */

void tour_prepare(evq_bus *bus) {
    evq_dispatch(bus, 100);
    const every_critical_args critical = {hit_of(1, 12.5F), 2};
    post_from(bus, 10, EVERY_EVENT_CRITICAL, 1, &critical, evq_after(10));
    post_from(bus, 11, EVERY_EVENT_QUERY, 1, &(every_query_args){0}, evq_after(1));
}

void tour_play(evq_bus *bus) {
    const every_hit_args hit = hit_of(2, 0.1F);
    const evq_variant values[] = {evq_int(-3), evq_string("caf\303\251"), evq_float(0.5), evq_bool(true),
                                  evq_nothing()};
    const every_script_args script = {.name = "open", .args = {values, 5}};
    const every_plain_args plain = {.id = UINT64_MAX};
    post_from(bus, 20, EVERY_EVENT_EMPTY, EVQ_ALL, NULL, evq_with_skipping(evq_every(4)));
    post_from(bus, 21, EVERY_EVENT_SCRIPT, 3, &script,
              evq_with_sender(evq_with_priority(evq_at(130), -7), 9));
    post_from(bus, 22, EVERY_EVENT_JUMP, 4, &(every_jump_args){.class_ = true}, evq_next_frame());
    const evq_handle moved = post_from(bus, 23, EVERY_EVENT_PLAIN, 5, &plain, evq_after(50));
    (evq_send)(from(bus, 24), EVERY_EVENT_HIT, 6, &hit);
    evq_dispatch(bus, 120);

    evq_pause(bus, moved);
    evq_dispatch_phase(bus, EVERY_PHASE_UI, 125);
    evq_resume(bus, moved);
    evq_reschedule(bus, moved, evq_at(500));
    evq_cancel(bus,
               post_from(bus, 25, EVERY_EVENT_HIT, 7, &hit, evq_with_phase(evq_after(1), EVERY_PHASE_UI)));
    post_from(bus, 26, EVERY_EVENT_HIT, 8, &hit, evq_after(1));
    evq_forget(bus, 8);
    evq_cancel_sender(bus, UINT64_MAX / 2);
    evq_dispatch_some(bus, EVQ_ALL_PHASES, 140, 1);
    evq_dispatch(bus, 140);

    snapshot s = {0};
    take_snapshot(bus, &s);
    evq_dispatch(bus, 600);
    evq_restore(bus, s.bytes, s.size);
    free(s.bytes);
    post_from(bus, 27, EVERY_EVENT_JUMP, 4, &(every_jump_args){.class_ = false}, evq_asap());
    while (evq_poll(bus, EVQ_ALL_PHASES, 150))
        post_from(bus, 28, EVERY_EVENT_EMPTY, 9, NULL, evq_after(1000));
}

/* ---- The second tour ---- */

static evq_handle post_annex(evq_bus *bus, int line, const evq_schema *module, evq_type type,
                             evq_target target, evq_when when) {
    const burn_args burn = {hit_of(1, 8), HARM_FIRE | HARM_ACID};
    const void *args = type == ANNEX_BURN ? (const void *)&burn : &(uint32_t){7};
    return post_from(bus, line, evq_bus_type(bus, module, type), target, args, when);
}

void annex_prepare(evq_bus *bus, const evq_schema *first) {
    annex_add(bus, first);
    post_annex(bus, 30, first, ANNEX_TICK, 5, evq_at(20));
    post_annex(bus, 31, first, ANNEX_POKE, 1, evq_at(900));
}

void annex_play(evq_bus *bus, const evq_schema *first, const evq_schema *second) {
    post_from(bus, 32, EVERY_EVENT_EMPTY, 1, NULL, evq_at(5));
    evq_dispatch(bus, 10);
    if (evq_bus_type(bus, first, 0) == EVQ_NO_TYPE) annex_add(bus, first);
    post_annex(bus, 33, first, ANNEX_BURN, 1, evq_at(30));
    post_annex(bus, 34, first, ANNEX_BURN, 1, evq_with_replacing(evq_at(40)));
    const evq_handle doomed = post_annex(bus, 35, first, ANNEX_TICK, 3, evq_at(500));
    evq_run(bus, 100);
    evq_step(bus);
    evq_run(bus, 100);

    snapshot s = {0};
    take_snapshot(bus, &s);
    evq_restore(bus, s.bytes, s.size);
    free(s.bytes);
    evq_pause(bus, doomed);
    evq_remove_schema(bus, first);
    annex_add(bus, second);
    (evq_ask)(from(bus, 36), evq_bus_type(bus, second, ANNEX_RESIST), 2, &(resist_args){3, "none"});
    evq_cancel_type(bus, evq_bus_type(bus, second, ANNEX_BURN));
    annex_add(bus, first);
    post_annex(bus, 37, first, ANNEX_TICK, 5, evq_at(150));
    post_annex(bus, 38, second, ANNEX_TICK, 5, evq_at(199));
    evq_run(bus, EVQ_FOREVER);
}

/* ---- The random game ---- */

enum { TARGETS = 6 };

static evq_target random_target(uint64_t *random) {
    const evq_target target = random_below(random, TARGETS + 1);
    return target == TARGETS ? EVQ_ALL : target;
}

static evq_when random_when(uint64_t *random) {
    const uint32_t choice = random_below(random, 16);
    const evq_time ticks = random_below(random, 60);
    evq_when when = choice == 0 ? evq_next_frame() : choice == 1 ? evq_at(ticks * 40) : evq_after(ticks);
    if (choice == 2 || choice == 3) when = evq_with_period(when, ticks + 10);
    if (choice == 3) when = evq_with_skipping(when);
    if (choice == 4) when = evq_with_priority(when, (int32_t)ticks - 30);
    if (choice == 5) when = evq_with_phase(when, (evq_phase)ticks % 2);
    return choice == 6 ? evq_with_sender(when, (evq_target)ticks % 2) : when;
}

static evq_handle post_at_random(evq_bus *bus, uint64_t *random, bool has_locals) {
    const evq_target target = random_target(random);
    const evq_when when = random_when(random);
    const uint64_t bits = random_bits(random);
    const every_loot drops[] = {{(uint32_t)bits, 1}, {2, 2}};
    switch (bits % 6) {
    case 0: return every_post_hit(bus, target, hit_of((uint32_t)bits, 1), when);
    case 1:
        return every_post_chest(bus, target, (every_chest_args){.drops = {drops, (size_t)(bits / 6 % 3)}},
                                when);
    case 2: return every_post_jump(bus, target, (every_jump_args){.class_ = bits & 64}, when);
    case 3:
        return has_locals ? every_post_query(bus, target, (every_query_args){bus, 1}, when)
                          : every_post_empty(bus, target, when);
    default: return every_post_plain(bus, target, (every_plain_args){.id = bits}, when);
    }
}

/* Posts, and perhaps does something to an event posted a little earlier. */
static void call_at_random(evq_bus *bus, uint64_t *random, bool has_locals) {
    evq_handle handle = post_at_random(bus, random, has_locals);
    handle.id -= random_below(random, 12);
    switch (random_below(random, 24)) {
    case 0:
    case 1: evq_cancel(bus, handle); break;
    case 2: evq_pause(bus, handle); break;
    case 3:
    case 4: evq_resume(bus, handle); break;
    case 5: evq_reschedule(bus, handle, random_when(random)); break;
    case 6: evq_cancel_type_target(bus, EVERY_EVENT_INPUT, random_target(random)); break;
    case 7: evq_cancel_sender(bus, handle.id % 2); break;
    case 8: evq_forget(bus, handle.id % TARGETS); break;
    case 9: every_send_hit(bus, random_target(random), hit_of(3, 4)); break;
    default: break;
    }
}

static evq_flow act(const evq_event *event, void *user) {
    random_game *game = user;
    if (event->type == EVERY_EVENT_QUERY) return EVQ_PASS;
    game->heard = game->heard * 31 + event->type + event->target + event->handle.id + event->missed +
                  (uint64_t)event->time;
    const uint32_t choice = random_below(&game->random, 16);
    if (choice < 5) call_at_random(event->bus, &game->random, game->has_locals);
    if (choice == 5) return evq_forward(event->bus, event, random_target(&game->random));
    if (choice == 6) evq_cancel(event->bus, event->handle);
    if (choice == 9) evq_trace_stop(event->bus);
    if (choice == 10 && evq_trace_stop(event->bus) == EVQ_OK) evq_trace_start(event->bus, NULL);
    if (choice == 7) evq_repost(event->bus, event, event->target, evq_after(3));
    if (choice > 12 && event->type == EVERY_EVENT_PLAIN) {
        every_plain_args echo = *every_as_plain(event);
        echo.flag ^= choice == 13; /* the last byte alone differs */
        every_post_plain(event->bus, event->target, echo, evq_after(5));
    }
    return choice == 8 ? EVQ_CONSUME : EVQ_PASS;
}

void random_game_listen(random_game *game, evq_bus *bus) {
    for (evq_target target = 0; target < TARGETS; target++) evq_on(bus, EVERY_EVENT_CHEST, target, act, game);
    evq_on(bus, EVERY_EVENT_HIT, EVQ_ALL, act, game);
    evq_on(bus, EVERY_EVENT_PLAIN, EVQ_ALL, act, game);
    evq_on(bus, EVERY_EVENT_QUERY, EVQ_ALL, act, game);
}

static void run_frame(const random_game *game, evq_bus *bus, uint64_t *random, evq_time now) {
    const uint32_t choice = random_below(random, game->has_locals ? 2 : 4);
    if (choice == 0) evq_dispatch(bus, now);
    if (choice == 1) evq_dispatch_phase(bus, random_below(random, 2), now);
    if (choice == 2) evq_dispatch_some(bus, EVQ_ALL_PHASES, now, random_below(random, 4));
    for (const evq_event *event; choice == 3 && (event = evq_poll(bus, EVQ_ALL_PHASES, now));) {
        if (!random_below(random, 4)) evq_forward(bus, event, random_target(random));
    }
}

void random_game_play(const random_game *game, evq_bus *bus, uint64_t seed, int calls) {
    snapshot s = {0};
    evq_time now = evq_now(bus, 0) + evq_now(bus, 1);
    for (int i = 0; i < calls; i++) {
        const uint32_t choice = random_below(&seed, 100);
        if (choice < 60) call_at_random(bus, &seed, game->has_locals);
        if (choice >= 60 && choice < 95) run_frame(game, bus, &seed, now += random_below(&seed, 30));
        if (choice == 95 && game->has_locals) every_send_query(bus, 0, (every_query_args){bus, 2});
        if (choice == 96) take_snapshot(bus, &s);
        if (choice == 97 && s.bytes) evq_restore(bus, s.bytes, s.size);
        if (choice == 98) evq_cancel_all(bus);
    }
    free(s.bytes);
}

/* ---- The brawl ---- */

static evq_flow hit_again(const evq_event *event, const every_hit_args *hit, void *user) {
    brawl *game = user;
    every_hit_args next = *hit;
    next.attacker++;
    next.position.y = ++game->hits == game->faulty_hit ? 1.5001F : 1.5F;
    every_post_hit(event->bus, event->target, next, evq_after(100));
    return EVQ_PASS;
}

void brawl_listen(brawl *game, evq_bus *bus) {
    every_on_hit(bus, EVQ_ALL, hit_again, game);
}

void brawl_start(evq_bus *bus) {
    for (evq_time i = 1; i <= 100; i++) every_post_hit(bus, (evq_target)i, hit_of(0, 1), evq_at(i));
}
