/* A game that uses every verb at random, while modules come and go, and its replays. */
#include <evq/trace.h>
#include <evq/worker.h>

#include "annex.h"
#include "log_dlc_events.h"
#include "tape.h"

#if !defined(__STDC_NO_ATOMICS__) && !defined(EVQ_NO_THREADS)
#define HAS_WORKERS
#endif

enum { TARGETS = 5, ROSTER = 99, MODULES = 3, DLC = 2, SAVE_SIZE = 1 << 18 };

typedef struct game {
    evq_bus *bus;
    const evq_schema *modules[MODULES];
    uint64_t random;  /* the handlers' */
    uint64_t heard;   /* a hash of all that they have heard, and of their queries' answers */
    uint64_t present; /* a bit for each module that they may use, which an event for ROSTER tells them */
    size_t releases;
} game;

static void hear(game *g, uint64_t number) {
    g->heard = g->heard * 31 + number;
}

static evq_when random_when(uint64_t *random) {
    const uint32_t choice = random_below(random, 12);
    const evq_time ticks = random_below(random, 60);
    evq_when when = choice == 0 ? evq_next_frame() : evq_after(ticks);
    if (choice == 1) when = evq_with_period(when, ticks + 20);
    if (choice == 2) when = evq_with_phase(evq_with_sender(when, 1), EVERY_PHASE_UI);
    const uint32_t coalescing = random_below(random, 6);
    return coalescing == 0 ? evq_with_replacing(when) : coalescing == 1 ? evq_with_unique(when) : when;
}

/* `bus` may be a worker. */
static void post_at_random(const game *g, evq_bus *bus, uint64_t *random) {
    const evq_target target = random_below(random, TARGETS);
    const evq_when when = random_when(random);
    const uint32_t module = random_below(random, MODULES + 1), bits = random_below(random, 256);
    if (!(g->present >> module & 1)) {
        every_post_plain(bus, target, (every_plain_args){.id = bits}, when);
    } else if (module == DLC) {
        dlc_post_slam(bus, target, (dlc_slam_args){.lanes = {{1, (float)bits}}}, when);
    } else if (bits % 2) {
        const burn_args burn = {.hit = {.weapon = "torch"}, .harm = (uint8_t)(bits / 32)};
        evq_post(bus, evq_bus_type(g->bus, g->modules[module], ANNEX_BURN), target, &burn, when);
    } else {
        evq_post(bus, evq_bus_type(g->bus, g->modules[module], ANNEX_TICK), target, &bits, when);
    }
}

static uint64_t ask_at_random(const game *g, uint64_t *random) {
    const uint32_t module = random_below(random, MODULES);
    const evq_target target = random_below(random, TARGETS);
    if (!(g->present >> module & 1)) return 0;
    dlc_aim_args aim = {{{3}}};
    resist_args resist = {.amount = 64};
    if (module == DLC) dlc_ask_aim(g->bus, target, &aim);
    if (module != DLC)
        evq_ask(g->bus, evq_bus_type(g->bus, g->modules[module], ANNEX_RESIST), target, &resist);
    return (uint64_t)(aim.lanes.values[0] + resist.amount);
}

static evq_target next_target(evq_target saved, void *user) {
    (void)user;
    return (saved + 1) % TARGETS;
}

static void stream_target(evq_bus *bus, evq_target target) {
    static char save[SAVE_SIZE];
    assert_int_equal(evq_save_targets(bus, &target, 1, save, sizeof save, NULL), EVQ_OK);
    evq_cancel_target(bus, target);
    assert_int_equal(evq_merge(bus, save, sizeof save, &(evq_merge_options){.map = next_target}, NULL),
                     EVQ_OK);
}

static uint64_t call_at_random(const game *g, uint64_t *random) {
    const uint32_t choice = random_below(random, 24);
    const evq_target target = random_below(random, TARGETS);
    if (choice < 4) return ask_at_random(g, random);
    if (choice == 4) return evq_pause_target(g->bus, target);
    if (choice < 8) return evq_resume_target(g->bus, target);
    if (choice == 8) return evq_cancel_type_target(g->bus, EVERY_EVENT_HIT, target);
    if (choice == 9) stream_target(g->bus, target);
    if (choice == 10) evq_forget(g->bus, target);
    if (choice == 11 && g->present & 1)
        evq_cancel_type(g->bus, evq_bus_type(g->bus, g->modules[0], ANNEX_TICK));
    post_at_random(g, g->bus, random);
    return 0;
}

