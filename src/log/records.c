/* Reading one record, and following what it does to the log's events. */
#include <inttypes.h>

#include "base/event.h"
#include "log/log_reader.h"

/* A record being read. After a fault, numbers read as 0, so one check at the end is enough. */
typedef struct record {
    evqi_log_reader *reader;
    unsigned tag;
    const char *fault;
} record;

static bool require(record *r, bool condition, const char *fault) {
    if (!condition && !r->fault) r->fault = fault;
    return !r->fault;
}

static uint64_t get_number(record *r) {
    evq_reader *bytes = &r->reader->records;
    const size_t left = bytes->size - bytes->position;
    const uint8_t *at = bytes->data + bytes->position;
    const size_t size = left ? evqi_lowest_bit(*at | 0x100U) + 1 : 1;
    if (!require(r, size <= left, "runs past its block")) return 0;
    bytes->position += size;
    if (size < 9) return evqi_get_number(&at, size) >> size;
    at++;
    return evqi_get_number(&at, 8);
}

static uint32_t get_at_most(record *r, uint32_t most) {
    const uint64_t number = get_number(r);
    return require(r, number <= most, "has a number out of range") ? (uint32_t)number : 0;
}

static evq_type get_type(record *r) {
    const evq_type type = get_at_most(r, UINT32_MAX);
    require(r, type < r->reader->schema->type_count, "has a type that its schema lacks");
    return type;
}

static evq_time get_clock(record *r) {
    r->reader->clock += evqi_unzigzag(get_number(r));
    return (evq_time)r->reader->clock;
}

/* Makes a pending event the item's subject. */
static evqi_logged *get_pending(record *r, uint64_t handle) {
    evqi_logged *logged = evqi_events_find(&r->reader->events, handle);
    if (!require(r, logged != NULL, "is about an event that is not pending")) return NULL;
    return r->reader->subject = evqi_logged_retain(logged);
}

static void forget_polled(evqi_log_reader *reader) {
    evqi_events_release(&reader->events, reader->polled);
    reader->polled = NULL;
}

static void begin_delivery(evqi_log_reader *reader, evqi_logged *logged) {
    logged->fate = EVQ_FATE_RUNNING;
    logged->outer = reader->running;
    reader->running = evqi_logged_retain(logged);
}

/* ---- Events ---- */

static void *allocate(size_t size, void *memory) {
    return evqi_memory_allocate(memory, size);
}

static evq_status read_site(record *r, evq_error *error) {
    evqi_log_reader *reader = r->reader;
    const evq_type type = get_type(r);
    const uint32_t slot = get_at_most(r, EVQI_FILE_SLOTS);
    const int line = (int)get_at_most(r, UINT32_MAX);
    if (r->tag & EVQI_TAG_NAME) {
        evq_reader *bytes = &reader->records;
        const char *name = (const char *)bytes->data + bytes->position;
        if (!require(r, slot && memchr(name, 0, bytes->size - bytes->position), "has a bad file name"))
            return EVQ_OK;
        bytes->position += strlen(name) + 1;
        reader->files[slot] = evqi_keep_file_name(&reader->file_names, name, allocate, reader->memory);
        if (!reader->files[slot])
            return evqi_error_set(error, EVQ_ERROR_MEMORY, "no memory for a file's name");
    }
    if (!r->fault) ((evq_site *)(void *)reader->sites.data)[type] = (evq_site){reader->files[slot], line};
    return EVQ_OK;
}

static void get_options(record *r, evq_pending *pending) {
    evq_event *event = &pending->event;
    const uint32_t options = get_at_most(r, EVQI_ALL_OPTIONS);
    if (options & EVQI_OPTION_PRIORITY) event->priority = (int32_t)evqi_unzigzag(get_at_most(r, UINT32_MAX));
    if (options & EVQI_OPTION_PHASE) event->phase = get_at_most(r, event->schema->phase_count - 1);
    if (options & EVQI_OPTION_SENDER) event->sender = get_number(r);
    if (options & EVQI_OPTION_PERIOD) pending->period = (evq_time)get_number(r);
    if (options & EVQI_OPTION_HOPS) event->hops = get_at_most(r, UINT32_MAX);
    if (options & EVQI_OPTION_MISSED) event->missed = get_number(r);
    pending->is_next_frame = options & EVQI_OPTION_NEXT_FRAME;
    pending->is_skipping = options & EVQI_OPTION_SKIPPING;
    pending->is_paused = options & EVQI_OPTION_PAUSED;
    if (options & EVQI_OPTION_WORKER) forget_polled(r->reader);
    require(r, pending->period >= 0, "has a period below 0");
}

