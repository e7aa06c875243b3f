/* What the tests of saves share: a bus with something of everything pending, and its saved bytes. */
#ifndef EVQ_TESTS_SCENE_H
#define EVQ_TESTS_SCENE_H

#include <evq/save.h>

#include "every_events.h"
#include "packet/fixtures.h"

#define assert_done(bus, call)                                                                               \
    do {                                                                                                     \
        if ((call) != EVQ_OK) fail_msg("%s", evq_last_error(bus)->message);                                  \
    } while (0)

#define assert_bus_refused(bus, call, expected_status, part)                                                 \
    do {                                                                                                     \
        const evq_status returned = call;                                                                    \
        assert_failed(bus, expected_status, part);                                                           \
        assert_int_equal(returned, expected_status);                                                         \
    } while (0)

static inline evq_bus *make_bus_with(const evq_schema *schema, evq_config config) {
    config.on_error = count_errors;
    return evq_create(schema, &config);
}

static inline evq_bus *make_bus(const evq_schema *schema) {
    return make_bus_with(schema, (evq_config){0});
}

/* The scene's handles. */
enum { DELIVERED = 1, HIT, CRITICAL, JUMP, NUMBERS, CHEST, SCRIPT, NESTED, PLAIN, EMPTY, SCENE_EVENTS = 9 };

static inline evq_handle handle(uint64_t id) {
    return (evq_handle){id};
}

/* The golden files hold this. The gameplay clock is at 100, and that of the interface at 250. */
static inline evq_bus *post_scene(evq_bus *bus) {
    every_post_empty(bus, 1, evq_asap());
    evq_dispatch(bus, 100);
    evq_dispatch_phase(bus, EVERY_PHASE_UI, 250);

    every_hit_args hit = {3, 4, 12.5F, {1, 2, 3}, EVERY_KIND_POISON, true, "axe"};
    every_post_hit(bus, 7, hit, evq_with_sender(evq_after(50), 3));
    hit.kind = EVERY_KIND_FIRE;
    every_post_critical(bus, 7, (every_critical_args){hit, 2.5F}, evq_with_skipping(evq_every(30)));
    every_post_jump(bus, EVQ_ALL, every_make_jump(true), evq_next_frame());
    const every_numbers_args numbers = {true,       INT8_MIN,   INT16_MIN,  INT32_MIN, INT64_MIN, UINT8_MAX,
                                        UINT16_MAX, UINT32_MAX, UINT64_MAX, 0.5F,      -1e300};
    every_post_numbers(bus, 0, numbers, evq_asap());
    const every_loot loot[] = {{11, 2}, {12, 3}};
    every_post_chest(bus, 8, (every_chest_args){{loot, 2}, {1, 2, 3, 4}, {{5, 6}, {7, 8}}}, evq_after(10));
    const evq_variant values[] = {evq_nothing(), evq_bool(true), evq_int(-5), evq_float(0.25),
                                  evq_string("hi")};
    const char *const tags[] = {"a", ""};
    const every_script_args script = {"open", {values, 5}, evq_string("ok"), {tags, 2}, {"x", "y"}, -2};
    every_post_script(bus, 9, script, evq_with_period(evq_next_frame(), 40));
    const every_bag bag = {1, "sack", EVERY_KIND_PHYSICAL, {loot, 2}, true};
    const every_nothing marks[2] = {0};
    const every_mood moods[] = {EVERY_MOOD_SAD};
    const every_nested_args nested = {.bags = {&bag, 1},
                                      .marks = {marks, 2},
                                      .moods = {moods, 1},
                                      .pair = {EVERY_MOOD_SAD, EVERY_MOOD_GLAD},
                                      .wide = EVERY_WIDE_HIGH};
    every_post_nested(bus, 10, nested, evq_with_priority(evq_after(50), 20));
    every_post_plain(bus, 11, (every_plain_args){77, {{1, 2, 3}, {4, 5, 6}}, true}, evq_after(50));
    every_post_empty(bus, 12, evq_with_phase(evq_after(5), EVERY_PHASE_UI));

    evq_pause(bus, handle(CHEST));
    evq_pause(bus, handle(SCRIPT));
    evq_reschedule(bus, handle(PLAIN), evq_after(60));
    assert_int_equal(evq_pending_count(bus), SCENE_EVENTS);
    return bus;
}

static inline evq_bus *make_scene(void) {
    return post_scene(make_bus(&every_schema));
}

static inline golden save_of(evq_bus *bus) {
    golden save = {{0}, 0};
    evq_save_info info;
    assert_done(bus, evq_save(bus, save.bytes, sizeof save.bytes, &info));
    save.size = (size_t)info.size;
    return save;
}

static inline golden saved_scene(void) {
    evq_bus *bus = make_scene();
    const golden save = save_of(bus);
    evq_destroy(bus);
    return save;
}

static inline evq_status load(evq_bus *bus, const golden *save) {
    return evq_load(bus, save->bytes, save->size, NULL, NULL);
}

static inline void assert_saves_as(evq_bus *bus, const golden *expected) {
    const golden save = save_of(bus);
    assert_int_equal(save.size, expected->size);
    assert_memory_equal(save.bytes, expected->bytes, save.size);
}

/* Saves one bus and loads it into another, at any size. */
static inline evq_status transfer(evq_bus *from, evq_bus *to, const evq_load_options *options) {
    evq_save_info info;
    assert_done(from, evq_measure_save(from, &info));
    const size_t size = (size_t)info.size;
    void *bytes = malloc(size);
    assert_done(from, evq_save(from, bytes, size, NULL));
    const evq_status status = evq_load(to, bytes, size, options, NULL);
    free(bytes);
    return status;
}

/* A stream over memory, which reads at most `step` bytes a call. */
typedef struct tape {
    char *bytes;
    size_t size, step, position;
} tape;

static inline size_t read_tape(void *buffer, size_t size, void *user) {
    tape *t = user;
    if (size > t->step) size = t->step;
    if (size > t->size - t->position) size = t->size - t->position;
    memcpy(buffer, t->bytes + t->position, size);
    t->position += size;
    return size;
}

static inline bool write_tape(const void *data, size_t size, void *user) {
    tape *t = user;
    if (size > t->size - t->position) return false;
    memcpy(t->bytes + t->position, data, size);
    t->position += size;
    return true;
}

static inline evq_status load_as_stream(evq_bus *bus, golden *save) {
    return evq_load_stream(bus, (evq_input){read_tape, &(tape){save->bytes, save->size, SIZE_MAX, 0}}, NULL,
                           NULL);
}

static inline bool find_pending(const evq_pending *pending, void *user) {
    evq_pending *wanted = user;
    if (pending->event.handle.id == wanted->event.handle.id) *wanted = *pending;
    return !wanted->event.args;
}

/* Its arguments last until the bus changes. */
static inline evq_pending pending(evq_bus *bus, uint64_t id) {
    evq_pending wanted = {.event.handle.id = id};
    evq_visit_pending(bus, find_pending, &wanted);
    assert_non_null(wanted.event.args);
    return wanted;
}

#endif
