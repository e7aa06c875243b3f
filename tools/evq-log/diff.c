/* evq-log diff: the first difference between two runs. */
#include <stdlib.h>

#include "input.h"
#include "log/compare.h"
#include "print.h"

/* The order of a bulk cancel's events means nothing, and which they are follows from what came before. Nor
 * does it matter when, or in what order, modules were added. */
static void step(input *in) {
    while (input_next(in) && (in->item.kind == EVQI_ITEM_SWEPT || in->item.kind == EVQI_ITEM_ADD_MODULE))
        continue;
}

/* Whether a type of one file's first schema has a module in front of its name in the other: that same schema,
 * or one that it has been split into. */
static bool has_moved(const input *from, const input *to) {
    const char *name = evqi_item_type_name(&from->item), *full_name = evqi_item_type_name(&to->item);
    const char *plain_name = evqi_plain_name(full_name), *home = from->reader.schema->name;
    if (strcmp(name, plain_name) != 0) return false;
    const size_t length = strlen(home);
    return (strncmp(home, full_name, length) == 0 && full_name[length] == '.') ||
           evq_find_type(to->reader.schema, name) == EVQ_NO_TYPE;
}

static bool have_same_type(const input *a, const input *b) {
    if (evqi_item_type(&a->item) == EVQ_NO_TYPE || evqi_item_type(&b->item) == EVQ_NO_TYPE)
        return evqi_item_type(&a->item) == evqi_item_type(&b->item);
    return strcmp(evqi_item_type_name(&a->item), evqi_item_type_name(&b->item)) == 0 || has_moved(a, b) ||
           has_moved(b, a);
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
    while (!evqi_items_differ(&comparison, &a->item, &b->item, have_same_type(a, b))) {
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
