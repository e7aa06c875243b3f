/* Events as objects: making, keeping and posting them, and their arguments by path. */
#include <float.h>
#include <math.h>

#include <evq/object.h>

#define EVQ_NO_PACKETS
#include "every_events.h"
#include "packet/fixtures.h"

#ifdef every_decode_hit
#error "EVQ_NO_PACKETS must leave the serializers out"
#endif

static evq_object *create(const char *name) {
    evq_object *object = evq_object_create(&every_schema, name, NULL, &error);
    assert_ok(status_of(object));
    return object;
}

static evq_variant get(evq_object *object, const char *path) {
    evq_variant value = evq_nothing();
    assert_ok(evq_get_arg(evq_object_event(object), path, &value, &error));
    return value;
}

static void set(evq_object *object, const char *path, evq_variant value) {
    assert_ok(evq_set_arg(object, path, value, &error));
}

static size_t count_of(evq_object *object, const char *path) {
    size_t count = 0;
    assert_ok(evq_get_arg_count(evq_object_event(object), path, &count, &error));
    return count;
}

static void a_new_object_has_its_types_defaults(void **state) {
    (void)state;
    evq_object *object = create("Hurt");
    const evq_event *event = evq_object_event(object);
    assert_true(event->priority == 10 && event->target == EVQ_ALL && event->sender == EVQ_NO_SENDER);
    assert_true(every_as_hit(event)->position.y == 1.5F);
    assert_string_equal(every_as_hit(event)->weapon, "");
    assert_string_equal(get(object, "kind").as.string, "fire");
    evq_object_destroy(object);

    object = create("Nested");
    assert_string_equal(get(object, "pair[1]").as.string, "sad");
    evq_object_destroy(object);

    assert_refused(status_of(evq_object_create(&every_schema, "critcal", NULL, &error)), EVQ_ERROR_NAME,
                   "no event `critcal`; did you mean `Critical`?");
    assert_refused(status_of(evq_object_create(&every_schema, "a\nb", NULL, &error)), EVQ_ERROR_NAME,
                   "`a\\x0ab`");
    assert_refused(status_of(evq_object_create(&every_schema, "Input", NULL, &error)), EVQ_ERROR_VALUE,
                   "abstract");
}

static evq_flow keep(const evq_event *event, void *user) {
    evq_object **kept = user;
    evq_object_destroy(*kept);
    *kept = evq_object_copy(event, NULL, &error);
    return EVQ_CONSUME;
}

static void a_kept_event_outlives_its_bus_and_can_be_posted_again(void **state) {
    (void)state;
    evq_object *first = NULL, *second = NULL;
    evq_bus *bus = evq_create(&every_schema, NULL);
    evq_on_any(bus, EVQ_ALL, keep, &first);
    const every_script_args args = {.name = "open", .args = {(evq_variant[]){evq_string("door")}, 1}};
    every_post_script(bus, 7, args, evq_with_sender(evq_with_priority(evq_after(5), 3), 9));
    evq_dispatch(bus, 5);
    evq_destroy(bus);
    const evq_event *event = evq_object_event(first);
    assert_true(!event->bus && event->time == 5 && event->target == 7);

    bus = evq_create(&every_schema, NULL);
    evq_on_any(bus, 8, keep, &second);
    assert_int_equal(evq_forward(bus, event, 8), EVQ_CONSUME);
    set(first, "name", evq_string("close"));
    evq_repost(bus, event, 8, evq_asap());
    evq_object_destroy(first);
    evq_dispatch(bus, 0);
    assert_true(evq_object_event(second)->sender == 9 && evq_object_event(second)->priority == 3);
    assert_string_equal(get(second, "name").as.string, "close");
    assert_string_equal(get(second, "args[0]").as.string, "door");
    evq_object_destroy(second);
    evq_destroy(bus);
}

