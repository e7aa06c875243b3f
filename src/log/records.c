/* Reading one record, and following what it does to the log's events. */
#include <inttypes.h>

#include "base/event.h"
#include "log/log_reader.h"

/* A record being read. After a fault, numbers read as 0, so one check at the end is enough. */
typedef struct record {
    evqi_log_reader *reader;
    unsigned tag;
    const char *fault;
    evq_error *error; /* for any other failure */
} record;

static bool has_flag(const record *r, unsigned flag, uint32_t since_version) {
    return r->tag & flag && r->reader->blocks.version >= since_version;
}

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

/* NULL after a fault. */
static evqi_log_type *type_numbered(record *r, evq_type number) {
    evqi_log_type *type = evqi_log_type_at(&r->reader->types, number);
    return require(r, type != NULL, "has a type that its schema lacks") ? type : NULL;
}

static evqi_log_type *get_type(record *r) {
    return type_numbered(r, get_at_most(r, UINT32_MAX));
}

static evq_time get_clock(record *r) {
    r->reader->clock += evqi_unzigzag(get_number(r));
    return (evq_time)r->reader->clock;
}

/* Makes a pending event the item's subject. It has none after a fault or a failure. */
static evq_status get_pending(record *r, uint64_t handle) {
    evqi_log_reader *reader = r->reader;
    if (r->fault) return EVQ_OK;
    if (reader->recall)
        return evqi_recall_event(reader->recall, &reader->events, handle, &reader->subject, r->error);
    evqi_logged *logged = evqi_events_find(&reader->events, handle);
    if (require(r, logged != NULL, "is about an event that is not pending"))
        reader->subject = evqi_logged_retain(logged);
    return EVQ_OK;
}

static void end_pending(evqi_log_reader *reader, evqi_logged *logged) {
    if (!reader->recall) evqi_events_remove(&reader->events, logged);
}

/* Leaves `*args` valid until the next record is read. */
static evq_status get_args(record *r, const evq_event *event, const void **args) {
    const evq_status status = evqi_decode_args(&r->reader->records, &event->schema->types[event->type],
                                               &r->reader->args, args, r->error);
    return status == EVQ_OK || status == EVQ_ERROR_MEMORY ? status : EVQ_ERROR_MALFORMED;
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

static evq_status read_site(record *r) {
    evqi_log_reader *reader = r->reader;
    evqi_log_type *type = get_type(r);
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
            return evqi_error_set(r->error, EVQ_ERROR_MEMORY, "no memory for a file's name");
    }
    if (type && !r->fault) type->site = (evq_site){reader->files[slot], line};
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
    if (options & EVQI_OPTION_WORKER) evqi_log_forget_polled(r->reader);
    require(r, pending->period >= 0, "has a period below 0");
}

static evq_pending get_target_and_delay(record *r, const evq_schema *schema, evq_type type, const void *args,
                                        uint64_t handle) {
    evq_pending pending = {.event = evqi_plain_event(schema, type, args)};
    pending.event.handle.id = handle;
    pending.event.target = get_number(r) - 1;
    pending.time_left = (evq_time)get_number(r);
    pending.event.time = (evq_time)(r->reader->clock + (uint64_t)pending.time_left);
    return pending;
}

/* Reads up to the arguments, and returns the event's type, or NULL after a fault. */
static const evqi_log_type *get_head(record *r, evqi_item_kind kind, evq_pending *pending) {
    evqi_log_reader *reader = r->reader;
    if (r->tag & EVQI_TAG_CLOCK) get_clock(r);
    uint64_t handle = kind == EVQI_ITEM_POST ? reader->last_handle + 1 : 0;
    if (r->tag & EVQI_TAG_HANDLE) handle = reader->last_handle + evqi_unzigzag(get_number(r));
    if (kind == EVQI_ITEM_POST) reader->last_handle = handle;
    const evqi_log_type *type = get_type(r);
    if (!type) return NULL;
    *pending = get_target_and_delay(r, type->tables->schema, type->type, NULL, handle);
    if (r->tag & EVQI_TAG_OPTIONS) get_options(r, pending);
    const evq_type_info *info = &type->tables->schema->types[type->type];
    const bool may_have_args = !info->is_local && (kind == EVQI_ITEM_POST || kind == EVQI_ITEM_SEND);
    const bool is_possible = !info->is_abstract && (may_have_args || r->tag & EVQI_TAG_NO_ARGS);
    return require(r, is_possible, "has an impossible event") ? type : NULL;
}

