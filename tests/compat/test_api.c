/* A program as written for 1.0. With the game and test_stored.c it uses every public name of that release,
 * and it must compile and pass as it stands. */
#include <stdio.h>
#include <stdlib.h>

#include <evq/json.h>
#include <evq/log.h>
#include <evq/object.h>
#include <evq/packet.h>
#include <evq/save.h>
#include <evq/snapshot.h>
#include <evq/trace.h>
#include <evq/worker.h>

#include "support/testing.h"
#include "town_events.h"

#define assert_ok(status) assert_int_equal(status, EVQ_OK)

_Static_assert(EVQ_VERSION_MAJOR == 1 && EVQ_VERSION_MINOR + EVQ_VERSION_PATCH >= 0, "a version 1");
_Static_assert(EVQ_SAVE_VERSION >= 1 && EVQ_LOG_VERSION >= 1, "formats have versions");
_Static_assert(EVQ_PACKET_VERSION >= 1 && EVQ_JSON_VERSION >= 1, "formats have versions");
_Static_assert(EVQ_HELLO_SIZE == 16 && EVQ_MAX_PHASES == 64, "sizes that programs build in");
_Static_assert(TOWN_NUM_EVENTS == 10 && TOWN_EVENT_DAWN == 0 && TOWN_EVENT_QUERY == 9, "declared order");
_Static_assert(TOWN_NUM_PHASES == 3 && TOWN_PHASE_PHYSICS == 1 && TOWN_ELEMENT_FROST == 7, "declared order");
_Static_assert(sizeof(town_element) == 1 && sizeof(town_citizen) == 4, "declared widths");

static void enums_keep_their_values(void **state) {
    (void)state;
    const evq_status statuses[] = {EVQ_OK,
                                   EVQ_MORE,
                                   EVQ_STALE,
                                   EVQ_ERROR_ARGUMENT,
                                   EVQ_ERROR_MEMORY,
                                   EVQ_ERROR_TIME,
                                   EVQ_ERROR_BUSY,
                                   EVQ_ERROR_RUNAWAY,
                                   EVQ_ERROR_NESTING,
                                   EVQ_ERROR_SCHEMA,
                                   EVQ_ERROR_NAME,
                                   EVQ_ERROR_VALUE,
                                   EVQ_ERROR_SPACE,
                                   EVQ_ERROR_TRUNCATED,
                                   EVQ_ERROR_MALFORMED,
                                   EVQ_ERROR_INCOMPATIBLE,
                                   EVQ_ERROR_IO,
                                   EVQ_ERROR_DIVERGED};
    const evq_kind kinds[] = {EVQ_KIND_BOOL,    EVQ_KIND_I8,  EVQ_KIND_I16,  EVQ_KIND_I32,
                              EVQ_KIND_I64,     EVQ_KIND_U8,  EVQ_KIND_U16,  EVQ_KIND_U32,
                              EVQ_KIND_U64,     EVQ_KIND_F32, EVQ_KIND_F64,  EVQ_KIND_STRING,
                              EVQ_KIND_VARIANT, EVQ_KIND_PTR, EVQ_KIND_ENUM, EVQ_KIND_STRUCT};
    const evq_fate fates[] = {EVQ_FATE_UNKNOWN,  EVQ_FATE_PENDING, EVQ_FATE_RUNNING, EVQ_FATE_HANDLED,
                              EVQ_FATE_CONSUMED, EVQ_FATE_FAILED,  EVQ_FATE_UNHEARD, EVQ_FATE_CANCELLED};
    const evq_variant_kind variants[] = {EVQ_VARIANT_NOTHING, EVQ_VARIANT_BOOL, EVQ_VARIANT_INT,
                                         EVQ_VARIANT_FLOAT, EVQ_VARIANT_STRING};
    const evq_origin origins[] = {EVQ_ORIGIN_UNKNOWN, EVQ_ORIGIN_POSTED, EVQ_ORIGIN_SENT,
                                  EVQ_ORIGIN_FORWARDED};
    const evq_shape shapes[] = {EVQ_SHAPE_SINGLE, EVQ_SHAPE_FIXED_ARRAY, EVQ_SHAPE_VARIABLE_ARRAY};
    const evq_flow flows[] = {EVQ_PASS, EVQ_CONSUME, EVQ_FAILED};
#define assert_counts_from(first, values)                                                                    \
    for (size_t i = 0; i < sizeof(values) / sizeof *(values); i++) assert_int_equal((values)[i], (first) + i)
    assert_counts_from(0, statuses);
    assert_counts_from(1, kinds);
    assert_counts_from(0, fates);
    assert_counts_from(0, variants);
    assert_counts_from(0, origins);
    assert_counts_from(0, shapes);
    assert_counts_from(0, flows);
    assert_non_null(evq_status_text(EVQ_STALE));
    assert_string_equal(evq_fate_name(EVQ_FATE_UNHEARD), "unheard");
}

