/* Packets: the golden bytes, what is refused and why, and agreement between the two codecs. */
#include <math.h>

#include "packet/agreement.h"
#include "packet/fixtures.h"

#define GOLDEN EVQ_TEST_DIR "/golden/v1.bin"

static uint8_t buffer[1024], scratch[1024];

static evq_event event_of(evq_type type, const void *args) {
    return (evq_event){.type = type, .args = args, .schema = &every_schema};
}

static evq_reader reader_of(evq_writer writer) {
    return evq_make_reader(writer.data, writer.size, scratch, sizeof scratch);
}

static every_hit_args sample_hit(void) {
    return (every_hit_args){7, 8, 12.5F, {1, -2, 0.1F}, EVERY_KIND_POISON, true, "longsword!"};
}

static void encode_samples(evq_writer *writer) {
    const every_loot drops[] = {{100, 1}, {200, 3}};
    const evq_variant values[] = {evq_nothing(), evq_bool(true),       evq_int(-5),
                                  evq_float(2),  evq_float(-INFINITY), evq_string("NaN")};
    const char *const tags[] = {NULL, "b"};
    const every_bag *bags =
        (every_bag[]){{1, "left", EVERY_KIND_FIRE, {&(every_loot){3, 4}, 1}, true}, {.slot = 2}};
    const every_nothing marks[] = {{1}, {2}, {3}};
    const every_numbers_args numbers = {true,       INT8_MIN,   INT16_MIN,  INT32_MIN, INT64_MIN, UINT8_MAX,
                                        UINT16_MAX, UINT32_MAX, UINT64_MAX, -0.0F,     5e-324};
    const every_script_args script = {
        "caf\xc3\xa9 \"\\\n\x01\xf0\x9f\x98\x80", {values, 6}, evq_string("\xff"), {tags, 2}, {"x", "y"}, -2};
    const every_nested_args nested = {.bags = {bags, 2},
                                      .marks = {marks, 3},
                                      .flags = {(bool[]){true, false}, 2},
                                      .moods = {(every_mood[]){EVERY_MOOD_SAD}, 1},
                                      .samples = {(double[]){0.1, 1e300}, 2},
                                      .pair = {EVERY_MOOD_GLAD, EVERY_MOOD_SAD},
                                      .wide = EVERY_WIDE_HIGH};
    assert_ok(evq_encode_hello(writer, &every_schema, &error));
    assert_ok(every_encode_empty(writer, &error));
    assert_ok(every_encode_numbers(writer, numbers, &error));
    assert_ok(every_encode_hit(writer, sample_hit(), &error));
    assert_ok(every_encode_critical(writer, (every_critical_args){sample_hit(), INFINITY}, &error));
    assert_ok(every_encode_jump(writer, every_make_jump(true), &error));
    assert_ok(
        every_encode_chest(writer, (every_chest_args){{drops, 2}, {1, 2, 3, 4}, {{5, 6}, {7, 8}}}, &error));
    assert_ok(every_encode_script(writer, script, &error));
    assert_ok(every_encode_nested(writer, nested, &error));
    assert_ok(
        every_encode_plain(writer, (every_plain_args){1ULL << 40, {{1, 2, 3}, {4, 5, 6}}, false}, &error));
}

static void the_samples_encode_to_the_golden_file(void **state) {
    (void)state;
    const golden file = read_golden(GOLDEN);
    evq_writer writer = evq_make_writer(buffer, sizeof buffer), sizer = evq_make_sizer();
    encode_samples(&writer);
    encode_samples(&sizer);
    assert_int_equal(sizer.size, file.size);
    assert_int_equal(writer.size, file.size);
    assert_memory_equal(buffer, file.bytes, file.size);
}

/* Checks each packet up to the first bad one, in a block of the exact size, and returns how that one fails.
 */
static evq_status check_packets(const void *bytes, size_t size, int *count) {
    uint8_t *copy = memcpy(malloc(size), bytes, size);
    evq_status status = EVQ_OK;
    const char *fault = NULL;
    *count = 0;
    for (size_t position = EVQ_HELLO_SIZE; position < size && !status && !fault; *count += !status) {
        fault = find_disagreement(copy, size, &position, &status);
    }
    free(copy);
    if (fault) fail_msg("%s", fault);
    return status;
}

static void the_golden_file_decodes_but_no_packet_cut_short(void **state) {
    (void)state;
    const golden file = read_golden(GOLDEN);
    int whole = 0, count = 0;
    for (size_t size = EVQ_HELLO_SIZE + 1; size <= file.size; size++) {
        const evq_status status = check_packets(file.bytes, size, &count);
        if (status) assert_int_equal(status, EVQ_ERROR_TRUNCATED);
        whole += !status;
        assert_int_equal(count, whole);
    }
    assert_int_equal(count, 9);
}

