/* What the model's files share. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <stdlib.h>
#include <string.h>

#include "subject.h"

enum { LISTS = 3 * PHASES, MOST_EVENTS = 1 << 14, MOST_LISTENERS = 256, MOST_WAITING = 64, MOST_WORKERS = 2 };

typedef struct item {
    evq_pending pending;
    uint64_t id, order;
    bool is_pending;
} item;

/* Each phase has three: of running events, of those that wait for the next frame, and of the paused. */
typedef struct list {
    item *items[MOST_EVENTS]; /* the last goes first */
    size_t count;
} list;

/* Sets `it` to each pending event. The body may remove that one. */
#define FOR_EACH_ITEM(w)                                                                                     \
    for (list *each_ = (w)->lists; each_ < (w)->lists + LISTS; each_++)                                      \
        for (item **at_ = each_->items + each_->count, *it; at_ != each_->items && (it = *--at_);)

typedef struct listener {
    uint64_t id, deaf_through;
    evq_type type;
    evq_target target, owner;
    evq_handler handler;
    void *user;
    void (*release)(void *user);
    int32_t order, wanted_order;
    bool is_once;
} listener;

typedef struct waiting {
    evq_type type;
    evq_target target;
    uint64_t id;
    evq_when when;
} waiting;

typedef struct progress {
    bool is_open;
    evq_phase phases, phase;
    evq_time now;
    uint64_t first_new, allowance;
} progress;

typedef struct worker {
    bool is_worker;
    struct world *owner;
    evq_worker_options options;
    waiting inbox[MOST_WAITING];
    size_t count;
} worker;

typedef struct world {
    bool is_worker;
    evq_config config;
    evq_time clocks[PHASES];
    bool has_module[MODULES], was_added[MODULES];
    item **by_handle;
    size_t handles, handle_capacity;
    list lists[LISTS];
    listener listeners[MOST_LISTENERS]; /* in calling order */
    listener *unreleased;
    size_t count, listener_count, unreleased_count;
    worker workers[MOST_WORKERS];
    size_t worker_count;
    uint64_t next_order, next_listener, deliveries;
    uint32_t depth, visitors;
    bool is_stopping, has_new_orders;
    evq_stats stats;
    evq_event current;
    progress run, kept;
} world;

#define WORLD(bus) ((world *)(void *)(bus))

#define DECLARATION(result, name, parameters) result model_##name parameters;
SUBJECT_CALLS(DECLARATION)

bool precedes(const item *a, const item *b);
void insert(world *w, item *it);
void erase(world *w, item *it);
item *first_of(const world *w, evq_phase phase, bool is_next_frame);
item *find(evq_bus *bus, evq_handle handle);

bool is_valid(evq_when when);
void schedule(world *w, item *it, evq_when when);
evq_event new_event(evq_bus *bus, evq_type type, evq_target target, const void *args);

/* Every type derives from EVQ_NO_TYPE. */
bool derives(evq_type type, evq_type ancestor);
evq_flow deliver(world *w, const evq_event *event, bool counts_unheard);

/* Removes the listeners of a module's types, or with MODULES every one. */
void remove_listeners(world *w, uint32_t module);

static inline bool has_type(const world *w, evq_type type) {
    return type < KINDS && w->has_module[kinds[type].module];
}

static inline void *resize(void *memory, size_t size) {
    void *resized = realloc(memory, size);
    if (!resized) abort();
    return resized;
}

#endif