static void *allocate(size_t size, void *held) {
    *(size_t *)held += size;
    return malloc(size);
}

static void release(void *memory, size_t size, void *held) {
    *(size_t *)held -= size;
    free(memory);
}

static evq_flow count(const evq_event *event, void *calls) {
    assert_ptr_equal(event->schema, evq_get_schema(event->bus));
    ++*(int *)calls;
    return EVQ_PASS;
}

static evq_flow add_damage(const evq_event *event, const town_damage_args *damage, void *total) {
    const town_critical_args *critical = town_as_critical(event);
    *(double *)total += damage->amount * (critical ? critical->factor : 1);
    return EVQ_CONSUME;
}

static evq_flow echo(const evq_event *event, void *user) {
    (void)user;
    evq_repost(event->bus, event, event->target, evq_asap());
    return evq_forward(event->bus, event, event->target);
}

static void configures_a_bus(void **state) {
    (void)state;
    size_t held = 0;
    int errors = 0;
    const evq_config config = {.start_time = evq_seconds(1),
                               .allocator = {.allocate = allocate, .release = release, .user = &held},
                               .block = NULL,
                               .block_size = 0,
                               .memory_cap = 1 << 20,
                               .on_error = count_errors,
                               .error_user = &errors,
                               .runaway_limit = 50,
                               .nesting_limit = 4};
    evq_bus *bus = evq_create(&town_schema, &config);
    assert_int_equal(evq_now(bus, TOWN_PHASE_UI), evq_ms(1000));
    assert_int_equal(evq_dispatch(bus, 0), EVQ_ERROR_TIME);
    const evq_error *error = evq_last_error(bus);
    assert_true(errors == 1 && error->status == EVQ_ERROR_TIME && error->message[0]);
    evq_clear_error(bus);
    assert_ok(evq_last_error(bus)->status);

    evq_on(bus, TOWN_EVENT_THINK, 1, echo, NULL);
    assert_int_equal(town_send_think(bus, 1), EVQ_FAILED);
    assert_int_equal(evq_last_error(bus)->status, EVQ_ERROR_NESTING);
    assert_int_equal(evq_dispatch(bus, evq_seconds(1)), EVQ_ERROR_RUNAWAY);
    const evq_stats stats = evq_get_stats(bus);
    assert_true(stats.bytes <= stats.peak_bytes && stats.peak_bytes <= config.memory_cap && held > 0);
    assert_true(stats.peak_pending >= evq_pending_count(bus) && stats.listeners == 1);
    evq_destroy(bus);
    assert_int_equal(held, 0);
}

