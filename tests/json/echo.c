/* Reads an event from each line of standard input, and prints it again or says what is wrong with it. */
#include <stdio.h>
#include <string.h>

#include <evq/json.h>

#include "every_events.h"

int main(void) {
    static char line[1 << 20];
    while (fgets(line, sizeof line, stdin)) {
        evq_error error;
        evq_object *object = evq_json_read(&every_schema, line, strlen(line), NULL, NULL, &error);
        if (object && evq_json_write(evq_object_event(object), line, sizeof line, NULL, &error) == EVQ_OK) {
            puts(line);
        } else {
            printf("error: %s\n", error.message);
        }
        evq_object_destroy(object);
    }
    return 0;
}
