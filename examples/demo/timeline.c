#include "timeline.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <evq/json.h>

#include "scene.h"

static const char *target_name(evq_target target) {
    static const char *const names[] = {[ADA] = "Ada", [BROM] = "Brom", [TRUCK] = "truck", [LIGHT] = "light"};
    if (target == EVQ_ALL) return "everyone";
    return target < ENTITY_COUNT && names[target] ? names[target] : "someone";
}

static evq_flow print_event(const evq_event *event, void *user) {
    (void)user;
    printf("%6.3f s  %-15s -> %s", (double)event->time / (double)evq_seconds(1),
           evq_type_name(event->schema, event->type), target_name(event->target));
    char json[1024];
    const char *args =
        evq_json_write(event, json, sizeof json, NULL, NULL) == EVQ_OK ? strstr(json, "\"args\":{\"") : NULL;
    if (args) {
        args += strlen("\"args\":");
        printf("  %.*s", (int)strlen(args) - 1, args);
    }
    printf("%s\n", event->hops ? "  (forwarded)" : "");
    return EVQ_PASS;
}

void timeline_listen(evq_bus *bus) {
    /* First, so that an event is printed before its handlers' remarks. */
    evq_set_listener_order(bus, evq_on_any(bus, EVQ_ALL, print_event, NULL), -1);
}

void timeline_note(const char *format, ...) {
    va_list values;
    va_start(values, format);
    printf("            ");
    vprintf(format, values);
    printf("\n");
    va_end(values);
}
