/* A log's outline: its saves and its blocks. records.c reads what is in the other blocks. */
#include "log/log_reader.h"

#include <errno.h>

#include "packet/values.h"

enum { READ_SIZE = 4096 };

void evqi_log_open(evqi_log_reader *reader, evq_input input, FILE *file, evqi_memory *memory,
                   size_t note_size) {
    *reader = (evqi_log_reader){
        .events = {.memory = memory, .note_size = note_size},
        .save = {.memory = memory},
        .blocks = {.source = evqi_stream_source(input, memory)},
        .file = file,
        .memory = memory,
        .args = {.memory = memory},
        .sites = {.memory = memory},
    };
}

static void forget_events(evqi_log_reader *reader) {
    evqi_events_clear(&reader->events);
    evqi_events_release(&reader->events, reader->polled);
    reader->polled = NULL;
}

void evqi_log_close(evqi_log_reader *reader) {
    forget_events(reader);
    evqi_events_release(&reader->events, reader->subject);
    for (evqi_logged *logged = reader->running, *outer; logged; logged = outer) {
        outer = logged->outer;
        evqi_events_release(&reader->events, logged);
    }
    for (size_t i = 0; i < EVQI_NAME_CHAINS; i++) {
        for (evqi_file_name *name = reader->file_names.chains[i], *next; name; name = next) {
            next = name->next;
            evqi_memory_release(reader->memory, name, name->size);
        }
    }
    evqi_save_close(&reader->open_save);
    evqi_save_close(&reader->first_save);
    evqi_buffer_release(&reader->save);
    evqi_buffer_release(&reader->args);
    evqi_buffer_release(&reader->sites);
    evqi_source_close(&reader->blocks.source);
    if (reader->file) fclose(reader->file);
}

/* ---- Saves ---- */

static evq_status add_to_save(evqi_log_reader *reader, const void *bytes, size_t size, evq_error *error) {
    if (!size) return EVQ_OK;
    const uint64_t needed = (uint64_t)reader->save_size + size;
    if (needed > reader->save.size) {
        const evq_status status =
            evqi_buffer_reserve(&reader->save, needed + needed / 2, reader->save_size, error);
        if (status != EVQ_OK) return status;
    }
    memcpy(reader->save.data + reader->save_size, bytes, size);
    reader->save_size += size;
    return EVQ_OK;
}

static evq_status open_save(evqi_log_reader *reader, evqi_save_reader *save, evq_error *error) {
    reader->save_source = evqi_memory_source(reader->save.data, reader->save_size);
    return evqi_save_open(save, &reader->save_source, reader->memory, reader->schema, error);
}

/* Going through the first save once checks its CRC before any of it is shown. */
static evq_status learn_schema(evqi_log_reader *reader, evq_error *error) {
    evqi_save_reader *save = &reader->first_save;
    evq_status status = evqi_save_finish(save, open_save(reader, save, error), error);
    if (status != EVQ_OK) return status;
    const size_t count = (size_t)save->schema->type_count + 1;
    status = evqi_buffer_reserve(&reader->sites, (uint64_t)count * sizeof(evq_site), 0, error);
    if (status != EVQ_OK) return status;
    for (size_t i = 0; i < count; i++) ((evq_site *)(void *)reader->sites.data)[i] = (evq_site){0};
    reader->schema = save->schema;
    return EVQ_OK;
}

static evq_status begin_save(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    if (reader->running || reader->dispatch)
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "the log has a load in the middle of a delivery");
    evq_status status = reader->schema ? EVQ_OK : learn_schema(reader, error);
    evqi_save_close(&reader->open_save);
    if (status == EVQ_OK) status = open_save(reader, &reader->open_save, error);
    if (status != EVQ_OK) return status;
    if (reader->open_save.schema != reader->schema || reader->open_save.size != reader->save_size) {
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "%s",
                              reader->open_save.schema == reader->schema
                                  ? "other bytes follow the save"
                                  : "the log's saves have different schemas");
    }
    forget_events(reader);
    reader->last_handle = reader->open_save.serial - 1;
    *item = (evqi_item){.kind = EVQI_ITEM_SAVE, .clocks = reader->open_save.clocks};
    return EVQ_OK;
}