static void the_codecs_agree_on_damaged_packets(void **state) {
    (void)state;
    const golden file = read_golden(GOLDEN);
    uint64_t seed = 1;
    int outcomes[EVQ_ERROR_INCOMPATIBLE + 1] = {0}, count = 0;
    for (int round = 0; round < 3000; round++) {
        memcpy(buffer, file.bytes, file.size);
        for (int i = 0; i <= round % 3; i++) {
            buffer[random_below(&seed, (uint32_t)file.size)] =
                (uint8_t)random_below(&seed, round % 2 ? 256 : 6);
        }
        outcomes[check_packets(buffer, file.size, &count)]++;
    }
    assert_true(outcomes[EVQ_OK] && outcomes[EVQ_ERROR_TRUNCATED]);
    assert_true(outcomes[EVQ_ERROR_MALFORMED] && outcomes[EVQ_ERROR_INCOMPATIBLE]);
}

static void a_decoded_event_is_a_plain_event(void **state) {
    (void)state;
    evq_writer writer = evq_make_writer(buffer, sizeof buffer);
    assert_ok(every_encode_critical(&writer, (every_critical_args){sample_hit(), 3}, &error));
    assert_ok(every_encode_jump(&writer, every_make_jump(true), &error));
    evq_reader reader = evq_make_reader(buffer, writer.size, scratch + 1, sizeof scratch - 1);
    evq_event critical, jump;
    assert_ok(every_decode(&reader, &critical, &error));
    assert_ok(every_decode(&reader, &jump, &error));
    assert_int_equal(reader.position, reader.size);
    assert_int_equal(every_peek_type(&reader), EVQ_NO_TYPE);
    assert_true(critical.priority == 10 && critical.target == EVQ_ALL && critical.sender == EVQ_NO_SENDER);
    assert_int_equal(jump.phase, EVERY_PHASE_UI);
    assert_true(every_as_jump(&jump)->class_ && every_as_critical(&critical)->factor == 3);
    assert_int_equal(every_as_hit(&critical)->victim, 8);
    assert_ptr_equal(every_as_hit(&critical)->weapon, buffer + 30);
}

/* Damages one byte of the golden packet of `type`, and checks the message. */
static void check_damage(evq_type type, size_t offset, uint8_t byte, evq_status status, const char *message) {
    golden file = read_golden(GOLDEN);
    evq_reader reader =
        evq_make_reader(file.bytes + EVQ_HELLO_SIZE, file.size - EVQ_HELLO_SIZE, scratch, sizeof scratch);
    any_args args, before;
    while (every_peek_type(&reader) != type) assert_ok(decode_typed(&reader, &args, &error));
    char *packet = file.bytes + EVQ_HELLO_SIZE + reader.position;
    packet[offset] = (char)byte;
    reader = evq_make_reader(packet, reader.size - reader.position, scratch, sizeof scratch);
    memset(&args, 0x5a, sizeof args);
    memset(&before, 0x5a, sizeof before);
    assert_refused(decode_typed(&reader, &args, &error), status, message);
    assert_memory_equal(&args, &before, sizeof args);
}

static void a_refusal_says_what_and_where(void **state) {
    (void)state;
    const evq_status malformed = EVQ_ERROR_MALFORMED;
    check_damage(EVERY_EVENT_HIT, 28, 2, malformed, "`Hit.kind` at byte 28: 2 is not a member of `Kind`");
    check_damage(EVERY_EVENT_HIT, 29, 2, malformed, "`Hit.fatal` at byte 29: 2 is not a bool");
    check_damage(EVERY_EVENT_HIT, 0, 0, EVQ_ERROR_INCOMPATIBLE, "schema `every` has no event with id 0x");
    check_damage(EVERY_EVENT_CHEST, 4, 200, EVQ_ERROR_TRUNCATED,
                 "`Chest.drops` at byte 4: a count of 200 is too many");
    check_damage(EVERY_EVENT_CHEST, 7, 255, malformed, "a count of 4278190082 is past the limit of 512 MiB");
    check_damage(EVERY_EVENT_SCRIPT, 23, 5, malformed,
                 "`Script.args[0]` at byte 23: 5 is not a kind of variant");
    check_damage(EVERY_EVENT_SCRIPT, 25, 9, malformed, "`Script.args[1]` at byte 25: 9 is not a bool");
    check_damage(EVERY_EVENT_NESTED, 25, 2, malformed, "`Nested.bags[0].open` at byte 25: 2 is not a bool");
    check_damage(EVERY_EVENT_NESTED, 36, 1, EVQ_ERROR_TRUNCATED,
                 "`Nested.marks` at byte 34: a count of 65539");
    check_damage(EVERY_EVENT_NESTED, 39, 1, malformed,
                 "`Nested.marks[1]` at byte 39: 1 is not an empty struct");
    check_damage(EVERY_EVENT_NESTED, 52, 0xd5, malformed, "-299 is not a member of `Mood`");
}

