/* JSON: the golden lines, what a console may type, and what is refused, where and why. */
#include <locale.h>

#include <evq/json.h>

#include "every_events.h"
#include "packet/fixtures.h"

static evq_when when;
static char written[1024];

/* Reads from a block of the exact size, with no terminator. */
static evq_object *read_bytes(const char *text, size_t length) {
    char *block = malloc(length + 1);
    evq_object *object =
        evq_json_read(&every_schema, memcpy(block + 1, text, length), length, &when, NULL, &error);
    free(block);
    return object;
}

/* Tests write ' for ". */
static const char *with_quotes(const char *text) {
    static char quoted[1024];
    snprintf(quoted, sizeof quoted, "%s", text);
    for (char *at = quoted; (at = strchr(at, '\'')) != NULL;) *at = '"';
    return quoted;
}

static void check_rewrites(const char *text, const char *part) {
    evq_object *object = read_bytes(with_quotes(text), strlen(text));
    assert_ok(status_of(object));
    assert_ok(evq_json_write(evq_object_event(object), written, sizeof written, NULL, &error));
    evq_object_destroy(object);
    assert_contains(written, with_quotes(part));
}

static void check_refuses(const char *text, evq_status status, const char *message) {
    assert_refused(status_of(read_bytes(with_quotes(text), strlen(text))), status, message);
}

static void the_golden_lines_hold_the_golden_packets(void **state) {
    (void)state;
    const golden packets = read_golden(EVQ_TEST_DIR "/../packet/golden/v1.bin");
    golden lines = read_golden(EVQ_TEST_DIR "/golden/v1.jsonl");
    uint8_t scratch[2048], encoded[1024];
    evq_reader reader = evq_make_reader(packets.bytes, packets.size, scratch, sizeof scratch);
    evq_writer writer = evq_make_writer(encoded, sizeof encoded);
    assert_ok(evq_decode_hello(&reader, &every_schema, &error));
    assert_ok(evq_encode_hello(&writer, &every_schema, &error));
    for (char *line = strtok(lines.bytes, "\r\n"); line; line = strtok(NULL, "\r\n")) {
        evq_event event;
        assert_ok(every_decode(&reader, &event, &error));
        assert_ok(evq_json_write(&event, written, sizeof written, NULL, &error));
        assert_string_equal(written, line);
        evq_object *object = read_bytes(line, strlen(line));
        assert_ok(status_of(object));
        assert_ok(every_encode(&writer, evq_object_event(object), &error));
        evq_object_destroy(object);
        for (size_t length = 0; length < strlen(line); length++) {
            assert_null(read_bytes(line, length));
            if (strchr(",:]}", line[length])) assert_int_equal(error.status, EVQ_ERROR_TRUNCATED);
        }
    }
    assert_int_equal(writer.size, packets.size);
    assert_memory_equal(encoded, packets.bytes, packets.size);
}

static void text_may_be_written_in_many_ways(void **state) {
    (void)state;
    check_rewrites("{'event':'Hit'}",
                   "{'event':'Hit','time':0,'target':'all','args':{'attacker':0,'victim':0,'amount':0.0,"
                   "'position':{'x':0.0,'y':1.5,'z':0.0},'kind':'fire','fatal':false,'weapon':''}}");
    check_rewrites("\xef\xbb\xbf\r\n {\t'args' : { 'hp' : 3 , 'victim':1.0 } ,\r\n'ev\\u0065nt':'Hurt' }\n",
                   "'victim':1,'amount':3.0,");
    check_rewrites("{'event':'Hit','args':{'position':{'x':1E2},'kind':134}}",
                   "{'x':100.0,'y':1.5,'z':0.0},'kind':'poison'");
    check_rewrites("{'event':'Hit','args':{'kind':'flame','weapon':'\\/\\ud83d\\uDE00\\t'}}",
                   "'fire','fatal':false,'weapon':'/\xf0\x9f\x98\x80\\t'");
    check_rewrites(
        "{'event':'Numbers','args':{'a':-0,'b':0e999999999999999999999,'h':1.8446744073709551615e19}}",
        "'a':0,'b':0,");
    assert_contains(written, "18446744073709551615");
    check_rewrites("{'event':'Numbers','args':{'single':'NaN','real':-1e-9999}}",
                   "'single':'NaN','real':-0.0");
    check_rewrites("{'event':'Numbers','args':{'single':1.00000005960464478}}", "'single':1.0000001,");
    check_rewrites("{'event':'Script','args':{'args':[1,1.0,1e0,'1',{'float':'NaN'}]}}",
                   "[1,1.0,1.0,'1',{'float':'NaN'}]");
    check_rewrites("{'event':'Nested','args':{'bags':[{}]}}",
                   "'label':'bag','kind':'physical','contents':[{'item':9,'count':2}]");
    check_rewrites("{'version':1,'meta':{'any':[{'thing':null}]},'event':'Empty'}",
                   "'target':'all','args':{}}");
    check_rewrites(
        "{'event':'Empty','missed':4,'hops':2,'phase':'hud','priority':-1,'sender':0,'target':7,'time':-5}",
        "'time':-5,'target':7,'sender':0,'priority':-1,'phase':'ui','hops':2,'missed':4,");
}

