/* evq-log stats: counts, bytes and delays by type, and the events that nobody heard. */
#include <inttypes.h>
#include <stdlib.h>

#include "input.h"
#include "names.h"
#include "print.h"

typedef struct tally {
    char *name;
    uint64_t loaded, posted, sent, delivered, cancelled, unheard, bytes;
    evq_time least_delay, most_delay;
    double total_delay;
    evqi_logged *first_unheard;
    evq_time first_unheard_time;
} tally;

typedef struct stats {
    name_table tallies, modules;
    uint64_t dispatches, loads;
    evq_time first_time, last_time;
    bool is_running_forever; /* so the time is that of the latest delivery */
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
    if (item->subject) {
        const size_t index = name_table_index(&s->tallies, evqi_item_type_name(item));
        count_event((tally *)s->tallies.entries + index, item);
        if (item->kind == EVQI_ITEM_DELIVER && s->is_running_forever)
            s->last_time = item->subject->now.event.time;
    }
    if (in->reader.events.pending.count > s->peak_pending) s->peak_pending = in->reader.events.pending.count;
    if (item->kind == EVQI_ITEM_ADD_MODULE) name_table_index(&s->modules, item->module);
    s->loads += item->kind == EVQI_ITEM_SAVE;
    if (!evqi_item_begins_dispatch(item)) return;
    s->dispatches++;
    s->is_running_forever = item->kind == EVQI_ITEM_RUN && item->now == EVQ_FOREVER;
    if (!s->is_running_forever) s->last_time = item->now;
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
    for (size_t i = 0; i < count; i++) {
        const tally *t = &tallies[i];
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
    for (size_t i = 0; i < count; i++) {
        const tally *t = &tallies[i];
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
    printf("schema:       %s\n", printable(in->reader.schema->name));
    for (size_t i = 0; i < s->modules.count; i++) {
        printf("%s%s%s", i ? ", " : "modules:      ", printable(((char **)s->modules.entries)[i]),
               i + 1 == s->modules.count ? "\n" : "");
    }
    printf("bytes:        %" PRIu64 "\n", in->reader.blocks.sound_size);
    printf("time:         %" PRId64 " to %" PRId64 "\n", s->first_time, s->last_time);
    printf("dispatches:   %" PRIu64 "\n", s->dispatches);
    printf("loads:        %" PRIu64 "\n", s->loads);
    printf("events:       %" PRIu64 "\n", in->reader.events.numbered);
    printf("pending:      %zu at most, %zu at the end\n", s->peak_pending, in->reader.events.pending.count);
    if (s->tallies.count) qsort(s->tallies.entries, s->tallies.count, sizeof(tally), busiest_first);
    print_table(s->tallies.entries, s->tallies.count);
    print_unheard(s->tallies.entries, s->tallies.count);
}

int run_stats(const request *asked) {
    input in;
    if (!input_open(&in, asked->path, 0)) return EXIT_TROUBLE;
    stats s = {.tallies = {.entry_size = sizeof(tally)},
               .modules = {.entry_size = sizeof(char *)},
               .first_time = in.item.clocks[0],
               .last_time = in.item.clocks[0]};
    while (input_next(&in)) count(&s, &in);

    if (!input_has_given_up(&in)) print_stats(&s, &in);
    for (size_t i = 0; i < s.tallies.count; i++)
        evqi_events_release(&in.reader.events, ((tally *)s.tallies.entries)[i].first_unheard);
    name_table_free(&s.tallies);
    name_table_free(&s.modules);
    return input_close(&in);
}
