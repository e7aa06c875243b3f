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
    default: return EVQI_ITEM_SAVE;
    }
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
    evqi_item item = {.kind = kind_of(call->kind), .schema = bus->schema};
    switch (item.kind) {
    case EVQI_ITEM_POST: subject->now = pending_of_post(bus, call->event, &call->when); break;
    case EVQI_ITEM_SEND: subject->now = (evq_pending){.event = *call->event}; break;
    case EVQI_ITEM_CANCEL:
    case EVQI_ITEM_RESCHEDULE:
    case EVQI_ITEM_PAUSE:
    case EVQI_ITEM_RESUME: {
        evqi_entry entry;
        evqi_find_entry(bus, call->handle, &entry);
        subject->now = evqi_pending_of(&entry, evq_now(bus, entry.phase), bus->schema);
        break;
    }
    default:
        item.filter = call->filter;
        item.phase = call->phase;
        item.now = call->now;
        item.budget = item.kind == EVQI_ITEM_DISPATCH ? call->budget : UINT64_MAX;
        return item;
    }
    subject->number = 0;
    subject->site = call->site;
    item.subject = subject;
    return item;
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
    if (logged->number) evqi_error_append(error, " (event %" PRIu64 ")", logged->number);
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
        [EVQI_ITEM_DISPATCH_END] = "the end of the dispatch",
        [EVQI_ITEM_SAVE] = "a load",
        [EVQI_ITEM_SAVED] = "a pending ",
        [EVQI_ITEM_LOG_END] = "the end of the log",
    };
    const bool is_forward = item->kind == EVQI_ITEM_SEND && item->subject->now.event.hops;
    evqi_error_append(error, "%s", is_forward ? "a forward of " : words[item->kind]);
    if (item->subject) evqi_error_append_event(error, item->subject);
    if (item->kind == EVQI_ITEM_DISPATCH || item->kind == EVQI_ITEM_POLL)
        evqi_error_append(error, " at %" PRId64, item->now);
}
