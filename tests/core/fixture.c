#include "fixture.h"

#include <stdio.h>

evq_bus *bus;
int errors;

static char transcript[4096];
static size_t length;

void remake_bus(evq_config config) {
    evq_destroy(bus);
    errors = 0;
    config.on_error = count_errors;
    config.error_user = &errors;
    bus = evq_create(&game_schema, &config);
    assert_non_null(bus);
}

int set_up(void **state) {
    (void)state;
    length = 0;
    remake_bus((evq_config){0});
    return 0;
}

int tear_down(void **state) {
    (void)state;
    evq_destroy(bus);
    bus = NULL;
    return 0;
}

void note(const char *format, ...) {
    assert_true(length < sizeof transcript - 200);
    if (length) transcript[length++] = ' ';
    va_list values;
    va_start(values, format);
    length += (size_t)vsnprintf(transcript + length, 199, format, values);
    va_end(values);
}

evq_flow note_event(const evq_event *event, void *user) {
    (void)user;
    const evq_struct_info *args = &event->schema->types[event->type].args;
    const char *name = evq_type_name(event->schema, event->type);
    if (args->field_count && args->fields[0].kind == EVQ_KIND_U32) {
        note("%s%u@%ld", name, (unsigned)*(const uint32_t *)event->args, (long)event->time);
    } else {
        note("%s@%ld", name, (long)event->time);
    }
    return EVQ_PASS;
}

evq_flow note_user(const evq_event *event, void *user) {
    (void)event;
    note("%s", (const char *)user);
    return EVQ_PASS;
}

const char *take_transcript(void) {
    transcript[length] = '\0';
    length = 0;
    return transcript;
}

evq_handle post_move(uint32_t n, evq_when when) {
    return game_post_move(bus, EVQ_ALL, game_make_move(n), when);
}
