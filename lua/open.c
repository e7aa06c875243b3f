/* Joining a state to a bus, and parting them whichever closes first. */
#include <evq/lua.h>

#include "state.h"

static const evq_type_info wake_type = {
    .name = "Wake", .args = {.name = "Wake", .size = 1, .alignment = 1}, .is_local = true};
static const evq_phase_info wake_phase = {.name = "main"};
static const evq_schema wake_schema = {.abi_version = EVQ_ABI_VERSION,
                                       .name = "evq",
                                       .types = &wake_type,
                                       .type_count = 1,
                                       .phases = &wake_phase,
                                       .phase_count = 1};

evql_binding *evql_check_open(lua_State *L) {
    evql_binding *binding = evql_binding_of(L);
    if (!binding->bus) evql_raise(L, "the bus has been destroyed");
    return binding;
}

void *evql_to_userdata(lua_State *L, int index, int meta) {
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) return NULL;
    lua_rawgeti(L, EVQL_STORE, meta);
    const bool is_ours = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return is_ours ? lua_touserdata(L, index) : NULL;
}

/* ---- Closing ---- */

/* Setting a key that is there to nil allocates nothing, whereas luaL_unref may. */
static void drop_store(lua_State *L, const evql_binding *binding) {
    const int references[] = {binding->enter, binding->traceback};
    for (size_t i = 0; i < EVQL_COUNT(references); i++) {
        if (!references[i] || !lua_checkstack(L, 1)) continue;
        lua_pushnil(L);
        lua_rawseti(L, LUA_REGISTRYINDEX, references[i]);
    }
}

static int close_binding(lua_State *L) {
    evql_binding *binding = evql_binding_of(L);
    evq_bus *bus = binding->bus;
    if (!bus) return 0;
    binding->bus = NULL;
    evql_binding **link = &binding->shared->bindings;
    while (*link != binding) link = &(*link)->next;
    *link = binding->next;

    for (evql_definition *each = binding->shared->definitions; each; each = each->older) {
        if (each->binding != binding) continue;
        each->binding = NULL;
        each->is_replaceable = true;
    }
    while (binding->listeners) {
        evql_listener *listener = binding->listeners;
        binding->listeners = listener->next;
        if (listener->next) listener->next->link = &binding->listeners;
        listener->binding = NULL;
        evq_unlisten(bus, listener->id);
    }
    return 0;
}

/* The bus has released every listener by now, and will free the rest with its own memory. */
static void release_shared(evq_glue_attachment *attachment) {
    evql_shared *shared = (evql_shared *)attachment;
    for (evql_binding *binding = shared->bindings; binding; binding = binding->next) {
        binding->bus = NULL;
        drop_store(binding->lua, binding);
    }
}

/* ---- Opening ---- */

static evql_shared *attach_shared(evq_bus *bus) {
    evq_glue_attachment **place = evq_glue_attachment_place(bus, "evq_lua_open");
    if (!place || *place) return place ? (evql_shared *)*place : NULL;
    evql_shared *shared = evq_glue_allocate_for(bus, sizeof *shared, "the Lua binding");
    if (!shared) return NULL;
    if (evq_add_schema(bus, &wake_schema) != EVQ_OK) {
        evq_glue_release(bus, shared, sizeof *shared);
        return NULL;
    }
    *shared = (evql_shared){.attachment = {release_shared}, .bus = bus};
    *place = &shared->attachment;
    return shared;
}

/* While the library is being made, these are on the stack. */
enum { AT_OPENING = 1, AT_BINDING, AT_STORE, AT_LIBRARY };

static void push_function(lua_State *L, lua_CFunction function) {
    lua_pushvalue(L, AT_BINDING);
    lua_pushvalue(L, AT_STORE);
    lua_pushcclosure(L, function, 2);
}

/* Scripts can neither get nor replace such a metatable, so its function can trust its first argument. */
static void push_metatable(lua_State *L, const char *name, const char *event, lua_CFunction function) {
    lua_createtable(L, 0, 3);
    lua_pushstring(L, name);
    lua_setfield(L, -2, "__metatable");
    lua_pushstring(L, name);
    lua_setfield(L, -2, "__name");
    if (!function) return;
    push_function(L, function);
    lua_setfield(L, -2, event);
}

static void store_table(lua_State *L, int slot, const char *weakness) {
    lua_newtable(L);
    if (weakness) {
        lua_createtable(L, 0, 1);
        lua_pushstring(L, weakness);
        lua_setfield(L, -2, "__mode");
        lua_setmetatable(L, -2);
    }
    lua_rawseti(L, AT_STORE, slot);
}

