#include "print.h"

#include <inttypes.h>

#include "base/format.h"
#include "input.h"

/* Room for a path and a message. */
enum { COMPLAINT_SIZE = 8192 };

void complain(const char *format, ...) {
    char text[COMPLAINT_SIZE];
    va_list values;
    va_start(values, format);
    evqi_format(text, sizeof text, format, values);
    va_end(values);
    fflush(stdout);
    fprintf(stderr, "evq-log: %s\n", text);
}

EVQ_PRINTF(3, 4) static void format_text(char *text, size_t capacity, const char *format, ...) {
    va_list values;
    va_start(values, format);
    evqi_format(text, capacity, format, values);
    va_end(values);
}

const char *printable(const char *text) {
    static char *escaped;
    const size_t count = strlen(text) + 1, escape_size = strlen("\\x1b");
    escaped = reallocate(escaped, count, escape_size);
    format_text(escaped, count * escape_size, "%s", text);
    return escaped;
}

void print_args(evqi_text *out, const evq_event *event) {
    if (event->args) {
        evqi_json_args(out, &event->schema->types[event->type].args, event->args);
    } else {
        evqi_text_add(out, "null");
    }
}

void print_event(const evqi_logged *logged, evq_time time) {
    const evq_event *event = &logged->now.event;
    printf("event %" PRIu64 ", %s", logged->number, printable(evq_type_name(event->schema, event->type)));
    if (event->target != EVQ_ALL) printf(" for %" PRIu64, event->target);
    printf(" at %" PRId64, time);
}

const char *origin_name(const evqi_logged *logged) {
    static const char *const names[] = {"loaded", "posted", "sent", "forwarded"};
    return names[logged->origin];
}

void print_origin(const evqi_logged *logged) {
    fputs(logged->origin == EVQ_ORIGIN_UNKNOWN ? "already pending in a save" : origin_name(logged), stdout);
    if (logged->site.file) printf(" at %s:%d", printable(logged->site.file), logged->site.line);
}

void print_origin_and_args(const evqi_logged *logged) {
    print_origin(logged);
    fputs("\n    ", stdout);
    print_args(&(evqi_text){.file = stdout}, &logged->now.event);
    if (logged->answer) {
        fputs("\n    answered ", stdout);
        print_args(&(evqi_text){.file = stdout}, &logged->answer->now.event);
    }
    putchar('\n');
}
