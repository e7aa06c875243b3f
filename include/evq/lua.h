/* The bus, for Lua 5.4 and LuaJIT 2.1. docs/scripting.md is the guide, for games and for modders.
 *
 * The binding is not in libevq, since it is compiled against the game's own Lua: link evq::lua in CMake. */
#ifndef EVQ_LUA_H
#define EVQ_LUA_H

#include "evq.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

/* Sets the global `evq`, through which scripts use `bus`. Call it outside handlers. It raises no Lua error.
 *
 * What goes wrong in a script's listener, task or step reaches the bus's error hook, as EVQ_ERROR_SCRIPT or
 * EVQ_ERROR_MEMORY.
 *
 * Several states may share a bus, and they and the bus may close in any order. Closing a state removes its
 * listeners and tasks. The types that it defined stay in the bus's memory, with their pending events, so the
 * binding's code must stay loaded for as long as the bus lives.
 *
 * The binding adds a schema `evq`, for tasks' timers, which changes no save, checksum or hello. */
evq_status evq_lua_open(struct lua_State *lua, evq_bus *bus);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#endif