static evq_pending get_target_and_delay(record *r, evq_type type, const void *args, uint64_t handle) {
    evq_pending pending = {.event = evqi_plain_event(r->reader->schema, type, args)};
    pending.event.handle.id = handle;
    pending.event.target = get_number(r) - 1;
    pending.time_left = (evq_time)get_number(r);
    pending.event.time = (evq_time)(r->reader->clock + (uint64_t)pending.time_left);
    return pending;
}

/* Reads up to the arguments. */
static bool get_head(record *r, evqi_item_kind kind, evq_pending *pending) {
    evqi_log_reader *reader = r->reader;
    if (r->tag & EVQI_TAG_CLOCK) get_clock(r);
    uint64_t handle = kind == EVQI_ITEM_POST ? reader->last_handle + 1 : 0;
    if (r->tag & EVQI_TAG_HANDLE) handle = reader->last_handle + evqi_unzigzag(get_number(r));
    if (kind == EVQI_ITEM_POST) reader->last_handle = handle;
    const evq_type type = get_type(r);
    if (r->fault) return false;
    *pending = get_target_and_delay(r, type, NULL, handle);
    if (r->tag & EVQI_TAG_OPTIONS) get_options(r, pending);
    const evq_type_info *info = &reader->schema->types[type];
    const bool may_have_args = !info->is_local && (kind == EVQI_ITEM_POST || kind == EVQI_ITEM_SEND);
    return require(r, !info->is_abstract && (may_have_args || r->tag & EVQI_TAG_NO_ARGS),
                   "has an impossible event");
}

static void read_move(record *r) {
    evq_pending pending;
    evqi_logged *logged =
        get_head(r, EVQI_ITEM_RESCHEDULE, &pending) ? get_pending(r, pending.event.handle.id) : NULL;
    if (!logged || !require(r, pending.event.type == logged->now.event.type, "changes an event's type"))
        return;
    pending.event.args = logged->now.event.args;
    logged->now = pending;
    logged->due = pending.event.time;
}

static evq_status add_logged_event(evqi_log_reader *reader, evqi_item *item, const evq_pending *pending,
                                   size_t encoded_size, evq_error *error) {
    const evq_status status = evqi_events_make(&reader->events, pending, &reader->subject, error);
    if (status != EVQ_OK) return status;
    evqi_logged *logged = reader->subject;
    logged->encoded_size = encoded_size;
    item->cause = reader->running ? reader->running : reader->polled; /* a worker's post has ended any poll */
    if (item->kind != EVQI_ITEM_LOCAL) {
        logged->cause = item->cause ? item->cause->number : 0;
        logged->site = ((const evq_site *)(void *)reader->sites.data)[pending->event.type];
        logged->origin = EVQ_ORIGIN_POSTED;
    }
    if (item->kind != EVQI_ITEM_SEND) return evqi_events_add(&reader->events, logged, error);
    logged->origin = pending->event.hops ? EVQ_ORIGIN_FORWARDED : EVQ_ORIGIN_SENT;
    begin_delivery(reader, logged);
    return EVQ_OK;
}

static evq_status read_event(record *r, evqi_item *item, evq_error *error) {
    evqi_log_reader *reader = r->reader;
    evq_pending pending;
    if (!get_head(r, item->kind, &pending)) return EVQ_OK;
    const size_t start = reader->records.position;
    if (!(r->tag & EVQI_TAG_NO_ARGS)) {
        const evq_type_info *type = &reader->schema->types[pending.event.type];
        const evq_status status =
            evqi_decode_args(&reader->records, type, &reader->args, &pending.event.args, error);
        if (status != EVQ_OK) return status == EVQ_ERROR_MEMORY ? status : EVQ_ERROR_MALFORMED;
    }
    return add_logged_event(reader, item, &pending, reader->records.position - start, error);
}

static evq_status read_repost(record *r, evqi_item *item, evq_error *error) {
    evqi_log_reader *reader = r->reader;
    const evqi_logged *model = reader->running;
    if (!require(r, model != NULL, "reposts outside a delivery")) return EVQ_OK;
    const evq_pending pending =
        get_target_and_delay(r, model->now.event.type, model->now.event.args, ++reader->last_handle);
    item->kind = EVQI_ITEM_POST;
    return r->fault ? EVQ_OK : add_logged_event(reader, item, &pending, model->encoded_size, error);
}

/* ---- Deliveries ---- */

