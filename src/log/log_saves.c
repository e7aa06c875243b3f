/* Reading the saves in a log. */
#include "log/log_reader.h"
#include "packet/values.h"
#include "save/load.h"

enum { READ_SIZE = 4096 };

/* ---- A save's bytes, from one block after another ---- */

static evq_status read_save_part(evqi_log_reader *reader, evq_error *error) {
    evqi_block_kind kind;
    evq_reader payload;
    const evq_status status = evqi_read_block(&reader->blocks, &kind, &payload, error);
    if (status != EVQ_OK) return status;
    if (kind != EVQI_BLOCK_SAVE_PART && kind != EVQI_BLOCK_SAVE_END)
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "the log lacks the end of a save");
    reader->save_part = payload;
    reader->is_last_save_part = kind == EVQI_BLOCK_SAVE_END;
    return EVQ_OK;
}

static size_t read_save_bytes(void *buffer, size_t size, void *user) {
    evqi_log_reader *reader = user;
    evq_reader *part = &reader->save_part;
    while (part->position == part->size) {
        const evq_input input = reader->blocks.source.input;
        if (reader->is_bare_save) return input.read(buffer, size, input.user);
        if (reader->is_last_save_part || reader->save_error.status != EVQ_OK) return 0;
        reader->save_error.status = read_save_part(reader, &reader->save_error);
    }
    if (size > part->size - part->position) size = part->size - part->position;
    memcpy(buffer, part->data + part->position, size);
    part->position += size;
    return size;
}

/* To a save's reader, a fault in the blocks looks like an early end. */
static evq_status blame_blocks(const evqi_log_reader *reader, evq_status status, evq_error *error) {
    if (reader->save_error.status == EVQ_OK) return status;
    if (error) *error = reader->save_error;
    return reader->save_error.status;
}

/* ---- Opening one ---- */

static evq_status open_save(evqi_log_reader *reader, evqi_source source, evq_error *error) {
    evqi_save_reader *save = &reader->open_save;
    evqi_save_close(save);
    evqi_source_close(&reader->save_source);
    reader->save_source = source;
    const evq_schema *latest = reader->save_tables ? reader->save_tables->schema : NULL;
    const evq_status status = evqi_save_open(save, &reader->save_source, reader->memory, latest, error);
    if (status != EVQ_OK || save->schema == latest) return status;
    if (reader->schema && (reader->blocks.version < EVQI_LOG_MODULES_VERSION ||
                           save->schema->phase_count != reader->schema->phase_count))
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "the log's saves have different schemas");
    evqi_tables_release(reader->save_tables);
    reader->save_tables = NULL;
    return evqi_tables_make(save->schema, &save->tables, "", &reader->save_tables, error);
}

/* Nothing of a save is shown until all of it is known to be there and sound. */
static evq_status open_whole_save(evqi_log_reader *reader, evq_error *error) {
    evqi_buffer *whole = &reader->whole_save;
    size_t size = 0;
    for (size_t part = 1; part; size += part) {
        if (size == whole->size) {
            const evq_status status =
                evqi_buffer_reserve(whole, (uint64_t)size + size / 2 + READ_SIZE, size, error);
            if (status != EVQ_OK) return status;
        }
        part = read_save_bytes(whole->data + size, whole->size - size, reader);
    }
    if (reader->save_error.status != EVQ_OK) return reader->save_error.status;
    if (reader->is_bare_save) reader->blocks.sound_size = size;
    const evqi_source source = evqi_memory_source(whole->data, size);
    evq_status status = evqi_save_finish(&reader->open_save, open_save(reader, source, error), error);
    if (status == EVQ_OK && reader->open_save.size != size)
        status = evqi_error_set(error, EVQ_ERROR_MALFORMED, "other bytes follow the save");
    return status == EVQ_OK ? open_save(reader, source, error) : status;
}

static evq_status learn_schema(evqi_log_reader *reader, evq_error *error) {
    evqi_tables *tables = reader->save_tables;
    const evq_status status =
        evqi_log_types_set(&reader->types, 0, tables->schema->type_count, tables, error);
    if (status != EVQ_OK) return status;
    reader->first_tables = evqi_tables_retain(tables);
    reader->schema = tables->schema;
    return EVQ_OK;
}

evq_status evqi_log_begin_save(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    const evq_input parts = {read_save_bytes, reader};
    evq_status status = reader->recall ? open_save(reader, evqi_stream_source(parts, reader->memory), error)
                                       : open_whole_save(reader, error);
    status = blame_blocks(reader, status, error);
    if (status == EVQ_OK && !reader->schema) status = learn_schema(reader, error);
    if (status != EVQ_OK) return status;
    evqi_events_clear(&reader->events);
    evqi_log_forget_polled(reader);
    reader->last_handle = reader->open_save.serial - 1;
    *item = (evqi_item){.kind = EVQI_ITEM_SAVE,
                        .clocks = reader->open_save.clocks,
                        .save_size = reader->open_save.size,
                        .schema = reader->open_save.schema};
    return EVQ_OK;
}

/* ---- Its events ---- */

evq_status evqi_log_read_saved_event(evqi_log_reader *reader, evqi_item *item, evq_error *error) {
    const evq_schema *schema = reader->open_save.schema;
    evqi_entry entry;
    evq_status status = evqi_save_next(&reader->open_save, &entry, error);
    if (status != EVQ_OK) return status;
    const evq_pending pending = evqi_pending_of(&entry, reader->open_save.clocks[entry.phase], schema);
    status = evqi_events_make(&reader->events, &pending, reader->save_tables, false, &reader->subject, error);
    if (status != EVQ_OK) return status;
    evq_writer sizer = evq_make_sizer();
    evqi_values_write(&sizer, 0, &schema->types[entry.type], entry.args, NULL);
    reader->subject->number = ++reader->events.numbered;
    reader->subject->type_number = entry.type;
    reader->subject->encoded_size = sizer.size;
    item->kind = EVQI_ITEM_SAVED;
    item->subject = reader->subject;
    return evqi_events_add(&reader->events, reader->subject, error);
}

evq_status evqi_log_load(evqi_log_reader *reader, evq_error *error) {
    reader->events.numbered += reader->open_save.events_left;
    evqi_recall_clear(reader->recall);
    evqi_load load = {.must_end = true, .reader = reader->open_save};
    reader->open_save = (evqi_save_reader){0};
    const evq_status status = evqi_load_opened(&load, reader->recall->bus, error);
    evqi_load_close(&load);
    evqi_source_close(&reader->save_source);
    return evqi_log_blame_file(reader, blame_blocks(reader, status, error), error);
}
