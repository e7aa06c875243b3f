/* Lua mods. A game that was built without Lua has none. */
#ifndef ARCADE_MODS_H
#define ARCADE_MODS_H

#include <evq/lua.h>

#ifdef ARCADE_HAS_LUA
/* Runs each .lua file in `folder`, in order of name. One that fails is reported, and the others still run. */
struct lua_State *mods_open(evq_bus *bus, const char *folder);
void mods_close(struct lua_State *lua);
#else
#define mods_open(bus, folder) NULL
#define mods_close(lua) ((void)(lua))
#endif

#endif
