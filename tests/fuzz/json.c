/* Any text, whole and line by line. What is accepted must be written as JSON that reads back as the same
 * packet. Seeds: tests/json/golden tests/json/console.json
 */
#include <stdio.h>
#include <stdlib.h>

#include <evq/json.h>

#include "every_events.h"

static void require(bool condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "%s\n", what);
    abort();
}

static evq_writer packet_of(evq_object *object) {
    evq_writer sizer = evq_make_sizer();
    require(!every_encode(&sizer, evq_object_event(object), NULL), "the event cannot be a packet");
    evq_writer writer = evq_make_writer(malloc(sizer.size), sizer.size);
    require(!every_encode(&writer, evq_object_event(object), NULL), "the packet is larger than its size");
    return writer;
}

static void check_round_trip(evq_object *object) {
    size_t length = 0;
    require(!evq_json_write(evq_object_event(object), NULL, 0, &length, NULL), "the event cannot be written");
    char *text = malloc(length + 1);
    require(!evq_json_write(evq_object_event(object), text, length + 1, NULL, NULL), "the length was wrong");
    evq_object *again = evq_json_read(&every_schema, text, length, NULL, NULL, NULL);
    require(again != NULL, text);
    const evq_writer first = packet_of(object), second = packet_of(again);
    require(first.size == second.size && memcmp(first.data, second.data, first.size) == 0, text);
    free(first.data);
    free(second.data);
    free(text);
    evq_object_destroy(again);
}

static void check_text(const char *text, size_t length) {
    evq_error error;
    evq_when when;
    evq_object *object = evq_json_read(&every_schema, text, length, &when, NULL, &error);
    if (object) {
        check_round_trip(object);
    } else {
        require(strncmp(error.message, "line ", 5) == 0 && !strchr(error.message, '\n'), error.message);
    }
    evq_object_destroy(object);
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