static void read_delivery(record *r) {
    evqi_log_reader *reader = r->reader;
    require(r, reader->dispatch && !reader->running, "delivers an event outside a dispatch");
    const evq_time time = get_clock(r);
    const uint64_t handle = reader->last_handle - get_number(r);
    const uint64_t missed = r->tag & EVQI_TAG_MISSED ? get_number(r) : 0;
    evqi_logged *logged = get_pending(r, handle);
    if (!logged) return;
    logged->now.event.time = time;
    logged->now.event.missed = missed;
    logged->due = (evq_time)((uint64_t)time + (missed + 1) * (uint64_t)logged->now.period);
    logged->now.is_next_frame = false;
    begin_delivery(reader, logged);
    if (!logged->now.period) evqi_events_remove(&reader->events, logged);
}

static void read_end(record *r, evqi_item *item) {
    evqi_log_reader *reader = r->reader;
    const unsigned outcome = r->tag >> EVQI_TAG_SHIFT;
    if (!require(r, reader->running && outcome <= EVQI_UNHEARD, "ends no delivery")) return;
    evqi_logged *logged = reader->subject = reader->running;
    reader->running = logged->outer;
    item->outcome = (evqi_outcome)outcome;
    item->cause = reader->running;
    item->is_inside = reader->running != NULL;
    if (logged->fate == EVQ_FATE_RUNNING)
        logged->fate = logged->is_pending ? EVQ_FATE_PENDING : evqi_fate_of(item->outcome);
    if (reader->dispatch == EVQI_ITEM_POLL && !reader->running && item->outcome == EVQI_HANDLED) {
        forget_polled(reader);
        reader->polled = evqi_logged_retain(logged);
    }
}

/* ---- Other calls ---- */

static void read_cancel(record *r) {
    evqi_logged *logged = get_pending(r, r->reader->last_handle - get_number(r));
    if (!logged) return;
    logged->fate = EVQ_FATE_CANCELLED;
    evqi_events_remove(&r->reader->events, logged);
}

static void read_filter(record *r, evqi_item *item) {
    evqi_filter *filter = &item->filter;
    filter->type = get_at_most(r, r->reader->schema->type_count) - 1;
    filter->has_target = r->tag & EVQI_TAG_TARGET;
    filter->has_sender = r->tag & EVQI_TAG_SENDER;
    if (filter->has_target) filter->target = get_number(r) - 1;
    if (filter->has_sender) filter->sender = get_number(r) - 1;
}

static void read_dispatch(record *r, evqi_item *item) {
    evqi_log_reader *reader = r->reader;
    const bool is_end = item->kind == EVQI_ITEM_DISPATCH_END;
    if (!is_end && r->tag & EVQI_TAG_POLL) item->kind = EVQI_ITEM_POLL;
    require(r, !reader->running && is_end == (reader->dispatch != 0), "has dispatches that overlap");
    reader->dispatch = is_end ? EVQI_ITEM_SITE : item->kind;
    item->cause = NULL;
    if (is_end) return;
    forget_polled(reader);
    item->now = get_clock(r);
    item->phase = get_at_most(r, reader->schema->phase_count) - 1;
    item->budget = get_number(r) - 1;
}

evq_status evqi_log_read_record(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    record r = {reader, reader->records.data[reader->records.position++], NULL};
    evq_status status = EVQ_OK;
    item->kind = (evqi_item_kind)(r.tag & EVQI_TAG_KIND);
    item->cause = reader->running ? reader->running : reader->polled;
    item->is_inside = reader->running != NULL;
    switch (item->kind) {
    case EVQI_ITEM_SITE: status = read_site(&r, error); break;
    case EVQI_ITEM_POST:
    case EVQI_ITEM_SEND:
    case EVQI_ITEM_LOCAL: status = read_event(&r, item, error); break;
    case EVQI_ITEM_RESCHEDULE:
    case EVQI_ITEM_PAUSE:
    case EVQI_ITEM_RESUME: read_move(&r); break;
    case EVQI_ITEM_REPOST: status = read_repost(&r, item, error); break;
    case EVQI_ITEM_DELIVER: read_delivery(&r); break;
    case EVQI_ITEM_END: read_end(&r, item); break;
    case EVQI_ITEM_CANCEL:
    case EVQI_ITEM_SWEPT: read_cancel(&r); break;
    case EVQI_ITEM_CANCEL_MATCHING:
    case EVQI_ITEM_FORGET: read_filter(&r, item); break;
    default: read_dispatch(&r, item); break;
    }
    item->subject = reader->subject;
    if (!r.fault) return status;
    return evqi_error_set(error, EVQ_ERROR_MALFORMED,
                          "in the block that ends at byte %" PRIu64 ", a record %s",
                          reader->blocks.sound_size, r.fault);
}
