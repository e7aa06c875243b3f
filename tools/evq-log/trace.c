/* evq-log trace: Chrome's trace event format, which Perfetto opens.
 *
 * Handlers take no game time, and a viewer cannot show a slice of no width. So everything that happens takes
 * a microsecond, and starts at its time or as soon afterwards as there is room.
 *
 * A polled event causes what the loop's body does, so its slice stays open for as long as the reader holds it
 * to be the cause. */
#include <inttypes.h>

#include "base/names.h"
#include "input.h"
#include "print.h"

enum { OUTSIDE_TRACK = 1, FIRST_PHASE_TRACK };

/* Perfetto counts nanoseconds in an int64_t, and a double must still tell one microsecond from the next. */
static const double latest_moment = 0x1p52;

/* An event's note: where its arrow starts, until it is drawn. */
typedef struct arrow {
    double time;
    unsigned track; /* or 0 */
} arrow;

typedef struct tracer {
    double tick;
    double cursor;  /* in microseconds */
    double offset;  /* from game time, which a load may wind back */
    unsigned track; /* of the outermost delivery */
    uint64_t open_slices;
    bool is_in_poll_body; /* the outermost slice is a polled event's, whose delivery has ended */
} tracer;

static void print_json_string(const char *text) {
    evqi_json_string(&(evqi_text){.file = stdout, .is_for_perfetto = true}, text);
}

static double next_moment(tracer *t) {
    return ++t->cursor;
}

static void catch_up(tracer *t, evq_time time) {
    double moment = (double)time * t->tick + t->offset;
    if (moment > latest_moment) moment = latest_moment;
    if (moment - 1 > t->cursor) t->cursor = moment - 1;
}

/* Leaves the object open. */
static void begin_entry(char phase, const char *verb, const char *name, unsigned track, double moment) {
    char title[2 * EVQI_FULL_NAME_SIZE];
    snprintf(title, sizeof title, "%s%s", verb, name);
    printf(",\n{\"ph\":\"%c\",\"name\":", phase);
    print_json_string(title);
    printf(",\"cat\":\"evq\",\"pid\":1,\"tid\":%u,\"ts\":%.3f", track, moment);
}

static void name_track(unsigned track, const char *name) {
    printf(",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":%u,\"args\":{\"name\":", track);
    print_json_string(name);
    fputs("}}", stdout);
}

static const char *name_of(const evqi_logged *logged) {
    return evq_type_name(logged->now.event.schema, logged->now.event.type);
}

static void print_details(const evqi_logged *logged) {
    const evq_event *event = &logged->now.event;
    printf(",\"args\":{\"number\":%" PRIu64 ",\"time\":\"%" PRId64 "\"", logged->number, event->time);
    if (event->target != EVQ_ALL) printf(",\"target\":\"%" PRIu64 "\"", event->target);
    if (logged->cause) printf(",\"cause\":%" PRIu64, logged->cause);
    if (logged->site.file) {
        fputs(",\"file\":", stdout);
        print_json_string(logged->site.file);
        printf(",\"line\":%d", logged->site.line);
    }
    fputs(",\"arguments\":", stdout);
    print_args(&(evqi_text){.file = stdout, .is_for_perfetto = true}, event);
    fputs("}}", stdout);
}

static void trace_post(tracer *t, const evqi_item *item) {
    arrow *start = item->subject->note;
    if (t->open_slices) {
        *start = (arrow){next_moment(t), t->track};
        return;
    }
    catch_up(t, item->subject->posted_at);
    *start = (arrow){next_moment(t), OUTSIDE_TRACK};
    begin_entry('X', "post ", name_of(item->subject), start->track, start->time);
    fputs(",\"dur\":1", stdout);
    print_details(item->subject);
    next_moment(t);
}

/* An arrow is drawn whole at its end, so that a cancelled event leaves none hanging. */
static void draw_arrow(const tracer *t, const evqi_logged *logged) {
    arrow *start = logged->note;
    if (!start->track) return;
    begin_entry('s', "", "post", start->track, start->time);
    printf(",\"id\":%" PRIu64 "}", logged->number);
    begin_entry('f', "", "post", t->track, t->cursor);
    printf(",\"id\":%" PRIu64 ",\"bp\":\"e\"}", logged->number);
    start->track = 0;
}

