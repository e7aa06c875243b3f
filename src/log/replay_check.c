/* Following a log while an observer checks the bus against it. Every call, whether the replay, a handler or
 * the game makes it, must match the item that is next. */
#include "base/schema.h"
#include "log/compare.h"
#include "log/replayer.h"

bool evqi_replay_has_module(const evqi_replayer *self, const char *name) {
    return evqi_find_module(evq_get_schema(self->bus), name, strlen(name)).schema != NULL;
}

/* A module that the recorded bus had at this point, and this one lacks, or NULL. */
static const char *find_missing_module(const evqi_replayer *self) {
    for (evq_type number = 0; number < self->reader.types.count; number++) {
        const evqi_log_type *type = evqi_log_type_at(&self->reader.types, number);
        if (type && *type->tables->module && !evqi_replay_has_module(self, type->tables->module))
            return type->tables->module;
    }
    return NULL;
}

void evqi_replay_fail(evqi_replayer *self, const evq_error *error) {
    if (self->status != EVQ_MORE) return;
    const char *missing = error->status == EVQ_ERROR_DIVERGED ? find_missing_module(self) : NULL;
    if (missing) {
        self->status =
            evqi_fail(self->bus, error->status, "without the module `%s`, %s", missing, error->message);
    } else {
        self->status =
            evqi_fail(self->bus, error->status, "%s%s",
                      error->status == EVQ_ERROR_DIVERGED ? "" : "the replay stops: ", error->message);
    }
}

static void read_item(evqi_replayer *self) {
    evq_error error;
    self->items_read++;
    self->is_announced = false;
    error.status = evqi_log_next(&self->reader, &self->next, &error);
    if (error.status != EVQ_OK) evqi_replay_fail(self, &error);
}

/* ---- Today's schema ---- */

evq_status evqi_replay_prepare(evqi_replayer *self, evqi_tables *tables, evq_error *error) {
    if (tables->migrated_at == self->module_changes) return EVQ_OK;
    evqi_migration_destroy(&tables->migration);
    const evq_status status = evqi_migration_init(&tables->migration, tables->schema,
                                                  evq_get_schema(self->bus), &self->bus->memory, error);
    tables->migrated_at = status == EVQ_OK ? self->module_changes : 0;
    return status;
}

/* Whether the next item is about the same type as `actual`. Its migration must be prepared. */
static bool has_same_type(const evqi_replayer *self, const evqi_item *actual) {
    const evqi_item *next = &self->next;
    evq_type type = evqi_item_type(next);
    if (type == EVQ_NO_TYPE || !next->tables ||
        evqi_migrate_type(&next->tables->migration, &type, NULL) == EVQ_OK)
        return type == evqi_item_type(actual);
    /* A save's rules do not find a type that has moved to a module with nothing to save. */
    return evqi_item_type(actual) != EVQ_NO_TYPE &&
           strcmp(evqi_item_type_name(next), evqi_plain_name(evqi_item_type_name(actual))) == 0;
}

/* The log's type that has become this one, or NULL. */
static const evq_type_info *find_recorded_type(evqi_replayer *self, evq_type today) {
    for (evq_type number = 0; number < self->reader.types.count; number++) {
        const evqi_log_type *recorded = evqi_log_type_at(&self->reader.types, number);
        if (!recorded || evqi_replay_prepare(self, recorded->tables, NULL) != EVQ_OK) continue;
        evq_type type = recorded->type;
        if (evqi_migrate_type(&recorded->tables->migration, &type, NULL) == EVQ_OK && type == today)
            return &recorded->tables->schema->types[recorded->type];
    }
    return NULL;
}

/* ---- Events that cannot be replayed, for want of arguments ---- */

static void note_skipped(evqi_replayer *self) {
    evq_error error;
    if (evqi_recall_skip(&self->recall, self->next.subject, &error) != EVQ_OK) evqi_replay_fail(self, &error);
}

