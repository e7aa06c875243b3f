/* Checking what a script passes to the library's functions. */
#include "state.h"

void evql_check_type(lua_State *L, int index, int type, const char *name) {
    if (lua_type(L, index) == type) return;
    const bool is_nil = lua_isnoneornil(L, index);
    evql_raise(L, "`%s` takes a %s, not %s%s", name, lua_typename(L, type), is_nil ? "" : "a ",
               is_nil ? "nil" : luaL_typename(L, index));
}

const char *evql_check_string(lua_State *L, int index, const char *name) {
    evql_check_type(L, index, LUA_TSTRING, name);
    size_t length;
    const char *text = lua_tolstring(L, index, &length);
    if (strlen(text) != length) evql_raise(L, "`%s` takes a string with no zero byte", name);
    return text;
}

uint64_t evql_check_integer(lua_State *L, int index, evq_kind kind, const char *name) {
    union {
        uint64_t u64;
        uint32_t u32;
        uint16_t u16;
    } item;
    evql_read_scalar(L, index, &(evq_field){.name = name, .kind = (uint8_t)kind}, &item);
    return evq_glue_load_integer(kind, &item);
}

evq_target evql_check_target(lua_State *L, int index) {
    if (lua_isnoneornil(L, index) || lua_isfunction(L, index) || lua_istable(L, index)) {
        evql_raise(L, "`target` takes an integer or evq.ALL, not %s",
                   lua_isnoneornil(L, index) ? "nil"
                   : lua_istable(L, index)   ? "a table"
                                             : "a function");
    }
    return evql_check_integer(L, index, EVQ_KIND_U64, "target");
}

evq_type evql_check_event_type(lua_State *L, int index) {
    const char *name = evql_check_string(L, index, "event");
    const evq_schema *schema = evq_get_schema(evql_check_open(L)->bus);
    const evq_type type = *name ? evq_find_type(schema, name) : EVQ_NO_TYPE;
    if (type != EVQ_NO_TYPE) return type;
    for (evq_type each = 0; each < schema->type_count; each++) {
        const char *known = schema->types[each].name, *dot = strchr(known, '.');
        if (dot && strcmp(dot + 1, name) == 0)
            evql_raise(L, "there is no event `%s`; did you mean `%s`?", name, known);
    }
    evql_raise_unknown(L, "there is no event", name, schema->types, schema->type_count,
                       sizeof *schema->types);
}

evq_phase evql_check_phase(lua_State *L, int index) {
    const char *name = evql_check_string(L, index, "phase");
    const evq_schema *schema = evq_get_schema(evql_check_open(L)->bus);
    const evq_phase phase = evq_find_phase(schema, name);
    if (phase != EVQ_NO_PHASE) return phase;
    evql_raise_unknown(L, "there is no phase", name, schema->phases, schema->phase_count,
                       sizeof *schema->phases);
}

/* ---- Tables of options ---- */

static bool is_position(lua_State *L, int index, size_t length) {
    const lua_Number number = lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : 0;
    return number >= 1 && number <= (lua_Number)length && (lua_Number)(size_t)number == number;
}

static void refuse_key(lua_State *L, const char *owner, const char *key, const char *const *names,
                       size_t count) {
    lua_pushfstring(L, count ? "`%s` can have " : "`%s` cannot have", owner);
    for (size_t i = 0; i < count; i++) {
        lua_pushfstring(L, i + 1 < count ? "`%s`, " : "`%s`, but not", names[i]);
        lua_concat(L, 2);
    }
    evql_raise_unknown(L, lua_tostring(L, -1), key, names, count, sizeof *names);
}

void evql_check_keys(lua_State *L, int index, const char *owner, const char *const *names, size_t count,
                     size_t length) {
    evql_check_type(L, index, LUA_TTABLE, owner);
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (is_position(L, -2, length)) continue;
        if (lua_type(L, -2) != LUA_TSTRING)
            evql_raise(L, "`%s` has a value with no name where none belongs", owner);
        const char *key = evql_check_string(L, lua_gettop(L) - 1, owner);
        size_t i = 0;
        while (i < count && strcmp(names[i], key) != 0) i++;
        if (i == count) refuse_key(L, owner, key, names, count);
    }
}

int evql_push_option(lua_State *L, int table, const char *name) {
    lua_pushstring(L, name);
    lua_rawget(L, table);
    if (!lua_isnil(L, -1)) return lua_gettop(L);
    lua_pop(L, 1);
    return 0;
}

bool evql_integer_option(lua_State *L, int table, const char *name, evq_kind kind, uint64_t *value) {
    const int index = evql_push_option(L, table, name);
    if (!index) return false;
    *value = evql_check_integer(L, index, kind, name);
    lua_pop(L, 1);
    return true;
}

bool evql_bool_option(lua_State *L, int table, const char *name) {
    const int index = evql_push_option(L, table, name);
    if (!index) return false;
    evql_check_type(L, index, LUA_TBOOLEAN, name);
    const bool value = lua_toboolean(L, index);
    lua_pop(L, 1);
    return value;
}

static evq_when check_timing(lua_State *L, int table) {
    uint64_t after = 0, at = 0, every = 0;
    const bool has_after = evql_integer_option(L, table, "after", EVQ_KIND_I64, &after);
    const bool has_at = evql_integer_option(L, table, "at", EVQ_KIND_I64, &at);
    const bool is_next_frame = evql_bool_option(L, table, "next_frame");
    const bool repeats = evql_integer_option(L, table, "every", EVQ_KIND_I64, &every);
    if (has_after + has_at + is_next_frame > 1)
        evql_raise(L, "give only one of `after`, `at` and `next_frame`");
    evq_when when = evq_after((evq_time)(has_after ? after : every));
    if (has_at) when = evq_at((evq_time)at);
    if (is_next_frame) when = evq_next_frame();
    return repeats ? evq_with_period(when, (evq_time)every) : when;
}

evq_when evql_check_when(lua_State *L, int index) {
    static const char *const names[] = {"after",    "at",    "next_frame", "every",     "skipping",
                                        "priority", "phase", "sender",     "replacing", "unique"};
    if (lua_isnoneornil(L, index)) return evq_asap();
    evql_check_keys(L, index, "when", names, EVQL_COUNT(names), 0);
    evq_when when = check_timing(L, index);
    uint64_t value;
    if (evql_bool_option(L, index, "skipping")) when = evq_with_skipping(when);
    if (evql_bool_option(L, index, "replacing")) when = evq_with_replacing(when);
    if (evql_bool_option(L, index, "unique")) when = evq_with_unique(when);
    if (evql_integer_option(L, index, "priority", EVQ_KIND_I32, &value))
        when = evq_with_priority(when, (int32_t)value);
    if (evql_integer_option(L, index, "sender", EVQ_KIND_U64, &value)) when = evq_with_sender(when, value);
    if (evql_push_option(L, index, "phase")) {
        when = evq_with_phase(when, evql_check_phase(L, lua_gettop(L)));
        lua_pop(L, 1);
    }
    return when;
}
