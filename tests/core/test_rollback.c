/* A game that keeps a ring of snapshots and goes back to them, whatever has happened to its bus meanwhile. */
#include <stdlib.h>

#include <evq/save.h>
#include <evq/snapshot.h>

#include "core_dlc_events.h"
#include "fixture.h"
#include "model/invariants.h"

enum { RING = 8, FRAME_TICKS = 100, TARGETS = 40, LONG_TEXT = 700 };

typedef struct game {
    uint64_t random;
    uint64_t heard; /* a hash of every delivery, in order */
    evq_time now;
} game;

typedef struct frame {
    game state;
    void *snapshot;
    size_t size;
    uint64_t checksum, places;
} frame;

static game world;
static frame ring[RING];
static uint64_t newest_handle;

static uint32_t below(uint32_t limit) {
    return (uint32_t)(random_bits(&world.random) % limit);
}

static evq_when some_when(void) {
    const uint32_t kind = below(10);
    evq_when when = kind == 0   ? evq_asap()
                    : kind == 1 ? evq_next_frame()
                                : evq_after(1 + below(1U << (kind + 6)));
    if (!below(8)) when = evq_with_sender(when, 7);
    if (!below(8)) when = evq_with_priority(when, (int32_t)below(3));
    return below(8) ? when : evq_with_phase(when, GAME_PHASE_UI);
}

static void post_something(void) {
    char text[LONG_TEXT + 1];
    const size_t length = below(10) ? below(60) : LONG_TEXT - below(50);
    memset(text, 'a' + (int)below(26), length);
    text[length] = '\0';
    const evq_target target = below(5) ? below(TARGETS) : EVQ_ALL;
    const evq_when when = some_when();
    const evq_handle handle = below(4) ? game_post_move(bus, target, game_make_move(below(1000)), when)
                                       : game_post_say(bus, target, game_make_say(text), when);
    assert_int_not_equal(handle.id, 0);
    newest_handle = handle.id;
}

static evq_flow hear(const evq_event *event, void *user) {
    (void)user;
    const game_say_args *say = game_as_say(event);
    const uint64_t content = say ? strlen(say->text) * 256 + (uint8_t)say->text[0] : game_as_move(event)->n;
    world.heard = (world.heard * 31 + (uint64_t)event->time) * 31 + event->target + content;
    post_something();
    return EVQ_PASS;
}

static void play_frame(void) {
    for (int i = 0; i < 4; i++) post_something();
    for (int i = 0; i < 4; i++) evq_cancel(bus, (evq_handle){newest_handle - below(20)});
    evq_pause(bus, (evq_handle){newest_handle - below(20)});
    if (!below(4)) evq_cancel_type_target(bus, GAME_EVENT_SAY, below(TARGETS));
    assert_ok(evq_dispatch(bus, world.now += FRAME_TICKS));
}

static void start_game(evq_config config, uint32_t events) {
    remake_bus(config);
    world = (game){.random = events};
    evq_on_any(bus, EVQ_ALL, hear, NULL);
    for (uint32_t i = 0; i < events; i++) post_something();
}

/* Adds up where each event of an ordinary size is. Putting the records back one by one shuffles them. */
static bool add_place(const evq_pending *pending, void *sum) {
    const game_say_args *say = game_as_say(&pending->event);
    if (!say || strlen(say->text) < 100)
        *(uint64_t *)sum += (uintptr_t)pending->event.args * pending->event.handle.id;
    return true;
}

static uint64_t places(void) {
    uint64_t sum = 0;
    evq_visit_pending(bus, add_place, &sum);
    return sum;
}

static void take(frame *f) {
    free(f->snapshot);
    *f = (frame){.state = world, .size = evq_snapshot_size(bus)};
    f->snapshot = malloc(f->size);
    assert_ok(evq_snapshot(bus, f->snapshot, f->size));
    check_invariants(bus);
    f->checksum = evq_checksum(bus);
    f->places = places();
}

/* Says whether every event is back where it was. */
static bool go_back(const frame *f) {
    assert_ok(evq_restore(bus, f->snapshot, f->size));
    check_invariants(bus);
    world = f->state;
    assert_int_equal(evq_checksum(bus), f->checksum);
    return places() == f->places;
}

static uint64_t heard_after(int frames) {
    while (frames--) play_frame();
    return world.heard;
}

static int free_ring(void **state) {
    for (frame *f = ring; f < ring + RING; f++) {
        free(f->snapshot);
        f->snapshot = NULL;
    }
    return tear_down(state);
}

