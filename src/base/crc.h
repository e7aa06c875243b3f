/* CRC-32, as zlib and PNG have it. */
#ifndef EVQI_CRC_H
#define EVQI_CRC_H

#include <stddef.h>
#include <stdint.h>

/* Continues from `crc`, which is 0 at first. */
uint32_t evqi_crc(uint32_t crc, const void *data, size_t size);

#endif