/* Reads an item, which must be of this kind for `skipped` to have had no effect. */
static bool read_harmless(evqi_replayer *self, evqi_item_kind kind, const evqi_logged *skipped) {
    read_item(self);
    if (self->status != EVQ_MORE || self->next.kind == kind) return self->status == EVQ_MORE;
    const evq_event *event = &skipped->now.event;
    evq_error error = {EVQ_ERROR_DIVERGED, "the replay cannot go on: the log has no arguments for "};
    evqi_error_append_event(&error, skipped);
    evqi_error_append(&error, ", %sand it led to ",
                      event->schema->types[event->type].is_local ? "which is @local, " : "");
    evqi_error_append_item(&error, &self->next);
    evqi_replay_fail(self, &error);
    return false;
}

static void skip_delivery(evqi_replayer *self) {
    evqi_logged *skipped = evqi_logged_retain(self->next.subject);
    if (read_harmless(self, EVQI_ITEM_END, skipped) && self->reader.polled == skipped) {
        /* Without it, the poll that returned it and the next are one. */
        if (read_harmless(self, EVQI_ITEM_DISPATCH_END, skipped))
            read_harmless(self, EVQI_ITEM_POLL, skipped);
    }
    evqi_events_release(&self->reader.events, skipped);
}

/* Does what must be done for an item that the bus will not match, or returns false. Whatever took a place in
 * the order of posting takes one now too, so that later events get their recorded handles. */
static bool pass_over(evqi_replayer *self) {
    const evqi_logged *subject = self->next.subject;
    if (!subject) return false;
    const bool is_skipped = evqi_recall_is_skipped(&self->recall, subject);
    switch (self->next.kind) {
    case EVQI_ITEM_LOCAL:
        self->info.skipped++;
        note_skipped(self);
        return true;
    case EVQI_ITEM_SWEPT:
        if (is_skipped) evqi_recall_drop(&self->recall, subject);
        if (!is_skipped && self->is_unchecked) evq_cancel(self->bus, subject->now.event.handle);
        return true;
    case EVQI_ITEM_CANCEL:
        if (is_skipped) evqi_recall_drop(&self->recall, subject);
        return is_skipped;
    case EVQI_ITEM_RESCHEDULE:
    case EVQI_ITEM_PAUSE:
    case EVQI_ITEM_RESUME:
        if (!is_skipped) return false;
        evqi_skip_serial(self->bus);
        note_skipped(self);
        return true;
    case EVQI_ITEM_DELIVER:
        if (!is_skipped) return false;
        if (subject->now.period) {
            evqi_skip_serial(self->bus);
        } else {
            evqi_recall_drop(&self->recall, subject);
        }
        skip_delivery(self);
        return true;
    default: return false;
    }
}

void evqi_replay_advance(evqi_replayer *self) {
    while (self->status == EVQ_MORE) {
        read_item(self);
        if (self->status == EVQ_MORE && !pass_over(self)) return;
    }
}

void evqi_replay_skip_event(evqi_replayer *self) {
    self->info.skipped++;
    if (self->next.kind == EVQI_ITEM_SEND) {
        skip_delivery(self);
    } else {
        evqi_skip_serial(self->bus);
        note_skipped(self);
    }
    evqi_replay_advance(self);
}

void evqi_replay_pass_added_modules(evqi_replayer *self) {
    while (self->status == EVQ_MORE && self->next.kind == EVQI_ITEM_ADD_MODULE &&
           evqi_replay_has_module(self, self->next.module))
        evqi_replay_advance(self);
}

/* ---- Checking ---- */

static bool find_difference(evqi_replayer *self, const evqi_item *actual, evq_error *error) {
    static const evq_error preamble = {EVQ_ERROR_DIVERGED, "the replay differs: "};
    *error = preamble;
    return evqi_items_differ(&(evqi_comparison){"in the log", "now", error}, &self->next, actual,
                             has_same_type(self, actual));
}

