/* Converting one event's arguments from a stored type to today's. */
#ifndef EVQI_CONVERT_H
#define EVQI_CONVERT_H

#include "base/buffer.h"

/* The result is at the start of `storage`, and borrows its strings from `args`. EVQ_ERROR_INCOMPATIBLE names
 * the argument that does not fit. It can also fail for memory. */
evq_status evqi_convert_args(const evq_type_info *stored, const void *args, const evq_type_info *today,
                             evqi_buffer *storage, evq_error *error);

#endif
