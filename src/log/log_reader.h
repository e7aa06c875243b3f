/* Going through a log, item by item, without a bus. A save reads as a log in which nothing happens.
 *
 * The input is not trusted. Whatever is given out is sound: indexes are in range, deliveries nest, and they
 * lie within dispatches. Memory goes to one block, the latest save and the events that are pending. */
#ifndef EVQI_LOG_READER_H
#define EVQI_LOG_READER_H

#include <stdio.h>

#include "base/file_names.h"
#include "log/blocks.h"
#include "log/events.h"
#include "save/save_reader.h"

typedef struct evqi_log_reader {
    const evq_schema *schema; /* the log's own, once the first item has been read */
    evqi_events events;
    evqi_buffer save; /* the latest */
    size_t save_size;
    bool is_bare_save;
    evqi_block_reader blocks;

    /* The rest is private. */
    FILE *file;
    bool has_begun, has_ended;
    evqi_memory *memory;
    evqi_save_reader first_save; /* which owns `schema` */
    evqi_save_reader open_save;
    evqi_source save_source;
    evq_reader records;
    evqi_buffer args, sites; /* the latter has an evq_site for each type */
    evqi_file_names file_names;
    const char *files[EVQI_FILE_SLOTS + 1];
    uint64_t clock, last_handle;
    evqi_logged *subject, *running, *polled;
    evqi_item_kind dispatch; /* EVQI_ITEM_DISPATCH or EVQI_ITEM_POLL while in one, or else 0 */
} evqi_log_reader;

/* Reads nothing yet. `file` is what `input` reads, for the reader to close, or NULL. Each event gets a note
 * of `note_size` bytes. The reader must not move afterwards. */
void evqi_log_open(evqi_log_reader *reader, evq_input input, FILE *file, evqi_memory *memory,
                   size_t note_size);
void evqi_log_close(evqi_log_reader *reader);

/* The first item is a SAVE and the last, which repeats, is a LOG_END. An item is valid until the next call,
 * though its events can be retained. After a failure, `events` can still be looked at. */
evq_status evqi_log_next(evqi_log_reader *reader, evqi_item *item, evq_error *error);

/* For reader.c: takes the next of `records`. */
evq_status evqi_log_read_record(evqi_log_reader *reader, evqi_item *item, evq_error *error);

#endif
