/* The `event` that a listener is given, and what a listener does with one: forwarding and answering. */
#include "state.h"

/* A userdata, since that costs a fraction of a table of nine fields. It points to nothing, so it can be kept.
 */
typedef struct script_event {
    evq_event event; /* whose pointers are never followed */
    uint64_t call;   /* the number of the call that delivers it, or 0 */
    bool is_tied;    /* its user value is the table of a query's arguments */
    char name[];
} script_event;

void evql_push_event(lua_State *L, const evq_event *event, const evql_call *call) {
    const evq_type_info *type = evql_type_of(event);
    const char *name = type->name;
    const size_t size = strlen(name) + 1;
    script_event *copy = evql_new_userdata(L, sizeof *copy + size, type->is_query);
    copy->event = *event;
    copy->call = call ? call->number : 0;
    copy->is_tied = false;
    memcpy(copy->name, name, size);
    lua_rawgeti(L, EVQL_STORE, EVQL_EVENT_META);
    lua_setmetatable(L, -2);
}

static void push_unless(lua_State *L, uint64_t value, uint64_t none) {
    if (value == none) {
        lua_pushnil(L);
    } else {
        evql_push_integer(L, value, false);
    }
}

/* Scripts read these in most listeners, so the comparisons are of constant length, which compile to no call.
 */
#define KEY_IS(name) (length == sizeof(name) - 1 && memcmp(key, name, sizeof(name) - 1) == 0)

int evql_index_event(lua_State *L) {
    static const char *const fields[] = {"target",   "time",  "name", "sender", "handle",
                                         "priority", "phase", "hops", "missed"};
    const script_event *self = lua_touserdata(L, 1);
    const evq_event *event = &self->event;
    size_t length;
    const char *key = lua_tolstring(L, 2, &length);
    if (!key) evql_raise(L, "an event's fields have names, and a %s is none", luaL_typename(L, 2));
    if (KEY_IS("target")) {
        evql_push_integer(L, event->target, false);
    } else if (KEY_IS("time")) {
        evql_push_integer(L, (uint64_t)event->time, true);
    } else if (KEY_IS("name")) {
        lua_pushstring(L, self->name);
    } else if (KEY_IS("sender")) {
        push_unless(L, event->sender, EVQ_NO_SENDER);
    } else if (KEY_IS("handle")) {
        push_unless(L, event->handle.id, 0);
    } else if (KEY_IS("priority")) {
        lua_pushinteger(L, event->priority);
    } else if (KEY_IS("phase")) {
        lua_pushstring(L, evq_get_schema(evql_check_open(L)->bus)->phases[event->phase].name);
    } else if (KEY_IS("hops")) {
        evql_push_integer(L, event->hops, false);
    } else if (KEY_IS("missed")) {
        evql_push_integer(L, event->missed, false);
    } else {
        evql_raise_unknown(L, "an event has no field", key, fields, EVQL_COUNT(fields), sizeof *fields);
    }
    return 1;
}

/* ---- Answering ---- */

static bool is_same_variant(const evq_variant *given, const evq_variant *old) {
    /* LuaJIT gives a whole float back as an integer. */
    if (!EVQL_HAS_INTEGERS && given->kind == EVQ_VARIANT_INT && old->kind == EVQ_VARIANT_FLOAT)
        return (double)given->as.integer == old->as.real;
    if (given->kind != old->kind) return false;
    if (given->kind == EVQ_VARIANT_STRING) return strcmp(given->as.string, old->as.string) == 0;
    if (given->kind == EVQ_VARIANT_BOOL) return given->as.boolean == old->as.boolean;
    return given->kind == EVQ_VARIANT_NOTHING || given->as.integer == old->as.integer;
}

static bool is_same_field(const evq_field *field, const void *given_parent, const void *old_parent);

static bool is_same_item(const evq_field *field, const void *given, const void *old) {
    if (field->kind == EVQ_KIND_STRING)
        return strcmp(*(const char *const *)given, *(const char *const *)old) == 0;
    if (field->kind == EVQ_KIND_VARIANT) return is_same_variant(given, old);
    if (field->kind != EVQ_KIND_STRUCT) return memcmp(given, old, evq_glue_item_size(field)) == 0;
    for (uint32_t i = 0; i < field->struct_info->field_count; i++) {
        if (!is_same_field(&field->struct_info->fields[i], given, old)) return false;
    }
    return true;
}

