#include "host.h"

#include <stdio.h>
#include <stdlib.h>

#include <evq/json.h>
#include <evq/save.h>
#include <evq/snapshot.h>
#include <lualib.h>

const char cutscene[] = "heard = {}\n"
                        "evq.define('film', {Scene = {{'step', 'string'}, {'who', 'string'}}})\n"
                        "local function note(args, event)\n"
                        "  heard[#heard + 1] = args.who .. event.time\n"
                        "  evq.post('Say', 1, {line = args.step})\n"
                        "end\n"
                        "evq.sequence('film.Scene', {{'a', note}, {'b', note, after = 100},\n"
                        "                            {'c', note, wait_for = 'DoorOpened'}})\n";

static void append_line(char *text, size_t capacity, const char *line) {
    const size_t length = strlen(text);
    snprintf(text + length, capacity - length, "%s\n", line);
}

static void note_error(const evq_error *error, void *user) {
    host *game = user;
    append_line(game->errors, sizeof game->errors, error->message);
}

static evq_flow note_json(const evq_event *event, void *user) {
    host *game = user;
    char line[1024];
    if (!evq_json_write(event, line, sizeof line, NULL, NULL))
        append_line(game->json, sizeof game->json, line);
    return EVQ_PASS;
}

static void *allocate(void *user, void *old, size_t old_size, size_t size) {
    host *game = user;
    if (!size) {
        free(old);
        return NULL;
    }
    if ((!old || size > old_size) && game->allocations_left >= 0) {
        if (!game->allocations_left) return NULL;
        game->allocations_left--;
    }
    return realloc(old, size);
}

static host *host_of(lua_State *L) {
    return lua_touserdata(L, lua_upvalueindex(1));
}

static int push_success(lua_State *L, evq_status status) {
    lua_pushboolean(L, status == EVQ_OK);
    return 1;
}

static int take_text(lua_State *L, char *text) {
    lua_pushstring(L, text);
    *text = '\0';
    return 1;
}

static int dispatch(lua_State *L) {
    const evq_phase phase =
        lua_isnone(L, 2) ? EVQ_ALL_PHASES : evq_find_phase(&game_schema, lua_tostring(L, 2));
    return push_success(L, evq_dispatch_phase(host_of(L)->bus, phase, (evq_time)luaL_checkinteger(L, 1)));
}

static int errors(lua_State *L) {
    return take_text(L, host_of(L)->errors);
}

/* Dispatches up to a time, and returns what a C listener heard, as JSON. */
static int overhear(lua_State *L) {
    host *game = host_of(L);
    const evq_listener listener = evq_on_any(game->bus, EVQ_ALL, note_json, game);
    dispatch(L);
    evq_unlisten(game->bus, listener);
    return take_text(L, game->json);
}

static int post_json(lua_State *L) {
    const char *text = luaL_checkstring(L, 1);
    lua_pushboolean(L, evq_json_post(host_of(L)->bus, text, strlen(text)).id != 0);
    return 1;
}

static int listeners(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)evq_get_stats(host_of(L)->bus).listeners);
    return 1;
}

static int snapshot(lua_State *L) {
    const size_t size = evq_snapshot_size(host_of(L)->bus);
    void *bytes = lua_newuserdata(L, size);
    evq_snapshot(host_of(L)->bus, bytes, size);
    lua_pushlstring(L, bytes, size);
    return 1;
}

static int restore(lua_State *L) {
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    return push_success(L, evq_restore(host_of(L)->bus, bytes, size));
}

static int save(lua_State *L) {
    char bytes[8192];
    evq_save_info info;
    evq_save(host_of(L)->bus, bytes, sizeof bytes, &info);
    lua_pushlstring(L, bytes, (size_t)info.size);
    return 1;
}

static int load(lua_State *L) {
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    return push_success(L, evq_load(host_of(L)->bus, bytes, size, NULL, NULL));
}

lua_State *host_new_state(host *game) {
    lua_State *L = lua_newstate(allocate, game);
    assert_non_null(L);
    luaL_openlibs(L);
    return L;
}

void host_open_lua(host *game) {
    static const luaL_Reg functions[] = {{"dispatch", dispatch},   {"errors", errors},
                                         {"overhear", overhear},   {"post_json", post_json},
                                         {"listeners", listeners}, {"snapshot", snapshot},
                                         {"restore", restore},     {"save", save},
                                         {"load", load},           {NULL, NULL}};
    lua_State *L = game->lua = host_new_state(game);
    assert_int_equal(evq_lua_open(L, game->bus), EVQ_OK);
    assert_int_equal(lua_gettop(L), 0);
    lua_newtable(L);
    lua_pushlightuserdata(L, game);
    luaL_setfuncs(L, functions, 1);
    lua_pushliteral(L, EVQ_TEST_DIR);
    lua_setfield(L, -2, "folder");
    lua_pushlightuserdata(L, game);
    lua_setfield(L, -2, "pointer");
    lua_setglobal(L, "host");
    host_call(game, luaL_loadfile(L, EVQ_TEST_DIR "/checks.lua"));
}

void host_start(host *game) {
    *game = (host){.allocations_left = -1};
    game->bus = evq_create(&game_schema, &(evq_config){.on_error = note_error, .error_user = game});
    host_open_lua(game);
}

void host_close_lua(host *game) {
    if (game->lua) lua_close(game->lua);
    game->lua = NULL;
}

void host_end(host *game) {
    host_close_lua(game);
    assert_string_equal(game->errors, "");
    assert_int_equal(evq_get_stats(game->bus).listeners, 0);
    evq_destroy(game->bus);
}

void host_call(host *game, int status) {
    if (status || lua_pcall(game->lua, 0, 0, 0))
        fail_msg("%s\n%s", lua_tostring(game->lua, -1), game->errors);
}

void host_run(host *game, const char *script) {
    host_call(game, luaL_loadbuffer(game->lua, script, strlen(script), "@mod.lua"));
}
