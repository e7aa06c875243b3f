#include "object/locate.h"

#include <string.h>

#include "base/error.h"
#include "base/event.h"
#include "base/fields.h"
#include "base/names.h"

typedef struct search {
    const char *whole; /* the path */
    const char *rest;  /* the part not followed yet */
    evqi_wanted wanted;
    evqi_location *location;
    evq_error *error;
} search;

static evq_status refuse_syntax(const search *s) {
    evqi_error_set(s->error, EVQ_ERROR_NAME, "a path is written like `drops[2].count`, not ");
    evqi_error_append_text(s->error, s->whole, strlen(s->whole));
    return EVQ_ERROR_NAME;
}

/* Follows `[2]`. */
static evq_status take_index(search *s, evqi_path *path) {
    evqi_location *location = s->location;
    const char *digits = s->rest + 1;
    const size_t length = strspn(digits, "0123456789");
    if (!length || digits[length] != ']') return refuse_syntax(s);
    if (location->field->shape == EVQ_SHAPE_SINGLE) {
        return evqi_error_at_path(s->error, EVQ_ERROR_NAME, path, " is not an array");
    }
    size_t index = 0;
    for (size_t i = 0; i < length; i++) {
        index = index < SIZE_MAX / 10 ? index * 10 + (size_t)(digits[i] - '0') : SIZE_MAX;
    }
    if (index >= location->items.count) {
        evqi_error_at_path(s->error, EVQ_ERROR_NAME, path, " has a count of %zu, so no item ",
                           location->items.count);
        evqi_error_append_text(s->error, digits, length);
        return EVQ_ERROR_NAME;
    }
    if (!location->items.items) {
        return evqi_error_at_path(s->error, EVQ_ERROR_VALUE, path, " has a count of %zu but no items",
                                  location->items.count);
    }
    location->place = (const char *)location->items.items + index * evqi_item_size(location->field);
    path->index = index;
    s->rest = digits + length + 1;
    return EVQ_OK;
}

static evq_status follow(search *s, const evq_struct_info *info, const char *place, const evqi_path *parent) {
    char name[EVQI_NAME_SIZE];
    const size_t length = strcspn(s->rest, ".[");
    if (!length || length >= sizeof name) return refuse_syntax(s);
    memcpy(name, s->rest, length);
    name[length] = '\0';
    s->rest += length;

    const evq_field *field = evqi_field_named(info, name, parent, s->error);
    if (!field) return EVQ_ERROR_NAME;
    s->location->field = field;
    s->location->place = place + field->offset;
    s->location->items = evqi_field_items(field, place);
    evqi_path path = {parent, field->name, EVQI_NO_INDEX};
    const evq_status status = *s->rest == '[' ? take_index(s, &path) : EVQ_OK;
    if (status) return status;
    if (*s->rest && *s->rest != '.') return refuse_syntax(s);

    const bool is_array = field->shape != EVQ_SHAPE_SINGLE && path.index == EVQI_NO_INDEX;
    if (is_array && (*s->rest || s->wanted == EVQI_WANT_VALUE)) {
        return evqi_error_at_path(s->error, EVQ_ERROR_VALUE, &path,
                                  " is an array: name an item, as in `%s[0]`", field->name);
    }
    if (!*s->rest) {
        if (is_array || s->wanted == EVQI_WANT_VALUE) return EVQ_OK;
        return evqi_error_at_path(s->error, EVQ_ERROR_VALUE, &path, " is not an array");
    }
    if (field->kind != EVQ_KIND_STRUCT)
        return evqi_error_at_path(s->error, EVQ_ERROR_NAME, &path, " has no members");
    s->rest++;
    return follow(s, field->struct_info, s->location->place, &path);
}

evq_status evqi_locate(const evq_event *event, const char *path, evqi_wanted wanted, evqi_location *location,
                       evq_error *error) {
    const evq_status status = evqi_event_check(event, error);
    if (status) return status;
    if (!path) return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the path is NULL");
    const evq_type_info *type = &event->schema->types[event->type];
    location->root = (evqi_path){NULL, type->name, EVQI_NO_INDEX};
    location->path = (evqi_path){&location->root, path, EVQI_NO_INDEX};
    search s = {path, path, wanted, location, error};
    return follow(&s, &type->args, event->args, &location->root);
}
