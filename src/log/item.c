#include "log/item.h"

#include <inttypes.h>

static evqi_item_kind kind_of(evqi_call_kind kind) {
    switch (kind) {
    case EVQI_CALL_POST: return EVQI_ITEM_POST;
    case EVQI_CALL_SEND: return EVQI_ITEM_SEND;
    case EVQI_CALL_CANCEL: return EVQI_ITEM_CANCEL;
    case EVQI_CALL_CANCEL_MATCHING: return EVQI_ITEM_CANCEL_MATCHING;
    case EVQI_CALL_FORGET: return EVQI_ITEM_FORGET;
    case EVQI_CALL_RESCHEDULE: return EVQI_ITEM_RESCHEDULE;
    case EVQI_CALL_PAUSE: return EVQI_ITEM_PAUSE;
    case EVQI_CALL_RESUME: return EVQI_ITEM_RESUME;
    case EVQI_CALL_DISPATCH: return EVQI_ITEM_DISPATCH;
    case EVQI_CALL_POLL: return EVQI_ITEM_POLL;
    case EVQI_CALL_DISPATCH_END: return EVQI_ITEM_DISPATCH_END;
    case EVQI_CALL_RUN: return EVQI_ITEM_RUN;
    case EVQI_CALL_ADD_MODULE: return EVQI_ITEM_ADD_MODULE;
    case EVQI_CALL_REMOVE_MODULE: return EVQI_ITEM_REMOVE_MODULE;
    case EVQI_CALL_REPLACE: break;
    }
    return EVQI_ITEM_SAVE;
}

static evq_pending pending_of_post(const evq_bus *bus, const evq_event *event, const evq_when *when) {
    const bool repeats = when->flags & EVQ_WHEN_PERIOD;
    return (evq_pending){
        .event = *event,
        .time_left = event->time - evq_now(bus, event->phase),
        .period = repeats ? when->period : 0,
        .is_skipping = repeats && when->flags & EVQ_WHEN_SKIPPING,
        .is_next_frame = when->flags & EVQ_WHEN_NEXT_FRAME,
    };
}

evqi_item evqi_item_of_call(evq_bus *bus, const evqi_call *call, evqi_logged *subject) {
    evqi_item item = {.kind = kind_of(call->kind), .schema = evq_get_schema(bus)};
    switch (item.kind) {
    case EVQI_ITEM_POST: subject->now = pending_of_post(bus, call->event, &call->when); break;
    case EVQI_ITEM_SEND: subject->now = (evq_pending){.event = *call->event}; break;
    case EVQI_ITEM_CANCEL:
    case EVQI_ITEM_RESCHEDULE:
    case EVQI_ITEM_PAUSE:
    case EVQI_ITEM_RESUME: {
        evqi_entry entry;
        evqi_find_entry(bus, call->handle, &entry);
        subject->now = evqi_pending_of(&entry, evq_now(bus, entry.phase), item.schema);
        break;
    }
    case EVQI_ITEM_ADD_MODULE:
    case EVQI_ITEM_REMOVE_MODULE: item.module = call->module.schema->name; return item;
    default:
        item.filter = call->filter;
        item.phase = call->phase;
        item.now = call->now;
        item.budget = call->budget;
        return item;
    }
    subject->number = subject->by_handle.handle = 0;
    subject->answer = NULL;
    subject->site = call->site;
    item.subject = subject;
    return item;
}

evq_type evqi_item_type(const evqi_item *item) {
    if (item->subject) return item->subject->now.event.type;
    return item->kind == EVQI_ITEM_CANCEL_MATCHING ? item->filter.type : EVQ_NO_TYPE;
}

const char *evqi_item_type_name(const evqi_item *item) {
    const evq_type type = evqi_item_type(item);
    if (type == EVQ_NO_TYPE) return "any";
    return evq_type_name(item->subject ? item->subject->now.event.schema : item->schema, type);
}

