/* Copies, allocators, caps and fixed blocks. */
#include <stdlib.h>

#include <evq/save.h>
#include <evq/snapshot.h>

#include "fixture.h"

/* An allocator that keeps count, and can fail one call. */
static struct { size_t calls, failing_call, bytes; } heap;

static void *counted_allocate(size_t size, void *user) {
    (void)user;
    if (++heap.calls == heap.failing_call) return NULL;
    heap.bytes += size;
    return malloc(size);
}

static void counted_release(void *memory, size_t size, void *user) {
    (void)user;
    heap.bytes -= size;
    free(memory);
}

static const evq_config counted = {.allocator = {counted_allocate, counted_release, NULL},
                                   .on_error = count_errors};

static const char *text_of_length(size_t length) {
    static char letters[300001];
    if (!letters[0]) memset(letters, 'x', sizeof letters - 1);
    return letters + sizeof letters - 1 - length;
}

static evq_handle post_text(size_t length, evq_when when) {
    return game_post_say(bus, 1, game_make_say(text_of_length(length)), when);
}

static evq_flow note_chest(const evq_event *event, const game_chest_args *chest, void *user) {
    (void)event, (void)user;
    for (size_t i = 0; i < chest->drops.count; i++) note("[%s]", chest->drops.items[i].name);
    note("<%.5s>", chest->note.as.string);
    return EVQ_PASS;
}

static void posting_copies_deeply(void **state) {
    (void)state;
    char name[] = "gold";
    game_loot drops[] = {{name, 1}, {NULL, 2}};
    game_on_chest(bus, EVQ_ALL, note_chest, NULL);
    for (evq_time delay = 0; delay < 2; delay++) {
        game_post_chest(bus, 1, game_make_chest((game_loot_array){drops, 2}, evq_string(name)),
                        evq_after(delay));
    }
    memset(name, 0, sizeof name);
    memset(drops, 0, sizeof drops);
    assert_ok(evq_dispatch(bus, 1));
    assert_heard("[gold] [] <gold> [gold] [] <gold>");
}

static void sending_never_shows_a_null_string(void **state) {
    (void)state;
    const game_loot_array drops = {&(game_loot){NULL, 1}, 1};
    game_on_chest(bus, EVQ_ALL, note_chest, NULL);
    game_send_chest(bus, 1, game_make_chest(drops, evq_string(NULL)));
    game_send_chest(bus, 1, game_make_chest(drops, evq_string(text_of_length(5000))));
    assert_heard("[] <> [] <xxxxx>");

    remake_bus((evq_config){.memory_cap = 100000});
    assert_int_equal(game_send_chest(bus, 1, game_make_chest(drops, evq_string(text_of_length(200000)))),
                     EVQ_FAILED);
    assert_failed(bus, EVQ_ERROR_MEMORY, "no memory to send Chest");
}

static evq_flow check_alignment(const evq_event *event, const game_steer_args *args, void *user) {
    (void)event;
    assert_int_equal(((uintptr_t)args | (uintptr_t)args->path.items) % _Alignof(Lanes), 0);
    assert_true(args->lanes.w == 4 && args->path.items[0].w == 4);
    ++*(int *)user;
    return EVQ_PASS;
}

static void arguments_keep_their_alignment(void **state) {
    (void)state;
    int heard = 0;
    const Lanes lanes = {1, 2, 3, 4};
    game_on_steer(bus, EVQ_ALL, check_alignment, &heard);
    for (uint32_t i = 0; i < 20; i++) {
        game_steer_args args = {.lanes = lanes, .path = {&lanes, 1}};
        post_move(i, evq_asap());
        game_post_steer(bus, 1, args, i % 4 ? evq_after(i % 2) : evq_with_sender(evq_asap(), 1));
    }
    assert_ok(evq_dispatch(bus, 1));
    assert_int_equal(heard, 20);
}

