/* Comparing items, but for their events' arguments. */
#include "log/compare.h"

#include "json/json_write.h"

enum { NUMBER_SIZE = 24 };

/* Each function below returns true once it has named a difference. */

static bool words_differ(const evqi_comparison *c, const char *what, const char *a, const char *b) {
    if (strcmp(a, b) == 0) return false;
    evqi_error_append(c->difference, "%s", what);
    return evqi_tell_values(c, a, b);
}

/* `largest` is the word for UINT64_MAX, or NULL if the number is signed. */
static const char *spell(uint64_t bits, const char *largest, char text[NUMBER_SIZE]) {
    evqi_json_integer(&(evqi_text){.data = text, .capacity = NUMBER_SIZE}, bits, !largest);
    return largest && bits == UINT64_MAX ? largest : text;
}

static bool unsigned_differ(const evqi_comparison *c, const char *what, uint64_t a, uint64_t b,
                            const char *largest) {
    char a_text[NUMBER_SIZE], b_text[NUMBER_SIZE];
    return a != b && words_differ(c, what, spell(a, largest, a_text), spell(b, largest, b_text));
}

static bool signed_differ(const evqi_comparison *c, const char *what, int64_t a, int64_t b) {
    return unsigned_differ(c, what, (uint64_t)a, (uint64_t)b, NULL);
}

static bool flags_differ(const evqi_comparison *c, const char *what, bool a, bool b) {
    return a != b && words_differ(c, what, a ? "on" : "off", b ? "on" : "off");
}

static bool phases_differ(const evqi_comparison *c, const evq_schema *a_schema, evq_phase a,
                          const evq_schema *b_schema, evq_phase b) {
    const char *a_name = a == EVQ_ALL_PHASES ? "all of them" : a_schema->phases[a].name;
    if (b == EVQ_ALL_PHASES) return words_differ(c, "the phase", a_name, "all of them");
    const evq_phase_info *phase = &b_schema->phases[b];
    /* A schema that declared no phases has no name to match. */
    if (a == 0 && a_schema->phase_count == 1 && strcmp(a_name, "main") == 0) return false;
    return !evqi_was_named(phase->former_names, a_name) && words_differ(c, "the phase", a_name, phase->name);
}

static bool schedules_differ(const evqi_comparison *c, const evq_pending *a, const evq_pending *b) {
    const evq_event *x = &a->event, *y = &b->event;
    return flags_differ(c, "waiting for the next frame", a->is_next_frame, b->is_next_frame) ||
           signed_differ(c, "the time", x->time, y->time) ||
           signed_differ(c, "the period", a->period, b->period) ||
           flags_differ(c, "skipping", a->is_skipping, b->is_skipping) ||
           flags_differ(c, "pausing", a->is_paused, b->is_paused) ||
           signed_differ(c, "the priority", x->priority, y->priority) ||
           phases_differ(c, x->schema, x->phase, y->schema, y->phase) ||
           unsigned_differ(c, "the sender", x->sender, y->sender, "none") ||
           signed_differ(c, "the hop count", x->hops, y->hops);
}

static bool events_differ(const evqi_comparison *c, const evqi_item *a, const evqi_item *b) {
    const evq_event *x = &a->subject->now.event, *y = &b->subject->now.event;
    if (unsigned_differ(c, "the target", x->target, y->target, "all")) return true;
    switch (a->kind) {
    case EVQI_ITEM_POST:
    case EVQI_ITEM_SEND:
    case EVQI_ITEM_SAVED:
    case EVQI_ITEM_LOCAL:
        if (evqi_args_differ(c, x, a->subject->recorded_as, y) ||
            schedules_differ(c, &a->subject->now, &b->subject->now))
            return true;
        break;
    case EVQI_ITEM_RESCHEDULE:
    case EVQI_ITEM_PAUSE:
    case EVQI_ITEM_RESUME:
        if (schedules_differ(c, &a->subject->now, &b->subject->now)) return true;
        break;
    case EVQI_ITEM_DELIVER:
        if (signed_differ(c, "the time", x->time, y->time) ||
            unsigned_differ(c, "the number missed", x->missed, y->missed, "too large"))
            return true;
        break;
    case EVQI_ITEM_END:
        if (a->subject->answer && b->subject->answer &&
            evqi_args_differ(c, &a->subject->answer->now.event, NULL, &b->subject->answer->now.event))
            return true;
        return a->outcome != b->outcome &&
               words_differ(c, "its fate", evq_fate_name(evqi_fate_of(a->outcome)),
                            evq_fate_name(evqi_fate_of(b->outcome)));
    default: break;
    }
    return unsigned_differ(c, "the handle", x->handle.id, y->handle.id, "a receipt");
}

