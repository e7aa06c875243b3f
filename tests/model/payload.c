#include "payload.h"

#include "support/testing.h"

enum { LONGEST_TEXT = 40000 };

/* Mostly short, sometimes too long for the pool, and now and then longer than a page. */
static const char *text_of(uint64_t id) {
    static char letters[LONGEST_TEXT + 1];
    for (size_t i = letters[0] ? LONGEST_TEXT : 0; i < LONGEST_TEXT; i++)
        letters[i] = (char)('a' + i * 7 % 26);
    const uint32_t bits = (uint32_t)random_bits(&id);
    const uint32_t limit = bits % 97 == 0 ? LONGEST_TEXT : bits % 7 == 0 ? 3000 : 40;
    return letters + LONGEST_TEXT - (bits >> 8) % limit;
}

static const uint32_t numbers[] = {3, 1, 4, 1, 5, 9, 2, 6};

void payload_make(payload *args, evq_type kind, uint64_t id) {
    args->plain.id = id;
    if (kind == TEXT) args->text = sim_make_text(id, text_of(id), (sim_u32_array){numbers, (size_t)(id % 9)});
    if (kind == GRANDCHILD) args->grandchild = sim_make_grandchild(id, text_of(id));
    if (kind == BOLT) args->bolt = gear_make_bolt(id, text_of(id));
    if (kind == WIDE || kind == ALIGNED) memset(args->wide.bytes, (uint8_t)id, sizeof args->wide.bytes);
    if (is_query(kind)) args->price = (sim_price_args){id, id, id % 2 ? "odd" : NULL};
}

void payload_check(const evq_event *event, evq_type kind) {
    const uint64_t id = *(const uint64_t *)event->args;
    if (kind == TEXT) {
        const sim_text_args *text = sim_as_text(event);
        assert_string_equal(text->text, text_of(id));
        assert_int_equal(text->numbers.count, id % 9);
        for (size_t i = 0; i < text->numbers.count; i++) assert_int_equal(text->numbers.items[i], numbers[i]);
    }
    if (kind == GRANDCHILD) assert_string_equal(sim_as_grandchild(event)->label, text_of(id));
    if (kind == BOLT) assert_string_equal(gear_as_bolt(event)->label, text_of(id));
    if (kind == BLAZE) assert_true(dlc_as_blaze(event) && gear_as_spark(event) && sim_as_parent(event));
    if (kind == ALIGNED) assert_int_equal((uintptr_t)event->args % 64, 0);
    if (is_query(kind)) assert_string_equal(sim_as_price(event)->note, id % 2 ? "odd" : "");
    if (kind == WIDE) {
        const sim_wide_args *wide = sim_as_wide(event);
        assert_true(wide->bytes[0] == (uint8_t)id && wide->bytes[sizeof wide->bytes - 1] == (uint8_t)id);
    }
}

evq_handle payload_post(evq_bus *bus, evq_type kind, evq_type type, evq_target target, const payload *args,
                        evq_when when) {
    switch (kind) {
    case PLAIN: return sim_post_plain(bus, target, args->plain, when);
    case TEXT: return sim_post_text(bus, target, args->text, when);
    case WIDE: return sim_post_wide(bus, target, args->wide, when);
    case CLICK: return sim_post_click(bus, target, sim_make_click(args->plain.id), when);
    case BOLT: return gear_post_bolt(bus, target, args->bolt, when);
    case BLAZE: return dlc_post_blaze(bus, target, dlc_make_blaze(args->plain.id), when);
    default: return evq_post(bus, type, target, args, when);
    }
}

evq_flow payload_send(evq_bus *bus, evq_type kind, evq_type type, evq_target target, const payload *args) {
    switch (kind) {
    case PLAIN: return sim_send_plain(bus, target, args->plain);
    case TEXT: return sim_send_text(bus, target, args->text);
    case CHILD: return sim_send_child(bus, target, sim_make_child(args->plain.id));
    case CLICK: return sim_send_click(bus, target, sim_make_click(args->plain.id));
    case SPARK: return gear_send_spark(bus, target, gear_make_spark(args->plain.id));
    default: return evq_send(bus, type, target, args);
    }
}