/* The game makes the calls on pending events and listeners. These are the forms that it does not use. */
static void takes_addresses_of_wrapped_functions(void **state) {
    (void)state;
    evq_handle (*post)(evq_bus *, evq_type, evq_target, const void *, evq_when) = evq_post;
    evq_flow (*send)(evq_bus *, evq_type, evq_target, const void *) = evq_send;
    evq_handle (*repost)(evq_bus *, const evq_event *, evq_target, evq_when) = evq_repost;
    evq_flow (*forward)(evq_bus *, const evq_event *, evq_target) = evq_forward;
    evq_listener (*on)(evq_bus *, evq_type, evq_target, evq_handler, void *) = evq_on;
    evq_listener (*on_any)(evq_bus *, evq_target, evq_handler, void *) = evq_on_any;
    evq_handle (*post_json)(evq_bus *, const char *, size_t) = evq_json_post;
    evq_handle (*post_damage)(evq_bus *, evq_target, town_damage_args, evq_when) = town_post_damage;
    evq_flow (*send_damage)(evq_bus *, evq_target, town_damage_args) = town_send_damage;
    evq_listener (*on_damage)(evq_bus *, evq_target, town_damage_handler, void *) = town_on_damage;

    evq_bus *bus = evq_create(&town_schema, NULL);
    int calls = 0;
    double total = 0;
    on(bus, TOWN_EVENT_THINK, EVQ_ALL, count, &calls);
    on_any(bus, 1, count, &calls);
    on_damage(bus, 2, add_damage, &total);
    const evq_when zero = {0};
    const town_think_args no_args = {0};
    const evq_event by_hand = {
        .type = TOWN_EVENT_THINK, .args = &no_args, .sender = EVQ_NO_SENDER, .schema = &town_schema};
    post(bus, TOWN_EVENT_THINK, 1, NULL, zero);
    send(bus, TOWN_EVENT_THINK, 1, NULL);
    repost(bus, &by_hand, 1, evq_every(10));
    forward(bus, &by_hand, 1);
    const char json[] =
        "{\"event\":\"Hurt\",\"target\":2,\"args\":{\"attacker\":1,\"amount\":4,\"weapon\":\"\"}}";
    post_json(bus, json, sizeof json - 1);
    post_damage(bus, 2, town_make_damage(1, 2, "axe"), evq_asap());
    assert_int_equal(send_damage(bus, 2, town_make_damage(1, 1, "axe")), EVQ_CONSUME);
    assert_ok(evq_dispatch_phase(bus, EVQ_ALL_PHASES, 20));
    assert_int_equal(calls, 10);
    assert_true(total == 7);
    evq_destroy(bus);
}

static void switches_on_events(void **state) {
    (void)state;
    static const town_handlers checked = {TOWN_HANDLER(damage, add_damage)};
    static const town_handlers plain = {.on_harm = NULL, .on_damage = add_damage};
    evq_bus *bus = evq_create(&town_schema, NULL);
    town_post_critical(bus, 1, town_make_critical(9, 3, "bow"), evq_asap());
    const evq_event *event = evq_poll(bus, TOWN_PHASE_PLAY, 0);
    assert_int_equal((town_event_type)event->type, TOWN_EVENT_CRITICAL);
    assert_int_equal(town_as_critical(event)->base.base.attacker, 9);
    assert_int_equal(town_as_damage(event)->element, TOWN_ELEMENT_FIRE);
    assert_true(town_as_harm(event) && !town_as_think(event));
    double total = 0;
    assert_int_equal(town_dispatch(event, &checked, &total), EVQ_CONSUME);
    assert_int_equal(town_dispatch(event, &plain, &total), EVQ_CONSUME);
    assert_true(total == 12);
    evq_destroy(bus);
}

