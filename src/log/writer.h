/* Turning what happens on a bus into records, and those into blocks. Once it has failed, which it reports to
 * the bus, it takes records as before and writes nothing. */
#ifndef EVQI_LOG_WRITER_H
#define EVQI_LOG_WRITER_H

#include "log/blocks.h"
#include "log/item.h"

/* Enough for any record, but for its arguments or a file's name. */
enum { EVQI_LONGEST_HEAD = 128, EVQI_LONGEST_QUICK_ARGS = 128 };

typedef struct evqi_written_type {
    const char *file; /* where it was last posted or sent from, as a reader has it */
    int line;
    uint32_t plain_size; /* of arguments that are their own encoding and short, or else UINT32_MAX */
} evqi_written_type;

typedef struct evqi_log_writer {
    uint8_t *at;
    uint8_t *limit;              /* before this there is room for a head and quick arguments */
    uint64_t clock, last_handle; /* what numbers are relative to */
    const evq_event
        *running; /* the innermost delivery, if it is from the queue and none has been inside it */
    evqi_written_type *types; /* by the bus's numbers */
    evq_bus *bus;
    evqi_buffer type_storage, block;
    evqi_block_writer blocks;
    evq_status status;
    bool is_file, has_lost_args;
    uint32_t next_slot;
    const char *files[EVQI_FILE_SLOTS];
} evqi_log_writer;

/* Writes the header and the first save. Destroy it even if that fails. */
evq_status evqi_log_writer_init(evqi_log_writer *writer, evq_bus *bus, evq_output output, bool is_file,
                                size_t block_size);
void evqi_log_writer_destroy(evqi_log_writer *writer);

void evqi_log_flush(evqi_log_writer *writer);
void evqi_log_finish(evqi_log_writer *writer);

/* False if there is no memory for the module's types, and then the writer can take no more records. */
bool evqi_log_add_module(evqi_log_writer *writer, evq_module module);
void evqi_log_remove_module(evqi_log_writer *writer, evq_module module);

/* The end of a query, with its arguments as they are now. */
void evqi_log_write_answer(evqi_log_writer *writer, const evq_event *event, evqi_outcome outcome);

/* Any other item that a call gives. */
void evqi_log_write_item(evqi_log_writer *writer, const evqi_item *item);

/* A CANCEL or SWEPT. */
void evqi_log_write_handle(evqi_log_writer *writer, evqi_item_kind kind, evq_handle handle);

/* ---- What a busy game does for every event ---- */

/* Where the next record goes. */
EVQ_ALWAYS_INLINE uint8_t *evqi_log_room(evqi_log_writer *writer) {
    if (EVQ_UNLIKELY(writer->at >= writer->limit)) evqi_log_flush(writer);
    return writer->at;
}

EVQ_ALWAYS_INLINE uint8_t *evqi_log_put_clock(evqi_log_writer *writer, uint8_t *at, evq_time clock) {
    const uint64_t step = (uint64_t)clock - writer->clock;
    writer->clock = (uint64_t)clock;
    return evqi_put_varint(at, evqi_zigzag(step));
}

/* memcmp, without the call. */
static inline bool evqi_are_same_bytes(const uint8_t *a, const uint8_t *b, size_t size) {
    if (size < 8) {
        while (size && a[size - 1] == b[size - 1]) size--;
        return !size;
    }
    for (; size > 8; size -= 8) {
        if (memcmp(a + size - 8, b + size - 8, 8) != 0) return false;
    }
    return memcmp(a, b, 8) == 0;
}

EVQ_ALWAYS_INLINE uint8_t *evqi_log_put_destination(uint8_t *at, const evqi_plain_post *post) {
    at = evqi_put_short_varint(at, post->target + 1);
    return evqi_put_varint(at, (uint64_t)post->time - (uint64_t)post->clock);
}

/* False, with nothing written, if the post needs more than the shortest kind of record. */
EVQ_ALWAYS_INLINE bool evqi_log_write_quick_post(evqi_log_writer *writer, const evqi_plain_post *post) {
    const evqi_written_type *type = &writer->types[post->type];
    const size_t size = type->plain_size;
    uint8_t *at = writer->at;
    if (type->file != post->site.file || type->line != post->site.line || size == UINT32_MAX ||
        at >= writer->limit || post->handle != writer->last_handle + 1 ||
        (uint64_t)post->clock != writer->clock) {
        return false;
    }
    writer->last_handle++;
    const evq_event *running = writer->running;
    if (running && running->type == post->type && evqi_are_same_bytes(running->args, post->args, size)) {
        *at = EVQI_ITEM_REPOST;
        writer->at = evqi_log_put_destination(at + 1, post);
    } else {
        *at = EVQI_ITEM_POST;
        at = evqi_log_put_destination(evqi_put_short_varint(at + 1, post->type), post);
        writer->at = at + size;
        memcpy(at, post->args, size);
    }
    return true;
}

EVQ_ALWAYS_INLINE void evqi_log_write_delivery(evqi_log_writer *writer, const evq_event *event) {
    uint8_t *tag = evqi_log_room(writer);
    const uint64_t age = writer->last_handle - event->handle.id, missed = event->missed;
    uint8_t *at = evqi_put_varint(evqi_log_put_clock(writer, tag + 1, event->time), age);
    writer->running = event;
    *tag = EVQI_ITEM_DELIVER;
    if (EVQ_UNLIKELY(missed)) {
        *tag |= EVQI_TAG_MISSED;
        at = evqi_put_varint(at, missed);
    }
    writer->at = at;
}

EVQ_ALWAYS_INLINE void evqi_log_write_end(evqi_log_writer *writer, evqi_outcome outcome) {
    uint8_t *at = evqi_log_room(writer);
    writer->running = NULL;
    writer->at = at + 1;
    *at = (uint8_t)(EVQI_ITEM_END | (unsigned)outcome << EVQI_TAG_SHIFT);
}

#endif
