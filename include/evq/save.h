/* Saves: the clocks and every pending event, as portable bytes that still load after the schema has changed.
 * And a checksum of the same state. docs/saves.md is the guide, and docs/save-format.md gives the format.
 *
 * Listeners are not saved, nor are @local events or those still with a worker. A library built with
 * EVQ_NO_FILES, as it is for bare metal, lacks the functions that take a path. */
#ifndef EVQ_SAVE_H
#define EVQ_SAVE_H

#include "evq.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

/* The newest format. The library reads every version up to it, and writes the oldest that can hold the
 * schema. */
#define EVQ_SAVE_VERSION 2

/* Where a stream's bytes go. `write` takes them all or returns false, and must not call the bus. */
typedef struct evq_output {
    bool (*write)(const void *data, size_t size, void *user);
    void *user;
} evq_output;

/* Where they come from. `read` returns how many it gave, up to `size`, or 0 at the end or on failure. It must
 * not call the bus. */
typedef struct evq_input {
    size_t (*read)(void *buffer, size_t size, void *user);
    void *user;
} evq_input;

/* What a save or a load did. Every `info` below may be NULL, and is all zero after a failure. */
typedef struct evq_save_info {
    uint64_t size;   /* of the save, in bytes */
    size_t events;   /* saved, loaded or merged */
    size_t left_out; /* when saving, the @local events; otherwise those that were dropped or filtered out */
} evq_save_info;

/* ---- Saving ----
 *
 * Saving leaves the bus as it was, and a handler may do it: the save then holds the dispatch under way, which
 * evq_dispatch_some continues after a load. An event that could not be loaded again, such as one whose enum
 * holds none of its members, gives EVQ_ERROR_VALUE before anything is written. */

/* Tells what a save made now would hold, and the room it needs. */
EVQ_API evq_status evq_measure_save(evq_bus *bus, evq_save_info *info);

/* Saves to the caller's buffer. EVQ_ERROR_SPACE, with nothing written, if it is too small. */
EVQ_API evq_status evq_save(evq_bus *bus, void *buffer, size_t capacity, evq_save_info *info);

/* EVQ_ERROR_IO if `output` fails. What it had taken by then will not load. */
EVQ_API evq_status evq_save_stream(evq_bus *bus, evq_output output, evq_save_info *info);

/* Replaces the file atomically: after a failure or a crash it holds the old save or the new, whole. Paths are
 * UTF-8 on Windows. */
EVQ_API evq_status evq_save_file(evq_bus *bus, const char *path);

/* ---- Loading ----
 *
 * Loading replaces what is pending and the clocks, or changes nothing. Listeners stay. Handles that were
 * pending at the save work again; those issued after it must be dropped, because they will be issued again.
 *
 * The input is not trusted: EVQ_ERROR_TRUNCATED or EVQ_ERROR_MALFORMED if it is damaged, and
 * EVQ_ERROR_INCOMPATIBLE if it is in a newer format or holds an event that no longer fits the schema or needs
 * a missing module. The old events and the new must fit in the bus's memory together. */

/* Any zero field means the default, and so does NULL for the whole. */
typedef struct evq_load_options {
    bool drop_unloadable; /* leave out events that no longer fit the schema, instead of failing */
    /* Hears why each is dropped, though the load may yet fail. It must not call the bus. */
    void (*on_drop)(const evq_error *reason, void *user);
    void *user;
} evq_load_options;

/* `data` needs no alignment, and `size` may be more than the save's. */
EVQ_API evq_status evq_load(evq_bus *bus, const void *data, size_t size, const evq_load_options *options,
                            evq_save_info *info);

/* It never reads past the end of the save, so a game may keep its own data on either side. */
EVQ_API evq_status evq_load_stream(evq_bus *bus, evq_input input, const evq_load_options *options,
                                   evq_save_info *info);

/* The file must hold a save and nothing else. EVQ_ERROR_IO if it cannot be read. */
EVQ_API evq_status evq_load_file(evq_bus *bus, const char *path);
EVQ_API evq_status evq_load_file_with(evq_bus *bus, const char *path, const evq_load_options *options,
                                      evq_save_info *info);

/* ---- Streaming a world ----
 *
 * These cost in proportion to the events that they move, and a handler may call them. */

/* Saves only the events of `count` targets, where EVQ_ALL means the broadcasts. They stay pending. To ask for
 * the size alone, pass NULL and 0. */
EVQ_API evq_status evq_save_targets(evq_bus *bus, const evq_target *targets, size_t count, void *buffer,
                                    size_t capacity, evq_save_info *info);
EVQ_API evq_status evq_save_targets_stream(evq_bus *bus, const evq_target *targets, size_t count,
                                           evq_output output, evq_save_info *info);

/* Any zero field means the default, and so does NULL for the whole. Until `on_merged`, the merge may yet
 * fail, and the functions may look at the bus but must not change it. */
typedef struct evq_merge_options {
    bool drop_unloadable; /* as for a load */
    void (*on_drop)(const evq_error *reason, void *user);
    /* Returns false to leave an event out. It sees the saved handle and ids, and is called before `map`. */
    bool (*filter)(const evq_pending *pending, void *user);
    /* Gives the new id for a target, a sender or a @target argument, and the same one each time. It is not
     * asked about EVQ_ALL. EVQ_ERROR_VALUE if a target becomes EVQ_ALL, or an argument cannot hold its id. */
    evq_target (*map)(evq_target saved, void *user);
    /* Hears each event's new handle, just after its post. It may do what a handler may. */
    void (*on_merged)(evq_handle saved, evq_handle merged, void *user);
    void *user;
} evq_merge_options;

/* Posts all the events of a save, or none. Each has the time that it had left, and they keep their order
 * among themselves. The clocks and what is pending stay. It fails as a load does, or with EVQ_ERROR_TIME. */
EVQ_API evq_status evq_merge(evq_bus *bus, const void *data, size_t size, const evq_merge_options *options,
                             evq_save_info *info);
EVQ_API evq_status evq_merge_stream(evq_bus *bus, evq_input input, const evq_merge_options *options,
                                    evq_save_info *info);

/* ---- Comparing ---- */

/* A hash of all that a save would hold, for comparing peers and rollbacks. It is the same on every platform,
 * and after a load as before the save, so it does not look at pending @local events. It works on a full bus,
 * and a handler may call it. Returns 0 only on failure. Another version of evq may give another value. */
EVQ_API uint64_t evq_checksum(evq_bus *bus);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#ifndef EVQ_BUILDING
#define evq_merge(bus, ...) evq_merge(EVQ_HERE(bus), __VA_ARGS__)
#define evq_merge_stream(bus, ...) evq_merge_stream(EVQ_HERE(bus), __VA_ARGS__)
#endif

#endif
