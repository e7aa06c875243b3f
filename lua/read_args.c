/* Arguments, from Lua to C. Strings and arrays stay in Lua's memory, held by a table called the keeper. */

#include "state.h"

enum { MOST_BYTES = 1 << 29 }; /* as many as the bus takes */

typedef struct reader {
    lua_State *L;
    int keeper; /* the index of that table, or of a nil that it will replace; 0 to keep nothing */
    size_t bytes;
    bool is_returned; /* the table was made from arguments, so a variant that it lacks holds nothing */
} reader;

/* The last step to a value, for messages: `ChestOpened.drops[2].count`. */
typedef struct path {
    const struct path *parent;
    const char *name; /* or NULL for an item */
    size_t position;
    const void *table; /* the one that was entered by this step, if any */
} path;

static void push_path(lua_State *L, const path *at) {
    if (at->parent) push_path(L, at->parent);
    if (at->name) {
        lua_pushfstring(L, "%s%s", at->parent ? "." : "", at->name);
    } else {
        lua_pushfstring(L, "[%d]", (int)at->position);
    }
    if (at->parent) lua_concat(L, 2);
}

static const char *path_text(lua_State *L, const path *at) {
    push_path(L, at);
    return lua_tostring(L, -1);
}

/* No type contains itself, so neither can the table for one. */
static void check_for_cycle(lua_State *L, int index, const path *at) {
    const void *table = lua_istable(L, index) ? lua_topointer(L, index) : NULL;
    for (const path *outer = at->parent; table && outer; outer = outer->parent) {
        if (outer->table == table) evql_raise(L, "`%s` is a table that contains itself", path_text(L, at));
    }
}

_Noreturn static void refuse_value(lua_State *L, int index, const evq_field *field, const path *at) {
    check_for_cycle(L, index, at);
    evq_error error;
    evq_glue_refuse_value(field, path_text(L, at), &error);
    evql_raise(L, "%sa %s", error.message, luaL_typename(L, index));
}

static void enter_table(lua_State *L, int index, path *at) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    if (!lua_istable(L, index)) evql_check_type(L, index, LUA_TTABLE, path_text(L, at));
    check_for_cycle(L, index, at);
    at->table = lua_topointer(L, index);
}

/* ---- Memory ---- */

void *evql_push_block(lua_State *L, size_t size) {
    char *block = evql_new_userdata(L, size + EVQ_MAX_ALIGNMENT, 0);
    return block + (0 - (uintptr_t)block) % EVQ_MAX_ALIGNMENT;
}

/* Pops a value into the keeper. */
static void keep_value(reader *r) {
    if (lua_isnil(r->L, r->keeper)) {
        lua_newtable(r->L);
        lua_replace(r->L, r->keeper);
    }
    lua_pushboolean(r->L, true);
    lua_rawset(r->L, r->keeper);
}

static void *keep_items(reader *r, size_t count, size_t size, const path *at) {
    if (count > (MOST_BYTES - r->bytes) / size)
        evql_raise(r->L, "`%s` takes the arguments past the limit of %d MiB", path_text(r->L, at),
                   MOST_BYTES >> 20);
    r->bytes += count * size;
    void *block = evql_push_block(r->L, count * size);
    keep_value(r);
    return block;
}

/* ---- Single values ---- */

static void assign_value(lua_State *L, const evq_field *field, evq_variant value, bool is_huge, void *place,
                         const path *at) {
    if (!evq_glue_assign(field, value, is_huge, place, "", NULL)) return;
    evq_error error;
    evq_glue_assign(field, value, is_huge, place, path_text(L, at), &error);
    evql_raise(L, "%s", error.message);
}

static void read_number(lua_State *L, int index, const evq_field *field, void *place, const path *at) {
    evq_variant value;
    bool is_huge;
    if (!evql_to_number(L, index, &value, &is_huge)) refuse_value(L, index, field, at);
    const int kind = field->kind == EVQ_KIND_ENUM ? field->enum_info->kind : field->kind;
    if (EVQL_HAS_INTEGERS && kind == EVQ_KIND_U64 && value.kind == EVQ_VARIANT_INT)
        is_huge = value.as.integer < 0;
    if ((kind == EVQ_KIND_U64 || kind == EVQ_KIND_I64) && value.kind == EVQ_VARIANT_FLOAT &&
        evql_is_inexact(value.as.real)) {
        evql_raise(L, "`%s` takes an exact integer, and %f may have been rounded%s", path_text(L, at),
                   value.as.real, EVQL_HAS_INTEGERS ? "" : ": end such a literal with ULL or LL");
    }
    assign_value(L, field, value, is_huge, place, at);
}

