/* Replaying: making the log's outside calls, while an observer checks the bus against the log. Every call,
 * whether the replay, a handler or the game makes it, must match the item that is next. */
#include <errno.h>
#include <inttypes.h>

#include <evq/log.h>

#include "base/args.h"
#include "base/file.h"
#include "core/cancel.h"
#include "log/compare.h"
#include "log/log_reader.h"
#include "save/migration.h"

typedef struct replayer {
    evqi_observer observer;
    evq_bus *bus;
    evq_status status; /* EVQ_MORE until the replay ends */
    evqi_item next;
    uint64_t items_read;
    bool is_loading, is_sending;
    evq_replay_info info;
    evqi_buffer args; /* of the call being made, which must outlast the item that they came from */
    evqi_migration migration;
    evqi_log_reader reader;
} replayer;

static void fail(replayer *self, const evq_error *error) {
    if (self->status != EVQ_MORE) return;
    self->status = evqi_fail(self->bus, error->status, "%s%s",
                             error->status == EVQ_ERROR_DIVERGED ? "" : "the replay stops: ", error->message);
}

static void read_item(replayer *self) {
    evq_error error;
    self->items_read++;
    error.status = evqi_log_next(&self->reader, &self->next, &error);
    if (error.status != EVQ_OK) fail(self, &error);
}

/* ---- Events that cannot be replayed, for want of arguments ---- */

/* An event's note says that it is not on the bus. */
static bool *is_skipped(const evqi_logged *logged) {
    return logged->note;
}

static void mark_skipped(replayer *self) {
    *is_skipped(self->next.subject) = true;
    self->info.skipped++;
}

/* Reads an item, which must be of this kind for `skipped` to have had no effect. */
static bool read_harmless(replayer *self, evqi_item_kind kind, const evqi_logged *skipped) {
    read_item(self);
    if (self->status != EVQ_MORE || self->next.kind == kind) return self->status == EVQ_MORE;
    evq_error error = {EVQ_ERROR_DIVERGED, "the replay cannot go on: the log has no arguments for "};
    evqi_error_append_event(&error, skipped);
    evqi_error_append(&error, ", %sand it led to ",
                      self->reader.schema->types[skipped->now.event.type].is_local ? "which is @local, "
                                                                                   : "");
    evqi_error_append_item(&error, &self->next);
    fail(self, &error);
    return false;
}