evq_pending evqi_pending_of(const evqi_entry *entry, evq_time clock, const evq_schema *schema) {
    const uint64_t left = (uint64_t)entry->time - (entry->state == EVQI_TIMED ? (uint64_t)clock : 0);
    return (evq_pending){
        .event = {.type = entry->type,
                  .priority = entry->priority,
                  .phase = entry->phase,
                  .time = (evq_time)((uint64_t)clock + left),
                  .target = entry->target,
                  .args = entry->args,
                  .sender = entry->sender,
                  .handle = {entry->handle},
                  .schema = schema},
        .time_left = (evq_time)left,
        .period = entry->period,
        .is_skipping = entry->is_skipping,
        .is_paused = evqi_entry_is_paused(entry),
        .is_next_frame = entry->state == EVQI_HELD || entry->state == EVQI_PAUSED_HELD,
    };
}

void evqi_error_append_event(evq_error *error, const evqi_logged *logged) {
    const evq_event *event = &logged->now.event;
    evqi_error_append(error, "%s", evq_type_name(event->schema, event->type));
    if (event->target != EVQ_ALL) evqi_error_append(error, " for %" PRIu64, event->target);
    evqi_error_append(error, " at %" PRId64, event->time);
    if (logged->number) {
        evqi_error_append(error, " (event %" PRIu64 ")", logged->number);
    } else if (logged->by_handle.handle) {
        evqi_error_append(error, " (handle %" PRIu64 ")", logged->by_handle.handle);
    }
}

void evqi_error_append_item(evq_error *error, const evqi_item *item) {
    static const char *const words[] = {
        [EVQI_ITEM_POST] = "a post of ",
        [EVQI_ITEM_SEND] = "a send of ",
        [EVQI_ITEM_LOCAL] = "a pending ",
        [EVQI_ITEM_RESCHEDULE] = "a reschedule of ",
        [EVQI_ITEM_DELIVER] = "the delivery of ",
        [EVQI_ITEM_END] = "the end of ",
        [EVQI_ITEM_CANCEL] = "a cancel of ",
        [EVQI_ITEM_SWEPT] = "a cancel of ",
        [EVQI_ITEM_PAUSE] = "a pause of ",
        [EVQI_ITEM_RESUME] = "a resume of ",
        [EVQI_ITEM_CANCEL_MATCHING] = "a bulk cancel",
        [EVQI_ITEM_FORGET] = "evq_forget",
        [EVQI_ITEM_DISPATCH] = "a dispatch",
        [EVQI_ITEM_POLL] = "a poll",
        [EVQI_ITEM_RUN] = "a run",
        [EVQI_ITEM_ADD_MODULE] = "the addition of module ",
        [EVQI_ITEM_REMOVE_MODULE] = "the removal of module ",
        [EVQI_ITEM_DISPATCH_END] = "the end of the dispatch",
        [EVQI_ITEM_SAVE] = "a load",
        [EVQI_ITEM_SAVED] = "a pending ",
        [EVQI_ITEM_LOG_END] = "the end of the log",
    };
    const char *phrase = words[item->kind];
    if (item->kind == EVQI_ITEM_SEND && item->subject->now.event.hops) phrase = "a forward of ";
    if (item->kind == EVQI_ITEM_END && item->subject->answer) phrase = "the answer to ";
    if (item->kind == EVQI_ITEM_RUN && item->budget == 1) phrase = "a step";
    evqi_error_append(error, "%s", phrase);
    if (item->subject) evqi_error_append_event(error, item->subject);
    if (item->module) evqi_error_append(error, "`%s`", item->module);
    if (item->kind == EVQI_ITEM_DISPATCH || item->kind == EVQI_ITEM_POLL)
        evqi_error_append(error, " at %" PRId64, item->now);
    if (item->kind == EVQI_ITEM_RUN && item->now != EVQ_FOREVER)
        evqi_error_append(error, " until %" PRId64, item->now);
}
