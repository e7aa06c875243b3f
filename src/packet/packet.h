/* Checks of a caller's writer and reader, which packets and hellos share. */
#ifndef EVQI_PACKET_H
#define EVQI_PACKET_H

#include <evq/packet.h>

evq_status evqi_check_writer(const evq_writer *writer, evq_error *error);

/* Also checks that there are `size` bytes left for `what`. */
evq_status evqi_check_reader(const evq_reader *reader, size_t size, const char *what, evq_error *error);

#endif
