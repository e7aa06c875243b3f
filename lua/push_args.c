/* Arguments, from C to Lua. Each table is new and holds only copies, so a script may keep it. */
#include "state.h"

static void push_flags(lua_State *L, const evq_enum_info *info, uint64_t value) {
    lua_newtable(L);
    for (uint32_t i = 0; i < info->member_count; i++) {
        const uint64_t bit = info->members[i].value;
        if (!(value & bit) || bit & (bit - 1)) continue;
        lua_pushboolean(L, true);
        lua_setfield(L, -2, info->members[i].name);
    }
}

EVQ_NOINLINE static void push_enum(lua_State *L, const evq_enum_info *info, const void *item) {
    const uint64_t value = evq_glue_load_integer((evq_kind)info->kind, item);
    if (info->is_flags) {
        push_flags(L, info, value);
        return;
    }
    for (uint32_t i = 0; i < info->member_count; i++) {
        if (info->members[i].value != value) continue;
        lua_pushstring(L, info->members[i].name);
        return;
    }
    evql_push_integer(L, value, info->kind <= EVQ_KIND_I64);
}

static void push_variant(lua_State *L, const evq_variant *variant) {
    switch (variant->kind) {
    case EVQ_VARIANT_BOOL: lua_pushboolean(L, variant->as.boolean); break;
    case EVQ_VARIANT_INT: evql_push_integer(L, (uint64_t)variant->as.integer, true); break;
    case EVQ_VARIANT_FLOAT: lua_pushnumber(L, variant->as.real); break;
    case EVQ_VARIANT_STRING: lua_pushstring(L, variant->as.string); break;
    default: lua_pushnil(L); break;
    }
}

static void push_pointer(lua_State *L, void *pointer) {
    if (pointer) {
        lua_pushlightuserdata(L, pointer);
    } else {
        lua_pushnil(L);
    }
}

/* The most that one level of tables puts on the stack. */
enum { SLOTS_FOR_A_LEVEL = 8 };

static void set_fields(lua_State *L, evql_binding *binding, uint64_t parent, const evq_struct_info *info,
                       const void *values);

EVQ_ALWAYS_INLINE void push_item(lua_State *L, evql_binding *binding, uint64_t tag, const evq_field *field,
                                 const void *item) {
    switch (field->kind) {
    case EVQ_KIND_BOOL: lua_pushboolean(L, *(const bool *)item); break;
    case EVQ_KIND_I8: lua_pushinteger(L, *(const int8_t *)item); break;
    case EVQ_KIND_I16: lua_pushinteger(L, *(const int16_t *)item); break;
    case EVQ_KIND_I32: lua_pushinteger(L, *(const int32_t *)item); break;
    case EVQ_KIND_U8: lua_pushinteger(L, *(const uint8_t *)item); break;
    case EVQ_KIND_U16: lua_pushinteger(L, *(const uint16_t *)item); break;
    case EVQ_KIND_U32: evql_push_integer(L, *(const uint32_t *)item, false); break;
    case EVQ_KIND_I64:
    case EVQ_KIND_U64: evql_push_integer(L, *(const uint64_t *)item, field->kind == EVQ_KIND_I64); break;
    case EVQ_KIND_F32: lua_pushnumber(L, (lua_Number) * (const float *)item); break;
    case EVQ_KIND_F64: lua_pushnumber(L, *(const double *)item); break;
    case EVQ_KIND_STRING: lua_pushstring(L, *(const char *const *)item); break;
    case EVQ_KIND_VARIANT: push_variant(L, item); break;
    case EVQ_KIND_PTR: push_pointer(L, *(void *const *)item); break;
    case EVQ_KIND_ENUM: push_enum(L, field->enum_info, item); break;
    default:
        luaL_checkstack(L, SLOTS_FOR_A_LEVEL, NULL);
        lua_createtable(L, 0, (int)field->struct_info->field_count);
        set_fields(L, binding, tag, field->struct_info, item);
        break;
    }
}

/* A list with a nil in it has no length of its own, so it gets an `n`, as from table.pack. */
EVQ_NOINLINE static void push_array(lua_State *L, evql_binding *binding, uint64_t tag, const evq_field *field,
                                    const void *parent) {
    const evq_array array = evq_glue_field_items(field, parent);
    const size_t size = evq_glue_item_size(field);
    bool has_nil = false;
    lua_createtable(L, (int)array.count, 0);
    for (size_t i = 0; i < array.count; i++) {
        push_item(L, binding, tag, field, (const char *)array.items + i * size);
        has_nil |= (field->kind == EVQ_KIND_VARIANT || field->kind == EVQ_KIND_PTR) && lua_isnil(L, -1);
        lua_rawseti(L, -2, (int)i + 1);
    }
    if (!has_nil) return;
    lua_pushinteger(L, (lua_Integer)array.count);
    lua_setfield(L, -2, "n");
}

/* ---- Tables ----
 *
 * Finding Lua's string for a field's name costs as much as setting the field, so the store caches them. A
 * field's tag comes from its type's key, which is a hash of every name in the type, and from the way down to
 * the field. So no entry goes stale when a schema is unloaded. A type that has no key has tags of 0, which
 * are not cached. */

static uint64_t tag_of_field(uint64_t parent, uint32_t position) {
    return (parent ^ parent >> 29) * (UINT64_C(0x9e3779b97f4a7c15) + 2 * position);
}

static void push_name(lua_State *L, evql_binding *binding, uint64_t tag, const char *name) {
    const int entry = (int)(tag >> (64 - EVQL_NAME_BITS));
    if (tag && binding->name_tags[entry] == tag) {
        lua_rawgeti(L, EVQL_STORE, EVQL_FIRST_NAME + entry);
        return;
    }
    lua_pushstring(L, name);
    lua_pushvalue(L, -1);
    lua_rawseti(L, EVQL_STORE, EVQL_FIRST_NAME + entry);
    binding->name_tags[entry] = tag;
}

static void set_fields(lua_State *L, evql_binding *binding, uint64_t parent, const evq_struct_info *info,
                       const void *values) {
    const evq_field *field = info->fields;
    for (uint32_t left = info->field_count; left; left--, field++) {
        const uint64_t tag = tag_of_field(parent, left);
        push_name(L, binding, tag, field->name);
        if (field->shape == EVQ_SHAPE_SINGLE) {
            push_item(L, binding, tag, field, (const char *)values + field->offset);
        } else {
            push_array(L, binding, tag, field, values);
        }
        lua_rawset(L, -3);
    }
}

void evql_set_args(lua_State *L, evql_binding *binding, const evq_type_info *type, const void *args) {
    set_fields(L, binding, type->key, &type->args, args);
}
