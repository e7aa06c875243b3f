/* Telling a script, or the game, what went wrong and where. */
#include <stdio.h>
#include <stdlib.h>

#include "state.h"

/* The innermost function that is written in Lua. It need not be the caller, which may be `pcall`. */
static bool find_script_line(lua_State *L, lua_Debug *frame) {
    for (int level = 1; lua_getstack(L, level, frame); level++) {
        lua_getinfo(L, "Sl", frame);
        if (frame->currentline > 0) return true;
    }
    return false;
}

void evql_raise(lua_State *L, const char *format, ...) {
    lua_Debug frame;
    luaL_checkstack(L, 2, NULL);
    const bool has_line = find_script_line(L, &frame);
    if (has_line) lua_pushfstring(L, "%s:%d: ", frame.short_src, frame.currentline);
    va_list values;
    va_start(values, format);
    lua_pushvfstring(L, format, values);
    va_end(values);
    lua_concat(L, 1 + has_line);
    lua_error(L);
    abort(); /* never reached, though lua.h does not say so */
}

void evql_raise_refusal(lua_State *L) {
    const evq_error error = *evq_last_error(evql_binding_of(L)->bus);
    evql_raise(L, "%s", error.message);
}

void evql_raise_unknown(lua_State *L, const char *opening, const char *name, const void *table, size_t count,
                        size_t entry_size) {
    evq_error error = {EVQ_ERROR_NAME, ""};
    evq_glue_append_unknown(&error, name, table, count, entry_size);
    evql_raise(L, "%s %s", opening, error.message);
}

/* ---- Tracebacks ----
 *
 * The error hook takes one short line, so a frame is only a file's own name, a line and a function. */

enum { LONGEST_ERROR_TEXT = 170 };

static const char *without_folders(const lua_Debug *frame) {
    const char *name = frame->short_src;
    for (const char *at = name; frame->source[0] == '@' && *at; at++) {
        if (*at == '/' || *at == '\\') name = at + 1;
    }
    return name;
}

static const char *error_text(lua_State *L) {
    const int index = lua_gettop(L);
    if (lua_isstring(L, index) || (luaL_callmeta(L, index, "__tostring") && lua_isstring(L, -1)))
        return lua_tostring(L, -1);
    return lua_pushfstring(L, "a script raised a %s as an error", luaL_typename(L, index));
}

void evql_push_traceback(lua_State *L, lua_State *thread) {
    char line[2 * sizeof(evq_error)];
    const char *text = error_text(L);
    int shown = 0;
    while (text[shown] && shown < LONGEST_ERROR_TEXT) shown++;
    while (shown && (text[shown] & 0xc0) == 0x80) shown--; /* not within a character of UTF-8 */
    int length = snprintf(line, sizeof line, "%.*s%s", shown, text, text[shown] ? "..." : "");
    const char *separator = "; stack traceback: ";
    lua_Debug frame;
    for (int level = 0; length < (int)sizeof(evq_error) && lua_getstack(thread, level, &frame); level++) {
        lua_getinfo(thread, "Sln", &frame);
        if (frame.currentline <= 0) continue;
        length += snprintf(line + length, sizeof line - (size_t)length, "%s%s:%d%s%.40s", separator,
                           without_folders(&frame), frame.currentline, frame.name ? " in " : "",
                           frame.name ? frame.name : "");
        separator = ", ";
    }
    for (char *at = line; *at; at++) {
        if ((unsigned char)*at < ' ') *at = ' ';
    }
    lua_pushstring(L, line);
}

void evql_report(lua_State *L, evq_bus *bus, int status) {
    if (status == LUA_ERRMEM) {
        evq_glue_report(bus, EVQ_ERROR_MEMORY,
                        "Lua has not enough memory to run a script's listener or task");
    } else {
        const bool is_text = lua_type(L, -1) == LUA_TSTRING;
        evq_glue_report(bus, EVQ_ERROR_SCRIPT, is_text ? lua_tostring(L, -1) : "a script failed");
    }
}

/* ---- Places, for traces and logs ---- */

/* A copy that lasts as long as the bus. Chunks made from strings have no end of names, so they share one. */
static const char *lasting_name(evql_shared *shared, const lua_Debug *frame) {
    if (frame->source[0] != '@' && frame->source[0] != '=') return "lua";
    for (const evql_file *file = shared->files; file; file = file->next) {
        if (strcmp(file->name, frame->short_src) == 0) return file->name;
    }
    evql_file *file = evq_glue_allocate_for(shared->bus, sizeof *file, "a script's name");
    if (!file) return "lua";
    file->next = shared->files;
    shared->files = file;
    return memcpy(file->name, frame->short_src, sizeof file->name);
}

evq_bus *evql_bus_from_here(lua_State *L) {
    const evql_binding *binding = evql_check_open(L);
    lua_Debug frame;
    const evq_bus_head *head = (const void *)binding->bus;
    if (!head->is_observed || !find_script_line(L, &frame)) return binding->bus;
    return evq_called_from(binding->bus, lasting_name(binding->shared, &frame), frame.currentline);
}