static void a_typed_decoder_takes_only_its_own_type(void **state) {
    (void)state;
    evq_writer writer = evq_make_writer(buffer, sizeof buffer);
    assert_ok(every_encode_critical(&writer, (every_critical_args){sample_hit(), 3}, &error));
    evq_reader reader = reader_of(writer);
    every_hit_args hit;
    assert_refused(every_decode_hit(&reader, &hit, &error), EVQ_ERROR_VALUE, "holds `Critical`, not `Hit`");
    assert_int_equal(every_peek_type(&reader), EVERY_EVENT_CRITICAL);
}

static void check_unencodable(evq_type type, const void *args, const char *message) {
    const evq_event event = event_of(type, args);
    evq_writer writer = evq_make_writer(buffer, sizeof buffer), sizer = evq_make_sizer();
    assert_refused(encode_typed(&writer, type, args, &error), EVQ_ERROR_VALUE, message);
    assert_refused(every_encode(&writer, &event, &error), EVQ_ERROR_VALUE, message);
    assert_refused(every_encode(&sizer, &event, &error), EVQ_ERROR_VALUE, message);
    assert_int_equal(writer.size + sizer.size, 0);
}

static void encoding_refuses_what_decoding_would(void **state) {
    (void)state;
    check_unencodable(EVERY_EVENT_HIT, &(every_hit_args){.kind = 9},
                      "`Hit.kind`: 9 is not a member of `Kind`");
    check_unencodable(EVERY_EVENT_NESTED, &(every_nested_args){.pair = {5, -1}},
                      "`Nested.pair[1]`: -1 is not");
    check_unencodable(EVERY_EVENT_SCRIPT, &(every_script_args){.result.kind = 256},
                      "256 is not a kind of variant");
    check_unencodable(EVERY_EVENT_CHEST, &(every_chest_args){.drops = {NULL, 2}},
                      "a count of 2 but no items");
    check_unencodable(EVERY_EVENT_CHEST, &(every_chest_args){.drops = {&(every_loot){0}, SIZE_MAX}},
                      "past the limit");
}

static void local_and_abstract_events_are_never_packets(void **state) {
    (void)state;
    const evq_type types[] = {EVERY_EVENT_QUERY, EVERY_EVENT_INPUT};
    const char *const messages[] = {"`Query` is @local", "`Input` is abstract"};
    for (int i = 0; i < 2; i++) {
        evq_event event = event_of(types[i], &(every_query_args){0});
        evq_writer writer = evq_make_writer(buffer, sizeof buffer);
        assert_refused(every_encode(&writer, &event, &error), EVQ_ERROR_VALUE, messages[i]);
        EVQ_PUT(buffer, every_schema.types[types[i]].id);
        evq_reader reader = evq_make_reader(buffer, 64, scratch, sizeof scratch);
        assert_refused(every_decode(&reader, &event, &error), EVQ_ERROR_MALFORMED, messages[i]);
    }
}

static void too_little_room_says_how_much_is_needed(void **state) {
    (void)state;
    evq_writer writer = evq_make_writer(buffer, 44);
    assert_ok(every_encode_empty(&writer, &error));
    assert_refused(every_encode_hit(&writer, sample_hit(), &error), EVQ_ERROR_SPACE,
                   "`Hit` needs 41 bytes and the buffer has 40 left");

    writer = evq_make_writer(buffer, sizeof buffer);
    every_chest_args chest = {.drops = {(every_loot[]){{1, 2}, {3, 4}}, 2}};
    assert_ok(every_encode_chest(&writer, chest, &error));
    for (size_t skew = 0; skew < 8; skew++) {
        evq_reader reader = evq_make_reader(buffer, writer.size, scratch + skew, 15);
        evq_event event;
        assert_refused(every_decode(&reader, &event, &error), EVQ_ERROR_SPACE, "bytes of scratch");
        assert_refused(every_decode_chest(&reader, &chest, &error), EVQ_ERROR_SPACE,
                       "needs up to 19 bytes of scratch");
        reader.scratch_size = 19;
        assert_ok(every_decode_chest(&reader, &chest, &error));
        assert_int_equal(chest.drops.items[1].count, 4);
        assert_in_range(reader.scratch_used, 16, 19);
    }
}

