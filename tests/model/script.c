#include "script.h"

#include <inttypes.h>
#include <stdlib.h>

#include <evq/worker.h>

#include "interrupt.h"
#include "invariants.h"
#include "payload.h"
#include "support/testing.h"

#define FUNCTION(result, name, parameters) evq_##name,
static const subject real = {SUBJECT_CALLS(FUNCTION)};

enum { HANDLES = 4096, LISTENERS = 64, MOST_WAITING = 32 };

typedef struct game_kind {
    uint32_t steps, population, targets, listeners;
    unsigned time_bits; /* delays are up to this long */
    uint32_t variety;   /* how rarely a post is anything but plain and simple */
    evq_config config;
} game_kind;

static struct {
    const subject *calls;
    evq_bus *bus, *worker;
    game_kind kind;
    uint64_t seed, random;
    uint64_t next_id, next_listener;
    evq_handle handles[HANDLES];
    evq_listener listeners[LISTENERS];
    uint32_t handle_count, waiting, nesting, visitors;
    evq_time now;
    int errors;
    script_result result;
} game;

/* ---- The journal ---- */

static struct {
    uint64_t *values;
    size_t count, capacity, read;
} journal;

static bool is_real(void) {
    return game.calls == &real;
}

static void write_down(uint64_t value) {
    if (journal.count == journal.capacity) {
        journal.capacity = journal.capacity * 2 + 1024;
        uint64_t *larger = realloc(journal.values, journal.capacity * sizeof value);
        if (!larger) abort();
        journal.values = larger;
    }
    journal.values[journal.count++] = value;
}

static void observe(uint64_t value, const char *what) {
    if (is_real()) {
        write_down(value);
    } else if (journal.read == journal.count || journal.values[journal.read++] != value) {
        fail_msg("seed %" PRIu64 ", operation %" PRIu64 ": %s is %" PRIu64 " on the bus and %" PRIu64
                 " in the model",
                 game.seed, game.result.operations, what, journal.values[journal.read - 1], value);
    }
}

#define OBSERVE(value) observe((uint64_t)(value), #value)

/* The model has no idea of memory, so it skips the calls that failed for want of it on the bus. */
static bool begin_fallible(void) {
    game.errors = 0;
    return is_real() || !journal.values[journal.read++];
}

static bool end_fallible(void) {
    if (!is_real()) return true;
    const bool has_failed = game.errors && evq_last_error(game.bus)->status == EVQ_ERROR_MEMORY;
    write_down(has_failed);
    game.result.failures_for_memory += has_failed;
    return !has_failed;
}

#define UNLESS_FULL(call) (begin_fallible() && ((call), end_fallible()))

/* ---- Random choices. No expression makes two, because C leaves their order open. ---- */

static uint32_t below(uint32_t limit) {
    return random_below(&game.random, limit);
}

static bool one_in(uint32_t odds) {
    return below(odds) == 0;
}

static evq_time some_ticks(void) {
    const unsigned bits = one_in(4) ? below(game.kind.time_bits + 1) : game.kind.time_bits;
    return (evq_time)(random_bits(&game.random) & ((UINT64_C(1) << bits) - 1));
}

static evq_target some_target(void) {
    return one_in(3) ? EVQ_ALL : below(game.kind.targets);
}

static evq_type some_type(void) {
    return below(SIM_NUM_EVENTS);
}

static evq_type some_postable_type(void) {
    const evq_type type = one_in(game.kind.variety) ? some_type() : SIM_EVENT_PLAIN;
    return type == SIM_EVENT_PARENT ? SIM_EVENT_CHILD : type;
}

static evq_phase some_phases(void) {
    return one_in(5) ? below(3) : EVQ_ALL_PHASES;
}

static evq_handle some_handle(void) {
    const uint32_t back = below(one_in(2) ? 8 : game.kind.population);
    return game.handles[(game.handle_count - 1 - back) % HANDLES];
}

static evq_when some_time(void) {
    switch (below(10)) {
    case 0: return one_in(game.kind.variety) ? evq_next_frame() : evq_asap();
    case 1:
    case 2: return evq_asap();
    case 3: return evq_at(game.now + some_ticks() - ((evq_time)1 << game.kind.time_bits) / 8);
    case 4: return evq_at(game.now - game.now % 64 + 128); /* crowds one tick */
    default: return evq_after(some_ticks());
    }
}