static void meta_may_hold_what_a_string_cannot(void **state) {
    (void)state;
    check_rewrites("{'meta':'\\u0000','event':'Hit'}", "'event':'Hit'");
    check_rewrites("{'event':'Hit','m\\u0065ta':{'\\u0000':['\\ud800','\\udc00\\ud83d\\u0041']},'time':4}",
                   "'time':4");
    check_refuses("{'meta':0,'event':'Hit','args':{'weapon':'\\u0000'}}", EVQ_ERROR_MALFORMED, "cannot hold");
    check_refuses("{'event':'Hit','args':{'meta':'\\u0000'}}", EVQ_ERROR_MALFORMED, "cannot hold");
    check_refuses("{'event':'Hit','meta':'\\u00'}", EVQ_ERROR_MALFORMED, "four hex digits");
}

static void control_characters_are_escaped(void **state) {
    (void)state;
    check_rewrites("{'event':'Hit','args':{'weapon':'\\u001b~\177\302\200\302\237\302\240\\udc9b'}}",
                   "'weapon':'\\u001b~\\u007f\\u0080\\u009f\302\240\\udc9b'");
}

static void bad_syntax_is_located(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{event:1}", "line 1, column 2: expected a key in double quotes, not `event`"},
        {"{'a':1,}", "line 1, column 8: expected a key in double quotes, not `}`"},
        {"{\r\n'\xc3\xa9' 1}", "line 2, column 5: expected `:`"},
        {"\n\r[1 2]", "line 3, column 4: expected `,` or `]`"},
        {"\xef\xbb\xbf{} {}", "line 1, column 4: expected the text to end"},
        {"[True]", "expected a value, not `True`"},
        {"[NaN]", "in quotes"},
        {"[007]", "column 2: a number cannot have a leading zero"},
        {"[1.]", "expected a digit"},
        {"['C:\\games']", "column 6: expected an escape"},
        {"['\\u12']", "four hex digits"},
        {"['\\u0000']", "column 3: a string cannot hold"},
        {"['\\ud83d\\u0041']", "half of a surrogate pair"},
        {"['a\nb']", "line 1, column 4: expected the `\"` that ends the string"},
        {"['a\x1f']", "column 4: expected the `\"` that ends the string"},
        {"['caf\xe9']", "column 6: the text is not UTF-8"},
        {"\xff\xfe{", "UTF-16"},
        {" []", "column 2: an event is a JSON object, not an array"},
        {"{}", "the key `event`, which names the type, is missing"},
        {"{'event':'Hit','event':'Hit'}", "column 16: `event` is given twice"},
        {"{'event':'Hit','args':{'amount':1,'hp':2}}", "column 35: `Hit` is given `amount` twice"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_refuses(cases[i][0], EVQ_ERROR_MALFORMED, cases[i][1]);
    static char deep[100000];
    assert_refused(status_of(read_bytes(memset(deep, '[', sizeof deep), sizeof deep)), EVQ_ERROR_MALFORMED,
                   "column 161: the text is nested past the limit of 160 levels");
}

static void an_unknown_name_is_located(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{'event':'Hitt'}", "column 10: schema `every` has no event `Hitt`; did you mean `Hit`?"},
        {"{'event':'Hit','taget':1}",
         "column 16: an event keeps its arguments in `args`, and has no key `taget`; did you mean `target`?"},
        {"{'event':'Hit','phase':'UI'}", "column 24: schema `every` has no phase `UI`; did you mean `ui`?"},
        {"{'event':'Hit','args':{'amout':1}}",
         "column 24: `Hit` has no argument `amout`; did you mean `amount`?"},
        {"{'event':'Hit','args':{'kind':'ice'}}",
         "column 31: `Hit.kind` takes a member of `Kind`, not `ice`"},
        {"{'event':'Chest','args':{'drops':[{},{'n':1}]}}", "column 39: `Chest.drops[1]` has no member `n`"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_refuses(cases[i][0], EVQ_ERROR_NAME, cases[i][1]);
    check_refuses("{'version':2,'event':'New'}", EVQ_ERROR_INCOMPATIBLE,
                  "column 12: this library reads version 1, not `2`");
}

static void a_bad_value_is_located(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{'event':'Numbers','args':{'e':256}}",
         "column 32: `Numbers.e` takes an integer from 0 to 255, not `256`"},
        {"{'event':'Numbers','args':{'e':1.00000000000000000001}}", "not `1.00000000000000000001`"},
        {"{'event':'Numbers','args':{'d':-9223372036854775809}}", "`Numbers.d` takes an integer"},
        {"{'event':'Numbers','args':{'h':18446744073709551616}}", "`Numbers.h` takes an integer"},
        {"{'event':'Numbers','args':{'h':1e99999999999999999999}}", "`Numbers.h` takes an integer"},
        {"{'event':'Numbers','args':{'h':'1'}}", "not `\"1\"`"},
        {"{'event':'Numbers','args':{'single':1e39}}", "fits f32, not `1e39`"},
        {"{'event':'Numbers','args':{'real':1e309}}", "fits f64"},
        {"{'event':'Numbers','args':{'real':'nan'}}", "fits f64"},
        {"{'event':'Numbers','args':{'flag':1}}", "takes true or false"},
        {"{'event':'Hit','args':{'weapon':null}}", "takes a string, not `null`"},
        {"{'event':'Hit','args':{'position':[1,2,3]}}", "takes the members of `Vec3`, not an array"},
        {"{'event':'Chest','args':{'code':[1,2,3]}}", "column 33: `Chest.code` takes 4 items, not 3"},
        {"{'event':'Chest','args':{'drops':{}}}", "takes an array, not an object"},
        {"{'event':'Script','args':{'result':9223372036854775808}}", "an i64"},
        {"{'event':'Script','args':{'result':{'float':'NaN','x':1}}}", "not an object"},
        {"{'event':'Hit','args':[]}", "`args` takes an object"},
        {"{'event':'Hit','target':-1}", "column 25: `target` takes an integer"},
        {"{'event':7}", "`event` takes a string"},
        {"{'event':'Query'}", "column 10: `Query` is @local"},
        {"{'event':'Input'}", "`Input` is abstract"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_refuses(cases[i][0], EVQ_ERROR_VALUE, cases[i][1]);
    check_refuses("{'event':'Empty','time':1,'delay':1}", EVQ_ERROR_TIME, "column 35: give only one");
    check_refuses("{'event':'Empty','period':0}", EVQ_ERROR_TIME, "above 0");
    check_refuses("{'event':'Empty','skipping':true}", EVQ_ERROR_TIME, "needs a `period`");
}

/* A schema of tables alone: 65 bytes, one more than a word has bits, and an array of 1 MiB structs. */
static void wide_and_huge_arguments_are_checked_too(void **state) {
    (void)state;
    static const evq_struct_info huge = {.name = "Huge", .size = 1 << 20, .alignment = 1};
    static char names[65][4], text[2000] = "{\"event\":\"Wide\",\"args\":{\"huge\":[{}";
    evq_field fields[66] = {[65] = {.name = "huge",
                                    .struct_info = &huge,
                                    .offset = 72,
                                    .kind = EVQ_KIND_STRUCT,
                                    .shape = EVQ_SHAPE_VARIABLE_ARRAY}};
    for (uint8_t i = 0; i < 65; i++) {
        snprintf(names[i], sizeof names[i], "%u", i);
        fields[i] = (evq_field){.name = names[i], .offset = i, .kind = EVQ_KIND_U8};
    }
    const evq_type_info type = {.name = "Wide",
                                .args = {"Wide", fields, 66, 72 + sizeof(evq_array), 8, true}};
    evq_schema schema = every_schema;
    schema.types = &type;
    schema.type_count = 1;

    const char *wide = with_quotes("{'event':'Wide','args':{'0':1,'64':2}}");
    evq_object *object = evq_json_read(&schema, wide, strlen(wide), NULL, NULL, &error);
    assert_ok(status_of(object));
    assert_int_equal(((const uint8_t *)evq_object_event(object)->args)[64], 2);
    evq_object_destroy(object);

    size_t length = strlen(text);
    for (int i = 0; i < 512; i++) {
        length += (size_t)snprintf(text + length, sizeof text - length, i < 511 ? ",{}" : "]}}");
    }
    assert_refused(status_of(evq_json_read(&schema, text, length, NULL, NULL, &error)), EVQ_ERROR_VALUE,
                   "past the limit of 512 MiB");
}

static bool remember(const evq_pending *pending, void *user) {
    *(evq_pending *)user = *pending;
    return false;
}

static evq_pending post(evq_bus *bus, const char *text) {
    evq_pending pending = {0};
    evq_cancel_all(bus);
    assert_true(evq_json_post(bus, with_quotes(text), strlen(text)).id);
    evq_visit_pending(bus, remember, &pending);
    return pending;
}

static void a_console_posts_as_the_text_says(void **state) {
    (void)state;
    int failures = 0;
    evq_bus *bus = evq_create(
        &every_schema, &(evq_config){.start_time = 100, .on_error = count_errors, .error_user = &failures});
    evq_pending pending =
        post(bus, "{'event':'Hit','target':7,'sender':8,'phase':'ui','delay':5,'args':{'weapon':'axe'}}");
    assert_true(pending.event.time == 105 && pending.event.target == 7 && pending.event.sender == 8);
    assert_true(pending.event.priority == 10 && pending.event.phase == EVERY_PHASE_UI && !pending.period);
    assert_string_equal(every_as_hit(evq_poll(bus, EVQ_ALL_PHASES, 105))->weapon, "axe");
    evq_dispatch(bus, 200);
    assert_int_equal(post(bus, "{'event':'Empty','next_frame':false}").event.time, 200);
    assert_int_equal(post(bus, "{'event':'Empty','time':250}").event.time, 250);
    assert_true(post(bus, "{'event':'Empty','next_frame':true}").is_next_frame);
    pending = post(bus, "{'event':'Empty','period':30,'skipping':true}");
    assert_true(pending.event.time == 230 && pending.period == 30 && pending.is_skipping);
    assert_int_equal(post(bus, "{'event':'Empty','period':30,'delay':0}").event.time, 200);

    assert_false(evq_json_post(bus, "{\"event\":\"Nope\"}", 16).id);
    assert_failed(bus, EVQ_ERROR_NAME, "line 1, column 10");
    assert_false(evq_json_post(bus, NULL, 0).id);
    assert_false(evq_json_post(NULL, "{}", 2).id);
    assert_int_equal(failures, 2);
    evq_destroy(bus);
}

static void writing_tells_the_length_and_never_leaves_half_a_line(void **state) {
    (void)state;
    const every_hit_args args = {.kind = 9};
    evq_event event = {.type = EVERY_EVENT_HIT, .args = &args, .schema = &every_schema};
    size_t length = 0;
    assert_ok(evq_json_write(&event, NULL, 0, &length, &error));
    for (size_t capacity = 0; capacity <= length; capacity++) {
        char *text = calloc(capacity + 1, 1);
        assert_refused(evq_json_write(&event, text + 1, capacity, NULL, &error), EVQ_ERROR_SPACE,
                       "bytes as JSON");
        assert_true(!capacity || !text[1]);
        free(text);
    }
    assert_ok(evq_json_write(&event, written, length + 1, NULL, &error));
    assert_int_equal(strlen(written), length);
    assert_contains(written, "\"kind\":9,");

    assert_refused(evq_json_write(&event, NULL, 9, NULL, &error), EVQ_ERROR_ARGUMENT, "the buffer is NULL");
    event.phase = 2;
    assert_refused(evq_json_write(&event, NULL, 0, NULL, &error), EVQ_ERROR_ARGUMENT, "no phase 2");
    event = (evq_event){.type = EVERY_EVENT_QUERY, .args = &(every_query_args){0}, .schema = &every_schema};
    assert_refused(evq_json_write(&event, NULL, 0, NULL, &error), EVQ_ERROR_VALUE, "@local");
}

static void running_out_of_memory_leaks_nothing(void **state) {
    (void)state;
    const char *text = with_quotes("{'event':'Script','args':{'tags':['a']}}");
    evq_object *object = NULL;
    for (size_t allowed = 0; !object; allowed++) {
        budget memory = {.allowed = allowed};
        object = evq_json_read(&every_schema, text, strlen(text), NULL,
                               &(evq_allocator){budget_allocate, budget_release, &memory}, &error);
        if (!object) assert_int_equal(error.status, EVQ_ERROR_MEMORY);
        evq_object_destroy(object);
        assert_int_equal(memory.bytes, 0);
    }
}

/* With an argument, every test runs in that locale, which must have a decimal comma. */
int main(int argc, char **argv) {
    if (argc > 1 && (!setlocale(LC_ALL, argv[1]) || strcmp(localeconv()->decimal_point, ",") != 0)) {
        fprintf(stderr, "%s is not a locale with a decimal comma\n", argv[1]);
        return 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_golden_lines_hold_the_golden_packets),
        cmocka_unit_test(text_may_be_written_in_many_ways),
        cmocka_unit_test(meta_may_hold_what_a_string_cannot),
        cmocka_unit_test(control_characters_are_escaped),
        cmocka_unit_test(bad_syntax_is_located),
        cmocka_unit_test(an_unknown_name_is_located),
        cmocka_unit_test(a_bad_value_is_located),
        cmocka_unit_test(wide_and_huge_arguments_are_checked_too),
        cmocka_unit_test(a_console_posts_as_the_text_says),
        cmocka_unit_test(writing_tells_the_length_and_never_leaves_half_a_line),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
