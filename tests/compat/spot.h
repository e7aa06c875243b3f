/* An engine's own type, for the schema's extern struct. */
#ifndef EVQ_TESTS_COMPAT_SPOT_H
#define EVQ_TESTS_COMPAT_SPOT_H

typedef struct Spot {
    float x, y;
} Spot;

#endif
