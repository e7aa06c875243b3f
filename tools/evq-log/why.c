/* evq-log why: one event's chain of causes.
 *
 * A log names causes before their effects, and is too long to keep. So a first reading lets each pending
 * event carry its nearest causes' numbers, and a second picks up the events with those numbers. */
#include <inttypes.h>
#include <stdlib.h>

#include "input.h"
#include "print.h"

typedef struct link {
    uint64_t number;
    evq_time time; /* tells which firing of a repeat it was */
} link;

/* An event's note. */
typedef struct ancestry {
    uint64_t count; /* of all its causes */
    link first;
    link nearest[];
} ancestry;

static size_t ancestry_size(size_t depth) {
    return sizeof(ancestry) + depth * sizeof(link);
}

static void inherit(ancestry *effect, const evqi_logged *cause, size_t depth) {
    const ancestry *earlier = cause->note;
    effect->count = earlier->count + 1;
    effect->nearest[0] = (link){cause->number, cause->now.event.time};
    memcpy(effect->nearest + 1, earlier->nearest, (depth - 1) * sizeof(link));
    effect->first = earlier->count ? earlier->first : effect->nearest[0];
}

static bool find_ancestry(const request *asked, ancestry *found) {
    input in;
    if (!input_open(&in, asked->path, ancestry_size(asked->depth))) return false;
    const evqi_item *item = &in.item;
    while (in.reader.events.numbered < asked->number && input_next(&in)) {
        if ((item->kind == EVQI_ITEM_POST || item->kind == EVQI_ITEM_SEND) && item->cause)
            inherit(item->subject->note, item->cause, asked->depth);
    }
    if (item->subject) {
        memcpy(found, item->subject->note, ancestry_size(asked->depth));
    } else if (!input_is_unreadable(&in)) {
        complain("%s has no event %" PRIu64 ": it has %" PRIu64, in.path, asked->number,
                 in.reader.events.numbered);
    }
    const bool is_found = item->subject != NULL;
    input_close(&in);
    return is_found;
}

typedef struct step {
    link link;
    evqi_logged *logged;
} step;

/* From the event asked about back to its first cause. */
typedef struct story {
    step *steps;
    size_t count;
    uint64_t omitted; /* before the last step */
    /* What became of the event: */
    uint64_t deliveries;
    bool is_replaced;
    evqi_logged *canceller;
    evq_time cancel_time;
} story;

static story plan(const request *asked, const ancestry *causes) {
    story s = {.steps = allocate_zeroed(asked->depth + 2, sizeof(step))};
    s.steps[s.count++].link.number = asked->number;
    for (size_t i = 0; i < asked->depth && i < causes->count; i++)
        s.steps[s.count++].link = causes->nearest[i];
    if (causes->count > asked->depth) {
        s.steps[s.count++].link = causes->first;
        s.omitted = causes->count - asked->depth - 1;
    }
    return s;
}

/* False if reading fails, or if the file has changed since the first reading. */
static bool gather(story *s, input *in) {
    size_t missing = s->count;
    while (missing && input_next(in)) {
        evqi_logged *logged = in->item.subject;
        if (logged && logged->number == s->steps[missing - 1].link.number)
            s->steps[--missing].logged = evqi_logged_retain(logged);
    }
    return !missing;
}

static void follow_to_its_fate(story *s, input *in) {
    const evqi_logged *logged = s->steps[0].logged;
    const evqi_item *item = &in->item;
    while ((logged->is_pending || in->reader.running) && input_next(in)) {
        s->is_replaced = item->kind == EVQI_ITEM_SAVE;
        if (item->subject != logged) continue;
        s->deliveries += item->kind == EVQI_ITEM_DELIVER;
        if ((item->kind == EVQI_ITEM_CANCEL || item->kind == EVQI_ITEM_SWEPT) && item->cause) {
            s->canceller = evqi_logged_retain(item->cause);
            s->cancel_time = item->cause->now.event.time;
        }
    }
    input_clear_progress(in);
    s->steps[0].link.time = logged->now.event.time;
}

static void print_step(const step *st, const char *lead) {
    const evqi_logged *logged = st->logged;
    fputs(lead, stdout);
    print_event(logged, st->link.time);
    if (logged->now.period) {
        printf(" (repeats every %" PRId64 "), ", logged->now.period);
    } else {
        printf(" (%s), ", evq_fate_name(logged->fate));
    }
    print_origin_and_args(logged);
}

static void print_story(const story *s) {
    const evqi_logged *logged = s->steps[0].logged;
    print_step(&s->steps[0], "");
    if (logged->now.period) printf("    firings: %" PRIu64 "\n", s->deliveries);
    if (s->is_replaced) puts("    a load or restore replaced it");
    if (s->canceller) {
        fputs("    cancelled while handling ", stdout);
        print_event(s->canceller, s->cancel_time);
        putchar('\n');
    } else if (logged->fate == EVQ_FATE_CANCELLED) {
        puts("    cancelled from outside any handler");
    }
    for (size_t i = 1; i < s->count; i++) {
        if (s->omitted && i == s->count - 1) printf("... %" PRIu64 " more ...\n", s->omitted);
        print_step(&s->steps[i], "caused by ");
    }
}

static int tell(story *s, const char *path) {
    input in;
    if (!input_open(&in, path, 0)) return EXIT_TROUBLE;
    const bool is_whole = gather(s, &in);
    if (is_whole) {
        follow_to_its_fate(s, &in);
        if (!input_has_given_up(&in)) print_story(s);
    } else if (!input_is_unreadable(&in)) {
        complain("%s changed while it was being read", path);
    }
    for (size_t i = 0; i < s->count; i++) evqi_events_release(&in.reader.events, s->steps[i].logged);
    evqi_events_release(&in.reader.events, s->canceller);
    const int status = input_close(&in);
    return is_whole ? status : EXIT_TROUBLE;
}

int run_why(const request *asked) {
    ancestry *causes = allocate_zeroed(1, ancestry_size(asked->depth));
    int status = EXIT_TROUBLE;
    if (find_ancestry(asked, causes)) {
        story s = plan(asked, causes);
        status = tell(&s, asked->path);
        free(s.steps);
    }
    free(causes);
    return status;
}
