/* What generated serializers call. Engine code must not: it changes with EVQ_ABI_VERSION.
 *
 * A serializer is one chain of steps, each of which returns false to give up. Steps for values of a fixed
 * size do not check bounds: an evq_pack_room or evq_unpack_room before each run of them does. No step says
 * what went wrong. The reflection tables find that out afterwards, which keeps messages off the fast path. */
#ifndef EVQ_WIRE_H
#define EVQ_WIRE_H

#include <string.h>

#include "packet.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

/* The most memory that the items of one `[]` field may take. */
#define EVQ_MAX_ARRAY_SIZE (EVQ_CAST(size_t, 1) << 29)

EVQ_INLINE bool evq_wire_is_native(void) {
    const uint16_t one = 1;
    return *(const uint8_t *)&one == 1;
}

/* Copies one number between memory and the wire, in either direction. */
EVQ_INLINE void evq_wire_copy(void *to, const void *from, size_t size) {
    if (evq_wire_is_native()) {
        memcpy(to, from, size);
    } else {
        for (size_t i = 0; i < size; i++) ((uint8_t *)to)[i] = ((const uint8_t *)from)[size - 1 - i];
    }
}

/* The same for `count` numbers of `size` bytes each. */
EVQ_ALWAYS_INLINE void evq_wire_copy_numbers(void *to, const void *from, size_t size, size_t count) {
    if (size == 1 || evq_wire_is_native()) {
        memcpy(to, from, size * count);
    } else {
        for (size_t i = 0; i < size * count; i += size)
            evq_wire_copy((char *)to + i, (const char *)from + i, size);
    }
}

/* Store and load a number of any type, which must be an lvalue. */
#define EVQ_PUT(at, number) evq_wire_copy(at, &(number), sizeof(number))
#define EVQ_GET(at, number) evq_wire_copy(&(number), at, sizeof(number))

/* evq_encode for bare arguments. */
EVQ_API evq_status evq_wire_encode(evq_writer *writer, const evq_schema *schema, evq_type type,
                                   const void *args, evq_error *error);

/* Finds out why the next packet could not be decoded as `type`. */
EVQ_API evq_status evq_wire_explain(const evq_reader *reader, const evq_schema *schema, evq_type type,
                                    bool has_result, evq_error *error);

/* `by_id` lists all of the schema's types in order of id, or is NULL for a linear search. */
EVQ_API evq_type evq_wire_peek(const evq_reader *reader, const evq_schema *schema, const evq_type *by_id);
EVQ_API evq_status evq_wire_decode(evq_reader *reader, const evq_schema *schema, const evq_type *by_id,
                                   evq_event *event, evq_error *error);

/* evq_encode, refusing an event of another schema. */
EVQ_API evq_status evq_wire_encode_event(evq_writer *writer, const evq_schema *schema, const evq_event *event,
                                         evq_error *error);

/* The number of the type with this key, which is `guess` unless the program's schema is another build than
 * the caller's. If there is none, it says so and returns EVQ_NO_TYPE. */
EVQ_INLINE evq_type evq_wire_find_key(const evq_schema *schema, evq_type guess, uint64_t key,
                                      evq_error *error) {
    if (guess < schema->type_count && schema->types[guess].key == key) return guess;
    for (evq_type type = 0; type < schema->type_count; type++) {
        if (schema->types[type].key == key) return type;
    }
    const evq_error missing = {EVQ_ERROR_SCHEMA,
                               "the program's schema lacks this type, or has another layout for it"};
    if (error) *error = missing;
    return EVQ_NO_TYPE;
}

/* Takes aligned room from the reader's scratch, past `*used`, or returns NULL. `size` is at least 1. */
EVQ_INLINE void *evq_wire_scratch(const evq_reader *reader, size_t *used, size_t size, size_t alignment) {
    if (!reader->scratch || *used > reader->scratch_size) return NULL;
    const size_t left = reader->scratch_size - *used;
    uint8_t *next = reader->scratch + *used;
    const size_t padding = (0 - (uintptr_t)next) & (alignment - 1);
    if (padding > left || size > left - padding) return NULL;
    *used += padding + size;
    return next + padding;
}

/* ---- Encoding ---- */

