/* The payloads that tell of a module, in both directions.
 *
 * Each describes one module alone, so a game that adds a thousand of them writes each type once. */
#ifndef EVQI_LOG_MODULE_BLOCKS_H
#define EVQI_LOG_MODULE_BLOCKS_H

#include "base/sink.h"
#include "log/item.h"

/* Writes a module's numbers and name, and if it `is_added`, its types. It reports nothing. */
evq_status evqi_module_block_write(evq_bus *bus, evq_module module, bool is_added, evqi_sink *sink,
                                   evq_error *error);

/* Reads that, and changes `types` to suit. It gives the item, which has its kind and the first save's
 * schema, a `module` that points into the payload, and for an addition the module's own `schema`. */
evq_status evqi_module_block_read(evq_reader payload, evqi_log_types *types, evqi_item *item,
                                  evq_error *error);

#endif
