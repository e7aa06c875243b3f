#include "core/visit.h"

#include "base/sort.h"

static void begin_visit(evq_bus *bus) {
    evqi_lock(bus);
    bus->visits++;
}

static void end_visit(evq_bus *bus) {
    bus->visits--;
    evqi_unlock(bus);
}

/* ---- All of them ---- */

/* The visitor may change anything, so each step looks afresh for what comes after the last. */
static bool visit_group(evq_bus *bus, evqi_phase *phase, bool is_paused, uint64_t first_new,
                        evqi_entry_visitor visitor, void *user) {
    evqi_record probe = {.time = INT64_MIN};
    size_t visited = 0;
    bool goes_on = true;
    for (const evqi_record *record; goes_on && (record = evqi_queue_after(phase, is_paused, &probe)) != NULL;
         visited++) {
        const evqi_entry entry = evqi_queue_entry(&bus->queue, record);
        probe.time = entry.state == EVQI_HELD ? phase->clock : entry.time;
        probe.priority = entry.priority;
        probe.order = entry.order;
        probe.handle = entry.handle;
        goes_on = entry.order >= first_new || visitor(&entry, user);
    }
    evqi_timeline_end_visit(&phase->timeline, phase->clock, visited);
    return goes_on;
}

void evqi_visit_in_order(evq_bus *bus, evqi_entry_visitor visitor, void *user) {
    const uint64_t first_new = bus->queue.serial;
    begin_visit(bus);
    for (unsigned group = 0; group < 2 * bus->queue.phase_count; group++) {
        if (!visit_group(bus, &bus->phases[group / 2], group % 2, first_new, visitor, user)) break;
    }
    end_visit(bus);
}

typedef struct unordered_visit {
    const evqi_queue *queue;
    evqi_entry_visitor visitor; /* NULL once it has stopped */
    void *user;
} unordered_visit;

static inline void visit_record(evqi_record *record, void *user) {
    unordered_visit *visit = user;
    const evqi_entry entry = evqi_queue_entry(visit->queue, record);
    if (visit->visitor && !visit->visitor(&entry, visit->user)) visit->visitor = NULL;
}

void evqi_visit_unordered(evq_bus *bus, evqi_entry_visitor visitor, void *user) {
    evqi_queue_prepare_walk(&bus->queue);
    begin_visit(bus);
    evqi_index_visit(&bus->queue.index, visit_record, &(unordered_visit){&bus->queue, visitor, user});
    end_visit(bus);
}

/* ---- Some targets' ---- */

/* An event's place in the order of visiting. */
typedef struct visit_key {
    uint32_t group; /* its phase, and whether it is paused */
    int32_t priority;
    evq_time time_left;
    uint64_t order;
    uint64_t handle; /* 0 for no event */
} visit_key;

/* With too little room for them all, they are visited in rounds. Each takes the earliest that come after the
 * last round's: whenever `events` fills, its later half is dropped. */
typedef struct selection {
    evq_bus *bus;
    const evq_target *targets;
    size_t target_count;
    evq_type type;
    visit_key *events;
    size_t count, capacity;
    visit_key last;  /* of the round before */
    visit_key limit; /* the last of this round, once it has dropped any */
    evqi_entry_visitor visitor;
    void *user;
} selection;

static void go_through(selection *s, evqi_record_visitor visitor) {
    evqi_queue_index_fresh(&s->bus->queue);
    s->count = 0;
    for (size_t i = 0; i < s->target_count; i++)
        evqi_index_visit_target(&s->bus->queue.index, &s->bus->types, s->targets[i], s->type, visitor, s);
}

static void count_chosen(evqi_record *record, void *user) {
    (void)record;
    ((selection *)user)->count++;
}

static inline bool key_is_before(const visit_key *a, const visit_key *b) {
    if (a->group != b->group) return a->group < b->group;
    if (a->time_left != b->time_left) return a->time_left < b->time_left;
    if (a->priority != b->priority) return a->priority > b->priority;
    return a->order != b->order ? a->order < b->order : a->handle < b->handle;
}

static bool is_visited_before(void *items, size_t a, size_t b) {
    const visit_key *events = items;
    return key_is_before(&events[a], &events[b]);
}

