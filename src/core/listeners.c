#include "core/listeners.h"

/* The low bits of an id. */
enum { WHERE_BITS = EVQI_AGE_SHIFT - 1, ON_ALL = 1 << WHERE_BITS };
_Static_assert(EVQI_ANY_TYPE < ON_ALL, "an id must hold a type");

typedef struct evqi_extras {
    evqi_keyed node; /* in the owners' table, unless its key is EVQ_ALL */
    evq_glue_thunk thunk;
    void *user;
    void (*release)(void *user);
    uint64_t id; /* 0 once the listener has gone */
    struct evqi_extras *next_unsettled;
    int32_t order; /* while it is unsettled */
    bool is_unsettled;
} evqi_extras;

static evq_flow call_through_extras(const evq_event *event, evq_glue_function handler, void *user) {
    const evqi_extras *extras = user;
    return extras->thunk(event, handler, extras->user);
}

void evqi_listeners_init(evqi_listeners *listeners, evqi_types *types, evqi_heap *heap) {
    *listeners = (evqi_listeners){.next_id = UINT64_C(1) << EVQI_AGE_SHIFT, .types = types, .heap = heap};
    listeners->extras_thunk = call_through_extras;
    evqi_table_init(&listeners->targets);
    evqi_table_init(&listeners->owners);
}

/* ---- Finding ---- */

/* The first chain that the target of the listener with this id can be in. */
static evqi_keyed **first_chain(const evqi_table *table, uint64_t id) {
    return &table->chains[id << (64 - WHERE_BITS) >> table->shift];
}

static inline evqi_found find_on_target(const evqi_table *table, uint64_t id) {
    /* Only a table of over a million chains has several for these bits. */
    evqi_keyed **chain = first_chain(table, id), **last = chain + (UINT64_MAX >> WHERE_BITS >> table->shift);
    do {
        for (evqi_keyed *node = *chain; node; node = node->next) {
            if (evqi_hash_bits(node->key) >> (64 - WHERE_BITS) != id % ON_ALL) continue;
            evqi_listener *listener = evqi_array_find((evqi_listener_array *)node, id);
            if (listener) return (evqi_found){listener, (evqi_listener_array *)node};
        }
    } while (chain++ != last);
    return (evqi_found){NULL, NULL};
}

evqi_found evqi_listeners_find(evqi_listeners *listeners, uint64_t id) {
    if (!(id & ON_ALL)) return find_on_target(&listeners->targets, id);
    const uint32_t type = id % ON_ALL;
    const bool is_type = type == EVQI_ANY_TYPE || type < listeners->types->count;
    evqi_listener_array *array = is_type ? evqi_audience_of(listeners, type)->general : NULL;
    return (evqi_found){array ? evqi_array_find(array, id) : NULL, array};
}

static void find_for_directory(void *targets, const uint64_t *ids, uint32_t count,
                               const evqi_listener **found) {
    const evqi_table table = *(const evqi_table *)targets;
    for (uint32_t at = 0; at < count; at++) evqi_array_fetch(*first_chain(&table, ids[at]));
    for (uint32_t at = 0; at < count; at++) found[at] = find_on_target(&table, ids[at]).listener;
}

evqi_finder evqi_listeners_finder(evqi_listeners *listeners) {
    return (evqi_finder){find_for_directory, &listeners->targets};
}

/* ---- Extras ---- */

static evqi_extras *extras_of(const evqi_listeners *listeners, const evqi_listener *listener) {
    return listener->thunk == listeners->extras_thunk ? listener->user : NULL;
}

static inline bool stock_extras(evqi_listeners *listeners) {
    if (!listeners->spare)
        listeners->spare = evqi_heap_take(listeners->heap, sizeof(evqi_extras), EVQI_FOR_BUS);
    return listeners->spare != NULL;
}

