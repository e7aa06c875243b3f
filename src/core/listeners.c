#include "core/listeners.h"

#include <string.h>

#include "core/listener_list.h"

_Static_assert(offsetof(evqi_listener, user) == offsetof(evq_glue_listener, user) &&
                   offsetof(evqi_listener, next[EVQI_BY_TYPE]) == offsetof(evq_glue_listener, next),
               "glue.h reads listeners too");

enum { PER_PAGE = 16, MOST_PAGES = 1 << 24 };

/* ---- Rosters ---- */

static void init_roster(evqi_roster *roster) {
    *roster = (evqi_roster){.lists = &roster->only};
}

static void release_lists(evqi_memory *memory, const evqi_roster *roster) {
    if (roster->mask)
        evqi_memory_release(memory, roster->lists, ((size_t)roster->mask + 1) * sizeof(evqi_listener *));
}

/* Each list splits and keeps its order, so a delivery under way is unharmed. */
static void grow_roster(evqi_memory *memory, evqi_roster *roster, evqi_link link) {
    const evqi_roster old = *roster;
    const uint32_t size = old.mask ? (old.mask + 1) * 2 : 16;
    evqi_listener **lists = evqi_memory_allocate(memory, size * sizeof(evqi_listener *));
    if (!lists) return;
    for (uint32_t i = 0; i < size; i++) lists[i] = NULL;
    roster->lists = lists;
    roster->mask = size - 1;
    for (uint32_t i = 0; i <= old.mask; i++) {
        for (evqi_listener *listener = old.lists[i], *next; listener; listener = next) {
            next = listener->next[link];
            const evq_target key = link == EVQI_BY_OWNER ? listener->owner : listener->target;
            evqi_list_append(evqi_roster_list(roster, key), link, listener);
        }
    }
    release_lists(memory, &old);
}

/* ---- Audiences ---- */

static evqi_audience *audience_of(evqi_listeners *listeners, const evqi_listener *listener) {
    return listener->type == EVQ_NO_TYPE ? &listeners->any : &listeners->audiences[listener->type];
}

static inline void review(evqi_listeners *listeners, evqi_audience *audience) {
    const evqi_listener *first = audience->general;
    audience->needs_merging = audience->targeted_count || audience->is_derived ||
                              audience->is_general_unsorted || listeners->has_any;
    if (!audience->needs_merging && first && !first->next[EVQI_BY_TYPE] && !first->is_once &&
        first->deaf_through != EVQI_REMOVED) {
        audience->thunk = first->thunk;
        audience->handler = first->handler;
        audience->user = first->user;
        audience->streaker = first->streaker;
    } else {
        audience->thunk = evqi_call_audience;
        audience->user = audience;
        audience->streaker = NULL;
    }
    *listeners->alarm = true;
    listeners->calls->age++;
    if (audience == &listeners->any) return;
    listeners->calls->rolls[audience - listeners->audiences] =
        audience->needs_merging || audience->irregular ? NULL : audience->general;
}

static inline bool is_irregular(const evqi_listener *listener) {
    return listener->target == EVQ_ALL && (listener->is_once || !listener->streaker);
}

static void review_after(evqi_listeners *listeners, const evqi_listener *changed) {
    if (changed->type != EVQ_NO_TYPE) {
        review(listeners, &listeners->audiences[changed->type]);
    } else if (listeners->has_any != (listeners->any.general || listeners->any.targeted_count)) {
        listeners->has_any = !listeners->has_any;
        for (evq_type type = 0; type < listeners->type_count; type++)
            review(listeners, &listeners->audiences[type]);
    }
}

static void append_by_type(evqi_listener **list, bool *is_unsorted, evqi_listener *listener) {
    if (*list && evqi_listener_precedes(listener, evqi_list_last(list, EVQI_BY_TYPE))) *is_unsorted = true;
    evqi_list_append(list, EVQI_BY_TYPE, listener);
}

