/* Stands for an engine's own type. Its padding differs between platforms. */
#ifndef SPAN_H
#define SPAN_H

#include <stdint.h>

typedef struct Span {
    uint8_t side;
    double length;
} Span;

#endif
