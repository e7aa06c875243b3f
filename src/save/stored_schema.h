/* A schema as a save carries it: every phase and type, by name, without defaults or former names. */
#ifndef EVQI_STORED_SCHEMA_H
#define EVQI_STORED_SCHEMA_H

#include "base/buffer.h"
#include "base/sink.h"

/* EVQ_ERROR_SCHEMA for tables past the format's limits. It borrows from `memory` only for a schema with very
 * many enums and structs. Whether the sink failed is for the caller to ask. */
evq_status evqi_schema_write(const evq_schema *schema, evqi_sink *sink, evqi_memory *memory,
                             evq_error *error);

/* Whether these are the bytes that `schema` gives. */
bool evqi_schema_matches(const evq_schema *schema, const uint8_t *data, size_t size, evqi_memory *memory);

/* Makes a schema of tables alone from bytes that are not trusted, and need not outlive it. It lies in
 * `storage`, which takes a small multiple of `size`. Its structs are laid out for this machine, and may be
 * far larger than the input: check that an event's bytes are there before making room for it. */
evq_status evqi_schema_read(const uint8_t *data, size_t size, evqi_buffer *storage, const evq_schema **schema,
                            evq_error *error);

#endif