static bool filters_differ(const evqi_comparison *c, const evqi_item *a, const evqi_item *b) {
    const evqi_filter *x = &a->filter, *y = &b->filter;
    return flags_differ(c, "matching by target", x->has_target, y->has_target) ||
           flags_differ(c, "matching by sender", x->has_sender, y->has_sender) ||
           (x->has_target && unsigned_differ(c, "the target", x->target, y->target, "all")) ||
           (x->has_sender && unsigned_differ(c, "the sender", x->sender, y->sender, "none"));
}

static bool clocks_differ(const evqi_comparison *c, const evqi_item *a, const evqi_item *b) {
    for (evq_phase i = 0; i < a->schema->phase_count; i++) {
        for (evq_phase j = 0; j < b->schema->phase_count; j++) {
            if (strcmp(a->schema->phases[i].name, b->schema->phases[j].name) == 0 &&
                signed_differ(c, "a clock", a->clocks[i], b->clocks[j]))
                return true;
        }
    }
    return false;
}

static bool details_differ(const evqi_comparison *c, const evqi_item *a, const evqi_item *b) {
    if (a->subject) return events_differ(c, a, b);
    switch (a->kind) {
    case EVQI_ITEM_CANCEL_MATCHING:
    case EVQI_ITEM_FORGET: return filters_differ(c, a, b);
    case EVQI_ITEM_DISPATCH:
    case EVQI_ITEM_POLL:
        return signed_differ(c, "the time", a->now, b->now) ||
               phases_differ(c, a->schema, a->phase, b->schema, b->phase) ||
               unsigned_differ(c, "the budget", a->budget, b->budget, "none");
    case EVQI_ITEM_RUN:
        return flags_differ(c, "stepping", a->budget == 1, b->budget == 1) ||
               signed_differ(c, "the end", a->now, b->now);
    case EVQI_ITEM_ADD_MODULE:
    case EVQI_ITEM_REMOVE_MODULE: return words_differ(c, "the module", a->module, b->module);
    case EVQI_ITEM_SAVE: return clocks_differ(c, a, b);
    default: return false;
    }
}

bool evqi_items_differ(const evqi_comparison *comparison, const evqi_item *a, const evqi_item *b,
                       bool has_same_type) {
    evq_error *difference = comparison->difference;
    if (a->kind != b->kind || (a->subject && !has_same_type)) {
        evqi_error_append(difference, "%s comes ", comparison->first);
        evqi_error_append_item(difference, a);
        evqi_error_append(difference, ", but %s ", comparison->second);
        evqi_error_append_item(difference, b);
        return true;
    }
    /* The usual case writes no text, so a difference is found once to know and once more to tell. */
    if (has_same_type && !details_differ(&(evqi_comparison){"", "", NULL}, a, b)) return false;
    evqi_error_append(difference, "in ");
    evqi_error_append_item(difference, a);
    evqi_error_append(difference, ", ");
    if (has_same_type) return details_differ(comparison, a, b);
    evqi_error_append(difference, "the type");
    return evqi_tell_values(comparison, evqi_item_type_name(a), evqi_item_type_name(b));
}