static void skip_delivery(replayer *self) {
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
static bool pass_over(replayer *self) {
    const evqi_item *item = &self->next;
    if (item->kind == EVQI_ITEM_LOCAL) mark_skipped(self);
    if (item->kind == EVQI_ITEM_SAVED || item->kind == EVQI_ITEM_SWEPT) return true;
    if (!item->subject || !*is_skipped(item->subject)) return false;
    if (item->kind == EVQI_ITEM_DELIVER) {
        if (item->subject->now.period) evqi_skip_serial(self->bus);
        skip_delivery(self);
    } else if (item->kind != EVQI_ITEM_CANCEL && item->kind != EVQI_ITEM_LOCAL) {
        evqi_skip_serial(self->bus);
    }
    return true;
}

static void advance(replayer *self) {
    while (self->status == EVQ_MORE) {
        read_item(self);
        if (self->status == EVQ_MORE && !pass_over(self)) return;
    }
}

/* ---- Checking ---- */

static void check(replayer *self, const evqi_item *actual) {
    if (self->status != EVQ_MORE) return;
    static const evq_error preamble = {EVQ_ERROR_DIVERGED, "the replay differs: "};
    evq_error error = preamble;
    if (evqi_items_differ(&(evqi_comparison){"in the log", "now", &error}, &self->next, actual)) {
        if (self->info.skipped) evqi_error_append(&error, "; @local events have been skipped");
        fail(self, &error);
        return;
    }
    self->info.deliveries += actual->kind == EVQI_ITEM_DELIVER || actual->kind == EVQI_ITEM_SEND;
    if (actual->kind == EVQI_ITEM_DISPATCH || actual->kind == EVQI_ITEM_POLL) self->info.now = actual->now;
    advance(self);
}

static void check_call_made(evqi_observer *observer, const evqi_call *call) {
    replayer *self = (replayer *)observer;
    self->is_sending = call->kind == EVQI_CALL_SEND;
    if (call->kind != EVQI_CALL_REPLACE) {
        evqi_logged subject;
        const evqi_item actual = evqi_item_of_call(self->bus, call, &subject);
        check(self, &actual);
    } else if (!self->is_loading) {
        fail(self,
             &(evq_error){EVQ_ERROR_DIVERGED, "the replay differs: the game has loaded or restored the bus"});
    }
}

static void check_delivery(replayer *self, evqi_item_kind kind, const evq_event *event,
                           evqi_outcome outcome) {
    evqi_logged subject = {.now = {.event = *event}};
    check(self, &(evqi_item){.kind = kind, .subject = &subject, .outcome = outcome, .schema = event->schema});
}

static void check_begin(evqi_observer *observer, const evq_event *event) {
    replayer *self = (replayer *)observer;
    if (!self->is_sending) check_delivery(self, EVQI_ITEM_DELIVER, event, EVQI_HANDLED);
    self->is_sending = false;
}

static void check_end(evqi_observer *observer, const evq_event *event, evqi_outcome outcome) {
    check_delivery((replayer *)observer, EVQI_ITEM_END, event, outcome);
}

/* ---- Making calls ---- */

static evq_when when_of(const evq_pending *pending, evq_phase phase) {
    const evq_event *event = &pending->event;
    evq_when when = pending->is_next_frame ? evq_next_frame() : evq_at(event->time);
    if (pending->period) when = evq_with_period(when, pending->period);
    if (pending->is_skipping) when = evq_with_skipping(when);
    return evq_with_sender(evq_with_phase(evq_with_priority(when, event->priority), phase), event->sender);
}

/* Changes an event to today's schema, with arguments of its own. */
static evq_status migrate_logged(replayer *self, evq_event *event, evq_error *error) {
    evq_status status = evqi_migrate_event(&self->migration, &event->type, &event->args, error);
    if (status == EVQ_OK) status = evqi_migrate_phase(&self->migration, &event->phase, error);
    if (status != EVQ_OK) return status;
    const evq_struct_info *info = &self->bus->schema->types[event->type].args;
    size_t size = 0;
    status = evqi_args_measure(info, event->args, &size, error);
    if (status == EVQ_OK) status = evqi_buffer_reserve(&self->args, size, 0, error);
    if (status != EVQ_OK) return status;
    evqi_args_copy(info, event->args, self->args.data);
    event->args = self->args.data;
    event->schema = self->bus->schema;
    event->bus = self->bus;
    return EVQ_OK;
}

static evq_status make_event(replayer *self, evq_error *error) {
    const evqi_logged *logged = self->next.subject;
    evq_event event = logged->now.event;
    if (!event.args) {
        mark_skipped(self);
        if (self->next.kind == EVQI_ITEM_SEND) {
            skip_delivery(self);
        } else {
            pass_over(self);
        }
        advance(self);
        return EVQ_OK;
    }
    const evq_status status = migrate_logged(self, &event, error);
    if (status != EVQ_OK) return status;
    evq_bus *bus = evq_called_from(self->bus, logged->site.file, logged->site.line);
    if (self->next.kind == EVQI_ITEM_POST) {
        evq_post(bus, event.type, event.target, event.args, when_of(&logged->now, event.phase));
    } else if (event.hops--) {
        evq_forward(bus, &event, event.target);
    } else {
        evq_send(bus, event.type, event.target, event.args);
    }
    return EVQ_OK;
}

static evq_status reschedule(replayer *self, evq_error *error) {
    const evq_pending *pending = &self->next.subject->now;
    evq_phase phase = pending->event.phase;
    const evq_status status = evqi_migrate_phase(&self->migration, &phase, error);
    if (status == EVQ_OK) evq_reschedule(self->bus, pending->event.handle, when_of(pending, phase));
    return status;
}

static evq_status cancel_matching(replayer *self, evq_error *error) {
    evqi_filter filter = self->next.filter;
    const evq_status status =
        filter.type == EVQ_NO_TYPE ? EVQ_OK : evqi_migrate_type(&self->migration, &filter.type, error);
    if (status == EVQ_OK) evqi_cancel_matching(self->bus, filter);
    return status;
}

static evq_status dispatch(replayer *self, evq_error *error) {
    evqi_item item = self->next;
    const evq_status status =
        item.phase == EVQ_ALL_PHASES ? EVQ_OK : evqi_migrate_phase(&self->migration, &item.phase, error);
    if (status != EVQ_OK) return status;
    if (item.kind == EVQI_ITEM_POLL) {
        self->info.polled = evq_poll(self->bus, item.phase, item.now);
    } else {
        evq_dispatch_some(self->bus, item.phase, item.now,
                          item.budget < SIZE_MAX ? (size_t)item.budget : SIZE_MAX);
    }
    return EVQ_OK;
}

static void load(replayer *self) {
    self->is_loading = true;
    const evq_status status = evq_load(self->bus, self->reader.save.data, self->reader.save_size, NULL, NULL);
    self->is_loading = false;
    self->info.has_loaded = status == EVQ_OK;
    if (status != EVQ_OK) self->status = status;
}

static evq_status make_call(replayer *self, evq_error *error) {
    const evqi_item *item = &self->next;
    switch (item->kind) {
    case EVQI_ITEM_POST:
    case EVQI_ITEM_SEND: return make_event(self, error);
    case EVQI_ITEM_RESCHEDULE: return reschedule(self, error);
    case EVQI_ITEM_CANCEL_MATCHING: return cancel_matching(self, error);
    case EVQI_ITEM_DISPATCH:
    case EVQI_ITEM_POLL: return dispatch(self, error);
    case EVQI_ITEM_CANCEL: evq_cancel(self->bus, item->subject->now.event.handle); break;
    case EVQI_ITEM_PAUSE: evq_pause(self->bus, item->subject->now.event.handle); break;
    case EVQI_ITEM_RESUME: evq_resume(self->bus, item->subject->now.event.handle); break;
    case EVQI_ITEM_FORGET: evq_forget(self->bus, item->filter.target); break;
    case EVQI_ITEM_SAVE:
        load(self);
        advance(self);
        break;
    case EVQI_ITEM_LOG_END: self->status = EVQ_OK; break;
    default: break;
    }
    return EVQ_OK;
}

static void step(replayer *self) {
    for (bool is_done = false; !is_done && self->status == EVQ_MORE;) {
        const evqi_item_kind kind = self->next.kind;
        const uint64_t items_read = self->items_read;
        evq_error error;
        if (make_call(self, &error) != EVQ_OK) {
            fail(self, &error);
        } else if (self->status == EVQ_MORE && self->items_read == items_read) {
            evqi_error_set(&error, EVQ_ERROR_DIVERGED, "the replay differs: the bus refuses ");
            evqi_error_append_item(&error, &self->next);
            fail(self, &error);
        }
        is_done = kind == EVQI_ITEM_DISPATCH || kind == EVQI_ITEM_POLL || kind == EVQI_ITEM_SAVE;
    }
}

/* ---- Starting and stopping ---- */

static void destroy_replayer(evqi_observer *observer) {
    replayer *self = (replayer *)observer;
    evqi_migration_destroy(&self->migration);
    evqi_buffer_release(&self->args);
    evqi_log_close(&self->reader);
    evqi_release(self->bus, self, sizeof *self);
}

static evq_status check_can_replay(evq_bus *bus, bool has_source, const char *function) {
    const evq_status status = evqi_check_idle(bus, function);
    if (status != EVQ_OK) return status;
    if (!has_source) return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "%s: the source is NULL", function);
    return evqi_observer_find(bus, destroy_replayer)
               ? evqi_fail(bus, EVQ_ERROR_BUSY, "the bus is in a replay already")
               : EVQ_OK;
}

