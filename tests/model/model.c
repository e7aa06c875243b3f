#include "subject.h"

#include <stdlib.h>
#include <string.h>

enum { PHASES = 3, MOST_EVENTS = 1 << 16, MOST_LISTENERS = 256, MOST_WAITING = 64 };

typedef struct item {
    evq_pending pending;
    uint64_t id, order;
    bool is_pending;
} item;

typedef struct listener {
    uint64_t id, deaf_through;
    evq_type type;
    evq_target target, owner;
    evq_handler handler;
    void *user;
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

typedef struct world {
    struct world *owner; /* for a worker */
    evq_config config;
    evq_time clocks[PHASES];
    item **by_handle;
    size_t handles, handle_capacity;
    item *list[MOST_EVENTS]; /* every pending event; the last is the first to visit */
    listener listeners[MOST_LISTENERS];
    size_t count, listener_count;
    waiting inbox[MOST_WAITING];
    size_t inbox_count;
    uint64_t next_order, next_listener, deliveries;
    uint32_t depth, visitors;
    evq_stats stats;
    evq_event current;
    progress run, kept;
} world;

#define WORLD(bus) ((world *)(void *)(bus))

static evq_bus *create(const evq_schema *schema, const evq_config *config) {
    (void)schema;
    world *w = calloc(1, sizeof *w);
    w->config = *config;
    for (int i = 0; i < PHASES; i++) w->clocks[i] = config->start_time;
    return (evq_bus *)(void *)w;
}

static void destroy(evq_bus *bus) {
    world *w = WORLD(bus);
    for (size_t i = 0; i < w->handles; i++) free(w->by_handle[i]);
    free(w->by_handle);
    free(w);
}

static evq_bus *worker_create(evq_bus *bus, size_t size) {
    static world worker;
    (void)size;
    worker.owner = WORLD(bus);
    return (evq_bus *)(void *)&worker;
}

/* ---- The sorted list ---- */

/* Running events come first, then those that wait for the next frame, then the paused. */
static int group(const item *it) {
    return (int)it->pending.event.phase * 3 + (it->pending.is_paused ? 2 : it->pending.is_next_frame);
}

static bool precedes(const item *a, const item *b) {
    const evq_event *x = &a->pending.event;
    const evq_event *y = &b->pending.event;
    if (group(a) != group(b)) return group(a) < group(b);
    if (x->time != y->time) return x->time < y->time;
    return x->priority != y->priority ? x->priority > y->priority : a->order < b->order;
}

/* How many events come after `it`. */
static size_t position(const world *w, const item *it) {
    size_t low = 0;
    for (size_t high = w->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (precedes(it, w->list[middle])) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void insert(world *w, item *it) {
    const size_t at = position(w, it);
    memmove(&w->list[at + 1], &w->list[at], (w->count++ - at) * sizeof(item *));
    w->list[at] = it;
    it->is_pending = true;
    if (w->count > w->stats.peak_pending) w->stats.peak_pending = w->count;
}

static void erase(world *w, item *it) {
    const size_t at = position(w, it);
    memmove(&w->list[at], &w->list[at + 1], (--w->count - at) * sizeof(item *));
    it->is_pending = false;
}

static item *first_of(const world *w, evq_phase phase, bool is_next_frame) {
    const item probe = {
        .pending = {.event = {.phase = phase, .time = INT64_MIN}, .is_next_frame = is_next_frame}};
    const size_t after = position(w, &probe);
    return after && group(w->list[after - 1]) == group(&probe) ? w->list[after - 1] : NULL;
}

static item *find(evq_bus *bus, evq_handle handle) {
    const world *w = WORLD(bus);
    item *it = handle.id && handle.id <= w->handles ? w->by_handle[handle.id - 1] : NULL;
    return it && it->is_pending ? it : NULL;
}

/* ---- Posting ---- */

static bool is_valid(evq_when when) {
    return !(when.flags & EVQ_WHEN_PERIOD) || when.period > 0;
}

static void schedule(world *w, item *it, evq_when when) {
    evq_pending *p = &it->pending;
    if (when.flags & EVQ_WHEN_PRIORITY) p->event.priority = when.priority;
    if (when.flags & EVQ_WHEN_PHASE) p->event.phase = when.phase;
    if (when.flags & EVQ_WHEN_SENDER) p->event.sender = when.sender;
    const evq_time clock = w->clocks[p->event.phase];
    const evq_time time = when.flags & EVQ_WHEN_AT ? when.time : clock + when.time;
    p->is_next_frame = when.flags & EVQ_WHEN_NEXT_FRAME;
    p->event.time = p->is_next_frame ? 0 : time > clock ? time : clock;
    p->period = when.period;
    p->is_skipping = when.period && when.flags & EVQ_WHEN_SKIPPING;
    p->is_paused = false;
    it->order = w->next_order++;
    insert(w, it);
}

static evq_event new_event(evq_bus *bus, evq_type type, evq_target target, const void *args) {
    const evq_type_info *info = &sim_schema.types[type];
    return (evq_event){.type = type,
                       .priority = info->priority,
                       .phase = info->phase,
                       .time = WORLD(bus)->clocks[info->phase],
                       .target = target,
                       .args = args,
                       .sender = EVQ_NO_SENDER,
                       .bus = bus,
                       .schema = &sim_schema};
}

static evq_handle repost(evq_bus *bus, const evq_event *event, evq_target target, evq_when when) {
    world *w = WORLD(bus);
    if (!is_valid(when)) return (evq_handle){0};
    if (w->handles == w->handle_capacity) {
        w->handle_capacity = w->handle_capacity * 2 + 64;
        item **larger = realloc(w->by_handle, w->handle_capacity * sizeof(item *));
        if (!larger) abort();
        w->by_handle = larger;
    }
    item *it = w->by_handle[w->handles++] = calloc(1, sizeof *it);
    it->id = *(const uint64_t *)event->args;
    it->pending.event = new_event(bus, event->type, target, &it->id);
    it->pending.event.priority = event->priority;
    it->pending.event.phase = event->phase;
    it->pending.event.sender = event->sender;
    it->pending.event.handle.id = w->handles;
    schedule(w, it, when);
    w->stats.posted++;
    return it->pending.event.handle;
}

static evq_handle post(evq_bus *bus, evq_type type, evq_target target, const void *args, evq_when when) {
    world *owner = WORLD(bus)->owner;
    if (owner && is_valid(when)) {
        owner->inbox[owner->inbox_count++] = (waiting){type, target, *(const uint64_t *)args, when};
        return (evq_handle){UINT64_MAX};
    }
    const evq_event event = new_event(bus, type, target, args);
    return repost(bus, &event, target, when);
}

/* ---- Listeners ---- */

static evq_listener on(evq_bus *bus, evq_type type, evq_target target, evq_handler handler, void *user) {
    world *w = WORLD(bus);
    w->listeners[w->listener_count++] =
        (listener){++w->next_listener, w->deliveries, type, target, target, handler, user, 0, 0, false};
    return (evq_listener){w->next_listener};
}

static evq_listener on_any(evq_bus *bus, evq_target target, evq_handler handler, void *user) {
    return on(bus, EVQ_NO_TYPE, target, handler, user);
}

static listener *find_listener(evq_bus *bus, evq_listener id) {
    world *w = WORLD(bus);
    for (size_t i = 0; i < w->listener_count; i++) {
        if (w->listeners[i].id == id.id) return &w->listeners[i];
    }
    return NULL;
}

static bool unlisten(evq_bus *bus, evq_listener id) {
    listener *l = find_listener(bus, id);
    if (l) *l = WORLD(bus)->listeners[--WORLD(bus)->listener_count];
    return l != NULL;
}

static evq_status set_listener_order(evq_bus *bus, evq_listener id, int32_t order) {
    listener *l = find_listener(bus, id);
    if (!l) return EVQ_STALE;
    l->wanted_order = order;
    if (!WORLD(bus)->depth || l->deaf_through == WORLD(bus)->deliveries) l->order = order;
    return EVQ_OK;
}

static evq_status set_listener_owner(evq_bus *bus, evq_listener id, evq_target owner) {
    listener *l = find_listener(bus, id);
    if (l) l->owner = owner;
    return l ? EVQ_OK : EVQ_STALE;
}

static evq_status set_listener_once(evq_bus *bus, evq_listener id) {
    listener *l = find_listener(bus, id);
    if (l) l->is_once = true;
    return l ? EVQ_OK : EVQ_STALE;
}

/* ---- Delivering ---- */

static bool derives(evq_type type, evq_type ancestor) {
    if (type == ancestor || ancestor == EVQ_NO_TYPE) return true;
    if (type == SIM_EVENT_GRANDCHILD) return derives(SIM_EVENT_CHILD, ancestor);
    return type == SIM_EVENT_CHILD && ancestor == SIM_EVENT_PARENT;
}

static bool runs_before(const listener *a, const listener *b) {
    return a->order != b->order ? a->order < b->order : a->id < b->id;
}

static evq_flow deliver(world *w, const evq_event *event, bool counts_unheard) {
    const uint64_t delivery = ++w->deliveries;
    listener last = {.order = INT32_MIN};
    evq_flow flow = EVQ_PASS;
    w->depth++;
    while (flow == EVQ_PASS) {
        const listener *next = NULL;
        for (const listener *l = w->listeners; l < w->listeners + w->listener_count; l++) {
            if (l->target != event->target && l->target != EVQ_ALL && event->target != EVQ_ALL) continue;
            if (l->deaf_through >= delivery || !derives(event->type, l->type) || !runs_before(&last, l))
                continue;
            if (!next || runs_before(l, next)) next = l;
        }
        if (!next) break;
        last = *next;
        if (last.is_once) unlisten(event->bus, (evq_listener){last.id});
        flow = last.handler(event, last.user);
    }
    if (--w->depth == 0) {
        for (size_t i = 0; i < w->listener_count; i++) w->listeners[i].order = w->listeners[i].wanted_order;
    }
    w->stats.unheard += counts_unheard && !last.id;
    return flow;
}

static evq_flow deliver_now(world *w, const evq_event *event) {
    if (w->depth >= w->config.nesting_limit) return EVQ_FAILED;
    w->stats.sent++;
    return deliver(w, event, true);
}

static evq_flow send(evq_bus *bus, evq_type type, evq_target target, const void *args) {
    const evq_event event = new_event(bus, type, target, args);
    return deliver_now(WORLD(bus), &event);
}

static evq_flow forward(evq_bus *bus, const evq_event *event, evq_target target) {
    evq_event forwarded = *event;
    forwarded.target = target;
    forwarded.hops++;
    return deliver_now(WORLD(bus), &forwarded);
}

static void take(world *w, item *it) {
    const evq_pending *p = &it->pending;
    erase(w, it);
    w->current = p->event;
    w->clocks[w->run.phase] = p->event.time;
    w->stats.delivered++;
    if (!p->period) return;
    if (p->is_skipping) w->current.missed = (uint64_t)((w->run.now - p->event.time) / p->period);
    it->pending.event.time += ((evq_time)w->current.missed + 1) * p->period;
    it->order = w->next_order++;
    insert(w, it);
}

static void release_next_frame(world *w) {
    for (item *it; (it = first_of(w, w->run.phase, true));) {
        erase(w, it);
        it->pending.is_next_frame = false;
        it->pending.event.time = w->clocks[w->run.phase];
        insert(w, it);
    }
}

static void begin(evq_bus *bus, evq_phase phases, evq_time now) {
    world *w = WORLD(bus);
    for (const waiting *m = w->inbox; m < w->inbox + w->inbox_count; m++)
        post(bus, m->type, m->target, &m->id, m->when);
    w->inbox_count = 0;
    w->run.phases = phases;
    w->run.phase = phases == EVQ_ALL_PHASES ? 0 : phases;
    w->run.now = now;
    w->run.first_new = w->next_order;
    w->run.allowance = w->config.runaway_limit;
    release_next_frame(w);
}

static evq_status run(evq_bus *bus, evq_phase phases, evq_time now, size_t budget, bool is_poll) {
    world *w = WORLD(bus);
    if (w->depth || w->visitors) return EVQ_ERROR_BUSY;
    for (evq_phase i = 0; i < PHASES; i++) {
        if ((phases == i || phases == EVQ_ALL_PHASES) && now < w->clocks[i]) return EVQ_ERROR_TIME;
    }
    if (w->kept.is_open && w->kept.phases == phases && w->kept.now == now &&
        (is_poll || budget != SIZE_MAX)) {
        w->run = w->kept;
    } else {
        begin(bus, phases, now);
    }
    if (phases == w->kept.phases || phases == EVQ_ALL_PHASES || w->kept.phases == EVQ_ALL_PHASES)
        w->kept.is_open = false;
    for (;;) {
        item *it = first_of(w, w->run.phase, false);
        if (!it || it->pending.event.time > now) {
            w->clocks[w->run.phase] = now;
            if (phases != EVQ_ALL_PHASES || ++w->run.phase == PHASES) return EVQ_OK;
            release_next_frame(w);
            continue;
        }
        if (!budget--) break;
        if (it->order >= w->run.first_new && !w->run.allowance--) return EVQ_ERROR_RUNAWAY;
        take(w, it);
        if (deliver(w, &w->current, !is_poll) == EVQ_PASS && is_poll) break;
    }
    w->kept = w->run;
    w->kept.is_open = true;
    return EVQ_MORE;
}

static evq_status dispatch_some(evq_bus *bus, evq_phase phases, evq_time now, size_t budget) {
    return run(bus, phases, now, budget, false);
}

static const evq_event *poll(evq_bus *bus, evq_phase phases, evq_time now) {
    return run(bus, phases, now, SIZE_MAX, true) == EVQ_MORE ? &WORLD(bus)->current : NULL;
}

static evq_time now(const evq_bus *bus, evq_phase phase) {
    return ((const world *)(const void *)bus)->clocks[phase];
}

static bool next_time(evq_bus *bus, evq_phase phases, evq_time *time) {
    const world *w = WORLD(bus);
    bool is_found = false;
    for (evq_phase i = 0; i < PHASES; i++) {
        const item *held = first_of(w, i, true);
        const item *first = held ? held : first_of(w, i, false);
        if (!first || (phases != i && phases != EVQ_ALL_PHASES)) continue;
        const evq_time due = held ? w->clocks[i] : first->pending.event.time;
        if (!is_found || due < *time) *time = due;
        is_found = true;
    }
    return is_found;
}

/* ---- Pending events ---- */

static bool cancel(evq_bus *bus, evq_handle handle) {
    item *it = find(bus, handle);
    if (it) erase(WORLD(bus), it);
    WORLD(bus)->stats.cancelled += it != NULL;
    return it != NULL;
}

static size_t cancel_if(evq_bus *bus, evq_type type, const evq_target *target, const evq_target *sender) {
    size_t count = 0;
    for (size_t i = WORLD(bus)->count; i-- > 0;) {
        const evq_event *event = &WORLD(bus)->list[i]->pending.event;
        if ((target && event->target != *target) || (sender && event->sender != *sender)) continue;
        if (derives(event->type, type)) count += cancel(bus, event->handle);
    }
    return count;
}

static size_t cancel_type(evq_bus *bus, evq_type type) {
    return cancel_if(bus, type, NULL, NULL);
}

static size_t cancel_type_target(evq_bus *bus, evq_type type, evq_target target) {
    return cancel_if(bus, type, &target, NULL);
}

static size_t cancel_target(evq_bus *bus, evq_target target) {
    return cancel_if(bus, EVQ_NO_TYPE, &target, NULL);
}

static size_t cancel_sender(evq_bus *bus, evq_target sender) {
    return cancel_if(bus, EVQ_NO_TYPE, NULL, &sender);
}

static size_t cancel_all(evq_bus *bus) {
    return cancel_if(bus, EVQ_NO_TYPE, NULL, NULL);
}

static void forget(evq_bus *bus, evq_target target) {
    if (target == EVQ_ALL) return;
    cancel_target(bus, target);
    for (size_t i = WORLD(bus)->listener_count; i-- > 0;) {
        const listener *l = &WORLD(bus)->listeners[i];
        if (l->target == target || l->owner == target) unlisten(bus, (evq_listener){l->id});
    }
}

static evq_status reschedule(evq_bus *bus, evq_handle handle, evq_when when) {
    item *it = find(bus, handle);
    if (!it) return EVQ_STALE;
    if (!is_valid(when)) return EVQ_ERROR_TIME;
    erase(WORLD(bus), it);
    schedule(WORLD(bus), it, when);
    return EVQ_OK;
}

/* The time of a paused or next-frame event is what it has left. */
static evq_time time_left(evq_bus *bus, evq_handle handle) {
    const item *it = find(bus, handle);
    if (!it) return -1;
    const evq_pending *p = &it->pending;
    return p->is_paused || p->is_next_frame ? p->event.time : p->event.time - now(bus, p->event.phase);
}

static evq_status pause(evq_bus *bus, evq_handle handle) {
    item *it = find(bus, handle);
    if (!it || it->pending.is_paused) return it ? EVQ_OK : EVQ_STALE;
    const evq_time left = time_left(bus, handle);
    erase(WORLD(bus), it);
    it->pending.event.time = left;
    it->pending.is_paused = true;
    it->order = WORLD(bus)->next_order++;
    insert(WORLD(bus), it);
    return EVQ_OK;
}

static evq_status resume(evq_bus *bus, evq_handle handle) {
    const item *it = find(bus, handle);
    if (!it || !it->pending.is_paused) return it ? EVQ_OK : EVQ_STALE;
    evq_when when = it->pending.is_next_frame ? evq_next_frame() : evq_after(it->pending.event.time);
    if (it->pending.period) when = evq_with_period(when, it->pending.period);
    return reschedule(bus, handle, it->pending.is_skipping ? evq_with_skipping(when) : when);
}

static size_t pending_count(const evq_bus *bus) {
    return ((const world *)(const void *)bus)->count;
}

static bool is_pending(evq_bus *bus, evq_handle handle) {
    return find(bus, handle) != NULL;
}

static int compare_views(const void *first, const void *second) {
    item a = *(const item *)first;
    item b = *(const item *)second;
    a.pending.is_next_frame = b.pending.is_next_frame = false;
    return precedes(&a, &b) ? -1 : precedes(&b, &a);
}

static void visit_pending(evq_bus *bus, evq_visitor visitor, void *user) {
    world *w = WORLD(bus);
    const size_t count = w->count;
    item *views = malloc((count + 1) * sizeof *views);
    for (size_t i = 0; i < count; i++) {
        views[i] = *w->list[i];
        evq_pending *p = &views[i].pending;
        p->time_left = time_left(bus, p->event.handle);
        p->event.time = now(bus, p->event.phase) + p->time_left;
    }
    qsort(views, count, sizeof *views, compare_views);
    w->visitors++;
    for (size_t i = 0; i < count; i++) {
        const item *it = find(bus, views[i].pending.event.handle);
        if (it && it->order == views[i].order && !visitor(&views[i].pending, user)) break;
    }
    w->visitors--;
    free(views);
}

static evq_stats get_stats(const evq_bus *bus) {
    const world *w = (const world *)(const void *)bus;
    evq_stats stats = w->stats;
    stats.listeners = w->listener_count;
    return stats;
}

#define FUNCTION(result, name, parameters) name,
const subject model = {SUBJECT_CALLS(FUNCTION)};
