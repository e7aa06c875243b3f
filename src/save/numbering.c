#include "save/numbering.h"

#include "base/schema.h"
#include "base/sort.h"

static evqi_type_range *ranges_of(const evqi_numbering *numbering) {
    return numbering->many.data ? (void *)numbering->many.data : (void *)numbering->few;
}

static bool range_is_before(void *items, size_t a, size_t b) {
    const evqi_type_range *ranges = items;
    return ranges[a].from < ranges[b].from;
}

static void swap_ranges(void *items, size_t a, size_t b) {
    evqi_type_range *ranges = items;
    const evqi_type_range kept = ranges[a];
    ranges[a] = ranges[b];
    ranges[b] = kept;
}

static void sort_ranges(evqi_numbering *numbering) {
    evqi_sort((evqi_sequence){ranges_of(numbering), range_is_before, swap_ranges}, numbering->range_count);
}

evq_status evqi_numbering_init(evqi_numbering *numbering, const evq_schema *schema, evqi_memory *memory,
                               evq_error *error) {
    *numbering = (evqi_numbering){.schema = schema, .many = {.memory = memory}};
    if (!schema->module_count) return EVQ_OK;
    if (schema->module_count > EVQI_RANGES_IN_PLACE) {
        const evq_status status = evqi_buffer_reserve(
            &numbering->many, (uint64_t)schema->module_count * sizeof(evqi_type_range), 0, error);
        if (status != EVQ_OK) return status;
    }
    const evq_schema *first = evqi_first_module(schema).schema;
    evq_type next = first->type_count;
    for (uint32_t at = 0; at < schema->module_count; at++) {
        const evq_module module = schema->modules[at];
        if (!module.schema->type_count) continue;
        evqi_type_range range = {module.first_type, module.schema == first ? 0 : EVQ_NO_TYPE};
        if (module.schema != first && evqi_schema_is_serialized(module.schema)) {
            range.to = next;
            next += module.schema->type_count;
        }
        ranges_of(numbering)[numbering->range_count++] = range;
    }
    sort_ranges(numbering);
    return EVQ_OK;
}

void evqi_numbering_destroy(evqi_numbering *numbering) {
    evqi_buffer_release(&numbering->many);
}

void evqi_numbering_reverse(evqi_numbering *numbering) {
    evqi_type_range *ranges = ranges_of(numbering);
    for (uint32_t i = 0; i < numbering->range_count; i++)
        ranges[i] = (evqi_type_range){ranges[i].to, ranges[i].from};
    sort_ranges(numbering);
}

evq_type evqi_renumber(const evqi_numbering *numbering, evq_type type) {
    if (!numbering->range_count) return type;
    const evqi_type_range *range = ranges_of(numbering);
    for (uint32_t count = numbering->range_count; count > 1; count -= count / 2) {
        if (range[count / 2].from <= type) range += count / 2;
    }
    return range->to == EVQ_NO_TYPE ? EVQ_NO_TYPE : range->to + (type - range->from);
}

const evq_type_info *evqi_next_stored_type(const evqi_numbering *numbering, evqi_type_cursor *cursor) {
    const evq_schema *schema = numbering->schema;
    if (!cursor->modules_begun) {
        cursor->modules_begun = 1;
        cursor->end = (numbering->range_count ? evqi_first_module(schema).schema : schema)->type_count;
    }
    while (cursor->next == cursor->end) {
        if (!numbering->range_count || cursor->modules_begun > schema->module_count) return NULL;
        const evq_module module = schema->modules[cursor->modules_begun++ - 1];
        if (module.schema == evqi_first_module(schema).schema || !evqi_schema_is_serialized(module.schema))
            continue;
        cursor->next = module.first_type;
        cursor->end = module.first_type + module.schema->type_count;
    }
    return &schema->types[cursor->next++];
}
