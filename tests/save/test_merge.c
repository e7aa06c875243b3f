/* Streaming a world: saving some targets' events, and merging them into a running bus. */
#include <evq/log.h>

#include "every_events.h"
#include "packet/mods.h"
#include "scene.h"

static golden save_targets(evq_bus *bus, const evq_target *targets, size_t count) {
    golden save = {{0}, 0};
    evq_save_info measured, info;
    assert_done(bus, evq_save_targets(bus, targets, count, NULL, 0, &measured));
    assert_done(bus, evq_save_targets(bus, targets, count, save.bytes, (size_t)measured.size, &info));
    assert_true(info.size == measured.size && info.events == measured.events);
    save.size = (size_t)info.size;
    return save;
}

static evq_status merge(evq_bus *bus, const golden *save, evq_merge_options options) {
    return evq_merge(bus, save->bytes, save->size, &options, NULL);
}

static evq_target add_100(evq_target saved, void *user) {
    (void)user;
    return saved + 100;
}

/* `user` is an array of new handles, by the saved ones. */
static void note_handle(evq_handle saved, evq_handle merged, void *user) {
    ((uint64_t *)user)[saved.id] = merged.id;
}

static void only_the_named_targets_are_saved_and_each_once(void **state) {
    (void)state;
    evq_bus *bus = BUS_WITH(&realm_schema), *other = BUS_WITH(&realm_schema);
    for (uint32_t n = 0; n < 100; n++)
        realm_post_tick(bus, n % 5 ? n % 5 : EVQ_ALL, realm_make_tick(n), evq_after(n / 7));
    realm_post_spark(bus, 2, evq_asap());
    const evq_target targets[] = {2, EVQ_ALL, 2, 99, 2, 2};
    const golden save = save_targets(bus, targets, 6);
    assert_int_equal(evq_pending_count(bus), 101);

    char bytes[sizeof save.bytes];
    evq_save_info info;
    assert_done(bus,
                evq_save_targets_stream(bus, targets, 2,
                                        (evq_output){write_tape, &(tape){bytes, sizeof bytes, 0, 0}}, &info));
    assert_true(info.events == 40 && info.left_out == 1 && info.size == save.size);
    assert_memory_equal(bytes, save.bytes, save.size);
    tape input = {bytes, sizeof bytes, 7, 0};
    assert_done(other, evq_merge_stream(other, (evq_input){read_tape, &input}, NULL, &info));
    assert_true(info.events == 40 && input.position == save.size);
    assert_true(evq_cancel_target(other, 2) == 20 && evq_cancel_target(other, EVQ_ALL) == 20);

    assert_done(bus, evq_save_targets(bus, NULL, 0, NULL, 0, &info));
    assert_int_equal(info.events, 0);
    assert_bus_refused(bus, evq_save_targets(bus, NULL, 1, NULL, 0, NULL), EVQ_ERROR_ARGUMENT,
                       "the targets are NULL");
    assert_bus_refused(bus, evq_save_targets(bus, targets, 2, bytes, save.size - 1, NULL), EVQ_ERROR_SPACE,
                       "it needs");
    assert_bus_refused(bus, evq_merge_stream(bus, (evq_input){0}, NULL, NULL), EVQ_ERROR_ARGUMENT,
                       "`read` is NULL");
    evq_destroy(bus);
    evq_destroy(other);
}

static void a_full_bus_saves_the_same_bytes_for_its_targets(void **state) {
    (void)state;
    static char with_room[1 << 18], when_full[1 << 18];
    const evq_target targets[] = {5, 3, 5, 1, 2, 4};
    for (uint32_t count = 44; count < 3000; count = count < 48 ? count + 1 : 2 * count) {
        uint64_t seed = count;
        evq_bus *bus = make_bus_with(&realm_schema, (evq_config){.memory_cap = 512 << 10});
        for (uint32_t n = 0; n < count; n++) {
            const evq_when when = n % 7 ? evq_after(random_below(&seed, 20)) : evq_next_frame();
            const evq_handle posted =
                realm_post_tick(bus, 1 + n % 5, realm_make_tick(n),
                                evq_with_priority(evq_with_phase(when, n % 2), n % 3 == 0));
            if (n % 11 == 0) evq_pause(bus, posted);
        }
        evq_save_info info;
        assert_done(bus, evq_save_targets(bus, targets, 6, with_room, sizeof with_room, &info));
        while (realm_post_spark(bus, 9, evq_after(3)).id) continue;
        assert_done(bus, evq_save_targets(bus, targets, 6, when_full, sizeof when_full, &info));
        assert_int_equal(info.events, count);
        /* Before the events is the serial, which has moved on, and after them the CRC. */
        const size_t events_size = count * (size_t)50, start = (size_t)info.size - 4 - events_size;
        assert_memory_equal(when_full + start, with_room + start, events_size);
        evq_destroy(bus);
    }
}

