/* Going through a log, item by item. A save reads as a log in which nothing happens.
 *
 * The input is not trusted. Whatever is given out is sound: indexes are in range, deliveries nest, and they
 * lie within dispatches. Memory goes to one block, the latest save and the events that are pending. A reader
 * with a `recall` keeps neither of the last two, and gives no SAVED items. */
#ifndef EVQI_LOG_READER_H
#define EVQI_LOG_READER_H

#include <stdio.h>

#include "base/file_names.h"
#include "log/blocks.h"
#include "log/recall.h"
#include "save/save_reader.h"

typedef struct evqi_log_reader {
    evqi_recall *recall;      /* a replay sets it, before the first item */
    const evq_schema *schema; /* the first save's, once the first item has been read */
    evqi_log_types types;
    evqi_events events;
    bool is_bare_save;
    evqi_block_reader blocks;

    /* The rest is private. */
    FILE *file;
    bool has_begun, has_ended;
    evqi_memory *memory;
    evqi_tables *first_tables, *save_tables; /* of the first save and the latest */
    evqi_save_reader open_save;
    evqi_source save_source;
    evqi_buffer whole_save;
    evq_reader save_part; /* what is left of the block that the save is being read from */
    bool is_last_save_part;
    evq_error save_error; /* why the next part could not be read */
    evq_reader records;
    evqi_buffer args;
    evqi_file_names file_names;
    const char *files[EVQI_FILE_SLOTS + 1];
    uint64_t clock, last_handle;
    evqi_logged *subject, *running, *polled;
    evqi_item_kind dispatch; /* DISPATCH, POLL or RUN while in one, or else 0 */
} evqi_log_reader;

/* Reads nothing yet. `file` is what `input` reads, for the reader to close, or NULL. Each event gets a note
 * of `note_size` bytes. The reader must not move afterwards. */
void evqi_log_open(evqi_log_reader *reader, evq_input input, FILE *file, evqi_memory *memory,
                   size_t note_size);
void evqi_log_close(evqi_log_reader *reader);

/* The first item is a SAVE and the last, which repeats, is a LOG_END. An item is valid until the next call,
 * though its events can be retained. After a failure, `events` can still be looked at. */
evq_status evqi_log_next(evqi_log_reader *reader, evqi_item *item, evq_error *error);

/* With a `recall`, this must follow each SAVE: it loads the save into that bus as it reads it. */
evq_status evqi_log_load(evqi_log_reader *reader, evq_error *error);

/* ---- Between the reader's own files ---- */

/* Takes the next of `records`. */
evq_status evqi_log_read_record(evqi_log_reader *reader, evqi_item *item, evq_error *error);

/* Begins the save that starts with `save_part`, or else a bare one whose magic has been read. */
evq_status evqi_log_begin_save(evqi_log_reader *reader, evqi_item *item, evq_error *error);
evq_status evqi_log_read_saved_event(evqi_log_reader *reader, evqi_item *item, evq_error *error);

/* Makes a failed read of the file the cause of `status`, if there was one. */
evq_status evqi_log_blame_file(const evqi_log_reader *reader, evq_status status, evq_error *error);

static inline void evqi_log_forget_polled(evqi_log_reader *reader) {
    evqi_events_release(&reader->events, reader->polled);
    reader->polled = NULL;
}

#endif