static evq_status read_move(record *r) {
    evqi_log_reader *reader = r->reader;
    evq_pending pending;
    const evqi_log_type *type = get_head(r, EVQI_ITEM_RESCHEDULE, &pending);
    if (!type) return EVQ_OK;
    const evq_status status = get_pending(r, pending.event.handle.id);
    evqi_logged *logged = reader->subject;
    if (!logged) return status;
    const evq_event *before = &logged->now.event;
    if (reader->recall) {
        evqi_tables_release(logged->tables);
        logged->tables = evqi_tables_retain(type->tables);
    } else {
        /* It keeps the tables that its arguments are laid out by, which may be a save's. */
        const char *name = evq_type_name(pending.event.schema, pending.event.type);
        if (!require(r, !strcmp(name, evq_type_name(before->schema, before->type)),
                     "changes an event's type"))
            return EVQ_OK;
        pending.event.schema = before->schema;
        pending.event.type = before->type;
        pending.event.args = before->args;
    }
    logged->now = pending;
    logged->due = pending.event.time;
    return EVQ_OK;
}

/* `type` gives its site, and may be NULL. */
static evq_status add_logged_event(record *r, evqi_item *item, const evq_pending *pending,
                                   evqi_tables *tables, const evqi_log_type *type, size_t encoded_size) {
    evqi_log_reader *reader = r->reader;
    const evq_status status = evqi_events_make(&reader->events, pending, tables, reader->recall != NULL,
                                               &reader->subject, r->error);
    if (status != EVQ_OK) return status;
    evqi_logged *logged = reader->subject;
    logged->number = ++reader->events.numbered;
    logged->encoded_size = encoded_size;
    if (type) logged->type_number = type->number;
    item->cause = reader->running ? reader->running : reader->polled; /* a worker's post has ended any poll */
    if (item->kind != EVQI_ITEM_LOCAL) {
        logged->cause = item->cause ? item->cause->number : 0;
        if (type) logged->site = type->site;
        logged->origin = EVQ_ORIGIN_POSTED;
    }
    if (item->kind == EVQI_ITEM_SEND) {
        logged->origin = pending->event.hops ? EVQ_ORIGIN_FORWARDED : EVQ_ORIGIN_SENT;
        begin_delivery(reader, logged);
        return EVQ_OK;
    }
    if (!reader->recall) return evqi_events_add(&reader->events, logged, r->error);
    evqi_recall_note_post(reader->recall, logged);
    return EVQ_OK;
}

static evq_status read_event(record *r, evqi_item *item) {
    evq_pending pending;
    const evqi_log_type *type = get_head(r, item->kind, &pending);
    if (!type) return EVQ_OK;
    const size_t start = r->reader->records.position;
    const evq_status status =
        r->tag & EVQI_TAG_NO_ARGS ? EVQ_OK : get_args(r, &pending.event, &pending.event.args);
    if (status != EVQ_OK) return status;
    return add_logged_event(r, item, &pending, type->tables, type, r->reader->records.position - start);
}

/* A repost gives no type number, and its model may be from a save, whose numbers are only a first guess. */
static const evqi_log_type *type_of_model(const evqi_log_reader *reader, const evqi_logged *model) {
    const char *name = evq_type_name(model->now.event.schema, model->now.event.type);
    for (uint32_t i = 0; i < reader->types.count; i++) {
        const evqi_log_type *type =
            evqi_log_type_at(&reader->types, (model->type_number + i) % reader->types.count);
        if (type && strcmp(evq_type_name(type->tables->schema, type->type), name) == 0) return type;
    }
    return NULL;
}

static evq_status read_repost(record *r, evqi_item *item) {
    evqi_log_reader *reader = r->reader;
    const evqi_logged *model = reader->running;
    if (!require(r, model != NULL, "reposts outside a delivery")) return EVQ_OK;
    const evq_event *event = &model->now.event;
    const evq_pending pending =
        get_target_and_delay(r, event->schema, event->type, event->args, ++reader->last_handle);
    item->kind = EVQI_ITEM_POST;
    if (r->fault) return EVQ_OK;
    const evqi_log_type *type = reader->recall ? NULL : type_of_model(reader, model);
    return add_logged_event(r, item, &pending, model->tables, type, model->encoded_size);
}

/* ---- Deliveries ---- */

static evq_status read_delivery(record *r) {
    evqi_log_reader *reader = r->reader;
    require(r, reader->dispatch && !reader->running, "delivers an event outside a dispatch");
    const evq_time time = get_clock(r);
    const uint64_t handle = reader->last_handle - get_number(r);
    const uint64_t missed = r->tag & EVQI_TAG_MISSED ? get_number(r) : 0;
    const evq_status status = get_pending(r, handle);
    evqi_logged *logged = reader->subject;
    if (!logged) return status;
    logged->now.event.time = time;
    logged->now.event.missed = missed;
    logged->due = (evq_time)((uint64_t)time + (missed + 1) * (uint64_t)logged->now.period);
    logged->now.is_next_frame = false;
    begin_delivery(reader, logged);
    if (!logged->now.period) end_pending(reader, logged);
    return EVQ_OK;
}

static evq_status read_answer(record *r, evqi_logged *query) {
    evq_pending answer = query->now;
    const evq_status status = get_args(r, &answer.event, &answer.event.args);
    if (status != EVQ_OK) return status;
    return evqi_events_make(&r->reader->events, &answer, query->tables, r->reader->recall != NULL,
                            &query->answer, r->error);
}

