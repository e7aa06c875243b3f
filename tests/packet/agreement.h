/* Holds the generated codec against the table-driven one, for the tests and the fuzzer. */
#ifndef EVQ_TESTS_AGREEMENT_H
#define EVQ_TESTS_AGREEMENT_H

#include <stdlib.h>

#include <evq/wire.h>

/* A generated encoder that gives up falls back on the tables, which would hide one that gives up wrongly. */
static int fallbacks;
#define evq_wire_encode(...) (fallbacks++, evq_wire_encode(__VA_ARGS__))

#include "every_events.h"

#define TYPES_WITH_ARGS(X)                                                                                   \
    X(NUMBERS, numbers)                                                                                      \
    X(HIT, hit)                                                                                              \
    X(CRITICAL, critical) X(JUMP, jump) X(CHEST, chest) X(SCRIPT, script) X(NESTED, nested) X(PLAIN, plain)

typedef union any_args {
#define MEMBER(TYPE, name) every_##name##_args name;
    TYPES_WITH_ARGS(MEMBER)
#undef MEMBER
} any_args;

static inline evq_status encode_typed(evq_writer *writer, evq_type type, const void *args, evq_error *error) {
    switch (type) {
#define ENCODE(TYPE, name)                                                                                   \
    case EVERY_EVENT_##TYPE: return every_encode_##name(writer, *(const every_##name##_args *)args, error);
        TYPES_WITH_ARGS(ENCODE)
#undef ENCODE
    default: return every_encode_empty(writer, error);
    }
}

static inline evq_status decode_typed(evq_reader *reader, any_args *args, evq_error *error) {
    switch (every_peek_type(reader)) {
#define DECODE(TYPE, name)                                                                                   \
    case EVERY_EVENT_##TYPE: return every_decode_##name(reader, &args->name, error);
        TYPES_WITH_ARGS(DECODE)
#undef DECODE
    default: return every_decode_empty(reader, error);
    }
}

/* Whether both encoders turn `event` into exactly `packet`, and refuse a buffer one byte shorter. */
static inline bool encodes_to(const evq_event *event, const uint8_t *packet, size_t size) {
    uint8_t *buffer = size ? malloc(size) : NULL;
    bool is_right = buffer != NULL;
    for (int is_typed = 0; is_typed < 2 && is_right; is_typed++) {
        memset(buffer, 0xa5, size);
        evq_writer writers[] = {evq_make_sizer(), evq_make_writer(buffer + 1, size - 1),
                                evq_make_writer(buffer, size)};
        for (int i = 0; i < 3; i++) {
            fallbacks = 0;
            const evq_status status = is_typed ? encode_typed(&writers[i], event->type, event->args, NULL)
                                               : evq_encode(&writers[i], event, NULL);
            is_right &=
                i == 1 ? status == EVQ_ERROR_SPACE && !writers[i].size : !status && writers[i].size == size;
        }
        is_right &= !fallbacks && memcmp(buffer, packet, size) == 0;
    }
    free(buffer);
    return is_right;
}

/* Decodes the packet at `*position` both ways, and moves past it if it is sound. Returns NULL if all is as it
 * should be, or else what is not. */
static inline const char *find_disagreement(const uint8_t *data, size_t size, size_t *position,
                                            evq_status *status) {
    static uint8_t scratch[2][1 << 17];
    evq_reader tables = evq_make_reader(data, size, scratch[0], sizeof *scratch);
    evq_reader typed = evq_make_reader(data, size, scratch[1], sizeof *scratch);
    const size_t start = tables.position = typed.position = *position;
    evq_error errors[2];
    evq_event event;
    any_args args;
    *status = evq_decode(&tables, &every_schema, &event, &errors[0]);
    if (*status == EVQ_ERROR_SPACE) return NULL; /* only it needs scratch for the arguments themselves */
    if (decode_typed(&typed, &args, &errors[1]) != *status) return "the decoders return different statuses";
    if (typed.position != tables.position) return "the decoders stop at different places";
    *position = tables.position;
    if (*status) {
        if (*position != start || tables.scratch_used || typed.scratch_used)
            return "a failure moved a reader";
        return strcmp(errors[0].message, errors[1].message) != 0 ? "the decoders give different messages"
                                                                 : NULL;
    }
    if (!encodes_to(&event, data + start, *position - start)) return "the tables' result encodes differently";
    event.args = &args;
    return encodes_to(&event, data + start, *position - start) ? NULL
                                                               : "the generated result encodes differently";
}

#endif