static void read_string(reader *r, int index, const evq_field *field, void *place, const path *at) {
    size_t length;
    const char *text = lua_tolstring(r->L, index, &length);
    if (strlen(text) != length) evql_check_string(r->L, index, path_text(r->L, at));
    assign_value(r->L, field, evq_string(text), false, place, at);
    if (field->kind == EVQ_KIND_ENUM || !r->keeper) return;
    lua_pushvalue(r->L, index); /* since a listener may take it out of its table during a send */
    keep_value(r);
}

/* A set, as in {fire = true}, or a list, as in {"fire"}. */
static void read_flags(reader *r, int index, const evq_field *field, void *place, path *at) {
    lua_State *L = r->L;
    const evq_kind kind = (evq_kind)field->enum_info->kind;
    uint64_t flags = 0;
    enter_table(L, index, at);
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        const int value = lua_gettop(L);
        const bool is_listed = lua_type(L, value - 1) == LUA_TNUMBER;
        const int name = is_listed ? value : value - 1;
        if (lua_type(L, name) != LUA_TSTRING || !(is_listed || lua_isboolean(L, value)))
            evql_raise(L, "`%s` takes flags as {name = true} or {\"name\"}", path_text(L, at));
        read_string(r, name, field, place, at);
        if (lua_toboolean(L, value)) flags |= evq_glue_load_integer(kind, place);
    }
    assign_value(L, &(evq_field){.kind = (uint8_t)kind}, evq_int((int64_t)flags), flags > INT64_MAX, place,
                 at);
}

static void read_struct(reader *r, int index, const evq_struct_info *info, char *place, path *at);

static void read_item(reader *r, int index, const evq_field *field, void *place, path *at) {
    lua_State *L = r->L;
    const int type = lua_type(L, index);
    if (field->kind == EVQ_KIND_STRUCT) {
        read_struct(r, index, field->struct_info, place, at);
    } else if (type == LUA_TTABLE && field->kind == EVQ_KIND_ENUM && field->enum_info->is_flags) {
        read_flags(r, index, field, place, at);
    } else if (type == LUA_TLIGHTUSERDATA && field->kind == EVQ_KIND_PTR) {
        *(void **)place = lua_touserdata(L, index);
    } else if (type == LUA_TSTRING) {
        read_string(r, index, field, place, at);
    } else if (type == LUA_TBOOLEAN || type <= LUA_TNIL) {
        assign_value(L, field, type == LUA_TBOOLEAN ? evq_bool(lua_toboolean(L, index)) : evq_nothing(),
                     false, place, at);
    } else {
        read_number(L, index, field, place, at);
    }
}

/* ---- Arrays and structs ---- */

/* Only a list whose items can be nil may have gaps, and an `n` to say how long it is. */
static size_t count_items(lua_State *L, int index, const evq_field *field, const path *at) {
    const bool may_have_gaps = field->kind == EVQ_KIND_VARIANT || field->kind == EVQ_KIND_PTR;
    size_t count = 0, present = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        const bool is_length =
            may_have_gaps && lua_type(L, -2) == LUA_TSTRING && strcmp(lua_tostring(L, -2), "n") == 0;
        const int given = is_length ? -1 : -2;
        const lua_Number position = lua_type(L, given) == LUA_TNUMBER ? lua_tonumber(L, given) : -1;
        if (!(position >= !is_length && position <= INT32_MAX && (lua_Number)(size_t)position == position))
            evql_raise(L, "`%s` takes a list, whose keys are 1, 2, 3 and so on", path_text(L, at));
        if (count < (size_t)position) count = (size_t)position;
        present++;
    }
    if (!may_have_gaps && present != count) evql_raise(L, "`%s` takes a list with no gaps", path_text(L, at));
    return count;
}