static void every_integer_takes_exactly_its_range(void **state) {
    (void)state;
    static const struct {
        const char *name;
        int64_t least;
        uint64_t most;
    } ranges[] = {{"a", INT8_MIN, INT8_MAX},   {"b", INT16_MIN, INT16_MAX}, {"c", INT32_MIN, INT32_MAX},
                  {"d", INT64_MIN, INT64_MAX}, {"e", 0, UINT8_MAX},         {"f", 0, UINT16_MAX},
                  {"g", 0, UINT32_MAX},        {"h", 0, UINT64_MAX}};
    evq_object *object = create("Numbers");
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        const char *name = ranges[i].name;
        set(object, name, evq_float((double)ranges[i].least));
        assert_true(get(object, name).as.integer == ranges[i].least);
        assert_ok(evq_set_arg_uint(object, name, ranges[i].most, &error));
        if (ranges[i].least != INT64_MIN) {
            assert_refused(evq_set_arg(object, name, evq_int(ranges[i].least - 1), &error), EVQ_ERROR_VALUE,
                           "not -");
        }
        if (ranges[i].most != UINT64_MAX) {
            assert_refused(evq_set_arg_uint(object, name, ranges[i].most + 1, &error), EVQ_ERROR_VALUE,
                           "takes an integer");
        }
        assert_refused(evq_set_arg(object, name, evq_float((double)ranges[i].most + 1), &error),
                       EVQ_ERROR_VALUE, "from");
        uint64_t found = 0;
        assert_ok(evq_get_arg_uint(evq_object_event(object), name, &found, &error));
        assert_true(found == ranges[i].most);
    }
    const evq_event *event = evq_object_event(object);
    assert_refused(evq_get_arg(event, "h", &(evq_variant){0}, &error), EVQ_ERROR_VALUE,
                   "use evq_get_arg_uint");
    assert_refused(evq_get_arg_int(event, "h", &(int64_t){0}, &error), EVQ_ERROR_VALUE, "above INT64_MAX");
    assert_refused(evq_get_arg_int(event, "real", &(int64_t){0}, &error), EVQ_ERROR_VALUE,
                   "is not an integer");
    set(object, "a", evq_int(-1));
    assert_refused(evq_get_arg_uint(event, "a", &(uint64_t){0}, &error), EVQ_ERROR_VALUE,
                   "`Numbers.a` is -1");
    set(object, "h", evq_float(0x1p63));
    assert_true(every_as_numbers(event)->h == 1ULL << 63);
    evq_object_destroy(object);
}

static void floats_take_any_number_that_fits(void **state) {
    (void)state;
    evq_object *object = create("Numbers");
    set(object, "single", evq_float(3.4028235e38));
    assert_true(get(object, "single").as.real == FLT_MAX);
    set(object, "single", evq_float(-INFINITY));
    assert_refused(evq_set_arg(object, "single", evq_float(3.5e38), &error), EVQ_ERROR_VALUE, "fits f32");
    assert_true(get(object, "single").as.real == -INFINITY);
    set(object, "single", evq_int(-3));
    assert_true(get(object, "single").as.real == -3);
    assert_ok(evq_set_arg_uint(object, "real", UINT64_MAX, &error));
    assert_true(get(object, "real").as.real == 0x1p64);
    evq_object_destroy(object);
}

static void a_value_of_the_wrong_type_is_refused(void **state) {
    (void)state;
    const struct {
        const char *path;
        evq_variant value;
        const char *message;
    } cases[] = {
        {"victim", evq_float(1.5), "`Hit.victim` takes an integer from 0 to 4294967295, not 1.5"},
        {"victim", evq_float(NAN), "takes an integer"},
        {"victim", evq_bool(true), "not true"},
        {"amount", evq_string("1"), "`Hit.amount` takes a number that fits f32, not a string"},
        {"fatal", evq_int(1), "takes true or false, not 1"},
        {"weapon", evq_nothing(), "takes a string, not nothing"},
        {"weapon", {.kind = 77}, "not a variant of unknown kind 77"},
        {"kind", evq_int(2), "takes a member of `Kind`, not 2"},
        {"kind", evq_int(257), "not 257"},
        {"position", evq_int(2), "takes the members of `Vec3`"},
    };
    evq_object *object = create("Hit");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(evq_set_arg(object, cases[i].path, cases[i].value, &error), EVQ_ERROR_VALUE,
                       cases[i].message);
    }
    assert_refused(evq_get_arg(evq_object_event(object), "position", &(evq_variant){0}, &error),
                   EVQ_ERROR_VALUE, "is a struct");
    set(object, "fatal", evq_bool(true));
    assert_true(get(object, "fatal").as.boolean);
    evq_object_destroy(object);
}

static void enums_go_by_name_or_value(void **state) {
    (void)state;
    evq_object *object = create("Nested");
    int64_t value = 0;
    set(object, "pair[0]", evq_int(5));
    assert_string_equal(get(object, "pair[0]").as.string, "glad");
    set(object, "pair[0]", evq_string("sad"));
    assert_ok(evq_get_arg_int(evq_object_event(object), "pair[0]", &value, &error));
    assert_true(value == -300);
    assert_ok(evq_set_arg_uint(object, "wide", UINT64_MAX, &error));
    assert_string_equal(get(object, "wide").as.string, "high");
    assert_refused(evq_set_arg(object, "wide", evq_int(-1), &error), EVQ_ERROR_VALUE, "not -1");
    assert_refused(evq_set_arg(object, "wide", evq_string("hihg"), &error), EVQ_ERROR_NAME,
                   "did you mean `high`?");
    evq_object_destroy(object);
}