static bool is_same_field(const evq_field *field, const void *given_parent, const void *old_parent) {
    const evq_array given = evq_glue_field_items(field, given_parent),
                    old = evq_glue_field_items(field, old_parent);
    const size_t size = evq_glue_item_size(field);
    bool is_same = given.count == old.count;
    for (size_t i = 0; is_same && i < old.count; i++)
        is_same =
            is_same_item(field, (const char *)given.items + i * size, (const char *)old.items + i * size);
    return is_same;
}

/* Keeps the value at `answer` under an argument's address, in the table on top of the stack. What earlier
 * handlers of this ask answered there stays too, since another argument may have been pointed at it. */
static void keep_answer(lua_State *L, void *place, int answer) {
    const lua_Number ask = (lua_Number)evq_glue_current_ask(evql_binding_of(L)->bus);
    const int answers = lua_gettop(L), list = answers + 1;
    lua_pushlightuserdata(L, place);
    lua_rawget(L, answers);
    if (lua_istable(L, list)) lua_rawgeti(L, list, 1);
    if (!lua_istable(L, list) || lua_tonumber(L, -1) < ask || lua_tonumber(L, -1) > ask) {
        lua_settop(L, answers);
        lua_createtable(L, 2, 0);
        lua_pushnumber(L, ask);
        lua_rawseti(L, list, 1);
    }
    lua_pushvalue(L, answer);
    lua_rawseti(L, list, (int)evql_length(L, list) + 1);
    lua_pushlightuserdata(L, place);
    lua_pushvalue(L, list);
    lua_rawset(L, answers);
    lua_settop(L, answers);
}

/* An argument that the script left alone keeps the asker's own pointers. A new string or array must outlive
 * the ask, so the store keeps it, until a later ask is answered at the same address. */
void evql_answer(lua_State *L, int args, const evq_event *query) {
    const evq_type_info *type = evql_type_of(query);
    evql_scratch scratch;
    const char *given = evql_read_args_back(L, args, type, &scratch);
    lua_rawgeti(L, EVQL_STORE, EVQL_ANSWERS);
    for (uint32_t i = 0; i < type->args.field_count; i++) {
        const evq_field *field = &type->args.fields[i];
        if (is_same_field(field, given, query->args)) continue;
        char *place = (char *)query->args + field->offset;
        if (type->args.has_indirect) keep_answer(L, place, lua_gettop(L) - 1);
        memcpy(place, given + field->offset, evq_glue_field_size(field));
    }
    lua_pop(L, 2);
}

void evql_drop_answers(lua_State *L, const evq_struct_info *info, void *args) {
    lua_rawgeti(L, EVQL_STORE, EVQL_ANSWERS);
    for (uint32_t i = 0; info->has_indirect && i < info->field_count; i++) {
        lua_pushlightuserdata(L, (char *)args + info->fields[i].offset);
        lua_pushvalue(L, -1);
        lua_rawget(L, -3);
        const bool is_kept = !lua_isnil(L, -1); /* setting a key that is not there could allocate */
        lua_pop(L, is_kept ? 1 : 2);
        if (!is_kept) continue;
        lua_pushnil(L);
        lua_rawset(L, -3);
    }
    lua_pop(L, 1);
}

void evql_tie_query(lua_State *L, int args) {
    ((script_event *)lua_touserdata(L, -1))->is_tied = true;
    lua_pushvalue(L, args);
    evql_set_user_value(L, -2);
}

/* ---- Forwarding ---- */

int evql_forward(lua_State *L) {
    const evql_call *call = evql_check_open(L)->call;
    const script_event *given = evql_to_userdata(L, 1, EVQL_EVENT_META);
    if (!given) evql_raise(L, "evq.forward takes the event that is a listener's second parameter");
    const evq_target target = evql_check_target(L, 2);
    while (call && call->number != given->call) call = call->outer;
    if (!call)
        evql_raise(L, "this `%s` is not being delivered, so it cannot be forwarded: post or send it",
                   given->name);

    lua_settop(L, 2);
    if (given->is_tied) {
        evql_get_user_value(L, 1);
        evql_answer(L, 3, call->event);
    }
    const evq_flow flow = (evq_forward)(evql_bus_from_here(L), call->event, target);
    if (flow == EVQ_FAILED) evql_raise_refusal(L);
    if (given->is_tied) evql_set_args(L, evql_binding_of(L), evql_type_of(call->event), call->event->args);
    lua_pushboolean(L, flow == EVQ_CONSUME);
    return 1;
}
