/* The model: its modules, its sorted lists, and posting. */
#include "model.h"

evq_bus *model_create(const evq_schema *schema, const evq_config *config) {
    (void)schema;
    world *w = calloc(1, sizeof *w);
    w->config = *config;
    w->has_module[SIM] = w->was_added[SIM] = true;
    for (int i = 0; i < PHASES; i++) w->clocks[i] = config->start_time;
    return (evq_bus *)(void *)w;
}

void model_destroy(evq_bus *bus) {
    world *w = WORLD(bus);
    remove_listeners(w, MODULES);
    free(w->unreleased);
    for (size_t i = 0; i < w->handles; i++) free(w->by_handle[i]);
    free(w->by_handle);
    free(w);
}

evq_bus *model_worker_create_with(evq_bus *bus, const evq_worker_options *options) {
    worker *made = &WORLD(bus)->workers[WORLD(bus)->worker_count++];
    *made = (worker){.is_worker = true, .owner = WORLD(bus), .options = *options};
    return (evq_bus *)(void *)made;
}

/* ---- Modules ---- */

static uint32_t module_of(const evq_schema *schema) {
    uint32_t module = 0;
    while (schema_of(module) != schema) module++;
    return module;
}

evq_type model_bus_type(const evq_bus *bus, const evq_schema *schema, evq_type type) {
    evq_type kind = 0;
    while (kinds[kind].module != module_of(schema) || kinds[kind].own != type) kind++;
    return has_type((const world *)(const void *)bus, kind) ? kind : EVQ_NO_TYPE;
}

evq_status model_add_schema(evq_bus *bus, const evq_schema *schema) {
    world *w = WORLD(bus);
    const uint32_t module = module_of(schema);
    if (w->depth || w->visitors) return EVQ_ERROR_BUSY;
    w->has_module[module] = w->was_added[module] = true;
    for (uint32_t other = 0; other < module; other++) w->has_module[other] |= module_imports(module, other);
    return EVQ_OK;
}

static bool is_imported(const world *w, uint32_t module) {
    for (uint32_t user = 0; user < MODULES; user++) {
        if (w->has_module[user] && module_imports(user, module)) return true;
    }
    return false;
}

evq_status model_remove_schema(evq_bus *bus, const evq_schema *schema) {
    world *w = WORLD(bus);
    const uint32_t removed = module_of(schema);
    if (w->depth || w->visitors) return EVQ_ERROR_BUSY;
    if (removed == SIM || !w->has_module[removed] || is_imported(w, removed)) return EVQ_ERROR_SCHEMA;
    w->was_added[removed] = false;
    for (uint32_t module = MODULES; module--;)
        w->has_module[module] = w->was_added[module] || is_imported(w, module);
    FOR_EACH_ITEM(w) {
        const evq_event *event = &it->pending.event;
        if (!has_type(w, event->type)) model_cancel(bus, event->handle);
    }
    for (worker *each = w->workers; each < w->workers + w->worker_count; each++) {
        for (waiting *m = each->inbox; m < each->inbox + each->count; m++) {
            if (!has_type(w, m->type)) m->type = EVQ_NO_TYPE;
        }
    }
    for (uint32_t module = 0; module < MODULES; module++) {
        if (!w->has_module[module]) remove_listeners(w, module);
    }
    return EVQ_OK;
}

/* ---- The sorted lists ---- */

static int group(const item *it) {
    return (int)it->pending.event.phase * 3 + (it->pending.is_paused ? 2 : it->pending.is_next_frame);
}

static bool is_earlier(const item *a, const item *b) {
    const evq_event *x = &a->pending.event;
    const evq_event *y = &b->pending.event;
    if (x->time != y->time) return x->time < y->time;
    return x->priority != y->priority ? x->priority > y->priority : a->order < b->order;
}

bool precedes(const item *a, const item *b) {
    return group(a) != group(b) ? group(a) < group(b) : is_earlier(a, b);
}

