/* Mods, and the schemas that they define.
 *
 * Each load of a mod has a number. Listeners and definitions carry that of the code that made them, and code
 * that a listener runs has the listener's. */
#include "state.h"

enum { DEEPEST_NESTING = 64 };

void evql_check_nesting(lua_State *L) {
    if (evql_binding_of(L)->nesting < DEEPEST_NESTING) return;
    evql_raise(L, "tasks and mods are nested past the limit of %d", DEEPEST_NESTING);
}

/* ---- Definitions ---- */

static const evq_schema *module_named(const evq_bus *bus, const char *name) {
    const evq_schema *view = evq_get_schema(bus);
    for (uint32_t i = 0; i < view->module_count; i++) {
        if (strcmp(view->modules[i].schema->name, name) == 0) return view->modules[i].schema;
    }
    return NULL;
}

static bool is_on_bus(const evq_bus *bus, const evql_definition *definition) {
    return module_named(bus, definition->schema->name) == definition->schema;
}

static uint64_t stir_hash(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* A hash of a value, whatever order its tables are walked in. It has been built, so it holds no cycle. */
static uint64_t hash_value(lua_State *L, int index) {
    uint64_t hash = (uint64_t)lua_type(L, index);
    evq_variant number;
    bool is_huge;
    luaL_checkstack(L, 4, NULL);
    if (evql_to_number(L, index, &number, &is_huge))
        return stir_hash(number.kind, (uint64_t)number.as.integer);
    if (lua_type(L, index) == LUA_TSTRING) {
        for (const char *text = lua_tostring(L, index); *text; text++) hash = stir_hash(hash, (uint8_t)*text);
    } else if (lua_istable(L, index)) {
        for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
            const int value = lua_gettop(L);
            hash += stir_hash(stir_hash(0, hash_value(L, value - 1)), hash_value(L, value));
        }
    }
    return stir_hash(hash, (uint64_t)lua_toboolean(L, index));
}

static void *allocate_from_bus(size_t size, void *bus) {
    return evq_glue_allocate_for(bus, size, "a script's types");
}

static void release_to_bus(void *memory, size_t size, void *bus) {
    evq_glue_release(bus, memory, size);
}

/* Where the definition of a namespace is in the list, or else the list's end. */
static evql_definition **find_definition(evql_shared *shared, const char *name) {
    evql_definition **link = &shared->definitions;
    while (*link && strcmp((*link)->schema->name, name) != 0) link = &(*link)->older;
    return link;
}

/* Takes the place of any earlier definition, which is no longer on the bus. */
static void add_definition(lua_State *L, evql_definition *made) {
    evql_shared *shared = made->binding->shared;
    evql_definition *kept = allocate_from_bus(sizeof *kept, shared->bus);
    if (!kept) evql_raise_refusal(L);
    if (evq_add_schema(shared->bus, made->schema) != EVQ_OK) {
        evq_glue_release(shared->bus, kept, sizeof *kept);
        evql_raise_refusal(L);
    }
    evql_definition **link = find_definition(shared, made->schema->name), *old = *link;
    if (old) {
        *link = old->older;
        evq_builder_destroy(old->builder);
        evq_glue_release(shared->bus, old, sizeof *old);
    }
    *kept = *made;
    kept->older = shared->definitions;
    shared->definitions = kept;
    made->builder = NULL;
}

static bool derives_from(const evq_schema *schema, const char *space) {
    const size_t length = strlen(space);
    for (const evq_type_info *type = schema->types; type < schema->types + schema->type_count; type++) {
        if (type->base && strncmp(type->base->name, space, length) == 0 && type->base->name[length] == '.')
            return true;
    }
    return false;
}

/* What may leave the bus with a schema that it derives from: whatever waits to be defined again, and whatever
 * belongs to a mod that is being unloaded, but nothing that the schema's replacement derives from. */
typedef struct removal {
    evql_binding *binding;
    int mod;                       /* or 0 */
    const evq_schema *replacement; /* or NULL */
} removal;

static bool is_unloaded_by(const removal *r, const evql_definition *definition) {
    return r->mod && definition->binding == r->binding && definition->mod == r->mod;
}

/* The first schema from `*at` on that derives from `schema`, or NULL. */
static const evq_schema *next_heir(const evq_bus *bus, const evq_schema *schema, uint32_t *at) {
    for (const evq_schema *view = evq_get_schema(bus); *at < view->module_count;) {
        const evq_schema *heir = view->modules[(*at)++].schema;
        if (heir != schema && derives_from(heir, schema->name)) return heir;
    }
    return NULL;
}

static void check_heirs(lua_State *L, const removal *r, const evq_schema *schema) {
    uint32_t at = 0;
    for (const evq_schema *heir; (heir = next_heir(r->binding->bus, schema, &at)) != NULL;) {
        const evql_definition *definition = *find_definition(r->binding->shared, heir->name);
        const bool may_go = definition && definition->schema == heir &&
                            (definition->is_replaceable || is_unloaded_by(r, definition));
        if (!may_go || (r->replacement && derives_from(r->replacement, heir->name)))
            evql_raise(L, "cannot remove schema `%s`: `%s` needs it", schema->name, heir->name);
        check_heirs(L, r, heir);
    }
}

static void remove_with_heirs(lua_State *L, evq_bus *bus, const evq_schema *schema) {
    for (const evq_schema *heir; (heir = next_heir(bus, schema, &(uint32_t){0})) != NULL;)
        remove_with_heirs(L, bus, heir);
    if (evq_remove_schema(bus, schema) != EVQ_OK) evql_raise_refusal(L);
}

