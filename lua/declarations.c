/* Reads the table that evq.define is given, and declares what it holds to a builder.
 *
 * A table has no order, so declarations are made in that of their names, each after those that it uses. */
#include <stdlib.h>

#include "state.h"

typedef struct declarer {
    lua_State *L;
    evq_builder *builder;
    const char *name;
    int declarations;
    int made;   /* a table: a name -> false while it is being declared, and then a pointer to its info */
    int keeper; /* a table that keeps alive what the builder has yet to copy */
    int depth;
    evq_error error;
} declarer;

enum { DEEPEST_DECLARATION = 64 }; /* more than the builder allows of types and bases together */

typedef struct built_in {
    const char *name;
    evq_kind kind;
} built_in;

static const built_in built_ins[] = {
    {"bool", EVQ_KIND_BOOL},       {"i8", EVQ_KIND_I8},   {"i16", EVQ_KIND_I16},
    {"i32", EVQ_KIND_I32},         {"i64", EVQ_KIND_I64}, {"u8", EVQ_KIND_U8},
    {"u16", EVQ_KIND_U16},         {"u32", EVQ_KIND_U32}, {"u64", EVQ_KIND_U64},
    {"f32", EVQ_KIND_F32},         {"f64", EVQ_KIND_F64}, {"string", EVQ_KIND_STRING},
    {"variant", EVQ_KIND_VARIANT}, {"ptr", EVQ_KIND_PTR}, {"float", EVQ_KIND_F32},
    {"double", EVQ_KIND_F64},
};

static uint8_t built_in_kind(const char *name) {
    for (size_t i = 0; i < EVQL_COUNT(built_ins); i++) {
        if (strcmp(built_ins[i].name, name) == 0) return (uint8_t)built_ins[i].kind;
    }
    return 0;
}

static void *keep_zeroed(declarer *d, size_t count, size_t size) {
    if (count > INT32_MAX / size) evql_raise(d->L, "`%s` declares too much", d->name);
    void *block = memset(evql_new_userdata(d->L, count * size, 0), 0, count * size);
    lua_pushboolean(d->L, true);
    lua_rawset(d->L, d->keeper);
    return block;
}

/* The script's tables keep these strings alive. */

static const char *string_item(lua_State *L, int table, int position, const char *what) {
    lua_rawgeti(L, table, position);
    const char *text = evql_check_string(L, lua_gettop(L), what);
    lua_pop(L, 1);
    return text;
}

static const char *string_option(lua_State *L, int table, const char *name) {
    if (!evql_push_option(L, table, name)) return NULL;
    const char *text = evql_check_string(L, lua_gettop(L), name);
    lua_pop(L, 1);
    return text;
}

/* The length of a table that is a list and has no other keys but `options`. */
static uint32_t check_list(lua_State *L, int index, const char *owner, const char *const *options,
                           size_t count) {
    const size_t length = lua_istable(L, index) ? evql_length(L, index) : 0;
    evql_check_keys(L, index, owner, options, count, length);
    return (uint32_t)length;
}

/* `was` is a name or a list of them. */
static const char *const *former_names(declarer *d, int table) {
    const int was = evql_push_option(d->L, table, "was");
    if (!was) return NULL;
    const bool is_list = lua_istable(d->L, was);
    const uint32_t count = is_list ? check_list(d->L, was, "was", NULL, 0) : 1;
    const char **names = keep_zeroed(d, (size_t)count + 1, sizeof *names);
    for (uint32_t i = 0; i < count; i++)
        names[i] = is_list ? string_item(d->L, was, (int)i + 1, "was") : evql_check_string(d->L, was, "was");
    lua_pop(d->L, 1);
    return names;
}

/* ---- Finding types ---- */

static int declare(declarer *d, const char *name);

/* What follows `prefix` and a dot in `name`, or NULL. */
static const char *after_namespace(const char *name, const char *prefix) {
    const size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 && name[length] == '.' ? name + length + 1 : NULL;
}

static const char *own_name(const declarer *d, const char *name) {
    const char *plain = after_namespace(name, d->name);
    return plain ? plain : name;
}

/* A field whose enum or struct has this name. The table on top of the stack has the structs that were
 * searched. */
