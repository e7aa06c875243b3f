/* The calls that a script makes, so that one script can run on a real bus and on the model. */
#ifndef MODEL_SUBJECT_H
#define MODEL_SUBJECT_H

#include <evq/save.h>
#include <evq/worker.h>

#include "catalog.h"

#define SUBJECT_CALLS(X)                                                                                     \
    X(evq_bus *, create, (const evq_schema *, const evq_config *))                                           \
    X(void, destroy, (evq_bus *))                                                                            \
    X(evq_bus *, worker_create_with, (evq_bus *, const evq_worker_options *))                                \
    X(evq_status, add_schema, (evq_bus *, const evq_schema *))                                               \
    X(evq_status, remove_schema, (evq_bus *, const evq_schema *))                                            \
    X(evq_type, bus_type, (const evq_bus *, const evq_schema *, evq_type))                                   \
    X(evq_handle, post, (evq_bus *, evq_type, evq_target, const void *, evq_when))                           \
    X(evq_handle, repost, (evq_bus *, const evq_event *, evq_target, evq_when))                              \
    X(evq_flow, send, (evq_bus *, evq_type, evq_target, const void *))                                       \
    X(evq_flow, ask, (evq_bus *, evq_type, evq_target, void *))                                              \
    X(evq_flow, forward, (evq_bus *, const evq_event *, evq_target))                                         \
    X(evq_listener, on, (evq_bus *, evq_type, evq_target, evq_handler, void *))                              \
    X(evq_listener, on_any, (evq_bus *, evq_target, evq_handler, void *))                                    \
    X(bool, unlisten, (evq_bus *, evq_listener))                                                             \
    X(bool, is_listening, (evq_bus *, evq_listener))                                                         \
    X(evq_status, set_listener_order, (evq_bus *, evq_listener, int32_t))                                    \
    X(evq_status, set_listener_owner, (evq_bus *, evq_listener, evq_target))                                 \
    X(evq_status, set_listener_once, (evq_bus *, evq_listener))                                              \
    X(evq_status, set_listener_release, (evq_bus *, evq_listener, void (*)(void *)))                         \
    X(void, forget, (evq_bus *, evq_target))                                                                 \
    X(evq_status, dispatch_some, (evq_bus *, evq_phase, evq_time, size_t))                                   \
    X(const evq_event *, poll, (evq_bus *, evq_phase, evq_time))                                             \
    X(evq_status, run, (evq_bus *, evq_time))                                                                \
    X(evq_status, step, (evq_bus *))                                                                         \
    X(void, stop, (evq_bus *))                                                                               \
    X(evq_time, now, (const evq_bus *, evq_phase))                                                           \
    X(bool, next_time, (evq_bus *, evq_phase, evq_time *))                                                   \
    X(bool, cancel, (evq_bus *, evq_handle))                                                                 \
    X(size_t, cancel_type, (evq_bus *, evq_type))                                                            \
    X(size_t, cancel_target, (evq_bus *, evq_target))                                                        \
    X(size_t, cancel_type_target, (evq_bus *, evq_type, evq_target))                                         \
    X(size_t, cancel_sender, (evq_bus *, evq_target))                                                        \
    X(size_t, cancel_all, (evq_bus *))                                                                       \
    X(evq_status, reschedule, (evq_bus *, evq_handle, evq_when))                                             \
    X(evq_status, pause, (evq_bus *, evq_handle))                                                            \
    X(evq_status, resume, (evq_bus *, evq_handle))                                                           \
    X(size_t, pause_target, (evq_bus *, evq_target))                                                         \
    X(size_t, resume_target, (evq_bus *, evq_target))                                                        \
    X(size_t, pending_count, (const evq_bus *))                                                              \
    X(bool, is_pending, (evq_bus *, evq_handle))                                                             \
    X(evq_time, time_left, (evq_bus *, evq_handle))                                                          \
    X(void, visit_pending, (evq_bus *, evq_visitor, void *))                                                 \
    X(void, visit_target, (evq_bus *, evq_target, evq_visitor, void *))                                      \
    X(bool, get_pending, (evq_bus *, evq_handle, evq_pending *))                                             \
    X(evq_status, save_targets, (evq_bus *, const evq_target *, size_t, void *, size_t, evq_save_info *))    \
    X(evq_status, merge, (evq_bus *, const void *, size_t, const evq_merge_options *, evq_save_info *))      \
    X(evq_stats, get_stats, (const evq_bus *))

typedef struct subject {
#define MEMBER(result, name, parameters) result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    SUBJECT_CALLS(MEMBER)
#undef MEMBER
} subject;

/* Sorted lists and an array of listeners: too slow to use, and simple enough to trust. It keeps only the
 * `id` of a posted event's arguments, and its type numbers are the catalog's. */
extern const subject model;

#endif
