/* Recording: an observer that feeds a log writer. */
#include <errno.h>

#include <evq/log.h>

#include "base/event.h"
#include "base/file.h"
#include "log/writer.h"

enum { DEFAULT_FLUSH_INTERVAL = 8, DEFAULT_BLOCK_SIZE = 64 << 10 };

typedef struct recorder {
    evqi_observer observer;
    bool is_sending;       /* the next delivery is the send just recorded */
    bool is_cancelling;    /* the next cancelled event is the one just recorded */
    bool is_dispatch_open; /* as it is between the polls of one loop */
    uint32_t flush_interval, unflushed_dispatches;
    FILE *file; /* if the recorder opened it */
    evqi_log_writer writer;
} recorder;

/* Flushing as a dispatch begins, rather than as it ends, lets a replay reach a crash in its handlers. */
static void count_dispatch(recorder *self, bool is_poll) {
    if ((is_poll && self->is_dispatch_open) || ++self->unflushed_dispatches < self->flush_interval) return;
    self->unflushed_dispatches = 0;
    evqi_log_flush(&self->writer);
}

/* It stays attached, for evq_record_stop to find. */
static void stop_observing(evqi_observer *observer) {
    *observer = (evqi_observer){.destroy = observer->destroy, .next = observer->next, .kind = observer->kind};
}

EVQ_NOINLINE static void record_call(recorder *self, const evqi_call *call) {
    evq_bus *bus = self->writer.bus;
    evqi_logged subject;
    const evqi_item item = evqi_item_of_call(bus, call, &subject);
    if (item.kind == EVQI_ITEM_ADD_MODULE) {
        if (!evqi_log_add_module(&self->writer, call->module)) stop_observing(&self->observer);
    } else if (item.kind == EVQI_ITEM_REMOVE_MODULE) {
        evqi_log_remove_module(&self->writer, call->module);
    } else {
        evqi_log_write_item(&self->writer, &item);
    }
    self->is_sending = item.kind == EVQI_ITEM_SEND;
    self->is_cancelling = item.kind == EVQI_ITEM_CANCEL;
    if (evqi_item_begins_dispatch(&item)) count_dispatch(self, item.kind == EVQI_ITEM_POLL);
    if (item.kind == EVQI_ITEM_DISPATCH_END) self->is_dispatch_open = evqi_open_dispatch(bus).is_open;
}

EVQ_NOINLINE static bool record_plain_post(evqi_observer *observer, const evqi_plain_post *post) {
    return evqi_log_write_quick_post(&((recorder *)observer)->writer, post);
}

static void record_any_call(evqi_observer *observer, const evqi_call *call) {
    recorder *self = (recorder *)observer;
    const evq_bus *bus = self->writer.bus;
    const evq_event *event = call->event;
    if (call->kind == EVQI_CALL_POST && call->when.flags <= EVQ_WHEN_AT && !evqi_is_admitting(bus)) {
        const evqi_plain_post post = {
            event->type, event->target, event->handle.id, evqi_clock(bus, event->phase),
            event->time, event->args,   call->site};
        if (record_plain_post(observer, &post)) return;
    }
    record_call(self, call);
}

static void record_cancelled(evqi_observer *observer, const evq_event *event) {
    recorder *self = (recorder *)observer;
    if (!self->is_cancelling) evqi_log_write_handle(&self->writer, EVQI_ITEM_SWEPT, event->handle);
}

static void record_begin(evqi_observer *observer, const evq_event *event) {
    recorder *self = (recorder *)observer;
    if (EVQ_UNLIKELY(self->is_sending)) {
        self->is_sending = false;
    } else {
        evqi_log_write_delivery(&self->writer, event);
    }
}

static void record_end(evqi_observer *observer, const evq_event *event, evqi_outcome outcome) {
    evqi_log_writer *writer = &((recorder *)observer)->writer;
    if (!writer->running && event->schema->types[event->type].is_query) {
        evqi_log_write_answer(writer, event, outcome);
    } else {
        evqi_log_write_end(writer, outcome);
    }
}

