/* Logs: record what happens on a bus, replay it, and inspect it with evq-log. docs/debugging.md is the guide,
 * and docs/log-format.md gives the format.
 *
 * A log is a save, and then every post, send, query, forward, cancel, reschedule, pause, resume, dispatch,
 * run and delivery, and each schema added or removed. A load or restore adds another save. Listeners are not
 * recorded, nor are calls that fail.
 *
 * A bus can be traced, recorded and replayed on all at once. Each takes its memory from the bus. Only
 * evq_record_flush may be called from a handler; the rest give EVQ_ERROR_BUSY. */
#ifndef EVQ_LOG_H
#define EVQ_LOG_H

#include "save.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

/* The newest format that this library reads. It writes the oldest that can hold what has happened so far. */
#define EVQ_LOG_VERSION 2

/* ---- Recording ----
 *
 * If the output fails, as on a full disk, the error hook hears of it once, nothing more is written, and the
 * game goes on. What was written can be read. Source files are told apart by the address of their name, so
 * give evq_called_from a string that does not change. */

/* Any zero field means the default, and so does NULL for the whole. */
typedef struct evq_record_options {
    /* A block is written when it is full, and once in this many dispatches, as one begins. That is how many a
     * crash of the game can lose; default 8. With 1, a replay reaches the crash. An evq_poll loop counts as
     * one, and so does each run or step. */
    uint32_t flush_interval;
    uint32_t block_size; /* default 64 KiB; it grows to hold the largest event */
} evq_record_options;

/* Starts recording, at any point in a game, by writing a save. Each block goes to `output` in one call, and
 * its `user` must last until the recording stops. EVQ_ERROR_BUSY if the bus is being recorded already. */
EVQ_API evq_status evq_record_stream(evq_bus *bus, evq_output output, const evq_record_options *options);

/* The same to a file, which is emptied first even if this then fails. Paths are UTF-8 on Windows. */
EVQ_API evq_status evq_record_file(evq_bus *bus, const char *path, const evq_record_options *options);

/* Writes what has been recorded so far, as an assert handler might. Returns the failure that ended the
 * recording, if any has. It does nothing to a bus that is not being recorded. */
EVQ_API evq_status evq_record_flush(evq_bus *bus);

/* The same, and then marks the log as complete and closes the file. evq_destroy does this too. */
EVQ_API evq_status evq_record_stop(evq_bus *bus);

/* ---- Replaying ----
 *
 * Put the game as it was when recording began, with its listeners, and step. A replay makes the calls that
 * were made from outside handlers, and checks all that follows against the log, matched to today's schema by
 * name. Between steps the game may render and change listeners. It may also make the log's next calls itself,
 * as the body of an evq_poll loop would; any other call that a log would hold is a difference. But it may add
 * and remove schemas between any steps, and in any order.
 *
 * A log holds no arguments of an @local event. If a handler posts one, it is replayed like any other. If it
 * came from outside or was pending at a save, it is skipped, and later handles are still as recorded; should
 * its handlers have called the bus, the replay stops there and says so. */

/* Starts a replay by loading the log's first save, or changes nothing. `input.user` must last until it stops.
 * The input is not trusted. EVQ_ERROR_BUSY if the bus is in a replay already. */
EVQ_API evq_status evq_replay_stream(evq_bus *bus, evq_input input);
EVQ_API evq_status evq_replay_file(evq_bus *bus, const char *path);

typedef struct evq_replay_info {
    evq_time now;            /* of the latest dispatch or poll, or the first phase's clock after a run */
    uint64_t deliveries;     /* checked so far, sends and forwards included */
    uint64_t skipped;        /* @local events so far */
    const evq_event *polled; /* what this step's evq_poll returned, or NULL */
    bool has_loaded;         /* this step was a load or restore: put the game back as it did then */
    /* NULL, or the name of a schema that the recorded game added here and the bus lacks, or removed here and
     * the bus has. Do the same before the next step, until which the name is valid. One that stays loses only
     * its events, and one that is missing ends the replay when it is needed. */
    const char *added_module, *removed_module;
} evq_replay_info;

/* Replays up to the end of the next dispatch, poll, run, load or restore, or up to a module, and returns
 * EVQ_MORE. `info` may be NULL. Any other status ends the replay, and is given again by further steps.
 *
 *   EVQ_OK                  the whole log matched
 *   EVQ_ERROR_DIVERGED      the message names the event and the argument; the error hook is called at that
 *                           very moment, from the handler at fault, and that dispatch then runs to its end
 *   EVQ_ERROR_TRUNCATED     the log was cut short, as by a crash, and every whole block matched
 *   EVQ_ERROR_MALFORMED     it is damaged, and matched up to there
 *   EVQ_ERROR_INCOMPATIBLE  a call no longer fits the schema, or needs a module that the bus lacks
 * It can also fail for memory, or with EVQ_ERROR_IO. */
EVQ_API evq_status evq_replay_step(evq_bus *bus, evq_replay_info *info);

/* Frees the replay, if there is one, at any step; the game can play on from there. evq_destroy does this
 * too. */
EVQ_API evq_status evq_replay_stop(evq_bus *bus);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#endif
