#include "save/convert.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "base/args.h"
#include "base/error.h"
#include "base/fields.h"
#include "base/floats.h"
#include "base/path.h"

/* Here `from` is always what was stored, and `to` is today's. */
typedef struct conversion {
    const evqi_target_map *map;
    evqi_room room;
    uint64_t used; /* past the room's size, it is what would have been needed */
    evq_error *error;
} conversion;

/* ---- Numbers and enums ---- */

static bool float_holds_integer(evq_kind kind, uint64_t magnitude) {
    const unsigned digits = kind == EVQ_KIND_F32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    return !magnitude || evqi_highest_bit(magnitude) - evqi_lowest_bit(magnitude) < digits;
}

static evq_status convert_integer(const conversion *c, evq_kind from, const void *item, evq_kind to,
                                  void *place, const evqi_path *path) {
    const uint64_t bits = evqi_load_integer(from, item);
    const bool is_negative = evqi_kind_is_signed(from) && bits > INT64_MAX;
    const uint64_t magnitude = is_negative ? 0 - bits : bits;
    if (evqi_kind_is_float(to) ? !float_holds_integer(to, magnitude)
                               : !evqi_kind_holds(to, bits, is_negative)) {
        return evqi_error_at_path(c->error, EVQ_ERROR_INCOMPATIBLE, path,
                                  " is %s%" PRIu64 ", which %s cannot hold", is_negative ? "-" : "",
                                  magnitude, evqi_kind_name(to));
    }
    if (evqi_kind_is_float(to)) {
        evqi_store_float(to, place, (is_negative ? EVQI_FLOAT_SIGN : 0) | evqi_float_bits((double)magnitude));
    } else {
        evqi_store_integer(to, place, bits);
    }
    return EVQ_OK;
}

/* An id converts to an evq_target and back as it would in C, so a signed -1 is EVQ_ALL. */
static evq_status convert_target(const conversion *c, evq_kind from, const void *item, evq_kind to,
                                 void *place, const evqi_path *path) {
    const evq_target old = evqi_load_integer(from, item);
    if (old == EVQ_ALL) return convert_integer(c, from, item, to, place, path);
    const evq_target target = c->map->function(old, c->map->user);
    if (!evqi_kind_holds(to, target, evqi_kind_is_signed(to) && target > INT64_MAX)) {
        return evqi_error_at_path(c->error, EVQ_ERROR_VALUE, path,
                                  " is mapped from %" PRIu64 " to %" PRIu64 ", which %s cannot hold", old,
                                  target, evqi_kind_name(to));
    }
    evqi_store_integer(to, place, target);
    return EVQ_OK;
}

static evq_status convert_float(const conversion *c, evq_kind from, const void *item, evq_kind to,
                                void *place, const evqi_path *path) {
    const uint64_t bits = evqi_load_float(from, item);
    if (evqi_float_is_finite(bits) && evqi_round_float(to, bits) != bits) {
        return evqi_error_at_path(c->error, EVQ_ERROR_INCOMPATIBLE, path, " is %.17g, which f32 cannot hold",
                                  evqi_float_number(bits));
    }
    evqi_store_float(to, place, bits);
    return EVQ_OK;
}

/* Edits leave most members near where they were, so the search goes outwards from there. */
static const evq_enum_member *find_member_near(const evq_enum_info *info, size_t position, const char *name) {
    const size_t count = info->member_count;
    for (size_t step = 0; step < count; step++) {
        const size_t offset = step % 2 ? count - 1 - step / 2 : step / 2;
        const evq_enum_member *member = &info->members[(position + offset) % count];
        if (strcmp(member->name, name) == 0) return member;
    }
    return evqi_find_member(info, name);
}

static evq_status convert_enum(const conversion *c, const evq_enum_info *from, const void *item,
                               const evq_enum_info *to, void *place, const evqi_path *path) {
    /* Decoding has made sure that it is a member, or a union of them. */
    const uint64_t value = evqi_load_integer((evq_kind)from->kind, item);
    uint64_t rest = value, result = 0;
    const evq_enum_member *was =
        from->is_flags ? evqi_take_flag(from, value, &rest) : evqi_member_with_value(from, value);
    for (; was; was = from->is_flags ? evqi_take_flag(from, value, &rest) : NULL) {
        const evq_enum_member *member = find_member_near(to, (size_t)(was - from->members), was->name);
        if (!member) {
            return evqi_error_at_path(c->error, EVQ_ERROR_INCOMPATIBLE, path,
                                      " %s `%s`, which is no longer a member of `%s`",
                                      from->is_flags ? "has" : "is", was->name, to->name);
        }
        result |= member->value;
    }
    evqi_store_integer((evq_kind)to->kind, place, result);
    return EVQ_OK;
}

/* ---- Fields ---- */

static bool kind_converts(const evq_field *from_field, const evq_field *to_field) {
    const evq_kind from = (evq_kind)from_field->kind, to = (evq_kind)to_field->kind;
    if (evqi_is_flags(from_field)) return evqi_is_flags(to_field);
    if (evqi_kind_is_integer(from)) return evqi_kind_is_number(to);
    return from == to || (evqi_kind_is_float(from) && evqi_kind_is_float(to));
}

static bool shape_converts(const evq_field *from, const evq_field *to) {
    if (from->shape != EVQ_SHAPE_FIXED_ARRAY) return from->shape == to->shape;
    return to->shape == EVQ_SHAPE_FIXED_ARRAY ? from->length <= to->length
                                              : to->shape == EVQ_SHAPE_VARIABLE_ARRAY;
}