typedef struct evq_packer {
    uint8_t *at, *end;
} evq_packer;

typedef bool (*evq_pack_step)(evq_packer *out, const void *place);

EVQ_ALWAYS_INLINE bool evq_pack_room(const evq_packer *out, uint64_t size) {
    return EVQ_LIKELY(size <= (size_t)(out->end - out->at));
}

EVQ_ALWAYS_INLINE bool evq_pack_numbers(evq_packer *out, const void *place, size_t size, size_t count) {
    evq_wire_copy_numbers(out->at, place, size, count);
    out->at += size * count;
    return true;
}

EVQ_ALWAYS_INLINE bool evq_pack_number(evq_packer *out, const void *place, size_t size) {
    return evq_pack_numbers(out, place, size, 1);
}

/* Writes the id, if there is room for `run` more bytes after it. */
EVQ_ALWAYS_INLINE bool evq_pack_begin(evq_packer *out, const evq_writer *writer, uint32_t id, size_t run) {
    if (EVQ_UNLIKELY(!writer || !writer->data || writer->size > writer->capacity)) return false;
    out->at = writer->data + writer->size;
    out->end = writer->data + writer->capacity;
    return evq_pack_room(out, sizeof id + run) && evq_pack_number(out, &id, sizeof id);
}

EVQ_ALWAYS_INLINE evq_status evq_pack_end(const evq_packer *out, evq_writer *writer) {
    writer->size = (size_t)(out->at - writer->data);
    return EVQ_OK;
}

/* Takes over when a chain gives up, as one does for a sizer. */
EVQ_INLINE evq_status evq_pack_by_tables(evq_writer *writer, const evq_schema *schema, evq_type guess,
                                         uint64_t key, const void *args, evq_error *error) {
    const evq_type type = evq_wire_find_key(schema, guess, key, error);
    return type == EVQ_NO_TYPE ? EVQ_ERROR_SCHEMA : evq_wire_encode(writer, schema, type, args, error);
}

/* The whole of an event that has no arguments. */
EVQ_INLINE evq_status evq_pack_id(evq_writer *writer, const evq_schema *schema, evq_type type, uint64_t key,
                                  uint32_t id, evq_error *error) {
    evq_packer out;
    if (evq_pack_begin(&out, writer, id, 0)) return evq_pack_end(&out, writer);
    return evq_pack_by_tables(writer, schema, type, key, NULL, error);
}

/* Any event of one of the schema's types. One from a bus that it was added to has the bus's own tables. */
EVQ_INLINE evq_status evq_pack_event(evq_writer *writer, const evq_schema *schema, const evq_event *event,
                                     evq_error *error) {
    if (event && event->schema && event->type < event->schema->type_count) {
        const uint64_t key = event->schema->types[event->type].key;
        if (evq_wire_find_key(schema, event->type, key, NULL) != EVQ_NO_TYPE)
            return evq_encode(writer, event, error);
    }
    return evq_wire_encode_event(writer, schema, event, error);
}

EVQ_INLINE bool evq_pack_bool(evq_packer *out, const void *place) {
    *out->at++ = *(const bool *)place;
    return true;
}

EVQ_INLINE bool evq_pack_empty(evq_packer *out, const void *place) {
    (void)place;
    *out->at++ = 0;
    return true;
}

EVQ_INLINE bool evq_pack_string(evq_packer *out, const void *place) {
    const char *string = *(const char *const *)place;
    if (!string) string = "";
    const size_t size = strlen(string) + 1;
    if (!evq_pack_room(out, size)) return false;
    if (size < 8 || size > 16) return evq_pack_numbers(out, string, 1, size);
    /* Many names are about this long, and two overlapping moves beat a call. */
    memcpy(out->at, string, 8);
    memcpy(out->at + size - 8, string + size - 8, 8);
    out->at += size;
    return true;
}

EVQ_INLINE bool evq_pack_variant(evq_packer *out, const void *place) {
    const evq_variant *variant = (const evq_variant *)place;
    if (!evq_pack_room(out, 1)) return false;
    *out->at++ = (uint8_t)variant->kind;
    switch (variant->kind) {
    case EVQ_VARIANT_NOTHING: return true;
    case EVQ_VARIANT_BOOL: return evq_pack_room(out, 1) && evq_pack_bool(out, &variant->as.boolean);
    case EVQ_VARIANT_INT:
    case EVQ_VARIANT_FLOAT: return evq_pack_room(out, 8) && evq_pack_number(out, &variant->as, 8);
    case EVQ_VARIANT_STRING: return evq_pack_string(out, &variant->as.string);
    default: return false;
    }
}