static void flat_arguments_keep_their_alignment_too(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 8; i++) {
        game_post_aim(bus, 1, game_make_aim((Lanes){1, 2, 3, 4}), evq_after(i / 4));
        const game_aim_args *args = game_as_aim(evq_poll(bus, EVQ_ALL_PHASES, i));
        assert_int_equal((uintptr_t)args % _Alignof(Lanes), 0);
        assert_true(args->lanes.w == 4);
    }
}

static void unheard_cancelled_and_cleared_strings_do_not_leak(void **state) {
    (void)state;
    remake_bus(counted);
    for (size_t length = 1; length < 300000; length *= 3) {
        post_text(length, evq_asap());
        evq_cancel(bus, post_text(length, evq_after(1)));
        post_text(length, evq_after(5));
    }
    assert_ok(evq_dispatch(bus, 1));
    evq_cancel_all(bus);
    post_text(100000, evq_after(1));
    assert_int_equal(evq_get_stats(bus).bytes, heap.bytes);
    remake_bus((evq_config){0});
    assert_int_equal(heap.bytes, 0);
}

static bool count_pending(const evq_pending *pending, void *user) {
    uint32_t *count = user;
    assert_int_equal(game_as_move(&pending->event)->n, (*count)++);
    return true;
}

static void a_full_bus_names_what_fills_it_and_keeps_it_all(void **state) {
    (void)state;
    static char block[96 * 1024];
    for (evq_time delay = 0; delay < 2; delay++) {
        remake_bus((evq_config){.block = block + 1, .block_size = sizeof block - 1});
        const evq_handle say = post_text(10, evq_after(delay));
        uint32_t posted = 0;
        while (post_move(posted, evq_after(delay)).id) posted++;
        assert_true(posted > 500);
        assert_failed(bus, EVQ_ERROR_MEMORY, "no memory to post Move");
        assert_contains(evq_last_error(bus)->message, " Move (");
        assert_contains(strstr(evq_last_error(bus)->message, " Move ("), ", 1 Say (");

        uint32_t visited = 0;
        evq_cancel(bus, say);
        evq_visit_pending(bus, count_pending, &visited);
        assert_int_equal(visited, posted);
        assert_ok(evq_dispatch(bus, 1));
        assert_int_equal(evq_get_stats(bus).delivered, posted);

        /* The room serves anything else afterwards. */
        assert_true(post_text(7000, evq_asap()).id);
        for (evq_target target = 0; target < 100; target++)
            assert_true(evq_on_any(bus, target, note_event, NULL).id);
    }
}

static void cancelling_makes_room_on_a_full_bus(void **state) {
    (void)state;
    for (evq_time delay = 0; delay < 2; delay++) {
        remake_bus((evq_config){.memory_cap = 80000});
        evq_handle handles[1000];
        size_t count = 0;
        while ((handles[count] = post_move(0, evq_after(delay))).id) assert_true(++count < 1000);
        for (size_t i = 0; i < 3000; i++) {
            assert_true(evq_cancel(bus, handles[i * 7 % count]));
            handles[i * 7 % count] = post_move(0, evq_after(delay));
        }
        assert_int_equal(evq_pending_count(bus), count);
    }
}

static void repeats_go_on_when_the_bus_is_full(void **state) {
    (void)state;
    for (size_t cap = 80000; cap < 30000000; cap *= 7) {
        remake_bus((evq_config){.memory_cap = cap});
        uint64_t random = cap;
        size_t count = 0;
        while (post_move(0, evq_every(100000 + random_below(&random, 1000000))).id) count++;
        for (evq_time now = 0; now <= 1200000; now += 50000) assert_ok(evq_dispatch(bus, now));
        assert_int_equal(evq_pending_count(bus), count);
        assert_true(evq_get_stats(bus).delivered > count && evq_get_stats(bus).peak_bytes <= cap);
        assert_int_equal(errors, 1);
    }
}

static evq_flow add_up(const evq_event *event, void *user) {
    const game_say_args *say = game_as_say(event);
    uint64_t *sum = user;
    *sum = *sum * 31 + (say ? strlen(say->text) : event->type) + (uint64_t)event->time + event->handle.id;
    return EVQ_PASS;
}

