#include "game.h"

#include <inttypes.h>
#include <stdlib.h>

#define FUNCTION(result, name, parameters) evq_##name,
const subject real = {SUBJECT_CALLS(FUNCTION)};

game_state game;
journal_state journal;

void enlarge_journal(void) {
    journal.capacity = journal.capacity * 2 + 1024;
    uint64_t *larger = realloc(journal.values, journal.capacity * sizeof *larger);
    if (!larger) abort();
    journal.values = larger;
}

void report_difference(uint64_t value, const char *what) {
    fail_msg("seed %" PRIu64 ", operation %" PRIu64 ": %s is %" PRIu64 " on the bus and %" PRIu64
             " in the model",
             game.seed, game.result.operations, what, journal.values[journal.read - 1], value);
}

bool begin_fallible(void) {
    game.errors = 0;
    return is_real() || !journal.values[journal.read++];
}

bool end_fallible(void) {
    if (!is_real()) return true;
    const bool has_failed = game.errors && evq_last_error(game.bus)->status == EVQ_ERROR_MEMORY;
    OBSERVE(has_failed);
    game.result.failures_for_memory += has_failed;
    return !has_failed;
}

/* ---- Random choices ---- */

evq_time some_ticks(void) {
    const unsigned bits = one_in(4) ? below(game.kind.time_bits + 1) : game.kind.time_bits;
    return (evq_time)(random_bits(&game.random) & ((UINT64_C(1) << bits) - 1));
}

evq_target some_target(void) {
    return one_in(game.kind.broadcasts) ? EVQ_ALL : below(game.kind.targets);
}

evq_type some_kind(void) {
    const evq_type kind = below(KINDS);
    return game.types[kind] == EVQ_NO_TYPE ? kind % SPARK : kind;
}

evq_type some_concrete_kind(void) {
    if (!one_in(game.kind.variety)) return PLAIN;
    const evq_type kind = one_in(30) ? below(KINDS) : some_kind();
    return kind == PARENT ? CHILD : kind;
}

evq_phase some_phases(void) {
    return one_in(5) ? below(3) : EVQ_ALL_PHASES;
}

evq_handle some_handle(void) {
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

evq_when some_when(void) {
    evq_when when = some_time();
    if (!one_in(game.kind.variety)) return when;
    if (one_in(10))
        when =
            evq_with_period(when, one_in(30) ? 0 : some_ticks() + ((evq_time)1 << game.kind.time_bits) / 8);
    if (one_in(2)) when = evq_with_skipping(when);
    if (one_in(2))
        when =
            evq_with_priority(when, one_in(4) ? (int32_t)random_bits(&game.random) : (int32_t)below(5) - 2);
    if (one_in(4) && is_rare_turn()) when = one_in(3) ? evq_with_replacing(when) : evq_with_unique(when);
    if (one_in(6)) when = evq_with_phase(when, below(3));
    return one_in(5) ? evq_with_sender(when, below(4)) : when;
}