typedef struct history {
    evq_time start[REALM_NUM_PHASES];
    uint64_t hash, count;
} history;

static evq_flow note_tick(const evq_event *event, const realm_tick_args *tick, void *user) {
    history *h = user;
    const uint64_t parts[] = {tick->n,
                              event->phase,
                              event->sender,
                              event->missed,
                              (uint64_t)event->priority,
                              (uint64_t)(event->time - h->start[event->phase])};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        h->hash = random_bits(&(uint64_t){h->hash + parts[i]});
    h->count++;
    return EVQ_PASS;
}

/* What target 1 hears from now on, by the time that has passed. */
static history play_on(evq_bus *bus) {
    history h = {{evq_now(bus, 0), evq_now(bus, 1)}, 0, 0};
    realm_on_tick(bus, 1, note_tick, &h);
    for (evq_time passed = 0; passed < 40; passed += 4) {
        if (passed == 8) evq_resume_target(bus, 1);
        for (evq_phase phase = 0; phase < REALM_NUM_PHASES; phase++)
            evq_dispatch_phase(bus, phase, h.start[phase] + passed);
    }
    evq_destroy(bus);
    return h;
}

static evq_bus *random_bus(uint64_t *seed) {
    evq_bus *bus = BUS_WITH(&realm_schema);
    for (uint32_t n = 0; n < 40; n++) {
        evq_when when = random_below(seed, 5) ? evq_after(random_below(seed, 12)) : evq_next_frame();
        if (!random_below(seed, 3)) when = evq_with_period(when, 1 + random_below(seed, 4));
        if (!random_below(seed, 4)) when = evq_with_skipping(when);
        if (!random_below(seed, 4)) when = evq_with_priority(when, 1);
        if (!random_below(seed, 4)) when = evq_with_sender(evq_with_phase(when, REALM_PHASE_UI), n);
        const evq_handle posted = realm_post_tick(bus, random_below(seed, 2), realm_make_tick(n), when);
        if (!random_below(seed, 5)) evq_pause(bus, posted);
        if (!random_below(seed, 5)) evq_reschedule(bus, handle(1 + random_below(seed, n + 1)), when);
        const evq_phase phase = random_below(seed, 12);
        if (phase < REALM_NUM_PHASES) evq_dispatch_phase(bus, phase, evq_now(bus, phase) + 2);
    }
    return bus;
}

static void merged_events_go_on_as_they_would_have(void **state) {
    (void)state;
    for (uint64_t trial = 0; trial < 300; trial++) {
        uint64_t seed = trial;
        evq_bus *bus = random_bus(&seed), *other = random_bus(&seed);
        evq_cancel_target(other, 1);
        evq_dispatch_phase(other, REALM_PHASE_UI, 70);
        const size_t before = evq_pending_count(other);
        const golden save = save_targets(bus, &(evq_target){1}, 1);
        evq_save_info info;
        assert_done(other, evq_merge(other, save.bytes, save.size, NULL, &info));
        assert_int_equal(evq_pending_count(other), before + info.events);
        const history expected = play_on(bus), merged = play_on(other);
        assert_in_range(merged.count, 1, UINT32_MAX);
        assert_true(merged.count == expected.count && merged.hash == expected.hash);
    }
}

