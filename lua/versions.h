/* What differs between Lua 5.4 and LuaJIT. */
#ifndef EVQL_VERSIONS_H
#define EVQL_VERSIONS_H

#include <lauxlib.h>
#include <lua.h>

#if LUA_VERSION_NUM == 501
#include <luajit.h>
#define EVQL_HAS_INTEGERS 0
#define EVQL_CDATA 10 /* the type of an FFI value, which lua.h does not name */

#define evql_length lua_objlen
#define evql_get_user_value lua_getfenv
#define evql_set_user_value lua_setfenv
#define evql_new_userdata(L, size, user_values) lua_newuserdata(L, size)
#define evql_push_globals(L) lua_pushvalue(L, LUA_GLOBALSINDEX)

static inline int evql_resume(lua_State *thread, lua_State *from, int count) {
    (void)from;
    return lua_resume(thread, count);
}

static inline int evql_call_protected(lua_State *L, lua_CFunction function, void *user) {
    return lua_cpcall(L, function, user);
}

#elif LUA_VERSION_NUM >= 504
#define EVQL_HAS_INTEGERS 1
#if LUA_MAXINTEGER >> 62 == 0
#error "evq::lua needs a Lua whose integers have 64 bits"
#endif

#define evql_length lua_rawlen
#define evql_get_user_value lua_getuservalue
#define evql_set_user_value lua_setuservalue
#define evql_new_userdata lua_newuserdatauv
#define evql_push_globals lua_pushglobaltable

static inline int evql_resume(lua_State *thread, lua_State *from, int count) {
    int results;
    return lua_resume(thread, from, count, &results);
}

static inline int evql_call_protected(lua_State *L, lua_CFunction function, void *user) {
    if (!lua_checkstack(L, 2)) return LUA_ERRMEM;
    lua_pushcfunction(L, function);
    lua_pushlightuserdata(L, user);
    return lua_pcall(L, 1, 0, 0);
}

#else
#error "evq::lua needs Lua 5.4 or LuaJIT 2.1"
#endif

#endif
