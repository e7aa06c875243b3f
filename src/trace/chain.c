/* Asking a trace about one event and its causes. */
#include <inttypes.h>
#include <stdio.h>

#include "base/format.h"
#include "core/bus.h"
#include "trace/tracer.h"

typedef bool (*cause_visitor)(const evq_cause *cause, void *user);

/* Copies the node that a chain starts at. The queue knows best when a pending event is due, and knows those
 * whose posts the trace missed. */
static bool find_start(evq_bus *bus, evq_handle handle, evqi_node *start) {
    const evqi_tracer *tracer = evqi_tracer_of(bus);
    if (!tracer) return false;
    const evqi_node *node = handle.id ? evqi_nodes_find(&tracer->nodes, handle) : evqi_tracer_current(tracer);
    if (node) *start = *node;
    evqi_entry entry;
    if (!evqi_find_entry(bus, handle, &entry)) return node != NULL;
    const evq_event event = evqi_event_of(bus, &entry);
    if (!node) *start = (evqi_node){.cause = evqi_cause_of(&event, EVQ_FATE_PENDING)};
    start->cause.time = event.time;
    return true;
}

static size_t visit(evq_bus *bus, evq_handle handle, cause_visitor visitor, void *user) {
    evqi_node start;
    size_t count = 0;
    if (!find_start(bus, handle, &start)) return 0;
    for (const evqi_node *node = &start; node; node = node->parent) {
        evq_cause cause = node->cause;
        cause.omitted = node->parent ? node->generation - node->parent->generation - 1 : 0;
        if (!cause.type_name) cause.type_name = evq_type_name(evq_get_schema(bus), cause.type);
        count++;
        if (!visitor(&cause, user)) break;
    }
    return count;
}

size_t evq_trace_visit(evq_bus *bus, evq_handle handle, cause_visitor visitor, void *user) {
    if (!evqi_check_bus(bus, __func__)) return 0;
    if (visitor) return visit(bus, handle, visitor, user);
    evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_trace_visit: the visitor is NULL");
    return 0;
}

evq_fate evq_trace_fate(evq_bus *bus, evq_handle handle) {
    evqi_node start;
    const bool is_known = evqi_check_bus(bus, __func__) && handle.id && find_start(bus, handle, &start);
    return is_known ? start.cause.fate : EVQ_FATE_UNKNOWN;
}

/* ---- As text ---- */

enum { LONGEST_PIECE = 512 };

/* Writes to `file`, or without one to `text`. */
typedef struct printer {
    FILE *file;
    char *text;
    size_t capacity, length;
} printer;

static void print(printer *out, const char *format, ...) EVQ_PRINTF(2, 3);
static void print(printer *out, const char *format, ...) {
    char piece[LONGEST_PIECE];
    const bool has_room = out->length < out->capacity;
    va_list values;
    va_start(values, format);
    out->length += evqi_format(has_room ? out->text + out->length : piece,
                               has_room ? out->capacity - out->length : sizeof piece, format, values);
    va_end(values);
    if (out->file) fputs(piece, out->file);
}

static bool print_cause(const evq_cause *cause, void *user) {
    static const char *const origins[] = {"of unknown origin", "posted", "sent", "forwarded"};
    printer *out = user;
    print(out, "%s%s", out->length ? "  caused by " : "", cause->type_name);
    if (cause->target != EVQ_ALL) print(out, " for %" PRIu64, cause->target);
    print(out, " at %" PRId64 " (%s), %s", cause->time, evq_fate_name(cause->fate), origins[cause->origin]);
    if (cause->file) print(out, " at %s:%d", cause->file, cause->line);
    print(out, "\n");
    if (cause->omitted) print(out, "  ... %" PRIu64 " more ...\n", cause->omitted);
    return true;
}

static void print_chain(evq_bus *bus, evq_handle handle, printer *out) {
    if (visit(bus, handle, print_cause, out)) return;
    if (!evqi_tracer_of(bus)) {
        print(out, "tracing is off; evq_trace_start turns it on\n");
    } else if (handle.id || evqi_is_delivering(bus)) {
        print(out, "the trace does not hold this event\n");
    } else {
        print(out, "no event is being handled\n");
    }
}

size_t evq_trace_format(evq_bus *bus, evq_handle handle, char *text, size_t capacity) {
    printer out = {.text = text, .capacity = text ? capacity : 0};
    if (out.capacity) text[0] = '\0';
    if (evqi_check_bus(bus, __func__)) print_chain(bus, handle, &out);
    return out.length;
}

void evq_why(evq_bus *bus) {
    if (evqi_check_bus(bus, __func__)) print_chain(bus, (evq_handle){0}, &(printer){.file = stderr});
}