static void gather_targeted(evqi_listeners *listeners, evqi_audience *audience) {
    audience->has_broadcasts = true;
    for (uint32_t i = 0; i <= listeners->targets.mask; i++) {
        for (evqi_listener *at = listeners->targets.lists[i]; at; at = at->next[EVQI_BY_TARGET]) {
            if (audience_of(listeners, at) == audience)
                append_by_type(&audience->targeted, &audience->is_targeted_unsorted, at);
        }
    }
}

void evqi_audience_prepare(evqi_listeners *listeners, evqi_audience *audience, bool for_broadcast) {
    if (audience->is_general_unsorted) evqi_list_sort(&audience->general, EVQI_BY_TYPE);
    audience->is_general_unsorted = false;
    if (for_broadcast && evqi_audience_lacks_targeted_list(audience)) gather_targeted(listeners, audience);
    if (for_broadcast && audience->is_targeted_unsorted) evqi_list_sort(&audience->targeted, EVQI_BY_TYPE);
    if (for_broadcast) audience->is_targeted_unsorted = false;
    review(listeners, audience);
}

EVQ_ALWAYS_INLINE void enlist(evqi_listeners *listeners, evqi_listener *listener) {
    evqi_audience *audience = audience_of(listeners, listener);
    if (listener->target == EVQ_ALL) {
        append_by_type(&audience->general, &audience->is_general_unsorted, listener);
        audience->irregular += is_irregular(listener);
        review_after(listeners, listener);
        return;
    }
    if (EVQ_UNLIKELY(audience->has_broadcasts))
        append_by_type(&audience->targeted, &audience->is_targeted_unsorted, listener);
    if (EVQ_UNLIKELY(!audience->targeted_count++)) review_after(listeners, listener);
    evqi_roster *targets = &listeners->targets;
    if (targets->count++ > targets->mask) grow_roster(listeners->memory, targets, EVQI_BY_TARGET);
    evqi_list_insert_in_order(evqi_roster_list(targets, listener->target), EVQI_BY_TARGET, listener);
}

/* `list` is its target's. */
EVQ_ALWAYS_INLINE void delist_targeted(evqi_listeners *listeners, evqi_listener **list,
                                       const evqi_listener *listener) {
    evqi_audience *audience = audience_of(listeners, listener);
    evqi_list_remove(list, EVQI_BY_TARGET, listener);
    listeners->targets.count--;
    if (audience->has_broadcasts) evqi_list_remove(&audience->targeted, EVQI_BY_TYPE, listener);
    if (EVQ_UNLIKELY(!--audience->targeted_count)) review_after(listeners, listener);
}

static inline void delist(evqi_listeners *listeners, const evqi_listener *listener) {
    if (listener->target != EVQ_ALL) {
        delist_targeted(listeners, evqi_roster_list(&listeners->targets, listener->target), listener);
        return;
    }
    evqi_audience *audience = audience_of(listeners, listener);
    evqi_list_remove(&audience->general, EVQI_BY_TYPE, listener);
    audience->irregular -= is_irregular(listener);
    review_after(listeners, listener);
}

/* ---- Slots ---- */

/* The audiences and the rolls share one allocation. */
static size_t audiences_size(const evqi_listeners *listeners) {
    return ((size_t)listeners->type_count + 1) *
           (sizeof(evqi_audience) + sizeof(evqi_listener *)); /* never 0 */
}

bool evqi_listeners_init(evqi_listeners *listeners, const evq_schema *schema, evqi_memory *memory,
                         evq_glue_calls *calls, bool *alarm) {
    *listeners =
        (evqi_listeners){.calls = calls, .memory = memory, .alarm = alarm, .type_count = schema->type_count};
    init_roster(&listeners->targets);
    init_roster(&listeners->owners);
    listeners->audiences = evqi_memory_allocate(memory, audiences_size(listeners));
    if (!listeners->audiences) return false;
    listeners->calls->rolls = (evqi_listener **)(void *)(listeners->audiences + schema->type_count);
    for (evq_type type = 0; type < schema->type_count; type++) {
        listeners->audiences[type] = (evqi_audience){.is_derived = schema->types[type].base != NULL};
        review(listeners, &listeners->audiences[type]);
    }
    return true;
}

