/* Going through a save without a bus: open, take each event, finish, close. */
#ifndef EVQI_SAVE_READER_H
#define EVQI_SAVE_READER_H

#include <evq/packet.h>

#include "base/source.h"
#include "core/entry.h"
#include "save/numbering.h"
#include "save/save_format.h"

typedef struct evqi_save_reader {
    const evq_schema *schema; /* the save's own; valid until closing */
    uint64_t size;            /* of the whole save */
    uint64_t serial;
    evq_time clocks[EVQ_MAX_PHASES];
    evqi_progress progress;
    uint64_t events_left;

    evqi_source *source;
    uint64_t end; /* the source's position at the final CRC; 0 without a sound header, and after finishing */
    evqi_buffer tables, args;
    uint32_t stored_types;
    evqi_numbering numbering; /* from the stored numbers to those of `schema` */
} evqi_save_reader;

/* Reads up to the first event. If `today` is not NULL and is the schema that was saved, no tables are built:
 * `reader->schema` is `today`. Finish and close it even if this fails. */
evq_status evqi_save_open(evqi_save_reader *reader, evqi_source *source, evqi_memory *memory,
                          const evq_schema *today, evq_error *error);

/* While there are events left: takes one, in terms of `reader->schema`, valid until the next call. */
evq_status evqi_save_next(evqi_save_reader *reader, evqi_entry *entry, evq_error *error);

/* Skips what is left and checks the CRC, which leaves the source just past the save. Until then, what was
 * read may be damaged. So give it the `status` so far: it returns that, unless damage is the true cause. */
evq_status evqi_save_finish(evqi_save_reader *reader, evq_status status, evq_error *error);

/* The source stays open. */
void evqi_save_close(evqi_save_reader *reader);

/* Decodes arguments from `bytes`, which has no scratch, and moves past them. They lie in `storage` and point
 * into the bytes. It takes memory only for what is there, so `type` may be from a stored schema. */
evq_status evqi_decode_args(evq_reader *bytes, const evq_type_info *type, evqi_buffer *storage,
                            const void **args, evq_error *error);

#endif
