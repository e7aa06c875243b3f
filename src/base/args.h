/* Deep copies of argument structs. A copy is one block: the struct, then its strings and arrays. */
#ifndef EVQI_ARGS_H
#define EVQI_ARGS_H

#include <evq/schema.h>
#include <evq/status.h>

/* The most that one event's arguments may take, with their strings and arrays. */
#define EVQI_MAX_ARGS_SIZE ((size_t)1 << 29)

/* Sets `*size` to the room that a copy needs. Fails on what cannot be copied: an array with a count but no
 * items, a variant of no known kind, or arguments past the limit. */
evq_status evqi_args_measure(const evq_struct_info *info, const void *args, size_t *size, evq_error *error);

/* Copies measured arguments to `place`, which is aligned for the struct. NULL strings become "". */
void evqi_args_copy(const evq_struct_info *info, const void *args, void *place);

/* Whether a handler could be given `args` as they are: they can be copied, and no string is NULL. */
bool evqi_args_are_ready(const evq_struct_info *info, const void *args);

/* Makes them so where they are, by turning NULL strings into "". It fails on one in a `[]` field's items. */
evq_status evqi_args_mend(const evq_struct_info *info, void *args, evq_error *error);

/* The alignment that keeps a copy's arrays aligned too, wherever it is moved. */
size_t evqi_args_alignment(const evq_struct_info *info);

/* Mends the pointers in a copy whose bytes were moved to `args` from the address `old_place`. */
void evqi_args_rebase(const evq_struct_info *info, void *args, uintptr_t old_place);

/* `alignment` is a power of two. */
static inline size_t evqi_round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

static inline void *evqi_align(void *place, size_t alignment) {
    return (char *)place + ((0 - (uintptr_t)place) & (alignment - 1));
}

#endif