static void reflects_the_schema(void **state) {
    (void)state;
    const evq_schema *schema = &town_schema;
    assert_true(schema->abi_version == EVQ_ABI_VERSION && schema->type_count == 10 &&
                schema->phase_count == 3);
    assert_true(schema->fingerprint == UINT64_C(0xbe61312c29d9960e));
    assert_string_equal(schema->name, "town");
    assert_string_equal(schema->phases[TOWN_PHASE_UI].former_names[0], "hud");
    assert_string_equal(evq_type_name(schema, TOWN_EVENT_CHEST), "Chest");
    assert_int_equal(evq_find_type(schema, "Hurt"), TOWN_EVENT_DAMAGE);
    assert_int_equal(evq_find_type(schema, "Nothing"), EVQ_NO_TYPE);
    assert_int_equal(evq_find_phase(schema, "hud"), TOWN_PHASE_UI);
    assert_int_equal(evq_find_phase(schema, "nothing"), EVQ_NO_PHASE);
    assert_true(evq_type_is(schema, TOWN_EVENT_CRITICAL, TOWN_EVENT_HARM));

    const evq_type_info *damage = &schema->types[TOWN_EVENT_DAMAGE];
    assert_string_equal(damage->name, "Damage");
    assert_ptr_equal(damage->base, &schema->types[TOWN_EVENT_HARM]);
    assert_true(damage->id == 0x2df7d460 && damage->base->is_abstract && !damage->is_local);
    assert_true(damage->args.has_indirect && damage->args.size == sizeof(town_damage_args));
    const evq_field *element = &damage->args.fields[3];
    assert_int_equal(element->offset, offsetof(town_damage_args, element));
    assert_int_equal(*(const town_element *)element->default_value, TOWN_ELEMENT_FIRE);
    const evq_enum_info *elements = element->enum_info;
    assert_true(elements->kind == EVQ_KIND_U8 && elements->member_count == 3);
    const evq_enum_member *frost = &elements->members[2];
    assert_true(frost->value == 7 && !strcmp(frost->name, "frost") && !strcmp(frost->former_names[0], "ice"));
    const evq_field *chest = schema->types[TOWN_EVENT_CHEST].args.fields;
    assert_string_equal(chest[0].struct_info->name, "Loot");
    assert_true(chest[1].shape == EVQ_SHAPE_FIXED_ARRAY && chest[1].length == 4);
}

static void takes_tables_written_by_hand(void **state) {
    (void)state;
    static const evq_field fields[] = {
        {.name = "scores", .kind = EVQ_KIND_I32, .shape = EVQ_SHAPE_VARIABLE_ARRAY}};
    static const evq_type_info types[] = {{.name = "Round",
                                           .args = {.name = "Round",
                                                    .fields = fields,
                                                    .field_count = 1,
                                                    .size = sizeof(evq_array),
                                                    .alignment = _Alignof(evq_array),
                                                    .has_indirect = true},
                                           .id = 1,
                                           .priority = 2,
                                           .phase = 0}};
    static const evq_phase_info phases[] = {{.name = "main"}};
    static const evq_schema schema = {.abi_version = EVQ_ABI_VERSION,
                                      .name = "hand",
                                      .types = types,
                                      .type_count = 1,
                                      .phases = phases,
                                      .phase_count = 1};

    evq_bus *bus = evq_create(&schema, NULL);
    int32_t scores[] = {4, 5};
    const evq_array args = {.items = scores, .count = 2};
    evq_post(bus, 0, 1, &args, evq_asap());
    scores[1] = 0;
    const evq_event *event = evq_poll(bus, 0, 0);
    int64_t score;
    assert_ok(evq_get_arg_int(event, "scores[1]", &score, NULL));
    assert_true(score == 5 && event->priority == 2);
    assert_int_equal(town_post_think(bus, 1, evq_asap()).id, 0);
    assert_int_equal(evq_last_error(bus)->status, EVQ_ERROR_SCHEMA);
    evq_destroy(bus);
}

