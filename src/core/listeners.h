/* All of a bus's listeners. It stores them; it calls no handler and reports no error.
 *
 * A listener is in one array: its target's, or if it is on EVQ_ALL, its type's. One on a target also has a
 * turn in its type's directory. Its id is its age, followed by where to look for it: its type, or the top
 * bits of its target's hash.
 *
 * What few listeners have is kept apart, in extras: another owner, a release function, or an order that has
 * to wait. The extras then stand between the listener and its thunk and `user`. */
#ifndef EVQI_LISTENERS_H
#define EVQI_LISTENERS_H

#include "core/directory.h"
#include "core/types.h"

#define EVQI_ANY_TYPE EVQI_MOST_TYPES

enum { EVQI_AGE_SHIFT = 21 };

typedef struct evqi_listeners {
    uint64_t version; /* rises whenever a listener is added, removed or moved */
    uint64_t next_id; /* with nothing but its age; 0 once they have run out */
    evqi_audience any;
    evqi_table targets;            /* of listener arrays */
    struct evqi_extras *unsettled; /* those that have gone or have an order waiting, the latest first */
    struct evqi_extras *spare;     /* so that a listener that has just been added can always have extras */
    evqi_table owners;             /* of extras */
    size_t count;
    uint32_t last_count; /* in the array of the target that was last listened to */
    bool may_have_releases;
    evqi_types *types;
    evqi_heap *heap;
    /* The thunk of every listener with extras. A plug-in's own copy of evq would have another address for it.
     */
    evq_glue_thunk extras_thunk;
} evqi_listeners;

/* Where a listener is. It holds until the version changes. */
typedef struct evqi_found {
    evqi_listener *listener; /* or NULL */
    evqi_listener_array *array;
} evqi_found;

/* It points into itself, so it cannot be moved. */
void evqi_listeners_init(evqi_listeners *listeners, evqi_types *types, evqi_heap *heap);

/* Takes the thunk, handler, user and type of `model`. Returns the id, or 0 if there is no memory. */
uint64_t evqi_listeners_add(evqi_listeners *listeners, evq_target target, evqi_listener *model);

evqi_found evqi_listeners_find(evqi_listeners *listeners, uint64_t id);

void evqi_listeners_remove(evqi_listeners *listeners, evqi_found found);

/* Removes those whose target or owner this is. */
void evqi_listeners_forget(evqi_listeners *listeners, evq_target target);

/* Removes those of one type, or of EVQI_ANY_TYPE itself. */
void evqi_listeners_remove_type(evqi_listeners *listeners, evq_type type);

/* As a bus ends: removes them all if any has a release function, and says whether it did. */
bool evqi_listeners_release_all(evqi_listeners *listeners);

/* During a delivery, the listener must be too new for every walk. */
void evqi_listeners_set_order(evqi_listeners *listeners, evqi_found found, int32_t order, bool is_delivering);

/* These three return false if there is no memory for extras. */
bool evqi_listeners_defer_order(evqi_listeners *listeners, evqi_found found, int32_t order);
bool evqi_listeners_set_owner(evqi_listeners *listeners, evqi_found found, evq_target owner);
bool evqi_listeners_set_release(evqi_listeners *listeners, evqi_found found, void (*release)(void *user));

/* Applies the orders that have waited, and calls release functions. No delivery may be under way. */
void evqi_listeners_settle(evqi_listeners *listeners);

evqi_finder evqi_listeners_finder(evqi_listeners *listeners);

void evqi_listeners_validate(evqi_listeners *listeners);

static inline evqi_audience *evqi_audience_of(evqi_listeners *listeners, evq_type type) {
    return type == EVQI_ANY_TYPE ? &listeners->any : &listeners->types->slots[type].audience;
}

static inline evqi_listener_array *evqi_listeners_on(const evqi_listeners *listeners, evq_target target) {
    return (evqi_listener_array *)evqi_table_find(&listeners->targets, target);
}

#endif
