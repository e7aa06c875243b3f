/* A log's header and its checksummed blocks, in both directions. */
#ifndef EVQI_LOG_BLOCKS_H
#define EVQI_LOG_BLOCKS_H

#include "base/source.h"
#include "log/log_format.h"

/* Each block's checksum continues from the last, so none can be dropped or moved unnoticed. */
uint64_t evqi_block_checksum(uint64_t previous, evqi_block_kind kind, const uint8_t *payload, uint32_t size);

typedef struct evqi_block_writer {
    evq_output output;
    uint64_t checksum;
    uint64_t size; /* written so far */
    uint32_t version;
} evqi_block_writer;

/* These return false if the output fails. `block` has room for its header, and then its payload. */
bool evqi_write_log_header(evqi_block_writer *writer);
bool evqi_write_block(evqi_block_writer *writer, evqi_block_kind kind, uint8_t *block, uint32_t payload_size);

/* A stream cannot take its header back, so this tells of a later version where the need for it comes. That
 * must be outside dispatches and deliveries. */
bool evqi_write_later_version(evqi_block_writer *writer, uint32_t version);

typedef struct evqi_block_reader {
    evqi_source source;
    uint64_t checksum;
    uint64_t sound_size; /* up to the end of the last whole block */
    uint32_t version;    /* at that point */
} evqi_block_reader;

/* Reads what follows the magic. */
evq_status evqi_read_log_version(evqi_block_reader *reader, evq_error *error);

/* `payload` is valid until the next call. */
evq_status evqi_read_block(evqi_block_reader *reader, evqi_block_kind *kind, evq_reader *payload,
                           evq_error *error);

/* The same where no save is under way, passing over any notice of a later version. */
evq_status evqi_read_next_block(evqi_block_reader *reader, evqi_block_kind *kind, evq_reader *payload,
                                evq_error *error);

#endif
