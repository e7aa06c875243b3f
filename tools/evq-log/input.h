/* A log or save being read, with progress on a terminal. */
#ifndef EVQ_LOG_INPUT_H
#define EVQ_LOG_INPUT_H

#include "commands.h"
#include "log/log_reader.h"

typedef struct input {
    const char *path;
    evqi_item item;
    evqi_log_reader reader;
    evq_error error; /* why reading stopped early, if it did */
    evqi_memory memory;
    uint64_t items_read;
    long file_size;      /* or 0 if progress is not shown */
    bool shows_progress; /* there is some on the screen now */
} input;

/* Opens a file and reads its first item, a save, so that `reader.schema` is known. False after saying why
 * not; otherwise close it. Each event gets a note of `note_size` bytes. */
bool input_open(input *in, const char *path, size_t note_size);

/* For a command that prints as it reads: progress would get in the way if that goes to the terminal too. */
void input_yield_terminal(input *in);

/* Moves `item` on. False at the end, however it comes; `item` is then a LOG_END. */
bool input_next(input *in);

/* Whether reading stopped for anything but the file's end, be that whole or cut short. */
bool input_is_unreadable(const input *in);

/* Whether it stopped for want of memory or for a failed read. The file then says more than has been seen, so
 * no total and no event's fate may be told. */
bool input_has_given_up(const input *in);

/* Takes the progress off the screen. */
void input_clear_progress(input *in);

/* Says so if the file was cut short or damaged, and returns the exit status. */
int input_close(input *in);

/* calloc and realloc that exit if there is no memory. */
void *allocate_zeroed(size_t count, size_t size);
void *reallocate(void *memory, size_t count, size_t size);

#endif