static void edits_objects(void **state) {
    (void)state;
    evq_error error;
    evq_object *chest = evq_object_create(&town_schema, "Chest", NULL, &error);
    assert_ok(evq_set_arg_count(chest, "drops", 2, &error));
    assert_ok(evq_set_arg(chest, "drops[1].item", evq_float(8), &error));
    assert_ok(evq_set_arg_uint(chest, "code[3]", 200, &error));
    assert_int_equal(evq_set_arg(chest, "code[3]", evq_int(256), &error), EVQ_ERROR_VALUE);
    evq_object *copy = evq_object_copy(evq_object_event(chest), NULL, &error);
    evq_object_destroy(chest);

    const evq_event *event = evq_object_event(copy);
    evq_variant item;
    uint64_t code;
    size_t drops;
    assert_ok(evq_get_arg(event, "drops[1].item", &item, &error));
    assert_ok(evq_get_arg_uint(event, "code[3]", &code, &error));
    assert_ok(evq_get_arg_count(event, "drops", &drops, &error));
    assert_true(item.kind == EVQ_VARIANT_INT && item.as.integer == 8 && code == 200 && drops == 2);
    assert_int_equal(town_as_chest(event)->drops.items[0].count, 1);
    assert_int_equal(evq_get_arg(event, "lid", &item, &error), EVQ_ERROR_NAME);
    assert_true(evq_bool(true).as.boolean && evq_float(2).as.real == 2 && *evq_string("a").as.string == 'a');
    evq_object_destroy(copy);

    evq_object *query = evq_object_create(&town_schema, "Query", NULL, &error);
    void *answer;
    assert_ok(evq_set_arg_ptr(query, "answer", &error, NULL));
    assert_ok(evq_get_arg_ptr(evq_object_event(query), "answer", &answer, NULL));
    assert_ptr_equal(answer, &error);
    evq_object_destroy(query);
}

static void writes_typed_packets(void **state) {
    (void)state;
    uint8_t buffer[64], scratch[64];
    const town_notice_args notice = town_make_notice("hello", true, -3, 4);
    evq_writer sizer = evq_make_sizer(), writer = evq_make_writer(buffer, sizeof buffer);
    assert_ok(town_encode_notice(&sizer, notice, NULL));
    assert_ok(town_encode_notice(&writer, notice, NULL));
    assert_true(writer.size == 20 && sizer.size == 20 && writer.capacity == sizeof buffer);
    assert_ok(town_encode_think(&writer, NULL));
    assert_ok(town_encode_think(&writer, NULL));

    evq_reader reader = evq_make_reader(writer.data, writer.size, scratch, sizeof scratch);
    assert_true(reader.data == buffer && reader.scratch == scratch && reader.scratch_size == sizeof scratch);
    town_notice_args read = {.text = ""};
    evq_event event;
    assert_int_equal(town_peek_type(&reader), TOWN_EVENT_NOTICE);
    assert_ok(town_decode_notice(&reader, &read, NULL));
    assert_true(!strcmp(read.text, "hello") && read.is_urgent && read.class_ == -3 && read.serial == 4);
    assert_ok(town_decode_think(&reader, NULL));
    assert_ok(evq_decode(&reader, &town_schema, &event, NULL));
    assert_int_equal(event.type, TOWN_EVENT_THINK);
}

static bool write_file(const void *data, size_t size, void *file) {
    return fwrite(data, 1, size, file) == size;
}

static size_t read_file(void *buffer, size_t size, void *file) {
    return fread(buffer, 1, size, file);
}

static void saves_and_loads(void **state) {
    (void)state;
    evq_bus *bus = evq_create(&town_schema, NULL);
    const evq_handle handle = town_post_think(bus, 1, evq_after(5));
    town_post_query(bus, 1, town_make_query(NULL), evq_after(5));
    const uint64_t checksum = evq_checksum(bus);
    evq_save_info info;
    char save[2048];
    assert_ok(evq_measure_save(bus, &info));
    assert_true(info.size <= sizeof save && info.events == 1 && info.left_out == 1);
    assert_ok(evq_save(bus, save, sizeof save, NULL));
    assert_ok(evq_save_file(bus, "api.save"));
    evq_cancel_all(bus);

    int drops = 0;
    const evq_load_options options = {.drop_unloadable = true, .on_drop = count_errors, .user = &drops};
    assert_ok(evq_load(bus, save, sizeof save, &options, &info));
    assert_ok(evq_load_file_with(bus, "api.save", &options, &info));
    FILE *file = fopen("api.save", "rb");
    assert_ok(evq_load_stream(bus, (evq_input){.read = read_file, .user = file}, NULL, NULL));
    fclose(file);
    assert_true(drops == 0 && evq_time_left(bus, handle) == 5 && evq_checksum(bus) == checksum);
    evq_destroy(bus);
}