static void a_hello_refuses_another_schema_or_version(void **state) {
    (void)state;
    golden file = read_golden(GOLDEN);
    evq_schema other = every_schema;
    other.fingerprint++;
    evq_reader reader = evq_make_reader(file.bytes, EVQ_HELLO_SIZE - 1, NULL, 0);
    assert_refused(evq_decode_hello(&reader, &every_schema, &error), EVQ_ERROR_TRUNCATED,
                   "15 of its 16 bytes");
    reader.size++;
    assert_refused(evq_decode_hello(&reader, &other, &error), EVQ_ERROR_INCOMPATIBLE, "fingerprint");
    assert_ok(evq_decode_hello(&reader, &every_schema, &error));
    assert_int_equal(reader.position, EVQ_HELLO_SIZE);
    reader.position = 0;
    file.bytes[4] = 3;
    assert_refused(evq_decode_hello(&reader, &every_schema, &error), EVQ_ERROR_INCOMPATIBLE, "version 3");
    file.bytes[0] = 0;
    assert_refused(evq_decode_hello(&reader, &every_schema, &error), EVQ_ERROR_MALFORMED, "no evq hello");
    evq_writer writer = evq_make_writer(buffer, EVQ_HELLO_SIZE - 1);
    assert_refused(evq_encode_hello(&writer, &every_schema, &error), EVQ_ERROR_SPACE, "a hello needs 16");
}

static void a_string_ends_at_its_first_zero_whatever_surrounds_it(void **state) {
    (void)state;
    static const uint8_t fillers[] = {0x01, 0x7f, 0x80, 0x81, 0xff};
    for (size_t trial = 0; trial < 30 * 31 * sizeof fillers; trial++) {
        const size_t size = 1 + trial % 30;
        const size_t zero = trial / 30 % 31;
        uint8_t *bytes = memset(test_malloc(size), fillers[trial / 30 / 31], size);
        if (zero < size) bytes[zero] = bytes[size - 1] = 0;
        assert_ptr_equal(evq_wire_find_zero(bytes, bytes + size), zero < size ? bytes + zero : NULL);
        test_free(bytes);
    }
}

static void a_callers_mistakes_are_refused(void **state) {
    (void)state;
    const evq_status bad = EVQ_ERROR_ARGUMENT;
    every_hit_args hit = sample_hit();
    evq_event event = event_of(EVERY_EVENT_HIT, NULL);
    evq_writer writer = evq_make_writer(buffer, sizeof buffer);
    assert_refused(every_encode_hit(NULL, hit, &error), bad, "the writer is NULL");
    assert_refused(every_encode_hit(&(evq_writer){NULL, 99, 0}, hit, &error), bad, "buffer is NULL");
    assert_refused(every_encode_hit(&(evq_writer){buffer, 99, 100}, hit, &error), bad, "past its capacity");
    assert_refused(every_encode(&writer, NULL, &error), bad, "the event is NULL");
    assert_refused(every_encode(&writer, &event, &error), bad, "the arguments of `Hit` are NULL");
    event.type = EVERY_NUM_EVENTS;
    assert_refused(every_encode(&writer, &event, &error), bad, "has no type");
    const evq_type_info stranger = {.name = "Hit", .args = every_schema.types[EVERY_EVENT_HIT].args};
    evq_schema other = {.abi_version = EVQ_ABI_VERSION, .name = "other", .types = &stranger, .type_count = 1};
    event = (evq_event){.type = 0, .args = &hit, .schema = &other};
    assert_refused(every_encode(&writer, &event, &error), EVQ_ERROR_SCHEMA, "is of schema");

    assert_ok(every_encode_hit(&writer, hit, &error));
    evq_reader reader = reader_of(writer);
    other.abi_version = 0;
    assert_refused(evq_decode(&reader, &other, &event, &error), EVQ_ERROR_SCHEMA, "ABI version");
    assert_refused(every_decode(&reader, NULL, &error), bad, "the event is NULL");
    assert_refused(every_decode_hit(&reader, (every_hit_args *)NULL, &error), bad, "arguments is NULL");
    assert_refused(every_decode_hit(NULL, &hit, &error), bad, "the reader is NULL");
    reader = (evq_reader){.data = buffer, .size = 41, .position = 42};
    assert_refused(every_decode_hit(&reader, &hit, &error), bad, "past its size");
    reader.data = NULL;
    assert_refused(every_decode_hit(&reader, &hit, &error), bad, "data is NULL");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_samples_encode_to_the_golden_file),
        cmocka_unit_test(the_golden_file_decodes_but_no_packet_cut_short),
        cmocka_unit_test(the_codecs_agree_on_damaged_packets),
        cmocka_unit_test(a_decoded_event_is_a_plain_event),
        cmocka_unit_test(a_refusal_says_what_and_where),
        cmocka_unit_test(a_typed_decoder_takes_only_its_own_type),
        cmocka_unit_test(encoding_refuses_what_decoding_would),
        cmocka_unit_test(local_and_abstract_events_are_never_packets),
        cmocka_unit_test(too_little_room_says_how_much_is_needed),
        cmocka_unit_test(a_hello_refuses_another_schema_or_version),
        cmocka_unit_test(a_string_ends_at_its_first_zero_whatever_surrounds_it),
        cmocka_unit_test(a_callers_mistakes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