/* A fixed array. Its items take `size` bytes of memory each, and are numbers if `step` is NULL. */
EVQ_INLINE bool evq_pack_items(evq_packer *out, const void *items, size_t size, size_t count,
                               evq_pack_step step) {
    if (!step) return evq_pack_numbers(out, items, size, count);
    for (size_t i = 0; i < count; i++) {
        if (!step(out, (const char *)items + i * size)) return false;
    }
    return true;
}

/* A `[]` field, each of whose items takes at least `wire_size` bytes. */
EVQ_INLINE bool evq_pack_array(evq_packer *out, const void *place, size_t size, size_t wire_size,
                               evq_pack_step step) {
    evq_array array;
    memcpy(&array, place, sizeof array);
    const uint32_t count = (uint32_t)array.count;
    return array.count <= EVQ_MAX_ARRAY_SIZE / size &&
           evq_pack_room(out, sizeof count + (uint64_t)count * wire_size) &&
           evq_pack_number(out, &count, sizeof count) &&
           (!count || (array.items && evq_pack_items(out, array.items, size, count, step)));
}

/* ---- Decoding ---- */

typedef struct evq_unpacker {
    const uint8_t *at, *end;
    const evq_reader *reader;
    size_t scratch_used;
} evq_unpacker;

typedef bool (*evq_unpack_step)(evq_unpacker *in, void *place);

EVQ_ALWAYS_INLINE bool evq_unpack_room(const evq_unpacker *in, uint64_t size) {
    return EVQ_LIKELY(size <= (size_t)(in->end - in->at));
}

EVQ_ALWAYS_INLINE bool evq_unpack_numbers(evq_unpacker *in, void *place, size_t size, size_t count) {
    evq_wire_copy_numbers(place, in->at, size, count);
    in->at += size * count;
    return true;
}

EVQ_ALWAYS_INLINE bool evq_unpack_number(evq_unpacker *in, void *place, size_t size) {
    return evq_unpack_numbers(in, place, size, 1);
}

/* Checks the id, and that there are `run` more bytes after it. */
EVQ_ALWAYS_INLINE bool evq_unpack_begin(evq_unpacker *in, const evq_reader *reader, uint32_t id, size_t run) {
    if (EVQ_UNLIKELY(!reader || !reader->data || reader->position > reader->size)) return false;
    in->at = reader->data + reader->position;
    in->end = reader->data + reader->size;
    in->reader = reader;
    in->scratch_used = reader->scratch_used;
    uint32_t found = 0;
    return evq_unpack_room(in, sizeof id + run) && evq_unpack_number(in, &found, sizeof found) && found == id;
}

EVQ_ALWAYS_INLINE evq_status evq_unpack_end(const evq_unpacker *in, evq_reader *reader) {
    reader->position = (size_t)(in->at - reader->data);
    reader->scratch_used = in->scratch_used;
    return EVQ_OK;
}

EVQ_INLINE evq_status evq_unpack_explain(const evq_reader *reader, const evq_schema *schema, evq_type guess,
                                         uint64_t key, bool has_result, evq_error *error) {
    const evq_type type = evq_wire_find_key(schema, guess, key, error);
    return type == EVQ_NO_TYPE ? EVQ_ERROR_SCHEMA : evq_wire_explain(reader, schema, type, has_result, error);
}

/* Says why a chain gave up. A compiler can see that it never succeeds, and so does not warn that the result
 * may be unset. */
EVQ_ALWAYS_INLINE evq_status evq_unpack_refuse(const evq_reader *reader, const evq_schema *schema,
                                               evq_type guess, uint64_t key, bool has_result,
                                               evq_error *error) {
    const evq_status status = evq_unpack_explain(reader, schema, guess, key, has_result, error);
    return status == EVQ_OK ? EVQ_ERROR_MALFORMED : status;
}

