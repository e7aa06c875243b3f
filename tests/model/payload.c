#include "payload.h"

#include "support/testing.h"

enum { LONGEST_TEXT = 40000 };

/* Mostly short, sometimes too long for a lane, and now and then longer than a page. */
static const char *text_of(uint64_t id) {
    static char letters[LONGEST_TEXT + 1];
    for (size_t i = letters[0] ? LONGEST_TEXT : 0; i < LONGEST_TEXT; i++)
        letters[i] = (char)('a' + i * 7 % 26);
    const uint32_t bits = (uint32_t)random_bits(&id);
    const uint32_t limit = bits % 97 == 0 ? LONGEST_TEXT : bits % 7 == 0 ? 3000 : 40;
    return letters + LONGEST_TEXT - (bits >> 8) % limit;
}

static const uint32_t numbers[] = {3, 1, 4, 1, 5, 9, 2, 6};

void payload_make(payload *args, evq_type type, uint64_t id) {
    args->plain.id = id;
    if (type == SIM_EVENT_TEXT)
        args->text = sim_make_text(id, text_of(id), (sim_u32_array){numbers, (size_t)(id % 9)});
    if (type == SIM_EVENT_GRANDCHILD) args->grandchild = sim_make_grandchild(id, text_of(id));
    if (type == SIM_EVENT_WIDE) memset(args->wide.bytes, (uint8_t)id, sizeof args->wide.bytes);
}

void payload_check(const evq_event *event) {
    const uint64_t id = *(const uint64_t *)event->args;
    const sim_text_args *text = sim_as_text(event);
    const sim_grandchild_args *grandchild = sim_as_grandchild(event);
    const sim_wide_args *wide = sim_as_wide(event);
    if (text) {
        assert_string_equal(text->text, text_of(id));
        assert_int_equal(text->numbers.count, id % 9);
        for (size_t i = 0; i < text->numbers.count; i++) assert_int_equal(text->numbers.items[i], numbers[i]);
    }
    if (grandchild) assert_string_equal(grandchild->label, text_of(id));
    if (wide)
        assert_true(wide->bytes[0] == (uint8_t)id && wide->bytes[sizeof wide->bytes - 1] == (uint8_t)id);
}

evq_handle payload_post(evq_bus *bus, evq_type type, evq_target target, const payload *args, evq_when when) {
    switch (type) {
    case SIM_EVENT_PLAIN: return sim_post_plain(bus, target, args->plain, when);
    case SIM_EVENT_TEXT: return sim_post_text(bus, target, args->text, when);
    case SIM_EVENT_WIDE: return sim_post_wide(bus, target, args->wide, when);
    case SIM_EVENT_CLICK: return sim_post_click(bus, target, sim_make_click(args->plain.id), when);
    default: return evq_post(bus, type, target, args, when);
    }
}

evq_flow payload_send(evq_bus *bus, evq_type type, evq_target target, const payload *args) {
    switch (type) {
    case SIM_EVENT_PLAIN: return sim_send_plain(bus, target, args->plain);
    case SIM_EVENT_TEXT: return sim_send_text(bus, target, args->text);
    case SIM_EVENT_CHILD: return sim_send_child(bus, target, sim_make_child(args->plain.id));
    case SIM_EVENT_CLICK: return sim_send_click(bus, target, sim_make_click(args->plain.id));
    default: return evq_send(bus, type, target, args);
    }
}
