/* Loading a save into a bus, in steps, for a caller that goes on reading with the same migration. */
#ifndef EVQI_LOAD_H
#define EVQI_LOAD_H

#include "core/bus.h"
#include "save/migration.h"
#include "save/save_reader.h"

typedef struct evqi_load {
    evq_load_options options; /* the caller's to set, */
    bool must_end;            /* as is this: nothing may follow the save */
    evq_save_info info;
    evqi_save_reader reader;
    evqi_migration migration; /* from `reader.schema` to the bus's */
} evqi_load;

/* Loads the save at the source's position into an idle bus, or changes nothing. It reports nothing. What it
 * leaves in `load` is in the bus's memory; close it whether or not this fails. `error` is not NULL. */
evq_status evqi_load_run(evqi_load *load, evq_bus *bus, evqi_source *source, evq_error *error);
void evqi_load_close(evqi_load *load);

/* The same for a save that the caller has opened in `load->reader`, with the rest zero but for the caller's.
 */
evq_status evqi_load_opened(evqi_load *load, evq_bus *bus, evq_error *error);

/* Its steps, which a merge shares. The first reads up to the events. The second makes an entry today's, with
 * its arguments through `map` unless that is NULL. The third is for one that failed to: it returns EVQ_OK if
 * the options let it be dropped. */
evq_status evqi_load_open(evqi_load *load, evq_bus *bus, evqi_source *source, evq_error *error);
evq_status evqi_load_migrate(evqi_load *load, evqi_entry *entry, const evqi_target_map *map,
                             evq_error *error);
evq_status evqi_load_drop(evqi_load *load, const evqi_entry *entry, evq_status status, evq_error *error);

/* Runs and closes a load, and closes the source. `options` and `info` may be NULL. */
evq_status evqi_load_once(evq_bus *bus, evqi_source source, bool must_end, const evq_load_options *options,
                          evq_save_info *info, evq_error *error);

#endif
