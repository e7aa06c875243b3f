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

/* Lines come in the order in which deliveries begin, but tell how they end. So they wait for the end of the
 * outermost one. A running event's note is the index of its line. */
typedef struct dump {
    const request *asked;
    input in;
    bool *is_type_wanted;
    line *lines;
    size_t count, capacity;
} dump;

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

static void print_line(const dump *d, line l) {
    const evqi_logged *logged = l.logged;
    const evq_pending *pending = &l.pending;
    if (!is_wanted(d, &pending->event)) return;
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
        print_json_string(logged->site.file);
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

static void add_line(dump *d, evqi_logged *logged, evq_fate fate) {
    if (d->count == d->capacity) {
        d->capacity = 2 * d->capacity + 16;
        d->lines = reallocate(d->lines, d->capacity, sizeof(line));
    }
    if (fate == EVQ_FATE_RUNNING) *(size_t *)logged->note = d->count;
    d->lines[d->count++] = line_for(evqi_logged_retain(logged), fate);
}

static void print_lines(dump *d) {
    for (size_t i = 0; i < d->count; i++) {
        print_line(d, d->lines[i]);
        evqi_events_release(&d->in.reader.events, d->lines[i].logged);
    }
    d->count = 0;
}

static void follow(dump *d, const evqi_item *item) {
    switch (item->kind) {
    case EVQI_ITEM_SEND:
    case EVQI_ITEM_DELIVER: add_line(d, item->subject, EVQ_FATE_RUNNING); return;
    case EVQI_ITEM_END: d->lines[*(size_t *)item->subject->note].fate = evqi_fate_of(item->outcome); break;
    case EVQI_ITEM_CANCEL:
    case EVQI_ITEM_SWEPT: add_line(d, item->subject, EVQ_FATE_CANCELLED); break;
    default: return;
    }
    if (!item->is_inside) print_lines(d);
}

int run_dump(const request *asked) {
    dump d = {.asked = asked};
    if (!input_open(&d.in, asked->path, sizeof(size_t))) return EXIT_TROUBLE;
    input_yield_terminal(&d.in);
    const bool has_types = select_types(&d);
    if (has_types) {
        while (!ferror(stdout) && input_next(&d.in)) follow(&d, &d.in.item);
        print_lines(&d);
        for (evqi_logged *logged = d.in.reader.events.oldest; logged; logged = logged->newer)
            print_line(&d, line_for(logged, EVQ_FATE_PENDING));
    }
    free(d.lines);
    free(d.is_type_wanted);
    const int status = input_close(&d.in);
    return has_types ? status : EXIT_TROUBLE;
}