static evq_status read_end(record *r, evqi_item *item) {
    evqi_log_reader *reader = r->reader;
    const bool has_answer = has_flag(r, EVQI_TAG_ANSWER, EVQI_LOG_MODULES_VERSION);
    const unsigned outcome = (r->tag - (has_answer ? EVQI_TAG_ANSWER : 0U)) >> EVQI_TAG_SHIFT;
    if (!require(r, reader->running && outcome <= EVQI_UNHEARD, "ends no delivery")) return EVQ_OK;
    evqi_logged *logged = reader->subject = reader->running;
    reader->running = logged->outer;
    item->outcome = (evqi_outcome)outcome;
    item->cause = reader->running;
    if (logged->fate == EVQ_FATE_RUNNING)
        logged->fate = logged->is_pending ? EVQ_FATE_PENDING : evqi_fate_of(item->outcome);
    const bool is_sent = logged->origin == EVQ_ORIGIN_SENT || logged->origin == EVQ_ORIGIN_FORWARDED;
    if (reader->dispatch == EVQI_ITEM_POLL && !is_sent && item->outcome == EVQI_HANDLED) {
        evqi_log_forget_polled(reader);
        reader->polled = evqi_logged_retain(logged);
    }
    if (!has_answer || !require(r, is_sent, "answers an event from the queue")) return EVQ_OK;
    return read_answer(r, logged);
}

/* ---- Other calls ---- */

static evq_status read_cancel(record *r) {
    evqi_log_reader *reader = r->reader;
    const evq_status status = get_pending(r, reader->last_handle - get_number(r));
    if (!reader->subject) return status;
    reader->subject->fate = EVQ_FATE_CANCELLED;
    end_pending(reader, reader->subject);
    return EVQ_OK;
}

static void read_filter(record *r, evqi_item *item) {
    evqi_filter *filter = &item->filter;
    filter->type = get_at_most(r, UINT32_MAX) - 1;
    const evqi_log_type *type = filter->type == EVQ_NO_TYPE ? NULL : type_numbered(r, filter->type);
    if (type) {
        item->tables = type->tables;
        item->schema = type->tables->schema;
        filter->type = type->type;
    }
    filter->has_target = r->tag & EVQI_TAG_TARGET;
    filter->has_sender = r->tag & EVQI_TAG_SENDER;
    if (filter->has_target) filter->target = get_number(r) - 1;
    if (filter->has_sender) filter->sender = get_number(r) - 1;
}

static void read_dispatch(record *r, evqi_item *item) {
    evqi_log_reader *reader = r->reader;
    const bool is_end = item->kind == EVQI_ITEM_DISPATCH_END;
    if (!is_end && r->tag & EVQI_TAG_POLL) item->kind = EVQI_ITEM_POLL;
    if (!is_end && has_flag(r, EVQI_TAG_RUN, EVQI_LOG_MODULES_VERSION)) item->kind = EVQI_ITEM_RUN;
    require(r, !reader->running && is_end == (reader->dispatch != 0), "has dispatches that overlap");
    reader->dispatch = is_end ? EVQI_ITEM_SITE : item->kind;
    item->cause = NULL;
    if (is_end) return;
    evqi_log_forget_polled(reader);
    if (item->kind == EVQI_ITEM_RUN) {
        item->now = r->tag & (EVQI_TAG_FOREVER | EVQI_TAG_STEP) ? EVQ_FOREVER : get_clock(r);
        item->phase = EVQ_ALL_PHASES;
        item->budget = r->tag & EVQI_TAG_STEP ? 1 : UINT64_MAX;
    } else {
        item->now = get_clock(r);
        item->phase = get_at_most(r, reader->schema->phase_count) - 1;
        item->budget = get_number(r) - 1;
    }
}

evq_status evqi_log_read_record(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    record r = {reader, reader->records.data[reader->records.position++], NULL, error};
    evq_status status = EVQ_OK;
    item->kind = (evqi_item_kind)(r.tag & EVQI_TAG_KIND);
    item->cause = reader->running ? reader->running : reader->polled;
    switch (item->kind) {
    case EVQI_ITEM_SITE: status = read_site(&r); break;
    case EVQI_ITEM_POST:
    case EVQI_ITEM_SEND:
    case EVQI_ITEM_LOCAL: status = read_event(&r, item); break;
    case EVQI_ITEM_RESCHEDULE:
    case EVQI_ITEM_PAUSE:
    case EVQI_ITEM_RESUME: status = read_move(&r); break;
    case EVQI_ITEM_REPOST: status = read_repost(&r, item); break;
    case EVQI_ITEM_DELIVER: status = read_delivery(&r); break;
    case EVQI_ITEM_END: status = read_end(&r, item); break;
    case EVQI_ITEM_CANCEL:
    case EVQI_ITEM_SWEPT: status = read_cancel(&r); break;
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