/* A failed call must change nothing, so trying it again must give the same game. */
#define TWICE(succeeds)                                                                                      \
    do {                                                                                                     \
        if (!(succeeds)) assert_true(succeeds);                                                              \
    } while (0)

static uint64_t play_with_one_failure(size_t failing_call) {
    static char image[2 << 20];
    uint64_t sum = 0;
    heap.calls = 0;
    heap.failing_call = failing_call;
    TWICE(bus = evq_create(&game_schema, &counted));
    for (evq_target target = 0; target < 70; target++) {
        evq_listener listener;
        TWICE((listener = evq_on_any(bus, target, add_up, &sum)).id);
        assert_ok(evq_set_listener_owner(bus, listener, target + 100));
    }
    for (uint32_t i = 0; i < 600; i++) {
        evq_handle handle;
        TWICE((handle = post_text(i % 50 ? i % 200 : i * 60, i % 3 ? evq_after(i) : evq_asap())).id);
        if (i % 9 == 0) TWICE(evq_reschedule(bus, handle, evq_every(400)) == EVQ_OK);
        if (i % 30 == 3) TWICE(evq_pause(bus, handle) == EVQ_OK);
        if (i % 60 == 3) TWICE(evq_resume(bus, handle) == EVQ_OK);
    }
    assert_ok(evq_snapshot(bus, image, sizeof image));
    evq_bus *twin;
    TWICE(twin = evq_create(&game_schema, &counted));
    TWICE(evq_restore(twin, image, sizeof image) == EVQ_OK);
    TWICE(evq_on_any(twin, EVQ_ALL, add_up, &sum).id);
    assert_ok(evq_dispatch(twin, 1000));
    assert_ok(evq_dispatch(bus, 1000));
    evq_destroy(twin);
    evq_destroy(bus);
    bus = NULL;
    assert_int_equal(heap.bytes, 0);
    return sum;
}

static void failing_each_allocation_in_turn_leaks_and_changes_nothing(void **state) {
    tear_down(state);
    const uint64_t expected = play_with_one_failure(0);
    const size_t calls = heap.calls;
    assert_true(calls > 25);
    for (size_t call = 1; call <= calls; call++) assert_int_equal(play_with_one_failure(call), expected);
    heap.failing_call = 0;
}

static evq_flow repost(const evq_event *event, void *user) {
    evq_repost(event->bus, event, event->target, evq_after(1 + random_below(user, 3000)));
    return EVQ_PASS;
}

static bool look(const evq_pending *pending, void *user) {
    return pending != user;
}

static void a_steady_game_allocates_nothing(void **state) {
    (void)state;
    uint64_t random = 1;
    remake_bus(counted);
    evq_on(bus, GAME_EVENT_MOVE, EVQ_ALL, repost, &random);
    for (uint32_t i = 0; i < 3000; i++) game_post_move(bus, i, game_make_move(i), evq_asap());
    size_t calls_when_warm = 0;
    for (evq_time frame = 0; frame < 1500; frame++) {
        if (frame == 300) calls_when_warm = heap.calls;
        for (size_t i = 0; i < 50; i++) post_text(i * i, evq_asap());
        post_text(frame % 2 ? 50000 : 200000, evq_next_frame());
        evq_cancel(bus, post_text(20, evq_after(1000000)));
        evq_forget(bus, 1000000);
        evq_on(bus, GAME_EVENT_BLINK, 1000000, note_event, NULL);
        if (frame % 100 == 0) evq_visit_pending(bus, look, NULL);
        assert_ok(evq_dispatch(bus, frame * 16));
    }
    assert_int_equal(heap.calls, calls_when_warm);
}