/* ---- Handlers ---- */

static evq_flow pass(const evq_event *event, void *user) {
    (void)event, (void)user;
    return EVQ_PASS;
}

static void say_goodbye(void *user) {
    game *g = user;
    g->releases++;
    every_post_empty(g->bus, 0, evq_after(2));
    every_send_jump(g->bus, 0, (every_jump_args){0});
}

static void listen_until_released(game *g, evq_type type, evq_target target, bool is_once) {
    const evq_listener listener = evq_on(g->bus, type, target, pass, g);
    evq_set_listener_release(g->bus, listener, say_goodbye);
    if (is_once) evq_set_listener_once(g->bus, listener);
}

static evq_flow answer(game *g, const evq_event *event) {
    *(float *)event->args += (float)random_below(&g->random, 8); /* each query begins with one */
    return event->hops || random_below(&g->random, 3) ? EVQ_PASS : evq_forward(g->bus, event, 0);
}

static evq_flow act(const evq_event *event, void *user) {
    game *g = user;
    const evq_type_info *type = &event->schema->types[event->type];
    assert_int_equal((uintptr_t)event->args % type->args.alignment, 0);
    if (event->target == ROSTER) g->present = every_as_plain(event)->id;
    if (event->target == ROSTER || event->type == EVERY_EVENT_JUMP) return EVQ_PASS;
    hear(g, type->id + event->target + event->handle.id + (uint64_t)event->time);
    if (type->is_query) return answer(g, event);
    const uint32_t choice = random_below(&g->random, 16);
    if (choice < 6) hear(g, call_at_random(g, &g->random));
    if (choice == 6) evq_stop(g->bus);
    if (choice == 7) evq_post(g->bus, event->type, event->target, event->args, evq_after(3));
    if (choice == 8) listen_until_released(g, EVERY_EVENT_PLAIN, event->target, event->time % 2);
    return choice == 9 ? EVQ_CONSUME : EVQ_PASS;
}

/* ---- From outside ---- */

static void add_module(game *g, size_t module) {
    assert_int_equal(evq_add_schema(g->bus, g->modules[module]), EVQ_OK);
    listen_until_released(g, evq_bus_type(g->bus, g->modules[module], 0), EVQ_ALL, false);
}

static void toggle_module(game *g, size_t module) {
    const uint64_t present = g->present ^ 1U << module;
    if (present > g->present) add_module(g, module);
    const bool removes = present < g->present;
    every_send_plain(g->bus, ROSTER, (every_plain_args){.id = present});
    if (removes) assert_int_equal(evq_remove_schema(g->bus, g->modules[module]), EVQ_OK);
}

static void run_frame(evq_bus *bus, uint64_t *random) {
    const evq_time gameplay = evq_now(bus, EVERY_PHASE_GAMEPLAY), ui = evq_now(bus, EVERY_PHASE_UI);
    const evq_time now = (gameplay > ui ? gameplay : ui) + random_below(random, 30);
    switch (random_below(random, 6)) {
    case 0: evq_dispatch(bus, now); break;
    case 1: evq_dispatch_some(bus, random_below(random, 2), now, 3); break;
    case 2: evq_run(bus, now); break;
    case 3: evq_run(bus, EVQ_FOREVER); break; /* until a handler stops it */
    case 4: evq_step(bus); break;
    default:
        while (evq_poll(bus, EVQ_ALL_PHASES, now)) continue;
    }
}

static void play(game *g, uint64_t random) {
    static char save[SAVE_SIZE];
    evq_bus *worker = g->bus;
#ifdef HAS_WORKERS
    worker = evq_worker_create_with(
        g->bus, &(evq_worker_options){.ring_size = 1 << 14, .counts_from_dispatch = true});
#endif
    for (int i = 0; i < 400; i++) {
        const uint32_t choice = random_below(&random, 50);
        if (choice < 25) call_at_random(g, &random);
        if (choice >= 25 && choice < 30) post_at_random(g, worker, &random);
        if (choice >= 30 && choice < 46) run_frame(g->bus, &random);
        if (choice == 46 || choice == 47) toggle_module(g, random_below(&random, MODULES));
        if (choice == 48 || i == 0) assert_int_equal(evq_save(g->bus, save, sizeof save, NULL), EVQ_OK);
        if (choice == 49)
            evq_load(g->bus, save, sizeof save, &(evq_load_options){.drop_unloadable = true}, NULL);
    }
}

