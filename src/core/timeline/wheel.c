#include "core/timeline/wheel.h"

/* A smaller bucket is split in a few microseconds. */
enum { WORTH_A_PREVIEW = 2048 };

#define PLACE(level)                                                                                         \
    { (level) * sizeof(evqi_level), (level)*EVQI_DIGIT_BITS }
#define FOUR(level) PLACE(level), PLACE(level), PLACE(level), PLACE(level)
#define SIX(level) FOUR(level), PLACE(level), PLACE(level)
const evqi_level_place evqi_level_places[64] = {SIX(0), SIX(1), SIX(2), SIX(3), SIX(4),  SIX(5),
                                                SIX(6), SIX(7), SIX(8), SIX(9), FOUR(10)};

void evqi_wheel_extend(evqi_wheel *wheel, evqi_tick tick) {
    const unsigned level = evqi_level_between(tick, wheel->cursor);
    const unsigned digit = evqi_digit(tick, level);
    wheel->levels_in_use |= 1U << level;
    wheel->levels[level].occupied |= UINT64_C(1) << digit;
    evqi_bucket_extend(&wheel->chunks, &wheel->levels[level].buckets[digit]);
}

static evqi_preview *preview_of(evqi_wheel *wheel, evqi_spoke spoke) {
    for (unsigned i = 0; spoke.level && i < EVQI_PREVIEWS; i++) {
        evqi_preview *preview = &wheel->previews[i];
        if (preview->level == spoke.level && preview->start == spoke.start) return preview;
    }
    return NULL;
}

bool evqi_wheel_has_preview(evqi_wheel *wheel, evqi_spoke spoke) {
    return preview_of(wheel, spoke) != NULL;
}

void evqi_wheel_pass(evqi_wheel *wheel, evqi_spoke spoke) {
    uint64_t *occupied = &wheel->levels[spoke.level].occupied;
    *occupied &= *occupied - 1;
    if (!*occupied) wheel->levels_in_use &= ~(1U << spoke.level);
    wheel->cursor = spoke.start;
}

void evqi_wheel_absorb(evqi_wheel *wheel, evqi_bucket *bucket) {
    while (bucket->count) {
        const evqi_span span = evqi_bucket_span(&wheel->chunks, bucket);
        for (uint32_t i = 0; i < span.count; i++) evqi_wheel_push(wheel, span.keys[i]);
        evqi_bucket_drop(&wheel->chunks, bucket, span);
    }
}

/* Keys that crowd one tick would go down a level at a time. Taking the cursor to the earliest of them sends
 * them to the bottom at once. It costs a pass, so it is tried only when the first two keys agree. */
static void skip_to_crowd(evqi_wheel *wheel, evqi_bucket rest, evqi_tick limit) {
    const evqi_span first = rest.count > 1 ? evqi_bucket_span(&wheel->chunks, &rest) : (evqi_span){0};
    if (first.count < 2 || first.keys[0].tick != first.keys[1].tick) return;
    while (rest.count) {
        const evqi_span span = evqi_bucket_span(&wheel->chunks, &rest);
        for (uint32_t i = 0; i < span.count; i++)
            limit = span.keys[i].tick < limit ? span.keys[i].tick : limit;
        evqi_bucket_skip(&wheel->chunks, &rest, span);
    }
    wheel->cursor = limit;
}

void evqi_wheel_split(evqi_wheel *wheel, evqi_spoke spoke, evqi_tick limit) {
    evqi_preview *preview = preview_of(wheel, spoke);
    evqi_wheel_pass(wheel, spoke);
    if (preview) {
        /* The level below is empty, or this bucket would not be the earliest. The preview's first bucket
         * shares its digit with the cursor, so those keys belong further down. */
        evqi_level *below = &wheel->levels[spoke.level - 1];
        *below = preview->below;
        evqi_bucket first = below->buckets[0];
        below->buckets[0] = (evqi_bucket){0};
        below->occupied &= ~UINT64_C(1);
        if (below->occupied) wheel->levels_in_use |= 1U << (spoke.level - 1);
        *preview = (evqi_preview){0};
        evqi_wheel_absorb(wheel, &first);
    } else {
        skip_to_crowd(wheel, *spoke.bucket, limit);
    }
    evqi_wheel_absorb(wheel, spoke.bucket);
}

static evqi_preview *begin_preview(evqi_wheel *wheel, evqi_spoke spoke) {
    for (unsigned i = 0; i < EVQI_PREVIEWS; i++) {
        evqi_preview *preview = &wheel->previews[i];
        if (preview->level) continue;
        preview->level = spoke.level;
        preview->start = spoke.start;
        return preview;
    }
    return NULL;
}