static evqi_extras *give_extras(evqi_listeners *listeners, evqi_listener *listener) {
    if (extras_of(listeners, listener)) return extras_of(listeners, listener);
    if (!stock_extras(listeners)) return NULL;
    evqi_extras *extras = listeners->spare;
    listeners->spare = NULL;
    extras->node.key = EVQ_ALL;
    extras->thunk = listener->thunk;
    extras->user = listener->user;
    extras->release = NULL;
    extras->id = listener->id;
    extras->is_unsettled = false;
    listener->thunk = listeners->extras_thunk;
    listener->user = extras;
    return extras;
}

static void change_owner(evqi_listeners *listeners, evqi_extras *extras, evq_target owner) {
    if (extras->node.key != EVQ_ALL) evqi_table_remove(&listeners->owners, listeners->heap, &extras->node);
    extras->node.key = owner;
    if (owner != EVQ_ALL) evqi_table_add(&listeners->owners, listeners->heap, &extras->node);
}

static void unsettle(evqi_listeners *listeners, evqi_extras *extras) {
    if (extras->is_unsettled) return;
    extras->is_unsettled = true;
    extras->next_unsettled = listeners->unsettled;
    listeners->unsettled = extras;
}

bool evqi_listeners_set_owner(evqi_listeners *listeners, evqi_found found, evq_target owner) {
    if (owner == found.array->node.key) owner = EVQ_ALL; /* forgetting its target removes it anyway */
    if (owner == EVQ_ALL && !extras_of(listeners, found.listener)) return true;
    evqi_extras *extras = give_extras(listeners, found.listener);
    if (extras) change_owner(listeners, extras, owner);
    return extras != NULL;
}

bool evqi_listeners_set_release(evqi_listeners *listeners, evqi_found found, void (*release)(void *user)) {
    evqi_extras *extras = give_extras(listeners, found.listener);
    if (extras) extras->release = release;
    listeners->may_have_releases = true;
    return extras != NULL;
}

bool evqi_listeners_defer_order(evqi_listeners *listeners, evqi_found found, int32_t order) {
    if (order == found.listener->order && !extras_of(listeners, found.listener)) return true;
    evqi_extras *extras = give_extras(listeners, found.listener);
    if (!extras) return false;
    extras->order = order;
    unsettle(listeners, extras);
    return true;
}

void evqi_listeners_set_order(evqi_listeners *listeners, evqi_found found, int32_t order,
                              bool is_delivering) {
    EVQI_ASSERT(found.listener);
    if (order == found.listener->order) return;
    if (found.array->node.key != EVQ_ALL)
        evqi_audience_of(listeners, found.listener->type)->targeted->is_stale = true;
    if (evqi_array_set_order(found.array, found.listener, order) && is_delivering) {
        /* A walk takes whatever is unsorted to be too new for it. */
        evqi_array_sort(found.array);
        listeners->version++;
    }
}

void evqi_listeners_settle(evqi_listeners *listeners) {
    /* A release function may call the bus, which must find nothing left to do. */
    evqi_extras *gone = NULL;
    for (evqi_extras *extras; (extras = listeners->unsettled) != NULL;) {
        listeners->unsettled = extras->next_unsettled;
        extras->is_unsettled = false;
        if (extras->id) {
            evqi_listeners_set_order(listeners, evqi_listeners_find(listeners, extras->id), extras->order,
                                     false);
        } else {
            extras->next_unsettled = gone;
            gone = extras;
        }
    }
    while (gone) {
        const evqi_extras extras = *gone;
        evqi_heap_give(listeners->heap, gone);
        if (extras.release) extras.release(extras.user);
        gone = extras.next_unsettled;
    }
}

/* ---- Adding and removing ---- */

static uint32_t lists_of(const evqi_listeners *listeners, const evqi_audience *audience, evq_type type) {
    const uint32_t own =
        (audience->general ? EVQI_HAS_GENERAL : 0U) | (audience->targeted ? EVQI_HAS_TARGETED : 0U);
    const bool has_others =
        type == EVQI_ANY_TYPE ? own != 0 : listeners->types->slots[type].base != EVQ_NO_TYPE;
    return has_others ? own | EVQI_HAS_OTHERS : own;
}