/* ---- Starting and stopping ---- */

static void release_recorder(recorder *self) {
    evqi_log_writer_destroy(&self->writer);
    evqi_release(self->writer.bus, self, sizeof *self);
}

static evq_status finish_recorder(recorder *self) {
    evqi_log_finish(&self->writer);
    evq_status status = self->writer.status;
    if (self->file && fclose(self->file) != 0 && status == EVQ_OK)
        status = evqi_fail(self->writer.bus, EVQ_ERROR_IO, "cannot close the log: %s", strerror(errno));
    release_recorder(self);
    return status;
}

static void destroy_recorder(evqi_observer *observer) {
    finish_recorder((recorder *)observer);
}

static evq_status check_can_record(evq_bus *bus, bool has_destination, const char *function) {
    const evq_status status = evqi_check_idle(bus, function);
    if (status != EVQ_OK) return status;
    if (!has_destination) return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "%s: the destination is NULL", function);
    if (evqi_observer_find(bus, EVQI_RECORDER))
        return evqi_fail(bus, EVQ_ERROR_BUSY, "the bus is being recorded already");
    return EVQ_OK;
}

static evq_status start_recorder(evq_bus *bus, evq_output output, FILE *file,
                                 const evq_record_options *options) {
    const evq_record_options settings = options ? *options : (evq_record_options){0};
    recorder *self = evqi_allocate(bus, sizeof *self);
    if (!self) return evqi_fail_for_memory(bus, "start", "recording");
    *self = (recorder){
        .observer = {.call = record_any_call,
                     .plain_post = record_plain_post,
                     .cancelled = record_cancelled,
                     .begin = record_begin,
                     .end = record_end,
                     .destroy = destroy_recorder,
                     .kind = EVQI_RECORDER},
        .flush_interval = settings.flush_interval ? settings.flush_interval : DEFAULT_FLUSH_INTERVAL,
        .file = file,
    };
    const evq_status status =
        evqi_log_writer_init(&self->writer, bus, output, file != NULL,
                             settings.block_size ? settings.block_size : DEFAULT_BLOCK_SIZE);
    if (status == EVQ_OK) {
        evqi_observer_attach(bus, &self->observer);
    } else {
        release_recorder(self);
    }
    return status;
}

evq_status evq_record_stream(evq_bus *bus, evq_output output, const evq_record_options *options) {
    const evq_status status = check_can_record(bus, output.write != NULL, __func__);
    return status == EVQ_OK ? start_recorder(bus, output, NULL, options) : status;
}

#ifndef EVQ_NO_FILES
evq_status evq_record_file(evq_bus *bus, const char *path, const evq_record_options *options) {
    evq_status status = check_can_record(bus, path != NULL, __func__);
    if (status != EVQ_OK) return status;
    FILE *file = evqi_file_open(path, "wb");
    if (!file) return evqi_fail(bus, EVQ_ERROR_IO, "cannot record to %s: %s", path, strerror(errno));
    /* Blocks are large already, and one that lingered in a buffer would be lost in a crash. */
    setvbuf(file, NULL, _IONBF, 0);
    status = start_recorder(bus, evqi_file_output(file), file, options);
    if (status != EVQ_OK) fclose(file);
    return status;
}
#endif

evq_status evq_record_flush(evq_bus *bus) {
    if (!evqi_check_bus(bus, __func__)) return EVQ_ERROR_ARGUMENT;
    recorder *self = (recorder *)evqi_observer_find(bus, EVQI_RECORDER);
    if (!self) return EVQ_OK;
    evqi_log_flush(&self->writer);
    return self->writer.status;
}

evq_status evq_record_stop(evq_bus *bus) {
    const evq_status status = evqi_check_idle(bus, __func__);
    evqi_observer *observer = status == EVQ_OK ? evqi_observer_find(bus, EVQI_RECORDER) : NULL;
    if (!observer) return status;
    evqi_observer_detach(bus, observer);
    return finish_recorder((recorder *)observer);
}
