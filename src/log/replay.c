/* Replaying: making the calls that the recorded game made from outside handlers. */
#include <errno.h>

#include "base/file.h"
#include "core/cancel.h"
#include "log/replayer.h"

/* ---- Making calls, each once the next item's migration is prepared ---- */

static evq_when when_of(const evq_pending *pending, evq_phase phase) {
    const evq_event *event = &pending->event;
    evq_when when = pending->is_next_frame ? evq_next_frame() : evq_at(event->time);
    if (pending->period) when = evq_with_period(when, pending->period);
    if (pending->is_skipping) when = evq_with_skipping(when);
    return evq_with_sender(evq_with_phase(evq_with_priority(when, event->priority), phase), event->sender);
}

static evq_status keep_args(evqi_replayer *self, evq_event *event, evq_error *error) {
    const evq_struct_info *info = &event->schema->types[event->type].args;
    size_t size = 0;
    evq_status status = evqi_args_measure(info, event->args, &size, error);
    if (status == EVQ_OK) status = evqi_buffer_reserve_room(&self->args, size, error);
    if (status != EVQ_OK) return status;
    void *copy = evqi_buffer_room(&self->args).data;
    evqi_args_copy(info, event->args, copy);
    event->args = copy;
    return EVQ_OK;
}

static evq_status make_event(evqi_replayer *self, evq_error *error) {
    const evqi_logged *logged = self->next.subject;
    EVQI_ASSERT(logged->tables); /* only a handler reposts */
    evq_event event = logged->now.event;
    if (!event.args) {
        evqi_replay_skip_event(self);
        return EVQ_OK;
    }
    evqi_migration *migration = &logged->tables->migration;
    evq_status status = evqi_migrate_event(migration, &event.type, &event.args, error);
    if (status == EVQ_OK) status = evqi_migrate_phase(migration, &event.phase, error);
    event.schema = migration->today;
    event.bus = self->bus;
    if (status == EVQ_OK && self->next.kind == EVQI_ITEM_SEND) status = keep_args(self, &event, error);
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

static evq_status reschedule(evqi_replayer *self, evq_error *error) {
    const evq_pending *pending = &self->next.subject->now;
    evq_phase phase = pending->event.phase;
    const evq_status status = evqi_migrate_phase(&self->next.tables->migration, &phase, error);
    if (status == EVQ_OK) evq_reschedule(self->bus, pending->event.handle, when_of(pending, phase));
    return status;
}

static evq_status cancel_matching(evqi_replayer *self, evq_error *error) {
    evqi_filter filter = self->next.filter;
    const evq_status status = filter.type == EVQ_NO_TYPE
                                  ? EVQ_OK
                                  : evqi_migrate_type(&self->next.tables->migration, &filter.type, error);
    if (status == EVQ_OK) evqi_cancel_matching(self->bus, filter);
    return status;
}

static evq_status dispatch(evqi_replayer *self, evq_error *error) {
    evqi_item item = self->next;
    const evq_status status = item.phase == EVQ_ALL_PHASES
                                  ? EVQ_OK
                                  : evqi_migrate_phase(&item.tables->migration, &item.phase, error);
    if (status != EVQ_OK) return status;
    if (item.kind == EVQI_ITEM_POLL) {
        self->info.polled = evq_poll(self->bus, item.phase, item.now);
    } else if (item.kind == EVQI_ITEM_DISPATCH) {
        evq_dispatch_some(self->bus, item.phase, item.now,
                          item.budget < SIZE_MAX ? (size_t)item.budget : SIZE_MAX);
    } else {
        (void)(item.budget == 1 ? evq_step(self->bus) : evq_run(self->bus, item.now));
        self->info.now = evq_now(self->bus, 0);
    }
    return EVQ_OK;
}

static evq_status load(evqi_replayer *self, evq_error *error) {
    self->is_unchecked = true;
    const evq_status status = evqi_log_load(&self->reader, error);
    self->is_unchecked = false;
    self->info.has_loaded = status == EVQ_OK;
    return status;
}

/* A load holds the old events beside the new, and the recorded game's restore did not have to. A saved event
 * is over a third of the size of a pending one. */
static evq_status reload(evqi_replayer *self, evq_error *error) {
    if (self->next.save_size > (evqi_memory_cap(self->bus) - evq_get_stats(self->bus).bytes) / 3) {
        self->is_unchecked = true;
        evq_cancel_all(self->bus);
    }
    const evq_status status = load(self, error);
    if (status == EVQ_OK) evqi_replay_advance(self);
    return status;
}

/* Only the game has a module's code. So it is told, and if it does nothing the replay goes on as best it can:
 * without a module that was added, or with one that was removed, but not with its events. */
static void follow_module(evqi_replayer *self) {
    const bool is_added = self->next.kind == EVQI_ITEM_ADD_MODULE;
    if (self->is_announced || evqi_replay_has_module(self, self->next.module) == is_added) {
        self->is_unchecked = true;
        evqi_replay_advance(self);
        self->is_unchecked = false;
        return;
    }
    self->is_announced = true;
    memcpy(self->module, self->next.module, strlen(self->next.module) + 1);
    *(is_added ? &self->info.added_module : &self->info.removed_module) = self->module;
}

static evq_status make_call(evqi_replayer *self, evq_error *error) {
    const evqi_item *item = &self->next;
    const evq_status status = item->tables ? evqi_replay_prepare(self, item->tables, error) : EVQ_OK;
    if (status != EVQ_OK) return status;
    switch (item->kind) {
    case EVQI_ITEM_POST:
    case EVQI_ITEM_SEND: return make_event(self, error);
    case EVQI_ITEM_RESCHEDULE: return reschedule(self, error);
    case EVQI_ITEM_CANCEL_MATCHING: return cancel_matching(self, error);
    case EVQI_ITEM_DISPATCH:
    case EVQI_ITEM_POLL:
    case EVQI_ITEM_RUN: return dispatch(self, error);
    case EVQI_ITEM_SAVE: return reload(self, error);
    case EVQI_ITEM_CANCEL: evq_cancel(self->bus, item->subject->now.event.handle); break;
    case EVQI_ITEM_PAUSE: evq_pause(self->bus, item->subject->now.event.handle); break;
    case EVQI_ITEM_RESUME: evq_resume(self->bus, item->subject->now.event.handle); break;
    case EVQI_ITEM_FORGET: evq_forget(self->bus, item->filter.target); break;
    case EVQI_ITEM_ADD_MODULE:
    case EVQI_ITEM_REMOVE_MODULE: follow_module(self); break;
    case EVQI_ITEM_LOG_END: self->status = EVQ_OK; break;
    default: break;
    }
    return EVQ_OK;
}

static void step(evqi_replayer *self) {
    for (bool is_done = false; !is_done && self->status == EVQ_MORE;) {
        const uint64_t items_read = self->items_read;
        evq_error error;
        is_done = evqi_item_begins_dispatch(&self->next) || self->next.kind == EVQI_ITEM_SAVE;
        if (make_call(self, &error) != EVQ_OK) {
            evqi_replay_fail(self, &error);
        } else if (self->is_announced) {
            is_done = true;
        } else if (self->status == EVQ_MORE && self->items_read == items_read) {
            evqi_error_set(&error, EVQ_ERROR_DIVERGED, "the replay differs: the bus refuses ");
            evqi_error_append_item(&error, &self->next);
            evqi_replay_fail(self, &error);
        }
    }
}

/* ---- Starting and stopping ---- */

static void destroy_replayer(evqi_observer *observer) {
    evqi_replayer *self = (evqi_replayer *)observer;
    evqi_recall_clear(&self->recall);
    evqi_buffer_release(&self->args);
    evqi_log_close(&self->reader);
    evqi_release(self->bus, self, sizeof *self);
}

static evq_status check_can_replay(evq_bus *bus, bool has_source, const char *function) {
    const evq_status status = evqi_check_idle(bus, function);
    if (status != EVQ_OK) return status;
    if (!has_source) return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "%s: the source is NULL", function);
    return evqi_observer_find(bus, EVQI_REPLAYER)
               ? evqi_fail(bus, EVQ_ERROR_BUSY, "the bus is in a replay already")
               : EVQ_OK;
}

