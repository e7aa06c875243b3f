/* Listeners, and the one way from the bus into Lua. */
#include "state.h"

/* ---- Calling ---- */

int evql_enter(lua_State *L) {
    evql_call *call = evql_binding_of(L)->call;
    lua_rawgeti(L, EVQL_STORE, call->listener->slot);
    call->body(L, call);
    return 0;
}

/* Nothing here allocates: even the arguments' table is made within the protected call. */
EVQ_ALWAYS_INLINE evq_flow run_protected(evql_call *call) {
    evql_binding *binding = call->listener->binding;
    lua_State *L = binding->lua;
    if (!lua_checkstack(L, 2)) {
        evql_report(L, binding->bus, LUA_ERRMEM);
        return EVQ_PASS;
    }
    const int outer_mod = binding->mod;
    call->number = ++binding->last_call;
    call->outer = binding->call;
    binding->call = call;
    binding->mod = call->listener->mod;

    lua_rawgeti(L, LUA_REGISTRYINDEX, binding->traceback);
    lua_rawgeti(L, LUA_REGISTRYINDEX, binding->enter);
    const int status = lua_pcall(L, 0, 0, -2);
    if (status) evql_report(L, binding->bus, status);
    lua_pop(L, status ? 2 : 1);

    binding->call = call->outer;
    binding->mod = outer_mod;
    if (call->stand_in.id) evq_cancel(call->listener->bus, call->stand_in);
    return call->flow;
}

evq_flow evql_run(evql_call *call) {
    return run_protected(call);
}

static evq_flow hear_event(const evq_event *event, void *user) {
    evql_listener *listener = user;
    return run_protected(&(evql_call){.listener = listener, .event = event, .body = listener->body});
}

/* The body of a listener from evq.on. */
static void call_function(lua_State *L, evql_call *call) {
    const evq_event *event = call->event;
    const evq_type_info *type = evql_type_of(event);
    const bool wants_event = call->listener->wants_event;
    evql_push_args(L, call->listener->binding, type, event->args);
    if (type->is_query) {
        lua_pushvalue(L, 1);
        lua_pushvalue(L, 2);
    }
    if (wants_event) evql_push_event(L, event, call);
    if (wants_event && type->is_query) evql_tie_query(L, 2);
    lua_call(L, 1 + wants_event, 1);
    const bool is_consumed = lua_isboolean(L, -1) && lua_toboolean(L, -1);
    if (type->is_query) evql_answer(L, 2, event);
    if (is_consumed) call->flow = EVQ_CONSUME;
}

/* ---- Adding and removing ---- */

/* Setting a key that is there allocates nothing. */
static void clear_slot(evql_binding *binding, int slot) {
    lua_State *L = binding->lua;
    if (!lua_checkstack(L, 3)) return;
    lua_rawgeti(L, LUA_REGISTRYINDEX, binding->enter);
    lua_getupvalue(L, -1, 2);
    lua_pushinteger(L, binding->free_slot);
    lua_rawseti(L, -2, slot);
    lua_pop(L, 2);
    binding->free_slot = slot;
}

static void release_listener(void *user) {
    evql_listener *listener = user;
    evq_bus *bus = listener->bus;
    if (listener->binding) {
        *listener->link = listener->next;
        if (listener->next) listener->next->link = listener->link;
        clear_slot(listener->binding, listener->slot);
    }
    if (listener->timer && evql_has_timer(bus, listener->timer)) evq_cancel_target(bus, listener->timer);
    evq_glue_release(bus, listener, sizeof *listener);
}

static int fill_free_slot(lua_State *L, evql_binding *binding, int index) {
    const bool is_new = !binding->free_slot;
    const int slot = is_new ? EVQL_FIRST_SLOT + binding->slot_count : binding->free_slot;
    lua_rawgeti(L, EVQL_STORE, slot);
    lua_pushvalue(L, index);
    lua_rawseti(L, EVQL_STORE, slot);
    binding->free_slot = (int)lua_tointeger(L, -1);
    binding->slot_count += is_new;
    lua_pop(L, 1);
    return slot;
}

evql_listener *evql_listen(lua_State *L, int index, evq_type type, evq_target target, evql_body body) {
    evql_binding *binding = evql_check_open(L);
    evq_bus *bus = binding->bus;
    if (!evql_is_mod_loaded(L, binding->mod))
        evql_raise(L, "this mod has been unloaded, so it cannot listen");
    const int slot = fill_free_slot(L, binding, index);
    evql_listener *listener = evq_glue_allocate_for(bus, sizeof *listener, "a script's listener");
    evq_listener id = {0};
    if (listener && type == EVQ_NO_TYPE) id = evq_on_any(bus, target, hear_event, listener);
    if (listener && type != EVQ_NO_TYPE) id = evq_on(bus, type, target, hear_event, listener);
    if (!id.id) {
        if (listener) evq_glue_release(bus, listener, sizeof *listener);
        clear_slot(binding, slot);
        evql_raise_refusal(L);
    }
    *listener = (evql_listener){.bus = bus,
                                .binding = binding,
                                .next = binding->listeners,
                                .link = &binding->listeners,
                                .id = id,
                                .slot = slot,
                                .mod = binding->mod,
                                .body = body};
    if (listener->next) listener->next->link = &listener->next;
    binding->listeners = listener;
    evq_set_listener_release(bus, id, release_listener);
    return listener;
}

