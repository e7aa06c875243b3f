/* Private: what the Lua binding calls, since it is compiled outside the library. Engine code must not: it
 * changes with any release. */
#ifndef EVQ_BINDING_H
#define EVQ_BINDING_H

#include "glue.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

/* ---- Buses ---- */

/* What the binding keeps on a bus. evq_destroy calls `release`, which must not call the bus, when it has done
 * with listeners and schemas. It then frees whatever is left from evq_glue_allocate_for. */
typedef struct evq_glue_attachment {
    void (*release)(struct evq_glue_attachment *attachment);
} evq_glue_attachment;

/* Where a bus holds its one attachment. A worker or a handler gets NULL, reported in `function`'s name. */
EVQ_API evq_glue_attachment **evq_glue_attachment_place(evq_bus *bus, const char *function);

/* evq_glue_allocate, with what a failure's message calls the memory. */
EVQ_API void *evq_glue_allocate_for(evq_bus *bus, size_t size, const char *noun);

/* Gives a failure to the bus's error hook, and returns `status`. */
EVQ_API evq_status evq_glue_report(evq_bus *bus, evq_status status, const char *message);

/* The handle that the next post will get. A load or a restore winds it back. */
EVQ_API uint64_t evq_glue_next_handle(const evq_bus *bus);

/* A number that all the handlers of one ask see, and those of no other. */
EVQ_API uint64_t evq_glue_current_ask(const evq_bus *bus);

/* ---- Fields ---- */

/* The size of one of a field's values, and of the whole field within its struct. */
EVQ_API size_t evq_glue_item_size(const evq_field *field);
EVQ_API size_t evq_glue_field_size(const evq_field *field);

/* A field's values within the struct at `parent`, whatever its shape. */
EVQ_API evq_array evq_glue_field_items(const evq_field *field, const void *parent);

/* Give a struct, or one value of a field, what it starts as. */
EVQ_API void evq_glue_init_struct(const evq_struct_info *info, void *place);
EVQ_API void evq_glue_init_item(const evq_field *field, void *place);

/* An integer of any kind, with its sign extended. */
EVQ_API uint64_t evq_glue_load_integer(evq_kind kind, const void *place);

/* Writes one of a field's values by the rules of evq_set_arg, but borrows a string. `is_huge` makes an
 * integer a u64 above INT64_MAX. `path` is for the message. */
EVQ_API evq_status evq_glue_assign(const evq_field *field, evq_variant value, bool is_huge, void *place,
                                   const char *path, evq_error *error);

/* Starts a message that says what the field takes, and ends in "not ". */
EVQ_API void evq_glue_refuse_value(const evq_field *field, const char *path, evq_error *error);

/* Returns the room that a deep copy of an event's arguments needs, and makes one if `capacity` is enough. */
EVQ_API size_t evq_glue_copy_args(const evq_struct_info *info, const void *args, void *place,
                                  size_t capacity);

/* ---- Names ---- */

/* By its name, or else a former one. NULL if there is none. */
EVQ_API const evq_field *evq_glue_find_field(const evq_struct_info *info, const char *name);

/* Adds an unknown name to the message, and "did you mean" from a table whose entries begin with names. */
EVQ_API void evq_glue_append_unknown(evq_error *error, const char *name, const void *table, size_t count,
                                     size_t entry_size);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#endif
