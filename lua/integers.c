/* Integers of 64 bits, which are never rounded.
 *
 * Lua 5.4 has them, and by its own custom holds a u64 above INT64_MAX as the negative number with the same
 * bits. LuaJIT has only doubles, so there an integer from 2^53 up is a box: a userdata, of which there is
 * only one for each value, so that boxes compare and index tables as numbers do. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "state.h"

typedef struct integer_box {
    uint64_t bits;
    uint64_t is_negative; /* so wide that there is no padding, since the bytes are its key */
} integer_box;

bool evql_is_inexact(double number) {
    return number >= (double)EVQL_FIRST_INEXACT || number <= -(double)EVQL_FIRST_INEXACT;
}

int evql_box_text(lua_State *L) {
    const integer_box *box = lua_touserdata(L, 1);
    char text[24];
    snprintf(text, sizeof text, "%s%" PRIu64, box->is_negative ? "-" : "",
             box->is_negative ? 0 - box->bits : box->bits);
    lua_pushstring(L, text);
    return 1;
}

#if EVQL_HAS_INTEGERS

bool evql_to_number(lua_State *L, int index, evq_variant *value, bool *is_huge) {
    if (lua_type(L, index) != LUA_TNUMBER) return false;
    *value = lua_isinteger(L, index) ? evq_int(lua_tointeger(L, index)) : evq_float(lua_tonumber(L, index));
    *is_huge = false;
    return true;
}

#else

void evql_push_box(lua_State *L, uint64_t bits, bool is_negative) {
    const integer_box value = {bits, is_negative};
    if (bits == EVQ_ALL) {
        lua_rawgeti(L, EVQL_STORE, EVQL_BOX_ALL);
        if (lua_toboolean(L, -1)) return;
        lua_pop(L, 1);
    }
    luaL_checkstack(L, 5, NULL);
    lua_rawgeti(L, EVQL_STORE, EVQL_BOXES);
    lua_pushlstring(L, (const char *)&value, sizeof value);
    lua_pushvalue(L, -1);
    lua_rawget(L, -3);
    if (lua_isnil(L, -1)) {
        lua_pop(L, 1);
        *(integer_box *)lua_newuserdata(L, sizeof value) = value;
        lua_rawgeti(L, EVQL_STORE, EVQL_BOX_META);
        lua_setmetatable(L, -2);
        lua_pushvalue(L, -2);
        lua_pushvalue(L, -2);
        lua_rawset(L, -5);
    }
    lua_replace(L, -3);
    lua_pop(L, 1);
}

/* A literal such as 5ULL. The C API tells nothing of an FFI value but its text. */
static bool read_literal(lua_State *L, int index, integer_box *value) {
    if (lua_type(L, index) != EVQL_CDATA || !luaL_callmeta(L, index, "__tostring")) return false;
    const char *text = lua_isstring(L, -1) ? lua_tostring(L, -1) : "";
    char *suffix;
    *value = (integer_box){strtoull(text, &suffix, 10), *text == '-'};
    const bool is_integer = suffix != text && (strcmp(suffix, "LL") == 0 || strcmp(suffix, "ULL") == 0);
    lua_pop(L, 1);
    return is_integer;
}

bool evql_to_number(lua_State *L, int index, evq_variant *value, bool *is_huge) {
    *is_huge = false;
    if (lua_type(L, index) == LUA_TNUMBER) {
        const double number = lua_tonumber(L, index);
        uint64_t bits;
        memcpy(&bits, &number, sizeof bits);
        const bool is_small = number > -(double)EVQL_FIRST_INEXACT && number < (double)EVQL_FIRST_INEXACT;
        const bool is_whole =
            is_small && (double)(int64_t)number == number && bits != UINT64_C(1) << 63; /* -0 */
        *value = is_whole ? evq_int((int64_t)number) : evq_float(number);
        return true;
    }
    integer_box literal;
    const integer_box *box = evql_to_userdata(L, index, EVQL_BOX_META);
    if (!box && !read_literal(L, index, &literal)) return false;
    if (!box) box = &literal;
    *value = evq_int((int64_t)box->bits);
    *is_huge = !box->is_negative && box->bits > INT64_MAX;
    return true;
}

#endif