static const evq_field *find_use(lua_State *L, const evq_struct_info *info, const char *name) {
    lua_pushlightuserdata(L, (void *)info);
    lua_rawget(L, -2);
    const bool was_searched = lua_toboolean(L, -1);
    lua_pop(L, 1);
    if (was_searched) return NULL;
    lua_pushlightuserdata(L, (void *)info);
    lua_pushboolean(L, true);
    lua_rawset(L, -3);
    for (uint32_t i = 0; i < info->field_count; i++) {
        const evq_field *field = &info->fields[i];
        if (field->kind == EVQ_KIND_ENUM && strcmp(field->enum_info->name, name) == 0) return field;
        if (field->kind != EVQ_KIND_STRUCT) continue;
        if (strcmp(field->struct_info->name, name) == 0) return field;
        if ((field = find_use(L, field->struct_info, name)) != NULL) return field;
    }
    return NULL;
}

/* Tables name an enum or a struct only where an event uses it. The first schema's need no namespace. */
static const evq_field *find_use_on_bus(lua_State *L, const char *name) {
    const evq_schema *view = evq_get_schema(evql_check_open(L)->bus);
    const evq_field *use = NULL;
    lua_newtable(L);
    for (uint32_t i = 0; i < view->module_count; i++) {
        const evq_schema *schema = view->modules[i].schema;
        const char *plain = strcmp(schema->name, view->name) == 0 && !strchr(name, '.')
                                ? name
                                : after_namespace(name, schema->name);
        for (evq_type type = 0; plain && !use && type < schema->type_count; type++)
            use = find_use(L, &schema->types[type].args, plain);
    }
    lua_pop(L, 1);
    return use;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Pushes a block of the declarations' names, in order, with `spare` places after them. */
static const char **push_names(declarer *d, size_t *count, size_t spare) {
    lua_State *L = d->L;
    size_t capacity = 0;
    for (lua_pushnil(L); lua_next(L, d->declarations); lua_pop(L, 1)) capacity++;
    const char **names = evql_new_userdata(L, (capacity + spare) * sizeof *names, 0);
    *count = 0;
    for (lua_pushnil(L); lua_next(L, d->declarations); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING)
            evql_raise(L, "each declaration needs a name, as in {Summon = {...}}");
        if (*count < capacity) names[(*count)++] = evql_check_string(L, lua_gettop(L) - 1, "name");
    }
    qsort(names, *count, sizeof *names, compare_names);
    return names;
}

_Noreturn static void refuse_type_name(declarer *d, const char *owner, const evq_field *field,
                                       const char *name) {
    size_t count;
    const char **known = push_names(d, &count, EVQL_COUNT(built_ins));
    for (size_t i = 0; i < EVQL_COUNT(built_ins); i++) known[count++] = built_ins[i].name;
    const char *opening = lua_pushfstring(d->L, "`%s.%s` has the unknown type", owner, field->name);
    evql_raise_unknown(d->L, opening, name, known, count, sizeof *known);
}

static void resolve_type(declarer *d, const char *owner, evq_field *field, const char *name) {
    if ((field->kind = built_in_kind(name)) != 0) return;
    const char *plain = own_name(d, name);
    const int kind = declare(d, plain);
    if (kind == EVQ_KIND_ENUM || kind == EVQ_KIND_STRUCT) {
        const void *info = lua_touserdata(d->L, evql_push_option(d->L, d->made, plain));
        field->kind = (uint8_t)kind;
        field->enum_info = kind == EVQ_KIND_ENUM ? info : NULL;
        field->struct_info = kind == EVQ_KIND_STRUCT ? info : NULL;
        return;
    }
    const evq_field *use = plain == name ? find_use_on_bus(d->L, name) : NULL;
    if (!use && kind)
        evql_raise(d->L, "`%s.%s` cannot hold `%s`, which is an event", owner, field->name, name);
    if (!use) refuse_type_name(d, owner, field, name);
    field->kind = use->kind;
    field->enum_info = use->enum_info;
    field->struct_info = use->struct_info;
}

/* ---- Fields ---- */