void evqi_listeners_destroy(evqi_listeners *listeners) {
    evqi_memory *memory = listeners->memory;
    for (uint32_t i = 0; i < listeners->page_count; i++) {
        evqi_memory_release(memory, listeners->pages[i], PER_PAGE * sizeof(evqi_listener));
    }
    evqi_memory_release(memory, listeners->pages, listeners->page_capacity * sizeof(evqi_listener *));
    evqi_memory_release(memory, listeners->audiences, audiences_size(listeners));
    release_lists(memory, &listeners->targets);
    release_lists(memory, &listeners->owners);
}

static bool grow_page_table(evqi_listeners *listeners) {
    const uint32_t capacity = listeners->page_capacity ? listeners->page_capacity * 2 : 4;
    const size_t old_size = listeners->page_capacity * sizeof(evqi_listener *);
    if (capacity > MOST_PAGES) return false;
    evqi_listener **pages = evqi_memory_allocate(listeners->memory, capacity * sizeof(evqi_listener *));
    if (!pages) return false;
    if (old_size) memcpy(pages, listeners->pages, old_size);
    evqi_memory_release(listeners->memory, listeners->pages, old_size);
    listeners->pages = pages;
    listeners->page_capacity = capacity;
    return true;
}

static void free_slot(evqi_listeners *listeners, evqi_listener *listener) {
    /* A slot that has used every generation is retired, so that no stale handle can ever match. */
    if (++listener->generation == UINT32_MAX) return;
    listener->next_unsettled = listeners->free;
    listeners->free = listener;
}

bool evqi_listeners_stock(evqi_listeners *listeners) {
    if (listeners->free) return true;
    if (listeners->page_count == listeners->page_capacity && !grow_page_table(listeners)) return false;
    evqi_listener *page = evqi_memory_allocate(listeners->memory, PER_PAGE * sizeof *page);
    if (!page) return false;
    for (uint32_t i = PER_PAGE; i-- > 0;) {
        page[i] = (evqi_listener){.deaf_through = EVQI_REMOVED, .slot = listeners->page_count * PER_PAGE + i};
        free_slot(listeners, &page[i]);
    }
    listeners->pages[listeners->page_count++] = page;
    return true;
}

evq_listener evqi_listeners_add(evqi_listeners *listeners, evq_type type, evq_target target) {
    evqi_listener *listener = listeners->free;
    listeners->free = listener->next_unsettled;
    listener->deaf_through = evqi_deliveries_begun(listeners->calls);
    listener->target = target;
    listener->type = type;
    listener->is_once = false;
    listener->age = listeners->calls->age++;
    listener->order = listener->wanted_order = 0;
    listener->owner = EVQ_ALL;
    enlist(listeners, listener);
    listeners->count++;
    return (evq_listener){(uint64_t)listener->generation << 32 | listener->slot};
}

evqi_listener *evqi_listeners_find(const evqi_listeners *listeners, evq_listener id) {
    const uint32_t slot = (uint32_t)id.id;
    if (slot / PER_PAGE >= listeners->page_count) return NULL;
    evqi_listener *listener = &listeners->pages[slot / PER_PAGE][slot % PER_PAGE];
    return listener->generation == id.id >> 32 && listener->deaf_through != EVQI_REMOVED ? listener : NULL;
}

/* ---- Changes ---- */

static void settle_one(evqi_listeners *listeners, evqi_listener *listener) {
    delist(listeners, listener);
    if (listener->deaf_through == EVQI_REMOVED) {
        free_slot(listeners, listener);
    } else {
        listener->order = listener->wanted_order;
        enlist(listeners, listener);
    }
}

