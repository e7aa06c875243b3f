#include "play.h"

#include <math.h>
#include <stdlib.h>

#include <evq/json.h>
#include <evq/packet.h>

#include "scenario_events.h"

enum { FRAME = 16667, TARGETS = 24, KINDS_OF_POST = 8, POSTS_A_FRAME = 6 };

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* Stateless, so that the order in which a compiler evaluates arguments cannot matter. */
static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 32) ^ 0x5bd1e995U) * UINT64_C(0xd6e8feb86659fd93);
    bits = (bits ^ (bits >> 32)) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ (bits >> 32);
}

/* No arithmetic rounds here, so fused or extended floating point gives the same values. */
static double some_real(uint64_t bits) {
    static const double odd[] = {-0.0, 0.1, 5e-324, 1.7976931348623157e308, HUGE_VAL, -1e21};
    return bits % 16 < 6 ? odd[bits % 16] : (double)(int32_t)(bits >> 20) / 1024;
}

static float some_single(uint64_t bits) {
    return bits % 8 ? (float)(int16_t)(bits >> 9) / 8 : 0.1F;
}

static const char *some_text(uint64_t bits) {
    static const char *const texts[] = {
        "", "axe", "caf\xc3\xa9", "two\r\nlines\x1a", "\"\\", "\xf0\x9f\x8e\xb2"};
    return texts[bits % 6];
}

/* Targets differ only in their upper halves, and some times need more than 32 bits. */
static evq_target some_target(uint64_t bits) {
    return bits % 11 ? (bits % TARGETS) << 32 : EVQ_ALL;
}

static evq_when some_when(uint64_t bits) {
    const evq_time delay = (evq_time)((bits >> 8) % 60) * FRAME / 2;
    evq_when when = evq_after(delay);
    switch (bits % 16) {
    case 0: when = evq_asap(); break;
    case 1: when = evq_next_frame(); break;
    case 2: when = evq_at((evq_time)(bits >> 14)); break;
    case 3: when = evq_every(delay + FRAME); break;
    case 4: when = evq_with_skipping(evq_every(FRAME / 3)); break;
    default: break;
    }
    if ((bits >> 20) % 3 == 0) when = evq_with_priority(when, (int32_t)((bits >> 24) % 7) - 3);
    if ((bits >> 30) % 4 == 0) when = evq_with_sender(when, (bits >> 34) % TARGETS);
    if ((bits >> 40) % 5 == 0) when = evq_with_phase(when, EVERY_PHASE_UI);
    return when;
}

static every_numbers_args some_numbers(uint64_t bits) {
    return every_make_numbers(bits & 1, (int8_t)bits, (int16_t)bits, (int32_t)bits, (int64_t)bits,
                              (uint8_t)bits, (uint16_t)bits, (uint32_t)bits, bits, some_single(bits),
                              some_real(bits));
}

static void post_script(evq_bus *bus, evq_target target, uint64_t bits, evq_when when) {
    const evq_variant values[] = {evq_nothing(), evq_bool(bits & 2), evq_int((int64_t)bits),
                                  evq_float(some_real(bits)), evq_string(some_text(bits))};
    const char *const tags[] = {some_text(bits >> 3), some_text(bits >> 6)};
    const every_script_args script = {.name = some_text(bits >> 9),
                                      .args = {.items = values, .count = (uint32_t)bits % 6},
                                      .result = values[bits % 5],
                                      .tags = {.items = tags, .count = (uint32_t)bits % 3},
                                      .pair = {tags[1], tags[0]},
                                      .last = (int16_t)bits};
    every_post_script(bus, target, script, when);
}

static void post_nested(evq_bus *bus, evq_target target, uint64_t bits, evq_when when) {
    const every_loot loot[] = {{(uint32_t)bits, 3}, {7, (uint16_t)bits}};
    const every_bag bag = {1, some_text(bits), EVERY_KIND_POISON, {.items = loot, .count = 2}, true};
    const bool flags[] = {true, false, true};
    const every_mood moods[] = {EVERY_MOOD_SAD, EVERY_MOOD_GLAD};
    const double samples[] = {some_real(bits), some_real(bits >> 4)};
    const every_nested_args nested = {.bags = {.items = &bag, .count = bits % 3 != 0},
                                      .flags = {.items = flags, .count = (uint32_t)bits % 4},
                                      .moods = {.items = moods, .count = 2},
                                      .samples = {.items = samples, .count = 2},
                                      .pair = {moods[bits % 2], EVERY_MOOD_SAD},
                                      .wide = EVERY_WIDE_HIGH};
    every_post_nested(bus, target, nested, when);
}

