#define _POSIX_C_SOURCE 200809L /* for scandir */

#include "mods.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lauxlib.h>
#include <lualib.h>

static int is_script(const struct dirent *entry) {
    const char *extension = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && extension && strcmp(extension, ".lua") == 0;
}

/* evq.load takes away what a mod had set up if it fails half way. */
static void load_mod(lua_State *lua, const char *folder, const char *name) {
    lua_getglobal(lua, "evq");
    lua_getfield(lua, -1, "load");
    const char *path = lua_pushfstring(lua, "%s/%s", folder, name);
    if (luaL_loadfile(lua, path) || lua_pcall(lua, 2, 0, 0))
        fprintf(stderr, "evq-arcade: %s is left out: %s\n", name, lua_tostring(lua, -1));
    lua_settop(lua, 0);
}

lua_State *mods_open(evq_bus *bus, const char *folder) {
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_script, alphasort);
    if (count < 0) {
        perror(folder);
        return NULL;
    }
    lua_State *lua = luaL_newstate();
    if (lua) luaL_openlibs(lua);
    const bool is_open = evq_lua_open(lua, bus) == EVQ_OK;
    for (int i = 0; i < count; i++) {
        if (is_open) load_mod(lua, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return lua;
}

void mods_close(lua_State *lua) {
    if (lua) lua_close(lua);
}
