#include "log/blocks.h"

#include <inttypes.h>

#include <evq/log.h>

#include "base/crc.h"
#include "base/error.h"
#include "base/sink.h"
#include "save/save_format.h"

enum { WORD_BYTES = 8, STRIPE_BYTES = 4 * WORD_BYTES };

/* ---- The checksum ----
 *
 * Recording cannot afford a CRC in portable C. Four independent lanes of multiplications are several times as
 * fast, and since each step is one-to-one, a change within any one word always shows. */

EVQ_ALWAYS_INLINE uint64_t mix_block_word(uint64_t state, uint64_t word) {
    state = (state ^ word) * EVQI_BLOCK_MULTIPLIER;
    return state << 29 | state >> 35;
}

EVQ_ALWAYS_INLINE uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    EVQ_GET(bytes, word);
    return word;
}

uint64_t evqi_block_checksum(uint64_t previous, evqi_block_kind kind, const uint8_t *payload, uint32_t size) {
    uint64_t a = 1, b = 2, c = 3, d = 4;
    const uint8_t *end = payload + size;
    for (; end - payload >= STRIPE_BYTES; payload += STRIPE_BYTES) {
        a = mix_block_word(a, word_at(payload));
        b = mix_block_word(b, word_at(payload + WORD_BYTES));
        c = mix_block_word(c, word_at(payload + 2 * WORD_BYTES));
        d = mix_block_word(d, word_at(payload + 3 * WORD_BYTES));
    }
    uint64_t sum = mix_block_word(previous, (uint64_t)kind << 32 | size);
    sum = mix_block_word(mix_block_word(mix_block_word(mix_block_word(sum, a), b), c), d);
    while (payload < end) sum = mix_block_word(sum, *payload++);
    return sum;
}

/* ---- Versions ----
 *
 * The notice of a later version is the header of a save in that version, with a size of 0. A reader of
 * version 1 takes anything else that it does not know for damage, and refuses this as what it is: a newer
 * format. */

static void make_version_notice(uint8_t notice[EVQI_SAVE_HEADER_SIZE], uint32_t version) {
    uint8_t *at = notice;
    for (size_t i = 0; i < EVQI_SAVE_MAGIC_SIZE; i++) *at++ = (uint8_t)EVQI_SAVE_MAGIC[i];
    evqi_put_number(&at, version, EVQI_LOG_VERSION_SIZE);
    evqi_put_number(&at, 0, 8);
    evqi_put_number(&at, evqi_crc(0, notice, EVQI_SAVE_HEADER_SIZE - EVQI_SAVE_CRC_SIZE), EVQI_SAVE_CRC_SIZE);
}

static bool is_version_notice(evqi_block_kind kind, const evq_reader *payload) {
    if (kind != EVQI_BLOCK_SAVE_END || payload->size != EVQI_SAVE_HEADER_SIZE) return false;
    const uint8_t *at = payload->data + EVQI_SAVE_MAGIC_SIZE;
    uint8_t notice[EVQI_SAVE_HEADER_SIZE];
    make_version_notice(notice, (uint32_t)evqi_get_number(&at, EVQI_LOG_VERSION_SIZE));
    return memcmp(notice, payload->data, sizeof notice) == 0;
}

/* ---- Writing ---- */

static bool write_bytes(evqi_block_writer *writer, const uint8_t *bytes, size_t size) {
    if (!writer->output.write(bytes, size, writer->output.user)) return false;
    writer->size += size;
    return true;
}

bool evqi_write_log_header(evqi_block_writer *writer) {
    uint8_t header[EVQI_LOG_MAGIC_SIZE + EVQI_LOG_VERSION_SIZE] = EVQI_LOG_MAGIC;
    uint8_t *at = header + EVQI_LOG_MAGIC_SIZE;
    evqi_put_number(&at, writer->version, EVQI_LOG_VERSION_SIZE);
    return write_bytes(writer, header, sizeof header);
}

bool evqi_write_block(evqi_block_writer *writer, evqi_block_kind kind, uint8_t *block,
                      uint32_t payload_size) {
    writer->checksum =
        evqi_block_checksum(writer->checksum, kind, block + EVQI_BLOCK_HEADER_SIZE, payload_size);
    uint8_t *at = block;
    evqi_put_number(&at, payload_size, 4);
    evqi_put_number(&at, kind, 4);
    evqi_put_number(&at, writer->checksum, 8);
    return write_bytes(writer, block, (size_t)EVQI_BLOCK_HEADER_SIZE + payload_size);
}

