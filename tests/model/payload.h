/* Arguments that follow from an event's id, so that any copy of them can be checked. */
#ifndef MODEL_PAYLOAD_H
#define MODEL_PAYLOAD_H

#include "catalog.h"

typedef union payload {
    sim_plain_args plain;
    sim_text_args text;
    sim_wide_args wide;
    sim_grandchild_args grandchild;
    sim_price_args price;
    gear_bolt_args bolt;
} payload;

void payload_make(payload *args, evq_type kind, uint64_t id);
void payload_check(const evq_event *event, evq_type kind);

/* Through the generated functions for most kinds, and for the rest by `type`, their number on the bus. */
evq_handle payload_post(evq_bus *bus, evq_type kind, evq_type type, evq_target target, const payload *args,
                        evq_when when);
evq_flow payload_send(evq_bus *bus, evq_type kind, evq_type type, evq_target target, const payload *args);

#endif
