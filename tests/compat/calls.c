/* Random calls on the bus. No expression rolls twice, since C leaves the order of evaluation open. */
#include <inttypes.h>
#include <string.h>

#include <evq/json.h>

#include "game.h"

uint32_t roll(actor *who, uint32_t limit) {
    who->random = who->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(who->random >> 33) % limit;
}

void note(actor *who, const char *what, uint64_t value) {
    for (const char *c = what; *c; c++) who->hash = (who->hash ^ (uint8_t)*c) * 0x100000001b3U;
    who->hash = (who->hash ^ value) * 0x9e3779b97f4a7c15U;
    who->hash ^= who->hash >> 32;
    if (who->game->transcript) fprintf(who->game->transcript, "%s %" PRId64 "\n", what, (int64_t)value);
}

void note_event(actor *who, const char *what, const evq_event *event) {
    char json[2048];
    note(who, what, event->handle.id);
    evq_json_write(event, json, sizeof json, NULL, NULL); /* leaves it empty for an @local event */
    note(who, json, event->type);
    note(who, "  target", event->target);
    note(who, "  sender", event->sender);
    note(who, "  time", (uint64_t)event->time);
    note(who, "  priority", (uint64_t)event->priority);
    note(who, "  phase", event->phase);
    note(who, "  hops", event->hops);
    note(who, "  missed", event->missed);
    note(who, "  clock", (uint64_t)evq_now(who->game->bus, event->phase));
}

bool note_pending(const evq_pending *pending, void *who) {
    note_event(who, "visited", &pending->event);
    note(who, "  time left", (uint64_t)pending->time_left);
    note(who, "  period", (uint64_t)pending->period);
    note(who, "  skipping", pending->is_skipping);
    note(who, "  paused", pending->is_paused);
    note(who, "  next frame", pending->is_next_frame);
    return true;
}

evq_target some_target(actor *who) {
    if (roll(who, 16) == 0) return EVQ_ALL;
    const evq_target citizen = roll(who, who->game->citizens);
    return citizen % 4 == 3 ? citizen << 40 : citizen;
}

/* Most delays are whole milliseconds, so that many events fall due together. */
static evq_when some_time(actor *who) {
    const evq_time now = evq_now(who->game->bus, TOWN_PHASE_PLAY);
    switch (roll(who, 12)) {
    case 0:
    case 1: return evq_asap();
    case 2:
    case 3: return evq_next_frame();
    case 4: return evq_after((evq_time)roll(who, 3000) - 100);
    case 5: return evq_at(now + evq_ms(roll(who, 80)) - evq_ms(20));
    case 6: return evq_at(now - now % 100000 + 200000);
    case 7: return evq_after((evq_time)1 << roll(who, 44));
    case 8: return evq_after(evq_ms(roll(who, 40)));
    default: return evq_after(evq_ms(roll(who, 1500)));
    }
}

evq_when some_when(actor *who) {
    evq_when when = some_time(who);
    if (roll(who, 16) == 0) {
        when = evq_with_period(when, evq_ms(7 + roll(who, 300)));
        if (roll(who, 2)) when = evq_with_skipping(when);
    }
    if (roll(who, 5) == 0) when = evq_with_priority(when, (int32_t)roll(who, 5) - 2);
    if (roll(who, 6) == 0) when = evq_with_phase(when, roll(who, TOWN_NUM_PHASES));
    if (roll(who, 3) == 0) when = evq_with_sender(when, roll(who, who->game->citizens));
    return when;
}

static const char *const words[] = {"axe", "", NULL, "caf\xc3\xa9 \"noir\"\n",
                                    "a sword with a rather long name"};