static void read_array(reader *r, int index, const evq_field *field, char *place, path *at) {
    lua_State *L = r->L;
    enter_table(L, index, at);
    const size_t size = evq_glue_item_size(field);
    size_t count = count_items(L, index, field, at);
    char *items = place;
    if (field->shape == EVQ_SHAPE_VARIABLE_ARRAY) {
        items = count ? keep_items(r, count, size, at) : NULL;
        memcpy(place, &(evq_array){items, count}, sizeof(evq_array));
    } else if (count > field->length) {
        evql_raise(L, "`%s` holds %d items, not %d", path_text(L, at), (int)field->length, (int)count);
    } else {
        count = field->length;
    }
    for (size_t i = 0; i < count; i++) {
        evq_glue_init_item(field, items + i * size);
        lua_rawgeti(L, index, (int)i + 1);
        if (!lua_isnil(L, -1))
            read_item(r, lua_gettop(L), field, items + i * size, &(path){.parent = at, .position = i + 1});
        lua_pop(L, 1);
    }
}

static void read_field(reader *r, int index, const evq_field *field, void *place, const path *parent) {
    path at = {.parent = parent, .name = field->name};
    if (field->shape == EVQ_SHAPE_SINGLE) {
        read_item(r, index, field, place, &at);
    } else {
        read_array(r, index, field, place, &at);
    }
}

/* What the table leaves out stays as it is. */
static void read_struct(reader *r, int index, const evq_struct_info *info, char *place, path *at) {
    lua_State *L = r->L;
    const char *part = at->parent ? "member" : "argument";
    enter_table(L, index, at);
    for (uint32_t i = 0; r->is_returned && i < info->field_count; i++) {
        const evq_field *field = &info->fields[i];
        if (field->kind == EVQ_KIND_VARIANT && field->shape == EVQ_SHAPE_SINGLE)
            assign_value(L, field, evq_nothing(), false, place + field->offset, at);
    }
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        size_t length = 0;
        const char *name = lua_type(L, -2) == LUA_TSTRING ? lua_tolstring(L, -2, &length) : NULL;
        if (!name || strlen(name) != length)
            evql_raise(L, "`%s` takes each %s by its name", path_text(L, at), part);
        const evq_field *field = evq_glue_find_field(info, name);
        if (!field) {
            check_for_cycle(L, lua_gettop(L), &(path){.parent = at, .name = name});
            const char *opening = lua_pushfstring(L, "`%s` has no %s", path_text(L, at), part);
            evql_raise_unknown(L, opening, name, info->fields, info->field_count, sizeof *info->fields);
        }
        read_field(r, lua_gettop(L), field, place + field->offset, at);
    }
}

/* ---- Entry points ---- */

static void *read_args(lua_State *L, int index, const evq_type_info *type, evql_scratch *scratch,
                       bool is_returned) {
    const bool is_given = !lua_isnoneornil(L, index);
    const evq_struct_info info = type->args; /* a finalizer that defines types may move `type` */
    path at = {.name = type->name};
    lua_pushnil(L);
    reader r = {.L = L, .keeper = lua_gettop(L), .is_returned = is_returned};
    char *args = scratch->bytes + (0 - (uintptr_t)scratch->bytes) % EVQ_MAX_ALIGNMENT;
    if (info.size > sizeof *scratch - EVQ_MAX_ALIGNMENT) args = keep_items(&r, 1, info.size, &at);
    evq_glue_init_struct(&info, args);
    if (is_given) read_struct(&r, index, &info, args, &at);
    return args;
}

void *evql_read_args(lua_State *L, int index, const evq_type_info *type, evql_scratch *scratch) {
    return read_args(L, index, type, scratch, false);
}

void *evql_read_args_back(lua_State *L, int index, const evq_type_info *type, evql_scratch *scratch) {
    return read_args(L, index, type, scratch, true);
}

const void *evql_read_default(lua_State *L, int index, const char *owner, const evq_field *field,
                              int keeper) {
    reader r = {.L = L, .keeper = keeper};
    const path at = {.name = owner};
    const size_t count = field->shape == EVQ_SHAPE_FIXED_ARRAY ? field->length : 1;
    const size_t size =
        field->shape == EVQ_SHAPE_VARIABLE_ARRAY ? sizeof(evq_array) : evq_glue_item_size(field);
    void *place = keep_items(&r, count, size, &at);
    if (field->shape == EVQ_SHAPE_SINGLE) evq_glue_init_item(field, place);
    read_field(&r, index, field, place, &at);
    return place;
}

void evql_read_scalar(lua_State *L, int index, const evq_field *field, void *place) {
    read_field(&(reader){.L = L}, index, field, place, NULL);
}