/* Call it when one of a type's lists may have come or gone. */
static void review_audience(evqi_listeners *listeners, evq_type type) {
    evqi_audience *audience = evqi_audience_of(listeners, type);
    audience->lists = lists_of(listeners, audience, type);
}

/* The array for a new listener, with room for it, or NULL. `old` is the one that there is, or NULL. */
static evqi_listener_array *array_with_room(evqi_listeners *listeners, evqi_audience *audience,
                                            evq_target target, evqi_listener_array *old) {
    /* Targets tend to be alike, so a new one has room for as many listeners as the last was given. */
    enum { MOST_TO_EXPECT = 4 };
    const bool is_general = target == EVQ_ALL;
    const size_t expected = is_general                               ? 1
                            : listeners->last_count < MOST_TO_EXPECT ? listeners->last_count
                                                                     : MOST_TO_EXPECT;
    evqi_listener_array *array =
        old ? evqi_array_enlarge(old, listeners->heap) : evqi_array_create(listeners->heap, target, expected);
    if (!array || array == old) return array;
    if (is_general) {
        audience->general = array;
    } else if (old) {
        evqi_table_relink(&array->node);
    } else {
        evqi_table_add(&listeners->targets, listeners->heap, &array->node);
    }
    evqi_heap_give(listeners->heap, old);
    return array;
}

static void drop_array(evqi_listeners *listeners, evqi_audience *audience, evqi_listener_array *array) {
    if (array->node.key == EVQ_ALL) {
        audience->general = NULL;
    } else {
        evqi_table_remove(&listeners->targets, listeners->heap, &array->node);
    }
    evqi_heap_give(listeners->heap, array);
}

uint64_t evqi_listeners_add(evqi_listeners *listeners, evq_target target, evqi_listener *model) {
    const bool is_general = target == EVQ_ALL;
    evqi_audience *audience = evqi_audience_of(listeners, model->type);
    if (!listeners->next_id || !stock_extras(listeners)) return 0;
    listeners->version++;
    evqi_listener_array *array = is_general ? audience->general : evqi_listeners_on(listeners, target);
    if (!array || evqi_array_is_full(array)) array = array_with_room(listeners, audience, target, array);
    if (!array) return 0;

    if (is_general) {
        model->id = listeners->next_id | ON_ALL | model->type;
    } else {
        if ((!audience->targeted || evqi_directory_is_full(audience->targeted)) &&
            !evqi_directory_enlarge(&audience->targeted, listeners->heap, evqi_listeners_finder(listeners))) {
            if (!array->node.count) drop_array(listeners, audience, array);
            return 0;
        }
        model->id = listeners->next_id | evqi_hash_bits(target) >> (64 - WHERE_BITS);
        evqi_directory_append(audience->targeted, evqi_turn_of(model));
        listeners->last_count = array->node.count + 1;
    }
    evqi_array_append(array, model);
    if (!(audience->lists & (is_general ? EVQI_HAS_GENERAL : EVQI_HAS_TARGETED)))
        review_audience(listeners, model->type);
    listeners->next_id += UINT64_C(1) << EVQI_AGE_SHIFT;
    listeners->count++;
    return model->id;
}

/* Does the rest for a listener that can no longer be found. */
static inline void see_off(evqi_listeners *listeners, const evqi_listener *listener) {
    evqi_extras *extras = extras_of(listeners, listener);
    if (extras) {
        extras->id = 0;
        change_owner(listeners, extras, EVQ_ALL);
        unsettle(listeners, extras);
    }
    listeners->count--;
    listeners->version++;
    evqi_audience *audience = evqi_audience_of(listeners, listener->type);
    if (!(listener->id & ON_ALL)) {
        audience->targeted->live--;
        if (!evqi_directory_is_wasteful(audience->targeted)) return;
        evqi_directory_shrink(&audience->targeted, listeners->heap, evqi_listeners_finder(listeners));
    }
    review_audience(listeners, listener->type);
}

