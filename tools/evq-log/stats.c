/* evq-log stats: counts, bytes and delays by type, and the events that nobody heard. */
#include <inttypes.h>
#include <stdlib.h>

#include "input.h"
#include "print.h"

typedef struct tally {
    const char *name;
    uint64_t loaded, posted, sent, delivered, cancelled, unheard, bytes;
    evq_time least_delay, most_delay;
    double total_delay;
    evqi_logged *first_unheard;
    evq_time first_unheard_time;
} tally;

typedef struct stats {
    tally *tallies;
    uint64_t dispatches, loads;
    evq_time first_time, last_time;
    size_t peak_pending;
} stats;

static void count_post(tally *t, evq_time delay) {
    if (!t->posted++ || delay < t->least_delay) t->least_delay = delay;
    if (delay > t->most_delay) t->most_delay = delay;
    t->total_delay += (double)delay;
}

static void count_event(tally *t, const evqi_item *item) {
    evqi_logged *logged = item->subject;
    switch (item->kind) {
    case EVQI_ITEM_SAVED:
    case EVQI_ITEM_LOCAL: t->loaded++; break;
    case EVQI_ITEM_POST: count_post(t, logged->now.time_left); break;
    case EVQI_ITEM_SEND: t->sent++; break;
    case EVQI_ITEM_DELIVER: t->delivered++; return;
    case EVQI_ITEM_CANCEL:
    case EVQI_ITEM_SWEPT: t->cancelled++; return;
    case EVQI_ITEM_END:
        if (item->outcome != EVQI_UNHEARD || t->unheard++) return;
        t->first_unheard = evqi_logged_retain(logged);
        t->first_unheard_time = logged->now.event.time;
        return;
    default: return;
    }
    t->bytes += logged->encoded_size;
}

static void count(stats *s, const input *in) {
    const evqi_item *item = &in->item;
    if (item->subject) count_event(&s->tallies[item->subject->now.event.type], item);
    if (in->reader.events.pending > s->peak_pending) s->peak_pending = in->reader.events.pending;
    s->loads += item->kind == EVQI_ITEM_SAVE;
    if (item->kind != EVQI_ITEM_DISPATCH && item->kind != EVQI_ITEM_POLL) return;
    s->dispatches++;
    s->last_time = item->now;
}

static uint64_t traffic(const tally *t) {
    return t->loaded + t->posted + t->sent + t->delivered;
}

static int busiest_first(const void *a, const void *b) {
    if (traffic(a) != traffic(b)) return traffic(a) > traffic(b) ? -1 : 1;
    return strcmp(((const tally *)a)->name, ((const tally *)b)->name);
}

static void print_table(const tally *tallies, size_t count) {
    int width = (int)strlen("type");
    for (size_t i = 0; i < count; i++) {
        const int length = (int)strlen(printable(tallies[i].name));
        if (length > width) width = length;
    }
    printf(
        "\n%-*s  loaded   posted     sent delivered cancelled unheard      bytes  delay: least, mean, most\n",
        width, "type");
    for (const tally *t = tallies; t < tallies + count; t++) {
        printf("%-*s %7" PRIu64 " %8" PRIu64 " %8" PRIu64 " %9" PRIu64 " %9" PRIu64 " %7" PRIu64
               " %10" PRIu64,
               width, printable(t->name), t->loaded, t->posted, t->sent, t->delivered, t->cancelled,
               t->unheard, t->bytes);
        if (t->posted)
            printf("  %" PRId64 ", %.0f, %" PRId64, t->least_delay, t->total_delay / (double)t->posted,
                   t->most_delay);
        putchar('\n');
    }
}

static void print_unheard(const tally *tallies, size_t count) {
    const char *heading = "\nNobody heard:\n";
    for (const tally *t = tallies; t < tallies + count; t++) {
        if (!t->unheard) continue;
        printf("%s  %" PRIu64 " %s; the first was ", heading, t->unheard, printable(t->name));
        print_event(t->first_unheard, t->first_unheard_time);
        fputs(", ", stdout);
        print_origin(t->first_unheard);
        putchar('\n');
        heading = "";
    }
}

static void print_stats(const stats *s, const input *in) {
    const evq_schema *schema = in->reader.schema;
    printf("schema:       %s\n", printable(schema->name));
    printf("bytes:        %" PRIu64 "\n", in->reader.blocks.sound_size);
    printf("time:         %" PRId64 " to %" PRId64 "\n", s->first_time, s->last_time);
    printf("dispatches:   %" PRIu64 "\n", s->dispatches);
    printf("loads:        %" PRIu64 "\n", s->loads);
    printf("events:       %" PRIu64 "\n", in->reader.events.made);
    printf("pending:      %zu at most, %zu at the end\n", s->peak_pending, in->reader.events.pending);
    qsort(s->tallies, schema->type_count, sizeof(tally), busiest_first);
    size_t used = 0;
    while (used < schema->type_count && traffic(&s->tallies[used])) used++;
    print_table(s->tallies, used);
    print_unheard(s->tallies, used);
}

int run_stats(const request *asked) {
    input in;
    if (!input_open(&in, asked->path, 0)) return EXIT_TROUBLE;
    const evq_schema *schema = in.reader.schema;
    stats s = {allocate_zeroed(schema->type_count, sizeof(tally)), .first_time = in.item.clocks[0],
               .last_time = in.item.clocks[0]};
    for (evq_type type = 0; type < schema->type_count; type++)
        s.tallies[type].name = schema->types[type].name;
    while (input_next(&in)) count(&s, &in);

    if (!input_has_given_up(&in)) print_stats(&s, &in);
    for (size_t i = 0; i < schema->type_count; i++)
        evqi_events_release(&in.reader.events, s.tallies[i].first_unheard);
    free(s.tallies);
    return input_close(&in);
}
