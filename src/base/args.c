#include "base/args.h"

#include <string.h>

#include <evq/variant.h>

#include "base/error.h"
#include "base/fields.h"

/* One walk over every pointer in a struct serves all five jobs. */
typedef enum job { MEASURE, CHECK, MEND, COPY, REBASE } job;

typedef struct walk {
    job job;
    size_t size;     /* MEASURE: the room needed so far */
    char *tail;      /* COPY: where the next string or array goes */
    char *place;     /* REBASE: where the copy is now, */
    uintptr_t moved; /* and where it was */
    evq_error *error;
} walk;

static bool add_room(walk *w, const evq_field *field, size_t count, size_t item_size) {
    if (count <= EVQI_MAX_ARGS_SIZE && (uint64_t)count * item_size <= EVQI_MAX_ARGS_SIZE - w->size) {
        w->size += count * item_size;
        return true;
    }
    evqi_error_set(w->error, EVQ_ERROR_VALUE, "`%s` takes the arguments past the limit of %u MiB",
                   field->name, (unsigned)(EVQI_MAX_ARGS_SIZE >> 20));
    return false;
}

static bool walk_string(walk *w, const evq_field *field, const char **string) {
    if (w->job == MEND && !*string) *string = "";
    if (w->job == CHECK && !*string)
        evqi_error_set(w->error, EVQ_ERROR_VALUE, "`%s` holds a NULL string", field->name);
    if (w->job == CHECK || w->job == MEND) return *string != NULL;
    if (w->job == REBASE) {
        *string = w->place + ((uintptr_t)*string - w->moved);
        return true;
    }
    const char *text = *string ? *string : "";
    const size_t size = strlen(text) + 1;
    if (w->job == MEASURE) return add_room(w, field, size, 1);
    *string = memcpy(w->tail, text, size);
    w->tail += size;
    return true;
}

static bool walk_variant(walk *w, const evq_field *field, evq_variant *variant) {
    if (variant->kind == EVQ_VARIANT_STRING) return walk_string(w, field, &variant->as.string);
    if (variant->kind < EVQ_VARIANT_STRING) return true;
    evqi_error_set(w->error, EVQ_ERROR_VALUE, "`%s` is a variant of unknown kind %lu", field->name,
                   (unsigned long)variant->kind);
    return false;
}

/* Handles the items of a `[]` field as a block, and updates `array` to where they are afterwards. */
static bool walk_array(walk *w, const evq_field *field, char *place, evq_array *array) {
    if (array->count && !array->items) {
        evqi_error_set(w->error, EVQ_ERROR_VALUE, "`%s` has a count of %zu but no items", field->name,
                       array->count);
        return false;
    }
    if (w->job == CHECK || w->job == MEND) return true;
    const size_t item_size = evqi_item_size(field);
    const size_t alignment = evqi_item_alignment(field);
    if (w->job == MEASURE) {
        return add_room(w, field, array->count, item_size) && add_room(w, field, alignment - 1, 1);
    }
    if (!array->count) {
        array->items = NULL;
    } else if (w->job == REBASE) {
        array->items = w->place + ((uintptr_t)array->items - w->moved);
    } else {
        w->tail = evqi_align(w->tail, alignment);
        array->items = memcpy(w->tail, array->items, array->count * item_size);
        w->tail += array->count * item_size;
    }
    memcpy(place, array, sizeof *array);
    return true;
}

static bool walk_struct(walk *w, const evq_struct_info *info, char *parent);

static bool walk_item(walk *w, const evq_field *field, void *item) {
    if (field->kind == EVQ_KIND_STRING) return walk_string(w, field, item);
    if (field->kind == EVQ_KIND_VARIANT) return walk_variant(w, field, item);
    return walk_struct(w, field->struct_info, item);
}

static bool walk_struct(walk *w, const evq_struct_info *info, char *parent) {
    for (uint32_t i = 0; i < info->field_count; i++) {
        const evq_field *field = &info->fields[i];
        const bool items_point = field->kind == EVQ_KIND_STRING || field->kind == EVQ_KIND_VARIANT ||
                                 (field->kind == EVQ_KIND_STRUCT && field->struct_info->has_indirect);
        if (field->shape == EVQ_SHAPE_SINGLE) {
            if (items_point && !walk_item(w, field, parent + field->offset)) return false;
            continue;
        }
        evq_array array = evqi_field_items(field, parent);
        if (field->shape == EVQ_SHAPE_VARIABLE_ARRAY &&
            !walk_array(w, field, parent + field->offset, &array)) {
            return false;
        }
        /* A `[]` field's items are const. */
        walk *for_items = w->job == MEND && field->shape == EVQ_SHAPE_VARIABLE_ARRAY
                              ? &(walk){.job = CHECK, .error = w->error}
                              : w;
        for (size_t j = 0; items_point && j < array.count; j++) {
            if (!walk_item(for_items, field, (char *)array.items + j * evqi_item_size(field))) return false;
        }
    }
    return true;
}

/* MEASURE and CHECK only read, so they may cast const away. */

evq_status evqi_args_measure(const evq_struct_info *info, const void *args, size_t *size, evq_error *error) {
    walk w = {.job = MEASURE, .size = info->size, .error = error};
    if (info->has_indirect && !walk_struct(&w, info, (char *)args)) return EVQ_ERROR_VALUE;
    *size = w.size;
    return EVQ_OK;
}

bool evqi_args_are_ready(const evq_struct_info *info, const void *args) {
    walk w = {.job = CHECK};
    return !info->has_indirect || walk_struct(&w, info, (char *)args);
}

evq_status evqi_args_mend(const evq_struct_info *info, void *args, evq_error *error) {
    walk w = {.job = MEND, .error = error};
    return !info->has_indirect || walk_struct(&w, info, args) ? EVQ_OK : EVQ_ERROR_VALUE;
}

size_t evqi_args_alignment(const evq_struct_info *info) {
    size_t most = info->alignment;
    for (uint32_t i = 0; info->has_indirect && i < info->field_count; i++) {
        const evq_field *field = &info->fields[i];
        const size_t alignment = field->kind == EVQ_KIND_STRUCT ? evqi_args_alignment(field->struct_info) : 1;
        if (alignment > most) most = alignment;
    }
    return most;
}

void evqi_args_copy(const evq_struct_info *info, const void *args, void *place) {
    walk w = {.job = COPY, .tail = (char *)place + info->size};
    memcpy(place, args, info->size);
    if (info->has_indirect) walk_struct(&w, info, place);
}

void evqi_args_rebase(const evq_struct_info *info, void *args, uintptr_t old_place) {
    walk w = {.job = REBASE, .place = args, .moved = old_place};
    if (info->has_indirect) walk_struct(&w, info, args);
}