static evq_when some_when(void) {
    evq_when when = some_time();
    if (!one_in(game.kind.variety)) return when;
    if (one_in(10))
        when =
            evq_with_period(when, one_in(30) ? 0 : some_ticks() + ((evq_time)1 << game.kind.time_bits) / 8);
    if (one_in(2)) when = evq_with_skipping(when);
    if (one_in(2))
        when =
            evq_with_priority(when, one_in(4) ? (int32_t)random_bits(&game.random) : (int32_t)below(5) - 2);
    if (one_in(6)) when = evq_with_phase(when, below(3));
    return one_in(5) ? evq_with_sender(when, below(4)) : when;
}

/* ---- Operations ---- */

static void act(const evq_event *event);

static void observe_event(const evq_event *event) {
    OBSERVE(*(const uint64_t *)event->args);
    OBSERVE(event->type | event->phase << 8 | event->hops << 16 | (uint64_t)(uint32_t)event->priority << 32);
    OBSERVE(event->time);
    OBSERVE(event->target);
    OBSERVE(event->sender);
    OBSERVE(event->missed);
    OBSERVE(game.calls->now(game.bus, event->phase));
    OBSERVE(game.calls->pending_count(game.bus));
    if (!is_real()) return;
    payload_check(event);
    game.result.digest = game.result.digest * 31 + event->handle.id;
}

static evq_flow handle_event(const evq_event *event, void *user) {
    OBSERVE((uintptr_t)user);
    observe_event(event);
    game.nesting++;
    while (one_in(game.kind.listeners / 4 + 1 + 2 * game.nesting)) act(event);
    game.nesting--;
    if (is_real()) payload_check(event); /* whatever the handler did, its arguments stayed put */
    if (!one_in(12)) return EVQ_PASS;
    return one_in(4) ? EVQ_FAILED : EVQ_CONSUME;
}

static bool look_at(const evq_pending *pending, void *user) {
    (void)user;
    observe_event(&pending->event);
    OBSERVE(pending->time_left);
    OBSERVE(pending->period);
    OBSERVE(pending->is_paused | pending->is_next_frame << 1 | pending->is_skipping << 2);
    game.nesting++;
    game.visitors++;
    if (one_in(20 * game.nesting)) act(NULL);
    game.visitors--;
    game.nesting--;
    return !one_in(200);
}

static void keep(evq_handle handle) {
    OBSERVE(handle.id != 0);
    game.handles[game.handle_count++ % HANDLES] = handle;
}

static void post_for(const evq_event *event, evq_target target) {
    const evq_type type = some_postable_type();
    const evq_when when = some_when();
    payload args;
    payload_make(&args, type, game.next_id++);
    evq_handle handle = {0};
    if (event && one_in(8)) {
        if (UNLESS_FULL(handle = game.calls->repost(game.bus, event, target, when))) keep(handle);
    } else if (game.worker && game.waiting < MOST_WAITING && one_in(30)) {
        game.waiting++;
        keep(game.calls->post(game.worker, type, target, &args, when));
    } else if (UNLESS_FULL(handle = is_real() ? payload_post(game.bus, type, target, &args, when)
                                              : game.calls->post(game.bus, type, target, &args, when))) {
        keep(handle);
    }
}

static void send_one(const evq_event *event) {
    /* A visitor's sends are copied, which a full bus may refuse, and the model cannot know when. */
    if (game.visitors && game.kind.config.memory_cap) return;
    const evq_type type = some_postable_type();
    const evq_target target = some_target();
    payload args;
    payload_make(&args, type, game.next_id++);
    if (event && one_in(2)) {
        OBSERVE(game.calls->forward(game.bus, event, target));
    } else {
        OBSERVE(is_real() ? payload_send(game.bus, type, target, &args)
                          : game.calls->send(game.bus, type, target, &args));
    }
}

static void change_listener(evq_listener listener) {
    switch (below(6)) {
    case 0: OBSERVE(game.calls->unlisten(game.bus, listener)); break;
    case 1: OBSERVE(game.calls->set_listener_once(game.bus, listener)); break;
    case 2: OBSERVE(game.calls->set_listener_owner(game.bus, listener, some_target())); break;
    default: OBSERVE(game.calls->set_listener_order(game.bus, listener, (int32_t)below(5) - 2)); break;
    }
}

static evq_flow handle_plain(const evq_event *event, const sim_plain_args *args, void *user) {
    assert_ptr_equal(args, event->args);
    return handle_event(event, user);
}

/* A typed listener has quick paths of its own. */
static evq_listener listen_to(evq_type type, evq_target target, void *user) {
    if (is_real() && type == SIM_EVENT_PLAIN && game.seed % 5)
        return sim_on_plain(game.bus, target, handle_plain, user);
    return game.calls->on(game.bus, type, target, handle_event, user);
}