/* A type is written "f32", "f32[3]" or "f32[]". */
static void read_type(declarer *d, const char *owner, evq_field *field, const char *text) {
    const size_t length = strcspn(text, "[");
    const char *brackets = text + length;
    if (*brackets) {
        const size_t digits = strspn(brackets + 1, "0123456789");
        if (digits > 9 || strcmp(brackets + 1 + digits, "]") != 0)
            evql_raise(d->L, "`%s.%s` has the type `%s`: an array is written as in f32[3] or f32[]", owner,
                       field->name, text);
        field->shape = digits ? EVQ_SHAPE_FIXED_ARRAY : EVQ_SHAPE_VARIABLE_ARRAY;
        field->length = (uint32_t)strtoul(brackets + 1, NULL, 10);
    }
    lua_pushlstring(d->L, text, length);
    resolve_type(d, owner, field, lua_tostring(d->L, -1));
}

static const evq_field *read_fields(declarer *d, int list, uint32_t count, const char *owner) {
    static const char *const options[] = {"default", "was", "is_target"};
    lua_State *L = d->L;
    evq_field *fields = keep_zeroed(d, count, sizeof *fields);
    const int given = lua_gettop(L) + 1;
    for (uint32_t i = 0; i < count; i++) {
        evq_field *field = &fields[i];
        lua_rawgeti(L, list, (int)i + 1);
        if (!lua_istable(L, given))
            evql_raise(L, "each field of `%s` is a table, as in {\"power\", \"f32\"}", owner);
        const char *place = lua_pushfstring(L, "%s[%d]", owner, (int)i + 1);
        evql_check_keys(L, given, place, options, EVQL_COUNT(options), 2);
        field->name = string_item(L, given, 1, lua_pushfstring(L, "%s[1]", place));
        field->former_names = former_names(d, given);
        field->is_target = evql_bool_option(L, given, "is_target");
        read_type(d, owner, field, string_item(L, given, 2, lua_pushfstring(L, "%s[2]", place)));
        const int value = evql_push_option(L, given, "default");
        if (value) field->default_value = evql_read_default(L, value, owner, field, d->keeper);
        lua_settop(L, given - 1);
    }
    return fields;
}

/* ---- Declarations ---- */

/* A member is "name" or {"name", value}. Without a value, it has the next number or the next bit. */
static const evq_enum_member *read_members(declarer *d, int list, const evq_enum_info *info) {
    static const char *const options[] = {"was"};
    lua_State *L = d->L;
    evq_enum_member *members = keep_zeroed(d, info->member_count, sizeof *members);
    const int given = lua_gettop(L) + 1;
    uint64_t next = info->is_flags;
    for (uint32_t i = 0; i < info->member_count; i++) {
        evq_enum_member *member = &members[i];
        lua_rawgeti(L, list, (int)i + 1);
        const bool is_table = lua_istable(L, given);
        if (is_table) evql_check_keys(L, given, info->name, options, EVQL_COUNT(options), 2);
        member->name =
            is_table ? string_item(L, given, 1, info->name) : evql_check_string(L, given, info->name);
        member->former_names = is_table ? former_names(d, given) : NULL;
        member->value = next;
        if (is_table && evql_length(L, given) == 2) {
            lua_rawgeti(L, given, 2);
            member->value = evql_check_integer(L, given + 1, (evq_kind)info->kind, member->name);
        } else if (info->is_flags && (!strcmp(member->name, "none") || !strcmp(member->name, "None") ||
                                      !strcmp(member->name, "NONE"))) {
            evql_raise(L, "`%s.%s` would be a flag like any other: write {\"%s\", 0} for the empty set",
                       info->name, member->name, member->name);
        } else if (i && (info->kind == EVQ_KIND_I64 ? next == (uint64_t)INT64_MIN
                                                    : info->kind == EVQ_KIND_U64 && !next)) {
            evql_raise(L, "`%s.%s` is out of range", info->name, member->name);
        }
        if (!info->is_flags) next = member->value + 1;
        if (info->is_flags && member->value && !(member->value & (member->value - 1)))
            next = member->value << 1;
        lua_settop(L, given - 1);
    }
    return members;
}