static golden saved_party(void) {
    evq_bus *bus = BUS_WITH(&realm_schema, &saga_schema);
    const realm_squad squads[] = {{4, {(const uint32_t[]){5, 6}, 2}, {-1, 7}}, {8, {NULL, 0}, {0, -2}}};
    realm_post_rally(bus, 1, (realm_rally_args){"onward", {squads, 2}}, evq_with_sender(evq_after(30), 2));
    saga_post_burn(bus, EVQ_ALL, (saga_burn_args){.base = {9, 6}}, evq_after(20));
    evq_pause(bus, realm_post_tick(bus, 3, realm_make_tick(3), evq_every(10)));
    const golden save = save_of(bus);
    evq_destroy(bus);
    return save;
}

static bool is_not_for_3(const evq_pending *saved, void *user) {
    (void)user;
    assert_int_equal(saved->time_left, 40 - 10 * saved->event.handle.id);
    return saved->event.target != 3;
}

static void ids_are_mapped_at_any_depth_after_the_filter(void **state) {
    (void)state;
    const golden save = saved_party();
    for (int is_migrated = 0; is_migrated < 2; is_migrated++) {
        evq_bus *bus = BUS_WITH(&realm_schema, &saga_schema, is_migrated ? mod_with("art", "Tick") : NULL);
        evq_dispatch(bus, 1000);
        post_named(bus, "Tick", 0);
        uint64_t handles[4] = {0};
        const evq_merge_options options = {
            .filter = is_not_for_3, .map = add_100, .on_merged = note_handle, .user = handles};
        evq_save_info info;
        assert_done(bus, evq_merge(bus, save.bytes, save.size, &options, &info));
        assert_true(info.events == 2 && info.left_out == 1 && info.size == save.size);
        assert_true(handles[1] == 2 && handles[2] == 3 && !handles[3]);

        const evq_event rally = pending(bus, 2).event, burn = pending(bus, 3).event;
        assert_true(rally.target == 101 && rally.sender == 102 && rally.time == 1030);
        assert_string_equal(realm_as_rally(&rally)->cry, "onward");
        const realm_squad *squads = realm_as_rally(&rally)->squads.items;
        assert_true(squads[0].leader == 104 && squads[0].members.items[0] == 105 &&
                    squads[0].members.items[1] == 106);
        assert_true(squads[0].slots[0] == -1 && squads[0].slots[1] == 107);
        assert_true(squads[1].leader == 108 && squads[1].slots[0] == 100 && squads[1].slots[1] == 98);
        assert_true(burn.target == EVQ_ALL && burn.sender == EVQ_NO_SENDER);
        assert_true(saga_as_burn(&burn)->base.attacker == 109 && saga_as_burn(&burn)->base.harm == 6);
        evq_destroy(bus);
    }
}

static void a_new_argument_keeps_its_default(void **state) {
    (void)state;
    const evq_field fields[] = {{.name = "n", .kind = EVQ_KIND_U32, .is_target = true},
                                {.name = "owner", .kind = EVQ_KIND_U32, .is_target = true}};
    evq_bus *old = BUS_WITH(mod_with("game", "Tick"));
    evq_bus *bus =
        BUS_WITH(make_mod("game", (evq_event_spec){.name = "Tick", .fields = fields, .field_count = 2}));
    post_named(old, "Tick", 7);
    const golden save = save_of(old);
    assert_done(bus, merge(bus, &save, (evq_merge_options){.map = add_100}));
    assert_memory_equal(pending(bus, 1).event.args, ((const uint32_t[]){107, 0}), 8);
    evq_destroy(old);
    evq_destroy(bus);
}

/* `user` is the id that it maps, and what that becomes. */
static evq_target map_one(evq_target saved, void *user) {
    const evq_target *pair = user;
    return saved == pair[0] ? pair[1] : saved;
}

static void never_called(evq_handle saved, evq_handle merged, void *user) {
    (void)saved, (void)merged, (void)user;
    fail();
}

static void check_refusal(evq_bus *bus, const golden *save, evq_target from, evq_target to, evq_status status,
                          const char *part) {
    const uint64_t before = evq_checksum(bus);
    const evq_merge_options options = {
        .map = map_one, .on_merged = never_called, .user = (evq_target[]){from, to}};
    assert_bus_refused(bus, merge(bus, save, options), status, part);
    assert_true(evq_checksum(bus) == before);
}

