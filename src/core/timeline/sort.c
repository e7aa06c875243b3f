#include "core/timeline/sort.h"

#include <string.h>

enum { FEW = 16, MAX_BIN_BITS = 10, DIGIT_BITS = 6 };

static void insertion_sort(evqi_key *keys, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        if (!evqi_key_precedes(&keys[i], &keys[i - 1])) continue;
        const evqi_key key = keys[i];
        uint32_t j = i;
        do {
            keys[j] = keys[j - 1];
        } while (--j > 0 && evqi_key_precedes(&key, &keys[j - 1]));
        keys[j] = key;
    }
}

/* A counting sort on the top bits of the tick leaves each key within a few places of its own. */
static bool scatter(evqi_chunks *chunks, evqi_bucket *bucket, unsigned bits, evqi_key *sorted) {
    unsigned bin_bits = evqi_highest_bit(bucket->count) + 1;
    if (bin_bits > MAX_BIN_BITS) bin_bits = MAX_BIN_BITS;
    if (bin_bits > bits) bin_bits = bits;
    const unsigned shift = bits - bin_bits;
    const uint32_t mask = (UINT32_C(1) << bin_bits) - 1;

    uint16_t places[1 << MAX_BIN_BITS];
    memset(places, 0, (mask + 1) * sizeof *places);
    for (evqi_bucket rest = *bucket; rest.count;) {
        const evqi_span span = evqi_bucket_span(chunks, &rest);
        for (uint32_t i = 0; i < span.count; i++) {
            if (++places[span.keys[i].tick >> shift & mask] > FEW) return false;
        }
        evqi_bucket_skip(chunks, &rest, span);
    }
    uint32_t total = 0;
    for (uint32_t bin = 0; bin <= mask; bin++) {
        const uint32_t count = places[bin];
        places[bin] = (uint16_t)total;
        total += count;
    }
    while (bucket->count) {
        const evqi_span span = evqi_bucket_span(chunks, bucket);
        for (uint32_t i = 0; i < span.count; i++)
            sorted[places[span.keys[i].tick >> shift & mask]++] = span.keys[i];
        evqi_bucket_drop(chunks, bucket, span);
    }
    return true;
}

bool evqi_sort_out(evqi_chunks *chunks, evqi_bucket *bucket, unsigned bits, evqi_key *sorted) {
    const uint32_t count = bucket->count;
    if (count > FEW / 2 && !scatter(chunks, bucket, bits, sorted)) return false;
    for (evqi_key *next = sorted; bucket->count;) {
        const evqi_span span = evqi_bucket_span(chunks, bucket);
        for (uint32_t i = 0; i < span.count; i++) *next++ = span.keys[i];
        evqi_bucket_drop(chunks, bucket, span);
    }
    insertion_sort(sorted, count);
    return true;
}

typedef enum field { BY_PRIORITY, BY_ORDER } field;

static uint64_t rank(const evqi_key *key, field by) {
    return by == BY_ORDER ? key->order : (uint64_t)((int64_t)INT32_MAX - key->priority);
}

/* Sorts stably by one field, a digit at a time. */
static void radix_sort(evqi_chunks *chunks, evqi_bucket *bucket, field by) {
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    for (evqi_bucket rest = *bucket; rest.count;) {
        const evqi_span span = evqi_bucket_span(chunks, &rest);
        for (uint32_t i = 0; i < span.count; i++) {
            const uint64_t value = rank(&span.keys[i], by);
            if (value < lowest) lowest = value;
            if (value > highest) highest = value;
        }
        evqi_bucket_skip(chunks, &rest, span);
    }
    for (unsigned shift = 0; shift < 64 && (highest - lowest) >> shift; shift += DIGIT_BITS) {
        evqi_bucket digits[EVQI_SORT_BUCKETS] = {{0}};
        while (bucket->count) {
            const evqi_span span = evqi_bucket_span(chunks, bucket);
            for (uint32_t i = 0; i < span.count; i++) {
                const uint64_t digit = (rank(&span.keys[i], by) - lowest) >> shift & (EVQI_SORT_BUCKETS - 1);
                evqi_bucket_push(chunks, &digits[digit], span.keys[i]);
            }
            evqi_bucket_drop(chunks, bucket, span);
        }
        for (unsigned digit = 0; digit < EVQI_SORT_BUCKETS; digit++)
            evqi_bucket_pour(chunks, &digits[digit], bucket);
    }
}

static bool is_sorted(const evqi_chunks *chunks, evqi_bucket rest) {
    const evqi_key *previous = NULL;
    while (rest.count) {
        const evqi_span span = evqi_bucket_span(chunks, &rest);
        for (uint32_t i = 0; i < span.count; i++) {
            if (previous && evqi_key_precedes(&span.keys[i], previous)) return false;
            previous = &span.keys[i];
        }
        evqi_bucket_skip(chunks, &rest, span);
    }
    return true;
}

void evqi_sort_tick(evqi_chunks *chunks, evqi_bucket *bucket) {
    /* Keys nearly always arrive in order of posting, so try the cheaper cures first. */
    if (is_sorted(chunks, *bucket)) return;
    radix_sort(chunks, bucket, BY_PRIORITY);
    if (is_sorted(chunks, *bucket)) return;
    radix_sort(chunks, bucket, BY_ORDER);
    radix_sort(chunks, bucket, BY_PRIORITY);
}
