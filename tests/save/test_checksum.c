/* The checksum sees what a save would hold and nothing else. */
#include <evq/snapshot.h>

#include "scene.h"
#include "seal.h"

static void the_scene_has_one_checksum_on_every_platform(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    assert_int_equal(evq_checksum(bus), UINT64_C(0x7fe7aff4bf3d00a9));
    assert_int_equal(evq_checksum(NULL), 0);
    evq_destroy(bus);
}

/* Every bit after the schema is flipped in turn. Whatever still loads is another state. */
static void it_differs_whenever_the_save_does(void **state) {
    (void)state;
    evq_bus *bus = make_scene();
    assert_int_equal(evq_dispatch_some(bus, EVQ_ALL_PHASES, 300, 0), EVQ_MORE);
    const uint64_t checksum = evq_checksum(bus);
    const golden save = save_of(bus);
    const size_t schema_size = (uint8_t)save.bytes[HEADER_SIZE] + 256U * (uint8_t)save.bytes[HEADER_SIZE + 1];
    int loaded = 0;
    for (size_t bit = 8 * (HEADER_SIZE + 4 + schema_size); bit < 8 * (save.size - 4); bit++) {
        golden edited = save;
        ((uint8_t *)edited.bytes)[bit / 8] ^= (uint8_t)(1U << bit % 8);
        seal(edited.bytes, edited.size);
        if (load(bus, &edited) != EVQ_OK) continue;
        loaded++;
        if (evq_checksum(bus) == checksum) fail_msg("bit %zu of byte %zu is not seen", bit % 8, bit / 8);
    }
    assert_true(loaded > 2000);
    evq_destroy(bus);
}

static uint64_t checksum_with_padding(int filler, evq_config config) {
    evq_bus *bus = make_bus_with(&every_schema, config);
    every_script_args args;
    memset(&args, filler, sizeof args);
    args.name = args.pair[0] = args.pair[1] = filler ? "" : NULL;
    args.args.count = args.tags.count = 0;
    args.result.kind = EVQ_VARIANT_BOOL;
    args.result.as.boolean = true;
    args.last = 1;
    for (int i = 0; i < 300; i++) evq_post(bus, EVERY_EVENT_SCRIPT, 1, &args, evq_after(i % 7));
    const size_t bytes = evq_get_stats(bus).bytes;
    const uint64_t checksum = evq_checksum(bus);
    assert_int_equal(evq_get_stats(bus).bytes, bytes);
    assert_int_equal(evq_pending_count(bus), 300);
    evq_destroy(bus);
    return checksum;
}

static void it_is_blind_to_padding_and_layout_and_allocates_nothing(void **state) {
    (void)state;
    assert_int_equal(checksum_with_padding(0, (evq_config){0}),
                     checksum_with_padding(0xa5, (evq_config){.memory_cap = 200000}));
}

static evq_flow react(const evq_event *event, void *user) {
    (void)user;
    uint64_t seed = event->handle.id;
    const every_hit_args args = {.attacker = random_below(&seed, 99), .weapon = "claw"};
    const evq_when when = evq_after(1 + random_below(&seed, 80));
    if (random_below(&seed, 4)) every_post_hit(event->bus, random_below(&seed, 5), args, when);
    if (!random_below(&seed, 4)) evq_cancel(event->bus, handle(event->handle.id + 1));
    return EVQ_PASS;
}

static uint64_t simulate(evq_bus *bus, int frame) {
    every_post_hit(bus, 0, (every_hit_args){.victim = (uint32_t)frame}, evq_asap());
    assert_done(bus, evq_dispatch(bus, 250 + 16 * frame));
    return evq_checksum(bus);
}

static void rolling_back_eight_frames_every_frame_matches_the_straight_run(void **state) {
    (void)state;
    enum { FRAMES = 100, DEPTH = 8, ROOM = 1 << 20 };
    static char snapshots[DEPTH][ROOM];
    uint64_t straight[FRAMES];
    evq_bus *bus = make_scene();
    evq_on_any(bus, EVQ_ALL, react, NULL);
    const golden start = save_of(bus);
    for (int frame = 0; frame < FRAMES; frame++) straight[frame] = simulate(bus, frame);

    assert_done(bus, load(bus, &start));
    for (int newest = 0; newest < FRAMES; newest++) {
        int frame = newest < DEPTH ? newest : newest - DEPTH;
        if (frame < newest) assert_done(bus, evq_restore(bus, snapshots[frame % DEPTH], ROOM));
        for (; frame <= newest; frame++) {
            assert_done(bus, evq_snapshot(bus, snapshots[frame % DEPTH], ROOM));
            assert_int_equal(simulate(bus, frame), straight[frame]);
        }
    }
    evq_destroy(bus);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scene_has_one_checksum_on_every_platform),
        cmocka_unit_test(it_differs_whenever_the_save_does),
        cmocka_unit_test(it_is_blind_to_padding_and_layout_and_allocates_nothing),
        cmocka_unit_test(rolling_back_eight_frames_every_frame_matches_the_straight_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