/* In protected mode. The builder is the caller's to destroy, unless this takes it. */
static int build_and_add(lua_State *L) {
    enum { NAME = 1, DECLARATIONS, MADE };
    const char *name = lua_tostring(L, NAME);
    evql_definition *made = lua_touserdata(L, MADE);
    made->schema = evql_build_schema(L, DECLARATIONS, name, made->builder);
    made->signature = stir_hash(hash_value(L, DECLARATIONS), made->schema->fingerprint);

    evq_bus *bus = evql_check_open(L)->bus;
    evql_definition *old = *find_definition(made->binding->shared, name);
    if (old && is_on_bus(bus, old)) {
        if (old->signature == made->signature) {
            if (!old->is_replaceable) return 0;
            old->binding = made->binding;
            old->mod = made->mod;
            old->is_replaceable = false;
            return 0;
        }
        if (!old->is_replaceable) evql_raise(L, "`%s` is already defined, with other declarations", name);
        check_heirs(L, &(removal){made->binding, 0, made->schema}, old->schema);
        remove_with_heirs(L, bus, old->schema);
    }
    if (module_named(bus, name)) evql_raise(L, "the bus already has a schema named `%s`", name);
    add_definition(L, made);
    return 0;
}

static int script_define(lua_State *L) {
    evql_binding *binding = evql_check_open(L);
    const char *name = evql_check_string(L, 1, "namespace");
    evql_check_type(L, 2, LUA_TTABLE, "declarations");
    lua_settop(L, 2);
    evql_definition made = {.binding = binding, .mod = binding->mod};
    lua_pushlightuserdata(L, &made);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, EVQL_STORE);
    lua_pushcclosure(L, build_and_add, 2);
    lua_insert(L, 1);

    evq_error error;
    const evq_allocator allocator = {allocate_from_bus, release_to_bus, binding->bus};
    made.builder = evq_builder_create(name, evq_get_schema(binding->bus), &allocator, &error);
    if (!made.builder) evql_raise(L, "%s", error.message);
    const int status = lua_pcall(L, 3, 0, 0);
    evq_builder_destroy(made.builder);
    return status ? lua_error(L) : 0;
}

/* ---- Loading and unloading ---- */

bool evql_is_mod_loaded(lua_State *L, int mod) {
    if (!mod) return true;
    lua_rawgeti(L, EVQL_STORE, EVQL_MODS);
    lua_rawgeti(L, -1, mod);
    const bool is_loaded = lua_toboolean(L, -1);
    lua_pop(L, 2);
    return is_loaded;
}

/* Pushes the table of mods, and returns the number of the one named by the first parameter, or 0. */
static int find_mod(lua_State *L) {
    const char *name = evql_check_string(L, 1, "name");
    lua_rawgeti(L, EVQL_STORE, EVQL_MODS);
    lua_getfield(L, -1, name);
    const int mod = (int)lua_tointeger(L, -1);
    lua_pop(L, 1);
    return mod;
}

static bool belongs_to_mod(const evql_listener *listener, const void *mod) {
    return listener->mod == *(const int *)mod;
}

/* Ends its listeners, tasks and sequences. */
static void silence_mod(lua_State *L, int mod) {
    lua_rawgeti(L, EVQL_STORE, EVQL_MODS);
    lua_pushnil(L);
    lua_rawseti(L, -2, mod);
    lua_pop(L, 1);
    evql_unlisten_where(evql_binding_of(L), belongs_to_mod, &mod);
}

static int script_load(lua_State *L) {
    evql_binding *binding = evql_check_open(L);
    evql_check_type(L, 2, LUA_TFUNCTION, "chunk");
    evql_check_nesting(L);
    const int earlier = find_mod(L), mod = ++binding->last_mod, outer = binding->mod;
    lua_pushboolean(L, true);
    lua_rawseti(L, -2, mod);
    lua_pushinteger(L, mod);
    lua_setfield(L, -2, lua_tostring(L, 1));
    lua_pop(L, 1);
    if (earlier) silence_mod(L, earlier);
    for (evql_definition *each = binding->shared->definitions; earlier && each; each = each->older) {
        if (each->binding != binding || each->mod != earlier) continue;
        each->mod = mod;
        each->is_replaceable = true;
    }

    binding->mod = mod;
    binding->nesting++;
    const int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
    binding->nesting--;
    binding->mod = outer;
    if (!status) return lua_gettop(L) - 1;
    silence_mod(L, mod);
    return lua_error(L);
}

static int script_unload(lua_State *L) {
    evql_binding *binding = evql_check_open(L);
    const int mod = find_mod(L);
    const removal r = {binding, mod, NULL};
    const evql_definition *all = binding->shared->definitions;
    for (const evql_definition *each = all; each; each = each->older) {
        if (is_unloaded_by(&r, each) && is_on_bus(binding->bus, each)) check_heirs(L, &r, each->schema);
    }
    for (const evql_definition *each = all; each; each = each->older) {
        if (is_unloaded_by(&r, each) && is_on_bus(binding->bus, each))
            remove_with_heirs(L, binding->bus, each->schema);
    }
    if (mod) {
        lua_pushnil(L);
        lua_setfield(L, -2, lua_tostring(L, 1));
        silence_mod(L, mod);
    }
    lua_pushboolean(L, mod != 0);
    return 1;
}

const luaL_Reg evql_mods[] = {
    {"define", script_define}, {"load", script_load}, {"unload", script_unload}, {NULL, NULL}};
