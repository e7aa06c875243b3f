#include "core/deliver.h"

/* Begins a function that finds the listeners to call. WebAssembly passes structs through its small stack, and
 * once inlined they would stay there while handlers nest. */
#ifdef __wasm__
#define EVQI_BEFORE_HANDLERS static inline EVQ_NOINLINE
#else
#define EVQI_BEFORE_HANDLERS EVQ_ALWAYS_INLINE
#endif

/* A place in one of the lists that an event's listeners are in. */
typedef struct evqi_cursor {
    evqi_turn turn;
    evqi_span span;                  /* in an array, */
    const evqi_directory *directory; /* or else in this, */
    uint32_t at;                     /* here */
} evqi_cursor;

bool evqi_reserve_cursors(evq_bus *bus, uint32_t ancestors) {
    /* Two lists for the type, for each ancestor, and for any type. */
    const uint32_t count = 2 * (ancestors + 2);
    if (count <= bus->cursor_capacity) return true;
    evqi_cursor *cursors = evqi_heap_allocate(&bus->heap, count * sizeof *cursors, EVQI_FOR_BUS);
    if (!cursors) return false;
    evqi_heap_release(&bus->heap, bus->cursors);
    bus->cursors = cursors;
    bus->cursor_capacity = count;
    return true;
}

/* Removes a once-only listener, and then calls it. */
EVQ_NOINLINE static evq_flow call_once(evq_bus *bus, const evq_event *event, const evqi_listener *listener) {
    const evqi_listener once = *listener;
    evqi_listeners_remove(&bus->listeners, evqi_listeners_find(&bus->listeners, once.id));
    return once.thunk(event, once.handler, once.user);
}

/* Calls a listener that has not been removed. */
EVQ_ALWAYS_INLINE evqi_outcome call_listener(evq_bus *bus, const evq_event *event, const evqi_listener *at) {
    EVQI_STOP_EXCEPTIONS();
    return evqi_outcome_of(EVQ_UNLIKELY(at->flags & EVQI_IS_ONCE) ? call_once(bus, event, at)
                                                                  : at->thunk(event, at->handler, at->user));
}

/* ---- Any number of lists ---- */

static evqi_cursor *open_array(evqi_cursor *cursor, evqi_listener_array *array, evq_type type,
                               evqi_turn after, bool sorts) {
    if (!array) return cursor;
    if (sorts && !evqi_array_is_sorted(array)) evqi_array_sort(array);
    cursor->span = evqi_array_search(array, type, after);
    if (cursor->span.at == cursor->span.end) return cursor;
    cursor->turn = evqi_turn_of(cursor->span.at);
    cursor->directory = NULL;
    return cursor + 1;
}

static evqi_cursor *open_directory(evq_bus *bus, evqi_cursor *cursor, evqi_directory *directory,
                                   evqi_turn after, bool sorts) {
    if (sorts && !evqi_directory_is_sorted(directory))
        evqi_directory_sort(directory, &bus->heap, evqi_listeners_finder(&bus->listeners));
    cursor->at = evqi_directory_search(directory, after);
    if (cursor->at == directory->sorted) return cursor;
    cursor->turn = evqi_directory_turn(directory, cursor->at);
    cursor->directory = directory;
    return cursor + 1;
}

EVQ_ALWAYS_INLINE evqi_cursor *open_audience(evq_bus *bus, evqi_cursor *cursor, const evqi_audience *audience,
                                             evq_type type, evq_target target, evqi_turn after, bool sorts) {
    cursor = open_array(cursor, audience->general, type, after, sorts);
    if (!audience->targeted) return cursor;
    if (target == EVQ_ALL) return open_directory(bus, cursor, audience->targeted, after, sorts);
    return open_array(cursor, evqi_listeners_on(&bus->listeners, target), type, after, sorts);
}

/* Returns the end of the cursors, none of which is at the end of its list. */
EVQI_BEFORE_HANDLERS evqi_cursor *open_cursors(evq_bus *bus, const evq_event *event, evqi_turn after,
                                               bool sorts) {
    const evqi_type *slots = bus->types.slots;
    evqi_cursor *end =
        open_audience(bus, bus->cursors, &bus->listeners.any, EVQI_ANY_TYPE, event->target, after, sorts);
    for (evq_type type = event->type; type != EVQ_NO_TYPE; type = slots[type].base)
        end = open_audience(bus, end, &slots[type].audience, type, event->target, after, sorts);
    EVQI_ASSERT(end <= bus->cursors + bus->cursor_capacity);
    return end;
}

/* Moves a cursor on, and returns the listener that it was at, or NULL if that has gone. */
EVQ_ALWAYS_INLINE const evqi_listener *advance_cursor(evq_bus *bus, evqi_cursor *cursor, evqi_cursor **end) {
    const evqi_listener *listener;
    bool is_done;
    if (cursor->directory) {
        listener = evqi_listeners_find(&bus->listeners, cursor->turn.id).listener;
        is_done = ++cursor->at == cursor->directory->sorted;
        if (!is_done) cursor->turn = evqi_directory_turn(cursor->directory, cursor->at);
    } else {
        listener = cursor->span.at->flags & EVQI_IS_REMOVED ? NULL : cursor->span.at;
        is_done = ++cursor->span.at == cursor->span.end;
        if (!is_done) cursor->turn = evqi_turn_of(cursor->span.at);
    }
    if (is_done && cursor != --*end) *cursor = **end;
    return listener;
}

/* Calls those whose turn is after `after`, and whose id is below `first_new`. With EVQI_FIRST_TURN it begins
 * a walk, and otherwise `outcome` is that of the walk so far. */
