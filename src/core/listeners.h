/* A bus's listeners, in lists by type, by target and by owner.
 *
 * Deliveries walk these lists while handlers change them. So a removed listener keeps its place until no walk
 * can be looking at it, and a reordered one until the outermost delivery ends. Till then they are unsettled.
 */
#ifndef EVQI_LISTENERS_H
#define EVQI_LISTENERS_H

#include <evq/glue.h>

#include "base/hash.h"
#include "base/memory.h"

typedef struct evqi_listener evqi_listener;

typedef enum evqi_link { EVQI_BY_TYPE, EVQI_BY_TARGET, EVQI_BY_OWNER, EVQI_LINKS } evqi_link;

#define EVQI_REMOVED UINT64_MAX

struct evqi_listener {
    evq_glue_function handler; /* it begins as an evq_glue_listener does */
    void *user;
    evqi_listener *next[EVQI_LINKS];
    evq_glue_thunk thunk;
    uint64_t deaf_through; /* the number of the last delivery that began before it, or EVQI_REMOVED */
    evq_target target;
    evq_type type; /* or EVQ_NO_TYPE for any */
    bool is_once;
    bool is_unsettled;
    evqi_listener *previous[EVQI_LINKS]; /* the first listener's is the last */
    evq_glue_streaker streaker;
    uint64_t age;
    int32_t order, wanted_order;
    evq_target owner;    /* EVQ_ALL while it is in no owner's list */
    uint32_t generation; /* rises each time its slot is reused */
    uint32_t slot;
    evqi_listener *next_unsettled; /* also links the free slots */
};

/* The listeners of one type. Adding to these lists only appends; a delivery sorts them if need be. */
typedef struct evqi_audience {
    /* How to deliver the type: straight to its only listener, or else through evqi_call_audience. */
    evq_glue_thunk thunk;
    evq_glue_function handler;
    void *user;
    evq_glue_streaker streaker; /* the only listener's, or NULL */
    evqi_listener *general;     /* on EVQ_ALL */
    evqi_listener *targeted;    /* on anything else; only broadcasts walk this list, so the first makes it */
    uint32_t targeted_count;
    uint32_t irregular; /* how many in `general` are once-only or have no streaker */
    bool is_general_unsorted, is_targeted_unsorted;
    bool has_broadcasts;
    bool is_derived;
    bool needs_merging; /* if not, `general` is the whole story */
} evqi_audience;

/* Calls everyone in `audience` and beyond who hears the event. Returns an evqi_outcome. In deliver.c. */
evq_flow evqi_call_audience(const evq_event *event, evq_glue_function unused, void *audience);

/* A hash table of lists, which starts as the one in `only`. If it cannot grow, it only gets slower. */
typedef struct evqi_roster {
    evqi_listener **lists;
    evqi_listener *only;
    uint32_t mask; /* its size, a power of two, less one */
    size_t count;
} evqi_roster;

typedef struct evqi_listeners {
    evq_glue_calls *calls;
    evqi_audience *audiences; /* one for each type */
    evqi_audience any;
    bool has_any;
    bool *alarm;         /* set whenever a listener becomes unsettled, or an audience changes */
    evqi_roster targets; /* each list in calling order */
    evqi_roster owners;
    evqi_listener *free;
    evqi_listener **pages;
    uint32_t page_count, page_capacity;
    size_t count;
    uint32_t type_count;
    evqi_memory *memory;
} evqi_listeners;

/* Destroy them even if this fails. They must not move afterwards. */
bool evqi_listeners_init(evqi_listeners *listeners, const evq_schema *schema, evqi_memory *memory,
                         evq_glue_calls *calls, bool *alarm);
void evqi_listeners_destroy(evqi_listeners *listeners);

/* Makes sure that `free` has a slot. */
bool evqi_listeners_stock(evqi_listeners *listeners);

/* Makes a listener of the first free slot, whose handler, user, thunk and streaker the caller has set. */
evq_listener evqi_listeners_add(evqi_listeners *listeners, evq_type type, evq_target target);

/* NULL if it is gone. */
evqi_listener *evqi_listeners_find(const evqi_listeners *listeners, evq_listener id);

void evqi_listeners_remove(evqi_listeners *listeners, evqi_listener *listener);

/* These remove the listeners on `target` that are older than `age`, and those that `owner` was set to own. */
void evqi_listeners_forget_target(evqi_listeners *listeners, evq_target target, uint64_t age);
void evqi_listeners_forget_owner(evqi_listeners *listeners, evq_target owner);

void evqi_listeners_set_order(evqi_listeners *listeners, evqi_listener *listener, int32_t order);
void evqi_listeners_set_owner(evqi_listeners *listeners, evqi_listener *listener, evq_target owner);
void evqi_listeners_set_once(evqi_listeners *listeners, evqi_listener *listener);
void evqi_listeners_settle(evqi_listeners *listeners);

/* Frees the removed listeners that nothing can be looking at any more, among those unsettled since `since`.
 */
void evqi_listeners_reap(evqi_listeners *listeners, const evqi_listener *since);

static inline bool evqi_audience_lacks_targeted_list(const evqi_audience *audience) {
    return audience->targeted_count && !audience->has_broadcasts;
}

/* Sorts the general list, and makes and sorts the targeted one if `for_broadcast`. Deliveries under way are
 * unharmed, because the listeners that they can see keep their relative order. */
void evqi_audience_prepare(evqi_listeners *listeners, evqi_audience *audience, bool for_broadcast);

static inline uint64_t evqi_deliveries_begun(const evq_glue_calls *calls) {
    return calls->delivered + calls->sent;
}

static inline evqi_listener **evqi_roster_list(const evqi_roster *roster, evq_target key) {
    return &roster->lists[evqi_hash_target(key, roster->mask)];
}

static inline bool evqi_listeners_has_owner(const evqi_listeners *listeners, evq_target owner) {
    const evqi_listener *listener =
        listeners->owners.count ? *evqi_roster_list(&listeners->owners, owner) : NULL;
    while (listener && listener->owner != owner) listener = listener->next[EVQI_BY_OWNER];
    return listener != NULL;
}

/* Starts to load what a delivery reads of a listener, which may be NULL. */
EVQ_ALWAYS_INLINE void evqi_listener_fetch_for_call(const evqi_listener *listener) {
    if (!listener) return;
    EVQ_PREFETCH(listener);
    EVQ_PREFETCH(&listener->previous[EVQI_BY_TARGET]);
}

/* Starts to load all of a listener. */
EVQ_ALWAYS_INLINE void evqi_listener_fetch(const evqi_listener *listener) {
    EVQ_PREFETCH(listener);
    EVQ_PREFETCH((const char *)listener + 64);
    EVQ_PREFETCH(&listener->next_unsettled);
}

static inline bool evqi_listener_precedes(const evqi_listener *a, const evqi_listener *b) {
    return a->order != b->order ? a->order < b->order : a->age < b->age;
}

#endif
