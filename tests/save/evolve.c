/* For test_evolution.py. Each line of input numbers two schemas and gives an event of the first as JSON. It
 * is saved, and loaded under the second. Each line of output is what it became, or why it was refused. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <evq/json.h>
#include <evq/save.h>

extern const evq_schema *const schemas[];

static char text[1 << 20];

static void print_refusal(const evq_error *error, void *user) {
    (void)user;
    printf("%s: %s\n", error->status == EVQ_ERROR_INCOMPATIBLE ? "refused" : "failed", error->message);
}

static bool print_event(const evq_pending *pending, void *user) {
    (void)user;
    const evq_event *event = &pending->event;
    const bool is_shown = evq_json_write(event, text, sizeof text, NULL, NULL) == EVQ_OK;
    printf("{\"event\":\"%s\",\"phase\":\"%s\",\"args\":%s}\n", evq_type_name(event->schema, event->type),
           event->schema->phases[event->phase].name, is_shown ? text : "null");
    return true;
}

int main(void) {
    while (fgets(text, sizeof text, stdin)) {
        char *rest;
        evq_bus *before = evq_create(schemas[strtoul(text, &rest, 10)], NULL);
        evq_bus *after =
            evq_create(schemas[strtoul(rest, &rest, 10)], &(evq_config){.on_error = print_refusal});
        if (!evq_json_post(before, rest, strlen(rest)).id || evq_save(before, text, sizeof text, NULL))
            return 1;
        if (evq_load(after, text, sizeof text, NULL, NULL) == EVQ_OK)
            evq_visit_pending(after, print_event, NULL);
        evq_destroy(before);
        evq_destroy(after);
    }
    return 0;
}
