/* The game being played: its state, its random choices, and the journal of what it observes. */
#ifndef MODEL_GAME_H
#define MODEL_GAME_H

#include "script.h"
#include "support/testing.h"

enum { HANDLES = 4096, LISTENERS = 64, WORKERS = 2 };

typedef struct game_kind {
    uint32_t steps, population, targets, listeners;
    unsigned time_bits;   /* delays are up to this long */
    uint32_t variety;     /* how rarely a post is anything but plain and simple */
    uint32_t broadcasts;  /* how rarely a target is EVQ_ALL */
    uint32_t simulations; /* how rarely a frame is a run or some steps */
    bool has_modules;
    evq_config config;
} game_kind;

typedef struct script_result {
    uint64_t operations;
    uint64_t failures_for_memory;
    uint64_t digest; /* of what only a real bus has: handles and checksums */
} script_result;

typedef struct game_state {
    const subject *calls;
    evq_bus *bus, *workers[WORKERS];
    game_kind kind;
    uint64_t seed, random;
    uint64_t next_id, next_listener;
    evq_type types[KINDS]; /* their numbers on the bus, or EVQ_NO_TYPE */
    evq_handle handles[HANDLES];
    evq_listener listeners[LISTENERS];
    uint32_t handle_count, waiting, nesting, handlers, visitors;
    uint64_t wakes, released; /* the second is a sum over the listeners, since they go in no set order */
    void *parcel;             /* the last save of some targets, or NULL */
    evq_save_info parcel_info;
    evq_time now;
    int errors;
    script_result result;
} game_state;

extern game_state game;
extern const subject real;

static inline bool is_real(void) {
    return game.calls == &real;
}

/* ---- The journal, which the real bus writes and the model reads ---- */

typedef struct journal_state {
    uint64_t *values;
    size_t count, capacity, read;
} journal_state;

extern journal_state journal;

void enlarge_journal(void);
void report_difference(uint64_t value, const char *what);

static inline void observe(uint64_t value, const char *what) {
    if (is_real()) {
        if (journal.count == journal.capacity) enlarge_journal();
        journal.values[journal.count++] = value;
    } else if (journal.read == journal.count || journal.values[journal.read++] != value) {
        report_difference(value, what);
    }
}

#define OBSERVE(value) observe((uint64_t)(value), #value)

/* The model has no idea of memory, so it skips the calls that failed for want of it on the bus. Such a call
 * must observe nothing. */
bool begin_fallible(void);
bool end_fallible(void);
#define UNLESS_FULL(call) (begin_fallible() && ((call), end_fallible()))

/* ---- Random choices. No expression makes two, because C leaves their order open. ---- */

static inline uint32_t below(uint32_t limit) {
    return (uint32_t)((random_bits(&game.random) >> 32) * limit >> 32);
}

static inline bool one_in(uint32_t odds) {
    return below(odds) == 0;
}

/* For what costs the model, or removes, a share of all the events. */
static inline bool is_rare_turn(void) {
    return one_in(game.kind.population / 40 + 1);
}

evq_time some_ticks(void);
evq_target some_target(void);
evq_phase some_phases(void);
evq_handle some_handle(void);
evq_when some_when(void);

/* One that is on the bus. */
evq_type some_kind(void);

/* One that is not abstract, and is nearly always on the bus. */
evq_type some_concrete_kind(void);

/* ---- actions.c ---- */

/* One random call. `event` is the one being handled, or NULL. */
void act(const evq_event *event);
void churn(void);
void review_types(void);
void observe_event(const evq_event *event);
void observe_stats(void);
bool look_at(const evq_pending *pending, void *user);

#endif