static void a_path_that_leads_nowhere_says_where_it_stops(void **state) {
    (void)state;
    static const struct {
        const char *path;
        evq_status status;
        const char *message;
    } cases[] = {
        {"drop", EVQ_ERROR_NAME, "`Chest` has no argument `drop`; did you mean `drops`?"},
        {"pair[1].Count", EVQ_ERROR_NAME, "`Chest.pair[1]` has no member `Count`; did you mean `count`?"},
        {"drops[0].item", EVQ_ERROR_NAME, "`Chest.drops` has a count of 0, so no item `0`"},
        {"code[18446744073709551617]", EVQ_ERROR_NAME, "has a count of 4"},
        {"code[0].x", EVQ_ERROR_NAME, "`Chest.code[0]` has no members"},
        {"pair[0].item[0]", EVQ_ERROR_NAME, "`Chest.pair[0].item` is not an array"},
        {"pair.item", EVQ_ERROR_VALUE, "name an item, as in `pair[0]`"},
        {"code", EVQ_ERROR_VALUE, "is an array"},
        {"", EVQ_ERROR_NAME, "a path is written like"},
        {"code[-1]", EVQ_ERROR_NAME, "not `code[-1]`"},
        {"code[1", EVQ_ERROR_NAME, "not `code[1`"},
        {"code[1]x", EVQ_ERROR_NAME, "not `code[1]x`"},
        {"pair[0].", EVQ_ERROR_NAME, "not `pair[0].`"},
    };
    evq_object *object = create("Chest");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(evq_set_arg(object, cases[i].path, evq_int(1), &error), cases[i].status,
                       cases[i].message);
    }
    assert_refused(evq_set_arg_count(object, "code[0]", 1, &error), EVQ_ERROR_VALUE, "is not an array");
    assert_refused(evq_set_arg_count(object, "code", 5, &error), EVQ_ERROR_VALUE, "always has a count of 4");
    assert_refused(evq_set_arg_count(object, "drops", SIZE_MAX, &error), EVQ_ERROR_VALUE, "limit of 512 MiB");
    evq_object_destroy(object);
}

static void arrays_resize_and_new_items_take_their_defaults(void **state) {
    (void)state;
    evq_object *object = create("Nested");
    for (int round = 0; round < 20; round++) {
        assert_ok(evq_set_arg_count(object, "bags", 2, &error));
        assert_int_equal(get(object, "bags[1].contents[0].item").as.integer, 9);
        set(object, "bags[1].contents[0].item", evq_int(4)); /* the default itself is constant */
        assert_ok(evq_set_arg_count(object, "bags[1].contents", 3, &error));
        const every_bag *bags = every_as_nested(evq_object_event(object))->bags.items;
        assert_true(bags[0].contents.items[0].item == 9 && bags[1].contents.items[0].item == 4);
        assert_int_equal(bags[1].contents.items[2].count, 1);
        assert_string_equal(bags[1].label, "bag");
        assert_ok(evq_set_arg_count(object, "bags", (size_t)round % 2, &error));
        assert_int_equal(count_of(object, "bags"), round % 2);
    }
    evq_object_destroy(object);
}

static void endless_edits_stay_small_and_may_use_the_objects_own_strings(void **state) {
    (void)state;
    budget memory = {.allowed = SIZE_MAX};
    evq_object *object = evq_object_create(
        &every_schema, "Script", &(evq_allocator){budget_allocate, budget_release, &memory}, &error);
    set(object, "name", evq_string("result"));
    for (int i = 0; i < 2000; i++) {
        set(object, get(object, "name").as.string, get(object, "name"));
        set(object, "name", get(object, "result"));
    }
    assert_string_equal(get(object, "result").as.string, "result");
    assert_in_range(memory.bytes, 1, 600);
    assert_in_range(memory.calls, 3, 1000);
    assert_refused(evq_set_arg_uint(object, "result", UINT64_MAX, &error), EVQ_ERROR_VALUE,
                   "not 18446744073709551615");
    evq_object_destroy(object);
    assert_int_equal(memory.bytes, 0);
}

