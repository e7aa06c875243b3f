/* Any text, whole and line by line. What is accepted must be written as JSON that reads back as the same
 * packet, with one schema and with a bus of modules.
 *
 * Schema: tests/packet/every.def tests/packet/realm.def tests/packet/saga.def
 * Seeds: tests/json/golden tests/json/console.json
 */
#include <stdio.h>
#include <stdlib.h>

#include <evq/json.h>

#include "every_events.h"
#include "saga_events.h"

static void require(bool condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "%s\n", what);
    abort();
}

static evq_writer packet_of(evq_object *object) {
    evq_writer sizer = evq_make_sizer();
    require(!evq_encode(&sizer, evq_object_event(object), NULL), "the event cannot be a packet");
    evq_writer writer = evq_make_writer(malloc(sizer.size), sizer.size);
    require(!evq_encode(&writer, evq_object_event(object), NULL), "the packet is larger than its size");
    return writer;
}

static void check_round_trip(const evq_schema *schema, evq_object *object) {
    size_t length = 0;
    require(!evq_json_write(evq_object_event(object), NULL, 0, &length, NULL), "the event cannot be written");
    char *text = malloc(length + 1);
    require(!evq_json_write(evq_object_event(object), text, length + 1, NULL, NULL), "the length was wrong");
    evq_object *again = evq_json_read(schema, text, length, NULL, NULL, NULL);
    require(again != NULL, text);
    if (!schema->types[evq_object_event(object)->type].is_query) {
        const evq_writer first = packet_of(object), second = packet_of(again);
        require(first.size == second.size && memcmp(first.data, second.data, first.size) == 0, text);
        free(first.data);
        free(second.data);
    }
    free(text);
    evq_object_destroy(again);
}

static void check_with(const evq_schema *schema, const char *text, size_t length) {
    evq_error error;
    evq_when when;
    evq_object *object = evq_json_read(schema, text, length, &when, NULL, &error);
    if (object) {
        check_round_trip(schema, object);
    } else {
        require(strncmp(error.message, "line ", 5) == 0 && !strchr(error.message, '\n'), error.message);
    }
    evq_object_destroy(object);
}

static void check_text(const char *text, size_t length) {
    static evq_bus *bus;
    if (!bus) {
        bus = evq_create(&realm_schema, NULL);
        require(!evq_add_schema(bus, &saga_schema), "the module cannot be added");
    }
    check_with(&every_schema, text, length);
    check_with(evq_get_schema(bus), text, length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *)data, *end = text + size;
    check_text(text, size);
    for (const char *line_end; (line_end = memchr(text, '\n', (size_t)(end - text))) != NULL;
         text = line_end + 1) {
        check_text(text, (size_t)(line_end - text));
    }
    return 0;
}