static evq_status read_first_save(replayer *self, const char *name) {
    evq_bus *bus = self->bus;
    evq_error error;
    evq_status status = evqi_log_next(&self->reader, &self->next, &error);
    if (status == EVQ_OK && self->reader.is_bare_save)
        status = evqi_error_set(&error, EVQ_ERROR_MALFORMED, "it is a save, not a log");
    if (status == EVQ_OK)
        status =
            evqi_migration_init(&self->migration, self->reader.schema, bus->schema, &bus->memory, &error);
    return status == EVQ_OK ? EVQ_OK : evqi_fail(bus, status, "cannot replay %s: %s", name, error.message);
}

/* It closes `file`, unless that is NULL, in any case. */
static evq_status start_replayer(evq_bus *bus, evq_input input, FILE *file, const char *name) {
    replayer *self = evqi_allocate(bus, sizeof *self);
    if (!self) {
        if (file) fclose(file);
        return evqi_fail_for_memory(bus, "start", "a replay");
    }
    *self = (replayer){
        .observer = {.call = check_call_made,
                     .begin = check_begin,
                     .end = check_end,
                     .destroy = destroy_replayer},
        .bus = bus,
        .args = {.memory = &bus->memory},
    };
    evqi_log_open(&self->reader, input, file, &bus->memory, sizeof(bool));
    self->status = read_first_save(self, name);
    if (self->status == EVQ_OK) load(self);
    const evq_status status = self->status;
    if (status != EVQ_OK) {
        destroy_replayer(&self->observer);
        return status;
    }
    self->status = EVQ_MORE;
    self->info.now = evq_now(bus, 0);
    evqi_observer_attach(bus, &self->observer);
    advance(self);
    return EVQ_OK;
}

evq_status evq_replay_stream(evq_bus *bus, evq_input input) {
    const evq_status status = check_can_replay(bus, input.read != NULL, __func__);
    return status == EVQ_OK ? start_replayer(bus, input, NULL, "the stream") : status;
}

#ifndef EVQ_NO_FILES
evq_status evq_replay_file(evq_bus *bus, const char *path) {
    const evq_status status = check_can_replay(bus, path != NULL, __func__);
    if (status != EVQ_OK) return status;
    FILE *file = evqi_file_open(path, "rb");
    if (!file) return evqi_fail(bus, EVQ_ERROR_IO, "cannot replay %s: %s", path, strerror(errno));
    return start_replayer(bus, evqi_file_input(file), file, path);
}
#endif

evq_status evq_replay_step(evq_bus *bus, evq_replay_info *info) {
    if (info) *info = (evq_replay_info){0};
    const evq_status status = evqi_check_idle(bus, __func__);
    if (status != EVQ_OK) return status;
    replayer *self = (replayer *)evqi_observer_find(bus, destroy_replayer);
    if (!self) return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_replay_step: no replay has been started");
    self->info.polled = NULL;
    self->info.has_loaded = false;
    step(self);
    if (info) *info = self->info;
    return self->status;
}

evq_status evq_replay_stop(evq_bus *bus) {
    const evq_status status = evqi_check_idle(bus, __func__);
    if (status == EVQ_OK) evqi_observer_end(bus, evqi_observer_find(bus, destroy_replayer));
    return status;
}