static void add_listener(void) {
    if (game.calls->get_stats(game.bus).listeners >= game.kind.listeners) return;
    const bool is_simple = !one_in(game.kind.variety);
    const evq_target target = is_simple ? EVQ_ALL : some_target();
    const evq_type type = is_simple ? SIM_EVENT_PLAIN : some_type();
    const bool is_any = !is_simple && one_in(8);
    void *user = (void *)(uintptr_t)++game.next_listener; /* NOLINT(performance-no-int-to-ptr) */
    evq_listener listener = {0};
    if (!UNLESS_FULL(listener = is_any ? game.calls->on_any(game.bus, target, handle_event, user)
                                       : listen_to(type, target, user))) {
        return;
    }
    game.listeners[below(LISTENERS)] = listener;
    if (one_in(3)) change_listener(listener);
}

static void move_one(void) {
    const evq_handle handle = some_handle();
    const evq_when when = some_when();
    const uint32_t how = below(5);
    evq_status status = EVQ_OK;
    if (how < 2
            ? UNLESS_FULL(status = game.calls->reschedule(game.bus, handle, when))
            : UNLESS_FULL(status = (how == 2 ? game.calls->pause : game.calls->resume)(game.bus, handle))) {
        OBSERVE(status);
    }
}

static void cancel_many(void) {
    const evq_type type = some_type();
    switch (below(12)) {
    case 0: OBSERVE(game.calls->cancel_type(game.bus, type)); break;
    case 1: OBSERVE(game.calls->cancel_target(game.bus, some_target())); break;
    case 2: OBSERVE(game.calls->cancel_sender(game.bus, below(4))); break;
    case 3: OBSERVE(one_in(4) ? game.calls->cancel_all(game.bus) : 0); break;
    case 4:
    case 5: OBSERVE(game.calls->cancel_type_target(game.bus, type, some_target())); break;
    default: game.calls->forget(game.bus, some_target()); break;
    }
}

static void observe_stats(void) {
    const evq_stats stats = game.calls->get_stats(game.bus);
    OBSERVE(stats.posted);
    OBSERVE(stats.delivered);
    OBSERVE(stats.sent);
    OBSERVE(stats.cancelled);
    OBSERVE(stats.unheard);
    OBSERVE(stats.peak_pending);
    OBSERVE(stats.listeners);
}

static void ask(void) {
    evq_time time = 0;
    switch (below(4)) {
    case 0: OBSERVE(game.calls->is_pending(game.bus, some_handle())); break;
    case 1: OBSERVE(game.calls->time_left(game.bus, some_handle())); break;
    case 2: observe_stats(); break;
    default: OBSERVE(game.calls->next_time(game.bus, some_phases(), &time) ? time : -1); break;
    }
}

/* `event` is the one being handled, or NULL. */
static void act(const evq_event *event) {
    game.result.operations++;
    const uint32_t choice = below(100);
    const bool is_rare_turn = choice >= 94 && one_in(game.kind.population / 40 + 1);
    if (choice < 56) {
        if (game.calls->pending_count(game.bus) < game.kind.population) post_for(event, some_target());
    } else if (choice < 68) {
        OBSERVE(game.calls->cancel(game.bus, some_handle()));
    } else if (choice < 75) {
        move_one();
    } else if (choice < 81) {
        send_one(event);
    } else if (choice < 86) {
        add_listener();
    } else if (choice < 89) {
        change_listener(game.listeners[below(LISTENERS)]);
    } else if (choice < 94) {
        ask();
    } else if (is_rare_turn && choice < 98) {
        cancel_many();
    } else if (is_rare_turn && choice == 98 && game.nesting < 2) {
        game.calls->visit_pending(game.bus, look_at, NULL);
    } else if (game.nesting) {
        OBSERVE(game.calls->dispatch_some(game.bus, EVQ_ALL_PHASES, game.now, 1));
    }
}

/* A run of cancels or forgets among posts and listens, with few questions. A large bus lets those wait. */
static void churn(void) {
    enum { VICTIMS = 12 }; /* targets past the usual ones, so that the game's own events survive */
    const bool is_forgetting = one_in(2);
    uint32_t listens = game.calls->get_stats(game.bus).listeners < game.kind.listeners + 8 ? 4 : 0;
    for (uint32_t steps = below(60); steps--; game.result.operations++) {
        const evq_target target = one_in(200) ? below(game.kind.targets) : game.kind.targets + below(VICTIMS);
        if (is_forgetting) {
            game.calls->forget(game.bus, target);
        } else {
            OBSERVE(
                game.calls->cancel(game.bus, game.handles[(game.handle_count - 1 - below(400)) % HANDLES]));
        }
        for (uint32_t posts = below(is_forgetting ? 3 : 2); posts--;)
            post_for(NULL, game.kind.targets + below(VICTIMS));
        if (is_forgetting && listens && one_in(4)) {
            evq_listener listener = {0};
            if (UNLESS_FULL(listener = listen_to(SIM_EVENT_PLAIN, target, NULL)))
                game.listeners[below(LISTENERS)] = listener;
            listens--;
        }
        if (one_in(25)) act(NULL);
    }
}

