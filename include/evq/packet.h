/* Packets: events as compact bytes for a network. docs/packets.md gives the format.
 *
 * A packet holds an event's type and arguments, and nothing else. The generated game_encode_* and
 * game_decode_* are the fast way to write and read one of a known type; evq_encode and evq_decode do the same
 * for any type, from the reflection tables. Nothing here allocates.
 *
 * A call that fails returns the reason, describes it in `error` unless that is NULL, and leaves the writer,
 * the reader and its result as they were. Only the unused part of a buffer may have been written to. */
#ifndef EVQ_PACKET_H
#define EVQ_PACKET_H

#include "evq.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

/* The newest format. Version 2 differs only in its hello, which lists modules. */
#define EVQ_PACKET_VERSION 2

/* Appends packets to the caller's buffer. Set `size` to 0 to use it again. */
typedef struct evq_writer {
    uint8_t *data;
    size_t capacity;
    size_t size; /* the bytes written so far */
} evq_writer;

EVQ_INLINE evq_writer evq_make_writer(void *buffer, size_t capacity) {
    evq_writer writer = {(uint8_t *)buffer, capacity, 0};
    return writer;
}

/* A writer that stores nothing, so its `size` tells how much room the same calls would need. */
EVQ_INLINE evq_writer evq_make_sizer(void) {
    return evq_make_writer(NULL, 0);
}

/* Takes packets from the caller's bytes, which need no alignment and are not trusted.
 *
 * Decoded strings point into `data`. The items of `[]` fields go in the scratch, as do the arguments of an
 * event of any type. Each decode takes more of it; set `scratch_used` to 0 when earlier results are no longer
 * needed. */
typedef struct evq_reader {
    const uint8_t *data;
    size_t size;
    size_t position; /* the bytes read so far; it equals `size` after the last packet */
    uint8_t *scratch;
    size_t scratch_size;
    size_t scratch_used;
} evq_reader;

/* `scratch` needs no alignment, and may be NULL if `scratch_size` is 0. */
EVQ_INLINE evq_reader evq_make_reader(const void *data, size_t size, void *scratch, size_t scratch_size) {
    evq_reader reader = {(const uint8_t *)data, size, 0, (uint8_t *)scratch, scratch_size, 0};
    return reader;
}

/* Appends an event. EVQ_ERROR_SPACE if it does not fit; EVQ_ERROR_VALUE for what a decoder would refuse,
 * such as an @local event or an enum that holds none of its members. */
EVQ_API evq_status evq_encode(evq_writer *writer, const evq_event *event, evq_error *error);

/* Reads the next packet as an event for EVQ_ALL, with its type's priority and phase and no sender.
 * EVQ_ERROR_TRUNCATED or EVQ_ERROR_MALFORMED if it is damaged; EVQ_ERROR_INCOMPATIBLE for a type that
 * `schema` lacks or an id that two of its modules share; EVQ_ERROR_SPACE if the scratch is too small. */
EVQ_API evq_status evq_decode(evq_reader *reader, const evq_schema *schema, evq_event *event,
                              evq_error *error);

/* Peers exchange a hello before any packet. It covers a schema and its imports, or all that are on a bus if
 * given evq_get_schema(bus). It has this size, unless several have packets: then it lists them, so that a
 * mismatch can be named, and a sizer tells its size. Given exactly this much room, it leaves the list out. */
#define EVQ_HELLO_SIZE 16

EVQ_API evq_status evq_encode_hello(evq_writer *writer, const evq_schema *schema, evq_error *error);

/* EVQ_ERROR_INCOMPATIBLE if the peer's packets would not mean the same as this schema's. */
EVQ_API evq_status evq_decode_hello(evq_reader *reader, const evq_schema *schema, evq_error *error);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#endif
