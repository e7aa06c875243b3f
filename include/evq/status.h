/* How calls report failure. A call that fails changes nothing, and evq never aborts. */
#ifndef EVQ_STATUS_H
#define EVQ_STATUS_H

#include "compiler.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

/* Later versions may add to the end of this list. The names are public; the macro is not. */
#define EVQ_STATUS_LIST(X)                                                                                   \
    X(EVQ_OK, "success")                                                                                     \
    X(EVQ_MORE, "not an error: the work is unfinished, so call again")                                       \
    X(EVQ_STALE, "not an error: the event or listener is already gone")                                      \
    X(EVQ_ERROR_ARGUMENT, "an argument of the call is invalid")                                              \
    X(EVQ_ERROR_MEMORY, "out of memory")                                                                     \
    X(EVQ_ERROR_TIME, "a time or period is invalid")                                                         \
    X(EVQ_ERROR_BUSY, "the call is not allowed at this point")                                               \
    X(EVQ_ERROR_RUNAWAY, "handlers keep posting events")                                                     \
    X(EVQ_ERROR_NESTING, "deliveries are nested too deeply")                                                 \
    X(EVQ_ERROR_SCHEMA, "the schema is invalid or is not the bus's")                                         \
    X(EVQ_ERROR_NAME, "nothing has that name")                                                               \
    X(EVQ_ERROR_VALUE, "a value has the wrong type or is out of range")                                      \
    X(EVQ_ERROR_SPACE, "the buffer is too small")                                                            \
    X(EVQ_ERROR_TRUNCATED, "the input ends too soon")                                                        \
    X(EVQ_ERROR_MALFORMED, "the input is damaged or in another format")                                      \
    X(EVQ_ERROR_INCOMPATIBLE, "the stored data does not fit this schema or version")                         \
    X(EVQ_ERROR_IO, "a file or stream failed")                                                               \
    X(EVQ_ERROR_DIVERGED, "a replay differs from its recording")                                             \
    X(EVQ_ERROR_SCRIPT, "a script raised an error")

#define EVQ_STATUS_ENUMERATOR(name, text) name,
typedef enum evq_status {
    EVQ_STATUS_LIST(EVQ_STATUS_ENUMERATOR) EVQ_STATUS_FORCE_32_BITS = 0x7fffffff
} evq_status;
#undef EVQ_STATUS_ENUMERATOR

/* A failure and its cause. */
typedef struct evq_error {
    evq_status status;
    char message[252]; /* one line, always terminated */
} evq_error;

/* A constant description of a status. */
EVQ_API const char *evq_status_text(evq_status status);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#endif
