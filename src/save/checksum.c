/* Hashing values rather than bytes, so that byte order, padding and addresses make no difference. */
#include <string.h>

#include "base/fields.h"
#include "base/source.h"
#include "core/visit.h"

/* Logs store checksums, so this never changes. */
#define EVQI_CHECKSUM_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/* For a given value this is one to one, so a change in any one value always changes an event's hash. */
static inline uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * EVQI_CHECKSUM_MULTIPLIER;
    return hash ^ hash >> 29;
}

/* Spreads the last value over every bit, so that changes in two events do not cancel in their sum. */
static inline uint64_t finish(uint64_t hash) {
    return mix(mix(hash, 1), 2);
}

static inline uint64_t bits_at(const void *place, size_t size) {
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } bits;
    switch (size) {
    case 1: memcpy(&bits, place, 1); return bits.u8;
    case 2: memcpy(&bits, place, 2); return bits.u16;
    case 4: memcpy(&bits, place, 4); return bits.u32;
    default: memcpy(&bits, place, 8); return bits.u64;
    }
}

static uint64_t mix_bytes(uint64_t hash, const void *data, size_t size) {
    const uint8_t *at = data;
    hash = mix(hash, size);
    for (; size >= 8; size -= 8) hash = mix(hash, evqi_get_number(&at, 8));
    return size ? mix(hash, evqi_get_number(&at, size)) : hash;
}

static uint64_t mix_string(uint64_t hash, const char *string) {
    return mix_bytes(hash, string, strlen(string));
}

static uint64_t mix_variant(uint64_t hash, const evq_variant *variant) {
    hash = mix(hash, variant->kind);
    switch (variant->kind) {
    case EVQ_VARIANT_NOTHING: return hash;
    case EVQ_VARIANT_BOOL: return mix(hash, variant->as.boolean);
    case EVQ_VARIANT_STRING: return mix_string(hash, variant->as.string);
    default: return mix(hash, bits_at(&variant->as, 8));
    }
}

static uint64_t mix_struct(uint64_t hash, const evq_struct_info *info, const char *place);

EVQ_ALWAYS_INLINE uint64_t mix_item(uint64_t hash, const evq_field *field, const void *item) {
    switch (field->kind) {
    case EVQ_KIND_BOOL: return mix(hash, *(const bool *)item);
    case EVQ_KIND_I32:
    case EVQ_KIND_U32:
    case EVQ_KIND_F32: return mix(hash, bits_at(item, 4)); /* the commonest, without asking their size */
    case EVQ_KIND_I64:
    case EVQ_KIND_U64:
    case EVQ_KIND_F64: return mix(hash, bits_at(item, 8));
    case EVQ_KIND_STRING: return mix_string(hash, *(const char *const *)item);
    case EVQ_KIND_VARIANT: return mix_variant(hash, item);
    case EVQ_KIND_STRUCT: return mix_struct(hash, field->struct_info, item);
    case EVQ_KIND_PTR: return hash;
    default: return mix(hash, bits_at(item, evqi_item_size(field)));
    }
}

EVQ_NOINLINE static uint64_t mix_array(uint64_t hash, const evq_field *field, evq_array array) {
    if (field->kind == EVQ_KIND_U8 || field->kind == EVQ_KIND_I8)
        return mix_bytes(hash, array.items, array.count);
    const size_t size = evqi_item_size(field);
    hash = mix(hash, array.count);
    for (size_t i = 0; i < array.count; i++)
        hash = mix_item(hash, field, (const char *)array.items + i * size);
    return hash;
}

static uint64_t mix_struct(uint64_t hash, const evq_struct_info *info, const char *place) {
    for (uint32_t i = 0; i < info->field_count; i++) {
        const evq_field *field = &info->fields[i];
        hash = field->shape == EVQ_SHAPE_SINGLE ? mix_item(hash, field, place + field->offset)
                                                : mix_array(hash, field, evqi_field_items(field, place));
    }
    return hash;
}

typedef struct total {
    const evq_schema *schema;
    uint32_t first_types; /* how many are the first schema's */
    uint64_t sum;         /* of the events' hashes, so that the order of the visit makes no difference */
} total;

static bool add_event(const evqi_entry *entry, void *user) {
    total *t = user;
    const evq_type_info *info = &t->schema->types[entry->type];
    if (info->is_local) return true;
    uint64_t hash = EVQI_CHECKSUM_MULTIPLIER, type = 0;
    if (entry->type < t->first_types) {
        type = info->id ? info->id : entry->type; /* tables filled in by hand may have no ids */
    } else {
        hash = mix_string(
            hash,
            info->name); /* its number depends on the order of adding, and two modules can share an id */
    }
    hash = mix(hash, type << 32 | (uint32_t)entry->priority);
    hash = mix(hash, entry->phase << 16 | ((unsigned)entry->state + 2) << 8 | entry->is_skipping);
    hash = mix(mix(hash, entry->handle), entry->order);
    hash = mix(mix(hash, (uint64_t)entry->time), (uint64_t)entry->period);
    hash = mix(mix(hash, entry->target), entry->sender);
    t->sum += finish(mix_struct(hash, &info->args, entry->args));
    return true;
}

static uint64_t mix_progress(uint64_t hash, const evqi_progress *progress) {
    if (!progress->is_open) return hash;
    hash = mix(hash, (uint64_t)progress->phases << 32 | progress->phase);
    hash = mix(mix(hash, (uint64_t)progress->now), progress->first_new);
    return mix(mix(hash, progress->allowance), progress->watch_from);
}

uint64_t evq_checksum(evq_bus *bus) {
    if (!evqi_check_bus(bus, __func__)) return 0;
    total t = {bus->schema, bus->first_schema->type_count, 0};
    evqi_visit_unordered(bus, add_event, &t);
    const evqi_progress progress = evqi_open_dispatch(bus);
    uint64_t hash = mix(mix(EVQI_CHECKSUM_MULTIPLIER, t.sum), evqi_next_serial(bus));
    for (evq_phase phase = 0; phase < bus->schema->phase_count; phase++)
        hash = mix(hash, (uint64_t)evqi_clock(bus, phase));
    hash = finish(mix_progress(hash, &progress));
    return hash ? hash : 1;
}
