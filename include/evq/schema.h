/* Reflection: the constant tables that describe a schema's events.
 *
 * evqc generates them, but they are plain data, so a program may also fill them in itself. Use designated
 * initializers for that: these structs can gain fields, and zero will always mean "as before". Tables must
 * outlive every bus and event that uses them. */
#ifndef EVQ_SCHEMA_H
#define EVQ_SCHEMA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

/* The version of these tables and of what generated code calls. A bus refuses a schema with another. */
#define EVQ_ABI_VERSION 2

/* An event type: an index into a schema's `types`; on a bus, into those of evq_get_schema(bus). It changes
 * when the schema does, so never store it. */
typedef uint32_t evq_type;
#define EVQ_NO_TYPE UINT32_MAX

/* A phase: an index into its schema's `phases`. */
typedef uint32_t evq_phase;
#define EVQ_MAX_PHASES 64
#define EVQ_NO_PHASE (UINT32_MAX - 1)

/* What one value of a field is. */
typedef enum evq_kind {
    EVQ_KIND_BOOL = 1,
    EVQ_KIND_I8,
    EVQ_KIND_I16,
    EVQ_KIND_I32,
    EVQ_KIND_I64,
    EVQ_KIND_U8,
    EVQ_KIND_U16,
    EVQ_KIND_U32,
    EVQ_KIND_U64,
    EVQ_KIND_F32,
    EVQ_KIND_F64,
    EVQ_KIND_STRING,  /* const char * */
    EVQ_KIND_VARIANT, /* evq_variant */
    EVQ_KIND_PTR,     /* void * */
    EVQ_KIND_ENUM,
    EVQ_KIND_STRUCT
} evq_kind;

/* How many values a field holds. */
typedef enum evq_shape {
    EVQ_SHAPE_SINGLE,
    EVQ_SHAPE_FIXED_ARRAY,   /* `length` values, in place */
    EVQ_SHAPE_VARIABLE_ARRAY /* laid out as an evq_array */
} evq_shape;

/* The layout of every `[]` field. Generated code has one such struct for each item type. */
typedef struct evq_array {
    const void *items;
    size_t count;
} evq_array;

/* Every `former_names` below lists the names given by @was and ends with NULL, or is NULL itself. */

typedef struct evq_enum_member {
    const char *name;
    const char *const *former_names;
    uint64_t value; /* a negative value is sign-extended */
} evq_enum_member;

typedef struct evq_enum_info {
    const char *name;
    const evq_enum_member *members;
    uint32_t member_count; /* at least 1 */
    uint8_t kind;          /* the evq_kind of the integer that holds it */
    bool is_flags;         /* any union of its members is a value too, and so is 0 */
} evq_enum_info;

typedef struct evq_struct_info evq_struct_info;

/* An argument of an event, or a member of a struct. */
typedef struct evq_field {
    const char *name; /* as in the schema, without the `_` that C may need */
    const char *const *former_names;
    const evq_enum_info *enum_info;     /* for EVQ_KIND_ENUM */
    const evq_struct_info *struct_info; /* for EVQ_KIND_STRUCT */
    /* The whole field's default, laid out like the field. Without one, a field starts as zero, as "", as its
     * struct's own defaults, or as its enum's first member if none is zero. */
    const void *default_value;
    uint32_t offset;
    uint32_t length; /* for EVQ_SHAPE_FIXED_ARRAY; at least 1 */
    uint8_t kind;    /* an evq_kind */
    uint8_t shape;   /* an evq_shape */
    bool is_target;  /* an integer that names a target, so a merged save maps it */
} evq_field;

#define EVQ_MAX_ALIGNMENT 64

/* A struct, or an event's arguments. No struct contains itself, even through an array. */
struct evq_struct_info {
    const char *name;
    const evq_field *fields; /* for an event, the inherited ones come first */
    uint32_t field_count;
    uint32_t size;      /* at least 1, as in C */
    uint32_t alignment; /* at most EVQ_MAX_ALIGNMENT */
    bool has_indirect;  /* a string, variant or `[]` field, at any depth: copying must go deep */
};

typedef struct evq_type_info {
    const char *name;
    const char *const *former_names;
    evq_struct_info args;
    /* The event it derives from, or NULL. One of another schema is described by an entry outside `types`,
     * whose name has the namespace in front: "engine.Damage". */
    const struct evq_type_info *base;
    uint32_t id; /* stable, derived from the name; packets use it */
    int32_t priority;
    evq_phase phase;
    bool is_abstract; /* can be listened to, never posted or sent */
    bool is_local;    /* never serialized */
    bool is_query;    /* never queued; its handlers may write to its arguments */
    uint64_t key;     /* private: a hash by which generated code finds it; 0 in tables filled in by hand */
} evq_type_info;

typedef struct evq_phase_info {
    const char *name;
    const char *const *former_names;
} evq_phase_info;

/* Private. */
typedef struct evq_type_name_entry {
    const char *name;
    evq_type type;
} evq_type_name_entry;

/* One of the schemas on a bus. Its types have the numbers from `first_type` on there. */
typedef struct evq_module {
    const struct evq_schema *schema;
    evq_type first_type;
} evq_module;

typedef struct evq_schema {
    uint32_t abi_version; /* EVQ_ABI_VERSION */
    const char *name;     /* the namespace */
    const evq_type_info *types;
    uint32_t type_count;
    const evq_phase_info *phases; /* a schema that declares none has one, named "main" */
    uint32_t phase_count;         /* 1 to EVQ_MAX_PHASES */
    uint64_t fingerprint;         /* equal for two schemas whose packets mean the same */
    /* The next three are private, and may be left zero. They list every name and former name in
     * `named_types`, in strcmp's order, and are ignored unless that is `types`. A bus's combined schema lists
     * only those that its modules give with a dot. */
    const evq_type_name_entry *names;
    const evq_type_info *named_types;
    uint32_t name_count;
    uint32_t import_count;
    const struct evq_schema *const *imports; /* which a bus adds along with this one */
    /* Only in what evq_get_schema gives for a bus with several schemas: all of them, in order of name. */
    const evq_module *modules;
    uint32_t module_count;
} evq_schema;

/* A type's name, owned by the schema, or "?" if there is no such type. */
EVQ_API const char *evq_type_name(const evq_schema *schema, evq_type type);

/* The type with this name, or else this former name, or EVQ_NO_TYPE. The name may have its namespace in
 * front, as in "dlc.Burn", and must for a type that was added to a bus. */
EVQ_API evq_type evq_find_type(const evq_schema *schema, const char *name);

/* The same for a phase, or EVQ_NO_PHASE. */
EVQ_API evq_phase evq_find_phase(const evq_schema *schema, const char *name);

/* Whether `type` is `ancestor` or derives from it. */
EVQ_API bool evq_type_is(const evq_schema *schema, evq_type type, evq_type ancestor);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#endif
