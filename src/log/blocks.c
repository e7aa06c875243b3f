#include "log/blocks.h"

#include <inttypes.h>

#include <evq/log.h>

#include "base/error.h"
#include "base/sink.h"

enum { WORD = 8, STRIPE = 4 * WORD, VERSION_SIZE = 4 };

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
    for (; end - payload >= STRIPE; payload += STRIPE) {
        a = mix_block_word(a, word_at(payload));
        b = mix_block_word(b, word_at(payload + WORD));
        c = mix_block_word(c, word_at(payload + 2 * WORD));
        d = mix_block_word(d, word_at(payload + 3 * WORD));
    }
    uint64_t sum = mix_block_word(previous, (uint64_t)kind << 32 | size);
    sum = mix_block_word(mix_block_word(mix_block_word(mix_block_word(sum, a), b), c), d);
    while (payload < end) sum = mix_block_word(sum, *payload++);
    return sum;
}

/* ---- Writing ---- */

static bool write_bytes(evqi_block_writer *writer, const uint8_t *bytes, size_t size) {
    if (!writer->output.write(bytes, size, writer->output.user)) return false;
    writer->size += size;
    return true;
}

bool evqi_write_log_header(evqi_block_writer *writer) {
    uint8_t header[EVQI_LOG_MAGIC_SIZE + VERSION_SIZE] = EVQI_LOG_MAGIC;
    uint8_t *at = header + EVQI_LOG_MAGIC_SIZE;
    evqi_put_number(&at, EVQ_LOG_VERSION, VERSION_SIZE);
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

/* ---- Reading ---- */

static evq_status take_log_bytes(evqi_block_reader *reader, size_t size, const uint8_t **bytes,
                                 evq_error *error) {
    const evq_status status = evqi_source_take(&reader->source, size, bytes, error);
    if (status != EVQ_ERROR_TRUNCATED) return status;
    return evqi_error_set(error, status,
                          "the log was cut short, as by a crash; its first %" PRIu64 " bytes are whole",
                          reader->sound_size);
}

evq_status evqi_read_log_version(evqi_block_reader *reader, evq_error *error) {
    const uint8_t *at;
    const evq_status status = take_log_bytes(reader, VERSION_SIZE, &at, error);
    if (status != EVQ_OK) return status;
    reader->sound_size = reader->source.position;
    const uint64_t version = evqi_get_number(&at, VERSION_SIZE);
    if (version == EVQ_LOG_VERSION) return EVQ_OK;
    return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE,
                          "the log is in format %" PRIu64 ", and this version of evq reads format %d",
                          version, EVQ_LOG_VERSION);
}

evq_status evqi_read_block(evqi_block_reader *reader, evqi_block_kind *kind, evq_reader *payload,
                           evq_error *error) {
    const uint8_t *at;
    evq_status status = take_log_bytes(reader, EVQI_BLOCK_HEADER_SIZE, &at, error);
    if (status != EVQ_OK) return status;
    const uint32_t size = (uint32_t)evqi_get_number(&at, 4);
    const uint64_t stored_kind = evqi_get_number(&at, 4);
    const uint64_t checksum = evqi_get_number(&at, 8);
    if (size <= EVQI_LARGEST_BLOCK && stored_kind >= EVQI_BLOCK_RECORDS &&
        stored_kind <= EVQI_BLOCK_LOG_END) {
        if (size && (status = take_log_bytes(reader, size, &at, error)) != EVQ_OK) return status;
        *kind = (evqi_block_kind)stored_kind;
        if (checksum == evqi_block_checksum(reader->checksum, *kind, at, size)) {
            *payload = evq_make_reader(at, size, NULL, 0);
            reader->checksum = checksum;
            reader->sound_size = reader->source.position;
            return EVQ_OK;
        }
    }
    return evqi_error_set(error, EVQ_ERROR_MALFORMED,
                          "the log is damaged; its first %" PRIu64 " bytes are whole", reader->sound_size);
}