static const void *declare_enum(declarer *d, int given, const char *name) {
    lua_State *L = d->L;
    const bool is_flags = !evql_push_option(L, given, "enum") && evql_push_option(L, given, "flags");
    const int list = lua_gettop(L);
    const char *const options[] = {is_flags ? "flags" : "enum", "storage"};
    evql_check_keys(L, given, name, options, EVQL_COUNT(options), 0);
    const char *storage = string_option(L, given, "storage");
    evq_enum_info info = {
        .name = name, .is_flags = is_flags, .member_count = check_list(L, list, name, NULL, 0)};
    info.kind = built_in_kind(storage ? storage : is_flags ? "u32" : "i32");
    if (info.kind < EVQ_KIND_I8 || info.kind > EVQ_KIND_U64)
        evql_raise(L, "the `storage` of `%s` must be an integer type", name);
    info.members = read_members(d, list, &info);
    return evq_builder_add_enum(d->builder, &info, &d->error);
}

static const void *declare_struct(declarer *d, int given, const char *name) {
    static const char *const options[] = {"struct"};
    evql_check_keys(d->L, given, name, options, EVQL_COUNT(options), 0);
    const int list = evql_push_option(d->L, given, "struct");
    const uint32_t count = check_list(d->L, list, name, NULL, 0);
    return evq_builder_add_struct(d->builder, name, read_fields(d, list, count, name), count, &d->error);
}

static const void *declare_event(declarer *d, int given, const char *name) {
    /* The last three are never there, but are suggested. */
    static const char *const options[] = {"base",     "priority", "phase",  "was",  "is_abstract",
                                          "is_local", "is_query", "struct", "enum", "flags"};
    lua_State *L = d->L;
    evq_event_spec spec = {.name = name,
                           .field_count = check_list(L, given, name, options, EVQL_COUNT(options))};
    uint64_t priority = 0;
    spec.has_priority = evql_integer_option(L, given, "priority", EVQ_KIND_I32, &priority);
    spec.priority = (int32_t)priority;
    spec.phase = string_option(L, given, "phase");
    spec.former_names = former_names(d, given);
    spec.is_abstract = evql_bool_option(L, given, "is_abstract");
    spec.is_local = evql_bool_option(L, given, "is_local");
    spec.is_query = evql_bool_option(L, given, "is_query");
    spec.base = string_option(L, given, "base");
    if (spec.base) declare(d, own_name(d, spec.base));
    spec.fields = read_fields(d, given, spec.field_count, name);
    return evq_builder_add_event(d->builder, &spec, &d->error) == EVQ_OK ? d->builder : NULL;
}

enum { AN_EVENT = -1 };

/* Declares `name`, unless that has been done. Returns its kind, AN_EVENT, or 0 if the table lacks it. */
static int declare(declarer *d, const char *name) {
    lua_State *L = d->L;
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
    const int given = evql_push_option(L, d->declarations, name);
    if (!given) return 0;
    evql_check_type(L, given, LUA_TTABLE, name);
    int kind = evql_push_option(L, given, "struct") ? EVQ_KIND_STRUCT : AN_EVENT;
    if (evql_push_option(L, given, "enum") || evql_push_option(L, given, "flags")) kind = EVQ_KIND_ENUM;

    if (!evql_push_option(L, d->made, name)) {
        if (++d->depth > DEEPEST_DECLARATION)
            evql_raise(L, "`%s` is nested past the limit of 32 types or 16 events", name);
        lua_pushboolean(L, false);
        lua_setfield(L, d->made, name);
        const void *info = kind == AN_EVENT        ? declare_event(d, given, name)
                           : kind == EVQ_KIND_ENUM ? declare_enum(d, given, name)
                                                   : declare_struct(d, given, name);
        if (!info) evql_raise(L, "%s", d->error.message);
        lua_pushlightuserdata(L, (void *)info);
        lua_setfield(L, d->made, name);
        d->depth--;
    } else if (!lua_toboolean(L, -1)) {
        evql_raise(L, "`%s` contains itself, or derives from itself", name);
    }
    lua_settop(L, given - 1);
    return kind;
}

const evq_schema *evql_build_schema(lua_State *L, int index, const char *name, evq_builder *builder) {
    const int top = lua_gettop(L);
    declarer d = {
        .L = L, .builder = builder, .name = name, .declarations = index, .made = top + 1, .keeper = top + 2};
    lua_newtable(L);
    lua_newtable(L);
    size_t count;
    const char **names = push_names(&d, &count, 0);
    for (size_t i = 0; i < count; i++) declare(&d, names[i]);
    const evq_schema *schema = evq_builder_finish(builder, &d.error);
    if (!schema) evql_raise(L, "%s", d.error.message);
    lua_settop(L, top);
    return schema;
}