/* A bus with the modules in `present`, added from the last or from the first. */
static void start_game(game *g, uint64_t present, bool is_reversed) {
    g->bus = evq_create(&every_schema, NULL);
    evq_on_any(g->bus, EVQ_ALL, act, g);
    for (size_t i = 0; i < MODULES; i++) {
        const size_t module = is_reversed ? MODULES - 1 - i : i;
        if (present >> module & 1) add_module(g, module);
    }
}

/* If it `follows`, it adds and removes modules when it is told to. Otherwise it has them all throughout. */
static void replay_game(game *g, tape *t, tape *copy, bool follows) {
    start_game(g, follows ? g->present : UINT64_MAX, true);
    evq_trace_start(g->bus, &(evq_trace_options){.depth = 2, .history = 9});
    assert_int_equal(start_replay(t, g->bus), EVQ_OK);
    if (copy) record_to(copy, g->bus, NULL);
    evq_replay_info info;
    evq_status status;
    while ((status = evq_replay_step(g->bus, &info)) == EVQ_MORE) {
        for (size_t module = 0; follows && module < MODULES; module++) {
            const char *name = g->modules[module]->name;
            if (info.added_module && !strcmp(info.added_module, name)) add_module(g, module);
            if (info.removed_module && !strcmp(info.removed_module, name))
                evq_remove_schema(g->bus, g->modules[module]);
        }
    }
    assert_int_equal(status, EVQ_OK);
    assert_true(info.deliveries > 100);
}

static void random_games_with_every_verb_replay_exactly(void **state) {
    (void)state;
    const annex a = make_annex("annex", false), b = make_annex("extra", false);
    size_t releases = 0;
    for (uint64_t seed = 1; seed <= 24; seed++) {
        const game start = {
            .modules = {a.schema, b.schema, &dlc_schema}, .random = seed, .present = seed % 8};
        const bool follows = seed % 3;
        game recorded = start, replayed = start, again = start;
        tape t = {0}, copy = {0};
        start_game(&recorded, start.present, false);
        record_to(&t, recorded.bus, &(evq_record_options){.block_size = (uint32_t)seed * 100});
        play(&recorded, ~seed);
        evq_record_stop(recorded.bus);
        replay_game(&replayed, &t, &copy, follows);
        evq_record_stop(replayed.bus);
        replay_game(&again, &copy, NULL, follows);
        assert_int_equal(replayed.heard, recorded.heard);
        assert_int_equal(again.heard, recorded.heard);
        assert_int_equal(evq_pending_count(replayed.bus), evq_pending_count(recorded.bus));
        if (follows) assert_int_equal(evq_checksum(replayed.bus), evq_checksum(recorded.bus));
        releases += recorded.releases;
        evq_destroy(recorded.bus);
        evq_destroy(replayed.bus);
        evq_destroy(again.bus);
        free(t.bytes);
        free(copy.bytes);
    }
    assert_true(releases > 100);
    evq_builder_destroy(a.builder);
    evq_builder_destroy(b.builder);
}

static void a_recording_ends_before_the_bus_releases_its_listeners(void **state) {
    (void)state;
    tape t = {0};
    for (int round = 0; round < 2; round++) {
        game g = {.bus = evq_create(&every_schema, NULL)};
        listen_until_released(&g, EVERY_EVENT_JUMP, EVQ_ALL, false);
        if (round == 0) record_to(&t, g.bus, NULL);
        if (round == 1) assert_replays(&t, g.bus, NULL);
        evq_destroy(g.bus);
        assert_int_equal(g.releases, 1);
    }
    free(t.bytes);
}

int run_verb_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_games_with_every_verb_replay_exactly),
        cmocka_unit_test(a_recording_ends_before_the_bus_releases_its_listeners),
    };
    return cmocka_run_group_tests_name("verbs", tests, NULL, NULL);
}
