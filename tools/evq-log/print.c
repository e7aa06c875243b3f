#include "print.h"

#include <inttypes.h>

#include "json/json_write.h"

void complain(const char *format, ...) {
    va_list values;
    va_start(values, format);
    fflush(stdout);
    fputs("evq-log: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
}

void print_text(const char *text) {
    for (; *text; text++) putchar((unsigned char)*text < ' ' || *text == '\177' ? '?' : *text);
}

void print_json_string(const char *text) {
    evqi_json_string(&(evqi_text){.file = stdout}, text);
}

void print_args(const evq_event *event) {
    if (event->args) {
        evqi_json_args(&(evqi_text){.file = stdout}, &event->schema->types[event->type].args, event->args);
    } else {
        fputs("null", stdout);
    }
}

void print_event(const evqi_logged *logged, evq_time time) {
    const evq_event *event = &logged->now.event;
    printf("event %" PRIu64 ", %s", logged->number, evq_type_name(event->schema, event->type));
    if (event->target != EVQ_ALL) printf(" for %" PRIu64, event->target);
    printf(" at %" PRId64, time);
}

const char *origin_name(const evqi_logged *logged) {
    static const char *const names[] = {"loaded", "posted", "sent", "forwarded"};
    return names[logged->origin];
}

void print_origin(const evqi_logged *logged) {
    fputs(logged->origin == EVQ_ORIGIN_UNKNOWN ? "already pending in a save" : origin_name(logged), stdout);
    if (!logged->site.file) return;
    fputs(" at ", stdout);
    print_text(logged->site.file);
    printf(":%d", logged->site.line);
}