static void endless_posting_and_cancelling_stays_bounded(void **state) {
    (void)state;
    const evq_when whens[] = {evq_asap(), evq_next_frame(), evq_after(3), evq_after(INT64_MAX / 2)};
    for (int kind = 0; kind < 4; kind++) {
        remake_bus((evq_config){0});
        for (uint32_t i = 0; i < 100000; i++) {
            const evq_handle handle = post_text(30, whens[kind]);
            if (i % 1000) assert_true(evq_cancel(bus, handle));
            if (i == 50000) evq_next_time(bus, EVQ_ALL_PHASES, NULL);
        }
        assert_in_range(evq_get_stats(bus).peak_bytes, 1, 400000);
    }
}

static void a_changing_mix_of_sizes_reuses_memory(void **state) {
    (void)state;
    enum { LOAD = 2 << 20 };
    evq_time now = 0;
    for (size_t length = 100; length < 300000; length += length / 4) {
        for (size_t i = 0; i < LOAD / (length + 100); i++) assert_true(post_text(length, evq_after(1)).id);
        assert_ok(evq_dispatch(bus, ++now));
        assert_in_range(evq_get_stats(bus).peak_bytes, LOAD / 2, length < 16000 ? 3 * LOAD : 8 * LOAD);
    }
}

static void an_event_takes_only_the_room_it_needs(void **state) {
    (void)state;
    enum { COUNT = 100000 };
    post_text(100000, evq_after(1));
    for (uint32_t i = 0; i < COUNT; i++) post_move(i, evq_after(1 + i));
    assert_in_range(evq_get_stats(bus).bytes / COUNT, 1, 128);
}

static void array_items_keep_their_alignment_when_the_queue_is_packed(void **state) {
    (void)state;
    const Lanes lanes = {1, 2, 3, 4};
    for (uint32_t i = 0; i < 3000; i++) {
        evq_cancel(bus, post_text(i % 3 * 8, evq_asap()));
        if (i % 100 == 0) game_post_follow(bus, 1, (game_follow_args){{&lanes, 1}}, evq_asap());
    }
    for (int i = 0; i < 30; i++) {
        assert_int_equal(
            (uintptr_t)game_as_follow(evq_poll(bus, EVQ_ALL_PHASES, 0))->path.items % _Alignof(Lanes), 0);
    }
}

static evq_flow check_turn(const evq_event *event, const game_move_args *args, void *user) {
    (void)event;
    assert_int_equal(args->n, (*(uint32_t *)user)++);
    return EVQ_PASS;
}

/* At this size the default allocator turns to slabs, where the system has huge pages. */
static void a_large_bus_keeps_every_event(void **state) {
    (void)state;
    enum { COUNT = 300000 };
    uint32_t next = 0;
    game_on_move(bus, EVQ_ALL, check_turn, &next);
    for (uint32_t i = 0; i < COUNT; i++) post_move(i, evq_after(1 + i));
    assert_ok(evq_dispatch(bus, COUNT));
    assert_int_equal(next, COUNT);
}

static size_t fill_with_timers(void) {
    size_t count = 0;
    while (post_move(0, evq_after(1 + (evq_time)count)).id) count++;
    return count;
}

static void leave_listeners(void) {
    evq_target count = 0;
    while (evq_on(bus, GAME_EVENT_BLINK, count / 3, note_event, NULL).id) count++;
    while (count--) evq_forget(bus, count);
}

static void leave_large_events(void) {
    for (size_t length = 200000; length; length /= 2) post_text(length, evq_asap());
}

static void leave_small_events(void) {
    for (size_t i = 0; post_text(i % 400, i % 2 ? evq_asap() : evq_after(1)).id;) i++;
}

static void leave_indexed_events(void) {
    fill_with_timers();
}

static void what_anything_gave_back_serves_anything_else(void **state) {
    (void)state;
    enum { CAP = 320 << 10 };
    static char block[CAP];
    void (*const histories[])(void) = {leave_listeners, leave_large_events, leave_small_events,
                                       leave_indexed_events};
    const evq_config configs[] = {{.memory_cap = CAP}, {.block = block, .block_size = CAP}};
    for (size_t i = 0; i < 8; i++) {
        remake_bus(configs[i / 4]);
        const size_t fresh = fill_with_timers();
        remake_bus(configs[i / 4]);
        histories[i % 4]();
        assert_ok(evq_dispatch(bus, 1000000));
        assert_true(evq_cancel(bus, post_text(CAP / 3, evq_asap())));
        assert_in_range(fill_with_timers(), fresh * 9 / 10, fresh * 2);
    }
}

