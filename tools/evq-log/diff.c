/* evq-log diff: the first difference between two runs. */
#include <stdlib.h>

#include "input.h"
#include "log/compare.h"
#include "print.h"

/* The order of a bulk cancel's events means nothing, and which they are follows from what came before. */
static void step(input *in) {
    while (input_next(in) && in->item.kind == EVQI_ITEM_SWEPT) continue;
}

static void print_side(const char *label, const input *in) {
    const evqi_item *item = &in->item;
    printf("%s is %s\n", label, printable(in->path));
    if (item->subject) {
        fputs("  ", stdout);
        print_event(item->subject, item->subject->now.event.time);
        fputs(", ", stdout);
        print_origin_and_args(item->subject);
    }
    if (item->cause) {
        fputs("  while handling ", stdout);
        print_event(item->cause, item->cause->now.event.time);
        putchar('\n');
    }
}

static bool find_difference(input *a, input *b) {
    evq_error difference = {EVQ_ERROR_DIVERGED, ""};
    const evqi_comparison comparison = {"in A", "in B", &difference};
    while (!evqi_items_differ(&comparison, &a->item, &b->item)) {
        if (a->item.kind == EVQI_ITEM_LOG_END) return false;
        step(a);
        step(b);
        if (input_is_unreadable(a) || input_is_unreadable(b)) return false;
    }
    input_clear_progress(a);
    printf("The first difference: %s\n", difference.message);
    print_side("A", a);
    print_side("B", b);
    return true;
}

int run_diff(const request *asked) {
    input a, b;
    if (!input_open(&a, asked->path, 0)) return EXIT_TROUBLE;
    int status = EXIT_TROUBLE;
    if (input_open(&b, asked->other_path, 0)) {
        b.file_size = 0; /* one line of progress is enough */
        status = find_difference(&a, &b) ? EXIT_DIFFERENT : EXIT_SUCCESS;
        if (input_close(&b) != EXIT_SUCCESS) status = EXIT_TROUBLE;
    }
    return input_close(&a) == EXIT_SUCCESS ? status : EXIT_TROUBLE;
}
