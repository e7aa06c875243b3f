/* evq-log dump: a line of JSON for each delivery, each cancelled event, and each event still pending. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/names.h"
#include "input.h"
#include "print.h"
#include "json/json_write.h"

typedef struct line {
    evqi_logged *logged;
    evq_pending pending; /* a repeating event's changes from line to line */
    evq_fate fate;
} line;

/* Lines come in the order in which deliveries begin, but tell how they end. So they wait while any of them is
 * unfinished. A running event's note is the index of its line, or NO_LINE if the filter dropped it. */
typedef struct dump {
    const request *asked;
    input in;
    bool *is_type_wanted;
    line *lines;
    size_t count, capacity, unfinished;
} dump;

#define NO_LINE SIZE_MAX

static bool select_types(dump *d) {
    const evq_schema *schema = d->in.reader.schema;
    d->is_type_wanted = allocate_zeroed(schema->type_count, sizeof(bool));
    for (size_t i = 0; i < d->asked->type_count; i++) {
        evq_error error;
        const evq_type_info *wanted = evqi_type_named(schema, d->asked->types[i], &error);
        if (!wanted) {
            complain("%s: %s", d->in.path, error.message);
            return false;
        }
        for (evq_type type = 0; type < schema->type_count; type++)
            d->is_type_wanted[type] |= evq_type_is(schema, type, (evq_type)(wanted - schema->types));
    }
    return true;
}

static bool is_wanted(const dump *d, const evq_event *event) {
    const request *asked = d->asked;
    return (!asked->type_count || d->is_type_wanted[event->type]) &&
           (!asked->has_target || event->target == asked->target) && event->time >= asked->from &&
           event->time <= asked->to;
}

static void print_members(evq_event event) {
    evq_schema schema = *event.schema;
    evq_type_info type = schema.types[event.type];
    if (!event.args) {
        type.args.field_count = 0;
        schema.types = &type;
        event.schema = &schema;
        event.type = 0;
    }
    evqi_json_members(&(evqi_text){.file = stdout}, &event);
}

static void print_line(line l) {
    const evqi_logged *logged = l.logged;
    const evq_pending *pending = &l.pending;
    putchar('{');
    print_members(pending->event);
    printf(",\"meta\":{\"number\":%" PRIu64 ",\"fate\":\"%s\",\"origin\":\"%s\"", logged->number,
           evq_fate_name(l.fate), origin_name(logged));
    if (logged->cause) printf(",\"cause\":%" PRIu64, logged->cause);
    if (logged->origin == EVQ_ORIGIN_POSTED) printf(",\"posted_at\":%" PRId64, logged->posted_at);
    if (pending->event.handle.id) printf(",\"handle\":%" PRIu64, pending->event.handle.id);
    if (pending->period) printf(",\"period\":%" PRId64, pending->period);
    if (pending->is_skipping) fputs(",\"skipping\":true", stdout);
    if (pending->is_paused) fputs(",\"paused\":true", stdout);
    if (pending->is_next_frame) fputs(",\"next_frame\":true", stdout);
    if (!pending->event.args) fputs(",\"args_missing\":true", stdout);
    if (logged->site.file) {
        fputs(",\"file\":", stdout);
        evqi_json_string(&(evqi_text){.file = stdout}, logged->site.file);
        printf(",\"line\":%d", logged->site.line);
    }
    puts("}}");
}

static line line_for(evqi_logged *logged, evq_fate fate) {
    line l = {logged, logged->now, fate};
    if (fate == EVQ_FATE_RUNNING) return l;
    l.pending.event.time = logged->due;
    l.pending.event.missed = 0;
    return l;
}

/* Returns its index, or NO_LINE. */
static size_t add_line(dump *d, evqi_logged *logged, evq_fate fate) {
    const line l = line_for(logged, fate);
    if (!is_wanted(d, &l.pending.event)) return NO_LINE;
    if (d->count == d->capacity) {
        d->capacity = 2 * d->capacity + 16;
        d->lines = reallocate(d->lines, d->capacity, sizeof(line));
    }
    evqi_logged_retain(logged);
    d->unfinished += fate == EVQ_FATE_RUNNING;
    d->lines[d->count] = l;
    return d->count++;
}

static void finish_line(dump *d, size_t index, evq_fate fate) {
    if (index == NO_LINE) return;
    d->lines[index].fate = fate;
    d->unfinished--;
}

static void flush_lines(dump *d) {
    for (size_t i = 0; i < d->count; i++) {
        if (!input_has_given_up(&d->in)) print_line(d->lines[i]);
        evqi_events_release(&d->in.reader.events, d->lines[i].logged);
    }
    d->count = 0;
}

static void follow(dump *d, const evqi_item *item) {
    switch (item->kind) {
    case EVQI_ITEM_SEND:
    case EVQI_ITEM_DELIVER:
        *(size_t *)item->subject->note = add_line(d, item->subject, EVQ_FATE_RUNNING);
        break;
    case EVQI_ITEM_END: finish_line(d, *(size_t *)item->subject->note, evqi_fate_of(item->outcome)); break;
    case EVQI_ITEM_CANCEL:
    case EVQI_ITEM_SWEPT: add_line(d, item->subject, EVQ_FATE_CANCELLED); break;
    default: break;
    }
    if (!d->unfinished) flush_lines(d);
}

static void print_pending(const dump *d) {
    for (evqi_logged *logged = d->in.reader.events.oldest; logged; logged = logged->newer) {
        const line l = line_for(logged, EVQ_FATE_PENDING);
        if (is_wanted(d, &l.pending.event)) print_line(l);
    }
}

int run_dump(const request *asked) {
    dump d = {.asked = asked};
    if (!input_open(&d.in, asked->path, sizeof(size_t))) return EXIT_TROUBLE;
    input_yield_terminal(&d.in);
    const bool has_types = select_types(&d);
    if (has_types) {
        while (!ferror(stdout) && input_next(&d.in)) follow(&d, &d.in.item);
        flush_lines(&d);
        if (!input_has_given_up(&d.in)) print_pending(&d);
    }
    free(d.lines);
    free(d.is_type_wanted);
    const int status = input_close(&d.in);
    return has_types ? status : EXIT_TROUBLE;
}
