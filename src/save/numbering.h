/* The numbers that types have in a save.
 *
 * A bus numbers its types in the order that modules were added, and a save must not depend on that. It has
 * the first schema's types, and then those of each module with a serialized type, in order of name. */
#ifndef EVQI_NUMBERING_H
#define EVQI_NUMBERING_H

#include "base/buffer.h"

/* One module's types: those from `from` on become those from `to` on, or are left out if that is EVQ_NO_TYPE.
 */
typedef struct evqi_type_range {
    evq_type from, to;
} evqi_type_range;

enum { EVQI_RANGES_IN_PLACE = 64 };

/* The ranges are in order of `from`. With none, every type is stored under the number that it has. */
typedef struct evqi_numbering {
    const evq_schema *schema;
    uint32_t range_count;
    evqi_type_range few[EVQI_RANGES_IN_PLACE];
    evqi_buffer many;
} evqi_numbering;

/* From a bus's schema to a save. It takes memory only for very many modules. Destroy it even if this fails.
 */
evq_status evqi_numbering_init(evqi_numbering *numbering, const evq_schema *schema, evqi_memory *memory,
                               evq_error *error);
void evqi_numbering_destroy(evqi_numbering *numbering);

/* Makes it lead from the save to the bus. Only evqi_renumber can be used afterwards. */
void evqi_numbering_reverse(evqi_numbering *numbering);

evq_type evqi_renumber(const evqi_numbering *numbering, evq_type type);

/* Goes through the types that are stored, in the save's order. Start the cursor from zero. NULL at the end.
 */
typedef struct evqi_type_cursor {
    uint32_t modules_begun;
    evq_type next, end;
} evqi_type_cursor;

const evq_type_info *evqi_next_stored_type(const evqi_numbering *numbering, evqi_type_cursor *cursor);

#endif
