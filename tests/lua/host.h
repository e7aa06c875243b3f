/* A game for scripts to run in. They see it as the global `host`, which has the calls that are not theirs to
 * make. */
#ifndef EVQ_TESTS_LUA_HOST_H
#define EVQ_TESTS_LUA_HOST_H

#include <evq/lua.h>
#include <lauxlib.h>

#include "scripted_events.h"
#include "support/testing.h"

typedef struct host {
    evq_bus *bus;
    lua_State *lua;
    char errors[4096];     /* what the error hook has heard, a line each */
    char json[4096];       /* what a C listener has, once a script asks */
    long allocations_left; /* until Lua's begin to fail; below 0, they never do */
} host;

void host_start(host *game);
void host_open_lua(host *game);
void host_close_lua(host *game);

/* Also checks that no error went unexpected, and that the state left no listener. */
void host_end(host *game);

/* Fails the test if the script does. */
void host_run(host *game, const char *script);
void host_call(host *game, int status);

/* A state with the standard libraries alone. */
lua_State *host_new_state(host *game);

/* A mod whose sequence, film.Scene, notes each step in the list `heard`. */
extern const char cutscene[];

int run_stored_tests(void);

#endif