static void fill_preview(evqi_chunks *chunks, evqi_bucket *bucket, evqi_preview *preview, uint64_t share) {
    const unsigned level = preview->level - 1;
    for (uint64_t moved = 0; bucket->count && moved < share;) {
        const evqi_span span = evqi_bucket_span(chunks, bucket);
        uint64_t occupied = 0;
        for (uint32_t i = 0; i < span.count; i++) {
            const unsigned digit = evqi_digit(span.keys[i].tick, level);
            occupied |= UINT64_C(1) << digit;
            evqi_bucket_push(chunks, &preview->below.buckets[digit], span.keys[i]);
        }
        preview->below.occupied |= occupied;
        evqi_bucket_drop(chunks, bucket, span);
        moved += span.count;
    }
}

void evqi_wheel_work_ahead(evqi_wheel *wheel, uint64_t elapsed) {
    for (unsigned level = EVQI_LEVELS - 1; elapsed && level > 0; level--) {
        const unsigned digit = evqi_digit(wheel->cursor, level) + 1;
        const unsigned shift = level * EVQI_DIGIT_BITS;
        if (digit == EVQI_DIGITS || !wheel->levels[level].buckets[digit].count) continue;
        const evqi_spoke next = {&wheel->levels[level].buckets[digit],
                                 ((wheel->cursor >> shift) + 1) << shift, level};
        const uint64_t dispatches_left = (next.start - wheel->cursor) / elapsed;
        evqi_preview *preview = preview_of(wheel, next);
        if (!preview && dispatches_left && next.bucket->count > WORTH_A_PREVIEW)
            preview = begin_preview(wheel, next);
        /* Half as much again as an even share, because more keys are still arriving. */
        const uint64_t share = (uint64_t)next.bucket->count * 3 / 2 / (dispatches_left + 1);
        if (preview) fill_preview(&wheel->chunks, next.bucket, preview, share);
    }
}

static size_t level_count(const evqi_level *level) {
    size_t count = 0;
    for (uint64_t rest = level->occupied; rest; rest &= rest - 1)
        count += level->buckets[evqi_lowest_bit(rest)].count;
    return count;
}

size_t evqi_wheel_rewind_cost(const evqi_wheel *wheel, evqi_tick cursor) {
    const unsigned top = evqi_level_between(cursor, wheel->cursor);
    size_t cost = 0;
    for (unsigned level = 0; level < top; level++) cost += level_count(&wheel->levels[level]);
    for (unsigned i = 0; i < EVQI_PREVIEWS; i++) {
        if (wheel->previews[i].level < top) cost += level_count(&wheel->previews[i].below);
    }
    return cost;
}

static void absorb_level(evqi_wheel *wheel, evqi_level *level) {
    for (; level->occupied; level->occupied &= level->occupied - 1) {
        evqi_wheel_absorb(wheel, &level->buckets[evqi_lowest_bit(level->occupied)]);
    }
}

void evqi_wheel_rewind(evqi_wheel *wheel, evqi_tick cursor) {
    /* Seen from the earlier cursor, all the keys below the level where the two differ share one bucket. */
    const unsigned top = evqi_level_between(cursor, wheel->cursor);
    wheel->cursor = cursor;
    for (unsigned i = 0; i < EVQI_PREVIEWS; i++) {
        if (wheel->previews[i].level >= top) continue;
        absorb_level(wheel, &wheel->previews[i].below);
        wheel->previews[i].level = 0;
    }
    for (unsigned level = 0; level < top; level++) absorb_level(wheel, &wheel->levels[level]);
    wheel->levels_in_use &= ~0U << top;
}

bool evqi_wheel_sweep_step(evqi_wheel *wheel, size_t *removed) {
    for (unsigned at = wheel->sweep_position / EVQI_DIGITS; at < EVQI_LEVELS + EVQI_PREVIEWS; at++) {
        evqi_level *level = at < EVQI_LEVELS ? &wheel->levels[at] : &wheel->previews[at - EVQI_LEVELS].below;
        const uint64_t ahead = level->occupied & UINT64_MAX << wheel->sweep_position % EVQI_DIGITS;
        wheel->sweep_position = (at + 1) * EVQI_DIGITS;
        if (!ahead) continue;
        const unsigned digit = evqi_lowest_bit(ahead);
        wheel->sweep_position = at * EVQI_DIGITS + digit + 1;
        *removed += evqi_bucket_sweep(&wheel->chunks, &level->buckets[digit]);
        return true;
    }
    wheel->sweep_position = 0;
    return false;
}