static void post_something(evq_bus *bus, uint64_t seed) {
    const uint64_t bits = scramble(seed);
    const evq_target target = some_target(scramble(bits + 1));
    const evq_when when = some_when(scramble(bits + 2));
    const every_loot loot = {(uint32_t)bits, 2};
    const every_chest_args chest = {
        {.items = &loot, .count = (uint32_t)bits % 2}, {1, 2, 3, (uint8_t)bits}, {loot, loot}};
    const every_measured_args measured = {(uint32_t)bits, {{1, some_real(bits)}, {2, 0.5}}};
    const every_critical_args critical =
        every_make_critical((uint32_t)bits, 4, some_single(bits), bits & 1, some_text(bits));
    switch (scramble(bits + 3) % KINDS_OF_POST) {
    case 0: every_post_empty(bus, target, when); break;
    case 1: every_post_numbers(bus, target, some_numbers(bits), when); break;
    case 2: every_post_critical(bus, target, critical, when); break;
    case 3: every_post_jump(bus, target, every_make_jump(bits & 1), when); break;
    case 4: every_post_chest(bus, target, chest, when); break;
    case 5: every_post_measured(bus, target, measured, when); break;
    case 6: post_script(bus, target, bits, when); break;
    default: post_nested(bus, target, bits, when); break;
    }
}

/* Critical hits come here too, and some have consequences. */
static evq_flow on_hit(const evq_event *event, const every_hit_args *hit, void *user) {
    (void)user;
    const uint64_t bits = scramble(event->handle.id ^ (uint64_t)event->time ^ hit->attacker);
    if (bits % 3 == 0) post_something(event->bus, bits);
    return bits % 5 == 0 && !event->hops ? evq_forward(event->bus, event, 1) : EVQ_PASS;
}

static evq_flow hear(const evq_event *event, void *user) {
    uint8_t packet[1024];
    char json[2048];
    size_t length = 0;
    evq_writer writer = evq_make_writer(packet, sizeof packet);
    if (evq_encode(&writer, event, NULL) != EVQ_OK) abort();
    if (evq_json_write(event, json, sizeof json, &length, NULL) != EVQ_OK) abort();
    const uint64_t hash = hash_bytes(hash_bytes(*(uint64_t *)user, packet, writer.size), json, length);
    *(uint64_t *)user = scramble(scramble(hash ^ event->handle.id) ^ event->missed);
    return EVQ_PASS;
}

static bool meddle(const evq_pending *pending, void *user) {
    evq_bus *bus = pending->event.bus;
    const evq_handle handle = pending->event.handle;
    const uint64_t bits = scramble(handle.id ^ *(const uint64_t *)user);
    switch (bits % 16) {
    case 0: evq_cancel(bus, handle); break;
    case 1: evq_reschedule(bus, handle, some_when(scramble(bits))); break;
    case 2: evq_pause(bus, handle); break;
    case 3:
    case 4: evq_resume(bus, handle); break;
    default: break;
    }
    return true;
}

evq_bus *start_game(uint64_t *heard) {
    evq_bus *bus = evq_create(&every_schema, NULL);
    evq_on_any(bus, EVQ_ALL, hear, heard);
    every_on_hit(bus, EVQ_ALL, on_hit, NULL);
    return bus;
}

void play_frames(evq_bus *bus, unsigned first, unsigned end) {
    for (uint64_t frame = first; frame < end; frame++) {
        /* Gameplay stands still for 10 frames in every 50, while the interface goes on. */
        const evq_time now = (evq_time)frame * FRAME;
        if (frame % 50 < 40) evq_dispatch_phase(bus, EVERY_PHASE_GAMEPLAY, now);
        evq_dispatch_phase(bus, EVERY_PHASE_UI, now);

        uint64_t bits = scramble(frame);
        if (frame % 5 == 0) evq_visit_pending(bus, meddle, &bits);
        if (frame % 7 == 0) evq_cancel_target(bus, some_target(bits));
        if (frame % 9 == 0) evq_cancel_sender(bus, bits % TARGETS);
        for (unsigned i = 0; i < POSTS_A_FRAME; i++) post_something(bus, bits + i);
    }
}