static evq_status read_saved_event(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    evqi_entry entry;
    evq_status status = evqi_save_next(&reader->open_save, &entry, error);
    if (status != EVQ_OK) return status;
    const evq_pending pending =
        evqi_pending_of(&entry, reader->open_save.clocks[entry.phase], reader->schema);
    status = evqi_events_make(&reader->events, &pending, &reader->subject, error);
    if (status != EVQ_OK) return status;
    evq_writer sizer = evq_make_sizer();
    evqi_values_write(&sizer, 0, &reader->schema->types[entry.type], entry.args, NULL);
    reader->subject->encoded_size = sizer.size;
    *item = (evqi_item){.kind = EVQI_ITEM_SAVED, .subject = reader->subject};
    return evqi_events_add(&reader->events, reader->subject, error);
}

static evq_status read_bare_save(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    const evq_input input = reader->blocks.source.input;
    uint8_t bytes[READ_SIZE];
    reader->is_bare_save = reader->has_ended = true;
    evq_status status = add_to_save(reader, EVQI_SAVE_MAGIC, EVQI_SAVE_MAGIC_SIZE, error);
    for (size_t size; status == EVQ_OK && (size = input.read(bytes, sizeof bytes, input.user)) != 0;)
        status = add_to_save(reader, bytes, size, error);
    reader->blocks.sound_size = reader->save_size;
    return status == EVQ_OK ? begin_save(reader, item, error) : status;
}

/* ---- Blocks ---- */

/* Gives a SAVE, a LOG_END, or a SITE for a block of records. */
static evq_status read_blocks(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    evqi_block_kind kind = EVQI_BLOCK_SAVE_PART;
    evq_reader payload;
    reader->save_size = 0;
    while (kind == EVQI_BLOCK_SAVE_PART) {
        evq_status status = evqi_read_block(&reader->blocks, &kind, &payload, error);
        if (status == EVQ_OK && (kind == EVQI_BLOCK_SAVE_PART || kind == EVQI_BLOCK_SAVE_END))
            status = add_to_save(reader, payload.data, payload.size, error);
        if (status != EVQ_OK) return status;
    }
    if (kind == EVQI_BLOCK_SAVE_END) return begin_save(reader, item, error);
    if (reader->save_size || !reader->schema)
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "the log lacks a save, or the end of one");
    if (kind == EVQI_BLOCK_RECORDS) {
        reader->records = payload;
        return EVQ_OK;
    }
    reader->has_ended = true;
    if (!reader->running && !reader->dispatch) return EVQ_OK;
    return evqi_error_set(error, EVQ_ERROR_MALFORMED, "the log ends in the middle of a delivery");
}

static evq_status read_beginning(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    const uint8_t *magic;
    reader->has_begun = true;
    const evq_status status = evqi_source_take(&reader->blocks.source, EVQI_LOG_MAGIC_SIZE, &magic, error);
    if (status == EVQ_ERROR_TRUNCATED) return evqi_error_set(error, status, "it is too short to be a log");
    if (status != EVQ_OK) return status;
    if (memcmp(magic, EVQI_SAVE_MAGIC, EVQI_SAVE_MAGIC_SIZE) == 0) return read_bare_save(reader, item, error);
    if (memcmp(magic, EVQI_LOG_MAGIC, EVQI_LOG_MAGIC_SIZE) == 0)
        return evqi_read_log_version(&reader->blocks, error);
    return evqi_error_set(error, EVQ_ERROR_MALFORMED, "it is neither a log nor a save");
}

static evq_status read_some(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    if (!reader->has_begun) return read_beginning(reader, item, error);
    if (reader->open_save.events_left) return read_saved_event(reader, item, error);
    if (reader->records.position < reader->records.size) return evqi_log_read_record(reader, item, error);
    if (!reader->has_ended) return read_blocks(reader, item, error);
    item->kind = EVQI_ITEM_LOG_END;
    return EVQ_OK;
}

evq_status evqi_log_next(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    evqi_events_release(&reader->events, reader->subject);
    reader->subject = NULL;
    evq_status status = EVQ_OK;
    *item =
        (evqi_item){.kind = EVQI_ITEM_SITE}; /* which stands for anything that is the reader's own affair */
    while (status == EVQ_OK && item->kind == EVQI_ITEM_SITE) status = read_some(reader, item, error);
    item->schema = reader->schema;
    if (status == EVQ_OK || !reader->file || !ferror(reader->file)) return status;
    return evqi_error_set(error, EVQ_ERROR_IO, "%s", strerror(errno));
}
