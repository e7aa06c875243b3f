#include <inttypes.h>
#include <stdlib.h>

#include "game.h"
#include "interrupt.h"
#include "invariants.h"

static void catch_up(void) {
    for (evq_phase phase = 0; phase < PHASES; phase++) {
        const evq_time clock = game.calls->now(game.bus, phase);
        OBSERVE(clock);
        if (clock > game.now) game.now = clock;
    }
}

static void simulate(evq_time until) {
    const bool is_stepping = one_in(2);
    evq_status status;
    do {
        OBSERVE(status = is_stepping ? game.calls->step(game.bus) : game.calls->run(game.bus, until));
        catch_up();
    } while (status == EVQ_MORE && !one_in(5));
}

static void run_frame(void) {
    game.result.operations++;
    if (!one_in(3)) game.now += (some_ticks() >> (one_in(20) ? 0 : 6)) + 1;
    const evq_time now = one_in(50) ? game.now - 1 : game.now;
    const evq_phase phases = some_phases();
    const size_t budget = one_in(4) ? below(20) : SIZE_MAX;
    if (one_in(game.kind.simulations)) {
        simulate(now);
        return;
    }
    if (one_in(6)) {
        for (const evq_event *event; !one_in(15) && (event = game.calls->poll(game.bus, phases, now));) {
            observe_event(event);
            if (one_in(3)) act(event);
            observe_event(event);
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
    static const uint32_t populations[] = {100, 8, 40, 40, 300, 300, 300, 2000};
    static const unsigned time_bits[] = {2, 6, 9, 14, 24, 30, 50};
    game_kind kind = {.config = {.on_error = count_errors, .error_user = &game.errors}};
    kind.population = game.seed % 32 == 8 ? 12000 : populations[game.seed % 8];
    kind.steps = 2000 + kind.population * 5;
    kind.targets = one_in(2) ? 1 + below(4) : one_in(4) ? 1000 : 60;
    kind.broadcasts = one_in(2) ? 3 : 50;
    kind.simulations = one_in(4) ? 2 : 50;
    kind.has_modules = !one_in(3);
    kind.listeners = 1 + below(kind.population > 1000 || one_in(2) ? 5 : one_in(8) ? 200 : 60);
    kind.time_bits = time_bits[below(7)];
    kind.variety = one_in(2) ? 1 : one_in(2) ? 10 : 200;
    kind.config.start_time = one_in(2) ? 0 : -(evq_time)below(1000) * 8;
    if (one_in(3)) kind.config.memory_cap = (12 << 10) + (size_t)kind.population * (20 + below(200));
    kind.config.nesting_limit = 2 + below(3);
    kind.config.runaway_limit = one_in(3) ? 1 + below(one_in(2) ? 2 : 40) : 5000;
    return kind;
}

static void count_wake(void *user) {
    ++*(uint64_t *)user;
}

static void play(const subject *calls, uint64_t seed, bool is_interrupted) {
    memset(&game, 0, sizeof game);
    game.calls = calls;
    game.seed = game.random = seed;
    game.kind = choose_kind();
    game.now = game.kind.config.start_time;
    game.bus = calls->create(&sim_schema, &game.kind.config);
    assert_non_null(game.bus);
    review_types();
    for (int i = 0; i < WORKERS && !game.kind.config.memory_cap; i++) {
        const evq_worker_options options = {
            .ring_size = 2 << 20, .wake = count_wake, .user = &game.wakes, .counts_from_dispatch = i};
        game.workers[i] = calls->worker_create_with(game.bus, &options);
    }

    const uint32_t steps_per_frame = one_in(2) ? 10 : 10 + game.kind.population / 10;
    const uint32_t steps_per_pause = 50 + game.kind.population;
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
    free(game.parcel);
    OBSERVE(game.released);
}

static script_result play_on_bus(uint64_t seed, bool is_interrupted) {
    journal.count = journal.read = 0;
    play(&real, seed, is_interrupted);
    return game.result;
}

static void play_on_model(uint64_t seed) {
    play(&model, seed, false);
    assert_int_equal(journal.read, journal.count);
}

uint64_t script_run(uint64_t seed) {
    static journal_state matched;
    const script_result straight = play_on_bus(seed, false);
    play_on_model(seed);
    const journal_state spare = matched;
    matched = journal;
    journal = spare;

    /* The model would only say the same again. But where memory runs out depends on its layout, which loading
     * changes. */
    const script_result interrupted = play_on_bus(seed, true);
    if (journal.count != matched.count ||
        memcmp(journal.values, matched.values, journal.count * sizeof *journal.values) != 0)
        play_on_model(seed);
    if (!straight.failures_for_memory && !interrupted.failures_for_memory &&
        straight.digest != interrupted.digest)
        fail_msg("seed %" PRIu64 ": saving and restoring changed the handles or the checksums", seed);
    return straight.operations + interrupted.operations;
}
