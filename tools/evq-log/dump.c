/* evq-log dump: a line of JSON for each delivery, each cancelled event, and each event still pending. */
#include <errno.h>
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
 * unfinished. A running event's note is the index of its line, or NO_LINE if the filter dropped it.
 *
 * When many wait, they go to a temporary file as text. The unfinished ones stay, as the first `held` lines,
 * and each leaves a 0 byte in its place there. */
typedef struct dump {
    const request *asked;
    input in;
    evq_error unknown_types[MOST_TYPES]; /* for each that is asked for: why no schema has had it so far */
    line *lines;
    size_t count, capacity, unfinished, held;
    FILE *spool;
} dump;

#define NO_LINE SIZE_MAX

enum { MOST_LINES_IN_MEMORY = 4096 };

/* ---- Filtering ---- */

/* The first schema's types go by their plain names too. */
static bool is_called(const evq_schema *schema, const evq_type_info *type, const char *name) {
    const size_t length = strlen(schema->name);
    return strcmp(type->name, name) == 0 ||
           (strncmp(name, schema->name, length) == 0 && name[length] == '.' &&
            strcmp(type->name, name + length + 1) == 0);
}

/* A module can come at any point, so only the end of the file shows that a name is a mistake. */
static void look_for_types(dump *d, const evq_schema *schema) {
    for (size_t i = 0; i < d->asked->type_count; i++) {
        evq_error *unknown = &d->unknown_types[i], error;
        if (unknown->status == EVQ_OK) continue;
        if (evqi_type_named(schema, d->asked->types[i], &error)) {
            unknown->status = EVQ_OK;
        } else if (strlen(error.message) > strlen(unknown->message)) {
            *unknown = error; /* it has a suggestion */
        }
    }
}

static bool complain_of_types(const dump *d) {
    for (size_t i = 0; i < d->asked->type_count; i++) {
        if (d->unknown_types[i].status == EVQ_OK) continue;
        complain("%s: %s", d->in.path, d->unknown_types[i].message);
        return true;
    }
    return false;
}

static bool has_wanted_type(const request *asked, const evq_event *event) {
    for (const evq_type_info *type = &event->schema->types[event->type]; type; type = type->base) {
        for (size_t i = 0; i < asked->type_count; i++) {
            if (is_called(event->schema, type, asked->types[i])) return true;
        }
    }
    return !asked->type_count;
}

static bool is_wanted(const dump *d, const evq_event *event) {
    const request *asked = d->asked;
    return (!asked->has_target || event->target == asked->target) && event->time >= asked->from &&
           event->time <= asked->to && has_wanted_type(asked, event);
}

/* ---- One line ---- */

static void print_members(FILE *out, evq_event event) {
    evq_schema schema = *event.schema;
    evq_type_info type = schema.types[event.type];
    if (!event.args) {
        type.args.field_count = 0;
        schema.types = &type;
        event.schema = &schema;
        event.type = 0;
    }
    evqi_json_members(&(evqi_text){.file = out}, &event);
}

static void print_line(FILE *out, line l) {
    const evqi_logged *logged = l.logged;
    const evq_pending *pending = &l.pending;
    fputc('{', out);
    print_members(out, pending->event);
    fprintf(out, ",\"meta\":{\"number\":%" PRIu64 ",\"fate\":\"%s\",\"origin\":\"%s\"", logged->number,
            evq_fate_name(l.fate), origin_name(logged));
    if (logged->cause) fprintf(out, ",\"cause\":%" PRIu64, logged->cause);
    if (logged->origin == EVQ_ORIGIN_POSTED) fprintf(out, ",\"posted_at\":%" PRId64, logged->posted_at);
    if (pending->event.handle.id) fprintf(out, ",\"handle\":%" PRIu64, pending->event.handle.id);
    if (pending->period) fprintf(out, ",\"period\":%" PRId64, pending->period);
    if (pending->is_skipping) fputs(",\"skipping\":true", out);
    if (pending->is_paused) fputs(",\"paused\":true", out);
    if (pending->is_next_frame) fputs(",\"next_frame\":true", out);
    if (!pending->event.args) fputs(",\"args_missing\":true", out);
    if (logged->answer) {
        fputs(",\"answer\":", out);
        print_args(&(evqi_text){.file = out}, &logged->answer->now.event);
    }
    if (logged->site.file) {
        fputs(",\"file\":", out);
        evqi_json_string(&(evqi_text){.file = out}, logged->site.file);
        fprintf(out, ",\"line\":%d", logged->site.line);
    }
    fputs("}}\n", out);
}