/* It closes `file`, unless that is NULL, in any case. */
static evq_status start_replayer(evq_bus *bus, evq_input input, FILE *file, const char *name) {
    evqi_replayer *self = evqi_allocate(bus, sizeof *self);
    if (!self) {
        if (file) fclose(file);
        return evqi_fail_for_memory(bus, "start", "a replay");
    }
    *self = (evqi_replayer){
        .observer = evqi_replay_observer(destroy_replayer),
        .bus = bus,
        .module_changes = 1,
        .args = {.memory = &bus->memory},
        .recall = {.bus = bus},
    };
    evqi_log_open(&self->reader, input, file, &bus->memory, 0);
    self->reader.recall = &self->recall;
    evq_error error;
    evq_status status = evqi_log_next(&self->reader, &self->next, &error);
    if (status == EVQ_OK) status = load(self, &error);
    if (status != EVQ_OK) {
        destroy_replayer(&self->observer);
        return evqi_fail(bus, status, "cannot replay %s: %s", name, error.message);
    }
    self->status = EVQ_MORE;
    self->info.now = evq_now(bus, 0);
    evqi_observer_attach(bus, &self->observer);
    evqi_replay_advance(self);
    evqi_replay_pass_added_modules(self);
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
    evqi_replayer *self = (evqi_replayer *)evqi_observer_find(bus, EVQI_REPLAYER);
    if (!self) return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_replay_step: no replay has been started");
    self->info.polled = NULL;
    self->info.has_loaded = false;
    self->info.added_module = self->info.removed_module = NULL;
    step(self);
    if (info) *info = self->info;
    return self->status;
}

evq_status evq_replay_stop(evq_bus *bus) {
    const evq_status status = evqi_check_idle(bus, __func__);
    if (status == EVQ_OK) evqi_observer_end(bus, evqi_observer_find(bus, EVQI_REPLAYER));
    return status;
}