static void a_block_that_has_emptied_is_in_one_piece_again(void **state) {
    (void)state;
    static char block[256 << 10];
    for (uint32_t burst = 100; burst < 2000; burst += 150) {
        remake_bus((evq_config){.block = block, .block_size = sizeof block});
        for (uint32_t n = 0; n < burst; n++) post_move(n, evq_after(n % 2 * n));
        assert_ok(evq_dispatch(bus, burst));
        assert_true(post_text(200000, evq_asap()).id);
    }
}

static void cancelled_timers_keep_no_level_of_the_wheel(void **state) {
    (void)state;
    remake_bus((evq_config){.memory_cap = 1 << 20});
    const size_t fresh = fill_with_timers();
    remake_bus((evq_config){.memory_cap = 1 << 20});
    for (evq_time n = 0; post_move(0, evq_after(1 + n * n * 977)).id;) n++;
    evq_cancel_all(bus);
    assert_in_range(fill_with_timers(), fresh * 95 / 100, fresh * 2);
}

static void looking_at_the_whole_queue_each_frame_allocates_nothing(void **state) {
    (void)state;
    static char image[1 << 20];
    for (int how = 0; how < 3; how++) {
        remake_bus(counted);
        size_t calls_when_warm = 0;
        for (evq_time frame = 1; frame <= 12; frame++) {
            if (frame == 6) calls_when_warm = heap.calls;
            for (uint32_t i = 0; i < 5000; i++) game_post_move(bus, i, game_make_move(i), evq_after(1 + i));
            assert_ok(evq_dispatch(bus, frame * 5000));
            if (how == 0) assert_int_not_equal(evq_checksum(bus), 0);
            if (how == 1) assert_ok(evq_snapshot(bus, image, sizeof image));
            if (how == 2) assert_ok(evq_save(bus, image, sizeof image, NULL));
        }
        assert_int_equal(heap.calls, calls_when_warm);
    }
}

static void a_snapshot_holds_nothing_of_events_that_have_gone(void **state) {
    (void)state;
    post_move(0, evq_every(1000));
    const size_t usual = evq_snapshot_size(bus);
    for (size_t length = 10; length < 300000; length *= 30) {
        for (size_t i = 0; i < 300000 / (length + 100); i++) post_text(length, evq_after(5));
        evq_cancel_target(bus, 1);
        assert_int_equal(evq_snapshot_size(bus), usual);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(posting_copies_deeply),
        TEST(sending_never_shows_a_null_string),
        TEST(arguments_keep_their_alignment),
        TEST(flat_arguments_keep_their_alignment_too),
        TEST(unheard_cancelled_and_cleared_strings_do_not_leak),
        TEST(a_full_bus_names_what_fills_it_and_keeps_it_all),
        TEST(cancelling_makes_room_on_a_full_bus),
        TEST(repeats_go_on_when_the_bus_is_full),
        TEST(failing_each_allocation_in_turn_leaks_and_changes_nothing),
        TEST(a_steady_game_allocates_nothing),
        TEST(endless_posting_and_cancelling_stays_bounded),
        TEST(a_changing_mix_of_sizes_reuses_memory),
        TEST(an_event_takes_only_the_room_it_needs),
        TEST(array_items_keep_their_alignment_when_the_queue_is_packed),
        TEST(a_large_bus_keeps_every_event),
        TEST(what_anything_gave_back_serves_anything_else),
        TEST(a_block_that_has_emptied_is_in_one_piece_again),
        TEST(cancelled_timers_keep_no_level_of_the_wheel),
        TEST(looking_at_the_whole_queue_each_frame_allocates_nothing),
        TEST(a_snapshot_holds_nothing_of_events_that_have_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
