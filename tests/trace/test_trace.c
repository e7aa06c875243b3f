#include <stdio.h>
#include <stdlib.h>

#include <evq/snapshot.h>
#include <evq/trace.h>

#include "story_events.h"
#include "support/testing.h"
#include "trace_dlc_events.h"

#define FROM(bus, line) evq_called_from(bus, "game.c", line)
#define POST(bus, line, type, target, when)                                                                  \
    (evq_post)(FROM(bus, line), STORY_EVENT_##type, target, NULL, when)

enum { TEXT_SIZE = 4096, LONGEST_CHAIN = 128 };

static const evq_handle running = {0};

typedef struct chain {
    evq_cause causes[LONGEST_CHAIN];
    size_t count;
    uint64_t total; /* with those omitted */
} chain;

static bool collect(const evq_cause *cause, void *user) {
    chain *c = user;
    c->causes[c->count++] = *cause;
    c->total += 1 + cause->omitted;
    return c->count < LONGEST_CHAIN;
}

static chain chain_of(evq_bus *bus, evq_handle handle) {
    chain c = {0};
    const size_t count = evq_trace_visit(bus, handle, collect, &c);
    assert_int_equal(count, c.count);
    return c;
}

static evq_bus *traced_bus(evq_trace_options options) {
    evq_bus *bus = evq_create(&story_schema, &(evq_config){.on_error = count_errors});
    assert_int_equal(evq_trace_start(bus, &options), EVQ_OK);
    return bus;
}

static void assert_story(evq_bus *bus, evq_handle handle, const char *expected) {
    char text[TEXT_SIZE];
    assert_int_equal(evq_trace_format(bus, handle, text, sizeof text), strlen(expected));
    assert_string_equal(text, expected);
}

static evq_flow give_verdict(const evq_event *event, void *user) {
    (void)user;
    return (evq_flow)event->target;
}

static evq_flow post_hit(const evq_event *event, void *user) {
    *(evq_handle *)user = POST(event->bus, 20, HIT, 7, evq_after(5));
    return EVQ_PASS;
}

static evq_flow send_scream(const evq_event *event, void *user) {
    (void)user;
    return (evq_send)(FROM(event->bus, 30), STORY_EVENT_SCREAM, 7, NULL);
}

static evq_flow forward_to_8(const evq_event *event, void *user) {
    (void)user;
    return (evq_forward)(FROM(event->bus, 40), event, 8);
}

static evq_flow write_story(const evq_event *event, void *user) {
    evq_trace_format(event->bus, running, user, TEXT_SIZE);
    return EVQ_CONSUME;
}

static void chains_pass_through_posts_sends_and_forwards(void **state) {
    (void)state;
    evq_bus *bus = traced_bus((evq_trace_options){0});
    evq_handle hit;
    char text[TEXT_SIZE];
    evq_on(bus, STORY_EVENT_PING, EVQ_ALL, post_hit, &hit);
    evq_on(bus, STORY_EVENT_HIT, 7, send_scream, NULL);
    evq_on(bus, STORY_EVENT_SCREAM, 7, forward_to_8, NULL);
    evq_on(bus, STORY_EVENT_SCREAM, 8, write_story, text);
    POST(bus, 10, PING, EVQ_ALL, evq_at(10));
    evq_dispatch(bus, 100);
    assert_string_equal(text, "Scream for 8 at 15 (running), forwarded at game.c:40\n"
                              "  caused by Scream for 7 at 15 (running), sent at game.c:30\n"
                              "  caused by Hit for 7 at 15 (running), posted at game.c:20\n"
                              "  caused by Ping at 10 (handled), posted at game.c:10\n");
    assert_int_equal(evq_trace_fate(bus, hit), EVQ_FATE_CONSUMED);
    assert_story(bus, running, "no event is being handled\n");
    assert_int_equal(evq_trace_format(bus, hit, text, 8), evq_trace_format(bus, hit, NULL, 0));
    assert_string_equal(text, "Hit for");
    evq_destroy(bus);
}

static void generated_posts_name_their_line(void **state) {
    (void)state;
    evq_bus *bus = traced_bus((evq_trace_options){0});
    const chain c = chain_of(bus, story_post_shot(bus, 1, story_make_shot(2), evq_asap()));
    assert_int_equal(c.causes[0].line, __LINE__ - 1);
    assert_string_equal(c.causes[0].file, __FILE__);
    evq_destroy(bus);
}

static void a_post_that_adds_nothing_leaves_its_line_to_no_other(void **state) {
    (void)state;
    evq_bus *bus = traced_bus((evq_trace_options){0});
    POST(bus, 1, HIT, 7, evq_asap());
    const evq_when whens[] = {evq_with_unique(evq_asap()), evq_every(0)};
    for (size_t i = 0; i < 2; i++) {
        POST(bus, 2, HIT, 7, whens[i]);
        const chain c = chain_of(bus, (evq_post)(bus, STORY_EVENT_SCREAM, 7, NULL, evq_asap()));
        assert_int_equal(c.count, 1);
        assert_int_equal(c.causes[0].line, 0);
    }
    evq_destroy(bus);
}

static void every_fate_is_told_until_it_leaves_the_history(void **state) {
    (void)state;
    evq_bus *bus = traced_bus((evq_trace_options){.history = 5});
    evq_on(bus, STORY_EVENT_HIT, EVQ_ALL, give_verdict, NULL);
    const evq_handle handles[] = {
        POST(bus, 1, HIT, 0, evq_asap()),           POST(bus, 1, HIT, EVQ_PASS, evq_asap()),
        POST(bus, 1, HIT, EVQ_CONSUME, evq_asap()), POST(bus, 1, HIT, EVQ_FAILED, evq_asap()),
        POST(bus, 1, PING, 0, evq_asap()),          POST(bus, 1, HIT, 0, evq_at(9))};
    const char *const fates[] = {"cancelled", "handled", "consumed", "failed", "unheard", "pending"};
    evq_cancel(bus, handles[0]);
    evq_dispatch(bus, 1);
    for (size_t i = 0; i < 6; i++)
        assert_string_equal(evq_fate_name(evq_trace_fate(bus, handles[i])), fates[i]);
    evq_reschedule(bus, handles[5], evq_at(50));
    assert_story(bus, handles[5], "Hit for 0 at 50 (pending), posted at game.c:1\n");
    evq_cancel_all(bus);
    assert_int_equal(evq_trace_fate(bus, handles[0]), EVQ_FATE_UNKNOWN);
    assert_story(bus, handles[0], "the trace does not hold this event\n");
    assert_int_equal(evq_trace_fate(bus, handles[1]), EVQ_FATE_HANDLED);
    assert_string_equal(evq_fate_name((evq_fate)99), "unknown");
    evq_destroy(bus);
}

static void a_pending_event_keeps_its_causes_however_old(void **state) {
    (void)state;
    evq_bus *bus = traced_bus((evq_trace_options){.history = 1});
    evq_handle hit;
    char file[] = "plugin.c";
    evq_on(bus, STORY_EVENT_PING, EVQ_ALL, post_hit, &hit);
    (evq_post)(evq_called_from(bus, file, 3), STORY_EVENT_PING, EVQ_ALL, NULL, evq_asap());
    memset(file, 'x', sizeof file - 1); /* as if its library were unloaded */
    for (int i = 0; i < 1000; i++) POST(bus, 1, BLINK, 0, evq_asap());
    evq_dispatch(bus, 0);
    assert_story(bus, hit,
                 "Hit for 7 at 5 (pending), posted at game.c:20\n"
                 "  caused by Ping at 0 (handled), posted at plugin.c:3\n");
    evq_destroy(bus);
}

static evq_flow blink_again(const evq_event *event, void *user) {
    *(evq_handle *)user = POST(event->bus, 50, BLINK, event->target, evq_after(1));
    return EVQ_PASS;
}

static void a_light_that_reposts_itself_is_folded(void **state) {
    (void)state;
    evq_bus *bus = traced_bus((evq_trace_options){.history = 8});
    evq_handle blink;
    evq_on_any(bus, EVQ_ALL, blink_again, &blink);
    POST(bus, 10, PING, EVQ_ALL, evq_asap());
    evq_dispatch(bus, 100);
    const size_t bytes = evq_get_stats(bus).bytes;
    evq_dispatch(bus, 20000);
    assert_int_equal(evq_get_stats(bus).bytes, bytes);
    assert_story(bus, blink,
                 "Blink at 20001 (pending), posted at game.c:50\n"
                 "  caused by Blink at 20000 (handled), posted at game.c:50\n"
                 "  caused by Blink at 19999 (handled), posted at game.c:50\n"
                 "  ... 19998 more ...\n"
                 "  caused by Ping at 0 (handled), posted at game.c:10\n");
    evq_destroy(bus);
}

/* Ping and Pong post each other for ever, and each leaves a Hit behind that is not yet due. */
static evq_flow rally(const evq_event *event, void *user) {
    const evq_type other = event->type == STORY_EVENT_PING ? STORY_EVENT_PONG : STORY_EVENT_PING;
    evq_post(event->bus, other, 0, NULL, evq_after(1));
    if (user) ((evq_handle *)user)[event->time] = POST(event->bus, 60, HIT, 0, evq_after(1000000));
    return EVQ_PASS;
}

static void a_long_chain_keeps_its_nearest_causes_and_its_first(void **state) {
    (void)state;
    enum { DEPTH = 4, LENGTH = 100 };
    evq_bus *bus = traced_bus((evq_trace_options){.depth = DEPTH});
    evq_handle hits[LENGTH];
    evq_on_any(bus, EVQ_ALL, rally, hits);
    POST(bus, 10, PING, 0, evq_asap());
    evq_dispatch(bus, LENGTH - 1);
    for (size_t time = 0; time < LENGTH; time++) {
        const chain c = chain_of(bus, hits[time]);
        assert_int_equal(c.total, time + 2);
        assert_true(c.count <= 2 * DEPTH + 3);
        assert_int_equal(c.causes[c.count - 1].line, 10);
        for (size_t i = 0; i < DEPTH && i <= time; i++) assert_int_equal(c.causes[i + 1].time, time - i);
    }
    evq_destroy(bus);
}

static void endless_chains_and_repeats_take_no_more_memory(void **state) {
    (void)state;
    evq_bus *bus = traced_bus((evq_trace_options){.history = 50});
    evq_on(bus, STORY_EVENT_PING, EVQ_ALL, rally, NULL);
    evq_on(bus, STORY_EVENT_PONG, EVQ_ALL, rally, NULL);
    evq_on(bus, STORY_EVENT_BLINK, EVQ_ALL, send_scream, NULL);
    POST(bus, 1, PING, 0, evq_asap());
    POST(bus, 2, BLINK, 0, evq_every(1));
    evq_dispatch(bus, 2000);
    const size_t bytes = evq_get_stats(bus).bytes;
    evq_dispatch(bus, 30000);
    assert_int_equal(evq_get_stats(bus).bytes, bytes);
    evq_destroy(bus);
}

static void each_firing_of_a_repeat_is_a_cause_of_its_own(void **state) {
    (void)state;
    evq_bus *bus = traced_bus((evq_trace_options){0});
    evq_handle hit;
    evq_on(bus, STORY_EVENT_BLINK, EVQ_ALL, post_hit, &hit);
    const evq_handle blink = POST(bus, 10, BLINK, EVQ_ALL, evq_every(10));
    evq_dispatch(bus, 20);
    const evq_handle second_hit = hit;
    evq_dispatch(bus, 40);
    assert_int_equal(evq_trace_fate(bus, blink), EVQ_FATE_PENDING);
    evq_cancel(bus, blink);
    assert_int_equal(evq_trace_fate(bus, blink), EVQ_FATE_CANCELLED);
    assert_story(bus, second_hit,
                 "Hit for 7 at 25 (unheard), posted at game.c:20\n"
                 "  caused by Blink at 20 (handled), posted at game.c:10\n");
    evq_destroy(bus);
}

static void a_polled_event_causes_what_its_loop_posts(void **state) {
    (void)state;
    evq_bus *bus = traced_bus((evq_trace_options){0});
    POST(bus, 10, PING, EVQ_ALL, evq_asap());
    assert_non_null(evq_poll(bus, EVQ_ALL_PHASES, 0));
    assert_story(bus, running, "Ping at 0 (handled), posted at game.c:10\n");
    assert_int_equal(chain_of(bus, POST(bus, 11, HIT, 0, evq_at(5))).count, 2);
    assert_null(evq_poll(bus, EVQ_ALL_PHASES, 0));
    assert_int_equal(chain_of(bus, POST(bus, 12, HIT, 0, evq_at(5))).count, 1);
    evq_destroy(bus);
}

static void earlier_and_restored_events_have_no_known_origin(void **state) {
    (void)state;
    evq_bus *bus = evq_create(&story_schema, NULL);
    const evq_handle early = POST(bus, 10, PING, EVQ_ALL, evq_at(1));
    assert_story(bus, early, "tracing is off; evq_trace_start turns it on\n");
    evq_trace_start(bus, NULL);
    assert_story(bus, early, "Ping at 1 (pending), of unknown origin\n");
    const evq_handle late = POST(bus, 11, PONG, EVQ_ALL, evq_at(2));
    const size_t size = evq_snapshot_size(bus);
    void *snapshot = malloc(size);
    evq_snapshot(bus, snapshot, size);
    const evq_handle abandoned = POST(bus, 12, HIT, EVQ_ALL, evq_at(3));
    evq_dispatch(bus, 5);
    assert_story(bus, early, "Ping at 1 (unheard), of unknown origin\n");
    evq_restore(bus, snapshot, size);
    assert_story(bus, late, "Pong at 2 (pending), of unknown origin\n");
    assert_int_equal(evq_trace_fate(bus, abandoned), EVQ_FATE_UNKNOWN);
    free(snapshot);
    evq_destroy(bus);
}

static void a_full_trace_loses_causes_and_nothing_else(void **state) {
    (void)state;
    for (size_t memory = 256; memory < 6000; memory += 200) {
        evq_bus *bus = traced_bus((evq_trace_options){.depth = 3, .memory = memory});
        evq_handle hits[100];
        char text[TEXT_SIZE] = "";
        evq_on(bus, STORY_EVENT_PING, EVQ_ALL, rally, hits);
        evq_on(bus, STORY_EVENT_PONG, EVQ_ALL, rally, hits);
        evq_on(bus, STORY_EVENT_PONG, EVQ_ALL, send_scream, NULL);
        evq_on(bus, STORY_EVENT_SCREAM, EVQ_ALL, write_story, text);
        POST(bus, 1, PING, 0, evq_asap());
        evq_dispatch(bus, 99);
        assert_string_equal(text, "the trace does not hold this event\n");
        assert_int_equal(chain_of(bus, hits[99]).causes[0].origin, EVQ_ORIGIN_UNKNOWN);
        assert_int_equal(evq_cancel_all(bus), 101);
        assert_int_equal(chain_of(bus, POST(bus, 2, HIT, 0, evq_asap())).causes[0].origin, EVQ_ORIGIN_POSTED);
        assert_int_equal(evq_last_error(bus)->status, EVQ_OK);
        evq_destroy(bus);
    }
}

static void a_capped_bus_gives_the_trace_one_share(void **state) {
    (void)state;
    enum { CAP = 1 << 18 };
    evq_bus *bus = evq_create(&story_schema, &(evq_config){.memory_cap = CAP, .on_error = count_errors});
    const size_t before = evq_get_stats(bus).bytes;
    assert_int_equal(evq_trace_start(bus, &(evq_trace_options){.memory = CAP}), EVQ_ERROR_MEMORY);
    assert_int_equal(evq_get_stats(bus).bytes, before);
    assert_int_equal(evq_trace_start(bus, NULL), EVQ_OK);
    assert_in_range(evq_get_stats(bus).bytes - before, CAP / 8, CAP / 8 + 1024);
    assert_int_equal(evq_trace_stop(bus), EVQ_OK);
    assert_int_equal(evq_get_stats(bus).bytes, before);
    evq_destroy(bus);
}

static evq_flow restart_trace(const evq_event *event, void *user) {
    assert_int_equal(evq_trace_stop(event->bus), EVQ_OK);
    assert_int_equal(evq_trace_start(event->bus, NULL), EVQ_OK);
    story_send_pong(event->bus, 0);
    return post_hit(event, user);
}

static void a_handler_may_start_and_stop_the_trace(void **state) {
    (void)state;
    evq_bus *bus = evq_create(&story_schema, NULL);
    evq_handle hit;
    evq_on(bus, STORY_EVENT_PING, EVQ_ALL, send_scream, NULL);
    evq_on(bus, STORY_EVENT_SCREAM, EVQ_ALL, restart_trace, &hit);
    for (evq_time start = 0; start < 20; start += 10) {
        const evq_handle ping = POST(bus, 1, PING, 0, evq_at(start + 1));
        evq_dispatch(bus, start + 9);
        assert_int_equal(evq_trace_fate(bus, ping), EVQ_FATE_UNKNOWN);
        assert_int_equal(evq_trace_fate(bus, hit), EVQ_FATE_UNHEARD);
        assert_int_equal(chain_of(bus, hit).causes[0].line, 20);
    }
    evq_destroy(bus);
}

static evq_flow try_to_switch(const evq_event *event, void *user) {
    (void)user;

    assert_int_equal(evq_set_profiler(event->bus, NULL), EVQ_ERROR_BUSY);
    return EVQ_CONSUME;
}

static void mistakes_are_refused(void **state) {
    (void)state;
    evq_bus *bus = traced_bus((evq_trace_options){0});
    evq_trace_start(bus, NULL);
    assert_failed(bus, EVQ_ERROR_BUSY, "traced already");
    evq_trace_visit(bus, running, NULL, NULL);
    assert_failed(bus, EVQ_ERROR_ARGUMENT, "the visitor is NULL");
    evq_on_any(bus, EVQ_ALL, try_to_switch, NULL);
    assert_int_equal(story_send_hit(bus, 0), EVQ_CONSUME);
    assert_int_equal(evq_trace_start(NULL, NULL), EVQ_ERROR_ARGUMENT);
    assert_int_equal(evq_trace_fate(NULL, running), EVQ_FATE_UNKNOWN);
    assert_int_equal(evq_trace_format(NULL, running, NULL, 0), 0);
    evq_why(NULL);
    evq_destroy(bus);
}

static void open_zone(const evq_event *event, void *user) {
    char *text = user;
    snprintf(text + strlen(text), 32, "%s(", evq_type_name(event->schema, event->type));
}

static void close_zone(const evq_event *event, evq_fate fate, void *user) {
    char *text = user;
    (void)event;
    snprintf(text + strlen(text), 32, ")%s", evq_fate_name(fate));
}

static void a_profiler_sees_nested_pairs(void **state) {
    (void)state;
    evq_bus *bus = evq_create(&story_schema, NULL);
    char text[TEXT_SIZE] = "";
    evq_on(bus, STORY_EVENT_HIT, EVQ_ALL, send_scream, NULL);
    evq_set_profiler(bus, &(evq_profiler){open_zone, close_zone, text});
    story_post_hit(bus, 0, evq_asap());
    evq_dispatch(bus, 0);
    evq_set_profiler(bus, &(evq_profiler){.begin = open_zone, .user = text});
    story_send_ping(bus, 0);
    evq_set_profiler(bus, NULL);
    story_send_pong(bus, 0);
    assert_string_equal(text, "Hit(Scream()unheard)handledPing(");
    evq_destroy(bus);
}

/* ---- Modules and verbs ---- */

/* Stands for a library: its tables and its file's name can be unloaded. */
typedef struct plugin {
    evq_schema schema;
    evq_type_info type;
    char name[16], file[16];
} plugin;

static plugin *load_plugin(evq_bus *bus, const char *name) {
    plugin *p = malloc(sizeof *p);
    *p = (plugin){.schema = {.abi_version = EVQ_ABI_VERSION,
                             .name = "mod",
                             .types = &p->type,
                             .type_count = 1,
                             .phases = story_schema.phases,
                             .phase_count = 1},
                  .type = {.name = p->name, .args = {.size = 1, .alignment = 1}},
                  .file = "mod.c"};
    snprintf(p->name, sizeof p->name, "%s", name);
    assert_int_equal(evq_add_schema(bus, &p->schema), EVQ_OK);
    return p;
}

static void unload_plugin(evq_bus *bus, plugin *p) {
    assert_int_equal(evq_remove_schema(bus, &p->schema), EVQ_OK);
    free(p);
}

static void a_removed_modules_events_keep_their_names(void **state) {
    (void)state;
    evq_bus *bus = evq_create(&story_schema, NULL);
    plugin *p = load_plugin(bus, "Freeze");
    const evq_type type = evq_bus_type(bus, &p->schema, 0);
    const evq_handle untraced = evq_post(bus, type, 1, NULL, evq_at(50));
    evq_trace_start(bus, NULL);
    evq_handle hit;
    evq_on(bus, type, EVQ_ALL, post_hit, &hit);
    (evq_send)(evq_called_from(bus, p->file, 3), type, 2, NULL);
    const evq_handle pending = (evq_post)(evq_called_from(bus, p->file, 4), type, 3, NULL, evq_at(60));
    assert_int_equal(chain_of(bus, pending).causes[0].type, type);
    assert_string_equal(chain_of(bus, pending).causes[0].type_name, "mod.Freeze");
    unload_plugin(bus, p);

    p = load_plugin(bus, "Thaw");
    assert_int_equal(evq_bus_type(bus, &p->schema, 0), type);
    assert_int_equal(chain_of(bus, pending).causes[0].type, EVQ_NO_TYPE);
    assert_story(bus, pending, "mod.Freeze for 3 at 60 (cancelled), posted at mod.c:4\n");
    assert_story(bus, untraced, "mod.Freeze for 1 at 50 (cancelled), of unknown origin\n");
    assert_story(bus, hit,
                 "Hit for 7 at 5 (pending), posted at game.c:20\n"
                 "  caused by mod.Freeze for 2 at 0 (handled), sent at mod.c:3\n");

    (evq_post)(FROM(bus, 5), type, 4, NULL, evq_asap());
    assert_non_null(evq_poll(bus, EVQ_ALL_PHASES, 0));
    unload_plugin(bus, p);
    assert_story(bus, running, "mod.Thaw for 4 at 0 (handled), posted at game.c:5\n");
    evq_destroy(bus);
}

static evq_flow ask_resist(const evq_event *event, void *user) {
    (void)user;
    const evq_type type = evq_find_type(evq_get_schema(event->bus), "dlc.Resist");
    evq_stop(event->bus);
    return (evq_ask)(FROM(event->bus, 50), type, 7, &(dlc_resist_args){1});
}

static void chains_pass_through_coalescing_pauses_runs_and_queries(void **state) {
    (void)state;
    evq_bus *bus = traced_bus((evq_trace_options){0});
    char text[TEXT_SIZE];
    evq_add_schema(bus, &dlc_schema);
    evq_on(bus, STORY_EVENT_PING, EVQ_ALL, ask_resist, NULL);
    evq_on(bus, evq_bus_type(bus, &dlc_schema, DLC_EVENT_RESIST), EVQ_ALL, write_story, text);
    const evq_handle replaced = POST(bus, 10, PING, 1, evq_at(10));
    const evq_handle kept = POST(bus, 11, PING, 1, evq_with_replacing(evq_at(20)));
    POST(bus, 12, PING, 1, evq_with_unique(evq_at(30)));
    assert_int_equal(evq_trace_fate(bus, replaced), EVQ_FATE_CANCELLED);
    evq_pause_target(bus, 1);
    evq_run(bus, 100);
    evq_resume_target(bus, 1);
    assert_int_equal(evq_run(bus, EVQ_FOREVER), EVQ_MORE);
    assert_string_equal(text, "dlc.Resist for 7 at 120 (running), sent at game.c:50\n"
                              "  caused by Ping for 1 at 120 (running), posted at game.c:11\n");
    assert_int_equal(evq_trace_fate(bus, kept), EVQ_FATE_CONSUMED);
    assert_int_equal(chain_of(bus, POST(bus, 13, PONG, 1, evq_asap())).count, 1);
    evq_destroy(bus);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chains_pass_through_posts_sends_and_forwards),
        cmocka_unit_test(generated_posts_name_their_line),
        cmocka_unit_test(a_post_that_adds_nothing_leaves_its_line_to_no_other),
        cmocka_unit_test(every_fate_is_told_until_it_leaves_the_history),
        cmocka_unit_test(a_pending_event_keeps_its_causes_however_old),
        cmocka_unit_test(a_light_that_reposts_itself_is_folded),
        cmocka_unit_test(a_long_chain_keeps_its_nearest_causes_and_its_first),
        cmocka_unit_test(endless_chains_and_repeats_take_no_more_memory),
        cmocka_unit_test(each_firing_of_a_repeat_is_a_cause_of_its_own),
        cmocka_unit_test(a_polled_event_causes_what_its_loop_posts),
        cmocka_unit_test(earlier_and_restored_events_have_no_known_origin),
        cmocka_unit_test(a_full_trace_loses_causes_and_nothing_else),
        cmocka_unit_test(a_capped_bus_gives_the_trace_one_share),
        cmocka_unit_test(a_handler_may_start_and_stop_the_trace),
        cmocka_unit_test(mistakes_are_refused),
        cmocka_unit_test(a_profiler_sees_nested_pairs),
        cmocka_unit_test(a_removed_modules_events_keep_their_names),
        cmocka_unit_test(chains_pass_through_coalescing_pauses_runs_and_queries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