static int add_traceback(lua_State *L) {
    evql_push_traceback(L, L);
    return 1;
}

static void fill_store(lua_State *L, evql_binding *binding) {
    for (int index = 1; index < EVQL_FIRST_SLOT; index++) { /* with no gaps, Lua keeps it as an array */
        lua_pushboolean(L, false);
        lua_rawseti(L, AT_STORE, index);
    }
#if EVQL_HAS_INTEGERS
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD); /* which has the game's debug hook, if any */
#else
    lua_newthread(L); /* LuaJIT does not tell its main thread, and has one hook for all */
#endif
    binding->lua = lua_tothread(L, -1);
    lua_rawseti(L, AT_STORE, EVQL_THREAD);
    push_metatable(L, "evq.Event", "__index", evql_index_event);
    lua_rawseti(L, AT_STORE, EVQL_EVENT_META);
    push_metatable(L, "evq.Listener", NULL, NULL);
    lua_rawseti(L, AT_STORE, EVQL_LISTENER_META);
    push_metatable(L, "evq.Integer", "__tostring", evql_box_text);
    lua_rawseti(L, AT_STORE, EVQL_BOX_META);
    store_table(L, EVQL_BOXES, "v");
    store_table(L, EVQL_TASKS, "k");
    store_table(L, EVQL_MODS, NULL);
    store_table(L, EVQL_ANSWERS, NULL);
}

static int make_all(lua_State *L) {
    evql_push_integer(L, EVQ_ALL, false);
    lua_pushvalue(L, -1);
    lua_rawseti(L, EVQL_STORE, EVQL_BOX_ALL);
    return 1;
}

static void fill_library(lua_State *L) {
    const luaL_Reg *const parts[] = {evql_listening, evql_verbs, evql_tasks, evql_sequences, evql_mods, NULL};
    for (size_t i = 0; parts[i]; i++) {
        for (const luaL_Reg *entry = parts[i]; entry->name; entry++) {
            push_function(L, entry->func);
            lua_setfield(L, AT_LIBRARY, entry->name);
        }
    }
    push_function(L, make_all);
    lua_call(L, 0, 1);
    lua_setfield(L, AT_LIBRARY, "ALL");
    lua_pushboolean(L, false);
    lua_setfield(L, AT_LIBRARY, "PASS");
    lua_pushboolean(L, true);
    lua_setfield(L, AT_LIBRARY, "CONSUME");
}

/* It gives the binding to its caller as soon as the registry holds the store, since a later step can fail. */
static int open_library(lua_State *L) {
    evql_binding **opened = lua_touserdata(L, AT_OPENING);
    evql_binding *binding = evql_new_userdata(L, sizeof *binding, 0);
    *binding = (evql_binding){0};
    lua_createtable(L, EVQL_FIRST_SLOT, 0);
    lua_newtable(L);
    push_metatable(L, "evq", "__gc", close_binding);
    lua_setmetatable(L, AT_BINDING);
    fill_store(L, binding);
    fill_library(L);

    push_function(L, evql_enter);
    binding->enter = luaL_ref(L, LUA_REGISTRYINDEX);
    *opened = binding;
    push_function(L, add_traceback);
    binding->traceback = luaL_ref(L, LUA_REGISTRYINDEX);
    evql_push_globals(L);
    lua_pushliteral(L, "evq");
    lua_pushvalue(L, AT_LIBRARY);
    lua_rawset(L, -3);
    return 0;
}

evq_status evq_lua_open(lua_State *lua, evq_bus *bus) {
    if (!bus) return EVQ_ERROR_ARGUMENT;
    if (!lua) return evq_glue_report(bus, EVQ_ERROR_ARGUMENT, "evq_lua_open: the state is NULL");
    evql_shared *shared = attach_shared(bus);
    if (!shared) return evq_last_error(bus)->status;

    evql_binding *binding = NULL;
    const int top = lua_gettop(lua);
    const int status = evql_call_protected(lua, open_library, &binding);
    lua_settop(lua, top);
    if (status || !binding) {
        if (binding) drop_store(lua, binding);
        return evq_glue_report(bus, EVQ_ERROR_MEMORY, "evq_lua_open: Lua is out of memory");
    }
    binding->bus = bus;
    binding->shared = shared;
    binding->next = shared->bindings;
    shared->bindings = binding;
    return EVQ_OK;
}
