#include "core/types.h"

#include <string.h>

/* A search that begins at the last position runs on past it, so there is room for every key there. */
static size_t key_table_size(uint32_t key_mask, uint32_t capacity) {
    return ((size_t)key_mask + 1 + capacity) * sizeof(evqi_type *);
}

static void enter_key(evqi_types *types, evqi_type *type) {
    if (!type->key) return;
    evqi_type **at = &types->by_key[type->key & types->key_mask];
    while (*at) at++;
    *at = type;
}

static void enter_every_key(evqi_types *types) {
    memset(types->by_key, 0, key_table_size(types->key_mask, types->capacity));
    for (evq_type number = 0; number < types->count; number++) enter_key(types, &types->slots[number]);
}

bool evqi_types_reserve(evqi_types *types, evqi_heap *heap, uint32_t count) {
    if (types->slots && count <= types->capacity) return true;
    const uint32_t capacity = count > 2 * types->capacity ? count : 2 * types->capacity;
    uint32_t keys = 1;
    while (keys < 2 * capacity) keys *= 2;
    evqi_type *slots =
        evqi_heap_allocate(heap, capacity * sizeof *slots + key_table_size(keys - 1, capacity), EVQI_FOR_BUS);
    if (!slots) return false;
    for (evq_type number = 0; types->slots && number < types->count; number++) {
        evqi_type *type = &slots[number];
        *type = types->slots[number];
        if (type->broadcasts) type->broadcasts->link_by_target = &type->broadcasts;
    }
    evqi_heap_release(heap, types->slots);
    *types = (evqi_types){slots, (evqi_type **)(void *)(slots + capacity), keys - 1, types->count, capacity};
    enter_every_key(types);
    return true;
}

void evqi_types_fill(evqi_types *types, evq_type number, const evq_type_info *info, evq_phase phase,
                     const evq_schema *schema) {
    EVQI_ASSERT(number == types->count ? number < types->capacity : !types->slots[number].schema);
    const size_t alignment = evqi_args_alignment(&info->args);
    const size_t most_padding = alignment > EVQI_GRAIN ? alignment - EVQI_GRAIN : 0;
    types->slots[number] = (evqi_type){
        .number = number,
        .priority = info->priority,
        .key = info->key,
        .schema = schema,
        .record_size = (uint32_t)(EVQI_RECORD_SIZE + most_padding + info->args.size),
        .base = EVQ_NO_TYPE,
        .phase = (uint8_t)phase,
        .alignment_mask = (uint8_t)(alignment - 1),
        .is_unusual = most_padding || info->is_abstract,
        .is_abstract = info->is_abstract,
        .has_indirect = info->args.has_indirect,
        .cause = EVQ_NO_TYPE,
    };
    if (number == types->count) types->count++;
    enter_key(types, &types->slots[number]);
}

void evqi_types_vacate(evqi_types *types, evq_type first, uint32_t count) {
    for (evqi_type *type = types->slots + first; type < types->slots + first + count; type++) {
        EVQI_ASSERT(!type->indexed && !type->audience.general && !type->audience.targeted);
        EVQI_ASSERT(!type->is_listed[EVQI_WITH_BROADCASTS] && !type->is_listed[EVQI_WITH_SIFTED]);
        *type = (evqi_type){.number = type->number, .base = EVQ_NO_TYPE, .cause = EVQ_NO_TYPE};
    }
    while (types->count && !types->slots[types->count - 1].schema) types->count--;
    enter_every_key(types);
}
