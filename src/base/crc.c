#include "base/crc.h"

/* A CRC is linear, so the entries for a byte's eight bits give the other 248 by exclusive or. */
#define SPAN_1(x, a) (x), (x) ^ (a)
#define SPAN_2(x, a, b) SPAN_1(x, a), SPAN_1((x) ^ (b), a)
#define SPAN_3(x, a, b, c) SPAN_2(x, a, b), SPAN_2((x) ^ (c), a, b)
#define SPAN_4(x, a, b, c, d) SPAN_3(x, a, b, c), SPAN_3((x) ^ (d), a, b, c)
#define SPAN_5(x, a, b, c, d, e) SPAN_4(x, a, b, c, d), SPAN_4((x) ^ (e), a, b, c, d)
#define SPAN_6(x, a, b, c, d, e, f) SPAN_5(x, a, b, c, d, e), SPAN_5((x) ^ (f), a, b, c, d, e)
#define SPAN_7(x, a, b, c, d, e, f, g) SPAN_6(x, a, b, c, d, e, f), SPAN_6((x) ^ (g), a, b, c, d, e, f)
#define SPAN_8(x, a, b, c, d, e, f, g, h)                                                                    \
    SPAN_7(x, a, b, c, d, e, f, g), SPAN_7((x) ^ (h), a, b, c, d, e, f, g)

/* Table n holds the remainder of each byte followed by n zero bytes, so that eight are taken at a time. */
static const uint32_t crc_tables[8][256] = {
    {SPAN_8(0, 0x77073096, 0xee0e612c, 0x076dc419, 0x0edb8832, 0x1db71064, 0x3b6e20c8, 0x76dc4190,
            0xedb88320)},
    {SPAN_8(0, 0x191b3141, 0x32366282, 0x646cc504, 0xc8d98a08, 0x4ac21251, 0x958424a2, 0xf0794f05,
            0x3b83984b)},
    {SPAN_8(0, 0x01c26a37, 0x0384d46e, 0x0709a8dc, 0x0e1351b8, 0x1c26a370, 0x384d46e0, 0x709a8dc0,
            0xe1351b80)},
    {SPAN_8(0, 0xb8bc6765, 0xaa09c88b, 0x8f629757, 0xc5b428ef, 0x5019579f, 0xa032af3e, 0x9b14583d,
            0xed59b63b)},
    {SPAN_8(0, 0x3d6029b0, 0x7ac05360, 0xf580a6c0, 0x30704bc1, 0x60e09782, 0xc1c12f04, 0x58f35849,
            0xb1e6b092)},
    {SPAN_8(0, 0xcb5cd3a5, 0x4dc8a10b, 0x9b914216, 0xec53826d, 0x03d6029b, 0x07ac0536, 0x0f580a6c,
            0x1eb014d8)},
    {SPAN_8(0, 0xa6770bb4, 0x979f1129, 0xf44f2413, 0x33ef4e67, 0x67de9cce, 0xcfbd399c, 0x440b7579,
            0x8816eaf2)},
    {SPAN_8(0, 0xccaa009e, 0x4225077d, 0x844a0efa, 0xd3e51bb5, 0x7cbb312b, 0xf9766256, 0x299dc2ed,
            0x533b85da)},
};

uint32_t evqi_crc(uint32_t crc, const void *data, size_t size) {
    const uint8_t *at = data;
    crc = ~crc;
    for (; size >= 8; size -= 8, at += 8) {
        crc = crc_tables[7][(crc ^ at[0]) & 255] ^ crc_tables[6][(crc >> 8 ^ at[1]) & 255] ^
              crc_tables[5][(crc >> 16 ^ at[2]) & 255] ^ crc_tables[4][crc >> 24 ^ at[3]] ^
              crc_tables[3][at[4]] ^ crc_tables[2][at[5]] ^ crc_tables[1][at[6]] ^ crc_tables[0][at[7]];
    }
    for (; size; size--, at++) crc = crc_tables[0][(crc ^ *at) & 255] ^ crc >> 8;
    return ~crc;
}