static line line_for(evqi_logged *logged, evq_fate fate) {
    line l = {logged, logged->now, fate};
    if (fate == EVQ_FATE_RUNNING) return l;
    l.pending.event.time = logged->due;
    l.pending.event.missed = 0;
    return l;
}

/* ---- Lines that wait ---- */

/* Without a temporary file they go on waiting in memory. */
static void spool_lines(dump *d) {
    if (!d->spool) d->spool = tmpfile();
    if (!d->spool) return;
    const size_t count = d->count;
    d->count = d->held;
    for (size_t i = d->held; i < count; i++) {
        const line l = d->lines[i];
        if (l.fate == EVQ_FATE_RUNNING) {
            fputc(0, d->spool);
            *(size_t *)l.logged->note = d->count;
            d->lines[d->count++] = l;
        } else {
            print_line(d->spool, l);
            evqi_events_release(&d->in.reader.events, l.logged);
        }
    }
    d->held = d->count;
}

/* Prints the spool up to its next 0 byte, or its end. */
static void copy_spool(FILE *spool) {
    for (int byte; (byte = getc(spool)) > 0;) putchar(byte);
}

/* Returns its index, or NO_LINE. */
static size_t add_line(dump *d, evqi_logged *logged, evq_fate fate) {
    const line l = line_for(logged, fate);
    if (!is_wanted(d, &l.pending.event)) return NO_LINE;
    if (d->count - d->held == MOST_LINES_IN_MEMORY) spool_lines(d);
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
    if (d->spool && (ferror(d->spool) || fseek(d->spool, 0, SEEK_SET) != 0)) {
        d->in.error.status =
            evqi_error_set(&d->in.error, EVQ_ERROR_IO, "cannot write a temporary file: %s", strerror(errno));
    }
    for (size_t i = 0; i <= d->count && !input_has_given_up(&d->in); i++) {
        if (d->spool && i <= d->held) copy_spool(d->spool);
        if (i < d->count) print_line(stdout, d->lines[i]);
    }
    for (size_t i = 0; i < d->count; i++) evqi_events_release(&d->in.reader.events, d->lines[i].logged);
    if (d->spool) fclose(d->spool);
    d->spool = NULL;
    d->count = d->held = 0;
}

/* ---- The whole ---- */

static void follow(dump *d, const evqi_item *item) {
    switch (item->kind) {
    case EVQI_ITEM_SEND:
    case EVQI_ITEM_DELIVER:
        *(size_t *)item->subject->note = add_line(d, item->subject, EVQ_FATE_RUNNING);
        break;
    case EVQI_ITEM_ADD_MODULE: look_for_types(d, item->schema); break;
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
        if (is_wanted(d, &l.pending.event)) print_line(stdout, l);
    }
}

int run_dump(const request *asked) {
    dump d = {.asked = asked};
    if (!input_open(&d.in, asked->path, sizeof(size_t))) return EXIT_TROUBLE;
    input_yield_terminal(&d.in);
    for (size_t i = 0; i < asked->type_count; i++) d.unknown_types[i].status = EVQ_ERROR_NAME;
    look_for_types(&d, d.in.reader.schema);
    while (!ferror(stdout) && input_next(&d.in)) follow(&d, &d.in.item);
    flush_lines(&d);
    if (!input_has_given_up(&d.in)) print_pending(&d);
    free(d.lines);
    const bool lacks_type = !input_has_given_up(&d.in) && !ferror(stdout) && complain_of_types(&d);
    const int status = input_close(&d.in);
    return lacks_type ? EXIT_TROUBLE : status;
}