static void settle_later(evqi_listeners *listeners, evqi_listener *listener) {
    review_after(listeners, listener);
    if (listener->is_unsettled) return;
    listener->is_unsettled = true;
    *listeners->alarm = true;
    listeners->calls->age++;
    listener->next_unsettled = listeners->calls->unsettled;
    listeners->calls->unsettled = listener;
}

void evqi_listeners_settle(evqi_listeners *listeners) {
    while (listeners->calls->unsettled) {
        evqi_listener *listener = listeners->calls->unsettled;
        listeners->calls->unsettled = listener->next_unsettled;
        listener->is_unsettled = false;
        settle_one(listeners, listener);
    }
}

void evqi_listeners_reap(evqi_listeners *listeners, const evqi_listener *since) {
    for (evqi_listener **link = &listeners->calls->unsettled; *link != since;) {
        evqi_listener *listener = *link;
        if (listener->deaf_through != EVQI_REMOVED || listener->age < listeners->calls->walked_ages) {
            link = &listener->next_unsettled;
            continue;
        }
        *link = listener->next_unsettled;
        listener->is_unsettled = false;
        settle_one(listeners, listener);
    }
}

void evqi_listeners_set_order(evqi_listeners *listeners, evqi_listener *listener, int32_t order) {
    const bool can_move_now =
        !listeners->calls->depth || listener->deaf_through == evqi_deliveries_begun(listeners->calls);
    listener->wanted_order = order;
    (can_move_now ? settle_one : settle_later)(listeners, listener);
}

void evqi_listeners_set_owner(evqi_listeners *listeners, evqi_listener *listener, evq_target owner) {
    evqi_roster *owners = &listeners->owners;
    if (listener->owner != EVQ_ALL) {
        owners->count--;
        evqi_list_remove(evqi_roster_list(owners, listener->owner), EVQI_BY_OWNER, listener);
    }
    listener->owner = owner == listener->target ? EVQ_ALL : owner;
    if (listener->owner == EVQ_ALL) return;
    if (owners->count++ > owners->mask) grow_roster(listeners->memory, owners, EVQI_BY_OWNER);
    evqi_list_append(evqi_roster_list(owners, owner), EVQI_BY_OWNER, listener);
}

void evqi_listeners_set_once(evqi_listeners *listeners, evqi_listener *listener) {
    evqi_audience *audience = audience_of(listeners, listener);
    audience->irregular -= is_irregular(listener);
    listener->is_once = true;
    audience->irregular += is_irregular(listener);
    review_after(listeners, listener);
}

void evqi_listeners_remove(evqi_listeners *listeners, evqi_listener *listener) {
    const bool can_go_now = listener->age >= listeners->calls->walked_ages && !listener->is_unsettled;
    if (listener->owner != EVQ_ALL) evqi_listeners_set_owner(listeners, listener, EVQ_ALL);
    listener->deaf_through = EVQI_REMOVED;
    listeners->count--;
    (can_go_now ? settle_one : settle_later)(listeners, listener);
}

void evqi_listeners_forget_target(evqi_listeners *listeners, evq_target target, uint64_t age) {
    evqi_listener **list = evqi_roster_list(&listeners->targets, target);
    for (evqi_listener *listener = *list, *next; listener; listener = next) {
        next = listener->next[EVQI_BY_TARGET];
        if (listener->target != target || listener->age >= age) continue;
        if (listeners->calls->depth || listener->owner != EVQ_ALL) {
            if (listener->deaf_through != EVQI_REMOVED) evqi_listeners_remove(listeners, listener);
            continue;
        }
        listener->deaf_through = EVQI_REMOVED;
        listeners->count--;
        delist_targeted(listeners, list, listener);
        free_slot(listeners, listener);
    }
}

void evqi_listeners_forget_owner(evqi_listeners *listeners, evq_target owner) {
    evqi_listener *next;
    for (evqi_listener *listener = *evqi_roster_list(&listeners->owners, owner); listener; listener = next) {
        next = listener->next[EVQI_BY_OWNER];
        if (listener->owner == owner) evqi_listeners_remove(listeners, listener);
    }
}