/* How many events come after `it`. */
static size_t position(const list *l, const item *it) {
    if (l->count && l->items[l->count - 1] == it) return l->count - 1;
    size_t low = 0;
    for (size_t high = l->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (is_earlier(it, l->items[middle])) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void insert(world *w, item *it) {
    list *l = &w->lists[group(it)];
    if (l->count == MOST_EVENTS) abort();
    const size_t at = position(l, it);
    memmove(&l->items[at + 1], &l->items[at], (l->count++ - at) * sizeof(item *));
    l->items[at] = it;
    it->is_pending = true;
    if (++w->count > w->stats.peak_pending) w->stats.peak_pending = w->count;
}

void erase(world *w, item *it) {
    list *l = &w->lists[group(it)];
    const size_t at = position(l, it);
    memmove(&l->items[at], &l->items[at + 1], (--l->count - at) * sizeof(item *));
    it->is_pending = false;
    w->count--;
}

item *first_of(const world *w, evq_phase phase, bool is_next_frame) {
    const list *l = &w->lists[phase * 3 + is_next_frame];
    return l->count ? l->items[l->count - 1] : NULL;
}

item *find(evq_bus *bus, evq_handle handle) {
    const world *w = WORLD(bus);
    item *it = handle.id && handle.id <= w->handles ? w->by_handle[handle.id - 1] : NULL;
    return it && it->is_pending ? it : NULL;
}

/* ---- Posting ---- */

bool is_valid(evq_when when) {
    return !(when.flags & EVQ_WHEN_PERIOD) || when.period > 0;
}

void schedule(world *w, item *it, evq_when when) {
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

evq_event new_event(evq_bus *bus, evq_type type, evq_target target, const void *args) {
    const kind_info *info = &kinds[type];
    return (evq_event){.type = type,
                       .priority = info->priority,
                       .phase = info->phase,
                       .time = WORLD(bus)->clocks[info->phase],
                       .target = target,
                       .args = args,
                       .sender = EVQ_NO_SENDER,
                       .bus = bus};
}

/* Returns the oldest twin of a unique post, or cancels those of a replacing one. */
static evq_handle coalesce(world *w, evq_type type, evq_target target, evq_when when) {
    evq_handle oldest = {0};
    if (!(when.flags & (EVQ_WHEN_UNIQUE | EVQ_WHEN_REPLACING))) return oldest;
    FOR_EACH_ITEM(w) {
        const evq_event *twin = &it->pending.event;
        if (twin->type != type || twin->target != target) continue;
        if (when.flags & EVQ_WHEN_REPLACING) {
            model_cancel(twin->bus, twin->handle);
        } else if (!oldest.id || twin->handle.id < oldest.id) {
            oldest = twin->handle;
        }
    }
    return oldest;
}

evq_handle model_repost(evq_bus *bus, const evq_event *event, evq_target target, evq_when when) {
    world *w = WORLD(bus);
    if (!is_valid(when) || is_query(event->type)) return (evq_handle){0};
    const evq_handle twin = coalesce(w, event->type, target, when);
    if (twin.id) return twin;
    if (w->handles == w->handle_capacity) {
        w->handle_capacity = w->handle_capacity * 2 + 64;
        w->by_handle = resize(w->by_handle, w->handle_capacity * sizeof(item *));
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

evq_handle model_post(evq_bus *bus, evq_type type, evq_target target, const void *args, evq_when when) {
    worker *stand_in = *(const bool *)(const void *)bus ? (worker *)(void *)bus : NULL;
    if (!has_type(stand_in ? stand_in->owner : WORLD(bus), type) || is_query(type) || !is_valid(when))
        return (evq_handle){0};
    if (stand_in) {
        stand_in->inbox[stand_in->count++] = (waiting){type, target, *(const uint64_t *)args, when};
        stand_in->options.wake(stand_in->options.user);
        return (evq_handle){UINT64_MAX};
    }
    const evq_event event = new_event(bus, type, target, args);
    return model_repost(bus, &event, target, when);
}

#define FUNCTION(result, name, parameters) model_##name,
const subject model = {SUBJECT_CALLS(FUNCTION)};