static void append_spelling(evq_error *error, const char *before, const evq_field *field) {
    const char *name = evqi_kind_name((evq_kind)field->kind);
    if (field->kind == EVQ_KIND_ENUM) name = field->enum_info->name;
    if (field->kind == EVQ_KIND_STRUCT) name = field->struct_info->name;
    evqi_error_append(error, "%s%s%s", before, evqi_is_flags(field) ? "@flags " : "", name);
    if (field->shape == EVQ_SHAPE_FIXED_ARRAY) evqi_error_append(error, "[%" PRIu32 "]", field->length);
    if (field->shape == EVQ_SHAPE_VARIABLE_ARRAY) evqi_error_append(error, "[]");
}

static evq_status refuse_change(const conversion *c, const evq_field *from, const evq_field *to,
                                const evqi_path *path) {
    evqi_error_at_path(c->error, EVQ_ERROR_INCOMPATIBLE, path, " has changed");
    append_spelling(c->error, " from ", from);
    append_spelling(c->error, " to ", to);
    return EVQ_ERROR_INCOMPATIBLE;
}

/* Makes the `[]` field at `place` hold `count` new items, and points `*items` at them. */
static evq_status make_array(conversion *c, const evq_field *field, void *place, size_t count, char **items,
                             const evqi_path *path) {
    const size_t size = evqi_item_size(field);
    const size_t start = evqi_round_up((size_t)c->used, evqi_item_alignment(field));
    c->used = start + (uint64_t)count * size;
    if (c->used > EVQI_MAX_ARGS_SIZE) {
        return evqi_error_at_path(c->error, EVQ_ERROR_INCOMPATIBLE, path,
                                  " now takes the arguments past %u MiB",
                                  (unsigned)(EVQI_MAX_ARGS_SIZE >> 20));
    }
    if (c->used > c->room.size) return EVQ_ERROR_SPACE;
    *items = (char *)c->room.data + start;
    if (field->kind == EVQ_KIND_STRUCT) {
        for (size_t i = 0; i < count; i++) evqi_init_item(field, *items + i * size);
    }
    memcpy(place, &(evq_array){*items, count}, sizeof(evq_array));
    return EVQ_OK;
}

static evq_status convert_struct(conversion *c, const evq_struct_info *from, const void *old,
                                 const evq_struct_info *to, char *place, const evqi_path *path);

static evq_status convert_item(conversion *c, const evq_field *from, const void *item, const evq_field *to,
                               void *place, const evqi_path *path) {
    const evq_kind kind = (evq_kind)from->kind;
    if (kind == EVQ_KIND_STRUCT)
        return convert_struct(c, from->struct_info, item, to->struct_info, place, path);
    if (kind == EVQ_KIND_ENUM) return convert_enum(c, from->enum_info, item, to->enum_info, place, path);
    if (c->map && to->is_target && evqi_kind_is_integer((evq_kind)to->kind))
        return convert_target(c, kind, item, (evq_kind)to->kind, place, path);
    if (from->kind == to->kind) {
        memcpy(place, item, evqi_kind_size(kind));
        return EVQ_OK;
    }
    return (evqi_kind_is_float(kind) ? convert_float : convert_integer)(c, kind, item, (evq_kind)to->kind,
                                                                        place, path);
}

static evq_status convert_field(conversion *c, const evq_field *from, const void *old, const evq_field *to,
                                char *place, const evqi_path *parent) {
    evqi_path path = {parent, to->name, EVQI_NO_INDEX};
    if (!kind_converts(from, to) || !shape_converts(from, to)) {
        return refuse_change(c, from, to, &path);
    }
    const evq_array array = evqi_field_items(from, old);
    evq_status status = EVQ_OK;
    if (to->shape == EVQ_SHAPE_VARIABLE_ARRAY) status = make_array(c, to, place, array.count, &place, &path);
    for (size_t i = 0; status == EVQ_OK && i < array.count; i++) {
        if (to->shape != EVQ_SHAPE_SINGLE) path.index = i;
        const void *item = (const char *)array.items + i * evqi_item_size(from);
        status = convert_item(c, from, item, to, place + i * evqi_item_size(to), &path);
    }
    return status;
}

/* `place` holds its defaults, which stay wherever nothing was stored. */
static evq_status convert_struct(conversion *c, const evq_struct_info *from, const void *old,
                                 const evq_struct_info *to, char *place, const evqi_path *path) {
    evq_status status = EVQ_OK;
    for (uint32_t i = 0; status == EVQ_OK && i < to->field_count; i++) {
        const evq_field *field = &to->fields[i];
        const evq_field *origin = evqi_find_stored_field(from, field, i);
        if (origin) status = convert_field(c, origin, old, field, place + field->offset, path);
    }
    return status;
}

evq_status evqi_convert_args(const evq_type_info *stored, const void *args, const evq_type_info *today,
                             const evqi_target_map *map, evqi_buffer *storage, evq_error *error) {
    const evqi_path root = {NULL, today->name, EVQI_NO_INDEX};
    for (uint64_t room = today->args.size;;) {
        evq_status status = evqi_buffer_reserve_room(storage, room, error);
        if (status != EVQ_OK) return status;
        conversion c = {map, evqi_buffer_room(storage), today->args.size, error};
        evqi_init_struct(&today->args, c.room.data);
        status = convert_struct(&c, &stored->args, args, &today->args, (char *)c.room.data, &root);
        if (status != EVQ_ERROR_SPACE) return status;
        room = c.used + c.used / 2;
    }
}
