/* The functions that are one call of the bus each. Those that a macro wraps are called in brackets, so that a
 * trace shows the script's line and not this file's. */
#include "state.h"

static evq_bus *bus_of(lua_State *L) {
    return evql_check_open(L)->bus;
}

/* ---- Posting, sending and asking ---- */

typedef struct request {
    evq_type type;
    evq_target target;
    void *args;
    evql_scratch scratch;
} request;

static const evq_type_info *type_info(lua_State *L, evq_type type) {
    return &evq_get_schema(bus_of(L))->types[type];
}

static void read_request(lua_State *L, request *made) {
    lua_settop(L, 4);
    made->type = evql_check_event_type(L, 1);
    made->target = evql_check_target(L, 2);
    made->args = evql_read_args(L, 3, type_info(L, made->type), &made->scratch);
}

static int script_post(lua_State *L) {
    const evq_when when = evql_check_when(L, 4);
    request made;
    read_request(L, &made);
    const evq_handle handle = (evq_post)(evql_bus_from_here(L), made.type, made.target, made.args, when);
    if (!handle.id) evql_raise_refusal(L);
    evql_push_integer(L, handle.id, false);
    return 1;
}

static int push_verdict(lua_State *L, evq_flow flow) {
    if (flow == EVQ_FAILED) evql_raise_refusal(L);
    lua_pushboolean(L, flow == EVQ_CONSUME);
    return 1;
}

static int script_send(lua_State *L) {
    request made;
    read_request(L, &made);
    return push_verdict(L, (evq_send)(evql_bus_from_here(L), made.type, made.target, made.args));
}

static int script_ask(lua_State *L) {
    request made;
    read_request(L, &made);
    const evq_type_info info = *type_info(L, made.type);
    push_verdict(L, (evq_ask)(evql_bus_from_here(L), made.type, made.target, made.args));
    evql_push_args(L, evql_binding_of(L), &info, made.args);
    evql_drop_answers(L, &info.args, made.args);
    lua_insert(L, -2);
    return 2;
}

/* ---- One pending event ---- */

static evq_handle check_handle(lua_State *L) {
    return (evq_handle){lua_isnoneornil(L, 1) ? 0 : evql_check_integer(L, 1, EVQ_KIND_U64, "handle")};
}

static int push_outcome(lua_State *L, evq_status status) {
    if (status != EVQ_OK && status != EVQ_STALE) evql_raise_refusal(L);
    lua_pushboolean(L, status == EVQ_OK);
    return 1;
}

static int script_cancel(lua_State *L) {
    lua_pushboolean(L, evq_cancel(bus_of(L), check_handle(L)));
    return 1;
}

static int script_reschedule(lua_State *L) {
    const evq_handle handle = check_handle(L);
    const evq_when when = evql_check_when(L, 2);
    return push_outcome(L, evq_reschedule(bus_of(L), handle, when));
}

static int script_pause(lua_State *L) {
    return push_outcome(L, evq_pause(bus_of(L), check_handle(L)));
}

static int script_resume(lua_State *L) {
    return push_outcome(L, evq_resume(bus_of(L), check_handle(L)));
}

static int script_is_pending(lua_State *L) {
    lua_pushboolean(L, evq_is_pending(bus_of(L), check_handle(L)));
    return 1;
}

static int script_time_left(lua_State *L) {
    const evq_time left = evq_time_left(bus_of(L), check_handle(L));
    if (left < 0) {
        lua_pushnil(L);
    } else {
        evql_push_integer(L, (uint64_t)left, true);
    }
    return 1;
}

/* ---- Many pending events ---- */

static int push_count(lua_State *L, size_t count) {
    evql_push_integer(L, count, false);
    return 1;
}

static evq_target check_one_target(lua_State *L) {
    const evq_target target = evql_check_target(L, 1);
    if (target == EVQ_ALL) evql_raise(L, "this takes one target, not evq.ALL");
    return target;
}

/* A nil that is passed is refused, and does not mean every target: it is likely a mistake. */
static int script_cancel_type(lua_State *L) {
    const evq_type type = evql_check_event_type(L, 1);
    if (lua_isnone(L, 2)) return push_count(L, evq_cancel_type(bus_of(L), type));
    return push_count(L, evq_cancel_type_target(bus_of(L), type, evql_check_target(L, 2)));
}

static int script_cancel_target(lua_State *L) {
    return push_count(L, evq_cancel_target(bus_of(L), evql_check_target(L, 1)));
}

static int script_cancel_sender(lua_State *L) {
    return push_count(L, evq_cancel_sender(bus_of(L), check_one_target(L)));
}

static int script_pause_target(lua_State *L) {
    return push_count(L, evq_pause_target(bus_of(L), evql_check_target(L, 1)));
}

static int script_resume_target(lua_State *L) {
    return push_count(L, evq_resume_target(bus_of(L), evql_check_target(L, 1)));
}

static int script_forget(lua_State *L) {
    evq_forget(bus_of(L), check_one_target(L));
    return 0;
}

/* The event's arguments are on top of the stack, and its entry replaces them. */
static void push_entry(lua_State *L, const evq_pending *pending) {
    lua_createtable(L, 0, 5);
    lua_insert(L, -2);
    lua_setfield(L, -2, "args");
    evql_push_event(L, &pending->event, NULL);
    lua_setfield(L, -2, "event");
    evql_push_integer(L, (uint64_t)pending->time_left, true);
    lua_setfield(L, -2, "time_left");
    lua_pushboolean(L, pending->is_paused);
    lua_setfield(L, -2, "is_paused");
    if (!pending->period) return;
    evql_push_integer(L, (uint64_t)pending->period, true);
    lua_setfield(L, -2, "every");
}

static int script_pending(lua_State *L) {
    evql_search search = {.is_everywhere = lua_isnone(L, 1)};
    if (!search.is_everywhere) search.target = evql_check_target(L, 1);
    const evq_handle *handle = evql_push_handles(L, search);
    lua_newtable(L);
    for (int count = 0; handle->id; handle++) {
        evq_pending pending;
        if (!evql_push_pending(L, *handle, &pending)) continue;
        push_entry(L, &pending);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

static int script_now(lua_State *L) {
    const evq_phase phase = lua_isnoneornil(L, 1) ? 0 : evql_check_phase(L, 1);
    evql_push_integer(L, (uint64_t)evq_now(bus_of(L), phase), true);
    return 1;
}

const luaL_Reg evql_verbs[] = {
    {"post", script_post},
    {"send", script_send},
    {"ask", script_ask},
    {"forward", evql_forward},
    {"cancel", script_cancel},
    {"reschedule", script_reschedule},
    {"pause", script_pause},
    {"resume", script_resume},
    {"is_pending", script_is_pending},
    {"time_left", script_time_left},
    {"cancel_type", script_cancel_type},
    {"cancel_target", script_cancel_target},
    {"cancel_sender", script_cancel_sender},
    {"pause_target", script_pause_target},
    {"resume_target", script_resume_target},
    {"forget", script_forget},
    {"pending", script_pending},
    {"now", script_now},
    {NULL, NULL},
};