void evqi_listeners_remove(evqi_listeners *listeners, evqi_found found) {
    EVQI_ASSERT(found.listener);
    const evqi_listener listener = *found.listener;
    if (!evqi_array_remove(found.array, listeners->heap, found.listener))
        drop_array(listeners, evqi_audience_of(listeners, listener.type), found.array);
    see_off(listeners, &listener);
}

/* Frees an array that can no longer be found, with its listeners. */
static void remove_array(evqi_listeners *listeners, evqi_listener_array *array) {
    for (const evqi_listener *at = array->listeners; at < array->listeners + array->node.count; at++) {
        if (!(at->flags & EVQI_IS_REMOVED)) see_off(listeners, at);
    }
    evqi_heap_give(listeners->heap, array);
}

void evqi_listeners_forget(evqi_listeners *listeners, evq_target target) {
    evqi_listener_array *array = evqi_listeners_on(listeners, target);
    if (array) {
        evqi_table_remove(&listeners->targets, listeners->heap, &array->node);
        remove_array(listeners, array);
    }
    for (evqi_keyed *node = evqi_table_find(&listeners->owners, target); node;) {
        evqi_keyed *next = node->next;
        const unsigned shift = listeners->owners.shift;
        evqi_listeners_remove(listeners, evqi_listeners_find(listeners, ((evqi_extras *)node)->id));
        const bool is_resized = listeners->owners.shift != shift;
        node = is_resized ? evqi_table_find(&listeners->owners, target) : evqi_table_seek(next, target);
    }
}

void evqi_listeners_remove_type(evqi_listeners *listeners, evq_type type) {
    evqi_audience *audience = evqi_audience_of(listeners, type);
    evqi_listener_array *array = audience->general;
    audience->general = NULL;
    if (array) remove_array(listeners, array);
    /* From the last, since a purge only moves turns toward the first. */
    for (uint32_t at = UINT32_MAX; audience->targeted;) {
        at = (at < audience->targeted->count ? at : audience->targeted->count) - 1;
        const evqi_found found =
            evqi_listeners_find(listeners, evqi_directory_turn(audience->targeted, at).id);
        if (found.listener) evqi_listeners_remove(listeners, found);
    }
}

bool evqi_listeners_release_all(evqi_listeners *listeners) {
    if (!listeners->may_have_releases) return false;
    listeners->may_have_releases = false;
    for (evq_type type = 0; type < listeners->types->count; type++)
        evqi_listeners_remove_type(listeners, type);
    evqi_listeners_remove_type(listeners, EVQI_ANY_TYPE);
    return true;
}

void evqi_listeners_validate(evqi_listeners *listeners) {
    size_t general = 0, listed = 0, targeted = 0;
    for (evq_type type = 0; type <= listeners->types->count; type++) {
        const evq_type number = type < listeners->types->count ? type : EVQI_ANY_TYPE;
        evqi_audience *audience = evqi_audience_of(listeners, number);
        EVQI_ASSERT(audience->lists == lists_of(listeners, audience, number));
        if (audience->general) general += evqi_array_validate(audience->general);
        if (!audience->targeted) continue;
        evqi_directory_validate(audience->targeted, evqi_listeners_finder(listeners));
        listed += audience->targeted->live;
    }
    for (size_t at = 0; at < evqi_table_size(&listeners->targets); at++) {
        for (evqi_keyed *node = listeners->targets.chains[at]; node; node = node->next)
            targeted += evqi_array_validate((evqi_listener_array *)node);
    }
    evqi_table_validate(&listeners->targets);
    evqi_table_validate(&listeners->owners);
    EVQI_ASSERT(listed == targeted && general + targeted == listeners->count);
}
