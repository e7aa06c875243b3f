#include "core/deliver.h"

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

evq_flow evqi_call_once(evq_bus *bus, const evq_event *event, const evqi_listener *listener) {
    const evqi_listener once = *listener;
    EVQI_ASSERT(once.flags == EVQI_IS_ONCE);
    evqi_listeners_remove(&bus->listeners, evqi_listeners_find(&bus->listeners, once.id));
    return once.thunk(event, once.handler, once.user);
}

/* ---- Merging lists ---- */

/* Only the beginning of a walk sorts. After that, whatever is unsorted is too new for it. */
EVQ_ALWAYS_INLINE evqi_cursor *open_array(evqi_cursor *cursor, evqi_listener_array *array, evq_type type,
                                          evqi_turn after, bool is_general) {
    if (!array) return cursor;
    if (after.id) {
        cursor->span = evqi_array_search(array, type, after);
    } else {
        if (!evqi_array_is_sorted(array)) evqi_array_sort(array);
        cursor->span = is_general ? (evqi_span){array->listeners, array->listeners + array->node.count}
                                  : evqi_array_span(array, type);
    }
    if (cursor->span.at == cursor->span.end) return cursor;
    cursor->turn = evqi_turn_of(cursor->span.at);
    cursor->directory = NULL;
    return cursor + 1;
}

static evqi_cursor *open_directory(evq_bus *bus, evqi_cursor *cursor, evqi_directory *directory,
                                   evqi_turn after) {
    if (!after.id && !evqi_directory_is_sorted(directory))
        evqi_directory_sort(directory, &bus->heap, evqi_listeners_finder(&bus->listeners));
    cursor->at = evqi_directory_search(directory, after);
    if (cursor->at == directory->sorted) return cursor;
    cursor->turn = evqi_directory_turn(directory, cursor->at);
    cursor->directory = directory;
    return cursor + 1;
}

EVQ_ALWAYS_INLINE evqi_cursor *open_audience(evq_bus *bus, evqi_cursor *cursor, const evqi_audience *audience,
                                             evq_type type, evq_target target, evqi_turn after) {
    cursor = open_array(cursor, audience->general, type, after, true);
    if (!audience->targeted) return cursor;
    if (target == EVQ_ALL) return open_directory(bus, cursor, audience->targeted, after);
    return open_array(cursor, evqi_listeners_on(&bus->listeners, target), type, after, false);
}

/* Returns the end of the cursors, none of which is at the end of its list. */
EVQI_BEFORE_HANDLERS evqi_cursor *open_cursors(evq_bus *bus, const evq_event *event, evqi_turn after) {
    const evqi_type *slots = bus->types.slots;
    evqi_cursor *end =
        open_audience(bus, bus->cursors, &bus->listeners.any, EVQI_ANY_TYPE, event->target, after);
    for (evq_type type = event->type; type != EVQ_NO_TYPE; type = slots[type].base)
        end = open_audience(bus, end, &slots[type].audience, type, event->target, after);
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

EVQ_NOINLINE evqi_outcome evqi_call_merged(evq_bus *bus, const evq_event *event, evqi_turn after,
                                           uint64_t first_new, evqi_outcome outcome) {
    for (;;) {
        evqi_cursor *end = open_cursors(bus, event, after);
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
            outcome = evqi_call_listener(bus, event, listener);
            if (outcome != EVQI_HANDLED || end == bus->cursors) return outcome;
        } while (bus->listeners.version == version);
    }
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