EVQ_INLINE evq_status evq_unpack_id(evq_reader *reader, const evq_schema *schema, evq_type type, uint64_t key,
                                    uint32_t id, evq_error *error) {
    evq_unpacker in;
    if (evq_unpack_begin(&in, reader, id, 0)) return evq_unpack_end(&in, reader);
    return evq_unpack_refuse(reader, schema, type, key, true, error);
}

EVQ_INLINE bool evq_unpack_bool(evq_unpacker *in, void *place) {
    const uint8_t byte = *in->at++;
    *(bool *)place = byte & 1;
    return byte <= 1;
}

EVQ_INLINE bool evq_unpack_empty(evq_unpacker *in, void *place) {
    *(char *)place = 0;
    return *in->at++ == 0;
}

/* Of the 8 bytes at `at`, sets the top bit of the first that is zero, and of none before it. */
EVQ_ALWAYS_INLINE uint64_t evq_wire_zeros(const uint8_t *at) {
    uint64_t word;
    EVQ_GET(at, word);
    return (word - UINT64_C(0x0101010101010101)) & ~word & UINT64_C(0x8080808080808080);
}

/* The first zero byte from `at` on, or NULL. Most strings are short, and a call would cost more than they do.
 */
EVQ_ALWAYS_INLINE const uint8_t *evq_wire_find_zero(const uint8_t *at, const uint8_t *end) {
    if (EVQ_LIKELY(end - at >= 8)) {
        const uint8_t *from = at;
        uint64_t zeros = evq_wire_zeros(from);
        if (!zeros) zeros = evq_wire_zeros(from = end - at >= 16 ? at + 8 : end - 8);
        const uint64_t ones = UINT64_C(0x0101010101010101);
        const uint64_t before = (zeros ^ (zeros - 1)) >> 8 & ones; /* a 1 in each earlier byte, to add up */
        if (EVQ_LIKELY(zeros)) return from + (before * ones >> 56);
    }
    return (const uint8_t *)memchr(at, 0, (size_t)(end - at));
}

EVQ_INLINE bool evq_unpack_string(evq_unpacker *in, void *place) {
    const uint8_t *terminator = evq_wire_find_zero(in->at, in->end);
    if (EVQ_UNLIKELY(!terminator)) return false;
    *(const char **)place = (const char *)in->at;
    in->at = terminator + 1;
    return true;
}

EVQ_INLINE bool evq_unpack_variant(evq_unpacker *in, void *place) {
    evq_variant *variant = (evq_variant *)place;
    if (!evq_unpack_room(in, 1)) return false;
    *variant = evq_nothing();
    variant->kind = *in->at++;
    switch (variant->kind) {
    case EVQ_VARIANT_NOTHING: return true;
    case EVQ_VARIANT_BOOL: return evq_unpack_room(in, 1) && evq_unpack_bool(in, &variant->as.boolean);
    case EVQ_VARIANT_INT:
    case EVQ_VARIANT_FLOAT: return evq_unpack_room(in, 8) && evq_unpack_number(in, &variant->as, 8);
    case EVQ_VARIANT_STRING: return evq_unpack_string(in, &variant->as.string);
    default: return false;
    }
}

EVQ_INLINE bool evq_unpack_items(evq_unpacker *in, void *items, size_t size, size_t count,
                                 evq_unpack_step step) {
    if (!step) return evq_unpack_numbers(in, items, size, count);
    for (size_t i = 0; i < count; i++) {
        if (!step(in, (char *)items + i * size)) return false;
    }
    return true;
}

EVQ_INLINE bool evq_unpack_array(evq_unpacker *in, void *place, size_t size, size_t alignment,
                                 size_t wire_size, evq_unpack_step step) {
    uint32_t count = 0;
    if (!evq_unpack_room(in, sizeof count)) return false;
    evq_unpack_number(in, &count, sizeof count);
    if (count > EVQ_MAX_ARRAY_SIZE / size || !evq_unpack_room(in, (uint64_t)count * wire_size)) return false;
    void *items = count ? evq_wire_scratch(in->reader, &in->scratch_used, count * size, alignment) : NULL;
    const evq_array array = {items, count};
    memcpy(place, &array, sizeof array);
    return !count || (items && evq_unpack_items(in, items, size, count, step));
}

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#endif