EVQ_NOINLINE static evqi_outcome call_merged(evq_bus *bus, const evq_event *event, evqi_turn after,
                                             uint64_t first_new, evqi_outcome outcome) {
    /* After the first round, whatever is unsorted is too new for this walk. */
    for (bool sorts = true;; sorts = false) {
        evqi_cursor *end = open_cursors(bus, event, after, sorts);
        /* This tells the walks around this one that their cursors have been used, and lists perhaps sorted.
         */
        const uint64_t version = ++bus->listeners.version;
        do {
            evqi_cursor *first = bus->cursors;
            if (first == end) return outcome;
            for (evqi_cursor *other = first + 1; other < end; other++) {
                if (evqi_turn_is_before(other->turn, first->turn)) first = other;
            }
            after = first->turn;
            const evqi_listener *listener = advance_cursor(bus, first, &end);
            if (!listener || after.id > first_new - 1) continue;
            outcome = call_listener(bus, event, listener);
            if (outcome != EVQI_HANDLED || end == bus->cursors) return outcome;
        } while (bus->listeners.version == version);
    }
}

/* ---- One or two lists, which need no cursors ---- */

/* The second is empty if the first is. */
typedef struct span_pair {
    evqi_span first, second;
} span_pair;

EVQ_ALWAYS_INLINE bool add_span(span_pair *pair, evqi_span span) {
    if (pair->second.at) return false;
    pair->second = pair->first;
    pair->first = span;
    return true;
}

/* False if there would be more than two spans, or something must be sorted first. */
EVQ_ALWAYS_INLINE bool add_audience(span_pair *pair, const evq_bus *bus, const evqi_audience *audience,
                                    evq_type type, evq_target target) {
    evqi_listener_array *array = audience->general;
    if (array && !(evqi_array_is_sorted(array) &&
                   add_span(pair, (evqi_span){array->listeners, array->listeners + array->sorted})))
        return false;
    if (!audience->targeted) return true;
    array = evqi_listeners_on(&bus->listeners, target);
    if (!array) return target != EVQ_ALL;
    evqi_listener *hinted = evqi_array_hint(array, type);
    if (hinted->type == type && !(hinted->flags & EVQI_IS_CROWDED))
        return add_span(pair, (evqi_span){hinted, hinted + 1});
    if (!evqi_array_is_sorted(array)) return false;
    const evqi_span span = evqi_array_search(array, type, EVQI_FIRST_TURN);
    return span.at == span.end || add_span(pair, span);
}

EVQI_BEFORE_HANDLERS bool find_pair(span_pair *pair, const evq_bus *bus, const evqi_type *type,
                                    evq_target target) {
    *pair = (span_pair){{NULL, NULL}, {NULL, NULL}};
    if (!add_audience(pair, bus, &type->audience, type->number, target)) return false;
    while (EVQ_UNLIKELY(type->base != EVQ_NO_TYPE)) {
        type = &bus->types.slots[type->base];
        if (!add_audience(pair, bus, &type->audience, type->number, target)) return false;
    }
    return add_audience(pair, bus, &bus->listeners.any, EVQI_ANY_TYPE, target);
}

EVQ_NOINLINE evqi_outcome evqi_walk_listeners(evq_bus *bus, const evqi_type *type, const evq_event *event) {
    const uint64_t version = bus->listeners.version, first_new = bus->listeners.next_id;
    span_pair pair;
    if (!find_pair(&pair, bus, type, event->target))
        return call_merged(bus, event, EVQI_FIRST_TURN, first_new, EVQI_UNHEARD);
    evqi_outcome outcome = EVQI_UNHEARD;
    for (evqi_span span = pair.first, other = pair.second; span.at != span.end;) {
        /* The listeners that come next from one span: all that are left, if there is no other. */
        const evqi_listener *at = span.at, *end = span.end;
        if (other.at == other.end) {
            span.at = span.end;
        } else {
            if (evqi_turn_is_before(evqi_turn_of(other.at), evqi_turn_of(at))) {
                at = other.at++;
            } else if (++span.at == span.end) {
                span = other;
                other.at = other.end;
            }
            end = at + 1;
        }
        do {
            const evqi_turn turn = evqi_turn_of(at);
            if (EVQ_UNLIKELY(at->flags & (EVQI_IS_REMOVED | EVQI_IS_ONCE)) && at->flags & EVQI_IS_REMOVED)
                continue;
            outcome = call_listener(bus, event, at);
            if (EVQ_UNLIKELY(outcome != EVQI_HANDLED)) return outcome;
            if (EVQ_UNLIKELY(bus->listeners.version != version) && (at + 1 != end || span.at != span.end))
                return call_merged(bus, event, turn, first_new, outcome);
        } while (++at != end);
    }
    return outcome;
}

/* ---- With observers ---- */

EVQ_NOINLINE evqi_outcome evqi_call_observed(evq_bus *bus, const evq_event *event, bool is_polled) {
    const evq_type outer_type = bus->delivered_type;
    bus->delivered_type = event->type;
    for (evqi_observer *observer = bus->observers; observer; observer = observer->next) {
        if (observer->begin) observer->begin(observer, event);
    }
    evqi_outcome outcome = evqi_call_listeners(bus, &bus->types.slots[event->type], event);
    if (is_polled && outcome == EVQI_UNHEARD) outcome = EVQI_HANDLED;
    for (evqi_observer *observer = bus->observers; observer; observer = observer->next) {
        if (observer->end) observer->end(observer, event, outcome);
    }
    bus->delivered_type = outer_type;
    return outcome;
}