static bool differs(evqi_replayer *self, const evqi_item *actual, evq_error *error) {
    const evqi_item *next = &self->next;
    if (next->tables && evqi_replay_prepare(self, next->tables, error) != EVQ_OK) return true;
    if (!find_difference(self, actual, error)) return false;
    if (next->kind != EVQI_ITEM_POST || next->tables) return true;
    /* A repost has the arguments of the bus's event, and today those may be more than the log had. */
    next->subject->recorded_as = find_recorded_type(self, evqi_item_type(next));
    return find_difference(self, actual, error);
}

static void check(evqi_replayer *self, const evqi_item *actual) {
    evqi_replay_pass_added_modules(self);
    if (self->status != EVQ_MORE) return;
    evq_error error;
    if (differs(self, actual, &error)) {
        if (self->info.skipped) evqi_error_append(&error, "; @local events have been skipped");
        evqi_replay_fail(self, &error);
        return;
    }
    self->info.deliveries += actual->kind == EVQI_ITEM_DELIVER || actual->kind == EVQI_ITEM_SEND;
    if (actual->kind == EVQI_ITEM_DISPATCH || actual->kind == EVQI_ITEM_POLL) self->info.now = actual->now;
    evqi_replay_advance(self);
}

/* The game may remove what the log does not. That is a difference only once something is missed. */
static void note_removal(evqi_replayer *self, const char *name) {
    evqi_replay_pass_added_modules(self);
    if (self->status == EVQ_MORE && self->next.kind == EVQI_ITEM_REMOVE_MODULE &&
        !strcmp(self->next.module, name))
        evqi_replay_advance(self);
}

static void check_call_made(evqi_observer *observer, const evqi_call *call) {
    evqi_replayer *self = (evqi_replayer *)observer;
    self->is_sending = call->kind == EVQI_CALL_SEND;
    if (self->is_unchecked) return;
    if (call->kind == EVQI_CALL_ADD_MODULE || call->kind == EVQI_CALL_REMOVE_MODULE) {
        if (call->kind == EVQI_CALL_REMOVE_MODULE) note_removal(self, call->module.schema->name);
        self->module_changes++;
    } else if (call->kind == EVQI_CALL_REPLACE) {
        evqi_replay_fail(self, &(evq_error){EVQ_ERROR_DIVERGED,
                                            "the replay differs: the game has loaded or restored the bus"});
    } else {
        evqi_logged subject;
        const evqi_item actual = evqi_item_of_call(self->bus, call, &subject);
        check(self, &actual);
    }
}

static void check_delivery(evqi_replayer *self, evqi_item_kind kind, const evq_event *event,
                           evqi_outcome outcome) {
    const evq_type_info *type = &event->schema->types[event->type];
    evqi_logged subject = {.now = {.event = *event}};
    if (kind == EVQI_ITEM_END && type->is_query &&
        evqi_args_measure(&type->args, event->args, &(size_t){0}, NULL) == EVQ_OK)
        subject.answer = &subject;
    check(self, &(evqi_item){.kind = kind, .subject = &subject, .outcome = outcome, .schema = event->schema});
}

static void check_begin(evqi_observer *observer, const evq_event *event) {
    evqi_replayer *self = (evqi_replayer *)observer;
    if (!self->is_sending) check_delivery(self, EVQI_ITEM_DELIVER, event, EVQI_HANDLED);
    self->is_sending = false;
}

static void check_end(evqi_observer *observer, const evq_event *event, evqi_outcome outcome) {
    check_delivery((evqi_replayer *)observer, EVQI_ITEM_END, event, outcome);
}

evqi_observer evqi_replay_observer(void (*destroy)(evqi_observer *observer)) {
    return (evqi_observer){.call = check_call_made,
                           .begin = check_begin,
                           .end = check_end,
                           .destroy = destroy,
                           .kind = EVQI_REPLAYER};
}