static void run_frame(void) {
    game.result.operations++;
    if (!one_in(3)) game.now += (some_ticks() >> (one_in(20) ? 0 : 6)) + 1;
    const evq_time now = one_in(50) ? game.now - 1 : game.now;
    const evq_phase phases = some_phases();
    const size_t budget = one_in(4) ? below(20) : SIZE_MAX;
    if (one_in(6)) {
        for (const evq_event *event; !one_in(15) && (event = game.calls->poll(game.bus, phases, now));) {
            observe_event(event);
            if (one_in(3)) act(event);
            if (is_real()) payload_check(event);
            if (one_in(10)) OBSERVE(game.calls->dispatch_some(game.bus, 2, now, SIZE_MAX));
        }
        return;
    }
    evq_status status;
    do {
        OBSERVE(status = game.calls->dispatch_some(game.bus, phases, now, budget));
    } while (status == EVQ_MORE && !one_in(3));
}

/* ---- Games ---- */

static game_kind choose_kind(void) {
    static const uint32_t populations[] = {8, 40, 40, 300, 300, 300, 2000, 12000};
    static const unsigned time_bits[] = {2, 6, 9, 14, 24, 30, 50};
    static const size_t caps[] = {0, 0, 0, 0, 0, 72 << 10, 160 << 10, 4 << 20};
    game_kind kind = {.config = {.on_error = count_errors, .error_user = &game.errors}};
    kind.population = populations[game.seed % 8];
    kind.steps = 2000 + kind.population * 5;
    kind.targets = one_in(2) ? 4 : 60;
    kind.listeners = 1 + below(kind.population > 1000 || one_in(2) ? 5 : 60);
    kind.time_bits = time_bits[below(7)];
    kind.variety = one_in(2) ? 1 : one_in(2) ? 10 : 200;
    kind.config.start_time = one_in(2) ? 0 : -(evq_time)below(1000) * 8;
    kind.config.memory_cap = caps[below(8)];
    kind.config.nesting_limit = 2 + below(3);
    kind.config.runaway_limit = one_in(3) ? 1 + below(40) : 5000;
    return kind;
}

static void play(const subject *calls, uint64_t seed, bool is_interrupted) {
    memset(&game, 0, sizeof game);
    game.calls = calls;
    game.seed = game.random = seed;
    game.kind = choose_kind();
    game.now = game.kind.config.start_time;
    game.bus = calls->create(&sim_schema, &game.kind.config);
    assert_non_null(game.bus);
    if (!game.kind.config.memory_cap) game.worker = calls->worker_create(game.bus, 4 << 20);

    const uint32_t steps_per_frame = one_in(2) ? 10 : 10 + game.kind.population / 10;
    const uint32_t steps_per_pause = 50 + game.kind.population / 2;
    uint64_t aside = seed; /* the real bus's own choices must not shift the game's */
    for (uint32_t step = 0; step < game.kind.steps; step++) {
        const bool is_filling = step < game.kind.population * 2 && seed % 3 != 0;
        if (!is_filling && one_in(steps_per_frame)) {
            run_frame();
        } else if (!is_filling && one_in(300)) {
            churn();
        } else {
            act(NULL);
        }
        if (step % steps_per_pause == 0) {
            game.waiting *= game.calls->dispatch_some(game.bus, 1, game.now + 1, 0) > EVQ_MORE;
            game.now++;
        }
        if (!is_real() || random_below(&aside, steps_per_pause)) continue;
        check_invariants(game.bus);
        const uint32_t how = random_below(&aside, INTERRUPTIONS);
        if (is_interrupted) interrupt(game.bus, &game.kind.config, how);
        game.result.digest = game.result.digest * 31 + state_digest(game.bus, how);
        check_invariants(game.bus);
    }
    observe_stats();
    calls->visit_pending(game.bus, look_at, NULL);
    calls->destroy(game.bus);
}

script_result script_run(uint64_t seed, bool is_interrupted) {
    journal.count = journal.read = 0;
    play(&real, seed, is_interrupted);
    const script_result result = game.result;
    play(&model, seed, false);
    assert_int_equal(journal.read, journal.count);
    return result;
}