static void a_merge_that_fails_changes_nothing(void **state) {
    (void)state;
    const golden save = saved_party();
    evq_bus *bus = BUS_WITH(&realm_schema);
    check_refusal(bus, &save, 0, 0, EVQ_ERROR_INCOMPATIBLE, "no module `saga`");
    assert_done(bus, merge(bus, &save, (evq_merge_options){.drop_unloadable = true}));
    assert_int_equal(evq_pending_count(bus), 2);
    assert_done(bus, evq_add_schema(bus, &saga_schema));
    check_refusal(bus, &save, 1, EVQ_ALL, EVQ_ERROR_VALUE, "the target of Rally, 1, is mapped to EVQ_ALL");
    check_refusal(bus, &save, 7, 40000, EVQ_ERROR_VALUE,
                  "`Rally.squads[0].slots[1]` is mapped from 7 to 40000, which i16 cannot");
    golden damaged = save;
    damaged.bytes[save.size - 1] ^= 1;
    check_refusal(bus, &damaged, 0, 0, EVQ_ERROR_MALFORMED, "CRC");
    damaged.size--;
    check_refusal(bus, &damaged, 0, 0, EVQ_ERROR_TRUNCATED, "cannot merge");
    evq_dispatch(bus, INT64_MAX - 25);
    check_refusal(bus, &save, 0, 0, EVQ_ERROR_TIME, "Rally has 30 ticks left");
    evq_destroy(bus);
}

static void a_merge_into_a_filling_bus_is_whole_or_nothing(void **state) {
    (void)state;
    const golden save = saved_party();
    for (size_t cap = 32 << 10; cap < 40 << 10; cap += 304) {
        evq_bus *bus = make_bus_with(&saga_schema, (evq_config){.memory_cap = cap});
        size_t merges = 0;
        while (merge(bus, &save, (evq_merge_options){.map = add_100}) == EVQ_OK) merges++;
        assert_failed(bus, EVQ_ERROR_MEMORY, "no memory");
        assert_in_range(merges, 1, cap);
        assert_int_equal(evq_pending_count(bus), 3 * merges);
        assert_int_equal(evq_resume_target(bus, 103), merges);
        evq_destroy(bus);
    }
}

static evq_flow stream_in(const evq_event *event, void *save) {
    assert_done(event->bus, merge(event->bus, save, (evq_merge_options){.map = add_100}));
    return EVQ_PASS;
}

static void a_merge_is_recorded_and_replayed(void **state) {
    (void)state;
    golden save = saved_party();
    evq_bus *bus = BUS_WITH(&realm_schema, &saga_schema), *again = BUS_WITH(&realm_schema, &saga_schema);
    evq_on(bus, REALM_EVENT_TICK, 50, stream_in, &save);
    evq_on(again, REALM_EVENT_TICK, 50, stream_in, &save);
    static char bytes[1 << 16];
    tape log = {bytes, sizeof bytes, SIZE_MAX, 0};
    assert_done(bus, evq_record_stream(bus, (evq_output){write_tape, &log}, NULL));
    realm_post_tick(bus, 50, realm_make_tick(0), evq_after(12));
    evq_dispatch(bus, 10);
    assert_done(bus, merge(bus, &save, (evq_merge_options){0}));
    evq_dispatch(bus, 31);
    assert_done(bus, evq_record_stop(bus));
    assert_int_equal(evq_pending_count(bus), 5);

    log = (tape){bytes, log.position, SIZE_MAX, 0};
    assert_done(again, evq_replay_stream(again, (evq_input){read_tape, &log}));
    evq_status status;
    while ((status = evq_replay_step(again, NULL)) == EVQ_MORE) continue;
    assert_done(again, status);
    assert_true(evq_checksum(again) == evq_checksum(bus));
    evq_destroy(bus);
    evq_destroy(again);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_named_targets_are_saved_and_each_once),
        cmocka_unit_test(a_full_bus_saves_the_same_bytes_for_its_targets),
        cmocka_unit_test(merged_events_go_on_as_they_would_have),
        cmocka_unit_test(ids_are_mapped_at_any_depth_after_the_filter),
        cmocka_unit_test(a_new_argument_keeps_its_default),
        cmocka_unit_test(a_merge_that_fails_changes_nothing),
        cmocka_unit_test(a_merge_into_a_filling_bus_is_whole_or_nothing),
        cmocka_unit_test(a_merge_is_recorded_and_replayed),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_mods);
}
