/* Schemas made at run time, for mods and editors. A builder lays out fields as a C compiler would, and gives
 * an ordinary evq_schema, equal to what evqc makes of the same declarations. docs/run-time-types.md has
 * examples.
 *
 * It copies all that it is given. A call that fails changes nothing, returns the reason or NULL, and
 * describes it in `error` unless that is NULL. Names and sizes have the limits in docs/schema.md. */
#ifndef EVQ_BUILDER_H
#define EVQ_BUILDER_H

#include "evq.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

typedef struct evq_builder evq_builder;

/* Begins a schema whose namespace is `name`. Its phases, and any bases that are not its own, come from
 * `host`: usually evq_get_schema(bus), which must not change until evq_builder_finish. If `host` is NULL
 * there is one phase, `main`. `allocator` is copied; NULL means malloc. */
EVQ_API evq_builder *evq_builder_create(const char *name, const evq_schema *host,
                                        const evq_allocator *allocator, evq_error *error);

/* Frees the builder and its schema, which no bus or object may still be using. NULL is ignored. */
EVQ_API void evq_builder_destroy(evq_builder *builder);

/* The next two return what goes in a field's `enum_info` or `struct_info`. One from another schema will do as
 * well. Give each enum member its value. In the fields that a builder is given, `offset` is ignored. */
EVQ_API const evq_enum_info *evq_builder_add_enum(evq_builder *builder, const evq_enum_info *info,
                                                  evq_error *error);
EVQ_API const evq_struct_info *evq_builder_add_struct(evq_builder *builder, const char *name,
                                                      const evq_field *fields, uint32_t field_count,
                                                      evq_error *error);

/* An event, as a schema would declare it. All but `name` may be zero. */
typedef struct evq_event_spec {
    const char *name;
    const char *const *former_names;
    const evq_field *fields; /* without the inherited ones */
    uint32_t field_count;
    const char *base;  /* an event added earlier, or else one of the host's, such as "engine.Damage" */
    const char *phase; /* default: the base's, or the first */
    int32_t priority;  /* default: the base's */
    bool has_priority; /* needed only for a priority of 0 to override the base's */
    bool is_abstract;
    bool is_local;
    bool is_query;
} evq_event_spec;

/* Events are numbered from 0, in the order of adding. */
EVQ_API evq_status evq_builder_add_event(evq_builder *builder, const evq_event_spec *spec, evq_error *error);

/* Ends the declarations, and returns the schema for evq_add_schema or evq_create. The builder owns it. */
EVQ_API const evq_schema *evq_builder_finish(evq_builder *builder, evq_error *error);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#endif
