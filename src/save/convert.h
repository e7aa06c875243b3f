/* Converting one event's arguments from a stored type to today's. */
#ifndef EVQI_CONVERT_H
#define EVQI_CONVERT_H

#include "base/buffer.h"

/* How a merge renames targets. */
typedef struct evqi_target_map {
    evq_target (*function)(evq_target old, void *user);
    void *user;
} evqi_target_map;

/* The result is at the start of the room in `storage`, and borrows its strings from `args`.
 * EVQ_ERROR_INCOMPATIBLE names the argument that does not fit, and EVQ_ERROR_VALUE one that cannot hold what
 * `map`, which may be NULL, makes of it. It can also fail for memory. */
evq_status evqi_convert_args(const evq_type_info *stored, const void *args, const evq_type_info *today,
                             const evqi_target_map *map, evqi_buffer *storage, evq_error *error);

#endif