evq_handle post_something(actor *who, evq_bus *bus) {
    const evq_target target = some_target(who);
    const evq_when when = some_when(who);
    const uint32_t n = roll(who, 1000);
    const char *word = words[n % 5];
    const town_loot drops[] = {{n, 1}, {7, 65535}, {UINT32_MAX, 0}};
    const uint8_t code[4] = {1, 2, (uint8_t)n, 255};
    const evq_variant values[] = {evq_string(word), evq_int(-(int64_t)n), evq_float(n / 8.0), evq_bool(n & 1),
                                  evq_nothing()};
    town_damage_args damage = town_make_damage(n, (float)n / 4, word);
    if (n % 3 == 0) damage.element = TOWN_ELEMENT_FROST;

    switch (roll(who, 12)) {
    case 0: return town_post_damage(bus, target, damage, when);
    case 1: return evq_post(bus, TOWN_EVENT_DAMAGE, target, &damage, when);
    case 2: return town_post_critical(bus, target, town_make_critical(n, -1.5f, word), when);
    case 3:
        return town_post_chest(
            bus, target,
            town_make_chest((town_loot_array){drops, n % 4}, code, (town_string_array){words, n % 6}), when);
    case 4:
        return town_post_script(bus, target, town_make_script(word, (town_variant_array){values, n % 6}),
                                when);
    case 5: return town_post_notice(bus, target, town_make_notice(word, n & 1, -7, UINT64_MAX - n), when);
    case 6:
    case 7: return town_post_moved(bus, target, town_make_moved((Spot){(float)n, 0.1f}, INT64_MIN + n), when);
    case 8: return evq_post(bus, TOWN_EVENT_THINK, target, NULL, when);
    default: return town_post_think(bus, target, when);
    }
}

void send_something(actor *who) {
    evq_bus *bus = who->game->bus;
    const evq_target target = some_target(who);
    const town_moved_args moved = town_make_moved((Spot){1, 2}, 3);
    switch (roll(who, 3)) {
    case 0: note(who, "send", town_send_think(bus, target)); break;
    case 1: note(who, "send", town_send_critical(bus, target, town_make_critical(1, 2, "bow"))); break;
    default: note(who, "send", evq_send(bus, TOWN_EVENT_MOVED, target, &moved));
    }
}

static void cancel_many(actor *who) {
    evq_bus *bus = who->game->bus;
    const evq_target target = some_target(who);
    const uint32_t choice = roll(who, 200);
    if (choice == 0) {
        note(who, "cancel all", evq_cancel_all(bus));
    } else if (choice < 6) {
        note(who, "cancel type", evq_cancel_type(bus, choice % 2 ? TOWN_EVENT_HARM : TOWN_EVENT_MOVED));
    } else if (choice < 60) {
        note(who, "cancel sender", evq_cancel_sender(bus, roll(who, who->game->citizens)));
    } else if (choice < 120) {
        note(who, "cancel target", evq_cancel_target(bus, target));
    } else {
        const evq_type type = choice % 2 ? TOWN_EVENT_DAMAGE : TOWN_EVENT_THINK;
        note(who, "cancel type and target", evq_cancel_type_target(bus, type, target));
    }
}

void meddle(actor *who) {
    evq_bus *bus = who->game->bus;
    const evq_handle handle = who->game->handles[roll(who, KEPT_HANDLES)];
    evq_time next = 0;
    switch (roll(who, 12)) {
    case 0:
    case 1: note(who, "cancel", evq_cancel(bus, handle)); break;
    case 2:
    case 3: note(who, "reschedule", evq_reschedule(bus, handle, some_when(who))); break;
    case 4:
    case 5: note(who, "pause", evq_pause(bus, handle)); break;
    case 6:
    case 7:
    case 8: note(who, "resume", evq_resume(bus, handle)); break;
    case 9: cancel_many(who); break;
    case 10: note(who, "has next", evq_next_time(bus, EVQ_ALL_PHASES, &next)); break;
    default: note(who, "has next", evq_next_time(bus, roll(who, TOWN_NUM_PHASES), &next));
    }
    note(who, "  next time", (uint64_t)next);
    note(who, "  is pending", evq_is_pending(bus, handle));
    note(who, "  time left", (uint64_t)evq_time_left(bus, handle));
    note(who, "  pending", evq_pending_count(bus));
}
