/* A log's outline: which block comes next, and who reads it. */
#include "log/log_reader.h"

#include <errno.h>

#include "log/module_blocks.h"

void evqi_log_open(evqi_log_reader *reader, evq_input input, FILE *file, evqi_memory *memory,
                   size_t note_size) {
    *reader = (evqi_log_reader){
        .types = {.storage = {.memory = memory}},
        .events = {.memory = memory, .note_size = note_size},
        .blocks = {.source = evqi_stream_source(input, memory)},
        .file = file,
        .memory = memory,
        .whole_save = {.memory = memory},
        .args = {.memory = memory},
    };
}

void evqi_log_close(evqi_log_reader *reader) {
    evqi_events_clear(&reader->events);
    evqi_log_forget_polled(reader);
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
    evqi_log_types_destroy(&reader->types);
    evqi_tables_release(reader->first_tables);
    evqi_tables_release(reader->save_tables);
    evqi_save_close(&reader->open_save);
    evqi_source_close(&reader->save_source);
    evqi_buffer_release(&reader->whole_save);
    evqi_buffer_release(&reader->args);
    evqi_source_close(&reader->blocks.source);
    if (reader->file) fclose(reader->file);
}

static evq_status read_block_item(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    evqi_block_kind kind;
    evq_reader payload;
    const evq_status status = evqi_read_next_block(&reader->blocks, &kind, &payload, error);
    if (status != EVQ_OK) return status;
    const bool is_save = kind == EVQI_BLOCK_SAVE_PART || kind == EVQI_BLOCK_SAVE_END;
    if (!is_save && !reader->schema)
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "the log lacks a save");
    if (kind == EVQI_BLOCK_RECORDS) {
        reader->records = payload;
        return EVQ_OK;
    }
    if (reader->running || reader->dispatch) {
        const char *what = is_save ? "has a load" : kind == EVQI_BLOCK_LOG_END ? "ends" : "has a module";
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "the log %s in the middle of a delivery", what);
    }
    if (is_save) {
        reader->save_part = payload;
        reader->is_last_save_part = kind == EVQI_BLOCK_SAVE_END;
        return evqi_log_begin_save(reader, item, error);
    }
    reader->has_ended = kind == EVQI_BLOCK_LOG_END;
    if (reader->has_ended) return EVQ_OK;
    item->kind = kind == EVQI_BLOCK_ADD_MODULE ? EVQI_ITEM_ADD_MODULE : EVQI_ITEM_REMOVE_MODULE;
    return evqi_module_block_read(payload, &reader->types, item, error);
}

static evq_status read_beginning(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    const uint8_t *magic;
    reader->has_begun = true;
    const evq_status status = evqi_source_take(&reader->blocks.source, EVQI_LOG_MAGIC_SIZE, &magic, error);
    if (status == EVQ_ERROR_TRUNCATED) return evqi_error_set(error, status, "it is too short to be a log");
    if (status != EVQ_OK) return status;
    if (memcmp(magic, EVQI_LOG_MAGIC, EVQI_LOG_MAGIC_SIZE) == 0)
        return evqi_read_log_version(&reader->blocks, error);
    if (memcmp(magic, EVQI_SAVE_MAGIC, EVQI_SAVE_MAGIC_SIZE) != 0)
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "it is neither a log nor a save");
    if (reader->recall) return evqi_error_set(error, EVQ_ERROR_MALFORMED, "it is a save, not a log");
    reader->is_bare_save = reader->has_ended = true;
    reader->save_part = evq_make_reader(magic, EVQI_SAVE_MAGIC_SIZE, NULL, 0);
    return evqi_log_begin_save(reader, item, error);
}

static evq_status read_some(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    if (!reader->has_begun) return read_beginning(reader, item, error);
    if (reader->open_save.events_left) return evqi_log_read_saved_event(reader, item, error);
    if (reader->records.position < reader->records.size) return evqi_log_read_record(reader, item, error);
    if (!reader->has_ended) return read_block_item(reader, item, error);
    item->kind = EVQI_ITEM_LOG_END;
    return EVQ_OK;
}

evq_status evqi_log_blame_file(const evqi_log_reader *reader, evq_status status, evq_error *error) {
    if (status == EVQ_OK || !reader->file || !ferror(reader->file)) return status;
    return evqi_error_set(error, EVQ_ERROR_IO, "%s", strerror(errno));
}

evq_status evqi_log_next(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    evqi_logged *last = reader->subject;
    if (last && reader->recall && last->tables)
        last->now.event.args = NULL; /* it borrowed them from a block */
    evqi_events_release(&reader->events, last);
    reader->subject = NULL;
    evq_status status = EVQ_OK;
    /* A SITE stands for anything that is the reader's own affair. */
    *item = (evqi_item){.kind = EVQI_ITEM_SITE, .schema = reader->schema, .tables = reader->first_tables};
    while (status == EVQ_OK && item->kind == EVQI_ITEM_SITE) status = read_some(reader, item, error);
    if (item->subject) item->tables = item->subject->tables;
    return evqi_log_blame_file(reader, status, error);
}