static void records_and_replays(void **state) {
    (void)state;
    FILE *file = fopen("api.evqlog", "w+b");
    evq_bus *bus = evq_create(&town_schema, NULL);
    const evq_record_options options = {.flush_interval = 1, .block_size = 4096};
    assert_ok(evq_record_stream(bus, (evq_output){.write = write_file, .user = file}, &options));
    town_post_think(bus, 1, evq_after(5));
    assert_ok(evq_dispatch(bus, 9));
    assert_ok(evq_record_flush(bus));
    assert_ok(evq_record_stop(bus));

    rewind(file);
    evq_replay_info info;
    assert_ok(evq_replay_stream(bus, (evq_input){read_file, file}));
    assert_int_equal(evq_replay_step(bus, &info), EVQ_MORE);
    assert_true(info.now == 9 && info.deliveries == 1 && !info.skipped && !info.polled && !info.has_loaded);
    assert_ok(evq_replay_step(bus, NULL));
    assert_ok(evq_replay_stop(bus));
    evq_destroy(bus);
    fclose(file);
}

static bool keep_cause(const evq_cause *cause, void *last) {
    *(evq_cause *)last = *cause;
    return true;
}

static evq_flow explain(const evq_event *event, void *user) {
    (void)user;
    evq_why(event->bus);
    return EVQ_CONSUME;
}

static void begin_zone(const evq_event *event, void *calls) {
    count(event, calls);
}

static void end_zone(const evq_event *event, evq_fate fate, void *calls) {
    if (fate == EVQ_FATE_CONSUMED) count(event, calls);
}

static void traces_and_profiles(void **state) {
    (void)state;
    evq_bus *bus = evq_create(&town_schema, NULL);
    int calls = 0;
    assert_ok(evq_trace_start(bus, &(evq_trace_options){.depth = 4, .history = 8, .memory = 1 << 16}));
    assert_ok(evq_set_profiler(bus, &(evq_profiler){.begin = begin_zone, .end = end_zone, .user = &calls}));
    evq_on_any(bus, EVQ_ALL, explain, NULL);
    const evq_handle handle = (town_post_think)(evq_called_from(bus, "mod.lua", 12), 3, evq_after(5));
    const evq_handle here = (evq_post)(EVQ_HERE(bus), TOWN_EVENT_THINK, 3, NULL, evq_after(50));
    assert_ok(evq_dispatch(bus, 9));
    assert_int_equal(calls, 2);
    assert_int_equal(evq_trace_fate(bus, here), EVQ_FATE_PENDING);

    evq_cause cause;
    assert_int_equal(evq_trace_visit(bus, handle, keep_cause, &cause), 1);
    assert_true(cause.type == TOWN_EVENT_THINK && cause.fate == EVQ_FATE_CONSUMED && cause.omitted == 0);
    assert_true(cause.origin == EVQ_ORIGIN_POSTED && cause.line == 12 && !strcmp(cause.file, "mod.lua"));
    assert_true(cause.target == 3 && cause.handle.id == handle.id && cause.time == 5);
    char text[512];
    evq_trace_format(bus, here, text, sizeof text);
    assert_contains(text, "test_api.c");
    assert_ok(evq_trace_stop(bus));
    evq_destroy(bus);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(enums_keep_their_values),
        cmocka_unit_test(configures_a_bus),
        cmocka_unit_test(takes_addresses_of_wrapped_functions),
        cmocka_unit_test(switches_on_events),
        cmocka_unit_test(reflects_the_schema),
        cmocka_unit_test(takes_tables_written_by_hand),
        cmocka_unit_test(edits_objects),
        cmocka_unit_test(writes_typed_packets),
        cmocka_unit_test(saves_and_loads),
        cmocka_unit_test(records_and_replays),
        cmocka_unit_test(traces_and_profiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
