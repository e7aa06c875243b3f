#include "tape.h"

bool tape_write(const void *data, size_t size, void *user) {
    tape *t = user;
    const size_t taken = t->limit && t->size + size > t->limit ? t->limit - t->size : size;
    uint8_t *bytes = realloc(t->bytes, t->size + size);
    if (!bytes) return false;
    memcpy(bytes + t->size, data, taken);
    t->bytes = bytes;
    t->size += taken;
    t->writes++;
    return taken == size;
}

size_t tape_read(void *buffer, size_t size, void *user) {
    tape *t = user;
    if (size > t->size - t->position) size = t->size - t->position;
    if (size) memcpy(buffer, t->bytes + t->position, size);
    t->position += size;
    return size;
}

evq_bus *quiet_bus(const evq_schema *schema, int *errors) {
    return evq_create(schema, &(evq_config){.on_error = count_errors, .error_user = errors});
}

void record_to(tape *t, evq_bus *bus, const evq_record_options *options) {
    assert_int_equal(evq_record_stream(bus, (evq_output){tape_write, t}, options), EVQ_OK);
}

tape record_tour(const evq_record_options *options) {
    tape t = {0};
    evq_bus *bus = evq_create(&every_schema, NULL);
    tour_listen(bus);
    tour_prepare(bus);
    record_to(&t, bus, options);
    tour_play(bus);
    evq_destroy(bus);
    return t;
}

evq_status start_replay(tape *t, evq_bus *bus) {
    t->position = 0;
    return evq_replay_stream(bus, (evq_input){tape_read, t});
}

evq_status finish_replay(evq_bus *bus, evq_replay_info *info) {
    evq_status status = EVQ_MORE;
    while (status == EVQ_MORE) status = evq_replay_step(bus, info);
    return status;
}

evq_status replay(tape *t, evq_bus *bus, evq_replay_info *info) {
    evq_status status = start_replay(t, bus);
    if (status == EVQ_OK) status = finish_replay(bus, info);
    assert_int_equal(evq_replay_stop(bus), EVQ_OK);
    return status;
}

int main(void) {
    return run_record_tests() + run_replay_tests() + run_module_tests() + run_verb_tests() +
           run_memory_tests();
}
