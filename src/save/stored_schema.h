/* A schema as a save carries it: every phase and type, by name, without defaults or former names. It is
 * one table, in which an added module's types have names such as "dlc.Burn". */
#ifndef EVQI_STORED_SCHEMA_H
#define EVQI_STORED_SCHEMA_H

#include "base/sink.h"
#include "save/numbering.h"

/* What a save's header and reader need to know of the schema in it. */
typedef struct evqi_schema_summary {
    uint32_t version; /* the oldest of the save format that can hold it */
    uint32_t type_count;
} evqi_schema_summary;

/* Writes the types that `numbering` keeps. EVQ_ERROR_SCHEMA for tables past the format's limits. It borrows
 * from `memory` only for a schema with very many enums and structs. Whether the sink failed is for the caller
 * to ask. */
evq_status evqi_schema_write(const evqi_numbering *numbering, evqi_sink *sink, evqi_memory *memory,
                             evqi_schema_summary *summary, evq_error *error);

/* Whether these are the bytes that it would write. */
bool evqi_schema_matches(const evqi_numbering *numbering, const uint8_t *data, size_t size,
                         evqi_memory *memory, evqi_schema_summary *summary);

/* Makes a schema of tables alone from bytes that are not trusted, and need not outlive it. It lies in
 * `storage`, which takes a small multiple of `size`. Its structs are laid out for this machine, and may be
 * far larger than the input: check that an event's bytes are there before making room for it. */
evq_status evqi_schema_read(const uint8_t *data, size_t size, evqi_buffer *storage, const evq_schema **schema,
                            evq_error *error);

#endif