static void a_playing_game_rolls_back_in_place(void **state) {
    (void)state;
    for (uint32_t events = 60; events < 2000; events *= 4) {
        start_game((evq_config){0}, events);
        for (int number = 0; number < 60; number++) {
            take(&ring[number % RING]);
            play_frame();
            if (number < RING || number % 3) continue;
            const uint64_t heard = world.heard;
            const int late = number - number % RING;
            assert_true(go_back(&ring[late % RING]));
            for (int again = late; again <= number; again++) {
                take(&ring[again % RING]);
                play_frame();
            }
            assert_int_equal(world.heard, heard);
        }
    }
}

static void grow_the_queue(void) {
    for (int i = 0; i < 3000; i++) post_something();
}

/* The searches and the measuring make the index forget its types and shrink. */
static void empty_the_queue(void) {
    evq_cancel_all(bus);
    evq_cancel_target(bus, EVQ_ALL);
    evq_cancel_target(bus, 1);
    assert_int_not_equal(evq_snapshot_size(bus), 0);
}

static void change_listeners(void) {
    for (evq_target target = 100; target < 400; target++) evq_on_any(bus, target, note_event, NULL);
    for (evq_target target = 100; target < 400; target++) evq_forget(bus, target);
}

static void add_a_module(void) {
    assert_ok(evq_add_schema(bus, &dlc_schema));
}

static void load_a_save(void) {
    static char saved[1 << 18];
    assert_ok(evq_save(bus, saved, sizeof saved, NULL));
    assert_ok(evq_load(bus, saved, sizeof saved, NULL, NULL));
}

static void give_the_memory_to_listeners(void) {
    evq_cancel_all(bus);
    evq_target end = 100;
    while (evq_on_any(bus, end, note_event, NULL).id) end++;
    while (end >= 100) evq_forget(bus, end--);
}

static char block[1 << 20];

/* It has the address of the old one. */
static void make_another_bus(void) {
    start_game((evq_config){.block = block, .block_size = sizeof block}, 200);
}

static void move_to_the_allocator(void) {
    start_game((evq_config){0}, 0);
}

static void a_game_goes_on_the_same_whatever_came_between(void **state) {
    (void)state;
    const struct {
        void (*happen)(void);
        bool stays_in_place;
    } cases[] = {
        {grow_the_queue, true},    {empty_the_queue, true},
        {change_listeners, true},  {add_a_module, true},
        {load_a_save, true},       {give_the_memory_to_listeners, false},
        {make_another_bus, false}, {move_to_the_allocator, false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        start_game((evq_config){.block = block, .block_size = sizeof block}, 400);
        heard_after(5);
        for (int more = 0; more < 40; more++) post_something();
        for (uint32_t n = 0; n < 40; n++) game_post_move(bus, 1, game_make_move(n), evq_after(500));
        evq_cancel_type_target(bus, GAME_EVENT_SAY, 1); /* which sifts so many */
        take(&ring[0]);
        const uint64_t heard = heard_after(30);
        cases[i].happen();
        assert_int_equal(go_back(&ring[0]), cases[i].stays_in_place);
        assert_int_equal(heard_after(30), heard);
        check_invariants(bus);
    }
}

static evq_flow take_and_hear(const evq_event *event, void *user) {
    static char buffer[1 << 18];
    assert_ok(evq_snapshot(bus, buffer, sizeof buffer));
    check_invariants(bus);
    return hear(event, user);
}

static void snapshots_from_handlers_leave_the_game_as_it_was(void **state) {
    (void)state;
    uint64_t heard[2];
    for (int is_taking = 0; is_taking < 2; is_taking++) {
        char text[LONG_TEXT] = "";
        remake_bus((evq_config){0});
        world = (game){.random = 1};
        evq_on_any(bus, EVQ_ALL, is_taking ? take_and_hear : hear, NULL);
        game_post_say(bus, 1, game_make_say(memset(text, 'r', sizeof text - 1)), evq_every(70));
        for (int i = 0; i < 200; i++) post_something();
        heard[is_taking] = heard_after(20);
    }
    assert_int_equal(heard[0], heard[1]);
}

static void rolling_back_in_place_resumes_after_a_burst(void **state) {
    (void)state;
    start_game((evq_config){0}, 600);
    for (uint32_t i = 0; i < 20000; i++) game_post_move(bus, TARGETS, game_make_move(i), evq_asap());
    evq_cancel_target(bus, TARGETS);
    for (int number = 0; number < 30; number++) {
        take(&ring[0]);
        play_frame();
    }
    assert_true(go_back(&ring[0]));
}

#define RING_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, free_ring)

int main(void) {
    const struct CMUnitTest tests[] = {
        RING_TEST(a_playing_game_rolls_back_in_place),
        RING_TEST(a_game_goes_on_the_same_whatever_came_between),
        RING_TEST(snapshots_from_handlers_leave_the_game_as_it_was),
        RING_TEST(rolling_back_in_place_resumes_after_a_burst),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