bool evqi_write_later_version(evqi_block_writer *writer, uint32_t version) {
    uint8_t block[EVQI_BLOCK_HEADER_SIZE + EVQI_SAVE_HEADER_SIZE];
    make_version_notice(block + EVQI_BLOCK_HEADER_SIZE, version);
    return evqi_write_block(writer, EVQI_BLOCK_SAVE_END, block, EVQI_SAVE_HEADER_SIZE);
}

/* ---- Reading ---- */

static evq_status take_log_bytes(evqi_block_reader *reader, size_t size, const uint8_t **bytes,
                                 evq_error *error) {
    const evq_status status = evqi_source_take(&reader->source, size, bytes, error);
    if (status != EVQ_ERROR_TRUNCATED) return status;
    return evqi_error_set(error, status,
                          "the log was cut short, as by a crash; its first %" PRIu64 " bytes are whole",
                          reader->sound_size);
}

static evq_status refuse_damage(const evqi_block_reader *reader, evq_error *error) {
    evqi_error_set(error, EVQ_ERROR_MALFORMED, "the log is damaged; its first %" PRIu64 " bytes are whole",
                   reader->sound_size);
    return EVQ_ERROR_MALFORMED;
}

static evq_status take_version(evqi_block_reader *reader, const uint8_t *at, evq_error *error) {
    const uint32_t version = (uint32_t)evqi_get_number(&at, EVQI_LOG_VERSION_SIZE);
    if (reader->version && version <= reader->version) return refuse_damage(reader, error);
    if (!version || version > EVQ_LOG_VERSION) {
        return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE,
                              "the log %s in format %" PRIu32
                              ", and this version of evq reads up to format %d",
                              reader->version ? "goes on" : "is", version, EVQ_LOG_VERSION);
    }
    reader->version = version;
    return EVQ_OK;
}

evq_status evqi_read_log_version(evqi_block_reader *reader, evq_error *error) {
    const uint8_t *at;
    const evq_status status = take_log_bytes(reader, EVQI_LOG_VERSION_SIZE, &at, error);
    if (status != EVQ_OK) return status;
    reader->sound_size = reader->source.position;
    return take_version(reader, at, error);
}

evq_status evqi_read_block(evqi_block_reader *reader, evqi_block_kind *kind, evq_reader *payload,
                           evq_error *error) {
    const uint8_t *at;
    evq_status status = take_log_bytes(reader, EVQI_BLOCK_HEADER_SIZE, &at, error);
    if (status != EVQ_OK) return status;
    const uint32_t size = (uint32_t)evqi_get_number(&at, 4);
    const uint64_t stored_kind = evqi_get_number(&at, 4);
    const uint64_t checksum = evqi_get_number(&at, 8);
    const uint64_t last_kind =
        reader->version < EVQI_LOG_MODULES_VERSION ? EVQI_BLOCK_LOG_END : EVQI_BLOCK_REMOVE_MODULE;
    if (size > EVQI_LARGEST_BLOCK || stored_kind < EVQI_BLOCK_RECORDS || stored_kind > last_kind)
        return refuse_damage(reader, error);
    if (size && (status = take_log_bytes(reader, size, &at, error)) != EVQ_OK) return status;
    *kind = (evqi_block_kind)stored_kind;
    if (checksum != evqi_block_checksum(reader->checksum, *kind, at, size))
        return refuse_damage(reader, error);
    *payload = evq_make_reader(at, size, NULL, 0);
    reader->checksum = checksum;
    reader->sound_size = reader->source.position;
    return EVQ_OK;
}

evq_status evqi_read_next_block(evqi_block_reader *reader, evqi_block_kind *kind, evq_reader *payload,
                                evq_error *error) {
    for (;;) {
        evq_status status = evqi_read_block(reader, kind, payload, error);
        if (status != EVQ_OK || !is_version_notice(*kind, payload)) return status;
        status = take_version(reader, payload->data + EVQI_SAVE_MAGIC_SIZE, error);
        if (status != EVQ_OK) return status;
    }
}