static void running_out_of_memory_changes_nothing(void **state) {
    (void)state;
    bool is_finished = false;
    for (size_t allowed = 0; !is_finished; allowed++) {
        budget memory = {.allowed = allowed};
        evq_object *object = evq_object_create(
            &every_schema, "Script", &(evq_allocator){budget_allocate, budget_release, &memory}, &error);
        if (object && evq_set_arg_count(object, "tags", 1, &error)) {
            assert_int_equal(count_of(object, "tags"), 0);
        } else if (object) {
            char text[300] = {0};
            is_finished =
                !evq_set_arg(object, "tags[0]", evq_string(memset(text, 'x', sizeof text - 1)), &error);
            assert_string_equal(get(object, "tags[0]").as.string, is_finished ? text : "");
        }
        if (!is_finished) assert_int_equal(error.status, EVQ_ERROR_MEMORY);
        evq_object_destroy(object);
        assert_int_equal(memory.bytes, 0);
    }
}

static void pointers_have_functions_of_their_own(void **state) {
    (void)state;
    evq_object *object = create("Query");
    const evq_event *event = evq_object_event(object);
    void *pointer = NULL;
    assert_ok(evq_set_arg_ptr(object, "result", &pointer, &error));
    assert_ok(evq_get_arg_ptr(event, "result", &pointer, &error));
    assert_ptr_equal(pointer, &pointer);
    assert_refused(evq_set_arg(object, "result", evq_int(1), &error), EVQ_ERROR_VALUE,
                   "takes a pointer, not 1");
    assert_refused(evq_get_arg(event, "result", &(evq_variant){0}, &error), EVQ_ERROR_VALUE,
                   "use evq_get_arg_ptr");
    assert_refused(evq_set_arg_ptr(object, "size", NULL, &error), EVQ_ERROR_VALUE, "not a pointer");
    assert_refused(evq_get_arg_ptr(event, "size", &pointer, &error), EVQ_ERROR_VALUE, "is not a ptr");
    evq_object_destroy(object);
}

static void a_callers_mistakes_are_refused(void **state) {
    (void)state;
    const evq_status bad = EVQ_ERROR_ARGUMENT;
    const every_script_args args = {.tags = {NULL, 2}};
    const evq_event event = {.type = EVERY_EVENT_SCRIPT, .args = &args, .schema = &every_schema};
    evq_variant value;
    assert_ok(evq_get_arg(&event, "name", &value, &error));
    assert_string_equal(value.as.string, "");
    assert_refused(evq_get_arg(&event, "tags[0]", &value, &error), EVQ_ERROR_VALUE, "but no items");
    assert_refused(status_of(evq_object_copy(&event, NULL, &error)), EVQ_ERROR_VALUE, "but no items");
    assert_refused(status_of(evq_object_copy(&event, &(evq_allocator){.allocate = budget_allocate}, &error)),
                   bad, "both");
    assert_refused(status_of(evq_object_copy(NULL, NULL, &error)), bad, "the event is NULL");
    assert_refused(status_of(evq_object_create(&every_schema, NULL, NULL, &error)), bad, "name is NULL");
    assert_refused(status_of(evq_object_create(NULL, "Hit", NULL, &error)), EVQ_ERROR_SCHEMA, "NULL");
    assert_refused(evq_get_arg(&event, NULL, &value, &error), bad, "the path is NULL");
    assert_refused(evq_get_arg(&event, "name", NULL, &error), bad, "result is NULL");
    assert_refused(evq_set_arg(NULL, "name", value, &error), bad, "the object is NULL");
    assert_null(evq_object_event(NULL));

    evq_object *empty =
        evq_object_copy(&(evq_event){.type = EVERY_EVENT_EMPTY, .schema = &every_schema}, NULL, NULL);
    assert_non_null(every_as_empty(evq_object_event(empty)));
    evq_object_destroy(empty);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_object_has_its_types_defaults),
        cmocka_unit_test(a_kept_event_outlives_its_bus_and_can_be_posted_again),
        cmocka_unit_test(every_integer_takes_exactly_its_range),
        cmocka_unit_test(floats_take_any_number_that_fits),
        cmocka_unit_test(a_value_of_the_wrong_type_is_refused),
        cmocka_unit_test(enums_go_by_name_or_value),
        cmocka_unit_test(a_path_that_leads_nowhere_says_where_it_stops),
        cmocka_unit_test(arrays_resize_and_new_items_take_their_defaults),
        cmocka_unit_test(endless_edits_stay_small_and_may_use_the_objects_own_strings),
        cmocka_unit_test(running_out_of_memory_changes_nothing),
        cmocka_unit_test(pointers_have_functions_of_their_own),
        cmocka_unit_test(a_callers_mistakes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