void evql_unlisten_where(evql_binding *binding, bool (*matches)(const evql_listener *, const void *),
                         const void *user) {
    for (evql_listener *listener = binding->listeners, *next; listener; listener = next) {
        next = listener->next;
        if (matches(listener, user)) evq_unlisten(binding->bus, listener->id);
    }
}

/* ---- The library ---- */

/* Whether a function could see a second argument. LuaJIT tells that only through its debug library. */
static bool takes_an_event(lua_State *L, int function) {
#if EVQL_HAS_INTEGERS
    lua_Debug info;
    lua_pushvalue(L, function);
    lua_getinfo(L, ">u", &info);
    return info.nparams > 1 || info.isvararg;
#else
    const int top = lua_gettop(L);
    bool may_take = true;
    lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
    if (lua_istable(L, top + 1) && evql_push_option(L, top + 1, "debug") && lua_istable(L, top + 2) &&
        evql_push_option(L, top + 2, "getinfo") && lua_iscfunction(L, top + 3)) {
        lua_pushvalue(L, function);
        lua_pushliteral(L, "u");
        lua_call(L, 2, 1);
        uint64_t count;
        if (lua_istable(L, top + 3) && evql_integer_option(L, top + 3, "nparams", EVQ_KIND_U8, &count))
            may_take = count > 1 || evql_bool_option(L, top + 3, "isvararg");
    }
    lua_settop(L, top);
    return may_take;
#endif
}

/* The target, the function and the options are on the stack from `first` on. */
static int listen_with_options(lua_State *L, evq_type type, int first) {
    static const char *const names[] = {"order", "once", "owner"};
    const int function = first + 1, options = first + 2;
    const evq_target target = evql_check_target(L, first);
    evql_check_type(L, function, LUA_TFUNCTION, "listener");
    uint64_t order = 0, owner = 0;
    bool is_once = false, has_owner = false;
    if (!lua_isnoneornil(L, options)) {
        evql_check_keys(L, options, "options", names, EVQL_COUNT(names), 0);
        evql_integer_option(L, options, "order", EVQ_KIND_I32, &order);
        has_owner = evql_integer_option(L, options, "owner", EVQ_KIND_U64, &owner);
        is_once = evql_bool_option(L, options, "once");
    }
    const bool wants_event = takes_an_event(L, function);
    evq_listener *id = evql_new_userdata(L, sizeof *id, 0);
    *id = (evq_listener){0};
    lua_rawgeti(L, EVQL_STORE, EVQL_LISTENER_META);
    lua_setmetatable(L, -2);

    evql_listener *listener = evql_listen(L, function, type, target, call_function);
    evq_bus *bus = listener->bus;
    listener->wants_event = wants_event;
    *id = listener->id;
    if ((order && evq_set_listener_order(bus, *id, (int32_t)order)) ||
        (has_owner && evq_set_listener_owner(bus, *id, owner)) ||
        (is_once && evq_set_listener_once(bus, *id))) {
        evq_unlisten(bus, *id);
        evql_raise_refusal(L);
    }
    return 1;
}

static int script_on(lua_State *L) {
    return listen_with_options(L, evql_check_event_type(L, 1), 2);
}

static int script_on_any(lua_State *L) {
    return listen_with_options(L, EVQ_NO_TYPE, 1);
}

/* A userdata and not a number, so that a script can remove none of the game's own listeners by mistake. */
static evq_listener check_listener(lua_State *L) {
    const evq_listener *id = evql_to_userdata(L, 1, EVQL_LISTENER_META);
    if (!id && !lua_isnoneornil(L, 1))
        evql_raise(L, "`listener` takes what evq.on returned, not a %s", luaL_typename(L, 1));
    return id ? *id : (evq_listener){0};
}

static int script_unlisten(lua_State *L) {
    lua_pushboolean(L, evq_unlisten(evql_check_open(L)->bus, check_listener(L)));
    return 1;
}

static int script_is_listening(lua_State *L) {
    lua_pushboolean(L, evq_is_listening(evql_check_open(L)->bus, check_listener(L)));
    return 1;
}

const luaL_Reg evql_listening[] = {
    {"on", script_on},
    {"on_any", script_on_any},
    {"unlisten", script_unlisten},
    {"is_listening", script_is_listening},
    {NULL, NULL},
};