static void swap_chosen(void *items, size_t a, size_t b) {
    visit_key *events = items;
    const visit_key kept = events[a];
    events[a] = events[b];
    events[b] = kept;
}

static void sort_chosen(const selection *s) {
    evqi_sort((evqi_sequence){s->events, is_visited_before, swap_chosen}, s->count);
}

static void choose(evqi_record *record, void *user) {
    selection *s = user;
    const evqi_entry entry = evqi_queue_entry(&s->bus->queue, record);
    const visit_key place = {2 * entry.phase + evqi_entry_is_paused(&entry), entry.priority,
                             evqi_entry_time_left(&entry, evqi_clock(s->bus, entry.phase)), entry.order,
                             entry.handle};
    if (s->last.handle && !key_is_before(&s->last, &place)) return;
    if (s->count == s->capacity) {
        sort_chosen(s);
        s->count /= 2;
        s->limit = s->events[s->count - 1];
    }
    if (!s->limit.handle || key_is_before(&place, &s->limit)) s->events[s->count++] = place;
}

/* Returns whether another is needed. */
static bool visit_round(selection *s, uint64_t first_new) {
    s->last = s->limit;
    s->limit.handle = 0;
    go_through(s, choose);
    sort_chosen(s);
    for (size_t i = 0; i < s->count; i++) {
        evqi_entry entry;
        const bool is_named_twice = i && s->events[i].handle == s->events[i - 1].handle;
        if (is_named_twice || !evqi_find_entry(s->bus, (evq_handle){s->events[i].handle}, &entry)) continue;
        if (entry.order < first_new && !s->visitor(&entry, s->user)) return false;
    }
    return s->limit.handle != 0;
}

static bool visit_if_selected(const evqi_entry *entry, void *user) {
    const selection *s = user;
    for (size_t i = 0; i < s->target_count && (s->type == EVQ_NO_TYPE || entry->type == s->type); i++) {
        if (entry->target == s->targets[i]) return s->visitor(entry, s->user);
    }
    return true;
}

void evqi_visit_targets(evq_bus *bus, const evq_target *targets, size_t count, evq_type type,
                        evqi_entry_visitor visitor, void *user) {
    visit_key on_stack[64];
    selection s = {bus,
                   targets,
                   count,
                   type,
                   on_stack,
                   .capacity = sizeof on_stack / sizeof *on_stack,
                   .visitor = visitor,
                   .user = user};
    go_through(&s, count_chosen);
    visit_key *all =
        s.count > s.capacity ? evqi_heap_allocate(&bus->heap, s.count * sizeof *all, EVQI_FOR_SPEED) : NULL;
    if (all) {
        s.events = all;
        s.capacity = s.count;
    } else if ((uint64_t)s.count / s.capacity * s.count > (uint64_t)bus->queue.pending * count) {
        /* They are so many that going through every event once is less work than the rounds. */
        evqi_visit_in_order(bus, visit_if_selected, &s);
        return;
    }
    const uint64_t first_new = bus->queue.serial;
    begin_visit(bus);
    while (visit_round(&s, first_new)) continue;
    end_visit(bus);
    evqi_heap_release(&bus->heap, all);
}

/* ---- For the caller ---- */

typedef struct public_visit {
    evq_bus *bus;
    evq_visitor visitor;
    void *user;
} public_visit;

static bool show_entry(const evqi_entry *entry, void *user) {
    const public_visit *visit = user;
    const evq_pending pending = evqi_pending_view(visit->bus, entry);
    return visit->visitor(&pending, visit->user);
}

static bool check_visitor(evq_bus *bus, evq_visitor visitor, const char *function) {
    if (!evqi_check_bus(bus, function)) return false;
    if (!visitor) evqi_fail(bus, EVQ_ERROR_ARGUMENT, "%s: the visitor is NULL", function);
    return visitor != NULL;
}

void evq_visit_pending(evq_bus *bus, evq_visitor visitor, void *user) {
    if (check_visitor(bus, visitor, __func__))
        evqi_visit_in_order(bus, show_entry, &(public_visit){bus, visitor, user});
}

void evq_visit_target(evq_bus *bus, evq_target target, evq_visitor visitor, void *user) {
    if (check_visitor(bus, visitor, __func__))
        evqi_visit_targets(bus, &target, 1, EVQ_NO_TYPE, show_entry, &(public_visit){bus, visitor, user});
}