static void open_slice(tracer *t, const evqi_item *item) {
    const evq_event *event = &item->subject->now.event;
    if (!t->open_slices) {
        t->track = item->kind == EVQI_ITEM_SEND ? OUTSIDE_TRACK : FIRST_PHASE_TRACK + event->phase;
        catch_up(t, event->time);
    }
    begin_entry('B', "", name_of(item->subject), t->track, next_moment(t));
    print_details(item->subject);
    draw_arrow(t, item->subject);
    t->open_slices++;
}

/* `answer` may be NULL. */
static void close_slice(tracer *t, evq_fate fate, const evqi_logged *answer) {
    printf(",\n{\"ph\":\"E\",\"pid\":1,\"tid\":%u,\"ts\":%.3f,\"args\":{\"fate\":\"%s\"", t->track,
           next_moment(t), evq_fate_name(fate));
    if (answer) {
        fputs(",\"answer\":", stdout);
        print_args(&(evqi_text){.file = stdout, .is_for_perfetto = true}, &answer->now.event);
    }
    fputs("}}", stdout);
    t->open_slices--;
}

/* A line across every track. */
static void mark_moment(tracer *t, const char *verb, const char *name) {
    begin_entry('i', verb, name, OUTSIDE_TRACK, next_moment(t));
    fputs(",\"s\":\"p\"}", stdout);
}

static void end_poll_body(tracer *t) {
    if (t->is_in_poll_body) close_slice(t, EVQ_FATE_HANDLED, NULL);
    t->is_in_poll_body = false;
}

static void trace_item(tracer *t, const evqi_item *item, const evqi_logged *polled) {
    if (!polled || item->kind == EVQI_ITEM_DELIVER) end_poll_body(t);
    switch (item->kind) {
    case EVQI_ITEM_POST: trace_post(t, item); break;
    case EVQI_ITEM_SEND:
    case EVQI_ITEM_DELIVER: open_slice(t, item); break;
    case EVQI_ITEM_END:
        if (item->subject == polled) {
            t->is_in_poll_body = true;
        } else {
            close_slice(t, evqi_fate_of(item->outcome), item->subject->answer);
        }
        break;
    case EVQI_ITEM_CANCEL:
    case EVQI_ITEM_SWEPT:
        begin_entry('i', "cancel ", name_of(item->subject), t->open_slices ? t->track : OUTSIDE_TRACK,
                    next_moment(t));
        fputs(",\"s\":\"t\"", stdout);
        print_details(item->subject);
        break;
    case EVQI_ITEM_ADD_MODULE: mark_moment(t, "add ", item->module); break;
    case EVQI_ITEM_REMOVE_MODULE: mark_moment(t, "remove ", item->module); break;
    case EVQI_ITEM_SAVE:
        mark_moment(t, "", "load");
        t->offset = t->cursor - (double)item->clocks[0] * t->tick;
        break;
    default: break;
    }
}

int run_trace(const request *asked) {
    input in;
    if (!input_open(&in, asked->path, sizeof(arrow))) return EXIT_TROUBLE;
    input_yield_terminal(&in);
    const evq_schema *schema = in.reader.schema;
    tracer t = {.tick = asked->tick, .cursor = -1, .offset = -(double)in.item.clocks[0] * asked->tick};
    printf("{\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":");
    print_json_string(schema->name);
    fputs("}}", stdout);
    name_track(OUTSIDE_TRACK, "outside handlers");
    for (evq_phase phase = 0; phase < schema->phase_count; phase++)
        name_track(FIRST_PHASE_TRACK + phase, schema->phases[phase].name);
    while (!ferror(stdout) && input_next(&in)) trace_item(&t, &in.item, in.reader.polled);
    const evq_fate last_fate = input_has_given_up(&in) ? EVQ_FATE_UNKNOWN : EVQ_FATE_RUNNING;
    while (t.open_slices > t.is_in_poll_body) close_slice(&t, last_fate, NULL);
    end_poll_body(&t);
    puts("\n]}");
    return input_close(&in);
}
