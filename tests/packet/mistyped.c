/* It must compile as it is, and must not when either struct is replaced by another event's. */
#include "every_events.h"

#ifndef ENCODED
#define ENCODED every_hit_args
#endif
#ifndef DECODED
#define DECODED every_hit_args
#endif

bool relay(evq_reader *reader, evq_writer *writer, DECODED *decoded, const ENCODED *encoded) {
    return !every_decode_hit(reader, decoded, NULL) && !every_encode_hit(writer, *encoded, NULL);
}
