/* Saving to a stream, for a caller that reports failures in its own words. */
#ifndef EVQI_SAVE_H
#define EVQI_SAVE_H

#include <evq/save.h>

#include "save/numbering.h"

/* Nothing may be NULL. It reports nothing. */
evq_status evqi_save_run(evq_bus *bus, evq_output output, evq_save_info *info, evq_error *error);

/* The same with the caller's numbering of the bus's schema, which must keep every serialized type. */
evq_status evqi_save_run_numbered(evq_bus *bus, const evqi_numbering *numbering, evq_output output,
                                  evq_save_info *info, evq_error *error);

static inline void evqi_clear_info(evq_save_info *info) {
    if (info) *info = (evq_save_info){0};
}

#endif
