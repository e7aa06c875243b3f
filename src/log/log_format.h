/* The bytes of a log, as docs/log-format.md describes them. */
#ifndef EVQI_LOG_FORMAT_H
#define EVQI_LOG_FORMAT_H

#include <evq/wire.h>

#define EVQI_LOG_MAGIC "\211EVQLOG\n"

/* Of a block's checksum. */
#define EVQI_BLOCK_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/* The version that brought modules, runs and answers. A log is in the first until it has one of those. */
enum { EVQI_LOG_FIRST_VERSION = 1, EVQI_LOG_MODULES_VERSION = 2 };

enum {
    EVQI_LOG_MAGIC_SIZE = 8,
    EVQI_LOG_VERSION_SIZE = 4,
    EVQI_BLOCK_HEADER_SIZE = 16,
    EVQI_LARGEST_BLOCK = 1 << 30,
    EVQI_FILE_SLOTS = 127 /* slot 0 is "no file" */
};

typedef enum evqi_block_kind {
    EVQI_BLOCK_RECORDS = 1,
    EVQI_BLOCK_SAVE_PART,
    EVQI_BLOCK_SAVE_END,
    EVQI_BLOCK_LOG_END,
    EVQI_BLOCK_ADD_MODULE,
    EVQI_BLOCK_REMOVE_MODULE
} evqi_block_kind;

/* The low four bits of a record's first byte, and then what only a reader gives. */
typedef enum evqi_item_kind {
    EVQI_ITEM_SITE,
    EVQI_ITEM_POST,
    EVQI_ITEM_SEND,  /* it begins a delivery too */
    EVQI_ITEM_LOCAL, /* an @local event that the save before it left out */
    EVQI_ITEM_RESCHEDULE,
    EVQI_ITEM_PAUSE,
    EVQI_ITEM_RESUME,
    EVQI_ITEM_DELIVER,
    EVQI_ITEM_END,
    EVQI_ITEM_CANCEL,
    EVQI_ITEM_SWEPT, /* cancelled by the bulk call before it; these come in no particular order */
    EVQI_ITEM_CANCEL_MATCHING,
    EVQI_ITEM_FORGET,
    EVQI_ITEM_DISPATCH,
    EVQI_ITEM_DISPATCH_END,
    EVQI_ITEM_REPOST, /* of the type and arguments being delivered; a reader gives it as a POST */
    EVQI_ITEM_POLL,
    EVQI_ITEM_RUN,
    EVQI_ITEM_ADD_MODULE, /* those that are there at the start come after the first save's events */
    EVQI_ITEM_REMOVE_MODULE,
    EVQI_ITEM_SAVE,
    EVQI_ITEM_SAVED, /* an event in that save */
    EVQI_ITEM_LOG_END
} evqi_item_kind;

/* The high four bits, whose meaning depends on the kind. An END has its outcome there. */
enum {
    EVQI_TAG_KIND = 0x0f,
    EVQI_TAG_SHIFT = 4,
    EVQI_TAG_CLOCK = 0x10, /* POST to RESUME */
    EVQI_TAG_HANDLE = 0x20,
    EVQI_TAG_OPTIONS = 0x40,
    EVQI_TAG_NO_ARGS = 0x80,
    EVQI_TAG_NAME = 0x10, /* SITE */
    EVQI_TAG_POLL = 0x10, /* DISPATCH */
    EVQI_TAG_RUN = 0x20,
    EVQI_TAG_FOREVER = 0x40,
    EVQI_TAG_STEP = 0x80,
    EVQI_TAG_ANSWER = 0x40, /* END */
    EVQI_TAG_MISSED = 0x10, /* DELIVER */
    EVQI_TAG_TARGET = 0x10, /* CANCEL_MATCHING and FORGET */
    EVQI_TAG_SENDER = 0x20
};

/* The first six are each followed by a number. */
enum {
    EVQI_OPTION_PRIORITY = 1 << 0,
    EVQI_OPTION_PHASE = 1 << 1,
    EVQI_OPTION_SENDER = 1 << 2,
    EVQI_OPTION_PERIOD = 1 << 3,
    EVQI_OPTION_HOPS = 1 << 4,
    EVQI_OPTION_MISSED = 1 << 5,
    EVQI_OPTION_NEXT_FRAME = 1 << 6,
    EVQI_OPTION_SKIPPING = 1 << 7,
    EVQI_OPTION_PAUSED = 1 << 8,
    EVQI_OPTION_WORKER = 1 << 9,
    EVQI_NUMBERED_OPTIONS = 6,
    EVQI_ALL_OPTIONS = (1 << 10) - 1
};

/* A number takes 1 to 9 bytes, and the zeros at the low end of the first say how many follow. Unlike with a
 * flag in each byte, writing one takes no branch that depends on its length. It may scribble up to 9. */
EVQ_ALWAYS_INLINE uint8_t *evqi_put_varint(uint8_t *at, uint64_t number) {
    if (EVQ_UNLIKELY(number >> 56)) {
        *at = 0;
        EVQ_PUT(at + 1, number);
        return at + 9;
    }
    const unsigned more = evqi_highest_bit(number | 1) * 37 >> 8; /* divided by 7 */
    const uint64_t word = (number * 2 + 1) << more;
    EVQ_PUT(at, word);
    return at + more + 1;
}

/* The same bytes, sooner, for a number that tends to be small. */
EVQ_ALWAYS_INLINE uint8_t *evqi_put_short_varint(uint8_t *at, uint64_t number) {
    if (number > 127) return evqi_put_varint(at, number);
    *at = (uint8_t)(number * 2 + 1);
    return at + 1;
}

/* A difference, modulo 2^64, as a number that is small if it is near 0 on either side; and back. */
static inline uint64_t evqi_zigzag(uint64_t difference) {
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t evqi_unzigzag(uint64_t number) {
    return number >> 1 ^ (0 - (number & 1));
}

#endif
