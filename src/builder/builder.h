/* What a builder is made of.
 *
 * Its tables lead only to its own memory: an enum, a struct or a base of another schema is copied. So each
 * evq_enum_info and evq_struct_info in them is the first member of an evqi_built_type.
 *
 * A public call is a transaction. Its allocations and index entries are kept in one list, newest first, and
 * a call that fails unwinds the list to where it began. */
#ifndef EVQI_BUILDER_H
#define EVQI_BUILDER_H

#include <evq/builder.h>

#include "base/memory.h"

/* As in codegen/evqc/limits.py. */
enum {
    EVQI_MAX_NAME_LENGTH = 200,
    EVQI_MAX_NESTING = 32,
    EVQI_MAX_FIELDS = 1024,
    EVQI_MAX_ARRAY_LENGTH = 1 << 20,
    EVQI_MAX_STRUCT_SIZE = 1 << 20,
    EVQI_MAX_DEFAULT_STRING = 4095
};

typedef struct evqi_built_type {
    union {
        evq_enum_info enum_info;
        evq_struct_info struct_info;
    } as;
    uint64_t digest;
    int nesting; /* 1 for one that holds no other */
    bool has_ptr;
} evqi_built_type;

/* The type of one of a builder's own fields, or NULL if that is built in. */
static inline const evqi_built_type *evqi_built_type_of(const evq_field *field) {
    return field->enum_info ? (const void *)field->enum_info : (const void *)field->struct_info;
}

typedef struct evqi_built_event {
    evq_type_info info; /* whose base is another of these, or a stub */
    evq_type type;
    bool has_own_base;
    struct evqi_built_event *previous;
} evqi_built_event;

/* What the index finds, and by what. */
typedef enum evqi_scope {
    EVQI_NOT_INDEXED,
    EVQI_EVENT_BY_NAME, /* or former name */
    EVQI_EVENT_BY_ID,
    EVQI_TYPE_BY_NAME,
    EVQI_PART_BY_NAME,    /* a field or a member, with its type's address as the number */
    EVQI_TYPE_BY_ADDRESS, /* its own */
    EVQI_COPY_BY_ADDRESS /* of another schema's table, in this call: by the next it may hold something else */
} evqi_scope;

typedef struct evqi_allocation evqi_allocation;

struct evq_builder {
    evq_schema schema; /* it has its types only once it is finished */
    const evq_schema *host;
    const evq_schema *import; /* the finished schema's only one */
    evqi_built_event *last_event;
    uint32_t event_count, name_count;
    bool is_finished;

    evqi_memory memory;
    evqi_allocation *newest;
    evqi_allocation **buckets;
    uint32_t bucket_count, entry_count;

    /* The call under way. */
    evqi_allocation *call_start;
    uint32_t call_number;
    evq_error error;
};

/* Unless they say otherwise, the functions below return false or NULL on failure, with `error` set. */

/* A public call goes between these. If the first fails, the second is still called. It returns the status. */
bool evqi_builder_begin(evq_builder *builder, const void *argument);
evq_status evqi_builder_end(evq_builder *builder, evq_error *error);

bool evqi_builder_fail(evq_builder *builder, evq_status status, const char *format, ...) EVQ_PRINTF(3, 4);

/* Zeroed, and aligned for any field. */
void *evqi_builder_allocate(evq_builder *builder, size_t count, size_t size);

/* A key is a number, and a name or NULL. Finding nothing is no failure. */
bool evqi_builder_index(evq_builder *builder, evqi_scope scope, const char *name, uint64_t number,
                        void *value);
void *evqi_builder_find(const evq_builder *builder, evqi_scope scope, const char *name, uint64_t number);

/* These check names, and replace them with copies. `what` is such as "an event". */
bool evqi_builder_keep_name(evq_builder *builder, const char **name, const char *what);
bool evqi_builder_keep_former_names(evq_builder *builder, const char *const **names, bool may_be_qualified);

/* Makes `type` a struct that has the fields of `base`, which may be NULL, and then these. */
bool evqi_builder_lay_out(evq_builder *builder, evqi_built_type *type, const char *name,
                          const evq_struct_info *base, const evq_field *fields, uint32_t field_count);

#endif
