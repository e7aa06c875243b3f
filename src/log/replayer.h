/* A replay under way. replay.c makes the log's outside calls, and replay_check.c checks all that follows. */
#ifndef EVQI_LOG_REPLAYER_H
#define EVQI_LOG_REPLAYER_H

#include <evq/log.h>

#include "base/names.h"
#include "log/log_reader.h"

/* It reads one item ahead of the bus. While `status` is EVQ_MORE, everything before `next` has matched. */
typedef struct evqi_replayer {
    evqi_observer observer;
    evq_bus *bus;
    evq_status status; /* EVQ_MORE until the replay ends */
    evqi_item next;
    uint64_t items_read;
    uint64_t module_changes; /* on the bus, counting from 1; each outdates the migrations */
    bool is_sending;
    bool is_unchecked; /* the replay is loading, or is cancelling a module's events */
    bool is_announced; /* the game has been told of the module that is next */
    evq_replay_info info;
    char module[EVQI_FULL_NAME_SIZE]; /* for `info` */
    evqi_buffer args; /* of the send being made, which outlasts the item that they came from */
    evqi_recall recall;
    evqi_log_reader reader;
} evqi_replayer;

evqi_observer evqi_replay_observer(void (*destroy)(evqi_observer *observer));

/* Ends the replay, and reports why, unless it has ended already. */
void evqi_replay_fail(evqi_replayer *self, const evq_error *error);

/* Moves on to the next item that the bus has to match. */
void evqi_replay_advance(evqi_replayer *self);

/* The same, past a post or send that has no arguments to be made with. */
void evqi_replay_skip_event(evqi_replayer *self);

/* The same, past additions of modules that the bus has, whenever and in whatever order it got them. */
void evqi_replay_pass_added_modules(evqi_replayer *self);

bool evqi_replay_has_module(const evqi_replayer *self, const char *name);

/* Brings `tables->migration` up to date with the bus's modules. */
evq_status evqi_replay_prepare(evqi_replayer *self, evqi_tables *tables, evq_error *error);

#endif
